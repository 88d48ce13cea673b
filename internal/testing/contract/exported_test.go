package contract

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"testing"
)

// An api has a line for each thing that users of some packages can rely on. A
// change that breaks them loses a line, and a compatible one loses none.
type api struct {
	lines []string
	// leaks names the types that users can reach, though they cannot name them.
	leaks []string
	seen  map[types.Object]bool
}

func apiOf(packages ...*types.Package) *api {
	a := &api{seen: map[types.Object]bool{}}
	for _, p := range packages {
		for _, name := range p.Scope().Names() {
			if token.IsExported(name) {
				a.add(p.Scope().Lookup(name))
			}
		}
	}
	return a
}

func short(p *types.Package) string { return strings.TrimPrefix(p.Path(), module+"/") }

// A describer writes the lines of one package.
type describer struct {
	*api
	pkg *types.Package
}

func (d describer) qualify(p *types.Package) string {
	if p == d.pkg {
		return ""
	}
	return short(p)
}

func (d describer) line(format string, args ...any) {
	d.lines = append(d.lines, short(d.pkg)+": "+strings.TrimSpace(fmt.Sprintf(format, args...)))
}

// text writes a type, and notes what it leads to.
func (d describer) text(t types.Type) string {
	d.follow(t)
	return types.TypeString(t, d.qualify)
}

// signature leaves out the names of parameters and results, which no caller depends on.
func (d describer) signature(s *types.Signature) string {
	d.follow(s)
	unnamed := func(t *types.Tuple) *types.Tuple {
		var vars []*types.Var
		for v := range t.Variables() {
			vars = append(vars, types.NewParam(token.NoPos, nil, "", v.Type()))
		}
		return types.NewTuple(vars...)
	}
	var params []string
	for p := range s.TypeParams().TypeParams() {
		params = append(params, p.String()+" "+d.text(p.Constraint()))
	}
	text := strings.TrimPrefix(d.text(types.NewSignatureType(nil, nil, nil, unnamed(s.Params()), unnamed(s.Results()), s.Variadic())), "func")
	if params != nil {
		return "[" + strings.Join(params, ", ") + "]" + text
	}
	return text
}

func (a *api) add(o types.Object) {
	if a.seen[o] {
		return
	}
	a.seen[o] = true
	d := describer{a, o.Pkg()}
	switch o := o.(type) {
	case *types.Const:
		d.line("const %s %s = %s", o.Name(), d.text(o.Type()), o.Val().ExactString())
	case *types.Var:
		d.line("var %s %s", o.Name(), d.text(o.Type()))
	case *types.Func:
		d.line("func %s%s", o.Name(), d.signature(o.Signature()))
	case *types.TypeName:
		if o.IsAlias() {
			d.line("type %s = %s", o.Name(), d.text(types.Unalias(o.Type())))
		} else {
			d.named(o.Type().(*types.Named))
		}
	}
}

func (d describer) named(t *types.Named) {
	name := d.text(t)
	for p := range t.TypeParams().TypeParams() {
		d.follow(p.Constraint())
	}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		d.line("type %s struct", name)
		if types.Comparable(t) {
			d.line("type %s struct, comparable", name)
		}
		for i := range u.NumFields() {
			if f := u.Field(i); f.Embedded() && f.Exported() {
				d.line("type %s struct, embedded %s %s", name, d.text(f.Type()), u.Tag(i))
			} else if f.Exported() {
				d.line("type %s struct, %s %s %s", name, f.Name(), d.text(f.Type()), u.Tag(i))
			} else if f.Embedded() && promotes(f.Type()) {
				d.follow(f.Type())
			}
		}
	case *types.Interface:
		// Users can implement an open interface, so a further method breaks them.
		if slices.ContainsFunc(slices.Collect(u.Methods()), func(m *types.Func) bool { return !m.Exported() }) {
			d.line("type %s interface, sealed", name)
		} else {
			d.line("type %s %s", name, d.text(u))
			return
		}
	default:
		d.line("type %s %s", name, d.text(u))
	}
	onValue := types.NewMethodSet(t)
	for _, set := range []*types.MethodSet{onValue, types.NewMethodSet(types.NewPointer(t))} {
		for m := range set.Methods() {
			if f := m.Obj().(*types.Func); f.Exported() && set == onValue {
				d.line("func (%s) %s%s", t.Obj().Name(), f.Name(), d.signature(f.Signature()))
			} else if f.Exported() && onValue.Lookup(nil, f.Name()) == nil {
				d.line("func (*%s) %s%s", t.Obj().Name(), f.Name(), d.signature(f.Signature()))
			}
		}
	}
}

