package isel

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// Foreign describes a node that lowering has already made a vector instruction, of an opcode that
// the rules lack. It keeps its name and its operands, and selection only gives those their registers.
// It is not part of the stable API.
type Foreign struct {
	// Scalars and Fields say where the node's operands that need scalar registers start, and where its
	// immediates do. Those before them need vector registers.
	Scalars, Fields int
	// Even is the operand that must be in an even register though it is one word, or is negative.
	Even int
	// Reads is the register that the instruction reads implicitly.
	Reads machine.Operand
}

// isForeign reports whether the target passes on a node that has no rule.
func (w *worker) isForeign(n *dag.Node) bool {
	return int(n.Op) >= w.f.Ops.Len() && w.s.target.IsForeign != nil && w.s.target.IsForeign(w.f.OpName(n.Op))
}

func (w *worker) coverForeign(id dag.NodeID, n *dag.Node) {
	foreign, err := w.s.target.Foreign(&w.f, n)
	if err != nil {
		w.fail(id, "%v", err)
	}
	for i, v := range w.f.Operands(n)[:foreign.Fields] {
		if i >= foreign.Scalars && w.f.Def(v).Divergent() {
			w.origin = id
			w.failNotUniform()
		}
		if w.f.Type(v).IsValue() {
			w.need(v.Node(), id, needed)
		}
	}
}

func (w *worker) emitForeign(n *dag.Node, state *nodeState) {
	foreign, _ := w.s.target.Foreign(&w.f, n) // covering has reported any fault
	var operands []machine.Operand
	implicit := []machine.Operand{foreign.Reads.As(machine.Implicit)}
	for i, v := range w.f.Operands(n) {
		switch t := w.f.Type(v); {
		case !t.IsValue():
		case i >= foreign.Fields:
			operands = append(operands, w.out.Immediate(w.f.Def(v).Bits()))
		case i >= foreign.Scalars:
			operands = append(operands, w.inClass(w.sourceOf(v), w.classOfWords(table.Scalar, t)).Operand())
		case i == foreign.Even:
			pair := w.inPair(w.inClass(w.sourceOf(v), w.classOfWords(table.Vector, t))).Operand()
			operands, implicit = append(operands, pair.Word(0)), append(implicit, pair.As(machine.Implicit))
		default:
			operands = append(operands, w.inClass(w.sourceOf(v), w.classOfWords(table.Vector, t)).Operand())
		}
	}
	out, first := w.out, len(w.out.Operands)
	if n.Types[0].IsValue() {
		result := w.newReg(w.classOfWords(table.Vector, n.Types[0]), machine.Reg(state.places[0]))
		out.Operands, state.places[0] = append(out.Operands, result.Operand().As(machine.Result)), place(result)
	}
	out.Operands = append(append(out.Operands, operands...), implicit...)
	in := w.addInstr(out.OpcodeNamed(w.f.OpName(n.Op)), first, len(out.Operands)-first)
	if n.Flags&dag.HasMemory != 0 {
		in.Memory = machine.MemoryRef(n.Detail() + 1)
	}
}

// classOfWords is classOfType, but gives a narrow value a whole word.
func (w *worker) classOfWords(bank table.Bank, t dag.Type) table.ClassID {
	if t.Bits() < machine.WordBits {
		t = dag.I32
	}
	return w.classOfType(bank, t)
}

// inPair returns a new pair of vector registers that starts with a word.
func (w *worker) inPair(word machine.Reg) machine.Reg {
	pair := w.out.NewReg(w.classOfType(table.Vector, dag.I64))
	low := machine.Operand{Kind: machine.SubRegIndex, Part: partAt(0, machine.WordBits)}
	w.generic(table.RegSequence, pair.Operand(), word.Operand(), low)
	return pair
}
