// The classes that the rule compiler gives a meaning to. They have LLVM's names and parameters
// wherever LLVM has the same idea, so that its patterns read the same here.

//===-- Types -------------------------------------------------------------===//

class DAGOperand {
  dag DefaultOps = ?; // (ops value): what a result that leaves the operand out gives it
  bit AnyLane = 0;    // a scalar operand that may be given a divergent value
  int TargetTag = 0;  // from 0 to 255; only the target's Go code reads it
}
// What can annotate a value in a pattern: a type, or a set of them.
class PatternType;

class ValueType<int size, string spelling = ""> : PatternType {
  int Size = size;
  string Spelling = spelling; // as a DAG writes it; empty for a type that stands for any
  bit isInteger = 0;
  bit isFP = 0;
  bit isVector = 0;
}
class ScalarType<int size>
    : ValueType<size, NAME> { let isInteger = !eq(!substr(NAME, 0, 1), "i"); let isFP = !not(isInteger); }
class VectorType<ValueType element, int lanes> : ValueType<!mul(element.Size, lanes), NAME> {
  let isInteger = element.isInteger;
  let isFP = element.isFP;
  let isVector = 1;
  ValueType ElementType = element;
  int nElem = lanes;
}

foreach width = [1, 8, 16, 32, 64, 128] in def i#width : ScalarType<width>;
foreach width = [16, 32, 64] in def f#width : ScalarType<width>;
def bf16 : ScalarType<16>;
foreach element = [i1, i8, i16, i32, i64, f16, bf16, f32, f64] in
  foreach lanes = [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 32] in
    def v#lanes#element : VectorType<element, lanes>;
def OtherVT : ValueType<0, "ch">;
def untyped : ValueType<0>;
def iPTR : ValueType<0>;

// Stands for any of several types, so that one rule can serve them all.
class TypeSet<list<ValueType> types> : PatternType { list<ValueType> RegTypes = types; }

//===-- Predicates on the processor and the function ----------------------===//

// A predicate with code is answered by the Go hook that has its record's name.
class Predicate<string code_ = ""> {
  string CondString = code_;
  string Needs = ""; // completes "needs ..." when a rule is ruled out
  string Feature = "";
  int Combine = 1;
  list<Predicate> Terms = [];
}
class HasFeature<string feature, string needs> : Predicate { let Feature = feature; let Needs = needs; }
class Combined<int how, list<Predicate> terms, string needs> : Predicate {
  let Combine = how; let Terms = terms; let Needs = needs;
}
class AnyOf<list<Predicate> terms, string needs> : Combined<0, terms, needs>;
class AllOf<list<Predicate> terms, string needs> : Combined<1, terms, needs>;
class Not<Predicate term, string needs> : Combined<2, [term], needs>;
def TruePredicate : AllOf<[], "">;
def FalsePredicate : AnyOf<[], "">;

// Holds where the function's floating-point mode, masked, has the value. The bits are dag.Mode's.
class ModePredicate<int mask, int value> : Predicate { int Mask = mask; int Value = value; }

// All of these must hold. There are several so that nested lets do not override each other.
class PredicateControl {
  list<Predicate> Predicates = [];
  list<Predicate> OtherPredicates = [];
  Predicate SubtargetPredicate = TruePredicate;
  Predicate WaveSizePredicate = TruePredicate;
  Predicate True16Predicate = TruePredicate;
}

//===-- Registers and operands --------------------------------------------===//

class RegisterBank<int number> { int Number = number; }
def ScalarBank : RegisterBank<1>;
def VectorBank : RegisterBank<2>;
def FlagBank : RegisterBank<3>;

// Members has a bit for each kind of register; a subclass has a subset of its superclass's.
class RegisterClass<RegisterBank bank, int size, int members, list<ValueType> types> : TypeSet<types>, DAGOperand {
  RegisterBank Bank = bank;
  int Size = size;
  int Members = members;
  int Role = 0; // 1 for the lane mask, 2 for a lane mask that crosses blocks
  Predicate IsDefault = FalsePredicate; // new values of this bank and size get this class
  // The class stands for Then where If holds, and for Else elsewhere; unset means itself.
  Predicate If = TruePredicate;
  RegisterClass Then = ?;
  RegisterClass Else = ?;
}
class Register<string name, RegisterClass regClass> {
  string AsmName = name;
  RegisterClass RegClass = regClass;
  bit IsOperand = 1; // 0 if instructions only read and write it implicitly
}
class SubRegIndex<int size, int offset = 0> { int Size = size; int Offset = offset; }

// How an operand reads a constant. The target gives the numbers their meaning.
class ImmKind<int number> { int Number = number; }
def NoImm : ImmKind<0>;

