// Operations that change which lanes run, or that ask.

//===-- Whole-wave and whole-quad values ----------------------------------===//

// Each marks a value as one that more lanes must compute. llc widens EXEC around its instructions.
foreach name = ["wqm", "softwqm", "strict_wqm", "strict_wwm", "wwm"] in
  def int_amdgcn_#name : Intrinsic<[any], [TypeAt<0>]>;
multiclass Widened<list<SDNode> intrinsics, string constraints = ""> {
  defvar op = PatFrags<One, !foreach(intrinsic, intrinsics, (intrinsic $a))>;
  foreach size = [32, 64, 96, 128, 256, 512] in let Mnemonic = NAME, Constraints = constraints, Uses = [EXEC] in {
    defvar scalar = !cast<RegisterClass>("SReg_" # size);
    defvar vector = VRegOfSize<size>.Class;
    defvar source = (TypeSet<AnyOfSize<size>.Types> (op $src0));
    def _S#size : SALU<(outs scalar:$vdst), (ins scalar:$src0)> { let Pattern = [source]; }
    def _V#size : InstSI<(outs vector:$vdst), (ins vector:$src0)> { let Pattern = [source]; }
  }
}
defm WQM : Widened<[int_amdgcn_wqm]>;
defm SOFT_WQM : Widened<[int_amdgcn_softwqm]>;
defm STRICT_WQM : Widened<[int_amdgcn_strict_wqm], "@earlyclobber $vdst">;
defm STRICT_WWM : Widened<[int_amdgcn_strict_wwm, int_amdgcn_wwm], "@earlyclobber $vdst">;

// llc replaces the last operand with the lanes that were active before it widened EXEC.
def V_SET_INACTIVE_B32 : VALU<(outs VGPR_32:$vdst),
    (ins Zero:$src0_modifiers, VSrc_b32:$src0, Zero:$src1_modifiers, VSrc_b32:$src1, SReg_1_XEXEC:$src2)>;
foreach name = ["set_inactive", "set_inactive_chain_arg"] in {
  def int_amdgcn_#name : Intrinsic<[any], [TypeAt<0>, TypeAt<0>], [SDNPDivergent]>;
  def : GCNPat<(UpTo32 (!cast<SDNode>("int_amdgcn_" # name) $active, $inactive)),
      (V_SET_INACTIVE_B32 $active, $inactive, (IMPLICIT_DEF))>;
}

//===-- Killing lanes -----------------------------------------------------===//

def int_amdgcn_kill : Intrinsic<[], [i1], [SDNPHasChain]>;
def int_amdgcn_wqm_demote : Intrinsic<[], [i1], [SDNPHasChain]>;
def int_amdgcn_live_mask : Intrinsic<[i1], [], [SDNPHasChain, SDNPDivergent]>;
def int_amdgcn_ps_live : Intrinsic<[i1], [], [SDNPDivergent]>;

// The lanes in which $src is false end.
def Survivors : RegisterOperand<SReg_1_XEXEC, ImmB32>;
class Kill<SDNode op> : InstSI<(outs), (ins Survivors:$src, Zero:$killvalue)> {
  let Defs = [EXEC, SCC];
  let Uses = [EXEC];
  let hasSideEffects = 1;
  let Pattern = [(op $src)];
}
def SI_KILL_I1_PSEUDO : Kill<int_amdgcn_kill>;
def SI_DEMOTE_I1 : Kill<int_amdgcn_wqm_demote>;
// llc turns this into one compare of the lanes to end. It takes LLVM's number for the condition.
let Defs = [VCC, SCC], Uses = [EXEC], hasSideEffects = 1 in
def SI_KILL_F32_COND_IMM_PSEUDO : InstSI<(outs), (ins AnyBank32:$src0, i32imm:$src1, i32imm:$cond)>;
defvar OrderedCodes = [SETOEQ, SETOGT, SETOGE, SETOLT, SETOLE, SETONE];
foreach i = !range(OrderedCodes) in
  def : GCNPat<(int_amdgcn_kill (setcc f32:$a, 0, OrderedCodes[i])), (SI_KILL_F32_COND_IMM_PSEUDO $a, 0, !add(i, 1))>;
def SI_LIVE_MASK : InstSI<(outs SReg_1:$dst), (ins)> { let Uses = [EXEC]; let Pattern = [(int_amdgcn_live_mask)]; }
// llc rejects one whose result is dead.
let HasNoUse = 1, AddedComplexity = 1, Untestable = "it emits nothing" in
def : GCNPat<(int_amdgcn_live_mask), (NoInstruction)>;
def SI_PS_LIVE : InstSI<(outs SReg_1:$dst), (ins)> { let Pattern = [(int_amdgcn_ps_live)]; }

//===-- Setting EXEC on entry ---------------------------------------------===//

def int_amdgcn_init_exec : Intrinsic<[], [i64], [SDNPHasChain]>;
def int_amdgcn_init_exec_from_input : Intrinsic<[], [i32, i32], [SDNPHasChain]>;
def int_amdgcn_init_whole_wave : Intrinsic<[i1], [], [SDNPHasChain, SDNPDivergent]>;
def AMDGPUwhole_wave_setup : AMDGPUNode<"WHOLE_WAVE_SETUP", Profile<[i1], []>, [SDNPHasChain, SDNPDivergent]>;

let Defs = [EXEC], hasSideEffects = 1 in {
  def SI_INIT_EXEC : InstSI<(outs), (ins i64imm:$src)> { let Pattern = [(int_amdgcn_init_exec timm:$src)]; }
  def SI_INIT_EXEC_FROM_INPUT : InstSI<(outs), (ins SReg_32:$input, Unsigned<5>:$shift)> {
    let Pattern = [(int_amdgcn_init_exec_from_input $input, timm:$shift)];
  }
  let Uses = [EXEC] in {
    def SI_INIT_WHOLE_WAVE : InstSI<(outs SReg_1:$dst), (ins)> { let Pattern = [(int_amdgcn_init_whole_wave)]; }
    def SI_WHOLE_WAVE_FUNC_SETUP : InstSI<(outs SReg_1:$dst), (ins)> { let Pattern = [(AMDGPUwhole_wave_setup)]; }
  }
}

//===-- Leaving whole-wave and chain functions ----------------------------===//

def AMDGPUwhole_wave_return : Transfer<"WHOLE_WAVE_RETURN", 0>;
def AMDGPUtc_return_whole_wave : Transfer<"TC_RETURN_GFX_WholeWave", 3>;
def AMDGPUtc_return_chain : Transfer<"TC_RETURN_CHAIN", 4>;
def AMDGPUtc_return_chain_dvgpr : Transfer<"TC_RETURN_CHAIN_DVGPR", 7>;

// llc replaces $orig_exec with the mask that the function's setup saved.
let isTerminator = 1, hasSideEffects = 1 in {
  def SI_WHOLE_WAVE_FUNC_RETURN : InstSI<(outs), (ins SReg_1:$orig_exec, variable_ops)>;
  let isCall = 1 in
  def SI_TCRETURN_GFX_WholeWave
      : InstSI<(outs), (ins SReg_1:$orig_exec, Gfx_CCR_SGPR_64:$src0, unknown:$callee, i32imm:$fpdiff, variable_ops)>;
}
def : GCNPat<(AMDGPUwhole_wave_return variable_ops:$results), (SI_WHOLE_WAVE_FUNC_RETURN (IMPLICIT_DEF), $results)>;
def : GCNPat<(AMDGPUtc_return_whole_wave i64:$target, $callee, timm:$fpdiff, variable_ops:$rest),
             (SI_TCRETURN_GFX_WholeWave (IMPLICIT_DEF), $target, $callee, $fpdiff, $rest)>;

class ChainCall<dag operands>
    : InstSI<(outs), !con((ins SGPR_64:$src0, unknown:$callee, i32imm:$fpdiff), operands, (ins variable_ops))> {
  let isCall = 1;
  let isTerminator = 1;
  let SubtargetPredicate = isGFX10Plus;
}
foreach vt = [i32, i64] in let WaveSizePredicate = !cast<Predicate>("isWave" # vt.Size) in {
  def SI_CS_CHAIN_TC_W#vt.Size : ChainCall<(ins !cast<DAGOperand>("SSrc_b" # vt.Size):$exec)>;
  def : GCNPat<(AMDGPUtc_return_chain i64:$target, $callee, timm:$fpdiff, vt:$exec, variable_ops:$rest),
               (!cast<Instruction>("SI_CS_CHAIN_TC_W" # vt.Size) $target, $callee, $fpdiff, $exec, $rest)>;
}
// This one first asks for more registers, and goes to the fallback if it gets none.
let WaveSizePredicate = isWave32, OtherPredicates = [isGFX12Plus] in
def SI_CS_CHAIN_TC_W32_DVGPR : ChainCall<(ins SSrc_b32:$exec, SSrc_b32:$numvgprs, SSrc_b32:$fbexec, SGPR_64:$fbcallee)>;
def : GCNPat<(AMDGPUtc_return_chain_dvgpr i64:$target, srcvalue, timm:$fpdiff, i32:$exec, i32:$count, i32:$fbexec,
    i64:$fallback, variable_ops:$rest),
             (SI_CS_CHAIN_TC_W32_DVGPR $target, 0, $fpdiff, $exec, $count, $fbexec, $fallback, $rest)>;

//===-- Convergence tokens ------------------------------------------------===//

// They limit how the IR may be transformed. No pass after selection reads them, so they are dropped.
class DroppedToken<dag source> : GCNPat<source, (IMPLICIT_DEF)> { let Untestable = "a token has no value to compare"; }
foreach name = ["entry", "anchor"] in {
  def convergencectrl_#name : SDNode<"convergencectrl_" # name, SDTValue>;
  def : DroppedToken<(!cast<SDNode>("convergencectrl_" # name))>;
}
def convergencectrl_loop : SDNode<"convergencectrl_loop", SDTUnaryOp>;
def : DroppedToken<(convergencectrl_loop srcvalue)>;
def convergencectrl_glue : SDNode<"convergencectrl_glue", Profile<[], [any]>>;
def CONVERGENCECTRL_GLUE_node : MachineNode<Profile<[], [any]>>;
foreach op = [convergencectrl_glue, CONVERGENCECTRL_GLUE_node] in def : GCNPat<(op srcvalue), (NoInstruction)>;
