package codeobject

// Resources is what a function needs of the hardware together with all that it may call.
type Resources struct {
	SGPRs, VGPRs, AGPRs int // the numbered ones
	VCC, FlatScratch    bool
	// StackBytes is for each lane. If the stack is dynamic it is only the least that is needed.
	StackBytes   uint64
	DynamicStack bool
}

// include makes r enough for other too, as if the two ran one after the other.
func (r *Resources) include(other Resources) {
	r.SGPRs, r.VGPRs, r.AGPRs = max(r.SGPRs, other.SGPRs), max(r.VGPRs, other.VGPRs), max(r.AGPRs, other.AGPRs)
	r.VCC, r.FlatScratch = r.VCC || other.VCC, r.FlatScratch || other.FlatScratch
	r.StackBytes, r.DynamicStack = max(r.StackBytes, other.StackBytes), r.DynamicStack || other.DynamicStack
}

// own returns a function's needs without its stack and its callees.
func (f *Function) own() Resources {
	u := &f.Usage
	return Resources{
		SGPRs: u.SGPRs, VGPRs: u.VGPRs, AGPRs: u.AGPRs,
		VCC: u.VCC || u.Calls || u.TailCalls, FlatScratch: u.FlatScratch, DynamicStack: u.DynamicStack,
	}
}

// sumResources gives each kernel the needs of its whole call graph. A callee that is not known may be
// any function of the object, and may use any amount of stack.
func (o *Object) sumResources() error {
	unknown := Resources{VCC: true, FlatScratch: true, DynamicStack: true}
	for i := range o.members {
		if m := &o.members[i]; m.Kernel == nil {
			unknown.include(m.own())
		}
	}
	for i := range o.members {
		m := &o.members[i]
		if !o.holds(m.symbol, inFunctions, i) {
			continue
		}
		if err := o.findCalls(m, unknown); err != nil {
			return err
		}
	}
	search := cycleSearch{members: o.members}
	for i := range o.kernels {
		search.from(o.kernels[i].member)
	}
	return nil
}

func (o *Object) findCalls(m *member, unknown Resources) error {
	m.calls, m.total, m.visit = nil, m.own(), visit{}
	if m.Usage.IndirectCalls {
		m.total.include(unknown)
	}
	for _, name := range m.Callees {
		id := o.symbols[o.lookUp(m, name)].function
		if id == noMember {
			m.total.include(unknown)
			continue
		}
		callee := &o.members[id]
		switch {
		case callee.Kernel != nil:
			return m.errorf("it calls the kernel @%s, which only the runtime can start", name)
		case callee.Target.WaveSize != m.Target.WaveSize:
			return m.errorf("it calls @%s, which has another wave size", name)
		}
		m.calls = append(m.calls, id)
		m.total.DynamicStack = m.total.DynamicStack || callee.MayRecurse
	}
	return nil
}

// cycleSearch finds the groups of functions that can all reach each other, callees first, by Tarjan's
// method. All of a group have the same total.
type cycleSearch struct {
	members []member
	open    []memberID // visited, and in no group yet
	count   int32
}

type visit struct {
	order, earliest int32 // counted from 1
	isSettled       bool
}

func (s *cycleSearch) from(id memberID) {
	s.count++
	m, start := &s.members[id], len(s.open)
	m.visit = visit{order: s.count, earliest: s.count}
	s.open = append(s.open, id)
	for _, call := range m.calls {
		callee := &s.members[call].visit
		if callee.order == 0 {
			s.from(call)
		}
		if !callee.isSettled {
			m.visit.earliest = min(m.visit.earliest, callee.earliest)
		}
	}
	if m.visit.earliest == m.visit.order {
		s.settle(s.open[start:])
		s.open = s.open[:start]
	}
}

// settle sums a group. Its stack has room for each member once, and for the deepest callee outside it.
func (s *cycleSearch) settle(group []memberID) {
	var total Resources
	var frames uint64
	for _, id := range group {
		m := &s.members[id]
		total.include(m.total)
		frames += uint64(m.Usage.FrameBytes)
		for _, call := range m.calls {
			if callee := &s.members[call]; callee.visit.isSettled {
				total.include(callee.total)
			} else {
				total.DynamicStack = true
			}
		}
	}
	total.StackBytes += frames
	for _, id := range group {
		s.members[id].total, s.members[id].visit.isSettled = total, true
	}
}
