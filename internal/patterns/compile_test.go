package patterns

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gcn-isel/gcn-isel/internal/tablegen"
)

// description is just enough of a target for rules to be written against.
const description = `
def Words : RegisterClass<VectorBank, 32, 1, [i32, f32]>;
def Pairs : RegisterClass<VectorBank, 64, 1, [i64, f64]>;
def Flags : RegisterClass<FlagBank, 1, 2, [i1]>;
def Scalars : RegisterClass<ScalarBank, 32, 4, [i32]>;
def FLAG : Register<"flag", Flags> { let IsOperand = 0; }
def INDEX : Register<"index", Scalars>;
def low : SubRegIndex<32, 0>;
def high : SubRegIndex<32, 32>;
class Inst<dag outs_, dag ins_> : Instruction { let OutOperandList = outs_; let InOperandList = ins_; }
def MOV : Inst<(outs Words:$d), (ins Words:$a)>;
def OP : Inst<(outs Words:$d), (ins Words:$a, Words:$b)>;
def WIDE : Inst<(outs Pairs:$d), (ins Pairs:$a)>;
def Level : OperandWithDefaultOps<i32, (ops 7)>;
def TUNED : Inst<(outs Words:$d), (ins Level:$before, Words:$a, i32imm:$n, Level:$after)>;
def STORE : Inst<(outs), (ins Words:$a, Words:$b)>;
def JUMP : Inst<(outs), (ins unknown:$to)> { let isTerminator = 1; }
def Split : ComplexPattern<i32, 2>;
def Modified : ComplexPattern<untyped, 2>;
def Twice : SDNodeXForm<imm>;
`

func compile(text string) (*RuleSet, error) {
	files := append(Prelude(), tablegen.File{Name: "machine.td", Text: []byte(description)},
		tablegen.File{Name: "t.td", Text: []byte(text), BeginsLayer: true})
	records, err := tablegen.Parse(tablegen.Config{}, files...)
	if err != nil {
		return nil, err
	}
	return Compile(records)
}

// checkRules compares one line about each compiled rule, in the order in which they are tried.
func checkRules(t *testing.T, text string, describe func(*Rule) string, want ...string) {
	t.Helper()
	set, err := compile(text)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, rule := range set.Rules {
		got = append(got, describe(rule))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s\n(-want +got):\n%s", text, diff)
	}
}

func source(r *Rule) string { return r.Source.SourceText() }
func result(r *Rule) string { return r.Result.ResultText() }

func TestOrder(t *testing.T) {
	checkRules(t, `
		def Costly : Pat<(i32 (sub $a, $b)), (MOV (OP $a, $b))>;
		def First : Pat<(i32 (sub $a, $b)), (OP $a, $b)>;
		def Second : Pat<(i32 (sub $a, $b)), (OP $b, $a)>;
		def Lowered : Pat<(i32 (sub $a, 1)), (MOV $a)> { let AddedComplexity = -6; }
		def Tested : Pat<(i32 (sub $a, $b)), (OP $a, $b)> { let HasOneUse = 1; let NodeFlags = [nsw]; }
		def AnyConstant : Pat<(i32 (sub $a, imm:$b)), (OP $a, $b)>;
		def OneConstant : Pat<(i32 (sub $a, 1)), (MOV $a)>;
		def Hooked : Pat<(i32 (sub $a, (Split $b, $c))), (OP $a, $b)>;
		def Raised : Pat<(i32 (sub $a, $b)), (MOV (OP $a, $b))> { let AddedComplexity = 7; }`,
		func(r *Rule) string { return fmt.Sprint(r.Def.Name(), " ", r.Complexity) },
		"Raised 10", "Hooked 9", "OneConstant 8", "AnyConstant 6", "Tested 4", "First 3", "Second 3", "Costly 3",
		"Lowered 2")
}

