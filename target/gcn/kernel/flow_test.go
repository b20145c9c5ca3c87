package kernel_test

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel/internal/kerneltest"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

var (
	programs  = flag.Int("programs", 0, "random flow graphs or expressions for each target, if not the default")
	firstSeed = flag.Uint64("first-seed", 0, "the seed before that of the first of them")
)

// A random flow graph works on registers. The first ones start uniform and take only uniform operands,
// so whether they stay so depends on the branches. Each edge that leads back spends fuel, which ends
// every loop. The last two registers are booleans.
const (
	uniformRegisters = 3
	numberRegisters  = 6
	allRegisters     = numberRegisters + 2
	fuelRegister     = 0
	graphItems       = 70
	wordsPerItem     = allRegisters + 1 // the last has what its stores leave
)

type machineState struct {
	registers [allRegisters]uint32
	stored    uint32
}

// step is an operation on registers: to = x op y, or with a constant for y.
type step struct {
	kind       stepKind
	which      int // of the operations or the conditions
	to, x, y   int
	constant   int64
	isConstant bool
}

type stepKind int

const (
	compute stepKind = iota
	test
	choose
	store
)

// graphBlock is some steps, and then a switch on the low bits of a register, or a branch on a boolean,
// or with one target a jump, or with none a return. A target of -1 returns too.
type graphBlock struct {
	steps   []step
	tested  int
	targets []int
}

func (g generator) step() step {
	s := step{kind: pick(g, []stepKind{compute, compute, compute, test, test, choose, store})}
	s.to, s.constant, s.isConstant = 1+g.IntN(numberRegisters-1), pick(g, constants), g.IntN(3) == 0
	sources := numberRegisters
	if s.which = g.IntN(len(operations)); s.kind == test {
		s.which, s.to = g.IntN(len(conditions)), numberRegisters+g.IntN(2)
	}
	if s.to < uniformRegisters || s.to == numberRegisters {
		sources = uniformRegisters
	}
	s.x, s.y = g.IntN(sources), g.IntN(sources)
	return s
}

func (g generator) graph() []graphBlock {
	// In a wide graph, lanes wait for many blocks at once, and loops have many entries.
	count, reach := 2+g.IntN(12), 3
	if isWide := g.IntN(8) == 0; isWide {
		count, reach = 20+g.IntN(16), 16
	}
	blocks := make([]graphBlock, count)
	backward, tested := g.IntN(4), pick(g, []int{uniformRegisters, numberRegisters})
	for i := range blocks {
		b := &blocks[i]
		for range g.IntN(5) {
			b.steps = append(b.steps, g.step())
		}
		for way := range pick(g, []int{1, 2, 2, 2, 2, 2, 4}) {
			to := i + 1 + g.IntN(reach)
			if reach > 3 && way == 0 {
				to = i + 1
			}
			if g.IntN(8) < backward {
				to = g.IntN(i + 1)
			}
			if to >= len(blocks) || g.IntN(25) == 0 {
				to = -1
			}
			b.targets = append(b.targets, to)
		}
		if b.tested = g.IntN(tested); len(b.targets) == 2 && g.IntN(2) == 0 {
			b.tested = numberRegisters + g.IntN(2)
		}
	}
	return blocks
}

func (s step) run(m *machineState) {
	x, y := m.registers[s.x], m.registers[s.y]
	if s.isConstant {
		y = uint32(s.constant)
	}
	switch s.kind {
	case compute:
		m.registers[s.to] = operations[s.which].host(x, y)
	case test:
		m.registers[s.to] = bit(conditions[s.which].host(x, y))
	case choose:
		m.registers[s.to] = [...]uint32{y, x}[m.registers[s.chooser()]]
	case store:
		m.stored = m.stored*3 + x
	}
}

func (s step) chooser() int { return numberRegisters + int(bit(s.to >= uniformRegisters)) }

func interpret(blocks []graphBlock, m machineState) machineState {
	for at := 0; at >= 0; {
		b := blocks[at]
		for _, s := range b.steps {
			s.run(&m)
		}
		next := b.targets[m.registers[b.tested]%uint32(len(b.targets))]
		if next >= 0 && next <= at {
			if m.registers[fuelRegister]--; m.registers[fuelRegister] == 0 {
				break
			}
		}
		at = next
	}
	return m
}

