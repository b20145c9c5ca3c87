package selection

import (
	"cmp"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/inlineasm"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// Inline assembly has no rule: it is passed on as it is. Its operands are registers that the graph
// writes before it and reads after it, and their classes are its constraints.

// labelAssembly gives the virtual registers of a statement the classes that it asks for.
func (w *Worker) labelAssembly(id dag.NodeID, n *dag.Node) {
	w.origin = id
	for group, members := range inlineasm.Groups(w.f.Operands(n), w.f.Constant) {
		for _, v := range members {
			if leaf := w.f.Def(v); leaf.Op == dag.Register && dag.Reg(leaf.Bits()).IsVirtual() {
				w.constrainForAssembly(dag.Reg(leaf.Bits()), group.IsOutput())
			}
		}
	}
}

func (w *Worker) constrainForAssembly(r dag.Reg, isOutput bool) {
	info, declared := &w.regs[r], &w.f.Regs[r]
	if info.hint == 0 && declared.Class != "" {
		w.fail(w.origin, "the rules lack the register class %s of %%%d", declared.Class, declared.Number)
	}
	class := &w.out.Regs[regOf(r)].Class
	if info.arrivesIn.IsVirtual() {
		*class = info.hint
	}
	if isOutput {
		*class = cmp.Or(*class, w.wantedClass(r, 0))
		info.bank = w.set.Class(*class).Bank
		info.marks |= regWritten
	}
}

func (w *Worker) emitAssembly(n *dag.Node) {
	const text, statementFlags = 1, 3 // among the node's operands
	out, first := &w.out, len(w.out.Operands)
	out.Operands = append(out.Operands, w.assemblyOperand(w.f.Operand(n, text)))
	out.Operands = append(out.Operands, w.assemblyOperand(w.f.Operand(n, statementFlags)))
	for group, members := range inlineasm.Groups(w.f.Operands(n), w.f.Constant) {
		out.Operands = append(out.Operands, out.Immediate(int64(group)))
		for _, v := range members {
			o := w.assemblyOperand(v)
			out.Operands = append(out.Operands, o.As(assemblyRole(group.Kind(), o)))
		}
	}
	operands := out.Operands[first:]
	allowReadsOfClobbered(operands)
	w.addInstr(table.InlineAsm, first, len(operands))
	w.loseFlag()
}

func (w *Worker) assemblyOperand(v dag.Value) machine.Operand {
	n := w.f.Def(v)
	switch {
	case n.Op.IsConstant():
		return w.out.Immediate(n.Bits())
	case !n.Op.IsLeaf():
		w.fail(w.origin, "its operand %s is neither a register nor a constant", w.nodeName(v.Node()))
	}
	o, _ := w.leafOperand(v.Node())
	return o
}

func assemblyRole(kind inlineasm.Kind, o machine.Operand) (role machine.Role) {
	switch kind {
	case inlineasm.Output:
		role = machine.Result
	case inlineasm.EarlyOutput, inlineasm.Clobber:
		role = machine.Result | machine.EarlyClobber
	default:
		return machine.Input
	}
	if o.Kind == machine.Physical {
		role |= machine.Implicit
	}
	return role
}

// allowReadsOfClobbered handles a statement that names one physical register as an input and as
// written early. That means that it is written after the read.
func allowReadsOfClobbered(operands []machine.Operand) {
	for i, written := range operands {
		readsIt := func(o machine.Operand) bool {
			return o.Kind == machine.Physical && !o.IsResult() && o.Overlaps(written)
		}
		if written.Kind == machine.Physical && written.IsResult() && slices.ContainsFunc(operands, readsIt) {
			operands[i].Role &^= machine.EarlyClobber
		}
	}
}
