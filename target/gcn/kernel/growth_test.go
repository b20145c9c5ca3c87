package kernel_test

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel/internal/kerneltest"
)

var steps = flag.Int("steps", 200, "the size of the smaller kernels of BenchmarkLargeKernels")

// largeKernel is a kernel that grows in one way, with a number of steps.
type largeKernel struct {
	name  string
	steps func(b *fixture, n int)
}

var largeKernels = []largeKernel{
	{"long", longBlock},
	{"deep", func(b *fixture, n int) { b.keep(nestedIfs(b, b.item, n)) }},
	{"diamonds", diamonds},
	{"gotos", gotos},
	{"breaks", breaks},
	{"returns", earlyReturns},
	{"switch", wideSwitch},
	{"fallthrough", fallingSwitch},
	{"interpreter", interpreter},
	{"carried", carriedValues},
	{"loops", loopsInARow},
	{"nest", func(b *fixture, n int) { b.keep(nestedLoops(b, b.item, n)) }},
	{"counters", nestedCounters},
	{"escapes", escapingNest},
	{"cleanups", cleanups},
	{"entries", loopWithManyEntries},
	{"tangle", tangle},
	{"maze", maze},
	{"variables", liveVariables},
	{"locals", localVariables},
	{"values", liveValues},
	{"calls", manyCalls},
	{"globals", manyGlobals},
}

func (k largeKernel) build(t testing.TB, s *gcn.Selector, n int) *dag.Function {
	b := newFixture(s, k.name)
	k.steps(b, n)
	return kerneltest.Finish(t, b.Builder)
}

func (b *fixture) newBlocks(count int) []kernel.Block {
	blocks := make([]kernel.Block, count)
	for i := range blocks {
		blocks[i] = b.NewBlock()
	}
	return blocks
}

// stir changes a variable in a way that no two steps share, and returns a divergent condition on it.
func (b *fixture) stir(v kernel.Variable, step int) kernel.Value {
	b.Set(v, b.Op(dag.Xor, b.Add(b.Get(v), b.load(dag.I32)), b.I32(int64(step))))
	return b.below(b.Get(v))
}

func longBlock(b *fixture, n int) {
	for i := range int64(n) {
		b.keep(b.Add(b.load(dag.I32), b.I32(i)))
	}
}

func nestedIfs(b *fixture, x kernel.Value, depth int) kernel.Value {
	if depth == 0 {
		return x
	}
	deeper := func() values { return values{nestedIfs(b, b.Mul(x, b.n), depth-1)} }
	return b.IfElse(b.below(x), deeper, func() values { return values{x} })[0]
}

func diamonds(b *fixture, n int) {
	v := b.Var(dag.I32)
	for range n {
		left, right, join := b.NewBlock(), b.NewBlock(), b.NewBlock()
		b.Branch(b.below(b.Op(dag.Xor, b.Get(v), b.item)), left, right)
		b.Enter(left)
		b.Set(v, b.load(dag.I32))
		b.Jump(join)
		b.Enter(right)
		b.keep(b.Get(v))
		b.Jump(join)
		b.Enter(join)
	}
}

// graphOf builds n blocks, each of which goes to the next or to the one that other names.
func graphOf(b *fixture, n int, other func(at int) int) {
	v, blocks := b.Var(dag.I32), b.newBlocks(n+1)
	b.Jump(blocks[0])
	for i, block := range blocks[:n] {
		b.Enter(block)
		b.Branch(b.stir(v, i), blocks[i+1], blocks[min(other(i), n)])
	}
	b.Enter(blocks[n])
	b.keep(b.Get(v))
}

// In gotos, the second and the third of every eight blocks make a loop with two entries.
func gotos(b *fixture, n int) {
	graphOf(b, n, func(at int) int { return at + [...]int{2, 2, -1, 2, 2, -1, 2, 1}[at%8] })
}

// In tangle, each block may jump anywhere among the forty that it belongs to.
func tangle(b *fixture, n int) {
	const knot = 40
	random := rand.New(rand.NewPCG(1, 2))
	graphOf(b, n, func(at int) int { return at/knot*knot + random.IntN(knot) })
}

