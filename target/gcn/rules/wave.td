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
def : GCNPat<(UpTo32 (int_amdgcn_readfirstlane $a)), (V_READFIRSTLANE_B32 $a)>;
def : GCNPat<(UpTo32 (int_amdgcn_readlane $a, $lane)), (V_READLANE_B32 $a, $lane)>;
let SubtargetPredicate = isGFX10Plus in
def : GCNPat<(UpTo32 (int_amdgcn_writelane $a, $lane, $old)), (V_WRITELANE_B32 $a, $lane, $old)>;
// Before gfx10 only one scalar register can be read, but M0 does not count.
let SubtargetPredicate = isNotGFX10Plus in {
  def : GCNPat<(UpTo32 (int_amdgcn_writelane $a, imm:$lane, $old)), (V_WRITELANE_B32 $a, (LaneNumber $lane), $old)>;
  def : GCNPat<(UpTo32 (int_amdgcn_writelane $a, $lane, $old)), (V_WRITELANE_B32 $a, (SetRegister M0, $lane), $old)>;
}

defm V_MBCNT_LO_U32_B32 : VOP<I32_2, int_amdgcn_mbcnt_lo>;
defm V_MBCNT_HI_U32_B32 : VOP<I32_2, int_amdgcn_mbcnt_hi>;

def int_amdgcn_ds_permute : Intrinsic<[i32], [i32, i32], [SDNPDivergent]>;
def int_amdgcn_ds_bpermute : Intrinsic<[i32], [i32, i32]>;
def PermuteAddress : ComplexPattern<i32, 2, "", [], [], 0>;
class Permute<SDNode op> : InstSI<(outs VGPR_32:$vdst), (ins VGPR_32:$addr, VGPR_32:$data0, i32:$offset)> {
  let Uses = [EXEC];
  let SubtargetPredicate = isGFX8Plus;
  let Pattern = [(op (PermuteAddress $addr, $offset), $data0)];
}
def DS_PERMUTE_B32 : Permute<int_amdgcn_ds_permute>;
def DS_BPERMUTE_B32 : Permute<int_amdgcn_ds_bpermute>;

//===-- Barriers ----------------------------------------------------------===//

def int_amdgcn_s_barrier : Intrinsic<[], [], [SDNPHasChain]>;
def int_amdgcn_wave_barrier : Intrinsic<[], [], [SDNPHasChain]>;
def int_amdgcn_s_barrier_signal : Intrinsic<[], [i32], [SDNPHasChain]>;
def int_amdgcn_s_barrier_wait : Intrinsic<[], [i16], [SDNPHasChain]>;
let hasSideEffects = 1 in {
  def WAVE_BARRIER : SOPP { let Pattern = [(int_amdgcn_wave_barrier)]; }
  let SubtargetPredicate = isNotGFX12Plus in def S_BARRIER : SOPP { let Pattern = [(int_amdgcn_s_barrier)]; }
  let SubtargetPredicate = isGFX12Plus in {
    def S_BARRIER_SIGNAL_IMM : SOPP<(ins i32imm:$src0)> { let Pattern = [(int_amdgcn_s_barrier_signal timm:$src0)]; }
    def S_BARRIER_WAIT : SOPP<(ins i16imm:$simm16)> { let Pattern = [(int_amdgcn_s_barrier_wait timm:$simm16)]; }
  }
}
// From gfx12 a barrier is two steps; -1 is the work-group's.
def : GCNPat<(int_amdgcn_s_barrier), (Sequence (S_BARRIER_SIGNAL_IMM -1), (S_BARRIER_WAIT -1))>;
