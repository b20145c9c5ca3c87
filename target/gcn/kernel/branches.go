package kernel

import (
	"github.com/gcn-isel/gcn-isel/dag"
)

// This file writes the starts and ends of blocks. A uniform condition is a plain branch. A divergent
// one narrows the EXEC mask and saves the lanes that wait, which the join makes active again.

// The probabilities of edges, in units of 2^-31.
const (
	always      = 1 << 31
	evenOdds    = always / 2
	roundAgain  = always / 32 * 31
	maskAtHead  = 0
	maskAtOther = 1
)

func (w *writer) current() *dag.Block { return &w.out.Blocks[w.blocks[w.block].number] }

func (w *writer) targetOp(name string) dag.Op { return w.g.Ops.Lookup(name) }

func (w *writer) newMask() dag.Reg {
	class := "sreg_64"
	if w.maskType == dag.I32 {
		class = "sreg_32"
	}
	return newReg(w.out, dag.VirtualReg{Type: w.maskType, Class: class})
}

func (w *writer) input(r dag.Reg, from blockID) dag.PhiInput {
	return dag.PhiInput{Reg: r, From: w.blocks[from].number}
}

func (w *writer) addPhiTo(id blockID, result dag.Reg, inputs ...dag.PhiInput) {
	out := &w.out.Blocks[w.blocks[id].number]
	out.Phis = append(out.Phis, dag.Phi{Result: result, Inputs: inputs})
}

// eachLivePhi visits the needed phis of a control's join, and of its header.
func (w *writer) eachLivePhi(c *control, visit func(p *phi)) {
	each := func(phis []phi) {
		for i := range phis {
			if w.isLive(phis[i].node) {
				visit(&phis[i])
			}
		}
	}
	if each(w.phis[c.firstPhi:c.endPhi]); c.isLoop {
		each(w.phis[c.headerPhi:][:c.endPhi-c.firstPhi])
	}
}

func (w *writer) hasFlow(c *control) bool { return !c.isLoop && w.blocks[c.flow()].number != dropped }

// writeStart makes the lanes that waited at a join active again.
func (w *writer) writeStart() {
	if id := w.blocks[w.block].joins; id != 0 {
		if c := &w.controls[id-1]; c.live && w.isDivergent(c.condition) {
			w.ordered = w.node(w.targetOp("SI_END_CF"), dag.NoType, 0, w.entry, w.copyFrom(c.masks[maskAtOther]))
		}
	}
}

func (w *writer) writeEnd() {
	bl := &w.blocks[w.block]
	if bl.opens == 0 && bl.ends == 0 {
		w.writeReturn()
		return
	}
	c := &w.controls[max(bl.opens, bl.ends)-1]
	w.eachLivePhi(c, func(p *phi) {
		for side, from := range w.sources(p) {
			if from == w.block && p.inputs[side] != dag.NoValue {
				w.copyTo(p.regs[side], w.local(p.inputs[side]))
			}
		}
	})
	switch {
	case !c.live:
		w.jump(c.join, always)
	case bl.opens != 0 && c.isLoop:
		w.enterLoop(c)
	case bl.opens != 0:
		w.enterIf(c)
	case c.isLoop:
		w.repeatLoop(c)
	case w.hasFlow(c) && w.block == c.last:
		w.jump(c.flow(), always)
	case w.block == c.flow():
		w.switchArms(c)
	default:
		w.jump(c.join, always)
	}
}

// settled returns the chain that follows all of the block so far.
func (w *writer) settled() dag.Value {
	w.reads, w.unordered = append(w.reads, w.unordered...), w.unordered[:0]
	return w.after()
}

// edge adds a successor, and returns the leaf that names it.
func (w *writer) edge(to blockID, probability uint32) dag.Value {
	out, number := w.current(), w.blocks[to].number
	if out.Successors == nil {
		out.Successors = make([]dag.Edge, 0, 2)
	}
	out.Successors = append(out.Successors, dag.Edge{To: number, Probability: probability})
	return w.out.AddLeaf(dag.BasicBlock, dag.Chain, int64(number))
}

func (w *writer) jump(to blockID, probability uint32) {
	w.node(dag.Br, dag.NoType, 0, w.settled(), w.edge(to, probability))
}

// branch adds a terminator that gives no value.
func (w *writer) branch(op dag.Op, tested dag.Value, to blockID, probability uint32) {
	w.ordered = w.node(op, dag.NoType, w.out.Def(tested).Flags&dag.Divergent, w.settled(), tested, w.edge(to, probability))
}

