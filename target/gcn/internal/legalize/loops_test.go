package legalize_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

// A loop whose body has two accesses through a divergent descriptor, with values, a boolean and
// a phi that live across them.
const descriptorsInLoop = `
bb.0 -> %bb.1:
  t1: ch = CopyToReg t0, Register:i32 %10, Constant:i32<0>
bb.1 -> %bb.1, %bb.2:
  %11 = phi %10, %bb.0, %12, %bb.1
  t1: v4i32,ch = CopyFromReg # D:1 t0, Register:v4i32 %0
  t2: i32,ch = CopyFromReg # D:1 t0, Register:i32 %1
  t3: i32,ch = CopyFromReg t0, Register:i32 %11
  t4: i32 = add t3, Constant:i32<4>
  t5: i1 = setcc # D:1 t2, t4, setult:ch
  t6: i8 = truncate # D:1 t2
  t7: i32,ch = AMDGPUISD::BUFFER_LOAD<(load (s32), addrspace 8)> # D:1 t0, t1, Constant:i32<0>, t4, Constant:i32<0>, TargetConstant:i32<0>, TargetConstant:i32<0>, TargetConstant:i1<0>
  t8: i32 = sign_extend # D:1 t6
  t9: i32 = select # D:1 t5, t7, t8
  t10: ch = AMDGPUISD::BUFFER_STORE<(store (s32), addrspace 8)> # D:1 t7:1, t9, t1, Constant:i32<0>, t3, t2, TargetConstant:i32<0>, TargetConstant:i32<0>, TargetConstant:i1<0>
  t11: ch = CopyToReg t10, Register:i32 %12, t4
  t12: i1 = setcc t4, Constant:i32<8>, setult:ch
  t13: ch = brcond t11, t12, BasicBlock:ch<%bb.1>
bb.2:
  t1: ch = AMDGPUISD::RET_GLUE t0
`

const divergentCall = `
  t1: i64,ch = CopyFromReg # D:1 t0, Register:i64 %0
  t2: ch,glue = callseq_start t0, TargetConstant:i64<0>, TargetConstant:i64<0>
  t3: ch,glue = CopyToReg t2, Register:i32 $vgpr0, Constant:i32<7>
  t4: ch,glue = AMDGPUISD::CALL # D:1 t3, t1, TargetConstant:i64<0>, Register:i32 $vgpr0, RegisterMask:Untyped<csr_amdgpu>, t3:1
  t5: ch,glue = callseq_end t4, TargetConstant:i64<0>, TargetConstant:i64<0>, t4:1
  t6: i32,ch,glue = CopyFromReg # D:1 t5, Register:i32 $vgpr0, t5:1
  t7: ch,glue = CopyToReg # D:1 t6:1, Register:i32 $vgpr0, t6
  t8: ch = AMDGPUISD::RET_GLUE t7, Register:i32 $vgpr0, t7:1
`

const narrowPhis = `
bb.0 -> %bb.1:
  t1: v3i8,ch = CopyFromReg # D:1 t0, Register:v3i8 %0
  t2: ch = CopyToReg # D:1 t0, Register:v3i8 %1, t1
  t3: ch = CopyToReg t2, Register:i8 %2, Constant:i8<-3>
bb.1 -> %bb.1, %bb.2:
  %3 = phi %1, %bb.0, %5, %bb.1
  %4 = phi %2, %bb.0, %6, %bb.1
  t1: v3i8,ch = CopyFromReg # D:1 t0, Register:v3i8 %3
  t2: i8,ch = CopyFromReg t0, Register:i8 %4
  t3: v3i8 = mul # D:1 t1, t1
  t4: i8 = add t2, Constant:i8<1>
  t5: ch = CopyToReg # D:1 t0, Register:v3i8 %5, t3
  t6: ch = CopyToReg t5, Register:i8 %6, t4
  t7: i1 = setcc t4, Constant:i8<0>, setne:ch
  t8: ch = brcond t6, t7, BasicBlock:ch<%bb.1>
bb.2:
  t1: v3i8,ch = CopyFromReg # D:1 t0, Register:v3i8 %5
  t2: v3i8 = sub # D:1 t1, undef:v3i8
  t3: v3i8 = abs # D:1 t1
`

func mustSelect(t *testing.T, s *gcn.Selector, f *dag.Function) *isel.Function {
	t.Helper()
	code, err := s.Select(f)
	if err != nil {
		t.Fatal(err)
	}
	if err := code.Source().Check(); err != nil {
		t.Fatal(err)
	}
	return code
}

func TestAcrossBlocks(t *testing.T) {
	for _, cpu := range []string{"gfx700", "gfx900", "gfx1100", "gfx1200"} {
		s := newSelector(t, cpu, "")
		for name, body := range map[string]string{"descriptors": descriptorsInLoop, "phis": narrowPhis} {
			f := parse(t, s, body, "")
			code := mustSelect(t, s, f)
			if report := verify.Function(s, f, code, verify.Options{}); report.Status != verify.OK {
				t.Errorf("%s on %s: %v", name, cpu, report)
			}
			finish(t, name, s, code)
		}
	}
}

func TestDivergentCall(t *testing.T) {
	s := newSelector(t, "gfx1100", "")
	code := mustSelect(t, s, parse(t, s, divergentCall, ""))
	rest := code.String()
	for want := range strings.FieldsSeq("bb.1: V_READFIRSTLANE V_CMP_EQ_U64 S_AND_SAVEEXEC_B32 ADJCALLSTACKUP " +
		"$vgpr0 SI_CALL ADJCALLSTACKDOWN $vgpr0 S_XOR_B32_term SI_WATERFALL_LOOP bb.2: SI_END_CF SI_RETURN") {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%s is missing or out of order in\n%s", want, code)
		}
	}
	finish(t, "call", s, code)
}

