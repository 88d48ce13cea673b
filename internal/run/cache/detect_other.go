//go:build !amd64 || purego

package cache

func detect() sizes { return sizes{} }
