package tablegen

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// errorCase is an input, the text that the error points at and part of its message.
type errorCase struct{ source, at, want string }

var errorCases = []errorCase{
	{`def X { string s = "abc; }`, `"abc`, "string is not closed"},
	{`def X { string s = "\q"; }`, `\q`, "invalid escape"},
	{`def X { code s = [{ }; }`, `[{`, "code block is not closed"},
	{`/* /* */`, `/* /*`, "comment is not closed"},
	{`def X { int i = 99999999999999999999; }`, `9`, "does not fit 64 bits"},
	{`def é;`, `é`, "unexpected character 'é'"},
	{"def \xff;", "\xff", "not UTF-8"},
	{`#ifdef A`, `#`, "no #endif"},
	{`#endif`, `#`, "without #ifdef"},
	{`#define A B`, `B`, "only a comment"},
	{`def X { int i = 1 }`, `}`, "expected ';' after the field, found '}'"},
	{`def X {};`, `;`, "takes no ';'"},
	{`let v = 1 in { def X : C;`, `{`, "not closed"},
	{`X;`, `X`, "expected a statement"},

	{`def a;`, `a;`, "'a' is already defined at t.td:1:55"},
	{`class C;`, `C;`, "class 'C' is already defined"},
	{`defvar a = 1;`, `a =`, "already exists"},
	{`def X : Z;`, `Z`, "no class named 'Z'"},
	{`defm X : C;`, `C`, "no multiclass named 'C'"},
	{`multiclass M { def q; } def X : M;`, `M;`, "instantiate it with defm"},
	{`def X : D, C;`, `C`, "already derives from 'C'"},
	{`def X { int i = z; }`, `z`, "'z' is not defined"},
	{`let z = 1 in def X;`, `z`, "'X' has no field 'z'"},
	{`def X : C { let v = v; }`, `v =`, "assigned to itself"},
	{`if 1 then class E;`, `class`, "not allowed inside foreach or if"},
	{`deftype T = C;`, `C`, "cannot name the class"},
	{`defset list<C> S = { def X; }`, `X`, "defset 'S' holds 'C'"},

	{`def X : C<1, 2>;`, `2`, "too many template arguments"},
	{`def X : C<1, n = 2>;`, `n =`, "'n' is given twice"},
	{`def X : C<m = 2>;`, `m =`, "no template argument 'm'"},
	{`class E<int p>; def X : E;`, `E;`, "needs a value for its template argument 'p'"},
	{`def X : C<"s">;`, `"s"`, `argument 'n' of 'C' has type 'int' and cannot take '"s"' of type 'string'`},

	{`def X { int i = "s"; }`, `i =`, `field 'i' of type 'int' cannot hold '"s"' of type 'string'`},
	{`def X { D d = a; }`, `d =`, `field 'd' of type 'D' cannot hold 'a' of type 'C'`},
	{`def X { list<int> l = ["s"]; }`, `[`,
		"in field 'l': expected a list of type 'list<int>', found one of type 'list<string>'"},
	{`def X { bits<2> r = 4; }`, `X`, "field 'r' of 'X' needs type 'bits<2>' and cannot hold '4'"},
	{`def X { bits<2> r; let r{2} = 1; }`, `r{`, "has no bit 2"},
	{`def X { bits<2> r; let r{0, 0} = 1; }`, `r{`, "set twice"},
	{`def X { int u; int w = u; }`, `X`, "field 'w' of 'X' cannot be fully resolved: u"},
	{`def X { list<int> l = [1]; int i = l[1]; }`, `X`, "index 1, outside a list of 1 elements"},
	{`defvar x = [1, "s"];`, `[`, "a list of 'int' cannot also hold"},
	{`defvar x = [];`, `[`, "type of this list is unknown"},
	{`defvar x = a.z;`, `z`, "has no field 'z'"},
	{`defvar x = !nope(1);`, `!`, "unknown operator '!nope'"},
	{`defvar x = !add(1, "s");`, `"s"`, `operand 2 of !add must have type 'int', found '"s"' of type 'string'`},
	{`defvar x = !eq(1, "s");`, `!`, "operand 2 of !eq must agree with type 'int'"},
	{`defvar x = !sub(1);`, `)`, "too few operands"},
	{`defvar x = !sub(1, 2, 3);`, `3`, "too many operands"},
	{`defvar x = !foldl(0, [1], p, q, "s");`, `!`, "operand 5 of !foldl"},
	{`defvar x = !tail([]<int>);`, `!`, "!tail of an empty list"},
	{`defvar x = !div(1, 0);`, `!`, "division by zero"},
	{`defvar x = !shl(1, 64);`, `!`, "outside 0...63"},
	{`defvar x = !cond(0: 1);`, `!`, "no condition is true"},
	{`defvar x = !con((a), (b));`, `!`, "one operator"},
	{`defvar x = !getdagarg<int>((a), 0);`, `!`, "outside a dag of 0 arguments"},
	{`defvar x = !match("a", "(");`, `!`, "invalid regular expression"},
	{`defvar x = !cast<D>("a");`, `!`, "expected type 'D', found 'a' of type 'C'"},
	{`def X { C c = !cast<C>("z"); }`, `!`, "no def named 'z'"},
	{`if "s" then def X;`, `if`, "condition must be"},
	{`assert !eq(1, 2), "not " # 2;`, `!`, "assertion failed: not 2"},
}