func TestCommutation(t *testing.T) {
	for pattern, want := range map[string][]string{
		"(add $a, $b)": {"(add:i32 i32:$a, i32:$b)"},
		"(sub $a, 1)":  {"(sub:i32 i32:$a, 1)"},
		"(add $a, 1)":  {"(add:i32 i32:$a, 1)", "(add:i32 1, i32:$a)"},
		"(add (mul $a, $b), $c)": {"(add:i32 (mul:i32 i32:$a, i32:$b), i32:$c)",
			"(add:i32 i32:$c, (mul:i32 i32:$a, i32:$b))"},
		// The repeated name tells the inner operands apart.
		"(sub (mul $a, $b), $a)": {"(sub:i32 (mul:i32 i32:$a, i32:$b), i32:$a)",
			"(sub:i32 (mul:i32 i32:$b, i32:$a), i32:$a)"},
	} {
		checkRules(t, "def : Pat<(i32 "+pattern+"), (MOV $a)>;", source, want...)
	}
}

func TestInference(t *testing.T) {
	for rule, want := range map[string]string{
		"(sub $a, i32:$b), (OP $a, $b)":             "(sub:i32 i32:$a, i32:$b)", // from a sibling
		"(extractelt v2f32:$a, Words:$n), (MOV $n)": "(extractelt:f32 v2f32:$a, i32:$n)",
		"(fneg (Modified f32:$a, $m)), (MOV $a)":    "(fneg:f32 (Modified $a, $m))",
		// From the node and the register class together.
		"(fneg $a), (WIDE $a)":                      "(fneg:f64 f64:$a)",
		"(zext $a), (WIDE (i64 (Concat (MOV $a))))": "(zext:i64 i32:$a)",
		"(i32 (bitconvert (fabs $a))), (MOV $a)":    "(bitconvert:i32 (fabs:f32 f32:$a))",
	} {
		checkRules(t, "def : Pat<"+rule+">;", source, want)
	}
}

func TestExpansion(t *testing.T) {
	checkRules(t, `
		def either : PatFrags<(ops node:$x, node:$y), [(sub $x, $y), (shl $y, $x)]>;
		def nothing : PatFrag<(ops node:$x), (null_frag $x)>;
		def : Pat<(i32 (either i32:$a, $b)), (OP $a, $b)>;
		def : Pat<(i32 (nothing $a)), (MOV $a)>;`,
		source, "(sub:i32 i32:$a, i32:$b)", "(shl:i32 i32:$b, i32:$a)")
}

func TestResults(t *testing.T) {
	for rule, want := range map[string]string{
		"(sub $a, imm:$n)), (TUNED $a, $n)":                 "(TUNED 7, $a, $n, 7)",
		"(sub $a, imm:$n)), (TUNED 1, $a, $n)":              "(TUNED 1, $a, $n, 7)",
		"(sub $a, imm:$n)), (ByName TUNED, 2:$after)":       "(TUNED 7, $a, $n, 2)",
		"(sub $a, doubled:$n)), (OP $a, doubled:$n)":        "(OP $a, (Twice $n))",
		"(sub $a, doubled:$n)), (OP $a, $n)":                "(OP $a, $n)",
		"(bitconvert $a)), (i32 Words:$a)":                  "(COPY $a)",
		"(sub $a, INDEX)), (MOV $a)":                        "(Sequence (SetRegister INDEX, $INDEX), (MOV $a))",
		"(sub $a, (Longer $b, $c, $zero))), (OP $b, $zero)": "(OP $b, $zero)",
	} {
		checkRules(t, `def doubled : PatLeaf<(imm), [{}], Twice>; def Longer : ComplexPattern<i32, 3, "SelectSplit">;
			def : Pat<(i32 `+rule+">;", result, want)
	}
}

