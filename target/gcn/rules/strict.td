// The constrained operations that have no rules of their own. As in LLVM, each becomes the plain operation,
// in the place that its chain gives it.

defvar Floats = [f16, f32, f64];
class Supported<ValueType vt> { Predicate Where = !if(!eq(vt, f16), Has16BitInsts, TruePredicate); }

foreach op = [fceil, ffloor, ftrunc, froundeven, frint, fnearbyint, fsqrt, fexp2, flog2] in {
  defm ""#op : Constrained<op, SDTFPUnaryOp, One>;
  foreach vt = !if(!match(op.Opcode, "sqrt|2"), [f16], Floats) in let SubtargetPredicate = Supported<vt>.Where in
    def : GCNPat<(vt (!cast<SDNode>("strict_" # op) $a)), (op $a)>;
}
foreach op = [fp_to_sint, fp_to_uint] in {
  defm ""#op : Constrained<op, SDTFPToInt, One>;
  foreach vt = [i16, i32] in foreach from = !if(!eq(vt, i16), [f16], Floats) in
  let SubtargetPredicate = Supported<from>.Where in
    def : GCNPat<(vt (!cast<SDNode>("strict_" # op) from:$a)), (op $a)>;
}
foreach op = [sint_to_fp, uint_to_fp] in {
  defm ""#op : Constrained<op, SDTIntToFP, One>;
  foreach vt = Floats in let SubtargetPredicate = Supported<vt>.Where in
    def : GCNPat<(vt (!cast<SDNode>("strict_" # op) !if(!eq(vt, f16), i16, i32):$a)), (op $a)>;
}
foreach op = [fminimum, fmaximum] in {
  defm ""#op : Constrained<op, SDTFPBinOp, Two>;
  foreach vt = [f16, f32, f64, v2f16] in let SubtargetPredicate = HasIEEEMinimumMaximumInsts in
    def : GCNPat<(vt (!cast<SDNode>("strict_" # op) $a, $b)), (op $a, $b)>;
}