class RegisterOperand<RegisterClass regClass, ImmKind imm_ = NoImm> : DAGOperand {
  RegisterClass RegClass = regClass;
  RegisterClass VectorClass = ?; // accepted as well as a scalar RegClass
  ImmKind Imm = imm_;
  Predicate AllowsLiteral = FalsePredicate;
}
// A value that an instruction reads from, or leaves in, a fixed register.
class ImplicitOperand<Register reg> : DAGOperand { Register Reg = reg; }
// The multiples of step from least to most, on the processors where the predicate holds.
class ImmRange<int least, int most, Predicate when = TruePredicate, int step = 1> {
  int Min = least;
  int Max = most;
  Predicate If = when;
  int Step = step;
}
// Gives the immediate inputs of one name a place in the word that holds an instruction's modifiers.
class PackedOperand<string name, int shift, int width> {
  string OperandName = name;
  int Shift = shift;
  int Width = width;
}
// A test of an immediate, done by the Go hook that has the record's name.
class ImmCheck;
// An immediate, a block or a symbol. A plain value type says the same.
class Operand<ValueType type> : DAGOperand {
  ValueType Type = type;
  list<ImmRange> Ranges = []; // an immediate must be in one of these, if there are any
  ImmCheck Check = ?;         // and must pass this
}
class OperandWithDefaultOps<ValueType type, dag defaults> : Operand<type> { let DefaultOps = defaults; }

def ins; def outs; def ops; def set; def node; def srcvalue; def variable_ops;
def unknown : Operand<untyped>;
foreach type = [i1, i8, i16, i32, i64] in def type#imm : Operand<type>;

//===-- Instructions ------------------------------------------------------===//

class Instruction : PredicateControl {
  dag OutOperandList = (outs);
  dag InOperandList = (ins);
  string AsmString = "";
  string Mnemonic = ""; // the opcode, if not the record's name: one opcode may have a record for each register class
  string Constraints = ""; // "$result = $input" and "@earlyclobber $result", joined by commas
  list<Register> Defs = [];
  list<Register> Uses = [];
  list<dag> Pattern = []; // (set $result, source): a rule whose operands are wired by name
  int AddedComplexity = 0;
  string Untestable = "";
  list<int> TargetData = []; // integers of 32 bits that only the target's Go code reads, such as encodings
  bit mayLoad = 0;
  bit mayStore = 0;
  bit hasSideEffects = 0;
  bit mayRaiseFPException = 0;
  bit isTerminator = 0;
  bit isCall = 0;
  bit isBlockPrologue = 0;          // comes before the other instructions of its block
  bit hasExplicitExtraOperands = 0; // variable_ops are operands, not implicit uses
  bit isScalarUnit = 0;             // its rules apply only to nodes that can stay scalar
  bit usesConstantBus = 0;
  int ConstantBusLimit = 0;         // if lower than the processor's
  bit hasPostISelHook = 0;          // an error if set
}

// Relates two instructions for Go callers, under the name of the record's class.
// It has the predicate fields only so that it can be defined under the same let as they are.
class InstructionPair<Instruction from, Instruction to>
    : PredicateControl { Instruction From = from; Instruction To = to; }

// How the emitter brings $src to a class when an operand needs it there.
class Conversion<int kind, RegisterClass to, dag result> : PredicateControl {
  int Kind = kind;
  RegisterClass To = to;
  dag Result = result;
}
class FromInline<RegisterClass to, dag result> : Conversion<0, to, result>;  // a constant that the operand takes
class FromLiteral<RegisterClass to, dag result> : Conversion<1, to, result>; // any constant, or a frame index
class FromVector<RegisterClass to, dag result> : Conversion<2, to, result>;
class FromFlag<RegisterClass to, dag result> : Conversion<3, to, result>;
class FromMask<RegisterClass to, dag result> : Conversion<4, to, result>;    // sets the flag as a side effect

//===-- Nodes -------------------------------------------------------------===//

// The kinds are those of dag.ConstraintKind. Positions count results, then operands.
class SDTypeConstraint<int kind, int a, int b = a> { int Kind = kind; int A = a; int B = b; ValueType VT = ?; }
class SDTCisVT<int a, ValueType vt> : SDTypeConstraint<0, a> { let VT = vt; }
class SDTCVecEltisVT<int a, ValueType vt> : SDTypeConstraint<1, a> { let VT = vt; }
class SDTCisInt<int a> : SDTypeConstraint<2, a>;
class SDTCisPtrTy<int a> : SDTCisInt<a>;
class SDTCisFP<int a> : SDTypeConstraint<3, a>;
class SDTCisVec<int a> : SDTypeConstraint<4, a>;
class SDTCisSameAs<int a, int b> : SDTypeConstraint<5, a, b>;
class SDTCisSameSizeAs<int a, int b> : SDTypeConstraint<6, a, b>;
class SDTCisSameNumEltsAs<int a, int b> : SDTypeConstraint<7, a, b>;
class SDTCisOpSmallerThanOp<int a, int b> : SDTypeConstraint<8, a, b>;
class SDTCisEltOfVec<int a, int b> : SDTypeConstraint<9, a, b>;

