//go:build !amd64

package main

const hasFMA = false

func fmaLoop(int) {}
