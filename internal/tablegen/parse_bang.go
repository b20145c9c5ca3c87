package tablegen

import (
	"math"
	"slices"
	"sync"
)

// operandRule says which types an operand may have.
type operandRule struct {
	name   string
	allows func(*valueType) bool
}

func ofKind(name string, kinds ...typeKind) operandRule {
	return operandRule{name, func(t *valueType) bool { return slices.Contains(kinds, t.kind) }}
}

var (
	anyOperand       = operandRule{"any", func(*valueType) bool { return true }}
	typedOperand     = operandRule{"other than '?'", func(t *valueType) bool { return t.kind != kindUnset }}
	numberOperand    = ofKind("'int'", kindInt, kindBit, kindBits)
	intOperand       = ofKind("'int'", kindInt)
	stringOperand    = ofKind("'string'", kindString)
	nameOperand      = ofKind("'string'", kindString, kindUnset)
	listOperand      = ofKind("'list'", kindList)
	dagOperand       = ofKind("'dag'", kindDag)
	recordOperand    = ofKind("record", kindRecord)
	keyOperand       = ofKind("'int' or 'string'", kindInt, kindString)
	rangeOperand     = ofKind("'int' or 'list'", kindInt, kindList)
	iterableOperand  = ofKind("'list' or 'dag'", kindList, kindDag)
	dagArgsOperand   = ofKind("'list'", kindList, kindUnset)
	sizedOperand     = ofKind("'list', 'dag' or 'string'", kindList, kindDag, kindString)
	orderedOperand   = ofKind("'int' or 'string'", kindInt, kindBit, kindBits, kindString)
	equatableOperand = ofKind("'int', 'string' or record", kindInt, kindBit, kindBits, kindString, kindRecord)
	dagNamesOperand  = operandRule{"'list<string>'", func(t *valueType) bool {
		return t.kind == kindUnset || t.kind == kindList && t.elem.kind == kindString
	}}
	joinableOperand = operandRule{"'list<string>' or 'list<int>'", func(t *valueType) bool {
		return t.kind == kindList && orderedOperand.allows(t.elem)
	}}
)

// signature describes the operands and the result of a bang operator.
type signature struct {
	result   *valueType // nil if it depends on the operands
	operands []operandRule
	optional int // how many operands at the end may be left out
	// chains means that it takes more operands, and groups them from the right.
	chains bool
}

func takes(result *valueType, operands ...operandRule) signature {
	return signature{result: result, operands: operands}
}

func chained(result *valueType, each operandRule) signature {
	return signature{result: result, operands: []operandRule{each, each}, chains: true}
}

func (s signature) withOptional(n int) signature {
	s.optional = n
	return s
}

// signatures covers the operators whose operands are plain values.
var signatures = sync.OnceValue(func() map[opcode]signature {
	all := map[opcode]signature{
		opStrConcat:    chained(stringType, stringOperand),
		opListConcat:   chained(nil, listOperand),
		opCon:          chained(dagType, dagOperand),
		opInterleave:   takes(stringType, joinableOperand, stringOperand),
		opSubstr:       takes(stringType, stringOperand, intOperand, intOperand).withOptional(1),
		opFind:         takes(intType, stringOperand, stringOperand, intOperand).withOptional(1),
		opMatch:        takes(bitType, stringOperand, stringOperand),
		opSubst:        takes(nil, anyOperand, anyOperand, typedOperand),
		opRepr:         takes(stringType, anyOperand),
		opListSplat:    takes(nil, typedOperand, intOperand),
		opListRemove:   takes(nil, listOperand, listOperand),
		opRange:        takes(intListType, rangeOperand, intOperand, intOperand).withOptional(2),
		opDag:          takes(dagType, anyOperand, dagArgsOperand, dagNamesOperand),
		opGetDagOp:     takes(anyRecordType, dagOperand),
		opGetDagOpName: takes(stringType, dagOperand),
		opGetDagArg:    takes(nil, dagOperand, keyOperand),
		opGetDagName:   takes(stringType, dagOperand, numberOperand),
		opSetDagOp:     takes(dagType, dagOperand, recordOperand),
		opSetDagOpName: takes(dagType, dagOperand, stringOperand),
		opSetDagArg:    takes(dagType, dagOperand, keyOperand, anyOperand),
		opSetDagName:   takes(dagType, dagOperand, keyOperand, nameOperand),
		opIf:           takes(nil, anyOperand, anyOperand, anyOperand),
		opCast:         takes(nil, anyOperand),
		opIsA:          takes(intType, anyOperand),
		opExists:       takes(intType, stringOperand),
		opInstances:    takes(nil, stringOperand).withOptional(1),
		opInitialized:  takes(intType, anyOperand),
	}
	share := func(s signature, codes ...opcode) {
		for _, code := range codes {
			all[code] = s
		}
	}
	share(chained(intType, numberOperand), opAdd, opMul, opAnd, opOr, opXor)
	share(takes(intType, numberOperand, numberOperand), opSub, opDiv, opShl, opSra, opSrl)
	share(takes(intType, anyOperand), opNot, opLogTwo)
	share(takes(bitType, equatableOperand, equatableOperand), opEq, opNe)
	share(takes(bitType, orderedOperand, orderedOperand), opLt, opLe, opGt, opGe)
	share(takes(stringType, stringOperand), opToLower, opToUpper)
	share(takes(intType, sizedOperand), opSize, opEmpty)
	share(takes(nil, listOperand), opHead, opTail, opListFlatten)
	return all
})

