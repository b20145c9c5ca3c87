// Floating-point operations that no instruction does, as rewrites into those that one does.
// A constant is written as its bits.

// The modes that flush results, whatever they do to operands, and the one that flushes only operands.
def FlushesF32Results : ModePredicate<8, 8>;
def FlushesF64Results : ModePredicate<32, 32>;
def FlushesOnlyF32Operands : ModePredicate<12, 4>;

//===-- Division ----------------------------------------------------------===//

// Each of these takes $n and $d, and leaves a quotient $q with its residue $e and the reciprocal $r.
// One more multiply-add then rounds correctly, although the hardware's reciprocal is only close.
defvar FirstReciprocal32 =
    (Sequence (f32 (AMDGPUrcp $d)):$r0, (f32 (fma (fma (f32 (fneg $d)):$minusD, $r0, 0x3f800000), $r0, $r0)):$r);
defvar Steps32 = !con(FirstReciprocal32, (Sequence
    (f32 (fmul $n, $r)):$q0, (f32 (fma (fma $minusD, $q0, $n), $r, $q0)):$q, (f32 (fma $minusD, $q, $n)):$e));
defvar Steps64 = (Sequence
    (f64 (AMDGPUrcp $d)):$r0, (f64 (fma (fma (f64 (fneg $d)):$minusD, $r0, 0x3ff0000000000000), $r0, $r0)):$r1,
    (f64 (fma (fma $minusD, $r1, 0x3ff0000000000000), $r1, $r1)):$r, (f64 (fmul $n, $r)):$q,
        (f64 (fma $minusD, $q, $n)):$e);

multiclass Divide<ValueType vt, dag steps, Predicate denormals, Predicate flushed> {
  let OtherPredicates = [denormals] in
  def : GCNPat<(vt (fdiv $a, $b)),
      !con((Sequence (vt (AMDGPUdiv_scale $b, $b, $a)):$d, (vt (AMDGPUdiv_scale $a, $b, $a)):$n), steps,
      (Sequence (AMDGPUdiv_fixup (AMDGPUdiv_fmas $e, $r, $q, (SecondResult $n)), $b, $a)))>;
  // The scaled steps need denormals. Those on mantissas alone meet none, so the mode can stay.
  let OtherPredicates = [flushed] in
  def : GCNPat<(vt (fdiv $a, $b)),
      !con((Sequence (vt (int_amdgcn_frexp_mant $b)):$d, (vt (int_amdgcn_frexp_mant $a)):$n), steps,
      (Sequence (AMDGPUdiv_fixup (fldexp (fma $e, $r, $q),
          (i32 (sub (int_amdgcn_frexp_exp $a), (int_amdgcn_frexp_exp $b)))), $b, $a)))>;
}
defm : Divide<f32, Steps32, FP32Denormals, FlushesF32Results>;
defm : Divide<f64, Steps64, FP64Denormals, FlushesF64Results>;
// On gfx6 the flag from v_div_scale_f64 is unusable. Scaling a value changes its high word.
let SubtargetPredicate = isGFX6, OtherPredicates = [FP64Denormals], AddedComplexity = 1 in
def : GCNPat<(f64 (fdiv $a, $b)), !con(
    (Sequence (f64 (AMDGPUdiv_scale $b, $b, $a)):$d, (f64 (AMDGPUdiv_scale $a, $b, $a)):$n), Steps64,
    (Sequence (i1 (xor (seteq (Hi32 $a), (Hi32 $n)), (seteq (Hi32 $b), (Hi32 $d)))):$scaled,
              (AMDGPUdiv_fixup (AMDGPUdiv_fmas $e, $r, $q, $scaled), $b, $a)))> {
  let Untestable = "it depends on how the hardware scales";
}
let OtherPredicates = [FlushesOnlyF32Operands, FP64Denormals] in
def : GCNPat<(f32 (fdiv $a, $b)), (fpround (f64 (fdiv (fpextend $a), (fpextend $b))))>;
// One correction in f32 leaves a quotient of halves on the right side of every rounding boundary.
def : GCNPat<(f16 (fdiv $a, $b)), (Sequence
    (f32 (fmul (f32 (fpextend $a)):$n, (f32 (AMDGPUrcp (f32 (fpextend $b)):$d)):$r)):$q,
    (fpround (f32 (AMDGPUdiv_fixup (fma (fma (fneg $d), $q, $n), $r, $q), $d, $n))))>;

let NodeFlags = [afn], AddedComplexity = 1, Untestable = "afn allows an inexact result" in {
  def : GCNPat<(f32 (fdiv $a, $b)), (fmul $a, (AMDGPUrcp $b))>;
  def : GCNPat<(f32 (fsqrt $a)), (int_amdgcn_sqrt $a)>;
  def : GCNPat<(f32 (fexp2 $a)), (AMDGPUexp $a)>;
  def : GCNPat<(f32 (flog2 $a)), (AMDGPUlog $a)>;
}

