// Package occupancy says how many waves can share a SIMD, given what each of them uses, and how much
// each may use for a number of them to fit. It covers gfx9 and later.
package occupancy

import "github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"

// Model is the resources of one processor, in one wave size.
type Model struct {
	MaxWaves int // on a SIMD
	// MaxSGPRs and MaxVGPRs are what one wave can name. Where AGPRs are part of the VGPRs' file,
	// MaxVGPRs counts both.
	MaxSGPRs, MaxVGPRs int
	// VGPRGranule is the unit in which a wave is given VGPRs.
	VGPRGranule int
	// MaxLDSBytes is what one work-group can have.
	MaxLDSBytes int

	waveSize, vgprFile int
	// The work-groups that run together share these: a compute unit's, or from gfx10 on those of a pair.
	simds, barriers, ldsBytes int

	sharesSGPRs, sharesAGPRs  bool
	hasXnackMask, setsScratch bool
}

// Before gfx10 the waves of a SIMD share a file of SGPRs too.
const (
	sgprFile    = 800
	sgprGranule = 16
	trapSGPRs   = 16 // each wave has these besides, for the trap handler
)

// For returns the model of a processor.
func For(c *chip.Chip) Model {
	m := Model{
		MaxWaves: 10, MaxSGPRs: 102, MaxVGPRs: 256, VGPRGranule: 4, MaxLDSBytes: 64 << 10,
		waveSize: c.WaveSize, vgprFile: 256, simds: 4, barriers: 16,
		sharesSGPRs: c.Generation < chip.GFX10, sharesAGPRs: c.Has("gfx90a-insts"),
		hasXnackMask: c.Has("xnack"), setsScratch: c.Has("architected-flat-scratch"),
	}
	if m.sharesAGPRs {
		m.MaxWaves, m.MaxVGPRs, m.VGPRGranule, m.vgprFile = 8, 512, 8, 512
	}
	if c.Has("gfx950-insts") {
		m.MaxLDSBytes = 160 << 10
	}
	if m.ldsBytes = m.MaxLDSBytes; c.Generation >= chip.GFX10 {
		m.describeRDNA(c)
	}
	return m
}

func (m *Model) describeRDNA(c *chip.Chip) {
	m.MaxWaves, m.MaxSGPRs = 16, 106
	granuleLanes := 512
	if c.Has("allocate1_5xvgprs") {
		granuleLanes = 768
	}
	const granulesInFile = 64
	m.VGPRGranule = granuleLanes / c.WaveSize
	m.vgprFile = granulesInFile * m.VGPRGranule
	if c.Has("cumode") {
		m.simds = 2
	} else {
		m.barriers, m.ldsBytes = 2*m.barriers, 2*m.ldsBytes
	}
}

func divideUp(n, by int) int  { return (n + by - 1) / by }
func roundUp(n, to int) int   { return divideUp(n, to) * to }
func roundDown(n, to int) int { return n / to * to }

// TotalVGPRs returns how much of the vector register file a wave takes.
func (m *Model) TotalVGPRs(vgprs, agprs int) int {
	const agprAlign = 4
	if m.sharesAGPRs && agprs > 0 {
		return roundUp(vgprs, agprAlign) + agprs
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
	return max(1, min(m.MaxWaves, m.vgprFile/roundUp(max(n, 1), m.VGPRGranule)))
}

// VGPRsForWaves returns the most vector registers with which so many waves fit.
func (m *Model) VGPRsForWaves(waves int) int {
	return min(m.MaxVGPRs, roundDown(m.vgprFile/waves, m.VGPRGranule))
}

// WavesWithSGPRs returns how many waves fit if each takes n SGPRs, the extra ones included.
func (m *Model) WavesWithSGPRs(n int) int {
	if !m.sharesSGPRs {
		return m.MaxWaves
	}
	return min(m.MaxWaves, sgprFile/max(n, 1))
}

// SGPRsForWaves returns the most SGPRs, the extra ones included, with which so many waves fit even
// when a trap handler is installed.
func (m *Model) SGPRsForWaves(waves int) int {
	most := m.MaxSGPRs + m.ExtraSGPRs(true, true)
	if !m.sharesSGPRs {
		return most
	}
	return min(most, roundDown(sgprFile/waves-trapSGPRs, sgprGranule))
}

// VGPRsToCap returns how many vector registers a descriptor must claim to keep out more than so
// many waves, or 0 if that needs none.
func (m *Model) VGPRsToCap(waves int) int {
	waves = max(waves, m.WavesWithVGPRs(m.MaxVGPRs))
	share := func(waves int) int { return roundDown(m.vgprFile/waves, m.VGPRGranule) }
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
	return divideUp(divideUp(groupSize, m.waveSize), m.simds)
}

// WavesWithGroups returns how many waves fit, registers aside, if each work-group has so much LDS
// and a size between the two given. It tries those two sizes, and the largest at which as many
// groups fit as at the smallest.
func (m *Model) WavesWithGroups(ldsBytes, smallest, largest int) int {
	least, most := divideUp(smallest, m.waveSize), divideUp(largest, m.waveSize)
	groups := m.groupsThatFit(ldsBytes, least)
	waves := max(groups*least, m.groupsThatFit(ldsBytes, most)*most)
	if waves == groups*least && waves > m.groupsThatFit(ldsBytes, most)*most {
		waves = groups * min(most, m.MaxWaves*m.simds/groups)
	}
	return max(1, min(m.MaxWaves, divideUp(waves, m.simds)))
}

func (m *Model) groupsThatFit(ldsBytes, wavesEach int) int {
	groups := min(m.MaxWaves*m.simds/wavesEach, m.ldsBytes/max(ldsBytes, 1))
	if wavesEach > 1 { // a lone wave needs no barrier
		groups = min(groups, m.barriers)
	}
	return groups
}