func (p *parser) parseBang(want *valueType) Value {
	code, known := bangOperators()[p.tok.source]
	if !known {
		p.failf(p.tok.at, "unknown operator %s", p.tok)
	}
	sig := signatures()[code]
	op := &operator{code: code, at: p.tok.at, typ: sig.result}
	p.advance()
	p.parseOperatorType(op)
	p.expect('(', "after the operator")
	switch code {
	case opCond:
		return p.parseCond(op, want)
	case opForeach, opFilter:
		return p.parseMapping(op, want)
	case opFoldl:
		return p.parseFoldl(op)
	}
	operands := p.completeOperands(op, p.parseOperands(op, sig, want))
	if sig.chains {
		v := operands[len(operands)-1]
		for _, left := range slices.Backward(operands[:len(operands)-1]) {
			v = p.build(op, left, v, nil)
		}
		return v
	}
	var xyz [3]Value
	copy(xyz[:], operands)
	return p.build(op, xyz[0], xyz[1], xyz[2])
}

// parseOperatorType reads the <type> of the operators that have one.
func (p *parser) parseOperatorType(op *operator) {
	switch op.code {
	case opCast, opGetDagArg:
		op.typ = p.parseTypeArgument()
	case opGetDagOp:
		if p.tok.kind == '<' {
			op.typ = p.parseClassTypeArgument(op)
		}
	case opIsA, opExists:
		op.subject = p.parseTypeArgument()
	case opInstances:
		op.subject = p.parseClassTypeArgument(op)
		op.typ = listOf(op.subject)
	}
}

func (p *parser) parseClassTypeArgument(op *operator) *valueType {
	typ := p.parseTypeArgument()
	if typ.kind != kindRecord {
		p.failf(op.at, "%s needs a class, not '%s'", op.code, typ)
	}
	return typ
}

// parseOperand reads operand number n, counted from 1.
func (p *parser) parseOperand(op *operator, n int, rule operandRule, want *valueType) Value {
	at := p.tok.at
	v := p.parseValue(want)
	if !rule.allows(v.typeOf()) {
		p.failf(at, "operand %d of %s must have type %s, found %s", n, op.code, rule.name, describe(v))
	}
	return v
}

// unify returns the common type of operand number n and those before it.
func (p *parser) unify(op *operator, n int, before *valueType, v Value) *valueType {
	common := commonType(before, v.typeOf())
	if common == nil {
		p.failf(op.at, "operand %d of %s must agree with type '%s', found %s", n, op.code, before, describe(v))
	}
	return common
}

// parseOperands reads the operands and the closing parenthesis. It sets the
// result type of the operators that yield the common type of their operands.
func (p *parser) parseOperands(op *operator, sig signature, want *valueType) []Value {
	operands := make([]Value, 0, 3)
	joinsLists := op.code == opListConcat || op.code == opListRemove
	shared := unsetType
	if joinsLists && want != nil && want.kind == kindList {
		shared = want
	}
	for more := p.tok.kind != ')'; more; more = p.accept(',') {
		n := len(operands) + 1
		if n > len(sig.operands) && !sig.chains {
			p.failf(p.tok.at, "too many operands: %s takes %d", op.code, len(sig.operands))
		}
		var hint *valueType
		switch {
		case joinsLists && shared != unsetType:
			hint = shared
		case n > 1 && (op.code == opIf || op.code == opSubst):
			hint = want
		}
		v := p.parseOperand(op, n, sig.operands[min(n, len(sig.operands))-1], hint)
		if joinsLists || op.code == opIf && n > 1 || opEq <= op.code && op.code <= opGe {
			shared = p.unify(op, n, shared, v)
		}
		operands = append(operands, v)
	}
	if least := len(sig.operands) - sig.optional; len(operands) < least && p.tok.kind == ')' {
		p.failf(p.tok.at, "too few operands: %s needs %d", op.code, least)
	}
	p.expect(')', "or ',' after an operand")
	if joinsLists || op.code == opIf {
		p.setResultType(op, shared)
	}
	return operands
}

func (p *parser) setResultType(op *operator, typ *valueType) {
	if typ == unsetType {
		p.failf(op.at, "%s has no type, because every result is '?'", op.code)
	}
	op.typ = typ
}

