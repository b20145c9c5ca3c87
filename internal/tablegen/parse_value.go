package tablegen

import "slices"

// nameMode says what an identifier that is not a local variable means.
type nameMode bool

const (
	asGlobal nameMode = false // a def or a global variable
	asName   nameMode = true  // itself, as in a record name or after a paste
)

// parseValue reads a value. The type that the context wants, if not nil, gives
// an empty list its type; checking the result is the caller's job.
func (p *parser) parseValue(want *valueType) Value { return p.parseSuffixed(want, asGlobal) }

// target is the field or template argument whose value is being read.
type target struct{ role, name string }

// prefix returns the start of a message about the target's value.
func (t target) prefix() string {
	if t.name == "" {
		return ""
	}
	return "in " + t.role + " '" + t.name + "': "
}

func (p *parser) parseValueOf(t target, want *valueType) Value {
	outer := p.target
	p.target = t
	v := p.parseValue(want)
	p.target = outer
	return v
}

// build applies an operator that has just been read.
func (p *parser) build(op *operator, x, y, z Value) Value {
	return p.apply(site{rec: p.record}, op, x, y, z)
}

func (p *parser) parseSuffixed(want *valueType, mode nameMode) Value {
	p.descend()
	v := p.parseSimpleValue(want, mode)
	for {
		at := p.tok.at
		switch {
		case mode == asGlobal && p.accept('{'):
			v = p.selectBits(at, v, p.parseBitPositions('}'))
		case p.accept('['):
			v = p.parseSlice(at, v)
		case p.accept('.'):
			v = p.parseFieldAccess(v)
		case p.accept('#'):
			v = p.parsePaste(at, v, want)
		default:
			p.ascend()
			return v
		}
	}
}

func (p *parser) parseSimpleValue(want *valueType, mode nameMode) Value {
	var v Value
	switch p.tok.kind {
	case tokIdent:
		if p.peek() == '<' {
			return p.instantiate(p.parseClassCall())
		}
		v = p.meaningOf(p.tok.sym, mode)
	case tokInt:
		v = Int(p.tok.number)
	case tokTrue, tokFalse:
		v = truth(p.tok.kind == tokTrue)
	case tokBinary:
		width := len(p.tok.source) - len("0b")
		p.checkWidth(p.tok.at, int64(width))
		v = p.constantBits(bitsKey{value: p.tok.number, width: width})
	case tokString:
		text := p.tok.text
		for p.peek() == tokString {
			p.advance()
			p.reserveString(p.tok.at, len(text)+len(p.tok.text))
			text += p.tok.text
		}
		v = String(text)
	case tokCode:
		v = Code(p.tok.text)
	case '?':
		v = Unset{}
	case '{':
		return p.parseBitsLiteral()
	case '[':
		return p.parseListLiteral(want)
	case '(':
		return p.parseDagLiteral()
	case tokBang:
		return p.parseBang(want)
	default:
		p.failExpected("a value")
	}
	p.advance()
	return v
}

func (p *parser) meaningOf(name *symbol, mode nameMode) Value {
	if v := p.lookupLocal(name); v != nil {
		return v
	}
	if mode == asName {
		return String(name.name)
	}
	if v := p.global(name.name); v != nil {
		return v
	}
	if def := p.record; def != nil && !def.isClass() && p.multiclass == nil && def.name == String(name.name) {
		// A def may name itself; the cast finds it once it is complete.
		return p.newOperation(&operator{code: opCast, at: p.tok.at, typ: def.typeOf()}, def.name, nil, nil)
	}
	if p.records.classByName.get(name.name) != nil {
		p.failf(p.tok.at, "'%s' is a class, not a value; write %[1]s<...> for an instance", name.name)
	}
	p.failf(p.tok.at, "'%s' is not defined%s", name.name, nearest(name.name, p.valueNames()))
	return nil
}

// parseValues reads values up to end. In a list, a comma may follow the last.
func (p *parser) parseValues(want *valueType, end tokenKind) []Value {
	var values []Value
	for more := p.tok.kind != end; more; more = p.accept(',') && p.tok.kind != ']' {
		values = append(values, p.parseValue(want))
	}
	p.expect(end, "or ',' after an element")
	return values
}

