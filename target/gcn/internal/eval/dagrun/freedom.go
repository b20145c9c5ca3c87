package dagrun

import (
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// breach reports whether operands make a node's result poison.
type breach func(result uint64, in fields) bool

// freedom returns a function that marks the bits of a result that LLVM leaves open.
func (n *node) freedom(op *ops.Op) func(x field, in fields) field {
	breaches := append(n.flagBreaches(op), n.domainBreach(op))
	t, computesFloat := op.Out, op.Out.IsFloat() && op.Flow == ops.Everywhere
	var unused uint64
	if n.name == "fp_to_fp16" {
		unused = ^t.Mask()
	}
	return func(x field, in fields) field {
		for _, broken := range breaches {
			x = x.poisonedIf(broken != nil && broken(x.bits, in))
		}
		switch {
		case computesFloat && t.Is(x.bits, ops.NaN):
			x.undefined |= t.Mask() &^ t.QuietNaN()
		case t.IsFloat() && n.Flags&dag.NoSignedZeros != 0 && t.Is(x.bits, ops.Zero):
			x.undefined |= t.SignBit()
		}
		x.undefined |= unused
		return x
	}
}

// domainBreach covers the operands for which a node has no result whatever its flags.
func (n *node) domainBreach(op *ops.Op) breach {
	t := op.In[0]
	switch n.name {
	case "shl", "srl", "sra":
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
		// A bf16 is converted by integer instructions, which need not flush, or quiet a NaN that they widen.
		return func(_ uint64, in fields) bool {
			flushes := n.Mode&(dag.FlushF32Inputs|dag.FlushF32Outputs) != 0
			return t == ops.BF16 && anyIs(op, in, ops.SignalingNaN) || (t == ops.BF16 || op.Out == ops.BF16) && flushes && anyIs(op, in, ops.Denormal)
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
		if n.Flags&flag != 0 {
			breaches = append(breaches, make())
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
		// No object lies across the edge of an aperture.
		return has(dag.InBounds) && t.Bits == 64 && wave.Aperture(a) != wave.Aperture(result)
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
			return check.Apply(in[0].bits, in[1].bits, 0) != -ops.Bit(check.Out.Class == ops.Signed && check.Out.Int(result) < 0)&check.Out.Mask()
		}
		check.Apply(in[0].bits, in[1].bits, 0)
		return check.Carry
	}
}
