package legalize

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/rewrite"
)

// This file does arithmetic on i128 as arithmetic on its words or its two halves.

const (
	halfBits, wideBits   = 64, 128
	halfWords, wideWords = 2, 4
)

func (p *splitter) halves(v *value) (low, high *value) {
	return p.field(v, dag.I64, 0), p.field(v, dag.I64, halfBits)
}

func (p *splitter) joined(low, high *value) *value {
	return fromWords(dag.I128, slices.Concat(p.words(low), p.words(high)))
}

func (p *splitter) widened(v *value) *value { return p.resize(dag.ZeroExtend, dag.I128, v) }

// expandWide returns the result of a scalar operation that gives an i128 or takes one first.
func (p *splitter) expandWide(op dag.Op, t dag.Type, args []*value) *value {
	switch a := args[0]; op {
	case dag.And, dag.Or, dag.Xor:
		return fromWords(t, p.bitwise(op, p.words(a), p.words(args[1])))
	case dag.Select, dag.Freeze:
		return fromWords(t, p.allSettled(p.words(p.wordByWord(op, t, args))))
	case dag.Truncate:
		return fromWords(t, p.words(a)[:wordCount(t)])
	case dag.ZeroExtend, dag.AnyExtend, dag.SignExtend:
		return p.extendWide(op, a)
	case dag.SignExtendInReg:
		return p.changeWidth(op, t, args)
	case dag.SetCC:
		return p.resize(dag.ZeroExtend, t, p.compareWide(a, p.Def(args[2].whole).Op, args[1]))
	case dag.Shl, dag.Srl, dag.Sra:
		return p.shiftWide(op, a, p.resize(dag.ZeroExtend, dag.I32, args[1]))
	case dag.RotL, dag.RotR, dag.FShl, dag.FShr:
		return p.funnelWide(op, args)
	case dag.Add, dag.Sub, dag.Mul, dag.MulHU, dag.MulHS:
		return p.longArithmetic(op, a, args[1])
	case dag.UDiv, dag.URem, dag.SDiv, dag.SRem:
		return p.divideWide(op, a, args[1])
	case dag.BSwap, dag.BitReverse, dag.CtPop, dag.CtLZ, dag.CtLZZeroUndef, dag.CtTZ, dag.CtTZZeroUndef:
		return p.scanWide(op, a)
	case dag.UIntToFP, dag.SIntToFP:
		return p.wideToFloat(op, t, a)
	case dag.FPToUInt, dag.FPToSInt:
		return p.floatToWide(op, p.convert(dag.F64, a))
	case dag.VSelect:
		return p.promote(op, t, args)
	}
	return p.limitWide(op, args[0], args[len(args)-1])
}

func (p *splitter) extendWide(op dag.Op, v *value) *value {
	words := p.allSettled(p.words(p.resize(op, dag.Int(max(v.t.Bits(), wordBits)), v)))
	if op == dag.SignExtend {
		return fromWords(dag.I128, p.signExtended(words, wideWords))
	}
	return fromWords(dag.I128, p.zeroExtended(words, wideWords))
}

func (p *splitter) compareWide(a *value, code dag.Op, b *value) *value {
	switch code {
	case dag.SetLT, dag.SetULT:
		return p.isLess(p.words(a), p.words(b), code == dag.SetLT)
	case dag.SetGT, dag.SetUGT:
		return p.isLess(p.words(b), p.words(a), code == dag.SetGT)
	case dag.SetLE, dag.SetULE, dag.SetGE, dag.SetUGE:
		return p.with(dag.Xor, p.compareWide(a, rewrite.Inverse(code, a.t), b), -1)
	}
	aLow, aHigh := p.halves(a)
	bLow, bHigh := p.halves(b)
	join := dag.And
	if code == dag.SetNE {
		join = dag.Or
	}
	return p.apply(join, p.compare(aLow, code, bLow), p.compare(aHigh, code, bHigh))
}

func (p *splitter) isNegative(v *value) *value {
	return p.compare(p.field(v, dag.I32, v.t.Bits()-wordBits), dag.SetLT, p.constant(dag.I32, 0))
}

func (p *splitter) negatedIf(condition, v *value) *value {
	return p.choose(condition, p.apply(dag.Sub, p.constant(v.t, 0), v), v)
}

// constantAmount returns the i32 amount of a shift or a rotation, if it is known.
func (p *splitter) constantAmount(amount *value) (by int, ok bool) {
	bits, ok := p.Constant(p.settled(p.whole(amount)))
	return int(bits & (wideBits - 1)), ok
}

