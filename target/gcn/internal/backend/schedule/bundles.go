package schedule

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// bundle is a run of instructions that move as one. Most have one instruction. A write of SCC is
// bundled with all that follows, up to its last read, so that bundles can pass each other although
// nearly every scalar instruction writes SCC.
type bundle struct {
	first, end int32 // in the block's body
	constraints
}

// constraints say what holds a bundle back, beside its virtual registers.
type constraints struct {
	isFixed    bool // nothing may cross it
	usesShared bool // it reads or writes VCC or M0; such bundles keep their order
}

// bundle divides the block's body into bundles.
func (p *Pass) bundle() {
	const none = -1
	p.bundles = p.bundles[:0]
	sccWrite, getPC := int32(0), int32(none)
	isReadLater := false // SCC is for another block to read
	body, model := p.body, p.model
	for at, namesPhysical := range p.namesPhysical[p.start:][:len(body)] {
		i, in := int32(at), &body[at]
		o := model.Of(in)
		if !namesPhysical && isPlain(in, o) {
			p.bundles = append(p.bundles, bundle{first: i, end: i + 1})
			continue
		}
		reads, writes, c := p.physicalUse(in, o)
		p.bundles = append(p.bundles, bundle{i, i + 1, c})
		if reads&isa.UsesSCC != 0 {
			p.joinFrom(sccWrite)
			isReadLater = false
		}
		if writes&isa.UsesSCC != 0 {
			sccWrite, isReadLater = i, in.Flags&machine.FlagIsRead != 0
		}
		// A pc-relative literal counts from the last s_getpc, so two such sums must not mingle.
		switch {
		case in.Op == op.S_GETPC_B64:
			getPC = i
		case in.Op == op.S_ADD_U32 && getPC != none:
			p.joinFrom(getPC)
			getPC = none
		}
	}
	if isReadLater {
		p.joinFrom(sccWrite)
		p.bundles[len(p.bundles)-1].isFixed = true
	}
}

// isPlain reports whether nothing but its operands holds a vector instruction back, as is true of most.
func isPlain(in *machine.Instr, o *timing.Op) bool {
	const holdBack = isa.Terminator | isa.Call | isa.SideEffects | isa.Meta
	return o.Traits&(isa.VALU|holdBack) == isa.VALU && o.Writes|o.Reads&^(isa.UsesExec|isa.UsesMode) == 0 &&
		in.Flags&(machine.OpensBlock|machine.ClosesBlock) == 0
}

// joinFrom makes one bundle of all from that of an instruction on.
func (p *Pass) joinFrom(instr int32) {
	n := len(p.bundles) - 1
	for ; p.bundles[n].first > instr; n-- {
		earlier, later := &p.bundles[n-1], p.bundles[n]
		earlier.end = later.end
		earlier.isFixed = earlier.isFixed || later.isFixed
		earlier.usesShared = earlier.usesShared || later.usesShared
	}
	p.bundles = p.bundles[:n+1]
}

// physicalUse returns the special registers that an instruction reads and writes, and what holds it back.
func (p *Pass) physicalUse(in *machine.Instr, o *timing.Op) (reads, writes isa.ImplicitRegisters, c constraints) {
	reads, writes = o.Reads, o.Writes
	for _, operand := range p.u.OperandsOf(in) {
		if operand.Kind != machine.Physical {
			continue
		}
		switch special := specialRegister(operand.PhysReg()); {
		case operand.IsResult():
			writes |= special
			c.isFixed = c.isFixed || special == 0 && operand.PhysReg() != isa.Null
		case special != 0:
			reads |= special
		default: // such as a call's result, which must be taken before its register is used again
			c.isFixed = c.isFixed || in.Op == op.COPY || !isa.IsScalar(operand.PhysReg())
		}
	}
	c.usesShared = (reads|writes)&(isa.UsesVCC|isa.UsesM0) != 0
	c.isFixed = c.isFixed || writes&(isa.UsesExec|isa.UsesMode|isa.UsesFlatScratch) != 0 || isFixed(in, o)
	return reads, writes, c
}

func specialRegister(reg machine.PhysReg) isa.ImplicitRegisters {
	switch reg {
	case isa.SCC:
		return isa.UsesSCC
	case isa.VCC, isa.VCC + 1:
		return isa.UsesVCC
	case isa.M0:
		return isa.UsesM0
	case isa.Exec, isa.Exec + 1:
		return isa.UsesExec
	}
	return 0
}

func isFixed(in *machine.Instr, o *timing.Op) bool {
	if o.Is(isa.Terminator|isa.Call) || in.Flags&(machine.OpensBlock|machine.ClosesBlock) != 0 {
		return true
	}
	hasEffect := o.Is(isa.SideEffects|isa.Meta) && in.Op != op.IMPLICIT_DEF
	return hasEffect && !o.In(timing.VMEM|timing.DS|timing.Barrier)
}

// ordersMemory reports whether no access may cross an instruction.
func ordersMemory(o *timing.Op, memory *dag.MemOperand) bool {
	if memory != nil && (memory.Ordering != dag.NotAtomic || memory.Flags&dag.Volatile != 0 || memory.Second != nil) {
		return true
	}
	return !o.In(timing.Memory) || o.Is(isa.SideEffects|isa.Atomic) || o.In(timing.IntoLDS|timing.CacheControl)
}
