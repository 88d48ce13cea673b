package dist

import "github.com/attune/attune/internal/run/registry"

// Slack is the memory in bytes that a call may use on a rank beyond twice the
// larger of that rank's share and the mean one.
const Slack = 8 << 20

// A Knob is an int parameter and its domain.
type Knob struct {
	Name                 string
	Default, Least, Most int
	// Of names the algorithm that has the parameter, or is empty if all have.
	Of string
}

// Message is the parameter for the most bytes in one message.
var Message = Knob{Name: "message", Default: 1 << 20, Least: 16 << 10, Most: 16 << 20}

// Parse returns the parameter's value in a configuration.
func (k Knob) Parse(s *registry.Settings) int { return s.Int(k.Name, k.Default, k.Least, k.Most) }
