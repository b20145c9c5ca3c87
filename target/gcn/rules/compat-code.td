// LLVM's names for the fragments and transforms that it writes in C++. See compat.td.
//
// In LLVM's own tree, such a record is bound to ours of the same name. A PatFrag may instead be bound
// to a test of one operand that is named after it, or after one of its classes, with _test.
//
// LLVM's C++ also checks some things that our rules state as predicates. A test named after a
// ComplexPattern, and a predicate named after one or after an instruction with _when, put those back.

class Testing<list<SDPatternOperator> like> : PatFrag<One, (untyped $a)> { let TestsOf = like; }
class TestedInGo : PatFrag<One, (untyped $a), GoHook>;

// LLVM lowers some nodes, or selects them in C++, before it tries a pattern. A test named after a node
// is made at the root of each of its patterns, and leaves those to the built-in rules.
foreach name = ["build_vector", "fmad", "ld"] in def name#_test : TestedInGo;
let HasUse = 1 in def int_amdgcn_live_mask_test : Testing<[]>;

//===-- Constants ---------------------------------------------------------===//

def immzero : PatLeaf<(imm), GoHook>;
def fpimmzero : PatLeaf<(FP_ZERO)>;
def fpimmzero_test : Testing<[FP_ZERO]>;
class VGPRImm<dag constant> : PatLeaf<constant>;
foreach space = [0, 1, 4] in def p#space : ValueType<64, "i64">;
foreach space = [2, 3, 5, 6] in def p#space : ValueType<32, "i32">;
def immone : PatLeaf<(imm), GoHook>;
def i32imm_zero : PatLeaf<(i32 immzero)>;
def i32imm_one : PatLeaf<(i32 immone)>;
def NegSubInlineConst32 : PatLeaf<(i32 negatedInline), [{}], NegateImm>;
def IsPow2Plus1 : ImmLeaf<i32, GoHook>;
// These two take the numbers from 0 to 3.
def SupportedRoundMode : TImmLeaf<i32, GoHook>;
def MFMALdScaleModifierOp : TImmLeaf<i32, GoHook>;
def FPPow2ToExponentXForm : Transform;
foreach sign = ["pos", "neg"] in def fpimm_#sign#_pow2_prefer_ldexp_f64 : FPImmLeaf<f64, GoHook, FPPow2ToExponentXForm>;

def i32imm_zero_test : Testing<[immzero]>;
def i32imm_one_test : Testing<[immone]>;
foreach name = ["NegSubInlineConst32", "NegSubInlineIntConst16", "NegSubInlineIntConst32"] in
  def name#_test : Testing<[negatedInline]>;
foreach name = ["16", "32", "64", "FP16", "FP32", "FP64"] in def InlineImm#name#_test : Testing<[inlineConstant]>;
def IMMZeroBasedBitfieldMask_test : Testing<[lowMask]>;

//===-- Arithmetic --------------------------------------------------------===//

foreach width = [16, 32, 64] in def csh_mask_#width : PatFrag<One, (and $a, imm), GoHook>;
def shl_0_to_4 : PatFrag<Two, (shl $a, $b), GoHook>;
def uint5Bits : PatLeaf<(i32 srcvalue), GoHook>;
def BFIImm32 : PatFrag<Three, (i32 (or (and $b, $a), (and $c, imm))), GoHook> { let IsVector = 1; }
let IsVector = 1 in def ThreeOpFragSDAG_test : Testing<[]> { bit FitsConstantBus = 1; }

let IsScalar = 1 in {
  class UniformSextInreg<ValueType from> : PatFrag<One, (sext_inreg $a, from)>;
  def UniformSelect : PatFrag<Two, (select SCC, $a, $b)>;
}
let IsVector = 1 in class DivergentSextInreg<ValueType from> : PatFrag<One, (sext_inreg $a, from)>;

