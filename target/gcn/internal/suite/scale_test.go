package suite

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/hooks"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

const million = 1_000_000

// longBlocks give the line of node i, which may use the nodes before it. t1 and t2 are inputs.
var longBlocks = map[string]func(i int) string{
	"wide": func(i int) string { return fmt.Sprintf("i32 = xor # D:1 t1, Constant:i32<%d>", i) },
	// Each hook that looks through operands has the whole chain to look at.
	"deep": func(i int) string {
		return fmt.Sprintf("i32 = %s # D:1 t%d, t%d", [...]string{"or", "add", "and", "shl"}[i%4], i-1, i-2)
	},
	"chained": func(i int) string {
		if i%2 == 1 {
			return fmt.Sprintf("i32 = or # D:1 t%d, Constant:i32<4>", i-1)
		}
		return fmt.Sprintf("i32,ch = load<(load (s32), addrspace 5)> # D:1 t%d:1, t%d", i-2, i-1)
	},
	// Every boolean is made in the condition code, and outlives it.
	"flags": func(i int) string {
		if i%2 == 1 {
			return fmt.Sprintf("i1 = setcc t%d, Constant:i32<%d>, setult:ch", i-1, i)
		}
		return fmt.Sprintf("i32 = select t%d, t%d, t2", i/4*2+1, i-2)
	},
}

func longBlock(t testing.TB, shape string, nodes int) *dag.Function {
	text := []byte("t1: i32,ch = CopyFromReg # D:1 t0, Register:i32 %1\nt2: i32,ch = CopyFromReg t0, Register:i32 %2\n")
	for i := 3; i <= nodes; i++ {
		text = fmt.Appendf(text, "t%d: %s\n", i, longBlocks[shape](i))
	}
	functions, err := dag.Parse(shape, text, rules.Builtin().Ops())
	if err != nil {
		t.Fatal(err)
	}
	return functions[0]
}

// countingSelector returns a selector whose ComplexPatterns and predicates count their calls.
func countingSelector(t testing.TB, calls *int) *gcn.Selector {
	c, err := chip.New(dag.Target{CPU: "gfx900"})
	if err != nil {
		t.Fatal(err)
	}
	counted := hooks.Target(c, rules.Builtin().Ops()).Hooks[0]
	for name, hook := range counted.Predicates {
		counted.Predicates[name] = func(m *isel.Match, v dag.Value) bool { *calls++; return hook(m, v) }
	}
	for name, hook := range counted.ComplexPatterns {
		counted.ComplexPatterns[name] = func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
			*calls++
			return hook(m, v, out)
		}
	}
	selector, err := gcn.NewSelector(gcn.Config{CPU: c.CPU, Hooks: counted})
	if err != nil {
		t.Fatal(err)
	}
	return selector
}

// TestLongBlocksAreLinear compares what each node costs in a long block, of a million in a long
// run, with what it costs in a short one. Time itself is in the benchmark.
func TestLongBlocksAreLinear(t *testing.T) {
	const (
		smallStack      = 1 << 20 // recursion over a million nodes would end the test
		mostAllocations = 1000
		slack           = 2 // slices grow in steps
	)
	defer debug.SetMaxStack(debug.SetMaxStack(smallStack))
	for shape := range longBlocks {
		t.Run(shape, func(t *testing.T) {
			var costs []map[string]float64
			for _, nodes := range []int{million / 128, million / stride(16)} {
				calls, instructions := 0, 0
				f, selector := longBlock(t, shape, nodes), countingSelector(t, &calls)
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				code, err := selector.Select(f)
				if runtime.ReadMemStats(&after); err != nil {
					t.Fatal(err)
				}
				for range code.Instructions() {
					instructions++
				}
				if n := after.Mallocs - before.Mallocs; n > mostAllocations || instructions < nodes/4 {
					t.Errorf("%d nodes took %d allocations and gave %d instructions", nodes, n, instructions)
				}
				each := func(n int) float64 { return float64(n) / float64(nodes) }
				costs = append(costs, map[string]float64{
					"bytes":        each(int(after.TotalAlloc - before.TotalAlloc)),
					"hook calls":   each(calls),
					"instructions": each(instructions),
				})
			}
			for what, short := range costs[0] {
				if long := costs[1][what]; long > slack*short {
					t.Errorf("%s for each node: %.1f in a long block, %.1f in a short one", what, long, short)
				}
			}
			t.Log(costs[1])
		})
	}
}

func BenchmarkLongBlock(b *testing.B) {
	selector, err := gcn.NewSelector(gcn.Config{CPU: "gfx900"})
	if err != nil {
		b.Fatal(err)
	}
	for shape := range longBlocks {
		for _, nodes := range []int{million / 100, million} {
			b.Run(fmt.Sprint(shape, "/", nodes), func(b *testing.B) {
				f, code := longBlock(b, shape, nodes), new(isel.Function)
				for b.Loop() {
					if err := selector.SelectInto(f, code); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*nodes), "ns/node")
			})
		}
	}
}

func BenchmarkNewSelector(b *testing.B) {
	for b.Loop() {
		if _, err := gcn.NewSelector(gcn.Config{CPU: "gfx1100"}); err != nil {
			b.Fatal(err)
		}
	}
}
