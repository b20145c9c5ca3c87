// The nodes that only the legalizer makes.

// A waterfall loop saves the active lanes, enters with those that share the first one's operands,
// and repeats for the rest. SI_END_CF brings back the lanes that it saved.
def waterfall_begin : SDNode<"waterfall.begin", Profile<[any], []>, [SDNPHasChain, SDNPUniform]>;
def waterfall_enter : SDNode<"waterfall.enter", Profile<[any], [i1]>, [SDNPHasChain, SDNPUniform]>;
def waterfall_repeat : SDNode<"waterfall.repeat", Profile<[], [any, any]>, [SDNPHasChain]>;

let isTerminator = 1, Traits = BranchTrait, Uses = [EXEC] in
def SI_WATERFALL_LOOP : InstSI<(outs), (ins unknown:$target)>;
foreach vt = [i32, i64] in let WaveSizePredicate = !cast<Predicate>("isWave" # vt.Size) in {
  defvar suffix = "_B" # vt.Size;
  let Defs = [EXEC, SCC], Uses = [EXEC], hasSideEffects = 1 in
  def S_AND_SAVEEXEC#suffix : InstSI<(outs SReg_1_XEXEC:$sdst), (ins SReg_1:$src0)>;
  let Defs = [SCC], isTerminator = 1 in
  def S_XOR#suffix#_term : InstSI<(outs SReg_1:$sdst), (ins SReg_1:$src0, SReg_1:$src1)>;

  let Untestable = "it has a meaning only as a part of a loop" in {
    def : GCNPat<(vt (waterfall_begin)), (!cast<Instruction>("S_MOV" # suffix) WaveExec)>;
    def : GCNPat<(vt (waterfall_enter $matches)), (!cast<Instruction>("S_AND_SAVEEXEC" # suffix) $matches)>;
    def : GCNPat<(waterfall_repeat vt:$remaining, bb:$target),
        (Sequence (SetRegister WaveExec, (!cast<Instruction>("S_XOR" # suffix # "_term") WaveExec, $remaining)),
            (SI_WATERFALL_LOOP $target))>;
  }
}

// Two values as the two results of one node.
def both : SDNode<"both", SDTypeProfile<2, 2, [SDTCisSameAs<0, 2>, SDTCisSameAs<1, 3>]>>;
let Untestable = "it emits nothing" in def : GCNPat<(both $a, $b), (Results (COPY $a), (COPY $b))>;
