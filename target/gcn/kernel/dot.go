package kernel

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
)

// Dot returns sum plus the products of the elements of two vectors. Each element is first widened to
// sum's type by extension, which is dag.SignExtend, dag.ZeroExtend or dag.FPExtend. Floats are added in
// order, with one rounding each, unless [Builder.SetFastMath] has allowed dag.AllowContract.
func (b *Builder) Dot(extension dag.Op, x, y, sum Value) Value {
	isExtension := extension == dag.SignExtend || extension == dag.ZeroExtend || extension == dag.FPExtend
	if !b.numbers(x, y, sum) || !b.require(isExtension, "the operation must be an extension", x, y, sum) ||
		!b.require(x.Type().IsVector() && x.hasTypeOf(y) && !sum.Type().IsVector(),
			"it takes two vectors of one type, and a scalar", x, y, sum) {
		return Value{}
	}
	lane := 0
	if op := b.pairDot(extension, x.Type().Elem(), sum.Type()); op != dag.NoOp {
		pair := func(v Value) dag.Value {
			return b.Vector(b.Extract(v, b.I32(int64(lane))), b.Extract(v, b.I32(int64(lane+1)))).v
		}
		for ; lane+2 <= x.Type().Lanes(); lane += 2 {
			sum.v = b.pure(op, sum.Type(), 0, pair(x), pair(y), sum.v, b.immediate(dag.I1, 0))
		}
	}
	element := func(v Value) Value { return b.Convert(extension, sum.Type(), b.Extract(v, b.I32(int64(lane)))) }
	for ; lane < x.Type().Lanes(); lane++ {
		if sum.Type().IsFloat() {
			sum = b.Op(dag.FMA, element(x), element(y), sum)
		} else {
			sum = b.Add(sum, b.Mul(element(x), element(y)))
		}
	}
	return sum
}

// pairDot returns the operation that adds two products of 16-bit elements, or NoOp.
func (b *Builder) pairDot(extension dag.Op, elem, sum dag.Type) dag.Op {
	switch isInteger := elem == dag.I16 && sum == dag.I32 && b.has("dot2-insts"); {
	case isInteger && extension == dag.SignExtend:
		return b.g.Ops.Lookup("llvm.amdgcn.sdot2")
	case isInteger && extension == dag.ZeroExtend:
		return b.g.Ops.Lookup("llvm.amdgcn.udot2")
	case extension == dag.FPExtend && elem == dag.F16 && sum == dag.F32 &&
		b.floatFlags&dag.AllowContract != 0 && b.has("dot10-insts"):
		return b.g.Ops.Lookup("AMDGPUISD::FDOT2")
	}
	return dag.NoOp
}

// The rest of this file finds sums of four products of bytes, however they were written, and gives
// them to the instruction that does them at once.

const bytesPerWord = 4

// byteSource says where an i32 that is an extended byte comes from.
type byteSource struct {
	// whole is a word or a vector of bytes. For a load it is the address, less its constant part.
	whole    dag.Value
	load     dag.Value // NoValue unless it is one
	position int64
	isSigned bool
}

// follows reports whether s is the byte that lies distance after first.
func (s byteSource) follows(first byteSource, distance int64) bool {
	return s.whole == first.whole && s.isSigned == first.isSigned && s.position == first.position+distance &&
		(s.load == dag.NoValue) == (first.load == dag.NoValue)
}

func (b *Builder) byteOf(v dag.Value) (s byteSource, ok bool) {
	const top = wordBits - 8
	n := b.g.Def(v)
	inWord := func(word dag.Value, isSigned bool) (byteSource, bool) {
		for _, op := range [...]dag.Op{dag.Srl, dag.Sra} {
			if whole, shift, ok := b.constantOperand(word, op); ok && shift%8 == 0 && uint64(shift) <= top {
				return byteSource{whole, dag.NoValue, shift / 8, isSigned}, true
			}
		}
		return byteSource{word, dag.NoValue, 0, isSigned}, true
	}
	switch operand, constant, hasConstant := b.constantOperand(v, n.Op); {
	case n.Op == dag.SignExtend || n.Op == dag.ZeroExtend:
		narrow := b.g.Def(operand)
		if narrow.Op == dag.Truncate && narrow.Types[0] == dag.I8 && b.g.Type(b.g.Operand(narrow, 0)) == dag.I32 {
			return inWord(b.g.Operand(narrow, 0), n.Op == dag.SignExtend)
		}
		s, ok = b.narrowByte(operand)
		s.isSigned = n.Op == dag.SignExtend
		return s, ok
	case hasConstant && n.Op == dag.And && constant == 0xff:
		return inWord(operand, false)
	case hasConstant && (n.Op == dag.Srl || n.Op == dag.Sra) && constant == top:
		if whole, shift, ok := b.constantOperand(operand, dag.Shl); ok && shift%8 == 0 && uint64(shift) <= top {
			return byteSource{whole, dag.NoValue, (top - shift) / 8, n.Op == dag.Sra}, true
		}
		return inWord(v, n.Op == dag.Sra)
	}
	return s, false
}

// narrowByte returns the source of an i8 that is an element of a vector, or a load that could be made here.
func (b *Builder) narrowByte(v dag.Value) (s byteSource, ok bool) {
	n := b.g.Def(v)
	if n.Types[0] != dag.I8 {
		return s, false
	}
	if vector, lane, ok := b.constantOperand(v, dag.ExtractElement); ok {
		_, isWords := wordsOf(b.g.Type(vector))
		return byteSource{whole: vector, load: dag.NoValue, position: lane}, isWords
	}
	if n.Op != dag.Load || b.isMarked(v, effect) || !b.isAvailable(v) || !b.has("unaligned-access-mode") {
		return s, false
	}
	s = byteSource{whole: b.g.Operand(n, 0), load: v}
	if base, offset, ok := b.constantOperand(s.whole, dag.Add); ok {
		s.whole, s.position = base, offset
	}
	return s, b.g.MemOperand(n).Space == spaces[Global].number
}

