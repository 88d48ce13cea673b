package model

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

// fill sets every field under v to something other than zero.
func fill(v reflect.Value, n *int) {
	*n++
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), n)
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), n)
	case reflect.Slice:
		if v.Type() == reflect.TypeFor[[]Expression]() {
			v.Set(reflect.ValueOf([]Expression{{Op: Number}}))
			return
		}
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(v.Index(0), n)
		fill(v.Index(1), n)
	case reflect.String:
		v.SetString("<\"\\\n\u2028😀" + strings.Repeat("é", *n%7))
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Float64:
		v.SetFloat(-1e-9 / float64(*n))
	default:
		v.Set(reflect.ValueOf(*n).Convert(v.Type()))
	}
}

// A field that is added to a model must be added to the decoder too.
func TestDecoderKnowsEveryField(t *testing.T) {
	var want, got Model
	fill(reflect.ValueOf(&want).Elem(), new(int))
	text, err := json.MarshalIndent(want, "", "\t")
	if err != nil {
		t.Fatal(err)
	}
	d := &decoder{text: string(text)}
	if d.value(&got); d.err() != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("error %v, or\n%+v\nis not\n%+v", d.err(), got, want)
	}
}

func TestLoadSkipsUnknownFieldsAndNamesThePlaceOfAFault(t *testing.T) {
	text := saved(t, tree())
	later := strings.Replace(text, `"provenance":{`, `"notes":[{"a":[1e3,null,true,"]"]}],"dense":null,"provenance":{"by":{},`, 1)
	if got, err := Load(strings.NewReader(later)); later == text || err != nil || !reflect.DeepEqual(got[0], tree()) {
		t.Errorf("error %v, or another model", err)
	}
	for want, file := range map[string]string{
		"damaged: line 2":   strings.Replace(text, `"yes":1`, `"yes":"1"`, 1),
		"levels of nesting": `{"a":` + strings.Repeat("[", 1e6),
		"save it as UTF-8":  "\xff\xfe{\x00",
	} {
		if _, err := Load(strings.NewReader(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// FuzzJSON holds the decoder against encoding/json.
func FuzzJSON(f *testing.F) {
	for _, seed := range []string{
		`"\ud83d\ude00\ud83d\u0041\/\b"`, `"\ud83d`, "\"\xff\"", `-0.5e+3`, `01`, `1.`, `1e999`, ` [1, {"a": [null, false]}] `,
		`[1,]`, `{"a"}`, `nul`, `"\x"`, "\"\n\"", "", "0\x00",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		read := func(to any) bool {
			d := &decoder{text: text}
			d.value(to)
			d.peek()
			return d.want == "" && d.at == len(text)
		}
		if strings.Count(text, "[")+strings.Count(text, "{") < maxNesting && read(nil) != json.Valid([]byte(text)) {
			t.Fatalf("encoding/json judges %q otherwise", text)
		}
		for _, pair := range [][2]any{{new(string), new(string)}, {new(float64), new(float64)}, {new([]int), new([]int)}} {
			ours, theirs := read(pair[0]), json.Unmarshal([]byte(text), pair[1]) == nil
			if ours != theirs || ours && !reflect.DeepEqual(pair[0], pair[1]) {
				t.Fatalf("%q as %T: read %v, want %v", text, pair[0], ours, theirs)
			}
		}
	})
}
