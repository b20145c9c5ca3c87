package funcinfo

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/abi"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/irmodule"
)

// wishes are what a function asks for. Zero asks for nothing, and one that cannot be met is ignored.
type wishes struct {
	groupSizes, waves [2]uint32 // the least and the most
	ldsBytes          [2]uint32
	sgprs, vgprs      [1]uint32
}

func ownWishes(k dag.Kernel) wishes {
	most := abi.GroupLimit(k)
	if k.GroupSize[0] != 0 {
		return wishes{groupSizes: [2]uint32{most, most}}
	}
	return wishes{groupSizes: [2]uint32{1, most}}
}

func readWishes(attributes irmodule.Attributes) (w wishes, err error) {
	for _, a := range slices.Backward(attributes) { // of two with one key, the first counts
		if numbers := w.named(a.Key); numbers != nil {
			clear(numbers)
			err = cmp.Or(readNumbers(numbers, a), err)
		}
	}
	return w, err
}

// named returns the numbers that an attribute gives, or nil if it is no wish.
func (w *wishes) named(key string) []uint32 {
	switch key {
	case "amdgpu-flat-work-group-size":
		return w.groupSizes[:]
	case "amdgpu-waves-per-eu":
		return w.waves[:]
	case "amdgpu-lds-size":
		return w.ldsBytes[:]
	case "amdgpu-num-sgpr":
		return w.sgprs[:]
	case "amdgpu-num-vgpr":
		return w.vgprs[:]
	}
	return nil
}

// readNumbers reads an attribute that is a list of numbers. Those that it lacks stay as they are.
func readNumbers(numbers []uint32, a irmodule.Attribute) error {
	for i, rest := 0, a.Value; rest != ""; i++ {
		var field string
		field, rest, _ = strings.Cut(rest, ",")
		n, err := strconv.ParseUint(strings.TrimSpace(field), 0, 32)
		if err != nil || i == len(numbers) {
			return fmt.Errorf("the attribute %q is %q, and not a list of at most %d numbers",
				a.Key, a.Value, len(numbers))
		}
		numbers[i] = uint32(n)
	}
	return nil
}

func (r *Reader) setLimits(info *Info, w wishes) {
	m := &r.occupancy
	smallest, largest := int(w.groupSizes[0]), int(w.groupSizes[1])
	if smallest < 1 || smallest > largest || largest > abi.MaxGroupSize {
		smallest, largest = 1, abi.MaxGroupSize
	}
	// A whole work-group must fit, which bounds the registers of each of its waves.
	mostWaves := m.WavesWithGroups(int(w.ldsBytes[0]), smallest, largest)
	leastWaves := min(m.WavesInGroup(largest), mostWaves)
	mostVGPRs := m.VGPRsForWaves(leastWaves)
	least, most := int(w.waves[0]), cmp.Or(int(w.waves[1]), m.MaxWaves)
	if leastWaves <= least && least <= min(most, mostWaves) && most <= m.MaxWaves {
		leastWaves, mostWaves = least, min(most, mostWaves)
	}
	groupWaves := m.WavesWithGroups(int(info.LDSBytes), smallest, largest)
	if info.Kernel != nil {
		info.Kernel.MaxWaves, info.Kernel.GroupWaves = mostWaves, groupWaves
	}
	info.MaxGroupSize = uint32(largest)
	info.Limits = unit.Limits{
		SGPRs:     r.sgprLimit(info, leastWaves, int(w.sgprs[0])),
		VGPRs:     r.vgprLimit(leastWaves, mostWaves, int(w.vgprs[0])),
		MostVGPRs: mostVGPRs,
		Waves:     min(mostWaves, groupWaves),
	}
}

func (r *Reader) sgprLimit(info *Info, leastWaves, wish int) int {
	m := &r.occupancy
	limit, extra := m.SGPRsForWaves(leastWaves), m.ExtraSGPRs(true, true)
	if info.Kernel == nil {
		// The calling convention has places for all the registers, so a smaller wish could not be met.
		return min(limit-extra, m.MaxSGPRs)
	}
	if wish > extra && wish >= m.SGPRsToCap(info.Kernel.MaxWaves) {
		const mostSystemSGPRs = 4
		limit = min(limit, max(wish, info.Kernel.UserSGPRs+mostSystemSGPRs+extra))
	}
	return min(limit-extra, m.MaxSGPRs)
}

func (r *Reader) vgprLimit(leastWaves, mostWaves, wish int) int {
	m := &r.occupancy
	limit := m.VGPRsForWaves(leastWaves)
	if wish == 0 {
		return limit
	}
	// The wish is for as many AGPRs too.
	return min(limit, max(m.TotalVGPRs(wish, wish), m.VGPRsToCap(mostWaves)))
}
