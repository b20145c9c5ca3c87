package legalize

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
)

// resize truncates an integer to t, or extends it in the given way.
func (p *splitter) resize(extension dag.Op, t dag.Type, v *value) *value {
	switch {
	case t == v.t:
		return v
	case t.Bits() < v.t.Bits():
		return p.compute(dag.Truncate, t, v)
	}
	return p.compute(extension, t, v)
}

func (p *splitter) compare(a *value, code dag.Op, b *value) *value {
	return p.compute(dag.SetCC, dag.I1, a, b, p.wrap(p.Leaf(code, dag.Chain, 0)))
}

// with applies an operation to an integer and a constant.
func (p *splitter) with(op dag.Op, a *value, n int) *value {
	if op == dag.Shl || op == dag.Srl || op == dag.Sra {
		return p.compute(op, a.t, a, p.constant(dag.I32, int64(n)))
	}
	return p.compute(op, a.t, a, p.constant(a.t, int64(n)))
}

func isNarrow(t dag.Type) bool { return t.Bits() < wordBits }

// promote does a scalar operation that the rules lack in a wider type. If there is none, it leaves
// the node for the selector to explain.
func (p *splitter) promote(op dag.Op, t dag.Type, args []*value) *value {
	from := args[0].t
	switch {
	case op == dag.Select || op == dag.Freeze:
		return p.wordByWord(op, t, args)
	case op == dag.VSelect:
		return p.compute(dag.Select, t, p.resize(dag.Truncate, dag.I1, args[0]), args[1], args[2])
	case (op == dag.SetCC || op == dag.IsFPClass) && t != dag.I1:
		return p.resize(dag.ZeroExtend, t, p.compute(op, dag.I1, args...))
	case op >= dag.ZeroExtend && op <= dag.Truncate:
		return p.changeWidth(op, t, args)
	case t.IsFloat() || from.IsFloat():
		return p.promoteFloat(op, t, args)
	case op >= dag.Shl && op <= dag.FShr:
		return p.promoteShift(op, t, args)
	case isNarrow(from):
		return p.promoteInteger(op, t, args)
	}
	return p.emit(op, t, args...)
}

func (p *splitter) changeWidth(op dag.Op, t dag.Type, args []*value) *value {
	a := args[0]
	switch {
	case op == dag.Truncate:
		return fromWords(t, p.words(a)[:1])
	case op == dag.SignExtendInReg:
		wide := p.resize(dag.AnyExtend, dag.Int(max(t.Bits(), wordBits)), a)
		if wide.t != t {
			return p.resize(dag.Truncate, t, p.compute(op, wide.t, wide, args[1]))
		}
		spare := max(t.Bits()-p.Def(args[1].whole).Width(), 0)
		return p.with(dag.Sra, p.with(dag.Shl, wide, spare), spare)
	case t != dag.I32:
		return p.resize(op, t, p.resize(op, dag.I32, a))
	}
	word := p.wrap(p.words(a)[0])
	bits, isConstant := p.Constant(word.whole)
	switch spare := 64 - a.t.Bits(); {
	case op == dag.ZeroExtend && isConstant:
		return p.constant(t, int64(uint64(bits<<spare)>>spare))
	case op == dag.SignExtend && isConstant:
		return p.constant(t, bits<<spare>>spare)
	case op == dag.ZeroExtend:
		return p.with(dag.And, word, 1<<a.t.Bits()-1)
	case op == dag.SignExtend:
		return p.compute(dag.SignExtendInReg, t, word, p.valueType(a.t))
	}
	return word
}

// extensionFor says what an operation needs in the bits above a narrow operand.
func extensionFor(op dag.Op) dag.Op {
	switch op {
	case dag.Add, dag.Sub, dag.Mul, dag.And, dag.Or, dag.Xor, dag.Shl,
		dag.BSwap, dag.BitReverse, dag.CtTZ, dag.CtTZZeroUndef:
		return dag.AnyExtend
	case dag.MulHS, dag.SMin, dag.SMax, dag.SAddSat, dag.SSubSat, dag.AbdS, dag.SDiv, dag.SRem, dag.Sra, dag.Abs,
		dag.SMulLoHi, dag.SIntToFP, dag.SetGT, dag.SetGE, dag.SetLT, dag.SetLE:
		return dag.SignExtend
	}
	return dag.ZeroExtend
}

