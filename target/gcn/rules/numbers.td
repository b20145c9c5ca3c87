// The number of each operation on gfx9, gfx10, gfx11 and gfx12, in runs that stay together on all of them.
// An instruction finds its operation by its name less its suffixes; see InstSI in base.td.

// Instructions that take no bytes.
let Traits = MetaTrait in
foreach name = ["KILL", "WAVE_BARRIER", "SCHED_BARRIER", "SCHED_GROUP_BARRIER", "IGLP_OPT", "SI_MASKED_UNREACHABLE",
                "FAKE_USE", "LIFETIME_START", "LIFETIME_END", "ATOMIC_FENCE", "WAIT_IF_PENDING"] in
  def name#_encoding : Encoding<PseudoFormat, [No, No, No, No]>;

//===-- SOP1 --------------------------------------------------------------===//

defm S_ : Run<SOP1Format, [0, 3, 0, 0], ["MOV_B32", "MOV_B64"]>;
defm S_ : Run<SOP1Format, [4, 7, 30, 30], ["NOT_B32", "NOT_B64"]>;
defm S_ : Run<SOP1Format, [6, 9, 28, 28], ["WQM_B32", "WQM_B64"]>;
defm S_ : Run<SOP1Format, [8, 11, 4, 4], ["BREV_B32", "BREV_B64"]>;
defm S_ : Run<SOP1Format, [10, 13, 22, 22], ["BCNT0_I32_B32", "BCNT0_I32_B64", "BCNT1_I32_B32", "BCNT1_I32_B64"]>;
defm S_ : Run<SOP1Format, [14, 17, No, No], ["FF0_I32_B32", "FF0_I32_B64"]>;
defm S_ : Run<SOP1Format, [16, 19, 8, 8], ["FF1_I32_B32", "FF1_I32_B64", "FLBIT_I32_B32", "FLBIT_I32_B64", "FLBIT_I32",
    "FLBIT_I32_I64", "SEXT_I32_I8", "SEXT_I32_I16", "BITSET0_B32", "BITSET0_B64", "BITSET1_B32", "BITSET1_B64"]>;
defm S_ : Run<SOP1Format, [28, 31, 71, 71], ["GETPC_B64", "SETPC_B64", "SWAPPC_B64"]>;
defm S_ : Run<SOP1Format, [32, 36, 33, 33], ["AND_SAVEEXEC_B64"]>;
defm S_ : Run<SOP1Format, [33, 37, 35, 35], ["OR_SAVEEXEC_B64"]>;
defm S_ : Run<SOP1Format, [34, 38, 37, 37], ["XOR_SAVEEXEC_B64"]>;
defm S_ : Run<SOP1Format, [35, 39, 49, 49], ["ANDN2_SAVEEXEC_B64"]>;
defm S_ : Run<SOP1Format, [40, 44, 26, 26], ["QUADMASK_B32", "QUADMASK_B64"]>;
defm S_ : Run<SOP1Format, [42, 46, 64, 64], ["MOVRELS_B32", "MOVRELS_B64", "MOVRELD_B32", "MOVRELD_B64"]>;
defm S_ : Run<SOP1Format, [48, 52, 21, 21], ["ABS_I32"]>;
defm S_ : Run<SOP1Format, [50, No, No, No], ["SET_GPR_IDX_IDX"]>;
defm S_ : Run<SOP1Format, [51, 55, 45, 45], ["ANDN1_SAVEEXEC_B64"]>;
defm S_ : Run<SOP1Format, [55, 59, 20, 20], ["BITREPLICATE_B64_B32"]>;
defm S_ : Run<SOP1Format, [No, 60, 32, 32], ["AND_SAVEEXEC_B32"]>;
defm S_ : Run<SOP1Format, [No, 61, 34, 34], ["OR_SAVEEXEC_B32"]>;
defm S_ : Run<SOP1Format, [No, 62, 36, 36], ["XOR_SAVEEXEC_B32"]>;
defm S_ : Run<SOP1Format, [No, 63, 48, 48], ["ANDN2_SAVEEXEC_B32"]>;
defm S_ : Run<SOP1Format, [No, 68, 44, 44], ["ANDN1_SAVEEXEC_B32"]>;
defm S_ : Run<SOP1Format, [No, No, 76, 76], ["SENDMSG_RTN_B32", "SENDMSG_RTN_B64"]>;
defm S_ : Run<SOP1Format, [No, No, 96, 96], ["CEIL_F32", "FLOOR_F32", "TRUNC_F32", "RNDNE_F32", "CVT_F32_I32",
    "CVT_F32_U32", "CVT_I32_F32", "CVT_U32_F32", "CVT_F16_F32", "CVT_F32_F16", "CVT_HI_F32_F16", "CEIL_F16",
    "FLOOR_F16", "TRUNC_F16", "RNDNE_F16"]>;
defm S_ : Run<SOP1Format, [No, No, No, 88], ["SLEEP_VAR"]>;
let Traits = ConvergentTrait in {
  defm S_ : Run<SOP1Format, [No, No, No, 78], ["BARRIER_SIGNAL_IMM", "BARRIER_SIGNAL_ISFIRST_IMM",
      "GET_BARRIER_STATE_IMM", "BARRIER_INIT_M0", "BARRIER_JOIN_IMM"]>;
  defm S_ : Run<SOP1Format, [No, No, No, 78], ["BARRIER_SIGNAL_M0", "", "GET_BARRIER_STATE_M0", "", "BARRIER_JOIN_M0"]>;
}

//===-- SOP2 --------------------------------------------------------------===//

defm S_ : Run<SOP2Format, [0, 0, 0, 0], ["ADD_U32", "SUB_U32", "ADD_I32", "SUB_I32", "ADDC_U32", "SUBB_U32"]>;
defm S_ : Run<SOP2Format, [6, 6, 18, 18], ["MIN_I32", "MIN_U32", "MAX_I32", "MAX_U32"]>;
defm S_ : Run<SOP2Format, [10, 10, 48, 48], ["CSELECT_B32", "CSELECT_B64"]>;
defm S_ : Run<SOP2Format, [12, 14, 22, 22], ["AND_B32", "AND_B64", "OR_B32", "OR_B64", "XOR_B32", "XOR_B64"]>;
defm S_ : Run<SOP2Format, [18, 20, 34, 34], ["ANDN2_B32", "ANDN2_B64", "ORN2_B32", "ORN2_B64"]>;
defm S_ : Run<SOP2Format, [22, 24, 28, 28], ["NAND_B32", "NAND_B64", "NOR_B32", "NOR_B64", "XNOR_B32", "XNOR_B64"]>;
defm S_ : Run<SOP2Format, [28, 30, 8, 8], ["LSHL_B32", "LSHL_B64", "LSHR_B32", "LSHR_B64", "ASHR_I32", "ASHR_I64"]>;
defm S_ : Run<SOP2Format, [34, 36, 42, 42], ["BFM_B32", "BFM_B64", "MUL_I32"]>;
defm S_ : Run<SOP2Format, [37, 39, 38, 38], ["BFE_U32", "BFE_I32", "BFE_U64", "BFE_I64"]>;
defm S_ : Run<SOP2Format, [42, 44, 6, 6], ["ABSDIFF_I32"]>;
defm S_ : Run<SOP2Format, [44, 53, 45, 45], ["MUL_HI_U32", "MUL_HI_I32"]>;
defm S_ : Run<SOP2Format, [46, 46, 14, 14], ["LSHL1_ADD_U32", "LSHL2_ADD_U32", "LSHL3_ADD_U32", "LSHL4_ADD_U32"]>;
defm S_ : Run<SOP2Format, [50, 50, 50, 50], ["PACK_LL_B32_B16", "PACK_LH_B32_B16", "PACK_HH_B32_B16"]>;
defm S_ : Run<SOP2Format, [No, No, 53, 53], ["PACK_HL_B32_B16"]>;
defm S_ : Run<SOP2Format, [No, No, 64, 64], ["ADD_F32", "SUB_F32", "MIN_F32", "MAX_F32", "MUL_F32", "FMAAK_F32",
    "FMAMK_F32", "FMAC_F32", "CVT_PK_RTZ_F16_F32", "ADD_F16", "SUB_F16", "MIN_F16", "MAX_F16", "MUL_F16", "FMAC_F16"]>;
