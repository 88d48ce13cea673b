package machine

import "golang.org/x/sys/unix"

// Sysctl returns a number of either width from the kernel, or 0.
func Sysctl(name string) int64 {
	if v, err := unix.SysctlUint64(name); err == nil {
		return int64(v)
	}
	v, _ := unix.SysctlUint32(name)
	return int64(v)
}
