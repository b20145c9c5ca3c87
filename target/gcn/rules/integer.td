// Integer arithmetic of 16 and 32 bits in the vector unit, and the rewrites that serve both units.

// An operation on two of a kind, with the result clamped.
class Saturating<SDPatternOperator op, VOP_Pseudo inst>
    : GCNPat<(inst.VT !setdagop(inst.Args, op)), (ByName inst, 1:$clamp)>;

//===-- Add and subtract --------------------------------------------------===//

let SubtargetPredicate = HasAddNoCarryInsts in {
  defm V_ADD_U32 : VOP<I32_2Clamp, add>;
  defm V_SUB_U32 : VOP<I32_2Clamp, sub>;
  defm V_ADD_I32 : VOP<I32_2Clamp>;
  defm V_SUB_I32 : VOP<I32_2Clamp>;
}
class CarryOut<dag carryIn = (ins)> : VALU<(outs VGPR_32:$vdst, SReg_1:$sdst),
    !con((ins VSrc_b32:$src0, VSrc_b32:$src1), carryIn, (ins Zero:$clamp))>;
def V_ADD_CO_U32_e64 : CarryOut;
def V_SUB_CO_U32_e64 : CarryOut;
def V_ADDC_U32_e64 : CarryOut<(ins SReg_1_XEXEC:$src2)>;
def V_SUBB_U32_e64 : CarryOut<(ins SReg_1_XEXEC:$src2)>;

multiclass Carries<Instruction out, Instruction through, SDNode plain, SDNode overflow, SDNode carrying,
    SDNode saturating, SDNode glueOut, SDNode glueThrough> {
  def : BinaryPat<overflow, out, i32>;
  def : GCNPat<(i32 (carrying $a, $b, $carry)), (through $a, $b, $carry)>;
  let SubtargetPredicate = NotHasAddNoCarryInsts in def : BinaryPat<plain, out, i32>;
  let SubtargetPredicate = isGFX8Only in def : GCNPat<(i32 (saturating $a, $b)), (out $a, $b, 1)>;
  def : GCNPat<(i32 (glueOut $a, $b)), (overflow $a, $b)>;
  def : GCNPat<(i32 (glueThrough $a, $b, i1:$carry)), (carrying $a, $b, $carry)>;
}
defm : Carries<V_ADD_CO_U32_e64, V_ADDC_U32_e64, add, uaddo, uaddo_carry, uaddsat, addc, adde>;
defm : Carries<V_SUB_CO_U32_e64, V_SUBB_U32_e64, sub, usubo, usubo_carry, usubsat, subc, sube>;
def : Saturating<uaddsat, V_ADD_U32_e64>;
def : Saturating<usubsat, V_SUB_U32_e64>;
def : Saturating<saddsat, V_ADD_I32_e64>;
def : Saturating<ssubsat, V_SUB_I32_e64>;

// -64 to -17 are literals, but their negations are inline.
def negatedInline : PatLeaf<(imm), GoHook>;
// Many rules fold one operand of an add, so two can match one node. AddedComplexity ranks them:
// this one, v_sad, v_xad, v_bcnt, v_lshl_add, v_add3, and last the multiply-adds.
let AddedComplexity = 4 in
foreach vt = [i32, i16] in def : VectorPat<(vt (add $a, negatedInline:$b)), (sub $a, (NegateImm $b))>;
foreach vt = [i16, i32] in def : GCNPat<(vt (abs $a)), (smax $a, (ineg $a))>;

//===-- Multiply ----------------------------------------------------------===//

def int_amdgcn_mulhi_u24 : Intrinsic<[i32], [i32, i32]>;
def int_amdgcn_mulhi_i24 : Intrinsic<[i32], [i32, i32]>;
defm V_MUL_LO_U32 : VOP<I32_2, mul>;
defm V_MUL_HI_U32 : VOP<I32_2, mulhu>;
defm V_MUL_HI_I32 : VOP<I32_2, mulhs>;

