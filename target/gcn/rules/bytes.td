// Operations on the bytes of a word: sums of differences, averages, and conversions of 8-bit numbers.

// An instruction with the name and operands of its intrinsic.
multiclass ByteOp<Shape shape, list<ValueType> operands, string intrinsic = !tolower(!substr(NAME, 2))> {
  defvar op = IntrinsicName<NAME, intrinsic>.Name;
  def op : Intrinsic<[shape.VT], operands>, BesideInstruction;
  def NAME#_e64 : VOPInst<shape, !cast<SDNode>(op)>;
}
foreach name = ["SAD_U8", "SAD_HI_U8", "SAD_U16", "MSAD_U8"] in defm V_#name : ByteOp<I32_3Clamp, [i32, i32, i32]>;
defm V_LERP_U8 : ByteOp<I32_3, [i32, i32, i32], "lerp">;
let Constraints = "@earlyclobber $vdst" in {
  foreach name = ["QSAD", "MQSAD"] in let SubtargetPredicate = !if(!eq(name, "QSAD"), isGFX7Plus, TruePredicate) in
    defm V_#name#_PK_U16_U8 : ByteOp<Shape<i64, [I64, I32, I64], Clamp>, [i64, i32, i64]>;
  let SubtargetPredicate = isGFX7Plus in
  defm V_MQSAD_U32_U8 : ByteOp<Shape<v4i32, [I64, I32, Source<v4i32, VReg_128>], Clamp>, [i64, i32, v4i32]>;
}
defm V_CVT_PK_U8_F32 : ByteOp<FloatShape<i32, [F32, I32M, I32M], Clamp>, [f32, i32, i32]>;
let SubtargetPredicate = HasGFX950Insts in foreach type = ["I8", "U8"] in
  defm V_ASHR_PK_#type#_I32 : ByteOp<Shape<i16, [I32M, I32M, I32M], OpSel>, [i32, i32, i32]>;
// The instruction gives 16 bits, which the source extends.
class ShiftedByte<int least, int most>
    : PatFrag<Two, (HasOneUseTernaryOp<AMDGPUsmed3> (sra $a, (i32 $b)), least, most)>;
defvar SignedByte = ShiftedByte<-128, 127>;
defvar UnsignedByte = ShiftedByte<0, 255>;
let SubtargetPredicate = HasGFX950Insts in {
  def : GCNPat<(i32 (or (shl_oneuse (SignedByte $b, $n), (i32 8)), (and_oneuse (SignedByte $a, $n), 255))),
      (sext (int_amdgcn_ashr_pk_i8_i32 $a, $b, $n))>;
  def : GCNPat<(i32 (or (shl_oneuse (UnsignedByte $b, $n), (i32 8)), (UnsignedByte $a, $n))),
      (zext (int_amdgcn_ashr_pk_u8_i32 $a, $b, $n))>;
}
defm V_CVT_OFF_F32_I4 : ByteOp<Shape<f32, [I32], ClampOMod>, [i32]>;

//===-- 8-bit floats ------------------------------------------------------===//

class FP8Conversion<RegisterClass dst, dag ins_, Predicate where> : VALU<(outs dst:$vdst), ins_> {
  let Uses = [MODE, EXEC];
  let SubtargetPredicate = HasFP8ConversionInsts;
  let OtherPredicates = [where];
  let Suffixes = ["_e64", "_e32", "_sdwa", "_fake16", "_OP_SEL", "_gfx12"];
}
// gfx942 picks a part of the source with SDWA: bytes are 0 to 3, and halves 4 and 5.
class FromPart<RegisterClass dst, ImmRange parts> : FP8Conversion<dst,
    (ins Zero:$src0_modifiers, VSrc<SReg_32, VGPR_32, NoImm>:$src0, Zero:$clamp, Zero:$omod, Ranged<[parts]>:$src0_sel),
        isGFX9Only>;
