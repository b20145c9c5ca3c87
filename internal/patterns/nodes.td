// The target-independent nodes, under the names that LLVM's patterns use, and the PatFrags over them.

// A node whose name in a pattern is its name in a dump.
class Node : SDNode<NAME>;

//===-- Leaves ------------------------------------------------------------===//

// Rules tell constants apart only by type, and see poison as undef.
def timm : SDNode<"Constant">;
def fpimm : SDNode<"Constant">;
def undef : Node;
def bb : SDNode<"BasicBlock">;
def frameindex : SDNode<"FrameIndex">;
def tframeindex : SDNode<"TargetFrameIndex">;
def globaladdr : SDNode<"GlobalAddress">;
def tglobaladdr : SDNode<"TargetGlobalAddress">;
def texternalsym : SDNode<"TargetExternalSymbol">;

class CondCode : SDNode<!tolower(NAME)>;
foreach code_ = ["OEQ", "OGT", "OGE", "OLT", "OLE", "ONE", "O", "UO", "UEQ", "UGT", "UGE", "ULT", "ULE", "UNE",
                 "EQ", "GT", "GE", "LT", "LE", "NE"] in {
  def SET#code_ : CondCode;
}

//===-- Nodes that package dag describes ----------------------------------===//

foreach name = [
  "add", "sub", "mul", "mulhu", "mulhs", "sdiv", "udiv", "srem", "urem", "and", "or", "xor", "shl", "srl", "sra",
  "rotl", "rotr", "fshl", "fshr", "smin", "smax", "umin", "umax", "abs", "abds", "abdu", "uaddsat", "saddsat",
  "usubsat", "ssubsat", "uaddo", "usubo", "uaddo_carry", "usubo_carry", "bswap", "bitreverse", "ctpop", "ctlz",
  "cttz", "ctlz_zero_undef", "cttz_zero_undef", "fadd", "fsub", "fmul", "fdiv", "frem", "fma", "fmad", "fneg", "fabs",
  "fsqrt", "fcanonicalize", "fcopysign", "fldexp", "fminnum", "fmaxnum", "fminnum_ieee", "fmaxnum_ieee", "fminimum",
  "fmaximum", "fminimumnum", "fmaximumnum", "fceil", "ffloor", "ftrunc", "frint", "fnearbyint", "fround",
  "froundeven", "fexp2", "flog2", "is_fpclass", "setcc", "select", "vselect", "fp_to_sint", "fp_to_uint",
  "sint_to_fp", "uint_to_fp", "build_pair", "scalar_to_vector", "vector_shuffle", "concat_vectors",
  "fexp", "flog", "fsin", "fcos", "ftanh", "frsqrt",
  "extract_subvector", "insert_subvector", "freeze", "br", "brcond", "callseq_start", "callseq_end"
] in def name : Node;

def umullohi : SDNode<"umul_lohi">;
def smullohi : SDNode<"smul_lohi">;
def zext : SDNode<"zero_extend">;
def sext : SDNode<"sign_extend">;
def anyext : SDNode<"any_extend">;
def trunc : SDNode<"truncate">;
def fpextend : SDNode<"fp_extend">;
def f16_to_fp : SDNode<"fp16_to_fp">;
def fp_to_f16 : SDNode<"fp_to_fp16">;
def bitconvert : SDNode<"bitcast">;
def build_vector : SDNode<"BUILD_VECTOR">;
def extractelt : SDNode<"extract_vector_elt">;
def vector_extract : SDNode<"extract_vector_elt">;
def insertelt : SDNode<"insert_vector_elt">;
def vector_insert : SDNode<"insert_vector_elt">;
def assertalign : SDNode<"AssertAlign">;
def lifetime_start : SDNode<"lifetime.start">;
def lifetime_end : SDNode<"lifetime.end">;
def atomic_fence : SDNode<"AtomicFence">;
def atomic_load : SDNode<"AtomicLoad">;
def atomic_store : SDNode<"AtomicStore">;
def atomic_swap : SDNode<"AtomicSwap">;
def atomic_cmp_swap : SDNode<"AtomicCmpSwap">;
def atomic_load_add : SDNode<"AtomicLoadAdd">;
def atomic_load_sub : SDNode<"AtomicLoadSub">;
def atomic_load_and : SDNode<"AtomicLoadAnd">;
def atomic_load_or : SDNode<"AtomicLoadOr">;
def atomic_load_xor : SDNode<"AtomicLoadXor">;
def atomic_load_nand : SDNode<"AtomicLoadNand">;
def atomic_load_min : SDNode<"AtomicLoadMin">;
def atomic_load_max : SDNode<"AtomicLoadMax">;
def atomic_load_umin : SDNode<"AtomicLoadUMin">;
def atomic_load_umax : SDNode<"AtomicLoadUMax">;
def atomic_load_uinc_wrap : SDNode<"AtomicLoadUIncWrap">;
def atomic_load_udec_wrap : SDNode<"AtomicLoadUDecWrap">;
def atomic_load_usub_cond : SDNode<"AtomicLoadUSubCond">;
def atomic_load_usub_sat : SDNode<"AtomicLoadUSubSat">;
def atomic_load_fadd : SDNode<"AtomicLoadFAdd">;
def atomic_load_fsub : SDNode<"AtomicLoadFSub">;
def atomic_load_fmin : SDNode<"AtomicLoadFMin">;
def atomic_load_fmax : SDNode<"AtomicLoadFMax">;