class SDTypeProfile<int results, int operands, list<SDTypeConstraint> constraints> {
  int NumResults = results;
  int NumOperands = operands; // -1 for any number
  list<SDTypeConstraint> Constraints = constraints;
}
// A result and its operands, all of one type.
class SameTypes<int operands, list<SDTypeConstraint> kind = []>
    : SDTypeProfile<1, operands, !listconcat(kind, !foreach(i, !range(operands), SDTCisSameAs<0, !add(i, 1)>))>;
def SDTNone : SDTypeProfile<0, 0, []>;
def SDTUnaryOp : SDTypeProfile<1, 1, []>;
def SDTIntUnaryOp : SameTypes<1, [SDTCisInt<0>]>;
def SDTIntBinOp : SameTypes<2, [SDTCisInt<0>]>;
def SDTIntTernaryOp : SameTypes<3, [SDTCisInt<0>]>;
def SDTFPUnaryOp : SameTypes<1, [SDTCisFP<0>]>;
def SDTFPBinOp : SameTypes<2, [SDTCisFP<0>]>;
def SDTFPTernaryOp : SameTypes<3, [SDTCisFP<0>]>;

class SDNodeProperty;
foreach property = ["Commutative", "HasChain", "MemOperand", "Variadic",
                    "Divergent", "Uniform", // whatever its operands are
                    // These are accepted, and change nothing.
                    "Associative", "OutGlue", "InGlue", "OptInGlue", "MayLoad", "MayStore", "SideEffect", "WantRoot",
                        "WantParent"] in
  def SDNP#property : SDNodeProperty;

class SDPatternOperator;
def null_frag : SDPatternOperator; // matches nothing, so a rule that uses it is dropped

// The opcode is the node's name in a dump. A node that package dag knows needs no profile.
// One that ends in _* is a family: it stands for each unknown node whose name starts in that way.
class SDNode<string opcode, SDTypeProfile profile = SDTNone, list<SDNodeProperty> properties = [],
             string cppClass = ""> : SDPatternOperator {
  string Opcode = opcode;
  SDTypeProfile TypeProfile = profile;
  list<SDNodeProperty> Properties = properties;
  int HiddenOperands = 0; // trailing operands that patterns leave out
  bit EndsWithType = 0;   // the last operand is written as a bare type
  bit TakesCarryGlue = 0; // patterns see the glue as one more operand
  bit GivesCarryGlue = 0; // patterns see the glue as one more result
}

// The record int_a_b is the node llvm.a.b. Its lists hold value types and these stand-ins.
class Intrinsic<list<ValueType> results, list<ValueType> operands = [], list<SDNodeProperty> properties = []>
    : SDNode<"", SDTNone, properties> {
  list<ValueType> RetTypes = results;
  list<ValueType> ParamTypes = operands;
}
class TypeAt<int position> : ValueType<0>, SDTCisSameAs<0, position>;
def anyint : ValueType<0>, SDTCisInt<0>;
def anyfloat : ValueType<0>, SDTCisFP<0>;
def any : ValueType<0>;

//===-- Patterns ----------------------------------------------------------===//

// The body of a record whose work is done by the Go hook of the same name.
defvar GoHook = [{ /* Go */ }];

// Computes an operand of a result while matching.
class SDNodeXForm<SDNode opcode, code function = GoHook> {
  SDNode Opcode = opcode;
  code XFormFunction = function;
  ValueType ResultType = ?;
}

// The bits are those of dag.Flags.
class NodeFlag<int bit_> { int Bit = bit_; }
defvar FlagNames = ["nuw", "nsw", "exact", "disjoint", "nneg", "samesign", "inbounds",
                    "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"];
foreach i = !range(FlagNames) in def !cast<string>(FlagNames[i]) : NodeFlag<i>;

// Tests that need no hook. A PatFrag applies them to its top node, and a rule to its root.
class NodeTests {
  bit HasOneUse = 0;
  bit HasNoUse = 0; // of the first result
  bit HasUse = 0;
  bit IsScalar = 0; // uniform, with its operands in scalar registers
  bit IsVector = 0;
  bit InOrder = 0; // its operands are not tried swapped, even if it is commutative
  list<NodeFlag> NodeFlags = [];
  list<SDPatternOperator> TestsOf = []; // PatFrags whose own tests, in fields and in code, apply too
}

def imm : SDNode<"Constant">;
def NOOP_SDNodeXForm : SDNodeXForm<imm, [{}]>;

