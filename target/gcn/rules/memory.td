// What the memory families share: address spaces, the kinds of access, and the atomic operations.

class Space<list<int> numbers> { list<int> Numbers = numbers; }
def flat : Space<[0, 1, 4]>; // a flat instruction reaches global memory too
def global : Space<[1, 4]>;
def constant : Space<[4, 6]>;
def local : Space<[3]>;
def private : Space<[5]>;

class LoadIn<SDPatternOperator base, Space space> : LoadFrag<base> { let AddressSpaces = space.Numbers; }
class StoreIn<SDPatternOperator base, Space space> : StoreFrag<base> { let AddressSpaces = space.Numbers; }
class AtomicIn<SDPatternOperator base, Space space> : BinaryFrag<base> {
  let AddressSpaces = space.Numbers;
  let IsNonExtLoad = 1;
}
class CompareSwapIn<SDPatternOperator base, Space space> : TernaryFrag<base> {
  let AddressSpaces = space.Numbers;
  let IsNonExtLoad = 1;
}

//===-- Loads and stores --------------------------------------------------===//

// An atomic load or store is the same instruction as a plain one; llc adds its cache controls.
class AnyLoad : PatFrags<(ops node:$ptr), [(ld $ptr), (atomic_load $ptr)]>;
class AnyStore : PatFrags<(ops node:$value, node:$ptr), [(st $value, $ptr), (atomic_store $value, $ptr)]>;
let IsNonExtLoad = 1 in def load_whole : AnyLoad;
let IsNonTruncStore = 1 in def store_whole : AnyStore;
foreach vt = [i8, i16] in let MemoryVT = vt in {
  let IsNonExtLoad = 1, IsAnyExtLoad = 1, IsZeroExtLoad = 1 in def load_unsigned_#vt : AnyLoad;
  let IsSignExtLoad = 1 in def load_signed_#vt : AnyLoad;
  let IsAnyExtLoad = 1, IsZeroExtLoad = 1 in def az_extload#vt : LoadFrag<ld>;
  def store_low_#vt : AnyStore;
  def store_high_#vt : PatFrags<(ops node:$value, node:$ptr),
      [(st (i32 (srl $value, (i32 16))), $ptr), (st (i16 (trunc (i32 (srl $value, (i32 16))))), $ptr)]>;
}

// A kind of access: the end of its opcode in vector memory and in LDS, and the values that it moves.
class Access<string vmem, string ds, SDPatternOperator op, TypeSet types, int size = 32> {
  string VMem = vmem;
  string DS = ds;
  SDPatternOperator Op = op;
  TypeSet Types = types;
  RegisterClass Data = !if(!eq(size, 16), VGPR_16, VRegOfSize<size>.Class);
  int Size = size;
}
def Narrow : TypeSet<[i16, f16, bf16, i32]>;
class WholeAccesses<SDPatternOperator op> {
  list<Access> All = [Access<"DWORD", "B32", op, Any32>, Access<"DWORDX2", "B64", op, Any64, 64>,
                      Access<"DWORDX3", "B96", op, Any96, 96>, Access<"DWORDX4", "B128", op, Any128, 128>];
}
defvar Loads = !listconcat([
    Access<"UBYTE", "U8", load_unsigned_i8, Int16Or32>, Access<"SBYTE", "I8", load_signed_i8, Int16Or32>,
    Access<"USHORT", "U16", load_unsigned_i16, Narrow>, Access<"SSHORT", "I16", load_signed_i16, TypeSet<[i32]>>],
    WholeAccesses<load_whole>.All);
defvar Stores = !listconcat([Access<"BYTE", "B8", store_low_i8, Int16Or32>,
    Access<"SHORT", "B16", store_low_i16, Narrow>],
    WholeAccesses<store_whole>.All);

// Accesses of half a register, from gfx9. A load keeps the other half, so that is a tied input.
defvar HalfLoads = [Access<"UBYTE_D16", "U8", load_unsigned_i8, TypeSet<[i16]>, 16>,
    Access<"SBYTE_D16", "I8", load_signed_i8, TypeSet<[i16]>, 16>,
                    Access<"SHORT_D16", "U16", load_unsigned_i16, Any16, 16>];
defvar HalfStores = [Access<"BYTE", "B8", store_low_i8, TypeSet<[i16]>, 16>,
    Access<"SHORT", "B16", store_low_i16, Any16, 16>];
