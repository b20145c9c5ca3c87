// Flat, global and scratch instructions: one encoding, in three segments.

// (vaddr, offset), which accepts any address.
def FlatOffset : ComplexPattern<i64, 2, "", [], [], 0>;
def GlobalOffset : ComplexPattern<i64, 2, "", [], [], 1>;
def ScratchOffset : ComplexPattern<i32, 2, "", [], [], 0>;
// A uniform base and a 32-bit offset for each lane: (saddr, vaddr, offset).
def GlobalSAddr : ComplexPattern<i64, 3, "", [], [], 2>;
def ScratchSAddr : ComplexPattern<i32, 2, "", [], [], 1>;  // (saddr, offset)
def ScratchSVAddr : ComplexPattern<i32, 3, "", [], [], 2>; // (vaddr, saddr, offset)

// One way to address a segment. Loads and stores order the address operands differently.
class FlatForm<string prefix, string suffix, Space space, Predicate where, dag address, dag loadIns, dag before,
    dag after = (ins)> {
  string Prefix = prefix;
  string Suffix = suffix;
  Space In = space;
  Predicate Where = where;
  dag Address = address;
  dag LoadIns = loadIns;
  dag BeforeData = before;
  dag AfterData = after;
  int Format = !cond(!eq(prefix, "GLOBAL"): GlobalFormat, !eq(prefix, "SCRATCH"): ScratchFormat, true: FLATFormat);
  Operand Offset = !cond(!eq(prefix, "GLOBAL"): GlobalOffsetField, !eq(prefix, "SCRATCH"): ScratchOffsetField,
                         true: FlatOffsetField);
  list<Register> Uses = !if(!eq(prefix, "GLOBAL"), [EXEC], [EXEC, FLAT_SCR]);
}
def UsesScratchSVS : AllOf<[EnableFlatScratch, HasFlatScratchSVSMode], "scratch addresses in two registers">;
defvar Pointer = (ins VReg_64:$vaddr);
defvar LaneOffset = (ins VGPR_32:$vaddr);
defvar GlobalBase = (ins SReg_64_XEXEC_XNULL:$saddr);
defvar ScratchBase = (ins SReg_32_XEXEC_HI:$saddr);
def FlatVAddr : FlatForm<"FLAT", "", flat, HasFlatAddressSpace, (FlatOffset $vaddr, $offset), Pointer, Pointer>;
def GlobalVAddr : FlatForm<"GLOBAL", "", global, HasFlatGlobalInsts, (GlobalOffset $vaddr, $offset), Pointer, Pointer>;
def GlobalSAddrForm : FlatForm<"GLOBAL", "_SADDR", global, HasFlatGlobalInsts, (GlobalSAddr $saddr, $vaddr, $offset),
                               !con(GlobalBase, LaneOffset), LaneOffset, GlobalBase>;
defvar FlatForms = [FlatVAddr, GlobalVAddr, GlobalSAddrForm,
  FlatForm<"SCRATCH", "", private, EnableFlatScratch, (ScratchOffset $vaddr, $offset), LaneOffset, (ins), LaneOffset>,
  FlatForm<"SCRATCH", "_SADDR", private, EnableFlatScratch, (ScratchSAddr $saddr, $offset), ScratchBase, (ins),
      ScratchBase>,
  FlatForm<"SCRATCH", "_SVS", private, UsesScratchSVS, (ScratchSVAddr $vaddr, $saddr, $offset),
           !con(LaneOffset, ScratchBase), (ins), !con(LaneOffset, ScratchBase)>];

class FLAT_Pseudo<FlatForm form, dag outs_, dag ins_, DAGOperand policy = Zero, dag tied = (ins)>
    : InstSI<outs_, !con(ins_, (ins form.Offset:$offset, policy:$cpol), tied)> {
  let Uses = form.Uses;
  let Format = form.Format;
  let Suffixes = ["_SADDR", "_SVS", "_RTN", "_t16", "_w32", "_w64"];
  // It has the number of the buffer instruction that does the same.
  let Stem = !subst("CSUB_U32", "CSUB", !subst(form.Prefix, "BUFFER", NAME));
  let Predicates = [form.Where];
}
class FlatWrite<FlatForm form, dag outs_, RegisterClass data, DAGOperand policy = Zero>
    : FLAT_Pseudo<form, outs_, !con(form.BeforeData, (ins data:$vdata), form.AfterData), policy> { let mayStore = 1; }

//===-- Loads and stores --------------------------------------------------===//

class FlatLoad<FlatForm form, Access a> : FLAT_Pseudo<form, (outs a.Data:$vdst), form.LoadIns> {
  let mayLoad = 1;
  let Pattern = [(a.Types (LoadIn<a.Op, form.In> form.Address))];
}
class FlatHalfLoad<FlatForm form>
    : FLAT_Pseudo<form, (outs VGPR_32:$vdst), form.LoadIns, Zero, (ins VGPR_32:$vdst_in)> {
  let mayLoad = 1;
  let Constraints = "$vdst = $vdst_in";
  let SubtargetPredicate = D16PreservesUnusedBits;
}
class FlatLoadD16<FlatForm form, SDPatternOperator pack> : FlatHalfLoad<form> {
  let Pattern = [(Packed16 (pack form.Address, $vdst_in))];
  let AddedComplexity = D16Priority;
}
class FlatStore<FlatForm form, Access a> : FlatWrite<form, (outs), a.Data> {
  let Pattern = [(StoreIn<a.Op, form.In> a.Types:$vdata, form.Address)];
}

