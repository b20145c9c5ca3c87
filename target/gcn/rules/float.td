// Floating-point arithmetic on single values.

//===-- Signs -------------------------------------------------------------===//

// A sign change that no instruction takes as a modifier is a bitwise operation.
class SignOp<SDPatternOperator op, SDNode bitwise, bit invert> {
  SDPatternOperator Op = op;
  SDNode Bitwise = bitwise;
  int Flip = !if(invert, -1, 0);
}
def fneg_fabs : PatFrag<One, (fneg (fabs $a))>;
foreach s = [SignOp<fneg, xor, 0>, SignOp<fabs, and, 1>, SignOp<fneg_fabs, or, 0>] in {
  def : GCNPat<(TypeSet<[f16, bf16]> (s.Op $a)), (COPY (s.Bitwise (i16 (bitconvert $a)), !xor(0x8000, s.Flip)))>;
  def : GCNPat<(f32 (s.Op $a)), (COPY (s.Bitwise (i32 (bitconvert $a)), !xor(0x80000000, s.Flip)))>;
  def : GCNPat<(TypeSet<[v2f16, v2bf16]> (s.Op $a)),
      (COPY (s.Bitwise (i32 (bitconvert $a)), !xor(0x80008000, s.Flip)))>;
  def : GCNPat<(f64 (s.Op $a)), (words (Lo32 $a), (s.Bitwise (Hi32 $a), !xor(0x80000000, s.Flip)))>;
  def : GCNPat<(v2f32 (s.Op $a)),
      (words (s.Bitwise (Lo32 $a), !xor(0x80000000, s.Flip)), (s.Bitwise (Hi32 $a), !xor(0x80000000, s.Flip)))>;
}

// A word whose bit 31, or bit 15, is the sign of a float of any width.
def SignAt31 : Transform;
def SignAt15 : Transform<any>;
def : GCNPat<(f32 (fcopysign $a, $sign)), (V_BFI_B32_e64 0x7fffffff, $a, (SignAt31 $sign))>;
def : VectorPat<(f32 (fcopysign 0, $sign)), (V_AND_B32_e64 0x80000000, (SignAt31 $sign))>;
def : GCNPat<(TypeSet<[f16, bf16]> (fcopysign $a, $sign)), (V_BFI_B32_e64 0x7fff, $a, (SignAt15 $sign))>;
def : GCNPat<(TypeSet<[v2f16, v2bf16]> (fcopysign $a, Packed16:$sign)), (V_BFI_B32_e64 0x7fff7fff, $a, $sign)>;
def : GCNPat<(f64 (fcopysign $a, $sign)), (words (Lo32 $a), (AMDGPUbfi 0x7fffffff, (Hi32 $a), (SignAt31 $sign)))>;

//===-- One operand -------------------------------------------------------===//

def int_amdgcn_sqrt : Intrinsic<[anyfloat], [TypeAt<0>]>;
def int_amdgcn_exp2 : Intrinsic<[anyfloat], [TypeAt<0>]>;
def int_amdgcn_log : Intrinsic<[anyfloat], [TypeAt<0>]>;
def int_amdgcn_log_clamp : Intrinsic<[anyfloat], [TypeAt<0>]>;
def int_amdgcn_rsq_legacy : Intrinsic<[f32], [f32]>;
def int_amdgcn_frexp_mant : Intrinsic<[anyfloat], [TypeAt<0>]>;
def int_amdgcn_frexp_exp : Intrinsic<[anyint], [anyfloat]>;
def int_amdgcn_trig_preop : Intrinsic<[f64], [f64, i32]>;

multiclass Unary16And32<SDPatternOperator op, SDPatternOperator half = op> {
  defm _F32 : VOP<F32_1, op>;
  let SubtargetPredicate = Has16BitInsts in defm _F16 : VOP16<F16_1, half>;
}
multiclass Unary<SDPatternOperator op, SDPatternOperator half = op> : Unary16And32<op, half> {
  defm _F64 : VOP<F64_1, op>;
}

