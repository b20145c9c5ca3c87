package dagrun

import (
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/inlineasm"
	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// assembly traces inline assembly. Like a call it is opaque: what is checked is that it gets its inputs, and
// that its outputs reach their users.
func (n *node) assembly() (func(), error) {
	var inputs []probe
	var outputs []*Value
	for group, members := range inlineasm.Groups(n.f.Operands(n.Node), n.f.Constant) {
		for _, operand := range members {
			v := n.assemblyOperand(operand)
			switch {
			case group.Kind() == inlineasm.Clobber:
			case v.Type == dag.I1 || group.Kind() == inlineasm.Memory:
				return nil, errNoModel
			case group.IsOutput() && n.isExec(operand): // the graph does not say what runs under the new mask
				return nil, errNoModel
			case group.IsOutput():
				outputs = append(outputs, v)
			case n.isScalarRegister(operand): // which cannot hold a value for each lane
				word, low := firstWordOf(v), v.words(0, 1)
				inputs = append(inputs, func(lane int) field {
					return word(lane).poisonedIf(low.uniform(n.Exec).undefined == allBits)
				})
			default:
				inputs = append(inputs, firstWordOf(v))
			}
		}
	}
	record := n.trace(wave.AssemblyEvent, false, inputs...)
	return func() {
		record()
		n.pending = n.pending[:0]
		for i, output := range outputs {
			for word := range output.Bits {
				for lane := range n.Exec.Lanes() {
					output.set(lane, 32*word, 32, field{bits: uint64(n.AssemblyResult(i, word))})
				}
			}
		}
	}, nil
}

func (n *node) isScalarRegister(operand dag.Value) bool {
	leaf := n.f.Def(operand)
	r := dag.Reg(leaf.Bits())
	return leaf.Op == dag.Register && r.IsVirtual() && strings.HasPrefix(n.f.Regs[r].Class, "s")
}

func (n *node) isExec(operand dag.Value) bool {
	leaf := n.f.Def(operand)
	r := dag.Reg(leaf.Bits())
	return leaf.Op == dag.Register && !r.IsVirtual() && strings.HasPrefix(n.f.PhysicalName(r), "exec")
}

func (n *node) assemblyOperand(operand dag.Value) *Value {
	leaf := n.f.Def(operand)
	switch r := dag.Reg(leaf.Bits()); {
	case leaf.Op != dag.Register:
		return n.value(operand)
	case r.IsVirtual():
		n.usedByAssembly = append(n.usedByAssembly, r)
		return n.registers[r].Value
	default:
		return n.physical(n.registerNamed(n.f.PhysicalName(r)), leaf.Types[0])
	}
}

// firstWordOf probes the low word of a value, in which the bits above a narrow one are open. The two sides
// need not agree on how many words a constant has.
func firstWordOf(v *Value) probe {
	width := min(v.width(), 32)
	return func(lane int) field {
		x := v.get(lane, 0, width)
		return field{x.bits, x.undefined | ^intbits.Low(width)}
	}
}
