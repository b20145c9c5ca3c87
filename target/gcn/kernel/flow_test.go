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
// every loop. The last two registers are booleans. Beside them are temporaries: variables that
// few steps touch, and that nothing sets at the start.
const (
	uniformRegisters = 3
	numberRegisters  = 6
	allRegisters     = numberRegisters + 2
	temporaries      = 3
	fuelRegister     = 0
	graphItems       = 70
	wordsPerItem     = allRegisters + 1 // the last has what its stores leave
)

type machineState struct {
	registers   [allRegisters]uint32
	temporaries [temporaries]uint32
	stored      uint32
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
	remember // x, in a temporary
	recall   // a temporary, plus x
)

// graphBlock is some steps, and then a switch on the low bits of a register, or a branch on a boolean,
// or with one target a jump, or with none a return. A target of -1 returns too.
type graphBlock struct {
	steps   []step
	tested  int
	targets []int
}

func (g generator) step() step {
	s := step{kind: pick(g, []stepKind{compute, compute, compute, test, test, choose, store, remember, recall})}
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
	case remember:
		m.temporaries[s.which%temporaries] = x
	case recall:
		m.registers[s.to] = m.temporaries[s.which%temporaries] + x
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
	out         kernel.Value
	variables   map[int]kernel.Variable
	temporaries [temporaries]kernel.Variable
	passed      [allRegisters]kernel.Value
	// isFunction says that it returns its registers, and calls other functions for some of its steps.
	isFunction bool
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
		if b.isFunction && s.x == s.y {
			b.set(s.to, b.Call(fmt.Sprint("operation", s.which), oneWord, x, y)[0])
		} else {
			b.set(s.to, b.Op(operations[s.which].op, x, y))
		}
	case test:
		b.set(s.to, b.Compare(conditions[s.which].op, x, y))
	case choose:
		b.set(s.to, b.Select(b.get(s.chooser()), x, y))
	case store:
		b.Store(b.word(allRegisters), b.Add(b.Mul(b.Load(dag.I32, b.word(allRegisters)), b.I32(3)), x))
	case remember:
		b.Set(b.temporaries[s.which%temporaries], x)
	case recall:
		b.set(s.to, b.Add(b.Get(b.temporaries[s.which%temporaries]), x))
	}
}

func (b *graphBuilder) storeAll(registers values) {
	for register, v := range registers {
		b.Store(b.word(register), b.Convert(dag.ZeroExtend, dag.I32, v))
	}
}

func (b *graphBuilder) leave() {
	var registers values
	for register := range allRegisters {
		registers = append(registers, b.get(register))
	}
	if b.isFunction {
		b.Return(registers...)
		return
	}
	b.storeAll(registers)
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
				b.leave()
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

// startKernel returns a kernel, and the values that its registers start with.
func startKernel(s *gcn.Selector, name string) (*graphBuilder, values) {
	b := &graphBuilder{Builder: kernel.New(s, name, kernel.Options{})}
	out, item := b.Pointer("out", kernel.Global), b.ItemID(kernel.X)
	fuel, x, y := b.Param("fuel", dag.I32), b.Param("x", dag.I32), b.Param("y", dag.I32)
	b.out = b.Index(out, dag.I32, b.Mul(item, b.I32(wordsPerItem)))
	return b, values{
		fuel, x, y, item, b.Op(dag.Srl, b.Mul(item, x), b.I32(7)), b.Op(dag.Srl, item, b.I32(5)),
		b.Compare(dag.SetULT, x, y), b.Compare(dag.SetULT, item, b.I32(20)),
	}
}

func (b *graphBuilder) buildGraph(g generator, blocks []graphBlock, registers values) {
	b.variables = map[int]kernel.Variable{}
	for i := range b.temporaries {
		b.temporaries[i] = b.Var(dag.I32)
	}
	for register, v := range registers {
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
	b.leave()
}

// graphCase is a random graph and its arguments.
type graphCase struct {
	generator
	seed       uint64
	blocks     []graphBlock
	fuel, x, y uint32
}

func newGraphCase(seed uint64) graphCase {
	g := generator{rand.New(rand.NewPCG(seed, 2))}
	return graphCase{g, seed, g.graph(), 1 + g.Uint32N(6), g.Uint32(), g.Uint32()}
}

func (c graphCase) arguments() []verify.Arg {
	return []verify.Arg{verify.Scalar(c.fuel), verify.Scalar(c.x), verify.Scalar(c.y)}
}

func (c graphCase) check(t *testing.T, got []uint32) {
	for item := range uint32(graphItems) {
		start := [...]uint32{c.fuel, c.x, c.y, item, item * c.x >> 7, item >> 5, bit(c.x < c.y), bit(item < 20)}
		end := interpret(c.blocks, machineState{registers: start})
		want := append(end.registers[:], end.stored)
		if got := got[item*wordsPerItem:][:wordsPerItem]; !slices.Equal(got, want) {
			t.Fatalf("seed %d: work-item %d has %x, want %x", c.seed, item, got, want)
		}
	}
}

// A long run has twelve targets, of which ten also compile. With -programs 1000 that is 10,000 graphs.
func TestRandomFlowGraphsGiveTheInterpretersValues(t *testing.T) {
	seed := *firstSeed
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		var forLLC []*isel.Function
		for i := range cmp.Or(*programs, kerneltest.Count(20, 200)) {
			seed++
			c := newGraphCase(seed)
			b, registers := startKernel(s, fmt.Sprint("seed", seed))
			b.buildGraph(c.generator, c.blocks, registers)
			f, grid := kerneltest.Finish(t, b.Builder), kerneltest.Items(graphItems)
			if c.check(t, kerneltest.Run[uint32](t, s, f, grid, graphItems*wordsPerItem, c.arguments()...)); i%20 == 0 {
				forLLC = append(forLLC, kerneltest.Select(t, s, f, nil))
			}
		}
		t.Run("llc", func(t *testing.T) { kerneltest.Assembly(t, s, forLLC...) })
	})
}

