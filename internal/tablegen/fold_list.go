package tablegen

import "slices"

// foldList folds the operators whose first operand is a list.
func (ev *evaluator) foldList(op *operator, list *List, y Value) Value {
	switch op.code {
	case opHead, opTail:
		if len(list.Elems) == 0 {
			return nil // as for an index out of range
		}
		if op.code == opHead {
			return list.Elems[0]
		}
		return ev.newList(list.typ, list.Elems[1:])
	case opElement:
		return element(list, y)
	case opListFlatten:
		return ev.flatten(op, list)
	}
	other, known := y.(*List)
	if !known {
		return nil
	}
	if len(other.Elems) == 0 && op.code != opSlice {
		return list
	}
	var elems []Value
	switch op.code {
	case opListConcat:
		if len(list.Elems) == 0 && list.typ.equals(other.typ) {
			return other
		}
		ev.reserveList(op.at, uint64(len(list.Elems)+len(other.Elems)))
		elems = slices.Concat(list.Elems, other.Elems)
	case opListRemove:
		ev.spend(len(list.Elems) * len(other.Elems))
		isUnwanted := func(elem Value) bool {
			return slices.ContainsFunc(other.Elems, func(unwanted Value) bool {
				order, known := ev.compare(elem, unwanted)
				return known && order == 0
			})
		}
		if !slices.ContainsFunc(list.Elems, isUnwanted) {
			return list
		}
		elems = slices.DeleteFunc(slices.Clone(list.Elems), isUnwanted)
	case opSlice:
		ev.spend(len(other.Elems))
		elems, _ = mapValues(other.Elems, func(index Value) Value { return element(list, index) })
		if slices.Contains(elems, nil) {
			return nil
		}
	}
	return ev.newList(list.typ, elems)
}

// element leaves an index that is out of range unfolded. That is an error only
// if a def keeps the result, and LLVM's intrinsics compute some that none does.
func element(list *List, index Value) Value {
	if i, known := index.(Int); known && 0 <= i && i < Int(len(list.Elems)) {
		return list.Elems[i]
	}
	return nil
}

func (ev *evaluator) flatten(op *operator, list *List) Value {
	if list.typ.elem.kind != kindList {
		return list
	}
	ev.spend(int(list.size))
	var elems []Value
	for _, elem := range list.Elems {
		inner, known := elem.(*List)
		if !known {
			return nil
		}
		if len(elems)+len(inner.Elems) > MaxListLength {
			ev.reserveList(op.at, uint64(len(elems)+len(inner.Elems)))
		}
		elems = append(elems, inner.Elems...)
	}
	return ev.newList(list.typ.elem, elems)
}

func (ev *evaluator) foldListSplat(op *operator, x, y Value) Value {
	count, known := y.(Int)
	if !known || isUnset(x) {
		return nil
	}
	if count < 0 {
		ev.failf(op.at, "!listsplat count %d is negative", count)
	}
	ev.reserveList(op.at, uint64(count))
	return ev.newList(listOf(x.typeOf()), slices.Repeat([]Value{x}, int(count)))
}

// foldRange folds !range, which leaves out its end, and x...y, which does not.
func (ev *evaluator) foldRange(op *operator, x, y, z Value) Value {
	start, knownStart := x.(Int)
	end, knownEnd := y.(Int)
	if !knownStart || !knownEnd {
		return nil
	}
	if op.code == opSpan {
		return ev.newList(intListType, ev.span(op.at, start, end))
	}
	step, known := z.(Int)
	if !known {
		return nil
	}
	// Unsigned differences cannot overflow.
	var count uint64
	switch {
	case step == 0:
		ev.failf(op.at, "!range step is 0")
	case step > 0 && start < end:
		count = (uint64(end-start)-1)/uint64(step) + 1
	case step < 0 && start > end:
		count = (uint64(start-end)-1)/uint64(-step) + 1
	}
	return ev.newList(intListType, ev.progression(op.at, start, step, count))
}

// span returns the numbers from first to last, upwards or downwards.
func (ev *evaluator) span(at location, first, last Int) []Value {
	distance, step := uint64(last-first), Int(1)
	if first > last {
		distance, step = uint64(first-last), -1
	}
	return ev.progression(at, first, step, max(distance, distance+1))
}

func (ev *evaluator) progression(at location, start, step Int, count uint64) []Value {
	ev.reserveList(at, count)
	elems := make([]Value, count)
	for i := range elems {
		elems[i] = start + Int(i)*step
	}
	return elems
}

// foldIteration folds !foreach and !filter over x, and !foldl from x over y.
func (ev *evaluator) foldIteration(s site, op *operator, x, y, body Value) Value {
	var locals [2]binding
	evaluate := func(values ...Value) Value {
		ev.spend(elementCost)
		for i, v := range values {
			locals[i] = binding{sym: op.locals[i], value: v}
		}
		r := ev.substitution(s.rec, locals[:len(values)])
		return r.resolve(body)
	}
	over := x
	if op.code == opFoldl {
		over = y
	}
	if dag, ok := over.(*Dag); ok && op.code == opForeach {
		return ev.mapDag(dag, func(v Value) Value { return evaluate(v) })
	}
	list, known := over.(*List)
	if !known {
		return nil
	}
	if op.code == opFoldl {
		for _, elem := range list.Elems {
			x = evaluate(x, elem)
		}
		return x
	}
	elems := make([]Value, 0, len(list.Elems))
	for _, elem := range list.Elems {
		result := evaluate(elem)
		if op.code == opForeach {
			elems = append(elems, result)
		} else if keep, known := AsInt(result); !known {
			return nil
		} else if keep != 0 {
			elems = append(elems, elem)
		}
	}
	if op.typ.kind != kindList {
		return nil
	}
	return ev.newList(op.typ, elems)
}
