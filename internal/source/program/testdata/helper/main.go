// Helper is the program that tests run. Its arguments are actions, done in order.
package main

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"time"

	"github.com/attune/attune/internal/source/program/testdata/known"
)

var args = os.Args[1:]

func next() (arg string) {
	arg, args = args[0], args[1:]
	return arg
}

func must[T any](value T, err error) T {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	return value
}

func number() float64 { return must(strconv.ParseFloat(next(), 64)) }

func main() {
	for len(args) > 0 {
		switch action := next(); action {
		case "known":
			cost := known.Cost(number(), number(), next(), number(), number()) * (1 + 0.05*rand.NormFloat64())
			fmt.Printf("cost=%g\nrate=%g\n", cost, 1/cost)
		case "bowl":
			x, y := number()-41, number()-13
			fmt.Printf("cost=%g\n", 100+x*x+y*y)
		case "print":
			fmt.Println(next())
		case "warn":
			fmt.Fprintln(os.Stderr, next())
		case "quote":
			fmt.Fprintf(os.Stderr, "%q\n", args)
			os.Exit(1)
		case "env":
			fmt.Println(os.Getenv(next()))
		case "cat":
			must(os.Stdout.Write(must(os.ReadFile(next()))))
		case "copy":
			must(io.Copy(os.Stdout, os.Stdin))
		case "append":
			file := must(os.OpenFile(next(), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600))
			must(fmt.Fprintln(file, next()))
		case "count":
			fmt.Printf("%s=%d\n", next(), bytes.Count(must(os.ReadFile(next())), []byte("\n")))
		case "exit":
			os.Exit(int(number()))
		case "sleep":
			time.Sleep(must(time.ParseDuration(next())))
		case "spin":
			for n := number(); n > 0; n-- {
				rand.Uint64()
			}
		case "hold":
			held := bytes.Repeat([]byte{1}, int(number())<<20)
			time.Sleep(50 * time.Millisecond)
			fmt.Println(len(held))
		case "flood":
			for line := bytes.Repeat([]byte("y\n"), 4096); ; {
				must(os.Stdout.Write(line))
			}
		case "spawn": // a child that sleeps, whose id is written to a file
			child := exec.Command(os.Args[0], "sleep", "1m")
			child.Stdout, child.Stderr = os.Stdout, os.Stderr
			must(0, child.Start())
			must(0, os.WriteFile(next(), []byte(strconv.Itoa(child.Process.Pid)), 0o600))
		default:
			must(0, fmt.Errorf("no action %q", action))
		}
	}
}
