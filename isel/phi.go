package isel

import (
	"cmp"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// classifyPhis gives each phi of a block its class, from the inputs that are known so far.
func (w *worker) classifyPhis(b *dag.Block) {
	w.origin = noNode
	for i := range b.Phis {
		phi := &b.Phis[i]
		info := &w.out.regs[regOf(phi.Result)]
		if info.marks |= regWritten; info.class == 0 {
			info.class = w.wantedClass(phi.Result, w.inputClass(phi))
		}
	}
}

// inputClass returns the class that a uniform phi should follow: that of an input in vector
// registers, if it has one.
//
// A phi of a value and undef counts as uniform even after a divergent branch. In a vector
// register, the lanes that skipped the branch would hold garbage that a later read of the first
// lane could pick. So such a phi stays scalar.
func (w *worker) inputClass(phi *dag.Phi) (class table.ClassID) {
	hasUndef := false
	for _, in := range phi.Inputs {
		info := w.out.regs[regOf(in.Reg)]
		hasUndef = hasUndef || info.marks&regUndefined != 0
		if class == 0 || w.s.classes[info.class].bank == Vector {
			class = info.class
		}
	}
	if hasUndef && class != 0 {
		return w.s.classFor(Scalar, int(w.s.classes[class].bits))
	}
	return class
}

// forceVectorPhis finds the scalar phis whose loops compute their next value in vector registers,
// and reports whether there are any.
func (w *worker) forceVectorPhis() (found bool) {
	for i := range w.f.Blocks {
		for j := range w.f.Blocks[i].Phis {
			phi := &w.f.Blocks[i].Phis[j]
			if w.bankOfReg(regOf(phi.Result)) == Scalar && w.s.classes[w.inputClass(phi)].bank == Vector && !w.forced[phi.Result] {
				w.forced[phi.Result], found = true, true
			}
		}
	}
	return found
}

// emitPhis emits every phi, and at the end of each predecessor the copies that bring the inputs
// to the phi's class.
func (w *worker) emitPhis() {
	out := w.out
	w.origin, w.rule, w.edgeCopies = noNode, 0, w.edgeCopies[:0]
	for i := range w.f.Blocks {
		start := uint32(len(out.instrs))
		for _, phi := range w.f.Blocks[i].Phis {
			to, first := regOf(phi.Result), len(out.operands)
			out.operands = append(out.operands, virtual(to))
			for _, in := range phi.Inputs {
				from := w.readRegister(in.Reg)
				if class := out.regs[to].class; !w.canFeed(out.regs[from].class, class) {
					w.edgeCopies = append(w.edgeCopies, edgeCopy{in.From, len(out.operands), class})
				}
				out.operands = append(out.operands, virtual(from), operand{kind: blockOperand, value: int32(in.From)})
			}
			if len(phi.Inputs) > (dag.MaxOperands-1)/2 {
				w.fail(noNode, "the phi %%%d has more than %d inputs", out.number(to), (dag.MaxOperands-1)/2)
			}
			w.finishGeneric(table.Phi, first)
		}
		out.blocks[i].head = table.Span[instr]{Start: start, End: uint32(len(out.instrs))}
	}
	slices.SortStableFunc(w.edgeCopies, func(a, b edgeCopy) int { return cmp.Compare(a.block, b.block) })
	for i, c := range w.edgeCopies {
		edge := &out.blocks[c.block].edge
		if i == 0 || w.edgeCopies[i-1].block != c.block {
			edge.Start = w.beginRun()
		}
		s := regSource(reg(out.operands[c.operand].value))
		if out.regs[s.reg].marks&regUndefined != 0 {
			s = source{kind: isUndefined}
		}
		r := w.inClass(s, c.class)
		out.operands[c.operand] = virtual(r)
		edge.End = uint32(len(out.instrs))
	}
}

// edgeCopy is a phi input that has to change class on its way.
type edgeCopy struct {
	block   dag.BlockID
	operand int
	class   table.ClassID
}

func (w *worker) canFeed(from, to table.ClassID) bool {
	isMask := func(class table.ClassID) bool { return class == w.s.merged || w.s.meet[class][w.s.mask] != 0 }
	return w.s.meet[from][to] != 0 || to == w.s.merged && isMask(from)
}
