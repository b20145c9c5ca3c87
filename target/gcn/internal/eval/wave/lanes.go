package wave

import (
	"math/bits"

	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
)

// What a Route gives in place of a lane.
const (
	KeepOld  = -1 // the destination keeps its old value
	GiveZero = -2
)

// Route says from which lane a lane takes its value.
type Route func(lane int) int

// CountBelow is mbcnt: it counts the bits of mask that belong to lower lanes, in the low or the
// high half of the wave.
func CountBelow(lane int, mask uint64, high bool) uint64 {
	return uint64(bits.OnesCount32(uint32(mask & (intbits.Low(lane) >> (32 * ops.Bit(high))))))
}

// ifActive returns source if it is an active lane, and otherwise the fallback.
func (s *State) ifActive(source, fallback int) int {
	if source >= 0 && s.Exec.Has(source) {
		return source
	}
	return fallback
}

// permuteLane returns the lane that a byte address names. From gfx10 a permute stays within its
// half of a wave64, until gfx12.
func (s *State) permuteLane(lane int, address uint64) int {
	width := s.CPU.Lanes
	if s.CPU.Generation == 10 || s.CPU.Generation == 11 {
		width = 32
	}
	return lane&^(width-1) | int(address>>2)&(width-1)
}

// Pull is ds_bpermute.
func (s *State) Pull(address func(lane int) uint64) Route {
	return func(lane int) int { return s.ifActive(s.permuteLane(lane, address(lane)), GiveZero) }
}

// Push is ds_permute. Where several lanes send to one, the highest wins.
func (s *State) Push(address func(lane int) uint64) Route {
	return func(lane int) int {
		source := GiveZero
		for sender := range s.Exec.Lanes() {
			if s.permuteLane(sender, address(sender)) == lane {
				source = sender
			}
		}
		return source
	}
}

// Swizzle is ds_swizzle. Its rotate and FFT patterns are read as quad permutes.
func (s *State) Swizzle(pattern int) Route {
	return func(lane int) int {
		if pattern&0x8000 != 0 {
			return s.ifActive(quadLane(lane, pattern^pattern>>8&0x7f), GiveZero)
		}
		return s.ifActive(lane&32|(lane&pattern|pattern>>5)&31^pattern>>10&31, GiveZero)
	}
}

func quadLane(lane, pattern int) int { return lane&^3 | pattern>>(2*(lane&3))&3 }

// DPP holds the fields of a data-parallel move.
type DPP struct {
	Control, Rows, Banks int
	ZeroFill             bool // bound_ctrl
}

// Move is v_mov_b32_dpp.
func (s *State) Move(d DPP) Route {
	return func(lane int) int {
		switch {
		case d.Rows>>(lane/16)&1 == 0 || d.Banks>>(lane/4%4)&1 == 0:
			return KeepOld
		case d.ZeroFill:
			return s.ifActive(dppLane(lane, d.Control), GiveZero)
		}
		return s.ifActive(dppLane(lane, d.Control), KeepOld)
	}
}

// dppLane returns the source lane for a DPP control, or a lane that no wave has.
func dppLane(lane, control int) int {
	row, column, n := lane&^15, lane&15, control&15
	switch kind := control &^ 15; {
	case control < 0x100:
		return quadLane(lane, control)
	case kind == 0x100 && column+n < 16:
		return lane + n
	case kind == 0x110 && column >= n:
		return lane - n
	case kind == 0x120:
		return row | (column-n)&15
	case kind == 0x150:
		return row | n
	case kind == 0x160:
		return lane ^ n
	}
	switch control {
	case 0x130:
		return lane + 1
	case 0x134:
		return (lane + 1) % MaxLanes
	case 0x138:
		return lane - 1
	case 0x13c:
		return (lane + MaxLanes - 1) % MaxLanes
	case 0x140:
		return lane ^ 15
	case 0x141:
		return lane ^ 7
	case 0x142:
		return row - 1
	case 0x143:
		return lane&32 - 1
	}
	return -1
}

// Move8 is the DPP8 move, whose selector has three bits for each of eight lanes.
func (s *State) Move8(selector int) Route {
	return func(lane int) int { return s.ifActive(lane&^7|selector>>(3*(lane&7))&7, GiveZero) }
}

// Permlane holds the fields of v_permlane16 and its relatives.
type Permlane struct {
	Column                  func(lane int) uint64 // the low four bits count
	OtherRow                bool                  // v_permlanex16
	FetchInactive, ZeroFill bool
}

// Permute is v_permlane16.
func (s *State) Permute(p Permlane) Route {
	return func(lane int) int {
		source := lane&^15 ^ int(ops.Bit(p.OtherRow))<<4 | int(p.Column(lane)&15)
		return s.fetch(source, p.FetchInactive, p.ZeroFill)
	}
}

// fetch returns source, or what a permute's two flags put in its place if it is inactive.
func (s *State) fetch(source int, fetchInactive, zeroFill bool) int {
	switch {
	case fetchInactive:
		return source
	case zeroFill:
		return s.ifActive(source, GiveZero)
	}
	return s.ifActive(source, KeepOld)
}

// Swap holds the fields of v_permlane16_swap or v_permlane32_swap, which exchange the odd groups of lanes of
// their first register with the even groups of their second.
type Swap struct {
	Group                   int // lanes
	FetchInactive, ZeroFill bool
}

// Swapped returns the lane of the other register from which a lane of the first or the second takes its value.
func (s *State) Swapped(swap Swap, register, lane int) int {
	if lane/swap.Group%2 == register {
		return KeepOld
	}
	return s.fetch(lane^swap.Group, swap.FetchInactive, swap.ZeroFill)
}

// SwapHalves is v_permlane64, which does nothing in wave32.
func (s *State) SwapHalves() Route {
	return func(lane int) int { return (lane ^ 32) % s.CPU.Lanes }
}

// Reduce folds the active lanes' values with op. A subtraction starts from zero.
func (s *State) Reduce(op *ops.Op, value func(lane int) uint64) (result uint64) {
	for lane := range s.Exec.Lanes() {
		if lane == s.Exec.First() && op.Stem != "SUB" {
			result = value(lane)
		} else {
			result = op.Apply(result, value(lane), 0)
		}
	}
	return result
}