// graphBuilder keeps some registers in variables, and passes the others to each block.
type graphBuilder struct {
	*kernel.Builder
	out       kernel.Value
	variables map[int]kernel.Variable
	passed    [allRegisters]kernel.Value
}

func (b *graphBuilder) get(register int) kernel.Value {
	if v, ok := b.variables[register]; ok {
		return b.Get(v)
	}
	return b.passed[register]
}

func (b *graphBuilder) set(register int, x kernel.Value) {
	if v, ok := b.variables[register]; ok {
		b.Set(v, x)
	} else {
		b.passed[register] = x
	}
}

// target is a block, and the registers as it gets them.
type target struct {
	block  kernel.Block
	passed [allRegisters]kernel.Value
}

func (b *graphBuilder) newTarget() (to target) {
	to.block = b.NewBlock()
	for register, v := range b.passed {
		if v.Type() != dag.NoType {
			to.passed[register] = b.BlockParam(to.block, v.Type())
		}
	}
	return to
}

func (b *graphBuilder) edge(to target) kernel.Block {
	return to.block.With(slices.DeleteFunc(slices.Clone(b.passed[:]), func(v kernel.Value) bool {
		return v.Type() == dag.NoType
	})...)
}

func (b *graphBuilder) enter(to target) {
	b.Enter(to.block)
	b.passed = to.passed
}

func (b *graphBuilder) word(index int) kernel.Value {
	return b.Index(b.out, dag.I32, b.I32(int64(index)))
}

func (s step) build(b *graphBuilder) {
	x, y := b.get(s.x), b.get(s.y)
	if s.isConstant {
		y = b.I32(s.constant)
	}
	switch s.kind {
	case compute:
		if operations[s.which].op >= dag.Shl {
			y = b.And(y, b.I32(31))
		}
		b.set(s.to, b.Op(operations[s.which].op, x, y))
	case test:
		b.set(s.to, b.Compare(conditions[s.which].op, x, y))
	case choose:
		b.set(s.to, b.Select(b.get(s.chooser()), x, y))
	case store:
		b.Store(b.word(allRegisters), b.Add(b.Mul(b.Load(dag.I32, b.word(allRegisters)), b.I32(3)), x))
	}
}

func (b *graphBuilder) storeAndReturn() {
	for register := range allRegisters {
		b.Store(b.word(register), b.Convert(dag.ZeroExtend, dag.I32, b.get(register)))
	}
	b.Return()
}

func (b *graphBuilder) buildBlock(at int, block graphBlock, targets []target, exit target) {
	b.enter(targets[at])
	for _, s := range block.steps {
		s.build(b)
	}
	var edges []kernel.Block
	var later []func()
	for _, to := range block.targets {
		if to > at {
			edges = append(edges, b.edge(targets[to]))
			continue
		}
		via := b.NewBlock()
		edges, later = append(edges, via), append(later, func() {
			if b.Enter(via); to < 0 && at%2 == 0 {
				b.storeAndReturn()
			} else if to < 0 {
				b.Jump(b.edge(exit))
			} else {
				b.set(fuelRegister, b.Sub(b.get(fuelRegister), b.I32(1)))
				b.Branch(b.Compare(dag.SetEQ, b.get(fuelRegister), b.I32(0)), b.edge(exit), b.edge(targets[to]))
			}
		})
	}
	switch tested := b.get(block.tested); len(edges) {
	case 1:
		b.Jump(edges[0])
	case 2:
		b.Branch(b.Convert(dag.Truncate, dag.I1, tested), edges[1], edges[0])
	default:
		cases := []kernel.Case{{Value: 3, To: edges[3]}, {Value: 1, To: edges[1]}, {Value: 2, To: edges[2]}}
		b.Switch(b.And(tested, b.I32(3)), edges[0], cases...)
	}
	passed := b.passed
	for _, build := range later {
		b.passed = passed
		build()
	}
}

