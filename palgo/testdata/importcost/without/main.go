package main

import (
	"fmt"
	"slices"
)

func main() {
	x := make([]int, 1000)
	for i := range x {
		x[i] = i * 7919 % 1009
	}
	slices.Sort(x)
	fmt.Println(x[500])
}
