package dag

import (
	"fmt"
	"strings"
	"testing"
)

func divergentNodes(f *Function) string {
	names := innerNodes(f, func(id NodeID) string {
		if f.Node(id).Divergent() {
			return f.NodeName(id)
		}
		return ""
	})
	return strings.Join(strings.Fields(strings.Join(names, " ")), " ")
}

func divergentRegisters(f *Function) string {
	var names []string
	for _, reg := range f.regsByNumber() {
		if reg.Divergent {
			names = append(names, fmt.Sprint("%", reg.Number))
		}
	}
	return strings.Join(names, " ")
}

func TestInferredDivergence(t *testing.T) {
	const loop = `param %%0 i32
bb.0:
bb.1:
%%2 = phi %%0, %%bb.0, %%3, %%bb.1
t1: i32,ch = CopyFromReg t0, Register:i32 %%2
t2: i32 = %s
t3: ch = CopyToReg t0, Register:i32 %%3, t2
t4: ch = brcond t3, %s, BasicBlock:ch<%%bb.1>
bb.2:`
	tests := []struct{ name, in, want string }{
		{"registers", `param %0 i32
reg %1 sreg_32
livein $sgpr0 %2
t1: i32,ch = CopyFromReg t0, Register:i32 %0
t2: i32,ch = CopyFromReg t0, Register:i32 %1
t3: i32,ch = CopyFromReg t0, Register:i32 %2
t4: i32,ch = CopyFromReg t0, Register:i32 %3
t5: i32,ch = CopyFromReg t4:1, Register:i32 $sgpr7
t6: i32,ch = CopyFromReg t0, Register:i32 $vgpr7
t7: i32 = NEW t1, t4
t8: i32 = llvm.amdgcn.readfirstlane t4`, "t4 t7 t6"},
		{"memory", `t1: i32,ch = load<(load (s32), addrspace 1)> t0, undef:i64, undef:i64
t2: i32,ch = load<(load (s32), addrspace 5)> t0, t1
t3: i32,ch = AtomicSwap<(load store monotonic (s32), addrspace 3)> t0, t1, t1`, "t2 t3"},
		{"uniform loop", fmt.Sprintf(loop, "abs t1", "undef:i1"), ""},
		{"back edge", fmt.Sprintf(loop, "llvm.amdgcn.workitem.id.x", "undef:i1"), "t1 t2 t3"},
		{"divergent exit", fmt.Sprintf(loop, "abs t1", "t9"), "t9 t4"},
		{"unmarked nodes of marked text", prelude, ""},
	}
	for _, test := range tests {
		if got := divergentNodes(parseOne(t, test.in)); got != test.want {
			t.Errorf("%s: the divergent nodes are %q, want %q", test.name, got, test.want)
		}
	}
}

func TestMarksAreCompleted(t *testing.T) {
	const copied = `function @f
| alignment: 1
livein $vgpr0 %0
reg %1 sreg_32
bb.0:
t1: i32,ch = CopyFromReg # D:0 t0, Register:i32 %0
t2: i32 = abs t1
t3: ch = CopyToReg MARK t0, Register:i32 %1, t2
bb.1:
t4: i32,ch = CopyFromReg t0, Register:i32 %1`
	const module = "module\n| ; captured\n"
	tests := []struct{ name, header, mark, want, class string }{
		{"written by hand", "", "# D:1", "t1 t2 t3 t4", ""},
		{"captured, and a mark is missing", module, "", "t1 t2 t3 t4", ""},
		{"LLVM knew better", module, "# D:1", "t1 t2 t3", "sreg_32"},
	}
	for _, test := range tests {
		f := parseOne(t, test.header+strings.Replace(copied, "MARK", test.mark, 1))
		if got := divergentNodes(f); got != test.want || f.Regs[1].Class != test.class {
			t.Errorf("%s: the divergent nodes are %q, and %%1 has the class %q", test.name, got, f.Regs[1].Class)
		}
	}
}

const laneCondition = `
t1: i32 = llvm.amdgcn.workitem.id.x
t2: i1 = truncate t1`

