package timing

import (
	"strconv"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// speeds has the latencies of a group of processors, in issue slots. They are the figures of AMD's
// machine models, as llvm-mca reports them. Those of memory are typical, not bounds.
type speeds struct {
	scalar, scalarFloat                     int32
	vector, wide, convert, multiply, divide int32
	trans, double, doubleCvt, trans64       int32
	shared, memory                          int32 // of LDS and the scalar cache; of vector memory
	mask, packed                            int32 // where their results need wait states
}

var (
	gfx9Speeds = speeds{scalar: 1, vector: 1, wide: 2, convert: 4, multiply: 4, divide: 16, trans: 4,
		double: 8, doubleCvt: 4, trans64: 16, shared: 5, memory: 80}
	cdnaSpeeds = speeds{scalar: 1, vector: 1, wide: 1, convert: 4, multiply: 1, divide: 1, trans: 4,
		double: 1, doubleCvt: 1, trans64: 4, shared: 5, memory: 80}
	gfx10Speeds = speeds{scalar: 2, vector: 5, wide: 6, convert: 5, multiply: 8, divide: 5, trans: 10,
		double: 22, doubleCvt: 22, trans64: 24, shared: 20, memory: 320}
	gfx11Speeds = speeds{scalar: 2, scalarFloat: 4, vector: 5, wide: 6, convert: 5, multiply: 8, divide: 5, trans: 10,
		double: 38, doubleCvt: 38, trans64: 40, shared: 20, memory: 320}
)

func speedsOf(c *chip.Chip) *speeds {
	switch {
	case c.Generation >= chip.GFX11:
		return &gfx11Speeds
	case c.Generation == chip.GFX10:
		return &gfx10Speeds
	case c.Has("gfx90a-insts"):
		s := cdnaSpeeds
		if c.Has("gfx940-insts") {
			s.mask, s.packed = 3, 2
		}
		return &s
	}
	return &gfx9Speeds
}

func (s *speeds) latency(o *Op) int32 {
	switch {
	case o.In(VMEM):
		return s.memory
	case o.In(SMEM | DS):
		return s.shared
	case o.In(MFMA):
		return o.Passes + 1
	case o.In(VALU):
		return max(s.vectorLatency(o), When(o.In(WritesScalar), s.mask), When(o.Format == isa.VOP3P, s.packed))
	case o.In(SALU) && o.Reads&isa.UsesMode != 0:
		return max(s.scalar, s.scalarFloat)
	case o.In(SALU):
		return s.scalar
	}
	return 0
}

func (s *speeds) vectorLatency(o *Op) int32 {
	has := func(part string) bool { return strings.Contains(o.Name, part) }
	switch isDouble := has("F64"); {
	case isDouble && o.In(Trans):
		return s.trans64
	case isDouble && has("V_CVT"):
		return s.doubleCvt
	case has("V_DIV_FMAS") || has("V_DIV_SCALE"):
		return max(s.divide, When(isDouble, s.double))
	case isDouble:
		return s.double
	case o.In(Trans):
		return s.trans
	case has("V_CVT_F") || has("V_CVT_I") || has("V_CVT_U"):
		return s.convert
	case has("V_MUL_LO_U32") || has("V_MUL_HI_U32_e") || has("V_MUL_HI_I32_e") || has("64_U32") || has("64_I32"):
		return s.multiply
	case has("_B64") || has("_I64") || has("_U64"):
		return s.wide
	}
	return s.vector
}

// matrixShape reads a name such as V_MFMA_F32_16X16X4F16_e64. The inputs are what follows the shape.
func matrixShape(name string) (rows int, inputs string) {
	before, after, _ := strings.Cut(name, "X")
	rows, _ = strconv.Atoi(before[strings.LastIndexByte(before, '_')+1:])
	_, after, _ = strings.Cut(after, "X")
	return rows, strings.TrimLeft(after, "0123456789_")
}

// MaxPasses is the most passes that an MFMA takes.
const MaxPasses = 16

// matrixPasses returns how many passes of four cycles an MFMA takes. One of an unknown shape, from
// a user's rules, is given the most.
func matrixPasses(o *Op, c *chip.Chip) int32 {
	const wordsOf16x16, wordsOf32x32 = 4, 16 // the result of one block, in each lane
	rows, _ := matrixShape(o.Name)
	words := int(o.Operands[0].Units) / 2
	isOneBlock := rows == 16 && words == wordsOf16x16 || rows == 32 && words == wordsOf32x32
	passes := int32(rows / 2)
	switch {
	case rows != 4 && rows != 16 && rows != 32:
		return MaxPasses
	case o.In(DGEMM) && (rows == 4 || c.RunsOnGFX950()):
		return 2 * passes
	case o.In(XDL) && isOneBlock && c.Has("gfx940-insts") && !mayChooseBytes(o):
		return passes / 2
	}
	return passes
}

// mayChooseBytes reports whether an MFMA has a choice of formats, and a factor with room for those of 8 bits.
func mayChooseBytes(o *Op) bool {
	const unitsOfBytes = 8 * machine.UnitsPerWord
	hasRoom := func(factor isa.Slot) bool { return o.Operands[o.Slot[factor]].Units == unitsOfBytes }
	return o.ChoosesFormats() && (hasRoom(isa.Src0) || hasRoom(isa.Src1))
}
