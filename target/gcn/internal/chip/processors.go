// Package chip describes AMDGPU processors as sets of features, under LLVM's names.
package chip

import "slices"

// A processor's features are those of its generation and its own.
var (
	gfx7   = []string{"mad-mac-f32-insts", "wavefrontsize64"}
	gfx8   = with(gfx7, "gfx8-insts", "16-bit-insts", "int-clamp-insts", "inv-2pi-inline-imm", "flat-for-global")
	common = []string{"gfx8-insts", "gfx9-insts", "16-bit-insts", "int-clamp-insts", "inv-2pi-inline-imm", "flat-for-global",
		"add-no-carry-insts", "flat-global-insts", "flat-inst-offsets", "flat-scratch-insts", "vop3p", "unaligned-ds-access"}
	gfx9 = with(common, "wavefrontsize64", "negative-scratch-offset-bug")
	cdna = with(gfx9, "sramecc", "dl-insts", "fma-mix-insts", "mai-insts", "atomic-fadd-no-rtn-insts",
		"dot1-insts", "dot2-insts", "dot3-insts", "dot4-insts", "dot5-insts", "dot6-insts", "dot7-insts", "dot10-insts")
	cdna2 = with(cdna, "gfx90a-insts", "vgpr-align2", "fmacf64-inst", "packed-fp32-ops", "packed-tid", "dpp-64bit",
		"atomic-fadd-rtn-insts", "atomic-buffer-global-pk-add-f16-insts", "flat-buffer-global-fadd-f64-inst",
		"atomic-fmin-fmax-flat-f64", "atomic-fmin-fmax-global-f64")
	gfx10 = with(common, "gfx10-insts", "wavefrontsize32", "vop3-literal", "dl-insts", "fma-mix-insts", "dot7-insts", "dot10-insts",
		"atomic-fmin-fmax-flat-f32", "atomic-fmin-fmax-global-f32")
	gfx11 = with(gfx10, "gfx11-insts", "architected-flat-scratch", "packed-tid", "dot8-insts", "dot9-insts", "dot12-insts",
		"atomic-fadd-no-rtn-insts", "atomic-fadd-rtn-insts", "flat-atomic-fadd-f32-inst")
	packedAtomics = []string{"atomic-ds-pk-add-16-insts", "atomic-flat-pk-add-16-insts", "atomic-global-pk-add-bf16-inst"}
)

type processor struct {
	name       string
	generation Generation
	features   []string
}

var processors = []processor{
	{"gfx700", GFX7, with(gfx7, "atomic-fmin-fmax-flat-f32", "atomic-fmin-fmax-flat-f64", "atomic-fmin-fmax-global-f32", "atomic-fmin-fmax-global-f64")},
	{"gfx803", GFX8, gfx8},
	{"gfx900", GFX9, with(gfx9, "mad-mac-f32-insts", "mad-mix-insts")},
	{"gfx908", GFX9, with(cdna, "mad-mac-f32-insts", "atomic-buffer-global-pk-add-f16-no-rtn-insts")},
	{"gfx90a", GFX9, with(cdna2, "mad-mac-f32-insts")},
	{"gfx942", GFX9, with(with(cdna2, packedAtomics...), "gfx940-insts", "architected-flat-scratch", "flat-atomic-fadd-f32-inst",
		"lshl-add-u64-inst", "fp8-insts", "fp8-conversion-insts", "xf32-insts")},
	{"gfx1030", GFX10, with(gfx10, "dot1-insts", "dot2-insts", "dot5-insts", "dot6-insts", "atomic-fmin-fmax-flat-f64", "atomic-fmin-fmax-global-f64")},
	{"gfx1100", GFX11, with(gfx11, "real-true16", "dot5-insts", "mad-intra-fwd-bug", "user-sgpr-init16-bug", "priv-enabled-trap2-nop-bug")},
	{"gfx1200", GFX12, with(with(gfx11, packedAtomics...), "gfx12-insts", "architected-sgprs", "salu-float", "pseudo-scalar-trans",
		"ieee-minimum-maximum-insts", "scalar-dwordx3-loads", "fp8-conversion-insts", "dot11-insts",
		"atomic-buffer-global-pk-add-f16-insts", "atomic-buffer-pk-add-bf16-inst")},
}

// hsaFeatures are on by default under the amdhsa operating system.
var hsaFeatures = []string{"flat-for-global", "unaligned-access-mode", "trap-handler"}

// optionalFeatures are on by default nowhere. Most do not affect selection; they are passed on to llc.
var optionalFeatures = []string{"enable-flat-scratch", "xnack", "cumode", "tgsplit", "precise-memory", "enable-ds128",
	"load-store-opt", "promote-alloca", "unaligned-scratch-access", "unaligned-buffer-access"}

func with(base []string, more ...string) []string { return slices.Concat(base, more) }