func TestEveryAtomicSelects(t *testing.T) {
	var all []program
	for _, space := range []int{0, 1, 3, 5} {
		add := func(ops, types string) {
			for op := range strings.FieldsSeq(ops) {
				for x := range strings.FieldsSeq(types) {
					operands := []string{"ch", pointerIn(space), x}
					if op == "CmpSwap" {
						operands = append(operands, x)
					}
					p := apply(x+",ch", atomicNode(op, x, space), operands...)
					p.body = strings.NewReplacer("> ~", "> # D:1", "CopyToReg ~", "CopyToReg # D:1").Replace(p.body)
					// A loop makes other stores than the node, so TestAtomicLoops checks those.
					p.uncheck = space != 5 || dag.ParseType(x).IsFloat() || op == "CmpSwap"
					all = append(all, p)
				}
			}
		}
		add("Swap CmpSwap LoadAdd LoadSub LoadAnd LoadOr LoadXor LoadNand LoadMin LoadMax "+
			"LoadUMin LoadUMax LoadUIncWrap LoadUDecWrap LoadUSubCond LoadUSubSat", "i8 i16 i32 i64")
		add("Swap LoadFAdd LoadFSub LoadFMin LoadFMax", "f16 bf16 f32 f64 v2f16 v2bf16")
	}
	checkAll(t, "", all)
}

func atomicNode(op, x string, space int) string {
	ordering := "seq_cst"
	if op == "CmpSwap" {
		ordering += " monotonic"
	}
	return fmt.Sprintf("Atomic%s<(load store %s (s%d), addrspace %d)>", op, ordering, dag.ParseType(x).Bits(), space)
}

func TestResultsThatNoNodeTakes(t *testing.T) {
	s := newSelector(t, "gfx700", "")
	for _, p := range []program{apply("i16,i1", "uaddo", "i16", "i16"), apply("v3i8", "mul", "v3i8", "v3i8"),
		apply("bf16", "fadd", "bf16", "bf16")} {
		tree, _, _ := strings.Cut(p.body, "t101")
		f := parse(t, s, tree, "# D:1")
		if report := verify.Function(s, f, mustSelect(t, s, f), verify.Options{}); report.Status != verify.OK {
			t.Errorf("%s: %v", p.name, report)
		}
	}
}

func TestRefusals(t *testing.T) {
	s := newSelector(t, "gfx908", "")
	for _, test := range []struct {
		program
		cause string
	}{
		{apply("f64", "fexp2", "f64"), "needs a library function"},
		{apply("i32,ch", "AtomicLoadNand<(load store seq_cst (s32), align 1, addrspace 1)>", "ch", "i64", "i32"),
			"AtomicLoadNand"},
		{apply("i32,ch", "AtomicLoadAdd<(load store seq_cst (s8), addrspace 1), zext from i8>", "ch", "i64", "i32"),
			"AtomicLoadAdd"},
		{apply("i32,ch", "AtomicLoadAdd<(load store seq_cst (s8), addrspace 3), zext from i8>", "ch", "i32", "i32"),
			"AtomicLoadAdd"},
		{apply("v3i8,ch", "AtomicLoad<(load seq_cst (s24), align 4, addrspace 1)>", "ch", "i64"), "cannot be split"},
		{apply("ch", "store<(store (s8), addrspace 9)>", "ch", "i8", "i64"), "address space 9"},
	} {
		f := parse(t, s, test.body, "# D:1")
		_, err := s.Select(f)
		var refusal *isel.Error
		lowered, _ := s.Lower(f)
		if !errors.As(err, &refusal) || lowered.NodeName(refusal.Node) != "t100" ||
			refusal.Place.Line != int(lowered.Origins[refusal.Node].Line) ||
			!strings.Contains(err.Error(), test.cause) {
			t.Errorf("%s: got %v, want an error at t100 that says %q", test.name, err, test.cause)
		}
	}
}

func TestSourceIsKeptAndResultIsStable(t *testing.T) {
	s := newSelector(t, "gfx700", "")
	f, fresh := parse(t, s, descriptorsInLoop, ""), parse(t, s, descriptorsInLoop, "")
	results := make([]string, 4)
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() {
			if code, err := s.Select(f); err == nil {
				results[i] = code.String()
			}
		})
	}
	group.Wait()
	if got, want := fmt.Sprintf("%+v", *f), fmt.Sprintf("%+v", *fresh); got != want {
		t.Errorf("selection changed the function:\n%s\nwant\n%s", got, want)
	}
	for _, got := range results {
		if want := mustSelect(t, s, fresh).String(); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func BenchmarkLegalize(b *testing.B) {
	for _, nodes := range []int{1, 1000, 100_000} {
		b.Run(fmt.Sprint(nodes), func(b *testing.B) {
			s, code := newSelector(b, "gfx1100", ""), new(isel.Function)
			var body strings.Builder
			body.WriteString("t1: v4i8,ch = CopyFromReg ~ t0, Register:v4i8 %0\n")
			for i := range nodes {
				fmt.Fprintf(&body, "t%d: v4i8 = add ~ t%d, t1\n", i+2, i+1)
			}
			f := parse(b, s, body.String(), "# D:1")
			for b.Loop() {
				if err := s.SelectInto(f, code); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*nodes), "ns/node")
		})
	}
}