defm S_ : Run<SOP2Format, [No, No, No, 79], ["MINIMUM_F32", "MAXIMUM_F32", "MINIMUM_F16", "MAXIMUM_F16", "ADD_U64",
    "SUB_U64", "MUL_U64"]>;

//===-- SOPK --------------------------------------------------------------===//

defm S_ : Run<SOPKFormat, [0, 0, 0, 0], ["MOVK_I32"]>;
defm S_CMPK_ : Run<SOPKFormat, [2, 3, 3, No], ["EQ_I32", "LG_I32", "GT_I32", "GE_I32", "LT_I32", "LE_I32", "EQ_U32",
    "LG_U32", "GT_U32", "GE_U32", "LT_U32", "LE_U32"]>;
defm S_ : Run<SOPKFormat, [14, 15, 15, 15], ["ADDK_I32", "MULK_I32"]>;
defm S_ : Run<SOPKFormat, [17, 18, 17, 17], ["GETREG_B32", "SETREG_B32"]>;
defm S_ : Run<SOPKFormat, [20, 21, 19, 19], ["SETREG_IMM32_B32"]>;
defm S_ : Run<SOPKFormat, [No, 23, 24, No], ["WAITCNT_VSCNT", "WAITCNT_VMCNT", "WAITCNT_EXPCNT", "WAITCNT_LGKMCNT"]>;

//===-- SOPC --------------------------------------------------------------===//

defm S_CMP_ : Run<SOPCFormat, [0, 0, 0, 0], ["EQ_I32", "LG_I32", "GT_I32", "GE_I32", "LT_I32", "LE_I32", "EQ_U32",
    "LG_U32", "GT_U32", "GE_U32", "LT_U32", "LE_U32"]>;
defm S_ : Run<SOPCFormat, [12, 12, 12, 12], ["BITCMP0_B32", "BITCMP1_B32", "BITCMP0_B64", "BITCMP1_B64"]>;
defm S_ : Run<SOPCFormat, [17, No, No, No], ["SET_GPR_IDX_ON"]>;
defm S_CMP_ : Run<SOPCFormat, [18, 18, 16, 16], ["EQ_U64", "LG_U64"]>;
defm S_CMP_ : Run<SOPCFormat, [No, No, 65, 65], ["LT_F32", "EQ_F32", "LE_F32", "GT_F32", "LG_F32", "GE_F32", "O_F32",
    "U_F32", "NGE_F32", "NLG_F32", "NGT_F32", "NLE_F32", "NEQ_F32", "NLT_F32", "", "", "LT_F16", "EQ_F16", "LE_F16",
    "GT_F16", "LG_F16", "GE_F16", "O_F16", "U_F16", "NGE_F16", "NLG_F16", "NGT_F16", "NLE_F16", "NEQ_F16", "NLT_F16"]>;

//===-- SOPP --------------------------------------------------------------===//

defm S_ : Run<SOPPFormat, [0, 0, 0, 0], ["NOP"]>;
defm S_ : Run<SOPPFormat, [1, 1, 48, 48], ["ENDPGM"]>;
defm S_ : Run<SOPPFormat, [2, 2, 32, 32], ["BRANCH"]>;
defm S_ : Run<SOPPFormat, [4, 4, 33, 33], ["CBRANCH_SCC0", "CBRANCH_SCC1", "CBRANCH_VCCZ", "CBRANCH_VCCNZ",
    "CBRANCH_EXECZ", "CBRANCH_EXECNZ"]>;
defm S_ : Run<SOPPFormat, [12, 12, 9, 9], ["WAITCNT"]>;
defm S_ : Run<SOPPFormat, [13, 13, 2, 2], ["SETHALT", "SLEEP"]>;
defm S_ : Run<SOPPFormat, [15, 15, 53, 53], ["SETPRIO", "SENDMSG", "SENDMSGHALT"]>;
defm S_ : Run<SOPPFormat, [18, 18, 16, 16], ["TRAP"]>;
defm S_ : Run<SOPPFormat, [19, 19, 60, 60], ["ICACHE_INV"]>;
defm S_ : Run<SOPPFormat, [20, 20, 56, 56], ["INCPERFLEVEL", "DECPERFLEVEL", "TTRACEDATA"]>;
defm S_ : Run<SOPPFormat, [28, No, No, No], ["SET_GPR_IDX_OFF"]>;
defm S_ : Run<SOPPFormat, [No, 31, 31, 31], ["CODE_END"]>;
defm S_ : Run<SOPPFormat, [No, 32, 4, No], ["INST_PREFETCH"]>;
defm S_ : Run<SOPPFormat, [No, 33, 5, 5], ["CLAUSE"]>;
defm S_ : Run<SOPPFormat, [No, 34, 10, 10], ["WAIT_IDLE"]>;
defm S_ : Run<SOPPFormat, [No, 35, 8, 8], ["WAITCNT_DEPCTR"]>;
defm S_ : Run<SOPPFormat, [No, 36, 17, 17], ["ROUND_MODE", "DENORM_MODE"]>;
defm S_ : Run<SOPPFormat, [No, 40, 59, 59], ["TTRACEDATA_IMM"]>;
defm S_ : Run<SOPPFormat, [No, No, 7, 7], ["DELAY_ALU"]>;
defm S_ : Run<SOPPFormat, [No, No, 11, 11], ["WAIT_EVENT"]>;
defm S_ : Run<SOPPFormat, [No, No, No, 64], ["WAIT_LOADCNT", "WAIT_STORECNT", "WAIT_SAMPLECNT", "WAIT_BVHCNT",
    "WAIT_EXPCNT", "", "WAIT_DSCNT", "WAIT_KMCNT", "WAIT_LOADCNT_DSCNT", "WAIT_STORECNT_DSCNT"]>;
let Traits = ConvergentTrait in {
  defm S_ : Run<SOPPFormat, [10, 10, 61, No], ["BARRIER"]>;
  defm S_ : Run<SOPPFormat, [No, No, No, 20], ["BARRIER_WAIT", "BARRIER_LEAVE"]>;
}

//===-- SMEM --------------------------------------------------------------===//

defm S_ : Run<SMEMFormat, [0, 0, 0, 0], ["LOAD_DWORD", "LOAD_DWORDX2", "LOAD_DWORDX4", "LOAD_DWORDX8",
    "LOAD_DWORDX16"]>;
defm S_ : Run<SMEMFormat, [8, 8, 8, 16], ["BUFFER_LOAD_DWORD", "BUFFER_LOAD_DWORDX2", "BUFFER_LOAD_DWORDX4",
    "BUFFER_LOAD_DWORDX8", "BUFFER_LOAD_DWORDX16"]>;
defm S_ : Run<SMEMFormat, [32, 32, 33, 33], ["DCACHE_INV"]>;
defm S_ : Run<SMEMFormat, [33, 33, No, No], ["DCACHE_WB", "", "", "MEMTIME", "MEMREALTIME"]>;
defm S_ : Run<SMEMFormat, [34, No, No, No], ["DCACHE_INV_VOL", "DCACHE_WB_VOL"]>;
defm S_ : Run<SMEMFormat, [No, 31, 32, No], ["GL1_INV"]>;
defm S_ : Run<SMEMFormat, [No, No, No, 5], ["LOAD_DWORDX3", "", "", "LOAD_I8", "LOAD_U8", "LOAD_I16", "LOAD_U16"]>;
defm S_ : Run<SMEMFormat, [No, No, No, 21], ["BUFFER_LOAD_DWORDX3", "", "", "BUFFER_LOAD_I8", "BUFFER_LOAD_U8",
    "BUFFER_LOAD_I16", "BUFFER_LOAD_U16"]>;
defm S_ : Run<SMEMFormat, [No, No, No, 38], ["PREFETCH_DATA", "BUFFER_PREFETCH_DATA"]>;

//===-- VOP1 --------------------------------------------------------------===//

