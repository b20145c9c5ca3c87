// Operations across the lanes of a wave.

def int_amdgcn_readfirstlane : Intrinsic<[any], [TypeAt<0>], [SDNPUniform]>;
def int_amdgcn_readlane : Intrinsic<[any], [TypeAt<0>, i32], [SDNPUniform]>;
def int_amdgcn_writelane : Intrinsic<[any], [TypeAt<0>, i32, TypeAt<0>], [SDNPDivergent]>;
def int_amdgcn_mbcnt_lo : Intrinsic<[i32], [i32, i32], [SDNPDivergent]>;
def int_amdgcn_mbcnt_hi : Intrinsic<[i32], [i32, i32], [SDNPDivergent]>;

def V_READLANE_B32 : InstSI<(outs SReg_32_XM0:$vdst), (ins VGPR_32:$src0, FirstLaneSrc:$src1)>;
let Constraints = "$vdst = $vdst_in" in
def V_WRITELANE_B32 : InstSI<(outs VGPR_32:$vdst), (ins FirstLaneSrc:$src0, FirstLaneSrc:$src1, VGPR_32:$vdst_in)>;

def LaneNumber : Transform; // the bits of a lane index that count

// Every lane of a scalar value is the value.
def : ScalarPat<(int_amdgcn_readfirstlane $a), (COPY $a)>;
def : ScalarPat<(int_amdgcn_readlane $a, srcvalue), (COPY $a)>;
def : GCNPat<(UpTo32 (int_amdgcn_readfirstlane $a)), (V_READFIRSTLANE_B32 $a)>;
def : GCNPat<(UpTo32 (int_amdgcn_readlane $a, $lane)), (V_READLANE_B32 $a, $lane)>;
let SubtargetPredicate = isGFX10Plus in
def : GCNPat<(UpTo32 (int_amdgcn_writelane $a, $lane, $old)), (V_WRITELANE_B32 $a, $lane, $old)>;
// Before gfx10 only one scalar register can be read, but M0 does not count.
let SubtargetPredicate = isNotGFX10Plus in {
  def : GCNPat<(UpTo32 (int_amdgcn_writelane $a, imm:$lane, $old)), (V_WRITELANE_B32 $a, (LaneNumber $lane), $old)>;
  def : GCNPat<(UpTo32 (int_amdgcn_writelane $a, $lane, $old)), (V_WRITELANE_B32 $a, (SetRegister M0, $lane), $old)>;
}
def : GCNPat<(Any64 (int_amdgcn_readfirstlane $a)),
    (COPY (i64 (words (int_amdgcn_readfirstlane (Lo32 $a)), (int_amdgcn_readfirstlane (Hi32 $a)))))>;
def : GCNPat<(Any64 (int_amdgcn_readlane $a, $lane)),
    (Concat (V_READLANE_B32 (Lo32 $a), $lane), (V_READLANE_B32 (Hi32 $a), $lane))>;

defm V_MBCNT_LO_U32_B32 : VOP<I32_2, int_amdgcn_mbcnt_lo>;
defm V_MBCNT_HI_U32_B32 : VOP<I32_2, int_amdgcn_mbcnt_hi>;

//===-- Through the LDS crossbar ------------------------------------------===//

def int_amdgcn_ds_permute : Intrinsic<[i32], [i32, i32], [SDNPDivergent]>;
def int_amdgcn_ds_bpermute : Intrinsic<[i32], [i32, i32], [SDNPDivergent]>;
def int_amdgcn_ds_bpermute_fi_b32 : Intrinsic<[i32], [i32, i32], [SDNPDivergent]>;
def int_amdgcn_ds_swizzle : Intrinsic<[i32], [i32, i32], [SDNPDivergent]>;
class Permute<SDNode op> : InstSI<(outs VGPR_32:$vdst), (ins VGPR_32:$addr, VGPR_32:$data0, LDSOffsetField:$offset)> {
  let Uses = [EXEC];
  let SubtargetPredicate = isGFX8Plus;
  let Pattern = [(op (PermuteAddress $addr, $offset), $data0)];
}
def DS_PERMUTE_B32 : Permute<int_amdgcn_ds_permute>;
def DS_BPERMUTE_B32 : Permute<int_amdgcn_ds_bpermute>;
def DS_BPERMUTE_FI_B32 : Permute<int_amdgcn_ds_bpermute_fi_b32> {
  let Uses = [M0, EXEC];
  let SubtargetPredicate = isGFX12Plus;
}
let Uses = [EXEC] in
def DS_SWIZZLE_B32 : InstSI<(outs VGPR_32:$vdst), (ins VGPR_32:$addr, LDSOffsetField:$offset, Zero:$gds)> {
  let Pattern = [(int_amdgcn_ds_swizzle $addr, timm:$offset)];
}

