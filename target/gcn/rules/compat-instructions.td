// LLVM's names for operands and classes of instructions, and the ordinary instructions that no
// built-in rule selects. See compat.td.

//===-- Operands ----------------------------------------------------------===//

class Like<RegisterOperand base> : RegisterOperand<base.RegClass, base.Imm> {
  let VectorClass = base.VectorClass;
  let AllowsLiteral = base.AllowsLiteral;
}
foreach type = ["v2f16", "v2bf16"] in def VSrc_#type : Like<VSrc_v2b16>;
def VSrc_v2f32 : Like<VSrc_v2b32>;
def VSrc_bf16 : Like<VSrc_b16>;
def SSrc_f32 : Like<SSrc_b32>;
def SCSrc_b64 : SCSrc<SReg_64, ImmB64>;
foreach type = ["b16", "f16", "b32", "f32", "b64", "f64", "v2b16", "v2f16"] in def VCSrc_#type : VCSrc<!cast<RegisterOperand>("VSrc_" # type)>;
def VS_32 : VSrc<SReg_32, VGPR_32, NoImm>;
def VS_64 : VSrc<SReg_64, VReg_64, NoImm>;
foreach size = [32, 64, 96, 128, 256] in foreach name = ["VRegSrc_", "VGPRSrc_", "VGPROp_", "AVLdSt_"] in
  def name#size : RegisterOperand<VRegOfSize<size>.Class>;
foreach name = ["SSrc_i1", "SCSrc_i1"] in def name : RegisterOperand<SReg_1_XEXEC>;
def VOPDstS64orS32 : RegisterOperand<SReg_1>;
class VOPDstOperand<RegisterClass regClass> : RegisterOperand<regClass>;
class getVregSrcForVT<ValueType vt> { RegisterOperand ret = RegisterOperand<VRegOfSize<vt.Size>.Class>; }
class RegisterTypes<list<ValueType> members> { list<ValueType> types = members; }
def Reg16Types : RegisterTypes<Any16.RegTypes>;
def Reg32Types : RegisterTypes<[i32, f32, v2i16, v2f16, v2bf16]>;
def Reg64Types : RegisterTypes<[i64, f64, v2i32, v2f32, v4i16, v4f16, v4bf16]>;
def Reg96Types : RegisterTypes<[v3i32, v3f32]>;
def Reg128Types : RegisterTypes<[v4i32, v4f32, v2i64, v2f64, v8i16, v8f16, v8bf16]>;
deftype SIRegisterClass = RegisterClass;
deftype SIRegisterClassLike = RegisterClass;
deftype RegisterClassLike = RegisterClass;

// An immediate operand takes a constant of any type.
foreach name = ["Offset", "Offset0", "Offset1", "flat_offset", "gds", "CPol", "CPol_GLC", "Clamp", "omod", "u8imm", "u16imm", "s16imm",
                "f32imm", "f64imm", "brtarget", "FP16InputMods", "FP32InputMods", "FP64InputMods", "Int16InputMods", "Int32InputMods",
                "Int64InputMods"] in
  def name : Operand<untyped>;
foreach name = ["CPol_0", "Clamp0", "omod0", "op_sel0", "op_sel_hi0", "neg_lo0", "neg_hi0"] in def name : OperandWithDefaultOps<untyped, (ops 0)>;

//===-- Instructions in the 32-bit encodings ------------------------------===//

// Only the first source may be scalar or constant, and it may be a literal on any processor.
class ShortSrc<RegisterOperand base> : VSrc<base.RegClass, base.VectorClass, base.Imm> { let AllowsLiteral = TruePredicate; }
class Short<VOP_Pseudo long, RegisterOperand src0, dag rest = (ins)> : VALU<long.OutOperandList, !con((ins ShortSrc<src0>:$src0), rest)> {
  let Uses = long.Uses;
  let mayRaiseFPException = long.mayRaiseFPException;
  let Constraints = long.Constraints;
  let Predicates = [long.SubtargetPredicate, long.True16Predicate];
}
// Gives the named instructions, which have a 64-bit encoding already, their short one.
multiclass Shorten<list<string> names, RegisterOperand src0, dag rest = (ins)> {
  foreach name = names in def V_#name#_e32#NAME : Short<!cast<VOP_Pseudo>("V_" # name # "_e64"), src0, rest>;
}

