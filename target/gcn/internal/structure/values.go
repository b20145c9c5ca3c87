package structure

import (
	"cmp"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/rewrite"
)

// This file brings values through the new flow graph. Three kinds need phis that the source lacks:
// the inputs of a phi, on their way through joins and guards; a register whose definition no longer
// dominates its reader, or is in a loop that lanes leave apart; and the place that each lane is bound for.

// operand is a value that any part can make at its end.
type operand struct {
	kind operandKind
	reg  dag.Reg
	// A choice is between two places, by the condition of a part's source. A constant is the first.
	decider partID
	places  [2]place
}

type operandKind uint8

const (
	undefined operandKind = iota
	inRegister
	constant
	choice
)

func register(reg dag.Reg) operand { return operand{kind: inRegister, reg: reg} }

// partValues are the values that a part defines.
type partValues struct {
	phis   []dag.Phi
	writes []write
	bound  operand // the place of each lane, if it has a test

	// condition is the register through which other parts get its source's condition.
	condition dag.Reg
	// waiting has the lanes that a guard or a latch has turned off, and waitedBefore those that had
	// left a loop before this round.
	waiting, waitedBefore dag.Reg
}

// write puts an operand in the register of a phi's input.
type write struct {
	reg   dag.Reg
	value operand
}

// variable names a value that is carried through parts: a register, or the input that is on its way to
// the phi of that register at a place.
type variable struct {
	reg dag.Reg
	at  place
}

// boundPlace is the variable for the place that each lane is bound for.
var boundPlace = variable{dag.NoReg, none}

type variableInPart struct {
	variable
	part partID
}

// values is the state of this file.
type values struct {
	newGraph     flow.Graph[partID]
	home         []partID // by register: the part that defines it, or none
	known        map[variableInPart]operand
	inputs       []operand // a stack
	sourceInputs []dag.Reg // those of one phi of the source, by block
}

func (n *nester) planValues() {
	const mostKept = 1 << 10 // clearing a large map would slow small functions
	if n.known == nil || len(n.known) > mostKept {
		n.known = map[variableInPart]operand{}
	}
	clear(n.known)
	n.analyzeParts()
	n.findHomes()
	n.sourceInputs = reuse.Resized(n.sourceInputs, len(n.ends))
	for id := range partID(len(n.parts)) {
		if source := n.parts[id].source; source != none {
			n.planBody(id, &n.In.Blocks[source])
		}
		if kind := n.parts[id].kind; kind == guards || kind == repeats {
			n.planTest(id)
		}
	}
	n.spreadDivergence()
}

// analyzeParts finds the dominators of the new graph, and the divergent loop that each part is in.
func (n *nester) analyzeParts() {
	n.newGraph.Reset(len(n.parts))
	var room [16]partID
	latches := append(room[:0], none)
	for id := range partID(len(n.parts)) {
		p := &n.parts[id]
		for _, e := range p.incoming {
			n.newGraph.AddEdge(n.edges[e].from, id)
		}
		if p.latch != none { // so far only headers have one
			latches = append(latches, p.latch)
		}
		if p.latch = latches[len(latches)-1]; p.latch == id {
			latches = latches[:len(latches)-1]
		}
	}
	n.newGraph.Analyze()
}

func (n *nester) findHomes() {
	n.home = reuse.Resized(n.home, len(n.Regs))
	for reg := range n.home {
		n.home[reg] = none
	}
	for _, source := range n.graph.Order() {
		b := &n.In.Blocks[source]
		for _, phi := range b.Phis {
			n.home[phi.Result] = n.partOf[source]
		}
		for id := b.First; id < b.End; id++ {
			if reg := n.virtualRegister(id, dag.CopyToReg); reg != dag.NoReg {
				n.home[reg] = n.partOf[source]
			}
		}
	}
}

// virtualRegister returns the virtual register that a node of the source names, if it is the given
// kind of copy, and otherwise NoReg.
func (n *nester) virtualRegister(id dag.NodeID, op dag.Op) dag.Reg {
	if node := n.In.Node(id); node.Op == op && rewrite.Register(n.In, node).IsVirtual() {
		return rewrite.Register(n.In, node)
	}
	return dag.NoReg
}

func (n *nester) newReg(home partID, t dag.Type, divergent bool) dag.Reg {
	n.home = append(n.home, home)
	return n.NewReg(t, divergent)
}

func (n *nester) newMask(home partID) dag.Reg {
	n.home = append(n.home, home)
	return n.masks.NewReg()
}

