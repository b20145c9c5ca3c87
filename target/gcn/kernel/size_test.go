package kernel_test

import (
	"regexp"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel/internal/kerneltest"
)

// countInstructions returns how many of a function's compiled instructions start as a pattern says.
func countInstructions(t *testing.T, s *gcn.Selector, f *dag.Function, pattern string) int {
	t.Helper()
	compiled, err := s.CompileFunction(f, gcn.CompileOptions{Format: gcn.Assembly})
	if err != nil {
		t.Fatal(err)
	}
	var object gcn.Object
	if err := object.Add(compiled); err != nil {
		t.Fatal(err)
	}
	text, err := object.Append(nil, gcn.Assembly)
	if err != nil {
		t.Fatal(err)
	}
	return len(regexp.MustCompile(`\n\t(`+pattern+`)`).FindAll(text, -1))
}

func TestWideArithmeticIsShort(t *testing.T) {
	type value = kernel.Value
	var b *kernel.Builder
	extended := func(op dag.Op, from, to dag.Type, v value) value {
		return b.Convert(op, to, b.Convert(dag.Truncate, from, v))
	}
	product := func(op dag.Op, from, to dag.Type) func(x, y value) value {
		return func(x, y value) value { return b.Mul(extended(op, from, to, x), extended(op, from, to, y)) }
	}
	plain := func(op dag.Op) func(x, y value) value {
		return func(x, y value) value { return b.Op(op, x, y) }
	}
	by := func(op dag.Op, n int64) func(x, y value) value {
		return func(x, _ value) value { return b.Op(op, x, b.Int(dag.I128, n)) }
	}
	less := func(x, y value) value { return b.Select(b.Compare(dag.SetULT, x, y), b.I32(3), b.I32(5)) }
	multiplyAdd := func(x, y value) value {
		low := func(v value) value { return extended(dag.ZeroExtend, dag.I64, dag.I128, v) }
		return b.Add(b.Add(b.Mul(low(x), low(y)), by(dag.Srl, 64)(x, x)), by(dag.Srl, 64)(y, y))
	}
	const (
		multiplies = `v_m(ul|ad)`
		arithmetic = `v_(add|sub|cmp|cndmask|m[ua]|align|lsh[lr]rev_b64|ashr|and|x?or)`
	)
	tests := []struct {
		name      string
		build     func(x, y value) value
		isUniform bool
		pattern   string
		want      int
	}{
		{"add", plain(dag.Add), false, arithmetic, 4},
		{"sub", plain(dag.Sub), false, arithmetic, 4},
		{"uniform add", plain(dag.Add), true, `s_(add|cselect)|` + arithmetic, 4},
		{"uniform sub", plain(dag.Sub), true, `s_(sub|cselect)|` + arithmetic, 4},
		{"less", less, false, arithmetic, 5},
		{"uniform less", less, true, `s_(sub|cselect)|` + arithmetic, 5},
		{"rotation", by(dag.RotL, 37), false, arithmetic, 4},
		{"shift", by(dag.Sra, 70), false, arithmetic, 3},
		{"product", plain(dag.Mul), false, multiplies, 10},
		{"product with a word", by(dag.Mul, 10), false, multiplies, 4},
		{"unsigned halves", product(dag.ZeroExtend, dag.I64, dag.I128), false, multiplies, 4},
		{"signed halves", product(dag.SignExtend, dag.I64, dag.I128), false, multiplies, 4},
		{"signed words", product(dag.SignExtend, dag.I32, dag.I128), false, arithmetic, 2},
		{"unsigned words to i64", product(dag.ZeroExtend, dag.I32, dag.I64), false, arithmetic, 1},
		{"signed words to i64", product(dag.SignExtend, dag.I32, dag.I64), false, arithmetic, 1},
		{"product and two addends", multiplyAdd, false, arithmetic, 12},
	}
	for _, cpu := range []string{"gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1200"} {
		s := kerneltest.Selector(t, cpu)
		for _, test := range tests {
			k := newPerItem(s)
			b = k.Builder
			in := b.Pointer("in", kernel.ReadOnly)
			if !test.isUniform {
				in = b.Index(in, dag.I128, k.item)
			}
			result := test.build(b.Load(dag.I128, in), b.Load(dag.I128, b.Offset(in, b.I32(1024))))
			b.Store(b.Index(k.out, dag.I128, k.item), result)
			if got := countInstructions(t, s, kerneltest.Finish(t, b), test.pattern); got != test.want {
				t.Errorf("%s on %s has %d of %s, want %d", test.name, cpu, got, test.pattern, test.want)
			}
		}
	}
}

// Each check opens a region within the last one, and they all end together.
func TestNestedRegionsShareOneSavedMask(t *testing.T) {
	const checks = 60
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		b := newPerItem(s)
		done, place := b.NewBlock(), b.Index(b.out, dag.I32, b.item)
		for i := range int64(checks) {
			b.If(b.Compare(dag.SetEQ, b.item, b.I32(i)), func() { b.Jump(done) })
			b.give(b.I32(i + 1))
		}
		b.Jump(done)
		b.Enter(done)
		b.give(b.Add(b.Load(dag.I32, place), b.I32(1000)))
		f := kerneltest.Finish(t, b.Builder)
		got := kerneltest.Run[uint32](t, s, f, kerneltest.Items(wave), wave)
		wantEach(t, got, func(item uint32) uint32 { return 1000 + min(item, checks) })
		if !kerneltest.CanCompile(s) {
			return
		}
		if got := countInstructions(t, s, f, `v_writelane|s_(mov|or)_b\d+ exec`); got != 1 {
			t.Errorf("%d instructions spill a mask or restore one, want 1", got)
		}
	})
}

// The outer phi is a copy that runs between the two ends, with all the lanes of the outer region.
func TestInnerRegionEndsBeforeAnOuterPhi(t *testing.T) {
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		b := newPerItem(s)
		v, tripled := b.Var(dag.I32), b.Mul(b.item, b.I32(3))
		b.Set(v, tripled)
		b.If(b.has(1), func() {
			b.Set(v, b.item)
			b.give(tripled)
			b.If(b.has(2), func() { b.give(b.item) })
		})
		b.give(b.Add(b.Mul(b.Get(v), b.item), tripled))
		got := kerneltest.Run[uint32](t, s, kerneltest.Finish(t, b.Builder), kerneltest.Items(wave), wave)
		wantEach(t, got, func(item uint32) uint32 { return [2]uint32{3 * item, item}[item&1]*item + 3*item })
	})
}