// asFunction returns a kernel, and the graph as a device function that it calls.
func (c graphCase) asFunction(t *testing.T, s *gcn.Selector) (caller, callee *dag.Function) {
	k, registers := startKernel(s, "k")
	b := &graphBuilder{Builder: kernel.NewFunction(s, "graph", 0), isFunction: true}
	b.out = b.Pointer("out", kernel.Global)
	var params values
	var types []dag.Type
	for _, v := range registers {
		params, types = append(params, b.Param("", v.Type())), append(types, v.Type())
	}
	b.buildGraph(c.generator, c.blocks, params)
	k.storeAll(k.Call("graph", types, append(values{k.out}, registers...)...))
	return kerneltest.Finish(t, k.Builder), kerneltest.Finish(t, b.Builder)
}

func TestRandomFlowGraphsCallAndReturn(t *testing.T) {
	seed := *firstSeed
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		var called []*dag.Function
		for which, operation := range operations {
			b := kernel.NewFunction(s, fmt.Sprint("operation", which), 0)
			result := b.Op(operation.op, b.Param("x", dag.I32), b.Param("y", dag.I32))
			called = append(called, kerneltest.Finish(t, b, result))
		}
		for range cmp.Or(*programs, kerneltest.Count(5, 30)) {
			seed++
			c, out := newGraphCase(seed), make([]byte, 4*graphItems*wordsPerItem)
			caller, callee := c.asFunction(t, s)
			if kerneltest.Select(t, s, callee, nil); !kerneltest.CanCompile(s) {
				continue
			}
			program := kerneltest.Compile(t, s, append(called, caller, callee)...)
			args := append([]verify.Arg{verify.Buffer(out)}, c.arguments()...)
			if err := program.Launch("k", kerneltest.Items(graphItems), args...); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			c.check(t, kerneltest.Values[uint32](out))
		}
	})
}

// Each lane walks a pointer, in a block's parameter and in a variable, for as many steps as its low bits say.
func TestPointersAndFloatsInBlocksAndVariables(t *testing.T) {
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		b := newPerItem(s)
		table, sum := b.ConstantArray("table", []byte{1, 10, 100, 200}), b.Var(dag.Vector(dag.F32, 2))
		last, head, body, done := b.PointerVar(kernel.ReadOnly), b.NewBlock(), b.NewBlock(), b.NewBlock()
		p, end := b.BlockPointer(head, kernel.ReadOnly), b.Index(table, dag.I8, b.And(b.item, b.I32(3)))
		byteAt := func(p kernel.Value) kernel.Value { return b.Convert(dag.UIntToFP, dag.F32, b.Load(dag.I8, p)) }
		b.Jump(head, table)
		b.Enter(head)
		b.Set(last, p)
		b.Branch(b.Compare(dag.SetEQ, p, end), done, body)
		b.Enter(body)
		b.Set(sum, b.Add(b.Get(sum), b.Vector(b.Float(dag.F32, 1), byteAt(p))))
		b.Jump(head, b.Offset(p, b.I32(1)))
		b.Enter(done)
		b.give(b.Convert(dag.FPToUInt, dag.I32, b.Add(b.Extract(b.Get(sum), b.I32(1)), byteAt(b.Get(last)))))
		b.checkCompiled(t, s, func(item uint32) uint32 { return [...]uint32{1, 11, 111, 311}[item%4] })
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
