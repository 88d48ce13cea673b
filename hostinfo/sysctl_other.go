//go:build !darwin

package hostinfo

func sysctl(string) int64 { return 0 }
