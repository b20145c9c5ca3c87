// What a processor may have. The feature names are those of processors.go.

def isGFX7Plus : HasFeature<"ci-insts", "gfx7 or later">;
def isGFX8Plus : HasFeature<"gfx8-insts", "gfx8 or later">;
def isGFX9Plus : HasFeature<"gfx9-insts", "gfx9 or later">;
def isGFX10Plus : HasFeature<"gfx10-insts", "gfx10 or later">;
def isGFX11Plus : HasFeature<"gfx11-insts", "gfx11 or later">;
def isGFX12Plus : HasFeature<"gfx12-insts", "gfx12 or later">;
def isGFX90APlus : HasFeature<"gfx90a-insts", "the instructions of gfx90a">;
def isGFX940Plus : HasFeature<"gfx940-insts", "the instructions of gfx942">;
def HasGFX950Insts : HasFeature<"gfx950-insts", "the instructions of gfx950">;
def HasGFX10_3Insts : HasFeature<"gfx10-3-insts", "gfx1030 or later">;
def HasGFX10_AEncoding : HasFeature<"gfx10_a-encoding", "gfx1013, or gfx1030 or later">;
def HasGFX10_BEncoding : HasFeature<"gfx10_b-encoding", "gfx1030 or later">;
def isGFX6 : Not<isGFX7Plus, "a gfx6 instruction">;
def isGFX6GFX7 : Not<isGFX8Plus, "an instruction from before gfx8">;
def isGFX7Only : AllOf<[isGFX7Plus, isGFX6GFX7], "a gfx7 instruction">;
def isNotGFX9Plus : Not<isGFX9Plus, "an instruction from before gfx9">;
def isNotGFX10Plus : Not<isGFX10Plus, "an instruction from before gfx10">;
def isNotGFX11Plus : Not<isGFX11Plus, "an instruction from before gfx11">;
def isNotGFX12Plus : Not<isGFX12Plus, "an instruction from before gfx12">;
def isNotGFX90APlus : Not<isGFX90APlus, "an instruction that gfx90a dropped">;
def isNotGFX940Plus : Not<isGFX940Plus, "an instruction that gfx942 dropped">;
def isGFX8Only : AllOf<[isGFX8Plus, isNotGFX9Plus], "a gfx8 instruction">;
def isGFX9Only : AllOf<[isGFX9Plus, isNotGFX10Plus], "a gfx9 instruction">;
def isGFX8GFX9 : AllOf<[isGFX8Plus, isNotGFX10Plus], "an instruction of gfx8 or gfx9">;
def isGFX8GFX9GFX10 : AllOf<[isGFX8Plus, isNotGFX11Plus], "an instruction of gfx8, gfx9 or gfx10">;
def isGFX10Only : AllOf<[isGFX10Plus, isNotGFX11Plus], "a gfx10 instruction">;
def isGFX11Only : AllOf<[isGFX11Plus, isNotGFX12Plus], "a gfx11 instruction">;

def isWave32 : HasFeature<"wavefrontsize32", "wave32">;
def isWave64 : HasFeature<"wavefrontsize64", "wave64">;

// 16-bit values live in whole registers up to gfx10. From gfx11 each instruction has two forms:
// _t16 names a half of a register, and _fake16 keeps to whole ones.
def Has16BitInsts : HasFeature<"16-bit-insts", "16-bit instructions">;
def UseRealTrue16Insts : HasFeature<"real-true16", "16-bit registers (real-true16)">;
def NotUseRealTrue16Insts : Not<UseRealTrue16Insts, "16-bit values in whole registers">;
def UseFakeTrue16Insts : AllOf<[isGFX11Plus, NotUseRealTrue16Insts], "the _fake16 instructions of gfx11 and later">;
def NotHasTrue16BitInsts : Not<isGFX11Plus, "a 16-bit instruction from before gfx11">;

