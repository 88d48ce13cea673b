package worker

import (
	"github.com/attune/attune/internal/run/registry"
	"github.com/attune/attune/model"
)

// predictor returns m in a form that replaces the last one, whichever host that was of.
func predictor(m *model.Model) registry.Predictor {
	p := registry.FromModel(m)
	p.Host = ""
	return p
}