// wordAt returns the word whose first byte is s.
func (b *Builder) wordAt(s byteSource) dag.Value {
	switch t := b.g.Type(s.whole); {
	case s.load != dag.NoValue:
		m := *b.g.MemOperand(b.g.Def(s.load))
		m.Type, m.Bits = dag.I32, wordBits
		return b.shareLoad(dag.Load, dag.I32, m, b.g.Operand(b.g.Def(s.load), 0))
	case t.Bits() == wordBits:
		return b.convert(dag.Bitcast, dag.I32, s.whole)
	default:
		words, _ := wordsOf(t)
		return b.extract(b.convert(dag.Bitcast, words, s.whole), b.constant(dag.I32, s.position/bytesPerWord))
	}
}

// mostTerms is how many fuseDot can find, in two sums that it looks three levels into.
const mostTerms = 2 << (bytesPerWord - 1)

// term is a part of a sum, and its factors if it is a product of bytes.
type term struct {
	value     dag.Value
	isProduct bool
	x, y      byteSource
}

func (b *Builder) appendTerms(terms []term, v dag.Value, depth int) []term {
	n := b.g.Def(v)
	t := term{value: v}
	switch {
	case n.Op == dag.Add && depth > 0:
		return b.appendTerms(b.appendTerms(terms, b.g.Operand(n, 0), depth-1), b.g.Operand(n, 1), depth-1)
	case n.Op == dag.Mul:
		var xIsByte, yIsByte bool
		t.x, xIsByte = b.byteOf(b.g.Operand(n, 0))
		t.y, yIsByte = b.byteOf(b.g.Operand(n, 1))
		t.isProduct = xIsByte && yIsByte
	}
	return append(terms, t)
}

// mayEndDot reports whether an operand of a sum is a product of bytes, or a sum that ends with one.
func (b *Builder) mayEndDot(v dag.Value) bool {
	if n := b.g.Def(v); n.Op == dag.Add {
		v = b.g.Operand(n, 1)
	}
	if n := b.g.Def(v); n.Op == dag.Mul {
		_, isByte := b.byteOf(b.g.Operand(n, 0))
		return isByte
	}
	return false
}

// fuseDot returns the sum of two i32s by way of a dot product, or NoValue if it holds none.
func (b *Builder) fuseDot(x, y dag.Value) dag.Value {
	if !b.mayEndDot(x) && !b.mayEndDot(y) {
		return dag.NoValue
	}
	var room, roomForRest [mostTerms]term
	terms := b.appendTerms(b.appendTerms(room[:0], x, bytesPerWord-1), y, bytesPerWord-1)
	for _, first := range terms {
		startsWord := func(s byteSource) bool { return s.load != dag.NoValue || s.position%bytesPerWord == 0 }
		if !first.isProduct || !startsWord(first.x) || !startsWord(first.y) {
			continue
		}
		rest, ok := withoutRun(append(roomForRest[:0], terms...), first)
		op, hasSigns := b.byteDot(first.x.isSigned, first.y.isSigned)
		if !ok || op == dag.NoOp {
			continue
		}
		sum := b.constant(dag.I32, 0)
		for _, t := range rest {
			sum = b.arithmetic(dag.Add, 0, sum, t.value)
		}
		left, right, clamp := b.wordAt(first.x), b.wordAt(first.y), b.immediate(dag.I1, 0)
		if hasSigns {
			return b.pure(op, dag.I32, 0, b.signOf(first.x), left, b.signOf(first.y), right, sum, clamp)
		}
		return b.pure(op, dag.I32, 0, left, right, sum, clamp)
	}
	return dag.NoValue
}

// withoutRun deletes first and the products of the next three bytes from some terms, if all are there.
func withoutRun(rest []term, first term) (_ []term, ok bool) {
	for distance := range int64(bytesPerWord) {
		at := slices.IndexFunc(rest, func(t term) bool {
			inOrder := t.x.follows(first.x, distance) && t.y.follows(first.y, distance)
			return t.isProduct && (inOrder || t.y.follows(first.x, distance) && t.x.follows(first.y, distance))
		})
		if at < 0 {
			return nil, false
		}
		rest = slices.Delete(rest, at, at+1)
	}
	return rest, true
}

func (b *Builder) signOf(s byteSource) dag.Value {
	if s.isSigned {
		return b.immediate(dag.I1, -1)
	}
	return b.immediate(dag.I1, 0)
}

// byteDot returns the operation that adds four products of bytes, or NoOp. hasSigns says that it is
// told which words are signed.
func (b *Builder) byteDot(xIsSigned, yIsSigned bool) (op dag.Op, hasSigns bool) {
	switch {
	case !xIsSigned && !yIsSigned && b.has("dot7-insts"):
		return b.g.Ops.Lookup("llvm.amdgcn.udot4"), false
	case xIsSigned && yIsSigned && b.has("dot1-insts"):
		return b.g.Ops.Lookup("llvm.amdgcn.sdot4"), false
	case b.has("dot8-insts"):
		return b.g.Ops.Lookup("llvm.amdgcn.sudot4"), true
	}
	return dag.NoOp, false
}
