package tablegen

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// laterLayer describes what a second layer makes, or how it fails.
func laterLayer(cfg Config, files ...File) string {
	records, err := Parse(cfg, files...)
	if err != nil {
		return err.Error()
	}
	var text strings.Builder
	_, defs := records.Layers()
	for _, def := range defs {
		fmt.Fprintln(&text, def.Pos(), def.Trail(), def.Listing())
	}
	return text.String()
}

// Each program is cut in two after each of its statements.
func TestSnapshotStandsForItsFiles(t *testing.T) {
	sources := []string{
		`class R; class L { R r; } class R : L { L l = ?; } def one : R { let l = one; } def X : R;`,
		`class E<bits<4> n> { bits<2> low = n{1-0}; assert !lt(n, 9), "big"; } def X : E<6>; def Y : E<9>;`,
		`class E<int n> { code c = [{x}]; dag d = (op:$o a:$x, n, ?); } defvar v = -3; def X : E<v>; def Y : E<w>;`,
		`multiclass M<int n> { assert n, "zero"; def : C<n>; } defm : M<1>; defm : M<2>; defm : M<0>;`,
	}
	for _, c := range programCases {
		sources = append(sources, c.source)
	}
	cuts := 0
	for _, source := range sources {
		source = prelude + source
		for at := range len(source) {
			first := File{Name: "first.td", Text: []byte(source[:at])}
			rest := File{Name: "rest.td", Text: []byte(source[at:]), BeginsLayer: true}
			records, err := Parse(Config{}, first)
			if err != nil || at == 0 || !strings.ContainsRune(";}", rune(source[at-1])) {
				continue
			}
			cuts++
			after := Config{After: string(records.Snapshot(nil, nil))}
			if got, want := laterLayer(after, rest), laterLayer(Config{}, first, rest); got != want {
				t.Errorf("%s | %s\n got %s\nwant %s", first.Text, rest.Text, got, want)
			}
		}
	}
	if cuts < len(sources) {
		t.Errorf("only %d cuts were tried", cuts)
	}
}

func TestSnapshotKeepsMarksAndHiddenNames(t *testing.T) {
	records, err := parseLayers("def D : C<5>; def Listed : C<6>;")
	if err != nil {
		t.Fatal(err)
	}
	snapshot := records.Snapshot(map[*Record]int{records.Def("D"): 0}, []*Record{records.Def("Listed")})
	records, err = Parse(Config{After: string(snapshot)}, File{Text: []byte("def X : C<D.N>; def D;")})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := outline(records.Defs()), "Listed{N=6} X{N=5} D{}"; got != want {
		t.Errorf("the defs are %s, want %s", got, want)
	}
	first := records.Def("D")
	if mark, ok := first.Mark(); mark != 0 || !ok || !first.Restored() || first.Int("N") != 1 {
		t.Errorf("D is not the first of its name, with its mark: %s", first.Listing())
	}
	if _, ok := records.Def("Listed").Mark(); ok || records.Def("X").Restored() {
		t.Error("Listed has a mark, or X counts as restored")
	}
	if all := records.Instances(records.Class("C")); !slices.Contains(all, records.Def("X")) || len(all) != 3 {
		t.Errorf("the instances of C are %v", all)
	}
}
