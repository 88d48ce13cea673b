// Timer times palgo for the program versus, which builds it against two commits.
// It therefore uses only what palgo has had since its first release.
//
// It prints the names of its cells and an empty line. Then it answers each line
// "NAME" with the seconds of one turn, and each line "?" with a checksum of the
// last turn's result.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"time"
)

// A cell is one kind of call. Making its work is dear, and waits until it is asked for.
type cell struct {
	name string
	work func() work
}

// A work is the calls of a cell's turn, with their inputs.
type work struct {
	restore func() // not timed
	run     func()
	// checksum is the same for all right results. It is nil where those differ.
	checksum func() uint64
}

func main() {
	data := flag.String("data", "", "the `folder` of real inputs")
	flag.Parse()
	sorts, err := sortCells(*data)
	if err != nil {
		log.Fatal(err)
	}
	products, err := productCells(*data)
	if err != nil {
		log.Fatal(err)
	}
	cells := slices.Concat(sorts, recordCells(), products, approximateCells())
	for _, c := range cells {
		fmt.Println(c.name)
	}
	fmt.Println()
	serve(cells)
}

func serve(cells []cell) {
	var name string
	var w work
	for requests := bufio.NewScanner(os.Stdin); requests.Scan(); {
		if requests.Text() == "?" {
			fmt.Println(w.sum())
			continue
		}
		if requests.Text() != name {
			name = requests.Text()
			w = cells[slices.IndexFunc(cells, func(c cell) bool { return c.name == name })].work()
			runtime.GC()
		}
		w.restore()
		start := time.Now()
		w.run()
		fmt.Println(time.Since(start).Seconds())
	}
}

func (w work) sum() uint64 {
	if w.checksum == nil {
		return 0
	}
	return w.checksum()
}

// checksumOf returns a hash of what number makes of the elements, in their order.
func checksumOf[E any](x []E, number func(E) uint64) (sum uint64) {
	for _, element := range x {
		sum = (sum ^ sum>>31 + number(element)) * 0x9e3779b97f4a7c15
	}
	return sum
}
