// LLVM's names for the accesses, and the forms of memory instructions, that no built-in rule needs. See compat.td.

//===-- Buffers -----------------------------------------------------------===//

foreach verb = ["load", "store"] in foreach suffix = ["", "_d16"] in
  def SItbuffer_#verb#suffix : SDNode<!cast<SDNode>("SItbuffer_" # verb # "_format" # suffix).Opcode>;

foreach a = Stores in foreach form = IntrinsicForms in let mayStore = 1 in
  def BUFFER_STORE_#a.VMem#form.Suffix#_exact : MUBUF_Pseudo<form, (outs), (ins a.Data:$vdata), CachePolicy>;

defvar LateScratchForms = [BufferForm<VBUFFER, OFFSET>, BufferForm<VBUFFER, OFFEN>];
foreach a = HighStores in defm BUFFER_STORE_#a.VMem : BufferStore<a.Data, LateScratchForms>;
foreach a = HalfLoads in foreach half = ["", "_HI"] in foreach form = LateScratchForms in
  def BUFFER_LOAD_#a.VMem#half#form.Suffix
      : MUBUF_Pseudo<form, (outs VGPR_32:$vdata), (ins), !con(CachePolicy, (ins VGPR_32:$vdata_in))> {
    let mayLoad = 1;
    let Constraints = "$vdata = $vdata_in";
  }

// LLVM has every form of every access, with patterns, even where no processor has that form.
defvar SpareForms = [BufferForm<VBUFFER, ADDR64>];
multiclass SpareAtomicForms<RegisterClass data> {
  foreach form = !listconcat(BufferForms, SpareForms) in {
    if !not(!exists<Instruction>(NAME # form.Suffix)) then
      def NAME#form.Suffix : MUBUF_Pseudo<form, (outs), (ins data:$vdata), (ins Zero:$cpol)>;
    if !not(!exists<Instruction>(NAME # form.Suffix # "_RTN")) then
      def NAME#form.Suffix#_RTN : MUBUF_Pseudo<form, (outs data:$vdata), (ins data:$vdata_in), (ins ReturnOld:$cpol)>;
  }
}
let SubtargetPredicate = FalsePredicate in {
  foreach a = Loads in defm BUFFER_LOAD_#a.VMem : BufferLoad<a.Data, SpareForms>;
  foreach a = Stores in defm BUFFER_STORE_#a.VMem : BufferStore<a.Data, SpareForms>;
  foreach a = AtomicOps in defm BUFFER_ATOMIC_#a.VMem : SpareAtomicForms<a.Data>;
  foreach c = CompareSwaps in defm BUFFER_ATOMIC_#c.VMem : SpareAtomicForms<c.PairData>;
}

//===-- LDS and scalar memory ---------------------------------------------===//

// The instructions that need M0 set it themselves, so each fragment with _m0 is the plain one.
foreach base = !instances<PatFrags>("^atomic_.*_local(_|$)") in
  def !subst("_local", "_local_m0", !cast<string>(base)) : PatFrag<base.Operands, !setdagop(base.Operands, base)>;

foreach vt = [i8, i16] in let MemoryVT = vt in {
  let IsAnyExtLoad = 1 in def smrd_extload#vt : LoadFrag<smrd_load>;
  let IsZeroExtLoad = 1 in def smrd_zextload#vt : LoadFrag<smrd_load>;
  let IsSignExtLoad = 1 in def smrd_sextload#vt : LoadFrag<smrd_load>;
}
def smrd_literal_offset : Unsigned<32>;
