package tablegen

import (
	"errors"
	"io"
	"io/fs"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestRecordAccessors(t *testing.T) {
	records := mustParse(t, prelude+"multiclass M { def x : D { dag d = (op:$o 1:$p, [{c}]); } }\n"+
		"multiclass N { defm y : M; }\ndefm Z : N; def;")
	def, classC := records.Def("Zyx"), records.Class("C")
	dag := def.Field("d").(*Dag)
	checks := []struct {
		name string
		diff string
	}{
		{"Pos", cmp.Diff(Pos{"t.td", 2, 20}, def.Pos())},
		{"Trail", cmp.Diff([]Pos{{"t.td", 3, 25}, {"t.td", 4, 10}}, def.Trail())},
		{"Classes", cmp.Diff("C{v=C:n} D{v=5}", outline(def.Classes()))},
		{"IsA", cmp.Diff([]bool{true, false, false},
			[]bool{def.IsA(classC), records.Def("op").IsA(classC), def.IsA(nil)})},
		{"Anonymous", cmp.Diff([]bool{false, true}, []bool{def.Anonymous(), records.Def("anonymous_0").Anonymous()})},
		{"missing", cmp.Diff(true, def.Field("z") == nil && records.Def("C") == nil && records.Class("a") == nil)},
		{"dag names", cmp.Diff([]string{"o", "p", ""}, append([]string{dag.OpName}, dag.Names...))},
		{"dag arguments", cmp.Diff([]Value{Int(1), Code("c")}, dag.Args)},
		{"Errorf", cmp.Diff(&Error{
			Pos: def.Pos(), Msg: "bad 1", SourceLine: "multiclass M { def x : D { dag d = (op:$o 1:$p, [{c}]); } }",
			Notes: []Note{{def.Trail()[0], "instantiated by this defm"}, {def.Trail()[1], "instantiated by this defm"}},
		}, def.Errorf("bad %d", 1))},
	}
	for _, c := range checks {
		if c.diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, c.diff)
		}
	}
}

func includeFrom(files map[string]string) func(path, from string) (File, error) {
	return func(path, _ string) (File, error) {
		text, ok := files[path]
		if !ok {
			return File{}, fs.ErrNotExist
		}
		return File{Name: path, Text: []byte(text)}, nil
	}
}

func TestFilesIncludesAndNotes(t *testing.T) {
	var notes strings.Builder
	cfg := Config{
		Include: includeFrom(map[string]string{"lib.td": "\uFEFF#ifndef LIB\r\n#define LIB\r\nclass E { int v = 1; " +
			"}\r\n#endif\r\n"}),
		Defines: []string{"ON"},
		Notes:   &notes,
	}
	records, err := Parse(cfg,
		File{Name: "one.td", Text: []byte(`include "lib.td" defvar n = 4;`)},
		File{Name: "two.td",
			Text: []byte("include \"lib.td\"\n#ifdef ON\ndef X : E { let v = n; dump \"v is \" # v; }\n#endif")})
	if err != nil {
		t.Fatal(err)
	}
	if got := outline(records.Defs()); got != "X{v=4}" {
		t.Errorf("defs: %s", got)
	}
	if got := notes.String(); got != "two.td:3:24: note: v is 4\n" {
		t.Errorf("notes: %q", got)
	}
}

func TestFileErrors(t *testing.T) {
	include := includeFrom(map[string]string{"self.td": `include "self.td"`, "bad.td": "\ndef X : Z;"})
	for _, c := range []struct {
		cfg        Config
		text, want string
	}{
		{Config{}, `include "x.td"`, "includes are not available"},
		{Config{Include: include}, `include "x.td"`, `t.td:1:9: error: cannot include "x.td": file does not exist`},
		{Config{Include: include}, `include "self.td"`, "self.td:1:9: error: includes are nested too deeply"},
		{Config{Include: include}, `include "bad.td"`, "bad.td:2:9: error: there is no class"},
		{Config{}, strings.Repeat(" ", MaxFileSize+1), "t.td:1:1: error: file of 67108865 bytes is too large"},
	} {
		if _, err := Parse(c.cfg, File{Name: "t.td", Text: []byte(c.text)}); err == nil ||
			!strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestWriteJSON(t *testing.T) {
	records := mustParse(t,
		"class E; def X : E { bits<1> r; field bits<2> f = {r, 1}; string s = \"<é\x01\xff>\"; dag d = (X $n); }")
	const want = `{"!instanceof":{"E":["X"]},"!tablegen_json_version":1,"X":{"!anonymous":false,"!fields":["f"],` +
		`"!locs":["t.td:1"],"!name":"X","!superclasses":["E"],` +
		`"d":{"args":[[null,"n"]],"kind":"dag","operator":{"def":"X","kind":"def","printable":"X"},"printable":"(X ` +
		`?:$n)"},` +
		`"f":[1,{"index":0,"kind":"varbit","printable":"r{0}","var":"r"}],"r":[null],"s":"<é\u0001` + "\uFFFD>\"}}\n"
	if diff := cmp.Diff(want, string(dumpJSON(t, records))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}

	reader, writer := io.Pipe()
	if err := reader.Close(); err != nil {
		t.Fatal(err)
	}
	if err := records.WriteJSON(writer); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("writing to a closed pipe: got %v", err)
	}
}
