package dag

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// outcome describes all that parsing text gives, positions and use counts included.
func outcome(text string) string { return outcomeWith(NewParser(testOps()), text) }

func outcomeWith(parser *Parser, text string) string {
	var chunk Chunk
	var f Function
	err := NewScanner("in.dag", strings.NewReader(text), testOps()).Next(&chunk)
	if err == nil {
		err = parser.Parse(&chunk, &f)
	}
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(f.own, f.Origins, f.Regs, f.Blocks, f.Memory, f.Symbols, f.Warnings)
}

// What a parser remembers of other lines must not change how it reads one.
func TestPhrasesAreReadAsAtFirst(t *testing.T) {
	const block = `bb.N -> %bb.2(0x80000000):
  reg %1 vgpr_32
  t0: ch,glue = EntryToken
  t1: i32,ch = CopyFromReg # D:1 t0, Register:i32 %1
  t2: i32 = add nuw # D:1 t1, Constant:i32<7>
  t3: i1 = setcc t2, t1, setlt:ch
  t4: i32 = llvm.amdgcn.readfirstlane t2
  t5: ch,glue = CopyToReg t1:1, Register:i32 %1N, t4
  t9: f32,ch = load<(volatile load (s32) from %ir.p, addrspace 3)> # D:1 t0, t1, undef:i32
  t10: f32 = fma nnan ninf nsz arcp contract afn # D:1 t9, ConstantFP:f32<6.931472e-01>, t9
  t11: f64 = fneg ConstantFP:f64<6.931472e-01>
  t12: ch = CopyToReg t0, Register:f32 $vgpr0, t10
  t6: ch = TokenFactor t5, t1:1, t12
  t7: ch = SI_END_CF t2, t6
  t8: ch = brcond t7, t3, BasicBlock:ch<%bb.2>
`
	pieces := []string{
		"", " ", ",", ", ", ":", ":1", ":4", "0", "9", "x", "t", "t2", ", t1", ", t99", "%", ">", ";",
		"\r", "\n", "0x1", "123456789", " # D:1", ", a.c:1:2",
	}
	numbered := func(n string) string { return strings.ReplaceAll(strings.ReplaceAll(block, ".N", "."+n), "1N", "1"+n) }
	warm := NewParser(testOps())
	parseOne(t, "function @f\nbb.0:\n"+numbered("1")+"bb.2:")
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			edited := numbered("1")
			at := rapid.IntRange(0, len(edited)-3).Draw(t, "at")
			piece, removed := rapid.SampledFrom(pieces).Draw(t, "piece"), rapid.IntRange(0, 3).Draw(t, "removed")
			edited = edited[:at] + piece + edited[at+removed:]
			text := "function @f\nbb.0:\n" + edited + "bb.2:"
			if diff := cmp.Diff(outcome(text), outcomeWith(warm, text)); diff != "" {
				t.Fatalf("(-fresh +warm):\n%s\n%s", diff, edited)
			}
		}
	})
}

// A parser has room for only so many phrases, and for fewer that start alike.
func TestMorePhrasesThanAreRemembered(t *testing.T) {
	const count = 3 * maxPhrases
	var text strings.Builder
	for i := range 2 * count {
		number := i % count
		if i%2 == 0 {
			fmt.Fprintf(&text, "t%d: f64 = fneg ConstantFP:f64<%d.5>\n", i, number)
		} else {
			fmt.Fprintf(&text, "t%d: f64 = fneg ConstantFP:f64<000000000000%d.5>\n", i, number)
		}
	}
	f := parseOne(t, text.String())
	for id := range NodeID(f.Len()) {
		if n := f.Node(id); n.Op == FNeg {
			bits, _ := f.Constant(f.Operand(n, 0))
			if got, want := math.Float64frombits(uint64(bits)), float64(f.Origins[id].ID%count)+0.5; got != want {
				t.Fatalf("%s has %v, want %v", f.NodeName(id), got, want)
			}
		}
	}
}

// A line is read through a window of a fixed size.
func TestLongOperandList(t *testing.T) {
	const count = 500
	f := parseOne(t, "t123: ch = EntryToken\nt1: ch = TokenFactor t123"+strings.Repeat(", t123", count-1))
	if got := f.Node(nodeNamed(t, f, "t1")).NumOperands(); got != count {
		t.Errorf("got %d operands, want %d", got, count)
	}
}

// The checker remembers the shapes that pass, which must not excuse a node that only resembles one.
func TestErrorsAfterASimilarNode(t *testing.T) {
	for _, test := range []struct{ passes, fails, want string }{
		{"t6: ch = CopyToReg t0, Register:i32 %7, t1",
			"t7: ch = CopyToReg t6, Register:i32 %7, t1", "written twice"},
		{"t6: ch = CopyToReg t0, Register:i32 $vgpr0, t3",
			"t7: ch = CopyToReg t6, Register:i32 %7, t3", "as wide as"},
		{"t6: i32,ch = CopyFromReg t0, Register:i32 %7",
			"t7: i32,ch = CopyFromReg t0, t1", "must be a Register"},
		{"t6: i1 = setcc t1, t2, setlt:ch",
			"t7: i1 = setcc t1, t2, ValueType:ch:i8", "must be a condition code"},
		{"t6: i32 = sign_extend_inreg t1, ValueType:ch:i8",
			"t7: i32 = sign_extend_inreg t1, ValueType:ch:i64", "has 64 bits"},
		{"t6: i32,ch = load<(load (s32), addrspace 3)> t0, t1, undef:i32",
			"t7: i32,ch = load<(load (s32), addrspace 1)> t0, t1, undef:i32", "a pointer into addrspace 1 is i64"},
		{"t6: i32,ch = load<(load (s32), addrspace 3)> t0, t1, undef:i32",
			"t7: i32,ch = load<(load (s16), addrspace 3)> t0, t1, undef:i32", "too few for i32"},
		{"t6: i32,ch = load<(load (s32), addrspace 3)> t0, t1, undef:i32",
			"t7: i32,ch = load t0, t1, undef:i32", "needs a memory operand"},
		{"t6: i32 = add t1, t2",
			"t7: i32 = add<(load (s32))> t1, t2", "takes no memory operand"},
		{"t6: v2i32 = BUILD_VECTOR t1, t2",
			"t7: v2i32 = BUILD_VECTOR t1, t2, t1", "3 elements"},
	} {
		lines, want := test.passes+"\n"+test.fails, test.want
		if got := outcome(prelude + lines); !strings.Contains(got, "in.dag:8:") || !strings.Contains(got, want) {
			t.Errorf("%s\ngot %s, want an error on line 8 with %q", lines, got, want)
		}
	}
}

func TestAmbiguousAtomicStoreWarning(t *testing.T) {
	const store = "t7: ch = AtomicStore<(store release (s32), addrspace 3)> t0, "
	oldPrelude := strings.Replace(prelude, "ch,glue", "ch", 1)
	for text, warns := range map[string]bool{
		prelude + store + "t1, t2":                               true,
		prelude + store + "t1, t1":                               false,
		prelude + store + "t1, t4":                               false,
		prelude + store + "t4, t1":                               false,
		prelude + "t6: i32 = ptradd t1, t2\n" + store + "t1, t6": false,
		"function @f\n" + prelude + store + "t1, t2":             false,
		"function @f\n" + oldPrelude + store + "t1, t2":          true,
	} {
		warnings := parseOne(t, text).Warnings
		if len(warnings) > 0 != warns || warns && warnings[0].Line != strings.Count(text, "\n")+1 {
			t.Errorf("got the warnings %v for:\n%s", warnings, text)
		}
	}
}