//===-- DPP and permlane --------------------------------------------------===//

def int_amdgcn_mov_dpp : Intrinsic<[any], [TypeAt<0>, i32, i32, i32, i1], [SDNPDivergent]>;
def int_amdgcn_update_dpp : Intrinsic<[any], [TypeAt<0>, TypeAt<0>, i32, i32, i32, i1], [SDNPDivergent]>;
def int_amdgcn_mov_dpp8 : Intrinsic<[any], [TypeAt<0>, i32], [SDNPDivergent]>;

// A lane that the move skips keeps $old. llc folds these moves into their users.
class LaneMove<RegisterClass data, dag controls>
    : InstSI<(outs data:$vdst), !con((ins data:$old, data:$src0), controls)> {
  let Constraints = "$vdst = $old";
  let Operation = !if(!eq(data.Size, 32), "V_MOV_B32", NAME);
  let Uses = [EXEC];
}
multiclass DPP<RegisterClass data, TypeSet types> {
  defvar controls = (ops timm:$dpp_ctrl, timm:$row_mask, timm:$bank_mask, timm:$bound_ctrl);
  def "" : LaneMove<data, (ins DPPControl:$dpp_ctrl, Unsigned<4>:$row_mask, Unsigned<4>:$bank_mask, Flag:$bound_ctrl)> {
    let Pattern = [(types !setdagop(!con((ops $old, $src0), controls), int_amdgcn_update_dpp))];
  }
  def : GCNPat<(types !setdagop(!con((ops $src0), controls), int_amdgcn_mov_dpp)),
      (ByName !cast<Instruction>(NAME), (COPY $src0):$old)>;
}
let SubtargetPredicate = isGFX8Plus in {
  defm V_MOV_B32_dpp : DPP<VGPR_32, UpTo32>;
  defm V_MOV_B64_DPP_PSEUDO : DPP<VReg_64, Any64>;
}

// DPP8 has only encoded opcodes. The last operand is the code that says not to read inactive lanes.
multiclass DPP8<Predicate where> {
  let SubtargetPredicate = where in
  def "" : LaneMove<VGPR_32, (ins Unsigned<24>:$dpp8, Ranged<[ImmRange<0xe9, 0xea>]>:$fi)>;
  def : GCNPat<(UpTo32 (int_amdgcn_mov_dpp8 $a, timm:$lanes)), (!cast<Instruction>(NAME) $a, $a, $lanes, 0xe9)>;
}
defm V_MOV_B32_dpp8_gfx10 : DPP8<isGFX10Only>;
defm V_MOV_B32_dpp8_gfx11 : DPP8<isGFX11Only>;
defm V_MOV_B32_dpp8_gfx12 : DPP8<isGFX12Plus>;