func TestDivergenceAtJoins(t *testing.T) {
	f := parseOne(t, `param %0 i32
param %1 i32
bb.0:`+laneCondition+`
t3: ch = CopyToReg t0, Register:i32 %2, undef:i32
t4: ch = CopyToReg t3, Register:i32 %3, Constant:i32<1>
t5: ch = brcond t4, t2, BasicBlock:ch<%bb.4>
bb.1:
t1: ch = brcond t0, undef:i1, BasicBlock:ch<%bb.3>
bb.2:
bb.3:
%10 = phi %0, %bb.1, %1, %bb.2
t1: ch = CopyToReg t0, Register:i32 %4, Constant:i32<1>
bb.4:
%11 = phi %0, %bb.0, %10, %bb.3
%12 = phi %2, %bb.0, %10, %bb.3
%13 = phi %3, %bb.0, %4, %bb.3`)
	if got := divergentRegisters(f); got != "%11 %12" {
		t.Errorf("the divergent registers are %q", got)
	}
	if got := f.DivergentBranch(); got == NoNode || f.NodeName(got) != "t5" {
		t.Errorf("the divergent branch is node %d", got)
	}
}

func TestDivergenceAfterLoops(t *testing.T) {
	const loop = `param %0 i32
bb.0:
t1: ch = CopyToReg t0, Register:i64 %5, Constant:i64<0>
bb.1:
%1 = phi %0, %bb.0, %2, %bb.1
%6 = phi %5, %bb.0, %7, %bb.1` + laneCondition + `
t3: i32,ch = CopyFromReg t0, Register:i32 %1
t4: i32 = abs t3
t5: ch = CopyToReg t0, Register:i32 %2, t4
t6: i64,ch = CopyFromReg t0, Register:i64 %6
t7: i64 = SI_IF_BREAK t2, t6
t8: ch = CopyToReg t5, Register:i64 %7, t7
t9: ch = AMDGPUISD::LOOP t8, t7, BasicBlock:ch<%bb.1>
bb.2:
%8 = phi %7, %bb.1
`
	for after, want := range map[string]string{
		"":                          "",
		"%3 = phi %2, %bb.1":        "%3",
		"%3 = phi %0, %bb.1":        "",
		"bb.3:\n%3 = phi %2, %bb.2": "%1 %2 %3",
		"t1: i32,ch = CopyFromReg t0, Register:i32 %2":       "%1 %2",
		"t1: i64,ch = CopyFromReg # D:1 t0, Register:i64 %8": "",
	} {
		if got := divergentRegisters(parseOne(t, loop+after)); got != want {
			t.Errorf("with %q after the loop, the divergent registers are %q, want %q", after, got, want)
		}
	}
}

// ladder returns loops in a row, in which each one's exit depends on what left the one before. So
// the analysis learns of one divergent branch at a time, which must not cost a pass for each.
func ladder(loops int) string {
	var text strings.Builder
	text.WriteString("function @f\nparam %0 i32\nlivein $vgpr0 %1\nbb.0:\n")
	for i := 1; i <= loops; i++ {
		counter, next := 2*i, 2*i+1
		fmt.Fprintf(&text, `bb.%d:
  %%%d = phi %%0, %%bb.%d, %%%d, %%bb.%[1]d
  t1: i32,ch = CopyFromReg t0, Register:i32 %%%[2]d
  t2: i32 = abs t1
  t3: ch = CopyToReg t0, Register:i32 %%%[4]d, t2
  t4: i32,ch = CopyFromReg t0, Register:i32 %%%d
  t5: i1 = setcc t2, t4, setne:ch
  t6: ch = brcond t3, t5, BasicBlock:ch<%%bb.%[1]d>
`, i, counter, i-1, next, counter-1)
	}
	fmt.Fprintf(&text, "bb.%d:\n", loops+1)
	return text.String()
}

func TestDivergenceSpreadsAlongManyLoops(t *testing.T) {
	f := parseOne(t, ladder(20_000))
	if last := f.Branch(&f.Blocks[len(f.Blocks)-2]); !f.Node(last).Divergent() {
		t.Error("the last loop's branch is uniform")
	}
}

func BenchmarkLadder(b *testing.B) {
	for _, loops := range []int{2_000, 20_000, 200_000} {
		b.Run(fmt.Sprint(loops), func(b *testing.B) {
			parse := reparser(b, ladder(loops))
			for b.Loop() {
				parse()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*loops*6), "ns/node")
		})
	}
}
