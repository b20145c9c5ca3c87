package wave

import "github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"

// An operation with no modelled meaning is traced: both sides record an event with what it reads,
// and take the same seeded values for what it gives.

// LaneResult stands for one word of what the latest event gives a lane.
func (s *State) LaneResult(result, word, lane int) uint64 {
	return ops.Mix(s.EventResult(), uint64(result<<16|word<<8|lane))
}

// Setting stands for a fact about the wave that no instruction changes.
func (s *State) Setting(name string) uint64 { return ops.Mix(s.Inputs.Seed, ops.Hash(name)) }

// The settings, and the kinds of event that have no one opcode.
const (
	LDSSize     = "static LDS size"
	PixelLanes  = "lanes that are not helpers"
	FetchStatus = "fetch status"

	KillEvent     = "kill"
	PrefetchEvent = "prefetch"
	ChainEvent    = "chain"
)