// planBody plans the phis of a source block, and the registers that it reads.
func (n *nester) planBody(id partID, b *dag.Block) {
	r := &n.regions[n.parts[id].source]
	for _, phi := range b.Phis {
		for _, in := range phi.Inputs {
			n.sourceInputs[in.From] = in.Reg
		}
		for _, e := range n.parts[id].incoming {
			v := variable{phi.Result, r.start}
			if n.edges[e].from >= id {
				v.at = r.latch
			}
			input := n.onEdge(v, &n.edges[e])
			n.inputs = append(n.inputs, input)
		}
		n.addPhi(id, phi.Result, n.inputs)
		n.inputs = n.inputs[:0]
	}
	for node := b.First; node < b.End; node++ {
		if reg := n.virtualRegister(node, dag.CopyFromReg); reg != dag.NoReg {
			n.reaching(reg, id)
		}
	}
}

// planTest plans what a guard or a latch needs.
func (n *nester) planTest(id partID) {
	p := &n.parts[id]
	p.waiting = n.newMask(id)
	if p.flips == none {
		p.bound = n.atEnd(boundPlace, id)
		n.needIn(id, p.bound)
	}
	if p.kind != repeats {
		return
	}
	header := p.successors[0]
	p.waitedBefore = n.newMask(header)
	phi := n.newPhi(header, p.waitedBefore)
	for _, e := range n.parts[header].incoming {
		in := dag.PhiInput{Reg: p.waiting, From: n.edges[e].from}
		if in.From != id {
			in.Reg = n.newMask(in.From)
			n.parts[in.From].writes = append(n.parts[in.From].writes, write{in.Reg, operand{kind: constant}})
		}
		phi.Inputs = append(phi.Inputs, in)
	}
}

// newPhi adds a phi with no inputs to a part, in the memory of one from an earlier function.
func (n *nester) newPhi(id partID, result dag.Reg) *dag.Phi {
	p := &n.parts[id]
	p.phis = slices.Grow(p.phis, 1)[:len(p.phis)+1]
	phi := &p.phis[len(p.phis)-1]
	*phi = dag.Phi{Result: result, Inputs: phi.Inputs[:0]}
	return phi
}

// needIn notes that a part makes an operand.
func (n *nester) needIn(id partID, o operand) {
	if o.kind != choice || o.decider == id {
		return
	}
	if decider := &n.parts[o.decider]; decider.condition == dag.NoReg {
		divergent := n.In.Def(n.ends[decider.source].condition).Divergent()
		decider.condition = n.newReg(o.decider, dag.I1, divergent)
	}
}

// onEdge returns what the lanes on an edge carry in a phi's variable or in boundPlace.
func (n *nester) onEdge(v variable, e *edge) operand {
	switch {
	case v == boundPlace && len(e.pending) == 1:
		return operand{kind: constant, places: [2]place{e.pending[0]}}
	case v != boundPlace && !has(e.pending, v.at):
		return operand{}
	}
	return n.atEnd(v, e.from)
}

// atEnd returns what the lanes carry in a phi's variable or in boundPlace at the end of a part.
func (n *nester) atEnd(v variable, id partID) operand {
	p := &n.parts[id]
	switch {
	case p.source != none && v == boundPlace:
		edges := &n.ends[p.source].edges
		places := [2]place{n.placeOf(p.source, edges[0].To), n.placeOf(p.source, edges[1].To)}
		return operand{kind: choice, decider: id, places: places}
	case p.source != none:
		return n.reaching(n.sourceInputs[p.source], id)
	case v == boundPlace:
		if o, ok := n.choiceAtJoin(p); ok {
			return o
		}
	}
	return n.merge(v, id, func(e *edge) operand { return n.onEdge(v, e) })
}

// choiceAtJoin returns the lanes' places at a join, if the condition that its guard tested decides them.
func (n *nester) choiceAtJoin(join *part) (o operand, ok bool) {
	head := max(join.rejoins, join.flips)
	if head == none || n.parts[head].kind != guards || len(join.incoming) < 2 {
		return o, false
	}
	skipped, guarded := n.edges[join.incoming[0]].pending, n.pendingOn(join.incoming[1:])
	if len(skipped) > 1 || len(guarded) > 1 {
		return o, false
	}
	if o = n.atEnd(boundPlace, head); o.kind != choice {
		return o, false
	}
	if o.places[0] == n.parts[head].tested {
		o.places = [2]place{guarded[0], skipped[0]}
	} else {
		o.places = [2]place{skipped[0], guarded[0]}
	}
	return o, true
}

