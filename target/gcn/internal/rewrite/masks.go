package rewrite

import "github.com/gcn-isel/gcn-isel/dag"

// The probabilities of edges, in units of 2^-31.
const (
	Always     = 1 << 31
	EvenOdds   = Always / 2
	RoundAgain = Always / 32 * 31 // of a loop
)

// Masks writes the nodes that turn a wave's lanes off and on again.
type Masks struct {
	r *Rewriter
	// Type is the integer type of a set of lanes.
	Type dag.Type
	Ops  MaskOps
}

// MaskOps are the operations that concern which lanes are active.
type MaskOps struct{ If, Else, Break, Loop, Rejoin, IsInMask, FirstLane, EndProgram dag.Op }

// NewMasks returns the Masks that write to r.
func NewMasks(r *Rewriter, ops *dag.OpSet, waveSize int) Masks {
	return Masks{r, dag.Int(waveSize), MaskOps{
		If:         ops.Lookup("AMDGPUISD::IF"),
		Else:       ops.Lookup("AMDGPUISD::ELSE"),
		Break:      ops.Lookup("SI_IF_BREAK"),
		Loop:       ops.Lookup("AMDGPUISD::LOOP"),
		Rejoin:     ops.Lookup("SI_END_CF"),
		IsInMask:   ops.Lookup("llvm.amdgcn.inverse.ballot"),
		FirstLane:  ops.Lookup("llvm.amdgcn.readfirstlane"),
		EndProgram: ops.Lookup("llvm.amdgcn.endpgm"),
	}}
}

// NewReg returns a new register for a set of lanes.
func (m *Masks) NewReg() dag.Reg {
	reg := m.r.NewReg(m.Type, false)
	m.r.Regs[reg].Mask = true
	return reg
}

// If turns off the lanes in which a condition fails, and puts them in waiting. With no lane left,
// the wave goes to skip.
func (m *Masks) If(condition dag.Value, waiting dag.Reg, skip dag.BlockID) {
	m.narrow(m.Ops.If, condition, waiting, skip)
}

// Else swaps the active lanes with those that an If left waiting.
func (m *Masks) Else(waited, waiting dag.Reg, skip dag.BlockID) {
	m.narrow(m.Ops.Else, m.r.Read(waited), waiting, skip)
}

func (m *Masks) narrow(op dag.Op, tested dag.Value, waiting dag.Reg, skip dag.BlockID) {
	lanes := m.r.Effect(op, m.Type, tested, m.r.Label(skip))
	m.r.Chain = m.r.Write(m.r.Chain, waiting, lanes)
}

// Loop turns off the lanes that are done, and goes back to the header while any is left. The register
// before has the lanes that were done in earlier rounds, and after gets these too.
func (m *Masks) Loop(done dag.Value, before, after dag.Reg, header dag.BlockID) {
	lanes := m.r.Op(m.Ops.Break, m.Type, done, m.r.Read(before))
	m.r.Chain = m.r.Write(m.r.LastEffect(), after, lanes)
	m.r.Effect(m.Ops.Loop, dag.NoType, lanes, m.r.Label(header))
}

// Rejoin turns waiting lanes on again. It must start its block.
func (m *Masks) Rejoin(waiting dag.Reg) { m.r.Effect(m.Ops.Rejoin, dag.NoType, m.r.Read(waiting)) }

// FirstLane returns the value that the first active lane has, which is uniform.
func (m *Masks) FirstLane(v dag.Value) dag.Value { return m.r.Op(m.Ops.FirstLane, m.r.Type(v), v) }
