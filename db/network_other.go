//go:build !linux && !darwin && !windows

package db

// onNetwork cannot tell here, and takes the side that is safe everywhere.
func onNetwork(string) bool { return true }