defvar HighStores = [Access<"BYTE_D16_HI", "B8_D16_HI", store_high_i8, TypeSet<[i32]>>,
    Access<"SHORT_D16_HI", "B16_D16_HI", store_high_i16, TypeSet<[i32]>>];

// A packed value of which one half is loaded. The other operand is the word that has the other half.
class Loaded16<SDPatternOperator load_> : PatFrags<One, [(Any16 (load_ $a)), (bitconvert (i16 (load_ $a)))]>;
class LoadD16Lo<SDPatternOperator load_> : PatFrag<Two, (build_vector (Loaded16<load_> $a), (HighHalfOf $b))>;
class LoadD16Hi<SDPatternOperator load_> : PatFrag<Two, (build_vector (LowHalfOf $b), (Loaded16<load_> $a))>;
// Fusing a load beats every other way to build a packed value, apart from needing no instruction.
defvar D16Priority = 10;

//===-- Atomics -----------------------------------------------------------===//

def AMDGPUatomic_cmp_swap
    : AMDGPUNode<"ATOMIC_CMP_SWAP", Profile<[any], [any, any]>, [SDNPHasChain, SDNPMemOperand, SDNPDivergent]>;

// An operation, with the conditions under which a family has it with a result and without.
class Support<Predicate returning, Predicate plain = returning> {
  Predicate Returning = returning;
  Predicate Plain = plain;
}
def Everywhere : Support<TruePredicate>;
def Nowhere : Support<FalsePredicate>;
class OnlyReturning<Predicate where> : Support<where, FalsePredicate>;

class AtomicOp<SDNode op, string buffer, TypeSet types, string vmem, string ds, string dsType> {
  SDNode Op = op;
  string BufferNode = buffer;
  TypeSet Types = types;
  RegisterClass Data = VRegOfSize<types.RegTypes[0].Size>.Class;
  string VMem = vmem;
  string FlatName = vmem;
  string DS = ds;
  string DSType = dsType;
  Support InFlat = Everywhere;
  Support InGlobal = Everywhere;
  Support InBuffer = InGlobal;
  Support InLDS = Everywhere;
  list<string> NoBufferForms = []; // the encodings and modes in which no processor has it
}
multiclass IntAtomic<SDNode op, string ds, string sign = "U"> {
  def _32 : AtomicOp<op, NAME, TypeSet<[i32]>, NAME, ds, sign # "32">;
  def _64 : AtomicOp<op, NAME, TypeSet<[i64]>, NAME # "_X2", ds, sign # "64">;
}
defm ADD : IntAtomic<atomic_load_add, "ADD">;
defm SUB : IntAtomic<atomic_load_sub, "SUB">;
defm SMIN : IntAtomic<atomic_load_min, "MIN", "I">;
defm SMAX : IntAtomic<atomic_load_max, "MAX", "I">;
defm UMIN : IntAtomic<atomic_load_umin, "MIN">;
defm UMAX : IntAtomic<atomic_load_umax, "MAX">;
defm AND : IntAtomic<atomic_load_and, "AND", "B">;
defm OR : IntAtomic<atomic_load_or, "OR", "B">;
defm XOR : IntAtomic<atomic_load_xor, "XOR", "B">;
defm INC : IntAtomic<atomic_load_uinc_wrap, "INC">;
defm DEC : IntAtomic<atomic_load_udec_wrap, "DEC">;
let InLDS = OnlyReturning<TruePredicate> in {
  def SWAP_32 : AtomicOp<atomic_swap, "SWAP", Any32, "SWAP", "WRXCHG", "B32">;
  def SWAP_64 : AtomicOp<atomic_swap, "SWAP", Any64, "SWAP_X2", "WRXCHG", "B64">;
}
// The conditional subtractions work only in their returning form.
def CSUB_32 : AtomicOp<atomic_load_usub_sat, "CSUB", TypeSet<[i32]>, "CSUB", "SUB_CLAMP", "U32"> {
  let FlatName = "CSUB_U32"; let InFlat = OnlyReturning<isGFX12Plus>; let InGlobal =
      OnlyReturning<HasGFX10_BEncoding>; let InLDS = InFlat;
  let NoBufferForms = ["ADDR64"];
}
def COND_SUB_32 : AtomicOp<atomic_load_usub_cond, "COND_SUB_U32", TypeSet<[i32]>, "COND_SUB_U32", "COND_SUB", "U32"> {
  let InFlat = OnlyReturning<isGFX12Plus>; let InGlobal = InFlat; let InLDS = InFlat; let NoBufferForms = ["MUBUF"];
}

