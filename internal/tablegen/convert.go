package tablegen

// convert returns v as a value of type typ, or nil if that cannot be done now.
func (ev *evaluator) convert(v Value, typ *valueType) Value {
	switch v := v.(type) {
	case Unset:
		return v
	case *List:
		return ev.convertList(v, typ)
	case Int:
		switch {
		case typ.kind == kindBit && (v == 0 || v == 1):
			return Bit(v == 1)
		case typ.kind == kindBits && fitsBits(int64(v), typ.width):
			return ev.constantBits(bitsKey{value: int64(v), width: typ.width})
		}
	case *Bits:
		if typ.kind == kindBit && len(v.Elems) == 1 {
			return v.Elems[0]
		}
	}
	from := v.typeOf()
	switch {
	case from.isA(typ):
		return v
	case from.kind == kindBit && typ.kind == kindBits && typ.width == 1:
		return ev.newBits([]Value{v})
	case typ.kind == kindInt:
		if n, ok := AsInt(v); ok {
			return Int(n)
		}
	}
	return nil
}

// fitsBits reports whether n fits width bits as a signed or an unsigned number.
func fitsBits(n int64, width int) bool {
	return width >= 64 || n>>width == 0 || width > 0 && n>>(width-1) == -1
}

func (ev *evaluator) convertList(list *List, typ *valueType) Value {
	if typ.kind != kindList {
		return nil
	}
	if list.typ.equals(typ) {
		return list
	}
	ev.spend(len(list.Elems))
	failed := false
	elems, changed := mapValues(list.Elems, func(elem Value) Value {
		converted := ev.convert(elem, typ.elem)
		failed = failed || converted == nil
		return converted
	})
	switch {
	case failed:
		return nil
	case changed:
		return ev.newList(typ, elems)
	}
	return list
}

// mapValues applies f to each value. It allocates only if one of them changes.
func mapValues(values []Value, f func(Value) Value) (mapped []Value, changed bool) {
	mapped = values
	for i, old := range values {
		v := f(old)
		if !changed {
			if v == old {
				continue
			}
			mapped, changed = make([]Value, len(values)), true
			copy(mapped, values[:i])
		}
		mapped[i] = v
	}
	return mapped, changed
}

// coerce is convert, except that it puts off a conversion that may succeed
// once v is known. It returns nil if the types do not allow one.
func (ev *evaluator) coerce(at location, v Value, typ *valueType) Value {
	from := v.typeOf()
	if from.isA(typ) {
		return v
	}
	if converted := ev.convert(v, typ); converted != nil {
		return converted
	}
	if !from.convertsTo(typ) {
		return nil
	}
	return ev.newOperation(&operator{code: opCast, at: at, typ: typ}, v, nil, nil)
}

// storable coerces v for a field of type typ, or returns nil. A bits field
// always holds separate bits, so that a let can replace some of them.
func (ev *evaluator) storable(at location, v Value, typ *valueType) Value {
	v = ev.coerce(at, v, typ)
	if v == nil || typ.kind != kindBits {
		return v
	}
	switch v.(type) {
	case *Bits:
		return v
	case Unset:
		return ev.constantBits(bitsKey{width: typ.width, unset: true})
	}
	elems := make([]Value, typ.width)
	for i := range elems {
		elems[i] = ev.bitOf(v, i)
	}
	return ev.newBits(elems)
}

// bitsKey identifies Bits that hold a number, or that are all unset.
type bitsKey struct {
	value int64
	width int
	unset bool
}

func (ev *evaluator) constantBits(key bitsKey) *Bits {
	bits := ev.bitsCache[key]
	if bits == nil {
		var whole Value = Int(key.value)
		if key.unset {
			whole = Unset{}
		}
		elems := make([]Value, key.width)
		for i := range elems {
			elems[i] = ev.bitOf(whole, i)
		}
		bits = ev.newBits(elems)
		ev.bitsCache[key] = bits
	}
	return bits
}

// bitOf returns bit i of v.
func (ev *evaluator) bitOf(v Value, i int) Value {
	switch v := v.(type) {
	case Unset, Bit:
		return v
	case Int:
		return Bit(uint64(v)>>i&1 != 0)
	case *Bits:
		if i < len(v.Elems) {
			return v.Elems[i]
		}
	}
	if v.typeOf().kind == kindBit {
		return v
	}
	if isConcrete(v) {
		ev.failf(ev.statement, "%s has no bit %d", describe(v), i)
	}
	ref := &bitRef{of: v, index: i}
	ev.include(&ref.summary, v)
	// The bits of one expression share it, so it is not counted for each.
	ref.size /= uint32(max(v.typeOf().width, 1))
	return ref
}