// From gfx12 a transcendental of a scalar can leave its result in a scalar register.
multiclass PseudoScalar<SDPatternOperator op, SDPatternOperator half = op> {
  let SubtargetPredicate = HasPseudoScalarTrans, isScalarUnit = 1 in {
    defm _F32 : VOP<FloatShape<f32, [Source<f32, SSrc_b32, Zero, VOP3Mods>], ClampOMod, SReg_32_XEXEC>, op>;
    // These misread an inline constant.
    defm _F16 : VOP<FloatShape<f16, [Source<f16, SReg_32, Zero, VOP3Mods>], ClampOMod, SReg_32_XEXEC>, half>;
  }
}
// The f16 instructions are accurate enough to stand for the generic nodes too.
class Either<SDPatternOperator first, SDPatternOperator second> : PatFrags<One, [(first $a), (second $a)]>;
defvar HardwareExp = Either<AMDGPUexp, int_amdgcn_exp2>;
defvar HardwareLog = Either<AMDGPUlog, int_amdgcn_log>;
defm V_S_EXP : PseudoScalar<HardwareExp, Either<HardwareExp, fexp2>>;
defm V_S_LOG : PseudoScalar<HardwareLog, Either<HardwareLog, flog2>>;
defm V_S_RCP : PseudoScalar<AMDGPUrcp>;
defm V_S_RSQ : PseudoScalar<AMDGPUrsq>;
defm V_S_SQRT : PseudoScalar<int_amdgcn_sqrt, Either<int_amdgcn_sqrt, fsqrt>>;
defm V_EXP : Unary16And32<HardwareExp, Either<HardwareExp, fexp2>>;
defm V_LOG : Unary16And32<HardwareLog, Either<HardwareLog, flog2>>;
defm V_RCP : Unary<AMDGPUrcp>;
defm V_RSQ : Unary<AMDGPUrsq>;
defm V_SQRT : Unary<int_amdgcn_sqrt, Either<int_amdgcn_sqrt, fsqrt>>;
defm V_SIN : Unary16And32<AMDGPUsin>;
defm V_COS : Unary16And32<AMDGPUcos>;
defm V_FRACT : Unary<AMDGPUfract>;
multiclass ToWhole<SDPatternOperator op> : Unary16And32<op> {
  let SubtargetPredicate = isGFX7Plus in defm _F64 : VOP<F64_1, op>;
}
defm V_CEIL : ToWhole<fceil>;
defm V_FLOOR : ToWhole<ffloor>;
defm V_TRUNC : ToWhole<ftrunc>;
defm V_RNDNE : ToWhole<any_round_even>;
defm V_FREXP_MANT : Unary<int_amdgcn_frexp_mant>;
defm V_RCP_IFLAG_F32 : VOP<F32_1, AMDGPUrcp_iflag>;
defm V_FREXP_EXP_I32_F32 : VOP<FloatShape<i32, [F32], Clamp>, int_amdgcn_frexp_exp>;
defm V_FREXP_EXP_I32_F64 : VOP<FloatShape<i32, [F64]>, int_amdgcn_frexp_exp>;
let SubtargetPredicate = Has16BitInsts in
defm V_FREXP_EXP_I16_F16 : VOP16<FloatShapes16<i16, [F16], [F16T]>, int_amdgcn_frexp_exp>;
let SubtargetPredicate = isGFX6GFX7 in {
  defm V_RCP_LEGACY_F32 : VOP<F32_1, AMDGPUrcp_legacy>;
  defm V_RSQ_LEGACY_F32 : VOP<F32_1, int_amdgcn_rsq_legacy>;
  defm V_LOG_CLAMP_F32 : VOP<F32_1, int_amdgcn_log_clamp>;
  defm V_RSQ_CLAMP_F32 : VOP<F32_1, AMDGPUrsq_clamp>;
  defm V_RSQ_CLAMP_F64 : VOP<F64_1, AMDGPUrsq_clamp>;
}

