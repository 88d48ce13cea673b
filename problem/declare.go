package problem

// Count returns a free attribute that matters by its ratios, such as a length.
func Count[In any](name string, of func(In) int) AttributeOf[In] {
	return attribute(Field{Name: name, Kind: Int, Log: true}, func(in In) float64 { return float64(of(in)) })
}

// Number returns a free attribute that is any number.
func Number[In any](name string, of func(In) float64) AttributeOf[In] {
	return attribute(Field{Name: name, Kind: Float}, of)
}

// Flag returns a free attribute that is true or false.
func Flag[In any](name string, of func(In) bool) AttributeOf[In] {
	f := Field{Name: name, Kind: Bool}
	return attribute(f, func(in In) float64 { return f.Number(BoolValue(of(in))) })
}

// Category returns a free attribute that is one of the values. Any other text
// counts as missing.
func Category[In any](name string, values []string, of func(In) string) AttributeOf[In] {
	f := Field{Name: name, Kind: Enum, Values: values}
	return attribute(f, func(in In) float64 { return f.Number(EnumValue(of(in))) })
}

// Sampled returns an attribute that costs time. It is computed at the levels 1
// to levels, each dearer and more exact than the one before, and a predictor
// asks for it only where that pays.
func Sampled[In any](name string, levels int, of func(in In, level int) float64) AttributeOf[In] {
	return AttributeOf[In]{Attribute: Attribute{Field: Field{Name: name, Kind: Float}, Levels: levels}, Of: of}
}

func attribute[In any](f Field, of func(In) float64) AttributeOf[In] {
	return AttributeOf[In]{Attribute: Attribute{Field: f}, Of: func(in In, _ int) float64 { return of(in) }}
}

// Choice returns a parameter that is one of the values.
func Choice(name string, values ...string) Parameter {
	return Parameter{Field: Field{Name: name, Kind: Enum, Values: values}, Primary: name == AlgorithmParameter}
}

// Switch returns a parameter that is true or false.
func Switch(name string) Parameter { return Parameter{Field: Field{Name: name, Kind: Bool}} }

// IntRange returns a parameter that is an integer from least to greatest.
func IntRange(name string, least, greatest int) Parameter {
	return Parameter{Field: Field{Name: name, Kind: Int, Min: float64(least), Max: float64(greatest)}}
}

// FloatRange returns a parameter that is any number from least to greatest.
func FloatRange(name string, least, greatest float64) Parameter {
	return Parameter{Field: Field{Name: name, Kind: Float, Min: least, Max: greatest}}
}

// Logarithmic returns p as a number that matters by its ratios.
func (p Parameter) Logarithmic() Parameter {
	p.Log = true
	return p
}

// WithDefault returns p with the value that is in use today.
func (p Parameter) WithDefault(v Value) Parameter {
	p.Default = v
	return p
}

// OnlyWhen returns p in effect only where an earlier enum parameter has one of
// the values.
func (p Parameter) OnlyWhen(parameter string, values ...string) Parameter {
	p.When = append(Is(parameter, values...), p.When...)
	return p
}

// Between returns the [Traits.Sizes] of a fixed range.
func Between(least, greatest int64) func(Env) (int64, int64) {
	return func(Env) (int64, int64) { return least, greatest }
}

// Named returns [Traits.Inputs] that are told apart by their names, such as the
// paths of files.
func Named(names ...string) []Input {
	inputs := make([]Input, len(names))
	for i, name := range names {
		inputs[i].Name = name
	}
	return inputs
}
