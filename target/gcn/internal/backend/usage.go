package backend

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// countRegisters finds the highest register of each kind that the code names.
func countRegisters(u *unit.Unit) {
	usage, f := &u.Usage, u.Function
	var implicit isa.ImplicitRegisters
	for b := range u.NumBlocks() {
		body := f.Body(b)
		for i := range body {
			info, operands := u.Info(&body[i]), f.OperandsOf(&body[i])
			implicit |= info.Reads | info.Writes
			for j := range operands {
				if o := &operands[j]; o.Kind == machine.Physical {
					count(usage, o.PhysReg(), o.NumWords())
				}
			}
		}
	}
	usage.VCC = usage.VCC || implicit&isa.UsesVCC != 0
	// A kernel that is given the base keeps room for it, even if it has no stack for a flat access to reach.
	usage.FlatScratch = usage.FlatScratch || implicit&isa.UsesFlatScratch != 0 && u.FlatScratchInit != unit.None
}

func count(usage *unit.Usage, first machine.PhysReg, words int) {
	switch {
	case isa.IsVGPR(first):
		usage.VGPRs = max(usage.VGPRs, int(first-isa.VGPR0)+words)
	case isa.IsAGPR(first):
		usage.AGPRs = max(usage.AGPRs, int(first-isa.AGPR0)+words)
	case first < isa.MaxSGPRs:
		usage.SGPRs = max(usage.SGPRs, int(first)+words)
	case first&^1 == isa.VCC:
		usage.VCC = true
	case first&^1 == isa.FlatScratch:
		usage.FlatScratch = true
	}
}
