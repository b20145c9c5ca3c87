package mirrun

import (
	"slices"
	"strings"
	"sync"

	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// modifiers are the bits of a srcN_modifiers operand. The op_sel, op_sel_hi, neg_lo and neg_hi
// operands repeat them for the assembler, and do not reach the encoding.
type modifiers int64

const (
	negate modifiers = 1 << iota
	absolute
	highHalf    // op_sel
	highForHigh // op_sel_hi
	signExtend  // in SDWA

	negateHigh = absolute    // of a packed operand
	highResult = highForHigh // in the first source's modifiers, where the operation is not packed
)

func (m modifiers) has(bit modifiers) bool { return m&bit != 0 }

// apply gives x, of a type with the given sign bit, its abs and neg.
func (m modifiers) apply(x, sign uint64) uint64 {
	return x&^(sign*ops.Bit(m.has(absolute))) ^ sign*ops.Bit(m.has(negate))
}

// input is a source of a vector instruction.
type input struct {
	*Operand
	modifiers
	at, width int
	sign      uint64 // 0 where abs and neg do nothing
	extendTo  int    // the width to which SDWA extends its sign, or 0
}

// getAll is get for a list of lanes.
func (s *input) getAll(to *[ops.BatchSize]uint64, lanes []uint8) {
	s.gather(to, lanes, s.at, s.width)
	if s.extendTo != 0 {
		for i, x := range to[:len(lanes)] {
			to[i] = uint64(intbits.SignExtend(x, s.width)) & intbits.Low(s.extendTo)
		}
	}
	if s.changesSign() {
		for i, x := range to[:len(lanes)] {
			to[i] = s.apply(x, s.sign)
		}
	}
}

func (s *input) changesSign() bool { return s.sign != 0 && s.has(negate|absolute) }

func (s *input) get(lane int) uint64 { return s.apply(s.field(lane, s.at, s.width), s.sign) }

// vectorNames gives the operations of the opcodes whose names do not.
var vectorNames = sync.OnceValue(func() map[string]string {
	return map[string]string{
		"ADD_CO_U32": "ADD_U32", "SUB_CO_U32": "SUB_U32", "SUBREV_CO_U32": "SUBREV_U32",
		"ADD_NC_U16": "ADD_U16", "SUB_NC_U16": "SUB_U16",
		"ADD_U64_PSEUDO": "ADD_U64", "SUB_U64_PSEUDO": "SUB_U64", "CNDMASK_B64_PSEUDO": "CNDMASK_B64",
		"CVT_F32_FP8_OP_SEL": "CVT_F32_FP8", "CVT_F32_BF8_OP_SEL": "CVT_F32_BF8",
	}
})

var vectorOpcodes = sync.OnceValue(func() map[string]decoder {
	return map[string]decoder{
		"V_FMA_MIX_F32": mix("FMA_F32"), "V_FMA_MIXLO_F16": mix("FMA_F32"),
		"V_FMA_MIXHI_F16": mix("FMA_F32"), "V_FMA_MIX_F16": mix("FMA_F32"),
		"V_MAD_MIX_F32": mix("MAD_F32"), "V_MAD_MIXLO_F16": mix("MAD_F32"), "V_MAD_MIXHI_F16": mix("MAD_F32"),

		"V_CVT_F32_FP8_sdwa":    (*instruction).fromSelectedPart,
		"V_CVT_PK_F32_FP8_sdwa": (*instruction).fromSelectedPart,
		"V_CVT_F32_BF8_sdwa":    (*instruction).fromSelectedPart,
		"V_CVT_PK_F32_BF8_sdwa": (*instruction).fromSelectedPart,

		"V_CVT_PK_FP8_F32": (*instruction).toSmallFloat, "V_CVT_SR_FP8_F32": (*instruction).toSmallFloat,
		"V_CVT_PK_BF8_F32": (*instruction).toSmallFloat, "V_CVT_SR_BF8_F32": (*instruction).toSmallFloat,
	}
})

// hasModifiers tells from the count of operands whether a modifier comes before each source.
func (in *instruction) hasModifiers(op *ops.Op) bool {
	count := len(in.uses) - int(ops.Bit(op.CarryIn && op.Stem != "DIV_FMAS"))
	if op.Arity == 1 && !op.In[0].IsFloat() {
		// The others have at most clamp and omod.
		return count > 1 && (in.has("t16") || in.has("PK") && in.has("fake16") || in.isSubWord)
	}
	return count >= 2*op.Arity
}

// inputs decodes the sources of an operation, and returns the index of the operand after them.
func (in *instruction) inputs(op *ops.Op) (sources [3]input, next int) {
	modified := in.hasModifiers(op)
	for i := range sources {
		s, t := &sources[i], op.In[i]
		if s.Operand = zero; i >= op.Arity {
			continue
		}
		if modified || i == 0 && op.Stem == "CMP_CLASS" && len(in.uses) > 2 {
			s.modifiers = modifiers(in.imm(next))
			next++
		}
		s.Operand, s.width = in.source(next, t), t.Bits
		next++
		if t.Bits <= 16 && s.has(highHalf) && s.bits > 16 {
			s.at = 16
		}
		if t.IsFloat() || op.Stem == "CNDMASK" {
			s.sign = t.SignBit()
		}
	}
	return sources, next
}

// vectorName returns the name of the operation that the opcode applies in each lane, if it is of that kind.
func (f *form) vectorName() string {
	name := strings.TrimPrefix(strings.TrimPrefix(f.name, "V_"), "S_")
	name = strings.Replace(strings.TrimSuffix(name, "_sdwa"), "CMPX_", "CMP_", 1)
	if renamed, ok := vectorNames()[name]; ok {
		name = renamed
	}
	return name
}

func (in *instruction) vectorALU() func() {
	op := in.operation(in.operationName)
	sources, next := in.inputs(op)
	if in.isSubWord {
		return in.subWord(op, sources, next)
	}
	if strings.HasSuffix(in.name, "_OP_SEL") {
		sources[0].at, next = 8*int(in.imm(next)&3), next+1
	}
	return in.lanewise(op, sources, next)
}

// truthTable decodes V_BITOP3, whose table follows its sources.
func (in *instruction) truthTable() func() {
	width, tableAt := 32, 3
	if in.has("B16") {
		width, tableAt = 16, 6
	}
	op := ops.TruthTable(width, uint8(in.imm(tableAt)), &in.Env)
	sources, _ := in.inputs(op)
	return in.lanewise(op, sources, len(in.uses))
}

// destination is the bits of a register that an operation writes.
type destination struct {
	at, width int
	rest      unusedBits
}

// unusedBits says what becomes of the rest of the word. SDWA has the choice, and gives it these numbers.
type unusedBits int64

const (
	zeroed unusedBits = iota
	signExtended
	preserved
)

// vectorOperation is an instruction that applies one operation in each lane. What runInRows always needs
// comes first, so as to share its cache lines.
type vectorOperation struct {
	m                   *Machine
	op                  *ops.Op
	rows                ops.Rows
	made                uint8 // a bit for each source that does not lie ready in rows
	isCompare, setsExec bool
	carryIn, carryOut   *Operand

	sources [3]input
	result  *Operand
	written destination
	omod    int64
}

// lanewise runs an operation in each lane. Its other operands start at next.
func (in *instruction) lanewise(op *ops.Op, sources [3]input, next int) func() {
	v := in.vectorOperation(op, sources, next)
	v.written = in.writtenPart(op, sources[0].modifiers)
	if in.failure != nil || !v.fitsRows() {
		return v.run
	}
	v.useRows()
	return v.runInRows
}

func (in *instruction) vectorOperation(op *ops.Op, sources [3]input, next int) *vectorOperation {
	v := in.kept.vectors.New()
	v.m, v.sources, v.result = in.Machine, sources, in.first
	if v.carryIn, v.carryOut = in.vcc, in.carryOut(op); op.CarryIn && !in.usesVCC && op.Stem != "DIV_FMAS" {
		v.carryIn, next = in.use(next), next+1
	}
	v.op = op.ClampedIf(in.optional(next) != 0)
	v.omod = in.optional(next+1) * int64(ops.Bit(op.Out.IsFloat()))
	v.isCompare, v.setsExec = op.Out.Bits == 1, in.setsExec
	return v
}

func (v *vectorOperation) run() {
	m, op, active := v.m, v.op, v.m.Exec
	if !v.isCompare {
		active = m.writers(v.result, m.Exec)
	}
	b, lanes := &m.Batch, m.LaneList(active)
	b.Len = len(lanes)
	for i := range op.Arity {
		v.sources[i].getAll(&b.In[i], lanes)
	}
	if op.CarryIn {
		incoming := m.mask(v.carryIn)
		for i, lane := range lanes {
			b.Carry[i] = incoming.Has(int(lane))
		}
	}
	if op.ApplyAll(b); !v.isCompare {
		m.modifyResults(op, v.omod)
		v.write(&b.Out, lanes)
	}
	if v.carryOut != nil || v.setsExec {
		v.setMasks(maskOf(b, lanes, v.isCompare))
	}
}

// write stores the results of a batch.
func (v *vectorOperation) write(values *[ops.BatchSize]uint64, lanes []uint8) {
	at, width := v.written.at, v.written.width
	if v.written.rest == preserved {
		v.result.scatter(values, lanes, at, width)
		return
	}
	for i, x := range values[:len(lanes)] {
		if values[i] = x & intbits.Low(width) << at; v.written.rest == signExtended {
			values[i] = uint64(intbits.SignExtend(x, width)) << at
		}
	}
	v.result.scatter(values, lanes, 0, 32)
}

// setMasks writes the lanes in which a compare holds, or those that carry.
func (v *vectorOperation) setMasks(lanes wave.Mask) {
	if v.carryOut != nil {
		v.m.setMask(v.carryOut, lanes)
	}
	if v.setsExec {
		v.m.setExec(lanes)
	}
}

// modifyResults applies the output modifier and the clamp to a batch of floats.
func (m *Machine) modifyResults(op *ops.Op, omod int64) {
	if omod == 0 && (!op.Clamp || !op.Out.IsFloat()) {
		return
	}
	for i, x := range m.Batch.Out[:m.Batch.Len] {
		if omod != 0 {
			x = m.Scale(op.Out, x, omod)
		}
		if op.Clamp {
			x = m.ClampUnit(op.Out, x)
		}
		m.Batch.Out[i] = x
	}
}

// maskOf returns the lanes of a batch in which a compare holds, or else those that carry.
func maskOf(b *ops.Batch, lanes []uint8, isCompare bool) (set wave.Mask) {
	for i, lane := range lanes {
		bit := b.Out[i]
		if !isCompare {
			bit = ops.Bit(b.Carry[i])
		}
		set |= wave.Mask(bit) << (lane % wave.MaxLanes)
	}
	return set
}

// carryOut returns where the lane mask of a compare or a carry goes, or nil.
func (in *instruction) carryOut(op *ops.Op) *Operand {
	switch compares := op.Out.Bits == 1; {
	case in.has("nosdst"):
	case compares && (len(in.defs) > 0 || !in.usesVCC):
		return in.def(0)
	case len(in.defs) > 1:
		return in.def(1)
	case in.usesVCC && (compares || in.has("CO") || op.CarryIn && op.Stem != "CNDMASK"):
		return in.vcc
	}
	return nil
}

// keepsHighHalf lists the gfx9 operations that leave the other half of a 16-bit result's register
// alone although their opcodes have no _gfx9.
var keepsHighHalf = []string{"MIN3", "MAX3", "MED3", "MAC", "BITOP3"}

// writtenPart returns where in its register an operation's result goes. A 16-bit result clears the rest
// of its register only before gfx9, and in those gfx9 instructions that gfx8 had.
func (in *instruction) writtenPart(op *ops.Op, first modifiers) destination {
	if op.Out.Bits == 1 {
		return destination{}
	}
	result := in.def(0)
	at, width := 0, min(result.bits, 64)
	if op.Out.Bits <= 16 && result.IsVector() && !in.clearsHighHalf(op) {
		at, width = 16*int(ops.Bit(first.has(highResult) && result.bits > 16)), 16
	}
	return destination{at, width, preserved}
}

func (in *instruction) clearsHighHalf(op *ops.Op) bool {
	isNew := in.has("gfx9") || slices.Contains(keepsHighHalf, op.Stem) ||
		in.name == "V_ADD_I16" || in.name == "V_SUB_I16"
	return in.CPU.Generation < 9 || in.CPU.Generation == 9 && !isNew
}

// selectedPart returns the bits that an SDWA operand picks: one of four bytes, of two halves, or the word.
func (in *instruction) selectedPart(i int) (at, width int) {
	switch selector := int(in.imm(i) & 7); {
	case selector < 4:
		return 8 * selector, 8
	case selector < 6:
		return 16 * (selector - 4), 16
	}
	return 0, 32
}

// subWord decodes SDWA. Its last operands pick a part of the result, say what becomes of the rest, and
// pick a part of each source.
func (in *instruction) subWord(op *ops.Op, sources [3]input, next int) func() {
	end := len(in.uses) - min(op.Arity, 2)
	for i := range min(op.Arity, 2) {
		s := &sources[i]
		at, width := in.selectedPart(end + i)
		if s.at, s.width = at, min(width, s.width); s.has(signExtend) {
			s.extendTo = op.In[i].Bits
		}
	}
	var written destination
	if op.Out.Bits > 1 {
		end -= 2
		in.def(0) // it must have one
		written.rest = unusedBits(in.imm(end + 1))
		written.at, written.width = in.selectedPart(end)
	}
	plain := *in
	plain.uses = in.uses[:max(end, 0)]
	v := plain.vectorOperation(op, sources, next)
	v.written = written
	in.refuse(plain.failure)
	return v.run
}