def HasGDS : HasFeature<"gds", "the global data share">;
def HasGetWaveIdInst : HasFeature<"get-wave-id-inst", "s_get_waveid_in_workgroup">;
def HasGWS : HasFeature<"gws", "global wave sync">;
def Has16LDSBanks : HasFeature<"ldsbankcount16", "LDS of 16 banks">;
def Has32LDSBanks : Not<Has16LDSBanks, "LDS of 32 banks">;
def HasScalarStores : HasFeature<"scalar-stores", "scalar stores">;
def HasXNACK : HasFeature<"xnack", "the replay of faulting accesses (xnack)">;
def HasBitOp3Insts : HasFeature<"bitop3-insts", "v_bitop3">;
def HasMinimum3Maximum3F32 : HasFeature<"minimum3-maximum3-f32", "v_minimum3_f32 and v_maximum3_f32">;
def HasMinimum3Maximum3PKF16 : HasFeature<"minimum3-maximum3-pkf16", "v_pk_minimum3_f16 and v_pk_maximum3_f16">;
def HasCvtPkF16F32Inst : HasFeature<"cvt-pk-f16-f32-inst", "v_cvt_pk_f16_f32">;
def HasBF16ConversionInsts : HasFeature<"bf16-cvt-insts", "conversions to bf16">;
def HasUnpackedD16VMem : HasFeature<"unpacked-d16-vmem", "a register for each 16-bit channel">;
def HasPackedD16VMem : AllOf<[isGFX8Plus, Not<HasUnpackedD16VMem, "packed 16-bit channels">], "packed 16-bit channels">;
def HasVOP3PInsts : HasFeature<"vop3p", "packed 16-bit instructions">;
def HasVOP3Literal : HasFeature<"vop3-literal", "literals in VOP3 instructions">;
def HasAddNoCarryInsts : HasFeature<"add-no-carry-insts", "an add without a carry">;
def NotHasAddNoCarryInsts : Not<HasAddNoCarryInsts, "an instruction from before gfx9">;
def HasIntClamp : HasFeature<"int-clamp-insts", "saturating integer instructions">;
def HasMadMacF32Insts : HasFeature<"mad-mac-f32-insts", "the unfused multiply-add">;
def HasMadMixInsts : HasFeature<"mad-mix-insts", "mixed-precision multiply-add">;
def HasFmaMixInsts : HasFeature<"fma-mix-insts", "mixed-precision FMA">;
def HasDLInsts : HasFeature<"dl-insts", "v_fmac_f32 and v_xnor_b32">;
def HasFmacF64Inst : HasFeature<"fmacf64-inst", "v_fmac_f64">;
def HasPackedFP32Ops : HasFeature<"packed-fp32-ops", "packed f32 instructions">;
def HasLshlAddU64Inst : HasFeature<"lshl-add-u64-inst", "v_lshl_add_u64">;
def HasMADIntraFwdBug : HasFeature<"mad-intra-fwd-bug", "the gfx11 form of the 64-bit multiply-add">;
def HasNotMADIntraFwdBug : Not<HasMADIntraFwdBug, "the usual form of the 64-bit multiply-add">;
def HasSALUFloatInsts : HasFeature<"salu-float", "scalar float instructions">;
def HasPseudoScalarTrans : HasFeature<"pseudo-scalar-trans", "scalar transcendentals">;
def HasIEEEMinimumMaximumInsts : HasFeature<"ieee-minimum-maximum-insts", "IEEE 2019 minimum and maximum">;
def HasMAIInsts : HasFeature<"mai-insts", "MFMA instructions">;
def HasFP8Insts : HasFeature<"fp8-insts", "8-bit float MFMA">;
def HasFP8ConversionInsts : HasFeature<"fp8-conversion-insts", "8-bit float conversions">;
def HasXF32Insts : HasFeature<"xf32-insts", "xf32 MFMA">;
def NeedsAlignedVGPRs : HasFeature<"vgpr-align2", "even-aligned register tuples">;
foreach n = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12] in
  def HasDot#n#Insts : HasFeature<"dot" # n # "-insts", "the dot products of dot" # n # "-insts">;

