package encode

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// JoinPairs makes each VOPD pair the one instruction that MIR has for it. Their opcodes are foreign
// to the rules, so afterwards the function can only be printed.
func JoinPairs(u *unit.Unit) {
	c, w := cursor{u: u}, u.Rewrite()
	for b := range u.NumBlocks() {
		_, body := w.Begin(b)
		for ; len(body) > 0; body = body[1:] {
			x, y, canPair := c.halvesOfPair(body)
			if !canPair || isa.Paired.Get(body[0].Modifiers) == 0 {
				w.Keep(body[0])
				continue
			}
			w.Emit(c.opcodeOfPair(x, y), c.operandsOfPair(x, y)...).Node = x.Node
			body = body[1:]
		}
		w.End()
	}
	w.Finish()
}

func (c *cursor) opcodeOfPair(x, y *machine.Instr) machine.Opcode {
	half := func(in *machine.Instr) string { return strings.TrimPrefix(c.u.Info(in).Name, "V_") }
	name := fmt.Sprintf("V_DUAL_%s_X_%s_gfx%d", half(x), half(y), c.u.ISA.Chip.Generation)
	if !slices.Contains(c.u.Foreign, name) {
		c.u.Foreign = append(slices.Clip(c.u.Foreign), name)
	}
	return machine.Opcode(c.u.ISA.Len() + slices.Index(c.u.Foreign, name))
}

func (c *cursor) operandsOfPair(x, y *machine.Instr) []machine.Operand {
	infoX, infoY := c.u.Info(x), c.u.Info(y)
	ofX, ofY := c.u.OperandsOf(x), c.u.OperandsOf(y)
	operands := slices.Concat(ofX[:1], ofY[:1], ofX[1:infoX.Stored], ofY[1:infoY.Stored])
	read := func(o machine.Operand, register isa.ImplicitRegisters) {
		if (infoX.Reads|infoY.Reads)&register != 0 {
			operands = append(operands, o.As(machine.Implicit))
		}
	}
	read(isa.VCC.Words(2), isa.UsesVCC)
	read(isa.Mode.Words(1), isa.UsesMode)
	read(isa.Exec.Words(2), isa.UsesExec)
	return slices.Concat(operands, ofX[infoX.Stored:], ofY[infoY.Stored:])
}
