// Package wholewave computes in every lane the values that llvm.amdgcn.strict.wwm asks for.
//
// Each instruction that such a value depends on gets a twin, which runs with all lanes active and
// writes a register of its own. Ordinary code goes on reading the original, so it never sees a lane
// overwritten while it was inactive.
package wholewave

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// need says for which lanes a value or an instruction is wanted.
type need uint8

const (
	activeLanes need = 1 << iota
	allLanes
)

type value struct {
	need need
	twin machine.Reg
	// isSpread says that its inactive lanes were given values by V_SET_INACTIVE_B32.
	isSpread bool
}

type pass struct {
	u      *unit.Unit
	w      unit.Writer
	values []value
	needs  []need          // by instruction
	active machine.Operand // while all lanes are on, the ones that were; else the zero Operand
}

// Run expands the whole-wave pseudo-instructions. Few functions have any, so it keeps no memory.
func Run(u *unit.Unit) {
	isWholeWave := func(in machine.Instr) bool { return in.Op == op.V_SET_INACTIVE_B32 || isRequest(&in) }
	if !slices.ContainsFunc(u.Instrs, isWholeWave) {
		return
	}
	p := pass{u: u, values: make([]value, len(u.Regs)), needs: make([]need, len(u.Instrs))}
	for b := range u.NumBlocks() {
		for _, in := range u.Body(b) {
			p.followSpread(&in)
		}
	}
	p.findNeeds()
	p.w = u.Write()
	for b := range u.NumBlocks() {
		first := u.Blocks[b].Body.Start
		head, body := p.w.Begin(b)
		p.w.Keep(head...)
		p.w.EndHead()
		for i := range body {
			p.write(&body[i], p.needs[int(first)+i])
		}
		p.narrow()
		p.w.End()
	}
	p.w.Finish()
	p.refuseSpreadPhis()
}

// isRequest reports whether an instruction is STRICT_WWM, whose sizes are numbered in a row.
func isRequest(in *machine.Instr) bool {
	return in.Op >= op.STRICT_WWM_S32 && in.Op <= op.STRICT_WWM_V512
}

// findNeeds goes backward from the requests. It stops at phis and at what must not be done twice,
// whose results have no meaning in inactive lanes.
func (p *pass) findNeeds() {
	u := p.u
	for b := range u.NumBlocks() {
		for _, phi := range u.Head(b) {
			p.want(u.OperandsOf(&phi), activeLanes)
		}
	}
	for b := u.NumBlocks() - 1; b >= 0; b-- {
		var wantedImplicitly isa.ImplicitRegisters
		body := u.Body(b)
		// Each round of such a loop is right only for its own lanes.
		isWaterfall := slices.ContainsFunc(body, func(in machine.Instr) bool { return in.Op == op.SI_WATERFALL_LOOP })
		for i := len(body) - 1; i >= 0; i-- {
			in, info := &body[i], u.Info(&body[i])
			wanted := p.needOf(in, info)
			if written := implicitWrites(u, in, info); written&wantedImplicitly != 0 {
				wantedImplicitly &^= written
				wanted |= allLanes
			}
			if wanted != 0 && (isWaterfall || p.readsBack(in)) {
				wanted = activeLanes
			}
			if wanted&allLanes != 0 {
				wantedImplicitly |= info.Reads & (isa.UsesSCC | isa.UsesVCC)
			}
			p.needs[int(u.Blocks[b].Body.Start)+i] = wanted
			p.wantInputs(in, wanted)
		}
	}
}

// readsBack reports whether an instruction makes a scalar of what only the active lanes are known to hold.
func (p *pass) readsBack(in *machine.Instr) bool {
	operands := p.u.OperandsOf(in)
	return (in.Op == op.V_READFIRSTLANE_B32 || slices.ContainsFunc(operands, unit.IsExec)) &&
		!slices.ContainsFunc(operands, p.isSpread)
}

func implicitWrites(u *unit.Unit, in *machine.Instr, info *isa.Info) isa.ImplicitRegisters {
	if result, _ := u.Result(in); result == u.Wave.VCC.As(machine.Result) {
		return info.Writes | isa.UsesVCC
	}
	return info.Writes
}

func (p *pass) needOf(in *machine.Instr, info *isa.Info) (wanted need) {
	if operands := p.u.OperandsOf(in); isRequest(in) && p.u.IsVector(operands[1]) {
		return activeLanes | p.values[operands[0].Reg()].need // a later request may read all its lanes
	}
	memory := p.u.MemoryOf(in)
	isOrdered := memory != nil && (memory.Flags&dag.Volatile != 0 || memory.Ordering != dag.NotAtomic)
	if info.Is(isa.MayStore|isa.SideEffects|isa.Terminator|isa.Call) || isOrdered || isRequest(in) {
		return activeLanes
	}
	if _, hasResult := p.u.Result(in); !hasResult || in.Flags&machine.FlagIsRead != 0 {
		wanted = activeLanes
	}
	for _, o := range p.u.OperandsOf(in) {
		switch {
		case o.Kind == machine.Virtual && o.IsResult():
			wanted |= p.values[o.Reg()].need
		case o.IsResult():
			wanted |= activeLanes
		case unit.IsExec(o):
			return activeLanes // a ballot means the lanes that the program has
		}
	}
	return wanted
}