def HasFlatAddressSpace : HasFeature<"flat-address-space", "flat instructions">;
def HasFlatGlobalInsts : HasFeature<"flat-global-insts", "global memory instructions">;
def HasFlatScratchInsts : HasFeature<"flat-scratch-insts", "scratch memory instructions">;
def HasArchitectedFlatScratch : HasFeature<"architected-flat-scratch", "architected flat scratch">;
def RequestsFlatScratch : HasFeature<"enable-flat-scratch", "+enable-flat-scratch">;
def OptsForFlatScratch : AllOf<[HasFlatScratchInsts, RequestsFlatScratch], "flat scratch">;
def EnableFlatScratch : AnyOf<[HasArchitectedFlatScratch, OptsForFlatScratch], "flat scratch">;
def DisableFlatScratch : Not<EnableFlatScratch, "scratch access through a buffer">;
def HasFlatScratchSVSMode : AnyOf<[isGFX940Plus, isGFX11Plus], "scratch addresses in two registers">;
def UsesFlatForGlobal : HasFeature<"flat-for-global", "flat instructions for global memory">;
def NotUsesFlatForGlobal : Not<UsesFlatForGlobal, "buffer instructions for global memory">;
def UsesAddr64 : AllOf<[isGFX6GFX7, NotUsesFlatForGlobal], "64-bit buffer addresses">;
def HasD16LoadStore : AllOf<[isGFX9Plus], "loads and stores of register halves">;
// Where ECC may be on, a load into one half of a register overwrites the other.
def MayHaveSRAMECC : HasFeature<"sramecc", "SRAM ECC">;
def HasNoSRAMECC : Not<MayHaveSRAMECC, "a chip without SRAM ECC">;
def D16PreservesUnusedBits
    : AllOf<[HasD16LoadStore, HasNoSRAMECC], "half-register loads that keep the other half (no SRAM ECC)">;
def LDSRequiresM0Init : Not<isGFX9Plus, "an LDS instruction from before gfx9">;
def NotLDSRequiresM0Init : AllOf<[isGFX9Plus], "gfx9 or later">;
def HasUnalignedDSAccess : HasFeature<"unaligned-ds-access", "unaligned LDS access">;
def InUnalignedAccessMode : HasFeature<"unaligned-access-mode", "the unaligned access mode">;
def HasUnalignedAccessMode : AllOf<[HasUnalignedDSAccess, InUnalignedAccessMode], "unaligned LDS access">;
def HasScalarDwordx3Loads : HasFeature<"scalar-dwordx3-loads", "96-bit scalar loads">;

def HasAtomicFaddNoRtnInsts : HasFeature<"atomic-fadd-no-rtn-insts", "an f32 atomic add">;
def HasAtomicFaddRtnInsts
    : HasFeature<"atomic-fadd-rtn-insts", "an f32 atomic add that returns the old value (atomic-fadd-rtn-insts)">;
def HasFlatAtomicFaddF32Inst : HasFeature<"flat-atomic-fadd-f32-inst", "a flat f32 atomic add">;
def HasFlatBufferGlobalAtomicFaddF64Inst : HasFeature<"flat-buffer-global-fadd-f64-inst", "an f64 atomic add">;
def HasAtomicBufferGlobalPkAddF16Insts
    : HasFeature<"atomic-buffer-global-pk-add-f16-insts", "a packed f16 atomic add that returns the old value">;
def HasOnlyNoRtnPkAddF16 : HasFeature<"atomic-buffer-global-pk-add-f16-no-rtn-insts", "a packed f16 atomic add">;
def HasAtomicBufferGlobalPkAddF16NoRtnInsts
    : AnyOf<[HasAtomicBufferGlobalPkAddF16Insts, HasOnlyNoRtnPkAddF16], "a packed f16 atomic add">;
def HasAtomicFlatPkAdd16Insts : HasFeature<"atomic-flat-pk-add-16-insts", "a flat packed atomic add">;
def HasAtomicDsPkAdd16Insts : HasFeature<"atomic-ds-pk-add-16-insts", "a packed atomic add in LDS">;
def HasAtomicGlobalPkAddBF16Inst : HasFeature<"atomic-global-pk-add-bf16-inst", "a packed bf16 atomic add">;
def HasAtomicBufferPkAddBF16Inst : HasFeature<"atomic-buffer-pk-add-bf16-inst", "a packed bf16 buffer atomic add">;
foreach type = ["32", "64"] in {
  def HasAtomicFMinFMaxF#type#GlobalInsts
      : HasFeature<"atomic-fmin-fmax-global-f" # type, "f" # type # " atomic min and max">;
  def HasAtomicFMinFMaxF#type#FlatInsts
      : HasFeature<"atomic-fmin-fmax-flat-f" # type, "flat f" # type # " atomic min and max">;
}

def IEEEModeEnabled : ModePredicate<1, 0>;
def IEEEModeDisabled : ModePredicate<1, 1>;
def DX10ClampEnabled : ModePredicate<2, 0>;
def FP32Denormals : ModePredicate<12, 0>;
def NoFP32Denormals : ModePredicate<12, 12>;
def FP64Denormals : ModePredicate<48, 0>;
def NoFP64Denormals : ModePredicate<48, 48>;
def FP16Denormals : ModePredicate<48, 0>;
def NoFP16Denormals : ModePredicate<48, 48>;
