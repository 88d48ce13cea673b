package process

import (
	"errors"
	"os"
	"runtime"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

var resumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

// A command starts suspended, so that it has no children before it is in a job.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP}
}

// Windows needs no guard process: it ends a job whose last handle is closed.
type guard struct{}

func startGuard(string) (*guard, error) { return &guard{}, nil }

func (*guard) stop() {}

// A group is a command's process and all that it starts.
type group struct{ job windows.Handle }

func (*guard) adopt(p *os.Process) (group, error) {
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE|windows.PROCESS_SUSPEND_RESUME, false, uint32(p.Pid))
	if err != nil {
		return group{}, err
	}
	defer windows.CloseHandle(process) //nolint:errcheck // the handle is valid
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return group{}, err
	}
	limits := new(windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION)
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	err = withAddress(limits, func(address uintptr, size uint32) error {
		_, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, address, size)
		return err
	})
	if err == nil {
		err = windows.AssignProcessToJobObject(job, process)
	}
	if err == nil {
		if status, _, _ := resumeProcess.Call(uintptr(process)); status != 0 {
			err = windows.NTStatus(status)
		}
	}
	if err != nil {
		return group{}, errors.Join(err, windows.CloseHandle(job))
	}
	return group{job}, nil
}

// withAddress calls f with the address of a value, which stays where it is.
func withAddress[T any](value *T, f func(address uintptr, size uint32) error) error {
	var pinner runtime.Pinner
	pinner.Pin(value)
	defer pinner.Unpin()
	return f(uintptr(unsafe.Pointer(value)), uint32(unsafe.Sizeof(*value)))
}

func query[T any](g group, class int32) (*T, error) {
	info := new(T)
	return info, withAddress(info, func(address uintptr, size uint32) error {
		return windows.QueryInformationJobObject(g.job, class, address, size, nil)
	})
}

func (g group) kill() { _ = windows.TerminateJobObject(g.job, 1) } // it may be empty by now

func (g group) release() { _ = windows.CloseHandle(g.job) }

// accounting is JOBOBJECT_BASIC_ACCOUNTING_INFORMATION. Times are in 100 ns.
type accounting struct {
	user, kernel int64
	_            [32]byte
}

func (g group) cpu(state *os.ProcessState) time.Duration {
	times, err := query[accounting](g, windows.JobObjectBasicAccountingInformation)
	if err != nil {
		return state.UserTime() + state.SystemTime()
	}
	return time.Duration(times.user+times.kernel) * 100
}

// watchMemory returns a function that gives the peak once the command is over.
func (g group) watchMemory() func(*os.ProcessState) int64 {
	return func(*os.ProcessState) int64 {
		limits, err := query[windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION](g, windows.JobObjectExtendedLimitInformation)
		if err != nil {
			return 0
		}
		return int64(limits.PeakProcessMemoryUsed)
	}
}
