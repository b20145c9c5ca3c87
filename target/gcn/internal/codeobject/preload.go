package codeobject

import (
	"math/bits"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/abi"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/funcinfo"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// preloadEntry returns the 256 bytes that go before a kernel whose first arguments arrive in SGPRs. The
// hardware skips them when it has loaded those; under firmware that cannot, they load the same.
func preloadEntry(kernel *unit.Unit, k *funcinfo.Kernel) *unit.Unit {
	const (
		entryWords, loadWords  = kernelAlign / wordBytes, 2
		waitForScalarLoads     = 0xc07f
		widestLoad, tupleAlign = 8, 4
	)
	loads := [...]machine.Opcode{
		op.S_LOAD_DWORD_IMM, op.S_LOAD_DWORDX2_IMM, op.S_LOAD_DWORDX4_IMM, op.S_LOAD_DWORDX8_IMM,
	}
	code := new(machine.Function)
	code.Reset(kernel.Set)
	code.Stage = machine.Allocated
	start, end := code.NewBlock(), code.NewBlock()
	code.Blocks[end].Number = 1

	w := code.Rewrite()
	w.Begin(start)
	segment, first, words := k.Inputs[abi.KernargPointer].First.Words(2), k.UserSGPRs-k.PreloadedSGPRs, 0
	for next := first; next < k.UserSGPRs; words += loadWords {
		width := widestLoad
		for next+width > k.UserSGPRs || next%min(width, tupleAlign) != 0 {
			width /= 2
		}
		result := (isa.SGPR0 + machine.PhysReg(next)).Words(width).As(machine.Result)
		w.Emit(loads[bits.TrailingZeros(uint(width))], result, segment, machine.Imm(int32((next-first)*wordBytes)))
		next += width
	}
	w.Emit(op.S_WAITCNT, machine.Imm(waitForScalarLoads))
	w.Emit(op.S_BRANCH, end.Operand())
	for words += 2; words < entryWords; words++ {
		w.Emit(op.S_NOP, machine.Imm(0))
	}
	w.End()
	w.Begin(end)
	w.End()
	w.Finish()

	entry := new(unit.Unit)
	entry.Reset(code, kernel.ISA, kernel.Facts)
	return entry
}