func (p *parser) parseBitsLiteral() Value {
	at := p.tok.at
	p.advance()
	var elems []Value
	for _, v := range slices.Backward(p.parseValues(nil, '}')) {
		_, isLiteral := v.(*Bits)
		_, isVariable := v.(*variable)
		if typ := v.typeOf(); typ.kind == kindBits && (isLiteral || isVariable) {
			p.checkWidth(at, int64(len(elems)+typ.width))
			for i := range typ.width {
				elems = append(elems, p.bitOf(v, i))
			}
		} else if bit := p.coerce(at, v, bitType); bit != nil {
			elems = append(elems, bit)
		} else {
			p.failf(at, "an element of a bits value must have type 'bit', found %s", describe(v))
		}
	}
	return p.newBits(elems)
}

func (p *parser) parseListLiteral(want *valueType) Value {
	at := p.tok.at
	p.advance()
	var wantElem *valueType
	if want != nil {
		wantElem = want.elem
	}
	elems := p.parseValues(wantElem, ']')
	elemType := unsetType
	for _, elem := range elems {
		common := commonType(elemType, elem.typeOf())
		if common == nil {
			p.failf(at, "a list of '%s' cannot also hold %s", elemType, describe(elem))
		}
		elemType = common
	}
	if p.tok.kind == '<' {
		stated := p.parseTypeArgument()
		if elemType != unsetType && !elemType.convertsTo(stated) {
			p.failf(at, "the elements of this list have type '%s', not '%s'", elemType, stated)
		}
		elemType = stated
	}
	switch {
	case elemType == wantElem || elemType == unsetType && wantElem != nil:
		return p.newList(want, elems)
	case wantElem != nil && !elemType.convertsTo(wantElem):
		p.failf(at, "%sexpected a list of type '%s', found one of type '%s'", p.target.prefix(), want, listOf(elemType))
	case elemType == unsetType && want != nil:
		p.failf(at, "%sexpected a value of type '%s', found a list", p.target.prefix(), want)
	case elemType == unsetType:
		p.failf(at, "the type of this list is unknown; write it as [...]<type>")
	}
	return p.newList(listOf(elemType), elems)
}

func (p *parser) parseDagLiteral() Value {
	p.advance()
	if code, isBang := bangOperators()[p.tok.source]; p.tok.kind != tokIdent && p.tok.kind != '?' &&
		(!isBang || code != opCast && code != opGetDagOp) {
		p.failExpected("the operator of a dag")
	}
	op, opName := p.parseDagOperand()
	var args []Value
	var names []string
	for more := p.tok.kind != ')'; more; more = p.accept(',') {
		arg, name := p.parseDagOperand()
		args, names = append(args, arg), append(names, name)
	}
	p.expect(')', "or ',' after an argument of a dag")
	return p.newDag(op, opName, args, names)
}

// parseDagOperand reads value, value:$name or $name.
func (p *parser) parseDagOperand() (v Value, name string) {
	v = Unset{}
	if p.tok.kind != tokDagName {
		v = p.parseValue(nil)
		if !p.accept(':') {
			return v, ""
		}
		if p.tok.kind != tokDagName {
			p.failExpected("a $name after ':'")
		}
	}
	name = p.tok.text
	p.advance()
	return v, name
}

func (p *parser) parseFieldAccess(v Value) Value {
	name, at := p.parseIdentifier("a field name after '.'")
	var typ *valueType
	if def, ok := v.(*Record); ok {
		typ = def.fieldType(name.name)
	} else {
		typ = v.typeOf().fieldType(name.name)
	}
	if typ == nil {
		p.failf(at, "%s has no field '%s'", describe(v), name.name)
	}
	return p.build(&operator{code: opField, at: at, typ: typ, field: name.name}, v, nil, nil)
}

func (p *parser) parsePaste(at location, left Value, want *valueType) Value {
	if typ := left.typeOf(); typ.kind == kindList {
		if p.atRecordBody() {
			return left
		}
		right := p.parseValue(want)
		if commonType(typ, right.typeOf()) == nil {
			p.failf(at, "cannot paste %s to a list of type '%s'", describe(right), typ)
		}
		return p.build(&operator{code: opListConcat, at: at, typ: typ}, left, right, nil)
	}
	left = p.pastedText(at, left)
	if p.atRecordBody() {
		return p.concatenate(at, left, String(""))
	}
	return p.concatenate(at, left, p.pastedText(at, p.parseSuffixed(nil, asName)))
}

