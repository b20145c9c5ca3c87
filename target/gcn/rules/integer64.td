// 64-bit integers. The scalar unit has most operations whole. The vector unit has shifts and a
// multiply-add, and the rest are split into words.

def Bits64 : TypeSet<[i64, v2i32, v4i16]>;

//===-- Changes of width --------------------------------------------------===//

def : GCNPat<(i64 (build_pair i32:$low, i32:$high)), (Concat $low, $high)>;
def : GCNPat<(Any64 (words $low, $high)), (Concat $low, $high)>;
def : GCNPat<(word $a, imm:$index), (Slice $a, $index)>;
def : GCNPat<(i32 (trunc i64:$a)), (Slice $a, 0)>;
def : GCNPat<(i16 (trunc i64:$a)), (trunc (Lo32 $a))>;
def : GCNPat<(i16 (trunc i32:$a)), (Slice $a, 0)>;
let True16Predicate = UseRealTrue16Insts in def : VectorPat<(i16 (trunc (i32 (srl $a, (i32 16))))), (Slice $a, 1)>;
def : GCNPat<(i32 (anyext i16:$a)), (COPY $a)>;
def : GCNPat<(i64 (anyext Int16Or32:$a)), (Concat $a, (IMPLICIT_DEF))>;
def : GCNPat<(i64 (zext i32:$a)), (Concat $a, 0)>;
def : GCNPat<(i64 (zext i16:$a)), (words (zext $a), 0)>;
def : GCNPat<(i64 (sext i32:$a)), (words $a, (sra $a, (i32 31)))>;
def : GCNPat<(i64 (sext i16:$a)), (sext (i32 (sext $a)))>;
def : GCNPat<(i64 (sext_inreg $a, i32)), (sext (Lo32 $a))>;
foreach vt = [i8, i16] in def : GCNPat<(i64 (sext_inreg $a, vt)), (sext (i32 (sext_inreg (Lo32 $a), vt)))>;
def : GCNPat<(i64 (sext_inreg $a, i1)), (words (i32 (sext_inreg (Lo32 $a), i1)):$all, $all)>;

//===-- Word by word ------------------------------------------------------===//

foreach op = [and, or, xor] in
  def : GCNPat<(Bits64 (op $a, $b)), (Concat (op (Lo32 $a), (Lo32 $b)), (op (Hi32 $a), (Hi32 $b)))>;
def : GCNPat<(Any64 (select i1:$cond, $a, $b)),
    (Concat (select $cond, (Lo32 $a), (Lo32 $b)), (select $cond, (Hi32 $a), (Hi32 $b)))>;
foreach op = [bswap, bitreverse] in def : GCNPat<(i64 (op $a)), (words (op (Hi32 $a)), (op (Lo32 $a)))>;
def : GCNPat<(i64 (ctpop $a)), (words (add (ctpop (Hi32 $a)), (ctpop (Lo32 $a))), 0)>;

// A scan gives -1 for a word with no bit set, and setting bit 5 keeps it so.
class WideScan<SDNode scan, SDNodeXForm near, SDNodeXForm far>
    : GCNPat<(i32 (scan i64:$a)), (umin (scan (near $a)), (or (scan (far $a)), 32))>;
def : WideScan<AMDGPUffbl_b32, Lo32, Hi32>;
def : WideScan<AMDGPUffbh_u32, Hi32, Lo32>;

//===-- Add and subtract --------------------------------------------------===//

