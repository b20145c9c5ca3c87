package dag

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// drawBlock returns the lines of a block with values, memory and glue, whose root uses every node.
func drawBlock(t *rapid.T) []string {
	lines := []string{"t0: ch,glue = EntryToken", "t1: i32,ch = CopyFromReg # D:1 t0, Register:i32 %0"}
	values, chain := []string{"t1", "undef:i32", "Constant:i32<-7>", "FrameIndex:i32<0>"}, "t0"
	operand := func() string { return rapid.SampledFrom(values).Draw(t, "operand") }
	add := func(format string, args ...any) string {
		name := fmt.Sprint("t", len(lines))
		lines = append(lines, name+": "+fmt.Sprintf(format, args...))
		return name
	}
	for range rapid.IntRange(0, 7).Draw(t, "steps") {
		switch rapid.IntRange(0, 3).Draw(t, "kind") {
		case 0:
			values = append(values, add("i32 = sub nsw # D:1 %s, %s", operand(), operand()))
		case 1:
			load := add("i32,ch = load<(load (s8), addrspace 5), zext from i8> %s, %s", chain, operand())
			values, chain = append(values, load), load+":1"
		case 2:
			low := add("i32,glue = addc %s, %s", operand(), operand())
			values = append(values, add("i32 = llvm.amdgcn.readfirstlane TargetConstant:i64<9>, %s", operand()))
			values = append(values, low, add("i32,glue = adde %s, %s, %s:1", operand(), operand(), low))
		case 3:
			chain = add("ch = SI_END_CF %s, %s", operand(), chain)
		}
	}
	add("ch = RET_GLUE %s, %s", chain, strings.Join(values, ", "))
	return lines
}

func TestLineOrderAndRoundTripKeepTheGraph(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := drawBlock(t)
		want := rootExpression(parseOne(t, strings.Join(lines, "\n")))
		shuffled := parseOne(t, strings.Join(rapid.Permutation(lines).Draw(t, "order"), "\n"))
		for _, f := range []*Function{shuffled, parseOne(t, written(t, shuffled))} {
			if diff := cmp.Diff(want, rootExpression(f)); diff != "" {
				t.Fatalf("(-want +got):\n%s", diff)
			}
		}
		checkFixedPoint(t, shuffled)
	})
}

// FuzzParse checks that any input gives either a positioned error, or functions that pass Check
// and survive being written.
func FuzzParse(f *testing.F) {
	paths, _ := filepath.Glob("testdata/pasted/*")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(text)
	}
	f.Add([]byte(fullHeader))
	f.Add([]byte("t2: v2i32 = vector_shuffle<0,u> t1, t1\nt3: ch = br t0, BasicBlock:ch<a 0x1>\n" +
		"t4: i32,glue = adde t5, t5, t6:1"))
	f.Add([]byte("t1: f32 = llvm.x TargetConstant:i64<1>, ConstantFP:f32<1.5e+00>, " +
		"GlobalAddress:i64<ptr @g> + 4 [TF=1], ExternalSymbol:i64'a', M:i32"))
	f.Add([]byte("t1: ch = inlineasm t0, TargetExternalSymbol:i64'a\nb', MDNode:ch, TargetConstant:i64<0>, " +
		"TargetConstant:i32<10>, Register:i32 %1\nglobal @g size=8 f32=1"))
	f.Add([]byte("Cannot select: intrinsic %llvm.amdgcn.s.sleep"))
	f.Add([]byte("bb.0:\nt1: i64,ch = IF t0, undef:i1, BasicBlock:ch<%bb.1>\nbb.1:\n%1 = phi %0, %bb.0, %1, %bb.1\n" +
		"t1: i64 = SI_IF_BREAK t2, Constant:i64<0>\nt3: ch = LOOP t0, t1, BasicBlock:ch<%bb.1>\nbb.2:"))
	f.Add([]byte("A selection DAG: %bb.0 'f:'\nportable +a -b\nt1: ch = br t0, BasicBlock:ch< 0x1>\n" +
		"A selection DAG: %bb.1 'f:'\nt1: i32,ch = CopyFromReg t0, Register:i32 %2\n" +
		"t2: ch = br t1:1, BasicBlock:ch< 0x1>\n# Machine code for function f:\nFunction Live Ins: $v0 in %1\n" +
		"bb.0:\nB %bb.1\nbb.1:\n%2:v = PHI %1:v, %bb.0, %2:v, %bb.1\nB %bb.1\n# End machine code"))
	ops := testOps()
	f.Fuzz(func(t *testing.T, text []byte) {
		functions, err := Parse("in.dag", text, ops)
		if err != nil {
			if positioned, ok := errors.AsType[*Error](err); !ok || positioned.File != "in.dag" {
				t.Fatalf("the error has no position: %v", err)
			}
			return
		}
		for _, function := range functions {
			if err := function.Check(); err != nil {
				t.Fatalf("a parsed function fails Check: %v", err)
			}
		}
		if _, err := Parse("again.dag", []byte(written(t, functions...)), ops); err != nil {
			t.Fatalf("written text does not parse: %v\n%s", err, written(t, functions...))
		}
	})
}