// widen returns args with each narrow integer as an i32.
func (p *splitter) widen(extension dag.Op, args []*value) []*value {
	wide := slices.Clone(args)
	for i, arg := range args {
		if arg.t.IsInt() && isNarrow(arg.t) {
			wide[i] = p.resize(extension, dag.I32, arg)
		}
	}
	return wide
}

func (p *splitter) promoteInteger(op dag.Op, t dag.Type, args []*value) *value {
	if op == dag.SetCC {
		return p.compute(op, t, p.widen(extensionFor(p.Def(args[2].whole).Op), args)...)
	}
	wide, width := p.widen(extensionFor(op), args), t.Bits()
	apply := func(op dag.Op) *value { return p.compute(op, dag.I32, wide...) }
	var result *value
	switch op {
	case dag.MulHU, dag.MulHS:
		result = p.with(dag.Srl, apply(dag.Mul), width)
	case dag.UAddSat:
		result = p.with(dag.UMin, apply(dag.Add), 1<<width-1)
	case dag.SAddSat:
		result = p.saturate(apply(dag.Add), width)
	case dag.SSubSat:
		result = p.saturate(apply(dag.Sub), width)
	case dag.BSwap, dag.BitReverse:
		result = p.with(dag.Srl, apply(op), wordBits-width)
	case dag.CtLZ, dag.CtLZZeroUndef:
		result = p.with(dag.Sub, apply(op), wordBits-width)
	case dag.CtTZ:
		result = p.compute(dag.CtTZZeroUndef, dag.I32, p.with(dag.Or, wide[0], 1<<width))
	default:
		result = apply(op)
	}
	return p.resize(dag.Truncate, t, result)
}

// saturate limits a word to the signed range of a width.
func (p *splitter) saturate(word *value, width int) *value {
	return p.with(dag.SMax, p.with(dag.SMin, word, 1<<(width-1)-1), -1<<(width-1))
}

func (p *splitter) promoteShift(op dag.Op, t dag.Type, args []*value) *value {
	last := len(args) - 1
	amount := p.resize(dag.ZeroExtend, dag.I32, args[last])
	switch {
	case !isNarrow(t):
		return p.emit(op, t, append(slices.Clone(args[:last]), amount)...)
	case op <= dag.Sra:
		return p.resize(dag.Truncate, t, p.apply(op, p.resize(extensionFor(op), dag.I32, args[0]), amount))
	}
	// Both halves of a narrow funnel fit in one word.
	high := p.with(dag.Shl, p.resize(dag.AnyExtend, dag.I32, args[0]), t.Bits())
	both := p.compute(dag.Or, dag.I32, high, p.resize(dag.ZeroExtend, dag.I32, args[last-1]))
	if amount = p.with(dag.And, amount, t.Bits()-1); op == dag.RotL || op == dag.FShl {
		amount = p.compute(dag.Sub, dag.I32, p.constant(dag.I32, int64(t.Bits())), amount)
	}
	return p.resize(dag.Truncate, t, p.compute(dag.Srl, dag.I32, both, amount))
}

// expandPair returns the two results of a wide multiply, or of an add or subtract with a carry.
func (p *splitter) expandPair(op dag.Op, t dag.Type, args []*value) []*value {
	switch {
	case op == dag.UMulLoHi:
		return []*value{p.compute(dag.Mul, t, args...), p.compute(dag.MulHU, t, args...)}
	case op == dag.SMulLoHi:
		return []*value{p.compute(dag.Mul, t, args...), p.compute(dag.MulHS, t, args...)}
	case t.IsVector():
		p.Refuse("a vector cannot have one carry")
		return nil
	}
	plain, wrapped := dag.Add, dag.SetULT
	if op == dag.USubO || op == dag.USubOCarry {
		plain, wrapped = dag.Sub, dag.SetUGT
	}
	if t == dag.I128 {
		carry := noCarry
		if len(args) > 2 {
			carry = p.whole(args[2])
		}
		sum, carry := p.chain(plain, p.words(args[0]), p.words(args[1]), carry)
		return []*value{fromWords(t, sum), p.boolean(carry)}
	}
	sum := p.apply(plain, args[0], args[1])
	carry := p.compare(sum, wrapped, args[0])
	if len(args) == 2 {
		return []*value{sum, carry}
	}
	total := p.apply(plain, sum, p.resize(dag.ZeroExtend, t, args[2]))
	return []*value{total, p.apply(dag.Or, carry, p.compare(total, wrapped, sum))}
}