class PatFrags<dag operands, list<dag> fragments, code predicate = [{}], SDNodeXForm transform = NOOP_SDNodeXForm>
    : SDPatternOperator, NodeTests {
  dag Operands = operands;
  list<dag> Fragments = fragments;
  code PredicateCode = predicate;
  code ImmediateCode = [{}];
  code GISelPredicateCode = [{}]; // for LLVM's other selector; not used
  SDNodeXForm OperandTransform = transform;
  RegisterBank InBank = ?;

  // Tests of the memory operand. Of the extensions, any that is set will do.
  list<int> AddressSpaces = [];
  ValueType MemoryVT = ?; // only its size counts
  int MinAlignment = 0;
  bit IsNonExtLoad = 0;
  bit IsAnyExtLoad = 0;
  bit IsSignExtLoad = 0;
  bit IsZeroExtLoad = 0;
  bit IsNonTruncStore = 0;
  bit IsTruncStore = ?; // 0 means IsNonTruncStore
  // LLVM needs these to be set; the node says as much.
  bit IsLoad = 0;
  bit IsStore = 0;
  bit IsAtomic = 0;
}
class PatFrag<dag operands, dag fragment, code predicate = [{}], SDNodeXForm transform = NOOP_SDNodeXForm>
    : PatFrags<operands, [fragment], predicate, transform>;
class OutPatFrag<dag operands, dag fragment> : PatFrag<operands, fragment>;
class PatLeaf<dag fragment, code predicate = [{}], SDNodeXForm transform = NOOP_SDNodeXForm>
    : PatFrag<(ops), fragment, predicate, transform>;
class ImmLeaf<ValueType vt, code predicate, SDNodeXForm transform = NOOP_SDNodeXForm, SDNode leaf = imm>
    : PatFrag<(ops), (vt leaf), [{}], transform> { let ImmediateCode = predicate; }
class TImmLeaf<ValueType vt, code predicate, SDNodeXForm transform = NOOP_SDNodeXForm>
    : ImmLeaf<vt, predicate, transform>;
class IntImmLeaf<ValueType vt, code predicate, SDNodeXForm transform = NOOP_SDNodeXForm>
    : ImmLeaf<vt, predicate, transform>;
class FPImmLeaf<ValueType vt, code predicate, SDNodeXForm transform = NOOP_SDNodeXForm>
    : ImmLeaf<vt, predicate, transform>;

// Matches a value with the Go hook that has the record's name, and binds that hook's outputs.
// If the function is "SelectX" and X is another ComplexPattern, it borrows the hook of X.
class ComplexPattern<ValueType type, int outputs, string function = "", list<SDNode> roots = [],
                     list<SDNodeProperty> properties = [], int complexity = -1> {
  ValueType Ty = type;
  int NumOperands = outputs;
  string SelectFunc = function;
  list<SDNode> RootNodes = roots;
  list<SDNodeProperty> Properties = properties;
  int Complexity = complexity; // -1 for three times its outputs
  int ExtraOutput = 0;         // the value of each output that a borrowed hook does not give
  // A promise that lets the selector skip the hook: it takes apart only these nodes. It rejects
  // any other value or, if OtherOutputs is set, binds the value and gives that to its other outputs.
  list<SDNode> LooksAt = [];
  int OtherOutputs = ?;
  bit WantsRoot = 0;           // every hook can see the root
  bit WantsParent = 0;
}

class Pattern<dag source, list<dag> results> : PredicateControl, NodeTests {
  dag PatternToMatch = source;
  list<dag> ResultInstrs = results;
  int AddedComplexity = 0;
  bit FitsConstantBus = 0; // apply only if the last instruction can read its operands with no copy
  string Untestable = "";  // why no generated test can run this rule
}
class Pat<dag source, dag result> : Pattern<source, [result]>;

//===-- Operators of results ----------------------------------------------===//

class Builtin<int operands> { int NumOperands = operands; }
def ByName : Builtin<-1>;      // (ByName INST, value:$operand, ...) takes the other operands by name
def Results : Builtin<2>;      // the values of a root with two results
def SecondResult : Builtin<1>;
def Sequence : Builtin<-1>;    // emits each operand in turn, and gives the last
def NoInstruction : Builtin<0>;
def Concat : Builtin<-1>;      // equal parts, lowest first, in whichever bank they are
def Slice : Builtin<2>;        // (Slice value, index): the index counts elements of the result's type
def Insert : Builtin<3>;       // (Insert vector, element, index)
def SetRegister : Builtin<2>;  // (SetRegister REG, value) puts the value there, and gives REG
def AsWritten : Builtin<2>;    // (AsWritten INST, $operands) is the root itself, with its operands laid out as INST's
def COPY : Builtin<1>;
def COPY_TO_REGCLASS : Builtin<2>;
def IMPLICIT_DEF : Builtin<0>;
def EXTRACT_SUBREG : Builtin<2>;
def INSERT_SUBREG : Builtin<3>;
def REG_SEQUENCE : Builtin<-1>;
