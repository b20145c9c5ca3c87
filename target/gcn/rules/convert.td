// Conversions between number formats.

// A conversion from an integer cannot raise an exception.
let mayRaiseFPException = 0 in {
  defm V_CVT_F32_I32 : VOP<FloatShape<f32, [I32]>, sint_to_fp>;
  defm V_CVT_F32_U32 : VOP<FloatShape<f32, [I32]>, uint_to_fp>;
  defm V_CVT_F64_I32 : VOP<FloatShape<f64, [I32]>, sint_to_fp>;
  defm V_CVT_F64_U32 : VOP<FloatShape<f64, [I32]>, uint_to_fp>;
}
defm V_CVT_I32_F32 : VOP<FloatShape<i32, [F32]>, fp_to_sint>;
defm V_CVT_U32_F32 : VOP<FloatShape<i32, [F32]>, fp_to_uint>;
defm V_CVT_I32_F64 : VOP<FloatShape<i32, [F64]>, fp_to_sint>;
defm V_CVT_U32_F64 : VOP<FloatShape<i32, [F64]>, fp_to_uint>;
defm V_CVT_F32_F64 : VOP<FloatShape<f32, [F64]>, any_fpround>;
defm V_CVT_F64_F32 : VOP<FloatShape<f64, [F32]>, any_fpextend>;
foreach byte = [0, 1, 2, 3] in
  defm V_CVT_F32_UBYTE#byte : VOP<Shape<f32, [I32], ClampOMod>, !cast<SDNode>("AMDGPUcvt_f32_ubyte" # byte)>;

// Floor and convert in one step; the two differ only for a NaN.
let NodeFlags = [nnan] in def ffloor_nnan : UnaryFrag<ffloor>;
defm V_CVT_FLR_I32_F32 : VOP<Shape<i32, [F32], Clamp>, DivergentUnaryFrag<PatFrag<One, (fp_to_sint (ffloor_nnan $a))>>>;

// An estimate of 2^32 / a that is never too large, for the start of an integer division.
def : GCNPat<(i32 (AMDGPUurecip $a)), (fp_to_uint (fmul (AMDGPUrcp_iflag (f32 (uint_to_fp $a))), 0x4f7ffffe))>;

//===-- f16 ---------------------------------------------------------------===//