// In maze, each block may jump to any other.
func maze(b *fixture, n int) {
	random := rand.New(rand.NewPCG(1, 2))
	graphOf(b, n, func(int) int { return random.IntN(n) })
}

// In cleanups, each test of the first half skips to a step of its own in the second, as error paths in C do.
func cleanups(b *fixture, n int) {
	graphOf(b, n, func(at int) int { return max(n-1-at, at+1) })
}

func breaks(b *fixture, n int) {
	head, done := b.NewBlock(), b.NewBlock()
	b.Jump(head)
	b.Enter(head)
	for i := range int64(n) {
		b.keep(b.I32(i))
		b.If(b.below(b.load(dag.I32)), func() { b.Jump(done) })
	}
	b.Jump(head)
	b.Enter(done)
}

func earlyReturns(b *fixture, n int) {
	for i := range int64(n) {
		b.If(b.below(b.load(dag.I32)), func() {
			b.keep(b.n)
			b.Return()
		})
		b.keep(b.I32(i))
	}
}

// switchTo ends the block with a case for each of the blocks.
func (b *fixture) switchTo(blocks []kernel.Block, otherwise kernel.Block) {
	cases := make([]kernel.Case, len(blocks))
	for i, block := range blocks {
		cases[i] = kernel.Case{Value: int64(i), To: block}
	}
	b.Switch(b.load(dag.I32), otherwise, cases...)
}

func wideSwitch(b *fixture, n int) {
	cases, done := b.newBlocks(n), b.NewBlock()
	b.switchTo(cases, done)
	for i, block := range cases {
		b.Enter(block)
		b.keep(b.I32(int64(i)))
		b.Jump(done)
	}
	b.Enter(done)
}

func fallingSwitch(b *fixture, n int) {
	v, cases := b.Var(dag.I32), b.newBlocks(n+1)
	b.switchTo(cases[:n], cases[n])
	for i, block := range cases[:n] {
		b.Enter(block)
		b.stir(v, i)
		b.Jump(cases[i+1])
	}
	b.Enter(cases[n])
	b.keep(b.Get(v))
}

// interpreter is a switch in a loop, each of whose cases changes one of a few variables.
func interpreter(b *fixture, n int) {
	registers := []kernel.Variable{b.Var(dag.I32), b.Var(dag.I32), b.Var(dag.I32), b.Var(dag.I32)}
	head, cases, done := b.NewBlock(), b.newBlocks(n), b.NewBlock()
	b.Jump(head)
	b.Enter(head)
	b.switchTo(cases, done)
	for i, block := range cases {
		b.Enter(block)
		b.stir(registers[i%len(registers)], i)
		b.keep(b.Get(registers[(i+1)%len(registers)]))
		b.Jump(head)
	}
	b.Enter(done)
}

// loopWithManyEntries is Duff's device.
func loopWithManyEntries(b *fixture, n int) {
	v, cases := b.Var(dag.I32), b.newBlocks(n+1)
	b.switchTo(cases[:n], cases[n])
	for i, block := range cases[:n] {
		b.Enter(block)
		if again := b.stir(v, i); i == n-1 {
			b.Branch(again, cases[0], cases[n])
		} else {
			b.Jump(cases[i+1])
		}
	}
	b.Enter(cases[n])
	b.keep(b.Get(v))
}

func carriedValues(b *fixture, n int) {
	b.keep(b.Loop(slices.Repeat(values{b.n}, n), func(c values) (values, kernel.Value) {
		return append(c[1:], b.item), b.below(c[0])
	})[0])
}

func loopsInARow(b *fixture, n int) {
	x := b.item
	for range n {
		x = b.countTo(x)
	}
	b.keep(x)
}

func nestedLoops(b *fixture, x kernel.Value, depth int) kernel.Value {
	if depth == 0 {
		return b.Mul(x, x)
	}
	goesOn := func(c values) kernel.Value { return b.Compare(dag.SetNE, c[0], b.I32(int64(depth))) }
	return b.While(values{x}, goesOn, func(c values) values {
		return values{b.Add(c[0], nestedLoops(b, c[0], depth-1))}
	})[0]
}

