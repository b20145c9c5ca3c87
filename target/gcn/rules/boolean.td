// Booleans. A divergent one is a lane mask, in which the bits of inactive lanes mean nothing.
// A uniform one stays in SCC for as long as its users are scalar.

multiclass LaneMasks<string suffix> {
  defvar And = !cast<Instruction>("S_AND" # suffix);
  defvar Select = !cast<Instruction>("S_CSELECT" # suffix);
  def : FromFlag<SReg_1, (Select -1, 0, $src)>;
  def : FromMask<SCC_CLASS, (And $src, WaveExec)>;
  defm : Bitwise<TypeSet<[i1]>, suffix>;
  // The ballot of a boolean is its mask, less the inactive lanes.
  foreach extend = [zext, sext] in
    def : GCNPat<(ballot_setcc (i32 (extend i1:$a)), 0, SETNE), (And $a, WaveExec)>;
  def : GCNPat<(ballot_setcc i1:$a, 0, SETNE), (And $a, WaveExec)>;
}
let WaveSizePredicate = isWave32 in defm : LaneMasks<"_B32">;
let WaveSizePredicate = isWave64 in defm : LaneMasks<"_B64">;

// Lowering widens a boolean in order to compare it.
def negation : PatFrags<One, [(not $a), (setne (i32 (zext (i1 $a))), 1), (seteq (i32 (zext (i1 $a))), 0)]>;
def : GCNPat<(setne (i32 (zext i1:$a)), 1), (not $a)>;
def : GCNPat<(seteq (i32 (zext i1:$a)), 0), (not $a)>;
def : GCNPat<(i1 (setne (i32 (zext i1:$a)), 0)), (COPY $a)>;
def : GCNPat<(i1 (seteq (i32 (zext i1:$a)), 1)), (COPY $a)>;
def : GCNPat<(i1 (add $a, $b)), (xor $a, $b)>;
def : GCNPat<(i1 (sub $a, $b)), (xor $a, $b)>;
def : GCNPat<(i1 (mul $a, $b)), (and $a, $b)>;
def : GCNPat<(setne i1:$a, i1:$b), (xor $a, $b)>;
def : GCNPat<(seteq i1:$a, i1:$b), (not (xor $a, $b))>;
def : GCNPat<(i1 (select $cond, $a, $b)), (or (and $cond, $a), (and $b, (not $cond)))>;

//===-- To and from integers ----------------------------------------------===//

def zext_or_anyext : PatFrags<One, [(zext $a), (anyext $a)]>;
multiclass Widen<SDPatternOperator op, int true_> {
  def : GCNPat<(Int16Or32 (op inSCC:$a)), (S_CSELECT_B32 true_, 0, $a)>;
  def : GCNPat<(i64 (op inSCC:$a)), (S_CSELECT_B64 true_, 0, $a)>;
  def : GCNPat<(i32 (op i1:$a)), (V_CNDMASK_B32_e64 0, true_, $a)>;
  let True16Predicate = NotUseRealTrue16Insts in def : GCNPat<(i16 (op i1:$a)), (V_CNDMASK_B32_e64 0, true_, $a)>;
  def : GCNPat<(i16 (op i1:$a)), (V_CNDMASK_B16_t16_e64 0, true_, $a)>;
}
defm : Widen<zext_or_anyext, 1>;
defm : Widen<sext, -1>;
def : GCNPat<(i64 (zext_or_anyext i1:$a)), (words (zext $a), 0)>;
def : GCNPat<(i64 (sext i1:$a)), (words (i32 (sext $a)):$all, $all)>;

def : GCNPat<(i1 (trunc Int16Or32:$a)), (S_BITCMP1_B32 $a, 0)>;
def : GCNPat<(i1 (trunc (i32 (srl_oneuse $a, i32:$bit)))), (S_BITCMP1_B32 $a, $bit)>;
def : GCNPat<(i1 (trunc i32:$a)), (setne (and $a, 1), 0)>;
def : GCNPat<(i1 (trunc i16:$a)), (setne (and $a, 1), 0)>;
def : VectorPat<(i1 (not (i1 (HasOneUseUnaryOp<trunc> i32:$a)))), (seteq (and $a, 1), 0)>;
def : GCNPat<(i1 (trunc i64:$a)), (trunc (Lo32 $a))>;
def ShiftOne : Transform;
def : VectorPat<(i1 (trunc (i32 (srl_oneuse $a, (i32 imm:$bit))))), (setne (and $a, (ShiftOne $bit)), 0)>;

//===-- To and from floats ------------------------------------------------===//

multiclass BooleanFloat<ValueType vt, int one, int minusOne> {
  def : GCNPat<(vt (uint_to_fp i1:$a)), (select $a, one, 0)>;
  def : GCNPat<(vt (sint_to_fp i1:$a)), (select $a, minusOne, 0)>;
  def : GCNPat<(i1 (fp_to_uint vt:$a)), (setoge $a, one)>;
  def : GCNPat<(i1 (fp_to_sint vt:$a)), (setole $a, minusOne)>;
}
defm : BooleanFloat<f16, 0x3c00, 0xbc00>;
defm : BooleanFloat<f32, 0x3f800000, 0xbf800000>;
defm : BooleanFloat<f64, 0x3ff0000000000000, 0xbff0000000000000>;
