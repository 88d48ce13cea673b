// Digits trains a small neural network to read noisy seven-segment digits, and then
// serves it: forward passes on single images and on batches. To tune for it:
//
//	ATTUNE_RECORD=digits.workload go run ./examples/digits
//	go run ./install --workload digits.workload --budget 30s
//	go run ./examples/digits
package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"time"
)

func main() {
	requests := flag.Int("requests", 2000, "the `number` of requests to serve")
	flag.Parse()
	random := rand.New(rand.NewPCG(1, 1))
	net := newNetwork(random, pixels, 512, 256, digits)
	net.train(random)
	right, took := serve(net, random, *requests)
	fmt.Printf("read %.1f%% of the images right, in %v a request\n", 100*right, took)
}

// serve answers requests of 1, 8 and 64 images. It returns the share that it read
// right, and the mean time of a request.
func serve(net network, random *rand.Rand, requests int) (right float64, took time.Duration) {
	var passes []*pass
	for _, images := range []int{1, 1, 8, 64} {
		passes = append(passes, net.newPass(images))
	}
	all := 0.0
	for i := range requests {
		p := passes[i%len(passes)]
		labels := draw(random, p.input())
		start := time.Now()
		p.forward()
		took += time.Since(start)
		for image, label := range labels {
			if p.answer(image) == label {
				right++
			}
			all++
		}
	}
	return right / max(all, 1), took / time.Duration(max(requests, 1))
}
