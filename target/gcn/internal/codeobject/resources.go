package codeobject

import (
	"debug/elf"
	"slices"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/callgraph"
)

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
	calls := make(callgraph.Graph, len(o.members))
	for i := range o.members {
		m := &o.members[i]
		if m.total = m.own(); !o.holds(m.symbol, inFunctions, i) {
			continue
		}
		var err error
		if calls[i], err = o.findCalls(m, unknown); err != nil {
			return err
		}
	}
	calls.EachGroup(func(group []int) { o.sumGroup(group, calls) })
	return nil
}

// findCalls returns the callees that the object has, and allows for the others.
func (o *Object) findCalls(m *member, unknown Resources) (calls []int, err error) {
	if m.Usage.IndirectCalls {
		m.total.include(unknown)
	}
	for _, name := range m.Callees {
		called := o.symbols[o.lookUp(m, name)]
		if called.isDefined && called.kind == elf.STT_OBJECT {
			return nil, m.errorf("it calls @%s, which is a variable", name)
		}
		id := called.function
		if id == noMember {
			m.total.include(unknown)
			continue
		}
		callee := &o.members[id]
		switch {
		case callee.Kernel != nil:
			return nil, m.errorf("it calls the kernel @%s, which only the runtime can start", name)
		case callee.Target.WaveSize != m.Target.WaveSize:
			return nil, m.errorf("it calls @%s, which has another wave size", name)
		}
		calls = append(calls, int(id))
		m.total.DynamicStack = m.total.DynamicStack || callee.MayRecurse
	}
	return calls, nil
}

// sumGroup sums functions that can all reach each other, and so need the same registers. Their stack is
// dynamic; its least size leaves out the calls that lead back to earlier code.
func (o *Object) sumGroup(group []int, calls callgraph.Graph) {
	total := Resources{DynamicStack: calls.IsCycle(group)}
	for _, id := range group {
		total.include(o.members[id].total)
		for _, callee := range calls[id] {
			total.include(o.members[callee].total)
		}
	}
	slices.Sort(group)
	for _, id := range slices.Backward(group) {
		total.StackBytes = 0
		for _, callee := range calls[id] { // one that is not summed yet has no stack
			total.StackBytes = max(total.StackBytes, o.members[callee].total.StackBytes)
		}
		total.StackBytes += uint64(o.members[id].Usage.FrameBytes)
		o.members[id].total = total
	}
}
