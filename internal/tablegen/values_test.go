package tablegen

import (
	"bytes"
	"fmt"
	"testing"
)

// prelude is the first line of most inputs.
const prelude = "class C<int n = 0> { int v = n; } class D : C<5>; def a : C<1>; def b : D; def op;\n"

func parseText(source string) (*Records, error) {
	return Parse(Config{}, File{Name: "t.td", Text: []byte(source)})
}

func mustParse(t *testing.T, source string) *Records {
	t.Helper()
	records, err := parseText(source)
	if err != nil {
		t.Fatal(err)
	}
	return records
}

func dumpJSON(t *testing.T, records *Records) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := records.WriteJSON(&out); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

type valueCase struct{ typ, expr, want string }

// source has fields that stay unset, to show how expressions are kept.
func (c valueCase) source() string {
	return prelude + fmt.Sprintf("def X { int u; string s; dag d; bits<4> r; field %s x = %s; }", c.typ, c.expr)
}

var valueCases = []valueCase{
	{"int", `0xffffffffffffffff`, `-1`},
	{"int", `-9223372036854775808`, `-9223372036854775808`},
	{"int", `0b101`, `5`},
	{"bit", `true`, `1`},
	{"bits<4>", `-8`, `{ 1, 0, 0, 0 }`},
	{"bits<2>", `?`, `{ ?, ? }`},
	{"bits<2>", `5{2-1}`, `{ 1, 0 }`},
	{"bits<7>", `{r, 0b10, ?}`, `{ r{3}, r{2}, r{1}, r{0}, 1, 0, ? }`},
	{"bits<3>", `r{0...1, 3}`, `{ r{0}, r{1}, r{3} }`},
	{"string", `"a\t" "\"é\\"`, "\"a\t\"é\\\""},
	{"string", `a # 1 # b # 0b11`, `"a1b3"`},
	{"code", `[{a}] # "b"`, `[{ab}]`},
	{"list<bits<2>>", `[1, 2,]`, `[{ 0, 1 }, { 1, 0 }]`},
	{"list<int>", `[1] # [] # [2]`, `[1, 2]`},
	{"list<int>", `[5, 6, 7, 8][3-1, 0, [2, 2]]`, `[8, 7, 6, 5, 7, 7]`},
	{"list<int>", `[5, 6][1,]`, `[6]`},
	{"dag", `(op:$n 1:$x, $y, (? "s"))`, `(op:$n 1:$x, ?:$y, (? "s"))`},
	{"int", `C<n = 7>.v`, `7`},

	{"int", `!add(1, 0b10, !mul(2, 3), !sub(1, 2), !div(-7, 2))`, `5`},
	{"list<int>", `[!and(6, 3), !or(6, 3), !xor(6, 3, 1), !not(2), !logtwo(9)]`, `[2, 7, 4, 0, 3]`},
	{"list<int>", `[!shl(1, 4), !sra(-8, 1), !srl(-1, 62)]`, `[16, -4, 3]`},
	{"bits<6>", `{!eq(a, b), !ne(0b11, 3), !lt("a", "b"), !le(2, 2), !gt(1, 2), !ge(0b1, 0)}`, `{ 0, 0, 1, 1, 0, 1 }`},
	{"int", `!if(0, 1, !cond(0: 2, 1: 3, 1: 4))`, `3`},
	{"list<int>", `[!size("abc"), !size((op 1)), !size([a]), !empty(""), !empty([1])]`, `[3, 1, 1, 1, 0]`},
	{"list<int>", `[!isa<D>(a), !isa<C>(b), !isa<int>("s"), !exists<C>("b"), !exists<C>("z")]`, `[0, 1, 0, 1, 0]`},
	{"list<int>", `[!initialized(?), !initialized(1)]`, `[0, 1]`},
	{"list<C>", `!instances<C>() # !instances<C>("^b")`, `[a, b, b]`},
	{"D", `!cast<D>("b")`, `b`},

	{"string", `!strconcat(!toupper("aé"), !tolower("B"), !substr("xyz", 1), !substr("xyz", 0, 1))`, `"Aébyzx"`},
	{"string", `!interleave([1, 2], "-") # !interleave(["a", "b"], "")`, `"1-2ab"`},
	{"string", `!subst("a", "bb", "aca")`, `"bbcbb"`},
	{"list<int>", `[!find("abab", "b"), !find("abab", "b", 2), !find("a", "b")]`, `[1, 3, -1]`},
	{"bits<4>", `{!match("a\nb", "a.b"), !match("a\nb", "^b"), !match("d", "\\d"), !match("\\", "[\\]")}`,
		`{ 1, 0, 1, 1 }`},
	{"string", `!repr([1]) # !repr(b)`, "\"[1]b {\t// C D\n  int v = 5;\n}\n\""},

	{"list<C>", `!listconcat([b], [a], !listsplat(a, 2))`, `[b, a, a, a]`},
	{"list<int>", `!listremove([1, 2, 1], [1])`, `[2]`},
	{"list<int>", `!listflatten([[1, 2], [3]])`, `[1, 2, 3]`},
	{"list<int>", `!tail([1, 2]) # [!head([3, 4])]`, `[2, 3]`},
	{"list<int>", `!range(2) # !range([a]) # !range(3, 1) # !range(5, 0, -2)`, `[0, 1, 0, 5, 3, 1]`},
	{"list<int>", `!foreach(i, !filter(c, [a, b], !gt(c.v, 1)), i.v)`, `[5]`},
	{"int", `!foldl(0, [1, 2, 3], sum, i, !add(!mul(sum, 10), i))`, `123`},

	{"dag", `!con((? 1), (op:$n 2:$y))`, `(op:$n 1, 2:$y)`},
	{"dag", `!con(!dag(op, [1, 2], ["", ?]), !dag(op, ?, ["z"]), !dag(op, [a], ?))`, `(op 1:$, 2, ?:$z, a)`},
	{"dag", `!foreach(e, (a:$n op, (op a:$x)), !subst(a, b, e))`, `(b:$n op, (op b:$x))`},
	{"dag", `!setdagname(!setdagarg(!setdagop((op 1:$x), a), "x", 2), 0, "y")`, `(a 2:$y)`},
	{"string", `!getdagopname(!setdagopname((op), "n")) # !getdagname((op $x), 0)`, `"nx"`},
	{"list<int>", `[!getdagop<C>((b)).v, !getdagarg<int>((op 4:$x), "x"), !getdagarg<int>((op "s"), 0)]`, `[5, 4, ?]`},

	{"int", `u`, `u`},
	{"int", `!add(u, 1, 2)`, `!add(u, 3)`},
	{"int", `!cond(u: 1, true: 2)`, `!cond(u: 1, 1: 2)`},
	{"bits<2>", `u`, `{ !cast<bits<2>>(u){1}, !cast<bits<2>>(u){0} }`},
	{"list<int>", `[1, 2][0...u]`, `[1, 2][0...u]`},
	{"list<int>", `!foreach(i, !range(u), i)`, `!foreach(i, !range(0, u, 1), i)`},
	{"int", `!foldl(0, !range(u), p, q, q)`, `!foldl(0, !range(0, u, 1), p, q, q)`},
	{"int", `!add(C<u>.v, C<n = u>.v)`, `!add(C<0: u>.v, C<"C:n": u>.v)`},
	{"int", `!or(!exists<C>(s), !isa<D>(!cast<C>(s)))`, `!or(!exists<C>(s), !isa<D>(!cast<C>(s)))`},
	{"int", `!getdagarg<int>(d, 0)`, `!getdagarg<int>(d, 0)`},
}

func TestValues(t *testing.T) {
	for _, c := range valueCases {
		t.Run(c.expr, func(t *testing.T) {
			if got := mustParse(t, c.source()).Def("X").Field("x").String(); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}
