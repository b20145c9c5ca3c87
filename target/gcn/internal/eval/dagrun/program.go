// Package dagrun interprets a DAG function, a whole wave at a time.
//
// Every value carries a mask of its undefined bits, which stands for undef, poison and the
// freedom that flags give. A lane that branches on, or stores through, an undefined value has
// undefined behaviour; the interpreter reports it, and the caller runs again without that lane.
package dagrun

import (
	"fmt"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/mir"
)

// MaxNodes is the size of the largest function that [New] accepts. A comparison takes about 2 KiB a node.
const MaxNodes = 1 << 20

// Program is a function made ready to run, with the state of its latest run.
type Program struct {
	wave.State
	Inputs    []*Input
	LiveOuts  []*Register // the virtual registers that are written and never read
	Loose     []LooseResult
	Constants []uint32

	// Fuse makes a multiply and an add that allow contraction into one operation.
	Fuse bool
	// SettleNaNs gives a computed NaN the bits that the model gives it on the machine's side too.
	SettleNaNs bool
	// OnResult, if set, sees each node's first result once it is computed.
	OnResult func(id dag.NodeID, v *Value)

	Outcome

	f         *dag.Function
	frame     *mir.Info
	arena     *wave.Arena
	kept      *storage
	values    []*Value // by dag.Value
	leaves    map[leafKey]*Value
	discarded *Value
	registers []*Register
	file      wave.File         // the physical registers
	shadow    wave.File         // their undefined bits
	pending   []machine.Operand // those written since the last call
	copiedTo  []machine.Operand // those that any node copies to
	blocks    []block
	flow      controlFlow
	focus     wave.Mask // the lanes that pure nodes compute: Exec, or the last one that had lanes
	log       *accessLog
	// open has the undefined bits of the operands of [wave.State.Batch], and last those of its results.
	open [4]column
	// usedByAssembly lists the virtual registers that inline assembly reads or writes.
	usedByAssembly []dag.Reg
	// wholeWave holds the nodes that run in every lane, active or not.
	wholeWave map[dag.NodeID]bool
	// crossesLanes says that some node depends on which lanes run it together.
	crossesLanes bool
}

type column = [ops.BatchSize]uint64

// Outcome is what a run found out about its inputs.
type Outcome struct {
	Misbehaved wave.Mask // the lanes that had undefined behaviour
	Misaligned bool      // some access broke its promise of alignment
	Parted     bool      // lanes took different ways at a plain branch
	Trapped    bool
}

// Register is a virtual register.
type Register struct {
	*Value
	Number uint32
	next   *Value // of a phi: what the edges into its block have given it
	isOut  bool   // it is among the program's LiveOuts
}

type step struct {
	id  dag.NodeID
	run func()
}

type block struct {
	steps   []step
	rejoins []*Value // the masks of the lanes that come back at the block's start
	phis    []*Register
	edges   []edge // the phi inputs that this block gives
}

type edge struct{ from, to *Value }

// New prepares f to run, until the setup's arena is released.
// frame names the stack's registers. The error says what in f has no model.
func New(f *dag.Function, frame *mir.Info, setup wave.Setup) (*Program, error) {
	if f.Len() > MaxNodes {
		return nil, fmt.Errorf("the function has more than %d nodes", MaxNodes)
	}
	p := newProgram(setup.Arena)
	p.f, p.frame, p.blocks = f, frame, make([]block, len(f.Blocks))
	p.values, p.leaves = reuse.Cleared(p.values, f.Len()*dag.MaxResults), map[leafKey]*Value{}
	p.Init(setup)
	p.file.Arena, p.shadow.Arena = setup.Arena, setup.Arena
	p.discarded = p.newValue(dag.I32)
	for _, object := range f.Stack {
		p.Layout.StackObject(f.Stack, object.Index)
	}
	p.makeRegisters()
	if p.Final {
		p.findWholeWaveNodes()
	}
	for b := range f.Blocks {
		if err := p.compileBlock(dag.BlockID(b)); err != nil {
			return nil, err
		}
	}
	p.findInputsAndOutputs()
	return p, nil
}