// The result replaces a part of $vdst_in.
class IntoPart<Source second, dag last, Predicate where>
    : FP8Conversion<VGPR_32, !con(Shape<i32, [F32, second]>.Ins, last), where> {
  let Constraints = "$vdst = $vdst_in";
}
multiclass SmallFloat {
  defvar type = !tolower(NAME);
  def int_amdgcn_cvt_f32_#type : Intrinsic<[f32], [i32, i32]>;
  def int_amdgcn_cvt_pk_f32_#type : Intrinsic<[v2f32], [i32, i1]>;
  def int_amdgcn_cvt_pk_#type#_f32 : Intrinsic<[i32], [f32, f32, i32, i1]>;
  def int_amdgcn_cvt_sr_#type#_f32 : Intrinsic<[i32], [f32, i32, i32, i32]>;
  defvar unpack = !cast<SDNode>("int_amdgcn_cvt_f32_" # type);
  defvar unpackPair = !cast<SDNode>("int_amdgcn_cvt_pk_f32_" # type);
  defvar packPair = !cast<SDNode>("int_amdgcn_cvt_pk_" # type # "_f32");
  defvar packRandomly = !cast<SDNode>("int_amdgcn_cvt_sr_" # type # "_f32");

  def V_CVT_F32_#NAME#_sdwa : FromPart<VGPR_32, ImmRange<0, 3>> { let Pattern = [(unpack $src0, timm:$src0_sel)]; }
  def V_CVT_F32_#NAME#_OP_SEL_e64 : FP8Conversion<VGPR_32, (ins VSrc_b32:$src0, Unsigned<2>:$byte_sel), isGFX12Plus> {
    let Pattern = [(unpack $src0, timm:$byte_sel)];
  }

  defvar pair = "V_CVT_PK_F32_" # NAME;
  def V_CVT_PK_F32_#NAME#_e32 : FP8Conversion<VReg_64, (ins AnyLiteral:$src0), isGFX9Only> {
    let Pattern = [(unpackPair $src0, 0)];
  }
  def V_CVT_PK_F32_#NAME#_sdwa : FromPart<VReg_64, ImmRange<4, 5>>;
  def V_CVT_PK_F32_#NAME#_fake16_e64
      : FP8Conversion<VReg_64, (ins Zero:$src0_modifiers, VSrc_v2b16:$src0, Zero:$op_sel), isGFX12Plus>;
  def : GCNPat<(unpackPair $src0, -1), (ByName !cast<Instruction>(pair # "_sdwa"), 5:$src0_sel)>;
  def : GCNPat<(unpackPair $src0, timm:$high),
      (ByName !cast<Instruction>(pair # "_fake16_e64"), (BitsIf $high, SRCMODS.OP_SEL_0):$src0_modifiers)>;

  def V_CVT_PK_#NAME#_F32_e64 : IntoPart<F32, (ins VGPR_32:$vdst_in, Zero:$op_sel), isGFX9Only>;
  def V_CVT_PK_#NAME#_F32_fake16_e64 : IntoPart<F32, (ins VGPR_32:$vdst_in, Zero:$op_sel), isGFX12Plus>;
  foreach form = ["_e64", "_fake16_e64"] in
    def : GCNPat<(packPair $src0, $src1, $vdst_in, timm:$high),
                 (ByName !cast<Instruction>("V_CVT_PK_" # NAME # "_F32" # form),
                     (BitsIf $high, SRCMODS.DST_OP_SEL):$src0_modifiers)>;

  def V_CVT_SR_#NAME#_F32_gfx12_e64 : IntoPart<I32M, (ins VGPR_32:$vdst_in, Unsigned<2>:$byte_sel), isGFX12Plus> {
    let Pattern = [(packRandomly (VOP3Mods $src0, $src0_modifiers), $src1, $vdst_in, timm:$byte_sel)];
  }
  // gfx942 takes the byte's number from two op_sel bits.
  def V_CVT_SR_#NAME#_F32_e64 : IntoPart<I32M, (ins Zero:$src2_modifiers, VGPR_32:$vdst_in, Zero:$op_sel), isGFX9Only>;
  foreach byte = [0, 1, 2, 3] in
    def : GCNPat<(packRandomly $src0, $src1, $vdst_in, byte),
                 (ByName !cast<Instruction>("V_CVT_SR_" # NAME # "_F32_e64"),
                         !mul(!srl(byte, 1), SRCMODS.DST_OP_SEL):$src0_modifiers,
                             !mul(!and(byte, 1), SRCMODS.OP_SEL_0):$src2_modifiers)>;
}
defm FP8 : SmallFloat;
defm BF8 : SmallFloat;
