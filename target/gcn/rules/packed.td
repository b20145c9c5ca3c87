// Packed arithmetic (VOP3P), and the making of packed values from their halves.

def V2I16_2 : Shape<v2i16, [V2I16, V2I16], PackedFields>;
def V2I16_3 : Shape<v2i16, [V2I16, V2I16, V2I16], PackedFields>;
def V2F16_2 : FloatShape<v2f16, [V2F16, V2F16], PackedFields>;

let SubtargetPredicate = HasVOP3PInsts in {
  def V_PK_ADD_U16 : VOPInst<V2I16_2, add>;
  def V_PK_SUB_I16 : VOPInst<V2I16_2, sub>;
  def V_PK_ADD_I16 : VOPInst<V2I16_2>;
  def V_PK_SUB_U16 : VOPInst<V2I16_2>;
  def V_PK_MUL_LO_U16 : VOPInst<V2I16_2, mul>;
  def V_PK_MAD_U16 : VOPInst<V2I16_3, Fused<mul, add>>;
  foreach o = Orderings in {
    def V_PK_MIN_#o.Type#"16" : VOPInst<V2I16_2, o.Min>;
    def V_PK_MAX_#o.Type#"16" : VOPInst<V2I16_2, o.Max>;
  }
  def V_PK_LSHLREV_B16 : VOPInst<V2I16_2, Swapped<shl>>;
  def V_PK_LSHRREV_B16 : VOPInst<V2I16_2, Swapped<srl>>;
  def V_PK_ASHRREV_I16 : VOPInst<V2I16_2, Swapped<sra>>;

  def V_PK_ADD_F16 : VOPInst<V2F16_2, any_fadd>;
  def V_PK_MUL_F16 : VOPInst<V2F16_2, any_fmul>;
  def V_PK_MIN_F16 : VOPInst<V2F16_2, fminnum_like>;
  def V_PK_MAX_F16 : VOPInst<V2F16_2, fmaxnum_like>;
  def V_PK_FMA_F16 : VOPInst<FloatShape<v2f16, [V2F16, V2F16, V2F16], PackedFields>, any_fma>;
}
def : Saturating<uaddsat, V_PK_ADD_U16>;
def : Saturating<usubsat, V_PK_SUB_U16>;
def : Saturating<saddsat, V_PK_ADD_I16>;
def : Saturating<ssubsat, V_PK_SUB_I16>;
def : WithItself<fcanonicalize, V_PK_MAX_F16, VOP3PMods>;
def : WithItself<AMDGPUclamp, V_PK_MAX_F16, VOP3PMods, 1>;
let SubtargetPredicate = HasVOP3PInsts in def : GCNPat<(v2f16 (fsub $a, $b)), (fadd $a, (fneg $b))>;

