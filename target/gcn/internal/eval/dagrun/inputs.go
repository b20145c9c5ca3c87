package dagrun

import (
	"fmt"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/abi"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// Input is a virtual register whose value comes from outside the function.
type Input struct {
	*Register
	Name      string          // "$vgpr0" or "%5"
	Physical  machine.Operand // no register unless it is a live-in
	Divergent bool
	IsFixed   bool // its register has a preset, so its value is not seeded

	param  *dag.Param            // nil unless it is a kernel's parameter
	offset uint64                // of that, in the kernarg segment
	shapes []func(uint64) uint64 // each makes a value satisfy one assertion
}

func (p *Program) findInputsAndOutputs() {
	f := p.f
	written, read := make([]bool, len(f.Regs)), make([]bool, len(f.Regs))
	inPhi := make([]bool, len(f.Regs))
	p.eachPhiInput(func(_ dag.BlockID, result dag.Reg, in dag.PhiInput) {
		written[result], read[result], inPhi[in.Reg] = true, true, true
	})
	for id := range dag.NodeID(f.Len()) {
		if r, ok := p.copiedRegister(f.Node(id)); ok && f.Node(id).Op == dag.CopyToReg {
			written[r] = true
		} else if ok {
			read[r] = true
		}
	}
	for _, r := range p.usedByAssembly {
		written[r], read[r] = true, true
	}
	inputs := map[dag.Reg]*Input{}
	for i, register := range p.registers {
		if r := dag.Reg(i); written[r] && !read[r] && !inPhi[r] {
			p.LiveOuts, register.isOut = append(p.LiveOuts, register), true
		} else if !written[r] && (read[r] || inPhi[r] && p.isNamedInput(r)) {
			// What only a phi reads, and nothing gives, is LLVM's IMPLICIT_DEF.
			name := fmt.Sprint("%", register.Number)
			inputs[r] = &Input{Register: register, Name: name, Divergent: f.Regs[r].Divergent}
			p.Inputs = append(p.Inputs, inputs[r])
		}
	}
	for _, liveIn := range f.LiveIns {
		if in := inputs[liveIn.Virtual]; in != nil {
			p.bind(in, f.PhysicalName(liveIn.Physical), read[liveIn.Virtual])
		}
	}
	for i, place := range abi.Arguments(f.Params) {
		if in := inputs[f.Params[i].Reg]; in != nil {
			in.param, in.offset = &f.Params[i], uint64(place.Offset)
		}
	}
	p.shapeInputs(inputs)
}

// bind says in which physical register an input arrives. isRead says that a node reads it, and so that
// its divergence is known.
func (p *Program) bind(in *Input, name string, isRead bool) {
	in.Name, in.Physical = "$"+name, p.registerNamed(name)
	if isa.IsScalar(in.Physical.PhysReg()) {
		in.Divergent = in.Divergent && in.Type == dag.I1
	} else if !isRead {
		in.Divergent = true
	}
	resource, _ := p.frame.StackRegisters()
	in.IsFixed = !p.CPU.FlatScratch && in.Physical == p.registerNamed(resource)
}

func (p *Program) isNamedInput(r dag.Reg) bool {
	for _, liveIn := range p.f.LiveIns {
		if liveIn.Virtual == r {
			return true
		}
	}
	for _, param := range p.f.Params {
		if param.Reg == r {
			return true
		}
	}
	return false
}

// copiedRegister returns the virtual register that a CopyToReg or a CopyFromReg names.
func (p *Program) copiedRegister(n *dag.Node) (dag.Reg, bool) {
	if n.Op != dag.CopyToReg && n.Op != dag.CopyFromReg {
		return 0, false
	}
	r := dag.Reg(p.f.Def(p.f.Operand(n, 1)).Bits())
	return r, r.IsVirtual()
}

func isAssertion(op dag.Op) bool { return op >= dag.AssertZext && op <= dag.AssertNoFPClass }

// shapeInputs makes each input satisfy what is asserted about it, which chance would seldom do.
func (p *Program) shapeInputs(inputs map[dag.Reg]*Input) {
	for id := range dag.NodeID(p.f.Len()) {
		n := p.f.Node(id)
		if !isAssertion(n.Op) {
			continue
		}
		source := n
		for isAssertion(source.Op) {
			source = p.f.Def(p.f.Operand(source, 0))
		}
		if r, ok := p.copiedRegister(source); ok && inputs[r] != nil && !n.Types[0].IsVector() {
			inputs[r].shapes = append(inputs[r].shapes, p.shape(n))
		}
	}
}

// shape returns a function that changes exactly the values that break an assertion.
func (p *Program) shape(n *dag.Node) func(uint64) uint64 {
	if n.Op == dag.AssertAlign {
		return func(x uint64) uint64 { return x &^ uint64(max(n.Detail(), 1)-1) }
	}
	detail, t := p.f.Def(p.f.Operand(n, 1)), elementType(n.Types[0])
	switch n.Op {
	case dag.AssertZext:
		return func(x uint64) uint64 { return x & intbits.Low(detail.Width()) }
	case dag.AssertSext:
		return func(x uint64) uint64 { return uint64(intbits.SignExtend(x, detail.Width())) & t.Mask() }
	}
	return func(x uint64) uint64 {
		if t.IsFloat() && t.Is(x, ops.FloatClass(detail.Bits())) {
			return t.Round(1.5) ^ x&1
		}
		return x
	}
}

// IsUnplaced reports whether the function leaves it open where the input arrives.
func (in *Input) IsUnplaced() bool { return !in.Physical.IsRegister() && in.param == nil }

func (in *Input) fill(p *Program, presets *wave.Presets) {
	for _, row := range in.Undefined {
		*row = wave.Row{}
	}
	if in.param != nil {
		in.loadParam(p)
		return
	}
	if in.IsFixed {
		for i, row := range in.Bits {
			*row = *presets.Edit(in.Physical.PhysReg() + machine.PhysReg(i))
		}
		return
	}
	p.kept.inputs.Fill(&p.State.Inputs, in.Bits, ops.Hash(in.Name), in.Type, in.Divergent, p.Exec)
	for _, shape := range in.shapes {
		for lane := range p.CPU.Lanes {
			in.Bits.Set(lane, 0, in.width(), shape(in.Bits.Get(lane, 0, in.width())))
		}
	}
	if in.Physical.IsRegister() {
		in.Preset(p, presets, in.Physical)
	}
}

func (in *Input) loadParam(p *Program) {
	at := wave.Location{Address: wave.KernargAddress + in.offset}
	if in.param.Size != 0 {
		in.broadcast(field{bits: at.Address})
		return
	}
	for i, row := range in.Bits {
		word, _ := p.Memory.Load(at.Plus(4*i), 4)
		row.Fill(uint32(word))
	}
}

// Preset puts the input in a physical register.
func (in *Input) Preset(p *Program, presets *wave.Presets, register machine.Operand) {
	for i := range register.NumWords() {
		presets.Edit(register.PhysReg() + machine.PhysReg(i))
	}
	in.CopyTo(p, presets.Register(register), !isa.IsScalar(register.PhysReg()))
}

// CopyTo puts the input in the storage of a register. An i1 in scalar registers is a lane mask, with
// garbage for the lanes that do not run.
func (in *Input) CopyTo(p *Program, rows wave.Bits, isVector bool) {
	if in.Type != dag.I1 || isVector {
		for i := range min(len(rows), len(in.Bits)) {
			*rows[i] = *in.Bits[i]
		}
		return
	}
	mask := ops.Mix(p.State.Inputs.Seed, uint64(in.Number)) &^ uint64(p.flow.launched)
	for lane := range p.flow.launched.Lanes() {
		mask |= in.Bits.Get(lane, 0, 1) << lane
	}
	for i, row := range rows {
		row.Fill(uint32(mask >> (32 * i)))
	}
}

// LooseResult is a value that leaves the graph with no node to take it, as a pasted tree's does.
type LooseResult struct {
	*Value
	Block uint32
	Name  string // "t5:0"

	node  dag.NodeID
	block dag.BlockID
}

func (n *node) keepLooseResults(block dag.BlockID) {
	if n.Flags&dag.Escapes == 0 || n.Op <= dag.CopyFromReg {
		return
	}
	for i, t := range n.Types {
		if t.IsValue() {
			from, to := n.result(i), n.newValue(t)
			name := fmt.Sprintf("%s:%d", n.f.NodeName(n.id), i)
			n.Loose = append(n.Loose, LooseResult{to, n.f.Blocks[block].Number, name, n.id, block})
			keep := func() {
				to.forget()
				n.assign(to, from, n.Exec)
			}
			n.block.steps = append(n.block.steps, step{n.id, keep})
		}
	}
}
