// Barriers. From gfx12 one is two steps, a signal and a wait, and a work-group has several.

defm WAVE_BARRIER : Bare;
let SubtargetPredicate = isNotGFX12Plus in defm S_BARRIER : Bare;

// Lowering writes an operation on a named barrier as its instruction, after setting M0.
multiclass Lowered<list<ValueType> operands = [], dag ins_ = (ins), list<ValueType> results = [], dag outs_ = (outs)> {
  def NAME#_node : SDNode<NAME, Profile<results, operands>, [SDNPHasChain, SDNPUniform]>, BesideInstruction;
  def NAME : Effect<outs_, ins_> { let Pattern = [!setdagop(OperandsOf<ins_>.Source, !cast<SDNode>(NAME # "_node"))]; }
}
let SubtargetPredicate = isGFX12Plus in {
  defm S_BARRIER_SIGNAL_IMM : Direct<"s_barrier_signal", [i32], (ins InlineInteger:$src0)>;
  defm S_BARRIER_WAIT : WithImmediate<i16>;
  defm S_BARRIER_JOIN_IMM : Lowered<[i32], (ins InlineInteger:$src0)>;
  defm S_GET_BARRIER_STATE_IMM : Lowered<[i32], (ins InlineInteger:$src0), [i32], (outs SReg_32:$sdst)>;
  let Uses = [M0] in {
    foreach name = ["INIT", "JOIN", "SIGNAL"] in defm S_BARRIER_#name#_M0 : Lowered;
    defm S_GET_BARRIER_STATE_M0 : Lowered<[], (ins), [i32], (outs SReg_32:$sdst)>;
  }
  let Defs = [SCC] in {
    def S_BARRIER_LEAVE : Effect<(outs), (ins)>;
    let Uses = [SCC] in
    def S_BARRIER_SIGNAL_ISFIRST_IMM : Effect<(outs SCCValue:$first), (ins InlineInteger:$src0, SCCValue:$alone)>;
  }
}
defvar WorkGroupBarrier = -1;
def : GCNPat<(int_amdgcn_s_barrier),
    (Sequence (S_BARRIER_SIGNAL_IMM WorkGroupBarrier), (S_BARRIER_WAIT WorkGroupBarrier))>;

def int_amdgcn_s_barrier_leave : Intrinsic<[], [i16], [SDNPHasChain]>;
def : GCNPat<(int_amdgcn_s_barrier_leave timm), (S_BARRIER_LEAVE)>;

// In a work-group of one wave the signal does nothing, so SCC must already be true.
def int_amdgcn_s_barrier_signal_isfirst : Intrinsic<[i1], [i32], [SDNPHasChain, SDNPUniform]>;
def : GCNPat<(int_amdgcn_s_barrier_signal_isfirst timm:$barrier),
    (S_BARRIER_SIGNAL_ISFIRST_IMM $barrier, (S_CMP_EQ_U32 0, 0))>;
