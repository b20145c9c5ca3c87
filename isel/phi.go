package isel

import (
	"cmp"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// classifyPhis gives each phi of a block its class, from the inputs that are known so far.
func (w *worker) classifyPhis(b *dag.Block) {
	w.origin = dag.NoNode
	for i := range b.Phis {
		phi := &b.Phis[i]
		info := &w.out.Regs[regOf(phi.Result)]
		if w.regMarks[regOf(phi.Result)] |= regWritten; info.Class == 0 {
			info.Class = w.wantedClass(phi.Result, w.inputClass(phi))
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
		info := w.out.Regs[regOf(in.Reg)]
		hasUndef = hasUndef || w.regMarks[regOf(in.Reg)]&regUndefined != 0
		if class == 0 || w.s.set.Class(info.Class).Bank == Vector {
			class = info.Class
		}
	}
	if hasUndef && class != 0 {
		return w.s.set.ClassFor(Scalar, int(w.s.set.Class(class).Bits))
	}
	return class
}

// forceVectorPhis finds the scalar phis whose loops compute their next value in vector registers,
// and reports whether there are any.
func (w *worker) forceVectorPhis() (found bool) {
	for i := range w.f.Blocks {
		for j := range w.f.Blocks[i].Phis {
			phi := &w.f.Blocks[i].Phis[j]
			if w.bankOfReg(regOf(phi.Result)) == Scalar && w.s.set.Class(w.inputClass(phi)).Bank == Vector && !w.forced[phi.Result] {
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
	w.origin, w.rule, w.edgeCopies = dag.NoNode, 0, w.edgeCopies[:0]
	for i := range w.f.Blocks {
		start := uint32(len(out.Instrs))
		for _, phi := range w.f.Blocks[i].Phis {
			to, first := regOf(phi.Result), len(out.Operands)
			out.Operands = append(out.Operands, to.Operand())
			for _, in := range phi.Inputs {
				from := w.readRegister(in.Reg)
				if class := out.Regs[to].Class; !w.canFeed(out.Regs[from].Class, class) {
					w.edgeCopies = append(w.edgeCopies, edgeCopy{in.From, len(out.Operands), class})
				}
				out.Operands = append(out.Operands, from.Operand(), machine.BlockID(in.From).Operand())
			}
			if len(phi.Inputs) > (dag.MaxOperands-1)/2 {
				w.fail(dag.NoNode, "the phi %%%d has more than %d inputs", out.Number(to), (dag.MaxOperands-1)/2)
			}
			w.finishGeneric(table.Phi, first)
		}
		out.Blocks[i].Head = w.since(start)
	}
	slices.SortStableFunc(w.edgeCopies, func(a, b edgeCopy) int { return cmp.Compare(a.block, b.block) })
	for copies := w.edgeCopies; len(copies) > 0; {
		copies = w.emitEdgeCopies(copies)
	}
}

// emitEdgeCopies writes the block of the first copy anew, with its copies before its terminators,
// and returns the copies of the other blocks.
func (w *worker) emitEdgeCopies(copies []edgeCopy) []edgeCopy {
	out, b := w.out, copies[0].block
	body := out.Body(machine.BlockID(b))
	split := len(body) - int(w.terminators[b])
	start := w.beginRun()
	out.Instrs = append(out.Instrs, body[:split]...)
	for ; len(copies) > 0 && copies[0].block == b; copies = copies[1:] {
		s := regSource(out.Operands[copies[0].operand].Reg())
		if w.regMarks[s.reg]&regUndefined != 0 {
			s = source{kind: isUndefined}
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
}

func (w *worker) canFeed(from, to table.ClassID) bool {
	isMask := func(class table.ClassID) bool {
		return class == w.s.set.Merged || w.s.set.Meet(class, w.s.set.Mask) != 0
	}
	return w.s.set.Meet(from, to) != 0 || to == w.s.set.Merged && isMask(from)
}