defm V_ : Run<VOP1Format, [0, 0, 0, 0], ["NOP", "", "", "CVT_I32_F64", "CVT_F64_I32", "CVT_F32_I32", "CVT_F32_U32",
    "CVT_U32_F32", "CVT_I32_F32", "", "CVT_F16_F32", "CVT_F32_F16", "CVT_RPI_I32_F32", "CVT_FLR_I32_F32",
    "CVT_OFF_F32_I4", "CVT_F32_F64", "CVT_F64_F32", "CVT_F32_UBYTE0", "CVT_F32_UBYTE1", "CVT_F32_UBYTE2",
    "CVT_F32_UBYTE3", "CVT_U32_F64", "CVT_F64_U32", "TRUNC_F64", "CEIL_F64", "RNDNE_F64", "FLOOR_F64"]>;
let Dual = 8 in defm V_ : Run<VOP1Format, [1, 1, 1, 1], ["MOV_B32"]>;
defm V_ : Run<VOP1Format, [27, 32, 32, 32], ["FRACT_F32", "TRUNC_F32", "CEIL_F32", "RNDNE_F32", "FLOOR_F32"]>;
defm V_ : Run<VOP1Format, [43, 55, 55, 55], ["NOT_B32", "BFREV_B32", "FFBH_U32", "FFBL_B32", "FFBH_I32",
    "FREXP_EXP_I32_F64", "FREXP_MANT_F64", "FRACT_F64", "FREXP_EXP_I32_F32", "FREXP_MANT_F32"]>;
defm V_ : Run<VOP1Format, [56, No, No, No], ["MOV_B64"]>;
defm V_ : Run<VOP1Format, [57, 80, 80, 80], ["CVT_F16_U16", "CVT_F16_I16", "CVT_U16_F16", "CVT_I16_F16"]>;
defm V_ : Run<VOP1Format, [66, 89, 89, 89], ["FREXP_MANT_F16", "FREXP_EXP_I16_F16", "FLOOR_F16", "CEIL_F16",
    "TRUNC_F16", "RNDNE_F16", "FRACT_F16"]>;
defm V_ : Run<VOP1Format, [81, 101, 101, 101], ["SWAP_B32"]>;
defm V_ : Run<VOP1Format, [82, No, No, No], ["ACCVGPR_MOV_B32"]>;
defm V_ : Run<VOP1Format, [84, No, No, 108], ["CVT_F32_FP8", "CVT_F32_BF8", "CVT_PK_F32_FP8", "CVT_PK_F32_BF8"]>;
defm V_ : Run<VOP1Format, [88, No, No, No], ["PRNG_B32"]>;
defm V_ : Run<VOP1Format, [No, 66, 66, 66], ["MOVRELD_B32", "MOVRELS_B32"]>;
defm V_ : Run<VOP1Format, [No, No, 28, 28], ["MOV_B16"]>;
defm V_ : Run<VOP1Format, [No, No, 106, 106], ["CVT_I32_I16", "CVT_U32_U16"]>;
let Traits = ConvergentTrait in {
  defm V_ : Run<VOP1Format, [89, No, No, No], ["PERMLANE16_SWAP_B32", "PERMLANE32_SWAP_B32"]>;
  defm V_ : Run<VOP1Format, [2, 2, 2, 2], ["READFIRSTLANE_B32"]>;
  defm V_ : Run<VOP1Format, [No, No, 103, 103], ["PERMLANE64_B32"]>;
}
let Traits = TransTrait in {
  defm V_ : Run<VOP1Format, [32, 37, 37, 37], ["EXP_F32"]>;
  defm V_ : Run<VOP1Format, [33, 39, 39, 39], ["LOG_F32"]>;
  defm V_ : Run<VOP1Format, [34, 42, 42, 42], ["RCP_F32", "RCP_IFLAG_F32"]>;
  defm V_ : Run<VOP1Format, [36, 46, 46, 46], ["RSQ_F32", "RCP_F64"]>;
  defm V_ : Run<VOP1Format, [38, 49, 49, 49], ["RSQ_F64"]>;
  defm V_ : Run<VOP1Format, [39, 51, 51, 51], ["SQRT_F32", "SQRT_F64", "SIN_F32", "COS_F32"]>;
  defm V_ : Run<VOP1Format, [61, 84, 84, 84], ["RCP_F16", "SQRT_F16", "RSQ_F16", "LOG_F16", "EXP_F16"]>;
  defm V_ : Run<VOP1Format, [73, 96, 96, 96], ["SIN_F16", "COS_F16"]>;
}

//===-- VOP2 --------------------------------------------------------------===//

let Dual = 9 in defm V_ : Run<VOP2Format, [0, 1, 1, 1], ["CNDMASK_B32"]>;
let Dual = 4 in defm V_ : Run<VOP2Format, [1, 3, 3, 3], ["ADD_F32"]>;
let Dual = 5 in defm V_ : Run<VOP2Format, [2, 4, 4, 4], ["SUB_F32"]>;
let Dual = 6 in defm V_ : Run<VOP2Format, [3, 5, 5, 5], ["SUBREV_F32"]>;
let OnGFX90A = 0x2a1, Dual = 7 in defm V_ : Run<VOP2Format, [4, 7, 7, 7], ["MUL_LEGACY_F32"]>;
defm V_ : Run<VOP2Format, [4, No, No, No], ["FMAC_F64"]>;
let Dual = 3 in defm V_ : Run<VOP2Format, [5, 8, 8, 8], ["MUL_F32"]>;
defm V_ : Run<VOP2Format, [6, 9, 9, 9], ["MUL_I32_I24", "MUL_HI_I32_I24", "MUL_U32_U24", "MUL_HI_U32_U24"]>;
let Dual = 11 in defm V_ : Run<VOP2Format, [10, 15, 15, 21], ["MIN_F32"]>;
let Dual = 10 in defm V_ : Run<VOP2Format, [11, 16, 16, 22], ["MAX_F32"]>;
defm V_ : Run<VOP2Format, [12, 17, 17, 17], ["MIN_I32", "MAX_I32", "MIN_U32", "MAX_U32"]>;
defm V_ : Run<VOP2Format, [16, 22, 25, 25], ["LSHRREV_B32"]>;
defm V_ : Run<VOP2Format, [17, 24, 26, 26], ["ASHRREV_I32"]>;
let Dual = 17 in defm V_ : Run<VOP2Format, [18, 26, 24, 24], ["LSHLREV_B32"]>;
let Dual = 18 in defm V_ : Run<VOP2Format, [19, 27, 27, 27], ["AND_B32"]>;
defm V_ : Run<VOP2Format, [20, 28, 28, 28], ["OR_B32", "XOR_B32"]>;
defm V_ : Run<VOP2Format, [22, 31, No, No], ["MAC_F32", "MADMK_F32", "MADAK_F32"]>;
let Dual = 2 in defm V_ : Run<VOP2Format, [23, 44, 44, 44], ["FMAMK_F32"]>;
let Dual = 1 in defm V_ : Run<VOP2Format, [24, 45, 45, 45], ["FMAAK_F32"]>;
defm V_ : Run<VOP2Format, [25, 0x30f, 0x300, 0x300], ["ADD_CO_U32", "SUB_CO_U32"]>;
defm V_ : Run<VOP2Format, [27, 0x319, 0x302, 0x302], ["SUBREV_CO_U32"]>;
defm V_ : Run<VOP2Format, [28, 40, 32, 32], ["ADDC_U32", "SUBB_U32", "SUBBREV_U32"]>;
defm V_ : Run<VOP2Format, [31, 50, 50, 50], ["ADD_F16", "SUB_F16", "SUBREV_F16", "MUL_F16"]>;
defm V_ : Run<VOP2Format, [35, No, No, No], ["MAC_F16", "MADMK_F16", "MADAK_F16", "ADD_U16", "SUB_U16", "SUBREV_U16"]>;
defm V_ : Run<VOP2Format, [41, 0x305, 0x305, 0x305], ["MUL_LO_U16"]>;
defm V_ : Run<VOP2Format, [42, 0x314, 0x338, 0x338], ["LSHLREV_B16"]>;
defm V_ : Run<VOP2Format, [43, 0x307, 0x339, 0x339], ["LSHRREV_B16", "ASHRREV_I16"]>;
defm V_ : Run<VOP2Format, [45, 57, 57, 49], ["MAX_F16"]>;
defm V_ : Run<VOP2Format, [46, 58, 58, 48], ["MIN_F16"]>;
defm V_ : Run<VOP2Format, [47, 0x309, 0x309, 0x309], ["MAX_U16", "MAX_I16", "MIN_U16", "MIN_I16"]>;
defm V_ : Run<VOP2Format, [51, 59, 59, 59], ["LDEXP_F16"]>;
let Dual = 16 in defm V_ : Run<VOP2Format, [52, 37, 37, 37], ["ADD_U32"]>;
defm V_ : Run<VOP2Format, [53, 38, 38, 38], ["SUB_U32", "SUBREV_U32"]>;
let Dual = 0 in defm V_ : Run<VOP2Format, [59, 43, 43, 43], ["FMAC_F32"]>;
defm V_ : Run<VOP2Format, [61, 30, 30, 30], ["XNOR_B32"]>;
defm V_ : Run<VOP2Format, [0x296, 47, 47, 47], ["CVT_PKRTZ_F16_F32"]>;
defm V_ : Run<VOP2Format, [No, 54, 54, 54], ["FMAC_F16", "FMAMK_F16", "FMAAK_F16"]>;
defm V_ : Run<VOP2Format, [No, No, No, 2], ["ADD_F64_pseudo"]>;
defm V_ : Run<VOP2Format, [No, No, No, 6], ["MUL_F64_pseudo"]>;
defm V_ : Run<VOP2Format, [No, No, No, 13], ["MIN_NUM_F64", "MAX_NUM_F64"]>;
defm V_ : Run<VOP2Format, [No, No, No, 31], ["LSHLREV_B64_pseudo"]>;
let Traits = DotTrait in {
  let Dual = 12 in defm V_ : Run<VOP2Format, [55, 2, 2, No], ["DOT2C_F32_F16"]>;
  defm V_ : Run<VOP2Format, [56, No, No, No], ["DOT2C_I32_I16", "", "DOT8C_I32_I4"]>;
  defm V_ : Run<VOP2Format, [57, 13, No, No], ["DOT4C_I32_I8"]>;
}

