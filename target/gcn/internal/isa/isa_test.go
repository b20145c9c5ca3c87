package isa_test

import (
	"math"
	"testing"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/isatest"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// eachInstruction visits the real instructions of the sample processors.
func eachInstruction(t *testing.T, visit func(set *isa.Set, opcode machine.Opcode, info *isa.Info)) {
	for _, cpu := range append(chip.Samples(), "gfx950") {
		set := isatest.Set(t, cpu, "")
		for opcode := range op.Count {
			if info := set.Describe(opcode); info.Available && info.Format != isa.Pseudo {
				visit(set, opcode, &info)
			}
		}
	}
}

func TestEveryImmediateHasARange(t *testing.T) {
	eachInstruction(t, func(set *isa.Set, _ machine.Opcode, info *isa.Info) {
		for i := range info.Operands {
			operand := &info.Operands[i]
			if operand.Units == 0 && !info.Is(isa.Branch|isa.Call) && set.Fits(operand, math.MaxInt64) {
				t.Errorf("%s: operand %d of %s takes any number", set.Chip.Name, i, info.Name)
			}
		}
	})
}

func TestRelativesTakeTheSameValues(t *testing.T) {
	size := func(info *isa.Info, slot isa.Slot) int {
		if !info.Has(slot) {
			return isa.Absent
		}
		return int(info.Operands[info.Slot[slot]].Units)
	}
	eachInstruction(t, func(set *isa.Set, _ machine.Opcode, info *isa.Info) {
		sameSize := func(relative machine.Opcode, own, theirs isa.Slot) {
			other := set.Describe(relative)
			if relative != 0 && info.Has(own) && size(&other, theirs) != size(info, own) {
				t.Errorf("%s: %s and %s differ in slot %d", set.Chip.Name, info.Name, other.Name, own)
			}
		}
		sameSize(info.Commuted, isa.Src0, isa.Src1)
		sameSize(info.Commuted, isa.Src1, isa.Src0)
		for _, relative := range []machine.Opcode{info.Short, info.TwoAddress, info.ThreeAddress, info.CompareX} {
			sameSize(relative, isa.Src0, isa.Src0)
			sameSize(relative, isa.Src1, isa.Src1)
		}
		for _, relative := range []machine.Opcode{info.WithOffset, info.WithoutVAddr, info.WithoutSAddr} {
			sameSize(relative, isa.Dst, isa.Dst)
			sameSize(relative, isa.Data, isa.Data)
		}
	})
}

func TestWhereAnOperationIsShort(t *testing.T) {
	for _, test := range []struct {
		cpu         string
		long, short machine.Opcode
	}{
		{"gfx900", op.V_ADD_CO_U32_e64, op.V_ADD_CO_U32_e32},
		{"gfx1030", op.V_ADD_CO_U32_e64, 0},
		{"gfx908", op.V_MUL_LEGACY_F32_e64, op.V_MUL_LEGACY_F32_e32},
		{"gfx90a", op.V_MUL_LEGACY_F32_e64, 0},
		{"gfx900", op.V_CVT_PKRTZ_F16_F32_e64, 0},
		{"gfx1100", op.V_CVT_PKRTZ_F16_F32_e64, op.V_CVT_PKRTZ_F16_F32_e32},
		{"gfx1100", op.V_FMA_F32_e64, 0},
	} {
		if info := isatest.Set(t, test.cpu, "").Describe(test.long); info.Short != test.short {
			t.Errorf("%s: the short form of %s is opcode %d, not %d", test.cpu, info.Name, info.Short, test.short)
		}
	}
}

func TestModifierFieldsAreThoseOfTheRules(t *testing.T) {
	fields := map[string]isa.Field{
		"src0_modifiers": isa.Src0Modifiers, "src1_modifiers": isa.Src1Modifiers, "src2_modifiers": isa.Src2Modifiers,
		"clamp": isa.Clamp, "omod": isa.OMod, "op_sel": isa.OpSel, "op_sel_hi": isa.OpSelHi,
		"neg_lo": isa.NegLo, "neg_hi": isa.NegHi, "cpol": isa.CachePolicy, "swz": isa.Swizzle, "gds": isa.GDS,
	}
	rules := isatest.Set(t, "gfx900", "").Machine.Table
	for _, inst := range rules.Instructions {
		for _, input := range rules.Operands.At(inst.Inputs) {
			if field := fields[input.Name]; isa.Field(input.Packed.Mask()) != field {
				t.Fatalf("the rules pack $%s as %v, and package isa as %v", input.Name, input.Packed, field)
			}
		}
	}
}

func TestConstants(t *testing.T) {
	const inRegister = -1
	for _, test := range []struct {
		kind          isa.ImmKind
		bits          int64
		code, literal int64
	}{
		{isa.ImmB32, 64, 192, 0},
		{isa.ImmB32, 0xfffffff0, 208, 0},
		{isa.ImmB32, -17, isa.LiteralCode, 0xffffffef},
		{isa.ImmB32, 0xc0800000, 247, 0},
		{isa.ImmB32, 0xbe22f983, isa.LiteralCode, 0xbe22f983}, // 1/(2*pi) has no negative
		{isa.ImmF16, 0x3c00, 242, 0},
		{isa.ImmI16, 0x3c00, isa.LiteralCode, 0x3c00},
		{isa.ImmI16, 0xffff, 193, 0},
		{isa.ImmB64, 0x3f800000, isa.LiteralCode, 0x3f800000},
		{isa.ImmB64, 0xfffffff0, isa.LiteralCode, inRegister},
		{isa.ImmF64, 0x3ff0 << 48, 242, 0},
		{isa.ImmF64, 0x4008 << 48, isa.LiteralCode, 0x40080000},
		{isa.ImmF64, 0x4008<<48 | 1, isa.LiteralCode, inRegister},
	} {
		code, literal := int64(isa.ConstantCode(test.kind, test.bits)), int64(0)
		if word, ok := isa.Literal(test.kind, test.bits); code == isa.LiteralCode {
			if literal = int64(word); !ok {
				literal = inRegister
			}
		}
		if code != test.code || literal != test.literal {
			t.Errorf("%#x of kind %d has the code %d and the literal %#x", test.bits, test.kind, code, literal)
		}
	}
}
