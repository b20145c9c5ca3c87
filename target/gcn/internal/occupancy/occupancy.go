// Package occupancy says how many waves can share a SIMD, given what each of them uses, and how much
// each may use for a number of them to fit. It covers gfx9 and later.
package occupancy

import (
	"github.com/gcn-isel/gcn-isel/internal/round"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// Model is the resources of one processor, in one wave size.
type Model struct {
	MaxWaves int // on a SIMD
	// MaxSGPRs and MaxVGPRs are what one wave can name. Where AGPRs are part of the VGPRs' file,
	// MaxVGPRs counts both.
	MaxSGPRs, MaxVGPRs int
	chip.Resources

	waveSize int
	barriers int // of the SIMDs that share one LDS

	sharesSGPRs, sharesAGPRs  bool
	hasXnackMask, setsScratch bool
}

// trapSGPRs is how many SGPRs each wave has besides its own, for the trap handler.
const trapSGPRs = 16

// For returns the model of a processor.
func For(c *chip.Chip) Model {
	m := Model{
		MaxWaves: c.WavesPerSIMD, MaxSGPRs: c.SGPRs, MaxVGPRs: c.VGPRs, Resources: c.Resources,
		waveSize: c.WaveSize, barriers: 16, sharesSGPRs: c.SGPRFile > 0, sharesAGPRs: c.Has("gfx90a-insts"),
		hasXnackMask: c.Has("xnack"), setsScratch: c.Has("architected-flat-scratch"),
	}
	if m.sharesAGPRs {
		m.MaxVGPRs *= 2
	}
	m.barriers *= c.LDSBytesPerUnit / c.LDSBytes
	return m
}

// agprAlign is the multiple of registers at which AGPRs start, in a file that they share with VGPRs.
const agprAlign = 4

// VGPRsBeside returns how many VGPRs fit before so many AGPRs, in a total that the two share.
func VGPRsBeside(agprs, total int) int { return round.Down(total-agprs, agprAlign) }

// TotalVGPRs returns how much of the vector register file a wave takes.
func (m *Model) TotalVGPRs(vgprs, agprs int) int {
	if m.sharesAGPRs && agprs > 0 {
		return round.Up(vgprs, agprAlign) + agprs
	}
	return max(vgprs, agprs)
}

// ExtraSGPRs returns how many SGPRs a wave is given after its numbered ones. Before gfx10 those are
// the flat scratch base, the XNACK mask and VCC, and a wave that needs one has all that follow it.
func (m *Model) ExtraSGPRs(vcc, flatScratch bool) int {
	switch {
	case m.sharesSGPRs && (flatScratch || m.setsScratch):
		return 6
	case m.sharesSGPRs && m.hasXnackMask:
		return 4
	case vcc:
		return 2
	}
	return 0
}

// WavesWithVGPRs returns how many waves fit if each takes a total of n vector registers.
func (m *Model) WavesWithVGPRs(n int) int {
	return max(1, min(m.MaxWaves, m.VGPRFile/round.Up(max(n, 1), m.VGPRGranule)))
}

// VGPRsForWaves returns the most vector registers with which so many waves fit.
func (m *Model) VGPRsForWaves(waves int) int {
	return min(m.MaxVGPRs, round.Down(m.VGPRFile/waves, m.VGPRGranule))
}

// WavesWithSGPRs returns how many waves fit if each takes n SGPRs, the extra ones included.
func (m *Model) WavesWithSGPRs(n int) int {
	if !m.sharesSGPRs {
		return m.MaxWaves
	}
	return min(m.MaxWaves, m.SGPRFile/max(n, 1))
}

// SGPRsForWaves returns the most SGPRs, the extra ones included, with which so many waves fit even
// when a trap handler is installed.
func (m *Model) SGPRsForWaves(waves int) int {
	most := m.MaxSGPRs + m.ExtraSGPRs(true, true)
	if !m.sharesSGPRs {
		return most
	}
	return min(most, round.Down(m.SGPRFile/waves-trapSGPRs, m.SGPRGranule))
}

// VGPRsToCap returns how many vector registers a descriptor must claim to keep out more than so
// many waves, or 0 if that needs none.
func (m *Model) VGPRsToCap(waves int) int {
	waves = max(waves, m.WavesWithVGPRs(m.MaxVGPRs))
	share := func(waves int) int { return round.Down(m.VGPRFile/waves, m.VGPRGranule) }
	if waves >= m.MaxWaves || share(waves) == share(m.MaxWaves) {
		return 0
	}
	return 1 + min(share(waves)-m.VGPRGranule, share(waves+1))
}

// SGPRsToCap is [Model.VGPRsToCap] for SGPRs.
func (m *Model) SGPRsToCap(waves int) int {
	if !m.sharesSGPRs || waves >= m.MaxWaves {
		return 0
	}
	return min(m.MaxSGPRs, 1+m.SGPRsForWaves(waves+1))
}

// WavesInGroup returns how many waves a SIMD must hold for one work-group to run.
func (m *Model) WavesInGroup(groupSize int) int {
	return round.DivideUp(round.DivideUp(groupSize, m.waveSize), m.SIMDsPerUnit)
}

// WavesWithGroups returns how many waves fit, registers aside, if each work-group has so much LDS
// and a size between the two given. It tries those two sizes, and the largest at which as many
// groups fit as at the smallest.
func (m *Model) WavesWithGroups(ldsBytes, smallest, largest int) int {
	least, most := round.DivideUp(smallest, m.waveSize), round.DivideUp(largest, m.waveSize)
	groups := m.groupsThatFit(ldsBytes, least)
	waves := m.groupsThatFit(ldsBytes, most) * most
	if groups*least > waves {
		waves = groups * min(most, m.MaxWaves*m.SIMDsPerUnit/groups)
	}
	return max(1, min(m.MaxWaves, round.DivideUp(waves, m.SIMDsPerUnit)))
}

func (m *Model) groupsThatFit(ldsBytes, wavesEach int) int {
	groups := min(m.MaxWaves*m.SIMDsPerUnit/wavesEach, m.LDSBytesPerUnit/max(ldsBytes, 1))
	if wavesEach > 1 { // a lone wave needs no barrier
		groups = min(groups, m.barriers)
	}
	return groups
}

// MaxScratchBytes returns the most scratch memory that a lane can have. The limit is the width of
// the field in which the runtime gives a wave's.
func MaxScratchBytes(generation chip.Generation, waveSize int) int64 {
	bits, unit := 13, int64(1024)
	switch generation {
	case chip.GFX11:
		bits, unit = 15, 256
	case chip.GFX12:
		bits, unit = 18, 256
	}
	return (1<<bits - 1) * unit / int64(waveSize)
}