//===-- Roots, powers and logarithms --------------------------------------===//

// The hardware's root is within one place, so the residues of its neighbours settle it. An operand
// below 2^-32 is scaled by 2^96, which keeps denormals out of the residues.
def : GCNPat<(f32 (fsqrt $a)), (Sequence
    (f32 (fldexp $a, (i32 (select (i1 (setcc $a, 0x2f800000, SETOLT)):$small, 96, 0)))):$x,
    (i32 (bitconvert (f32 (int_amdgcn_sqrt $x)):$root)):$bits,
    (f32 (bitconvert (i32 (add $bits, -1)))):$below, (f32 (bitconvert (i32 (add $bits, 1)))):$above,
    (f32 (select (setcc (f32 (fma (fneg $below), $root, $x)), 0, SETOLE), $below, $root)):$lower,
    (fldexp (select (setcc (f32 (fma (fneg $above), $root, $x)), 0, SETOGT), $above, $lower),
        (i32 (select $small, -48, 0))))>;
// Goldschmidt's iteration on the root g and half its reciprocal h, with operands below 2^-767
// scaled by 2^256. The class test keeps zeros and infinity.
def : GCNPat<(f64 (fsqrt $a)), (Sequence
    (f64 (fldexp $a, (i32 (select (i1 (setcc $a, 0x1000000000000000, SETOLT)):$small, 256, 0)))):$x,
    (f64 (fmul $x, (f64 (AMDGPUrsq $x)):$y)):$g0, (f64 (fmul $y, 0x3fe0000000000000)):$h0,
    (f64 (fma (fneg $h0), $g0, 0x3fe0000000000000)):$r, (f64 (fma $g0, $r, $g0)):$g1, (f64 (fma $h0, $r, $h0)):$h,
    (f64 (fma (fma (fneg $g1), $g1, $x), $h, $g1)):$g2, (f64 (fma (fma (fneg $g2), $g2, $x), $h, $g2)):$g,
    (select (AMDGPUfp_class $x, 0x260), $x, (fldexp $g, (i32 (select $small, -128, 0)))))>;

// The instructions know no denormals, so results below 2^-126 and operands below it are scaled.
let Untestable = "scaling may change the last place" in {
  def : GCNPat<(f32 (fexp2 $a)),
      (fldexp (AMDGPUexp (fadd $a, (select (i1 (setcc $a, 0xc2fc0000, SETOLT)):$small, 0x42800000, 0))),
                                         (i32 (select $small, -64, 0)))>;
  def : GCNPat<(f32 (flog2 $a)),
      (fsub (AMDGPUlog (fldexp $a, (i32 (select (i1 (setcc $a, 0x00800000, SETOLT)):$small, 32, 0)))),
                                       (select $small, 0x42000000, 0))>;
}

//===-- Rounding, minimum and maximum -------------------------------------===//

// gfx6 cannot round an f64. Adding 2^52 leaves no fraction, and a value from there on has none.
let SubtargetPredicate = isGFX6 in {
  defvar TwoTo52 = 0x4330000000000000;
  defvar Unit = 0x3ff0000000000000;
  def : GCNPat<(f64 (any_round_even $a)), (select (setcc (f64 (fabs $a)):$size, TwoTo52, SETOGE), $a,
                                                  (fcopysign (f64 (fsub (fadd $size, TwoTo52), TwoTo52)), $a))>;
  def : GCNPat<(f64 (ffloor $a)), (select (setcc (f64 (froundeven $a)):$near, $a, SETOGT), (fsub $near, Unit), $near)>;
  def : GCNPat<(f64 (fceil $a)), (fneg (ffloor (fneg $a)))>;
  def : GCNPat<(f64 (ftrunc $a)), (fcopysign (f64 (ffloor (fabs $a))), $a)>;
}

