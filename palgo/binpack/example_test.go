package binpack_test

import (
	"context"
	"fmt"
	"log"

	"github.com/attune/attune/palgo"
	"github.com/attune/attune/palgo/binpack"
)

func ExamplePack() {
	megabytes := []int{420, 100, 350, 280, 600, 350}
	r, err := binpack.Pack(context.Background(), megabytes, 700)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d discs, %.0f%% full\n", r.Bins, 100*r.Accuracy)
	// Output: 3 discs, 100% full
}

// Items just over half a bin cannot reach the default fill of 0.95.
func ExamplePack_unreachable() {
	r, err := binpack.Pack(context.Background(), []float64{0.51, 0.52, 0.53}, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("fill %.2f, met %v, optimal %v\n", r.Accuracy, r.Met, r.Bins == r.LowerBound)
	// Output: fill 0.52, met false, optimal true
}

func ExampleResult_Groups() {
	r, err := binpack.Pack(context.Background(), []int{4, 8, 1, 4, 2, 1}, 10, palgo.Algorithm("firstfit"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Groups())
	// Output: [[0 2 3 5] [1 4]]
}
