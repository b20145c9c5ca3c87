package machine_test

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
	toy "github.com/gcn-isel/gcn-isel/internal/toytarget"
)

// builder makes a function by hand.
type builder struct{ *machine.Function }

func newBuilder(set *machine.Set, stage machine.Stage) builder {
	b := builder{new(machine.Function)}
	b.Reset(set)
	b.Stage = stage
	return b
}

// block starts the next block.
func (b builder) block(successors ...machine.BlockID) {
	id, at := b.NewBlock(), uint32(len(b.Instrs))
	b.Blocks[id].Number, b.Blocks[id].Body = uint32(id), machine.Span[machine.Instr]{Start: at, End: at}
	var edges []machine.Edge
	for _, to := range successors {
		edges = append(edges, machine.Edge{To: to, Probability: dag.UnknownProbability})
	}
	b.SetSuccessors(id, edges...)
}

func (b builder) add(opcode string, operands ...machine.Operand) *machine.Instr {
	b.Instrs = append(b.Instrs, machine.Instr{Op: b.OpcodeNamed(opcode)})
	b.Blocks[len(b.Blocks)-1].Body.End++
	in := &b.Instrs[len(b.Instrs)-1]
	b.SetOperands(in, operands...)
	return in
}

// endHead moves the last block's instructions to its head.
func (b builder) endHead() {
	block := &b.Blocks[len(b.Blocks)-1]
	block.Head, block.Body.Start = block.Body, block.Body.End
}

func (b builder) reg(class string) machine.Operand {
	return b.NewReg(b.Set.ClassNamed(class)).Operand()
}

func result(o machine.Operand) machine.Operand { return o.As(machine.Result) }

func vector(n machine.PhysReg) machine.Operand { return (toy.V0 + n).Words(1) }

// loop returns a function in SSA form that adds one to a value for ever.
func loop(set *machine.Set) builder {
	b := newBuilder(set, machine.SSA)
	first, last, next := b.reg("vector"), b.reg("vector"), b.reg("vector")
	b.block(1)
	b.add("VMOV", result(first), b.Immediate(1<<40))
	b.block(1)
	b.add("PHI", result(last), first, machine.BlockID(0).Operand(), next, machine.BlockID(1).Operand())
	b.endHead()
	b.add("VADD", result(next), last, machine.Imm(1))
	b.add("JUMP", machine.BlockID(1).Operand())
	return b
}

