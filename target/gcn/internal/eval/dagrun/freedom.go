package dagrun

import (
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// breach reports whether operands make a node's result poison.
type breach func(result uint64, in fields) bool

// freedom is what LLVM leaves open in the result of a node.
type freedom struct {
	breaches []breach
	arity    int
	t        ops.Type
	// openNaN and openZero are the bits that are open in a NaN and in a zero, and unused those that always are.
	openNaN, openZero, unused uint64
}

func (n *node) freedomOf(op *ops.Op) freedom {
	f := freedom{breaches: n.flagBreaches(op), arity: op.Arity, t: op.Out}
	if broken := n.domainBreach(op); broken != nil {
		f.breaches = append(f.breaches, broken)
	}
	if f.t.IsFloat() && op.Flow == ops.Everywhere {
		f.openNaN = f.t.Mask() &^ f.t.QuietNaN()
	}
	if f.t.IsFloat() && n.Flags&dag.NoSignedZeros != 0 {
		f.openZero = f.t.SignBit()
	}
	if n.name == "fp_to_fp16" {
		f.unused = ^f.t.Mask()
	}
	return f
}

// allow adds what is left open to the undefined bits of the results of the program's batch.
func (f *freedom) allow(p *Program, open []uint64) {
	results := p.Batch.Out[:len(open)]
	for _, broken := range f.breaches {
		for i, x := range results {
			open[i] |= -ops.Bit(broken(x, p.operandsAt(i, f.arity)))
		}
	}
	if f.openNaN|f.openZero|f.unused == 0 {
		return
	}
	openNaN := f.openNaN * ops.Bit(!p.SettleNaNs)
	magnitude, infinity := f.limits()
	for i, x := range results {
		open[i] |= openNaN&-ops.Bit(x&magnitude > infinity) | f.openZero&-ops.Bit(x&magnitude == 0) | f.unused
	}
}

// limits returns the bits of a result's magnitude, and those of infinity.
func (f *freedom) limits() (magnitude, infinity uint64) {
	return f.t.SignBit() - 1, f.t.QuietNaN() & (f.t.QuietNaN() - 1)
}

// domainBreach covers the operands for which a node has no result whatever its flags.
func (n *node) domainBreach(op *ops.Op) breach {
	t := op.In[0]
	switch n.name {
	case "shl", "srl", "sra":
		if amount := n.in[1]; amount.isConstant && !amount.Type.IsVector() && amount.constant() < uint64(t.Bits) {
			return nil
		}
		return func(_ uint64, in fields) bool { return in[1].bits >= uint64(t.Bits) || in[1].undefined != 0 }
	case "sdiv", "udiv", "srem", "urem":
		return func(_ uint64, in fields) bool {
			return in[1].bits == 0 || t.Class == ops.Signed && in[0].bits == t.SignBit() && in[1].bits == t.Mask()
		}
	case "S_MUL_U64_U32_PSEUDO":
		return func(_ uint64, in fields) bool { return (in[0].bits|in[1].bits)>>32 != 0 }
	case "S_MUL_I64_I32_PSEUDO":
		return func(_ uint64, in fields) bool { return ((in[0].bits+1<<31)|(in[1].bits+1<<31))>>32 != 0 }
	case "bf16_to_fp", "fp_extend", "fp_round":
		if t != ops.BF16 && op.Out != ops.BF16 {
			return nil
		}
		// A bf16 is converted by integer instructions, which need not flush, or quiet a NaN that they widen.
		return func(_ uint64, in fields) bool {
			flushes := n.Mode&(dag.FlushF32Inputs|dag.FlushF32Outputs) != 0
			return t == ops.BF16 && anyIs(op, in, ops.SignalingNaN) || flushes && anyIs(op, in, ops.Denormal)
		}
	case "ctlz_zero_undef", "cttz_zero_undef":
		return func(_ uint64, in fields) bool { return in[0].bits == 0 }
	case "fp_to_sint", "fp_to_uint":
		return func(_ uint64, in fields) bool { return !op.Out.Holds(t.Value(in[0].bits)) }
	case "fminnum", "fmaxnum", "fminnum_ieee", "fmaxnum_ieee":
		// A signaling NaN may be taken for a quiet one, or not.
		return func(_ uint64, in fields) bool { return anyIs(op, in, ops.SignalingNaN) }
	}
	return nil
}

func anyIs(op *ops.Op, in fields, kinds ops.FloatClass) bool {
	for i, t := range op.In[:op.Arity] {
		if t.IsFloat() && t.Is(in[i].bits&t.Mask(), kinds) {
			return true
		}
	}
	return false
}

func (n *node) flagBreaches(op *ops.Op) (breaches []breach) {
	t := op.In[0]
	forbid := func(kinds ops.FloatClass) breach {
		return func(result uint64, in fields) bool {
			return anyIs(op, in, kinds) || op.Out.IsFloat() && op.Out.Is(result, kinds)
		}
	}
	add := func(flag dag.Flags, make func() breach) {
		if n.Flags&flag == 0 {
			return
		}
		if broken := make(); broken != nil {
			breaches = append(breaches, broken)
		}
	}
	add(dag.NoNaNs, func() breach { return forbid(ops.NaN) })
	add(dag.NoInfs, func() breach { return forbid(ops.Infinity) })
	add(dag.NoUnsignedWrap, func() breach { return n.wraps("U#") })
	add(dag.NoSignedWrap, func() breach { return n.wraps("I#") })
	add(dag.Disjoint|dag.NonNeg|dag.SameSign|dag.Exact|dag.InBounds, func() breach {
		return func(result uint64, in fields) bool { return n.breaksPromise(t, result, in[0].bits, in[1].bits) }
	})
	return breaches
}

func (n *node) breaksPromise(t ops.Type, result, a, b uint64) bool {
	has := func(flag dag.Flags) bool { return n.Flags&flag != 0 }
	switch n.Op {
	case dag.Or:
		return has(dag.Disjoint) && a&b != 0
	case dag.UIntToFP:
		return has(dag.NonNeg) && a&t.SignBit() != 0
	case dag.SetCC:
		return has(dag.SameSign) && (a^b)&t.SignBit() != 0
	case dag.Srl, dag.Sra:
		return has(dag.Exact) && result<<b&t.Mask() != a
	case dag.SDiv, dag.UDiv:
		return has(dag.Exact) && result*b&t.Mask() != a
	case dag.Add:
		// No object lies across the edge of an aperture, or on both sides of one.
		start, halfway := wave.Aperture(a), wave.Aperture(a+uint64(int64(b)/2))
		return has(dag.InBounds) && t.Bits == 64 && (start != wave.Aperture(result) || start != halfway)
	}
	return false
}

// wraps returns the test for nuw or nsw, whose integer type is given as a template.
func (n *node) wraps(suffix string) breach {
	stem := map[dag.Op]string{dag.Add: "ADD_", dag.Sub: "SUB_", dag.Mul: "MUL_HI_", dag.Shl: "ASHR_"}[n.Op]
	check, err := n.lookup(stem + suffix)
	if err != nil {
		return nil
	}
	return func(result uint64, in fields) bool {
		switch {
		case n.Op == dag.Shl:
			return check.Apply(result, in[1].bits, 0) != in[0].bits
		case strings.HasPrefix(stem, "MUL"):
			isNegative := check.Out.Class == ops.Signed && check.Out.Int(result) < 0
			return check.Apply(in[0].bits, in[1].bits, 0) != -ops.Bit(isNegative)&check.Out.Mask()
		}
		check.Apply(in[0].bits, in[1].bits, 0)
		return check.Carry
	}
}
