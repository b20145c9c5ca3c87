// Branches, the EXEC-mask pseudo-instructions, calls and returns.

class SOPP<dag ins_ = (ins)> : SALU<(outs), ins_>;

//===-- Uniform branches --------------------------------------------------===//

let isTerminator = 1, Traits = BranchTrait in {
  def S_BRANCH : SOPP<(ins unknown:$target)>;
  let Uses = [SCC] in foreach value = [0, 1] in def S_CBRANCH_SCC#value : SOPP<(ins unknown:$target, SCCValue:$cond)>;
  let Uses = [VCC] in def S_CBRANCH_VCCNZ : SOPP<(ins unknown:$target, VCCSrc:$cond)>;
  let hasSideEffects = 1 in def SI_BR_UNDEF : SOPP<(ins unknown:$target)>;
}
def : GCNPat<(br bb:$target), (S_BRANCH $target)>;
let Untestable = "a branch on an undefined value has no behaviour to compare" in
def : GCNPat<(brcond undef, bb:$target), (SI_BR_UNDEF $target)>;
def : GCNPat<(brcond inSCC:$cond, bb:$target), (S_CBRANCH_SCC1 $target, $cond)>;
// llc drops the AND where the mask comes straight from a compare.
foreach wave = [32, 64] in let WaveSizePredicate = !cast<Predicate>("isWave" # wave) in {
  def : GCNPat<(brcond $cond, bb:$target),
      (S_CBRANCH_VCCNZ $target, (!cast<Instruction>("S_AND_B" # wave) WaveExec, $cond))>;
  def : GCNPat<(brcond (negation $cond), bb:$target),
      (S_CBRANCH_VCCNZ $target, (!cast<Instruction>("S_ANDN2_B" # wave) WaveExec, $cond))>;
}
let AddedComplexity = 1 in def : GCNPat<(brcond (negation inSCC:$cond), bb:$target), (S_CBRANCH_SCC0 $target, $cond)>;

//===-- Divergent control flow --------------------------------------------===//

def AMDGPUif : AMDGPUNode<"IF", Profile<[any], [i1, any]>, [SDNPHasChain]>;
def AMDGPUelse : AMDGPUNode<"ELSE", Profile<[any], [any, any]>, [SDNPHasChain]>;
def AMDGPUloop : AMDGPUNode<"LOOP", Profile<[], [any, any]>, [SDNPHasChain]>;
def SI_IF_BREAK_node : MachineNode<Profile<[any], [i1, any]>>;
def SI_END_CF_node : MachineNode<Profile<[], [any]>, [SDNPHasChain]>;

// The saved lanes, as an integer as wide as the wave.
def waveMask : PatLeaf<(LaneMaskInt srcvalue), GoHook>;
def wave_if : PatFrag<Two, (AMDGPUif $a, $b), GoHook>;

let Defs = [EXEC, SCC], Uses = [EXEC], hasSideEffects = 1 in {
  let isTerminator = 1, Traits = BranchTrait in {
    def SI_IF : InstSI<(outs SReg_1:$dst), (ins SReg_1:$vcc, unknown:$target)> {
      let Pattern = [(wave_if $vcc, bb:$target)];
    }
    def SI_ELSE : InstSI<(outs SReg_1:$dst), (ins SReg_1:$src, unknown:$target)> {
      let Pattern = [(AMDGPUelse waveMask:$src, bb:$target)];
    }
    def SI_LOOP : InstSI<(outs), (ins SReg_1:$saved, unknown:$target)> {
      let Pattern = [(AMDGPUloop waveMask:$saved, bb:$target)];
    }
  }
  let isBlockPrologue = 1, mayLoad = 1, mayStore = 1 in
  def SI_END_CF : InstSI<(outs), (ins SReg_1:$saved)> { let Pattern = [(SI_END_CF_node waveMask:$saved)]; }
}
let Defs = [SCC] in
def SI_IF_BREAK : InstSI<(outs SReg_1:$dst), (ins SReg_1:$vcc, SReg_1:$src)> {
  let Pattern = [(SI_IF_BREAK_node $vcc, waveMask:$src)];
}

//===-- Calls and returns -------------------------------------------------===//

class Transfer<string name, int operands>
    : AMDGPUNode<name, SDTypeProfile<0, operands, []>, [SDNPHasChain, SDNPVariadic]>;
def AMDGPUcall : Transfer<"CALL", 2>;
def AMDGPUtc_return : Transfer<"TC_RETURN", 3>;
def AMDGPUtc_return_gfx : Transfer<"TC_RETURN_GFX", 3>;
def AMDGPUret_glue : Transfer<"RET_GLUE", 0>;
def AMDGPUreturn_to_epilog : Transfer<"RETURN_TO_EPILOG", 0>;
def AMDGPUendpgm : Transfer<"ENDPGM", 0>;

let Defs = [SCC], hasSideEffects = 1 in {
  def ADJCALLSTACKUP : SOPP<(ins i32imm:$amt0, i32imm:$amt1)> {
    let Pattern = [(callseq_start timm:$amt0, timm:$amt1)];
  }
  def ADJCALLSTACKDOWN : SOPP<(ins i32imm:$amt0, i32imm:$amt1)> {
    let Pattern = [(callseq_end timm:$amt0, timm:$amt1)];
  }
}
let isCall = 1 in {
  def SI_CALL_ISEL : InstSI<(outs), (ins SReg_64:$src0, unknown:$callee, variable_ops)>;
  let isTerminator = 1, Operation = "S_SETPC_B64", Traits = ReturnTrait in {
    def SI_TCRETURN : InstSI<(outs), (ins CCR_SGPR_64:$src0, unknown:$callee, i32imm:$fpdiff, variable_ops)>;
    def SI_TCRETURN_GFX : InstSI<(outs), (ins Gfx_CCR_SGPR_64:$src0, unknown:$callee, i32imm:$fpdiff, variable_ops)>;
  }
}
let isTerminator = 1, Traits = ReturnTrait in {
  def SI_RETURN : SOPP<(ins variable_ops)>;
  let hasExplicitExtraOperands = 1 in def SI_RETURN_TO_EPILOG : SOPP<(ins variable_ops)>;
  let hasSideEffects = 1 in def S_ENDPGM : SOPP<(ins ZeroOr16:$simm16)>;
}
def : GCNPat<(AMDGPUcall i64:$target, $callee, variable_ops:$rest), (SI_CALL_ISEL $target, $callee, $rest)>;
def : GCNPat<(AMDGPUtc_return i64:$target, $callee, timm:$fpdiff, variable_ops:$rest),
    (SI_TCRETURN $target, $callee, $fpdiff, $rest)>;
def : GCNPat<(AMDGPUtc_return_gfx i64:$target, $callee, timm:$fpdiff, variable_ops:$rest),
    (SI_TCRETURN_GFX $target, $callee, $fpdiff, $rest)>;
def : GCNPat<(AMDGPUret_glue variable_ops:$results), (SI_RETURN $results)>;
def : GCNPat<(AMDGPUreturn_to_epilog variable_ops:$results), (SI_RETURN_TO_EPILOG $results)>;
def : GCNPat<(AMDGPUendpgm variable_ops), (S_ENDPGM)>;

//===-- Addresses and the stack -------------------------------------------===//

def SIpc_add_rel_offset : AMDGPUNode<"PC_ADD_REL_OFFSET", Profile<[i64], [any, any]>>;
let Defs = [SCC] in def SI_PC_ADD_REL_OFFSET : SALU<(outs SReg_64:$dst), (ins unknown:$ptr_lo, unknown:$ptr_hi)> {
  let Pattern = [(SIpc_add_rel_offset tglobaladdr:$ptr_lo, $ptr_hi)];
}
def S_MOV_B32_node : MachineNode<Profile<[any], [any]>>;
def V_MOV_B32_e32_node : MachineNode<Profile<[any], [any]>>;
def : GCNPat<(Any32 (S_MOV_B32_node UpTo32:$a)), (S_MOV_B32 $a)>;
def : GCNPat<(Any32 (V_MOV_B32_e32_node UpTo32:$a)), (V_MOV_B32_e32 $a)>;

def LIFETIME_START : InstSI<(outs), (ins unknown:$slot)> { let Pattern = [(lifetime_start tframeindex:$slot)]; }
def LIFETIME_END : InstSI<(outs), (ins unknown:$slot)> { let Pattern = [(lifetime_end tframeindex:$slot)]; }