let SubtargetPredicate = HasIEEEMinimumMaximumInsts in {
  def V_PK_MINIMUM_F16 : VOPInst<Shape<v2f16, [V2F16, V2F16], PackedFields>, fminimum>;
  def V_PK_MAXIMUM_F16 : VOPInst<Shape<v2f16, [V2F16, V2F16], PackedFields>, fmaximum>;
}
let SubtargetPredicate = HasMinimum3Maximum3PKF16 in foreach name = ["minimum", "maximum"] in {
  defvar three = !cast<SDNode>("AMDGPUf" # name # "3");
  def V_PK_#!toupper(name)#"3_F16" : VOPInst<FloatShape<v2f16, [V2F16, V2F16, V2F16], PackedFields>, three>;
  def : GCNPat<(v2f16 (!cast<SDNode>("f" # name) $a, $b)), (three $a, $b, $b)>;
}
let SubtargetPredicate = HasPackedFP32Ops in {
  def V_PK_ADD_F32 : VOPInst<FloatShape<v2f32, [V2F32, V2F32], PackedFields>, any_fadd>;
  def V_PK_MUL_F32 : VOPInst<FloatShape<v2f32, [V2F32, V2F32], PackedFields>, any_fmul>;
  def V_PK_FMA_F32 : VOPInst<FloatShape<v2f32, [V2F32, V2F32, V2F32], PackedFields>, any_fma>;
  def : GCNPat<(v2f32 (fsub $a, $b)), (fadd $a, (fneg $b))>;
}

//===-- Two halves into a word --------------------------------------------===//

class PackPat<dag low, dag high, dag result> : GCNPat<(Packed16 (build_vector (Any16 low), (Any16 high))), result>;
class HalfArg<string name, int high> { dag Arg = !con(!dag(HalfOf, [node], [name]), (HalfOf high)); }
defvar LowOfA = HalfArg<"a", 0>.Arg;
defvar HighOfA = HalfArg<"a", 1>.Arg;
defvar LowOfB = HalfArg<"b", 0>.Arg;
defvar HighOfB = HalfArg<"b", 1>.Arg;

def PackConstants : Transform<any>;
def constantOrUndef : PatLeaf<(srcvalue), GoHook>;
let AddedComplexity = 20 in {
  def : PackPat<(Any16 constantOrUndef:$a), (Any16 constantOrUndef:$b), (PackConstants $a, $b)>;
  def : PackPat<LowOfA, (undef), (COPY $a)>;
  def : PackPat<(undef), HighOfA, (COPY $a)>;
  def : PackPat<LowOfA, HighOfA, (COPY $a)>;
}

let SubtargetPredicate = isGFX9Plus in foreach name = ["LL", "LH", "HH"] in def S_PACK_#name#_B32_B16 : SOP2_32;
let SubtargetPredicate = isGFX11Plus in def S_PACK_HL_B32_B16 : SOP2_32;
let AddedComplexity = 1 in {
  def : PackPat<LowOfA, HighOfB, (S_PACK_LH_B32_B16 $a, $b)>;
  def : PackPat<HighOfA, HighOfB, (S_PACK_HH_B32_B16 $a, $b)>;
  def : PackPat<HighOfA, LowOfB, (S_PACK_HL_B32_B16 $a, $b)>;
}
def : PackPat<(Any16 $a), (Any16 $b), (S_PACK_LL_B32_B16 $a, $b)>;
let AddedComplexity = 1 in def : PackPat<HighOfA, (undef), (S_LSHR_B32 $a, 16)>;

let True16Predicate = UseRealTrue16Insts in def : PackPat<(Any16 $a), (Any16 $b), (Concat $a, $b)> { let IsVector = 1; }

// v_pack_b32_f16 flushes denormals and quiets NaNs, so it suits only values that have neither.
defvar PackShape = FloatShape<v2f16, [F16, F16], ClampOpSel>;
def pack_canonical : PatFrag<Two, (build_vector (f16 canonical:$a), canonical:$b)> { let IsVector = 1; }
let SubtargetPredicate = isGFX9Plus, True16Predicate = NotHasTrue16BitInsts in
def V_PACK_B32_F16_e64 : VOPInst<PackShape, pack_canonical>;
let True16Predicate = UseFakeTrue16Insts in def V_PACK_B32_F16_fake16_e64 : VOPInst<PackShape, pack_canonical>;

def SelectHalves : Transform; // the byte selector that takes the given halves of v_perm_b32's sources
let True16Predicate = NotUseRealTrue16Insts, IsVector = 1 in {
  def : PackPat<(Any16 0), LowOfB, (V_LSHLREV_B32_e64 16, $b)>;
  def : PackPat<(undef), LowOfB, (V_LSHLREV_B32_e64 16, $b)>;
  def : PackPat<LowOfA, (Any16 0), (V_AND_B32_e64 0xffff, $a)>;
  def : PackPat<HighOfA, (Any16 0), (V_LSHRREV_B32_e64 16, $a)>;
  def : PackPat<HighOfA, (undef), (V_LSHRREV_B32_e64 16, $a)>;
  def : PackPat<HighOfA, LowOfB, (COPY (i32 (fshr (AsWord $b), (AsWord $a), (i32 16))))>;
}
let True16Predicate = NotUseRealTrue16Insts in
def : PackPat<(HalfOf $a, $aHigh), (HalfOf $b, $bHigh), (V_PERM_B32_e64 $b, $a, (SelectHalves $aHigh, $bHigh))>;

def : GCNPat<(Packed16 (scalar_to_vector Any16:$a)), (COPY $a)>;
