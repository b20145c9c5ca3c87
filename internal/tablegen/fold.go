package tablegen

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"
)

// site says where an operator is being folded.
type site struct {
	rec   *Record // the record it is part of, if any
	final bool    // whether a def that is missing now is missing for good
}

// apply folds an operator, or returns it as an expression if it cannot yet.
func (ev *evaluator) apply(s site, op *operator, x, y, z Value) Value {
	if v := ev.fold(s, op, x, y, z); v != nil {
		return v
	}
	return ev.newOperation(op, x, y, z)
}

// fold returns the result of an operator, or nil if its operands are not known
// well enough. So do all the fold functions that it calls.
func (ev *evaluator) fold(s site, op *operator, x, y, z Value) Value {
	switch op.code {
	case opAdd, opSub, opMul, opDiv, opAnd, opOr, opXor, opShl, opSra, opSrl:
		a, knownA := AsInt(x)
		if b, knownB := AsInt(y); knownA && knownB {
			return Int(ev.arithmetic(op, a, b))
		}
	case opNot:
		if n, known := AsInt(x); known {
			return truth(n == 0)
		}
	case opLogTwo:
		if n, known := AsInt(x); known {
			if n <= 0 {
				ev.failf(op.at, "!logtwo needs a positive number, not %d", n)
			}
			return Int(bits.Len64(uint64(n)) - 1)
		}
	case opEq, opNe, opLt, opLe, opGt, opGe:
		return ev.foldComparison(op.code, x, y)
	case opIf:
		return op.shortCircuit(x, y, z)
	case opInitialized:
		if isConcrete(x) {
			return truth(!isUnset(x))
		}
	case opSize, opEmpty:
		if n, known := lengthOf(x); known && op.code == opSize {
			return Int(n)
		} else if known {
			return truth(n == 0)
		}
	case opField:
		return ev.foldField(s, op, x)
	case opCast:
		return ev.foldCast(s, op, x)
	case opIsA:
		return foldIsA(x, op.subject)
	case opExists:
		return ev.foldExists(s, op, x)
	case opInstances:
		return ev.foldInstances(s, op, x)
	case opStrConcat:
		return ev.foldStrConcat(op, x, y)
	case opInterleave:
		return ev.foldInterleave(op, x, y)
	case opSubst:
		return ev.foldSubst(op, x, y, z)
	case opRepr:
		return ev.foldRepr(op, x)
	case opSubstr, opFind, opToLower, opToUpper, opMatch:
		if text, known := textOf(x); known {
			return ev.foldText(op, text, x, y, z)
		}
	case opListSplat:
		return ev.foldListSplat(op, x, y)
	case opRange, opSpan:
		return ev.foldRange(op, x, y, z)
	case opForeach, opFilter, opFoldl:
		return ev.foldIteration(s, op, x, y, z)
	case opListConcat, opListRemove, opListFlatten, opHead, opTail, opElement, opSlice:
		if list, known := x.(*List); known {
			return ev.foldList(op, list, y)
		}
	case opDag:
		return ev.foldNewDag(op, x, y, z)
	default:
		if dag, known := x.(*Dag); known {
			return ev.foldDag(op, dag, y, z)
		}
	}
	return nil
}

// shortCircuit returns the result of !if, !and or !or if x alone decides it,
// and otherwise nil.
func (o *operator) shortCircuit(x, y, z Value) Value {
	if o.code != opIf && o.code != opAnd && o.code != opOr {
		return nil
	}
	switch n, known := AsInt(x); {
	case !known:
	case o.code == opIf && n != 0:
		return y
	case o.code == opIf:
		return z
	case o.code == opAnd && n == 0, o.code == opOr && n == -1:
		return Int(n)
	}
	return nil
}

func (ev *evaluator) arithmetic(op *operator, a, b int64) int64 {
	switch op.code {
	case opAdd:
		return a + b
	case opSub:
		return a - b
	case opMul:
		return a * b
	case opAnd:
		return a & b
	case opOr:
		return a | b
	case opXor:
		return a ^ b
	case opDiv:
		if b == 0 {
			ev.failf(op.at, "division by zero")
		}
		if a == math.MinInt64 && b == -1 {
			ev.failf(op.at, "%d / -1 does not fit an int", a)
		}
		return a / b
	}
	if b < 0 || b > 63 {
		ev.failf(op.at, "%s count %d is outside 0...63", op.code, b)
	}
	switch op.code {
	case opShl:
		return a << b
	case opSra:
		return a >> b
	}
	return int64(uint64(a) >> b)
}

func (ev *evaluator) foldComparison(code opcode, x, y Value) Value {
	order, known := ev.compare(x, y)
	if !known {
		return nil
	}
	switch code {
	case opEq:
		return Bit(order == 0)
	case opNe:
		return Bit(order != 0)
	case opLt:
		return Bit(order < 0)
	case opLe:
		return Bit(order <= 0)
	case opGt:
		return Bit(order > 0)
	}
	return Bit(order >= 0)
}

