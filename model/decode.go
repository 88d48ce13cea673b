package model

import (
	"math"
	"slices"
	"unsafe"
)

// This file reads what encoding/json writes for a Model. Unknown fields are
// skipped, so that a later program can add some within one format version.

// A field says where the value of a key goes: to is a pointer of a type that
// decoder.value knows.
type field struct {
	key string
	to  any
}

// object reads an object into its fields.
func (d *decoder) object(fields ...field) {
	for more := d.open('{', '}'); more; more = d.next('}') {
		key := d.string()
		d.expect(':')
		var to any
		for _, f := range fields {
			if f.key == key {
				to = f.to
			}
		}
		d.value(to)
	}
}

// list reads an array into *to.
func list[T any](d *decoder, to *[]T) {
	*to = []T{}
	for more := d.open('[', ']'); more; more = d.next(']') {
		var zero T
		if d.size += int(unsafe.Sizeof(zero)); d.size > maxDecodedSize {
			d.fail("fewer entries")
			return
		}
		// Doubling leaves less garbage than append does on a long list.
		if len(*to) == cap(*to) {
			*to = slices.Grow(*to, len(*to))
		}
		*to = append(*to, zero)
		d.value(&(*to)[len(*to)-1])
	}
}

// value reads the next value into what to points at, or skips it if to is nil.
// A null changes nothing.
func (d *decoder) value(to any) {
	if d.word("null") {
		return
	}
	switch v := to.(type) {
	case *string:
		*v = d.string()
	case *bool:
		*v = d.bool()
	case *int:
		*v = d.int(math.MinInt, math.MaxInt)
	case *uint16:
		*v = uint16(d.int(0, math.MaxUint16))
	case *float64:
		*v = d.float()
	case *[]string:
		list(d, v)
	case *[]int:
		list(d, v)
	case *[]uint16:
		list(d, v)
	case *[]float64:
		list(d, v)
	case *[][]int:
		list(d, v)
	case *[][]float64:
		list(d, v)
	case *[]Model:
		list(d, v)
	case *[]Attribute:
		list(d, v)
	case *[]Parameter:
		list(d, v)
	case *[]Configuration:
		list(d, v)
	case *[]Setting:
		list(d, v)
	case *[]Tree:
		list(d, v)
	case *Tree:
		list(d, (*[]Node)(v))
	case *[]Input:
		list(d, v)
	case *Term:
		list(d, (*[]Factor)(v))
	case *[]Layer:
		list(d, v)
	case *[]Step:
		list(d, v)
	case *[][]Constraint:
		list(d, v)
	case *[]Constraint:
		list(d, v)
	case *[]Exception:
		list(d, v)
	case *[]Expression:
		list(d, v)
	default:
		d.structure(to)
	}
}

func (d *decoder) structure(to any) {
	switch v := to.(type) {
	case *Model:
		d.object(field{"problem", &v.Problem}, field{"provenance", &v.Provenance}, field{"attributes", &v.Attributes},
			field{"parameters", &v.Parameters}, field{"configurations", &v.Configurations}, field{"rankings", &v.Rankings},
			field{"constraints", &v.Constraints}, field{"exceptions", &v.Exceptions},
			field{"tree", &v.Tree}, field{"forest", &v.Forest}, field{"dense", &v.Dense}, field{"tables", &v.Tables})
	case *Provenance:
		d.object(field{"learner", &v.Learner}, field{"fingerprint", &v.Fingerprint}, field{"host", &v.Host},
			field{"hardware", &v.Hardware}, field{"revision", &v.Revision}, field{"inputs", &v.Inputs},
			field{"cross_validation", &v.CrossValidation})
	case *CrossValidation:
		d.object(field{"folds", &v.Folds}, field{"accuracy", &v.Accuracy}, field{"ci95", &v.CI95},
			field{"near_accuracy", &v.NearAccuracy}, field{"loss", &v.Loss}, field{"loss_ci95", &v.LossCI95},
			field{"relative", &v.Relative}, field{"satisfaction", &v.Satisfaction})
	case *Attribute:
		d.object(field{"name", &v.Name}, field{"level", &v.Level}, field{"kind", (*string)(&v.Kind)},
			field{"values", &v.Values}, field{"log", &v.Log})
	case *Parameter:
		d.object(field{"name", &v.Name}, field{"kind", (*string)(&v.Kind)}, field{"default", &v.Default})
	case *Configuration:
		d.object(field{"text", &v.Text}, field{"settings", &v.Settings})
	case *Setting:
		d.object(field{"name", &v.Name}, field{"value", &v.Value})
	case *Node:
		d.object(field{"column", &v.Column}, field{"threshold", &v.Threshold}, field{"values", &v.Values},
			field{"missing", &v.Missing}, field{"yes", &v.Yes}, field{"no", &v.No},
			field{"ranking", &v.Ranking}, field{"inputs", &v.Inputs}, field{"scores", &v.Scores})
	case *Constraint:
		d.object(field{"text", &v.Text}, field{"holds", &v.Holds}, field{"learned", &v.Learned})
	case *Exception:
		d.object(field{"text", &v.Text}, field{"if", &v.If}, field{"ranking", &v.Ranking})
	case *Expression:
		d.object(field{"op", (*string)(&v.Op)}, field{"number", &v.Number}, field{"column", &v.Column},
			field{"numbers", &v.Numbers}, field{"of", &v.Of})
	case **Dense:
		*v = new(Dense)
		d.object(field{"inputs", &(*v).Inputs}, field{"layers", &(*v).Layers})
	case *Input:
		d.object(field{"term", &v.Term}, field{"center", &v.Center}, field{"scale", &v.Scale})
	case *Factor:
		d.object(field{"column", &v.Column}, field{"of", (*string)(&v.Of)}, field{"power", &v.Power}, field{"value", &v.Value})
	case *Layer:
		d.object(field{"weights", &v.Weights}, field{"biases", &v.Biases})
	case **Tables:
		*v = new(Tables)
		d.object(field{"prior", &(*v).Prior}, field{"steps", &(*v).Steps})
	case *Step:
		d.object(field{"stop", &v.Stop}, field{"column", &v.Column}, field{"cuts", &v.Cuts}, field{"scores", &v.Scores})
	default:
		d.skip()
	}
}