def bf16_fpround : UnaryFrag<fpround>;
def is_canonicalized : PatLeaf<(canonical)>;
def is_canonicalized_test : Testing<[canonical]>;
class is_canonicalized_1<SDPatternOperator op> : PatFrag<One, (op canonical:$a)>;
class is_canonicalized_2<SDPatternOperator op> : PatFrag<Two, (op canonical:$a, canonical:$b)>;
def is_canonicalized_1_test : TestedInGo;
def is_canonicalized_2_test : TestedInGo;
// LLVM can also prove that there is no NaN. The flag is the part of that which a DAG shows.
let NodeFlags = [nnan] in def NeverNaNPats_test : Testing<[]>;

def VINTERPMods : Borrowed<"VOP3BMods", 2>;
def VINTERPModsHi : ComplexPattern<untyped, 2>;

def AgprMAIFrag_test : Testing<[besideAGPRs]>;
def VgprMAIFrag_test : TestedInGo;

// LLVM selects a constant index in C++, and moves the lane to M0 afterwards where that is needed.
def MOVRELOffset_test : TestedInGo;
def V_WRITELANE_B32_when : AllOf<[isGFX10Plus], isGFX10Plus.Needs>;

//===-- Memory ------------------------------------------------------------===//

def MUBUFAddr64_when : AllOf<[UsesAddr64], UsesAddr64.Needs>;
def MUBUFOffset_when : AllOf<[NotUsesFlatForGlobal], NotUsesFlatForGlobal.Needs>;

foreach name = ["MUBUFAddr64", "SMRDImm"] in def name#_test : TestedInGo;
def SMRDLoadPat_test : Testing<[smrd_load]>;
def aligned_smrd_load : LoadFrag<smrd_load> { let PredicateCode = GoHook; }
def smrd_prefetch_test : TestedInGo;
def SIsbuffer_prefetch : SDNode<SIsbuffer_prefetch_data.Opcode>;

def alignedBelowWord : TestedInGo;
foreach suffix = ["", "_m0"] in {
  def load_align_less_than_4_local#suffix : PatFrag<One, (alignedBelowWord (load_local $a))>;
  def store_align_less_than_4_local#suffix : PatFrag<Two, (alignedBelowWord (store_local $a, $b))>;
  foreach access = ["load", "store"] in def access#_align_less_than_4_local#suffix#_test : Testing<[alignedBelowWord]>;
}

//===-- Transforms --------------------------------------------------------===//

class SameTransform<SDNodeXForm ours> : OutPatFrag<One, (ours $a)>;
def IMMPopCount : SameTransform<PopCount>;
def as_hw_round_mode : SameTransform<HardwareRounding>;
def IMMBitSelConst : Transform;
def Log2_32 : Transform; // of one less than the constant
def extract_cpol_set_glc : SameTransform<set_glc>;

// These turn the bits of an intrinsic's selector into bits of source modifiers.
class FromBit<int index, int bits_> : OutPatFrag<One, (BitsIf (ShiftRight $a, index), bits_)>;
def SrcSelToOpSelXForm : FromBit<0, SRCMODS.OP_SEL_0>;
def opsel_i1timm : FromBit<0, SRCMODS.OP_SEL_0>;
def DstSelToOpSelXForm : FromBit<0, SRCMODS.DST_OP_SEL>;
def DstSelToOpSel3XForm : FromBit<1, SRCMODS.DST_OP_SEL>;
def SrcAndDstSelToOpSelXForm_0_0 : FromBit<1, SRCMODS.OP_SEL_0>;
def SrcAndDstSelToOpSelXForm_0_1 : Transform;
foreach name = ["1_0", "1_1", "2_0"] in def SrcAndDstSelToOpSelXForm_#name : FromBit<0, SRCMODS.OP_SEL_0>;
def MFMALdScaleXForm : Transform;

class getHwRegImm<int register, int offset = 0, int size = 32> {
  int ret = !and(!or(register, !shl(offset, 6), !shl(!sub(size, 1), 11)), 0xffff);
}
