// LDS instructions.

// (addr, offset), which accepts any address that is aligned well enough for one access.
def DS1Addr1Offset : ComplexPattern<i32, 2, "", [], [], 0>;
// (addr, offset0, offset1) for two neighbouring accesses of half the size.
def DS64Bit4ByteAligned : ComplexPattern<i32, 3, "", [], [], 0>;
def DS128Bit8ByteAligned : ComplexPattern<i32, 3, "", [], [], 0>;
// (addr, offset) for an instruction that asks nothing of the address.
def PermuteAddress : ComplexPattern<i32, 2, "", [], [], 0>;
defvar DSAddress = (DS1Addr1Offset $addr, $offset);

// Before gfx9 M0 limits the addresses that an access may reach; all ones turns that off.
def LDSLimit : ImplicitOperand<M0> { let DefaultOps = (ops -1); }

class DS_Pseudo<dag outs_, dag ins_, list<dag> patterns = [], dag offsets = (ins LDSOffsetField:$offset),
    dag last = (ins)>
    : InstSI<outs_, !con((ins VGPR_32:$addr), ins_, offsets, (ins Zero:$gds), last)> {
  let Uses = [EXEC];
  let Pattern = patterns;
  let Predicates = [NotLDSRequiresM0Init];
  let Suffixes = ["_gfx9", "_t16"];
}
// An instruction in its two generations.
multiclass DS<dag outs_, dag ins_, list<dag> patterns, dag offsets = (ins LDSOffsetField:$offset)> {
  let Uses = [M0, EXEC], Predicates = [LDSRequiresM0Init] in
  def "" : DS_Pseudo<outs_, ins_, patterns, offsets, (ins LDSLimit:$limit)>;
  def _gfx9 : DS_Pseudo<outs_, ins_, patterns, offsets>;
}
class WhereInLDS<Access a> { Predicate Where = !if(!gt(a.Size, 64), isGFX7Plus, TruePredicate); }
defvar TwoOffsets = (ins Unsigned<8>:$offset0, Unsigned<8>:$offset1);

//===-- Loads -------------------------------------------------------------===//

class DSLoadSource<Access a> { list<dag> Patterns = [(a.Types (LoadIn<a.Op, local> DSAddress))]; }
let mayLoad = 1 in {
  let True16Predicate = UseRealTrue16Insts, AddedComplexity = 1 in
  foreach a = HalfLoads in let Operation = "DS_READ_" # a.DS # "_D16" in
    def DS_READ_#a.DS#_t16 : DS_Pseudo<(outs VGPR_16:$vdst), (ins), DSLoadSource<a>.Patterns>;
  foreach a = Loads in let SubtargetPredicate = WhereInLDS<a>.Where in
    defm DS_READ_#a.DS : DS<(outs a.Data:$vdst), (ins), DSLoadSource<a>.Patterns>;

  // Two accesses are not one atomic access, so these serve only plain loads.
  defm DS_READ2_B32 : DS<(outs VReg_64:$vdst), (ins),
      [(Any64 (load_local (DS64Bit4ByteAligned $addr, $offset0, $offset1)))], TwoOffsets>;
  defm DS_READ2_B64 : DS<(outs VReg_128:$vdst), (ins),
      [(Any128 (load_local (DS128Bit8ByteAligned $addr, $offset0, $offset1)))], TwoOffsets>;
  // The offsets of these count 64 elements.
  defm DS_READ2ST64_B32 : DS<(outs VReg_64:$vdst), (ins), [], TwoOffsets>;
  defm DS_READ2ST64_B64 : DS<(outs VReg_128:$vdst), (ins), [], TwoOffsets>;

  let Constraints = "$vdst = $vdst_in", SubtargetPredicate = D16PreservesUnusedBits, AddedComplexity = D16Priority in
  foreach a = HalfLoads in {
    defvar load_ = LoadIn<a.Op, local>;
    def DS_READ_#a.DS#_D16_HI
        : DS_Pseudo<(outs VGPR_32:$vdst), (ins), [(Packed16 (LoadD16Hi<load_> DSAddress, $vdst_in))],
        (ins LDSOffsetField:$offset), (ins VGPR_32:$vdst_in)>;
    def DS_READ_#a.DS#_D16 : DS_Pseudo<(outs VGPR_32:$vdst), (ins), [(Packed16 (LoadD16Lo<load_> DSAddress, $vdst_in))],
        (ins LDSOffsetField:$offset), (ins VGPR_32:$vdst_in)>;
  }
}

