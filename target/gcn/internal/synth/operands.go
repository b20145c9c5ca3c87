package synth

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
)

var (
	v2i32 = dag.Vector(dag.I32, 2)
	v2i16 = dag.Vector(dag.I16, 2)
)

func floatOfWidth(bits int) dag.Type {
	return map[int]dag.Type{16: dag.F16, 32: dag.F32, 64: dag.F64}[bits]
}

// input returns a value that nothing is known about: one from outside, or one that is already there.
func (w *writer) input(t dag.Type) value {
	if w.chance(w.reuse) {
		values := slices.DeleteFunc(slices.Clone(w.known), func(v value) bool { return v.t != t })
		registers := slices.DeleteFunc(slices.Clone(w.live), func(r register) bool { return r.t != t })
		switch {
		case len(registers) > 0 && (len(values) == 0 || w.chance(30)):
			return w.read(pick(w, registers...))
		case len(values) > 0:
			return pick(w, values...)
		}
	}
	v := w.fresh(t, w.chance(w.divergence))
	w.known = append(w.known, v)
	return v
}

// fresh returns a new value from outside.
func (w *writer) fresh(t dag.Type, divergent bool) value {
	if t == dag.I1 && w.chance(70) {
		return w.op("setcc", t, w.fresh(dag.I32, divergent), w.fresh(dag.I32, false), w.conditionCode("setult"))
	}
	r := w.newRegister(t, divergent)
	if !divergent && w.divergence > 0 && t.Bits() == 32 && w.chance(15) {
		w.setClass(r, "vgpr_32") // uniform, yet not in a scalar register
	}
	return w.read(r)
}

// simple returns an input or, now and then, a constant.
func (w *writer) simple(t dag.Type) value {
	if w.chance(15) {
		return w.constant(t)
	}
	return w.input(t)
}

func (w *writer) vector(t dag.Type, element func(i int) value) value {
	parts := make([]value, t.Lanes())
	for i := range parts {
		parts[i] = element(i)
	}
	return w.op("BUILD_VECTOR", t, parts...)
}

func (w *writer) cast(t dag.Type, v value) value {
	if v.t == t {
		return v
	}
	return w.op("bitcast", t, v)
}

// shaped returns a value in one of the forms that a hook may look through, up to depth forms deep.
func (w *writer) shaped(t dag.Type, depth int) value {
	switch {
	case depth == 0 || w.chance(20) || t != dag.I1 && floatOfWidth(t.Elem().Bits()) == dag.NoType:
		return w.simple(t)
	case t.IsVector() && t.Lanes() == 2 && t.Bits() <= 64:
		return w.shapedPair(t, depth-1)
	case t.IsVector():
		return w.shapedTuple(t)
	case t.Bits() == 16 && w.chance(35):
		return w.half(t, w.likelyShared(pick(w, dag.I32, v2i16)), w.IntN(2))
	case t.IsFloat():
		return w.shapedFloat(t, depth-1)
	case t == dag.I1:
		return w.op(pick(w, "xor", "and", "or"), t, w.input(t), w.simple(t))
	}
	return w.shapedInteger(t, depth-1)
}

// likelyShared returns an input that is most often one in use already, so that two halves may be of one word.
func (w *writer) likelyShared(t dag.Type) value {
	defer func(reuse int) { w.reuse = reuse }(w.reuse)
	w.reuse = 75
	return w.input(t)
}

// half returns the low or the high half of a word, or an element of a pair.
func (w *writer) half(t dag.Type, whole value, index int) value {
	if t.Bits() != 16 || whole.t.IsVector() && !w.lowered && w.chance(50) {
		return w.op("extract_vector_elt", t, w.cast(dag.Vector(t, 2), whole), word(int64(index)))
	}
	if whole = w.cast(dag.I32, whole); index == 1 {
		whole = w.op("srl", dag.I32, whole, word(pick[int64](w, 16, 16, 16, 16, 8, 15, 17)))
	}
	return w.cast(t, w.op("truncate", dag.I16, whole))
}

func (w *writer) shapedFloat(t dag.Type, depth int) value {
	inner := func() value { return w.shaped(t, depth) }
	if t == dag.BF16 {
		return w.cast(t, w.shaped(dag.I16, depth))
	}
	switch kind := w.IntN(12); {
	case kind < 3:
		return w.op("fneg", t, inner())
	case kind < 5:
		return w.op("fabs", t, inner())
	case kind < 8 && t == dag.F32 && w.isLegal(dag.F16):
		return w.op("fp_extend", t, w.shaped(dag.F16, depth+1))
	case kind < 6:
		return w.op("fneg", t, w.op("fabs", t, inner()))
	case kind < 9:
		return w.op(pick(w, "fadd", "fmul", "fminnum_ieee", "fmaxnum", "fcopysign"), t, inner(), w.simple(t))
	case kind < 10:
		return w.op("fcanonicalize", t, inner())
	}
	return w.cast(t, w.signMask(dag.Int(t.Bits()), depth))
}

