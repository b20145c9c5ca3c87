package expand

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// region is the arm of a divergent branch.
type region struct {
	skipped machine.Operand // the result of its SI_IF: the lanes that did not enter
	entry   machine.Operand // the lanes that were active at the branch
}

func (p *Pass) branchIf(skipped, condition, target machine.Operand) {
	wave := p.u.Wave
	entry := p.w.Value(wave.AndSaveExec, condition)
	p.w.Last().Flags = machine.ClosesBlock
	// This is dead unless an else follows, since the join can simply go back to entry.
	p.w.Emit(wave.Xor, skipped, wave.Exec, entry)
	p.w.Emit(op.S_CBRANCH_EXECZ, target)
	p.regions[target.Block()] = region{skipped: skipped.As(machine.Input), entry: entry}
}

func (p *Pass) endRegion(saved machine.Operand) {
	wave := p.u.Wave
	if int(p.block) < len(p.regions) && p.regions[p.block].skipped == p.origin(saved) {
		p.w.Emit(wave.Move, wave.Exec, p.regions[p.block].entry)
		return
	}
	p.w.Emit(wave.Or, wave.Exec, wave.Exec, saved)
}

// origin looks through the copies that the current block has so far.
func (p *Pass) origin(o machine.Operand) machine.Operand {
	for _, in := range slices.Backward(p.w.Written()) {
		if operands := p.u.OperandsOf(&in); in.Op == op.COPY && operands[0].As(machine.Input) == o {
			o = operands[1]
		}
	}
	return o
}

// openBlock writes the instructions that bring lanes back at the start of a block, with the scalar
// ones that come before them, and returns the rest of the body.
func (p *Pass) openBlock(body []machine.Instr) []machine.Instr {
	opening := 0
	for i := range body {
		in := &body[i]
		if in.Op == op.SI_END_CF {
			opening = i + 1
		} else if in.Op != op.COPY && in.Op != p.u.Wave.Move || p.u.NeedsLanes(in, p.u.Info(in)) {
			break
		}
	}
	for i := range body[:opening] {
		if in := &body[i]; in.Op != op.SI_END_CF {
			p.expandOne(in)
			continue
		}
		p.w.Node = body[i].Node
		p.endRegion(p.u.OperandsOf(&body[i])[0])
		p.w.Last().Flags = machine.OpensBlock
	}
	p.openElse(body[opening:])
	return body[opening:]
}

// openElse brings back both arms' lanes at the start of a block that ends in SI_ELSE.
func (p *Pass) openElse(body []machine.Instr) {
	end := p.u.FirstTerminator(body)
	if end == len(body) || body[end].Op != op.SI_ELSE {
		return
	}
	waiting := p.u.OperandsOf(&body[end])[1]
	for _, in := range slices.Backward(body[:end]) {
		operands := p.u.OperandsOf(&in)
		if len(operands) == 0 || !operands[0].IsResult() || operands[0].As(machine.Input) != waiting {
			continue
		}
		if in.Op != op.COPY {
			p.u.Fail(&body[end], "the mask of an else must come from its if, and not be computed in the same block")
			return
		}
		waiting = operands[1]
	}
	p.w.Node = body[end].Node
	p.firstArm = p.w.Value(p.u.Wave.OrSaveExec, waiting)
	p.w.Last().Flags = machine.OpensBlock
}

func (p *Pass) branchElse(skipped, target machine.Operand) {
	wave := p.u.Wave
	p.w.Emit(wave.Xor, wave.Exec, wave.Exec, p.firstArm).Flags = machine.ClosesBlock
	p.w.Copy(skipped, p.firstArm)
	p.w.Emit(op.S_CBRANCH_EXECZ, target)
}

func (p *Pass) repeatWithout(finished, header machine.Operand) {
	wave := p.u.Wave
	p.w.Emit(wave.AndNot, wave.Exec, wave.Exec, finished).Flags = machine.ClosesBlock
	p.w.Emit(op.S_CBRANCH_EXECNZ, header)
}
