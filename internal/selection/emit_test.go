package selection_test

import (
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/internal/toytarget"
)

func TestOperandsAreMadeLegal(t *testing.T) {
	s := newToy(t, "", toytarget.Target())
	for name, test := range map[string]struct{ nodes, want string }{
		"uniform stays scalar": {"t5: i32 = add t3, Constant:i32<100>", "%5:scalar = SADD %3, 100"},
		"inline constant":      {"t5: i32 = add t1, Constant:i32<9>", "%5:vector = VADD %1, 9"},
		"constant on the bus": {"t5: i32 = add t1, Constant:i32<10>", `
			%5:scalar = SMOV 10
			%6:vector = VADD %1, %5`},
		"one scalar twice": {"t5: i32 = mul t3, t3", "%5:vector = VMUL %3, %3"},
		"bus is full": {"t5: i32 = mul t3, t4", `
			%5:vector = COPY %4
			%6:vector = VMUL %3, %5`},
		"register before constant": {"t5: i32 = mul Constant:i32<10>, t3", `
			%5:vector = VMOV 10
			%6:vector = VMUL %5, %3`},
		"constant is loaded once": {"t5: i32 = mul t1, Constant:i32<10>\nt6: i32 = mul t5, Constant:i32<10>", `
			%5:scalar = SMOV 10
			%6:vector = VMUL %1, %5
			%7:vector = VMUL %6, %5`},
		"vector operand draws its user": {"t5: i32 = mul t3, t3\nt6: i32 = add t5, t4", `
			%5:vector = VMUL %3, %3
			%6:vector = VADD %5, %4`},
		"read back if only a scalar rule is left": {"t5: i32 = mul t3, t3\nt6: i32 = bswap t5", `
			%5:vector = VMUL %3, %3
			%6:lowscalar = FIRST %5
			%7:scalar = SLOW %6`},
		"folded into a modifier": {
			"t5: f32 = bitcast t1\nt6: f32 = fneg t5\nt7: f32 = fadd nnan t6, t5\nt8: f32 = fadd t7, t7", `
			%5:vector = nnan VFADD 1, %1, %1, 0
			%6:vector = VFADD 0, %5, %5, 0`},
		"equal operands share a register": {"t5: f32 = bitcast t1\nt6: f32 = fma undef:f32, t5, undef:f32", `
			%5:vector = IMPLICIT_DEF
			%6:vector = VMAC %5, %1, %5`},
		"tuple": {"t5: v2i32 = BUILD_VECTOR t3, t1\nt6: i32 = extract_vector_elt t5, Constant:i32<1>", `
			%5:vector = COPY %3
			%6:vectorpair = REG_SEQUENCE %5, %subreg.word0, %1, %subreg.word1
			%7:vector = COPY %6.word1`},
	} {
		t.Run(name, func(t *testing.T) { expect(t, s.code(t, inputs+test.nodes), test.want) })
	}
}

func TestLostFlagIsComputedAgain(t *testing.T) {
	code := newToy(t, "", toytarget.Target()).code(t, inputs+`
		t5: i1 = setcc t3, t4, setult:ch
		t6: i32 = select t5, t3, t4
		t7: i32 = select t5, t6, t4
		t8: i32 = add t7, t3
		t9: i32 = select t5, t8, t4`)
	expect(t, code, `
		SLESS %3, %4
		%5:scalar = SPICK %3, %4
		%6:scalar = SPICK %5, %4
		%7:scalar = SADD %6, %3
		SLESS %3, %4
		%8:scalar = SPICK %7, %4`)
}

func TestArgumentsFollowTheirNumbers(t *testing.T) {
	code := newToy(t, "", toytarget.Target()).code(t, `
		function @f
		  livein $v0 %9
		  t1: i32,ch = CopyFromReg # D:1 t0, Register:i32 %2
		  t2: i32,ch = CopyFromReg # D:1 t0, Register:i32 %1
		  t3: i32 = add t1, t2`)
	if text := code.String(); !strings.Contains(text, "%1:vector = COPY $v1\n  %2:vector = COPY $v2\n") {
		t.Error(text)
	}
}

// loop carries %2 round, and has the given node compute its next value, t2, from its last, t1.
func loop(next string) string {
	return `
		function @f
		  livein $s0 %0
		bb.0 -> %bb.1:
		  t1: ch = CopyToReg t0, Register:i32 %1, Constant:i32<1>
		bb.1 -> %bb.1, %bb.2:
		  %2 = phi %1, %bb.0, %3, %bb.1
		  t1: i32,ch = CopyFromReg t0, Register:i32 %2
		  t2: i32 = ` + next + `
		  t3: ch = CopyToReg t0, Register:i32 %3, t2
		  t4: i32,ch = CopyFromReg t0, Register:i32 %0
		  t5: i1 = setcc t4, Constant:i32<4>, setult:ch
		  t6: ch = brcond t3, t5, BasicBlock:ch<%bb.1>
		bb.2:
		  t0: ch,glue = EntryToken`
}

func TestPhiFollowsItsLoop(t *testing.T) {
	s := newToy(t, "", toytarget.Target())
	expect(t, s.code(t, loop("add t1, t1")), `
		%1:scalar = SMOV 1
		%2:scalar = PHI %1, %bb.0, %3, %bb.1
		%3:scalar = SADD %2, %2
		SLESS %0, 4
		JUMPIF %bb.1`)
	expect(t, s.code(t, loop("mul t1, t1")), `
		%1:scalar = SMOV 1
		%4:vector = COPY %1
		%2:vector = PHI %4, %bb.0, %3, %bb.1
		%3:vector = VMUL %2, %2
		SLESS %0, 4
		JUMPIF %bb.1`)
}

func TestMergingAMaskLosesTheFlag(t *testing.T) {
	code := newToy(t, "", toytarget.Target()).code(t, inputs+`
		t5: i1 = setcc t3, t4, setult:ch
		t6: i32 = select t5, t3, t4
		t7: i1 = setcc t1, t6, setult:ch
		t8: ch = CopyToReg t0, Register:i1 %5, t7
		t9: i32,ch = CopyFromReg t8, Register:i32 %4
		t10: i32 = select t5, t9, t3`)
	expect(t, code, `
		SLESS %3, %4
		%6:scalar = SPICK %3, %4
		%7:scalar = VLESS %1, %6
		%8:scalar = COPY %7
		%5:merged = COPY %8
		SLESS %3, %4
		%9:scalar = SPICK %4, %3`)
}