//===-- Two operands ------------------------------------------------------===//

multiclass Binary16And32<SDPatternOperator op> {
  defm _F32 : VOP<F32_2, op>;
  let SubtargetPredicate = Has16BitInsts in defm _F16 : VOP16<F16_2, op>;
}
// gfx12 moved the f64 operations to a shorter encoding, under new names.
multiclass Binary<SDPatternOperator op, string gfx12> : Binary16And32<op> {
  let SubtargetPredicate = isNotGFX12Plus in defm _F64 : VOP<F64_2, op>;
  let SubtargetPredicate = isGFX12Plus in def NAME#gfx12#_e64 : VOPInst<F64_2, op>;
}
defm V_ADD : Binary<any_fadd, "_F64_pseudo">;
defm V_SUB : Binary16And32<any_fsub>;
defm V_MUL : Binary<any_fmul, "_F64_pseudo">;
defm V_MIN : Binary<fminnum_like, "_NUM_F64">;
defm V_MAX : Binary<fmaxnum_like, "_NUM_F64">;
def : GCNPat<(f64 (fsub $a, $b)), (fadd $a, (fneg $b))>;
def : VOPPat<AMDGPUmul, V_MUL_F32_e64>;
defm V_MUL_LEGACY_F32 : VOP<F32_2, AMDGPUfmul_legacy>;
// The legacy multiply takes zero times anything as zero, so x to the power 0 is 1.
def fpow : SDNode<"fpow", SDTFPBinOp>;
def : GCNPat<(f32 (fpow $a, $b)), (AMDGPUexp (AMDGPUfmul_legacy $b, (AMDGPUlog $a)))>;
let SubtargetPredicate = isGFX6GFX7 in {
  defm V_MIN_LEGACY_F32 : VOP<F32_2, AMDGPUfmin_legacy>;
  defm V_MAX_LEGACY_F32 : VOP<F32_2, AMDGPUfmax_legacy>;
}

defm V_LDEXP_F32 : VOP<FloatShape<f32, [F32, I32M]>, any_fldexp>;
defm V_LDEXP_F64 : VOP<FloatShape<f64, [F64, I32M]>, any_fldexp>;
let SubtargetPredicate = Has16BitInsts in
defm V_LDEXP_F16 : VOP16<FloatShapes16<f16, [F16, I16M], [F16T, I16T]>, any_fldexp>;
// Where an f64 factor takes two moves, the exponent of a power of two takes one or none.
def powerOfTwoF64 : FPImmLeaf<f64, GoHook>; // normal, and not inline
def Exponent : Transform;
let SubtargetPredicate = isNotGFX10Plus in
def : GCNPat<(f64 (fmul $a, powerOfTwoF64:$scale)), (fldexp $a, (Exponent $scale))>;
defm V_TRIG_PREOP_F64 : VOP<FloatShape<f64, [F64, I32M]>, int_amdgcn_trig_preop>;

// The maximum of a value and itself quiets a NaN, and with the clamp bit limits it to [0, 1].
class WithItself<SDPatternOperator op, VOP_Pseudo inst, ComplexPattern mods = VOP3Mods, int clamp = 0>
    : GCNPat<(inst.VT (op (mods $src0, $src0_modifiers))),
        (ByName inst, (COPY $src0):$src1, (COPY $src0_modifiers):$src1_modifiers, clamp:$clamp)>;