foreach form = FlatForms in {
  // With 16-bit registers, these win for 16-bit values.
  let True16Predicate = UseRealTrue16Insts, AddedComplexity = 1 in {
    foreach a = HalfLoads in def form.Prefix#_LOAD_#a.VMem#form.Suffix#_t16 : FlatLoad<form, a>;
    foreach a = HalfStores in def form.Prefix#_STORE_#a.VMem#form.Suffix#_t16 : FlatStore<form, a>;
  }
  foreach a = Loads in def form.Prefix#_LOAD_#a.VMem#form.Suffix : FlatLoad<form, a>;
  foreach a = Stores in def form.Prefix#_STORE_#a.VMem#form.Suffix : FlatStore<form, a>;
  foreach a = HalfLoads in {
    def form.Prefix#_LOAD_#a.VMem#_HI#form.Suffix : FlatLoadD16<form, LoadD16Hi<LoadIn<a.Op, form.In>>>;
    def form.Prefix#_LOAD_#a.VMem#form.Suffix : FlatLoadD16<form, LoadD16Lo<LoadIn<a.Op, form.In>>>;
  }
  let SubtargetPredicate = HasD16LoadStore in foreach a = HighStores in
    def form.Prefix#_STORE_#a.VMem#form.Suffix : FlatStore<form, a>;
}

// A stack slot at a constant address needs no register. Only the back end knows those addresses.
def HasFlatScratchSTMode : AnyOf<[isGFX940Plus, HasGFX10_3Insts], "scratch addresses in no register">;
def ScratchConstant : FlatForm<"SCRATCH", "_ST", private, HasFlatScratchSTMode, (ops), (ins), (ins)>;
multiclass AtConstant<list<Access> loads, list<Access> stores, string suffix = ""> {
  foreach a = loads in let mayLoad = 1, Operation = "BUFFER_LOAD_" # a.VMem in
    def _LOAD_#a.VMem#_ST#suffix : FLAT_Pseudo<ScratchConstant, (outs a.Data:$vdst), (ins)>;
  foreach a = stores in let Operation = "BUFFER_STORE_" # a.VMem in
    def _STORE_#a.VMem#_ST#suffix : FlatWrite<ScratchConstant, (outs), a.Data>;
}
defm SCRATCH : AtConstant<Loads, !listconcat(Stores, HighStores)>;
let True16Predicate = UseRealTrue16Insts in defm SCRATCH : AtConstant<HalfLoads, HalfStores, "_t16">;
foreach a = HalfLoads in foreach half = ["", "_HI"] in
  def SCRATCH_LOAD_#a.VMem#half#_ST : FlatHalfLoad<ScratchConstant> { let Operation = "BUFFER_LOAD_" # a.VMem # half; }

//===-- Atomics -----------------------------------------------------------===//

// The opcode without a result is preferred, and applies only if nothing uses the old value.
multiclass FlatAtomic<FlatForm form, Support support, RegisterClass result, RegisterClass data, dag source> {
  let mayLoad = 1, Pattern = [source] in {
    if !ne(support.Plain, FalsePredicate) then let SubtargetPredicate = support.Plain, AddedComplexity = 1 in
      def "" : FlatWrite<form, (outs), data>;
    let SubtargetPredicate = support.Returning in def _RTN : FlatWrite<form, (outs result:$vdst), data, ReturnOld>;
  }
}
foreach form = [FlatVAddr, GlobalVAddr, GlobalSAddrForm] in {
  defvar isFlat = !eq(form, FlatVAddr);
  foreach a = AtomicOps in
    defm form.Prefix#_ATOMIC_#!if(isFlat, a.FlatName, a.VMem)#form.Suffix
        : FlatAtomic<form, !if(isFlat, a.InFlat, a.InGlobal), a.Data, a.Data,
            (a.Types (AtomicIn<a.Op, form.In> form.Address, $vdata))>;
  foreach c = CompareSwaps in {
    defvar name = form.Prefix # "_ATOMIC_" # c.VMem # form.Suffix;
    defm name : FlatAtomic<form, Everywhere, c.Data, c.PairData,
        (c.VT (AtomicIn<AMDGPUatomic_cmp_swap, form.In> form.Address, c.Pair:$vdata))>;
    // The generic node, which lowering would have rewritten.
    foreach suffix = ["", "_RTN"] in let AddedComplexity = !empty(suffix) in
      def : GCNPat<(c.VT (CompareSwapIn<atomic_cmp_swap, form.In> form.Address, $expected, $new)),
                   (ByName !cast<Instruction>(name # suffix), (c.Pair (Concat $new, $expected)):$vdata)>;
  }
}
