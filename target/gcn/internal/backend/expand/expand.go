// Package expand replaces the pseudo-instructions of selected code with real ones, on virtual registers.
//
// It writes each in its plainest form, with constants and scalars copied to the registers that are
// always legal, and leaves it to the tidy pass to fold them back. The few pseudo-instructions that
// need physical registers stay for the moves and frame passes.
package expand

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/borrow"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/frame"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// Pass keeps the pass's memory between functions.
type Pass struct {
	u *unit.Unit
	w unit.Writer

	block     machine.BlockID   // the one being written
	order     []machine.BlockID // the blocks written so far
	lastPiece []machine.BlockID // by old block: the new one that has its end, or 0
	sccIsLive bool              // followed only if the function has stack objects

	regions   []region        // by the block at which one ends
	firstArm  machine.Operand // in a block that ends in SI_ELSE, the lanes that have run the other arm
	laneFrame machine.Operand // the frame's address as a lane's pointer; set if the function has objects
	realigned map[*dag.StackObject]origin
}

// Run expands the pseudo-instructions.
func (p *Pass) Run(u *unit.Unit) {
	p.u = u
	frame.LayOut(u)
	oldBlocks := u.NumBlocks()
	p.order = p.order[:0]
	arena := u.Arena()
	p.lastPiece = borrow.Zeros[machine.BlockID](arena, len(u.Blocks))
	p.regions = borrow.Zeros[region](arena, len(u.Blocks))
	p.w = u.Write()
	for b := range oldBlocks {
		p.expandBlock(b)
	}
	p.w.Finish()
	if u.NumBlocks() > oldBlocks {
		p.renamePhiSources()
		u.Reorder(p.order)
		u.AnalyzeFlow()
	}
}

func (p *Pass) expandBlock(b machine.BlockID) {
	head, body := p.begin(b)
	p.w.Keep(head...)
	p.w.EndHead()
	p.sccIsLive = false
	if b == 0 {
		p.findLaneFrame()
		p.realignObjects()
	}
	body = p.openBlock(body)
	for body = p.keepPlain(body); len(body) > 0; body = p.keepPlain(body[1:]) {
		p.expandOne(&body[0])
	}
	p.w.End()
	if p.block != b {
		p.lastPiece[b] = p.block
	}
}

// keepPlain keeps the instructions before the first that may need work, and returns the rest.
func (p *Pass) keepPlain(instrs []machine.Instr) []machine.Instr {
	if len(p.u.Stack) > 0 { // any may name a stack object
		return instrs
	}
	needWork := isa.Macro | isa.Terminator | isa.Call
	if len(p.u.LDS) > 0 { // a move may name a variable there
		needWork |= isa.SALU
	}
	return p.w.KeepUntil(needWork, instrs)
}

func (p *Pass) expandOne(in *machine.Instr) {
	p.w.Node = in.Node
	if len(p.u.Stack) > 0 {
		p.resolveStackObjects(in)
	}
	info := p.u.Info(in)
	if info.Format != isa.Pseudo && in.Op != op.S_MOV_B32 && !info.Is(isa.Terminator|isa.Call) {
		p.w.Keep(*in)
	} else {
		p.expand(in, info)
	}
	if info.Writes&isa.UsesSCC != 0 {
		p.sccIsLive = in.Flags&machine.FlagIsRead != 0
	}
}

