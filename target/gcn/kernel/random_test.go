package kernel_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel/internal/kerneltest"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

// A random program has a few variables, the last of which are booleans, and an array in each kind
// of memory that is the work-item's own.
const (
	numbers, booleans = 5, 2
	variables         = numbers + booleans
	slots             = 4
	items, groups     = 70, 2
)

// statement is one step of a program, both as the builder makes it and as Go runs it.
type statement struct {
	build func(*building)
	run   func(*running)
}

type building struct {
	*kernel.Builder
	vars   []kernel.Value
	arrays [3]kernel.Value
}

type running struct {
	vars   [variables]uint32
	arrays [3][slots]uint32
}

func bit(holds bool) uint32 {
	if holds {
		return 1
	}
	return 0
}

var (
	operations = []struct {
		op   dag.Op
		host func(x, y uint32) uint32
	}{
		{dag.And, func(x, y uint32) uint32 { return x & y }},
		{dag.Or, func(x, y uint32) uint32 { return x | y }},
		{dag.Xor, func(x, y uint32) uint32 { return x ^ y }},
		{dag.Add, func(x, y uint32) uint32 { return x + y }},
		{dag.Sub, func(x, y uint32) uint32 { return x - y }},
		{dag.Mul, func(x, y uint32) uint32 { return x * y }},
		{dag.UMax, func(x, y uint32) uint32 { return max(x, y) }},
		{dag.SMin, func(x, y uint32) uint32 { return uint32(min(int32(x), int32(y))) }},
		{dag.Shl, func(x, y uint32) uint32 { return x << (y & 31) }},
		{dag.Srl, func(x, y uint32) uint32 { return x >> (y & 31) }},
		{dag.Sra, func(x, y uint32) uint32 { return uint32(int32(x) >> (y & 31)) }},
	}
	conditions = []struct {
		op   dag.Op
		host func(x, y uint32) bool
	}{
		{dag.SetEQ, func(x, y uint32) bool { return x == y }},
		{dag.SetNE, func(x, y uint32) bool { return x != y }},
		{dag.SetULT, func(x, y uint32) bool { return x < y }},
		{dag.SetUGE, func(x, y uint32) bool { return x >= y }},
		{dag.SetGT, func(x, y uint32) bool { return int32(x) > int32(y) }},
		{dag.SetLE, func(x, y uint32) bool { return int32(x) <= int32(y) }},
	}
	constants = []int64{0, 1, 2, 3, 4, 7, 16, 37, 255, 1 << 23, 1<<31 - 1, -1 << 31, -1, -5}
)

type generator struct{ *rand.Rand }

func pick[T any](g generator, choices []T) T { return choices[g.IntN(len(choices))] }

// operand returns a number variable or a constant.
func (g generator) operand() (func(*building) kernel.Value, func(*running) uint32) {
	if n := pick(g, constants); g.IntN(3) == 0 {
		return func(b *building) kernel.Value { return b.I32(n) }, func(*running) uint32 { return uint32(n) }
	}
	i := g.IntN(numbers)
	return func(b *building) kernel.Value { return b.vars[i] }, func(r *running) uint32 { return r.vars[i] }
}

func (g generator) sequence(depth int) statement {
	var steps []statement
	for range g.IntN(3 + 2*depth) {
		steps = append(steps, g.statement(depth))
	}
	return statement{
		func(b *building) {
			for _, s := range steps {
				s.build(b)
			}
		},
		func(r *running) {
			for _, s := range steps {
				s.run(r)
			}
		},
	}
}

func (g generator) statement(depth int) statement {
	to, flagged, other, array := g.IntN(numbers), numbers+g.IntN(booleans), numbers+g.IntN(booleans), g.IntN(3)
	bx, rx := g.operand()
	by, ry := g.operand()
	slot := func(b *building) kernel.Value { return b.Index(b.arrays[array], dag.I32, b.And(bx(b), b.I32(slots-1))) }
	switch kind := g.IntN(10 + 4*min(depth, 1)); kind {
	case 0, 1, 2:
		o := pick(g, operations)
		return statement{func(b *building) {
			y := by(b)
			if o.op >= dag.Shl {
				y = b.And(y, b.I32(31))
			}
			b.vars[to] = b.Op(o.op, bx(b), y)
		}, func(r *running) { r.vars[to] = o.host(rx(r), ry(r)) }}
	case 3, 4:
		c := pick(g, conditions)
		return statement{func(b *building) {
			b.vars[flagged] = b.Compare(c.op, bx(b), by(b))
		}, func(r *running) { r.vars[flagged] = bit(c.host(rx(r), ry(r))) }}
	case 5:
		o := operations[g.IntN(3)]
		return statement{func(b *building) { b.vars[flagged] = b.Op(o.op, b.Not(b.vars[flagged]), b.vars[other]) },
			func(r *running) { r.vars[flagged] = o.host(r.vars[flagged]^1, r.vars[other]) }}
	case 6:
		return statement{func(b *building) { b.vars[to] = b.Select(b.vars[flagged], bx(b), by(b)) },
			func(r *running) { r.vars[to] = [...]uint32{ry(r), rx(r)}[r.vars[flagged]] }}
	case 7:
		o := operations[3+g.IntN(2)]
		return statement{func(b *building) {
			b.vars[to] = b.Op(o.op, bx(b), b.Convert(dag.ZeroExtend, dag.I32, b.vars[flagged]))
		},
			func(r *running) { r.vars[to] = o.host(rx(r), r.vars[flagged]) }}
	case 8:
		return statement{func(b *building) { b.Store(slot(b), by(b)) }, func(r *running) {
			r.arrays[array][rx(r)%slots] = ry(r)
		}}
	case 9:
		return statement{func(b *building) { b.vars[to] = b.Load(dag.I32, slot(b)) }, func(r *running) {
			r.vars[to] = r.arrays[array][rx(r)%slots]
		}}
	case 10, 11:
		return g.branch(flagged, depth-1)
	}
	return g.loop(bx, rx, flagged, depth-1)
}