func buildGraph(s *gcn.Selector, name string, g generator, blocks []graphBlock) *kernel.Builder {
	b := &graphBuilder{Builder: kernel.New(s, name, kernel.Options{}), variables: map[int]kernel.Variable{}}
	out, item := b.Pointer("out", kernel.Global), b.ItemID(kernel.X)
	fuel, x, y := b.Param("fuel", dag.I32), b.Param("x", dag.I32), b.Param("y", dag.I32)
	b.out = b.Index(out, dag.I32, b.Mul(item, b.I32(wordsPerItem)))
	for register, v := range []kernel.Value{
		fuel, x, y, item, b.Op(dag.Srl, b.Mul(item, x), b.I32(7)), b.Op(dag.Srl, item, b.I32(5)),
		b.Compare(dag.SetULT, x, y), b.Compare(dag.SetULT, item, b.I32(20)),
	} {
		if g.IntN(3) > 0 {
			b.variables[register] = b.Var(v.Type())
		}
		b.set(register, v)
	}
	targets, exit := make([]target, len(blocks)), b.newTarget()
	for i := range targets {
		targets[i] = b.newTarget()
	}
	b.Jump(b.edge(targets[0]))
	for _, at := range g.Perm(len(blocks)) {
		b.buildBlock(at, blocks[at], targets, exit)
	}
	b.enter(exit)
	b.storeAndReturn()
	return b.Builder
}

func checkGraph(t *testing.T, s *gcn.Selector, seed uint64) *dag.Function {
	g := generator{rand.New(rand.NewPCG(seed, 2))}
	blocks, fuel, x, y := g.graph(), 1+g.Uint32N(6), g.Uint32(), g.Uint32()
	f := kerneltest.Finish(t, buildGraph(s, fmt.Sprint("seed", seed), g, blocks))
	got := kerneltest.Run[uint32](t, s, f, kerneltest.Items(graphItems), graphItems*wordsPerItem,
		verify.Scalar(fuel), verify.Scalar(x), verify.Scalar(y))
	for item := range uint32(graphItems) {
		start := [...]uint32{fuel, x, y, item, item * x >> 7, item >> 5, bit(x < y), bit(item < 20)}
		end := interpret(blocks, machineState{registers: start})
		want := append(end.registers[:], end.stored)
		if got := got[item*wordsPerItem:][:wordsPerItem]; !slices.Equal(got, want) {
			t.Fatalf("seed %d: work-item %d has %x, want %x", seed, item, got, want)
		}
	}
	return f
}

// A long run has 12,000 graphs, of which 10,000 are also compiled.
func TestRandomFlowGraphsGiveTheInterpretersValues(t *testing.T) {
	seed := *firstSeed
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		var forLLC []*isel.Function
		for i := range cmp.Or(*programs, kerneltest.Count(20, 1000)) {
			seed++
			if f := checkGraph(t, s, seed); i%10 == 0 {
				forLLC = append(forLLC, kerneltest.Select(t, s, f, nil))
			}
		}
		t.Run("llc", func(t *testing.T) { kerneltest.Assembly(t, s, forLLC...) })
	})
}

func TestUniformBranchesStayBranches(t *testing.T) {
	s := kerneltest.Selector(t, "gfx1100")
	b := newFixture(s, "k")
	i, head, body, done := b.Var(dag.I32), b.NewBlock(), b.NewBlock(), b.NewBlock()
	b.Jump(head)
	b.Enter(head)
	b.Branch(b.Compare(dag.SetULT, b.Get(i), b.n), body, done)
	b.Enter(body)
	b.If(b.below(b.item), func() { b.keep(b.Get(i)) })
	b.If(b.Compare(dag.SetEQ, b.Get(i), b.I32(77)), func() { b.Return() })
	b.Set(i, b.Add(b.Get(i), b.I32(1)))
	b.Jump(head)
	b.Enter(done)
	code := kerneltest.Select(t, s, kerneltest.Finish(t, b.Builder), nil).String()
	for text, want := range map[string]int{"SI_IF ": 1, "SI_LOOP": 0, "S_CBRANCH_SCC": 2, "S_ADD_I32": 1,
		"READFIRST": 0} {
		if got := strings.Count(code, text); got != want {
			t.Errorf("%d of %s, want %d in\n%s", got, text, want, code)
		}
	}
}