func checkError(t *testing.T, c errorCase, err error) {
	t.Helper()
	var failure *Error
	if !errors.As(err, &failure) {
		t.Fatalf("got %v, want an *Error", err)
	}
	if !strings.Contains(failure.Msg, c.want) {
		t.Errorf("message %q lacks %q", failure.Msg, c.want)
	}
	if want := (Pos{"t.td", 2, strings.Index(c.source, c.at) + 1}); c.at != "" && failure.Pos != want {
		t.Errorf("placed at %s, want %s", failure.Pos, want)
	}
}

func TestErrors(t *testing.T) {
	for _, c := range errorCases {
		t.Run(c.source, func(t *testing.T) {
			_, err := parseText(prelude + c.source)
			checkError(t, c, err)
		})
	}
}

// chain returns n statements that each use the one before.
func chain(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i+1, i)
	}
	return text.String()
}

// smallBudget lets the tests of runaway inputs end sooner.
var smallBudget = budget{base: 1 << 22, perByte: 16}

func TestRunawayInputs(t *testing.T) {
	cases := map[string]errorCase{
		"recursive class": {`class F<int n> { int r = F<!add(n, 1)>.r; } def X : F<0>;`, `F<!`,
			"recursively without end"},
		"same instance": {`class F<int n> { int r = F<n>.r; } def X : F<0>;`, `F<n>`, "recursively without end"},
		"own parent":    {`class E : E;`, `E;`, "inherits from itself"},
		"parent cycle":  {`class E; class F : E; class E : F;`, `F;`, "inherits from itself"},
		"field cycle":   {`def X { int p; int q = !add(p, 1); let p = q; }`, `X`, "cannot be fully resolved"},
		"nested values": {`defvar x = ` + strings.Repeat("[", 2*MaxNesting), "", "nested too deeply"},
		"nested types":  {`deftype T = ` + strings.Repeat("list<", 2*MaxNesting), "", "nested too deeply"},
		"nested aliases": {"deftype T0 = int;" + chain(2*MaxNesting, "deftype T%d = list<T%d>;"), "",
			"nested too deeply"},
		"nested lets":  {strings.Repeat("let v = 1 in ", 2*MaxNesting), "", "nested too deeply"},
		"deep value":   {`defvar x = !foldl((op), !range(20000), d, i, (op d));`, `defvar`, "nested too deeply"},
		"doubling dag": {`defvar x = !foldl((op), !range(99), d, i, (op d, d));`, `defvar`, "too large"},
		"long range":   {`defvar x = !range(-9223372036854775808, 9223372036854775807);`, `!`, "too long"},
		"long foreach": {`foreach i = 0...9999999999 in def;`, `0`, "too long"},
		"long splat":   {`defvar x = !listsplat(1, 9999999999);`, `!`, "too long"},
		"long string":  {`defvar x = !interleave(!range(9999), !interleave(!range(9999), ""));`, `!`, "too long"},
		"wide bits":    {`def X { bits<9999999999> r; }`, `9`, "too wide"},
		"idle loops":   {`foreach i = 0...9999 in foreach j = !range(i) in {}`, `foreach`, "too much work"},
		"doubling defm": {"multiclass M0 { def; }" + chain(60, "multiclass M%d { defm : M%d, M%[2]d; }"), "",
			"too much work"},
		"chain of fields": {"def X { int f0;" + chain(MaxEvaluationDepth, "int f%d; let f%d = !add(f%[1]d, 1);") +
			"}", "", "limit"},
		"empty subst":      {`defvar x = !subst("", "a", "b");`, `!`, "empty string"},
		"head of no items": {`class E<list<int> l> { int i = !head(l); } def X : E<[]>;`, `X`, "empty list"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			_, err := parseWithin(smallBudget, Config{}, []File{{Name: "t.td", Text: []byte(prelude + c.source)}})
			checkError(t, c, err)
		})
	}
}

func TestErrorShowsInstantiationChain(t *testing.T) {
	_, err := parseText("class E<int n> {\r\n\tint r = !div(1, n);\r\n}\r\n" +
		"multiclass M<int n> { def x : E<n>; }\nmulticlass N<int n> { defm y : M<n>; }\ndefm Z : N<0>;")
	const want = "t.td:2:10: error: division by zero\n\tint r = !div(1, n);\n\t        ^\n" +
		"t.td:4:27: note: while building 'Zyx'\n" +
		"t.td:5:32: note: instantiated by this defm\n" +
		"t.td:6:10: note: instantiated by this defm"
	if err == nil || err.Error() != want {
		t.Errorf("got:\n%v\nwant:\n%s", err, want)
	}
}
