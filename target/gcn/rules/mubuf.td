// Buffer instructions. They serve the buffer intrinsics, scratch memory where flat scratch is off,
// and on gfx7 global memory.

//===-- Instructions ------------------------------------------------------===//

// The ways to address a buffer: what the vector address holds, if there is one.
class BufferMode<dag vaddr, int traits = 0> { dag VAddr = vaddr; int Traits = traits; }
def OFFSET : BufferMode<(ins)>;
def OFFEN : BufferMode<(ins VGPR_32:$vaddr), OffsetInVGPRTrait>;
def IDXEN : BufferMode<(ins VGPR_32:$vaddr), IndexInVGPRTrait>;
def BOTHEN : BufferMode<(ins VReg_64:$vaddr), !or(OffsetInVGPRTrait, IndexInVGPRTrait)>;
def ADDR64 : BufferMode<(ins VReg_64:$vaddr)>;

// gfx12 has its own opcodes, whose soffset must be a register.
class BufferEncoding<string infix, DAGOperand soffset, Predicate where> {
  string Infix = infix;
  DAGOperand SOffset = soffset;
  Predicate Where = where;
}
def MUBUF : BufferEncoding<"_", SCSrc_b32, isNotGFX12Plus>;
def VBUFFER : BufferEncoding<"_VBUFFER_", SReg_32, isGFX12Plus>;

class BufferForm<BufferEncoding encoding, BufferMode mode> {
  string Suffix = encoding.Infix # mode;
  BufferMode Mode = mode;
  list<string> Names = [!cast<string>(encoding), !cast<string>(mode)];
  Predicate Where = !if(!eq(mode, ADDR64), isGFX6GFX7, encoding.Where);
  dag Address = !con(mode.VAddr, (ins SReg_128_XNULL:$srsrc, encoding.SOffset:$soffset, BufferOffsetField:$offset));
}
defvar IntrinsicForms = !listflatten(!foreach(encoding, [MUBUF, VBUFFER],
    !foreach(mode, [OFFSET, OFFEN, IDXEN, BOTHEN], BufferForm<encoding, mode>)));
defvar ScratchForms = [BufferForm<MUBUF, OFFSET>, BufferForm<MUBUF, OFFEN>];
defvar BufferForms = !listconcat(IntrinsicForms, [BufferForm<MUBUF, ADDR64>]);

class FormsWithout<list<string> names, list<BufferForm> forms> {
  list<BufferForm> All = !filter(form, forms,
      !empty(!filter(name, names, !or(!eq(name, form.Names[0]), !eq(name, form.Names[1])))));
}

class MUBUF_Pseudo<BufferForm form, dag outs_, dag before, dag after>
    : InstSI<outs_, !con(before, form.Address, after)> {
  let Uses = [EXEC];
  let Predicates = [form.Where];
  let Suffixes = [form.Suffix, "_RTN", "_exact", "_TFE", "_gfx80"];
  let Traits = !or(form.Mode.Traits, !if(!eq(!find(NAME, "_TFE"), -1), 0, StatusWordTrait));
}
defvar CachePolicy = (ins Zero:$cpol, Zero:$swz);
multiclass BufferLoad<RegisterClass data, list<BufferForm> forms = BufferForms> {
  foreach form = forms in let mayLoad = 1 in
    def NAME#form.Suffix : MUBUF_Pseudo<form, (outs data:$vdata), (ins), CachePolicy>;
}
multiclass BufferLoadD16 {
  foreach form = ScratchForms in
    let mayLoad = 1, Constraints = "$vdata = $vdata_in", SubtargetPredicate = HasD16LoadStore in
    def NAME#form.Suffix : MUBUF_Pseudo<form, (outs VGPR_32:$vdata), (ins), !con(CachePolicy, (ins VGPR_32:$vdata_in))>;
}
multiclass BufferStore<RegisterClass data, list<BufferForm> forms = BufferForms> {
  foreach form = forms in let mayStore = 1 in
    def NAME#form.Suffix : MUBUF_Pseudo<form, (outs), (ins data:$vdata), CachePolicy>;
}
multiclass BufferAtomic<RegisterClass data, Support support, list<BufferForm> forms = BufferForms> {
  foreach form = forms in let mayLoad = 1, mayStore = 1, hasSideEffects = 1 in {
    if !ne(support.Plain, FalsePredicate) then
      let SubtargetPredicate = support.Plain in
      def NAME#form.Suffix : MUBUF_Pseudo<form, (outs), (ins data:$vdata), (ins Zero:$cpol)>;
    let SubtargetPredicate = support.Returning, Constraints = "$vdata = $vdata_in" in
    def NAME#form.Suffix#_RTN : MUBUF_Pseudo<form, (outs data:$vdata), (ins data:$vdata_in), (ins ReturnOld:$cpol)>;
  }
}

