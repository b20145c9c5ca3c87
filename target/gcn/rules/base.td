// The classes that every family builds on.

class GCNPat<dag source, dag result> : Pat<source, result>;
// A rule whose last instruction is scalar applies only to scalar nodes without saying so. These
// say it for the others.
class ScalarPat<dag source, dag result> : GCNPat<source, result> { let IsScalar = 1; }
class VectorPat<dag source, dag result> : GCNPat<source, result> { let IsVector = 1; }

class InstSI<dag outs_, dag ins_, string asm = "", list<dag> pattern = []> : Instruction {
  let OutOperandList = outs_;
  let InOperandList = ins_;
  let Pattern = pattern;
  bit SALU = 0;
  bit VALU = 0;
  let isScalarUnit = SALU;
  let usesConstantBus = VALU;

  // The forms of one operation differ in their suffixes, and share a record of numbers.td.
  list<string> Suffixes = ["_e64", "_e32"];
  string Stem = NAME;
  string Operation = !foldl(Stem, Suffixes, name, suffix, !subst(suffix, "", name));
  Encoding Encoding = !if(!exists<Encoding>(Operation # "_encoding"), !cast<Encoding>(Operation # "_encoding"),
      NoEncoding);
  int Format = Encoding.Format;
  int Traits = 0; // besides those of its operation
  let TargetData = !listconcat([Traits, Encoding.Traits, Format, Encoding.Dual, Encoding.Step, Encoding.OnGFX90A,
                                Encoding.OnGFX942], Encoding.Numbers);
}

// Lets a multiclass define a node beside its instruction, under the lets that are meant for that.
class BesideInstruction : PredicateControl { list<Register> Uses = []; string Constraints = ""; }

// A multiclass puts NAME before any record's name that does not depend on it. This one only seems to.
class IntrinsicName<string defm_, string intrinsic> { string Name = "int_amdgcn_" # intrinsic; }

// The operands of a source that match an instruction's inputs one for one.
class OperandsOf<dag ins_, list<int> all = !range(!size(ins_))> {
  dag Source = !dag(ops, !foreach(i, all, !if(!isa<Operand>(!getdagarg<DAGOperand>(ins_, i)), timm, srcvalue)),
      !foreach(i, all, !getdagname(ins_, i)));
}

class UnaryFrag<SDPatternOperator op> : PatFrag<One, (op $a)>;
class BinaryFrag<SDPatternOperator op> : PatFrag<Two, (op $a, $b)>;
class TernaryFrag<SDPatternOperator op> : PatFrag<Three, (op $a, $b, $c)>;
class Swapped<SDPatternOperator op> : PatFrag<Two, (op $b, $a)>;
let HasOneUse = 1 in {
  class HasOneUseUnaryOp<SDPatternOperator op> : UnaryFrag<op>;
  class HasOneUseBinOp<SDPatternOperator op> : BinaryFrag<op>;
  class HasOneUseTernaryOp<SDPatternOperator op> : TernaryFrag<op>;
}
let IsScalar = 1 in {
  class UniformUnaryFrag<SDPatternOperator op> : UnaryFrag<op>;
  class UniformBinFrag<SDPatternOperator op> : BinaryFrag<op>;
  class UniformTernaryFrag<SDPatternOperator op> : TernaryFrag<op>;
}
let IsVector = 1 in {
  class DivergentUnaryFrag<SDPatternOperator op> : UnaryFrag<op>;
  class DivergentBinFrag<SDPatternOperator op> : BinaryFrag<op>;
}
foreach op = [add, sub, mul, and, or, xor, shl, srl, sra, smin, smax, umin, umax, fmul, fminnum, fmaxnum] in
  def op#_oneuse : HasOneUseBinOp<op>;
def not_oneuse : HasOneUseUnaryOp<not>;
def either_xnor : PatFrags<Two, [(not (xor_oneuse $a, $b)), (xor $a, (not_oneuse $b))]>;

// A boolean that a scalar instruction leaves in SCC, as opposed to a lane mask.
let InBank = FlagBank in def inSCC : PatLeaf<(i1 srcvalue)>;
let InBank = ScalarBank in def inSGPR : PatLeaf<(srcvalue)>;

// The bits of source modifier operands.
class SrcMods {
  int NONE = 0;
  int NEG = 1;
  int ABS = 2;
  int NEG_ABS = 3;
  int NEG_HI = 2;
  int OP_SEL_0 = 4;
  int OP_SEL_1 = 8;
  int DST_OP_SEL = 8;
}
def SRCMODS : SrcMods;
def DSTCLAMP { int NONE = 0; int ENABLE = 1; }
def DSTOMOD { int NONE = 0; }

// An operand with modifiers binds the value and the modifier bits. None of these makes a rule
// more complex, since each accepts any value.
class Modifiers<list<SDNode> folds = [], int none = 0, int outputs = 2>
    : ComplexPattern<untyped, outputs, "", [], [], 0> {
  let LooksAt = folds;
  let OtherOutputs = none;
}
def VOP3Mods : Modifiers<[fneg, fabs]>;
def VOP3Mods0 : Modifiers<[fneg, fabs], 0, 4>; // also binds clamp and omod, as zero
def VOP3NoMods : Modifiers<[fneg, fabs], 0, 1>; // rejects those
def VOP3BMods : Modifiers<[fneg]>;
// Also what integer masks do to a sign bit.
def VOP3ModsNonCanonicalizing : Modifiers<[fneg, fabs, bitconvert, and, or, xor]>;
// The halves of a packed value, and their signs if they are floats.
def VOP3PMods : Modifiers<[fneg, bitconvert, build_vector, vector_shuffle], SRCMODS.OP_SEL_1>;
def VOP3PModsDOT : Modifiers<VOP3PMods.LooksAt, SRCMODS.OP_SEL_1>; // as far as a dot product honours them
def VOP3PMadMixMods : Modifiers<[fneg, fabs, fpextend]>;
def VOP3PMadMixModsExt : Modifiers<VOP3PMadMixMods.LooksAt> { let OtherOutputs = ?; } // there must be an extension

// The amount of a shift, less a mask that the hardware applies anyway.
foreach width = [16, 32, 64] in def ShiftAmount#width : Modifiers<[and], 0, 1>;
// A 16-bit value as a half of a word: the word, and 1 if it is the high half.
def HalfOf : ComplexPattern<untyped, 2, "", [], [], 0>;
// The word that has a 16-bit value as its high half, where there is one or the value is constant.
def HighHalfOf : ComplexPattern<untyped, 1, "", [], [], 0>;
// A word whose low half is a 16-bit value.
def LowHalfOf : ComplexPattern<untyped, 1, "", [], [], 0>;

class Transform<ValueType type = i32> : SDNodeXForm<imm> { let ResultType = type; }
// The words of a 64-bit value. They see through constants, pairs and extensions.
def Lo32 : Transform;
def Hi32 : Transform;
def AsWord : Transform; // a value of up to 32 bits as an i32, with undefined bits above it
def NegateImm : Transform<any>;
def BitsIf : Transform; // (BitsIf flag, bits): the bits if the flag is set, and else zero
def BitsIfSecond : Transform; // the same for the second bit of a number
def Union : Transform; // the bits of two constants
def PopCount : Transform;
def Difference : Transform;