// nestedCounters is a nest of loops that test first, each with a variable of its own.
func nestedCounters(b *fixture, n int) {
	sum, counters := b.Var(dag.I32), make([]kernel.Variable, n)
	heads, exits := b.newBlocks(n), b.newBlocks(n)
	for i := range counters {
		counters[i] = b.Var(dag.I32)
		b.Set(counters[i], b.I32(0))
		b.Jump(heads[i])
		b.Enter(heads[i])
		body := b.NewBlock()
		b.Branch(b.Compare(dag.SetULT, b.Get(counters[i]), b.item), body, exits[i])
		b.Enter(body)
	}
	b.stir(sum, 0)
	for i, counter := range slices.Backward(counters) {
		b.Set(counter, b.Add(b.Get(counter), b.I32(1)))
		b.Jump(heads[i])
		b.Enter(exits[i])
	}
	b.keep(b.Get(sum))
}

// escapingNest is a nest of loops, each of which may leave them all.
func escapingNest(b *fixture, n int) {
	v, heads, done := b.Var(dag.I32), b.newBlocks(n+1), b.NewBlock()
	b.Jump(heads[0])
	for i := range n {
		b.Enter(heads[i])
		b.Branch(b.stir(v, i), heads[i+1], done)
	}
	b.Enter(heads[n])
	for i := n - 1; i >= 0; i-- {
		next := b.NewBlock()
		b.Branch(b.stir(v, i), heads[i], next)
		b.Enter(next)
	}
	b.Jump(done)
	b.Enter(done)
	b.keep(b.Get(v))
}

// liveVariables sets n variables, changes each in an if of its own, and then reads them all.
func liveVariables(b *fixture, n int) {
	variables := make([]kernel.Variable, n)
	for i := range variables {
		variables[i] = b.Var(dag.I32)
		b.Set(variables[i], b.Add(b.item, b.I32(int64(i))))
	}
	for i, v := range variables {
		b.If(b.below(b.Get(v)), func() { b.stir(v, i) })
	}
	for _, v := range variables {
		b.keep(b.Get(v))
	}
}

// localVariables has a loop of n statements, each with a variable that it may leave as it was.
func localVariables(b *fixture, n int) {
	b.For(b.I32(0), b.item, b.I32(1), func(kernel.Value) {
		for i := range n {
			v := b.Var(dag.I32)
			b.If(b.below(b.load(dag.I32)), func() { b.stir(v, i) })
			b.keep(b.Get(v))
		}
	})
}

// liveValues makes a value before each of n breaks and early exits, and uses them all after the last.
func liveValues(b *fixture, n int) {
	made, done := make(values, n), b.NewBlock()
	for i := range made {
		made[i] = b.load(dag.I32)
		b.If(b.below(made[i]), func() { b.Jump(done) })
		b.keep(b.I32(int64(i)))
	}
	for _, x := range made {
		b.keep(x)
	}
	b.Jump(done)
	b.Enter(done)
}

func manyCalls(b *fixture, n int) {
	x := b.item
	for i := range n {
		x = b.Call(fmt.Sprint("f", i), []dag.Type{dag.I32}, x)[0]
	}
	b.keep(x)
}

func manyGlobals(b *fixture, n int) {
	for i := range 2 * n {
		b.Store(b.GlobalArray(fmt.Sprint("g", i%n), dag.I32, 1, nil), b.item)
	}
}

