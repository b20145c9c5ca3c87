package wave

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// File holds the physical registers that a program names. A scalar one has its value in every lane on
// the DAG's side, and in lane 0 on the machine's.
type File struct {
	Arena *Arena
	// Named lists the registers that have storage.
	Named []machine.PhysReg
	rows  [isa.NumRegisters]*Row
}

// Word returns the storage of a 32-bit register.
func (f *File) Word(r machine.PhysReg) *Row {
	if f.rows[r] == nil {
		f.rows[r], f.Named = f.Arena.NewRow(), append(f.Named, r)
	}
	return f.rows[r]
}

// Register returns the storage of the words that an operand lies in.
func (f *File) Register(o machine.Operand) Bits {
	first, end := o.PhysReg(), o.PhysReg()+machine.PhysReg(o.NumWords())
	for r := first; r < end; r++ {
		f.Word(r)
	}
	return f.rows[first:end:end]
}

// Lookup returns the storage of a 32-bit register, or nil if the program does not name it.
func (f *File) Lookup(r machine.PhysReg) *Row { return f.rows[r] }

// Presets are the physical registers whose contents on entry are not arbitrary.
type Presets struct {
	File
	isSet [isa.NumRegisters]bool
}

// Clear forgets every register.
func (p *Presets) Clear() { p.isSet = [isa.NumRegisters]bool{} }

// Get returns a register's contents, or nil if it has no preset.
func (p *Presets) Get(r machine.PhysReg) *Row {
	if !p.isSet[r] {
		return nil
	}
	return p.rows[r]
}

// Edit returns the storage of a register's preset, which starts as zeros.
func (p *Presets) Edit(r machine.PhysReg) *Row {
	row := p.Word(r)
	if !p.isSet[r] {
		*row, p.isSet[r] = Row{}, true
	}
	return row
}

// Set gives scalar registers, from the first on, their words.
func (p *Presets) Set(first machine.PhysReg, words ...uint32) {
	for i, word := range words {
		r := first + machine.PhysReg(i)
		p.Word(r).Fill(word)
		p.isSet[r] = true
	}
}

// SetPair gives two scalar registers a 64-bit value.
func (p *Presets) SetPair(first machine.PhysReg, x uint64) { p.Set(first, uint32(x), uint32(x>>32)) }

// CopyFrom gives p every preset of another set.
func (p *Presets) CopyFrom(from *Presets) {
	for _, r := range from.Named {
		if row := from.Get(r); row != nil {
			*p.Edit(r) = *row
		}
	}
}

// ScratchResource is the buffer descriptor through which MUBUF instructions reach a wave's stack.
var ScratchResource = [4]uint32{0x00007c40, 0x80005c7a, 0xffffffff, 0x00e00000}

// What a wave's scratch memory is reached by, and where a function that is called returns to.
const (
	FlatScratchBase = 0x5c7b_0000_3400
	// WaveOffset is what a kernel must add to the bases that it is given. The sums carry.
	WaveOffset    = 0x1_2400
	ReturnAddress = 0x7c0d_e000_1234
)

// The registers that the calling convention fixes.
const (
	ReturnAddressRegister = isa.SGPR0 + 30
	StackPointer          = isa.SGPR0 + 32
	FramePointer          = isa.SGPR0 + 33
	BasePointer           = isa.SGPR0 + 34
)

// SetHardware presets the wanted registers among those that hold the same value in every wave.
func (p *Presets) SetHardware(isWanted func(machine.PhysReg) bool) {
	setPair := func(first machine.PhysReg, low, high uint32) {
		if isWanted(first) || isWanted(first+1) {
			p.Set(first, low, high)
		}
	}
	setPair(isa.SharedBase, 0, SharedAperture)
	setPair(isa.PrivateBase, 0, PrivateAperture)
	setPair(isa.SharedLimit, 1<<32-1, SharedAperture)
	setPair(isa.PrivateLimit, 1<<32-1, PrivateAperture)
	p.Set(isa.M0, 3) // too small a limit for any LDS access
}

// SurvivesCall reports whether a callee with the named mask leaves a register as it was.
func (p *Processor) SurvivesCall(mask string, r machine.PhysReg) bool {
	switch {
	case r >= StackPointer && r <= BasePointer:
		return true
	case r < isa.SGPR0+machine.PhysReg(len(ScratchResource)):
		return !p.FlatScratch
	case r == isa.VCC || r == isa.VCC+1 || r == isa.M0 || r == isa.SCC:
		return false
	}
	return p.Names.IsReserved(r) || p.Names.Preserves(p.Names.Mask(mask), r)
}

// ReturnFromCall puts in a register what the latest call leaves there. The arguments need no part in
// that, since the call's event compares them. A callee keeps the lanes that are not active.
func (s *State) ReturnFromCall(r machine.PhysReg, row *Row) {
	if isa.IsScalar(r) {
		row.Fill(s.Inputs.typedWord(dag.I32, ops.Mix(s.EventResult(), uint64(r)), 0))
		return
	}
	for lane := range s.Exec.Lanes() {
		row[lane] = s.Inputs.typedWord(dag.I32, s.LaneResult(int(r), 0, lane), 0)
	}
}

// RegisterName returns the name of a 32-bit register, for a report.
func (p *Processor) RegisterName(r machine.PhysReg) string {
	return string(p.Names.AppendRegister([]byte("$"), r.Words(1)))
}