// The two flags, to read inactive lanes and to give zero for them, travel as op_sel bits.
multiclass Permlane<Predicate where, dag selectors, dag selectorIns> {
  defvar op = "int_amdgcn_" # !tolower(!subst("V_", "", !subst("_B32", "", NAME)));
  def op : Intrinsic<[any], !listconcat([TypeAt<0>, TypeAt<0>], !listsplat(i32, !size(selectors)), [i1, i1]),
      [SDNPDivergent]>;
  let Constraints = "$vdst = $vdst_in", Uses = [EXEC], SubtargetPredicate = where in
  def _e64 : InstSI<(outs VGPR_32:$vdst),
      !con((ins Zero:$src0_modifiers, VGPR_32:$src0, Zero:$src1_modifiers), selectorIns,
          (ins VGPR_32:$vdst_in, Zero:$op_sel))>;
  def : GCNPat<(UpTo32 !setdagop(!con((ops $vdst_in, $src0), selectors, (ops timm:$fi, timm:$bc)), !cast<SDNode>(op))),
               (ByName !cast<Instruction>(NAME # "_e64"), (BitsIf $fi, SRCMODS.OP_SEL_0):$src0_modifiers,
                   (BitsIf $bc, SRCMODS.OP_SEL_0):$src1_modifiers)>;
}
foreach row = ["", "X"] in {
  defm V_PERMLANE#row#"16_B32"
      : Permlane<isGFX10Plus, (ops $src1, $src2), (ins FirstLaneSrc:$src1, Zero:$src2_modifiers, FirstLaneSrc:$src2)>;
  defm V_PERMLANE#row#"16_VAR_B32" : Permlane<isGFX12Plus, (ops $src1), (ins VGPR_32:$src1)>;
}
// gfx950 swaps the odd rows, or the upper half, of the first operand with the others of the second.
foreach lanes = [16, 32] in {
  defvar op = "int_amdgcn_permlane" # lanes # "_swap";
  def op : Intrinsic<[i32, i32], [i32, i32, i1, i1], [SDNPDivergent]>;
  def V_PERMLANE#lanes#_SWAP_B32_e32 : VALU<(outs VGPR_32:$vdst, VGPR_32:$vdst1), (ins VGPR_32:$old, VGPR_32:$src0)> {
    let SubtargetPredicate = HasGFX950Insts;
    let Constraints = "$vdst = $old, $vdst1 = $src0";
    let Pattern = [(!cast<SDNode>(op) $old, $src0, 0, 0)];
  }
  // The flags say to read inactive lanes, and to give zero for them.
  def V_PERMLANE#lanes#_SWAP_B32_e64
      : VALU<(outs VGPR_32:$vdst, VGPR_32:$vdst1), (ins VGPR_32:$old, VGPR_32:$src0, Flag:$fi, Flag:$bound_ctrl)> {
    let SubtargetPredicate = HasGFX950Insts;
    let Constraints = "$vdst = $old, $vdst1 = $src0";
  }
  def : GCNPat<(!cast<SDNode>(op) $old, $src0, timm:$flag, timm:$bound_ctrl),
               (ByName !cast<Instruction>("V_PERMLANE" # lanes # "_SWAP_B32_e64"), (BitsIf $flag, 1):$fi)>;
}
def int_amdgcn_permlane64 : Intrinsic<[any], [TypeAt<0>]>;
let SubtargetPredicate = isGFX11Plus in
def V_PERMLANE64_B32 : VALU<(outs VGPR_32:$vdst), (ins VGPR_32:$src0)> {
  let Pattern = [(UpTo32 (int_amdgcn_permlane64 $src0))];
}

//===-- Reductions --------------------------------------------------------===//

let AllowsLiteral = FalsePredicate in {
  def AnyBank32 : VSrc<SReg_32, VGPR_32, NoImm>;
  def AnyBank64 : VSrc<SReg_64, VReg_64, NoImm>;
}
// llc expands these: a vector source into a loop over the active lanes, which overwrites SCC.
multiclass Reduction<string name, list<string> suffixes, list<ValueType> types = [i32, i64]> {
  def int_amdgcn_wave_reduce_#name : Intrinsic<[any], [TypeAt<0>, i32], [SDNPUniform]>;
  foreach i = !range(types) in {
    defvar vt = types[i];
    defvar result = !if(!eq(vt.Size, 32), SGPR_32, SGPR_64);
    def WAVE_REDUCE_#!toupper(name)#_PSEUDO_#suffixes[i]
        : InstSI<(outs result:$sdst),
            (ins !if(!eq(vt.Size, 32), AnyBank32, AnyBank64):$src, Ranged<[ImmRange<0, 2>]>:$strategy)> {
      let Defs = [SCC];
      let Uses = [EXEC];
      let SubtargetPredicate = isGFX8Plus; // llc's expansion uses instructions that gfx7 lacks
      let Pattern = [(vt (!cast<SDNode>("int_amdgcn_wave_reduce_" # name) $src, timm:$strategy))];
    }
  }
}
foreach name = ["add", "sub"] in defm "" : Reduction<name, ["I32", "U64"]>;
foreach name = ["min", "max"] in defm "" : Reduction<name, ["I32", "I64"]>;
foreach name = ["umin", "umax"] in defm "" : Reduction<name, ["U32", "U64"]>;
foreach name = ["and", "or", "xor"] in defm "" : Reduction<name, ["B32", "B64"]>;
// These leave a uniform value as it is. That also serves gfx7, for the size of a dynamic alloca.
foreach name = ["min", "max", "umin", "umax", "and", "or"] in foreach vt = [i32, i64] in let AddedComplexity = 1 in
  def : ScalarPat<(vt (!cast<SDNode>("int_amdgcn_wave_reduce_" # name) vt:$src, timm)), (COPY $src)>;
foreach name = ["fadd", "fsub", "fmin", "fmax"] in defm "" : Reduction<name, ["F32"], [f32]>;

//===-- Lane masks as integers --------------------------------------------===//

def int_amdgcn_inverse_ballot : Intrinsic<[i1], [anyint], [SDNPDivergent]>;
def int_amdgcn_s_bitreplicate : Intrinsic<[i64], [i32], [SDNPUniform]>;
def int_amdgcn_s_quadmask : Intrinsic<[anyint], [TypeAt<0>], [SDNPUniform]>;
def int_amdgcn_s_wqm : Intrinsic<[anyint], [TypeAt<0>], [SDNPUniform]>;
def int_amdgcn_wqm_vote : Intrinsic<[i1], [i1]>;

let SubtargetPredicate = isGFX9Plus in
def S_BITREPLICATE_B64_B32 : InstSI<(outs SReg_64:$sdst), (ins FirstLaneSrc:$src0)> {
  let Pattern = [(int_amdgcn_s_bitreplicate $src0)];
}
multiclass MaskOps<ValueType vt, RegisterClass mask, DAGOperand source, DAGOperand register> {
  defvar bits_ = vt.Size;
  let Defs = [SCC] in {
    def S_QUADMASK_B#bits_ : InstSI<(outs mask:$sdst), (ins source:$src0)> {
      let Pattern = [(vt (int_amdgcn_s_quadmask $src0))];
    }
    def S_WQM_B#bits_ : InstSI<(outs mask:$sdst), (ins source:$src0)> { let Pattern = [(vt (int_amdgcn_s_wqm $src0))]; }
  }
  let WaveSizePredicate = !cast<Predicate>("isWave" # bits_) in {
    def S_INVERSE_BALLOT_U#bits_ : InstSI<(outs SReg_1:$sdst), (ins register:$mask)> {
      let Pattern = [(int_amdgcn_inverse_ballot vt:$mask)];
    }
    // Inactive lanes have no vote, so the mask is a ballot.
    defvar spread = !cast<Instruction>("S_WQM_B" # bits_);
    def : GCNPat<(int_amdgcn_wqm_vote $a), (spread (vt (AMDGPUsetcc $a, (i1 0), SETNE)))>;
    def : GCNPat<(int_amdgcn_wqm_vote (trunc i32:$a)), (spread (vt (AMDGPUsetcc (i32 (and $a, 1)), 0, SETNE)))>;
    def : GCNPat<(int_amdgcn_wqm_vote (setcc Any32:$a, $b, $code)), (spread (vt (AMDGPUsetcc $a, $b, $code)))>;
  }
}
defm "" : MaskOps<i32, SReg_32, FirstLaneSrc, FirstLaneReg>;
defm "" : MaskOps<i64, SReg_64, FirstLaneSrc64, FirstLaneReg64>;
def : GCNPat<(int_amdgcn_inverse_ballot i64:$mask), (S_INVERSE_BALLOT_U32 (Lo32 $mask))>;
