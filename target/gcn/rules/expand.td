// Integer operations that no instruction does, as rewrites into those that one does.

//===-- Division ----------------------------------------------------------===//

// An estimate of 2^width / b that is never too large, refined by Newton's method.
def reciprocal : SDNode<"reciprocal", SDTIntUnaryOp>;
let Untestable = "its result is an estimate" in {
  def : GCNPat<(i32 (reciprocal $b)), (add (i32 (AMDGPUurecip $b)):$z, (mulhu $z, (mul (sub 0, $b), $z)))>;
  // 2^64 / b in f32, made a little smaller, cut into words and refined twice.
  def : GCNPat<(i64 (reciprocal $b)), (Sequence
      (f32 (fmul (AMDGPUrcp (f32 (fma (uint_to_fp (Hi32 $b)), 0x4f800000, (uint_to_fp (Lo32 $b))))),
          0x5f7ffffc)):$estimate,
      (f32 (ftrunc (fmul $estimate, 0x2f800000))):$high,
      (i64 (build_pair (i32 (fp_to_uint (f32 (fma $high, 0xcf800000, $estimate)))), (i32 (fp_to_uint $high)))):$z0,
      (i64 (add $z0, (mulhu $z0, (mul (i64 (sub 0, $b)):$minusB, $z0)))):$z1,
      (add $z1, (mulhu $z1, (mul $minusB, $z1))))>;
}

def nonZero : PatLeaf<(imm), GoHook>;
def powerOfTwo : PatLeaf<(imm), GoHook>;
// The quotient of a value and a constant, by shifts and a multiplication.
def UnsignedQuotient : Transform<any>;
def SignedQuotient : Transform<any>;
def OneLess : Transform<any>;

foreach vt = [i32, i64] in {
  defvar top = (i32 !sub(vt.Size, 1));
  // The first quotient is at most two too small.
  defvar estimate = (Sequence
      (vt (mulhu $a, (reciprocal $b))):$q0, (vt (sub $a, (mul $q0, $b))):$r0,
      (i1 (setcc $r0, $b, SETUGE)):$low0, (vt (select $low0, (sub $r0, $b), $r0)):$r1,
          (i1 (setcc $r1, $b, SETUGE)):$low1);
  def : GCNPat<(vt (udiv $a, $b)),
      !con(estimate, (Sequence (vt (select $low0, (add $q0, 1), $q0)):$q1, (select $low1, (add $q1, 1), $q1)))>;
  def : GCNPat<(vt (urem $a, $b)), !con(estimate, (Sequence (select $low1, (sub $r1, $b), $r1)))>;
  def : GCNPat<(vt (sdiv $a, $b)), (sub (xor (udiv (abs $a), (abs $b)), (vt (sra (xor $a, $b), top)):$sign), $sign)>;
  def : GCNPat<(vt (srem $a, $b)), (sub (xor (urem (abs $a), (abs $b)), (vt (sra $a, top)):$sign), $sign)>;

  def : GCNPat<(vt (udiv $a, nonZero:$b)), (UnsignedQuotient $a, $b)>;
  def : GCNPat<(vt (sdiv $a, nonZero:$b)), (SignedQuotient $a, $b)>;
  def : GCNPat<(vt (urem $a, powerOfTwo:$b)), (and $a, (vt (OneLess $b)))>;
  def : GCNPat<(vt (urem $a, nonZero:$b)), (sub $a, (mul (udiv $a, $b), $b))>;
  def : GCNPat<(vt (srem $a, nonZero:$b)), (sub $a, (mul (sdiv $a, $b), $b))>;
}

//===-- Both widths -------------------------------------------------------===//

