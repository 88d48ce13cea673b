package keys

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Words returns n made-up words of 3 to 12 letters, with skewed letter frequencies.
func Words(n int) []string {
	r := Rand(n)
	words := make([]string, n)
	for i := range words {
		words[i] = word(r)
	}
	return words
}

func word(r *rand.Rand) string {
	letters := [2]string{"ttttnnnnsssshhhrrrddllccmmwfgypbvk", "eeeeaaaoooiiu"}
	w := make([]byte, 3+r.IntN(10))
	first := r.IntN(4) / 3
	for i := range w {
		from := letters[(first+i)%2]
		w[i] = from[r.IntN(len(from))]
	}
	return string(w)
}

// URLs returns n addresses of about 50 bytes, on 1,000 hosts of skewed
// popularity, so that neighbours in sorted order share long prefixes.
func URLs(n int) []string {
	hosts, folders := Words(1000), Words(50)
	r := Rand(n)
	popular := rand.NewZipf(r, 1.1, 1, uint64(len(hosts)-1))
	urls := make([]string, n)
	for i := range urls {
		urls[i] = fmt.Sprintf("https://www.%s.example/%s/%s?id=%d",
			hosts[popular.Uint64()], folders[r.IntN(len(folders))], word(r), r.IntN(1e6))
	}
	return urls
}

// Draw returns n copies of words picked at random, each in memory of its own.
func Draw(words []string, n int) []string {
	r := Rand(n)
	drawn := make([]string, n)
	for i := range drawn {
		drawn[i] = strings.Clone(words[r.IntN(len(words))])
	}
	return drawn
}

// Spell returns keys as strings of one length that sort in the same order.
func Spell(keys []int32) []string {
	spelt := make([]string, len(keys))
	for i, key := range keys {
		spelt[i] = fmt.Sprintf("%08x", uint32(key)^1<<31)
	}
	return spelt
}
