// Package spelling turns AMDGPU's physical registers, sub-registers and symbol flags into the names
// that MIR has for them, and back.
package spelling

import (
	"cmp"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// Names is the [machine.Names] of one processor.
type Names struct {
	waveWords   int
	defaultMask string
}

// For returns the names on a processor.
func For(c *chip.Chip) *Names {
	names := &Names{waveWords: c.WaveSize / machine.WordBits, defaultMask: "csr_amdgpu"}
	if c.Has("gfx90a-insts") {
		names.defaultMask = "csr_amdgpu_gfx90ainsts"
	}
	return names
}

// Bank implements [machine.Names].
func (*Names) Bank(r machine.PhysReg) table.Bank {
	switch {
	case r == isa.SCC:
		return table.Flag
	case isa.IsScalar(r):
		return table.Scalar
	}
	return table.Vector
}

// ActiveLanes implements [machine.Names]. An implicit operand names all of EXEC whatever the wave size.
func (*Names) ActiveLanes() machine.Operand { return isa.Exec.Words(2) }

// IsReserved implements [machine.Names].
func (*Names) IsReserved(r machine.PhysReg) bool {
	return r >= isa.TTMP0 && r < isa.VGPR0 && r != isa.SCC
}

// Mask implements [machine.Names]. LLVM's own dumps leave the name out; the C convention's is the
// likely one.
func (n *Names) Mask(name string) string { return cmp.Or(name, n.defaultMask) }

// Preserves implements [machine.Names].
func (*Names) Preserves(mask string, r machine.PhysReg) bool {
	const stripe = 8 // preserved registers alternate with the others in runs of this many
	inEvenStripe := r/stripe%2 == 0
	switch {
	case mask == "csr_amdgpu_noregs":
		return false
	case isa.IsAGPR(r):
		return strings.HasSuffix(mask, "gfx90ainsts") && r >= isa.AGPR0+32
	case isa.IsVGPR(r):
		return r >= isa.VGPR0+40 && !inEvenStripe
	case r >= isa.MaxSGPRs:
		return false
	case strings.HasPrefix(mask, "csr_amdgpu_si_gfx"):
		return r >= 4 && r < 32 || r >= 64
	}
	return r >= 30 && (r < 32 || inEvenStripe || r >= 96)
}

// subRegisterNames has the name of the longest run of words. Each other run's is a part of it.
const subRegisterNames = "sub0_sub1_sub2_sub3_sub4_sub5_sub6_sub7_sub8_sub9_sub10_sub11_sub12_sub13_sub14_sub15_" +
	"sub16_sub17_sub18_sub19_sub20_sub21_sub22_sub23_sub24_sub25_sub26_sub27_sub28_sub29_sub30_sub31_"

// wordNameStart returns where the name of a word starts in subRegisterNames.
func wordNameStart(word int) int { return word*len("sub0_") + max(word-10, 0) }

func wordsName(first, count int) string {
	return subRegisterNames[wordNameStart(first) : wordNameStart(first+count)-len("_")]
}

var halfNames = [machine.UnitsPerWord]string{"lo16", "hi16"}

// SubRegister implements [machine.Names].
func (*Names) SubRegister(part machine.Part) string {
	first := int(part.Offset) / machine.UnitsPerWord
	half := halfNames[part.Offset%machine.UnitsPerWord]
	switch {
	case part.Size >= machine.UnitsPerWord:
		return wordsName(first, part.NumWords())
	case first == 0:
		return half
	}
	return wordsName(first, 1) + "_" + half
}

// SubRegisterNamed is the reverse of [Names.SubRegister].
func (n *Names) SubRegisterNamed(name string) (part machine.Part, ok bool) {
	const maxUnits = machine.MaxTupleBits / machine.UnitBits
	part.Size = uint8(min(strings.Count(name, "sub")*machine.UnitsPerWord, maxUnits))
	if strings.HasSuffix(name, halfNames[0]) || strings.HasSuffix(name, halfNames[1]) {
		part.Size = 1
	}
	for ; part.Size > 0 && part.Offset+part.Size <= maxUnits; part.Offset++ {
		if n.SubRegister(part) == name {
			return part, true
		}
	}
	return machine.Part{}, false
}

// The target flags of the two halves of an address that is relative to the program counter.
const (
	RelativeLow  = 5
	RelativeHigh = 6
)

var symbolFlagNames = [...]string{
	1: "amdgpu-gotprel", "amdgpu-gotprel32-lo", "amdgpu-gotprel32-hi", "amdgpu-gotprel64",
	RelativeLow: "amdgpu-rel32-lo", "amdgpu-rel32-hi", "amdgpu-rel64",
	9: "amdgpu-abs32-lo", "amdgpu-abs32-hi", "amdgpu-abs64",
}

// SymbolFlag implements [machine.Names].
func (*Names) SymbolFlag(flags uint8) string {
	if int(flags) < len(symbolFlagNames) && symbolFlagNames[flags] != "" {
		return symbolFlagNames[flags]
	}
	return "<unknown>"
}

// SymbolFlagNamed is the reverse of [Names.SymbolFlag].
func (*Names) SymbolFlagNamed(name string) (flags uint8, ok bool) {
	for flags, known := range symbolFlagNames {
		if known == name && name != "" {
			return uint8(flags), true
		}
	}
	return 0, false
}