class FloatAtomic<SDNode op, ValueType vt, string vmem, string ds, Support flat_, Support global_, Support lds>
    : AtomicOp<op, !toupper(!subst("atomic_load_", "", !cast<string>(op))), TypeSet<[vt]>, vmem, ds,
        !toupper(!subst("v2", "", vt.Spelling))> {
  let InFlat = flat_; let InGlobal = global_; let InLDS = lds;
  let NoBufferForms = !listconcat(!if(!match(ds, "ADD"), ["ADDR64"], []), !if(!eq(vt, f64), ["VBUFFER"], []));
}
// gfx908 has float adds only without a result.
def FADD_F32 : FloatAtomic<atomic_load_fadd, f32, "ADD_F32", "ADD",
    Support<HasFlatAtomicFaddF32Inst>, Support<HasAtomicFaddRtnInsts, HasAtomicFaddNoRtnInsts>, Support<isGFX8Plus>>;
def FADD_F64 : FloatAtomic<atomic_load_fadd, f64, "ADD_F64", "ADD",
    Support<HasFlatBufferGlobalAtomicFaddF64Inst>, Support<HasFlatBufferGlobalAtomicFaddF64Inst>,
        Support<isGFX90APlus>>;
def FADD_V2F16 : FloatAtomic<atomic_load_fadd, v2f16, "PK_ADD_F16", "PK_ADD", Support<HasAtomicFlatPkAdd16Insts>,
    Support<HasAtomicBufferGlobalPkAddF16Insts, HasAtomicBufferGlobalPkAddF16NoRtnInsts>,
        Support<HasAtomicDsPkAdd16Insts>>;
def FADD_V2BF16 : FloatAtomic<atomic_load_fadd, v2bf16, "PK_ADD_BF16", "PK_ADD", Support<HasAtomicFlatPkAdd16Insts>,
    Support<HasAtomicGlobalPkAddBF16Inst>, Support<HasAtomicDsPkAdd16Insts>> {
  let InBuffer = Support<HasAtomicBufferPkAddBF16Inst>;
}
foreach name = ["MIN", "MAX"] in {
  defvar op = !cast<SDNode>("atomic_load_f" # !tolower(name));
  def F#name#_F32 : FloatAtomic<op, f32, "F" # name, name, Support<HasAtomicFMinFMaxF32FlatInsts>,
      Support<HasAtomicFMinFMaxF32GlobalInsts>, Everywhere>;
  def F#name#_F64 : FloatAtomic<op, f64, name # "_F64", name, Support<HasAtomicFMinFMaxF64FlatInsts>,
      Support<HasAtomicFMinFMaxF64GlobalInsts>, Everywhere>;
}
defvar AtomicOps = !instances<AtomicOp>();

// A compare-and-swap takes the new value and the expected one as a pair.
class CompareSwap<ValueType vt, ValueType pair, string suffix> {
  ValueType VT = vt;
  ValueType Pair = pair;
  string VMem = "CMPSWAP" # suffix;
  RegisterClass Data = VRegOfSize<vt.Size>.Class;
  RegisterClass PairData = VRegOfSize<pair.Size>.Class;
}
defvar CompareSwaps = [CompareSwap<i32, v2i32, "">, CompareSwap<i64, v2i64, "_X2">];

// The cache-policy bit that makes an atomic return the old value.
def ReturnOld : OperandWithDefaultOps<i32, (ops 1)>;

let hasSideEffects = 1 in def ATOMIC_FENCE : InstSI<(outs), (ins i32imm:$ordering, i32imm:$scope)> {
  let Pattern = [(atomic_fence timm:$ordering, timm:$scope)];
}

//===-- LLVM's names, for users' rules ------------------------------------===//

foreach space = [flat, global, constant, local, private] in {
  foreach base = [load, extloadi8, extloadi16, zextloadi8, zextloadi16, sextloadi8, sextloadi16, az_extloadi8,
      az_extloadi16] in
    def base#_#space : LoadIn<base, space>;
  foreach base = [store, truncstorei8, truncstorei16] in def base#_#space : StoreIn<base, space>;
}
foreach space = [flat, global, local] in
  foreach op = !listconcat([atomic_swap], !instances<SDNode>("^atomic_load_")) in
    foreach vt = !if(!match(!cast<string>(op), "_f"), [f32, f64], [i32, i64]) in let MemoryVT = vt in {
      def op#_#space#_#vt : AtomicIn<op, space>;
      let HasNoUse = 1 in def op#_#space#_noret_#vt : AtomicIn<op, space>;
    }