//===-- VOP3 --------------------------------------------------------------===//

defm V_ : Run<VOP3Format, [0x1c0, 0x140, No, No], ["MAD_LEGACY_F32", "MAD_F32"]>;
defm V_ : Run<VOP3Format, [0x1c2, 0x142, 0x20a, 0x20a], ["MAD_I32_I24", "MAD_U32_U24", "CUBEID_F32", "CUBESC_F32",
    "CUBETC_F32", "CUBEMA_F32", "BFE_U32", "BFE_I32", "BFI_B32", "FMA_F32", "FMA_F64", "LERP_U8", "ALIGNBIT_B32",
    "ALIGNBYTE_B32"]>;
defm V_ : Run<VOP3Format, [0x1d0, 0x151, 0x219, 0x229], ["MIN3_F32"]>;
defm V_ : Run<VOP3Format, [0x1d1, 0x152, 0x21a, 0x21a], ["MIN3_I32", "MIN3_U32", "", "MAX3_I32", "MAX3_U32", "",
    "MED3_I32", "MED3_U32", "SAD_U8", "SAD_HI_U8", "SAD_U16", "SAD_U32", "CVT_PK_U8_F32", "DIV_FIXUP_F32",
    "DIV_FIXUP_F64"]>;
defm V_ : Run<VOP3Format, [0x1d3, 0x154, 0x21c, 0x22a], ["MAX3_F32"]>;
defm V_ : Run<VOP3Format, [0x1d6, 0x157, 0x21f, 0x231], ["MED3_F32"]>;
defm V_ : Run<VOP3Format, [0x1e0, 0x16d, 0x2fc, 0x2fc], ["DIV_SCALE_F32", "DIV_SCALE_F64"]>;
defm V_ : Run<VOP3Format, [0x1e2, 0x16f, 0x237, 0x237], ["DIV_FMAS_F32", "DIV_FMAS_F64", "MSAD_U8", "QSAD_PK_U16_U8",
    "MQSAD_PK_U16_U8"]>;
defm V_ : Run<VOP3Format, [0x1e7, 0x175, 0x23d, 0x23d], ["MQSAD_U32_U8"]>;
defm V_ : Run<VOP3Format, [0x1e8, 0x176, 0x2fe, 0x2fe], ["MAD_U64_U32", "MAD_I64_I32"]>;
defm V_ : Run<VOP3Format, [0x1ea, No, No, No], ["MAD_F16", "MAD_U16", "MAD_I16", "", "FMA_F16", "DIV_FIXUP_F16"]>;
defm V_ : Run<VOP3Format, [0x1ed, 0x344, 0x244, 0x244], ["PERM_B32"]>;
defm V_ : Run<VOP3Format, [0x1f1, 0x373, 0x259, 0x259], ["MAD_U32_U16"]>;
defm V_ : Run<VOP3Format, [0x1f2, 0x375, 0x25a, 0x25a], ["MAD_I32_I16"]>;
defm V_ : Run<VOP3Format, [0x1f3, 0x345, 0x245, 0x245], ["XAD_U32"]>;
defm V_ : Run<VOP3Format, [0x1f4, 0x351, 0x249, 0x22b], ["MIN3_F16"]>;
defm V_ : Run<VOP3Format, [0x1f5, 0x352, 0x24a, 0x24a], ["MIN3_I16", "MIN3_U16", "", "MAX3_I16", "MAX3_U16", "",
    "MED3_I16", "MED3_U16"]>;
defm V_ : Run<VOP3Format, [0x1f7, 0x354, 0x24c, 0x22c], ["MAX3_F16"]>;
defm V_ : Run<VOP3Format, [0x1fa, 0x357, 0x24f, 0x232], ["MED3_F16"]>;
defm V_ : Run<VOP3Format, [0x1fd, 0x346, 0x246, 0x246], ["LSHL_ADD_U32", "ADD_LSHL_U32"]>;
defm V_ : Run<VOP3Format, [0x1ff, 0x36d, 0x255, 0x255], ["ADD3_U32"]>;
defm V_ : Run<VOP3Format, [0x200, 0x36f, 0x256, 0x256], ["LSHL_OR_B32"]>;
defm V_ : Run<VOP3Format, [0x201, 0x371, 0x257, 0x257], ["AND_OR_B32", "OR3_B32"]>;
defm V_ : Run<VOP3Format, [0x204, 0x340, 0x241, 0x241], ["MAD_U16_gfx9"]>;
defm V_ : Run<VOP3Format, [0x205, 0x35e, 0x253, 0x253], ["MAD_I16_gfx9"]>;
defm V_ : Run<VOP3Format, [0x206, 0x34b, 0x248, 0x248], ["FMA_F16_gfx9"]>;
defm V_ : Run<VOP3Format, [0x207, 0x35f, 0x254, 0x254], ["DIV_FIXUP_F16_gfx9"]>;
defm V_ : Run<VOP3Format, [0x208, No, No, No], ["LSHL_ADD_U64"]>;
defm V_ : Run<VOP3Format, [0x234, No, No, No], ["BITOP3_B32"]>;
defm V_CVT_SCALEF32_ : Run<VOP3Format, [0x235, No, No, No], ["PK_FP8_F32", "PK_BF8_F32", "SR_FP8_F32", "SR_BF8_F32",
    "PK_F32_FP8", "PK_F32_BF8", "F32_FP8", "F32_BF8", "PK_FP4_F32", "SR_PK_FP4_F32", "PK_F32_FP4", "PK_FP8_F16",
    "PK_BF8_F16", "SR_FP8_F16", "SR_BF8_F16", "PK_FP8_BF16", "PK_BF8_BF16", "SR_FP8_BF16", "SR_BF8_BF16", "PK_F16_FP8",
    "PK_F16_BF8", "F16_FP8", "F16_BF8", "PK_FP4_F16", "PK_FP4_BF16", "SR_PK_FP4_F16", "SR_PK_FP4_BF16", "PK_F16_FP4",
    "PK_BF16_FP4", "2XPK16_FP6_F32", "2XPK16_BF6_F32", "SR_PK32_FP6_F32", "SR_PK32_BF6_F32", "PK32_F32_FP6",
    "PK32_F32_BF6", "PK32_FP6_F16", "PK32_FP6_BF16", "PK32_BF6_F16", "PK32_BF6_BF16", "SR_PK32_FP6_F16",
    "SR_PK32_FP6_BF16", "SR_PK32_BF6_F16", "SR_PK32_BF6_BF16", "PK32_F16_FP6", "PK32_BF16_FP6", "PK32_F16_BF6",
    "PK32_BF16_BF6"]>;
