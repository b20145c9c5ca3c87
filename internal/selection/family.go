package selection

import (
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// A family is an operation whose name ends in "_*". Its rules serve each node that has no operation of
// its own, and a name that starts in that way. Lowering has already made such a node an instruction,
// of which there are too many to list, so it keeps its name and selection only places its operands.

// opForRules returns the operation whose rules are tried on a node.
func (w *Worker) opForRules(n *dag.Node) dag.Op {
	if int(n.Op) < w.f.Ops.Len() {
		return n.Op
	}
	name := w.f.OpName(n.Op)
	for end := strings.LastIndexByte(name, '_'); end > 0; end = strings.LastIndexByte(name[:end], '_') {
		if family := w.f.Ops.Lookup(name[:end] + "_*"); family != dag.NoOp {
			return family
		}
	}
	return n.Op
}

// matchAsMember tries the rules of a node's family, if it has one.
func (w *Worker) matchAsMember(id dag.NodeID, n *dag.Node) {
	if family := w.opForRules(n); family != n.Op {
		member := *n
		member.Op = family
		w.matchUnsurveyed(id, &member)
	}
}

// emitAsWritten emits the current node under its own name, with the operands that inst describes.
func (w *Worker) emitAsWritten(inst *table.Instruction, values []dag.Value, home machine.Reg) (result source) {
	n, inputs := w.f.Node(w.current), w.inputsFor(inst, len(values))
	if err := w.s.target.CheckMember(&w.f, n, inputs); err != nil {
		w.fail(w.origin, "%v", err)
	}
	var operands, implicit []machine.Operand
	for _, id := range w.s.table.RegisterLists.At(inst.Uses) {
		implicit = append(implicit, w.fixed(id).As(machine.Implicit))
	}
	for i, v := range values {
		o, whole := w.operandAsWritten(&inputs[i], v)
		if operands = append(operands, o); whole != machine.NoReg {
			implicit = append(implicit, whole.Operand().As(machine.Implicit))
		}
	}
	if n.Types[0].IsValue() {
		result = regSource(w.newReg(w.classOfWords(table.Vector, n.Types[0]), home))
		operands = slices.Insert(operands, 0, result.reg.Operand().As(machine.Result))
	}
	out, first := &w.out, len(w.out.Operands)
	out.Operands = append(append(out.Operands, operands...), implicit...)
	in := w.addInstr(out.OpcodeNamed(w.f.OpName(n.Op)), first, len(out.Operands)-first)
	if n.Flags&dag.HasMemory != 0 {
		in.Memory = machine.MemoryRef(n.Detail() + 1)
	}
	return result
}

// inputsFor returns the input that describes each of count operands. The last vector input stands for
// as many as are left over.
func (w *Worker) inputsFor(inst *table.Instruction, count int) []table.Operand {
	inputs, repeated := w.s.table.Operands.At(inst.Inputs), -1
	var names []string
	for i, input := range inputs {
		if names = append(names, "$"+input.Name); w.s.table.OperandTypes[input.Type].Vector != 0 {
			repeated = i
		}
	}
	spare := count - len(inputs)
	switch {
	case spare == 0:
		return inputs
	case spare < 0 || repeated < 0:
		w.fail(w.origin, "it has %d operands, but must have %s", count, strings.Join(names, ", "))
	}
	return slices.Concat(inputs[:repeated], slices.Repeat(inputs[repeated:][:1], spare), inputs[repeated:])
}

// operandAsWritten puts a value in the bank of an input, at its own width. A word that is given for
// a pair goes in the first register of one, which is then returned too.
func (w *Worker) operandAsWritten(input *table.Operand, v dag.Value) (o machine.Operand, pair machine.Reg) {
	kind, t, def := &w.s.table.OperandTypes[input.Type], w.f.Type(v), w.f.Def(v)
	switch {
	case kind.IsRegister() && (def.Op == dag.TargetConstant || !t.IsValue()):
		w.fail(w.origin, "its operand $%s must be a value, not %s", input.Name, w.nodeName(v.Node()))
	case kind.Vector != 0:
		r := w.inClass(w.sourceOf(v), w.classOfWords(table.Vector, t))
		if t.Bits() > machine.WordBits || w.s.table.Classes[kind.Vector].Bits == machine.WordBits {
			return r.Operand(), machine.NoReg
		}
		pair = w.inPair(r)
		return pair.Operand().Word(0), pair
	case kind.Scalar != 0:
		if def.Divergent() {
			w.failNotUniform()
		}
		return w.inClass(w.sourceOf(v), w.classOfWords(table.Scalar, t)).Operand(), machine.NoReg
	case def.Op != dag.TargetConstant:
		w.fail(w.origin, "its operand $%s must be a TargetConstant", input.Name)
	case !w.s.fits(input.Field, def.Bits()):
		w.fail(w.origin, "%d is out of range for its operand $%s: %s", def.Bits(), input.Name,
			w.s.misfit(input.Field, def.Bits()))
	}
	return w.out.Immediate(def.Bits()), machine.NoReg
}

// classOfWords is classOfType, but gives a narrow value a whole word.
func (w *Worker) classOfWords(bank table.Bank, t dag.Type) table.ClassID {
	if t.Bits() < machine.WordBits {
		t = dag.I32
	}
	return w.classOfType(bank, t)
}

// inPair returns a new pair of vector registers that starts with a word.
func (w *Worker) inPair(word machine.Reg) machine.Reg {
	pair := w.out.NewReg(w.classOfType(table.Vector, dag.I64))
	low := machine.Operand{Kind: machine.SubRegIndex, Part: partAt(0, machine.WordBits)}
	w.generic(table.RegSequence, pair.Operand(), word.Operand(), low)
	return pair
}
