// Package accumulators keeps a matrix instruction's accumulator in AGPRs all the way from where it
// is made to where it is used.
//
// Selection puts every vector value in VGPRs, and copies it to AGPRs and back around each matrix
// instruction. This pass moves the copies outward: through tuples and phis, so out of loops, and away
// altogether where a load or a store can reach an AGPR.
package accumulators

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

type pass struct {
	u       *unit.Unit
	makers  []*machine.Instr // by register: what defines it
	users   [][]*machine.Instr
	pending []machine.Reg // those in AGPRs whose neighbours have not been looked at
}

// Run changes the file of the registers that are better in AGPRs.
func Run(u *unit.Unit) {
	if !u.HasAGPRs {
		return
	}
	p := pass{u: u}
	for r := machine.Reg(1); int(r) < len(u.Regs); r++ {
		if u.Class(r).File == isa.Accumulators {
			p.pending = append(p.pending, r)
		}
	}
	if len(p.pending) == 0 {
		return
	}
	p.link()
	for len(p.pending) > 0 {
		r := p.pending[len(p.pending)-1]
		p.pending = p.pending[:len(p.pending)-1]
		p.spreadFrom(r)
	}
	p.copyBackWhereNeeded()
}

// link finds each register's maker, and those of its users that only pass it on.
func (p *pass) link() {
	u := p.u
	p.makers, p.users = make([]*machine.Instr, len(u.Regs)), make([][]*machine.Instr, len(u.Regs))
	for b := range u.NumBlocks() {
		for _, instrs := range [...][]machine.Instr{u.Head(b), u.Body(b)} {
			for i := range instrs {
				in := &instrs[i]
				for _, o := range u.OperandsOf(in) {
					if o.Kind == machine.Virtual && o.IsResult() {
						p.makers[o.Reg()] = in
					} else if o.Kind == machine.Virtual && unit.IsGeneric(in.Op) {
						p.users[o.Reg()] = append(p.users[o.Reg()], in)
					}
				}
			}
		}
	}
}

func (p *pass) spreadFrom(r machine.Reg) {
	u := p.u
	if maker := p.makers[r]; maker != nil && unit.IsGeneric(maker.Op) {
		for _, input := range u.OperandsOf(maker)[1:] {
			p.move(input)
		}
	}
	isInVGPRs := func(o machine.Operand) bool { return u.FileOf(o) == isa.Vectors }
	for _, user := range p.users[r] {
		if operands := u.OperandsOf(user); user.Op == op.PHI || !slices.ContainsFunc(operands[1:], isInVGPRs) {
			p.move(operands[0])
		}
	}
}

// move puts a register in AGPRs, if what makes it can write them.
func (p *pass) move(o machine.Operand) {
	u := p.u
	if o.Kind != machine.Virtual || u.FileOf(o) != isa.Vectors || int(o.Size)%machine.UnitsPerWord != 0 {
		return
	}
	r := o.Reg()
	class := u.ISA.ClassFor(isa.Accumulators, int(u.Class(r).Units))
	if u.ISA.Class(class).Units == u.Class(r).Units && p.makers[r] != nil && p.writesAGPRs(p.makers[r]) {
		u.Regs[r].Class = class
		p.pending = append(p.pending, r)
	}
}

func (p *pass) writesAGPRs(in *machine.Instr) bool {
	if unit.IsGeneric(in.Op) {
		isHalf := func(o machine.Operand) bool {
			return o.Size%machine.UnitsPerWord != 0 || o.IsRegister() && p.u.UnitsOf(o) < machine.UnitsPerWord
		}
		// An argument is in a VGPR already, and a single scalar is as well there: it may fill many words.
		operands := p.u.OperandsOf(in)
		source := operands[len(operands)-1]
		staysPut := source.Kind == machine.Physical || p.u.FileOf(source) == isa.Scalars && p.u.WordsOf(operands[0]) == 1
		return !slices.ContainsFunc(operands, isHalf) && !staysPut
	}
	info := p.u.Info(in)
	isTied := func(o isa.OperandInfo) bool { return o.TiedTo != isa.Absent }
	return info.Is(isa.MayLoad) && info.Operands[0].Takes&isa.TakesAGPR != 0 && !info.Has(isa.Data) &&
		!slices.ContainsFunc(info.Operands, isTied)
}

// copyBackWhereNeeded gives each instruction that was selected for VGPRs a copy there. The tidy
// pass takes it away again from those that can read AGPRs.
func (p *pass) copyBackWhereNeeded() {
	u := p.u
	w := u.Write()
	for b := range u.NumBlocks() {
		head, body := w.Begin(b)
		w.Keep(head...)
		w.EndHead()
		for i := range body {
			in, info := &body[i], u.Info(&body[i])
			for at := int(info.Results); at < int(info.Stored); at++ {
				o := u.OperandsOf(in)[at]
				if u.FileOf(o) == isa.Accumulators && u.ISA.Class(info.Operands[at].Vector).File == isa.Vectors {
					copied := u.NewWords(isa.Vectors, u.WordsOf(o))
					w.Copy(copied, o)
					u.OperandsOf(in)[at] = copied
				}
			}
			w.Keep(*in)
		}
		w.End()
	}
	w.Finish()
}
