package timing

import (
	"strings"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// Class is a set of the groups of instructions that AMD's guides name in their rules about time.
type Class uint64

// The units. An instruction is in one at most.
const (
	SALU Class = 1 << iota
	VALU
	SMEM
	VMEM // buffer, flat, global and scratch accesses, and cache controls
	DS
	Meta // it takes no bytes and no time

	// Vector instructions.

	PlainVALU // not an MFMA
	Trans
	Dot
	DPP
	Permlane
	ReadLane // v_readlane and v_readfirstlane
	WriteLane
	DivFMAs
	FMA64
	Shift64
	CompareX     // a compare that writes EXEC
	WritesScalar // a vector instruction with a scalar result or a carry
	ReadsMask    // one that takes a bit for each lane from a scalar register
	SelectsHalf  // one whose modifiers can make it write a part of a register
	Packs        // a conversion whose result is a half or a byte, and keeps the rest of its register
	AccRead
	AccWrite
	WMMA
	// An MFMA runs on one of three pipelines.
	XDL
	SGEMM
	DGEMM

	// Scalar instructions.

	GetReg
	SetReg
	SetsDenormals
	MoveRelative
	Message // it is answered through the scalar memory counter
	Wait    // it waits on counters of memory accesses
	Barrier // or a fence
	Jump    // a call, or a return to the caller

	// Memory instructions.

	IntoLDS // a load whose data goes to LDS
	AlwaysGDS
	AddsLaneID // a DS access whose base is in M0
	WideStore  // it sends more than 64 bits of data
	FloatAtomic
	CacheControl

	MFMA   = XDL | SGEMM | DGEMM
	Memory = SMEM | VMEM | DS
)

// byName has the classes that only an opcode's name shows, by how the name starts.
var byName = [...]struct {
	prefix string
	class  Class
}{
	{"V_PERMLANE", Permlane},
	{"V_READLANE", ReadLane},
	{"V_READFIRSTLANE", ReadLane},
	{"V_WRITELANE", WriteLane},
	{"V_DIV_FMAS", DivFMAs | ReadsMask},
	{"V_CNDMASK", ReadsMask},
	{"V_ADDC_U32", ReadsMask},
	{"V_SUBB", ReadsMask},
	{"V_FMA_F64", FMA64},
	{"V_FMAC_F64", FMA64},
	{"V_LSHLREV_B64", Shift64},
	{"V_LSHRREV_B64", Shift64},
	{"V_ASHRREV_I64", Shift64},
	{"V_ACCVGPR_READ", AccRead},
	{"V_ACCVGPR_WRITE", AccWrite},
	{"S_GETREG", GetReg},
	{"S_SETREG", SetReg},
	{"S_DENORM_MODE", SetsDenormals},
	{"S_MOVREL", MoveRelative},
	{"S_SENDMSG", Message},
	{"S_TTRACEDATA", Message},
	{"S_GET_BARRIER_STATE", Message},
	{"S_BARRIER_SIGNAL_ISFIRST", Message},
	{"S_BARRIER", Barrier},
	{"WAVE_BARRIER", Barrier},
	{"ATOMIC_FENCE", Barrier},
	{"S_SETPC", Jump},
	{"DS_GWS", AlwaysGDS},
	{"DS_ORDERED_COUNT", AlwaysGDS},
	{"DS_ADD_GS_REG", AlwaysGDS},
	{"DS_SUB_GS_REG", AlwaysGDS},
	{"DS_READ_ADDTID", AddsLaneID},
	{"DS_WRITE_ADDTID", AddsLaneID},
	{"BUFFER_WB", CacheControl},
	{"BUFFER_INV", CacheControl},
	{"BUFFER_GL", CacheControl},
	{"GLOBAL_WB", CacheControl},
	{"GLOBAL_INV", CacheControl},
}

func classify(info *isa.Info, c *chip.Chip) Class {
	class := unitOf(info)
	for _, row := range &byName {
		if strings.HasPrefix(info.Name, row.prefix) {
			class |= row.class
		}
	}
	switch {
	case class&VALU != 0:
		class |= vectorClasses(info, c)
	case class&VMEM != 0:
		class |= memoryClasses(info)
	}
	waits := strings.HasPrefix(info.Name, "S_WAIT") && strings.HasSuffix(info.Name, "CNT")
	return class | When(waits, Wait) | When(info.Is(isa.Call), Jump)
}

func unitOf(info *isa.Info) Class {
	switch {
	case info.Is(isa.Meta):
		return Meta
	case info.Format == isa.SMEM:
		return SMEM
	case info.Format == isa.DS:
		return DS
	case info.Format.IsVectorMemory():
		return VMEM
	case info.Is(isa.VALU):
		return VALU
	case info.Is(isa.SALU | isa.Call):
		return SALU
	}
	return 0
}

func vectorClasses(info *isa.Info, c *chip.Chip) Class {
	if info.Is(isa.Matrix) && info.Format == isa.MAI {
		return matrixPipeline(info.Name, c)
	}
	writesScalar := info.Writes&(isa.UsesVCC|isa.UsesExec) != 0
	for _, result := range info.Operands[:info.Results] {
		writesScalar = writesScalar || result.Takes&isa.TakesSGPR != 0
	}
	return PlainVALU |
		When(info.Is(isa.Trans), Trans) |
		When(info.Is(isa.Dot), Dot) |
		When(info.Is(isa.DPP), DPP) |
		When(info.Is(isa.Matrix), WMMA) |
		When(info.Is(isa.Compare) && info.Writes&isa.UsesExec != 0, CompareX) |
		When(info.HasField(isa.OpSel), SelectsHalf) |
		When(info.Is(isa.Tied) && strings.HasPrefix(info.Name, "V_CVT"), Packs) |
		When(writesScalar, WritesScalar)
}

// matrixPipeline goes by the type of the inputs, which ends the part of the name that has the shape.
func matrixPipeline(name string, c *chip.Chip) Class {
	_, inputs := matrixShape(name)
	switch {
	case strings.HasPrefix(inputs, "F64"):
		return DGEMM
	case strings.HasPrefix(inputs, "F32") && c.Has("gfx940-insts"):
		return SGEMM
	}
	return XDL
}

func memoryClasses(info *isa.Info) Class {
	const unitsOf64Bits = 4
	name := info.Name
	isFloat := strings.Contains(name, "F16") || strings.Contains(name, "_F32") || strings.Contains(name, "_F64") ||
		strings.Contains(name, "ATOMIC_F")
	isWide := info.Is(isa.MayStore) && info.Has(isa.Data) && info.Operands[info.Slot[isa.Data]].Units > unitsOf64Bits
	return When(strings.Contains(name, "_LDS"), IntoLDS) |
		When(isWide, WideStore) |
		When(info.Is(isa.Atomic) && isFloat, FloatAtomic)
}

// When returns a value if a condition holds, and else zero.
func When[T any](holds bool, value T) (result T) {
	if holds {
		result = value
	}
	return result
}
