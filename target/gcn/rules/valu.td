// The shapes of vector instructions, and the multiclasses that make an instruction and its plain
// rule from a shape. Every instruction is selected in its 64-bit encoding; llc shrinks it.

class VALU<dag outs_, dag ins_> : InstSI<outs_, ins_> {
  let Uses = [EXEC];
  let usesConstantBus = 1;
  let Suffixes = ["_e64", "_e32", "_t16", "_fake16", "_opsel", "_nosdst", "_dpp", "_sdwa"];
}

// One source operand. modifiers is the operand that precedes it, if any; fold finds its value.
class Source<ValueType vt, DAGOperand operand, DAGOperand modifiers = unknown, ComplexPattern fold = VOP3NoMods> {
  ValueType VT = vt;
  DAGOperand Op = operand;
  DAGOperand Modifiers = modifiers;
  bit HasModifiers = !ne(modifiers, unknown);
  ComplexPattern Fold = fold;
  bit Folds = !ne(fold, VOP3NoMods);
}
// By default the high half of a packed source comes from the high half of its register.
def PackedModifiers : OperandWithDefaultOps<i32, (ops SRCMODS.OP_SEL_1)>;

def I32 : Source<i32, VSrc_b32>;
def I32M : Source<i32, VSrc_b32, Zero>;
def I64 : Source<i64, VSrc_b64>;
def I16 : Source<i16, VSrc_b16>;
def I16M : Source<i16, VSrc_b16, Zero>;
def I16T : Source<i16, VSrcT_b16, Zero>;
def F16 : Source<f16, VSrc_f16, Zero, VOP3Mods>;
def F16T : Source<f16, VSrcT_f16, Zero, VOP3Mods>;
def F32 : Source<f32, VSrc_f32, Zero, VOP3Mods>;
def F64 : Source<f64, VSrc_f64, Zero, VOP3Mods>;
def V2I16 : Source<v2i16, VSrc_v2b16, PackedModifiers, VOP3PMods>;
def V2F16 : Source<v2f16, VSrc_v2b16, PackedModifiers, VOP3PMods>;
def V2F32 : Source<v2f32, VSrc_v2b32, PackedModifiers, VOP3PMods>;

// The fields that follow the sources.
defvar Clamp = ["clamp"];
defvar ClampOMod = ["clamp", "omod"];
defvar OpSel = ["op_sel"];
defvar ClampOpSel = ["clamp", "op_sel"];
defvar ClampOModOpSel = ["clamp", "omod", "op_sel"];
defvar PackedFields = ["clamp", "op_sel", "op_sel_hi", "neg_lo", "neg_hi"];
class Fields<list<string> names> { dag Ins = !dag(ins, !listsplat(Zero, !size(names)), names); }

