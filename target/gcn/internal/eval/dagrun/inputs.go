package dagrun

import (
	"fmt"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// Input is a virtual register whose value comes from outside the function.
type Input struct {
	*Register
	Name      string // "$vgpr0" or "%5"
	Physical  string // empty unless it is a live-in
	Divergent bool
	// Param says that it is a kernel's parameter, which lies at Offset in the kernarg segment.
	Param  bool
	Offset int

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
	inputs := map[dag.Reg]*Input{}
	for i, register := range p.registers {
		if r := dag.Reg(i); written[r] && !read[r] && !inPhi[r] {
			p.LiveOuts = append(p.LiveOuts, register)
		} else if !written[r] && (read[r] || inPhi[r] && p.isNamedInput(r)) {
			// What only a phi reads, and nothing gives, is LLVM's IMPLICIT_DEF.
			inputs[r] = &Input{Register: register, Name: fmt.Sprint("%", register.Number), Divergent: f.Regs[r].Divergent}
			p.Inputs = append(p.Inputs, inputs[r])
		}
	}
	for _, liveIn := range f.LiveIns {
		if in := inputs[liveIn.Virtual]; in != nil {
			in.Physical = f.PhysicalName(liveIn.Physical)
			in.Name = "$" + in.Physical
			in.Divergent = wave.IsVector(in.Physical) && (in.Divergent || !read[liveIn.Virtual]) || in.Divergent && in.Type == dag.I1
		}
	}
	offset := 0
	for _, param := range f.Params {
		size := (param.Type.Bits() + 7) / 8
		align := 1
		for align < size {
			align *= 2
		}
		offset = (offset + align - 1) &^ (align - 1)
		if in := inputs[param.Reg]; in != nil {
			in.Param, in.Offset = true, offset
		}
		offset += align
	}
	p.shapeInputs(inputs)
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
		return func(x uint64) uint64 { return x & ops.Ones(detail.Width()) }
	case dag.AssertSext:
		return func(x uint64) uint64 { return uint64(ops.SignExtend(x, detail.Width())) & t.Mask() }
	}
	return func(x uint64) uint64 {
		if t.IsFloat() && t.Is(x, ops.FloatClass(detail.Bits())) {
			return t.Round(1.5) ^ x&1
		}
		return x
	}
}

func (in *Input) fill(p *Program, presets wave.Presets) {
	p.State.Inputs.Fill(in.Bits, in.Name, in.Type, in.Divergent, p.Exec)
	for i := range in.Bits {
		*in.Undefined[i] = wave.Row{}
		if in.Param {
			word, _ := p.Memory.Load(wave.Location{Address: wave.KernargAddress}.Plus(in.Offset+4*i), 4)
			in.Bits[i].Fill(uint32(word))
		}
	}
	for _, shape := range in.shapes {
		for lane := range p.CPU.Lanes * int(ops.Bit(!in.Param)) {
			in.Bits.Set(lane, 0, in.width(), shape(in.Bits.Get(lane, 0, in.width())))
		}
	}
	if in.Physical == "" {
		return
	}
	if units := wave.Units(in.Physical); presets[units[0]] != nil && *presets[units[0]] == scratchWord {
		for i := range min(len(units), len(in.Bits)) {
			*in.Bits[i] = *presets[units[i]]
		}
	}
	in.Preset(&p.State, presets, in.Physical)
}

var scratchWord = func() (r wave.Row) { r.Fill(wave.ScratchResource[0]); return r }()

// Preset puts the input in a physical register. An i1 in scalar registers is a lane mask, with
// garbage for the lanes that are not active.
func (in *Input) Preset(s *wave.State, presets wave.Presets, register string) {
	if in.Type == dag.I1 && !wave.IsVector(register) {
		mask := ops.Mix(s.Inputs.Seed, uint64(in.Number)) &^ uint64(s.Exec)
		for lane := range s.Exec.Lanes() {
			mask |= in.Bits.Get(lane, 0, 1) << lane
		}
		presets.Set(register, uint32(mask), uint32(mask>>32))
		return
	}
	for i, unit := range wave.Units(register) {
		if i < len(in.Bits) {
			presets[unit] = in.Bits[i]
		}
	}
}

// LooseResult is a value that leaves the graph with no node to take it, as a pasted tree's does.
type LooseResult struct {
	*Value
	Block uint32
	Name  string // "t5:0"
}

func (n *node) keepLooseResults(block uint32) {
	if n.Flags&dag.Escapes == 0 || n.Op <= dag.CopyFromReg {
		return
	}
	for i, t := range n.Types {
		if t.IsValue() {
			from, to := n.result(i), newValue(t)
			n.Loose = append(n.Loose, LooseResult{to, block, fmt.Sprintf("%s:%d", n.f.NodeName(n.id), i)})
			n.block.steps = append(n.block.steps, step{n.id, func() { to.forget(); to.assign(from, n.Exec) }})
		}
	}
}
