package synth

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// operand returns an operand for a program's next node.
func (p *program) operand(t dag.Type) value {
	if p.chance(20) && (t.Elem().Bits() != 16 || p.chip.Generation >= chip.GFX9) {
		return p.shaped(t, 1)
	}
	return p.simple(t)
}

// compute writes an operation that gives a value of type t.
func (p *program) compute(t dag.Type) value {
	switch {
	case p.chance(12):
		return p.op("select", t, p.input(dag.I1), p.operand(t), p.operand(t))
	case t == dag.I1:
		return p.boolean()
	case t == v2i32:
		return p.shapedPair(t, 0)
	case p.chance(20) && !t.IsVector():
		return p.conversion(t)
	case t.IsFloat() && p.chance(25):
		return p.op("fma", t, p.operand(t), p.operand(t), p.operand(t))
	case t.IsFloat():
		return p.op(pick(p.writer, "fadd", "fadd", "fmul", "fmul", "fminnum_ieee", "fmaxnum_ieee"),
			t, p.operand(t), p.operand(t))
	case t == dag.I32 && p.chance(20):
		return p.withCarry()
	case p.chance(20) && !t.IsVector():
		amount := dag.Int(min(t.Bits(), 32))
		return p.op(pick(p.writer, "shl", "srl", "sra"), t, p.operand(t),
			p.op("and", amount, p.simple(amount), number(amount, int64(t.Bits()-1))))
	case t == dag.I32 && p.chance(10):
		return p.op(pick(p.writer, "ctpop", "bitreverse", "bswap"), t, p.operand(t))
	case t == dag.I64:
		return p.op(pick(p.writer, "add", "sub", "and", "or", "xor"), t, p.operand(t), p.operand(t))
	}
	return p.op(pick(p.writer, "add", "add", "sub", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"),
		t, p.operand(t), p.operand(t))
}

func (p *program) boolean() value {
	t := pick(p.writer, p.types...)
	switch {
	case t == dag.I1 || t.IsVector():
		return p.op(pick(p.writer, "and", "or", "xor"), dag.I1, p.input(dag.I1), p.simple(dag.I1))
	case t.IsInt() && p.chance(15):
		return p.op("truncate", dag.I1, p.input(t))
	}
	codes := []string{"eq", "ne", "lt", "le", "gt", "ge", "ult", "ule", "ugt", "uge"}
	if t.IsFloat() {
		codes = []string{"oeq", "one", "olt", "oge", "o", "uo", "ueq", "une", "ule", "ugt"}
	}
	return p.op("setcc", dag.I1, p.operand(t), p.operand(t), p.conditionCode("set"+pick(p.writer, codes...)))
}

func (p *program) conversion(t dag.Type) value {
	switch t {
	case dag.F16:
		return p.op("fp_round", t, p.operand(dag.F32), immediate(dag.I32, 0))
	case dag.F32, dag.F64:
		if t == dag.F64 && p.chance(50) {
			return p.op("fp_extend", t, p.operand(dag.F32))
		}
		return p.op(pick(p.writer, "sint_to_fp", "uint_to_fp"), t, p.operand(pick(p.writer, dag.I32, dag.I32, dag.I1)))
	}
	from := pick(p.writer, p.types...)
	switch {
	case from.Bits() == t.Bits():
		return p.op("freeze", t, p.cast(t, p.input(from)))
	case from.IsVector() || from.IsFloat():
		from = dag.I1
	case from.Bits() > t.Bits():
		return p.op("truncate", t, p.operand(from))
	}
	return p.op(pick(p.writer, "zero_extend", "sign_extend"), t, p.operand(from))
}

// withCarry writes a sum or a difference whose carry is a boolean, or glue to a second one.
func (p *program) withCarry() value {
	operands := []value{p.operand(dag.I32), p.operand(dag.I32)}
	op := pick(p.writer, "add", "sub")
	if p.chance(30) {
		high := []value{p.operand(dag.I32), p.operand(dag.I32)}
		low := p.emit(op+"c", []dag.Type{dag.I32, dag.Glue}, anyDivergent(operands), operands...)
		p.known, high = append(p.known, low[0]), append(high, low[1])
		return p.emit(op+"e", []dag.Type{dag.I32, dag.Glue}, anyDivergent(high), high...)[0]
	}
	if op = "u" + op + "o"; p.chance(50) {
		op, operands = op+"_carry", append(operands, p.input(dag.I1))
	}
	results := p.emit(op, []dag.Type{dag.I32, dag.I1}, anyDivergent(operands), operands...)
	p.known = append(p.known, results[1])
	return results[0]
}

// accessMemory writes a load, a store or an atomic. Addresses lie close together, so that they meet.
func (p *program) accessMemory() {
	t := pick(p.writer, dag.I32, dag.F32, dag.I64, v2i32)
	a := access{space: pick(p.writer, chip.Global, chip.Local, chip.Private), bits: t.Bits(), align: t.Bits() / 8}
	at := p.op("add", dag.I32, p.op("and", dag.I32, p.input(dag.I32), word(24)), word(int64(8*p.IntN(4))))
	switch a.space {
	case chip.Global:
		at = p.op("add", dag.I64, p.read(p.globalBase), p.op("zero_extend", dag.I64, at))
	case chip.Private:
		if len(p.b.Stack) == 0 {
			p.stackSlot(dag.FrameIndex)
		}
		t, a.bits, a.align, at = dag.I32, 32, 4, p.op("add", dag.I32, leaf(dag.FrameIndex, dag.I32, 0), at)
	}
	switch kind := p.IntN(5); {
	case kind < 2:
		a.verb = stores
		p.effect(p.accessing(spec{op: dag.Store}, a), p.operand(t), at)
	case kind < 3 && a.space != chip.Private && t.IsInt() && !t.IsVector():
		a.verb, a.atomic = updates, true
		data := p.operand(t)
		atomic := p.accessing(spec{op: pick(p.writer, dag.AtomicAdd, dag.AtomicUMax, dag.AtomicSwap)}, a)
		p.known = append(p.known, p.add(atomic, []dag.Type{t, dag.Chain}, true, p.chain, at, data)[0])
	default:
		a.verb = loads
		load, divergent := p.accessing(spec{op: dag.Load}, a), at.divergent || a.isPerLane()
		p.known = append(p.known, p.add(load, []dag.Type{t, dag.Chain}, divergent, p.chain, at)[0])
	}
}