defm V_ : Run<VOP3Format, [0x265, No, No, No], ["ASHR_PK_I8_I32", "ASHR_PK_U8_I32"]>;
defm V_ : Run<VOP3Format, [0x267, No, No, No], ["CVT_PK_F16_F32", "CVT_PK_BF16_F32"]>;
defm V_CVT_SCALEF32_ : Run<VOP3Format, [0x269, No, No, No], ["PK_BF16_FP8", "PK_BF16_BF8"]>;
defm V_ : Run<VOP3Format, [0x280, 0x164, 0x327, No], ["ADD_F64", "MUL_F64", "MIN_F64", "MAX_F64"]>;
defm V_ : Run<VOP3Format, [0x284, 0x168, 0x32b, 0x32b], ["LDEXP_F64", "MUL_LO_U32", "MUL_HI_U32"]>;
defm V_ : Run<VOP3Format, [0x285, 0x16b, No, No], ["MUL_LO_I32"]>;
defm V_ : Run<VOP3Format, [0x287, 0x16c, 0x32e, 0x32e], ["MUL_HI_I32"]>;
defm V_ : Run<VOP3Format, [0x288, 0x362, 0x31c, 0x31c], ["LDEXP_F32"]>;
defm V_ : Run<VOP3Format, [0x28b, 0x364, 0x31e, 0x31e], ["BCNT_U32_B32", "MBCNT_LO_U32_B32", "MBCNT_HI_U32_B32"]>;
defm V_ : Run<VOP3Format, [0x28f, 0x2ff, 0x33c, No], ["LSHLREV_B64"]>;
defm V_ : Run<VOP3Format, [0x290, 0x300, 0x33d, 0x33d], ["LSHRREV_B64", "ASHRREV_I64"]>;
defm V_ : Run<VOP3Format, [0x292, 0x174, 0x32f, 0x32f], ["TRIG_PREOP_F64"]>;
defm V_ : Run<VOP3Format, [0x293, 0x363, 0x31d, 0x31d], ["BFM_B32"]>;
defm V_ : Run<VOP3Format, [0x294, 0x368, 0x321, 0x321], ["CVT_PKNORM_I16_F32", "CVT_PKNORM_U16_F32"]>;
defm V_ : Run<VOP3Format, [0x297, 0x36a, 0x323, 0x323], ["CVT_PK_U16_U32", "CVT_PK_I16_I32"]>;
defm V_ : Run<VOP3Format, [0x29c, 0x37f, 0x326, 0x326], ["ADD_I32"]>;
defm V_ : Run<VOP3Format, [0x29d, 0x376, 0x325, 0x325], ["SUB_I32"]>;
defm V_ : Run<VOP3Format, [0x29e, 0x30d, 0x30d, 0x30d], ["ADD_I16", "SUB_I16"]>;
defm V_ : Run<VOP3Format, [0x2a0, 0x311, 0x311, 0x311], ["PACK_B32_F16"]>;
defm V_ : Run<VOP3Format, [0x2a2, No, No, 0x369], ["CVT_PK_FP8_F32", "CVT_PK_BF8_F32", "CVT_SR_FP8_F32",
    "CVT_SR_BF8_F32"]>;
defm V_ : Run<VOP3Format, [0x2a6, No, No, No], ["CVT_SR_F16_F32", "CVT_SR_BF16_F32"]>;
defm V_ : Run<VOP3Format, [0x2a8, No, No, 0x22d], ["MINIMUM3_F32", "MAXIMUM3_F32"]>;
defm V_ : Run<VOP3Format, [No, 0x140, 0x209, 0x209], ["FMA_LEGACY_F32"]>;
defm V_ : Run<VOP3Format, [No, 0x178, 0x240, 0x240], ["XOR3_B32"]>;
defm V_ : Run<VOP3Format, [No, 0x303, 0x303, 0x303], ["ADD_NC_U16", "SUB_NC_U16"]>;
defm V_ : Run<VOP3Format, [No, No, 0x25d, 0x25d], ["CNDMASK_B16"]>;
defm V_ : Run<VOP3Format, [No, No, 0x25e, 0x269], ["MAXMIN_F32", "", "MAXMIN_F16"]>;
defm V_ : Run<VOP3Format, [No, No, 0x25f, 0x268], ["MINMAX_F32", "", "MINMAX_F16"]>;
defm V_ : Run<VOP3Format, [No, No, 0x262, 0x262], ["MAXMIN_U32", "MINMAX_U32", "MAXMIN_I32", "MINMAX_I32"]>;
defm V_ : Run<VOP3Format, [No, No, 0x362, 0x362], ["AND_B16", "OR_B16", "XOR_B16"]>;
defm V_ : Run<VOP3Format, [No, No, No, 0x22f], ["MINIMUM3_F16", "MAXIMUM3_F16"]>;
defm V_ : Run<VOP3Format, [No, No, No, 0x26c], ["MINIMUMMAXIMUM_F32", "MAXIMUMMINIMUM_F32", "MINIMUMMAXIMUM_F16",
    "MAXIMUMMINIMUM_F16"]>;
defm V_ : Run<VOP3Format, [No, No, No, 0x341], ["MINIMUM_F64", "MAXIMUM_F64"]>;
defm V_ : Run<VOP3Format, [No, No, No, 0x365], ["MINIMUM_F32", "MAXIMUM_F32", "MINIMUM_F16", "MAXIMUM_F16"]>;
let Traits = ConvergentTrait in {
  defm V_ : Run<VOP3Format, [0x289, 0x360, 0x360, 0x360], ["READLANE_B32", "WRITELANE_B32"]>;
  defm V_ : Run<VOP3Format, [No, 0x377, 0x25b, 0x25b], ["PERMLANE16_B32", "PERMLANEX16_B32"]>;
  defm V_ : Run<VOP3Format, [No, No, No, 0x30f], ["PERMLANE16_VAR_B32", "PERMLANEX16_VAR_B32"]>;
}
let Traits = DotTrait in {
  defm V_ : Run<VOP3Format, [No, No, 0x266, 0x266], ["DOT2_F16_F16", "DOT2_BF16_BF16"]>;
}
let Traits = TransTrait in {
  defm V_ : Run<VOP3Format, [No, No, No, 0x280], ["S_EXP_F32", "S_EXP_F16", "S_LOG_F32", "S_LOG_F16", "S_RCP_F32",
      "S_RCP_F16", "S_RSQ_F32", "S_RSQ_F16", "S_SQRT_F32", "S_SQRT_F16"]>;
}

//===-- VOP3P -------------------------------------------------------------===//

defm V_PK_ : Run<VOP3PFormat, [0, 0, 0, 0], ["MAD_I16", "MUL_LO_U16", "ADD_I16", "SUB_I16", "LSHLREV_B16",
    "LSHRREV_B16", "ASHRREV_I16", "MAX_I16", "MIN_I16", "MAD_U16", "ADD_U16", "SUB_U16", "MAX_U16", "MIN_U16",
    "FMA_F16", "ADD_F16", "MUL_F16"]>;
