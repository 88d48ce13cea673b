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

// fileStem returns a problem's name in the lower-case letters and digits of ASCII.
func fileStem(problem string) string {
	const longest = 100
	stem := strings.ToLower(upperName(problem))
	if plain := strings.Map(asciiOnly, stem); plain != stem || len(stem) > longest {
		return fmt.Sprintf("%.*s%08x", longest, plain, crc32.ChecksumIEEE([]byte(stem)))
	}
	return stem
}

// FileName returns the name of a problem's Go file, such as "predict_sort.go".
// Problems whose names differ only in case or punctuation have the same one.
func FileName(problem string) string {
	stem := fileStem(problem)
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

// avoidReserved keeps an identifier from being a keyword or hiding something
// that generated code uses.
func avoidReserved(name string) string {
	if token.IsKeyword(name) || types.Universe.Lookup(name) != nil || slices.Contains([]string{"math", "attribute", "init"}, name) {
		return name + "_"
	}
	return name
}

func importName(importPath string) string { return avoidReserved(lowerName(path.Base(importPath))) }

// snakeName returns a name as an identifier of C, in lower case.
func snakeName(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return r >= utf8.RuneSelf || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	s := strings.Join(words, "_")
	if s == "" || unicode.IsDigit(rune(s[0])) {
		return "x" + s
	}
	return s
}

// reservedInC holds the keywords of C and C++, and the macros in lower case that
// compilers and the standard headers define.
var reservedInC = strings.Fields(`alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t
	char16_t char32_t class co_await co_return co_yield compl complex concept const const_cast consteval constexpr constinit
	continue decltype default delete do double dynamic_cast else enum errno explicit export extern false far float for
	friend goto i386 if imaginary inline int linux long math_errhandling mips mutable namespace near new noexcept noreturn
	not not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires restrict return short
	signed sizeof sparc static static_assert static_cast stderr stdin stdout struct sun switch template this thread_local
	throw true try typedef typeid typename typeof typeof_unqual union unix unsigned using virtual void volatile wchar_t
	while xor xor_eq`)

func avoidReservedInC(name string) string {
	if slices.Contains(reservedInC, name) {
		return name + "_"
	}
	return name
}
