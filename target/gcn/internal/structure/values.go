package structure

import (
	"cmp"
	"iter"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/rewrite"
)

// This file plans the phis of the new flow graph. routes.go finds the values that they take.

// operand is a value that any part can make at its end.
type operand struct {
	kind       operandKind
	reg, other dag.Reg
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
	eitherRegister // reg where the condition of the part's own source holds, and else other
)

func register(reg dag.Reg) operand { return operand{kind: inRegister, reg: reg} }

// partValues are the values that a part defines.
type partValues struct {
	phis, writes reuse.List
	bound        operand // the place of each lane at its end; undefined until that is needed

	// condition is the register through which other parts get its source's condition.
	condition dag.Reg
	// waiting has the lanes that a guard or a latch has turned off, and waitedBefore those that had
	// left a loop before this round.
	waiting, waitedBefore dag.Reg
}

// plannedPhi has an input for each edge to its part, in values.phiInputs.
type plannedPhi struct {
	result     dag.Reg
	firstInput int32
}

// write puts an operand in the register of a phi's input.
type write struct {
	reg   dag.Reg
	value operand
}

// values is the state of this file.
type values struct {
	newGraph  flow.Graph[partID]
	latches   flow.Ancestry[partID] // of the divergent loops, each under that of the loop around it
	home      []partID              // by register: the part that defines it, or none
	phis      reuse.Lists[plannedPhi]
	phiInputs []dag.PhiInput
	writes    reuse.Lists[write]
	inputs    []operand // a stack
	written   []dag.Phi // those of the part being written

	routes
}

