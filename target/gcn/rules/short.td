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
class ShortOperands<dag outs_, dag ins_, bit accumulates> {
  defvar names = !foreach(i, !range(!size(ins_)), !getdagname(ins_, i));
  defvar sources = !size(!filter(name, names, !match(name, "^src.$")));
  bit ReadsVCC = !and(!eq(sources, 3), !not(accumulates));
  list<Register> Defs = !if(!eq(!getdagname(outs_, !sub(!size(outs_), 1)), "sdst"), [VCC], []<Register>);
  dag Outs = !if(!eq(!getdagname(outs_, 0), "sdst"), (outs), (outs !getdagarg<DAGOperand>(outs_, 0):$vdst));
  dag Ins = !con((ins ShortSrc<!getdagarg<RegisterOperand>(ins_, "src0")>:$src0),
                 !if(!eq(sources, 1), (ins), (ins !getdagarg<RegisterOperand>(ins_, "src1").VectorClass:$src1)),
                 !if(accumulates, (ins !getdagarg<DAGOperand>(ins_, "src2"):$src2), (ins)),
                 !if(ReadsVCC, (ins VCCSrc:$cond), (ins)));
}
class Short<InstSI long,
            ShortOperands operands = ShortOperands<long.OutOperandList, long.InOperandList, !ne(long.Constraints, "")>>
    : SameEffectsAs<long, operands.Outs, operands.Ins> {
  let Uses = !if(operands.ReadsVCC, [VCC, EXEC], long.Uses);
  let Defs = operands.Defs;
  let Operation = long.Operation;
}

// Each instruction of a VOP1, VOP2 or VOPC operation has a twin of 32 bits, on the processors where
// the operation does. The conversions of 8-bit floats are written out in bytes.td.
foreach long = !instances<VALU>() in if !and(!le(VOP1Format, long.Format), !le(long.Format, VOPCFormat)) then {
  defvar name = !subst("_e64", "_e32", !cast<string>(long));
  defvar e = long.Encoding;
  defvar lostIt = !if(!ge(e.Numbers[2], OnlyVOP3), !match(name, "_(t16|fake16|opsel)_"), false);
  if !not(!or(lostIt, !exists<Instruction>(name), !eq(long.SubtargetPredicate, HasFP8ConversionInsts))) then
    def name : Short<long> {
      let OtherPredicates = [!cond(!ge(e.Numbers[0], OnlyVOP3): isGFX10Plus, !ge(e.OnGFX90A, OnlyVOP3): isNotGFX90APlus,
                                   !ge(e.Numbers[1], OnlyVOP3): isNotGFX10Plus, true: TruePredicate)];
    }
}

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

foreach compare = !instances<VALU>("^V_CMP_[^C]") in {
  defvar name = !subst("_e32", "_nosdst_e32", !subst("_e64", "_nosdst_e64", !cast<string>(compare)));
  let Defs = [EXEC], SubtargetPredicate = isGFX10Plus in
  def !subst("V_CMP_", "V_CMPX_", name) : SameEffectsAs<compare, (outs), compare.InOperandList>;
}
