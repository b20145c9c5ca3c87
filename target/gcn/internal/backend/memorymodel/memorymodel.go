// Package memorymodel gives fences, atomics, and volatile and nontemporal accesses their meaning:
// cache policies, write-backs, invalidations and waits.
//
// A release writes back the caches that its scope does not share, and waits for all earlier
// accesses. An acquire waits for its own access, and then invalidates those caches. The waits are
// left as WAIT_IF_PENDING, which package waits drops where nothing can be unfinished.
package memorymodel

import (
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/waits"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// Pass applies the memory model to allocated code. The zero Pass is ready for use.
type Pass struct {
	u    *unit.Unit
	chip *chip.Chip
	caches
	edits *timing.Edits
}

type kind uint8

const (
	load kind = iota
	store
	update
	numKinds
)

// spaces is a set of the memories that threads can share.
type spaces uint8

const (
	global spaces = 1 << iota
	lds
	gds
	allSpaces = global | lds | gds
)

// order is what an atomic access or a fence orders, and for whom.
type order struct {
	scope  scope
	spaces spaces
	// isAcross says that accesses to different spaces are ordered with each other. Those to LDS and
	// GDS need no wait otherwise, since all waves see them in one order.
	isAcross bool
}

const loadsAndStores = waits.Loads | waits.Stores

// Run removes the fences, and adds what they and the accesses need.
func (p *Pass) Run(u *unit.Unit) {
	p.u = u
	if p.chip != u.ISA.Chip {
		p.chip, p.caches = u.ISA.Chip, cachesOf(u.ISA.Chip)
	}
	p.edits = u.Edit()
	model := u.Timing()
	for b := range u.NumBlocks() {
		p.edits.Begin(b)
		body := u.Body(b)
		for i := range body {
			switch in := &body[i]; {
			case in.Op == op.ATOMIC_FENCE:
				p.fence(i, in)
			case in.Memory != 0 && model.Of(in).In(timing.VMEM|timing.DS):
				p.access(i, in, model.Of(in))
			}
		}
	}
	p.edits.Apply()
}

func (p *Pass) fence(at int, in *machine.Instr) {
	operands := p.u.OperandsOf(in)
	ordering, number := dag.Ordering(operands[0].Value), int(operands[1].Value)
	if number < 0 || number >= len(p.u.Scopes) {
		p.u.Fail(in, "the fence has synchronization scope %d, which the function does not name", number)
		return
	}
	o := p.orderOf(in, p.u.Scopes[number], allSpaces)
	if releases(ordering) {
		p.release(at, o)
	} else {
		// The atomic that the fence pairs with may be one that returns nothing, and counts as a store.
		p.wait(at, o, loadsAndStores, false)
	}
	if acquires(ordering) {
		p.invalidate(at, o)
	}
	p.edits.Remove(at)
}

func (p *Pass) access(at int, in *machine.Instr, info *timing.Op) {
	memory := p.u.MemoryOf(in)
	k := update
	switch {
	case !info.Is(isa.MayStore) || info.In(timing.IntoLDS):
		k = load
	case !info.Is(isa.MayLoad):
		k = store
	}
	switch {
	case memory.Ordering != dag.NotAtomic:
		p.atomic(at, in, info, k)
	case k != update:
		p.plain(at, in, info, k)
	}
}

func (p *Pass) atomic(at int, in *machine.Instr, info *timing.Op, k kind) {
	memory := p.u.MemoryOf(in)
	reached := spacesOf(memory.Space)
	o := p.orderOf(in, memory.Scope, reached)
	if reached&global != 0 && memory.Ordering != dag.Unordered {
		p.addPolicy(in, info, p.levels[o.scope].atomic[k])
	}
	switch {
	case k == load && memory.Ordering == dag.SeqCst:
		p.wait(at, o, loadsAndStores, true)
	case k != load && (releases(memory.Ordering) || memory.Failure == dag.SeqCst):
		p.release(at, o)
	}
	if k != store && (acquires(memory.Ordering) || acquires(memory.Failure)) {
		own := waits.Loads
		if info.Results == 0 {
			own = waits.Stores
		}
		p.wait(at+1, order{o.scope, reached, o.isAcross}, own, releases(memory.Ordering))
		p.invalidate(at+1, o)
	}
}

// plain handles a load or a store that is not atomic.
func (p *Pass) plain(at int, in *machine.Instr, info *timing.Op, k kind) {
	memory := p.u.MemoryOf(in)
	isVolatile := memory.Flags&dag.Volatile != 0
	switch {
	case p.hasFields && k == load && memory.Flags&chip.LastUse != 0:
		p.addPolicy(in, info, hintLastUse)
	case memory.Flags&dag.NonTemporal != 0 && (p.hasFields || !isVolatile):
		p.addPolicy(in, info, p.nonTemporal[k])
	}
	if isVolatile {
		p.addPolicy(in, info, p.volatile[k])
	}
	if info.In(timing.DS) {
		return
	}
	if p.hasFields && k == store && policy(isa.CachePolicy.Get(in.Modifiers))&scopeField == scopeSystem {
		// Such a store can pass earlier accesses on its way out of the device.
		p.insertWait(at, loadsAndStores|waits.ScalarLoads)
	}
	if isVolatile {
		p.insertWait(at+1, [...]waits.Accesses{load: waits.Loads, store: waits.Stores}[k])
	}
}

func (p *Pass) addPolicy(in *machine.Instr, info *timing.Op, bits policy) {
	if info.HasField(isa.CachePolicy) {
		old := policy(isa.CachePolicy.Get(in.Modifiers))
		in.Modifiers = isa.CachePolicy.Set(in.Modifiers, uint32(p.with(old, bits)))
	}
}

func (p *Pass) release(at int, o order) {
	if o.spaces&global != 0 {
		p.insertControls(at, p.levels[o.scope].writeBack)
	}
	p.wait(at, o, loadsAndStores, true)
}

func (p *Pass) invalidate(at int, o order) {
	if o.spaces&global != 0 {
		p.insertControls(at, p.levels[o.scope].invalidate)
	}
}

// wait waits for the accesses that other threads of the scope could see late. Of those to global
// memory it takes only the given kinds.
func (p *Pass) wait(at int, o order, ofGlobal waits.Accesses, isRelease bool) {
	var kinds waits.Accesses
	if l := &p.levels[o.scope]; o.spaces&global != 0 && (l.waits || l.waitsToRelease && isRelease) {
		kinds |= ofGlobal
	}
	sharesLDS := o.spaces&lds != 0 && o.scope >= workgroup
	sharesGDS := o.spaces&gds != 0 && o.scope >= agent
	if o.isAcross && (sharesLDS || sharesGDS) {
		kinds |= waits.LDS
	}
	if sharesLDS && isRelease {
		kinds |= waits.LoadsIntoLDS
	}
	p.insertWait(at, kinds)
}

func (p *Pass) insertWait(at int, kinds waits.Accesses) {
	if kinds != 0 {
		p.edits.Insert(at, op.WAIT_IF_PENDING, machine.Imm(int32(kinds)))
	}
}

func (p *Pass) insertControls(at int, controls []control) {
	for _, c := range controls {
		p.edits.Insert(at, c.op).Modifiers = isa.CachePolicy.Set(0, uint32(c.policy))
	}
}

// orderOf reads the name of a synchronization scope, for something that reaches the given spaces.
func (p *Pass) orderOf(in *machine.Instr, name string, reached spaces) order {
	o := order{spaces: allSpaces, isAcross: true}
	base, isOneSpace := strings.CutSuffix(name, "one-as")
	if isOneSpace {
		o.spaces, o.isAcross, base = reached, false, strings.TrimSuffix(base, "-")
	}
	switch base {
	case "":
		o.scope = system
	case "agent", "cluster": // these processors have no clusters, and the next wider scope serves
		o.scope = agent
	case "workgroup":
		o.scope = workgroup
	case "wavefront", "singlethread":
	default:
		p.u.Fail(in, "unknown synchronization scope %q: it must be agent, workgroup, wavefront or singlethread, "+
			"with or without -one-as, or none for the system", name)
	}
	o.scope = min(o.scope, widestScope(reached))
	return o
}

// widestScope returns the scope of all the threads that can see some spaces.
func widestScope(reached spaces) scope {
	switch {
	case reached&global != 0:
		return system
	case reached&gds != 0:
		return agent
	case reached&lds != 0:
		return workgroup
	}
	return wavefront
}

func spacesOf(space dag.AddrSpace) spaces {
	switch space {
	case chip.Flat:
		return global | lds
	case chip.Local:
		return lds
	case chip.Region:
		return gds
	case chip.Private:
		return 0
	}
	return global
}

func releases(o dag.Ordering) bool { return o >= dag.Release }

func acquires(o dag.Ordering) bool { return o == dag.Acquire || o >= dag.AcqRel }
