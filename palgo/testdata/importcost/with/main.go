package main

import (
	"fmt"

	"github.com/attune/attune/palgo"
)

func main() {
	x := make([]int, 1000)
	for i := range x {
		x[i] = i * 7919 % 1009
	}
	palgo.Sort(x)
	fmt.Println(x[500])
}