func (n *nester) planValues() {
	n.phis.Reset()
	n.writes.Reset()
	n.phiInputs = n.phiInputs[:0]
	n.analyzeParts()
	n.findHomes()
	n.startRoutes()
	for id := partID(0); int(id) < len(n.parts) && !n.Refused(); id++ {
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
	n.latches.Reset(len(n.parts))
	var room [16]partID
	open := append(room[:0], none)
	for id := range partID(len(n.parts)) {
		p := &n.parts[id]
		for _, e := range n.edgesTo(id) {
			n.newGraph.AddEdge(n.edges[e].from, id)
		}
		if p.latch != none { // so far only headers have one
			n.latches.Add(p.latch, open[len(open)-1])
			open = append(open, p.latch)
		}
		if p.latch = open[len(open)-1]; p.latch == id {
			open = open[:len(open)-1]
		}
	}
	n.newGraph.AnalyzeDominators()
}

func (n *nester) findHomes() {
	n.home = reuse.Filled(n.home, len(n.Regs), none)
	for _, source := range n.graph.Order() {
		b := &n.In.Blocks[source]
		for _, phi := range b.Phis {
			n.home[phi.Result] = n.partOf[source]
		}
		for reg := range n.copiedRegisters(b, dag.CopyToReg) {
			n.home[reg] = n.partOf[source]
		}
	}
}

// copiedRegisters yields the virtual registers that one kind of copy names in a block of the source.
func (n *nester) copiedRegisters(b *dag.Block, op dag.Op) iter.Seq[dag.Reg] {
	return func(yield func(dag.Reg) bool) {
		nodes := n.In.Nodes()[b.First:b.End]
		for i := range nodes {
			if nodes[i].Op != op {
				continue
			}
			if reg := rewrite.Register(n.In, &nodes[i]); reg.IsVirtual() && !yield(reg) {
				return
			}
		}
	}
}

func (n *nester) newReg(home partID, t dag.Type, divergent bool) dag.Reg {
	n.home, n.Regs = append(reuse.WithRoom(n.home, 1), home), reuse.WithRoom(n.Regs, 1)
	return n.NewReg(t, divergent)
}

func (n *nester) newMask(home partID) dag.Reg {
	reg := n.newReg(home, n.masks.Type, false)
	n.Regs[reg].Mask = true
	return reg
}

// planBody plans the phis of a source block, and the registers that it reads.
func (n *nester) planBody(id partID, b *dag.Block) {
	if len(b.Phis) > 0 {
		n.planPhis(id, b.Phis)
	}
	for reg := range n.copiedRegisters(b, dag.CopyFromReg) {
		n.reaching(reg, id)
	}
}

func (n *nester) planPhis(id partID, phis []dag.Phi) {
	r := &n.regions[n.parts[id].source]
	for i, c := range n.carriers(phis) {
		for _, in := range phis[i].Inputs {
			n.sourceInputs[in.From] = in.Reg
		}
		for _, e := range n.edgesTo(id) {
			at := r.start
			if n.edges[e].from >= id {
				at = r.latch
			}
			input := n.inputOnEdge(c, at, &n.edges[e])
			n.inputs = append(n.inputs, input)
		}
		n.addPhi(id, phis[i].Result, n.inputs)
		n.inputs = n.inputs[:0]
	}
}

// planTest plans what a guard or a latch needs.
func (n *nester) planTest(id partID) {
	p := &n.parts[id]
	p.waiting = n.newMask(id)
	if p.flips == none {
		n.needIn(id, n.boundAtEnd(id))
	}
	if p.kind != repeats {
		return
	}
	header := p.successors[0]
	p.waitedBefore = n.newMask(header)
	n.startPhi(header, p.waitedBefore)
	for _, e := range n.edgesTo(header) {
		in := dag.PhiInput{Reg: p.waiting, From: n.edges[e].from}
		if in.From != id {
			in.Reg = n.newMask(in.From)
			n.addWrite(in.From, in.Reg, operand{kind: constant})
		}
		n.phiInputs = append(n.phiInputs, in)
	}
}

// startPhi adds a phi to a part. Its inputs must be the next to be appended to phiInputs.
func (n *nester) startPhi(id partID, result dag.Reg) {
	n.phis.Append(&n.parts[id].phis, plannedPhi{result, int32(len(n.phiInputs))})
	n.phiInputs = reuse.WithRoom(n.phiInputs, n.parts[id].incoming.Len())
}

func (n *nester) inputsOf(id partID, phi plannedPhi) []dag.PhiInput {
	return n.phiInputs[phi.firstInput:][:n.parts[id].incoming.Len()]
}

func (n *nester) addWrite(id partID, reg dag.Reg, value operand) {
	n.writes.Append(&n.parts[id].writes, write{reg, value})
	n.needIn(id, value)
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

// isAvailable reports whether a part can read the registers that another defines.
func (n *nester) isAvailable(home, id partID) bool {
	latch := n.parts[home].latch
	return n.newGraph.Dominates(home, id) && (latch == none || id <= latch)
}

// isInPlace reports whether a part can read a register as it is.
func (n *nester) isInPlace(reg dag.Reg, id partID) bool {
	return n.home[reg] == none || n.isAvailable(n.home[reg], id)
}

// merge returns a value at the start of a part, from what it is on the edges. A new phi is like the carrier.
func (n *nester) merge(id partID, like carrier, onEdge func(*edge) operand) operand {
	start, incoming := len(n.inputs), n.edgesTo(id)
	if !n.spend(len(incoming)) {
		return operand{}
	}
	n.depth++
	for _, e := range incoming {
		input := onEdge(&n.edges[e])
		n.inputs = append(n.inputs, input)
	}
	n.depth--
	inputs := n.inputs[start:]
	o, ok := n.soleValue(id, inputs)
	if !ok {
		o = register(n.newReg(id, like.t, like.divergent))
		for i, e := range incoming {
			if n.edges[e].from >= id { // a loop that comes later leaves the value as it is
				inputs[i] = o
			}
		}
		n.addPhi(id, o.reg, inputs)
	}
	n.inputs = n.inputs[:start]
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
		return sole, n.isInPlace(sole.reg, id)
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
	n.startPhi(id, result)
	for i, e := range n.edgesTo(id) {
		in := dag.PhiInput{Reg: inputs[i].reg, From: n.edges[e].from}
		if inputs[i].kind != inRegister || leavesLoop {
			in.Reg = n.newReg(in.From, n.typeOf(result), n.Regs[result].Divergent)
			n.addWrite(in.From, in.Reg, inputs[i])
		}
		n.phiInputs = append(n.phiInputs, in)
	}
}

// mixesLanes reports whether p is a join at which both the lanes that waited and the others bring a value.
func mixesLanes(p *part, inputs []operand) bool {
	isDefined := func(o operand) bool { return o.kind != undefined }
	return max(p.rejoins, p.flips) != none && isDefined(inputs[0]) && slices.ContainsFunc(inputs[1:], isDefined)
}

func (n *nester) isDivergent(reg dag.Reg) bool { return n.Regs[reg].Divergent }

func (n *nester) makeDivergent(reg dag.Reg) {
	if r := &n.Regs[reg]; !r.Divergent {
		r.Divergent, r.Class = true, ""
	}
}

// spreadDivergence marks the phis that have a divergent input. Where the source's was uniform, its
// readers take the first lane's value.
func (n *nester) spreadDivergence() {
	n.spreader.reset(len(n.Regs))
	for id := range partID(len(n.parts)) {
		for _, phi := range n.phis.Of(n.parts[id].phis) {
			if n.isDivergent(phi.result) {
				continue
			}
			for _, in := range n.inputsOf(id, phi) {
				n.spreader.link(in.Reg, phi.result)
			}
		}
	}
	n.spreader.spread(n.isDivergent, n.makeDivergent)
}
