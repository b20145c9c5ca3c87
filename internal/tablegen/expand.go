package tablegen

// entry is a statement that waits for variables in a multiclass or a loop.
// Exactly one of its fields is set.
type entry struct {
	def   *Record
	loop  *loop
	check *check
}

// loop is a foreach, or a branch of an if, which runs over one element or none.
type loop struct {
	at      location
	counter *symbol // nil for an if
	list    Value
	body    []entry
}

type multiclass struct {
	template template
	body     []entry
}

// expansion copies entries while substituting variables in them.
type expansion struct {
	*evaluator
	bindings []binding
	// final means that nothing encloses the entries, so every loop must run now.
	final bool
	// out collects the copies. If it is nil they take effect at once.
	out *[]entry
	// defm is the latest step added to a trail, and nil outside a defm.
	defm *trailStep
}

func (x *expansion) expand(entries []entry) {
	for _, e := range entries {
		switch {
		case e.loop != nil:
			x.expandLoop(e.loop)
		case e.check != nil:
			r := x.substitution(nil, x.bindings)
			c := r.resolveCheck(*e.check)
			x.emit(entry{check: &c})
		default:
			x.emit(entry{def: x.copyDef(e.def)})
		}
	}
}

func (x *expansion) emit(e entry) {
	switch {
	case x.out != nil:
		*x.out = append(*x.out, e)
	case e.check != nil:
		x.runCheck(*e.check)
	default:
		x.define(e.def)
	}
}

func (x *expansion) copyDef(prototype *Record) *Record {
	x.spend(recordCost)
	def := *prototype
	def.values, def.restored = x.cloneValues(def.values), false
	if x.defm != nil {
		if x.defm.inner != def.trail {
			x.defm = &trailStep{at: x.defm.at, inner: def.trail}
		}
		def.trail = x.defm
	}
	x.enter(&def)
	r := x.substitution(&def, x.bindings)
	r.resolveRecord()
	x.leave()
	return &def
}

func (x *expansion) expandLoop(l *loop) {
	if x.resolveDepth++; x.resolveDepth > MaxNesting {
		x.failf(l.at, "loops are nested too deeply (limit: %d)", MaxNesting)
	}
	defer func() { x.resolveDepth-- }()

	over := x.loopList(l)
	list, known := over.(*List)
	if !known {
		if x.final {
			x.failf(l.at, "foreach needs a known list, not %s", describe(over))
		}
		x.spend(recordCost)
		postponed := &loop{at: l.at, counter: l.counter, list: over}
		x.emit(entry{loop: postponed})
		outer := x.out
		x.out = &postponed.body
		x.expand(l.body)
		x.out = outer
		return
	}
	x.spend((len(list.Elems) + 1) * iterationCost)
	outer := len(x.bindings)
	for _, elem := range list.Elems {
		if l.counter != nil {
			x.bindings = append(x.bindings[:outer], binding{sym: l.counter, value: elem})
		}
		x.expand(l.body)
	}
	x.bindings = x.bindings[:outer]
}

// loopList resolves what l runs over. A condition such as !exists is settled
// now if this is the last chance, but its results wait for their records.
func (x *expansion) loopList(l *loop) Value {
	r := x.substitution(nil, x.bindings)
	over := r.resolve(l.list)
	branch, ok := over.(*operation)
	if !ok || branch.code != opIf || !x.final {
		return over
	}
	r.makeFinal()
	condition := r.resolve(branch.x)
	if _, known := AsInt(condition); !known {
		x.failf(l.at, "the condition must be a known bit, bits or int, not %s", describe(condition))
	}
	return x.apply(site{}, branch.operator, condition, branch.y, branch.z)
}

// eachDef calls visit on the defs among the entries, those in loops included.
func (ev *evaluator) eachDef(entries []entry, visit func(*Record)) {
	for _, e := range entries {
		if e.loop != nil {
			ev.eachDef(e.loop.body, visit)
		} else if e.def != nil {
			ev.enter(e.def)
			visit(e.def)
			ev.leave()
		}
	}
}