// llc expands these pseudo-instructions into a carry chain.
multiclass Add64<SDNode op, SDNode overflow, SDNode carrying, SDNode glueOut, SDNode glueThrough> {
  let SubtargetPredicate = isGFX12Plus in def S_#NAME#_U64 : SOP2_64;
  let SubtargetPredicate = isNotGFX12Plus, Defs = [SCC] in def S_#NAME#_U64_PSEUDO : SOP2_64;
  let Defs = [VCC] in def V_#NAME#_U64_PSEUDO : VALU<(outs VReg_64:$vdst), (ins VSrc_b64:$src0, VSrc_b64:$src1)>;
  foreach inst = ["S_" # NAME # "_U64", "S_" # NAME # "_U64_PSEUDO", "V_" # NAME # "_U64_PSEUDO"] in
    def : BinaryPat<op, !cast<Instruction>(inst), i64>;

  defvar high = (carrying (Hi32 $a), (Hi32 $b), (SecondResult $low));
  defvar fresh = (overflow (Lo32 $a), (Lo32 $b));
  defvar continued = (carrying (Lo32 $a), (Lo32 $b), $carry);
  foreach root = [overflow, glueOut] in
    def : GCNPat<(i64 (root $a, $b)), (Results (i64 (words fresh:$low, high:$high)), (SecondResult $high))>;
  foreach root = [carrying, glueThrough] in
    def : GCNPat<(i64 (root $a, $b, i1:$carry)),
        (Results (i64 (words continued:$low, high:$high)), (SecondResult $high))>;
}
defm ADD : Add64<add, uaddo, uaddo_carry, addc, adde>;
defm SUB : Add64<sub, usubo, usubo_carry, subc, sube>;

let SubtargetPredicate = HasLshlAddU64Inst in defm V_LSHL_ADD_U64 : VOP<Shape<i64, [I64, I32, I64]>>;
def shiftUpTo4 : ImmLeaf<i32, GoHook>;
// It costs what the add alone does, so the shift is repeated even if it has other users. It is also
// faster than the multiply-add that could scale an index.
let AddedComplexity = 5 in
def : VectorPat<(i64 (add (shl $a, shiftUpTo4:$shift), $b)), (V_LSHL_ADD_U64_e64 $a, $shift, $b)>;

//===-- Shifts ------------------------------------------------------------===//

def Shift64 : Shape<i64, [I32, I64]>;
let ConstantBusLimit = 1 in {
  let SubtargetPredicate = isGFX8Plus in {
    let OtherPredicates = [isNotGFX12Plus] in defm V_LSHLREV_B64 : VOP<Shift64, Shifted<shl, ShiftAmount64>>;
    defm V_LSHRREV_B64 : VOP<Shift64, Shifted<srl, ShiftAmount64>>;
    defm V_ASHRREV_I64 : VOP<Shift64, Shifted<sra, ShiftAmount64>>;
  }
  let SubtargetPredicate = isGFX12Plus in defm V_LSHLREV_B64_pseudo : VOP<Shift64, Shifted<shl, ShiftAmount64>>;
}
let SubtargetPredicate = isGFX6GFX7 in {
  defvar shape = Shape<i64, [I64, I32]>;
  defm V_LSHL_B64 : VOP<shape, Swapped<Shifted<shl, ShiftAmount64>>>;
  defm V_LSHR_B64 : VOP<shape, Swapped<Shifted<srl, ShiftAmount64>>>;
  defm V_ASHR_I64 : VOP<shape, Swapped<Shifted<sra, ShiftAmount64>>>;
}
def : VectorPat<(i32 (trunc (i64 (srl_oneuse $a, wordShift:$amount)))), (fshr (Hi32 $a), (Lo32 $a), $amount)>;

//===-- Multiply ----------------------------------------------------------===//

multiclass WideMultiply<SDNode mad, SDNode pair, SDNode high, SDNode sum> {
  defvar ins_ = (ins VSrc_b32:$src0, VSrc_b32:$src1, VSrc_b64:$src2, Zero:$clamp);
  let SubtargetPredicate = HasNotMADIntraFwdBug, OtherPredicates = [isGFX7Plus] in
  def _e64 : VALU<(outs VReg_64:$vdst, SReg_1:$sdst), ins_>;
  // On gfx1100 the result must not overlap a source.
  let SubtargetPredicate = HasMADIntraFwdBug, Constraints = "@earlyclobber $vdst" in
  def _gfx11_e64 : VALU<(outs VReg_64:$vdst, SReg_1:$sdst), ins_> { let Operation = NAME; }
  foreach form = ["_e64", "_gfx11_e64"] in def : GCNPat<(mad $a, $b, $c), (!cast<Instruction>(NAME # form) $a, $b, $c)>;

  let SubtargetPredicate = isGFX6 in {
    def : GCNPat<(mad $a, $b, $c), (sum (i64 (words (mul $a, $b), (high $a, $b))), $c)>;
    let AddedComplexity = 1 in def : GCNPat<(mad $a, $b, 0), (words (mul $a, $b), (high $a, $b))>;
    let AddedComplexity = 1 in def : GCNPat<(i32 (pair $a, $b)), (Results (mul $a, $b), (high $a, $b))>;
  }
  let SubtargetPredicate = isGFX9Plus in def : ScalarPat<(i32 (pair $a, $b)), (Results (mul $a, $b), (high $a, $b))>;
  def : GCNPat<(i32 (pair $a, $b)), (Results (word (mad $a, $b, 0):$product, 0), (word $product, 1))>;
}
defm V_MAD_U64_U32 : WideMultiply<AMDGPUmad_u64_u32, umullohi, mulhu, uaddo>;
defm V_MAD_I64_I32 : WideMultiply<AMDGPUmad_i64_i32, smullohi, mulhs, add>;

// The address of an array element. One multiply-add replaces the extension, a 64-bit shift, a carry
// chain and, for a uniform base, the move of its high word. The scale must be a positive word.
def shiftUpTo30 : ImmLeaf<i32, GoHook>;
class ScaledIndex<SDNode extend, SDNode mad> : VectorPat<
    (i64 (add (DivergentBinFrag<shl> (extend i32:$index), shiftUpTo30:$shift), $base)),
        (mad $index, (ShiftOne $shift), $base)> {
  let SubtargetPredicate = isGFX7Plus;
}
def : ScaledIndex<zext, AMDGPUmad_u64_u32>;
let AddedComplexity = -1 in def : ScaledIndex<sext, AMDGPUmad_i64_i32>;

// An element whose size is no power of two. The node ignores its factors' top bytes, and the instruction does not.
def unsigned24 : PatLeaf<(i32 srcvalue), GoHook>;
let SubtargetPredicate = isGFX9Plus in
def : VectorPat<(i64 (add (HasOneUseBinOp<AMDGPUmul_u24> unsigned24:$a, unsigned24:$b), $base)),
    (AMDGPUmad_u64_u32 $a, $b, $base)>;

def AnyExtend : Transform<i64>; // a constant stays a constant
// The wide multiply-add is as fast as the 32-bit multiply alone.
let SubtargetPredicate = isGFX9Plus, AddedComplexity = -1 in
def : VectorPat<(i32 (add (DivergentBinFrag<mul_oneuse> $a, $b), $c)),
    (word (AMDGPUmad_u64_u32 $a, $b, (AnyExtend $c)), 0)>;

let SubtargetPredicate = isGFX12Plus in def S_MUL_U64 : SOP2_64;
def : BinaryPat<mul, S_MUL_U64, i64>;
def : GCNPat<(i64 (mul $a, $b)),
    (words (word (AMDGPUmad_u64_u32 (Lo32 $a):$al, (Lo32 $b):$bl, 0):$low, 0),
           (add (add (word $low, 1), (mul $al, (Hi32 $b))), (mul (Hi32 $a), $bl)))>;
// A high word of zeros or of sign bits needs no multiply of its own.
def unsigned32 : PatLeaf<(i64 srcvalue), GoHook>;
def signed32 : PatLeaf<(i64 srcvalue), GoHook>;
class WordProduct<PatLeaf fits, SDNode pair>
    : GCNPat<(i64 (mul fits:$a, fits:$b)), (words (pair (Lo32 $a), (Lo32 $b)):$low, (SecondResult $low))>;
let AddedComplexity = 1 in def : WordProduct<unsigned32, umullohi>;
def : WordProduct<signed32, smullohi>;
def : VectorPat<(i64 (mul $a, unsigned32:$b)),
    (words (word (AMDGPUmad_u64_u32 (Lo32 $a), (Lo32 $b):$bl, 0):$low, 0), (add (word $low, 1), (mul (Hi32 $a), $bl)))>;
// LLVM marks a 64-bit multiply whose operands are extended words.
def S_MUL_U64_U32_PSEUDO_node : MachineNode<Profile<[i64], [i64, i64]>>;
def S_MUL_I64_I32_PSEUDO_node : MachineNode<Profile<[i64], [i64, i64]>>;
multiclass ExtendedMultiply<SDNode op, SDNode mad> {
  def : BinaryPat<op, S_MUL_U64, i64>;
  def : GCNPat<(op $a, $b), (mad (Lo32 $a), (Lo32 $b), 0)>;
}
defm : ExtendedMultiply<S_MUL_U64_U32_PSEUDO_node, AMDGPUmad_u64_u32>;
defm : ExtendedMultiply<S_MUL_I64_I32_PSEUDO_node, AMDGPUmad_i64_i32>;
