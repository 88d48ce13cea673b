//go:build !darwin

package machine

// Sysctl returns 0: only macOS is asked this way.
func Sysctl(string) int64 { return 0 }