func (p *splitter) shiftByConstant(op dag.Op, x long, by int) long {
	switch op {
	case dag.Shl:
		return p.window(slices.Concat(p.zeros(wideWords), x), wideBits-by, wideWords)
	case dag.Srl:
		return p.window(p.zeroExtended(x, 2*wideWords), by, wideWords)
	}
	return p.window(p.signExtended(x, 2*wideWords), by, wideWords)
}

func (p *splitter) shiftWide(op dag.Op, v, amount *value) *value {
	if by, ok := p.constantAmount(amount); ok {
		return fromWords(v.t, p.shiftByConstant(op, p.words(v), by))
	}
	// Bits move from the giver to the taker.
	taker, giver := p.halves(v)
	toward, away := dag.Srl, dag.Shl
	if op == dag.Shl {
		taker, giver, toward, away = giver, taker, away, toward
	}
	fill := p.constant(dag.I64, 0)
	if op == dag.Sra {
		fill = p.with(dag.Sra, giver, halfBits-1)
	}
	within := p.with(dag.And, amount, halfBits-1)
	// Shifting by one first lets an amount of zero work.
	passed := p.apply(away, p.with(away, giver, 1), p.with(dag.Xor, within, halfBits-1))
	taker, giver = p.apply(dag.Or, p.apply(toward, taker, within), passed), p.apply(op, giver, within)
	isFar := p.compare(amount, dag.SetUGE, p.constant(dag.I32, halfBits))
	taker, giver = p.choose(isFar, giver, taker), p.choose(isFar, fill, giver)
	if op == dag.Shl {
		return p.joined(giver, taker)
	}
	return p.joined(taker, giver)
}

func (p *splitter) funnelWide(op dag.Op, args []*value) *value {
	const top = wideBits - 1
	high, low, isLeft := args[0], args[len(args)-2], op == dag.RotL || op == dag.FShl
	amount := p.with(dag.And, p.resize(dag.ZeroExtend, dag.I32, args[len(args)-1]), top)
	if by, ok := p.constantAmount(amount); ok {
		if isLeft {
			by = wideBits - by
		}
		return fromWords(dag.I128, p.window(slices.Concat(p.words(low), p.words(high)), by, wideWords))
	}
	rest := p.with(dag.Xor, amount, top)
	if isLeft {
		return p.apply(dag.Or, p.apply(dag.Shl, high, amount), p.apply(dag.Srl, p.with(dag.Srl, low, 1), rest))
	}
	return p.apply(dag.Or, p.apply(dag.Srl, low, amount), p.apply(dag.Shl, p.with(dag.Shl, high, 1), rest))
}

func (p *splitter) longArithmetic(op dag.Op, a, b *value) *value {
	x, y := p.words(a), p.words(b)
	switch {
	case op == dag.Mul:
		return p.multiplied(product{x: x, y: y})
	case op == dag.MulHU || op == dag.MulHS:
		extended := p.zeroExtended
		if op == dag.MulHS {
			extended = p.signExtended
		}
		return fromWords(a.t, p.multiply(product{x: extended(x, 2*wideWords), y: extended(y, 2*wideWords)})[wideWords:])
	case op == dag.Add && a.openProduct != nil:
		return p.multiplied(a.openProduct.plus(y))
	case op == dag.Add && b.openProduct != nil:
		return p.multiplied(b.openProduct.plus(x))
	}
	return fromWords(a.t, p.wrapping(op, x, y))
}

func (p *splitter) multiplied(of product) *value {
	result := fromWords(dag.I128, p.multiply(of))
	if len(of.addends) < mostAddends {
		result.openProduct = &of
	}
	return result
}

// divideWide estimates the quotient in f64, a little too low, and then that of what is left. Each
// estimate is good to 49 bits, so after three the quotient is at most one too small.
func (p *splitter) divideWide(op dag.Op, a, b *value) *value {
	switch op {
	case dag.SDiv:
		signsDiffer := p.isNegative(p.apply(dag.Xor, a, b))
		return p.negatedIf(signsDiffer, p.apply(dag.UDiv, p.apply(dag.Abs, a), p.apply(dag.Abs, b)))
	case dag.SRem:
		return p.negatedIf(p.isNegative(a), p.apply(dag.URem, p.apply(dag.Abs, a), p.apply(dag.Abs, b)))
	}
	inverse := p.apply(dag.FDiv, p.float(dag.F64, 1-0x1p-50), p.compute(dag.UIntToFP, dag.F64, b))
	quotient, rest := p.constant(dag.I128, 0), a
	for range 3 {
		part := p.compute(dag.FPToUInt, dag.I128, p.apply(dag.FMul, p.compute(dag.UIntToFP, dag.F64, rest), inverse))
		quotient, rest = p.apply(dag.Add, quotient, part), p.apply(dag.Sub, rest, p.apply(dag.Mul, part, b))
	}
	isShort := p.compare(rest, dag.SetUGE, b)
	if op == dag.URem {
		return p.choose(isShort, p.apply(dag.Sub, rest, b), rest)
	}
	return p.apply(dag.Add, quotient, p.widened(isShort))
}