//===-- Stores ------------------------------------------------------------===//

class DSStoreSource<Access a> { list<dag> Patterns = [(StoreIn<a.Op, local> a.Types:$data0, DSAddress)]; }
let mayStore = 1 in {
  let True16Predicate = UseRealTrue16Insts, AddedComplexity = 1 in
  foreach a = HalfStores in
    def DS_WRITE_#a.DS#_t16 : DS_Pseudo<(outs), (ins VGPR_16:$data0), DSStoreSource<a>.Patterns>;
  foreach a = Stores in let SubtargetPredicate = WhereInLDS<a>.Where in
    defm DS_WRITE_#a.DS : DS<(outs), (ins a.Data:$data0), DSStoreSource<a>.Patterns>;
  foreach a = HighStores in def DS_WRITE_#a.DS : DS_Pseudo<(outs), (ins VGPR_32:$data0), DSStoreSource<a>.Patterns>;
  foreach stride = ["", "ST64"] in foreach size = [32, 64] in {
    defvar data = VRegOfSize<size>.Class;
    defm DS_WRITE2#stride#_B#size : DS<(outs), (ins data:$data0, data:$data1), [], TwoOffsets>;
  }
}
foreach generation = ["", "_gfx9"] in {
  def : GCNPat<(store_local Any64:$value, (DS64Bit4ByteAligned $addr, $offset0, $offset1)),
               (ByName !cast<Instruction>("DS_WRITE2_B32" # generation), (Lo32 $value):$data0, (Hi32 $value):$data1)>;
  def : GCNPat<(store_local Any128:$value, (DS128Bit8ByteAligned $addr, $offset0, $offset1)),
               (ByName !cast<Instruction>("DS_WRITE2_B64" # generation), (i64 (Slice $value, 0)):$data0,
                   (i64 (Slice $value, 1)):$data1)>;
}

//===-- Atomics -----------------------------------------------------------===//

// The instructions that gfx9 or later added have no form with M0, and some no suffix either.
multiclass DSAtomic<AtomicOp a, dag outs_> {
  defvar patterns = [(a.Types (AtomicIn<a.Op, local> DSAddress, $data0))];
  if !or(!eq(a.DS, "PK_ADD"), !eq(a, FADD_F64), !eq(a, CSUB_32), !eq(a, COND_SUB_32)) then
    def "" : DS_Pseudo<outs_, (ins a.Data:$data0), patterns>;
  else defm "" : DS<outs_, (ins a.Data:$data0), patterns>;
}
let mayLoad = 1, mayStore = 1 in {
  foreach a = AtomicOps in {
    if !ne(a.InLDS.Plain, FalsePredicate) then
      let SubtargetPredicate = a.InLDS.Plain, AddedComplexity = 1 in defm DS_#a.DS#_#a.DSType : DSAtomic<a, (outs)>;
    let SubtargetPredicate = a.InLDS.Returning in defm DS_#a.DS#_RTN_#a.DSType : DSAtomic<a, (outs a.Data:$vdst)>;
  }

  // gfx11 renamed the compare-and-swap, and swapped its two data operands.
  foreach c = CompareSwaps in foreach returning = ["", "RTN_"] in {
    defvar op = CompareSwapIn<atomic_cmp_swap, local>;
    defvar outs_ = !if(!empty(returning), (outs), (outs c.Data:$vdst));
    defvar data = (ins c.Data:$data0, c.Data:$data1);
    let SubtargetPredicate = isNotGFX11Plus, AddedComplexity = !empty(returning) in
    defm DS_CMPST_#returning#B#c.VT.Size : DS<outs_, data, [(c.VT (op DSAddress, $data0, $data1))]>;
    let SubtargetPredicate = isGFX11Plus, AddedComplexity = !empty(returning) in
    def DS_CMPSTORE_#returning#B#c.VT.Size#_gfx9 : DS_Pseudo<outs_, data, [(c.VT (op DSAddress, $data1, $data0))]>;
  }
}