foreach sign = ["u", "i"] in {
  defvar suffix = !toupper(sign # "32_" # sign # "24");
  defvar low = !cast<SDNode>("AMDGPUmul_" # sign # "24");
  defvar high = !cast<SDNode>("AMDGPUmulhi_" # sign # "24");
  defm V_MUL_#suffix : VOP<I32_2Clamp, low>;
  defm V_MUL_HI_#suffix : VOP<I32_2,
      PatFrags<Two, [(high $a, $b), (!cast<SDNode>("int_amdgcn_mulhi_" # sign # "24") $a, $b)]>>;
  defm V_MAD_#suffix : VOP<I32_3Clamp, !cast<SDNode>("AMDGPUmad_" # sign # "24")>;
  // The multiply is as cheap as the add, so it is repeated even if it has other users.
  let AddedComplexity = !if(!eq(sign, "u"), -1, -2) in
  def : VectorPat<(i32 (add (low $a, $b), $c)), (!cast<VOP_Pseudo>("V_MAD_" # suffix # "_e64") $a, $b, $c)>;
  def : GCNPat<(i64 (low $a, $b)), (words (low $a, $b), (high $a, $b))>;
}

//===-- Minimum and maximum -----------------------------------------------===//

// The median of three, as LLVM's middle end leaves it.
class MedianOf<SDPatternOperator min, SDPatternOperator max>
    : PatFrag<Three, (max (HasOneUseBinOp<min> $a, $b), (HasOneUseBinOp<min> (HasOneUseBinOp<max> $a, $b), $c))>;
class Median<ValueType vt, SDPatternOperator min, SDPatternOperator max, SDNode med3>
    : VectorPat<(vt (MedianOf<min, max> $a, $b, $c)), (med3 $a, $b, $c)>;

class Ordering<string type, SDNode min, SDNode max> {
  string Type = type;
  SDNode Min = min;
  SDNode Max = max;
  defvar sign = !if(!eq(type, "I"), "s", "u");
  SDNode Min3 = !cast<SDNode>("AMDGPU" # sign # "min3");
  SDNode Max3 = !cast<SDNode>("AMDGPU" # sign # "max3");
  SDNode Med3 = !cast<SDNode>("AMDGPU" # sign # "med3");
}
defvar Orderings = [Ordering<"I", smin, smax>, Ordering<"U", umin, umax>];
// (outer (inner a, b), c), where nothing else needs the inner result.
class Fused<SDPatternOperator inner, SDPatternOperator outer>
    : PatFrag<Three, (outer (HasOneUseBinOp<inner> $a, $b), $c)> {
  let IsVector = 1;
}

foreach o = Orderings in {
  defvar type = o.Type # "32";
  defm V_MIN_#type : VOP<I32_2, o.Min>;
  defm V_MAX_#type : VOP<I32_2, o.Max>;
  defm V_MIN3_#type : VOP<I32_3, o.Min3>;
  defm V_MAX3_#type : VOP<I32_3, o.Max3>;
  defm V_MED3_#type : VOP<I32_3, o.Med3>;
  def : Median<i32, o.Min, o.Max, o.Med3>;
  def : Median<i32, o.Max, o.Min, o.Med3>;
  // One vector instruction and its moves are no more than the four scalar ones.
  foreach median = [MedianOf<o.Min, o.Max>, MedianOf<o.Max, o.Min>] in
    def : ScalarPat<(i32 (median $a, $b, $c)), (!cast<Instruction>("V_MED3_" # type # "_e64") $a, $b, $c)>;
  let SubtargetPredicate = isGFX11Plus in {
    defm V_MINMAX_#type : VOP<I32_3, Fused<o.Min, o.Max>>;
    defm V_MAXMIN_#type : VOP<I32_3, Fused<o.Max, o.Min>>;
  }
  // Two scalar instructions beat a vector one and the moves around it.
  def : ScalarPat<(i32 (o.Min3 $a, $b, $c)), (o.Min (o.Min $a, $b), $c)>;
  def : ScalarPat<(i32 (o.Max3 $a, $b, $c)), (o.Max (o.Max $a, $b), $c)>;
}

defm V_SAD_U32 : VOP<I32_3Clamp>;
def absolute_difference : PatFrags<Two, [(sub (umax_oneuse $a, $b), (umin_oneuse $a, $b)), (abdu $a, $b)]>;
let AddedComplexity = 3 in
def : VectorPat<(i32 (add (HasOneUseBinOp<absolute_difference> $a, $b), $c)), (V_SAD_U32_e64 $a, $b, $c)>;
def : VectorPat<(i32 (absolute_difference $a, $b)), (V_SAD_U32_e64 $a, $b, 0)>;

//===-- Bitwise operations and shifts -------------------------------------===//

def Bits32 : TypeSet<[i32, v2i16]>;
multiclass VectorBitwise<SDNode op> {
  defm "" : VOP<I32_2>;
  defvar inst = !cast<VOP_Pseudo>(NAME # "_e64");
  def : GCNPat<(Bits32 (op $a, $b)), (inst $a, $b)>;
  let True16Predicate = NotUseRealTrue16Insts in def : BinaryPat<op, inst, i16>;
}
defm V_AND_B32 : VectorBitwise<and>;
defm V_OR_B32 : VectorBitwise<or>;
defm V_XOR_B32 : VectorBitwise<xor>;
defm V_NOT_B32 : VOP<I32_1, DivergentUnaryFrag<not>>;
let SubtargetPredicate = HasDLInsts in
defm V_XNOR_B32 : VOP<I32_2, DivergentBinFrag<either_xnor>>;

// Splitting a 64-bit operation leaves these.
let AddedComplexity = 21 in {
  def : GCNPat<(i32 (and $a, 0)), (i32 0)>;
  def : GCNPat<(i32 (or $a, -1)), (i32 -1)>;
}
let AddedComplexity = 20 in {
  def : GCNPat<(i32 (and $a, -1)), (COPY $a)>;
  def : GCNPat<(i32 (or $a, 0)), (COPY $a)>;
  def : GCNPat<(i32 (xor $a, 0)), (COPY $a)>;
}

// The vector shifts take the amount first.
class Shifted<SDNode op, ComplexPattern amount> : PatFrag<Two, (op $b, (amount $a))>;
defm V_LSHLREV_B32 : VOP<I32_2, Shifted<shl, ShiftAmount32>>;
defm V_LSHRREV_B32 : VOP<I32_2, Shifted<srl, ShiftAmount32>>;
defm V_ASHRREV_I32 : VOP<I32_2, Shifted<sra, ShiftAmount32>>;

def int_amdgcn_alignbyte : Intrinsic<[i32], [i32, i32, i32]>;
def funnel_right : PatFrag<Three, (fshr $a, $b, (ShiftAmount32 $c))>;
multiclass Align<SDPatternOperator op> {
  let SubtargetPredicate = isNotGFX9Plus in defm "" : VOP<I32_3, op>;
  let SubtargetPredicate = isGFX9Plus, True16Predicate = NotHasTrue16BitInsts in
  defm _opsel : VOP<Shape<i32, [I32M, I32M, I32M], ClampOpSel>, op>;
  defvar fake16 = Shape<i32, [I32M, I32M, Source<i32, VSrc_b16, Zero>], ClampOpSel>;
  defm "" : VOPTrue16<Shapes16<fake16, Shape<i32, [I32M, I32M, Source<i32, VSrcT_b16, Zero>], ClampOpSel>>, op>;
}
defm V_ALIGNBIT_B32 : Align<funnel_right>;
defm V_ALIGNBYTE_B32 : Align<int_amdgcn_alignbyte>;
def : GCNPat<(i32 (rotr $a, i32:$amount)), (fshr $a, $a, $amount)>;
def : GCNPat<(i32 (rotl $a, i32:$amount)), (fshr $a, $a, (ineg $amount))>;
def : GCNPat<(i32 (rotl $a, (i32 imm:$amount))), (fshr $a, $a, (i32 (NegateImm $amount)))>;
def : ScalarPat<(i32 (fshr $high, $low, i32:$amount)), (trunc (srl (i64 (words $low, $high)), (and $amount, 31)))>;
def Modulo32 : Transform;
def : ScalarPat<(i32 (fshr $high, $low, (i32 imm:$amount))),
    (trunc (srl (i64 (words $low, $high)), (Modulo32 $amount)))>;

//===-- Three operands ----------------------------------------------------===//

// A fusion is no gain if an operand has to be moved to a vector register for it.
let SubtargetPredicate = isGFX9Plus in {
  foreach name = ["ADD3_U32", "LSHL_ADD_U32", "ADD_LSHL_U32", "LSHL_OR_B32", "AND_OR_B32", "OR3_B32", "XAD_U32"] in
    defm V_#name : VOP<I32_3>;
}
let SubtargetPredicate = isGFX10Plus in defm V_XOR3_B32 : VOP<I32_3>;
class ThreeOperands<SDPatternOperator inner, SDPatternOperator outer, VOP_Pseudo inst>
    : VOPPat<Fused<inner, outer>, inst> {
  let FitsConstantBus = 1;
}
def cshl_32 : PatFrag<Two, (shl $a, (ShiftAmount32 $b))>;
def : ThreeOperands<cshl_32, add, V_LSHL_ADD_U32_e64>;
def : ThreeOperands<add, cshl_32, V_ADD_LSHL_U32_e64>;
let AddedComplexity = -1 in def : ThreeOperands<add, add, V_ADD3_U32_e64>;
def : ThreeOperands<cshl_32, or, V_LSHL_OR_B32_e64>;
let AddedComplexity = -1 in def : ThreeOperands<and, or, V_AND_OR_B32_e64>;
let AddedComplexity = -2 in def : ThreeOperands<or, or, V_OR3_B32_e64>;
let AddedComplexity = 2 in def : ThreeOperands<xor, add, V_XAD_U32_e64>;
def : ThreeOperands<xor, xor, V_XOR3_B32_e64>;

// gfx950 computes any function of three bits from its truth table, in which the sources are these.
defvar TruthTables = [0xf0, 0xcc, 0xaa];
class Applied<SDNode op, int a, int b> {
  int Table = !cond(!eq(op, and): !and(a, b), !eq(op, or): !or(a, b), true: !xor(a, b));
}
def int_amdgcn_bitop3 : Intrinsic<[anyint], [TypeAt<0>, TypeAt<0>, TypeAt<0>, i32]>;
let SubtargetPredicate = HasBitOp3Insts in
def V_BITOP3_B32_e64 : VALU<(outs VGPR_32:$vdst), !con(I32_3.Ins, (ins Unsigned<8>:$bitop3))>;
def : GCNPat<(Int16Or32 (int_amdgcn_bitop3 $a, $b, $c, timm:$table)), (V_BITOP3_B32_e64 $a, $b, $c, $table)>;
foreach pair = [[and, and], [and, xor], [or, and], [or, xor], [xor, and], [xor, or], [xor, xor]] in {
  defvar table = Applied<pair[1], Applied<pair[0], TruthTables[0], TruthTables[1]>.Table, TruthTables[2]>.Table;
  let FitsConstantBus = 1, AddedComplexity = !cond(!eq(pair[0], xor): 1, !eq(pair[0], and): -1, true: -2) in
  def : GCNPat<(i32 (Fused<pair[0], pair[1]> $a, $b, $c)), (V_BITOP3_B32_e64 $a, $b, $c, table)>;
}
// Longer ones, whose terms may be shared. The transforms find the tree again from its root.
def bitwise_tree : PatFrags<(ops), !foreach(op, [and, or, xor], (op srcvalue, srcvalue)), GoHook> { let InOrder = 1; }
foreach name = ["BitwiseSource0", "BitwiseSource1", "BitwiseSource2"] in def name : Transform<any>;
def TruthTable : Transform;
let AddedComplexity = 16 in
def : VectorPat<(Int16Or32 (bitwise_tree):$root),
    (V_BITOP3_B32_e64 (BitwiseSource0 $root), (BitwiseSource1 $root), (BitwiseSource2 $root), (TruthTable $root))>;

//===-- Bit fields --------------------------------------------------------===//

defm V_BFE_U32 : VOP<I32_3, AMDGPUbfe_u32>;
defm V_BFE_I32 : VOP<I32_3, AMDGPUbfe_i32>;
defm V_BFI_B32 : VOP<I32_3, AMDGPUbfi>;
defm V_BFM_B32 : VOP<I32_2, AMDGPUbfm>;
let SubtargetPredicate = isGFX8Plus in defm V_PERM_B32 : VOP<I32_3, AMDGPUperm>;

def lowMask : ImmLeaf<i32, GoHook>;
def wordShift : ImmLeaf<i32, GoHook>;
def : GCNPat<(i32 (and (srl $a, wordShift:$offset), lowMask:$mask)), (AMDGPUbfe_u32 $a, $offset, (PopCount $mask))>;
// (a << left) >> right, with left no more than right.
def shifts_to_field : PatFrags<Three, [(srl (shl $a, $b), $c)], GoHook>;
def shifts_to_signed_field : PatFrags<Three, [(sra (shl $a, $b), $c)], GoHook>;
def : GCNPat<(i32 (shifts_to_field $a, wordShift:$left, wordShift:$right)),
    (AMDGPUbfe_u32 $a, (Difference $right, $left), (Difference 32, $right))>;
def : GCNPat<(i32 (shifts_to_signed_field $a, wordShift:$left, wordShift:$right)),
    (AMDGPUbfe_i32 $a, (Difference $right, $left), (Difference 32, $right))>;
// (a & mask) >> offset, where what is left of the mask starts at bit 0.
def masked_to_field : PatFrag<Three, (srl (and $a, $b), $c), GoHook>;
def ShiftRight : Transform;
def : GCNPat<(i32 (masked_to_field $a, imm:$mask, wordShift:$offset)),
    (AMDGPUbfe_u32 $a, $offset, (PopCount (ShiftRight $mask, $offset)))>;
// The sign extension of a field that lies within the word.
def extends_field : PatFrags<Three, [(sext_inreg (srl $a, $b), $c), (sext_inreg (sra $a, $b), $c)], GoHook>;
foreach vt = [i1, i8, i16] in {
  def : GCNPat<(i32 (extends_field $a, wordShift:$offset, vt)), (AMDGPUbfe_i32 $a, $offset, vt.Size)>;
  def : GCNPat<(i32 (sext_inreg $a, vt)), (V_BFE_I32_e64 $a, 0, vt.Size)>;
}
foreach vt = [i1, i8] in def : GCNPat<(i16 (sext_inreg $a, vt)), (V_BFE_I32_e64 $a, 0, vt.Size)>;

def ones_below : PatFrags<One, [(add_oneuse (shl_oneuse 1, (i32 $a)), -1), (not_oneuse (shl_oneuse -1, (i32 $a)))]>;
def : VectorPat<(i32 (and (srl_oneuse $a, i32:$offset), (ones_below $width))), (V_BFE_U32_e64 $a, $offset, $width)>;
def : VectorPat<(i32 (and $a, (ones_below $width))), (V_BFE_U32_e64 $a, 0, $width)>;
def : GCNPat<(i32 (shl (ones_below $width), i32:$offset)), (AMDGPUbfm $width, $offset)>;
def : GCNPat<(i32 (add (shl_oneuse 1, i32:$width), -1)), (AMDGPUbfm $width, 0)>;

// The ways to take some bits from one value and the rest from another.
def : VectorPat<(i32 (or (and $mask, $a), (and (not $mask), $b))), (V_BFI_B32_e64 $mask, $a, $b)>;
def : VectorPat<(i32 (xor $b, (and $mask, (xor $a, $b)))), (V_BFI_B32_e64 $mask, $a, $b)>;
def complementary_masks : PatFrag<(ops node:$a, node:$b, node:$c, node:$d),
    (or (and_oneuse $a, $b), (and_oneuse $c, $d)), GoHook>;
def : VectorPat<(i32 (complementary_masks $a, imm:$mask, $b, imm)), (V_BFI_B32_e64 $mask, $a, $b)>;
def : VectorPat<(i32 (or (and $a, $c), (and $b, (or $a, $c)))), (AMDGPUbfi (xor $a, $b), $c, $b)>;
let FitsConstantBus = 1 in {
  def : VectorPat<(i32 (and $a, (DivergentUnaryFrag<not_oneuse> $b))), (V_BFI_B32_e64 $b, 0, $a)>;
  def : VectorPat<(i32 (or $a, (DivergentUnaryFrag<not_oneuse> $b))), (V_BFI_B32_e64 $b, $a, -1)>;
}

defm V_BFREV_B32 : VOP<I32_1, bitreverse>;
defm V_FFBH_U32 : VOP<I32_1, AMDGPUffbh_u32>;
defm V_FFBH_I32 : VOP<I32_1, AMDGPUffbh_i32>;
defm V_FFBL_B32 : VOP<I32_1, AMDGPUffbl_b32>;
let AddedComplexity = 1 in
defm V_BCNT_U32_B32 : VOP<I32_2, DivergentBinFrag<PatFrag<Two, (add (HasOneUseUnaryOp<ctpop> $a), $b)>>>;
def : GCNPat<(i32 (ctpop $a)), (V_BCNT_U32_B32_e64 $a, 0)>;
def : GCNPat<(i32 (ctlz_zero_undef $a)), (AMDGPUffbh_u32 $a)>;
def : GCNPat<(i32 (cttz_zero_undef $a)), (AMDGPUffbl_b32 $a)>;

let SubtargetPredicate = isGFX8Plus in {
  def : GCNPat<(i32 (bswap $a)), (V_PERM_B32_e64 0, $a, 0x00010203)>;
  def : GCNPat<(i16 (bswap $a)), (V_PERM_B32_e64 0, $a, 0x0c0c0001)>;
  def : GCNPat<(v2i16 (bswap $a)), (V_PERM_B32_e64 0, $a, 0x02030001)>;
}
let SubtargetPredicate = isGFX6GFX7 in
def : GCNPat<(i32 (bswap $a)),
    (V_BFI_B32_e64 0x00ff00ff, (V_ALIGNBIT_B32_e64 $a, $a, 24), (V_ALIGNBIT_B32_e64 $a, $a, 8))>;

//===-- 16 bits -----------------------------------------------------------===//

def I16_2OpSel : Shape<i16, [I16M, I16M], ClampOpSel>;
def I16_2 : Shapes16<Shape<i16, [I16, I16]>, Shape<i16, [I16T, I16T], OpSel, VGPR_16>>;
def I16_2Clamp : Shapes16<I16_2OpSel, Shape<i16, [I16T, I16T], ClampOpSel, VGPR_16>>;
def I16_3 : Shapes16<Shape<i16, [I16M, I16M, I16M], ClampOpSel>, Shape<i16, [I16T, I16T, I16T], ClampOpSel, VGPR_16>>;

// gfx10 moved these to an encoding with more fields.
multiclass Int16<SDPatternOperator op> : VOPTrue16<I16_2, op> {
  let SubtargetPredicate = isGFX8GFX9 in defm "" : VOP<I16_2.Legacy, op>;
  let SubtargetPredicate = isGFX10Only in defm _opsel : VOP<I16_2OpSel, op>;
}
defm V_MUL_LO_U16 : Int16<mul>;
defm V_LSHLREV_B16 : Int16<Shifted<shl, ShiftAmount16>>;
defm V_LSHRREV_B16 : Int16<Shifted<srl, ShiftAmount16>>;
defm V_ASHRREV_I16 : Int16<Shifted<sra, ShiftAmount16>>;
foreach o = Orderings in {
  defvar type = o.Type # "16";
  defm V_MIN_#type : Int16<o.Min>;
  defm V_MAX_#type : Int16<o.Max>;
  let SubtargetPredicate = isGFX9Plus in {
    defm V_MIN3_#type : VOP16<I16_3, o.Min3>;
    defm V_MAX3_#type : VOP16<I16_3, o.Max3>;
    defm V_MED3_#type : VOP16<I16_3, o.Med3>;
    def : Median<i16, o.Min, o.Max, o.Med3>;
    def : Median<i16, o.Max, o.Min, o.Med3>;
  }
}

foreach op = [add, sub] in {
  defvar name = !toupper(op.Opcode);
  defvar unsigned = !cast<SDNode>("u" # op # "sat");
  let SubtargetPredicate = isGFX8GFX9 in defm V_#name#_U16 : VOP<Shape<i16, [I16, I16], Clamp>, op>;
  let SubtargetPredicate = isGFX10Plus in defm V_#name#_NC_U16 : VOP16<I16_2Clamp, op>;
  let SubtargetPredicate = isGFX9Plus in defm V_#name#_I16 : VOP16<I16_2Clamp>;
  def : Saturating<unsigned, !cast<VOP_Pseudo>("V_" # name # "_U16_e64")>;
  foreach form = Forms16 in {
    def : Saturating<unsigned, !cast<VOP_Pseudo>("V_" # name # "_NC_U16" # form)>;
    def : Saturating<!cast<SDNode>("s" # op # "sat"), !cast<VOP_Pseudo>("V_" # name # "_I16" # form)>;
  }
}

// gfx9 keeps the gfx8 opcode, which clears the high half.
let SubtargetPredicate = isGFX8GFX9 in defm V_MAD_U16 : VOP<Shape<i16, [I16, I16, I16], Clamp>, Fused<mul, add>>;
let SubtargetPredicate = isGFX10Plus in defm V_MAD_U16_gfx9 : VOP16<I16_3, Fused<mul, add>>;

let True16Predicate = UseRealTrue16Insts in {
  foreach op = [and, or, xor] in def V_#!toupper(op.Opcode)#_B16_t16_e64 : VOPInst<I16_2.True16, op>;
  def V_CVT_U32_U16_t16_e64 : VOPInst<Shape<i32, [I16T], OpSel>, zext>;
  def V_CVT_I32_I16_t16_e64 : VOPInst<Shape<i32, [I16T], OpSel>, sext>;
}
let True16Predicate = NotUseRealTrue16Insts in {
  def : GCNPat<(i32 (zext i16:$a)), (V_AND_B32_e64 0xffff, $a)>;
  def : GCNPat<(i32 (sext i16:$a)), (V_BFE_I32_e64 $a, 0, 16)>;
}
// Before gfx10 the two-operand 16-bit instructions clear the high half of their result.
def highHalfCleared : PatLeaf<(i16 srcvalue), GoHook>;
let SubtargetPredicate = isGFX8GFX9 in def : GCNPat<(i32 (zext highHalfCleared:$a)), (COPY $a)>;