// completeOperands fills in the operands left out, and the result type where it
// follows from one operand.
func (p *parser) completeOperands(op *operator, operands []Value) []Value {
	if op.code == opHead || op.code == opTail {
		if length, known := lengthOf(operands[0]); known && length == 0 {
			p.failf(op.at, "%s of an empty list", op.code)
		}
	}
	switch n := len(operands); {
	case op.code == opHead:
		op.typ = operands[0].typeOf().elem
	case op.code == opTail:
		op.typ = operands[0].typeOf()
	case op.code == opListFlatten:
		if op.typ = operands[0].typeOf(); op.typ.elem.kind == kindList {
			op.typ = op.typ.elem
		}
	case op.code == opListSplat:
		op.typ = listOf(operands[0].typeOf())
	case op.code == opSubst:
		op.typ = operands[2].typeOf()
	case op.code == opDag && isUnset(operands[1]) && isUnset(operands[2]):
		p.failf(op.at, "!dag needs arguments or names; both are '?'")
	case op.code == opInstances && n == 0:
		return append(operands, String(".*"))
	case op.code == opSubstr && n == 2:
		return append(operands, Int(math.MaxInt64))
	case op.code == opFind && n == 2:
		return append(operands, Int(0))
	case op.code == opRange:
		return p.completeRange(op, operands)
	}
	return operands
}

// completeRange returns the start, end and step of a !range.
func (p *parser) completeRange(op *operator, operands []Value) []Value {
	first := operands[0]
	if first.typeOf().kind == kindList {
		if len(operands) > 1 {
			p.failf(op.at, "!range over a list takes no other operand")
		}
		first = p.build(&operator{code: opSize, at: op.at, typ: intType}, first, nil, nil)
	}
	switch len(operands) {
	case 1:
		return []Value{Int(0), first, Int(1)}
	case 2:
		return append(operands, Int(1))
	}
	return operands
}

func (p *parser) parseCond(op *operator, want *valueType) Value {
	var arms []Value
	typ := unsetType
	for more := true; more; more = p.accept(',') && p.tok.kind != ')' {
		condition := p.parseValue(nil)
		p.expect(':', "after a condition of !cond")
		result := p.parseValue(want)
		arms = append(arms, condition, result)
		typ = p.unify(op, len(arms)/2, typ, result)
	}
	p.expect(')', "or ',' after a result of !cond")
	p.setResultType(op, typ)
	return p.choose(op, arms)
}

// parseLocal reads the name of a variable that op binds, and the comma after it.
func (p *parser) parseLocal(op *operator) {
	name, at := p.parseIdentifier("a variable name")
	if p.record != nil && p.record.Field(name.name) != nil || slices.Contains(op.locals, name) ||
		slices.Contains(p.locals, name) {
		p.failf(at, "%s variable '%s' is already defined", op.code, name.name)
	}
	op.locals = append(op.locals, name)
	p.expect(',', "after the variable name")
}

// parseOperatorBody reads the last operand, number n, in which the locals of op
// have the given types.
func (p *parser) parseOperatorBody(op *operator, n int, want *valueType, localTypes ...*valueType) Value {
	p.openScope()
	for i, name := range op.locals {
		p.scope.bind(name, &variable{sym: name, typ: localTypes[i]})
	}
	outer := len(p.locals)
	p.locals = append(p.locals, op.locals...)
	body := p.parseOperand(op, n, typedOperand, want)
	p.locals = p.locals[:outer]
	p.closeScope()
	p.expect(')', "after the last operand")
	return body
}

// parseMapping reads the operands of !foreach or !filter.
func (p *parser) parseMapping(op *operator, want *valueType) Value {
	p.parseLocal(op)
	rule := iterableOperand
	if op.code == opFilter {
		rule = listOperand
	}
	over := p.parseOperand(op, 2, rule, nil)
	p.expect(',', "after the second operand")
	op.typ = over.typeOf()
	if op.typ.kind == kindDag {
		return p.build(op, over, nil, p.parseOperatorBody(op, 3, nil, dagType))
	}
	var wantElem *valueType
	if want != nil && op.code == opForeach {
		wantElem = want.elem
	}
	body := p.parseOperatorBody(op, 3, wantElem, op.typ.elem)
	if op.code == opForeach {
		op.typ = listOf(body.typeOf())
	}
	return p.build(op, over, nil, body)
}

func (p *parser) parseFoldl(op *operator) Value {
	start := p.parseOperand(op, 1, typedOperand, nil)
	p.expect(',', "after the first operand")
	list := p.parseOperand(op, 2, listOperand, nil)
	p.expect(',', "after the second operand")
	p.parseLocal(op)
	p.parseLocal(op)
	op.typ = start.typeOf()
	body := p.parseOperatorBody(op, 5, nil, op.typ, list.typeOf().elem)
	if !body.typeOf().equals(op.typ) {
		p.failf(op.at, "operand 5 of !foldl must have the type of the first, '%s', found %s", op.typ, describe(body))
	}
	return p.build(op, start, list, body)
}