// from builds s from the given variables, and returns those that it leaves.
func (b *building) from(vars []kernel.Value, s statement) []kernel.Value {
	b.vars = slices.Clone(vars)
	s.build(b)
	return b.vars
}

func (g generator) branch(condition, depth int) statement {
	arms := [...]statement{g.sequence(depth), g.sequence(depth)}
	return statement{func(b *building) {
		before := b.vars
		b.vars = b.IfElse(before[condition], func() []kernel.Value {
			return b.from(before, arms[1])
		}, func() []kernel.Value { return b.from(before, arms[0]) })
	}, func(r *running) { arms[r.vars[condition]].run(r) }}
}

// loop goes round up to three times, and may also stop on a boolean.
func (g generator) loop(bx func(*building) kernel.Value, rx func(*running) uint32, stop, depth int) statement {
	body, mayStop, counter := g.sequence(depth), g.IntN(2) == 0, g.IntN(numbers)
	return statement{func(b *building) {
		rounds := b.And(bx(b), b.I32(3))
		results := b.While(append(slices.Clone(b.vars), b.I32(0)), func(c []kernel.Value) kernel.Value {
			return b.And(b.Compare(dag.SetULT, c[variables], rounds),
				b.Not(b.And(c[stop], b.Int(dag.I1, int64(bit(mayStop))))))
		}, func(c []kernel.Value) []kernel.Value {
			return append(b.from(c[:variables], body), b.Add(c[variables], b.I32(1)))
		})
		b.vars, results[counter] = results[:variables], results[variables]
	}, func(r *running) {
		i := uint32(0)
		for rounds := rx(r) & 3; i < rounds && r.vars[stop]&bit(mayStop) == 0; i++ {
			body.run(r)
		}
		r.vars[counter] = i
	}}
}

// buildProgram makes a kernel in which each work-item ends by storing its variables after its global array.
func buildProgram(s *gcn.Selector, name string, program statement) (*dag.Function, error) {
	b := &building{Builder: kernel.New(s, name, kernel.Options{GroupSize: [3]uint32{items}})}
	out, x, y := b.Pointer("out", kernel.Global), b.Param("x", dag.I32), b.Param("y", dag.I32)
	item, group := b.ItemID(kernel.X), b.GroupID(kernel.X)
	b.arrays = [...]kernel.Value{
		b.Index(out, dag.I32, b.Mul(b.GlobalID(kernel.X), b.I32(slots+variables))), b.PrivateArray(dag.I32, slots),
		b.Index(b.LocalArray(dag.I32, items*slots), dag.I32, b.Mul(item, b.I32(slots))),
	}
	for i := range int64(2 * slots) {
		b.Store(b.Index(b.arrays[1+i/slots], dag.I32, b.I32(i%slots)), b.I32(0))
	}
	b.vars = []kernel.Value{x, y, group, item, b.Mul(item, x), b.Compare(dag.SetEQ, group, b.I32(0)),
		b.Compare(dag.SetULT, item, b.I32(40))}
	program.build(b)
	for i, v := range b.vars {
		b.Store(b.Index(b.arrays[0], dag.I32, b.I32(int64(slots+i))), b.Convert(dag.ZeroExtend, dag.I32, v))
	}
	return b.Finish()
}

func runProgram(program statement, x, y uint32) (out []uint32) {
	for id := range uint32(groups * items) {
		group, item := id/items, id%items
		r := running{vars: [...]uint32{x, y, group, item, item * x, bit(group == 0), bit(item < 40)}}
		program.run(&r)
		out = append(append(out, r.arrays[0][:]...), r.vars[:]...)
	}
	return out
}

// The host is the reference here, since verify would believe a wrong divergence mark or flag.
func TestRandomProgramsGiveTheHostsValues(t *testing.T) {
	seed := uint64(0)
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		var kernels []*isel.Function
		for range kerneltest.Count(6, 25) {
			seed++
			g := generator{rand.New(rand.NewPCG(seed, 0))}
			program, x, y := g.sequence(3), g.Uint32(), g.Uint32N(8)
			f, err := buildProgram(s, fmt.Sprint("seed", seed), program)
			code, want := kerneltest.Select(t, s, f, err), runProgram(program, x, y)
			out := make([]byte, 4*len(want))
			grid := verify.Grid{Groups: [3]uint32{groups}, GroupSize: [3]uint32{items}}
			if err := verify.Launch(s, code, grid, verify.Buffer(out), verify.Scalar(x), verify.Scalar(y)); err != nil {
				t.Fatalf("%v\n%s\n%v", err, kerneltest.Text(f), code)
			}
			for i := range want {
				if got := binary.LittleEndian.Uint32(out[4*i:]); got != want[i] {
					t.Fatalf("word %d of work-item %d is %#x, want %#x\n%s\n%v", i%(slots+variables),
						i/(slots+variables), got, want[i], kerneltest.Text(f), code)
				}
			}
			if report := verify.Function(s, f, code, verify.Options{Runs: 3}); report.Status != verify.OK {
				t.Fatalf("%v\n%s\n%v", report, kerneltest.Text(f), code)
			}
			kernels = append(kernels, code)
		}
		t.Run("llc", func(t *testing.T) {
			kerneltest.Assembly(t, s, kernels[:(len(kernels)+1)/2]...)
		})
	})
}