func TestIllFormedRules(t *testing.T) {
	const header = "def X : Inst<(outs Words:$d), (ins Words:$a)>"
	wide := "(i32 $a)"
	for range 14 {
		wide = "(either " + wide + ")"
	}
	for text, want := range map[string]string{
		"def : Pat<(i32 (sub $a)), (MOV $a)>;":                 "sub takes 2 operands, not 1",
		"def : Pat<(i32 (abs $a)), (MOV $b)>;":                 "$b is used in the result but not bound",
		"def : Pat<(i32 (abs $a)), (MOV $a, $a)>;":             "MOV takes at most 1 operands, not 2",
		"def : Pat<(i32 (abs $a)), (OP $a)>;":                  "OP needs a value for its operand $b",
		"def : Pat<(i32 (abs $a)), (MOV (MOV $a):$a)>;":        "$a is bound twice",
		"def : Pat<(i32 (MOV $a)), (MOV $a)>;":                 "the root of a source must be a node",
		"def : Pat<(i32 imm:$a), (MOV $a)>;":                   "a constant is loaded where an operand needs it",
		"def : Pat<(i32 (abs (MOV $a))), (MOV $a)>;":           "MOV cannot be part of a source",
		"def : Pat<(i32 (abs \"text\")), (MOV 0)>;":            "cannot be part of a pattern",
		"def : Pat<(i32 (Level $a, $b)), (MOV $a)>;":           "takes one operand, not 2",
		"def : Pat<(i32 (abs (Split $a))), (MOV $a)>;":         "Split has 2 outputs, not 1",
		"def : Pat<(i32 (abs $a)), (MOV (STORE $a, $a))>;":     "STORE gives no value for the operand $a of MOV",
		"def : Pat<(i32 (abs $a)), (TUNED $a, (MOV $a))>;":     "the operand $n of TUNED is an immediate",
		"def : Pat<(i32 (abs $a)), (MOV (ld $a))>;":            "ld has a side effect",
		"def : Pat<(i32 (abs $a)), (abs (MOV $a))>;":           "its operand cannot be MOV",
		"def : Pat<(i32 (abs $a)), (JUMP 0)>;":                 "JUMP changes the flow of control",
		"def : Pat<(i32 (abs $a)), (MOV FLAG)>;":               "FLAG cannot be an operand",
		"def : Pat<(i32 (select FLAG, $a, $b)), (OP $a, $b)>;": "the source puts a value in FLAG",
		"def : Pat<(i32 (add (ld $a), (ld $b))), (MOV $a)>;":   "only one memory access",
		"def : Pattern<(i32 (abs $a)), [(MOV $a), (MOV $a)]>;": "a pattern has one result, not 2",

		"def : Pat<(sub i32:$a, i64:$b), (MOV $a)>;": "type conflict in sub: sub is i32, but must be the same type " +
			"as $b, which is i64",
		"def : Pat<(i32 (trunc i64:$a)), (MOV $a)>;": "type conflict: $a is i64, but the operand $a of MOV takes",
		"def : Pat<(i32 (fneg $a)), (MOV $a)>;":      "fneg is i32, but must be a float",
		"def : Pat<(f32 (i32 (abs $a))), (MOV $a)>;": "abs is i32 in one place and f32 in another",

		"def : Pat<(i64 (zext i32:$a)), (REG_SEQUENCE Pairs, $a, low, $a)>;": "pairs of a value and a " +
			"sub-register",
		"def : Pat<(i64 (zext i32:$a)), (REG_SEQUENCE Pairs, $a, low, $a, low)>;":  "overlaps another",
		"def : Pat<(i32 (trunc i64:$a)), (EXTRACT_SUBREG $a, Words)>;":             "expected a SubRegIndex, not Words",
		"def : Pat<(i32 (trunc i64:$a)), (EXTRACT_SUBREG $a, SubRegIndex<0, 3>)>;": "must be multiples of 16",

		header + " { let hasPostISelHook = 1; }": "choose between opcodes with a predicate " +
			"such as HasNoUse",
		header + " { let Constraints = \"$d = $b\"; }":                "must be `$result = $input`",
		header + " { let Pattern = [(set i64:$d, (abs $a))]; }":       "type conflict",
		"def : Pat<(select i1:$c, Words:$a, Words:$b), (OP $a, $b)>;": "cannot infer the type of select",
		"def X : Inst<(outs i32imm:$d), (ins)>;":                      "the result $d must have a register class",
		"def C : RegisterClass<RegisterBank<9>, 32, 1, [i32]>;":       "is 9, which is outside 1 to 3",
		"def C : RegisterClass<VectorBank, 33, 1, [i32]>;":            "a multiple of 32, not 33",
		"def : FromLiteral<Words, (MOV $src)>;":                       "cannot take the constant",
		"def : Pat<(i32 (abs $a)), (MOV (i32 frameindex))>;":          "a result cannot make a new frameindex",
		"def : Pat<(i32 (abs $a)), (COPY_TO_REGCLASS $a, Flags)>;":    "nothing can be copied to Flags",
		"def X : Inst<(outs), (ins add:$a)>;":                         "add is not a register class",

		"def : Pat<(abs ImmLeaf<i32, [{ return Imm > 0; }]>:$a), (MOV $a)>;": "" +
			"code in [{ }] is not run",
		"def Twice : SDNodeXForm<imm, [{ C++ }]>; def : Pat<(i32 (abs $a)), (MOV (Twice $a))>;": "" +
			"the hook named Twice belongs to the record at machine.td",
		"def Few : ComplexPattern<i32, 1, \"SelectSplit\">; def : Pat<(abs (Few $a)), (MOV $a)>;": "" +
			"the hook of Split gives 2",
		"def : Pat<(i32 (abs $a)), (MOV $a)> { let AddedComplexity = 40000; }": "" +
			"the complexity 40003 is outside",
		"def loop : PatFrag<(ops node:$x), (abs (loop $x))>; def : Pat<(i32 (loop $a)), (MOV $a)>;": "" +
			"is a PatFrag defined by itself?",
		"def either : PatFrags<(ops node:$x), [(abs $x), (ctpop $x)]>; def : Pat<" + wide +
			", (MOV $a)>;": "more than 4096 alternatives",
	} {
		if _, err := compile(text); err == nil || !strings.Contains(err.Error(), want) ||
			!strings.HasPrefix(err.Error(), "t.td:1:") {
			t.Errorf("%s\ngot %v, want an error in t.td with %q", text, err, want)
		}
	}
}

