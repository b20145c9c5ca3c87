// Package dagrun interprets a DAG function, a whole wave at a time.
//
// Every value carries a mask of its undefined bits, which stands for undef, poison and the
// freedom that flags give. A lane that branches on, or stores through, an undefined value has
// undefined behaviour; the interpreter reports it, and the caller runs again without that lane.
package dagrun

import (
	"fmt"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// MaxNodes is the size of the largest function that [New] accepts. A value takes 512 bytes a word.
const MaxNodes = 1 << 18

// Program is a function made ready to run, with the state of its latest run.
type Program struct {
	wave.State
	Inputs    []*Input
	LiveOuts  []*Register // the virtual registers that are written and never read
	Loose     []LooseResult
	Constants []uint32

	// Misbehaved holds the lanes that had undefined behaviour, and Misaligned says that some
	// access broke its promise of alignment.
	Misbehaved wave.Mask
	Misaligned bool
	// Fuse makes a multiply and an add that allow contraction into one operation.
	Fuse bool
	// Observe, if set, sees each node's first result once it is computed.
	Observe func(id dag.NodeID, v *Value)

	f         *dag.Function
	values    map[dag.Value]*Value
	registers []*Register
	file      wave.File
	undefined map[string]*wave.Row // the undefined bits of the physical registers
	pending   []string             // the physical registers written since the last call
	blocks    []block
	next      dag.BlockID // where a branch leads
	branched  bool
	leaving   wave.Mask // the lanes that the block's branch turns off, once the block is done
	focus     wave.Mask // the lanes that pure nodes compute: Exec, or the last one that had lanes
	log       *accessLog
}

// Register is a virtual register.
type Register struct {
	*Value
	Number uint32
	next   *Value // of a phi: what the edges into its block have given it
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

const finished dag.BlockID = -1

// New prepares f to run. The error says what in f has no model.
func New(f *dag.Function, cpu *wave.Processor, layout *wave.Layout) (*Program, error) {
	if f.Len() > MaxNodes {
		return nil, fmt.Errorf("the function has more than %d nodes", MaxNodes)
	}
	p := &Program{f: f, values: map[dag.Value]*Value{}, undefined: map[string]*wave.Row{}, blocks: make([]block, len(f.Blocks))}
	p.CPU, p.Layout, p.Memory, p.Generation = cpu, layout, new(wave.Memory), cpu.Generation
	for _, object := range f.Stack {
		if object.Index >= 0 {
			layout.StackObject(int64(object.Index), object.Size, object.Align)
		}
	}
	p.makeRegisters()
	for b, source := range f.Blocks {
		for id := source.First; id < source.End; id++ {
			n := p.node(id, &p.blocks[b])
			run, err := n.compile()
			if err != nil {
				return nil, fmt.Errorf("%s: %w", f.NodeString(id), err)
			}
			if run != nil {
				p.blocks[b].steps = append(p.blocks[b].steps, step{id, run})
			}
			n.keepLooseResults(source.Number)
		}
	}
	p.findInputsAndOutputs()
	return p, nil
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
	for r, reg := range p.f.Regs {
		p.registers = append(p.registers, &Register{Value: newValue(types[r]), Number: reg.Number})
	}
	p.eachPhiInput(func(b dag.BlockID, result dag.Reg, in dag.PhiInput) {
		phi := p.registers[result]
		if phi.next == nil {
			phi.next = newValue(phi.Type)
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

// Start is what a run begins with.
type Start struct {
	Inputs   wave.Inputs
	Exec     wave.Mask
	Dispatch *wave.Dispatch
	Steps    int
	Presets  wave.Presets // Run adds the live-ins to it
}

// Run runs the function. The only error is [wave.ErrBudget].
func (p *Program) Run(start Start) error {
	p.State.Inputs, p.Exec, p.Dispatch, p.Steps = start.Inputs, start.Exec, start.Dispatch, start.Steps
	p.Mode, p.Events, p.Misbehaved, p.Misaligned, p.pending = p.f.Mode, p.Events[:0], 0, false, nil
	p.Memory.Reset(start.Inputs)
	for _, r := range p.registers {
		r.forget()
	}
	for _, r := range p.Loose {
		r.forget()
	}
	for _, in := range p.Inputs {
		in.fill(p, start.Presets)
	}
	p.file.Reset(&p.State, start.Presets)
	p.definePhysical()
	for at := dag.BlockID(0); at != finished && int(at) < len(p.blocks); at = p.next {
		if p.Steps -= len(p.blocks[at].steps) + 1; p.Steps < 0 {
			return wave.ErrBudget
		}
		p.runBlock(at)
	}
	return nil
}

func (p *Program) runBlock(at dag.BlockID) {
	b := &p.blocks[at]
	entering := p.Exec
	if len(b.rejoins) > 0 {
		entering = p.CPU.AllLanes() // lanes come back with what earlier edges gave them
	}
	for _, phi := range b.phis {
		phi.assign(phi.next, entering)
	}
	for _, waiting := range b.rejoins {
		p.Exec |= p.mask(waiting)
	}
	p.next, p.branched = finished, false
	switch successors := p.f.Blocks[at].Successors; {
	case len(successors) == 1:
		p.next = successors[0].To
	case len(successors) > 1:
		p.next = at + 1
	}
	p.log.enterBlock()
	p.leaving = 0
	for _, s := range b.steps {
		if p.Exec != 0 {
			p.focus = p.Exec
		}
		s.run()
		if p.Observe != nil && p.values[s.id.Value(0)] != nil {
			p.Observe(s.id, p.values[s.id.Value(0)])
		}
	}
	for _, e := range b.edges {
		e.to.assign(e.from, p.Exec)
	}
	p.Exec &^= p.leaving
}