func (p *pass) wantInputs(in *machine.Instr, wanted need) {
	switch operands := p.u.OperandsOf(in); {
	case isRequest(in):
		p.want(operands, allLanes)
	case in.Op == op.V_SET_INACTIVE_B32:
		p.want(operands[1:2], activeLanes)
		p.want(operands[2:3], wanted&allLanes)
	default:
		p.want(operands, wanted)
	}
}

func (p *pass) want(operands []machine.Operand, wanted need) {
	for _, o := range operands {
		if o.Kind == machine.Virtual && !o.IsResult() {
			p.values[o.Reg()].need |= wanted
		}
	}
}

func (p *pass) write(in *machine.Instr, wanted need) {
	p.w.Node = in.Node
	if info := p.u.Info(in); wanted == activeLanes|allLanes && info.Reads&info.Writes&isa.UsesSCC != 0 {
		p.writeOnce(in)
		return
	}
	if wanted&activeLanes != 0 {
		p.narrow()
		p.writeOriginal(in)
	}
	if wanted&allLanes != 0 {
		p.widen()
		p.writeTwin(in)
	}
}

// writeOnce lets the twin serve for the original, which would take its carry from it.
func (p *pass) writeOnce(in *machine.Instr) {
	p.writeTwin(in)
	if result, ok := p.u.Result(in); ok {
		p.w.Copy(result, p.twinOf(result).As(machine.Input))
	}
}

func (p *pass) writeOriginal(in *machine.Instr) {
	u := p.u
	switch operands := u.OperandsOf(in); {
	case in.Op == op.V_SET_INACTIVE_B32:
		p.w.Copy(operands[0], operands[1])
	case !isRequest(in):
		p.w.Keep(*in)
	case !u.IsVector(operands[1]):
		p.w.Copy(operands[0], p.twinOf(operands[1]))
	default:
		// These are real moves, since a copy could be left out, and the next twin would then overwrite it.
		words := make([]machine.Operand, u.WordsOf(operands[0]))
		for i := range words {
			words[i] = p.w.Value(op.V_MOV_B32_e32, p.twinOf(operands[1]).Word(i))
		}
		if len(words) == 1 {
			p.w.Copy(operands[0], words[0])
		} else {
			p.w.Tuple(operands[0], words...)
		}
	}
}

func (p *pass) writeTwin(in *machine.Instr) {
	u := p.u
	operands := slices.Clone(u.OperandsOf(in))
	for i, o := range operands {
		if o.Kind == machine.Virtual && o.IsResult() {
			p.values[o.Reg()].twin = u.NewReg(u.Regs[o.Reg()].Class)
		}
		operands[i] = p.twinOf(o)
	}
	switch {
	case in.Op == op.V_SET_INACTIVE_B32:
		inActive, inInactive := p.w.InVGPR(u.OperandsOf(in)[1]), p.w.InVGPR(operands[2])
		p.w.Emit(op.V_CNDMASK_B32_e64, operands[0], inInactive, inActive, p.active)
	case isRequest(in):
		p.w.Copy(operands[0], operands[1])
	default:
		p.w.Keep(*in)
		u.SetOperands(p.w.Last(), operands...)
	}
}

func (p *pass) twinOf(o machine.Operand) machine.Operand {
	if o.Kind == machine.Virtual && p.values[o.Reg()].twin != machine.NoReg {
		o.Value = int32(p.values[o.Reg()].twin)
	}
	return o
}

func (p *pass) widen() {
	if wave := p.u.Wave; !p.active.IsRegister() {
		p.active = p.w.Value(wave.Move, wave.Exec)
		p.w.Emit(wave.Move, wave.Exec, machine.Imm(-1))
		p.u.TurnsAllLanesOn = true
	}
}

func (p *pass) narrow() {
	if wave := p.u.Wave; p.active.IsRegister() {
		p.w.Emit(wave.Move, wave.Exec, p.active)
		p.active = machine.Operand{}
	}
}

func (p *pass) isSpread(o machine.Operand) bool {
	return o.Kind == machine.Virtual && p.values[o.Reg()].isSpread
}

func (p *pass) followSpread(in *machine.Instr) {
	operands := p.u.OperandsOf(in)
	if isRequest(in) || in.Op != op.V_SET_INACTIVE_B32 && !slices.ContainsFunc(operands, p.isSpread) {
		return
	}
	for _, o := range operands {
		if o.Kind == machine.Virtual && o.IsResult() {
			p.values[o.Reg()].isSpread = true
		}
	}
}

// refuseSpreadPhis refuses a value whose inactive lanes would have to pass through a phi, which moves
// only the active ones.
func (p *pass) refuseSpreadPhis() {
	for b := range p.u.NumBlocks() {
		for _, phi := range p.u.Head(b) {
			if operands := p.u.OperandsOf(&phi); slices.ContainsFunc(operands, p.isSpread) {
				p.u.Fail(&phi, "a phi reads a value from llvm.amdgcn.set.inactive: "+
					"end it with llvm.amdgcn.strict.wwm first")
			}
		}
	}
}
