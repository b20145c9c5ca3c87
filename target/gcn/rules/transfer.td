// Special-purpose accesses to global memory: loads into LDS, transposing loads, prefetches and the ordered add.

//===-- Loads into LDS ----------------------------------------------------===//

// Lowering writes these as instructions, after putting the LDS address in M0.
multiclass LoadToLDS<dag ins_, list<ValueType> operands, string operation, int format, int traits = 0> {
  def NAME#_node : SDNode<NAME, Profile<[], operands>, [SDNPHasChain, SDNPMemOperand]>, BesideInstruction;
  def NAME : InstSI<(outs), ins_> {
    let mayLoad = 1;
    let mayStore = 1;
    let SubtargetPredicate = isNotGFX11Plus;
    let Operation = operation;
    let Format = format;
    let Traits = !or(traits, ToLDSTrait);
    let Pattern = [!setdagop(OperandsOf<ins_>.Source, !cast<SDNode>(NAME # "_node"))];
  }
}
foreach size = ["UBYTE", "USHORT", "DWORD", "DWORDX3", "DWORDX4"] in
  let OtherPredicates = !if(!match(size, "X"), [HasGFX950Insts], []<Predicate>) in {
  let Uses = [M0, EXEC], Predicates = [HasFlatGlobalInsts] in {
    defm GLOBAL_LOAD_LDS_#size
        : LoadToLDS<!con(Pointer, (ins GlobalOffsetField:$offset, CPolField:$cpol)), [i64, i32, i32],
        "GLOBAL_LOAD_LDS_" # size, GlobalFormat>;
    defm GLOBAL_LOAD_LDS_#size#_SADDR
        : LoadToLDS<!con(GlobalBase, LaneOffset, (ins GlobalOffsetField:$offset, CPolField:$cpol)),
        [i64, i32, i32, i32],
        "GLOBAL_LOAD_LDS_" # size, GlobalFormat>;
  }
  let Uses = [EXEC, M0] in foreach mode = [OFFSET, OFFEN, IDXEN, BOTHEN] in
    defm BUFFER_LOAD_#size#_LDS_#mode
        : LoadToLDS<!con(mode.VAddr,
        (ins SReg_128_XNULL:$srsrc, SCSrc_b32:$soffset, BufferOffsetField:$offset, CPolField:$cpol, Flag:$swz)),
        !listconcat(!listsplat(!if(!eq(mode, BOTHEN), v2i32, i32), !size(mode.VAddr)), [v4i32, i32, i32, i8, i8]),
        "BUFFER_LOAD_" # size, MUBUFFormat, mode.Traits>;
}

//===-- Transposing loads from LDS, on gfx950 -----------------------------===//

foreach bits_ = [4, 6, 8, 16] in {
  defvar size = !if(!eq(bits_, 6), 96, 64);
  defvar op = "int_amdgcn_ds_read_tr" # bits_ # "_b" # size;
  def op : Intrinsic<[any], [i32], [SDNPHasChain, SDNPMemOperand, SDNPDivergent]>;
  let SubtargetPredicate = HasGFX950Insts, mayLoad = 1 in
  def DS_READ_B#size#_TR_B#bits_ : DS_Pseudo<(outs VRegOfSize<size>.Class:$vdst), (ins),
      [(!cast<TypeSet>("Any" # size) (!cast<SDNode>(op) (PermuteAddress $addr, $offset)))]>;
}

//===-- From gfx12 --------------------------------------------------------===//

foreach size = [64, 128] in
  def int_amdgcn_global_load_tr_b#size : Intrinsic<[any], [i64], [SDNPHasChain, SDNPMemOperand, SDNPDivergent]>;
def int_amdgcn_global_atomic_ordered_add_b64
    : Intrinsic<[i64], [i64, i64], [SDNPHasChain, SDNPMemOperand, SDNPDivergent]>;
foreach form = [GlobalVAddr, GlobalSAddrForm] in {
  // The wave shares one matrix, so in wave64 a lane gets half as much.
  foreach size = [64, 128] in foreach wave = [32, 64] in
    let SubtargetPredicate = isGFX12Plus, WaveSizePredicate = !cast<Predicate>("isWave" # wave) in {
      defvar share = !div(!mul(size, 32), wave);
      def GLOBAL_LOAD_TR_B#size#_w#wave#form.Suffix
          : FlatLoad<form, Access<"", "", !cast<SDNode>("int_amdgcn_global_load_tr_b" # size),
              !cast<TypeSet>("Any" # share), share>>;
    }
  defm GLOBAL_ATOMIC_ORDERED_ADD_B64#form.Suffix
      : FlatAtomic<form, Support<isGFX12Plus>, VReg_64, VReg_64,
          (int_amdgcn_global_atomic_ordered_add_b64 form.Address, $vdata)>;
}

// The length is the sum of a register and a small constant.
def int_amdgcn_s_prefetch_data : Intrinsic<[], [anyint, i32], [SDNPHasChain, SDNPMemOperand]>;
def SIsbuffer_prefetch_data
    : AMDGPUNode<"SBUFFER_PREFETCH_DATA", Profile<[], [v4i32, i32, i32]>, [SDNPHasChain, SDNPMemOperand]>;
def prefetchLength : ImmLeaf<i32, GoHook>;
let AnyLane = 1 in def FirstLaneReg128 : RegisterOperand<SReg_128_XNULL>;
let DefaultOps = (ops 0) in {
  def PrefetchOffset : Ranged<ScalarOffsetField.Ranges>;
  def PrefetchLength : Unsigned<5>;
}
multiclass Prefetch<SDNode op, DAGOperand base, dag address> {
  let SubtargetPredicate = isGFX12Plus, mayLoad = 1, mayStore = 1 in
  def NAME : InstSI<(outs), (ins base:$sbase, PrefetchOffset:$offset, FirstLaneReg:$soffset, PrefetchLength:$sdata)> {
    let Pattern = [!setdagop(!con(address, (ops $soffset)), op)];
  }
  def : GCNPat<!setdagop(!con(address, (ops prefetchLength:$sdata)), op),
      (ByName !cast<Instruction>(NAME), SGPR_NULL:$soffset)>;
}
defm S_PREFETCH_DATA : Prefetch<int_amdgcn_s_prefetch_data, FirstLaneReg64, (ops i64:$sbase)>;
defm S_BUFFER_PREFETCH_DATA : Prefetch<SIsbuffer_prefetch_data, FirstLaneReg128, (ops $sbase, timm:$offset)>;