foreach name = ["F32_e64", "F64_e64", "NUM_F64_e64", "F16_e64", "F16_t16_e64", "F16_fake16_e64"] in {
  def : WithItself<AMDGPUclamp, !cast<VOP_Pseudo>("V_MAX_" # name), VOP3Mods, 1>;
  let SubtargetPredicate = isGFX9Plus in def : WithItself<fcanonicalize, !cast<VOP_Pseudo>("V_MAX_" # name)>;
}
def canonical : PatLeaf<(srcvalue), GoHook>; // never a signalling NaN, or a denormal that should be flushed
let AddedComplexity = 2 in def : GCNPat<(fcanonicalize canonical:$a), (COPY $a)>;
// Before gfx9 a maximum does not flush denormals, so it takes a multiplication.
let SubtargetPredicate = isNotGFX9Plus in {
  // Where none is to be flushed a maximum serves, and needs no constant, which SDWA cannot take.
  let OtherPredicates = [FP16Denormals, IEEEModeEnabled], AddedComplexity = 1 in
  def : WithItself<fcanonicalize, V_MAX_F16_e64>;
  def : GCNPat<(f16 (fcanonicalize (VOP3Mods $a, $mods))), (V_MUL_F16_e64 0, 0x3c00, $mods, $a)>;
  def : GCNPat<(f32 (fcanonicalize (VOP3Mods $a, $mods))), (V_MUL_F32_e64 0, 0x3f800000, $mods, $a)>;
  def : GCNPat<(f64 (fcanonicalize (VOP3Mods $a, $mods))), (V_MUL_F64_e64 0, 0x3ff0000000000000, $mods, $a)>;
}

// IEEE 754-2019 minimum and maximum, which propagate NaNs.
class Exact16<list<Source> sources, list<Source> halves>
    : Shapes16<Shape<f16, sources, ClampOModOpSel>, Shape<f16, halves, ClampOModOpSel, VGPR_16>>;
multiclass MinimumOrMaximum<SDNode op, SDNode three, SDNode other, string otherName> {
  defm _F32 : VOP<Shape<f32, [F32, F32], ClampOMod>, op>;
  defm _F64 : VOP<Shape<f64, [F64, F64], ClampOMod>, op>;
  defm _F16 : VOPTrue16<Exact16<[F16, F16], [F16T, F16T]>, op>;
  defm NAME#"3_F16" : VOPTrue16<Exact16<[F16, F16, F16], [F16T, F16T, F16T]>, three>;
  defm NAME#otherName#_F32 : VOP<Shape<f32, [F32, F32, F32], ClampOMod>, Fused<op, other>>;
  defm NAME#otherName#_F16 : VOPTrue16<Exact16<[F16, F16, F16], [F16T, F16T, F16T]>, Fused<op, other>>;
}
let SubtargetPredicate = HasIEEEMinimumMaximumInsts in {
  defm V_MINIMUM : MinimumOrMaximum<fminimum, AMDGPUfminimum3, fmaximum, "MAXIMUM">;
  defm V_MAXIMUM : MinimumOrMaximum<fmaximum, AMDGPUfmaximum3, fminimum, "MINIMUM">;
}

// gfx950 has only the form with three operands.
multiclass OfThree<SDNode two, SDNode three> {
  let SubtargetPredicate = HasMinimum3Maximum3F32 in defm _F32 : VOP<Shape<f32, [F32, F32, F32], ClampOMod>, three>;
  let SubtargetPredicate = HasGFX950Insts in def : GCNPat<(f32 (two $a, $b)), (three $a, $b, $b)>;
}
defm V_MINIMUM3 : OfThree<fminimum, AMDGPUfminimum3>;
defm V_MAXIMUM3 : OfThree<fmaximum, AMDGPUfmaximum3>;

//===-- Multiply-add ------------------------------------------------------===//

// The accumulating forms have a short encoding, but no modifiers there. llc turns one back into
// the three-operand form where the accumulator is still needed. It also picks the forms that
// hold a literal, and does so wrongly if there is one already.
class Factor<Source source> : Source<source.VT, VCSrc<!cast<RegisterOperand>(source.Op)>, Zero>;
class Accumulate<Source source, RegisterClass dst, SDPatternOperator op, list<string> fields = ClampOMod>
    : VOP_Pseudo<FloatShape<source.VT, [Factor<source>, Factor<source>, Source<source.VT, dst, Zero>], fields, dst>> {
  let Constraints = "$vdst = $src2";
  let Pattern = [(source.VT (op (VOP3NoMods $src0), (VOP3NoMods $src1), (VOP3NoMods $src2)))];
}
def fma_like : PatFrags<Three, [(any_fma $a, $b, $c), (AMDGPUfma $a, $b, $c)]>;
def fmad_like : PatFrags<Three, [(fmad $a, $b, $c), (AMDGPUfmad_ftz $a, $b, $c)]>;
def int_amdgcn_fma_legacy : Intrinsic<[f32], [f32, f32, f32]>;

let SubtargetPredicate = HasDLInsts in def V_FMAC_F32_e64 : Accumulate<F32, VGPR_32, fma_like>;
let SubtargetPredicate = HasFmacF64Inst in def V_FMAC_F64_e64 : Accumulate<F64, VReg_64, any_fma>;
let SubtargetPredicate = isGFX10Only in def V_FMAC_F16_e64 : Accumulate<F16, VGPR_32, any_fma>;
let True16Predicate = UseFakeTrue16Insts in def V_FMAC_F16_fake16_e64 : Accumulate<F16, VGPR_32, any_fma>;
let True16Predicate = UseRealTrue16Insts in def V_FMAC_F16_t16_e64 : Accumulate<F16T, VGPR_16, any_fma, ClampOModOpSel>;
let SubtargetPredicate = isGFX8GFX9 in def V_MAC_F16_e64 : Accumulate<F16, VGPR_32, fmad_like>;
// Those instructions and the ones below always flush. Where the mode keeps denormals, so must fmad.
def fmad_of_any_size : PatFrag<Three, (fmad $a, $b, $c), GoHook>; // not known to meet no denormal
foreach vt = [f32, f16] in foreach outputs = [0, 1] in
  let OtherPredicates = [ModePredicate<!shl(!if(!eq(vt, f32), 4, 16), outputs), 0>], AddedComplexity = 100 in
  def : GCNPat<(vt (fmad_of_any_size $a, $b, $c)), (fadd (fmul $a, $b), $c)>;
let SubtargetPredicate = HasMadMacF32Insts, mayRaiseFPException = 0 in {
  def V_MAC_F32_e64 : Accumulate<F32, VGPR_32, fmad_like>;
  defm V_MAD_F32 : VOP<F32_3, fmad_like>;
}
defm V_FMA_F32 : VOP<F32_3, fma_like>;
defm V_FMA_F64 : VOP<F64_3, any_fma>;
let SubtargetPredicate = HasGFX10_3Insts, mayRaiseFPException = 0 in
defm V_FMA_LEGACY_F32 : VOP<F32_3, int_amdgcn_fma_legacy>;

defvar F16_3Plain = FloatShape<f16, [F16, F16, F16]>;
let SubtargetPredicate = isGFX8GFX9 in defm V_MAD_F16 : VOP<F16_3Plain, fmad_like>;
let SubtargetPredicate = isGFX8Only in {
  defm V_FMA_F16 : VOP<F16_3Plain, any_fma>;
  defm V_DIV_FIXUP_F16 : VOP<F16_3Plain, AMDGPUdiv_fixup>;
}
let SubtargetPredicate = isGFX9Plus in {
  defm V_FMA_F16_gfx9 : VOP16<F16_3, any_fma>;
  defm V_DIV_FIXUP_F16_gfx9 : VOP16<F16_3, AMDGPUdiv_fixup>;
}

//===-- Three operands ----------------------------------------------------===//

multiclass Ternary16And32<SDPatternOperator op> {
  let mayRaiseFPException = 0 in defm _F32 : VOP<F32_3, op>;
  let SubtargetPredicate = isGFX9Plus in defm _F16 : VOP16<F16_3, op>;
}
defm V_MIN3 : Ternary16And32<AMDGPUfmin3>;
defm V_MAX3 : Ternary16And32<AMDGPUfmax3>;
defm V_MED3 : Ternary16And32<AMDGPUfmed3>;
let SubtargetPredicate = isGFX11Plus in {
  defm V_MINMAX_F32 : VOP<F32_3, Fused<fminnum_like, fmaxnum_like>>;
  defm V_MAXMIN_F32 : VOP<F32_3, Fused<fmaxnum_like, fminnum_like>>;
  defm V_MINMAX_F16 : VOPTrue16<F16_3, Fused<fminnum_like, fmaxnum_like>>;
  defm V_MAXMIN_F16 : VOPTrue16<F16_3, Fused<fmaxnum_like, fminnum_like>>;
}
foreach name = ["id", "ma", "sc", "tc"] in {
  def int_amdgcn_cube#name : Intrinsic<[f32], [f32, f32, f32]>;
  let mayRaiseFPException = 0 in defm V_CUBE#!toupper(name)#_F32 : VOP<F32_3, !cast<SDNode>("int_amdgcn_cube" # name)>;
}

//===-- Division ----------------------------------------------------------===//

multiclass Division<Source source, Shape three> {
  defm V_DIV_FIXUP_#NAME : VOP<three, AMDGPUdiv_fixup>;

  // The first source must be the very same register as one of the others.
  defvar scaled = Source<source.VT, three.Dst, Zero, VOP3BMods>;
  def V_DIV_SCALE_#NAME#_e64 : VOPInst<FloatShape<source.VT, [scaled, scaled, scaled]>, AMDGPUdiv_scale> {
    let OutOperandList = (outs three.Dst:$vdst, SReg_1:$sdst);
    let mayRaiseFPException = 0;
  }
  def V_DIV_FMAS_#NAME#_e64 : VOP_Pseudo<three> {
    let InOperandList = !con(three.Ins, (ins VCCSrc:$scale));
    let Uses = [MODE, VCC, EXEC];
    let Pattern = [(source.VT !setdagop(!con(three.Args, (ops i1:$scale)), AMDGPUdiv_fmas))];
  }
}
defm F32 : Division<F32, F32_3>;
defm F64 : Division<F64, F64_3>;