// reaching returns the value that a register of the source has in a part.
func (n *nester) reaching(reg dag.Reg, id partID) operand {
	home := n.home[reg]
	switch {
	case home == none || n.isAvailable(home, id):
		return register(reg)
	case id < home:
		return operand{}
	}
	// Nothing changes the value after its home, or after the last latch at which lanes take it along.
	settled := home
	for latch := n.parts[home].latch; latch != none && latch < id; latch = n.parts[latch+1].latch {
		settled = latch
	}
	if n.newGraph.Dominates(settled+1, id) {
		id = settled + 1
	}
	for n.newGraph.Dominator(id) > settled {
		id = n.newGraph.Dominator(id)
	}
	return n.merge(variable{reg, none}, id, func(e *edge) operand {
		if e.from >= id {
			return operand{} // see merge
		}
		return n.reaching(reg, e.from)
	})
}

// isAvailable reports whether a part can read the registers that another defines.
func (n *nester) isAvailable(home, id partID) bool {
	latch := n.parts[home].latch
	return n.newGraph.Dominates(home, id) && (latch == none || id <= latch)
}

// merge returns a variable's value at the start of a part, from its values on the edges.
func (n *nester) merge(v variable, id partID, onEdge func(*edge) operand) operand {
	key := variableInPart{v, id}
	if o, ok := n.known[key]; ok {
		return o
	}
	start, incoming := len(n.inputs), n.parts[id].incoming
	for _, e := range incoming {
		input := onEdge(&n.edges[e])
		n.inputs = append(n.inputs, input)
	}
	inputs := n.inputs[start:]
	o, ok := n.soleValue(id, inputs)
	if !ok {
		t, divergent := dag.I32, true
		if v != boundPlace {
			t, divergent = cmp.Or(n.Regs[v.reg].Type, dag.I32), n.Regs[v.reg].Divergent
		}
		o = register(n.newReg(id, t, divergent))
		for i, e := range incoming {
			if n.edges[e].from >= id { // a loop that comes later leaves the value as it is
				inputs[i] = o
			}
		}
		n.addPhi(id, o.reg, inputs)
	}
	n.inputs, n.known[key] = n.inputs[:start], o
	return o
}

// soleValue returns the operand that can stand for a phi of the inputs, if there is one.
func (n *nester) soleValue(id partID, inputs []operand) (sole operand, ok bool) {
	for _, input := range inputs {
		if input.kind != undefined && sole.kind != undefined && input != sole {
			return sole, false
		}
		sole = cmp.Or(input, sole)
	}
	switch sole.kind {
	case inRegister:
		return sole, n.home[sole.reg] == none || n.isAvailable(n.home[sole.reg], id)
	case choice:
		return sole, n.isAvailable(sole.decider, id)
	}
	return sole, true
}

// addPhi gives a part a phi with an input for each of its edges.
func (n *nester) addPhi(id partID, result dag.Reg, inputs []operand) {
	p := &n.parts[id]
	// Each lane keeps the value of the round in which it left a loop, so it takes its own copy there.
	leavesLoop := p.rejoins != none && n.parts[p.rejoins].kind == repeats
	if leavesLoop || mixesLanes(p, inputs) {
		n.makeDivergent(result)
	}
	phi := n.newPhi(id, result)
	for i, input := range inputs {
		in := dag.PhiInput{Reg: input.reg, From: n.edges[p.incoming[i]].from}
		if input.kind != inRegister || leavesLoop {
			in.Reg = n.newReg(in.From, cmp.Or(n.Regs[result].Type, dag.I32), n.Regs[result].Divergent)
			n.parts[in.From].writes = append(n.parts[in.From].writes, write{in.Reg, input})
			n.needIn(in.From, input)
		}
		phi.Inputs = append(phi.Inputs, in)
	}
}

// mixesLanes reports whether p is a join at which both the lanes that waited and the others bring a value.
func mixesLanes(p *part, inputs []operand) bool {
	isDefined := func(o operand) bool { return o.kind != undefined }
	return max(p.rejoins, p.flips) != none && isDefined(inputs[0]) && slices.ContainsFunc(inputs[1:], isDefined)
}

func (n *nester) makeDivergent(reg dag.Reg) {
	if r := &n.Regs[reg]; !r.Divergent {
		r.Divergent, r.Class = true, ""
	}
}

// spreadDivergence marks the phis that have a divergent input. Where the source's was uniform, its
// readers take the first lane's value.
func (n *nester) spreadDivergence() {
	isDivergent := func(in dag.PhiInput) bool { return n.Regs[in.Reg].Divergent }
	for changed := true; changed; {
		changed = false
		for i := range n.parts {
			for _, phi := range n.parts[i].phis {
				if !n.Regs[phi.Result].Divergent && slices.ContainsFunc(phi.Inputs, isDivergent) {
					n.makeDivergent(phi.Result)
					changed = true
				}
			}
		}
	}
}