defm V_PK_ : Run<VOP3PFormat, [17, 17, 17, 27], ["MIN_F16", "MAX_F16"]>;
defm V_PK_ : Run<VOP3PFormat, [27, No, No, No], ["MINIMUM3_F16", "MAXIMUM3_F16"]>;
defm V_ : Run<VOP3PFormat, [32, 32, 32, 32], ["FMA_MIX_F32", "FMA_MIXLO_F16", "FMA_MIXHI_F16"]>;
defm V_ : Run<VOP3PFormat, [32, No, No, No], ["MAD_MIX_F32", "MAD_MIXLO_F16", "MAD_MIXHI_F16"]>;
defm V_PK_ : Run<VOP3PFormat, [48, No, No, No], ["FMA_F32", "MUL_F32", "ADD_F32", "MOV_B32"]>;
defm V_PK_ : Run<VOP3PFormat, [No, No, No, 29], ["MINIMUM_F16", "MAXIMUM_F16"]>;
let Traits = DotTrait in {
  defm V_ : Run<VOP3PFormat, [26, No, 26, 26], ["DOT2_F32_BF16"]>;
  defm V_ : Run<VOP3PFormat, [35, 19, 19, 19], ["DOT2_F32_F16"]>;
  defm V_ : Run<VOP3PFormat, [38, 20, No, No], ["DOT2_I32_I16", "DOT2_U32_U16", "DOT4_I32_I8", "", "DOT8_I32_I4"]>;
  defm V_ : Run<VOP3PFormat, [41, 23, 23, 23], ["DOT4_U32_U8", "", "DOT8_U32_U4"]>;
  defm V_ : Run<VOP3PFormat, [No, No, 22, 22], ["DOT4_I32_IU8", "", "DOT8_I32_IU4"]>;
  defm V_ : Run<VOP3PFormat, [No, No, No, 36], ["DOT4_F32_FP8_BF8", "DOT4_F32_BF8_FP8", "DOT4_F32_FP8_FP8",
      "DOT4_F32_BF8_BF8"]>;
}
let Traits = MatrixTrait in {
  defm V_WMMA_ : Run<VOP3PFormat, [No, No, 64, 64], ["F32_16X16X16_F16", "F32_16X16X16_BF16", "F16_16X16X16_F16",
      "BF16_16X16X16_BF16", "I32_16X16X16_IU8", "I32_16X16X16_IU4"]>;
  defm V_WMMA_ : Run<VOP3PFormat, [No, No, No, 70], ["F32_16X16X16_FP8_FP8", "F32_16X16X16_FP8_BF8",
      "F32_16X16X16_BF8_FP8", "F32_16X16X16_BF8_BF8", "I32_16X16X32_IU4"]>;
  defm V_SWMMAC_ : Run<VOP3PFormat, [No, No, No, 80], ["F32_16X16X32_F16", "F32_16X16X32_BF16", "F16_16X16X32_F16",
      "BF16_16X16X32_BF16", "I32_16X16X32_IU8", "I32_16X16X32_IU4", "I32_16X16X64_IU4", "F32_16X16X32_FP8_FP8",
      "F32_16X16X32_FP8_BF8", "F32_16X16X32_BF8_FP8", "F32_16X16X32_BF8_BF8"]>;
}

//===-- MAI ---------------------------------------------------------------===//

defm V_ : Run<MAIFormat, [88, No, No, No], ["ACCVGPR_READ_B32", "ACCVGPR_WRITE_B32"]>;
let Traits = MatrixTrait in {
  defm V_MFMA_ : Run<MAIFormat, [45, No, No, No], ["F32_16X16X128_F8F6F4", "F32_32X32X64_F8F6F4"]>;
  defm V_MFMA_ : Run<MAIFormat, [53, No, No, No], ["F32_16X16X32_BF16", "I32_16X16X64_I8", "F32_32X32X16_BF16",
      "I32_32X32X32_I8"]>;
  defm V_MFMA_ : Run<MAIFormat, [84, No, No, No], ["F32_16X16X32_F16", "F32_32X32X16_F16"]>;
  defm V_SMFMAC_ : Run<MAIFormat, [57, No, No, No], ["F32_16X16X64_BF16", "I32_16X16X128_I8", "F32_16X16X128_BF8_BF8",
      "F32_16X16X128_BF8_FP8", "F32_16X16X128_FP8_BF8"]>;
  defm V_SMFMAC_ : Run<MAIFormat, [67, No, No, No], ["F32_16X16X128_FP8_FP8", "", "", "F32_32X32X32_BF16",
      "I32_32X32X64_I8", "", "", "", "F32_32X32X64_BF8_BF8", "", "", "F32_32X32X64_BF8_FP8", "F32_32X32X64_FP8_BF8",
      "", "", "", "F32_32X32X64_FP8_FP8"]>;
  defm V_SMFMAC_ : Run<MAIFormat, [90, No, No, No], ["F32_16X16X64_F16", "F32_32X32X32_F16"]>;
  defm V_MFMA_ : Run<MAIFormat, [62, No, No, No], ["F32_16X16X8XF32", "F32_32X32X4XF32", "F32_32X32X1F32",
      "F32_16X16X1F32", "F32_4X4X1F32", "", "F32_32X32X2F32", "F32_16X16X4F32", "", "", "F32_32X32X4F16",
      "F32_16X16X4F16", "F32_4X4X4F16", "", "F32_32X32X8F16", "F32_16X16X16F16", "", "", "I32_32X32X4I8",
      "I32_16X16X4I8", "I32_4X4X4I8", "", "I32_32X32X8I8", "I32_16X16X16I8", "I32_32X32X16I8", "I32_16X16X32I8"]>;
  defm V_SMFMAC_ : Run<MAIFormat, [98, No, No, No], ["F32_16X16X32_F16", "", "F32_32X32X16_F16", "",
      "F32_16X16X32_BF16", "", "F32_32X32X16_BF16", "", "I32_16X16X64_I8", "", "I32_32X32X32_I8"]>;
  let OnGFX942 = 93 in defm V_MFMA_ : Run<MAIFormat, [99, No, No, No], ["F32_32X32X4BF16_1K"]>;
  let OnGFX942 = 94 in defm V_MFMA_ : Run<MAIFormat, [100, No, No, No], ["F32_16X16X4BF16_1K"]>;
  let OnGFX942 = 95 in defm V_MFMA_ : Run<MAIFormat, [101, No, No, No], ["F32_4X4X4BF16_1K"]>;
  let OnGFX942 = 96 in defm V_MFMA_ : Run<MAIFormat, [102, No, No, No], ["F32_32X32X8BF16_1K"]>;
  let OnGFX942 = 97 in defm V_MFMA_ : Run<MAIFormat, [103, No, No, No], ["F32_16X16X16BF16_1K"]>;
  defm V_MFMA_ : Run<MAIFormat, [104, No, No, No], ["F32_32X32X2BF16", "F32_16X16X2BF16", "", "F32_4X4X2BF16",
      "F32_32X32X4BF16", "F32_16X16X8BF16", "F64_16X16X4F64", "F64_4X4X4F64", "F32_16X16X32_BF8_BF8",
      "F32_16X16X32_BF8_FP8", "F32_16X16X32_FP8_BF8", "F32_16X16X32_FP8_FP8", "F32_32X32X16_BF8_BF8",
      "F32_32X32X16_BF8_FP8", "F32_32X32X16_FP8_BF8", "F32_32X32X16_FP8_FP8"]>;
  defm V_SMFMAC_ : Run<MAIFormat, [120, No, No, No], ["F32_16X16X64_BF8_BF8", "F32_16X16X64_BF8_FP8",
      "F32_16X16X64_FP8_BF8", "F32_16X16X64_FP8_FP8", "F32_32X32X32_BF8_BF8", "F32_32X32X32_BF8_FP8",
      "F32_32X32X32_FP8_BF8", "F32_32X32X32_FP8_FP8"]>;
}

//===-- DS ----------------------------------------------------------------===//

defm DS_ : Run<DSFormat, [0, 0, 0, 0], ["ADD_U32", "SUB_U32", "", "INC_U32", "DEC_U32", "MIN_I32", "MAX_I32", "MIN_U32",
    "MAX_U32", "AND_B32", "OR_B32", "XOR_B32", "", "WRITE_B32", "WRITE2_B32", "WRITE2ST64_B32", "", "", "MIN_F32",
    "MAX_F32", "", "ADD_F32"]>;
