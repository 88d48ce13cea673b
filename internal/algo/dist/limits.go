package dist

import "github.com/attune/attune/internal/run/dispatch"

// Slack is the memory in bytes that a call may use on a rank beyond twice the
// larger of that rank's share and the mean one.
const Slack = 8 << 20

// DefaultMessage is the default of the parameter [Message].
const DefaultMessage = 1 << 20

// Message returns the parameter for the most bytes in one message.
func Message(bytes *int) dispatch.Parameter {
	return dispatch.Parameter{Name: "message", Default: DefaultMessage, Least: 16 << 10, Most: 16 << 20, Log: true, Set: dispatch.Into(bytes)}
}