defm V_SUBREV_F32 : VOP<F32_2>;
let SubtargetPredicate = Has16BitInsts in defm V_SUBREV_F16 : VOP16<F16_2>;
let SubtargetPredicate = HasAddNoCarryInsts in defm V_SUBREV_U32 : VOP<I32_2Clamp>;
let SubtargetPredicate = isGFX8GFX9 in defm V_SUBREV_U16 : VOP<Shape<i16, [I16, I16], ["clamp"]>>;
let SubtargetPredicate = isGFX6GFX7 in foreach name = ["LSHL_B32", "LSHR_B32", "ASHR_I32"] in defm V_#name : VOP<I32_2>;
defm V_CVT_RPI_I32_F32 : VOP<Shape<i32, [F32], ["clamp"]>>;

defvar Rounding = ["CEIL", "FLOOR", "TRUNC", "RNDNE", "FRACT", "FREXP_MANT", "RCP", "RSQ", "SQRT"];
defvar Transcendental = !listconcat(Rounding, ["EXP", "LOG", "SIN", "COS"]);
defvar Second = (ins VGPR_32:$src1);
defm "" : Shorten<["NOT_B32", "BFREV_B32", "FFBH_U32", "FFBH_I32", "FFBL_B32", "CVT_F32_I32", "CVT_F32_U32", "CVT_F64_I32", "CVT_F64_U32",
                   "CVT_F32_UBYTE0", "CVT_F32_UBYTE1", "CVT_F32_UBYTE2", "CVT_F32_UBYTE3", "CVT_I32_F32", "CVT_U32_F32", "CVT_F64_F32",
                   "CVT_F16_F32", "CVT_FLR_I32_F32", "CVT_RPI_I32_F32", "RCP_IFLAG_F32", "FREXP_EXP_I32_F32"], VSrc_b32>;