func (p *Program) compileBlock(at dag.BlockID) error {
	source, b := &p.f.Blocks[at], &p.blocks[at]
	b.steps = p.kept.steps.Take(int(source.End - source.First))[:0]
	for id := source.First; id < source.End; id++ {
		if p.f.Node(id).Op.IsLeaf() {
			continue
		}
		n := p.node(id, b)
		compile := (*node).compile
		if p.wholeWave[id] {
			compile = (*node).compileForWholeWave
		}
		run, err := compile(n)
		if err != nil {
			return fmt.Errorf("%s: %w", p.f.NodeString(id), err)
		}
		if run != nil {
			b.steps = append(b.steps, step{id, run})
		}
		n.keepLooseResults(at)
	}
	return nil
}

func (p *Program) makeRegisters() {
	types := make([]dag.Type, len(p.f.Regs))
	for r, reg := range p.f.Regs {
		types[r] = reg.Type
	}
	// A register that only phis touch takes its type from them.
	for changed := true; changed; {
		changed = false
		p.eachPhiInput(func(_ dag.BlockID, result dag.Reg, in dag.PhiInput) {
			if a, b := types[result], types[in.Reg]; (a == dag.NoType) != (b == dag.NoType) {
				types[result], types[in.Reg], changed = max(a, b), max(a, b), true
			}
		})
	}
	p.registers = make([]*Register, len(p.f.Regs))
	for r, reg := range p.f.Regs {
		p.registers[r] = p.kept.registers.New()
		p.registers[r].Value, p.registers[r].Number = p.newValue(types[r]), reg.Number
	}
	p.eachPhiInput(func(b dag.BlockID, result dag.Reg, in dag.PhiInput) {
		phi := p.registers[result]
		if phi.next == nil {
			phi.next = p.newValue(phi.Type)
			p.blocks[b].phis = append(p.blocks[b].phis, phi)
		}
		p.blocks[in.From].edges = append(p.blocks[in.From].edges, edge{p.registers[in.Reg].Value, phi.next})
	})
}

func (p *Program) eachPhiInput(visit func(b dag.BlockID, result dag.Reg, in dag.PhiInput)) {
	for b := range p.f.Blocks {
		for _, phi := range p.f.Blocks[b].Phis {
			for _, in := range phi.Inputs {
				visit(dag.BlockID(b), phi.Result, in)
			}
		}
	}
}

// Names reports whether a node names a physical register.
func (p *Program) Names(r machine.PhysReg) bool { return p.file.Lookup(r) != nil }

// Run runs the function. It adds to the presets every physical register that it takes a value from.
// The only error is [wave.ErrBudget].
func (p *Program) Run(start wave.Start) error {
	p.Begin(start)
	p.Outcome, p.pending, p.flow.launched = Outcome{}, p.pending[:0], start.Exec
	p.Memory.Reset(start.Inputs)
	p.Layout.Fill(p.Memory)
	for _, r := range p.registers {
		r.forget()
	}
	for _, r := range p.Loose {
		r.forget()
	}
	for _, in := range p.Inputs {
		in.fill(p, start.Presets)
	}
	p.loadPhysical(start.Presets)
	return p.runBlocks()
}

// runBlock runs a block for the active lanes, and leaves in p.flow where they go next.
func (p *Program) runBlock(at dag.BlockID) {
	b := &p.blocks[at]
	entering := p.Exec
	if len(b.rejoins) > 0 {
		entering = p.CPU.AllLanes() // lanes come back with what earlier edges gave them
	}
	for _, phi := range b.phis {
		p.assign(phi.Value, phi.next, entering)
	}
	for _, waiting := range b.rejoins {
		p.Exec |= p.mask(waiting)
	}
	p.log.enterBlock()
	for _, s := range b.steps {
		if p.Exec != 0 {
			p.focus = p.Exec
		}
		if s.run(); p.flow.halted {
			return
		}
		if p.OnResult != nil && p.values[s.id.Value(0)] != nil {
			p.OnResult(s.id, p.values[s.id.Value(0)])
		}
	}
	for _, e := range b.edges {
		p.assign(e.to, e.from, p.Exec)
	}
}
