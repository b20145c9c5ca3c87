package tablegen

import (
	"fmt"
	"strings"
	"testing"
)

func parseLayers(text string) (*Records, error) {
	const base = `class C<int n> { int N = n; } def D : C<1>; defvar V = 2; multiclass M { def _m : C<V>; } class ` +
		`Extra { int Spare; }`
	return Parse(Config{OptionalFields: "Extra"}, File{Name: "base.td", Text: []byte(base)},
		File{Name: "t.td", Text: []byte(text), BeginsLayer: true})
}

func TestLayerHidesNames(t *testing.T) {
	for text, want := range map[string]Int{
		"def D : C<5>; def X : C<D.N>;":                                         5,
		"def D : C<!add(D.N, 1)>; def X : C<D.N>;":                              2,
		"defvar D = 6; def X : C<D>;":                                           6,
		"def V : C<7>; def X : C<V.N>;":                                         7,
		"class C { int N = 8; } def X : C;":                                     8,
		"multiclass M { def \"\" : C<9>; } defm X : M;":                         9,
		"defvar V = 0; class C; defm Y : M; def X { int N = Y_m.N; }":           2, // M keeps the old V and C
		"deftype Other = C; class U<Other o> : C<o.N>; def X : U<D>;":           1,
		"let Spare = 3 in def Y; def X : C<Y.Spare> { let Spare = 4; }":         3,
		"class W<C c> : C<c.N>; def Y : W<D>; def D : C<4>; def X : C<W<D>.N>;": 4,
	} {
		records, err := parseLayers(text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
			continue
		}
		if got := records.Def("X").Field("N"); got != want {
			t.Errorf("%s: X.N is %v, want %d", text, got, want)
		}
		if first, _ := records.Layers(); len(first) != 1 || records.Def("D") != first[0] ||
			!first[0].IsA(records.Class("C")) {
			t.Errorf("%s: the first layer's records are not the ones that Def and Class give", text)
		}
	}
}

func TestLayerRefusesItsOwnRepeats(t *testing.T) {
	for _, twice := range []string{"def D;", "defvar V = 1;", "class C { int n; }", "multiclass M { def a; }"} {
		if _, err := parseLayers(twice + twice); !strings.Contains(fmt.Sprint(err), "already") {
			t.Errorf("%s twice: got %v", twice, err)
		}
	}
}
