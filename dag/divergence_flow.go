package dag

// This file is the part of the divergence analysis that concerns control flow. A value that is
// uniform where it is made differs between lanes in two places: at a phi that lanes reach by
// different edges, and outside a loop that they leave in different rounds.

// followSplits marks what follows from the branches that have been found to part the lanes.
func (a *analysis) followSplits() {
	if !a.hasJoins {
		if !a.findLeavers() && !a.hasUniformChoice() {
			a.splits = a.splits[:0] // control flow has nothing to add, as in most captured functions
			return
		}
		a.hasJoins = true
		a.joins.Reset(&a.flow)
	}
	knownJoins, knownLoops := len(a.joins.Blocks), len(a.joins.Loops)
	for len(a.splits) > 0 {
		a.joins.Split(pop(&a.splits))
	}
	for _, join := range a.joins.Blocks[knownJoins:] {
		for _, phi := range a.f.Blocks[join].Phis {
			if a.isChoice(join, phi) {
				a.markRegister(phi.Result)
			}
		}
	}
	for _, header := range a.joins.Loops[knownLoops:] {
		for r := range a.leavers.from(int32(header)) {
			a.markRegister(Reg(r))
		}
	}
}

func (a *analysis) mayYetDiverge(r Reg) bool { return !a.f.Regs[r].Divergent && !a.f.Regs[r].Mask }

func (a *analysis) hasUniformChoice() bool {
	for i := range a.f.Blocks {
		for _, phi := range a.f.Blocks[i].Phis {
			if a.mayYetDiverge(phi.Result) && a.isChoice(BlockID(i), phi) {
				return true
			}
		}
	}
	return false
}

// isChoice reports whether a phi has two inputs that may differ. An undefined one equals any other, unless
// the wave may take its edge after the other's, and so replace the one value that it holds for all lanes.
func (a *analysis) isChoice(join BlockID, phi Phi) bool {
	var first leafKey
	hasUndef, mayBeReplaced := false, a.hasPlainSplit
	for _, in := range phi.Inputs {
		value := leafKey{op: Register, bits: int64(a.copiedFrom(in.Reg))}
		if n := a.written(in.Reg); n != nil && n.Op.IsLeaf() {
			value = leafKey{op: n.Op, typ: n.Types[0], bits: n.Bits()}
		}
		switch {
		case in.Reg == phi.Result:
		case value.op.IsUndef():
			hasUndef = true
		case first.op != NoOp && value != first:
			return true
		default:
			first, mayBeReplaced = value, mayBeReplaced || in.From == a.flow.Dominator(join)
		}
	}
	return hasUndef && first.op != NoOp && mayBeReplaced
}

// findLeavers finds the uniform values that are used outside their loops, and reports whether there are any.
func (a *analysis) findLeavers() (found bool) {
	a.leavers.reset(len(a.f.Blocks))
	for _, read := range a.reads {
		a.addLeaver(read.reg, read.block, read.block, read.reg)
	}
	for i := range a.f.Blocks {
		for _, phi := range a.f.Blocks[i].Phis {
			for _, in := range phi.Inputs {
				a.addLeaver(in.Reg, in.From, BlockID(i), phi.Result)
			}
		}
	}
	return len(a.leavers.links) > 0
}

// addLeaver deals with a use of r on the edge between two blocks, which gives its value to receiver.
// On an edge out of a loop, each lane takes its copy as it leaves, so r itself can stay uniform.
// Further away, r has to keep a value for each lane.
func (a *analysis) addLeaver(r Reg, from, to BlockID, receiver Reg) {
	const mostLoops = 64 // which keeps the work linear
	loop := a.flow.Loop(a.definitions[r].block)
	if loop == noBlock || !a.mayYetDiverge(r) {
		return
	}
	if n := a.written(r); n != nil && n.Op.IsLeaf() {
		return // it is the same in every round
	}
	for range mostLoops {
		switch {
		case loop == noBlock:
			return
		case !a.flow.InLoop(from, loop):
			a.leavers.add(int32(loop), int32(r))
		case a.flow.InLoop(to, loop):
			return
		case a.mayYetDiverge(receiver):
			a.leavers.add(int32(loop), int32(receiver))
		}
		loop = a.flow.OuterLoop(loop)
	}
	a.markRegister(r)
}
