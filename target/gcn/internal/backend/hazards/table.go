package hazards

import (
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	t "github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// hazard says that an instruction may not follow another too closely.
type hazard struct {
	on processors
	// The two conflict if their operands overlap, or always if either names none.
	first, second party
	// across, if not zero, is an instruction that must come between them for there to be a hazard.
	across party
	// distance is how many instructions must lie between them: wait states up to gfx10, and from
	// gfx11 vector instructions. If exact is set, it gives the distance, and this only bounds it.
	distance int32
	exact    func(*meeting) int32
	cure     cure
}

// party is the instructions of some classes, and some of their operands.
type party struct {
	class    t.Class
	operands operands
}

// cure is what is inserted before the second instruction.
type cure uint8

const (
	scalarNops cure = iota // as many wait states as are missing
	vectorNop
	vectorMove // the hardware drops a v_nop before it can help
	drainVALU  // wait until every vector instruction has written its result
	numCures
)

// processors is a set of the groups of processors that have the same hazards.
type processors uint16

const (
	gfx900 processors = 1 << iota // and the others before gfx908
	gfx908
	gfx90a
	gfx942
	gfx950
	gfx10
	gfx11
	gfx12
	earlyTransResult // gfx11.0
	gfx11Wave64

	cdna3 = gfx942 | gfx950
	cdna2 = gfx90a | cdna3
	gfx9  = gfx900 | gfx908 | cdna2
)

func processorsOf(c *chip.Chip) processors {
	switch {
	case c.Generation >= chip.GFX12:
		return gfx12
	case c.Generation == chip.GFX11:
		return gfx11 | t.When(c.Has("valu-trans-use-hazard"), earlyTransResult) |
			t.When(c.WaveSize == 64, gfx11Wave64)
	case c.Generation == chip.GFX10:
		return gfx10
	case c.RunsOnGFX950(): // none of its distances is shorter than on gfx942
		return gfx950
	case c.Has("gfx940-insts"):
		return gfx942
	case c.Has("gfx90a-insts"):
		return gfx90a
	case c.Has("mai-insts"):
		return gfx908
	}
	return gfx900
}

// The parties that several hazards share.
var (
	writesSGPR = party{t.WritesScalar, results | scalarsOnly}
	writesVGPR = party{t.PlainVALU, results | vectorsOnly}
	writesExec = party{t.WritesScalar, results | execOnly}
	mfmaResult = party{t.MFMA, results}
	jump       = party{class: t.Jump}
)

const (
	anyVector = t.VALU | t.VMEM | t.DS
	// The vector unit also computes the addresses of a load into LDS.
	onVALU = t.VALU | t.IntoLDS
	// longestMatrix is the longest that anything waits for an MFMA.
	longestMatrix = t.MaxPasses + 4
)

// table has every hazard that depends on a distance. Those of gfx9 are the tables "Required
// Software-Inserted Wait States" and "Dependency Resolution" of AMD's instruction set guides. The
// rest are faults that LLVM works around.
var table = [...]hazard{
	// Scalar registers that the vector unit writes.
	{on: gfx9, first: writesSGPR, second: party{t.VMEM, sources}, distance: 5},
	{on: gfx9, first: writesSGPR, second: party{t.ReadLane | t.WriteLane, src1}, distance: 4},
	{on: gfx9, first: writesSGPR, second: party{t.DivFMAs, sources | vccOnly}, distance: 4},
	{on: gfx9, first: writesExec, second: party{class: t.DPP | t.MFMA}, distance: 5, exact: afterExecWrite},
	{on: gfx908, first: writesExec, second: party{class: t.AccWrite}, distance: 4},
	{on: cdna3, first: writesExec, second: party{class: t.ReadLane | t.WriteLane}, distance: 4},
	{on: cdna3, first: writesSGPR, second: party{t.VALU, sources | notExec}, distance: 2},
	{on: gfx950, first: writesExec, second: party{class: t.Permlane}, distance: 4},

	// Registers that the scalar unit writes.
	{on: gfx9, first: party{t.SALU, results | m0Only}, distance: 1, exact: readsM0Early,
		second: party{class: t.MoveRelative | t.Message | t.IntoLDS | t.DS}},
	{on: gfx9, first: party{class: t.SetReg}, second: party{class: t.GetReg | t.SetReg}, distance: 2,
		exact: sameHardwareRegister},

	// Vector registers.
	{on: gfx9, first: party{anyVector, results | vectorsOnly}, second: party{t.DPP, sources}, distance: 2},
	{on: gfx9, first: party{t.WideStore, data}, second: party{t.VALU, results}, distance: 2, exact: afterWideStore},
	{on: cdna3, first: writesVGPR, second: party{t.ReadLane, src0}, distance: 1},
	{on: cdna3, first: party{t.Trans, results}, second: party{onVALU, sources}, distance: 1, exact: unlessTrans},
	{on: cdna3, first: party{t.SelectsHalf, results}, second: party{onVALU, sources | results}, distance: 1,
		exact: afterPartialWrite},
	{on: gfx950, first: party{t.Packs, results}, second: party{onVALU, sources | results}, distance: 1},
	{on: gfx950, first: writesVGPR, second: party{t.Permlane, sources}, distance: 2},
	{on: cdna2, first: party{t.Dot, results}, second: party{anyVector, sources &^ src2}, distance: 3},
	{on: cdna2, first: party{t.Dot, results}, second: party{anyVector, src2 | results},
		distance: 3, exact: unlessChained},

	// The matrix unit of gfx908, which works on accumulators alone.
	{on: gfx908, first: party{t.VALU, results | vgprsOnly}, second: party{t.MFMA | t.AccWrite, sources}, distance: 2},
	{on: gfx908, first: mfmaResult, second: party{t.MFMA, src0 | src1}, distance: 4},
	{on: gfx908, first: mfmaResult, second: party{t.MFMA, src2}, distance: 2, exact: unlessChained},
	{on: gfx908, first: mfmaResult, second: party{t.AccRead, sources}, distance: 18, exact: slowestPassesPlus(2)},
	{on: gfx908, first: mfmaResult, second: party{t.AccWrite, results}, distance: 15, exact: slowestPassesPlus(-1)},
	{on: gfx908, first: party{t.MFMA, src2}, second: party{t.AccWrite, results},
		distance: 13, exact: slowestPassesPlus(-3)},
	{on: gfx908, first: party{t.AccWrite, results}, second: party{t.MFMA, src2}, distance: 1},
	{on: gfx908, first: party{t.AccWrite, results}, second: party{t.MFMA | t.AccRead, src0 | src1}, distance: 3},
	{on: gfx908, first: party{t.AccWrite, results}, second: party{t.AccWrite, results}, distance: 3},
	{on: gfx908, first: party{t.AccRead, results}, second: party{t.VMEM | t.DS, sources}, distance: 2},

	{on: gfx908, first: writesVGPR, across: party{class: t.AccRead | t.AccWrite}, second: party{t.VMEM | t.DS, sources},
		distance: 2},

	// The matrix unit from gfx90a on.
	{on: cdna2, first: writesVGPR, second: party{t.MFMA, sources}, distance: 2},
	{on: cdna2, first: mfmaResult, second: party{t.MFMA, src2}, distance: 18, exact: beforeAccumulating},
	{on: cdna2, first: mfmaResult, second: party{t.MFMA, sources &^ src2},
		distance: longestMatrix, exact: matrixResult},
	{on: cdna2, first: mfmaResult, second: party{t.PlainVALU | t.VMEM | t.DS, sources | results},
		distance: longestMatrix,
		exact:    matrixResult},
	{on: cdna2, first: party{t.XDL, src2}, second: party{t.PlainVALU | t.VMEM | t.DS, results}, distance: 15,
		exact: func(m *meeting) int32 { return m.first.op.Passes - 1 }},
	{on: cdna2, first: party{class: t.DGEMM}, second: party{class: t.FMA64}, distance: 2},
	{on: gfx90a, first: writesVGPR, across: party{class: t.DGEMM}, second: party{t.VMEM | t.DS, sources},
		distance: 2},

	// The code on the other side of a call cannot see what is under way.
	{on: gfx908 | cdna2, first: party{class: t.MFMA}, second: jump, distance: longestMatrix,
		exact: func(m *meeting) int32 { return matrixResult(m) - 1 }},
	{on: earlyTransResult, first: party{class: t.Trans}, second: jump, distance: 6, cure: drainVALU},

	// RDNA checks dependences in hardware, but for these.
	{on: gfx10, first: party{class: t.FloatAtomic}, second: party{class: t.SetsDenormals}, distance: 3},
	{on: gfx11 | gfx12, first: party{class: t.CompareX}, second: party{class: t.Permlane},
		distance: 1, cure: vectorMove},
	{on: gfx11 | gfx12, first: party{t.WMMA, results}, second: party{t.WMMA, src0 | src1 | index}, distance: 1,
		cure: vectorNop},
	{on: earlyTransResult, first: party{t.Trans, results}, second: party{t.VALU, sources},
		distance: 6, cure: drainVALU},
	{on: gfx11Wave64, first: writesVGPR, across: party{t.SALU, results | execOnly}, second: party{t.VALU, sources},
		distance: 9, exact: mixesForwardedHalves, cure: drainVALU},
}

// meeting is two instructions to which a hazard applies.
type meeting struct {
	*window
	first  *recent
	second instruction
}

func afterExecWrite(m *meeting) int32 {
	if m.second.op.In(t.DPP) {
		return 5
	}
	return 4
}

func readsM0Early(m *meeting) int32 {
	o := m.second.op
	return t.When[int32](!o.In(t.DS) || o.In(t.AlwaysGDS|t.AddsLaneID) || isa.GDS.Get(m.second.Modifiers) != 0, 1)
}

func sameHardwareRegister(m *meeting) int32 {
	const idBits = 1<<6 - 1
	first, second := m.operand(m.first.instruction, isa.Imm), m.operand(m.second, isa.Imm)
	return t.When[int32](first.Value&idBits == second.Value&idBits, 2)
}

// afterWideStore takes off the wait state that a buffer store spends on reading a scalar offset.
func afterWideStore(m *meeting) int32 {
	distance := 1 + t.When[int32](m.on&cdna3 != 0, 1)
	if m.first.op.Has(isa.SOffset) && m.operand(m.first.instruction, isa.SOffset).IsRegister() {
		distance--
	}
	return distance
}

func unlessTrans(m *meeting) int32 { return t.When[int32](!m.second.op.In(t.Trans), 1) }

// afterPartialWrite looks for the modifiers that put a result elsewhere than at the bottom of its
// register. In a packed instruction the first of them is op_sel_hi, which LLVM takes for one too.
func afterPartialWrite(m *meeting) int32 {
	const selectsResult, selectsHigh = 8, 4
	bits, name := m.first.Modifiers, m.first.op.Name
	selectsByte := isa.Src2Modifiers.Get(bits)&selectsHigh != 0 && strings.HasPrefix(name, "V_CVT_SR")
	selectsHalf := isa.Src0Modifiers.Get(bits)&selectsResult != 0 || strings.Contains(name, "MIXHI")
	return t.When[int32](selectsHalf || selectsByte, 1)
}

// isChained reports whether the second instruction accumulates in just what the first wrote, and is
// the same operation. Only then is the result forwarded.
func (m *meeting) isChained() bool {
	if !m.isSameOperation() {
		return false
	}
	return !m.first.op.In(t.MFMA) ||
		t.RegistersOf(m.operand(m.first.instruction, isa.Dst)) == t.RegistersOf(m.operand(m.second, isa.Src2))
}

// isSameOperation tells apart the MFMAs that share a number, and differ in their formats or in having scales.
func (m *meeting) isSameOperation() bool {
	first, second := m.first.op, m.second.op
	if first.Code != second.Code || first.Format != second.Format {
		return false
	}
	agree := func(slot isa.Slot) bool { return m.operand(m.first.instruction, slot) == m.operand(m.second, slot) }
	return !first.ChoosesFormats() ||
		agree(isa.CBSZ) && agree(isa.BLGP) && first.Has(isa.Scale0) == second.Has(isa.Scale0)
}

func unlessChained(m *meeting) int32 {
	switch {
	case m.isChained():
		return 0
	case m.first.op.In(t.Dot):
		return 3
	}
	return 2
}

// slowestPassesPlus goes by the slowest MFMA under way, as one may hold up those behind it.
func slowestPassesPlus(more int32) func(*meeting) int32 {
	return func(m *meeting) int32 {
		var passes int32
		for i := range m.recent {
			if o := m.recent[i].op; o.In(t.MFMA) {
				passes = max(passes, o.Passes)
			}
		}
		return passes + more
	}
}

// matrixResult is how long an MFMA's result takes to reach the registers.
func matrixResult(m *meeting) int32 {
	first := m.first.op
	passes := first.Passes
	switch {
	case first.In(t.DGEMM) && m.second.op.In(t.VMEM|t.DS|t.Jump):
		return max(passes+3, 9+t.When[int32](passes > 4, 9))
	case first.In(t.DGEMM) && passes == 4, first.In(t.SGEMM):
		return passes + 2
	case first.In(t.XDL) && m.on&gfx950 != 0 && passes > 2:
		return passes + 4
	}
	return passes + 3
}

// beforeAccumulating is how long an MFMA's result takes to reach the accumulator input of another.
func beforeAccumulating(m *meeting) int32 {
	first, second := m.first.op, m.second.op
	passes := first.Passes
	switch {
	case m.isChained():
		isShortest := first.In(t.DGEMM) && passes == 4 || m.on&cdna3 != 0 && passes == 2
		return t.When(isShortest, passes)
	case first.In(t.DGEMM):
		return t.When(!second.In(t.XDL), passes+t.When[int32](passes > 4, 1))
	case first.In(t.SGEMM):
		return passes
	case m.on&gfx950 != 0:
		return passes + 2
	}
	return passes + t.When[int32](m.on&cdna3 != 0 || second.In(t.DGEMM), 1)
}

// mixesForwardedHalves reports the distance if the second instruction also reads what was written
// after the change of EXEC. Each half of a wave of 64 is forwarded by itself, and one can be lost.
func mixesForwardedHalves(m *meeting) int32 {
	const reachOfLater = 5
	for i := range m.recent {
		later := &m.recent[i]
		isNear := later.op.In(t.VALU) && later.time > m.first.time && m.now-later.time < reachOfLater
		if later.isUnknown() || isNear && m.overlap(later.instruction, results|vectorsOnly, m.second, sources) {
			return 9
		}
	}
	return 0
}

func (w *window) operand(in instruction, slot isa.Slot) machine.Operand {
	return w.f.OperandsOf(in.Instr)[in.op.Slot[slot]]
}
