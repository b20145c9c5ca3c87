package kernel_test

import (
	"math"
	"regexp"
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

// fixture is a kernel with some parameters to work on.
type fixture struct {
	*kernel.Builder
	in, out, n, x, item kernel.Value
}

func newFixture(s *gcn.Selector, name string) *fixture {
	b := kernel.New(s, name, kernel.Options{MaxGroupSize: 256})
	return &fixture{b, b.Pointer("in", kernel.Global), b.Pointer("out", kernel.Global), b.Param("n", dag.I32),
		b.Param("x", dag.F32), b.ItemID(kernel.X)}
}

func (b *fixture) keep(v kernel.Value)                { b.Store(b.Index(b.out, v.Type(), b.item), v) }
func (b *fixture) load(t dag.Type) kernel.Value       { return b.Load(t, b.Index(b.in, t, b.item)) }
func (b *fixture) below(v kernel.Value) kernel.Value  { return b.Compare(dag.SetULT, v, b.I32(9)) }
func (b *fixture) extend(v kernel.Value) kernel.Value { return b.Convert(dag.ZeroExtend, dag.I32, v) }
func (b *fixture) countTo(limit kernel.Value) kernel.Value {
	return b.Loop(values{b.I32(0)}, func(c values) (values, kernel.Value) {
		next := b.Add(c[0], b.I32(1))
		return values{next}, b.Compare(dag.SetULT, next, b.And(limit, b.I32(15)))
	})[0]
}

// Each case names what the code must have, and after a ! what it must not.
var shapes = []struct {
	name, want string
	build      func(b *fixture)
}{
	{"uniform_if", "S_CBRANCH_SCC !SI_IF", func(b *fixture) { b.If(b.below(b.n), func() { b.keep(b.x) }) }},
	{"divergent_if", "SI_IF SI_END_CF !SI_ELSE", func(b *fixture) { b.If(b.below(b.item), func() { b.keep(b.x) }) }},
	{"divergent_else", "SI_ELSE", func(b *fixture) {
		b.keep(b.IfElse(b.below(b.item), func() values {
			return values{b.load(dag.F32)}
		}, func() values { return values{b.Mul(b.x, b.x)} })[0])
	}},
	{"empty_arms", "V_CNDMASK !SI_IF", func(b *fixture) {
		b.keep(b.IfElse(b.below(b.item), func() values { return values{b.n} }, func() values {
			return values{b.I32(3)}
		})[0])
	}},
	{"uniform_loop", "S_CBRANCH_SCC S_MUL_I32 !SI_LOOP", func(b *fixture) { b.keep(b.Mul(b.countTo(b.n), b.n)) }},
	{"count_out_of_divergent_loop", "SI_LOOP S_ADD_I32 V_MUL_LO !S_MUL_I32", func(b *fixture) {
		b.keep(b.Mul(b.countTo(b.item), b.n))
	}},
	{"dead_code", "!SI_IF !SI_LOOP !GLOBAL_LOAD", func(b *fixture) {
		b.countTo(b.load(dag.I32))
		b.If(b.below(b.item), func() { b.load(dag.F32) })
		b.keep(b.n)
	}},
	{"shared", "!V_XOR !V_SUB", func(b *fixture) {
		b.keep(b.Sub(b.Op(dag.Xor, b.item, b.n), b.Op(dag.Xor, b.n, b.item)))
	}},
	{"known_compare", "!SI_IF", func(b *fixture) {
		b.If(b.Compare(dag.SetLT, b.item, b.I32(256)), func() { b.keep(b.n) })
	}},
	{"multiply_24", "V_MUL_U32_U24", func(b *fixture) { b.keep(b.Mul(b.item, b.I32(1000))) }},
	{"scalar_base_across_blocks", "GLOBAL_STORE_DWORD_SADDR !V_ADD_U64", func(b *fixture) {
		p := b.Index(b.out, dag.I32, b.Add(b.item, b.I32(3)))
		b.If(b.below(b.item), func() { b.Store(p, b.n) })
	}},
	{"load_before_stores", "!GLOBAL_LOAD", func(b *fixture) { b.keep(b.Load(dag.I32, b.in)) }},
	{"load_after_store", "GLOBAL_LOAD", func(b *fixture) { b.keep(b.n); b.keep(b.Load(dag.I32, b.in)) }},
	{"load_before_store_in_loop", "GLOBAL_LOAD", func(b *fixture) {
		b.For(b.I32(0), b.I32(3), b.I32(1), func(kernel.Value) { b.keep(b.Load(dag.I32, b.in)) })
	}},
	{"read_only_after_store", "!GLOBAL_LOAD", func(b *fixture) {
		b.keep(b.n)
		b.keep(b.Load(dag.I32, b.Pointer("table", kernel.ReadOnly)))
	}},
	{"extending_load", "GLOBAL_LOAD_SBYTE", func(b *fixture) {
		b.keep(b.Convert(dag.SignExtend, dag.I32, b.load(dag.I8)))
	}},
	{"volatile", "volatile", func(b *fixture) { b.LoadWith(dag.I32, b.in, kernel.Access{Volatile: true}) }},
	{"no_contraction", "V_MUL_F32 !V_FMA", func(b *fixture) { b.keep(b.Add(b.Mul(b.load(dag.F32), b.x), b.x)) }},
	{"contraction", "V_FMA !V_MUL_F32", func(b *fixture) {
		b.SetFastMath(dag.AllowContract)
		b.keep(b.Sub(b.x, b.Mul(b.load(dag.F32), b.x)))
	}},
	{"vectors", "GLOBAL_STORE_DWORDX4", func(b *fixture) {
		v := b.load(dag.Vector(dag.I32, 4))
		b.keep(b.Insert(v, b.And(b.n, b.I32(3)), b.Extract(v, b.I32(2))))
	}},
	{"intrinsic", "V_READLANE_B32 S_ADD_I32", func(b *fixture) {
		b.keep(b.Add(b.Intrinsic("llvm.amdgcn.readlane", dag.I32, b.load(dag.I32), b.I32(0)), b.n))
	}},
	{"lowered_intrinsics", "V_RCP_F32 V_BFE_U32 S_BCNT1", func(b *fixture) {
		votes := b.Op(dag.CtPop, b.Intrinsic("llvm.amdgcn.ballot", dag.Int(b.WaveSize()), b.below(b.item)))
		b.Store(b.in, b.Intrinsic("llvm.amdgcn.ubfe", dag.I32, b.item, b.Convert(dag.Truncate, dag.I32, votes),
			b.I32(3)))
		b.keep(b.Intrinsic("llvm.amdgcn.rcp", dag.F32, b.x))
	}},
	{"atomics", `DS_CMPS syncscope("workgroup") GLOBAL_ATOMIC_ADD seq_cst acquire ATOMIC_FENCE`, func(b *fixture) {
		old := b.CompareSwap(b.Index(b.LocalArray(dag.I32, 256), dag.I32, b.item), b.n, b.item, dag.AcqRel,
			kernel.WorkGroup)
		b.Atomic(dag.AtomicAdd, b.Index(b.out, dag.I32, b.item), old, dag.SeqCst, kernel.System)
		b.Fence(dag.Release, kernel.Agent)
		b.keep(b.LoadWith(dag.I32, b.in, kernel.Access{Ordering: dag.Acquire, Scope: kernel.Agent}))
	}},
	{"constant_part_of_index", ",40, !V_ADD_U32", func(b *fixture) {
		b.Store(b.Index(b.out, dag.I8, b.Mul(b.Add(b.item, b.I32(1)), b.I32(40))), b.Int(dag.I8, 1))
	}},
	{"constant_part_through_variable", ",40, !V_ADD_U32", func(b *fixture) {
		i := b.Var(dag.I32)
		b.Set(i, b.Add(b.item, b.I32(10)))
		b.If(b.below(b.n), func() { b.Store(b.Index(b.out, dag.I32, b.Get(i)), b.n) })
	}},
	{"constant_part_beyond_the_offset_field", "GLOBAL_STORE_DWORD_SADDR ,40, !V_ADD", func(b *fixture) {
		b.Store(b.Index(b.out, dag.I32, b.Add(b.item, b.I32(1<<16+10))), b.n)
	}},
	{"short_arm", "V_CNDMASK !SI_IF", func(b *fixture) {
		v := b.Var(dag.I32)
		b.If(b.below(b.item), func() { b.Set(v, b.Add(b.item, b.n)) })
		b.keep(b.Get(v))
	}},
	{"constant_through_variable", "!S_CBRANCH !GLOBAL_LOAD", func(b *fixture) {
		v := b.Var(dag.I32)
		b.If(b.below(b.item), func() { b.Set(v, b.I32(0)) })
		b.If(b.Not(b.below(b.Get(v))), func() { b.keep(b.load(dag.I32)) })
		b.keep(b.n)
	}},
	{"arm_that_returns", "SI_IF", func(b *fixture) {
		b.keep(b.x)
		b.IfElse(b.below(b.item), func() values { b.Return(); return values{b.n} }, nil)
		b.keep(b.n)
	}},
	{"division_by_a_power_of_two", "V_MUL_F32 !V_DIV", func(b *fixture) {
		b.keep(b.Op(dag.FDiv, b.load(dag.F32), b.Float(dag.F32, -8)))
	}},
	{"uniform_index_from_float", "V_READFIRSTLANE !GLOBAL_LOAD", func(b *fixture) {
		b.keep(b.Load(dag.I32, b.Index(b.in, dag.I32, b.Convert(dag.FPToUInt, dag.I32, b.Op(dag.FAbs, b.x)))))
	}},
	{"boolean_parameter", "V_CNDMASK", func(b *fixture) { b.keep(b.Select(b.Param("flag", dag.I1), b.item, b.n)) }},
}

func TestShapesOfCode(t *testing.T) {
	for _, target := range []string{"gfx900", "gfx1100"} {
		s := kerneltest.Selector(t, target)
		var kernels []*isel.Function
		for _, shape := range shapes {
			t.Run(target+"/"+shape.name, func(t *testing.T) {
				b := newFixture(s, shape.name)
				shape.build(b)
				f, err := b.Finish()
				code := kerneltest.Select(t, s, f, err)
				for want := range strings.FieldsSeq(shape.want) {
					if text, banned := strings.CutPrefix(want,
						"!"); strings.Contains(strings.ReplaceAll(code.String(), ", ", ","), text) == banned {
						t.Errorf("want %s in\n%v", want, code)
					}
				}
				if report := verify.Function(s, f, code, verify.Options{Runs: 10}); report.Status != verify.OK {
					t.Errorf("%v\n%v", report, code)
				}
				kernels = append(kernels, code)
			})
		}
		t.Run(target+"/llc", func(t *testing.T) { kerneltest.Assembly(t, s, kernels...) })
	}
}

func TestLoadsWaitOnlyForEffects(t *testing.T) {
	b := newFixture(kerneltest.Selector(t, "gfx900"), "k")
	b.keep(b.n)
	b.keep(b.Add(b.load(dag.I32), b.Load(dag.I32, b.in)))
	f, _ := b.Finish()
	var accesses []dag.NodeID
	for id := range dag.NodeID(f.Len()) {
		if f.MemOperand(f.Node(id)) != nil {
			accesses = append(accesses, id)
		}
	}
	chain := func(i int) dag.Value { return f.Operand(f.Node(accesses[i]), 0) }
	waited := f.Operands(f.Def(chain(3)))
	if chain(1).Node() != accesses[0] || chain(2).Node() != accesses[0] ||
		!slices.Contains(waited, accesses[1].Value(1)) || !slices.Contains(waited, accesses[2].Value(1)) {
		t.Errorf("both loads must follow the first store alone, and the second store both loads:\n%s",
			kerneltest.Text(f))
	}
}

func TestConstantsFold(t *testing.T) {
	type builder = *fixture
	for i, c := range []struct {
		want  uint64
		value func(builder) kernel.Value
	}{
		{0x2c, func(b builder) kernel.Value { return b.Add(b.Int(dag.I8, 200), b.Int(dag.I8, 100)) }},
		{0x7ffffffc, func(b builder) kernel.Value { return b.Op(dag.UDiv, b.I32(-7), b.I32(2)) }},
		{0xfffffffd, func(b builder) kernel.Value { return b.Op(dag.SDiv, b.I32(-7), b.I32(2)) }},
		{0xffff, func(b builder) kernel.Value { return b.Op(dag.SRem, b.Int(dag.I16, -7), b.Int(dag.I16, 2)) }},
		{0xf0, func(b builder) kernel.Value { return b.Op(dag.Sra, b.Int(dag.I8, -128), b.I32(3)) }},
		{0xff, func(b builder) kernel.Value { return b.extend(b.Int(dag.I8, -1)) }},
		{1, func(b builder) kernel.Value {
			return b.extend(b.Compare(dag.SetLT, b.Int(dag.I64, -1), b.Int(dag.I64, 0)))
		}},
		{0, func(b builder) kernel.Value {
			return b.extend(b.Compare(dag.SetULT, b.Int(dag.I64, -1), b.Int(dag.I64, 0)))
		}},
		{0x3eaaaaab, func(b builder) kernel.Value { return b.Op(dag.FDiv, b.Float(dag.F32, 1), b.Float(dag.F32, 3)) }},
		{0x80000000, func(b builder) kernel.Value { return b.Op(dag.FNeg, b.Float(dag.F32, 0)) }},
		{0x4f800000, func(b builder) kernel.Value { return b.Convert(dag.UIntToFP, dag.F32, b.I32(-1)) }},
		// These lie just past a tie, which rounding through f32 would land on.
		{0x3c01, func(b builder) kernel.Value { return b.Float(dag.F16, 1+0x1p-11+0x1p-40) }},
		{0x3f81, func(b builder) kernel.Value { return b.Float(dag.BF16, 1+0x1p-8+0x1p-40) }},
		{0x3f80, func(b builder) kernel.Value { return b.Float(dag.BF16, 1+0x1p-8) }},
		{0xfc00, func(b builder) kernel.Value { return b.Float(dag.F16, -1e300) }},
		{0x7f80, func(b builder) kernel.Value { return b.Float(dag.BF16, math.Inf(1)) }},
	} {
		b := newFixture(kerneltest.Selector(t, "gfx900"), "k")
		v := c.value(b)
		b.Store(b.out, v)
		f, err := b.Finish()
		if err != nil {
			t.Fatal(err)
		}
		store := f.Def(f.Operand(f.Node(dag.NodeID(f.Len()-1)), 0))
		if bits, ok := f.Constant(f.Operand(store, 1)); !ok ||
			uint64(bits)<<(64-v.Type().Bits()) != c.want<<(64-v.Type().Bits()) {
			t.Errorf("case %d does not store the constant %#x:\n%s", i, c.want, kerneltest.Text(f))
		}
	}
}

func TestDeviceFunction(t *testing.T) {
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		b := kernel.NewFunction(s, "clamped load", 0)
		p, i := b.Pointer("p", kernel.Global), b.Param("i", dag.I32)
		x := b.IfElse(b.Compare(dag.SetULT, i, b.I32(100)),
			func() values {
				return values{b.Load(dag.F64, b.Index(p, dag.F64, i))}
			}, func() values { return values{b.Float(dag.F64, 0)} })
		f, err := b.Finish(x[0], b.I32(5))
		code := kerneltest.Select(t, s, f, err)
		if report := verify.Function(s, f, code, verify.Options{Runs: 10}); report.Status != verify.OK ||
			!strings.Contains(code.String(), "implicit $vgpr0, implicit $vgpr1, implicit $vgpr2") {
			t.Errorf("%v\n%v", report, code)
		}
		kerneltest.Assembly(t, s, code)
	})
}