class Shape<ValueType vt, list<Source> sources, list<string> fields = [],
    RegisterClass dst = VRegOfSize<vt.Size>.Class> {
  ValueType VT = vt;
  RegisterClass Dst = dst;
  dag Ins = !con(!foldl((ins), !range(sources), all, i, !con(all,
      !if(sources[i].HasModifiers, !dag(ins, [sources[i].Modifiers], ["src" # i # "_modifiers"]), (ins)),
      !dag(ins, [sources[i].Op], ["src" # i]))), Fields<fields>.Ins);
  // The operands of a source pattern, bound to the names of the instruction's operands.
  dag Args = !dag(ops, !foreach(i, !range(sources), !if(sources[i].Folds,
      (sources[i].VT !dag(sources[i].Fold, [untyped, i32], ["src" # i, "src" # i # "_modifiers"])),
      !dag(sources[i].VT, [node], ["src" # i]))), ?);
  bit ReadsMode = 0;
}
// An operation that depends on the rounding or denormal mode.
class FloatShape<ValueType vt, list<Source> sources, list<string> fields = ClampOMod,
    RegisterClass dst = VRegOfSize<vt.Size>.Class>
    : Shape<vt, sources, fields, dst> { let ReadsMode = 1; }

// The three forms of an operation on 16-bit values.
class Shapes16<Shape legacy, Shape true16, Shape fake16 = legacy> {
  Shape Legacy = legacy;
  Shape True16 = true16;
  Shape Fake16 = fake16;
}
class FloatShapes16<ValueType vt, list<Source> sources, list<Source> halves, list<string> fields = ClampOMod>
    : Shapes16<FloatShape<vt, sources, fields>,
        FloatShape<vt, halves, ClampOModOpSel, !if(!eq(vt.Size, 16), VGPR_16, VGPR_32)>>;

def I32_1 : Shape<i32, [I32]>;
def I32_2 : Shape<i32, [I32, I32]>;
def I32_3 : Shape<i32, [I32, I32, I32]>;
def I32_2Clamp : Shape<i32, [I32, I32], Clamp>;
def I32_3Clamp : Shape<i32, [I32, I32, I32], Clamp>;
def F32_1 : FloatShape<f32, [F32]>;
def F32_2 : FloatShape<f32, [F32, F32]>;
def F32_3 : FloatShape<f32, [F32, F32, F32]>;
def F64_1 : FloatShape<f64, [F64]>;
def F64_2 : FloatShape<f64, [F64, F64]>;
def F64_3 : FloatShape<f64, [F64, F64, F64]>;
def F16_1 : FloatShapes16<f16, [F16], [F16T]>;
def F16_2 : FloatShapes16<f16, [F16, F16], [F16T, F16T]>;
def F16_3 : FloatShapes16<f16, [F16, F16, F16], [F16T, F16T, F16T], ClampOModOpSel>;

class VOP_Pseudo<Shape shape> : VALU<(outs shape.Dst:$vdst), shape.Ins> {
  let Uses = !if(shape.ReadsMode, [MODE, EXEC], [EXEC]);
  let mayRaiseFPException = shape.ReadsMode;
  dag Args = shape.Args;
  ValueType VT = shape.VT;
}
class VOPPat<SDPatternOperator op, VOP_Pseudo inst> : GCNPat<(inst.VT !setdagop(inst.Args, op)), (ByName inst)>;

// An instruction that is its own rule, if it is given a node.
class VOPInst<Shape shape, SDPatternOperator op = null_frag> : VOP_Pseudo<shape> {
  let Pattern = !if(!eq(op, null_frag), []<dag>, [(shape.VT !setdagop(shape.Args, op))]);
}
multiclass VOP<Shape shape, SDPatternOperator op = null_frag> { def _e64 : VOPInst<shape, op>; }

multiclass VOPTrue16<Shapes16 shapes, SDPatternOperator op = null_frag> {
  let True16Predicate = UseRealTrue16Insts in def _t16_e64 : VOPInst<shapes.True16, op>;
  let True16Predicate = UseFakeTrue16Insts in def _fake16_e64 : VOPInst<shapes.Fake16, op>;
}
multiclass VOP16<Shapes16 shapes, SDPatternOperator op = null_frag> : VOPTrue16<shapes, op> {
  let True16Predicate = NotHasTrue16BitInsts in def _e64 : VOPInst<shapes.Legacy, op>;
}
// For a rule that is written once for the three forms.
defvar Forms16 = ["_e64", "_t16_e64", "_fake16_e64"];

//===-- Moves, and how values change banks --------------------------------===//

def AnyLiteral : VSrc<SReg_32, VGPR_32, ImmB32> { let AllowsLiteral = TruePredicate; }
def V_MOV_B32_e32 : VALU<(outs VGPR_32:$vdst), (ins AnyLiteral:$src0)>;
def V_MOV_B64_PSEUDO : VALU<(outs VReg_64:$vdst), (ins VCSrc<VSrc_b64>:$src0)>;
let True16Predicate = UseRealTrue16Insts in def V_MOV_B16_t16_e64 : VOPInst<Shape<i16, [I16T], OpSel, VGPR_16>>;
def V_READFIRSTLANE_B32 : VALU<(outs SReg_32_XM0:$vdst), (ins VGPR_32:$src0)>;

def : FromLiteral<VGPR_32, (V_MOV_B32_e32 $src)>;
// Other 64-bit constants are loaded word by word. As the addend of a multiply-add, this
// pseudo-instruction makes LLVM 22's peephole pass take another operand's literal for inline.
def : FromInline<VReg_64, (V_MOV_B64_PSEUDO $src)>;
def : FromLiteral<VGPR_16, (V_MOV_B16_t16_e64 $src)>;
def : FromVector<SReg_32, (V_READFIRSTLANE_B32 $src)>;

//===-- Select ------------------------------------------------------------===//

def V_CNDMASK_B32_e64 : VALU<(outs VGPR_32:$vdst),
    (ins Zero:$src0_modifiers, VSrc_b32:$src0, Zero:$src1_modifiers, VSrc_b32:$src1, SReg_1_XEXEC:$src2)>;
let True16Predicate = UseRealTrue16Insts in
def V_CNDMASK_B16_t16_e64 : VALU<(outs VGPR_16:$vdst),
    (ins Zero:$src0_modifiers, VSrcT_b16:$src0, Zero:$src1_modifiers, VSrcT_b16:$src1, SReg_1_XEXEC:$src2,
        Zero:$op_sel)>;

class SelectPat<TypeSet types, Instruction inst> : GCNPat<
    (types (select i1:$src2, (VOP3ModsNonCanonicalizing $src1, $src1_modifiers),
        (VOP3ModsNonCanonicalizing $src0, $src0_modifiers))),
    (ByName inst)>;
def : SelectPat<Any32, V_CNDMASK_B32_e64>;
// A scalar select would first turn the mask into SCC, and its result would most often go to a vector register.
let SubtargetPredicate = Not<HasSALUFloatInsts, "floats in the vector unit alone"> in
def : ScalarPat<(f32 (select (i1 inSGPR:$cond), fpimm:$a, fpimm:$b)), (V_CNDMASK_B32_e64 $b, $a, $cond)>;
def : SelectPat<Any16, V_CNDMASK_B16_t16_e64>;
let True16Predicate = NotUseRealTrue16Insts in
def : GCNPat<(Any16 (select i1:$cond, $a, $b)), (V_CNDMASK_B32_e64 $b, $a, $cond)>;
