package backend_test

import (
	"math/rand/v2"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// program writes a random function as the selector might: tuples, ties, calls, and nested branches
// and loops of both kinds. What it computes has no meaning.
type program struct {
	*rand.Rand
	u     *unit.Unit
	w     unit.Writer
	block machine.BlockID
	live  []machine.Operand // the registers that dominate the current point
	steps int               // left to write
}

func randomProgram(u *unit.Unit, random *rand.Rand, steps int) {
	p := &program{Rand: random, u: u, steps: steps}
	u.Symbols = []dag.Symbol{{Name: ""}, {Name: "callee"}}
	p.w = u.Write()
	p.w.Begin(u.NewBlock())
	for _, input := range []machine.Operand{isa.VGPR0.Words(1), (isa.VGPR0 + 1).Words(1), (isa.SGPR0 + 8).Words(2)} {
		copied := u.NewWords(u.FileOf(input), input.NumWords())
		p.w.Copy(copied, input)
		p.live = append(p.live, copied)
	}
	p.w.EndHead()
	for p.steps > 0 {
		p.statements(0)
	}
	for _, value := range p.live {
		if p.IntN(2) == 0 {
			p.use(value)
		}
	}
	if u.IsKernel() {
		p.w.Emit(op.S_ENDPGM, machine.Imm(0))
	} else {
		p.w.Emit(op.SI_RETURN, p.pass(isa.VGPR0), p.pass(isa.VGPR0+1))
	}
	p.w.End()
	p.w.Finish()
	for b := range u.Blocks {
		u.Blocks[b].Number = uint32(b)
	}
}

func (p *program) statements(depth int) {
	const maxDepth = 3
	for n := 1 + p.IntN(8); n > 0 && p.steps > 0; n-- {
		p.steps--
		switch choice := p.IntN(24); {
		case choice > 3 || depth == maxDepth:
			p.live = append(p.live, p.operation())
		case choice == 0:
			p.loop(depth + 1)
		default:
			p.branch(depth+1, choice > 1)
		}
	}
}

// pick returns some words of a file, from a live register where it can.
func (p *program) pick(file isa.File, words int) machine.Operand {
	u := p.u
	align := int(u.ISA.Class(u.ISA.ClassFor(file, words*machine.UnitsPerWord)).Align)
	for range 20 {
		value := p.live[p.IntN(len(p.live))]
		if spare := u.WordsOf(value) - words; u.FileOf(value) == file && spare == 0 {
			return value
		} else if u.FileOf(value) == file && spare > 0 {
			return value.Words(p.IntN(spare/align+1)*align, words)
		}
	}
	made := u.NewWords(file, words)
	if words == 1 {
		p.w.Copy(made, machine.Imm(int32(p.IntN(200))))
		return made
	}
	parts := make([]machine.Operand, words)
	for i := range parts {
		parts[i] = p.pick(file, 1)
	}
	p.w.Tuple(made, parts...)
	return made
}

func (p *program) vector(words int) machine.Operand { return p.pick(isa.Vectors, words) }
func (p *program) scalar(words int) machine.Operand { return p.pick(isa.Scalars, words) }

func (p *program) mask() machine.Operand {
	return p.w.Value(op.V_CMP_LT_U32_e64, p.vector(1), p.vector(1))
}

func (p *program) operation() machine.Operand {
	u, w, zero := p.u, &p.w, machine.Imm(0)
	switch p.IntN(14) {
	case 0:
		return w.Value(op.V_CNDMASK_B32_e64, p.vector(1), p.vector(1), p.mask())
	case 1:
		return w.Value(op.V_ADD_U64_PSEUDO, p.vector(2), p.scalar(2))
	case 2:
		return w.Value(op.GLOBAL_LOAD_DWORDX4, p.vector(2), zero)
	case 3:
		return w.Value(op.S_LOAD_DWORDX4_IMM, p.scalar(2), zero)
	case 4:
		return w.Value(op.V_WRITELANE_B32, p.scalar(1), zero, p.vector(1))
	case 5:
		tuple, place := u.NewWords(isa.Vectors, 4), machine.Operand{Kind: machine.SubRegIndex}.Word(p.IntN(4))
		w.Emit(op.INSERT_SUBREG, tuple, p.vector(4), p.vector(1), place)
		return tuple
	case 6:
		return w.Value(op.V_QSAD_PK_U16_U8_e64, p.vector(2), p.vector(1), p.vector(2))
	case 7, 8:
		return w.Value(op.S_ADD_I32, p.scalar(1), p.scalar(1))
	case 9:
		return p.call()
	case 10:
		value := p.live[p.IntN(len(p.live))]
		p.use(value)
		return value
	}
	return w.Value(op.V_XOR_B32_e64, p.scalar(1), p.vector(1))
}

func (p *program) use(value machine.Operand) {
	word := value.Word(p.IntN(p.u.WordsOf(value)))
	p.w.Emit(op.GLOBAL_STORE_DWORD, p.vector(2), p.w.InVGPR(word), machine.Imm(0))
}

// pass copies a live word to a physical register, and returns that as an implicit operand.
func (p *program) pass(r machine.PhysReg) machine.Operand {
	p.w.Copy(r.Words(1), p.live[p.IntN(len(p.live))].Word(0))
	return r.Words(1).As(machine.Implicit)
}

func (p *program) call() machine.Operand {
	const firstPreserved = 40
	if p.u.Limits.VGPRs < firstPreserved+8 {
		return p.vector(2)
	}
	mask, callee := machine.Operand{Kind: machine.RegisterMask}, machine.Operand{Kind: machine.Global, Value: 1}
	returned := isa.VGPR0.Words(1)
	p.w.Emit(op.SI_CALL_ISEL, p.scalar(2), callee, mask, p.pass(isa.VGPR0), p.pass(isa.VGPR0+1),
		returned.As(machine.Implicit|machine.Result))
	result := p.u.NewWords(isa.Vectors, 1)
	p.w.Copy(result, returned)
	return result
}

// leave ends the current block with edges to some others. It branches to the last.
func (p *program) leave(to ...machine.BlockID) (left machine.BlockID) {
	p.w.Emit(op.S_BRANCH, to[len(to)-1].Operand())
	var edges []machine.Edge
	for _, b := range to {
		edges = append(edges, machine.Edge{To: b, Probability: dag.UnknownProbability})
	}
	p.u.SetSuccessors(p.block, edges...)
	p.w.End()
	return p.block
}

func (p *program) enter(b machine.BlockID) {
	p.block = b
	p.w.Begin(b)
}

// shapes returns a few registers for phis. After a divergent branch they are all vectors.
func (p *program) shapes(isDivergent bool) (results []machine.Operand) {
	for range p.IntN(5) {
		file := isa.Vectors
		if !isDivergent && p.IntN(2) == 0 {
			file = isa.Scalars
		}
		results = append(results, p.u.NewWords(file, 1+p.IntN(2)))
	}
	return results
}

func (p *program) inputsFor(results []machine.Operand) (inputs []machine.Operand) {
	for _, result := range results {
		input := p.pick(p.u.FileOf(result), p.u.WordsOf(result))
		if p.IntN(8) == 0 {
			input = p.u.NewWords(p.u.FileOf(result), p.u.WordsOf(result))
			p.w.Emit(op.IMPLICIT_DEF, input)
		}
		inputs = append(inputs, input)
	}
	return inputs
}

// arm writes the blocks from first up to join, and there the phis of the values that skip the arm or come from it.
func (p *program) arm(depth int, first, join machine.BlockID, results, skipping []machine.Operand) {
	before, outer := p.leave(join, first), slices.Clone(p.live)
	p.enter(first)
	p.statements(depth)
	inputs := p.inputsFor(results)
	last := p.leave(join)
	p.enter(join)
	for i, result := range results {
		p.w.Emit(op.PHI, result, skipping[i], before.Operand(), inputs[i], last.Operand())
	}
	p.w.EndHead()
	p.live = append(outer, results...)
}

func (p *program) branchOnSCC(to machine.BlockID) {
	p.w.Emit(op.S_CMP_EQ_U32, p.scalar(1), p.scalar(1)).Flags = machine.FlagIsRead
	p.w.Emit(op.S_CBRANCH_SCC1, to.Operand())
}

func (p *program) branch(depth int, isDivergent bool) {
	first, join := p.u.NewBlock(), p.u.NewBlock()
	results := p.shapes(isDivergent)
	skipping := p.inputsFor(results)
	if !isDivergent {
		p.branchOnSCC(join)
		p.arm(depth, first, join, results, skipping)
		return
	}
	saved := p.w.Value(op.SI_IF, p.mask(), join.Operand())
	p.arm(depth, first, join, results, skipping)
	if p.IntN(2) == 0 {
		first, join, results = p.u.NewBlock(), p.u.NewBlock(), p.shapes(true)
		skipping = p.inputsFor(results)
		saved = p.w.Value(op.SI_ELSE, saved, join.Operand())
		p.arm(depth, first, join, results, skipping)
	}
	p.w.Emit(op.SI_END_CF, saved)
}

func (p *program) loop(depth int) {
	u := p.u
	header, exit := u.NewBlock(), u.NewBlock()
	results := append(p.shapes(false), u.NewMask())
	initial := p.inputsFor(results)
	before := p.leave(header)
	p.enter(header)
	var phis []machine.Instr
	for i, result := range results {
		phis = append(phis, *p.w.Emit(op.PHI, result, initial[i], before.Operand(), result, header.Operand()))
	}
	p.w.EndHead()
	p.live = append(p.live, results...)
	p.statements(depth)

	next, isDivergent := p.inputsFor(results), p.IntN(2) == 0
	finished := &next[len(next)-1]
	if isDivergent {
		*finished = p.w.Value(op.SI_IF_BREAK, p.mask(), results[len(results)-1])
		p.w.Emit(op.SI_LOOP, *finished, header.Operand())
	} else {
		p.branchOnSCC(header)
	}
	latch := p.leave(header, exit)
	for i := range phis {
		copy(u.OperandsOf(&phis[i])[3:], []machine.Operand{next[i], latch.Operand()})
	}
	p.enter(exit)
	if isDivergent {
		p.w.Emit(op.SI_END_CF, *finished)
	}
}