// allocated returns the bytes that some work takes from the heap.
func allocated(work func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

func TestTenTimesTheStepsGiveTenTimesTheCode(t *testing.T) {
	const small, mostGrowth = 80, 13
	s := kerneltest.Selector(t, "gfx1100")
	for _, k := range largeKernels {
		size := func(n int) int {
			lowered, err := s.Lower(k.build(t, s, n))
			if err = cmp.Or(err, lowered.Check()); err != nil {
				t.Fatalf("%s: %v", k.name, err)
			}
			return lowered.Len() + len(lowered.Regs)
		}
		if few, many := size(small), size(10*small); many > mostGrowth*few {
			t.Errorf("%s grows from %d nodes and registers to %d", k.name, few, many)
		}
	}
}

// Each of the values would need a phi at every break before it.
func TestQuadraticPhisAreRefused(t *testing.T) {
	s := kerneltest.Selector(t, "gfx1100")
	b := newFixture(s, "k")
	made, head, done := make(values, 1500), b.NewBlock(), b.NewBlock()
	b.Jump(head)
	b.Enter(head)
	for i := range made {
		made[i] = b.load(dag.I32)
		b.keep(made[i])
		b.If(b.below(made[i]), func() { b.Jump(head) })
	}
	b.Branch(b.below(b.item), head, done)
	b.Enter(done)
	for _, x := range made {
		b.keep(x)
	}
	if _, err := s.Select(kerneltest.Finish(t, b.Builder)); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v, want the limit named", err)
	}
}

// stage prepares one of the stages for a kernel of some steps.
type stage func(b *testing.B, s *gcn.Selector, k largeKernel, steps int) (work func() error)

func buildStage(b *testing.B, s *gcn.Selector, k largeKernel, steps int) func() error {
	return func() error { k.build(b, s, steps); return nil }
}

func selectStage(b *testing.B, s *gcn.Selector, k largeKernel, steps int) func() error {
	f := k.build(b, s, steps)
	return func() error { _, err := s.Select(f); return err }
}

func compileStage(b *testing.B, s *gcn.Selector, k largeKernel, steps int) func() error {
	functions := append(callees(b, s, k, steps), k.build(b, s, steps))
	return func() error { _, err := s.Compile(functions...); return err }
}

// reportGrowth reports by what factors a stage's time and memory grow with ten times the steps.
//
// Memory is all that a first run allocates, with a new selector and empty pools. For time, the two sizes take
// turns, so that a change in the machine's speed falls on both, and the median turn counts.
func reportGrowth(b *testing.B, k largeKernel, prepare stage) {
	const stepsPerTurn = 20 // in multiples of the smaller size
	var works [2]func()
	var bytes [2]float64
	scales := [...]int{1, 10}
	for i, scale := range scales {
		work := prepare(b, kerneltest.Selector(b, "gfx1100"), k, scale**steps)
		works[i] = func() {
			if err := work(); err != nil {
				b.Fatal(err)
			}
		}
		runtime.GC()
		runtime.GC() // a pool keeps its contents through one
		bytes[i] = allocated(works[i])
	}
	var times [2][]time.Duration
	for b.Loop() {
		for i, scale := range scales {
			start := time.Now()
			for range stepsPerTurn / scale {
				works[i]()
			}
			times[i] = append(times[i], time.Since(start))
		}
	}
	median := func(all []time.Duration) float64 { return float64(slices.Sorted(slices.Values(all))[len(all)/2]) }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times[1])/float64(stepsPerTurn**steps), "ns/step")
	b.ReportMetric(10*median(times[1])/median(times[0]), "x-time")
	b.ReportMetric(bytes[1]/bytes[0], "x-bytes")
}

// BenchmarkLargeKernels measures each stage on kernels of some steps, and of ten times as many.
func BenchmarkLargeKernels(b *testing.B) {
	for _, k := range largeKernels {
		b.Run(k.name+"/build", func(b *testing.B) { reportGrowth(b, k, buildStage) })
		b.Run(k.name+"/select", func(b *testing.B) { reportGrowth(b, k, selectStage) })
		b.Run(k.name+"/compile", func(b *testing.B) { reportGrowth(b, k, compileStage) })
	}
}

// callees returns the functions that a kernel of n steps calls.
func callees(t testing.TB, s *gcn.Selector, k largeKernel, n int) (functions []*dag.Function) {
	for i := 0; i < n && k.name == "calls"; i++ {
		b := kernel.NewFunction(s, fmt.Sprint("f", i), 0)
		functions = append(functions, kerneltest.Finish(t, b, b.Mul(b.Param("x", dag.I32), b.I32(int64(i)))))
	}
	return functions
}