defm "" : Shorten<!foreach(name, Transcendental, name # "_F32"), VSrc_f32>;
defm "" : Shorten<!listconcat(!foreach(name, Transcendental, name # "_F16"), ["CVT_F32_F16", "CVT_I16_F16", "CVT_U16_F16"]), VSrc_f16>;
defm "" : Shorten<["CVT_F16_I16", "CVT_F16_U16"], VSrc_b16>;
defm "" : Shorten<!listconcat(!foreach(name, Rounding, name # "_F64"), ["CVT_F32_F64", "CVT_I32_F64", "CVT_U32_F64", "FREXP_EXP_I32_F64"]), VSrc_f64>;
defm "" : Shorten<["ADD_U32", "SUB_U32", "SUBREV_U32", "AND_B32", "OR_B32", "XOR_B32", "XNOR_B32", "LSHLREV_B32", "LSHRREV_B32", "ASHRREV_I32",
                   "LSHL_B32", "LSHR_B32", "ASHR_I32", "MIN_I32", "MIN_U32", "MAX_I32", "MAX_U32", "MUL_I32_I24", "MUL_U32_U24", "MUL_HI_I32_I24",
                   "MUL_HI_U32_U24", "ADD_F32", "SUB_F32", "SUBREV_F32", "MUL_F32", "MUL_LEGACY_F32", "MIN_F32", "MAX_F32"], VSrc_b32, Second>;
defm "" : Shorten<["ADD_F16", "SUB_F16", "SUBREV_F16", "MUL_F16", "MIN_F16", "MAX_F16", "LDEXP_F16"], VSrc_f16, Second>;
defm "" : Shorten<["ADD_U16", "SUB_U16", "SUBREV_U16", "MUL_LO_U16", "LSHLREV_B16", "LSHRREV_B16", "ASHRREV_I16", "MIN_I16", "MIN_U16",
                   "MAX_I16", "MAX_U16"], VSrc_b16, Second>;
defm "" : Shorten<["MAC_F32", "FMAC_F32"], VSrc_f32, (ins VGPR_32:$src1, VGPR_32:$src2)>;
let SubtargetPredicate = isNotGFX10Plus, Defs = [VCC] in foreach name = ["ADD", "SUB", "SUBREV"] in
  def V_#name#_CO_U32_e32 : VALU<(outs VGPR_32:$vdst), (ins AnyLiteral:$src0, VGPR_32:$src1)>;
let Uses = [VCC, EXEC] in def V_CNDMASK_B32_e32 : VALU<(outs VGPR_32:$vdst), (ins AnyLiteral:$src0, VGPR_32:$src1, VCCSrc:$cond)>;

// A multiply-add with a literal addend (AK) or factor (MK), which takes the constant bus.
multiclass WithLiteral {
  def AK_F32 : VALU<(outs VGPR_32:$vdst), (ins VGPR_32:$src0, VGPR_32:$src1, f32imm:$imm)>;
  def MK_F32 : VALU<(outs VGPR_32:$vdst), (ins VGPR_32:$src0, f32imm:$imm, VGPR_32:$src1)>;
}
let Uses = [MODE, EXEC] in {
  let SubtargetPredicate = HasMadMacF32Insts in defm V_MAD : WithLiteral;
  let SubtargetPredicate = AnyOf<[isGFX940Plus, isGFX10Plus], "gfx942, or gfx10 or later">, mayRaiseFPException = 1 in defm V_FMA : WithLiteral;
}

//===-- Other vector instructions -----------------------------------------===//

defm V_MOV_B32 : VOP<I32_1>;
def V_SUBREV_CO_U32_e64 : CarryOut;
def V_SUBBREV_U32_e64 : CarryOut<(ins SReg_1_XEXEC:$src2)>;
def V_CNDMASK_B64_PSEUDO : VALU<(outs VReg_64:$vdst), (ins VReg_64:$src0, VReg_64:$src1, SReg_1_XEXEC:$src2)>;
let SubtargetPredicate = isNotGFX11Plus in defm V_MUL_LO_I32 : VOP<I32_2>;
let SubtargetPredicate = isGFX8GFX9 in defm V_MAD_I16 : VOP<Shape<i16, [I16, I16, I16], ["clamp"]>>;
let SubtargetPredicate = isGFX10Plus in defm V_MAD_I16_gfx9 : VOP16<I16_3>;
let SubtargetPredicate = isGFX9Plus in foreach name = ["U32_U16", "I32_I16"] in
  defm V_MAD_#name : VOP16<Shapes16<Shape<i32, [I16M, I16M, I32M], ClampOpSel>, Shape<i32, [I16T, I16T, I32M], ClampOpSel>>>;
let SubtargetPredicate = HasMadMacF32Insts, mayRaiseFPException = 0 in defm V_MAD_LEGACY_F32 : VOP<F32_3>;
let SubtargetPredicate = HasVOP3PInsts in def V_PK_MAD_I16 : VOPInst<V2I16_3>;

//===-- Other scalar instructions -----------------------------------------===//

def S_MOVK_I32 : SOP1<SReg_32, s16imm>;
def S_BFM_B64 : SOP2<SReg_64, SSrc_b32>;
let SubtargetPredicate = isNotGFX11Plus in {
  def S_FF0_I32_B32 : SOP1_32;
  def S_FF0_I32_B64 : SOP1<SReg_32, SSrc_b64>;
}
let Defs = [SCC] in {
  def S_BCNT0_I32_B32 : SOP1_32;
  def S_BCNT0_I32_B64 : SOP1<SReg_32, SSrc_b64>;
}
let Constraints = "$sdst = $sdst_in" in {
  foreach bit_ = [0, 1] in {
    def S_BITSET#bit_#_B32 : SALU<(outs SReg_32:$sdst), (ins SSrc_b32:$src0, SReg_32:$sdst_in)>;
    def S_BITSET#bit_#_B64 : SALU<(outs SReg_64:$sdst), (ins SSrc_b32:$src0, SReg_64:$sdst_in)>;
  }
  def S_MULK_I32 : SALU<(outs SReg_32:$sdst), (ins SReg_32:$sdst_in, s16imm:$simm16)>;
  let Defs = [SCC] in def S_ADDK_I32 : SALU<(outs SReg_32:$sdst), (ins SReg_32:$sdst_in, s16imm:$simm16)>;
}
foreach name = ["EQ", "LG"] in def S_CMP_#name#_I32 : SOPC<SSrc_b32>;
foreach bit_ = [0, 1] in def S_BITCMP#bit_#_B64 : SOPC<SSrc_b64, SSrc_b32>;
foreach name = ["EQ", "NE"] in {
  def V_CMP_#name#_I32_e64 : VOPC<Shape<i1, [I32, I32]>, []>;
  def V_CMP_#name#_I64_e64 : VOPC<Shape<i1, [I64, I64]>, []>;
}

//===-- Classes for a user's instructions ---------------------------------===//

class PseudoInstSI<dag outs_, dag ins_, list<dag> pattern = [], string asm = ""> : InstSI<outs_, ins_, asm, pattern>;
class SPseudoInstSI<dag outs_, dag ins_, list<dag> pattern = [], string asm = ""> : PseudoInstSI<outs_, ins_, pattern> { let SALU = 1; }
class VPseudoInstSI<dag outs_, dag ins_, list<dag> pattern = [], string asm = ""> : PseudoInstSI<outs_, ins_, pattern> {
  let VALU = 1;
  let Uses = [EXEC];
}
class SOP1_Pseudo<string name, dag outs_, dag ins_, string asm = "", list<dag> pattern = []> : SPseudoInstSI<outs_, ins_, pattern>;
class SOP2_Pseudo<string name, dag outs_, dag ins_, string asm = "", list<dag> pattern = []> : SPseudoInstSI<outs_, ins_, pattern>;
class ScalarUnary<RegisterClass dst, DAGOperand src, list<dag> pattern> : SPseudoInstSI<(outs dst:$sdst), (ins src:$src0), pattern>;
class ScalarBinary<RegisterClass dst, DAGOperand src0, DAGOperand src1, list<dag> pattern>
    : SPseudoInstSI<(outs dst:$sdst), (ins src0:$src0, src1:$src1), pattern>;
class SOP1_32<string name = "", list<dag> pattern = []> : ScalarUnary<SReg_32, SSrc_b32, pattern>;
class SOP1_64<string name = "", list<dag> pattern = []> : ScalarUnary<SReg_64, SSrc_b64, pattern>;
class SOP1_32_64<string name = "", list<dag> pattern = []> : ScalarUnary<SReg_32, SSrc_b64, pattern>;
class SOP1_64_32<string name = "", list<dag> pattern = []> : ScalarUnary<SReg_64, SSrc_b32, pattern>;
class SOP2_32<string name = "", list<dag> pattern = []> : ScalarBinary<SReg_32, SSrc_b32, SSrc_b32, pattern>;
class SOP2_64<string name = "", list<dag> pattern = []> : ScalarBinary<SReg_64, SSrc_b64, SSrc_b64, pattern>;
class SOP2_64_32<string name = "", list<dag> pattern = []> : ScalarBinary<SReg_64, SSrc_b64, SSrc_b32, pattern>;
class SOP2_64_32_32<string name = "", list<dag> pattern = []> : ScalarBinary<SReg_64, SSrc_b32, SSrc_b32, pattern>;

// A profile is a Shape, named by the types of its result and sources.
deftype VOPProfile = Shape;
foreach count = [1, 2, 3] in foreach source = [I16, I32, I64, F16, F32, F64] in {
  defvar name = "VOP_" # !interleave(!listsplat(!cast<string>(source), !add(count, 1)), "_");
  if source.Folds then def name : FloatShape<source.VT, !listsplat(source, count)>;
  else def name : Shape<source.VT, !listsplat(source, count)>;
}
def VOP_F32_I32 : FloatShape<f32, [I32]>;
def VOP_I32_F32 : FloatShape<i32, [F32]>;
class VOP3_Profile<Shape base> : Shape<base.VT, []> {
  let Ins = base.Ins;
  let Args = base.Args;
  let ReadsMode = base.ReadsMode;
}
multiclass VOP3Inst<string name, Shape profile, SDPatternOperator op = null_frag> : VOP<profile, op>;
multiclass VOP1Inst<string name, Shape profile, SDPatternOperator op = null_frag> : VOP<profile, op> {
  def _e32 : Short<!cast<VOP_Pseudo>(NAME # "_e64"), !getdagarg<RegisterOperand>(profile.Ins, "src0")>;
}
multiclass VOP2Inst<string name, Shape profile, SDPatternOperator op = null_frag, string reversed = name> : VOP<profile, op> {
  def _e32 : Short<!cast<VOP_Pseudo>(NAME # "_e64"), !getdagarg<RegisterOperand>(profile.Ins, "src0"), (ins profile.Dst:$src1)>;
}

// As the type of a template argument, each of LLVM's classes of instructions accepts any.
deftype AMDGPUInst = Instruction;
deftype SOP_Pseudo = Instruction;
deftype SOP1_Pseudo = Instruction;
deftype SOP2_Pseudo = Instruction;
deftype SOPC_Pseudo = Instruction;
deftype SOPK_Pseudo = Instruction;
deftype SOPP_Pseudo = Instruction;
deftype VOP_Pseudo = Instruction;
deftype VOP1_Pseudo = Instruction;
deftype VOP2_Pseudo = Instruction;
deftype VOP3_Pseudo = Instruction;
deftype VOP3P_Pseudo = Instruction;
