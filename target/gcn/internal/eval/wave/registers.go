package wave

import (
	"maps"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
)

// Units returns the 32-bit registers that make up a physical register, low word first.
func Units(name string) []string {
	switch name {
	case "exec", "vcc", "flat_scr", "src_shared_base", "src_private_base":
		return []string{name + "_lo", name + "_hi"}
	case "private_rsrc_reg":
		return []string{name + "0", name + "1", name + "2", name + "3"}
	}
	name = strings.TrimSuffix(strings.TrimSuffix(name, "_lo16"), "_hi16")
	if len(name) > 4 && name[4] >= '0' && name[4] <= '9' {
		return strings.Split(name, "_")
	}
	return []string{name}
}

// IsVector reports whether a physical register has a word for each lane.
func IsVector(name string) bool {
	return strings.HasPrefix(name, "vgpr") || strings.HasPrefix(name, "agpr")
}

// Presets are the physical registers whose contents on entry are not arbitrary, by unit.
type Presets map[string]*Row

// Set gives each word of a scalar register its value.
func (p Presets) Set(register string, words ...uint32) {
	for i, unit := range Units(register) {
		p[unit] = new(Row)
		if i < len(words) {
			p[unit].Fill(words[i])
		}
	}
}

// Clone returns a copy that shares its rows with p.
func (p Presets) Clone() Presets { return maps.Clone(p) }

// ScratchResource is the buffer descriptor through which MUBUF instructions reach the stack.
var ScratchResource = [4]uint32{0x5c7a7c40, 0x80005c7a, 0xffffffff, 0x00e00000}

// FixedRegisters returns the registers that hold the same value in every run. frame names the
// stack's registers, where they are not the usual ones.
func FixedRegisters(cpu *Processor, frame dag.Frame) Presets {
	p := Presets{}
	p.Set("sgpr_null")
	p.Set("src_shared_base", 0, SharedAperture)
	p.Set("src_private_base", 0, PrivateAperture)
	p.Set("m0", 3) // too small a limit for any LDS access
	for _, name := range []string{"private_rsrc_reg", frame.Resource} {
		if name != "" && !cpu.FlatScratch {
			p.Set(name, ScratchResource[:]...)
		}
	}
	for _, name := range []string{"sp_reg", "sgpr32", frame.StackPointer} {
		p.Set(name, uint32(stackTop*cpu.StackScale()))
	}
	return p
}

// File holds the physical registers that a program names.
type File struct {
	units []string
	rows  map[string]*Row
}

// Register returns the storage of a physical register.
func (f *File) Register(name string) Bits {
	if f.rows == nil {
		f.rows = map[string]*Row{}
	}
	var b Bits
	for _, unit := range Units(name) {
		if f.rows[unit] == nil {
			f.rows[unit] = new(Row)
			f.units = append(f.units, unit)
		}
		b = append(b, f.rows[unit])
	}
	return b
}

// Unit returns a 32-bit register, or nil if the program does not name it.
func (f *File) Unit(name string) *Row { return f.rows[name] }

// Reset gives each register its preset or, if it has none, a value that depends on its name.
func (f *File) Reset(s *State, presets Presets) {
	for _, unit := range f.units {
		if preset := presets[unit]; preset != nil {
			*f.rows[unit] = *preset
		} else {
			s.Inputs.Fill(Bits{f.rows[unit]}, unit, dag.I32, IsVector(unit), s.Exec)
		}
	}
}

// ReturnFromCall puts what the latest call returns in the registers that a callee may change.
// Its arguments need no part in that, since the call's event compares them. The lanes of
// kept keep what an earlier call gave them.
func (f *File) ReturnFromCall(s *State, kept Mask) {
	results := s.Inputs
	results.Seed = s.EventResult()
	for _, unit := range f.units {
		if clobberedByCall(unit) {
			row, earlier := f.rows[unit], *f.rows[unit]
			results.Fill(Bits{row}, unit, dag.I32, IsVector(unit), s.Exec)
			for lane := range kept.Lanes() {
				row[lane] = earlier[lane]
			}
		}
	}
}

func clobberedByCall(unit string) bool {
	number, isScalar := strings.CutPrefix(unit, "sgpr")
	if !isScalar {
		return IsVector(unit) || unit == "vcc_lo" || unit == "vcc_hi" || unit == "scc"
	}
	return len(number) == 1 && number >= "4" || len(number) == 2 && number < "30"
}
