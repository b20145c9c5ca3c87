package hooks

import (
	"errors"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/image"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// imageInstruction says which registers the operands of an image instruction need.
func (h *hooks) imageInstruction(f *dag.Function, n *dag.Node) (isel.Foreign, error) {
	opcode, ok := image.Parse(f.OpName(n.Op))
	if !ok {
		return isel.Foreign{}, errors.New("no image instruction has this name")
	}
	layout := opcode.LayoutOf(f, n)
	foreign := isel.Foreign{Scalars: layout.Descriptors, Fields: layout.Fields, Even: -1, Reads: isa.Exec.Words(2)}
	err := opcode.Check(h.Chip, f, n)
	if err == nil && h.Has("vgpr-align2") && f.Type(f.Operand(n, layout.Address)).Bits() <= 32 {
		foreign.Even = layout.Address
	}
	return foreign, err
}
