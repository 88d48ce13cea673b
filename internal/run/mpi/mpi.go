//go:build mpi

package mpi

/*
#cgo pkg-config: mpi
#define _GNU_SOURCE
#include <mpi.h>
#include <sched.h>
#include <unistd.h>

// A failing call ends the job with MPI's own message, so no result is checked.

typedef struct {
	MPI_Comm comm;
	int rank, size;
	int processors; // this rank's part of the machine's
} world;

// share gives each processor in equal parts to the machine's ranks that may run on it.
static int share(MPI_Comm machine) {
#ifdef __linux__
	enum { most = 8192 };
	cpu_set_t allowed[most / CPU_SETSIZE] = {0};
	int ranks[most];
	sched_getaffinity(0, sizeof allowed, allowed);
	for (int i = 0; i < most; i++) ranks[i] = CPU_ISSET_S(i, sizeof allowed, allowed) != 0;
	MPI_Allreduce(MPI_IN_PLACE, ranks, most, MPI_INT, MPI_SUM, machine);
	double part = 1e-6; // against rounding
	for (int i = 0; i < most; i++) {
		if (CPU_ISSET_S(i, sizeof allowed, allowed)) part += 1.0 / ranks[i];
	}
	return part;
#else
	int ranks;
	MPI_Comm_size(machine, &ranks);
	return sysconf(_SC_NPROCESSORS_ONLN) / ranks;
#endif
}

static world start(void) {
	world w;
	MPI_Comm machine;
	MPI_Comm_dup(MPI_COMM_WORLD, &w.comm);
	MPI_Comm_set_errhandler(w.comm, MPI_ERRORS_ARE_FATAL);
	MPI_Comm_rank(w.comm, &w.rank);
	MPI_Comm_size(w.comm, &w.size);
	MPI_Comm_split_type(w.comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
	w.processors = share(machine);
	MPI_Comm_free(&machine);
	return w;
}

static void end(MPI_Comm comm) { MPI_Comm_free(&comm); }

static void end_all(void) { MPI_Abort(MPI_COMM_WORLD, 1); }

static MPI_Request start_send(MPI_Comm comm, int to, int tag, void *data, int bytes) {
	MPI_Request r;
	MPI_Isend(data, bytes, MPI_BYTE, to, tag, comm, &r);
	return r;
}

static MPI_Request start_recv(MPI_Comm comm, int from, int tag, void *data, int bytes) {
	MPI_Request r;
	MPI_Irecv(data, bytes, MPI_BYTE, from, tag, comm, &r);
	return r;
}

// finish gives way between tests: MPI_Wait would keep the processor from the very
// rank that it waits for, where ranks outnumber processors. A wait for a rank
// that may be idle sleeps after a millisecond, for an eighth of the time so far.
static void finish(MPI_Request r, int idle) {
	double since = idle ? MPI_Wtime() : 0;
	for (unsigned tests = 1;; tests++) {
		int done;
		MPI_Test(&r, &done, MPI_STATUS_IGNORE);
		if (done) return;
		if (tests < 256 || tests % 16) continue;
		double waited = idle ? MPI_Wtime() - since : 0;
		if (waited < 1e-3) sched_yield();
		else usleep(waited < 0.4 ? waited * 1e6 / 8 : 50000);
	}
}

static void progress(MPI_Comm comm) {
	int found;
	MPI_Iprobe(MPI_ANY_SOURCE, 32767, comm, &found, MPI_STATUS_IGNORE);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"unsafe"

	"github.com/attune/attune/internal/run/comm"
)

// Built says whether the program was built with MPI.
const Built = true

// Run calls body with this process's end of a transport among all ranks, and its
// part of the processors that it may run on. If body fails, Run prints the error and ends
// the job. It starts and ends MPI, unless the program has started it.
func Run(body func(t comm.Transport, processors int) error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var started, ended, threads C.int
	C.MPI_Initialized(&started)
	C.MPI_Finalized(&ended)
	if ended != 0 {
		return errors.New("palgo: dist: MPI has ended, and a process cannot start it twice")
	}
	if started == 0 {
		C.MPI_Init_thread(nil, nil, C.MPI_THREAD_SERIALIZED, &threads)
	}
	w := C.start()
	err := checkSize(int(w.size))
	if err == nil {
		supervise(func() error {
			return body(&transport{world: w}, max(1, min(runtime.GOMAXPROCS(0), int(w.processors))))
		})
	}
	C.end(w.comm)
	if started == 0 {
		C.MPI_Finalize()
	}
	return err
}

// supervise ends the job unless body returns nil.
func supervise(body func() error) {
	err := errors.New("palgo: dist: a rank's goroutine exited")
	defer func() {
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			C.end_all()
		}
	}()
	err = body()
}

// checkSize notices a launcher of another MPI, which starts every process as a
// job of its own without a word.
func checkSize(size int) error {
	for _, name := range []string{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"} {
		launched, err := strconv.Atoi(os.Getenv(name))
		if err != nil {
			continue
		}
		if size == 1 && launched > 1 {
			return fmt.Errorf("palgo: dist: %d processes were launched (%s), but MPI knows only this one: "+
				"use the launcher of the MPI that the program was built with, or give srun its --mpi option", launched, name)
		}
		break
	}
	return nil
}

type transport struct {
	world C.world
	idle  C.int
	spare []*transfer // a new pinner costs as much as a short message
}

func (t *transport) Rank() int { return int(t.world.rank) }

func (t *transport) Size() int { return int(t.world.size) }

// Idle returns a view of the transport whose waits soon stop using a processor.
func (t *transport) Idle() comm.Transport { return &transport{world: t.world, idle: 1} }

func (t *transport) Send(to, tag int, data []byte) comm.Transfer {
	x, address, bytes := t.pin(data)
	x.request = C.start_send(t.world.comm, C.int(to), C.int(tag), address, bytes)
	return x
}

func (t *transport) Recv(from, tag int, data []byte) comm.Transfer {
	x, address, bytes := t.pin(data)
	x.request = C.start_recv(t.world.comm, C.int(from), C.int(tag), address, bytes)
	return x
}

func (t *transport) Progress() { C.progress(t.world.comm) }

// A transfer keeps its memory in place while MPI holds the address.
type transfer struct {
	owner   *transport
	request C.MPI_Request
	pinner  runtime.Pinner
}

func (t *transport) pin(data []byte) (*transfer, unsafe.Pointer, C.int) {
	if len(data) > comm.MaxMessage {
		panic("mpi: a message of " + strconv.Itoa(len(data)) + " bytes is too long")
	}
	if len(t.spare) == 0 {
		t.spare = append(t.spare, &transfer{owner: t})
	}
	x, address := t.spare[len(t.spare)-1], unsafe.Pointer(unsafe.SliceData(data))
	t.spare = t.spare[:len(t.spare)-1]
	x.pinner.Pin(address)
	return x, address, C.int(len(data))
}

func (x *transfer) Wait() {
	C.finish(x.request, x.owner.idle)
	x.pinner.Unpin()
	x.owner.spare = append(x.owner.spare, x)
}
