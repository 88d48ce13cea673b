package hostinfo_test

import (
	"fmt"

	"github.com/attune/attune/hostinfo"
)

// A container's limits change what is usable, but not the kind of machine.
func ExampleProbe() {
	host := hostinfo.Probe()
	fmt.Println(host.UsableCores >= 1, host.Fingerprint == host.Digest())
	// Output: true true
}
