// The nodes that AMDGPU lowering adds to the target-independent ones.

class AMDGPUNode<string name, SDTypeProfile profile, list<SDNodeProperty> properties = []>
    : SDNode<"AMDGPUISD::" # name, profile, properties>;
// A profile from lists of types, as an Intrinsic has.
class Profile<list<ValueType> results, list<ValueType> operands, list<ValueType> all = !listconcat(results, operands)>
    : SDTypeProfile<!size(results), !size(operands), !foreach(i, !range(all), SDTCisVT<i, all[i]>)>;

// Lowering writes a few instructions as nodes. The record X_node is the node X.
class MachineNode<SDTypeProfile profile, list<SDNodeProperty> properties = []>
    : SDNode<!subst("_node", "", NAME), profile, properties>;

//===-- Integer -----------------------------------------------------------===//

def AMDGPUbfe_u32 : AMDGPUNode<"BFE_U32", SDTIntTernaryOp>;
def AMDGPUbfe_i32 : AMDGPUNode<"BFE_I32", SDTIntTernaryOp>;
def AMDGPUbfi : AMDGPUNode<"BFI", SDTIntTernaryOp>;
def AMDGPUbfm : AMDGPUNode<"BFM", SDTIntBinOp>;
def AMDGPUperm : AMDGPUNode<"PERM", SDTIntTernaryOp>;
def AMDGPUurecip : AMDGPUNode<"URECIP", SDTIntUnaryOp>;
defvar BitScan = SDTypeProfile<1, 1, [SDTCisVT<0, i32>, SDTCisInt<1>]>;
def AMDGPUffbh_u32 : AMDGPUNode<"FFBH_U32", BitScan>;
def AMDGPUffbh_i32 : AMDGPUNode<"FFBH_I32", BitScan>;
def AMDGPUffbl_b32 : AMDGPUNode<"FFBL_B32", BitScan>;
foreach sign = ["u", "i"] in {
  defvar upper = !toupper(sign);
  def AMDGPUmul_#sign#"24" : AMDGPUNode<"MUL_" # upper # "24", Profile<[any], [i32, i32]>, [SDNPCommutative]>;
  def AMDGPUmulhi_#sign#"24" : AMDGPUNode<"MULHI_" # upper # "24", SDTIntBinOp, [SDNPCommutative]>;
  def AMDGPUmad_#sign#"24" : AMDGPUNode<"MAD_" # upper # "24", SDTIntTernaryOp>;
  def AMDGPUmad_#sign#"64_"#sign#"32"
      : AMDGPUNode<"MAD_" # upper # "64_" # upper # "32", Profile<[i64, i1], [i32, i32, i64]>>;
}
foreach name = ["smin3", "smax3", "smed3", "umin3", "umax3", "umed3"] in
  def AMDGPU#name : AMDGPUNode<!toupper(name), SDTIntTernaryOp>;

//===-- Float -------------------------------------------------------------===//

foreach name = ["rcp", "rsq", "rcp_iflag", "rcp_legacy", "rsq_clamp", "fract", "clamp", "log", "exp"] in
  def AMDGPU#name : AMDGPUNode<!toupper(name), SDTFPUnaryOp>;
def AMDGPUsin : AMDGPUNode<"SIN_HW", SDTFPUnaryOp>;
def AMDGPUcos : AMDGPUNode<"COS_HW", SDTFPUnaryOp>;
foreach name = ["fmul_legacy", "fmin_legacy", "fmax_legacy"] in
  def AMDGPU#name : AMDGPUNode<!toupper(name), SDTFPBinOp>;
foreach name = ["fmin3", "fmax3", "fmed3", "fminimum3", "fmaximum3", "fmad_ftz", "div_fixup"] in
  def AMDGPU#name : AMDGPUNode<!toupper(name), SDTFPTernaryOp>;
def AMDGPUdiv_scale : AMDGPUNode<"DIV_SCALE",
    SDTypeProfile<2, 3, [SDTCisFP<0>, SDTCisVT<1, i1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>, SDTCisSameAs<0, 4>]>>;
def AMDGPUdiv_fmas : AMDGPUNode<"DIV_FMAS",
    SDTypeProfile<1, 4, !listconcat(SDTFPTernaryOp.Constraints, [SDTCisVT<4, i1>])>>;
def AMDGPUfp_class : AMDGPUNode<"FP_CLASS", Profile<[i1], [any, i32]>>;
// These sit between the two switches of the denormal mode in a division.
def AMDGPUfma : AMDGPUNode<"FMA_W_CHAIN", SDTFPTernaryOp, [SDNPHasChain]>;
def AMDGPUmul : AMDGPUNode<"FMUL_W_CHAIN", SDTFPBinOp, [SDNPHasChain]>;
def AMDGPUdenorm_mode : AMDGPUNode<"DENORM_MODE", Profile<[], [i32]>, [SDNPHasChain]>;

def AMDGPUfp_to_f16 : AMDGPUNode<"FP_TO_FP16", SDTFPToInt>;
def strict_fp_to_f16 : SDNode<"strict_fp_to_fp16", SDTFPToInt, [SDNPHasChain]>;
foreach byte = [0, 1, 2, 3] in def AMDGPUcvt_f32_ubyte#byte : AMDGPUNode<"CVT_F32_UBYTE" # byte, Profile<[f32], [i32]>>;
def AMDGPUpkrtz_f16_f32 : AMDGPUNode<"CVT_PKRTZ_F16_F32", Profile<[any], [f32, f32]>>;
def AMDGPUpknorm_i16_f32 : AMDGPUNode<"CVT_PKNORM_I16_F32", Profile<[any], [f32, f32]>>;
def AMDGPUpknorm_u16_f32 : AMDGPUNode<"CVT_PKNORM_U16_F32", Profile<[any], [f32, f32]>>;
def AMDGPUpk_i16_i32 : AMDGPUNode<"CVT_PK_I16_I32", Profile<[any], [i32, i32]>>;
def AMDGPUpk_u16_u32 : AMDGPUNode<"CVT_PK_U16_U32", Profile<[any], [i32, i32]>>;

// A compare whose result is the lane mask as an integer.
def AMDGPUsetcc : AMDGPUNode<"SETCC", SDTypeProfile<1, 3, [SDTCisInt<0>, SDTCisSameAs<1, 2>]>, [SDNPUniform]>;

//===-- Nodes that only rules make ----------------------------------------===//

// The word with the given index of a wider value of any type.
def word : SDNode<"word", Profile<[i32], [any, i32]>>;
// A value of any 64-bit type, from its low and high words.
def words : SDNode<"words", Profile<[any], [i32, i32]>>;
