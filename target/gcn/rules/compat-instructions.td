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
foreach type = ["b16", "f16", "b32", "f32", "b64", "f64", "v2b16", "v2f16"] in
  def VCSrc_#type : VCSrc<!cast<RegisterOperand>("VSrc_" # type)>;
def VS_32 : VSrc<SReg_32, VGPR_32, NoImm>;
// The 32-bit encodings of 16-bit instructions reach only these. No value starts out in them.
def VGPR_32_Lo128 : VectorClass<32, !shl(1, 15)>;
def VS_32_Lo128 : VSrc<SReg_32, VGPR_32_Lo128, NoImm>;
foreach size = TupleSizes in if !not(!exists<RegisterClass>("AV_" # size)) then
  def AV_#size : Alias<VRegOfSize<size>.Class>;
def VS_64 : VSrc<SReg_64, VReg_64, NoImm>;
foreach size = [32, 64, 96, 128, 256] in foreach name = ["VRegSrc_", "VGPRSrc_", "VGPROp_", "AVLdSt_"] in
  def name#size : RegisterOperand<VRegOfSize<size>.Class>;
foreach name = ["SSrc_i1", "SCSrc_i1"] in def name : RegisterOperand<SReg_1_XEXEC>;
foreach name = ["VRegOrLdsSrc_32", "ExpSrc0", "ExpSrc1", "ExpSrc2", "ExpSrc3"] in def name : RegisterOperand<VGPR_32>;
def VOPDstS64orS32 : RegisterOperand<SReg_1>;
class VOPDstOperand<RegisterClass regClass> : RegisterOperand<regClass>;
class getVregSrcForVT<ValueType vt> { RegisterOperand ret = RegisterOperand<VRegOfSize<vt.Size>.Class>; }
class ByWidth<ValueType vt, string kind> { RegisterOperand ret = !cast<RegisterOperand>(kind # "_b" # vt.Size); }
class getVSrcOp<ValueType vt> : ByWidth<vt, "VSrc">;
class getSOPSrcForVT<ValueType vt> : ByWidth<!if(!eq(vt.Size, 64), i64, i32), "SSrc">;
class RegisterTypes<list<ValueType> members> { list<ValueType> types = members; }
def Reg16Types : RegisterTypes<Any16.RegTypes>;
def Reg32Types : RegisterTypes<[i32, f32, v2i16, v2f16, v2bf16]>;
def Reg64Types : RegisterTypes<[i64, f64, v2i32, v2f32, v4i16, v4f16, v4bf16]>;
foreach size = TupleSizes in if !gt(size, 64) then {
  if !ne(size, 128) then def Reg#size#Types : RegisterTypes<VRegOfSize<size>.Class.RegTypes>;
  if !not(!exists<RegisterClass>("SReg_" # size)) then def SReg_#size : Alias<!cast<RegisterClass>("SGPR_" # size)>;
}
def Reg32DataTypes : RegisterTypes<Reg32Types.types>;
def Reg64DataTypes : RegisterTypes<Reg64Types.types>;
def Reg128Types : RegisterTypes<[v4i32, v4f32, v2i64, v2f64, v8i16, v8f16, v8bf16]>;
deftype SIRegisterClass = RegisterClass;
deftype SIRegisterClassLike = RegisterClass;
deftype RegisterClassLike = RegisterClass;
deftype RegOrImmOperand = RegisterOperand;

// An immediate operand takes a constant of any type.
foreach name = ["gds", "CPol", "CPol_GLC", "Clamp", "omod", "f32imm", "f64imm", "brtarget", "FP16InputMods",
                "FP32InputMods", "FP64InputMods", "Int16InputMods", "Int32InputMods", "Int64InputMods"] in
  def name : Operand<untyped>;
foreach name = ["Offset0", "Offset1", "u8imm"] in def name : Unsigned<8>;
foreach name = ["u16imm", "s16imm"] in def name : BitPattern<16>;
def Offset : Ranged<!listconcat(LDSOffsetField.Ranges, BufferOffsetField.Ranges)>; // it serves both
def flat_offset : Ranged<!listconcat(GlobalOffsetField.Ranges, FlatOffsetField.Ranges)>;
foreach name = ["CPol_0", "Clamp0", "omod0", "op_sel0", "op_sel_hi0", "neg_lo0", "neg_hi0"] in
  def name : OperandWithDefaultOps<untyped, (ops 0)>;

//===-- Other vector instructions -----------------------------------------===//

let SubtargetPredicate = isGFX6GFX7 in foreach name = ["LSHL_B32", "LSHR_B32", "ASHR_I32"] in {
  defm V_#name : VOP<I32_2>;
  def V_#name#_e32 : Short<!cast<InstSI>("V_" # name # "_e64")>;
}
defm V_CVT_RPI_I32_F32 : VOP<Shape<i32, [F32], ["clamp"]>>;
def V_CVT_RPI_I32_F32_e32 : Short<V_CVT_RPI_I32_F32_e64>;
let SubtargetPredicate = HasFP8ConversionInsts in foreach name = ["FP8", "BF8"] in
  def V_CVT_F32_#name#_e32 : VALU<(outs VGPR_32:$vdst), (ins VSrc_b32:$src0)>;
def V_CNDMASK_B64_PSEUDO : VALU<(outs VReg_64:$vdst), (ins VReg_64:$src0, VReg_64:$src1, SReg_1_XEXEC:$src2)>;
let SubtargetPredicate = isNotGFX11Plus in defm V_MUL_LO_I32 : VOP<I32_2>;
let SubtargetPredicate = isGFX8GFX9 in defm V_MAD_I16 : VOP<Shape<i16, [I16, I16, I16], ["clamp"]>>;
let SubtargetPredicate = isGFX10Plus in defm V_MAD_I16_gfx9 : VOP16<I16_3>;
let SubtargetPredicate = isGFX9Plus in foreach name = ["U32_U16", "I32_I16"] in
  defm V_MAD_#name : VOP16<
      Shapes16<Shape<i32, [I16M, I16M, I32M], ClampOpSel>, Shape<i32, [I16T, I16T, I32M], ClampOpSel>>>;
let SubtargetPredicate = HasMadMacF32Insts, mayRaiseFPException = 0 in defm V_MAD_LEGACY_F32 : VOP<F32_3>;
let SubtargetPredicate = HasVOP3PInsts in def V_PK_MAD_I16 : VOPInst<V2I16_3>;

//===-- Other scalar instructions -----------------------------------------===//

def S_BFM_B64 : SOP2<SReg_64, SSrc_b32>;
let SubtargetPredicate = isNotGFX11Plus in {
  def S_FF0_I32_B32 : SOP1_32;
  def S_FF0_I32_B64 : SOP1<SReg_32, SSrc_b64>;
}
let Defs = [SCC] in {
  def S_BCNT0_I32_B32 : SOP1_32;
  def S_BCNT0_I32_B64 : SOP1<SReg_32, SSrc_b64>;
}
foreach bit_ = [0, 1] in def S_BITCMP#bit_#_B64 : SOPC<SSrc_b64, SSrc_b32>;
foreach name = ["EQ", "NE"] in {
  def V_CMP_#name#_I32_e64 : VOPC<Shape<i1, [I32, I32]>, []>;
  def V_CMP_#name#_I64_e64 : VOPC<Shape<i1, [I64, I64]>, []>;
}

//===-- Classes for a user's instructions ---------------------------------===//

class PseudoInstSI<dag outs_, dag ins_, list<dag> pattern = [], string asm = ""> : InstSI<outs_, ins_, asm, pattern>;
class SPseudoInstSI<dag outs_, dag ins_, list<dag> pattern = [], string asm = ""> : PseudoInstSI<outs_, ins_, pattern> {
  let SALU = 1;
}
class VPseudoInstSI<dag outs_, dag ins_, list<dag> pattern = [], string asm = ""> : PseudoInstSI<outs_, ins_, pattern> {
  let VALU = 1;
  let Uses = [EXEC];
}
class SOP1_Pseudo<string name, dag outs_, dag ins_, string asm = "", list<dag> pattern = []>
    : SPseudoInstSI<outs_, ins_, pattern>;
class SOP2_Pseudo<string name, dag outs_, dag ins_, string asm = "", list<dag> pattern = []>
    : SPseudoInstSI<outs_, ins_, pattern>;
class ScalarUnary<RegisterClass dst, DAGOperand src, list<dag> pattern>
    : SPseudoInstSI<(outs dst:$sdst), (ins src:$src0), pattern>;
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
  def _e32 : Short<!cast<InstSI>(NAME # "_e64")>;
}
multiclass VOP2Inst<string name, Shape profile, SDPatternOperator op = null_frag, string reversed = name>
    : VOP<profile, op> {
  def _e32 : Short<!cast<InstSI>(NAME # "_e64")>;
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
deftype MTBUF_Pseudo = Instruction;