func (p *parser) pastedText(at location, v Value) Value {
	switch v.typeOf().kind {
	case kindString:
		return v
	case kindUnset:
		p.failf(at, "cannot paste '?'")
	}
	return p.build(&operator{code: opCast, at: at, typ: stringType}, v, nil, nil)
}

func (p *parser) concatenate(at location, left, right Value) Value {
	return p.build(&operator{code: opStrConcat, at: at, typ: stringType}, left, right, nil)
}

// parseRangeEnd reads what follows the start of a range, and returns nil if
// there is no range. In 1-3 the lexer takes the hyphen for a sign.
func (p *parser) parseRangeEnd() Value {
	if p.accept(tokEllipsis) || p.accept('-') {
		return p.parseValue(nil)
	}
	if p.tok.kind != tokInt {
		return nil
	}
	end := Int(-p.tok.number)
	if end < 0 {
		p.failExpected("',' or a range")
	}
	p.advance()
	return end
}

// parseRangeFrom reads the rest of a constant range, or a number, that begins
// with first.
func (p *parser) parseRangeFrom(at location, first Value) []Value {
	bound := func(v Value) Int {
		n, ok := v.(Int)
		if !ok || n < 0 {
			p.failf(at, "a range needs known integers that are not negative, found %s", describe(v))
		}
		return n
	}
	start := bound(first)
	if end := p.parseRangeEnd(); end != nil {
		return p.span(at, start, bound(end))
	}
	return []Value{first}
}

// parseRanges reads constant ranges up to end.
func (p *parser) parseRanges(end tokenKind) []Value {
	var numbers []Value
	for more := true; more; more = p.accept(',') {
		at := p.tok.at
		numbers = append(numbers, p.parseRangeFrom(at, p.parseValue(nil))...)
		if len(numbers) > MaxListLength {
			p.reserveList(at, uint64(len(numbers)))
		}
	}
	p.expect(end, "or ',' after a range")
	return numbers
}

// parseBitPositions reads bit ranges up to end and returns the positions, the
// last written first.
func (p *parser) parseBitPositions(end tokenKind) []int {
	at := p.tok.at
	numbers := p.parseRanges(end)
	p.checkWidth(at, int64(len(numbers)))
	positions := make([]int, len(numbers))
	for i, number := range numbers {
		n, _ := AsInt(number)
		positions[len(numbers)-1-i] = int(n)
	}
	return positions
}

func (p *parser) selectBits(at location, v Value, positions []int) Value {
	width := v.typeOf().width
	if _, ok := v.(Int); ok {
		width = 64
	}
	elems := make([]Value, len(positions))
	for i, position := range positions {
		if position >= width {
			p.failf(at, "%s has no bit %d", describe(v), position)
		}
		elems[i] = p.bitOf(v, position)
	}
	return p.newBits(elems)
}

// parseSlice reads the indices after list[. One index with no comma after it
// selects an element; anything else selects a list.
func (p *parser) parseSlice(at location, list Value) Value {
	typ := list.typeOf()
	if typ.kind != kindList {
		p.failf(at, "only a list can be indexed, not %s", describe(list))
	}
	var indices Value
	for more := true; more; more = p.accept(',') && p.tok.kind != ']' {
		piece := p.parseSlicePiece()
		if piece.typeOf().kind != kindList {
			if indices == nil && p.accept(']') {
				return p.build(&operator{code: opElement, at: at, typ: typ.elem}, list, piece, nil)
			}
			piece = p.newList(intListType, []Value{piece})
		}
		if indices != nil {
			piece = p.build(&operator{code: opListConcat, at: at, typ: intListType}, indices, piece, nil)
		}
		indices = piece
	}
	p.expect(']', "or ',' after an index")
	return p.build(&operator{code: opSlice, at: at, typ: typ}, list, indices, nil)
}

// parseSlicePiece reads an index, a range of them or a list of them.
func (p *parser) parseSlicePiece() Value {
	at := p.tok.at
	index := func(v Value) Value {
		if v.typeOf().kind != kindInt {
			p.failf(at, "an index must have type 'int', found %s", describe(v))
		}
		return v
	}
	first := p.parseValue(nil)
	if last := p.parseRangeEnd(); last != nil {
		return p.build(&operator{code: opSpan, at: at, typ: intListType}, index(first), index(last), nil)
	}
	if first.typeOf().isA(intListType) {
		return first
	}
	return index(first)
}
