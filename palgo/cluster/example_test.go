package cluster_test

import (
	"context"
	"fmt"
	"log"

	"github.com/attune/attune/palgo"
	"github.com/attune/attune/palgo/cluster"
)

func ExampleKMeans() {
	points := palgo.Matrix[float64]{Rows: 4, Cols: 2, Stride: 2, Data: []float64{
		0, 0,
		9, 9,
		0, 2,
		9, 7,
	}}
	r, err := cluster.KMeans(context.Background(), points, 2, palgo.Accuracy(1))
	if err != nil {
		log.Fatal(err)
	}
	for _, label := range r.Labels {
		fmt.Println(r.Centres.Data[2*label:][:2])
	}
	// Output:
	// [0 1]
	// [9 8]
	// [0 1]
	// [9 8]
}

func ExampleAssign() {
	centres := palgo.Matrix[float64]{Rows: 2, Cols: 1, Stride: 1, Data: []float64{0, 10}}
	points := palgo.Matrix[float64]{Rows: 3, Cols: 1, Stride: 1, Data: []float64{8, 1, 12}}
	fmt.Println(cluster.Assign(context.Background(), points, centres))
	// Output: [1 0 1] <nil>
}
