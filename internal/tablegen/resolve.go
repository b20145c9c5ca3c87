package tablegen

import "slices"

// binding gives a variable a value.
type binding struct {
	sym   *symbol
	value Value

	// A value may mention the other bindings, as a default argument does. It is
	// resolved on first use, once for each resolver.
	resolvedBy resolverID
	resolved   Value // nil while that is under way, which cuts cycles
}

// resolverID tells apart the resolvers that share a list of bindings.
type resolverID uint64

// resolver substitutes variables in values and folds what becomes foldable.
type resolver struct {
	*evaluator
	id resolverID
	// rec is the record that the values belong to, if any.
	rec      *Record
	bindings []binding
	// affects says which values may change.
	affects dependencies
	// ownFields is set in the last pass over a def, where variables stand for
	// its fields.
	ownFields bool
	// rename replaces renamed, the provisional name of rec.
	renamed, rename *anonymousName
	resolveMode
}

// resolveMode is the part of a resolver that changes inside some expressions.
type resolveMode struct {
	// final means that no further def will appear in time for a lookup.
	final bool
	// keepRefs leaves a reference to an unset bit in place. Encodings rely on
	// it to name the operand that a bit comes from.
	keepRefs bool
	// hidden lists the variables bound by enclosing operators.
	hidden []*symbol
}

// substitution returns a resolver that replaces the bound variables. Of two
// bindings of one variable, the later counts.
func (ev *evaluator) substitution(rec *Record, bindings []binding) resolver {
	ev.lastResolver++
	r := resolver{evaluator: ev, id: ev.lastResolver, rec: rec, bindings: bindings}
	for i := range bindings {
		r.affects |= bindings[i].sym.filter
	}
	ev.stepsLeft -= int64(len(bindings))
	return r
}

func (r *resolver) makeFinal() {
	r.final = true
	r.affects |= onFinalPass
}

func (r *resolver) resolve(v Value) Value {
	if v == nil || v.summarize().deps&r.affects == 0 {
		return v
	}
	r.spend(1)
	if r.resolveDepth++; r.resolveDepth > MaxEvaluationDepth {
		r.failf(r.statement, "evaluation is nested too deeply (limit: %d)", MaxEvaluationDepth)
	}
	v = r.resolveParts(v)
	r.resolveDepth--
	return v
}

func (r *resolver) resolveAll(values []Value) (resolved []Value, changed bool) {
	r.spend(len(values))
	return mapValues(values, r.resolve)
}

func (r *resolver) resolveParts(v Value) Value {
	switch v := v.(type) {
	case *variable:
		if value := r.lookup(v.sym); value != nil {
			return value
		}
	case *operation:
		return r.resolveOperation(v)
	case *Bits:
		return r.resolveBits(v)
	case *bitRef:
		if of := r.resolve(v.of); of != v.of {
			return r.bitOf(of, v.index)
		}
	case *List:
		if elems, changed := r.resolveAll(v.Elems); changed {
			return r.newList(v.typ, elems)
		}
	case *Dag:
		args, changed := r.resolveAll(v.Args)
		if op := r.resolve(v.Op); changed || op != v.Op {
			return r.newDag(op, v.OpName, args, v.names)
		}
	case *choice:
		if arms, changed := r.resolveAll(v.arms); changed {
			return r.choose(v.operator, arms)
		}
	case *instance:
		outer := r.resolveMode
		r.final, r.keepRefs = false, false
		args, changed := r.resolveAll(v.args)
		r.resolveMode = outer
		if changed {
			return r.instantiate(v.call, args)
		}
	case *anonymousName:
		if v == r.renamed {
			v = r.rename
		}
		if r.final {
			return String(v.text)
		}
		return v
	}
	return v
}

// lookup returns the resolved value of a variable, or nil if it has none here.
func (r *resolver) lookup(sym *symbol) Value {
	if slices.Contains(r.hidden, sym) {
		return nil
	}
	i := len(r.bindings) - 1
	for i >= 0 && r.bindings[i].sym != sym {
		i--
	}
	r.stepsLeft -= int64(len(r.bindings)-i) / nodeCost
	if i < 0 {
		if !r.ownFields {
			return nil
		}
		value := r.rec.Field(sym.name)
		if value == nil || isUnset(value) {
			return nil
		}
		if isConcrete(value) {
			return value
		}
		i = len(r.bindings)
		r.bindings = append(r.bindings, binding{sym: sym, value: value})
	}
	b := &r.bindings[i]
	if b.value.summarize().deps&r.affects == 0 {
		return b.value
	}
	if b.resolvedBy != r.id {
		b.resolvedBy, b.resolved = r.id, nil
		outer := r.resolveMode
		r.resolveMode = resolveMode{final: r.affects&onFinalPass != 0, keepRefs: r.ownFields}
		resolved := r.resolve(b.value)
		r.resolveMode = outer
		r.bindings[i].resolved = resolved // not through b: the bindings may have grown
	}
	return r.bindings[i].resolved
}

func (r *resolver) resolveBits(bits *Bits) Value {
	r.spend(len(bits.Elems))
	// Neighbouring bits mostly come from one expression, which is resolved once.
	var lastSource, lastResolved Value
	elems, changed := mapValues(bits.Elems, func(old Value) Value {
		var bit Value
		switch ref := old.(type) {
		case Bit, Unset:
			return old
		case *bitRef:
			if ref.of != lastSource {
				lastSource, lastResolved = ref.of, r.resolve(ref.of)
			}
			if lastResolved == lastSource {
				return old
			}
			bit = r.bitOf(lastResolved, ref.index)
		default:
			bit = r.bitOf(r.resolve(old), 0)
		}
		if r.keepRefs && isUnset(bit) {
			return old
		}
		return bit
	})
	if !changed {
		return bits
	}
	if n, isNumber := AsInt(&Bits{Elems: elems}); isNumber && len(elems) <= 64 {
		return r.constantBits(bitsKey{value: n, width: len(elems)}) // many records have the same flags
	}
	return r.newBits(elems)
}

func (r *resolver) resolveOperation(o *operation) Value {
	x := r.resolve(o.x)
	// The operand that is not needed is not touched: it may be an endless
	// recursion, or an error that the condition guards against.
	if result := o.shortCircuit(x, o.y, o.z); result != nil {
		return r.resolve(result)
	}
	y := r.resolve(o.y)
	z := o.z
	if o.locals == nil {
		z = r.resolve(z)
	} else {
		outer := r.hidden
		r.hidden = append(outer, o.locals...)
		z = r.resolve(z)
		r.hidden = r.hidden[:len(outer)]
	}
	if x == o.x && y == o.y && z == o.z && (!r.final || !o.looksUpDefs()) {
		return o
	}
	return r.apply(site{rec: r.rec, final: r.final}, o.operator, x, y, z)
}

// resolveRecord resolves the name, fields and checks of r.rec in place.
func (r *resolver) resolveRecord() {
	rec := r.rec
	r.spend(len(rec.values))
	rec.name = r.resolve(rec.name)
	for i, old := range rec.values {
		if old.summarize().deps&r.affects == 0 {
			continue
		}
		if v := r.resolve(old); v != old {
			r.store(rec.at, rec, i, v)
		}
	}
	if len(rec.checks) > 0 {
		checks := make([]check, len(rec.checks))
		for i, c := range rec.checks {
			checks[i] = r.resolveCheck(c)
		}
		rec.checks = checks
	}
}

func (r *resolver) resolveCheck(c check) check {
	r.spend(nodeCost)
	c.condition = r.resolve(c.condition)
	c.message = r.resolve(c.message)
	return c
}