foreach a = Loads in defm BUFFER_LOAD_#a.VMem : BufferLoad<a.Data>;
foreach a = Stores in defm BUFFER_STORE_#a.VMem : BufferStore<a.Data>;
foreach a = HalfLoads in {
  defm BUFFER_LOAD_#a.VMem : BufferLoadD16;
  defm BUFFER_LOAD_#a.VMem#_HI : BufferLoadD16;
}
let SubtargetPredicate = HasD16LoadStore in foreach a = HighStores in
  defm BUFFER_STORE_#a.VMem : BufferStore<a.Data, ScratchForms>;
foreach a = AtomicOps in
  defm BUFFER_ATOMIC_#a.VMem : BufferAtomic<a.Data, a.InBuffer, FormsWithout<a.NoBufferForms, BufferForms>.All>;
foreach c = CompareSwaps in defm BUFFER_ATOMIC_#c.VMem : BufferAtomic<c.PairData, Everywhere>;

//===-- Scratch -----------------------------------------------------------===//

// (rsrc, vaddr, soffset, offset), which accepts any address, and (rsrc, soffset, offset).
def MUBUFScratchOffen : ComplexPattern<iPTR, 4>;
def MUBUFScratchOffset : ComplexPattern<iPTR, 3, "", [], [], 20>;
defvar ScratchOffen = (MUBUFScratchOffen v4i32:$srsrc, i32:$vaddr, i32:$soffset, i32:$offset);
defvar ScratchOffset = (MUBUFScratchOffset v4i32:$srsrc, i32:$soffset, i32:$offset);

multiclass MUBUFScratchLoadPat<MUBUF_Pseudo offen, MUBUF_Pseudo offset, PatternType vt, SDPatternOperator load_> {
  def : GCNPat<(vt (load_ (i32 ScratchOffen))), (ByName offen)>;
  def : GCNPat<(vt (load_ (i32 ScratchOffset))), (ByName offset)>;
}
multiclass MUBUFScratchLoadPat_D16<MUBUF_Pseudo offen, MUBUF_Pseudo offset, PatternType vt, SDPatternOperator load_> {
  def : GCNPat<(vt (load_ (i32 ScratchOffen), $vdata_in)), (ByName offen)>;
  def : GCNPat<(vt (load_ (i32 ScratchOffset), $vdata_in)), (ByName offset)>;
}
multiclass MUBUFScratchStorePat<MUBUF_Pseudo offen, MUBUF_Pseudo offset, PatternType vt, SDPatternOperator store_,
    DAGOperand data = VGPR_32> {
  def : GCNPat<(store_ vt:$vdata, (i32 ScratchOffen)), (ByName offen)>;
  def : GCNPat<(store_ vt:$vdata, (i32 ScratchOffset)), (ByName offset)>;
}