// promotes reports whether embedding t gives a struct exported fields.
func promotes(t types.Type) bool {
	if p, ok := t.(*types.Pointer); ok {
		t = p.Elem()
	}
	s, ok := t.Underlying().(*types.Struct)
	return ok && slices.ContainsFunc(slices.Collect(s.Fields()), (*types.Var).Exported)
}

// follow notes the internal and unexported types that t leads to.
func (a *api) follow(t types.Type) {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		if o := t.Obj(); o.Pkg() != nil && (isInternal(o.Pkg().Path()) || !o.Exported()) {
			if name := short(o.Pkg()) + "." + o.Name(); !slices.Contains(a.leaks, name) {
				a.leaks = append(a.leaks, name)
			}
		}
		for argument := range t.TypeArgs().Types() {
			a.follow(argument)
		}
	case *types.Struct:
		for f := range t.Fields() {
			if f.Exported() {
				a.follow(f.Type())
			}
		}
	case *types.Interface:
		for embedded := range t.EmbeddedTypes() {
			a.follow(embedded)
		}
		for m := range t.ExplicitMethods() {
			a.follow(m.Type())
		}
	case *types.Union:
		for term := range t.Terms() {
			a.follow(term.Type())
		}
	case *types.Signature:
		for _, v := range slices.AppendSeq(slices.Collect(t.Params().Variables()), t.Results().Variables()) {
			a.follow(v.Type())
		}
	case *types.Map:
		a.follow(t.Key())
		a.follow(t.Elem())
	case interface{ Elem() types.Type }:
		a.follow(t.Elem())
	}
}

func apiOfSource(t *testing.T, source string) *api {
	t.Helper()
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "p.go", "package p; "+source, 0)
	if err != nil {
		t.Fatal(err)
	}
	p, err := (&types.Config{IgnoreFuncBodies: true}).Check(module+"/p", positions, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return apiOf(p)
}

func TestOnlyABreakLosesALine(t *testing.T) {
	for _, c := range []struct {
		before, after string
		breaks        bool
	}{
		{"func F() {}", "func f() {}", true},
		{"func F(int) {}", "func F(int64) {}", true},
		{"func F([]int) {}", "func F(...int) {}", true},
		{"func F[T any](T) {}", "func F[T comparable](T) {}", true},
		{"const C = 1", "const C = 2", true},
		{"var V int", "var V uint", true},
		{"type T int", "type T = int", true},
		{"type T struct{ A, B int }", "type T struct{ A int }", true},
		{"type T struct{ A int }", "type T struct{ A int `json:\"a\"` }", true},
		{"type T struct{ A int `json:\"a\"` }", "type T struct{ A int `json:\"b\"` }", true},
		{"type T struct{ A int }", "type T struct{ A int; b []int }", true},
		{"type E struct{ A int }; type T struct{ E }", "type E struct{ A int }; type T struct{ E E }", true},
		{"type e int; func (e) M() {}; type T struct{ e }", "type e int; type T struct{ e }", true},
		{"type T int; func (T) M() {}", "type T int; func (*T) M() {}", true},
		{"type I interface{ M() }", "type I interface{ M(); N() }", true},
		{"type I interface{ M() }", "type I interface{ M(); n() }", true},
		{"type I interface{ M(); n() }", "type I interface{ n() }", true},

		{"func F(a int) (err error) { return }", "func F(b int) error { return nil }", false},
		{"type T struct{ A int }", "type T struct{ A, B, c int }; func (T) M() {}", false},
		{"type I interface{ M(); n() }", "type I interface{ M(); N(); other() }", false},
	} {
		if lost := lacking(apiOfSource(t, c.before).lines, apiOfSource(t, c.after).lines); len(lost) > 0 != c.breaks {
			t.Errorf("from %s to %s, the lost lines are %q", c.before, c.after, lost)
		}
	}
}

func TestLeaksAreFound(t *testing.T) {
	for source, leaks := range map[string]bool{
		"type T = h": true, "func F() map[h]int { return nil }": true, "type T struct{ *h }": true,
		"type G[E any] struct{}; var V G[h]": true, "type C interface{ int | h }": true, "type T struct{ field h }": false,
	} {
		if got := apiOfSource(t, "type h struct{ A int }; "+source).leaks; len(got) > 0 != leaks {
			t.Errorf("%s leaks %q", source, got)
		}
	}
}