// narrow adds an IF or an ELSE, and saves the lanes that it leaves out in a new register.
func (w *writer) narrow(name string, tested dag.Value, skipTo blockID) dag.Reg {
	n := dag.Node{Op: w.targetOp(name), Flags: w.out.Def(tested).Flags & dag.Divergent, Types: [dag.MaxResults]dag.Type{w.maskType, dag.Chain}}
	id, saved := w.out.AddNode(n, 0, w.settled(), tested, w.edge(skipTo, evenOdds)), w.newMask()
	leaf, _ := w.register(saved)
	w.ordered = w.node(dag.CopyToReg, dag.NoType, 0, id.Value(1), leaf, id.Value(0))
	return saved
}

func (w *writer) enterIf(c *control) {
	w.eachLivePhi(c, func(p *phi) {
		from := w.sources(p)
		first := w.input(p.regs[0], from[0])
		if w.hasFlow(c) { // the first arm's value waits in the flow block
			unset, waiting := w.regFor(p.node), w.regFor(p.node)
			w.copyTo(unset, w.out.AddLeaf(dag.Undef, w.g.Type(p.node), 0))
			w.addPhiTo(c.flow(), waiting, first, w.input(unset, c.head))
			first = w.input(waiting, c.flow())
		}
		w.addPhiTo(c.join, w.info(p.node).reg, first, w.input(p.regs[1], from[1]))
	})
	skipTo := c.join
	if w.hasFlow(c) {
		skipTo = c.flow()
	} else if w.hasSecondArm(c) {
		skipTo = c.flow() + 1
	}
	if !w.isDivergent(c.condition) {
		w.branch(dag.BrCond, w.local(c.condition), c.head+1, evenOdds)
		w.jump(skipTo, evenOdds)
		return
	}
	saved := w.narrow("AMDGPUISD::IF", w.local(c.condition), skipTo)
	c.masks = [2]dag.Reg{saved, saved}
	w.jump(c.head+1, evenOdds)
}

func (w *writer) switchArms(c *control) {
	for _, waiting := range w.current().Phis {
		w.copyFrom(waiting.Result) // in text, only a node can give a register its type and divergence
	}
	c.masks[maskAtOther] = w.narrow("AMDGPUISD::ELSE", w.copyFrom(c.masks[maskAtHead]), c.join)
	w.jump(c.flow()+1, evenOdds)
}

func (w *writer) enterLoop(c *control) {
	header := c.head + 1
	w.eachLivePhi(c, func(p *phi) {
		if result := w.info(p.node).reg; p.inHeader {
			w.addPhiTo(header, result, w.input(p.regs[0], c.head), w.input(p.regs[1], c.last))
		} else {
			w.addPhiTo(c.join, result, w.input(p.regs[0], c.last))
		}
	})
	if w.isDivergent(c.condition) { // the loop carries the lanes that have left it
		none := w.newMask()
		c.masks = [2]dag.Reg{w.newMask(), w.newMask()}
		w.copyTo(none, w.out.AddLeaf(dag.Constant, w.maskType, 0))
		w.addPhiTo(header, c.masks[maskAtHead], w.input(none, c.head), w.input(c.masks[maskAtOther], c.last))
	}
	w.jump(header, always)
}

func (w *writer) repeatLoop(c *control) {
	tested, op := w.local(w.tested(c)), dag.BrCond
	if w.isDivergent(c.condition) {
		tested = w.node(w.targetOp("SI_IF_BREAK"), w.maskType, dag.Divergent, tested, w.copyFrom(c.masks[maskAtHead]))
		w.copyTo(c.masks[maskAtOther], tested)
		op = w.targetOp("AMDGPUISD::LOOP")
	}
	w.branch(op, tested, c.head+1, roundAgain)
	w.jump(c.join, always-roundAgain)
}

func (w *writer) writeReturn() {
	if w.isKernel() {
		w.node(w.targetOp("AMDGPUISD::ENDPGM"), dag.NoType, 0, w.settled())
		return
	}
	operands := make([]dag.Value, 1, 1+len(w.results))
	for _, v := range w.results {
		w.local(v)
	}
	chain := w.settled()
	for i, v := range w.results {
		register := w.out.AddLeaf(dag.Register, dag.I32, int64(^dag.Reg(i)))
		chain = w.node(dag.CopyToReg, dag.NoType, w.g.Def(v).Flags&dag.Divergent, chain, register, w.local(v))
		operands = append(operands, register)
	}
	operands[0] = chain
	w.node(w.targetOp("AMDGPUISD::RET_GLUE"), dag.NoType, 0, operands...)
}