// compare orders two numbers or two strings. Records are only equal or not.
func (ev *evaluator) compare(x, y Value) (order int, known bool) {
	if a, ok := AsInt(x); ok {
		b, ok := AsInt(y)
		return cmp.Compare(a, b), ok
	}
	if a, ok := textOf(x); ok {
		b, ok := textOf(y)
		ev.spend(min(len(a), len(b)) / (bytesPerStep * nodeCost))
		return strings.Compare(a, b), ok
	}
	a, okA := x.(*Record)
	b, okB := y.(*Record)
	return int(truth(a != b)), okA && okB
}

func lengthOf(v Value) (int, bool) {
	switch v := v.(type) {
	case *List:
		return len(v.Elems), true
	case *Dag:
		return len(v.Args), true
	}
	text, ok := textOf(v)
	return len(text), ok
}

// choose folds a !cond, or returns it as an expression if it cannot yet.
func (ev *evaluator) choose(op *operator, arms []Value) Value {
	undecided := func() Value {
		return ev.newChoice(op, arms)
	}
	for i := 0; i < len(arms); i += 2 {
		holds, known := AsInt(arms[i])
		if !known {
			return undecided()
		}
		if holds == 0 {
			continue
		}
		result := ev.convert(arms[i+1], op.typ)
		if result == nil {
			result = ev.coerce(op.at, arms[i+1], op.typ)
		}
		if result == nil {
			ev.failf(op.at, "!cond of type '%s' cannot yield %s", op.typ, describe(arms[i+1]))
		}
		return result
	}
	ev.failf(op.at, "no condition is true in %s", brief(undecided()))
	return nil
}

func (ev *evaluator) foldField(s site, op *operator, x Value) Value {
	def, known := x.(*Record)
	if !known {
		return nil
	}
	if def == s.rec {
		ev.failf(op.at, "'%s' reads its field '%s' through a reference to itself", def.label(), op.field)
	}
	v := def.Field(op.field)
	if v == nil {
		v = ev.storable(op.at, Unset{}, ev.optionalField(op.at, def, op.field).typ)
	}
	if isConcrete(v) {
		return v
	}
	return nil
}

func (ev *evaluator) foldCast(s site, op *operator, x Value) Value {
	name, isText := textOf(x)
	switch {
	case op.typ.kind == kindString && !isText:
		if def, ok := x.(*Record); ok {
			return String(def.Name())
		}
		if n, ok := AsInt(x); ok {
			return String(Int(n).String())
		}
	case op.typ.kind == kindRecord && isText:
		def := ev.findDef(s, name)
		if def == nil {
			if s.final {
				ev.failf(op.at, "!cast<%s>: there is no def named '%s'%s",
					op.typ, abbreviate(name), nearest(name, ev.records.defByName.all()))
			}
			return nil
		}
		if !def.typeOf().isA(op.typ) {
			ev.failf(op.at, "!cast expected type '%s', found %s", op.typ, describe(def))
		}
		ev.noteCast(def, op.at)
		return def
	}
	return ev.convert(x, op.typ)
}

// findDef looks a def up by name. A def finds itself only in its last pass,
// when it has all of its classes.
func (ev *evaluator) findDef(s site, name string) *Record {
	ev.spend(len(name) / (bytesPerStep * nodeCost))
	if def := ev.records.defByName.get(name); def != nil {
		return def
	}
	if s.final && s.rec != nil && s.rec.name == String(name) {
		return s.rec
	}
	return nil
}

func foldIsA(x Value, subject *valueType) Value {
	switch typ := x.typeOf(); {
	case typ.kind == kindUnset:
		return nil
	case typ.convertsTo(subject):
		return Int(1)
	case subject.kind == kindRecord && !isConcrete(x):
		// The def it turns out to be may have more classes than its type says.
		return nil
	}
	return Int(0)
}

func (ev *evaluator) foldExists(s site, op *operator, x Value) Value {
	name, known := textOf(x)
	if !known {
		return nil
	}
	def := ev.findDef(s, name)
	if def == nil && !s.final {
		return nil
	}
	return truth(def != nil && def.typeOf().isA(op.subject))
}

func (ev *evaluator) foldInstances(s site, op *operator, x Value) Value {
	source, known := textOf(x)
	if !known || s.rec != nil && !s.final {
		return nil
	}
	pattern := ev.pattern(op, source)
	var found []Value
	for def := range ev.records.defsNamed(func(name string) bool { ev.spend(1); return ev.matches(pattern, name) }) {
		if def.typeOf().isA(op.subject) {
			found = append(found, def)
		}
	}
	ev.spend(len(found) * recordCost)
	slices.SortFunc(found, func(a, b Value) int { return compareNumbered(a.String(), b.String()) })
	return ev.newList(op.typ, found)
}

// compareNumbered orders names so that a longer run of digits is the greater.
func compareNumbered(a, b string) int {
	digitsAt := func(s string) int { return len(s) - len(strings.TrimLeft(s, "0123456789")) }
	for a != "" && b != "" {
		n := 1
		if runA, runB := digitsAt(a), digitsAt(b); runA > 0 && runB > 0 {
			if runA != runB {
				return cmp.Compare(runA, runB)
			}
			n = runA
		}
		if order := strings.Compare(a[:n], b[:n]); order != 0 {
			return order
		}
		a, b = a[n:], b[n:]
	}
	return cmp.Compare(len(a), len(b))
}