// signMask returns an integer operation that changes only a sign bit, or nearly so.
func (w *writer) signMask(t dag.Type, depth int) value {
	sign := int64(1) << (pick(w, t.Bits(), t.Bits(), t.Bits(), 16) - 1)
	return w.op(pick(w, "and", "or", "xor"), t, w.shaped(t, depth), number(t, pick(w, sign, sign-1)))
}

func (w *writer) shapedInteger(t dag.Type, depth int) value {
	inner, width := func() value { return w.shaped(t, depth) }, t.Bits()
	amount := func() value { // of a shift
		return number(dag.Int(min(width, 32)), int64(pick(w, 8, 16, 24, w.IntN(width))%width))
	}
	switch kind := w.IntN(12); {
	case kind < 1:
		return w.op("and", t, inner(), number(t, pick[int64](w, 7, 15, 31, 63, 0xff, 30, 0xffff)))
	case kind < 2:
		return w.op(pick(w, "and", "or", "xor", "add"), t, inner(), w.constant(t))
	case kind < 3:
		return w.op(pick(w, "add", "or"), t,
			w.op("and", t, w.input(t), number(t, pick[int64](w, 1, 2, 6))), number(t, pick[int64](w, 1, 1, 2, -1)))
	case kind < 4:
		return w.op(pick(w, "srl", "srl", "shl", "sra"), t, inner(), amount())
	case kind < 5:
		return w.signMask(t, depth)
	case kind < 6:
		return w.cast(t, w.shaped(floatOfWidth(width), depth+1))
	case kind < 9 && width == 64:
		return w.oneOf(
			func() value { return w.op(pick(w, "zero_extend", "sign_extend"), t, w.input(dag.I32)) },
			func() value { return w.op("build_pair", t, w.simple(dag.I32), w.simple(dag.I32)) },
			func() value { return w.cast(t, w.shapedPair(v2i32, depth)) })
	case kind < 10 && width < 64:
		return w.op(pick(w, "add", "sub", "mul", "smin", "smax", "umin", "umax"), t, inner(), w.simple(t))
	}
	return w.op(pick(w, "and", "or", "xor", "add"), t, inner(), w.input(t))
}

// shapedPair returns a packed value whose halves may come from one register, with or without signs.
func (w *writer) shapedPair(t dag.Type, depth int) value {
	element := t.Elem()
	signed := element.IsFloat() && element != dag.BF16
	maybeNegated := func(v value) value {
		if signed && w.chance(35) {
			return w.op("fneg", element, v)
		}
		return v
	}
	switch kind := w.IntN(10); {
	case kind < 2 && signed:
		return w.op(pick(w, "fneg", "fneg", "fabs"), t, w.shaped(t, depth))
	case kind < 5:
		whole := w.input(t)
		return w.vector(t, func(int) value { return maybeNegated(w.half(element, whole, w.IntN(2))) })
	case kind < 6:
		part := w.simple(element)
		return w.vector(t, func(int) value { return maybeNegated(part) })
	case kind < 7 && (!w.lowered || t.Bits() == 64):
		lane := func() int8 { return pick[int8](w, 0, 1, 0, 1, 2, 3, -1) }
		shuffle, a, b := w.shuffle(lane(), lane()), w.input(t), w.input(t)
		return w.add(shuffle, []dag.Type{t}, a.divergent || b.divergent, a, b)[0]
	case kind < 8:
		return w.constant(t)
	}
	return w.vector(t, func(int) value { return w.shaped(element, depth) })
}

// shapedTuple returns a long vector: a constant, or one with the same sign change on each part.
func (w *writer) shapedTuple(t dag.Type) value {
	if w.chance(40) || t.Elem() != dag.F32 && t.Elem() != dag.F16 {
		return w.constant(t)
	}
	part, op, count := t.Elem(), pick(w, "fneg", "fabs"), t.Bits()/32
	if part == dag.F16 {
		part = dag.Vector(part, 2)
	}
	words, spared := dag.Vector(dag.F32, count), w.IntN(4*count)
	whole := w.input(words)
	return w.cast(t, w.vector(words, func(i int) value {
		v := w.op("extract_vector_elt", dag.F32, whole, word(int64(i)))
		if i == spared {
			return v
		}
		return w.cast(dag.F32, w.op(op, part, w.cast(part, v)))
	}))
}
