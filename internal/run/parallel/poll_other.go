//go:build !unix

package parallel

import "time"

// A poller does nothing here, since the runtime does not poll pipes.
type poller struct{}

var network poller

func (poller) poll(time.Duration) {}

func (poller) postpone(time.Duration) {}
