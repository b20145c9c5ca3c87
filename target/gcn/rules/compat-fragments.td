// LLVM's names for nodes, fragments, leaves, transforms and addressing modes. See compat.td.

//===-- Nodes and their profiles ------------------------------------------===//

def SDTIntShiftOp : SDTypeProfile<1, 2, [SDTCisInt<0>, SDTCisSameAs<0, 1>, SDTCisInt<2>]>;
def SDTIntExtendOp : SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisInt<1>, SDTCisOpSmallerThanOp<1, 0>]>;
def SDTIntTruncOp : SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisInt<1>, SDTCisOpSmallerThanOp<0, 1>]>;
def SDTLoad : SDTypeProfile<1, 1, [SDTCisPtrTy<1>]>;
def SDTStore : SDTypeProfile<0, 2, [SDTCisPtrTy<1>]>;
def SDTAtomic2 : SDTypeProfile<1, 2, [SDTCisSameAs<0, 2>, SDTCisPtrTy<1>]>;
defvar SDTIntBitCountUnaryOp = SDTIntUnaryOp;
defvar SDTFPToIntOp = SDTFPToInt;
defvar SDTIntToFPOp = SDTIntToFP;
defvar SDTFPExtendOp = SDTFPConvert;
defvar SDTFPExpOp = SDTFPWithInt;
defvar AMDGPUDTIntTernaryOp = SDTIntTernaryOp;

foreach name = ["ftan", "fexp10"] in def name : SDNode<name, SDTFPUnaryOp>;
foreach name = ["avgfloors", "avgflooru", "avgceils", "avgceilu"] in
    def name : SDNode<name, SDTIntBinOp, [SDNPCommutative]>;
foreach name = ["sshlsat", "ushlsat"] in def name : SDNode<name, SDTIntShiftOp>;