let Defs = [MODE], Uses = [MODE] in {
  let SubtargetPredicate = isGFX10Plus in def S_DENORM_MODE : SALU<(outs), (ins Unsigned<4>:$simm16)>;
}
def : GCNPat<(AMDGPUdenorm_mode timm:$mode), (S_DENORM_MODE $mode)>;

//===-- Mixed precision ---------------------------------------------------===//

// Each source is an f32, or an f16 from either half of a register.
defvar MixSources = (ins Zero:$src0_modifiers, VSrc_v2b16:$src0, Zero:$src1_modifiers, VSrc_v2b16:$src1,
                         Zero:$src2_modifiers, VSrc_v2b16:$src2, Zero:$clamp);
def OtherHalf : RegisterOperand<VGPR_32> { let DefaultOps = (ops (IMPLICIT_DEF)); }
class Mix<RegisterClass dst, bit tied> : VALU<(outs dst:$vdst),
    !con(MixSources, !if(tied, (ins OtherHalf:$vdst_in), (ins)), (ins Zero:$op_sel, Zero:$op_sel_hi))> {
  let Constraints = !if(tied, "$vdst = $vdst_in", "");
  let Uses = [MODE, EXEC];
}
let SubtargetPredicate = HasMadMixInsts in {
  def V_MAD_MIX_F32 : Mix<VGPR_32, 0>;
  def V_MAD_MIXLO_F16 : Mix<VGPR_32, 1>;
  def V_MAD_MIXHI_F16 : Mix<VGPR_32, 1>;
}
let SubtargetPredicate = HasFmaMixInsts, mayRaiseFPException = 1 in {
  def V_FMA_MIX_F32 : Mix<VGPR_32, 0>;
  let True16Predicate = NotUseRealTrue16Insts in {
    def V_FMA_MIXLO_F16 : Mix<VGPR_32, 1>;
    def V_FMA_MIXHI_F16 : Mix<VGPR_32, 1>;
  }
  let True16Predicate = UseRealTrue16Insts in def V_FMA_MIX_F16_t16 : Mix<VGPR_16, 0> {
    let Operation = "V_FMA_MIXLO_F16";
  }
}

