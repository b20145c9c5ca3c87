// Compares. A vector compare gives a lane mask, and a scalar one sets SCC.

// A comparison: its names in VALU and SALU opcodes, and the condition codes that it serves.
class Comparison<string vector, string scalar, list<CondCode> codes> {
  string Vector = vector;
  string Scalar = scalar;
  list<CondCode> Codes = codes;
}

defvar Equality = [Comparison<"EQ_U", "EQ_U", [SETEQ]>, Comparison<"NE_U", "LG_U", [SETNE]>];
defvar IntComparisons = !listconcat(Equality,
    !listflatten(!foreach(name, ["LT", "LE", "GT", "GE"], [
      Comparison<name # "_I", name # "_I", [!cast<CondCode>("SET" # name)]>,
      Comparison<name # "_U", name # "_U", [!cast<CondCode>("SETU" # name)]>])));
// The codes with no O or U leave NaNs unspecified.
class FloatComparison<string name, list<CondCode> codes> : Comparison<name # "_F", name # "_F", codes>;
defvar FloatComparisons = [
  FloatComparison<"LT", [SETOLT, SETLT]>, FloatComparison<"LE", [SETOLE, SETLE]>,
  FloatComparison<"GT", [SETOGT, SETGT]>, FloatComparison<"GE", [SETOGE, SETGE]>,
  FloatComparison<"EQ", [SETOEQ, SETEQ]>, FloatComparison<"LG", [SETONE]>,
  FloatComparison<"NGE", [SETULT]>, FloatComparison<"NGT", [SETULE]>,
  FloatComparison<"NLE", [SETUGT]>, FloatComparison<"NLT", [SETUGE]>,
  FloatComparison<"NLG", [SETUEQ]>, FloatComparison<"NEQ", [SETUNE, SETNE]>,
  FloatComparison<"O", [SETO]>, FloatComparison<"U", [SETUO]>];

//===-- SOPC --------------------------------------------------------------===//

class SOPC<DAGOperand src0, DAGOperand src1 = src0> : SALU<(outs SCCValue:$scc), (ins src0:$src0, src1:$src1)> {
  let Defs = [SCC];
}
class ScalarCompare<Comparison c, ValueType vt, DAGOperand src> : SOPC<src> {
  let Pattern = !foreach(code_, c.Codes, (i1 (setcc vt:$src0, vt:$src1, code_)));
}
foreach c = IntComparisons in def S_CMP_#c.Scalar#"32" : ScalarCompare<c, i32, SSrc_b32>;
let SubtargetPredicate = isGFX8Plus in foreach c = Equality in
  def S_CMP_#c.Scalar#"64" : ScalarCompare<c, i64, SSrc_b64>;
let SubtargetPredicate = HasSALUFloatInsts, Uses = [MODE], mayRaiseFPException = 1 in foreach c = FloatComparisons in {
  def S_CMP_#c.Scalar#"32" : ScalarCompare<c, f32, SSrc_b32>;
  def S_CMP_#c.Scalar#"16" : ScalarCompare<c, f16, SSrc_b16>;
}

def S_BITCMP0_B32 : SOPC<SSrc_b32>;
def S_BITCMP1_B32 : SOPC<SSrc_b32>;
def singleBit : ImmLeaf<i32, GoHook>;
def TrailingZeros : Transform;
def : GCNPat<(seteq (and_oneuse i32:$a, singleBit:$bit), 0), (S_BITCMP0_B32 $a, (TrailingZeros $bit))>;
def : GCNPat<(setne (and_oneuse i32:$a, singleBit:$bit), 0), (S_BITCMP1_B32 $a, (TrailingZeros $bit))>;

//===-- VOPC --------------------------------------------------------------===//

// A compare whose result has as many bits as the wave has lanes.
def LaneMaskInt : TypeSet<[i32, i64]>;
def ballot_setcc : PatFrag<Three, (LaneMaskInt (AMDGPUsetcc $a, $b, $c)), GoHook>;

// The same instruction serves a ballot, since it leaves zeros for the inactive lanes.
class VOPC<Shape shape, list<CondCode> codes> : VOP_Pseudo<shape> {
  let OutOperandList = (outs SReg_1:$sdst);
  let Pattern = !listflatten(!foreach(code_, codes, [
    (i1 !setdagop(!con(shape.Args, (ops code_)), setcc)),
    !setdagop(!con(shape.Args, (ops code_)), ballot_setcc)]));
}
multiclass VOPC16<Shapes16 shapes, list<CondCode> codes> {
  let SubtargetPredicate = Has16BitInsts, True16Predicate = NotHasTrue16BitInsts in
  def _e64 : VOPC<shapes.Legacy, codes>;
  let True16Predicate = UseRealTrue16Insts in def _t16_e64 : VOPC<shapes.True16, codes>;
  let True16Predicate = UseFakeTrue16Insts in def _fake16_e64 : VOPC<shapes.Fake16, codes>;
}
foreach c = IntComparisons in {
  def V_CMP_#c.Vector#"32_e64" : VOPC<Shape<i1, [I32, I32]>, c.Codes>;
  def V_CMP_#c.Vector#"64_e64" : VOPC<Shape<i1, [I64, I64]>, c.Codes>;
  defm V_CMP_#c.Vector#"16" : VOPC16<Shapes16<Shape<i1, [I16, I16]>, Shape<i1, [I16T, I16T], OpSel>>, c.Codes>;
}
foreach c = FloatComparisons in {
  def V_CMP_#c.Vector#"32_e64" : VOPC<FloatShape<i1, [F32, F32], Clamp>, c.Codes>;
  def V_CMP_#c.Vector#"64_e64" : VOPC<FloatShape<i1, [F64, F64], Clamp>, c.Codes>;
  defm V_CMP_#c.Vector#"16"
      : VOPC16<Shapes16<FloatShape<i1, [F16, F16], Clamp>, FloatShape<i1, [F16T, F16T], ClampOpSel>>, c.Codes>;
}

// In wave32 a 64-bit ballot has zeros above the lanes.
let WaveSizePredicate = isWave32 in
def : GCNPat<(i64 (AMDGPUsetcc $a, $b, $code)), (zext (i32 (AMDGPUsetcc $a, $b, $code)))>;
// In wave64 a 32-bit one has the lower lanes.
let WaveSizePredicate = isWave64 in
def : GCNPat<(i32 (AMDGPUsetcc $a, $b, $code)), (trunc (i64 (AMDGPUsetcc $a, $b, $code)))>;

// The intrinsics give their condition by its number in LLVM's IR.
foreach kind = ["i", "f"] in def int_amdgcn_#kind#cmp : Intrinsic<[anyint], [any, TypeAt<1>, i32], [SDNPUniform]>;
multiclass Ballots<SDNode intrinsic, int first, list<CondCode> codes> {
  foreach i = !range(codes) in foreach vt = [i32, i64] in
    def : GCNPat<(vt (intrinsic $a, $b, !add(first, i))), (vt (AMDGPUsetcc $a, $b, codes[i]))>;
}
defm : Ballots<int_amdgcn_icmp, 32, [SETEQ, SETNE, SETUGT, SETUGE, SETULT, SETULE, SETGT, SETGE, SETLT, SETLE]>;
defm : Ballots<int_amdgcn_fcmp, 1, [SETOEQ, SETOGT, SETOGE, SETOLT, SETOLE, SETONE, SETO, SETUO, SETUEQ, SETUGT,
                                    SETUGE, SETULT, SETULE, SETUNE]>;
foreach vt = [i32, i64] in
  def : GCNPat<(vt (ballot_setcc i1:$a, 0, SETEQ)), (vt (AMDGPUsetcc (i1 (not $a)), (i1 0), SETNE))>;

//===-- Class tests -------------------------------------------------------===//

def any_fp_class : PatFrags<Two, [(AMDGPUfp_class $a, $b), (is_fpclass $a, $b)]>;
class ClassTest<list<Source> sources, list<string> fields = []> : VOPInst<Shape<i1, sources, fields>, any_fp_class> {
  let OutOperandList = (outs SReg_1:$sdst);
}
def V_CMP_CLASS_F32_e64 : ClassTest<[F32, I32]>;
def V_CMP_CLASS_F64_e64 : ClassTest<[F64, I32]>;
let SubtargetPredicate = Has16BitInsts, True16Predicate = NotHasTrue16BitInsts in
def V_CMP_CLASS_F16_e64 : ClassTest<[F16, I32]>;
let True16Predicate = UseFakeTrue16Insts in
def V_CMP_CLASS_F16_fake16_e64 : ClassTest<[F16, Source<i32, VSrc_b16, Zero>]>;
let True16Predicate = UseRealTrue16Insts in
def V_CMP_CLASS_F16_t16_e64 : ClassTest<[F16T, Source<i32, VSrcT_b16, Zero>], OpSel>;
