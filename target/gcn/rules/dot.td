// Dot products.

foreach name = ["sdot2", "udot2"] in def int_amdgcn_#name : Intrinsic<[i32], [v2i16, v2i16, i32, i1]>;
foreach count = [4, 8] in {
  foreach sign = ["s", "u"] in def int_amdgcn_#sign#dot#count : Intrinsic<[i32], [i32, i32, i32, i1]>;
  def int_amdgcn_sudot#count : Intrinsic<[i32], [i1, i32, i1, i32, i32, i1]>;
}
def AMDGPUfdot2 : AMDGPUNode<"FDOT2", Profile<[f32], [v2f16, v2f16, f32, i1]>>;
def int_amdgcn_fdot2_f32_bf16 : Intrinsic<[f32], [v2bf16, v2bf16, f32, i1]>;

def PackedWord : Source<i32, VSrc_b32, PackedModifiers>;
def DotAddendMods : Modifiers; // fneg, for the f32 that a packed instruction adds
def DotAddend : Source<f32, VSrc_f32, PackedModifiers, DotAddendMods>;
class DotPair<ValueType vt> : Source<vt, VSrc_v2b16, PackedModifiers, VOP3PModsDOT>;
class PairDot<ValueType vt> : Shape<i32, [DotPair<vt>, DotPair<vt>, PackedWord], PackedFields>;
class FloatPairDot<ValueType vt> : FloatShape<f32, [DotPair<vt>, DotPair<vt>, DotAddend], PackedFields>;
def WordDot : Shape<i32, [PackedWord, PackedWord, PackedWord], ["clamp", "neg_lo", "neg_hi"]>;
class Dot<Shape shape, SDPatternOperator op> : VOP_Pseudo<shape> {
  let Pattern = [!setdagop(!con(shape.Args, (ops timm:$clamp)), op)];
}

let SubtargetPredicate = HasDot1Insts in {
  def V_DOT4_I32_I8 : Dot<WordDot, int_amdgcn_sdot4>;
  def V_DOT8_I32_I4 : Dot<WordDot, int_amdgcn_sdot8>;
}
let SubtargetPredicate = HasDot2Insts in {
  def V_DOT2_I32_I16 : Dot<PairDot<v2i16>, int_amdgcn_sdot2>;
  def V_DOT2_U32_U16 : Dot<PairDot<v2i16>, int_amdgcn_udot2>;
}
let SubtargetPredicate = HasDot7Insts in {
  def V_DOT4_U32_U8 : Dot<WordDot, int_amdgcn_udot4>;
  def V_DOT8_U32_U4 : Dot<WordDot, int_amdgcn_udot8>;
}
let SubtargetPredicate = HasDot10Insts in def V_DOT2_F32_F16 : Dot<FloatPairDot<v2f16>, AMDGPUfdot2>;
let SubtargetPredicate = HasDot12Insts in def V_DOT2_F32_BF16 : Dot<FloatPairDot<v2bf16>, int_amdgcn_fdot2_f32_bf16>;

