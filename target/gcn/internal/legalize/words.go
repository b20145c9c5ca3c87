package legalize

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/internal/knownbits"
)

// This file does arithmetic on long integers, and leaves out what a word of zeros or of sign bits makes needless.

// long is an integer as i32s, the lowest first.
type long = []dag.Value

const (
	signBit = wordBits - 1
	noCarry = dag.NoValue
)

func (p *splitter) word(n int64) dag.Value { return p.Int(dag.I32, n) }

func (p *splitter) zeros(count int) long { return slices.Repeat(long{p.word(0)}, count) }

func (p *splitter) is(word dag.Value, n int64) bool {
	bits, isConstant := p.Constant(word)
	return isConstant && int32(bits) == int32(n)
}

// settled returns a word as a constant if all its bits are known.
func (p *splitter) settled(word dag.Value) dag.Value {
	if known := knownbits.Of(p.Function, word, 0, nil); known.Zero|known.One == intbits.Low(wordBits) {
		return p.word(int64(known.One))
	}
	return word
}

func (p *splitter) allSettled(x long) (result long) {
	for _, word := range x {
		result = append(result, p.settled(word))
	}
	return result
}

// signOf returns a word of copies of another's sign bit.
func (p *splitter) signOf(word dag.Value) dag.Value {
	if p.isSignOf(word, word) {
		return word
	}
	return p.settled(p.onWord(dag.Sra, word, signBit))
}

func (p *splitter) isSignOf(sign, word dag.Value) bool {
	if bits, isConstant := p.Constant(word); isConstant {
		return p.is(sign, int64(int32(bits)>>signBit))
	}
	n := p.Def(sign)
	return n.Op == dag.Sra && p.is(p.Operand(n, 1), signBit) && (sign == word || p.Operand(n, 0) == word)
}

func (p *splitter) zeroExtended(x long, count int) long {
	return slices.Concat(x, p.zeros(count-len(x)))
}

func (p *splitter) signExtended(x long, count int) long {
	return slices.Concat(x, slices.Repeat(long{p.signOf(x[len(x)-1])}, count-len(x)))
}

func (p *splitter) withoutZeros(x long) long {
	for len(x) > 0 && p.is(x[len(x)-1], 0) {
		x = x[:len(x)-1]
	}
	return x
}

func (p *splitter) withoutSigns(x long) long {
	for len(x) > 1 && p.isSignOf(x[len(x)-1], x[len(x)-2]) {
		x = x[:len(x)-1]
	}
	return x
}

// bitwise does And, Or or Xor.
func (p *splitter) bitwise(op dag.Op, x, y long) (result long) {
	var neutral int64
	if op == dag.And {
		neutral = -1
	}
	for i := range x {
		switch {
		case p.is(x[i], neutral):
			result = append(result, y[i])
		case p.is(y[i], neutral):
			result = append(result, x[i])
		default:
			result = append(result, p.settled(p.Op(op, dag.I32, x[i], y[i])))
		}
	}
	return result
}

// window returns count words of x from a bit on.
func (p *splitter) window(x long, offset, count int) (result long) {
	x, offset = x[offset/wordBits:], offset%wordBits
	if offset == 0 {
		return x[:count:count]
	}
	for i := range count {
		result = append(result, p.settled(p.funnel(x[i+1], x[i], offset)))
	}
	return result
}

// funnel returns the word that starts within low and ends within high.
func (p *splitter) funnel(high, low dag.Value, offset int) dag.Value {
	switch {
	case p.is(high, 0):
		return p.onWord(dag.Srl, low, offset)
	case p.is(low, 0):
		return p.onWord(dag.Shl, high, wordBits-offset)
	case p.isSignOf(high, low) && high == low:
		return low
	case p.isSignOf(high, low):
		return p.onWord(dag.Sra, low, offset)
	}
	return p.Op(dag.FShr, dag.I32, high, low, p.word(int64(offset)))
}

func (p *splitter) twoResults(op dag.Op, types dag.Types, operands ...dag.Value) (first, second dag.Value) {
	id := p.Add(dag.Node{Op: op, Types: types}, 0, operands...)
	return id.Value(0), id.Value(1)
}

// chain does Add or Sub with a carry in and out. Either may be noCarry.
func (p *splitter) chain(op dag.Op, x, y long, carry dag.Value) (result long, carryOut dag.Value) {
	result = make(long, len(x))
	for i := range x {
		result[i], carry = p.link(op, x[i], y[i], carry)
	}
	return result, carry
}

func (p *splitter) link(op dag.Op, x, y, carry dag.Value) (result, carryOut dag.Value) {
	starting, carrying, types := dag.USubO, dag.USubOCarry, dag.Types{dag.I32, dag.I1}
	if op == dag.Add {
		starting, carrying = dag.UAddO, dag.UAddOCarry
		if p.is(x, 0) {
			x, y = y, x
		}
	}
	switch {
	case carry == noCarry && p.is(y, 0):
		return x, noCarry
	case carry == noCarry:
		return p.twoResults(starting, types, x, y)
	}
	result, carryOut = p.twoResults(carrying, types, x, y, carry)
	if op == dag.Add && p.is(x, 0) { // and so is y
		return result, noCarry
	}
	return result, carryOut
}

// wrapping does Add or Sub.
func (p *splitter) wrapping(op dag.Op, x, y long) long {
	result, _ := p.chain(op, x, y, noCarry)
	return result
}