defm V_CVT_F16_F32 : VOP16<FloatShapes16<f16, [F32], [F32]>, any_fpround>;
defm V_CVT_F32_F16 : VOP16<FloatShapes16<f32, [F16], [F16T]>, any_fpextend>;
let SubtargetPredicate = Has16BitInsts in {
  defm V_CVT_F16_I16 : VOP16<FloatShapes16<f16, [I16], [I16T]>, sint_to_fp>;
  defm V_CVT_F16_U16 : VOP16<FloatShapes16<f16, [I16], [I16T]>, uint_to_fp>;
  defm V_CVT_I16_F16 : VOP16<FloatShapes16<i16, [F16], [F16T]>, fp_to_sint>;
  defm V_CVT_U16_F16 : VOP16<FloatShapes16<i16, [F16], [F16T]>, fp_to_uint>;
}
def : GCNPat<(f64 (fpextend f16:$a)), (fpextend (f32 (fpextend $a)))>;
foreach form = Forms16 in
  def : GCNPat<(f64 (strict_fpextend f16:$a)), (V_CVT_F64_F32_e64 (!cast<VOP_Pseudo>("V_CVT_F32_F16" # form) $a))>;
foreach op = [fp_to_sint, fp_to_uint] in {
  def : GCNPat<(i32 (op f16:$a)), (op (f32 (fpextend $a)))>;
  def : GCNPat<(i16 (op f32:$a)), (trunc (i32 (op $a)))>;
}
// An integer that f32 has to round overflows f16 anyway, so rounding twice does no harm.
foreach op = [sint_to_fp, uint_to_fp] in def : GCNPat<(f16 (op i32:$a)), (fpround (f32 (op $a)))>;

// Where f16 is not a legal type, it travels in the low half of an i32.
def HalfBitsMods : Modifiers; // the masks that do to an f16's bits what fneg and fabs do
let True16Predicate = NotHasTrue16BitInsts in
def : GCNPat<(f32 (any_f16_to_fp (i32 (HalfBitsMods $src0, $src0_modifiers)))), (ByName V_CVT_F32_F16_e64)>;
let SubtargetPredicate = isGFX11Plus in
def : GCNPat<(f32 (f16_to_fp i32:$a)), (fpextend (f16 (bitconvert (i16 (trunc $a)))))>;
// AMDGPUISD::FP_TO_FP16 promises a zero high half, which the instruction gives only before gfx10.
let SubtargetPredicate = isNotGFX10Plus in
foreach op = [AMDGPUfp_to_f16, strict_fp_to_f16] in
  def : GCNPat<(i32 (op (f32 (VOP3Mods $src0, $src0_modifiers)))), (ByName V_CVT_F16_F32_e64)>;
let SubtargetPredicate = isGFX10Plus in
def : GCNPat<(i32 (AMDGPUfp_to_f16 f32:$a)), (zext (i16 (bitconvert (f16 (fpround $a)))))>;
def : GCNPat<(i32 (fp_to_f16 f32:$a)), (AMDGPUfp_to_f16 $a)>;

def : GCNPat<(f32 (bf16_to_fp i32:$a)), (bitconvert (i32 (shl $a, (i32 16))))>;

//===-- With a stated rounding mode ---------------------------------------===//

// llc sets the mode around these.
def HardwareRounding : Transform; // the MODE register's number for one of LLVM's rounding modes
class RoundedTruncation<ValueType vt, ValueType source, RegisterClass dst, dag ins_>
    : VALU<(outs dst:$vdst), !con(ins_, (ins Unsigned<2>:$round))> {
  let Uses = [MODE, EXEC];
  dag Source = (vt (fptrunc_round source:$src0, timm:$mode));
}
def FPTRUNC_ROUND_F32_F64_PSEUDO : RoundedTruncation<f32, f64, VGPR_32, (ins VReg_64:$src0)>;
let True16Predicate = NotHasTrue16BitInsts in
def FPTRUNC_ROUND_F16_F32_PSEUDO : RoundedTruncation<f16, f32, VGPR_32, (ins VGPR_32:$src0)>;
let True16Predicate = UseFakeTrue16Insts in
def FPTRUNC_ROUND_F16_F32_PSEUDO_fake16_e32 : RoundedTruncation<f16, f32, VGPR_32, (ins VGPR_32:$src0)>;
let True16Predicate = UseRealTrue16Insts in
def FPTRUNC_ROUND_F16_F32_PSEUDO_t16_e64 : RoundedTruncation<f16, f32, VGPR_16, Shape<f16, [F32], ClampOModOpSel>.Ins>;
foreach inst = !instances<RoundedTruncation>() in
  def : GCNPat<inst.Source, (ByName inst, (HardwareRounding $mode):$round)>;

//===-- Two values into one word ------------------------------------------===//

multiclass Pack<Shape shape, SDNode op> {
  defm "" : VOP<shape>;
  def : GCNPat<(Any32 !setdagop(shape.Args, op)), (ByName !cast<VOP_Pseudo>(NAME # "_e64"))>;
}
// These round to nearest, as a conversion of each element would.
multiclass RoundedPair<ValueType element, Predicate where> {
  defvar pair = !cast<ValueType>("v2" # element);
  defvar round = HasOneUseUnaryOp<fpround>;
  let SubtargetPredicate = where, AddedComplexity = 2 in
  def _e64 : VOPInst<Shape<pair, [F32, F32], ClampOMod>, DivergentBinFrag<
      PatFrag<Two, (build_vector (element (round f32:$a)), (element (round f32:$b)))>>>;
  def : GCNPat<(pair (fpround v2f32:$a)), (!cast<Instruction>(NAME # "_e64") (Lo32 $a), (Hi32 $a))>;
}
defm V_CVT_PK_F16_F32 : RoundedPair<f16, HasCvtPkF16F32Inst>;
defm V_CVT_PK_BF16_F32 : RoundedPair<bf16, HasBF16ConversionInsts>;
def : GCNPat<(bf16 (fpround (f32 (VOP3Mods $src0, $src0_modifiers)))), (ByName V_CVT_PK_BF16_F32_e64, 0:$src1)>;
defm V_CVT_PKRTZ_F16_F32 : Pack<F32_2, AMDGPUpkrtz_f16_f32>;
defm V_CVT_PKNORM_I16_F32 : Pack<Shape<i32, [F32, F32], Clamp>, AMDGPUpknorm_i16_f32>;
defm V_CVT_PKNORM_U16_F32 : Pack<Shape<i32, [F32, F32], Clamp>, AMDGPUpknorm_u16_f32>;
defm V_CVT_PK_I16_I32 : Pack<I32_2, AMDGPUpk_i16_i32>;
defm V_CVT_PK_U16_U32 : Pack<I32_2, AMDGPUpk_u16_u32>;
