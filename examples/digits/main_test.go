package main

import (
	"math/rand/v2"
	"testing"
)

func trained() (network, *rand.Rand) {
	random := rand.New(rand.NewPCG(1, 1))
	net := newNetwork(random, pixels, 512, 256, digits)
	net.train(random)
	return net, random
}

func TestItReadsDigits(t *testing.T) {
	net, random := trained()
	if right, _ := serve(net, random, 40); right < 0.9 {
		t.Errorf("it read %.0f%% right", 100*right)
	}
}
