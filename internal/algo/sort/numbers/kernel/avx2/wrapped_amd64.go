//go:build !purego

package avx2

// The padded networks sort whole rows where they are if they get no recoding.

func wrappedNetwork32(x *byte, rows int) { padded32(x, 0, rows, nil) }

func wrappedNetwork64(x *byte, rows int) { padded64(x, 0, rows, nil) }