defm DS_ : Run<DSFormat, [16, 16, No, No], ["CMPST_B32"]>;
defm DS_ : Run<DSFormat, [23, No, No, 154], ["PK_ADD_F16", "PK_ADD_BF16"]>;
defm DS_ : Run<DSFormat, [30, 30, 30, 30], ["WRITE_B8", "WRITE_B16", "ADD_RTN_U32", "SUB_RTN_U32", "", "INC_RTN_U32",
    "DEC_RTN_U32", "MIN_RTN_I32", "MAX_RTN_I32", "MIN_RTN_U32", "MAX_RTN_U32", "AND_RTN_B32", "OR_RTN_B32",
    "XOR_RTN_B32", "", "WRXCHG_RTN_B32"]>;
defm DS_ : Run<DSFormat, [48, 48, No, No], ["CMPST_RTN_B32"]>;
defm DS_ : Run<DSFormat, [50, 50, 50, 50], ["MIN_RTN_F32", "MAX_RTN_F32", "", "", "READ_B32", "READ2_B32",
    "READ2ST64_B32", "READ_I8", "READ_U8", "READ_I16", "READ_U16"]>;
defm DS_ : Run<DSFormat, [53, 85, 121, 121], ["ADD_RTN_F32"]>;
defm DS_ : Run<DSFormat, [64, 64, 64, 64], ["ADD_U64", "SUB_U64", "", "INC_U64", "DEC_U64", "MIN_I64", "MAX_I64",
    "MIN_U64", "MAX_U64", "AND_B64", "OR_B64", "XOR_B64", "", "WRITE_B64", "WRITE2_B64", "WRITE2ST64_B64", "", "",
    "MIN_F64", "MAX_F64"]>;
defm DS_ : Run<DSFormat, [80, 80, No, No], ["CMPST_B64"]>;
defm DS_ : Run<DSFormat, [84, 160, 160, 160], ["WRITE_B8_D16_HI", "WRITE_B16_D16_HI", "READ_U8_D16", "READ_U8_D16_HI",
    "READ_I8_D16", "READ_I8_D16_HI", "READ_U16_D16", "READ_U16_D16_HI"]>;
defm DS_ : Run<DSFormat, [92, No, No, No], ["ADD_F64"]>;
defm DS_ : Run<DSFormat, [96, 96, 96, 96], ["ADD_RTN_U64", "SUB_RTN_U64", "", "INC_RTN_U64", "DEC_RTN_U64",
    "MIN_RTN_I64", "MAX_RTN_I64", "MIN_RTN_U64", "MAX_RTN_U64", "AND_RTN_B64", "OR_RTN_B64", "XOR_RTN_B64", "",
    "WRXCHG_RTN_B64"]>;
defm DS_ : Run<DSFormat, [112, 112, No, No], ["CMPST_RTN_B64"]>;
defm DS_ : Run<DSFormat, [114, 114, 114, 114], ["MIN_RTN_F64", "MAX_RTN_F64", "", "", "READ_B64", "READ2_B64",
    "READ2ST64_B64"]>;
defm DS_ : Run<DSFormat, [124, No, No, No], ["ADD_RTN_F64"]>;
defm DS_ : Run<DSFormat, [152, 24, 24, No], ["GWS_SEMA_RELEASE_ALL", "GWS_INIT", "GWS_SEMA_V", "GWS_SEMA_BR",
    "GWS_SEMA_P"]>;
defm DS_ : Run<DSFormat, [183, No, No, 170], ["PK_ADD_RTN_F16", "PK_ADD_RTN_BF16"]>;
defm DS_ : Run<DSFormat, [189, 61, 61, 61], ["CONSUME", "APPEND"]>;
defm DS_ : Run<DSFormat, [191, 63, 63, No], ["ORDERED_COUNT"]>;
defm DS_ : Run<DSFormat, [222, 222, 222, 222], ["WRITE_B96", "WRITE_B128"]>;
defm DS_ : Run<DSFormat, [254, 254, 254, 254], ["READ_B96", "READ_B128"]>;
defm DS_ : Run<DSFormat, [No, No, 16, 16], ["CMPSTORE_B32"]>;
defm DS_ : Run<DSFormat, [No, No, 48, 48], ["CMPSTORE_RTN_B32"]>;
defm DS_ : Run<DSFormat, [No, No, 80, 80], ["CMPSTORE_B64"]>;
defm DS_ : Run<DSFormat, [No, No, 112, 112], ["CMPSTORE_RTN_B64"]>;
defm DS_ : Run<DSFormat, [No, No, 122, No], ["ADD_GS_REG_RTN", "SUB_GS_REG_RTN"]>;
defm DS_ : Run<DSFormat, [No, No, 173, 224], ["BVH_STACK_RTN_B32"]>;
defm DS_ : Run<DSFormat, [No, No, No, 168], ["COND_SUB_RTN_U32", "SUB_CLAMP_RTN_U32"]>;
defm DS_ : Run<DSFormat, [No, No, No, 225], ["BVH_STACK_PUSH8_POP1_RTN_B32", "BVH_STACK_PUSH8_POP2_RTN_B64"]>;
let Traits = ConvergentTrait in {
  defm DS_ : Run<DSFormat, [61, 53, 53, 53], ["SWIZZLE_B32"]>;
  defm DS_ : Run<DSFormat, [62, 178, 178, 178], ["PERMUTE_B32", "BPERMUTE_B32"]>;
  defm DS_ : Run<DSFormat, [157, 29, 29, No], ["GWS_BARRIER"]>;
  defm DS_READ_ : Run<DSFormat, [224, No, No, No], ["B64_TR_B4", "B96_TR_B6", "B64_TR_B8", "B64_TR_B16"]>;
  defm DS_ : Run<DSFormat, [No, No, No, 205], ["BPERMUTE_FI_B32"]>;
}

//===-- MUBUF -------------------------------------------------------------===//

// Flat, global and scratch instructions have the same numbers, in formats of their own.
defm BUFFER_LOAD_ : Run<MUBUFFormat, [0, 0, 0, 0], ["FORMAT_X", "FORMAT_XY", "FORMAT_XYZ", "FORMAT_XYZW"]>;
defm BUFFER_STORE_ : Run<MUBUFFormat, [4, 4, 4, 4], ["FORMAT_X", "FORMAT_XY", "FORMAT_XYZ", "FORMAT_XYZW"]>;
defm BUFFER_LOAD_ : Run<MUBUFFormat, [8, 128, 8, 8], ["FORMAT_D16_X", "FORMAT_D16_XY", "FORMAT_D16_XYZ",
    "FORMAT_D16_XYZW"]>;
defm BUFFER_STORE_ : Run<MUBUFFormat, [12, 132, 12, 12], ["FORMAT_D16_X", "FORMAT_D16_XY", "FORMAT_D16_XYZ",
    "FORMAT_D16_XYZW"]>;