let EndsWithType = 1 in def sext_inreg : SDNode<"sign_extend_inreg">;
let HiddenOperands = 1 in {
  def assertzext : SDNode<"AssertZext">;
  def assertsext : SDNode<"AssertSext">;
  def assertnofpclass : SDNode<"AssertNoFPClass">;
  def fpround : SDNode<"fp_round">;
  def ld : SDNode<"load">;
  def st : SDNode<"store">;
}
let GivesCarryGlue = 1 in {
  def addc : Node;
  def subc : Node;
  let TakesCarryGlue = 1 in {
    def adde : Node;
    def sube : Node;
  }
}

//===-- Other nodes -------------------------------------------------------===//

def SDTFPConvert : SDTypeProfile<1, 1, [SDTCisFP<0>, SDTCisFP<1>]>;
def SDTFPToInt : SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisFP<1>]>;
def SDTIntToFP : SDTypeProfile<1, 1, [SDTCisFP<0>, SDTCisInt<1>]>;
def SDTFPWithInt : SDTypeProfile<1, 2, [SDTCisFP<0>, SDTCisSameAs<0, 1>, SDTCisInt<2>]>;
def SDTFPRound : SDTypeProfile<1, 2, [SDTCisFP<0>, SDTCisFP<1>, SDTCisInt<2>]>;
def SDTValue : SDTypeProfile<1, 0, []>;

def trap : SDNode<"trap", SDTNone, [SDNPHasChain]>;
def debugtrap : SDNode<"debugtrap", SDTNone, [SDNPHasChain]>;
def readcyclecounter : SDNode<"ReadCycleCounter", SDTValue, [SDNPHasChain, SDNPUniform]>;
def readsteadycounter : SDNode<"ReadSteadyCounter", SDTValue, [SDNPHasChain, SDNPUniform]>;
def prefetch : SDNode<"Prefetch", SDTypeProfile<0, 4, [SDTCisInt<0>]>, [SDNPHasChain, SDNPMemOperand]>;
def fptrunc_round : SDNode<"fptrunc_round", SDTFPRound>;
def bf16_to_fp : SDNode<"bf16_to_fp", SDTIntToFP>;

// Constrained floating point: strict_x is x with a chain, and any_x matches either.
multiclass Constrained<SDNode plain, SDTypeProfile profile, dag operands> {
  let HiddenOperands = plain.HiddenOperands in
  def strict_#NAME : SDNode<"strict_" # plain.Opcode, profile, [SDNPHasChain]>;
  def any_#NAME
      : PatFrags<operands, [!setdagop(operands, plain), !setdagop(operands, !cast<SDNode>("strict_" # NAME))]>;
}
defvar One = (ops node:$a);
defvar Two = (ops node:$a, node:$b);
defvar Three = (ops node:$a, node:$b, node:$c);
foreach op = [fadd, fsub, fmul] in defm ""#op : Constrained<op, SDTFPBinOp, Two>;
defm fma : Constrained<fma, SDTFPTernaryOp, Three>;
defm fldexp : Constrained<fldexp, SDTFPWithInt, Two>;
defm fpextend : Constrained<fpextend, SDTFPConvert, One>;
defm fpround : Constrained<fpround, SDTFPRound, One>;
defm f16_to_fp : Constrained<f16_to_fp, SDTIntToFP, One>;

//===-- Fragments ---------------------------------------------------------===//

def ptradd : PatFrag<Two, (add node:$a, node:$b)>;
def not : PatFrag<One, (xor node:$a, -1)>;
def ineg : PatFrag<One, (sub 0, node:$a)>;
foreach code_ = ["OEQ", "OGT", "OGE", "OLT", "OLE", "ONE", "O", "UO", "UEQ", "UGT", "UGE", "ULT", "ULE", "UNE",
                 "EQ", "GT", "GE", "LT", "LE", "NE"] in
  def "set" # !tolower(code_) : PatFrag<Two, (setcc node:$a, node:$b, !cast<CondCode>("SET" # code_))>;

class LoadFrag<SDPatternOperator base> : PatFrag<(ops node:$ptr), (base node:$ptr)>;
class StoreFrag<SDPatternOperator base> : PatFrag<(ops node:$value, node:$ptr), (base node:$value, node:$ptr)>;
def unindexedload : LoadFrag<ld>;
def unindexedstore : StoreFrag<st>;
let IsNonExtLoad = 1 in def load : LoadFrag<ld>;
let IsAnyExtLoad = 1 in def extload : LoadFrag<ld>;
let IsSignExtLoad = 1 in def sextload : LoadFrag<ld>;
let IsZeroExtLoad = 1 in def zextload : LoadFrag<ld>;
let IsNonTruncStore = 1 in def store : StoreFrag<st>;
let IsTruncStore = 1 in def truncstore : StoreFrag<st>;
foreach vt = [i8, i16, i32] in let MemoryVT = vt in {
  foreach base = [extload, sextload, zextload] in def base#vt : LoadFrag<base>;
  def truncstore#vt : StoreFrag<truncstore>;
}