func (p *splitter) boolean(carry dag.Value) *value {
	if carry == noCarry {
		return p.constant(dag.I1, 0)
	}
	return p.wrap(carry)
}

// product is x*y plus up to two addends, which long multiplication takes in almost for free. All have one length.
type product struct {
	x, y    long
	addends []long
}

const mostAddends = 2

func (of product) plus(addend long) product {
	return product{of.x, of.y, append(slices.Clip(of.addends), addend)}
}

// multiply returns as many words of a product as its factors have.
func (p *splitter) multiply(of product) long {
	count := len(of.x)
	if len(p.withoutSigns(of.x)) == 1 && len(p.withoutSigns(of.y)) == 1 {
		low, high := p.twoResults(dag.SMulLoHi, dag.Types{dag.I32, dag.I32}, of.x[0], of.y[0])
		return p.total(p.signExtended(long{low, high}, count), of.addends)
	}
	x, xExcess := p.asUnsigned(of.x, of.y)
	y, yExcess := p.asUnsigned(of.y, p.zeroExtended(x, count))
	var besideX, besideY long
	var rest []long
	for _, addend := range of.addends {
		switch short := p.withoutZeros(addend); {
		case len(besideX) == 0 && len(short) <= len(x):
			besideX = short
		case len(besideY) == 0 && len(short) <= len(y):
			besideY = short
		default:
			rest = append(rest, addend)
		}
	}
	result := p.multiplyRows(x, y, p.zeroExtended(besideX, count), p.zeroExtended(besideY, count))
	result = p.wrapping(dag.Sub, p.wrapping(dag.Sub, result, xExcess), yExcess)
	return p.total(result, rest)
}

func (p *splitter) total(sum long, addends []long) long {
	for _, addend := range addends {
		sum = p.wrapping(dag.Add, sum, addend)
	}
	return sum
}

// asUnsigned drops the words that only extend a factor, and returns by how much the product is then too large.
func (p *splitter) asUnsigned(factor, other long) (short, excess long) {
	short = p.withoutSigns(factor)
	if len(short) == len(factor) {
		return p.withoutZeros(factor), p.zeros(len(factor))
	}
	signs := factor[len(short):]
	return p.withoutZeros(short), slices.Concat(p.zeros(len(short)), p.bitwise(dag.And, signs, other))
}

// multiplyRows adds x*y and carries to sum, in place. Beyond the length of x, sum must have only zeros, and
// so must carries beyond that of y.
func (p *splitter) multiplyRows(x, y, sum, carries long) long {
	top := len(sum) - 1
	for row := range y {
		carry := carries[row]
		for column := range min(len(x), len(sum)-row) {
			if at := row + column; at < top {
				sum[at], carry = p.multiplyWords(x[column], y[row], sum[at], carry)
			} else {
				sum[at] = p.plus(p.lowProduct(x[column], y[row]), p.plus(sum[at], carry))
			}
		}
		if row+len(x) <= top {
			sum[row+len(x)] = carry
		}
	}
	return sum
}

// multiplyWords returns x*y + a + b, which always fits two words.
func (p *splitter) multiplyWords(x, y, a, b dag.Value) (low, high dag.Value) {
	sum := p.wrapping(dag.Add, long{a, p.word(0)}, long{b, p.word(0)})
	switch {
	case p.is(x, 0) || p.is(y, 0):
		return sum[0], sum[1]
	case p.is(a, 0) && p.is(b, 0):
		return p.twoResults(dag.UMulLoHi, dag.Types{dag.I32, dag.I32}, x, y)
	}
	addend := p.whole(fromWords(dag.I64, sum))
	both, _ := p.twoResults(p.ops.Lookup("AMDGPUISD::MAD_U64_U32"), dag.Types{dag.I64, dag.I1}, x, y, addend)
	words := p.wordsOfWhole(both)
	return words[0], words[1]
}

func (p *splitter) lowProduct(x, y dag.Value) dag.Value {
	return p.settled(p.Op(dag.Mul, dag.I32, x, y))
}

func (p *splitter) plus(x, y dag.Value) dag.Value {
	switch {
	case p.is(x, 0):
		return y
	case p.is(y, 0):
		return x
	}
	return p.Op(dag.Add, dag.I32, x, y)
}

// isLess compares by the borrow of a subtraction, unless so few words can decide that one compare takes them.
func (p *splitter) isLess(x, y long, isSigned bool) *value {
	for len(x) > 1 && (p.is(x[0], -1) || p.is(y[0], 0)) { // these borrow nothing
		x, y = x[1:], y[1:]
	}
	for len(x) > 1 && x[len(x)-1] == y[len(y)-1] {
		x, y, isSigned = x[:len(x)-1], y[:len(y)-1], false
	}
	count := max(len(p.withoutSigns(x)), len(p.withoutSigns(y))) // extending the sign keeps both orders
	x, y = x[:count], y[:count]
	if count <= halfWords {
		code, t := dag.SetULT, dag.Int(count*wordBits)
		if isSigned {
			code = dag.SetLT
		}
		return p.compare(fromWords(t, x), code, fromWords(t, y))
	}
	if isSigned { // flipping the sign bits makes the signed order the unsigned one
		least := append(p.zeros(count-1), p.word(-1<<signBit))
		x, y = p.bitwise(dag.Xor, x, least), p.bitwise(dag.Xor, y, least)
	}
	_, borrow := p.chain(dag.Sub, x, y, noCarry)
	return p.boolean(borrow)
}
