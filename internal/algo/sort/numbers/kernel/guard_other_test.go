//go:build !unix

package kernel

import "testing"

// guarded returns room for n keys. There are no guard pages on this system.
func guarded[K Key](_ *testing.T, n int, _ bool) []K { return make([]K, n) }