func TestWhatALoopDoesNotChangeLeavesIt(t *testing.T) {
	s := kerneltest.Selector(t, "gfx900")
	b := newFixture(s, "k")
	b.For(b.I32(0), b.n, b.I32(1), func(i kernel.Value) { b.keep(b.Op(dag.Xor, b.Mul(b.item, b.n), i)) })
	code := kerneltest.Select(t, s, kerneltest.Finish(t, b.Builder), nil).String()
	if before, _, _ := strings.Cut(code, "PHI"); !strings.Contains(before, "V_MUL_LO") {
		t.Errorf("the product is in the loop:\n%s", code)
	}
}

// The counter is scalar in the loop. Each lane must copy it there, before it leaves; llc must not
// be able to move or fold that copy out.
func TestValuesLeaveDivergentLoopsInVectorRegisters(t *testing.T) {
	s := kerneltest.Selector(t, "gfx900")
	b := newFixture(s, "k")
	b.keep(b.Mul(b.countTo(b.item), b.n))
	f, err := b.Finish()
	assembly := kerneltest.Assembly(t, s, kerneltest.Select(t, s, f, err))
	copies := regexp.MustCompile(
		`(?s)s_add_i32 (s\d+), s\d+, 1\n.*?v_mov_b32_e32 (v\d+), (s\d+)\n.*s_cbranch_execnz(.*)`)
	inLoop := copies.FindStringSubmatch(assembly)
	if inLoop == nil || inLoop[1] != inLoop[3] ||
		!regexp.MustCompile(`v_mul_lo_u32 v\d+, .*`+inLoop[2]).MatchString(inLoop[4]) {
		t.Errorf("the counter is not copied in the loop:\n%s", assembly)
	}
}