func expect(t *testing.T, f *machine.Function, want string) {
	t.Helper()
	if err := f.Check(); err != nil {
		t.Error(err)
	}
	if diff := cmp.Diff(strings.TrimPrefix(want, "\n"), f.String()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestCheckFindsEachFault(t *testing.T) {
	set := toy.Set(t)
	operand := func(b builder, instr, i int) *machine.Operand { return &b.OperandsOf(&b.Instrs[instr])[i] }
	const move, phi, sum, jump = 0, 1, 2, 3
	for want, spoil := range map[string]func(builder){
		"out of range":                func(b builder) { operand(b, sum, 1).Value = 99 },
		"written twice":               func(b builder) { *operand(b, sum, 0) = *operand(b, move, 0) },
		"not written on every path":   func(b builder) { *operand(b, move, 1) = *operand(b, sum, 1) },
		"block's predecessors":        func(b builder) { b.Instrs[phi].Count = 3 },
		"not a successor":             func(b builder) { operand(b, jump, 0).Value = 0 },
		"follows a terminator":        func(b builder) { b.add("VMOV", result(b.reg("vector")), machine.Imm(0)) },
		"$b is missing":               func(b builder) { b.Instrs[sum].Count = 2 },
		"cannot be in that bank":      func(b builder) { b.Regs[1].Class = set.ClassNamed("scalar") },
		"has 64 bits":                 func(b builder) { b.Regs[1].Class = set.ClassNamed("vectorpair") },
		"a part that its register":    func(b builder) { *operand(b, sum, 1) = operand(b, sum, 1).Word(1) },
		"the processor lacks":         func(b builder) { b.Instrs[sum].Op = b.OpcodeNamed("VCOUNT") },
		"only SSA code has":           func(b builder) { b.Stage = machine.Sequential },
		"has no virtual register":     func(b builder) { b.Stage = machine.Allocated },
		"shares its operands with an": func(b builder) { b.Instrs[jump] = b.Instrs[sum] },
	} {
		b := loop(set)
		spoil(b)
		if err := b.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTiesHoldAfterSSA(t *testing.T) {
	b := newBuilder(toy.Set(t), machine.Sequential)
	pair, word := b.reg("vectorpair"), b.reg("vector")
	b.block()
	b.add("VMOV", result(pair.Word(1)).As(machine.Result|machine.Undefined), machine.Imm(-5))
	in := b.add("VMAC", result(pair.Word(1)), pair.Word(1), word.As(machine.Undefined), pair.Word(1))
	expect(t, b.Function, `
bb.0:
  undef %0.word1:vectorpair = VMOV -5, implicit $lanes
  %0.word1:vectorpair = VMAC %0.word1, undef %1:vector, %0.word1, implicit $lanes
`)
	b.OperandsOf(in)[3] = pair.Word(0)
	if err := b.Check(); err == nil || !strings.Contains(err.Error(), "tied") {
		t.Errorf("got %v", err)
	}
}

func TestAllocatedCodeSaysWhatIsLive(t *testing.T) {
	b := newBuilder(toy.Set(t), machine.Allocated)
	b.Symbols = []dag.Symbol{{}}
	b.block(2)
	b.add("VADD", result(vector(1)), vector(0), toy.S0.Words(1))
	b.add("JUMP", machine.BlockID(2).Operand())
	b.block()
	b.block()
	b.add("CALL", machine.Operand{Kind: machine.RegisterMask}, toy.V0.Words(2).As(machine.Implicit))
	b.add("VADD", result(vector(0)), vector(1), vector(4))
	expect(t, b.Function, `
bb.0:
  successors: %bb.2
  liveins: $s0, $v0, $v4
  $v1 = VADD $v0, $s0, implicit $lanes
  JUMP %bb.2
bb.1:
  successors:
bb.2:
  liveins: $v0, $v1, $v4
  CALL preserved, implicit $v0x2
  $v0 = VADD undef $v1, $v4, implicit $lanes
`)
}

func TestEditsLeaveTheOriginal(t *testing.T) {
	original := loop(toy.Set(t))
	before := original.String()
	f := new(machine.Function)
	f.CopyFrom(original.Function)
	entry := f.NewBlock()
	f.SetSuccessors(entry, machine.Edge{To: 0, Probability: 1 << 31})
	w := f.Rewrite()
	for b := range machine.BlockID(len(f.Blocks)) {
		head, body := w.Begin(b)
		w.Keep(head...)
		w.EndHead()
		w.Emit(table.ImplicitDef, result(f.NewReg(f.Set.Mask).Operand()))
		w.Keep(body...)
		w.End()
	}
	w.Finish()
	f.Blocks[entry].Number = 2
	expect(t, f, `
bb.0:
  successors: %bb.1
  %3:scalar = IMPLICIT_DEF
  %0:vector = VMOV 1099511627776, implicit $lanes
bb.1:
  successors: %bb.1
  %1:vector = PHI %0, %bb.0, %2, %bb.1
  %4:scalar = IMPLICIT_DEF
  %2:vector = VADD %1, 1, implicit $lanes
  JUMP %bb.1
bb.2:
  successors: %bb.0(0x80000000)
  %5:scalar = IMPLICIT_DEF
`)
	expect(t, original.Function, before)
}

func TestPackReversesUnpack(t *testing.T) {
	b := newBuilder(toy.Set(t), machine.Allocated)
	b.block()
	in := b.add("VFADD", result(vector(0)), vector(1), vector(2), vector(3).As(machine.Implicit))
	all := b.Unpack(nil, in)
	const negate, scale = 1, 4
	all[negate].Operand, all[scale].Operand = machine.Imm(-1), machine.Imm(3)
	if err := b.Pack(in, all); err != nil || in.Count != 4 {
		t.Fatalf("%d operands are stored: %v", in.Count, err)
	}
	if got := string(b.AppendInstr(nil, in)); got != "$v0 = VFADD -1, $v1, $v2, 3, implicit $lanes, implicit $v3" {
		t.Error(got)
	}
	if diff := cmp.Diff(all, b.Unpack(nil, in)); diff != "" {
		t.Error(diff)
	}
	all[scale].Operand = machine.Imm(4)
	if b.Pack(in, all) == nil || b.Pack(in, all[:scale]) == nil {
		t.Error("a modifier that is too large, or missing, was accepted")
	}
}

func TestClasses(t *testing.T) {
	set := toy.Set(t)
	scalar, low := set.ClassNamed("scalar"), set.ClassNamed("lowscalar")
	got := []machine.ClassID{
		set.Mask, set.Meet(scalar, low), set.Meet(low, scalar), set.Meet(scalar, set.ClassNamed("vector")),
		set.ClassFor(table.Scalar, 16), set.ClassFor(table.Scalar, 96),
	}
	if diff := cmp.Diff([]machine.ClassID{scalar, low, low, 0, scalar, 0}, got); diff != "" {
		t.Error(diff)
	}
}

func TestNumbers(t *testing.T) {
	numbers := []int64{math.MinInt64, math.MaxInt64, -1e12 - 7, math.MaxUint32, 1 << 32, 1_000_000, 1_002_003, 999_999}
	for n := range int64(2100) {
		numbers = append(numbers, n, -n)
	}
	for _, n := range numbers {
		if got := string(machine.AppendSigned([]byte("="), n)); got != "="+strconv.FormatInt(n, 10) {
			t.Errorf("%d is written %s", n, got)
		}
	}
}
