// The 32-bit encodings of vector instructions, and the compares that write EXEC. No built-in rule
// selects these: the back end turns an instruction into one where its operands allow.

//===-- 32-bit encodings --------------------------------------------------===//

// Only the first source may be scalar or constant, and it may be a literal on any processor.
class ShortSrc<RegisterOperand base> : VSrc<base.RegClass, base.VectorClass, base.Imm> {
  let AllowsLiteral = TruePredicate;
}
class SameEffectsAs<InstSI other, dag outs_, dag ins_> : VALU<outs_, ins_> {
  let Uses = other.Uses;
  let mayRaiseFPException = other.mayRaiseFPException;
  let Constraints = other.Constraints;
  let ConstantBusLimit = other.ConstantBusLimit;
  let Predicates = !listconcat([other.SubtargetPredicate, other.True16Predicate], other.OtherPredicates,
                               other.Predicates);
}
// VCC stands for a mask or a carry, in or out.
class Short<InstSI long> : SameEffectsAs<long, (outs), (ins)> {
  defvar inputs = long.InOperandList;
  defvar names = !foreach(i, !range(!size(inputs)), !getdagname(inputs, i));
  defvar sources = !size(!filter(name, names, !match(name, "^src.$")));
  defvar lastResult = !getdagname(long.OutOperandList, !sub(!size(long.OutOperandList), 1));
  defvar readsVCC = !and(!eq(sources, 3), !empty(long.Constraints));
  let OutOperandList = !if(!eq(long.Format, VOPCFormat), (outs),
                           (outs !getdagarg<DAGOperand>(long.OutOperandList, 0):$vdst));
  let InOperandList = !con((ins ShortSrc<!getdagarg<RegisterOperand>(inputs, "src0")>:$src0),
      !if(!eq(sources, 1), (ins), (ins !getdagarg<RegisterOperand>(inputs, "src1").VectorClass:$src1)),
      !if(!lt(sources, 3), (ins),
          !if(readsVCC, (ins VCCSrc:$cond), (ins !getdagarg<DAGOperand>(inputs, "src2"):$src2))));
  let Uses = !if(readsVCC, [VCC, EXEC], long.Uses);
  let Defs = !if(!eq(lastResult, "sdst"), [VCC], []<Register>);
}

// The processors on which an operation has a 32-bit encoding.
class WhereShort<Encoding e> {
  defvar numbers = !foreach(n, e.Numbers, !ge(n, OnlyVOP3));
  Predicate Where = !cond(numbers[0]: isGFX10Plus, numbers[1]: isNotGFX90APlus, numbers[3]: isNotGFX10Plus,
                          true: TruePredicate);
}
// Gives its 32-bit encoding to each of the instructions that should have one and has none yet.
multiclass Shorten<list<InstSI> all> {
  foreach long = all in if !le(VOP1Format, long.Format) then if !le(long.Format, VOPCFormat) then {
    defvar name = !subst("_e64", "_e32", !cast<string>(long));
    defvar lostIt = !and(!ge(long.Encoding.Numbers[4], OnlyVOP3), !match(name, "_(t16|fake16|opsel)_"));
    if !not(!or(lostIt, !match(name, "[FB][PF]8"), !exists<Instruction>(name))) then
      def NAME#name : Short<long> { let OtherPredicates = [WhereShort<long.Encoding>.Where]; }
  }
}
defm "" : Shorten<!instances<InstSI>("^V_.*_e64$")>;

// A multiply-add with a literal addend (AK) or factor (MK), which takes the constant bus.
multiclass WithLiteral<string suffix, RegisterClass register, ImmKind kind, Operand literal> {
  defvar first = RegisterOperand<register, kind>;
  def AK#suffix : VALU<(outs register:$vdst), (ins first:$src0, register:$src1, literal:$imm)>;
  def MK#suffix : VALU<(outs register:$vdst), (ins first:$src0, literal:$imm, register:$src1)>;
}
let Uses = [MODE, EXEC] in {
  let SubtargetPredicate = HasMadMacF32Insts in defm V_MAD : WithLiteral<"_F32", VGPR_32, ImmB32, Literal32>;
  let SubtargetPredicate = isGFX8GFX9 in defm V_MAD : WithLiteral<"_F16", VGPR_32, ImmF16, Literal16>;
  let mayRaiseFPException = 1 in {
    let SubtargetPredicate = AnyOf<[isGFX940Plus, isGFX10Plus], "gfx942, or gfx10 or later"> in
    defm V_FMA : WithLiteral<"_F32", VGPR_32, ImmB32, Literal32>;
    let SubtargetPredicate = isGFX10Only in defm V_FMA : WithLiteral<"_F16", VGPR_32, ImmF16, Literal16>;
    let True16Predicate = UseFakeTrue16Insts in defm V_FMA : WithLiteral<"_F16_fake16", VGPR_32, ImmF16, Literal16>;
    let True16Predicate = UseRealTrue16Insts in defm V_FMA : WithLiteral<"_F16_t16", VGPR_16, ImmF16, Literal16>;
  }
}

//===-- Compares that write EXEC ------------------------------------------===//

foreach compare = !instances<InstSI>("^V_CMP_[^C]") in {
  defvar name = !subst("_e32", "_nosdst_e32", !subst("_e64", "_nosdst_e64", !cast<string>(compare)));
  let Defs = [EXEC], SubtargetPredicate = isGFX10Plus in
  def !subst("V_CMP_", "V_CMPX_", name) : SameEffectsAs<compare, (outs), compare.InOperandList>;
}
