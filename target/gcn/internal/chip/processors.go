// Package chip describes AMDGPU processors as sets of features, under LLVM's names.
package chip

// A processor is one row of the table.
type processor struct {
	name       string
	machine    uint8 // its number in an ELF header's flags
	generation Generation
	features   string // words, from left to right; one that starts with - takes a feature away again
}

// processors holds every processor, oldest first.
var processors = []processor{
	{"gfx600", 0x20, GFX6, gfx6 + "fast-fmaf half-rate-64-ops"},
	{"gfx601", 0x21, GFX6, gfx6},
	{"gfx602", 0x3a, GFX6, gfx6},

	{"gfx700", 0x22, GFX7, gfx7},
	{"gfx701", 0x23, GFX7, gfx7 + "fast-fmaf half-rate-64-ops"},
	{"gfx702", 0x24, GFX7, gfx7 + sixteenBanks + "fast-fmaf"},
	{"gfx703", 0x25, GFX7, gfx7 + sixteenBanks},
	{"gfx704", 0x26, GFX7, gfx7},
	{"gfx705", 0x3b, GFX7, gfx7 + sixteenBanks},

	{"gfx801", 0x28, GFX8, gfx8 + "unpacked-d16-vmem fast-fmaf half-rate-64-ops xnack-support"},
	{"gfx802", 0x29, GFX8, gfx8 + "unpacked-d16-vmem sgpr-init-bug"},
	{"gfx803", 0x2a, GFX8, gfx8 + "unpacked-d16-vmem"},
	{"gfx805", 0x3c, GFX8, gfx8 + "unpacked-d16-vmem sgpr-init-bug"},
	{"gfx810", 0x2b, GFX8, gfx8 + sixteenBanks + "image-gather4-d16-bug image-store-d16-bug xnack-support"},

	{"gfx900", 0x2c, GFX9, vega + "mad-mix-insts"},
	{"gfx902", 0x2d, GFX9, vega + "mad-mix-insts"},
	{"gfx904", 0x2e, GFX9, vega + "fma-mix-insts"},
	{"gfx906", 0x2f, GFX9, vega20},
	{"gfx908", 0x30, GFX9, cdna1},
	{"gfx909", 0x31, GFX9, vega + "mad-mix-insts"},
	{"gfx90a", 0x3f, GFX9, cdna2},
	{"gfx90c", 0x32, GFX9, vega + "mad-mix-insts"},
	{"gfx942", 0x4c, GFX9, cdna3 + fp8 + "cvt-fp8-vop1-bug xf32-insts"},
	{"gfx950", 0x4f, GFX9, cdna4},

	{"gfx1010", 0x33, GFX10, rdna1},
	{"gfx1011", 0x34, GFX10, rdna1 + gfx10Dots},
	{"gfx1012", 0x35, GFX10, rdna1 + gfx10Dots},
	{"gfx1013", 0x42, GFX10, rdna1 + "gfx10_a-encoding"},
	{"gfx1030", 0x36, GFX10, rdna2},
	{"gfx1031", 0x37, GFX10, rdna2},
	{"gfx1032", 0x38, GFX10, rdna2},
	{"gfx1033", 0x39, GFX10, rdna2},
	{"gfx1034", 0x3e, GFX10, rdna2},
	{"gfx1035", 0x3d, GFX10, rdna2},
	{"gfx1036", 0x45, GFX10, rdna2},

	{"gfx1100", 0x41, GFX11, rdna3 + "allocate1_5xvgprs user-sgpr-init16-bug"},
	{"gfx1101", 0x46, GFX11, rdna3 + "allocate1_5xvgprs"},
	{"gfx1102", 0x47, GFX11, rdna3 + "user-sgpr-init16-bug"},
	{"gfx1103", 0x44, GFX11, rdna3},
	{"gfx1150", 0x43, GFX11, rdna35 + "point-sample-accel"},
	{"gfx1151", 0x4a, GFX11, rdna35 + "point-sample-accel allocate1_5xvgprs"},
	{"gfx1152", 0x55, GFX11, rdna35 + "point-sample-accel"},
	{"gfx1153", 0x58, GFX11, rdna35},

	{"gfx1200", 0x48, GFX12, rdna4},
	{"gfx1201", 0x4e, GFX12, rdna4},

	// Code for a generic target runs on each member of a family, so it has what all have, and the faults of any.
	{"gfx9-generic", 0x51, GFX9, vega + generic},
	{"gfx9-4-generic", 0x5f, GFX9, cdna3 + generic},
	{"gfx10-1-generic", 0x52, GFX10, rdna1 + generic},
	{"gfx10-3-generic", 0x53, GFX10, rdna2 + generic},
	{"gfx11-generic", 0x54, GFX11, rdna3 + generic + "user-sgpr-init16-bug required-export-priority"},
	{"gfx12-generic", 0x59, GFX12, rdna4 + generic},
}

