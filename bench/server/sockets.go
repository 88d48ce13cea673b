package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/attune/attune/bench/internal/harness"
	"github.com/attune/attune/palgo"
)

// baseline names the long call that is not palgo's.
const baseline = "slices"

var longCalls = []struct {
	name string
	make func(name string) harness.Contestant
}{
	{baseline, func(name string) harness.Contestant {
		return sorting(name, random(1e6, (*rand.Rand).Int64), slices.Sort, cmp.Compare)
	}},
	{"numbers", func(name string) harness.Contestant {
		return sorting(name, random(1e7, (*rand.Rand).Int64), func(x []int64) { palgo.Sort(x) }, cmp.Compare)
	}},
	{"strings", func(name string) harness.Contestant {
		words := random(1e6, func(r *rand.Rand) string { return strconv.FormatUint(r.Uint64(), 36) })
		return sorting(name, words, func(x []string) { palgo.Sort(x) }, cmp.Compare)
	}},
	{"keyed", func(name string) harness.Contestant {
		return sorting(name, random(2e6, drawRow), sortRows, compareRows)
	}},
	{"records", func(name string) harness.Contestant {
		return sorting(name, random(1e6, drawRow), func(x []row) { palgo.SortFunc(x, compareRows, palgo.Concurrent()) }, compareRows)
	}},
	{"square", func(name string) harness.Contestant { return product(name, 2048, 2048, 2048) }},
	{"thin", func(name string) harness.Contestant { return product(name, 24, 4096, 8192) }},
}

// product returns a contestant that multiplies matrices of ones.
func product(name string, m, n, k int) harness.Contestant {
	ones := func(rows, cols int) palgo.Matrix[float64] {
		return palgo.Matrix[float64]{Rows: rows, Cols: cols, Stride: cols, Data: slices.Repeat([]float64{1}, rows*cols)}
	}
	c, a, b := ones(m, n), ones(m, k), ones(k, n)
	isWrong := func(sum float64) bool { return sum != float64(k) }
	return harness.Timed(name, 1, func() { clear(c.Data) }, func() { palgo.MatMul(c, a, b) },
		harness.Expect("a wrong sum", func() bool { return !slices.ContainsFunc(c.Data, isWrong) }))
}

// sockets times the round trips of a loopback echo during long calls.
func sockets(s *harness.Session) {
	t := &harness.Table{
		Title:  "A socket's round trip during a long call",
		Note:   "Both ends of a loopback echo are in the process, and rest 1 ms between trips. Times are in ms.",
		Header: []string{"call", "alone", "beside the echo", "trips", "median", "p99", "longest"},
	}
	for _, call := range longCalls {
		cell := "socket/" + call.name
		if !s.Wants(cell) {
			continue
		}
		alone := call.make("alone")
		var trips harness.Times
		var failure error
		beside := alone
		beside.Name = "beside"
		beside.Run = func() (seconds float64) {
			more, err := echoDuring(func() { seconds = alone.Run() })
			trips, failure = append(trips, more...), err
			return seconds
		}
		beside.Check = func() error { return errors.Join(failure, alone.Check()) }
		r := s.Race(cell, harness.Schedule{Min: 3, Max: 100, Budget: 2 * time.Second}, alone, beside)
		if r == nil {
			continue
		}
		p99 := trips.Quantile(0.99)
		t.Add(call.name, milliseconds(r[alone.Name].Median()), milliseconds(r[beside.Name].Median()),
			fmt.Sprint(len(trips)), milliseconds(trips.Median()), milliseconds(p99), milliseconds(trips.Quantile(1)))
		if call.name != baseline {
			s.Target("A round trip beside "+call.name, "p99 ≤ 3 ms", milliseconds(p99)+" ms", p99 <= 3e-3)
		}
	}
	s.Print(t)
}

// echoDuring returns the seconds of each round trip that began while work ran.
func echoDuring(work func()) (trips harness.Times, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	client, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		return nil, err
	}
	defer client.Close()
	server, err := listener.Accept()
	if err != nil {
		return nil, err
	}
	defer server.Close()
	go func() { _, _ = io.Copy(struct{ io.Writer }{server}, struct{ io.Reader }{server}) }() // the client sees any failure

	var done atomic.Bool
	var wg sync.WaitGroup
	wg.Go(func() {
		message := []byte{0}
		for err == nil && !done.Load() {
			trips = append(trips, harness.Seconds(func() {
				_, err = client.Write(message)
				if err == nil {
					_, err = client.Read(message)
				}
			}))
			time.Sleep(time.Millisecond)
		}
	})
	work()
	done.Store(true)
	wg.Wait()
	return trips, err
}
