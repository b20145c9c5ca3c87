// DS instructions that do not simply access LDS: counters, global wave sync and ray-tracing stacks.

class DSUnit<dag outs_, dag ins_> : InstSI<outs_, ins_> { let Uses = [M0, EXEC]; let mayLoad = 1; let mayStore = 1; }
defvar MemoryEffect = [SDNPHasChain, SDNPMemOperand];
defvar LaneMemoryEffect = [SDNPHasChain, SDNPMemOperand, SDNPDivergent];

//===-- Counters ----------------------------------------------------------===//

// The counter's address is in M0.
def region : Space<[2]>;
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
