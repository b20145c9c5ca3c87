package frame

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// Direction says which way a register moves.
type Direction uint8

// The directions.
const (
	Load Direction = iota
	Store
)

// scratchOpcodes are by direction and size in words, where 0 is half a word.
var scratchOpcodes = [...][5]machine.Opcode{
	Load: {op.SCRATCH_LOAD_SHORT_D16_SADDR_t16, op.SCRATCH_LOAD_DWORD_SADDR, op.SCRATCH_LOAD_DWORDX2_SADDR,
		op.SCRATCH_LOAD_DWORDX3_SADDR, op.SCRATCH_LOAD_DWORDX4_SADDR},
	Store: {op.SCRATCH_STORE_SHORT_SADDR_t16, op.SCRATCH_STORE_DWORD_SADDR, op.SCRATCH_STORE_DWORDX2_SADDR,
		op.SCRATCH_STORE_DWORDX3_SADDR, op.SCRATCH_STORE_DWORDX4_SADDR},
}

// farScratchOpcodes take their address from a VGPR.
var farScratchOpcodes = [...][5]machine.Opcode{
	Load: {op.SCRATCH_LOAD_SHORT_D16_t16, op.SCRATCH_LOAD_DWORD, op.SCRATCH_LOAD_DWORDX2,
		op.SCRATCH_LOAD_DWORDX3, op.SCRATCH_LOAD_DWORDX4},
	Store: {op.SCRATCH_STORE_SHORT_t16, op.SCRATCH_STORE_DWORD, op.SCRATCH_STORE_DWORDX2,
		op.SCRATCH_STORE_DWORDX3, op.SCRATCH_STORE_DWORDX4},
}

var (
	bufferOpcodes    = [...]machine.Opcode{Load: op.BUFFER_LOAD_DWORD_OFFSET, Store: op.BUFFER_STORE_DWORD_OFFSET}
	farBufferOpcodes = [...]machine.Opcode{Load: op.BUFFER_LOAD_DWORD_OFFEN, Store: op.BUFFER_STORE_DWORD_OFFEN}
)

// Mover writes the accesses that save vector registers in the frame, and bring them back.
type Mover struct {
	u      *unit.Unit
	w      *unit.Writer
	base   machine.PhysReg
	memory [2][5]machine.MemoryRef // as scratchOpcodes
}

// NewMover returns a Mover whose offsets count from a register, or from 0 if that is unit.None.
func NewMover(u *unit.Unit, w *unit.Writer, base machine.PhysReg) Mover {
	return Mover{u: u, w: w, base: base}
}

// Move loads or stores a register of any size. An offset beyond an instruction's reach takes a new
// virtual register.
func (m *Mover) Move(direction Direction, data machine.Operand, offset int32) {
	u := m.u
	for done, units := 0, u.UnitsOf(data); done < units; {
		start := int(data.Offset) + done
		size := min(units-done, m.widestAt(start))
		if size > 1 {
			size -= size % machine.UnitsPerWord
		}
		part := data.Sub(machine.Part{Offset: uint8(done), Size: uint8(size)})
		m.access(direction, part, offset+int32(done*machine.UnitBits/8))
		done += size
	}
}

// widestAt returns the size of the widest access to a register from a unit of it on.
func (m *Mover) widestAt(start int) int {
	const pair = 2 * machine.UnitsPerWord
	switch {
	case start%machine.UnitsPerWord != 0:
		return 1
	case !m.u.ScratchInstructions || m.u.SharesVectorFile && start%pair != 0:
		return machine.UnitsPerWord
	}
	return 2 * pair
}

func (m *Mover) access(direction Direction, data machine.Operand, offset int32) {
	u := m.u
	words := int(data.Size) / machine.UnitsPerWord
	near, far := bufferOpcodes[direction], farBufferOpcodes[direction]
	if u.ScratchInstructions {
		near, far = scratchOpcodes[direction][words], farScratchOpcodes[direction][words]
		if m.base == unit.None {
			near = u.InfoOf(near).WithoutSAddr
		}
	}
	var slots [isa.NumSlots]machine.Operand
	opcode := near
	if near != 0 && u.ISA.Offsets(u.InfoOf(near)).Has(int64(offset)) {
		slots[isa.Offset] = machine.Imm(offset)
	} else {
		opcode, slots[isa.VAddr] = far, m.w.InVGPR(machine.Imm(offset))
		if u.ScratchInstructions && m.base != unit.None {
			slots[isa.VAddr] = m.w.Value(op.V_ADD_U32_e64, m.base.Words(1), slots[isa.VAddr])
		}
	}
	slots[isa.Dst], slots[isa.Data], slots[isa.SRsrc] = data, data, u.ScratchResource.Words(4)
	if m.base != unit.None {
		slots[isa.SAddr], slots[isa.SOffset] = m.base.Words(1), m.base.Words(1)
	}

	memory := m.memoryOperand(direction, words)
	in := m.w.EmitSlots(opcode, &slots)
	in.Flags, in.Memory = machine.Spill, memory
}

func (m *Mover) memoryOperand(direction Direction, words int) machine.MemoryRef {
	ref := &m.memory[direction][words]
	if *ref == 0 {
		memory := dag.MemOperand{Flags: dag.Reads, Space: chip.Private, Bits: machine.UnitBits, Align: 2}
		if direction == Store {
			memory.Flags = dag.Writes
		}
		if words > 0 {
			memory.Bits, memory.Align = uint32(words*machine.WordBits), wordBytes
		}
		*ref = m.u.AddMemory(memory)
	}
	return *ref
}

// MoveLane loads or stores one word of a scalar register, in the numbered lane of the frame's VGPRs.
func (m *Mover) MoveLane(direction Direction, word machine.Operand, lane int) {
	lanes := m.u.Wave.Lanes
	holder, place := m.u.Frame.Lanes[lane/lanes].Words(1), machine.Imm(int32(lane%lanes))
	if direction == Store {
		m.w.Emit(op.V_WRITELANE_B32, holder, word, place, holder).Flags = machine.Spill
	} else {
		m.w.Emit(op.V_READLANE_B32, word, holder, place).Flags = machine.Spill
	}
}