// From gfx11 one instruction serves both signs, which it takes as negations.
class ElementMods<int signed_> { int Bits = !or(SRCMODS.OP_SEL_1, !if(signed_, SRCMODS.NEG, 0)); }
foreach count = [4, 8] in {
  defvar name = "V_DOT" # count # "_I32_IU" # !div(32, count);
  let SubtargetPredicate = HasDot8Insts in def name : VOP_Pseudo<WordDot>;
  def : GCNPat<(!cast<SDNode>("int_amdgcn_sdot" # count) $src0, $src1, $src2, timm:$clamp),
               (ByName !cast<Instruction>(name), ElementMods<1>.Bits:$src0_modifiers,
                   ElementMods<1>.Bits:$src1_modifiers)>;
  foreach a = [0, -1] in foreach b = [0, -1] in
    def : GCNPat<(!cast<SDNode>("int_amdgcn_sudot" # count) a, $src0, b, $src1, $src2, timm:$clamp),
                 (ByName !cast<Instruction>(name), ElementMods<a>.Bits:$src0_modifiers,
                     ElementMods<b>.Bits:$src1_modifiers)>;
}

//===-- Accumulating in place ---------------------------------------------===//

// These are half as long, but have no modifiers. They apply where no operand would need a copy.
def unmodified : PatLeaf<(srcvalue), GoHook>; // with nothing that a modifier could fold
let InBank = ScalarBank in def unmodifiedSGPR : PatLeaf<(unmodified)>;
let InBank = VectorBank in {
  def unmodifiedVGPR : PatLeaf<(unmodified)>;
  let HasOneUse = 1 in def accumulator : PatLeaf<(unmodified)>;
}
class AccumulatingDot<SDNode op, DAGOperand first, Predicate where>
    : VALU<(outs VGPR_32:$vdst), (ins first:$src0, VGPR_32:$src1, VGPR_32:$src2)> {
  let Constraints = "$vdst = $src2";
  let SubtargetPredicate = where;
  let Pattern = [(op unmodified:$src0, unmodifiedVGPR:$src1, accumulator:$src2, 0),
      (op unmodifiedVGPR:$src1, unmodifiedSGPR:$src0, accumulator:$src2, 0)];
}
def V_DOT2C_F32_F16_e32 : AccumulatingDot<AMDGPUfdot2, VSrc_v2b16, HasDot5Insts> {
  let Uses = [MODE, EXEC];
  let mayRaiseFPException = 1;
}
def V_DOT2C_I32_I16_e32 : AccumulatingDot<int_amdgcn_sdot2, VSrc_v2b16, HasDot4Insts>;
def V_DOT4C_I32_I8_e32 : AccumulatingDot<int_amdgcn_sdot4, AnyLiteral, HasDot6Insts>;
def V_DOT8C_I32_I4_e32 : AccumulatingDot<int_amdgcn_sdot8, AnyLiteral, HasDot3Insts>;

//===-- Written out as multiplies -----------------------------------------===//

multiclass SumOfHalves<SDNode multiply, PatFrag low, PatFrag high, Instruction inst> {
  defvar product = HasOneUseBinOp<multiply>;
  def : VectorPat<(i32 (add (add_oneuse (i32 (product (high $a), (high $b))), $c), (product (low $a), (low $b)))),
      (inst $a, $b, $c)>;
  def : VectorPat<(i32 (add (add_oneuse (i32 (product (low $a), (low $b))), $c), (product (high $a), (high $b)))),
      (inst $a, $b, $c)>;
}
defm : SumOfHalves<AMDGPUmul_u24, PatFrag<One, (i32 (and $a, 0xffff))>, PatFrag<One, (i32 (srl $a, (i32 16)))>,
    V_DOT2_U32_U16>;
defm : SumOfHalves<AMDGPUmul_i24, PatFrag<One, (i32 (sext_inreg $a, i16))>, PatFrag<One, (i32 (sra $a, (i32 16)))>,
    V_DOT2_I32_I16>;

//===-- With a 16-bit sum, and of 8-bit floats ----------------------------===//

foreach vt = [f16, bf16] in {
  defvar pair = Source<!cast<ValueType>("v2" # vt), VSrc_v2b16, Zero>;
  defvar addend = !if(!eq(vt, f16), F16, Source<bf16, VSrc_b16, Zero>);
  defvar halfAddend = !if(!eq(vt, f16), F16T, Source<bf16, VSrcT_b16, Zero>);
  defvar name = !toupper(vt # "_" # vt);
  def int_amdgcn_fdot2_#vt#_#vt : Intrinsic<[vt], [pair.VT, pair.VT, vt]>;
  let SubtargetPredicate = HasDot9Insts in
  defm V_DOT2_#name : VOPTrue16<
      Shapes16<FloatShape<vt, [pair, pair, addend], OpSel>, FloatShape<vt, [pair, pair, halfAddend], OpSel, VGPR_16>>,
                                !cast<SDNode>("int_amdgcn_fdot2_" # vt # "_" # vt)>;
}
foreach a = ["fp8", "bf8"] in foreach b = ["fp8", "bf8"] in {
  def int_amdgcn_dot4_f32_#a#_#b : Intrinsic<[f32], [i32, i32, f32]>;
  let SubtargetPredicate = HasDot11Insts in
  def V_DOT4_F32_#!toupper(a # "_" # b) : VOPInst<FloatShape<f32, [I32, I32, F32], ["neg_lo", "neg_hi"]>,
      !cast<SDNode>("int_amdgcn_dot4_f32_" # a # "_" # b)>;
}