defm BUFFER_LOAD_ : Run<MUBUFFormat, [16, 8, 16, 16], ["UBYTE", "SBYTE", "USHORT", "SSHORT", "DWORD", "DWORDX2"]>;
let OnGFX942 = 38 in defm GLOBAL_ : Run<GlobalFormat, [16, 8, No, No], ["LOAD_LDS_UBYTE"]>;
let OnGFX942 = 40 in defm GLOBAL_ : Run<GlobalFormat, [18, 10, No, No], ["LOAD_LDS_USHORT"]>;
let OnGFX942 = 42 in defm GLOBAL_ : Run<GlobalFormat, [20, 12, No, No], ["LOAD_LDS_DWORD"]>;
defm GLOBAL_ : Run<GlobalFormat, [125, No, No, No], ["LOAD_LDS_DWORDX4", "LOAD_LDS_DWORDX3"]>;
defm BUFFER_LOAD_ : Run<MUBUFFormat, [22, 15, 22, 22], ["DWORDX3"]>;
defm BUFFER_LOAD_ : Run<MUBUFFormat, [23, 14, 23, 23], ["DWORDX4"]>;
defm BUFFER_STORE_ : Run<MUBUFFormat, [24, 24, 24, 24], ["BYTE"]>;
defm BUFFER_STORE_ : Run<MUBUFFormat, [25, 25, 36, 36], ["BYTE_D16_HI"]>;
defm BUFFER_STORE_ : Run<MUBUFFormat, [26, 26, 25, 25], ["SHORT"]>;
defm BUFFER_STORE_ : Run<MUBUFFormat, [27, 27, 37, 37], ["SHORT_D16_HI"]>;
defm BUFFER_STORE_ : Run<MUBUFFormat, [28, 28, 26, 26], ["DWORD", "DWORDX2"]>;
defm BUFFER_STORE_ : Run<MUBUFFormat, [30, 31, 28, 28], ["DWORDX3"]>;
defm BUFFER_STORE_ : Run<MUBUFFormat, [31, 30, 29, 29], ["DWORDX4"]>;
defm BUFFER_LOAD_ : Run<MUBUFFormat, [32, 32, 30, 30], ["UBYTE_D16"]>;
defm BUFFER_LOAD_ : Run<MUBUFFormat, [33, 33, 33, 33], ["UBYTE_D16_HI"]>;
defm BUFFER_LOAD_ : Run<MUBUFFormat, [34, 34, 31, 31], ["SBYTE_D16"]>;
defm BUFFER_LOAD_ : Run<MUBUFFormat, [35, 35, 34, 34], ["SBYTE_D16_HI"]>;
defm BUFFER_LOAD_ : Run<MUBUFFormat, [36, 36, 32, 32], ["SHORT_D16"]>;
defm BUFFER_LOAD_ : Run<MUBUFFormat, [37, 37, 35, 35], ["SHORT_D16_HI"]>;
defm BUFFER_ : Run<MUBUFFormat, [40, No, No, No], ["WBL2", "INV"]>;
defm BUFFER_ : Run<MUBUFFormat, [41, No, No, No], ["INVL2"]>;
defm BUFFER_ : Run<MUBUFFormat, [62, No, No, No], ["WBINVL1", "WBINVL1_VOL"]>;
defm BUFFER_ATOMIC_ : Run<MUBUFFormat, [64, 48, 51, 51], ["SWAP", "CMPSWAP", "ADD", "SUB"]>;
defm BUFFER_ATOMIC_ : Run<MUBUFFormat, [68, 53, 56, 56], ["SMIN", "UMIN", "SMAX", "UMAX", "AND", "OR", "XOR", "INC",
    "DEC"]>;
defm BUFFER_ATOMIC_ : Run<MUBUFFormat, [77, No, 86, 86], ["ADD_F32"]>;
defm BUFFER_ATOMIC_ : Run<MUBUFFormat, [78, No, No, 89], ["PK_ADD_F16"]>;
defm BUFFER_ATOMIC_ : Run<MUBUFFormat, [79, No, No, No], ["ADD_F64"]>;
defm BUFFER_ATOMIC_ : Run<MUBUFFormat, [80, 95, No, No], ["MIN_F64", "MAX_F64"]>;
defm BUFFER_ATOMIC_ : Run<MUBUFFormat, [82, No, No, 90], ["PK_ADD_BF16"]>;
defm BUFFER_ATOMIC_ : Run<MUBUFFormat, [96, 80, 65, 65], ["SWAP_X2", "CMPSWAP_X2", "ADD_X2", "SUB_X2"]>;
defm BUFFER_ATOMIC_ : Run<MUBUFFormat, [100, 85, 69, 69], ["SMIN_X2", "UMIN_X2", "SMAX_X2", "UMAX_X2", "AND_X2",
    "OR_X2", "XOR_X2", "INC_X2", "DEC_X2"]>;
defm BUFFER_ATOMIC_ : Run<MUBUFFormat, [No, 52, 55, 55], ["CSUB"]>;
defm BUFFER_ATOMIC_ : Run<MUBUFFormat, [No, 63, 81, 81], ["FMIN", "FMAX"]>;
defm BUFFER_ : Run<MUBUFFormat, [No, 113, 43, No], ["GL0_INV", "GL1_INV"]>;
defm GLOBAL_ : Run<GlobalFormat, [No, No, No, 43], ["INV", "WB"]>;
defm GLOBAL_ : Run<GlobalFormat, [No, No, No, 79], ["WBINV"]>;
defm BUFFER_ATOMIC_ : Run<MUBUFFormat, [No, No, No, 80], ["COND_SUB_U32"]>;
defm BUFFER_LOAD_ : Run<MUBUFFormat, [No, No, No, 87], ["TR_B128", "TR_B64"]>;
defm BUFFER_ATOMIC_ : Run<MUBUFFormat, [No, No, No, 115], ["ORDERED_ADD_B64"]>;

//===-- MTBUF -------------------------------------------------------------===//

defm TBUFFER_LOAD_ : Run<MTBUFFormat, [0, 0, 0, 128], ["FORMAT_X", "FORMAT_XY", "FORMAT_XYZ", "FORMAT_XYZW"]>;
defm TBUFFER_STORE_ : Run<MTBUFFormat, [4, 4, 4, 132], ["FORMAT_X", "FORMAT_XY", "FORMAT_XYZ", "FORMAT_XYZW"]>;
defm TBUFFER_LOAD_ : Run<MTBUFFormat, [8, 8, 8, 136], ["FORMAT_D16_X", "FORMAT_D16_XY", "FORMAT_D16_XYZ",
    "FORMAT_D16_XYZW"]>;
defm TBUFFER_STORE_ : Run<MTBUFFormat, [12, 12, 12, 140], ["FORMAT_D16_X", "FORMAT_D16_XY", "FORMAT_D16_XYZ",
    "FORMAT_D16_XYZW"]>;

//===-- VOPC --------------------------------------------------------------===//

// The compare that writes EXEC is a fixed distance on.
multiclass Compares<list<int> first, list<string> names> {
  defvar typed = !foreach(name, names, name # NAME);
  defvar distances = [0x10, 0x10, 0x80, 0x80];
  defvar firstX = !foreach(i, !range(first), !add(first[i], distances[i]));
  foreach i = !range(names) in {
    def V_CMP_#typed[i]#_encoding : Encoding<VOPCFormat, first, i>;
    def V_CMPX_#typed[i]#_encoding : Encoding<VOPCFormat, firstX, i>;
  }
}
defvar OrderedNames = ["LT", "EQ", "LE", "GT", "LG", "GE", "O"];
defvar UnorderedNames = ["U", "NGE", "NLG", "NGT", "NLE", "NEQ", "NLT"];
defvar IntegerNames = ["LT", "EQ", "LE", "GT", "NE", "GE"];
defm _F16 : Compares<[0x21, 0xc9, 0x01, 0x01], OrderedNames>;
defm _F16 : Compares<[0x28, 0xe8, 0x08, 0x08], UnorderedNames>;
defm _F32 : Compares<[0x41, 0x01, 0x11, 0x11], !listconcat(OrderedNames, UnorderedNames)>;
defm _F64 : Compares<[0x61, 0x21, 0x21, 0x21], !listconcat(OrderedNames, UnorderedNames)>;
defm _I16 : Compares<[0xa1, 0x89, 0x31, 0x31], IntegerNames>;
defm _U16 : Compares<[0xa9, 0xa9, 0x39, 0x39], IntegerNames>;
defm _I32 : Compares<[0xc1, 0x81, 0x41, 0x41], IntegerNames>;
defm _U32 : Compares<[0xc9, 0xc1, 0x49, 0x49], IntegerNames>;
defm _I64 : Compares<[0xe1, 0xa1, 0x51, 0x51], IntegerNames>;
defm _U64 : Compares<[0xe9, 0xe1, 0x59, 0x59], IntegerNames>;
defm V_CMP_ : Run<VOPCFormat, [0x14, 0x8f, 0x7d, 0x7d], ["CLASS_F16"]>;
defm V_CMP_ : Run<VOPCFormat, [0x10, 0x88, 0x7e, 0x7e], ["CLASS_F32"]>;
defm V_CMP_ : Run<VOPCFormat, [0x12, 0xa8, 0x7f, 0x7f], ["CLASS_F64"]>;
