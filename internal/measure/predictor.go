package measure

import (
	"github.com/attune/attune/codegen"
	"github.com/attune/attune/internal/registry"
	"github.com/attune/attune/model"
)

// predictor returns m in the form that generated code registers.
func predictor(m *model.Model) registry.Predictor {
	p := registry.Predictor{
		Problem: m.Problem, Learner: m.Provenance.Learner,
		Host: m.Provenance.Fingerprint, CPU: m.Provenance.Host, Choose: m.Choose,
	}
	for _, a := range m.Attributes {
		p.Attributes = append(p.Attributes, codegen.ColumnText(a))
	}
	for _, c := range m.Configurations {
		p.Configurations = append(p.Configurations, c.Text)
	}
	for _, ranking := range m.Rankings {
		order := make([]uint16, len(ranking))
		for i, c := range ranking {
			order[i] = uint16(c)
		}
		p.Rankings = append(p.Rankings, order)
	}
	return p
}
