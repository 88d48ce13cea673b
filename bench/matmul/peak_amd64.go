package main

import "golang.org/x/sys/cpu"

var hasFMA = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// fmaLoop runs so many steps of 12 independent 256-bit fused multiply-adds.
func fmaLoop(steps int)
