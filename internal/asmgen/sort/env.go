package main

import (
	"os"
	"strconv"
	"strings"
)

func envInts(name string, d ...int) []int {
	if os.Getenv(name) == "" {
		return d
	}
	d = nil
	for _, f := range strings.Split(os.Getenv(name), ",") {
		n, _ := strconv.Atoi(f)
		d = append(d, n)
	}
	return d
}
