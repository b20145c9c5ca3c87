package tablegen

import (
	"strings"
	"testing"
)

// programCases expect the defs after the prelude's, in order of definition.
var programCases = []struct{ name, source, want string }{
	{"let reaches computed fields",
		`class E { int p = 1; int q = !add(p, 1); } def X : E { let p = 5; } let p = 7 in def Y : E;`,
		`X{p=5 q=6} Y{p=7 q=8}`},
	{"later parent wins", `class E { int v = 3; } def X : C<1>, E;`, `X{v=3}`},
	{"declaring again unsets", `def X : C<1> { int v; }`, `X{v=?}`},
	{"defaults see earlier arguments and NAME",
		`class E<int p, int q = !add(p, 1), string s = NAME> { string t = s # q; } def X : E<1>; def Y : E<q = 0, ` +
			`p = 1>;`,
		`X{t="X2"} Y{t="Y0"}`},
	{"encoding keeps references to unset operands",
		`class E { bits<2> r; bit wide = 1; bits<4> I; let I{3-2} = !if(wide, r{1-0}, 0); let I{0} = 1; }
		 def X : E; let r = 2, I<1> = 0 in def Y : E;`,
		`X{r={ ?, ? } wide=1 I={ r{1}, r{0}, ?, 1 }} Y{r={ 1, 0 } wide=1 I={ 1, 0, 0, 1 }}`},
	{"equal instances are shared",
		`def X { list<C> l = [C<2>, C<!add(1, 1)>, C<n = 2>, C<3>]; }`,
		`anonymous_0{v=2} anonymous_1{v=2} anonymous_2{v=3} X{l=[anonymous_0, anonymous_0, anonymous_1, anonymous_2]}`},
	{"recursion ends at a lazy if",
		`class F<int n> { int r = !if(n, !mul(n, F<!sub(n, 1)>.r), 1); } def X : F<2>;`,
		`anonymous_1{r=1} anonymous_0{r=1} X{r=2}`},
	{"an instance may keep a bad index",
		`class E<list<int> l> { int bad = l[3]; int ok = 1; } def X { int r = E<[1]>.ok; }`,
		`anonymous_0{bad=[1][3] ok=1} X{r=1}`},
	{"a branch not taken may be the head of nothing",
		`class E<list<int> l> { int r = !cond(!empty(l): 1, true: !head(l)); } def X : E<[]>;`, `X{r=1}`},
	{"a decided and guards an if",
		`class E<int n> { int u; int r = !if(!and(0, u), !div(1, n), 2); } def X : E<0>;`, `X{u=? r=2}`},
	{"self reference", `def X : C { C me = X; int here = !exists<C>("X"); }`, `X{v=0 me=X here=1}`},
	{"cast waits for its def",
		`class E { C c = !cast<C>("later"); } def later : C; def X : E;`, `later{v=0} X{c=later}`},
	{"multiclass names",
		`multiclass M { def _a; def pre # NAME; def ""; } multiclass N : M { defm _n : M; } defm X : N;`,
		`X_a{} preX{} X{} X_n_a{} preX_n{} X_n{}`},
	{"defm with classes and lets",
		`class T { string s = NAME; } multiclass M<int n> { foreach i = !range(n) in def _ # i : C<i>; }
		 defm X : M<2>, T; foreach j = [1] in let v = 9 in defm Y : M<j>, T;`,
		`X_0{v=0 s="X_0"} X_1{v=1 s="X_1"} Y_0{v=9 s="Y_0"}`},
	{"copies of an anonymous def are renamed",
		`class E { string s = NAME; } foreach i = 1...2 in def : E; multiclass M { def x; } defm : M;`,
		`anonymous_0{s="anonymous_0"} anonymous_1{s="anonymous_1"} anonymous_2x{}`},
	{"repeated anonymous defm keeps the first",
		`multiclass M<int n> { def x : C<n>; } foreach i = [1, 2] in defm : M<i>;`, `anonymous_0x{v=1}`},
	{"foreach ranges", `foreach i = {3-2, 7} in def X # i;`, `X3{} X2{} X7{}`},
	{"else binds to the nearest if", `if 1 then if 0 then def X; else def Y;`, `Y{}`},
	{"if on exists in a multiclass",
		`multiclass M { if !exists<C>(NAME) then def yes; else def no; } defm a : M; defm z : M;`, `ayes{} zno{}`},
	{"scopes",
		`defvar g = 1; foreach i = [2] in { defvar g = !add(i, 1); def X : C<g>; } def g2 : C<g>;`, `X{v=3} g2{v=1}`},
	{"defset and deftype",
		`deftype L = list<C>; defset L S = { def p : C; defset list<D> T = { def q : D; } } def X { L l = S # T; }`,
		`p{v=0} q{v=5} X{l=[p, q, q]}`},
	{"class declared ahead",
		`class E; class F : E; def e : F; class E : C; def X { C c = e; }`, `e{} X{c=e}`},
	{"instances are ordered by number",
		`class E; def e10 : E; def e9 : E; def X { list<E> l = !instances<E>(); }`, `e10{} e9{} X{l=[e9, e10]}`},
	{"names that start with digits", `def 8bit; def 0xyz; def " ";`, `8bit{} 0xyz{}  {}`},
	{"preprocessor and comments",
		"#define Q\r\n#ifndef Q\nnot \" read\n#ifdef Z\n#else\ndef Z;\n#endif\n#else // c\n/* a /* b */ */ def " +
			"X\n#defined;\n#endif\n",
		`Xdefined{}`},
}

func outline(defs []*Record) string {
	var records []string
	for _, def := range defs {
		var fields []string
		for name, v := range def.Fields() {
			fields = append(fields, name+"="+v.String())
		}
		records = append(records, def.Name()+"{"+strings.Join(fields, " ")+"}")
	}
	return strings.Join(records, " ")
}

func TestPrograms(t *testing.T) {
	inPrelude := len(mustParse(t, prelude).Defs())
	for _, c := range programCases {
		t.Run(c.name, func(t *testing.T) {
			if got := outline(mustParse(t, prelude+c.source).Defs()[inPrelude:]); got != c.want {
				t.Errorf("\n got %s\nwant %s", got, c.want)
			}
		})
	}
}
