package codegen

import (
	"fmt"
	"go/build"
	"go/token"
	"go/types"
	"hash/crc32"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/attune/attune/model"
)

// The part of an identifier that comes from a model's name never holds an
// underscore. That keeps the names of different problems and helpers apart.

// camel joins the letters and digits of a name, starting each word in upper case.
func camel(name string) string {
	var b strings.Builder
	for _, word := range strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		first, size := utf8.DecodeRuneInString(word)
		b.WriteRune(unicode.ToUpper(first))
		b.WriteString(word[size:])
	}
	return b.String()
}

// upperName returns a name as an identifier that starts in upper case.
func upperName(name string) string {
	s := camel(name)
	if !token.IsExported(s) {
		s = "X" + s
	}
	return s
}

// lowerName returns a name as an identifier that does not start in upper case.
func lowerName(name string) string {
	s := camel(name)
	first, size := utf8.DecodeRuneInString(s)
	if !unicode.IsLetter(first) {
		return "x" + s
	}
	return string(unicode.ToLower(first)) + s[size:]
}

// distinct returns name, with a number added if it is taken, and takes it.
func distinct(name string, taken map[string]bool) string {
	unique := name
	for n := 2; taken[unique]; n++ {
		unique = name + strconv.Itoa(n)
	}
	taken[unique] = true
	return unique
}

// funcName returns the name of a problem's main function, such as "predict_Sort".
func funcName(problem string) string { return "predict_" + upperName(problem) }

// FileName returns the name of a problem's file, such as "predict_sort.go".
// Problems whose names differ only in case or punctuation have the same one.
func FileName(problem string) string {
	stem := strings.ToLower(upperName(problem))
	const longest = 100
	if plain := strings.Map(asciiOnly, stem); plain != stem || len(stem) > longest {
		stem = fmt.Sprintf("%.*s%08x", longest, plain, crc32.ChecksumIEEE([]byte(stem)))
	}
	// The go command reads an ending such as _test, _arm or _linux as a constraint.
	nowhere := build.Context{GOOS: "none", GOARCH: "none", OpenFile: func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("package p")), nil
	}}
	name := "predict_" + stem + ".go"
	if everywhere, _ := nowhere.MatchFile("", name); !everywhere || stem == "test" {
		return "predict_" + stem + "_gen.go"
	}
	return name
}

// hostSuffix returns what tells one host's names from another's. No helper and no
// parameter starts like it, and no GOOS or GOARCH does.
func hostSuffix(fingerprint string) string {
	return "_on" + strings.ToLower(strings.Map(asciiOnly, camel(fingerprint)))
}

func asciiOnly(r rune) rune {
	if r >= utf8.RuneSelf {
		return -1
	}
	return r
}

func parameterNames(parameters []model.Parameter) []string {
	taken := map[string]bool{}
	return each(parameters, func(p model.Parameter) string { return distinct(upperName(p.Name), taken) })
}

// avoidReserved keeps an identifier from being a keyword or hiding something
// that generated code uses.
func avoidReserved(name string) string {
	if token.IsKeyword(name) || types.Universe.Lookup(name) != nil || name == "math" || name == "column" || name == "init" {
		return name + "_"
	}
	return name
}

func importName(importPath string) string { return avoidReserved(lowerName(path.Base(importPath))) }

var goTypes = map[model.Kind]string{model.Int: "int", model.Float: "float64", model.Bool: "bool", model.Enum: "string"}

// An argument passes one attribute, at all its levels, to the typed functions.
type argument struct {
	model.Attribute
	identifier string
}

// newArguments returns the arguments in order of declaration, and each column's index into them.
func newArguments(attributes []model.Attribute) (arguments []argument, index []int) {
	taken := map[string]bool{}
	for _, a := range attributes {
		at := slices.IndexFunc(arguments, func(b argument) bool { return b.Name == a.Name })
		if at < 0 {
			at = len(arguments)
			arguments = append(arguments, argument{a, avoidReserved(distinct(lowerName(a.Name), taken))})
		}
		index = append(index, at)
	}
	return arguments, index
}

func (g *generator) signature() string {
	return list(g.arguments, func(a argument) string {
		if a.Level > 0 {
			return a.identifier + " func(level int) " + goTypes[a.Kind]
		}
		return a.identifier + " " + goTypes[a.Kind]
	})
}

// typedValue returns the expression that gets a column from the arguments.
func (g *generator) typedValue(column int) string {
	identifier := g.arguments[g.argument[column]].identifier
	if level := g.Attributes[column].Level; level > 0 {
		return fmt.Sprintf("%s(%d)", identifier, level)
	}
	return identifier
}

// variable returns the name under which a column's value is kept. For a free
// attribute it is the argument's.
func (g *generator) variable(column int) string {
	identifier := g.arguments[g.argument[column]].identifier
	if level := g.Attributes[column].Level; level > 0 {
		return fmt.Sprintf("%s_%d", strings.TrimSuffix(identifier, "_"), level)
	}
	return identifier
}