multiclass Expansions<ValueType vt, int half, int one, int nan> {
  def : GCNPat<(vt (fround $a)), (fadd (vt (ftrunc $a)):$whole,
      (fcopysign (vt (select (setcc (vt (fabs (fsub $a, $whole))), half, SETOGE), one, 0)), $a))>;
  let AddedComplexity = -1 in def : GCNPat<(vt (fmad $a, $b, $c)), (fadd (fmul $a, $b), $c)>;

  foreach name = ["min", "max"] in {
    defvar hardware = !cast<SDNode>("f" # name # "num_ieee");
    // In IEEE mode the instruction gives a NaN for a signalling one, until gfx12.
    defvar quieted = (hardware (fcanonicalize $a), (fcanonicalize $b));
    def : GCNPat<(vt (!cast<SDNode>("f" # name # "imumnum") $a, $b)), quieted>;
    let OtherPredicates = [IEEEModeEnabled, isNotGFX12Plus], AddedComplexity = 1 in
    def : GCNPat<(vt (!cast<SDNode>("f" # name # "num") $a, $b)), quieted>;
    let AddedComplexity = -1 in
    def : GCNPat<(vt (!cast<SDNode>("f" # name # "imum") $a, $b)),
        (select (setcc $a, $b, SETO), (hardware $a, $b), nan)>;
  }
}
let SubtargetPredicate = Has16BitInsts in defm : Expansions<f16, 0x3800, 0x3c00, 0x7e00>;
defm : Expansions<f32, 0x3f000000, 0x3f800000, 0x7fc00000>;
defm : Expansions<f64, 0x3fe0000000000000, 0x3ff0000000000000, 0x7ff8000000000000>;

//===-- 64-bit integers ---------------------------------------------------===//

foreach op = [sint_to_fp, uint_to_fp] in {
  def : GCNPat<(f64 (op i64:$a)), (fadd (fldexp (op (Hi32 $a)), (i32 32)), (uint_to_fp (Lo32 $a)))>;
  def : GCNPat<(f16 (op i64:$a)), (fpround (f32 (op $a)))>;
}
// The top 32 bits are converted, with their last one set if any below is.
def : GCNPat<(f32 (uint_to_fp i64:$a)), (Sequence
    (i64 (shl $a, (i32 (ctlz (Hi32 $a))):$shift)):$top,
    (fldexp (uint_to_fp (i32 (or (Hi32 $top), (umin (Lo32 $top), 1)))), (i32 (sub 32, $shift))))>;
def : GCNPat<(f32 (sint_to_fp i64:$a)), (fcopysign (uint_to_fp (i64 (abs $a))), (f32 (bitconvert (Hi32 $a))))>;

// The high word is the floor of a / 2^32, and the low word what that leaves, exactly.
class ToWords<ValueType vt, SDNode op, int down, int minusUp> : GCNPat<(i64 (op vt:$a)), (Sequence
    (vt (ffloor (fmul (vt (ftrunc $a)):$whole, down))):$high,
    (build_pair (i32 (fp_to_uint (vt (fma $high, minusUp, $whole)))), (i32 (op $high))))>;
def : ToWords<f32, fp_to_uint, 0x2f800000, 0xcf800000>;
foreach op = [fp_to_sint, fp_to_uint] in def : ToWords<f64, op, 0x3df0000000000000, 0xc1f0000000000000>;
// An f32 has too few digits for the low word of a negative number.
def : GCNPat<(i64 (fp_to_sint f32:$a)),
    (sub (xor (fp_to_uint (f32 (fabs $a))), (i64 (sext (i32 (sra (i32 (bitconvert $a)), (i32 31))))):$sign), $sign)>;

//===-- 16-bit floats -----------------------------------------------------===//

// Rounding to f32 toward an odd last bit keeps a second rounding correct.
foreach vt = [f16, bf16] in def : GCNPat<(vt (fpround f64:$a)), (Sequence
    (f64 (fpextend (f32 (fpround $a)):$near)):$back,
    (i32 (add (bitconvert $near), (sext (i1 (setcc (f64 (fabs $back)), (fabs $a), SETOGT))))):$towardZero,
    (fpround (f32 (bitconvert (i32 (or $towardZero, (zext (i1 (setcc $back, $a, SETONE)))))))))>;

// A bf16 is the high half of an f32.
def : GCNPat<(f32 (fpextend bf16:$a)),
    (fcanonicalize (bitconvert (i32 (shl (anyext (i16 (bitconvert $a))), (i32 16)))))>;
def : GCNPat<(f64 (fpextend bf16:$a)), (fpextend (f32 (fpextend $a)))>;
def : GCNPat<(bf16 (fpround f32:$a)), (Sequence
    (i32 (add (add (i32 (bitconvert (f32 (fcanonicalize $a)))):$bits, (AMDGPUbfe_u32 $bits, 16, 1)), 0x7fff)):$rounded,
    (bitconvert (i16 (trunc (i32 (srl (select (setcc $a, $a, SETUO), (or $bits, 0x400000), $rounded), (i32 16)))))))>;
foreach op = [sint_to_fp, uint_to_fp] in def : GCNPat<(bf16 (op i32:$a)), (fpround (f64 (op $a)))>;
// Above 2^53 the low eleven bits become one sticky bit, so that f64 holds the value exactly.
def : GCNPat<(bf16 (uint_to_fp i64:$a)), (fpround (f64 (uint_to_fp (i64
    (select (setcc (Hi32 $a), 0x200000, SETULT), $a, (and (or $a, (add (and $a, 0x7ff), 0x7ff)), -2048))))))>;
def : GCNPat<(bf16 (sint_to_fp i64:$a)), (fcopysign (uint_to_fp (i64 (abs $a))), (f32 (bitconvert (Hi32 $a))))>;
