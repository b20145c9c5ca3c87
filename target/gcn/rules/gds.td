// DS instructions that do not simply access LDS: the global data share, counters,
// global wave sync and ray-tracing stacks.

class DSUnit<dag outs_, dag ins_> : InstSI<outs_, ins_> { let Uses = [M0, EXEC]; let mayLoad = 1; let mayStore = 1; }
defvar MemoryEffect = [SDNPHasChain, SDNPMemOperand];
defvar LaneMemoryEffect = [SDNPHasChain, SDNPMemOperand, SDNPDivergent];

//===-- The global data share ---------------------------------------------===//

// These are LDS instructions with the gds bit set. M0 has the size of the part that they may reach:
// what LLVM has laid out for the function, or else all of it.
def region : Space<[2]>;
def GDSWindow : Transform;
def Set : OperandWithDefaultOps<i1, (ops -1)>;
// From gfx10 llc can encode only the _gfx9 opcodes, which read M0 if they are told to.
multiclass GDS<dag outs_, dag ins_, dag source, bit reads = 1, bit writes = 1,
               list<string> generations = ["", "_gfx9"]> {
  foreach generation = generations in {
    def NAME#generation#_gds
        : InstSI<outs_, !con((ins VGPR_32:$addr), ins_, (ins LDSOffsetField:$offset, Set:$gds, M0Src:$window))> {
      let Mnemonic = NAME # generation;
      let Operation = NAME;
      let Uses = !if(!empty(generation), [M0, EXEC], [EXEC, M0]);
      let Predicates = [HasGDS, !if(!empty(generation), isNotGFX10Plus, isGFX10Plus)];
      let mayLoad = reads;
      let mayStore = writes;
    }
    def : GCNPat<source, (ByName !cast<Instruction>(NAME # generation # "_gds"), (GDSWindow $offset):$window)>;
  }
}
foreach a = Loads in if !le(a.Size, 64) then
  defm DS_READ_#a.DS : GDS<(outs a.Data:$vdst), (ins), (a.Types (LoadIn<a.Op, region> DSAddress)), 1, 0>;
foreach a = Stores in if !le(a.Size, 64) then
  defm DS_WRITE_#a.DS : GDS<(outs), (ins a.Data:$data0), (StoreIn<a.Op, region> a.Types:$data0, DSAddress), 0, 1>;
// The processors that have the other atomics have no GDS.
foreach a = AtomicOps in if !or(!eq(a.InLDS, Everywhere), !eq(a.DS, "WRXCHG"), !eq(a, FADD_F32)) then {
  defvar source = (a.Types (AtomicIn<a.Op, region> DSAddress, $data0));
  if !ne(a.InLDS.Plain, FalsePredicate) then let SubtargetPredicate = a.InLDS.Plain, AddedComplexity = 1 in
    defm DS_#a.DS#_#a.DSType : GDS<(outs), (ins a.Data:$data0), source>;
  let SubtargetPredicate = a.InLDS.Returning in
  defm DS_#a.DS#_RTN_#a.DSType : GDS<(outs a.Data:$vdst), (ins a.Data:$data0), source>;
}
foreach c = CompareSwaps in {
  defvar op = CompareSwapIn<atomic_cmp_swap, region>;
  defvar data = (ins c.Data:$data0, c.Data:$data1);
  let SubtargetPredicate = isNotGFX11Plus in
  defm DS_CMPST_RTN_B#c.VT.Size : GDS<(outs c.Data:$vdst), data, (c.VT (op DSAddress, $data0, $data1))>;
  let SubtargetPredicate = isGFX11Plus in
  defm DS_CMPSTORE_RTN_B#c.VT.Size : GDS<(outs c.Data:$vdst), data, (c.VT (op DSAddress, $data1, $data0)),
                                        generations = ["_gfx9"]>;
}

//===-- Counters ----------------------------------------------------------===//

// The counter's address is in M0.
foreach name = ["append", "consume"] in {
  def int_amdgcn_ds_#name : Intrinsic<[i32], [i32, i1], MemoryEffect>;
  def DS_#!toupper(name) : DSUnit<(outs VGPR_32:$vdst), (ins LDSOffsetField:$offset, Flag:$gds, M0Src:$addr)>;
  foreach space = [local, region] in
    def : GCNPat<(AtomicIn<!cast<SDNode>("int_amdgcn_ds_" # name), space> (PermuteAddress $addr, $offset), timm),
                 (!cast<Instruction>("DS_" # !toupper(name)) $offset, !if(!eq(space, region), 1, 0), $addr)>;
}

def SIds_ordered_count : AMDGPUNode<"DS_ORDERED_COUNT", Profile<[i32], [i32, i16]>, LaneMemoryEffect>;
let SubtargetPredicate = HasGDS, Traits = OnGDSTrait in
def DS_ORDERED_COUNT : DSUnit<(outs VGPR_32:$vdst), (ins VGPR_32:$addr, Literal16:$offset)> {
  let Pattern = [(SIds_ordered_count $addr, timm:$offset)];
}

foreach name = ["add", "sub"] in {
  defvar op = "int_amdgcn_ds_" # name # "_gs_reg_rtn";
  defvar inst = "DS_" # !toupper(name) # "_GS_REG_RTN";
  def op : Intrinsic<[anyint], [i32, i32], LaneMemoryEffect>;
  let SubtargetPredicate = isGFX11Only, Traits = OnGDSTrait in
  def inst : DSUnit<(outs VReg_64:$vdst), (ins VGPR_32:$data0, LDSOffsetField:$offset)>;
  def : GCNPat<(LaneMaskInt (!cast<SDNode>(op) $a, timm:$offset)), (Slice (!cast<Instruction>(inst) $a, $offset), 0)>;
}

//===-- Global wave sync --------------------------------------------------===//

// The resource's number is the offset plus bits 16 to 21 of M0. Before gfx9 llc puts the
// instruction in a loop that overwrites SCC.
class GWS<dag data> : DSUnit<(outs), !con(data, (ins LDSOffsetField:$offset, M0Src:$base))> {
  let Defs = [SCC];
  let hasSideEffects = 1;
  let Suffixes = ["_even"];
  let Traits = OnGDSTrait;
  let SubtargetPredicate = HasGWS;
}
def gwsResource : ImmLeaf<i32, GoHook>;
multiclass GWSPats<dag inst, string intrinsic, dag data> {
  defvar op = !cast<SDNode>(intrinsic);
  def : GCNPat<!setdagop(!con(data, (ops gwsResource:$offset)), op), !con(inst, (ByName (COPY 0):$base))>;
  def : GCNPat<!setdagop(!con(data, (ops (PermuteAddress $resource, $offset))), op),
               !con(inst, (ByName (i32 (shl (int_amdgcn_readfirstlane (i32 $resource)), (i32 16))):$base))>;
}
// Where tuples are aligned, the data must be in an even register, so it travels in a pair.
def AllowsOddVGPRs : Not<NeedsAlignedVGPRs, "a chip that takes odd registers here">;
foreach name = ["INIT", "BARRIER", "SEMA_BR"] in {
  defvar op = "int_amdgcn_ds_gws_" # !tolower(name);
  def op : Intrinsic<[], [i32, i32], MemoryEffect>;
  let OtherPredicates = [AllowsOddVGPRs] in def DS_GWS_#name : GWS<(ins VGPR_32:$data0)>;
  let OtherPredicates = [NeedsAlignedVGPRs], Mnemonic = "DS_GWS_" # name in
  def DS_GWS_#name#_even : GWS<(ins VReg_64:$data0)>;
  defm : GWSPats<(ByName !cast<Instruction>("DS_GWS_" # name)), op, (ops $data0)>;
  defm : GWSPats<(ByName !cast<Instruction>("DS_GWS_" # name # "_even"),
      (v2i32 (Concat $data, (i32 (IMPLICIT_DEF)))):$data0), op, (ops $data)>;
}
foreach name = ["SEMA_V", "SEMA_P", "SEMA_RELEASE_ALL"] in {
  defvar op = "int_amdgcn_ds_gws_" # !tolower(name);
  def op : Intrinsic<[], [i32], MemoryEffect>;
  let OtherPredicates = !if(!eq(name, "SEMA_RELEASE_ALL"), [isGFX7Plus], []<Predicate>) in
  def DS_GWS_#name : GWS<(ins)>;
  defm : GWSPats<(ByName !cast<Instruction>("DS_GWS_" # name)), op, (ops)>;
}

//===-- Ray-tracing stacks ------------------------------------------------===//

// Each gives what it popped, and the stack's new address.
multiclass BVHStack<list<string> names, ValueType popped, ValueType pushed, Predicate where> {
  foreach name = names in {
    defvar op = IntrinsicName<NAME, "ds_bvh_stack_" # name>.Name;
    def op : Intrinsic<[popped, i32], [i32, i32, pushed, i32], LaneMemoryEffect>;
  }
  def NAME : DSUnit<(outs VRegOfSize<popped.Size>.Class:$vdst, VGPR_32:$addr),
                    (ins VGPR_32:$addr_in, VGPR_32:$data0, VRegOfSize<pushed.Size>.Class:$data1,
                        LDSOffsetField:$offset)> {
    let Constraints = "$addr = $addr_in";
    let SubtargetPredicate = where;
    let Pattern = !foreach(name, names,
        (!cast<SDNode>("int_amdgcn_ds_bvh_stack_" # name) $addr_in, $data0, $data1, timm:$offset));
  }
}
defm DS_BVH_STACK_RTN_B32 : BVHStack<["rtn", "push4_pop1_rtn"], i32, v4i32, isGFX11Plus>;
defm DS_BVH_STACK_PUSH8_POP1_RTN_B32 : BVHStack<["push8_pop1_rtn"], i32, v8i32, isGFX12Plus>;
defm DS_BVH_STACK_PUSH8_POP2_RTN_B64 : BVHStack<["push8_pop2_rtn"], i64, v8i32, isGFX12Plus>;