class MixSource<int n, ComplexPattern mods = VOP3PMadMixMods> {
  dag Arg = (f32 !dag(mods, [untyped, i32], ["src" # n, "src" # n # "_modifiers"]));
}
defvar Mix0 = MixSource<0>.Arg;
defvar Mix1 = MixSource<1>.Arg;
defvar Mix2 = MixSource<2>.Arg;
defvar Extended0 = MixSource<0, VOP3PMadMixModsExt>.Arg;
defvar Extended2 = MixSource<2, VOP3PMadMixModsExt>.Arg;
def HalfOne : Transform<any>; // the inline 1.0, for a source that is read as an f16

// A product alone adds -0.0, since adding +0.0 would turn a product of -0.0 positive.
class MixProduct<Instruction inst> { dag Result = (ByName inst, 0:$src2, SRCMODS.NEG:$src2_modifiers); }
class MixSum<Instruction inst> { dag Result = (ByName inst, (HalfOne 0):$src1, SRCMODS.OP_SEL_1:$src1_modifiers); }

multiclass MixToSingle<SDNode op, Instruction inst> {
  def : VectorPat<(op Extended0, Mix1, Mix2), (ByName inst)>;
  def : VectorPat<(op Mix0, Mix1, Extended2), (ByName inst)>;
}
multiclass MixToHalf<SDNode op, Instruction inst> {
  defvar once = HasOneUseTernaryOp<op>;
  def : VectorPat<(f16 (fpround (once Mix0, Mix1, Mix2))), (ByName inst)>;
  def : VectorPat<(f16 (AMDGPUclamp (HasOneUseUnaryOp<fpround> (once Mix0, Mix1, Mix2)))), (ByName inst, 1:$clamp)>;
  def : VectorPat<(f16 (fpround (fmul_oneuse Mix0, Mix1))), MixProduct<inst>.Result>;
}
multiclass MixToHighHalf<SDNode op, Instruction inst> {
  defvar round = HasOneUseUnaryOp<fpround>;
  def : VectorPat<(v2f16 (build_vector f16:$vdst_in, (round (HasOneUseTernaryOp<op> Mix0, Mix1, Mix2)))),
      (ByName inst)>;
  def : VectorPat<(v2f16 (build_vector f16:$vdst_in, (round (fmul_oneuse Mix0, Mix1)))), MixProduct<inst>.Result>;
}
let AddedComplexity = 1 in {
  defm : MixToSingle<fma, V_FMA_MIX_F32>;
  defm : MixToHalf<fma, V_FMA_MIXLO_F16>;
  defm : MixToHalf<fma, V_FMA_MIX_F16_t16>;
  defm : MixToHighHalf<fma, V_FMA_MIXHI_F16>;
  // The unfused forms flush f32 denormals whatever the mode.
  let OtherPredicates = [NoFP32Denormals] in {
    defm : MixToSingle<fmad, V_MAD_MIX_F32>;
    defm : MixToHalf<fmad, V_MAD_MIXLO_F16>;
    defm : MixToHighHalf<fmad, V_MAD_MIXHI_F16>;
  }
  def : VectorPat<(fmul Extended0, Mix1), MixProduct<V_FMA_MIX_F32>.Result>;
  def : VectorPat<(fadd Extended0, Mix2), MixSum<V_FMA_MIX_F32>.Result>;
  // A high half times 1.0 is widened with no shift before it. 16-bit registers need none anyway.
  let OtherPredicates = [NotUseRealTrue16Insts] in
  def : VectorPat<(f32 (fpextend (f16 (HighHalfOf $src0)))),
      !con(MixProduct<V_FMA_MIX_F32>.Result, (ByName !or(SRCMODS.OP_SEL_0, SRCMODS.OP_SEL_1):$src0_modifiers,
          (HalfOne 0):$src1, SRCMODS.OP_SEL_1:$src1_modifiers))>;
}