// oldNames gives the processors' code names. The last two are what llc takes when it is given no processor.
var oldNames = [][2]string{
	{"tahiti", "gfx600"}, {"pitcairn", "gfx601"}, {"verde", "gfx601"}, {"hainan", "gfx602"}, {"oland", "gfx602"},
	{"kaveri", "gfx700"}, {"hawaii", "gfx701"}, {"kabini", "gfx703"}, {"mullins", "gfx703"}, {"bonaire", "gfx704"},
	{"carrizo", "gfx801"}, {"iceland", "gfx802"}, {"tonga", "gfx802"}, {"fiji", "gfx803"}, {"polaris10", "gfx803"},
	{"polaris11", "gfx803"}, {"tongapro", "gfx805"}, {"stoney", "gfx810"},
	{"generic", "gfx601"}, {"generic-hsa", "gfx700"},
}

// refusals says why some processors that LLVM has, or had, are not in the table.
var refusals = [][2]string{
	{"gfx1250", "its instruction set differs too much from that of gfx1200"},
	{"gfx1251", "its instruction set differs too much from that of gfx1200"},
	{"gfx940", "it was a prototype of gfx942"},
	{"gfx941", "it was a prototype of gfx942"},
}

// Each family is the one that it came from, with what it gained and what it lost.
const (
	gfx6 = `southern-islands wavefrontsize64 addressablelocalmemorysize32768 ldsbankcount32
		fp64 mad-mac-f32-insts cube-insts lerp-inst sad-insts cvt-pknorm-vop2-insts trig-reduced-range
		movrel s-memtime-inst gds gws ds-src2-insts vmem-write-vgpr-in-order
		image-insts extended-image-insts mimg-r128 default-component-zero
		atomic-fmin-fmax-global-f32 atomic-fmin-fmax-global-f64 `
	gfx7 = gfx6 + `sea-islands -southern-islands addressablelocalmemorysize65536 -addressablelocalmemorysize32768
		ci-insts gfx7-gfx8-gfx9-insts qsad-insts flat-address-space unaligned-buffer-access
		atomic-fmin-fmax-flat-f32 atomic-fmin-fmax-flat-f64 `
	gfx8 = gfx7 + `volcanic-islands -sea-islands gfx8-insts gcn3-encoding
		16-bit-insts int-clamp-insts inv-2pi-inline-imm fast-denormal-f32
		dpp sdwa sdwa-mav sdwa-out-mods-vopc vgpr-index-mode s-memrealtime scalar-stores
		-atomic-fmin-fmax-global-f32 -atomic-fmin-fmax-global-f64
		-atomic-fmin-fmax-flat-f32 -atomic-fmin-fmax-flat-f64 `
	vega = gfx8 + `gfx9 -volcanic-islands gfx9-insts
		vop3p add-no-carry-insts fast-fmaf cvt-norm-insts cvt-pknorm-vop3-insts -trig-reduced-range -movrel
		sdwa-omod sdwa-scalar sdwa-sdst -sdwa-mav -sdwa-out-mods-vopc
		aperture-regs flat-global-insts flat-scratch-insts flat-inst-offsets vmem-to-lds-load-insts
		scalar-atomics scalar-flat-scratch-insts unaligned-ds-access unaligned-scratch-access xnack-support
		a16 r128-a16 -mimg-r128 negative-scratch-offset-bug image-gather4-d16-bug `
	vega20 = vega + `sramecc-support half-rate-64-ops dl-insts fma-mix-insts
		dot1-insts dot2-insts dot7-insts dot10-insts `

	cdna1 = vega20 + `mai-insts pk-fmac-f16-inst dot3-insts dot4-insts dot5-insts dot6-insts
		atomic-fadd-no-rtn-insts atomic-buffer-global-pk-add-f16-no-rtn-insts mfma-inline-literal-bug `
	cdna2 = cdna1 + `gfx90a-insts vgpr-align2 packed-tid kernarg-preload back-off-barrier
		full-rate-64-ops -half-rate-64-ops fmacf64-inst packed-fp32-ops dpp-64bit
		atomic-fadd-rtn-insts flat-buffer-global-fadd-f64-inst atomic-fmin-fmax-flat-f64 atomic-fmin-fmax-global-f64
		atomic-buffer-global-pk-add-f16-insts -atomic-buffer-global-pk-add-f16-no-rtn-insts
		-gds -ds-src2-insts -extended-image-insts -image-gather4-d16-bug -mfma-inline-literal-bug `
	cdna3 = cdna2 + packedAtomics + `gfx940-insts architected-flat-scratch lshl-add-u64-inst
		flat-atomic-fadd-f32-inst memory-atomic-fadd-f32-denormal-support
		agent-scope-fine-grained-remote-memory-atomics -image-insts -mad-mac-f32-insts `
	cdna4 = cdna3 + fp8 + `gfx950-insts addressablelocalmemorysize163840 -addressablelocalmemorysize65536
		ashr-pk-insts bitop3-insts prng-inst permlane16-swap permlane32-swap dot12-insts dot13-insts
		minimum3-maximum3-f32 minimum3-maximum3-pkf16 atomic-buffer-pk-add-bf16-inst
		bf16-cvt-insts cvt-pk-f16-f32-inst f32-to-f16bf16-cvt-sr-insts
		fp8-cvt-scale-insts bf8-cvt-scale-insts fp4-cvt-scale-insts fp6bf6-cvt-scale-insts
		f16bf16-to-fp6bf6-cvt-scale-insts `

	gfx10 = vega + `gfx10 -gfx9 gfx10-insts -gfx7-gfx8-gfx9-insts -gcn3-encoding wavefrontsize32 -wavefrontsize64
		vop3-literal dl-insts fma-mix-insts pk-fmac-f16-inst dpp8 no-sdst-cmpx movrel -vgpr-index-mode
		vscnt back-off-barrier no-data-dep-hazard max-hard-clause-length-63
		g16 nsa-encoding mimg-r128 -r128-a16 -negative-scratch-offset-bug -image-gather4-d16-bug
		atomic-fmin-fmax-global-f32 atomic-fmin-fmax-global-f64 atomic-fmin-fmax-flat-f32 atomic-fmin-fmax-flat-f64 `
	rdna1 = gfx10 + `get-wave-id-inst flat-segment-offset-bug inst-fwd-prefetch-bug lds-misaligned-bug offset-3f-bug
		negative-unaligned-scratch-offset-bug nsa-clause-bug nsa-to-vmem-bug lds-branch-vmem-war-hazard
		smem-to-vector-write-hazard vmem-to-scalar-write-hazard vcmpx-exec-war-hazard vcmpx-permlane-hazard `
	rdna2 = gfx10 + gfx10Dots + `gfx10-3-insts gfx10_a-encoding gfx10_b-encoding shader-cycles-register
		-xnack-support -mad-mac-f32-insts -ds-src2-insts -scalar-stores -scalar-atomics -scalar-flat-scratch-insts `
	gfx11 = rdna2 + `gfx11 -gfx10 gfx11-insts architected-flat-scratch packed-tid
		true16 real-true16 d16-write-vgpr32 vopd -sdwa -sdwa-omod -sdwa-scalar -sdwa-sdst
		dot8-insts dot9-insts dot12-insts -dot1-insts -dot2-insts -dot6-insts
		atomic-fadd-no-rtn-insts atomic-fadd-rtn-insts flat-atomic-fadd-f32-inst
		memory-atomic-fadd-f32-denormal-support -atomic-fmin-fmax-global-f64 -atomic-fmin-fmax-flat-f64
		max-hard-clause-length-32 -max-hard-clause-length-63 partial-nsa-encoding vcmpx-permlane-hazard
		-s-memtime-inst -s-memrealtime -vmem-to-lds-load-insts `
	rdna3  = gfx11 + `mad-intra-fwd-bug msaa-load-dst-sel-bug priv-enabled-trap2-nop-bug valu-trans-use-hazard `
	rdna35 = gfx11 + `salu-float dpp-src1-sgpr required-export-priority `
	rdna4  = gfx11 + packedAtomics + `gfx12 -gfx11 gfx12-insts architected-sgprs allocate1_5xvgprs -real-true16
		salu-float pseudo-scalar-trans dpp-src1-sgpr fp8-conversion-insts dot11-insts -dot5-insts
		ieee-minimum-maximum-insts minimum3-maximum3-f16 minimum3-maximum3-f32
		scalar-dwordx3-loads restricted-soffset -gds -gws -vmem-write-vgpr-in-order waits-before-system-scope-stores
		atomic-buffer-global-pk-add-f16-insts atomic-buffer-pk-add-bf16-inst
		agent-scope-fine-grained-remote-memory-atomics shader-cycles-hi-lo-registers -shader-cycles-register
		bvh-dual-bvh-8-insts default-component-broadcast -default-component-zero `

	sixteenBanks  = "ldsbankcount16 -ldsbankcount32 "
	gfx10Dots     = "dot1-insts dot2-insts dot5-insts dot6-insts dot7-insts dot10-insts "
	packedAtomics = "atomic-ds-pk-add-16-insts atomic-flat-pk-add-16-insts atomic-global-pk-add-bf16-inst "
	fp8           = "fp8-insts fp8-conversion-insts "
	generic       = "requires-cov6 "
)
