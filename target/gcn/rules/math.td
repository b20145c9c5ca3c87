// Mathematical functions that take a few instructions. Lowering has the longer ones, in legalize/math.go.
// A constant is written as its bits.

defvar Log2E = 0x3fb8aa3b;
defvar Log2ERest = 0x32a57060;  // log2(e) - Log2E
defvar Ln2 = 0x3f317218;
defvar Ln2Rest = 0xb102e308;    // ln(2) - Ln2
defvar InverseTwoPi = 0x3e22f983;
defvar LeastNormal = 0x00800000;
defvar Infinity = 0x7f800000;

let Untestable = "its result is not exact" in {
  // The product with log2(e) is kept in two parts. Only its fraction goes through the instruction, so
  // no digit is lost to the whole part. Beyond -104 the result is 0, and beyond 89 it is infinite.
  def : GCNPat<(f32 (fexp $a)), (Sequence
      (f32 (fmul $a, Log2E)):$product,
      (f32 (fma $a, Log2ERest, (fma $a, Log2E, (fneg $product)))):$rest,
      (f32 (froundeven $product)):$whole,
      (f32 (fldexp (AMDGPUexp (fadd (fsub $product, $whole), $rest)), (i32 (fp_to_sint $whole)))):$power,
      (select (setcc $a, 0x42b20000, SETOGT), Infinity, (select (setcc $a, 0xc2d00000, SETOLT), 0, $power)))>;

  // The correction of an infinite product would be a NaN.
  def : GCNPat<(f32 (flog $a)), (Sequence
      (f32 (fmul (f32 (flog2 $a)):$binary, Ln2)):$product,
      (f32 (fma $binary, Ln2Rest, (fma $binary, Ln2, (fneg $product)))):$rest,
      (select (setcc (f32 (fabs $binary)), Infinity, SETOLT), (fadd $product, $rest), $binary))>;

  // The instruction knows no denormals, so those are scaled by 2^24.
  def : GCNPat<(f32 (frsqrt $a)), (Sequence
      (i1 (setcc $a, LeastNormal, SETOLT)):$small,
      (fldexp (AMDGPUrsq (fldexp $a, (i32 (select $small, 24, 0)))), (i32 (select $small, 12, 0))))>;
  let OtherPredicates = [NoFP32Denormals], AddedComplexity = 1 in def : GCNPat<(f32 (frsqrt $a)), (AMDGPUrsq $a)>;
  let SubtargetPredicate = Has16BitInsts in def : GCNPat<(f16 (frsqrt $a)), (AMDGPUrsq $a)>;
}

// Before gfx10 the instructions for sine and cosine take at most 256 turns.
let NodeFlags = [afn], AddedComplexity = 2, Untestable = "afn allows an inexact result" in {
  def : GCNPat<(f32 (fexp $a)), (AMDGPUexp (fmul $a, Log2E))>;
  def : GCNPat<(f32 (flog $a)), (fmul (AMDGPUlog $a), Ln2)>;
  def : GCNPat<(f32 (frsqrt $a)), (AMDGPUrsq $a)>;
  def : GCNPat<(f32 (fsin $a)), (AMDGPUsin (AMDGPUfract (fmul $a, InverseTwoPi)))>;
  def : GCNPat<(f32 (fcos $a)), (AMDGPUcos (AMDGPUfract (fmul $a, InverseTwoPi)))>;
  // 1 - 2 / (e^2a + 1)
  def : GCNPat<(f32 (ftanh $a)),
      (fma (AMDGPUrcp (fadd (AMDGPUexp (fmul $a, 0x4038aa3b)), 0x3f800000)), 0xc0000000, 0x3f800000)>;
}
