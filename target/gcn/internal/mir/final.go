package mir

import (
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/machine"
)

// unfinished lists opcodes that the passes after register allocation replace.
var unfinished = []string{"COPY", "SI_RETURN", "SI_CALL_ISEL", "SI_PC_ADD_REL_OFFSET", "ATOMIC_FENCE"}

// finishAllocated sets the stage of a function that has no virtual register. Final code is Allocated;
// code on its way there is taken as it would be before allocation.
func (f *Function) finishAllocated() {
	f.Stage = machine.Sequential
	for i := range f.Instrs {
		if slices.Contains(unfinished, f.NameOf(f.Instrs[i].Op)) {
			return
		}
	}
	if slices.ContainsFunc(f.Operands, func(o machine.Operand) bool { return o.Kind == machine.FrameIndex }) {
		return
	}
	f.Stage = machine.Allocated
	f.makeOffsetsPlain()
}

// makeOffsetsPlain undoes what final MIR adds to the offset of a pc-relative symbol: the distance from
// the end of the last S_GETPC to the literal. Only scalar instructions come between the two.
func (f *Function) makeOffsetsPlain() {
	var distance int64
	for i := range f.Instrs {
		in := &f.Instrs[i]
		if distance += machine.WordBytes; f.NameOf(in.Op) == "S_GETPC_B64" {
			distance = 0
		}
		for _, o := range f.OperandsOf(in) {
			if o.Kind != machine.Global && o.Kind != machine.External {
				continue
			}
			if symbol := &f.Symbols[o.Value]; strings.Contains(f.Set.Names.SymbolFlag(symbol.TargetFlags), "rel32") {
				symbol.Offset -= distance
				distance += machine.WordBytes
			}
		}
	}
}