func (p *splitter) scanWide(op dag.Op, v *value) *value {
	first, second := p.halves(v)
	switch op {
	case dag.BSwap, dag.BitReverse:
		return p.joined(p.apply(op, second), p.apply(op, first))
	case dag.CtPop:
		return p.widened(p.apply(dag.Add, p.apply(op, first), p.apply(op, second)))
	case dag.CtLZ, dag.CtLZZeroUndef:
		op, first, second = dag.CtLZ, second, first
	default:
		op = dag.CtTZ
	}
	isEmpty := p.compare(first, dag.SetEQ, p.constant(dag.I64, 0))
	return p.widened(p.choose(isEmpty, p.with(dag.Add, p.apply(op, second), halfBits), p.apply(op, first)))
}

// wideToFloat converts the top 64 bits, with their last one set if any below is, so it rounds once.
func (p *splitter) wideToFloat(op dag.Op, t dag.Type, v *value) *value {
	if op == dag.SIntToFP {
		magnitude := p.compute(dag.UIntToFP, t, p.apply(dag.Abs, v))
		return p.choose(p.isNegative(v), p.apply(dag.FNeg, magnitude), magnitude)
	}
	_, high := p.halves(v)
	zeros := p.resize(dag.Truncate, dag.I32, p.apply(dag.CtLZ, high))
	below, top := p.halves(p.apply(dag.Shl, v, zeros))
	sticky := p.resize(dag.ZeroExtend, dag.I64, p.compare(below, dag.SetNE, p.constant(dag.I64, 0)))
	converted := p.compute(dag.UIntToFP, t, p.apply(dag.Or, top, sticky))
	return p.apply(dag.FLdexp, converted, p.apply(dag.Sub, p.constant(dag.I32, halfBits), zeros))
}

func (p *splitter) floatToWide(op dag.Op, v *value) *value {
	if op == dag.FPToSInt {
		return p.negatedIf(p.isNegative(v), p.floatToWide(dag.FPToUInt, p.apply(dag.FAbs, v)))
	}
	high := p.apply(dag.FTrunc, p.apply(dag.FMul, v, p.float(dag.F64, 0x1p-64)))
	low := p.apply(dag.FMA, high, p.float(dag.F64, -0x1p64), v)
	return p.joined(p.compute(op, dag.I64, low), p.compute(op, dag.I64, high))
}

// limitWide does the operations that choose between values by comparing them.
func (p *splitter) limitWide(op dag.Op, a, b *value) *value {
	pick := func(code dag.Op) *value { return p.choose(p.compare(a, code, b), a, b) }
	switch op {
	case dag.SMin:
		return pick(dag.SetLT)
	case dag.SMax:
		return pick(dag.SetGT)
	case dag.UMin:
		return pick(dag.SetULT)
	case dag.UMax:
		return pick(dag.SetUGT)
	case dag.Abs:
		return p.negatedIf(p.isNegative(a), a)
	case dag.AbdS:
		return p.negatedIf(p.compare(a, dag.SetLT, b), p.apply(dag.Sub, a, b))
	case dag.AbdU:
		return p.negatedIf(p.compare(a, dag.SetULT, b), p.apply(dag.Sub, a, b))
	case dag.UAddSat:
		return p.apply(dag.Add, p.apply(dag.UMin, a, p.with(dag.Xor, b, -1)), b)
	case dag.USubSat:
		return p.apply(dag.Sub, pick(dag.SetUGT), b)
	case dag.SAddSat:
		return p.saturateWide(p.apply(dag.Add, a, b), a, p.isNegative(b))
	case dag.SSubSat:
		return p.saturateWide(p.apply(dag.Sub, a, b), a, p.compare(b, dag.SetGT, p.constant(dag.I128, 0)))
	}
	p.Refuse("it has no form for i128")
	return a
}

// saturateWide limits a sum or a difference that has wrapped: one that is on the wrong side of its first operand.
func (p *splitter) saturateWide(result, first, shouldBeLess *value) *value {
	wrapped := p.apply(dag.Xor, p.compare(result, dag.SetLT, first), shouldBeLess)
	least := p.joined(p.constant(dag.I64, 0), p.constant(dag.I64, -1<<(halfBits-1)))
	return p.choose(wrapped, p.choose(shouldBeLess, least, p.with(dag.Xor, least, -1)), result)
}