func TestErrorShowsLineAndChain(t *testing.T) {
	_, err := compile(`multiclass Inner<ValueType vt> {
  def _rule : Pat<(i32 (trunc vt:$a)), (MOV $a)>;
}
multiclass Outer { defm _inner : Inner<i64>; }
defm Top : Outer;
def : Pat<(i32 (abs $a)), (MOV $b)>;`)
	const want = `t.td:2:7: error: type conflict: $a is i64, but the operand $a of MOV takes i32 or f32
  def _rule : Pat<(i32 (trunc vt:$a)), (MOV $a)>;
      ^
t.td:4:34: note: instantiated by this defm
t.td:5:12: note: instantiated by this defm
t.td:6:1: error: $b is used in the result but not bound in the source
def : Pat<(i32 (abs $a)), (MOV $b)>;
^`
	if diff := cmp.Diff(want, fmt.Sprint(err)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// FuzzCompile checks that no text makes the compiler panic.
func FuzzCompile(f *testing.F) {
	f.Add("def : Pat<(i64 (zext (Split $a, imm:$b))), (REG_SEQUENCE Pairs, (TUNED $a, (Twice $b)), low, " +
		"(IMPLICIT_DEF), high)>;")
	f.Add("def : Pat<(i32 (uaddo $a, (sext_inreg $b, i8))), (Results (ByName OP, (add $a, 1):$a), (SecondResult " +
		"(usubo $a, $b)))>;")
	f.Add("def N : SDNode<\"n\", SDTypeProfile<1, -1, [SDTCisVT<0, i32>]>, [SDNPHasChain]>; def : Pat<(N " +
		"variable_ops:$r), (Concat $r)>;")
	f.Add("def : FromLiteral<Words, (MOV $src)>; def : InstructionPair<MOV, OP>; def P : Not<TruePredicate, \"\">;")
	f.Fuzz(func(t *testing.T, text string) {
		if set, err := compile(text); (set == nil) == (err == nil) {
			t.Errorf("got %v and %v", set, err)
		}
	})
}
