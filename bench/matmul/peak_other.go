//go:build !amd64

package main

func widestFMA() (int, func(steps int)) { return 0, nil }
