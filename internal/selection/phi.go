package selection

import (
	"cmp"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// classifyPhis gives each phi of a block its class, from the inputs that are known so far.
func (w *Worker) classifyPhis(b *dag.Block) {
	w.origin = dag.NoNode
	for i := range b.Phis {
		phi := &b.Phis[i]
		w.regs[phi.Result].marks |= regWritten
		if class := &w.out.Regs[regOf(phi.Result)].Class; *class == 0 {
			*class = w.wantedClass(phi.Result, w.inputClass(phi))
		}
	}
}

// inputClass returns the class that a uniform phi should follow: that of an input in vector
// registers, if it has one.
//
// A phi of a value and undef counts as uniform even after a divergent branch. In a vector
// register, the lanes that skipped the branch would hold garbage that a later read of the first
// lane could pick. So such a phi stays scalar.
func (w *Worker) inputClass(phi *dag.Phi) (class table.ClassID) {
	hasUndef := false
	for _, in := range phi.Inputs {
		hasUndef = hasUndef || w.regs[in.Reg].marks&regUndefined != 0
		if input := w.classOf(in.Reg); class == 0 || w.set.Class(input).Bank == table.Vector {
			class = input
		}
	}
	if hasUndef && class != 0 {
		return w.set.ClassFor(table.Scalar, int(w.set.Class(class).Bits))
	}
	return class
}

// emitPhis emits every phi, and at the end of each predecessor the copies that bring the inputs
// to the phi's class.
func (w *Worker) emitPhis() {
	out := &w.out
	w.origin, w.rule, w.edgeCopies = dag.NoNode, 0, w.edgeCopies[:0]
	for i := range w.f.Blocks {
		start := uint32(len(out.Instrs))
		for j := range w.f.Blocks[i].Phis {
			w.emitPhi(&w.f.Blocks[i].Phis[j])
		}
		out.Blocks[i].Head = w.since(start)
	}
	slices.SortStableFunc(w.edgeCopies, func(a, b edgeCopy) int { return cmp.Compare(a.block, b.block) })
	for copies := w.edgeCopies; len(copies) > 0; {
		copies = w.emitEdgeCopies(copies)
	}
}

func (w *Worker) emitPhi(phi *dag.Phi) {
	const mostInputs = (dag.MaxOperands - 1) / 2
	out, to := &w.out, regOf(phi.Result)
	if len(phi.Inputs) > mostInputs {
		w.fail(dag.NoNode, "the phi %%%d has more than %d inputs", out.Number(to), mostInputs)
	}
	first, class := len(out.Operands), out.Regs[to].Class
	isPerLane := w.f.Regs[phi.Result].Divergent && w.set.Class(class).Bank == table.Vector
	out.Operands = append(out.Operands, to.Operand().As(machine.Result))
	for _, in := range phi.Inputs {
		from := w.readRegister(in.Reg)
		if !w.canFeed(out.Regs[from].Class, class) {
			perLane := isPerLane && w.mayLoseLanes(in.From)
			w.edgeCopies = append(w.edgeCopies, edgeCopy{in.From, len(out.Operands), class, perLane})
		}
		out.Operands = append(out.Operands, from.Operand(), machine.BlockID(in.From).Operand())
	}
	w.addInstr(table.Phi, first, len(out.Operands)-first)
}

// emitEdgeCopies writes the block of the first copy anew, with its copies before its terminators,
// and returns the copies of the other blocks.
func (w *Worker) emitEdgeCopies(copies []edgeCopy) []edgeCopy {
	out, b := &w.out, copies[0].block
	body := out.Body(machine.BlockID(b))
	split := len(body) - int(w.terminators[b])
	start := w.beginRun()
	out.Instrs = append(out.Instrs, body[:split]...)
	for ; len(copies) > 0 && copies[0].block == b; copies = copies[1:] {
		s := regSource(out.Operands[copies[0].operand].Reg())
		if w.regs[sourceReg(s.reg)].marks&regUndefined != 0 {
			s = source{kind: isUndefined}
		} else if copies[0].perLane {
			s = w.heldPerLane(s, machine.NoReg)
		}
		r := w.inClass(s, copies[0].class)
		out.Operands[copies[0].operand] = r.Operand()
	}
	out.Instrs = append(out.Instrs, body[split:]...)
	out.Blocks[b].Body = w.since(start)
	return copies
}

// edgeCopy is a phi input that has to change class on its way.
type edgeCopy struct {
	block   dag.BlockID
	operand int
	class   table.ClassID
	perLane bool // lanes may pass along the edge at different times
}

func (w *Worker) canFeed(from, to table.ClassID) bool {
	isMask := func(class table.ClassID) bool {
		return class == w.set.Merged || w.set.Meet(class, w.set.Mask) != 0
	}
	return w.set.Meet(from, to) != 0 || to == w.set.Merged && isMask(from)
}
