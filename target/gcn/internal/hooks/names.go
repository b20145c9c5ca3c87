package hooks

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/image"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// DefaultFrame is where a function that is not an entry point finds its stack.
var DefaultFrame = dag.Frame{Resource: "sgpr0_sgpr1_sgpr2_sgpr3", StackPointer: "sgpr32", FramePointer: "sgpr33"}

// frameRegister spells the registers that depend on the function.
func (h *hooks) frameRegister(f *dag.Function, name string) string {
	switch name {
	case "sp_reg":
		return cmp.Or(f.Frame.StackPointer, DefaultFrame.StackPointer)
	case "private_rsrc_reg":
		return ScratchResource(h.Chip, f)
	}
	return name
}

// ScratchResource names the registers that hold a function's scratch buffer descriptor.
// It is never LLVM's placeholder, which fails llc's verifier.
func ScratchResource(c *chip.Chip, f *dag.Function) string {
	switch {
	case f.Frame.Resource != "" && f.Frame.Resource != "private_rsrc_reg":
		return f.Frame.Resource
	case c.IsHSA() || !IsEntryPoint(f.CallingConv):
		return DefaultFrame.Resource
	case c.Generation >= chip.GFX10: // no runtime passes one, so llc builds it in the last registers
		return "sgpr100_sgpr101_sgpr102_sgpr103"
	}
	return "sgpr96_sgpr97_sgpr98_sgpr99"
}

// IsEntryPoint reports whether the hardware starts functions of a calling convention.
func IsEntryPoint(convention string) bool {
	kind, isAMDGPU := strings.CutPrefix(convention, "amdgpu_")
	isCalled := strings.HasPrefix(kind, "gfx") || strings.HasPrefix(kind, "cs_chain")
	return convention == "spir_kernel" || isAMDGPU && !isCalled
}

// ownClass keeps what is read from accumulator registers in such registers, until something needs it elsewhere.
func ownClass(register machine.Operand) string {
	switch {
	case !isa.IsAGPR(register.PhysReg()):
		return ""
	case register.NumWords() == 1:
		return "agpr_32"
	}
	return "areg_" + strconv.Itoa(machine.WordBits*register.NumWords())
}

// argument returns the next register, or tuple, in which a value from outside can arrive.
func (h *hooks) argument(bank isel.Bank, bits int, next *int) (register machine.Operand, ok bool) {
	const (
		firstScalar, afterFrame, scalars = 4, 34, 96 // the frame's registers are left out
		vectors                          = 256
	)
	words := max(bits/32, 1)
	file, first, count := isa.VGPR0, (*next+min(words, 2)-1)/min(words, 2)*min(words, 2), vectors
	if bank == isel.Scalar {
		alignment := min(1<<(words/2), 4)
		if words == 3 {
			alignment = 4
		}
		file, first, count = isa.SGPR0, (max(*next, firstScalar)+alignment-1)/alignment*alignment, scalars
		if first < afterFrame && first+words > afterFrame-4 {
			first = afterFrame + 2
		}
	}
	*next = first + words
	register = (file + machine.PhysReg(first)).Words(words)
	if bits == machine.UnitBits {
		register.Size = 1
	}
	return register, *next <= count
}

// unsupported names the families that are out of scope.
func unsupported(name string) string {
	has := func(prefixes ...string) bool {
		for _, prefix := range prefixes {
			if strings.HasPrefix(name, prefix) {
				return true
			}
		}
		return false
	}
	switch {
	case has("IMAGE_BVH8_"):
		return image.ErrReturnsRay.Error()
	case image.Is(name):
		return "no image instruction has this name"
	case has("llvm.amdgcn.image."):
		return "an image intrinsic must be written as the instruction that LLVM lowers it to, such as IMAGE_LOAD_V4_V2"
	case has("llvm.amdgcn.workitem.id.", "llvm.amdgcn.workgroup.id.", "llvm.amdgcn.dispatch.", "llvm.amdgcn.queue.ptr",
		"llvm.amdgcn.kernarg.segment.ptr", "llvm.amdgcn.implicitarg.ptr"):
		return "only a kernel has this input: declare 'function @name amdgpu_kernel', with no module and no live-ins"
	case has("inlineasm", "INLINEASM"):
		return "of inline assembly, only the node inlineasm is supported, and not asm goto"
	case has("DBG_", "llvm.dbg.", "eh_label"):
		return "debug info is not supported"
	}
	return ""
}