let OtherPredicates = [DisableFlatScratch] in {
  // The lanes' words are interleaved, so a wider access has been split by now.
  foreach a = Loads in if !le(a.Size, 32) then
    defm : MUBUFScratchLoadPat<!cast<MUBUF_Pseudo>("BUFFER_LOAD_" # a.VMem # "_OFFEN"),
        !cast<MUBUF_Pseudo>("BUFFER_LOAD_" # a.VMem # "_OFFSET"), a.Types, LoadIn<a.Op, private>>;
  foreach a = !listconcat(Stores, HighStores) in if !le(a.Size, 32) then
    defm : MUBUFScratchStorePat<!cast<MUBUF_Pseudo>("BUFFER_STORE_" # a.VMem # "_OFFEN"),
        !cast<MUBUF_Pseudo>("BUFFER_STORE_" # a.VMem # "_OFFSET"), a.Types, StoreIn<a.Op, private>>;
  let SubtargetPredicate = D16PreservesUnusedBits, AddedComplexity = D16Priority in foreach a = HalfLoads in {
    defvar name = "BUFFER_LOAD_" # a.VMem;
    defvar load_ = LoadIn<a.Op, private>;
    defm : MUBUFScratchLoadPat_D16<!cast<MUBUF_Pseudo>(name # "_OFFEN"), !cast<MUBUF_Pseudo>(name # "_OFFSET"),
        Packed16, LoadD16Lo<load_>>;
    defm : MUBUFScratchLoadPat_D16<!cast<MUBUF_Pseudo>(name # "_HI_OFFEN"), !cast<MUBUF_Pseudo>(name # "_HI_OFFSET"),
        Packed16, LoadD16Hi<load_>>;
  }
}

//===-- Global memory on gfx7 ---------------------------------------------===//

// (rsrc, vaddr, soffset, offset) for any address, and (rsrc, soffset, offset) for a uniform one.
def MUBUFAddr64 : ComplexPattern<i64, 4, "", [], [], 10>;
def MUBUFOffset : ComplexPattern<i64, 3, "", [], [], 11>;
class GlobalForm<string suffix, dag address> { string Suffix = suffix; dag Address = address; }
defvar GlobalForms = [GlobalForm<"_ADDR64", (MUBUFAddr64 $srsrc, $vaddr, $soffset, $offset)>,
    GlobalForm<"_OFFSET", (MUBUFOffset $srsrc, $soffset, $offset)>];

let OtherPredicates = [UsesAddr64] in foreach form = GlobalForms in {
  foreach a = Loads in
    def : GCNPat<(a.Types (LoadIn<a.Op, global> form.Address)),
        (ByName !cast<MUBUF_Pseudo>("BUFFER_LOAD_" # a.VMem # form.Suffix))>;
  foreach a = Stores in
    def : GCNPat<(StoreIn<a.Op, global> a.Types:$vdata, form.Address),
        (ByName !cast<MUBUF_Pseudo>("BUFFER_STORE_" # a.VMem # form.Suffix))>;
  foreach a = AtomicOps in if !exists<MUBUF_Pseudo>("BUFFER_ATOMIC_" # a.VMem # "_ADDR64") then {
    defvar name = "BUFFER_ATOMIC_" # a.VMem # form.Suffix;
    let HasNoUse = 1, AddedComplexity = 1 in
    def : GCNPat<(a.Types (AtomicIn<a.Op, global> form.Address, $vdata)), (ByName !cast<MUBUF_Pseudo>(name))>;
    def : GCNPat<(a.Types (AtomicIn<a.Op, global> form.Address, $vdata_in)),
        (ByName !cast<MUBUF_Pseudo>(name # "_RTN"))>;
  }
  foreach c = CompareSwaps in {
    defvar name = "BUFFER_ATOMIC_" # c.VMem # form.Suffix;
    defvar op = AtomicIn<AMDGPUatomic_cmp_swap, global>;
    let HasNoUse = 1, AddedComplexity = 1 in
    def : GCNPat<(c.VT (op form.Address, c.Pair:$vdata)), (ByName !cast<MUBUF_Pseudo>(name))>;
    def : GCNPat<(c.VT (op form.Address, c.Pair:$vdata_in)), (Slice (ByName !cast<MUBUF_Pseudo>(name # "_RTN")), 0)>;
  }
}

//===-- Buffer intrinsics -------------------------------------------------===//

// Every buffer node ends with these: rsrc, vindex, voffset, soffset, offset, cache policy, idxen.
class BufferNode<string name, list<ValueType> results, list<ValueType> data, list<SDNodeProperty> properties = []>
    : AMDGPUNode<"BUFFER_" # name, Profile<results, !listconcat(data, [v4i32, i32, i32, i32, i32, i32, i1])>,
                 !listconcat([SDNPHasChain, SDNPMemOperand], properties)>;
def SIbuffer_load : BufferNode<"LOAD", [any], []>;
def SIbuffer_store : BufferNode<"STORE", [], [any]>;
foreach kind = ["ubyte", "byte", "ushort", "short"] in
  def SIbuffer_load_#kind : BufferNode<"LOAD_" # !toupper(kind), [any], []>;
foreach kind = ["byte", "short"] in def SIbuffer_store_#kind : BufferNode<"STORE_" # !toupper(kind), [], [any]>;
def SIbuffer_atomic_cmpswap : BufferNode<"ATOMIC_CMPSWAP", [any], [any, any], [SDNPDivergent]>;
foreach name = ["swap", "add", "sub", "smin", "smax", "umin", "umax", "and", "or", "xor", "inc", "dec", "csub",
    "cond_sub_u32", "fadd", "fmin", "fmax"] in
  def SIbuffer_atomic_#name : BufferNode<"ATOMIC_" # !toupper(name), [any], [any], [SDNPDivergent]>;

def BUFSOffset : ComplexPattern<i32, 1, "", [], [], 0>; // zero becomes the null register where it must
def extract_swz : Transform;
def set_glc : Transform;
def clear_glc : Transform; // an atomic with that bit would overwrite its data

// The operands of a buffer node that a form serves, and how they fill its vector address.
// extra comes between the offset and the cache policy.
class BufferOperands<BufferForm form, dag extra = (ops)> {
  defvar mode = form.Mode;
  dag Source = !con((ops v4i32:$srsrc),
      !cond(!eq(mode, OFFSET): (ops 0, 0), !eq(mode, OFFEN): (ops 0, i32:$vaddr),
            !eq(mode, IDXEN): (ops i32:$vaddr, 0), true: (ops i32:$vindex, i32:$voffset)),
      (ops (BUFSOffset $soffset), timm:$offset), extra, (ops timm:$aux),
      !if(!or(!eq(mode, OFFSET), !eq(mode, OFFEN)), (ops 0), (ops -1)));
  dag Wiring = !if(!eq(mode, BOTHEN), (ByName (v2i32 (Concat $vindex, $voffset)):$vaddr), (ByName));
}
defvar AccessPolicy = (ByName (extract_cpol $aux):$cpol, (extract_swz $aux):$swz);

multiclass BufferLoadPats<SDNode op, PatternType vt, string name> {
  foreach form = IntrinsicForms in {
    defvar operands = BufferOperands<form>;
    def : GCNPat<(vt !setdagop(operands.Source, op)),
        !con((ByName !cast<MUBUF_Pseudo>(name # form.Suffix)), operands.Wiring, AccessPolicy)>;
  }
}
multiclass BufferStorePats<SDNode op, PatternType vt, string name> {
  foreach form = IntrinsicForms in {
    defvar operands = BufferOperands<form>;
    def : GCNPat<!setdagop(!con((ops vt:$vdata), operands.Source), op),
        !con((ByName !cast<MUBUF_Pseudo>(name # form.Suffix)), operands.Wiring, AccessPolicy)>;
  }
}
foreach a = WholeAccesses<load_whole>.All in {
  defm : BufferLoadPats<SIbuffer_load, a.Types, "BUFFER_LOAD_" # a.VMem>;
  defm : BufferStorePats<SIbuffer_store, a.Types, "BUFFER_STORE_" # a.VMem>;
}
defm : BufferLoadPats<SIbuffer_load_ubyte, i32, "BUFFER_LOAD_UBYTE">;
defm : BufferLoadPats<SIbuffer_load_byte, i32, "BUFFER_LOAD_SBYTE">;
defm : BufferLoadPats<SIbuffer_load_ushort, i32, "BUFFER_LOAD_USHORT">;
defm : BufferLoadPats<SIbuffer_load_short, i32, "BUFFER_LOAD_SSHORT">;
defm : BufferStorePats<SIbuffer_store_byte, i32, "BUFFER_STORE_BYTE">;
defm : BufferStorePats<SIbuffer_store_short, i32, "BUFFER_STORE_SHORT">;

// data is the node's data operands, and value what the instruction makes of them.
multiclass BufferAtomicPats<SDNode op, PatternType vt, string name, dag data, dag value, bit returnsPair = 0> {
  foreach form = IntrinsicForms in if !exists<MUBUF_Pseudo>(name # form.Suffix # "_RTN") then {
    defvar operands = BufferOperands<form>;
    defvar source = (vt !setdagop(!con(data, operands.Source), op));
    defvar returning = !con((ByName !cast<MUBUF_Pseudo>(name # form.Suffix # "_RTN"), value:$vdata_in,
        (set_glc $aux):$cpol), operands.Wiring);
    if !exists<MUBUF_Pseudo>(name # form.Suffix) then let HasNoUse = 1 in
    def : GCNPat<source, !con((ByName !cast<MUBUF_Pseudo>(name # form.Suffix), value:$vdata, (clear_glc $aux):$cpol),
        operands.Wiring)>;
    def : GCNPat<source, !if(returnsPair, (Slice returning, 0), returning)>;
  }
}
foreach a = AtomicOps in
  defm : BufferAtomicPats<!cast<SDNode>("SIbuffer_atomic_" # !tolower(a.BufferNode)), a.Types,
      "BUFFER_ATOMIC_" # a.VMem, (ops a.Types:$data), (COPY $data)>;
foreach c = CompareSwaps in
  defm : BufferAtomicPats<SIbuffer_atomic_cmpswap, c.VT, "BUFFER_ATOMIC_" # c.VMem, (ops c.VT:$new, c.VT:$expected),
      (c.Pair (Concat $new, $expected)), 1>;