let AddedComplexity = -1 in foreach vt = [i32, i64] in {
  defvar top = (i32 !sub(vt.Size, 1));
  def : GCNPat<(vt (abds $a, $b)), (sub (smax $a, $b), (smin $a, $b))>;
  def : GCNPat<(vt (abdu $a, $b)), (sub (umax $a, $b), (umin $a, $b))>;
  def : GCNPat<(vt (uaddsat $a, $b)), (add (umin $a, (not $b)), $b)>;
  def : GCNPat<(vt (usubsat $a, $b)), (sub (umax $a, $b), $b)>;
  // A result that overflowed has the wrong sign, which picks the limit.
  defvar limit = (xor (sra $result, top), !shl(-1, !sub(vt.Size, 1)));
  def : GCNPat<(vt (saddsat $a, $b)),
      (select (xor (i1 (setcc (vt (add $a, $b)):$result, $a, SETLT)), (setcc $b, 0, SETLT)), limit, $result)>;
  def : GCNPat<(vt (ssubsat $a, $b)),
      (select (xor (i1 (setcc (vt (sub $a, $b)):$result, $a, SETLT)), (setcc $b, 0, SETGT)), limit, $result)>;
}

// A scan gives -1 for zero.
def : GCNPat<(i32 (ctlz $a)), (umin (AMDGPUffbh_u32 $a), 32)>;
def : GCNPat<(i32 (cttz $a)), (umin (AMDGPUffbl_b32 $a), 32)>;
def : GCNPat<(i64 (ctlz $a)), (zext (i32 (umin (AMDGPUffbh_u32 $a), 64)))>;
def : GCNPat<(i64 (cttz $a)), (zext (i32 (umin (AMDGPUffbl_b32 $a), 64)))>;
def : GCNPat<(i64 (ctlz_zero_undef $a)), (zext (i32 (AMDGPUffbh_u32 $a)))>;
def : GCNPat<(i64 (cttz_zero_undef $a)), (zext (i32 (AMDGPUffbl_b32 $a)))>;

// Shifting by one first lets an amount of zero work.
def : GCNPat<(i32 (fshl $a, $b, i32:$n)), (fshr (srl $a, (i32 1)), (fshr $a, $b, (i32 1)), (i32 (not $n)))>;
def : GCNPat<(i64 (fshl $a, $b, i32:$n)),
    (or (shl $a, (i32 (and $n, 63))), (srl (srl $b, (i32 1)), (i32 (and (not $n), 63))))>;
def : GCNPat<(i64 (fshr $a, $b, i32:$n)),
    (or (srl $b, (i32 (and $n, 63))), (shl (shl $a, (i32 1)), (i32 (and (not $n), 63))))>;
def : GCNPat<(i64 (rotl $a, i32:$n)), (or (shl $a, (i32 (and $n, 63))), (srl $a, (i32 (and (ineg $n), 63))))>;
def : GCNPat<(i64 (rotr $a, i32:$n)), (or (srl $a, (i32 (and $n, 63))), (shl $a, (i32 (and (ineg $n), 63))))>;

//===-- 64 bits -----------------------------------------------------------===//

class ByCompare<SDNode op, CondCode code_> : GCNPat<(i64 (op $a, $b)), (select (setcc $a, $b, code_), $a, $b)>;
def : ByCompare<smin, SETLT>;
def : ByCompare<smax, SETGT>;
def : ByCompare<umin, SETULT>;
def : ByCompare<umax, SETUGT>;
def : GCNPat<(i64 (abs $a)), (sub (xor $a, (i64 (sra $a, (i32 63))):$sign), $sign)>;

// Long multiplication. No partial sum overflows 64 bits.
def : GCNPat<(i64 (mulhu $a, $b)), (Sequence
    (AMDGPUmad_u64_u32 (Hi32 $a):$ah, (Lo32 $b):$bl, (zext (i32 (mulhu (Lo32 $a):$al, $bl)))):$first,
    (AMDGPUmad_u64_u32 $al, (Hi32 $b):$bh, (zext (Lo32 $first))):$second,
    (add (AMDGPUmad_u64_u32 $ah, $bh, (zext (Hi32 $first))), (zext (Hi32 $second))))>;
def : GCNPat<(i64 (mulhs $a, $b)),
    (sub (sub (mulhu $a, $b), (and (sra $a, (i32 63)), $b)), (and (sra $b, (i32 63)), $a))>;

//===-- Two halves into a word, with no v_perm_b32 ------------------------===//

let SubtargetPredicate = isGFX6GFX7, AddedComplexity = -1 in
def : PackPat<(Any16 $a), (Any16 $b), (COPY (i32 (or (and (AsWord $a), 0xffff), (shl (AsWord $b), (i32 16)))))>;
