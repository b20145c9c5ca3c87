package hooks

import (
	"cmp"
	"strconv"
	"strings"
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// physical describes a register by its name: "vgpr0", "sgpr4_sgpr5", "vgpr1_lo16", "exec".
func physical(name string) (bank isel.Bank, bits int) {
	bank = isel.Scalar
	switch {
	case strings.HasPrefix(name, "vgpr"), strings.HasPrefix(name, "agpr"):
		bank = isel.Vector
	case name == "private_rsrc_reg":
		return bank, 128
	case !strings.HasPrefix(name, "sgpr") && !strings.HasPrefix(name, "ttmp"), strings.HasPrefix(name, "sgpr_null"):
		return bank, 0
	}
	if strings.HasSuffix(name, "_lo16") || strings.HasSuffix(name, "_hi16") {
		return bank, 16
	}
	return bank, 32 * (1 + strings.Count(name, "_"))
}

// DefaultFrame is where a function that is not an entry point finds its stack.
var DefaultFrame = dag.Frame{Resource: "sgpr0_sgpr1_sgpr2_sgpr3", StackPointer: "sgpr32", FramePointer: "sgpr33"}

// registerName spells the registers that depend on the wave size or on the function.
func (h *hooks) registerName(f *dag.Function, name string) string {
	switch name {
	case "wave_exec":
		return h.byWaveSize("exec_lo", "exec")
	case "wave_vcc":
		return h.byWaveSize("vcc_lo", "vcc")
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
	return convention == "spir_kernel" ||
		strings.HasPrefix(convention, "amdgpu_") && !strings.HasPrefix(convention, "amdgpu_gfx") && !strings.HasPrefix(convention, "amdgpu_cs_chain")
}

func (h *hooks) byWaveSize(wave32, wave64 string) string {
	if h.WaveSize == 32 {
		return wave32
	}
	return wave64
}

// argument returns the next register, or tuple, in which a value from outside can arrive.
func (h *hooks) argument(bank isel.Bank, bits int, next *int) (name string, ok bool) {
	const (
		firstScalar, afterFrame, scalars = 4, 34, 96 // the frame's registers are left out
		vectors                          = 256
	)
	words := max(bits/32, 1)
	prefix, first, count := "vgpr", (*next+min(words, 2)-1)/min(words, 2)*min(words, 2), vectors
	if bank == isel.Scalar {
		alignment := min(1<<(words/2), 4)
		if words == 3 {
			alignment = 4
		}
		prefix, first, count = "sgpr", (max(*next, firstScalar)+alignment-1)/alignment*alignment, scalars
		if first < afterFrame && first+words > afterFrame-4 {
			first = afterFrame + 2
		}
	}
	*next = first + words
	names := make([]string, words)
	for i := range names {
		names[i] = prefix + strconv.Itoa(first+i)
	}
	if name = strings.Join(names, "_"); bits == 16 {
		name += "_lo16"
	}
	return name, *next <= count
}

// subRegisterNames holds the name of every run of words in a tuple, by first word and length.
var subRegisterNames = sync.OnceValue(func() (names *[32][33]string) {
	names = new([32][33]string)
	var all strings.Builder
	var starts [33]int
	for i := range 32 {
		all.WriteString("sub" + strconv.Itoa(i) + "_")
		starts[i+1] = all.Len()
	}
	for first := range 32 {
		for end := first + 1; end <= 32; end++ {
			names[first][end-first] = all.String()[starts[first] : starts[end]-1]
		}
	}
	return names
})

func subRegisterName(offset, bits int) string {
	if bits >= 32 {
		return subRegisterNames()[offset/32][bits/32]
	}
	half := [...]string{"lo16", "hi16"}[offset/16%2]
	if offset < 32 {
		return half
	}
	return subRegisterNames()[offset/32][1] + "_" + half
}

func symbolFlagName(flags uint8) string {
	names := [...]string{1: "amdgpu-gotprel", "amdgpu-gotprel32-lo", "amdgpu-gotprel32-hi", "amdgpu-gotprel64",
		"amdgpu-rel32-lo", "amdgpu-rel32-hi", "amdgpu-rel64", 9: "amdgpu-abs32-lo", "amdgpu-abs32-hi", "amdgpu-abs64"}
	if int(flags) < len(names) && names[flags] != "" {
		return names[flags]
	}
	return "<unknown>"
}

// maskName names the registers that a call preserves. LLVM's own dumps leave the name out; the
// C convention's is the likely one.
func (h *hooks) maskName(_ *dag.Function, name string) string {
	if name == "" && h.Has("gfx90a-insts") {
		return "csr_amdgpu_gfx90ainsts"
	}
	return cmp.Or(name, "csr_amdgpu")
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
	case has("IMAGE_", "llvm.amdgcn.image."):
		return "image instructions are not supported"
	case name == "EXP" || has("EXP_", "AMDGPUISD::EXPORT", "llvm.amdgcn.exp.") || name == "llvm.amdgcn.exp":
		return "export instructions are not supported"
	case has("llvm.amdgcn.interp.", "llvm.amdgcn.lds.param", "llvm.amdgcn.lds.direct", "V_INTERP_"):
		return "attribute interpolation, which only pixel shaders have, is not supported"
	case has("llvm.amdgcn.workitem.id.", "llvm.amdgcn.workgroup.id.", "llvm.amdgcn.dispatch.", "llvm.amdgcn.queue.ptr",
		"llvm.amdgcn.kernarg.segment.ptr", "llvm.amdgcn.implicitarg.ptr"):
		return "only a kernel has this input: declare 'function @name amdgpu_kernel', with no module and no live-ins"
	case has("inlineasm", "INLINEASM"):
		return "inline assembly is not supported"
	case has("DBG_", "llvm.dbg.", "eh_label", "annotation_label", "pseudoprobe"):
		return "debug info is not supported"
	}
	return ""
}
