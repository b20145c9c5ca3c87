package issue

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// longestClause is the most that every processor allows.
const longestClause = 32

// clauseKind is what the accesses of a clause have in common. It is zero for any other instruction.
type clauseKind struct {
	format isa.Format
	traits isa.Traits
	base   machine.Operand
}

// Clauses puts s_clause before each run of like accesses from one base. No other wave's accesses then
// come between them, so they find each other's lines in the cache. Nothing may be inserted into them afterwards.
func Clauses(u *unit.Unit) {
	if u.Generation < chip.GFX10 {
		return
	}
	model, edits := u.Timing(), u.Edit()
	for b := range u.NumBlocks() {
		edits.Begin(b)
		body := u.Body(b)
		for first := 0; first < len(body)-1; first++ {
			if !model.Of(&body[first]).In(timing.SMEM | timing.VMEM) {
				continue
			}
			length := clauseLength(u, body[first:min(len(body), first+longestClause)])
			if length > 1 {
				edits.Insert(first, op.S_CLAUSE, machine.Imm(int32(length-1)))
			}
			first += length - 1
		}
	}
	edits.Apply()
}

func clauseLength(u *unit.Unit, instrs []machine.Instr) int {
	kind, n := clauseKindOf(u, &instrs[0]), 1
	for kind != (clauseKind{}) && n < len(instrs) && clauseKindOf(u, &instrs[n]) == kind {
		n++
	}
	return n
}

func clauseKindOf(u *unit.Unit, in *machine.Instr) (kind clauseKind) {
	o := u.Timing().Of(in)
	traits := o.Traits & (isa.MayLoad | isa.MayStore)
	// Stores gain from a clause only from gfx11.
	isAllowed := traits == isa.MayLoad || traits == isa.MayStore && u.Generation >= chip.GFX11
	if !o.In(timing.SMEM|timing.VMEM) || o.In(timing.CacheControl) || !isAllowed {
		return kind
	}
	for _, slot := range [...]isa.Slot{isa.SBase, isa.SRsrc, isa.SAddr, isa.VAddr} {
		if o.Has(slot) {
			return clauseKind{o.Format, traits, u.OperandsOf(in)[o.Slot[slot]].As(machine.Input)}
		}
	}
	return clauseKind{format: o.Format, traits: traits}
}