// Lowering turns these intrinsics into nodes, so a pattern on one matches the node. LLVM also knows
// each node as NAME_impl.
class Lowered<string intrinsic, SDNode node_> { string Intrinsic = intrinsic; SDNode Node = node_; }
foreach l = [Lowered<"rcp", AMDGPUrcp>, Lowered<"rsq", AMDGPUrsq>, Lowered<"fract", AMDGPUfract>, Lowered<"sin",
    AMDGPUsin>,
             Lowered<"cos", AMDGPUcos>, Lowered<"fmul_legacy", AMDGPUfmul_legacy>, Lowered<"fmed3", AMDGPUfmed3>,
             Lowered<"class", AMDGPUfp_class>, Lowered<"div_fixup", AMDGPUdiv_fixup>, Lowered<"cvt_pkrtz",
                 AMDGPUpkrtz_f16_f32>,
             Lowered<"ubfe", AMDGPUbfe_u32>, Lowered<"sbfe", AMDGPUbfe_i32>, Lowered<"perm", AMDGPUperm>,
             Lowered<"sffbh", AMDGPUffbh_i32>, Lowered<"mul_u24", AMDGPUmul_u24>, Lowered<"mul_i24",
                 AMDGPUmul_i24>] in {
  def l.Node#_impl : SDNode<l.Node.Opcode>;
  if !not(!exists<SDPatternOperator>("int_amdgcn_" # l.Intrinsic)) then def int_amdgcn_#l.Intrinsic
      : SDNode<l.Node.Opcode>;
}

//===-- Fragments of arithmetic -------------------------------------------===//

let IsVector = 1 in class DivergentTernaryFrag<SDPatternOperator op> : TernaryFrag<op>;
class getDivergentFrag<SDPatternOperator op> { PatFrag ret = DivergentBinFrag<op>; }
class ThreeOpFragSDAG<SDPatternOperator inner, SDPatternOperator outer> : Fused<inner, outer>;
class ThreeOpFrag<SDPatternOperator inner, SDPatternOperator outer> : Fused<inner, outer>;

foreach op = [fadd, fsub, fminnum_ieee, fmaxnum_ieee, fminimum, fmaximum, fminnum_like, fmaxnum_like, AMDGPUmul_u24,
    AMDGPUmul_i24] in
  def op#_oneuse : HasOneUseBinOp<op>;
def select_oneuse : HasOneUseTernaryOp<select>;
let NodeFlags = [contract] in foreach op = [fadd, fsub, fmul] in def op#_contract : BinaryFrag<op>;
let NodeFlags = [disjoint] in def or_disjoint : BinaryFrag<or>;
let NodeFlags = [nneg] in def zext_nneg : UnaryFrag<zext>;
let NodeFlags = [nnan] in foreach op = [fminnum_like, fmaxnum_like] in def op#_nnan : BinaryFrag<op>;
foreach op = [AMDGPUlog, AMDGPUexp] in def op#f16 : Either<op, !if(!eq(op, AMDGPUlog), flog2, fexp2)>;
def xor_like : PatFrags<Two, [(xor $a, $b), (or_disjoint $a, $b)]>;
def sext_like : PatFrags<One, [(sext $a), (zext_nneg $a)]>;
def zanyext : UnaryFrag<zext_or_anyext>;
def any_fmad : TernaryFrag<fmad_like>;
def any_amdgcn_sqrt : Either<fsqrt, int_amdgcn_sqrt>;
class is_canonicalized<SDPatternOperator op> : PatFrag<Two, (op canonical:$a, canonical:$b)>;
def xnor : PatFrag<Two, (not (xor $a, $b))>;
def imad : PatFrag<Three, (add (mul $a, $b), $c)>;
def add_ctpop : PatFrag<Two, (add (ctpop $a), $b)>;
foreach amount = 1...4 in def shl#amount#_add : PatFrag<Two, (add (shl_oneuse $a, (i32 amount)), $b)>;
def srl_16 : PatFrag<One, (srl_oneuse $a, (i32 16))>;
def hi_i16_elt : PatFrag<One, (i16 (trunc (i32 (srl_16 $a))))>;

// A shift whose amount may be masked as the hardware masks it, and the same with the amount first.
multiclass ShiftNames<SDNode op, string reversed> {
  def reversed#_rev#NAME : Swapped<op>;
  foreach width = [16, 32, 64] in {
    defvar masked = Shifted<op, !cast<ComplexPattern>("ShiftAmount" # width)>;
    def c#reversed#_rev_#width#NAME : BinaryFrag<masked>;
    def c#op#_#width#NAME : Swapped<masked>;
  }
}
defm "" : ShiftNames<shl, "lshl">;
defm "" : ShiftNames<srl, "lshr">;
defm "" : ShiftNames<sra, "ashr">;

// A condition, and the codes that it stands for.
class Conditions<list<CondCode> codes> : PatFrags<(ops), !foreach(code_, codes, (code_))>;
foreach name = ["EQ", "NE", "GT", "GE", "LT", "LE"] in {
  defvar plain = !cast<CondCode>("SET" # name);
  defvar unordered = !cast<CondCode>("SETU" # name);
  def COND_O#name : Conditions<[!cast<CondCode>("SETO" # name), plain]>;
  def COND_U#name : Conditions<[unordered]>;
  if !or(!eq(name, "EQ"), !eq(name, "NE")) then def COND_#name : Conditions<[plain, unordered]>;
  else def COND_S#name : Conditions<[plain]>;
}
def COND_O : Conditions<[SETO]>;
def COND_UO : Conditions<[SETUO]>;
def COND_UNE_NE : Conditions<[SETUNE, SETNE]>;
def COND_NULL : Conditions<[]>;

//===-- Leaves and transforms ---------------------------------------------===//

foreach type = ["i1", "i8", "i16", "i32", "i64"] in foreach kind = ["imm", "timm"] in
    def as_#type#kind : Transform<any>;
foreach type = ["i16", "i32", "i64"] in def bitcast_fpimm_to_#type : OutPatFrag<One, (COPY $a)>;
def frameindex_to_targetframeindex : OutPatFrag<One, (COPY $a)>;

foreach name = ["FP_ZERO", "FP_HALF", "FP_ONE"] in def name : PatLeaf<(fpimm), GoHook>;
foreach name = ["immAllOnesV", "immAllZerosV"] in def name : PatLeaf<(srcvalue), GoHook>;
def vnot : PatFrag<One, (xor $a, immAllOnesV)>;
def inlineConstant : PatLeaf<(imm), GoHook>;
foreach vt = [i16, i32, i64] in def InlineImm#vt.Size : PatLeaf<(vt inlineConstant)>;
foreach vt = [f16, f32, f64] in def InlineImmFP#vt.Size : PatLeaf<(vt inlineConstant)>;
foreach vt = [i16, i32] in def NegSubInlineIntConst#vt.Size : PatLeaf<(vt negatedInline), [{}], NegateImm>;
def IMMZeroBasedBitfieldMask : PatLeaf<(lowMask)>;
def SIMM16bit : TImmLeaf<i32, GoHook, as_i16timm>;
def ShiftAmt32Imm : ImmLeaf<i32, GoHook>;
def i64imm_32bit : ImmLeaf<i64, GoHook>;

//===-- ComplexPatterns ---------------------------------------------------===//

// These have LLVM's outputs, and its weight of three for each.
class Borrowed<string lender, int outputs> : ComplexPattern<untyped, outputs, "Select" # lender>;
def AnyValue : ComplexPattern<untyped, 1>;
def VOP3NoMods : Borrowed<"VOP3NoMods", 1>;
foreach name = ["VOP3Mods", "VOP3BMods", "VOP3ModsNonCanonicalizing", "VOP3PMods", "VOP3PModsDOT", "VOP3PMadMixMods",
    "VOP3PMadMixModsExt"] in
  def name : Borrowed<name, 2>;
def VOP3Mods0 : Borrowed<"VOP3Mods", 4>;
def VOP3BMods0 : Borrowed<"VOP3BMods", 4>;
def VOP3OMods : Borrowed<"AnyValue", 3>;
def VOP3OpSel : Borrowed<"AnyValue", 2>;
def VOP3OpSelMods : Borrowed<"VOP3Mods", 2>;
def VOP3PModsNeg : Borrowed<"SignednessMods", 1>;
def WMMAOpSelVOP3PMods : Borrowed<"HalfSelectMods", 1>;
def WMMAModsF16Neg : Borrowed<"WMMAModsNeg", 2>;
foreach type = ["F16", "F32"] in def WMMAMods#type#NegAbs : Borrowed<"WMMAModsNegAbs", 2>;

// These end with a cache policy, which a pattern may leave out.
class WithPolicy<ComplexPattern base, int policy = 0>
    : ComplexPattern<base.Ty, !add(base.NumOperands, 1), "Select" # !cast<string>(base), [], [], base.Complexity> {
  let ExtraOutput = policy;
}
def GlobalSAddrGLC : WithPolicy<GlobalSAddr, 1>;
foreach base = [GlobalSAddr, ScratchSVAddr, SMRDSgpr, SMRDSgprImm] in def !cast<string>(base) : WithPolicy<base>;

//===-- Fragments of memory -----------------------------------------------===//

class AddressSpaceList<list<int> numbers> { list<int> AddrSpaces = numbers; }
class Aligned<int bytes> { int MinAlignment = bytes; }
class StoreHi16<SDPatternOperator op, ValueType vt = untyped> : PatFrag<Two, (op (srl $a, (i32 16)), $b)>;

// LLVM fuses a load with the other half of a register only where the load keeps that half. The
// weights make up for the priority of the built-in rules.
def keeps_other_half : PatFrag<Two, (build_vector $a, $b), GoHook>;
def OtherHighHalf : ComplexPattern<untyped, 1, "SelectHighHalfOf", [], [], !sub(D16Priority, 1)>;
def OtherLowHalf : ComplexPattern<untyped, 1, "SelectLowHalfOf", [], [], !sub(D16Priority, 1)>;
// In LLVM's own tree, this takes the place of the fragment of its name, whose node LLVM makes of these.
class StandIn;
multiclass HalfLoadNames<SDPatternOperator base, Space space> {
  def _d16_lo_#space : StandIn, PatFrag<Two, (keeps_other_half (Loaded16<LoadIn<base, space>> $a), (OtherHighHalf $b))>;
  def _d16_hi_#space : StandIn, PatFrag<Two, (keeps_other_half (OtherLowHalf $b), (Loaded16<LoadIn<base, space>> $a))>;
}

let IsNonExtLoad = 1 in def atomic_load_nonext : LoadFrag<atomic_load>;
let IsAnyExtLoad = 1 in def atomic_load_aext : LoadFrag<atomic_load>;
let IsSignExtLoad = 1 in def atomic_load_sext : LoadFrag<atomic_load>;
let IsZeroExtLoad = 1 in def atomic_load_zext : LoadFrag<atomic_load>;

foreach space = [flat, global, constant, local, private] in {
  def LoadAddress_#space : AddressSpaceList<space.Numbers>;
  def StoreAddress_#space : AddressSpaceList<space.Numbers>;
  def truncstore_#space : StoreIn<truncstore, space>;
  def store_hi16_#space : StoreIn<StoreHi16<truncstorei16>, space>;
  foreach base = [truncstorei8, truncstorei16] in def base#_hi16_#space : StoreIn<StoreHi16<base>, space>;
  defm load : HalfLoadNames<load_unsigned_i16, space>;
  defm az_extloadi8 : HalfLoadNames<load_unsigned_i8, space>;
  defm sextloadi8 : HalfLoadNames<load_signed_i8, space>;
}
foreach space = [flat, global, local] in {
  foreach vt = [i16, i32, i64] in let MemoryVT = vt in
      def atomic_load_nonext_#vt.Size#_#space : LoadIn<atomic_load_nonext, space>;
  foreach vt = [i8, i16] in let MemoryVT = vt in
    foreach base = [atomic_load_aext, atomic_load_sext, atomic_load_zext] in
        def base#_#vt.Size#_#space : LoadIn<base, space>;
  foreach vt = [i8, i16, i32, i64] in let MemoryVT = vt in
      def atomic_store_#vt.Size#_#space : StoreIn<atomic_store, space>;
  foreach unused = [0, 1] in let HasNoUse = unused in {
    defvar infix = "_" # !cast<string>(space) # !if(unused, "_noret_", "_");
    foreach vt = [v2f16, v2bf16] in let MemoryVT = vt in
        def atomic_load_fadd#infix#vt : AtomicIn<atomic_load_fadd, space>;
    foreach vt = [i32, i64] in let MemoryVT = vt in {
      def atomic_cmp_swap#infix#vt : CompareSwapIn<atomic_cmp_swap, space>;
      def AMDGPUatomic_cmp_swap#infix#vt : AtomicIn<AMDGPUatomic_cmp_swap, space>;
    }
  }
}
foreach vt = [i32, i64] in let MemoryVT = vt in
  foreach op = [atomic_swap, atomic_load_add, atomic_load_sub, atomic_load_and, atomic_load_or, atomic_load_xor,
                atomic_load_min, atomic_load_max, atomic_load_umin, atomic_load_umax] in
    def op#_#vt : BinaryFrag<op>;

foreach op = !instances<SDNode>("^SIbuffer_atomic_") in {
  defvar count = op.TypeProfile.NumOperands;
  defvar operands = !dag(ops, !listsplat(node, count), !foreach(i, !range(count), "operand" # i));
  let HasNoUse = 1 in def op#_noret : PatFrag<operands, !setdagop(operands, op)>;
}

// The instructions that need M0 set it themselves, so the _m0 forms are the plain ones.
foreach bytes = [8, 16] in foreach suffix = ["", "_m0"] in let MinAlignment = bytes in {
  def load_align#bytes#_local#suffix : LoadFrag<load_local>;
  def store_align#bytes#_local#suffix : StoreFrag<store_local>;
}
foreach base = [load, extloadi8, extloadi16, zextloadi8, zextloadi16, sextloadi8, sextloadi16] in
    def base#_local_m0 : LoadIn<base, local>;
foreach base = [store, truncstorei8, truncstorei16] in def base#_local_m0 : StoreIn<base, local>;
