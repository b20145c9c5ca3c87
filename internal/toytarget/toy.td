// A small machine with a scalar unit, a vector unit and a flag.

def Wide : HasFeature<"wide", "wide offsets">;

let IsDefault = TruePredicate in {
  def Scalar : RegisterClass<ScalarBank, 32, 3, [i32, f32]>;
  def ScalarPair : RegisterClass<ScalarBank, 64, 3, [i64, v2i32]>;
  def Vector : RegisterClass<VectorBank, 32, 4, [i32, f32]>;
  def VectorPair : RegisterClass<VectorBank, 64, 4, [i64, v2i32]>;
  let Role = 1, Then = Scalar in def Mask : RegisterClass<ScalarBank, 32, 3, [i1]>;
  let Role = 2 in def Merged : RegisterClass<ScalarBank, 1, 8, [i1]>;
}
def LowScalar : RegisterClass<ScalarBank, 32, 1, [i32, f32]>;
def Flags : RegisterClass<FlagBank, 1, 16, [i1]>;
def FLAG : Register<"flag", Flags> { let IsOperand = 0; }
def LANES : Register<"lanes", Scalar>;

def WordImm : ImmKind<1>;
def FlagValue : ImplicitOperand<FLAG>;
def ScalarSource : RegisterOperand<Scalar, WordImm> { let AllowsLiteral = TruePredicate; }
def AnySource : RegisterOperand<Scalar, WordImm> { let VectorClass = Vector; }
def Zero : OperandWithDefaultOps<i32, (ops 0)>;
def Offset : Operand<i32> { let Ranges = [ImmRange<0, 15>, ImmRange<0, 255, Wide>]; }
def : PackedOperand<"negate", 0, 1>;
def : PackedOperand<"scale", 1, 2>;

class Op<dag outs_, dag ins_> : Instruction { let OutOperandList = outs_; let InOperandList = ins_; }
class ScalarOp<dag outs_, dag ins_> : Op<outs_, ins_> { let isScalarUnit = 1; }
class VectorOp<dag outs_, dag ins_> : Op<outs_, ins_> { let usesConstantBus = 1; let Uses = [LANES]; }

def SMOV : ScalarOp<(outs Scalar:$d), (ins ScalarSource:$a)>;
def SLOW : ScalarOp<(outs Scalar:$d), (ins LowScalar:$a)>;
let Defs = [FLAG] in {
  def SADD : ScalarOp<(outs Scalar:$d), (ins ScalarSource:$a, ScalarSource:$b)>;
  def SAND : ScalarOp<(outs Scalar:$d), (ins ScalarSource:$a, ScalarSource:$b)>;
  def SLESS : ScalarOp<(outs FlagValue:$less), (ins ScalarSource:$a, ScalarSource:$b)>;
}
let Uses = [FLAG] in def SPICK : ScalarOp<(outs Scalar:$d), (ins ScalarSource:$a, ScalarSource:$b, FlagValue:$if)>;

def VMOV : VectorOp<(outs Vector:$d), (ins AnySource:$a)>;
def FIRST : VectorOp<(outs Scalar:$d), (ins Vector:$a)>;
def VADD : VectorOp<(outs Vector:$d), (ins AnySource:$a, AnySource:$b)>;
def VMUL : VectorOp<(outs Vector:$d), (ins AnySource:$a, AnySource:$b)>;
def VLESS : VectorOp<(outs Mask:$d), (ins AnySource:$a, AnySource:$b)>;
def VFADD : VectorOp<(outs Vector:$d), (ins Zero:$negate, AnySource:$a, AnySource:$b, Zero:$scale)>;
let Constraints = "$d = $c" in def VMAC : VectorOp<(outs Vector:$d), (ins Vector:$a, Vector:$b, Vector:$c)>;
def VSHIFT : VectorOp<(outs Vector:$d), (ins Vector:$a, Offset:$by)>;
let SubtargetPredicate = Wide in def VCOUNT : VectorOp<(outs Vector:$d), (ins Vector:$a)>;

let isTerminator = 1 in {
  def JUMP : ScalarOp<(outs), (ins unknown:$to)>;
  let Uses = [FLAG] in def JUMPIF : ScalarOp<(outs), (ins unknown:$to, FlagValue:$if)>;
}
let isCall = 1 in def CALL : ScalarOp<(outs), (ins variable_ops)>;

def : FromLiteral<Scalar, (SMOV $src)>;
def : FromLiteral<Vector, (VMOV $src)>;
def : FromVector<Scalar, (FIRST $src)>;
def : FromFlag<Mask, (SPICK -1, 0, $src)>;
def : FromMask<Flags, (SAND $src, LANES)>;

def Negated : ComplexPattern<untyped, 2> { let LooksAt = [fneg]; let OtherOutputs = 0; }

def : Pat<(i32 (add $a, $b)), (SADD $a, $b)>;
def : Pat<(i32 (add $a, $b)), (VADD $a, $b)>;
def : Pat<(i32 (mul $a, $b)), (VMUL $a, $b)>;
def : Pat<(i32 (bswap $a)), (SLOW $a)>;
def : Pat<(i32 (ctpop $a)), (VCOUNT $a)>;
def : Pat<(i32 (shl $a, (i32 imm:$by))), (VSHIFT $a, $by)>;
def : Pat<(f32 (fadd (Negated $a, $negate), $b)), (VFADD $negate, $a, $b, 0)>;
def : Pat<(f32 (fma $a, $b, $c)), (VMAC $a, $b, $c)>;
def : Pat<(setult i32:$a, i32:$b), (SLESS $a, $b)>;
def : Pat<(setult i32:$a, i32:$b), (VLESS $a, $b)>;
def : Pat<(i32 (select $if, $a, $b)), (SPICK $a, $b, $if)>;
def : Pat<(bitconvert $a), (COPY $a)>;
def : Pat<(v2i32 (build_vector $a, $b)), (Concat $a, $b)>;
def : Pat<(i32 (extractelt v2i32:$a, imm:$i)), (Slice $a, $i)>;
def : Pat<(br bb:$to), (JUMP $to)>;
def : Pat<(brcond $if, bb:$to), (JUMPIF $to, $if)>;
