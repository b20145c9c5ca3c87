package dagrun

import (
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// registerNamed returns a physical register. The checker has made sure that it exists.
func (p *Program) registerNamed(name string) machine.Operand {
	name = strings.Replace(strings.Trim(name, `"`), "flat_scratch", "flat_scr", 1)
	register, ok := p.CPU.Names.Register(p.frame.Settle(name))
	if !ok || register.PhysReg() == isa.Null {
		return isa.Null.Words(1)
	}
	return register
}

// physicalAt returns the physical register that an operand names.
func (n *node) physicalAt(operand int) machine.Operand {
	leaf := n.operand(operand)
	register := dag.Reg(leaf.Bits())
	if leaf.Op == dag.Metadata {
		register = ^register // read_register and write_register name theirs by a string
	}
	return n.registerNamed(n.f.PhysicalName(register))
}

// physical returns the storage of a physical register.
func (p *Program) physical(register machine.Operand, t dag.Type) *Value {
	return &Value{Type: t, Bits: p.file.Register(register), Undefined: p.shadow.Register(register)}
}

// loadPhysical gives each physical register its preset, or makes one up.
func (p *Program) loadPhysical(presets *wave.Presets) {
	const firstKey = 1 << 40 // past those of the inputs
	for _, r := range p.file.Named {
		if presets.Get(r) == nil {
			if row := presets.Edit(r); r != isa.Null {
				p.State.Inputs.Fill(wave.Bits{row}, firstKey+uint64(r), dag.I32, !isa.IsScalar(r), p.Exec)
			}
		}
		*p.file.Word(r), *p.shadow.Word(r) = *presets.Get(r), wave.Row{}
	}
}

func isExec(register machine.Operand) bool {
	return register.PhysReg() == isa.Exec || register.PhysReg() == isa.Exec+1
}

func (n *node) copyFromRegister() func() {
	if r, ok := n.copiedRegister(n.Node); ok { // it is read as another type of its size
		from := n.registers[r].Value
		return func() { n.assign(n.out, from, n.focus) }
	}
	register := n.physicalAt(0)
	if isExec(register) {
		shift := 32 * (register.PhysReg() - isa.Exec)
		return func() { n.out.broadcast(field{bits: uint64(n.Exec) >> shift}) }
	}
	from := n.physical(register, n.in[0].Type)
	return func() { n.assign(n.out, from, n.focus) }
}

func (n *node) copyToRegister() func() {
	from := n.in[1]
	if r, ok := n.copiedRegister(n.Node); ok {
		to := n.registers[r]
		return func() {
			if to.isOut {
				to.forget() // a scalar register keeps nothing for the lanes that have left a loop
			}
			n.assign(to.Value, from, n.Exec)
		}
	}
	register := n.physicalAt(0)
	to := n.physical(register, n.in[0].Type)
	n.copiedTo = append(n.copiedTo, register)
	return func() {
		if isExec(register) {
			n.Misbehaved |= n.Exec // the graph does not say which nodes run under the new mask
		}
		if to.forget(); isa.IsScalar(register.PhysReg()) {
			for lane := range n.Exec.Lanes() {
				to.move(lane, 0, from, n.Exec.First(), 0, from.width())
			}
		} else if n.Exec != 0 {
			n.moveAll(to, 0, from, 0, from.width())
		}
		n.markWritten(register)
	}
}

// Writes reports whether a node copies to any word of a physical register.
func (p *Program) Writes(register machine.Operand) bool {
	return slices.ContainsFunc(p.copiedTo, register.Overlaps)
}

func (p *Program) markWritten(register machine.Operand) {
	if !slices.Contains(p.pending, register) {
		p.pending = append(p.pending, register)
	}
}

// releaseM0 says that M0 is no longer an output of the function.
func (p *Program) releaseM0() {
	p.pending = slices.DeleteFunc(p.pending, func(o machine.Operand) bool { return o.PhysReg() == isa.M0 })
}

// setRegister writes a function of the first operand, which must be uniform, to a scalar register.
func (n *node) setRegister(register machine.Operand, convert func(field) field) func() {
	to := n.physical(register, dag.I32)
	return func() {
		to.broadcast(convert(n.in[0].uniform(n.Exec)))
		n.markWritten(register)
	}
}

func (n *node) setM0() func() {
	return n.setRegister(isa.M0.Words(1), func(x field) field { return x })
}

func (p *Program) stackPointer() machine.Operand {
	_, name := p.frame.StackRegisters()
	return p.registerNamed(name)
}

func (n *node) restoreStack() func() {
	// The register counts bytes for all the lanes, so its low bits mean nothing.
	lanes := uint64(n.CPU.Lanes)
	return n.setRegister(n.stackPointer(), func(x field) field {
		return field{x.bits * lanes, x.undefined*lanes | (lanes - 1)}
	})
}

// PhysicalOutput is a word of a physical register that was written, and that no call or return took.
type PhysicalOutput struct {
	Register machine.PhysReg
	wave.Observed
}

// PhysicalOutputs returns those of the latest run.
func (p *Program) PhysicalOutputs() (outputs []PhysicalOutput) {
	for _, w := range p.wordsIn(p.pending) {
		value := wave.Observed{Name: w.name, Word: *p.file.Word(w.register), Undefined: *p.shadow.Word(w.register)}
		outputs = append(outputs, PhysicalOutput{w.register, value})
	}
	return outputs
}

// namedWord is a 32-bit physical register with its name.
type namedWord struct {
	register machine.PhysReg
	name     string
}

func (p *Program) wordsIn(registers []machine.Operand) (words []namedWord) {
	for _, o := range registers {
		for r := o.PhysReg(); r < o.PhysReg()+machine.PhysReg(o.NumWords()); r++ {
			words = append(words, namedWord{r, p.CPU.RegisterName(r)})
		}
	}
	return words
}

func (p *Program) observe(name string, v *Value, word int) {
	value := p.Observe(name)
	value.Word, value.Undefined = *v.Bits[word], *v.Undefined[word]
}

// transfer compiles a call or a return, whose event holds the registers that it names.
func transfer(kind string) compiler {
	callees := int(ops.Bit(kind != wave.ReturnEvent))
	return always(callees, func(n *node) func() {
		var registers []machine.Operand
		for i := range n.operands {
			if leaf := n.operand(i); leaf.Op == dag.Register && !dag.Reg(leaf.Bits()).IsVirtual() {
				registers = append(registers, n.physicalAt(i))
			}
		}
		words := n.wordsIn(registers)
		if kind == wave.CallEvent && n.Final {
			words = append(words, namedWord{n.stackPointer().PhysReg(), wave.StackPointerName})
		}
		values := make([]*Value, len(words))
		for i, w := range words {
			values[i] = n.physical(w.register.Words(1), dag.I32)
		}
		return func() {
			for i, w := range words {
				n.observe(w.name, values[i], 0)
			}
			for _, callee := range n.in[:callees] {
				for word := range min(len(callee.Bits), len(wave.CalleeNames)) {
					n.observe(wave.CalleeNames[word], callee, word)
				}
			}
			n.pending = n.pending[:0]
			if n.record(kind); kind == wave.CallEvent {
				n.returnFromCall()
			} else {
				n.exit()
			}
		}
	})
}

// returnFromCall gives a result to every register but those that no callee changes. The function reads
// only those that hold one.
func (p *Program) returnFromCall() {
	resource, _ := p.frame.StackRegisters()
	descriptor := p.registerNamed(resource)
	for _, r := range p.file.Named {
		isDescriptor := !p.CPU.FlatScratch && uint(r-descriptor.PhysReg()) < uint(descriptor.NumWords())
		if !isDescriptor && !p.CPU.SurvivesCall("csr_amdgpu_noregs", r) {
			p.ReturnFromCall(r, p.file.Word(r))
			*p.shadow.Word(r) = wave.Row{}
		}
	}
}
