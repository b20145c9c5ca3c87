package isa

import (
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// The places in a record's TargetData; see InstSI in base.td and Encoding in encoding.td.
const (
	traitsAt = iota
	operationTraitsAt
	formatAt // that of its operation, so VOP1, VOP2 or VOPC for any form of one that has such a format
	dualAt
	stepAt
	onGFX90AAt
	onGFX942At
	numbersAt   // on gfx9, and then on each later generation
	targetWords = numbersAt + int(chip.GFX12-chip.GFX9) + 1
)

// Describe works out what an opcode is like. That takes a while, so callers keep what they learn.
func (s *Set) Describe(opcode machine.Opcode) Info {
	inst := &s.table.Instructions[opcode]
	info := Info{Name: s.table.NameOf(opcode), Available: s.Machine.Available(opcode), DualX: NoCode, DualY: NoCode}
	info.Format, info.Code = s.encoding(inst)
	info.Reads, info.Writes = s.implicit(inst.Uses), s.implicit(inst.Defs)
	s.describeOperands(&info, inst)
	info.Traits = statedTraits(opcode, s.table.TargetDataOf(inst))
	info.Traits |= derivedTraits(opcode, &info, inst)
	s.widenOperands(&info)
	if inst.Properties&table.UsesBus != 0 {
		info.BusLimit = uint8(s.Chip.BusLimit())
		if inst.Bus != 0 {
			info.BusLimit = inst.Bus
		}
	}
	s.describeDual(&info, inst)
	if opcode < op.Count {
		kin := &op.Kin[opcode]
		info.Short, info.Commuted, info.CompareX = s.usable(kin.Short), s.usable(kin.Commuted), s.usable(kin.CompareX)
		info.TwoAddress, info.ThreeAddress = s.usable(kin.TwoAddress), s.usable(kin.ThreeAddress)
		info.HighHalf, info.WithOffset = kin.HighHalf, s.usable(kin.WithOffset)
		info.WithoutVAddr, info.WithoutSAddr = s.usable(kin.WithoutVAddr), s.usable(kin.WithoutSAddr)
	}
	if info.Has(FetchIdle) {
		info.Short = 0 // 32 bits have no room for the flags of a lane swap
	}
	return info
}

// usable returns the opcode if the processor can encode it, and else 0.
func (s *Set) usable(opcode machine.Opcode) machine.Opcode {
	if opcode == 0 {
		return 0
	}
	if _, code := s.encoding(&s.table.Instructions[opcode]); code != NoCode && s.Machine.Available(opcode) {
		return opcode
	}
	return 0
}

// encoding returns an instruction's format, and its number in that.
func (s *Set) encoding(inst *table.Instruction) (format Format, code int16) {
	data := s.table.TargetDataOf(inst)
	if data.Len() < targetWords {
		return Pseudo, NoCode
	}
	format, code = Format(data.At(formatAt)), int16(s.number(data))
	const onlyVOP3 = 0x100 // a number from here on is that of an operation with no 32-bit form
	if !format.IsShortVector() {
		return format, code
	}
	switch isLong := strings.HasSuffix(s.table.StringOf(inst.Name), "_e64"); {
	case !isLong && code >= onlyVOP3:
		return format, NoCode
	case !isLong:
		return format, code
	case code == NoCode || code >= onlyVOP3 || format == VOPC:
		return VOP3, code
	case format == VOP2:
		return VOP3, code + 0x100
	}
	return VOP3, code + VOP1InVOP3(s.Chip.Generation)
}

// number returns the number that a record states for the processor. There is none before gfx9.
func (s *Set) number(data table.TargetData) int32 {
	switch {
	case s.Chip.Generation < chip.GFX9:
		return NoCode
	case s.isCDNA3 && data.At(onGFX942At) != NoCode:
		return data.At(onGFX942At)
	case s.hasUnifiedFile && data.At(onGFX90AAt) != NoCode:
		return data.At(onGFX90AAt)
	}
	first := data.At(numbersAt + int(s.Chip.Generation-chip.GFX9))
	if first == NoCode {
		return NoCode
	}
	return first + data.At(stepAt)
}

// VOP1InVOP3 returns the VOP3 number of the first VOP1 operation.
func VOP1InVOP3(generation chip.Generation) int16 {
	if generation < chip.GFX10 {
		return 0x140
	}
	return 0x180
}

func (s *Set) describeDual(info *Info, inst *table.Instruction) {
	isPlain := !info.Is(DPP|SDWA) && info.Reads&UsesM0 == 0
	if s.Chip.Generation < chip.GFX11 || !info.Format.IsShortVector() || info.Code == NoCode || !isPlain {
		return
	}
	const onlyY = 16 // the X half has four bits for its number
	if info.DualY = int8(s.table.TargetDataOf(inst).At(dualAt)); info.DualY < onlyY {
		info.DualX = info.DualY
	}
	if info.DualY != NoCode {
		info.Modifiers |= Paired.Mask()
	}
}

func statedTraits(opcode machine.Opcode, data table.TargetData) Traits {
	switch {
	case opcode == op.IMPLICIT_DEF:
		return Meta
	case data.Len() < targetWords:
		return 0
	}
	traits := Traits(data.At(traitsAt) | data.At(operationTraitsAt))
	if Format(data.At(formatAt)) == VOPC {
		traits |= Compare
	}
	return traits
}

func (s *Set) implicit(registers table.Span[table.RegisterID]) (set ImplicitRegisters) {
	for _, id := range s.table.RegisterLists.At(registers) {
		switch s.table.Registers[id].Name {
		case "exec", "exec_lo":
			set |= UsesExec
		case "vcc", "vcc_lo":
			set |= UsesVCC
		case "scc":
			set |= UsesSCC
		case "m0":
			set |= UsesM0
		case "mode":
			set |= UsesMode
		case "flat_scr":
			set |= UsesFlatScratch
		}
	}
	return set
}

func derivedTraits(opcode machine.Opcode, info *Info, inst *table.Instruction) (traits Traits) {
	add := func(trait Traits, has bool) {
		if has {
			traits |= trait
		}
	}
	is := func(property table.Properties) bool { return inst.Properties&property != 0 }
	format := info.Format
	add(SALU, format >= SOP1 && format <= SOPP || format == Pseudo && is(table.ScalarUnit) && !is(table.UsesBus))
	add(VALU, format >= VOP1 && format <= MAI || format == Pseudo && (is(table.UsesBus) || info.Has(DPPControl)))
	add(DPP|Convergent, info.Has(DPPControl))
	add(Convergent, info.Is(Matrix))
	add(Halves, strings.Contains(info.Name, "_t16") || strings.Contains(info.Name, "_fake16"))
	add(SDWA, format.IsShortVector() && info.Has(PartSelect))
	add(MayLoad, is(table.MayLoad))
	add(MayStore, is(table.MayStore))
	add(Atomic, format >= DS && is(table.MayLoad) && is(table.MayStore) && info.Has(Data))
	add(SideEffects, is(table.SideEffects))
	add(Terminator, is(table.Terminator))
	add(Call, is(table.Call))
	add(Unencoded, format == Pseudo)
	add(Macro, format == Pseudo && opcode > op.INSERT_SUBREG)
	add(Tied, slices.ContainsFunc(info.Operands, func(o OperandInfo) bool { return o.TiedTo != Absent }))
	return traits
}

func (s *Set) describeOperands(info *Info, inst *table.Instruction) {
	for slot := range info.Slot {
		info.Slot[slot] = Absent
	}
	info.Operands = make([]OperandInfo, 0, inst.Results.Len()+inst.Inputs.Len())
	for _, result := range s.table.Operands.At(inst.Results) {
		s.addOperand(info, result, true)
	}
	info.Results = uint8(len(info.Operands))
	for _, input := range s.table.Operands.At(inst.Inputs) {
		s.addOperand(info, input, false)
	}
	info.Stored = uint8(len(info.Operands))
	if info.Results > 0 {
		info.Slot[Dst] = 0
	}
}

// widenOperands adds the kinds of register that an operand takes and that selection does not use.
func (s *Set) widenOperands(info *Info) {
	switch {
	case info.Format == MAI && info.Has(CBSZ):
		info.allowAccumulators(Src0, Src1)
	case info.Format >= DS && s.hasUnifiedFile && info.movesOneTuple():
		info.allowAccumulators(Dst, Data)
	case info.Format == MAI && info.Operands[0].Takes == TakesAGPR && s.hasUnifiedFile,
		info.Format == VOP2 && info.Has(Imm) && s.Chip.BusLimit() > 1: // beside its literal
		src0 := &info.Operands[info.Slot[Src0]]
		src0.Takes, src0.Scalar = src0.Takes|TakesSGPR, s.ClassFor(Scalars, machine.UnitsPerWord)
	}
}

// movesOneTuple reports whether a memory instruction is a plain load or store of whole registers.
func (i *Info) movesOneTuple() bool {
	return i.Is(MayLoad) != i.Is(MayStore) && !i.Has(Data1) && !i.Is(Tied)
}

func (i *Info) allowAccumulators(slots ...Slot) {
	for _, slot := range slots {
		if i.Has(slot) {
			i.Operands[i.Slot[slot]].Takes |= TakesAGPR
		}
	}
}

func (s *Set) addOperand(info *Info, declared table.Operand, isResult bool) {
	kind := &s.table.OperandTypes[declared.Type]
	if kind.Implicit != 0 {
		return
	}
	if declared.Packed.Width != 0 {
		info.Modifiers |= machine.Modifiers(declared.Packed.Mask())
		return
	}
	if slot, ok := slotNamed(declared.Name); ok && (!isResult || slot == SDst) && !info.Has(slot) {
		info.Slot[slot] = int8(len(info.Operands))
	}
	o := OperandInfo{
		Imm:          kind.Imm,
		Scalar:       s.Machine.Class(kind.Scalar).Actual,
		Vector:       s.Machine.Class(kind.Vector).Actual,
		TiedTo:       int8(declared.TiedTo) - 1,
		EarlyClobber: declared.EarlyClobber,
		field:        declared.Field,
	}
	for _, id := range [...]machine.ClassID{o.Scalar, o.Vector} {
		if id != 0 {
			o.Units = s.classes[id].Units
			o.Takes |= TakesSGPR << s.classes[id].File
		}
	}
	if kind.Imm != 0 {
		o.Takes |= TakesInline
		if s.Machine.Holds(kind.Literal) {
			o.Takes |= TakesLiteral
		}
	}
	info.Operands = append(info.Operands, o)
}