func (p *Pass) expand(in *machine.Instr, info *isa.Info) {
	operands := p.u.OperandsOf(in)
	switch in.Op {
	case op.COPY, op.REG_SEQUENCE, op.INSERT_SUBREG, op.IMPLICIT_DEF, op.S_MOV_B64_IMM_PSEUDO, op.V_MOV_B64_PSEUDO,
		op.SI_PC_ADD_REL_OFFSET, op.S_GETPC_B64_pseudo, op.SI_RETURN, op.ATOMIC_FENCE:
		p.w.Keep(*in)
	case op.ADJCALLSTACKUP, op.ADJCALLSTACKDOWN, op.LIFETIME_START, op.LIFETIME_END, op.FAKE_USE,
		op.SI_MASKED_UNREACHABLE:
	case op.S_INVERSE_BALLOT_U32, op.S_INVERSE_BALLOT_U64, op.SOFT_WQM_S32, op.SOFT_WQM_S64, op.SOFT_WQM_S96,
		op.SOFT_WQM_S128, op.SOFT_WQM_S256, op.SOFT_WQM_S512, op.SOFT_WQM_V32, op.SOFT_WQM_V64, op.SOFT_WQM_V96,
		op.SOFT_WQM_V128, op.SOFT_WQM_V256, op.SOFT_WQM_V512:
		p.w.Copy(operands[0], operands[1])

	case op.SI_IF:
		p.branchIf(operands[0], operands[1], operands[2])
	case op.SI_ELSE:
		p.branchElse(operands[0], operands[2])
	case op.SI_IF_BREAK:
		p.w.Emit(p.u.Wave.Or, operands[0], p.w.Value(p.u.Wave.And, operands[1], p.u.Wave.Exec), operands[2])
	case op.SI_LOOP:
		p.repeatWithout(operands[0], operands[1])
	case op.SI_END_CF:
		p.endRegion(operands[0])
	case op.S_XOR_B32_term, op.S_XOR_B64_term:
		p.w.Emit(p.u.Wave.Xor, operands...).Flags = machine.ClosesBlock
	case op.SI_WATERFALL_LOOP:
		p.w.Emit(op.S_CBRANCH_EXECNZ, operands[0])
	case op.SI_BR_UNDEF:
		p.w.Emit(op.S_CBRANCH_EXECZ, operands[0])

	case op.SI_CALL_ISEL:
		p.call(in)
	case op.SI_TCRETURN, op.SI_TCRETURN_GFX:
		p.tailCall(in)

	case op.S_ADD_U64_PSEUDO:
		p.scalarPair(op.S_ADD_U32, op.S_ADDC_U32, operands)
	case op.S_SUB_U64_PSEUDO:
		p.scalarPair(op.S_SUB_U32, op.S_SUBB_U32, operands)
	case op.V_ADD_U64_PSEUDO:
		p.addPairs(operands)
	case op.V_SUB_U64_PSEUDO:
		p.vectorPair(op.V_SUB_CO_U32_e64, op.V_SUBB_U32_e64, operands)
	case op.V_MOV_B64_DPP_PSEUDO:
		p.wordByWord(op.V_MOV_B32_dpp, operands)

	case op.S_MOV_B32:
		p.resolveLDS(in)
	case op.GET_GROUPSTATICSIZE:
		p.w.Emit(op.S_MOV_B32, operands[0], machine.Imm(int32(p.u.LDSBytes)))
	case op.GET_SHADERCYCLESHILO:
		p.readCycles(operands[0])
	case op.ENDPGM_TRAP, op.SIMULATED_TRAP:
		p.trap(in.Op)
	default:
		p.expandFamily(in, info)
	}
}

// expandFamily handles the pseudo-instructions that come in many sizes, and refuses those that only
// graphics code has.
func (p *Pass) expandFamily(in *machine.Instr, info *isa.Info) {
	if info.Format != isa.Pseudo || info.Is(isa.Meta) {
		p.w.Keep(*in)
		return
	}
	if reduction, ok := reductions[in.Op]; ok {
		p.reduce(reduction, p.u.OperandsOf(in))
	} else if convert, ok := roundedConversions[in.Op]; ok {
		p.convertRounded(convert, in)
	} else if info.Has(isa.Index) {
		p.index(in, info)
	} else if info.Name == "V_CNDMASK_B64_PSEUDO" { // only users' rules have it
		p.wordByWord(op.V_CNDMASK_B32_e64, p.u.OperandsOf(in))
	} else {
		p.u.Fail(in, "compile does not support %s; select --emit mir passes it to llc", info.Name)
	}
}

func (p *Pass) begin(b machine.BlockID) (head, body []machine.Instr) {
	p.block, p.order = b, append(p.order, b)
	return p.w.Begin(b)
}

// split adds a block for the rest of the current one, which gives it its successors.
func (p *Pass) split() (rest machine.BlockID) {
	rest = p.u.NewBlock()
	p.u.Blocks[rest].Successors = p.u.Blocks[p.block].Successors
	return rest
}

// goOn ends the current block with two successors, which may be the same, and begins the first.
func (p *Pass) goOn(next, other machine.BlockID) {
	edges := []machine.Edge{
		{To: next, Probability: dag.UnknownProbability},
		{To: other, Probability: dag.UnknownProbability},
	}
	if other == next {
		edges = edges[:1]
	}
	p.u.SetSuccessors(p.block, edges...)
	p.w.End()
	p.begin(next)
}

// renamePhiSources makes the old phis name the pieces that now end their predecessors.
func (p *Pass) renamePhiSources() {
	for b := range machine.BlockID(len(p.lastPiece)) {
		head := p.u.Head(b)
		for i := range head {
			operands := p.u.OperandsOf(&head[i])
			for j, o := range operands {
				if o.Kind == machine.BlockRef && p.lastPiece[o.Block()] != 0 {
					operands[j] = p.lastPiece[o.Block()].Operand()
				}
			}
		}
	}
}
