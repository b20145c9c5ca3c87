package mirrun

import (
	"slices"
	"strings"
	"sync"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

var scalarOpcodes = sync.OnceValue(func() map[string]decoder {
	return map[string]decoder{
		"S_UADDO_PSEUDO": carryPseudo("ADD_U"), "S_ADD_CO_PSEUDO": carryPseudo("ADDC_U"),
		"S_USUBO_PSEUDO": carryPseudo("SUB_U"), "S_SUB_CO_PSEUDO": carryPseudo("SUBB_U"),
		"S_CMOV_B32": (*instruction).moveIfSCC, "S_CMOV_B64": (*instruction).moveIfSCC,
		"SI_PC_ADD_REL_OFFSET": func(in *instruction) func() {
			return in.copying(in.def(0), constant(uint64(uint32(in.imm(0)))|uint64(in.imm(1))<<32))
		},
	}
})

// scalarNames gives the operations of the opcodes whose names do not.
var scalarNames = sync.OnceValue(func() map[string]string {
	return map[string]string{
		"ADD_U64_PSEUDO": "ADD_U64", "SUB_U64_PSEUDO": "SUB_U64",
		"MUL_U64_U32_PSEUDO": "MUL_U64_U32", "MUL_I64_I32_PSEUDO": "MUL_I64_I32",
		"MOVK_I32": "SEXT_I32_I16", "ADDK_I32": "ADD_I32", "MULK_I32": "MUL_I32",
		"BFE_U32": "SBFE_U32", "BFE_I32": "SBFE_I32", "BFE_U64": "SBFE_U64", "BFE_I64": "SBFE_I64",
	}
})

// The scalar operations that set SCC, by what they set it to.
var (
	sccIsCarry = []string{
		"ADD", "SUB", "ADDC", "SUBB", "MIN", "MAX", "LSHL1_ADD", "LSHL2_ADD", "LSHL3_ADD", "LSHL4_ADD",
	}
	sccIsAny = []string{
		"AND", "OR", "XOR", "NOT", "NAND", "NOR", "XNOR", "ANDN2", "ORN2", "LSHL", "LSHR", "ASHR",
		"SBFE", "BCNT0", "BCNT1", "ABS", "ABSDIFF", "WQM", "QUADMASK",
	}
)

func (m *Machine) readSCC() bool  { return m.scc.read(0, 1) != 0 }
func (m *Machine) setSCC(on bool) { m.scc.write(0, 32, ops.Bit(on)) }

// operation finds the named operation.
func (in *instruction) operation(name string) *ops.Op {
	op := in.kept.operations[name]
	if op != nil {
		return op
	}
	if op = ops.Lookup(name, &in.Env); op == nil {
		in.refuse(errNoModel)
		return ops.Lookup("MOV_B32", &in.Env)
	}
	in.kept.operations[name] = op
	return op
}

// source returns an operand as an instruction reads it for the type t. A literal has 32 bits:
// the high ones of a double, and otherwise the low ones, extended as the type says.
func (in *instruction) source(i int, t ops.Type) *Operand {
	o := in.use(i)
	if !o.constant || t.Bits < 64 || isInline64(o.value) || in.has("PSEUDO") {
		return o
	}
	if t.IsFloat() {
		return in.newConstant(o.value >> 32 << 32)
	}
	return in.newConstant(uint64(ops.Type{Class: t.Class, Bits: 32}.Int(o.value)))
}

func isInline64(x uint64) bool {
	const inverseTwoPi = 0x3fc45f306dc9c882
	return int64(x) >= -16 && int64(x) <= 64 || x == inverseTwoPi ||
		slices.Contains([]float64{0.5, 1, 2, 4}, ops.F64.Value(x&^ops.F64.SignBit()))
}

func (in *instruction) scalarALU() func() {
	name := strings.TrimPrefix(in.name, "S_")
	if stem, width, found := strings.Cut(name, "_SAVEEXEC"); found {
		return in.saveExec(in.operation(stem + width))
	}
	if renamed, ok := scalarNames()[name]; ok {
		name = renamed
	}
	op := in.operation(name)
	sources := [3]*Operand{zero, zero, zero}
	for i := range op.Arity {
		sources[i] = in.source(i, op.In[i])
	}
	if in.has("ADDK") || in.has("MULK") {
		sources[1] = constant(uint64(int16(in.imm(1))))
	}
	m, result := in.Machine, in.scc
	if op.Out.Bits > 1 {
		result = in.def(0)
	}
	isInteger := !op.Out.IsFloat()
	setsCarry := isInteger && op.Out.Bits == 32 && slices.Contains(sccIsCarry, op.Stem)
	setsAny := isInteger && slices.Contains(sccIsAny, op.Stem)
	return func() {
		op.Carry = m.readSCC()
		x := op.Apply(m.scalar(sources[0], 64), m.scalar(sources[1], 64), m.scalar(sources[2], 64))
		if m.setScalar(result, x); setsCarry {
			m.setSCC(op.Carry)
		} else if setsAny {
			m.setSCC(x != 0)
		}
	}
}

// compareWithField decodes S_CMPK, whose constant has 16 bits.
func (in *instruction) compareWithField() func() {
	op, register := in.operation("CMP_"+strings.TrimPrefix(in.name, "S_CMPK_")), in.use(0)
	field := uint64(ops.Type{Class: op.In[0].Class, Bits: 16}.Int(uint64(in.imm(1))))
	return func() { in.setSCC(op.Apply(register.read(0, 32), field, 0) != 0) }
}

// moveIfSCC decodes S_CMOV.
func (in *instruction) moveIfSCC() func() {
	result := in.def(0)
	source := in.source(0, ops.Type{Bits: result.bits})
	return func() {
		if in.readSCC() {
			in.setScalar(result, source.read(0, 64))
		}
	}
}

func (in *instruction) saveExec(op *ops.Op) func() {
	saved, source := in.def(0), in.use(0)
	return func() {
		lanes := wave.Mask(op.Apply(source.read(0, 64), uint64(in.Exec), 0))
		in.setMask(saved, in.Exec)
		in.setExec(lanes)
		in.setSCC(lanes != 0)
	}
}

// carryPseudo decodes a scalar add whose carries are lane masks. Its expansion takes any bit of
// the incoming mask for a carry, whether or not that lane is active.
func carryPseudo(stem string) decoder {
	return func(in *instruction) func() {
		sum, carryOut, a, b := in.def(0), in.def(1), in.use(0), in.use(1)
		op, carryIn := in.operation(stem+"32"), constant(0)
		if op.CarryIn {
			carryIn = in.use(2)
		}
		return func() {
			op.Carry = in.scalar(carryIn, in.CPU.Lanes) != 0
			in.setScalar(sum, op.Apply(in.scalar(a, 32), in.scalar(b, 32), 0))
			in.setScalar(carryOut, -ops.Bit(op.Carry))
		}
	}
}
