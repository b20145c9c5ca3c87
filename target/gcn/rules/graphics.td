// What only shaders have: exports and the interpolation of attributes. These have no encodings, so
// they are for llc to finish.

def HasGraphics : Not<isGFX90APlus, "an instruction for shaders, which gfx90a dropped">;

//===-- Exports -----------------------------------------------------------===//

def int_amdgcn_exp : Intrinsic<[], [i32, i32, any, TypeAt<2>, TypeAt<2>, TypeAt<2>, i1, i1], [SDNPHasChain]>;
def int_amdgcn_exp_row : Intrinsic<[], [i32, i32, any, TypeAt<2>, TypeAt<2>, TypeAt<2>, i1, i32], [SDNPHasChain]>;
def int_amdgcn_exp_compr : Intrinsic<[], [i32, i32, any, TypeAt<2>, i1, i1], [SDNPHasChain]>;
// Where pairs of 16 bits are not legal, lowering makes the instruction itself.
defvar LoweredExport = Profile<[], !listsplat(any, 8)>;
def AMDGPUexport : AMDGPUNode<"EXPORT", LoweredExport, [SDNPHasChain]>;
def EXP_DONE_node : MachineNode<LoweredExport, [SDNPHasChain]>;

def ClearFlag : BitPattern<1> { let DefaultOps = (ops 0); }
class Export<dag row = (ins)> : InstSI<(outs),
    !con((ins Unsigned<6>:$tgt, VGPR_32:$src0, VGPR_32:$src1, VGPR_32:$src2, VGPR_32:$src3, ClearFlag:$vm,
              ClearFlag:$compr, Unsigned<4>:$en), row)> {
  let SubtargetPredicate = !if(!empty(row), HasGraphics, isGFX11Plus);
  let Uses = !if(!empty(row), [EXEC], [EXEC, M0]);
  let hasSideEffects = 1;
}
multiclass Exports<string suffix, int done, SDNode lowered> {
  def NAME#suffix : Export {
    let Pattern = [(int_amdgcn_exp timm:$tgt, timm:$en, Any32:$src0, $src1, $src2, $src3, done, timm:$vm),
                   (lowered timm:$tgt, Any32:$src0, Any32:$src1, Any32:$src2, Any32:$src3, timm:$vm, timm:$compr,
                            timm:$en)];
  }
  def _ROW#suffix : Export<(ins M0Src:$row)> {
    let Pattern = [(int_amdgcn_exp_row timm:$tgt, timm:$en, Any32:$src0, $src1, $src2, $src3, done, $row)];
  }
  let SubtargetPredicate = isNotGFX11Plus in
  def : GCNPat<(int_amdgcn_exp_compr timm:$tgt, timm:$en, Packed16:$src0, $src1, done, timm:$vm),
               (!cast<Instruction>(NAME # suffix) $tgt, $src0, $src1, (IMPLICIT_DEF), (IMPLICIT_DEF), $vm, -1, $en)>;
}
defm EXP : Exports<"", 0, AMDGPUexport>;
defm EXP : Exports<"_DONE", -1, EXP_DONE_node>;

//===-- Interpolation from LDS, up to gfx10 -------------------------------===//

// A node ends with the channel, the attribute, perhaps which half of it, and where the primitive's are.
class InterpolationNode<ValueType result, list<ValueType> sources, list<ValueType> half = []>
    : Intrinsic<[result], !listconcat(sources, [i32, i32], half, [i32]), [SDNPDivergent]>;
def int_amdgcn_interp_mov : InterpolationNode<f32, [i32]>;
def int_amdgcn_interp_p1 : InterpolationNode<f32, [f32]>;
def int_amdgcn_interp_p2 : InterpolationNode<f32, [f32, f32]>;
def int_amdgcn_interp_p1_f16 : InterpolationNode<f32, [f32], [i1]>;
def int_amdgcn_interp_p2_f16 : InterpolationNode<f16, [f32, f32], [i1]>;

defvar AttributeFields = (ins Unsigned<6>:$attr, Unsigned<2>:$attrchan);
class Interpolation<dag sources, list<dag> patterns, dag more = (ins)>
    : InstSI<(outs VGPR_32:$vdst), !con(sources, AttributeFields, more, (ins M0Src:$primitive))> {
  let Predicates = [HasGraphics, isNotGFX11Plus];
  let Uses = [MODE, M0, EXEC];
  let Pattern = patterns;
}
def V_INTERP_MOV_F32 : Interpolation<(ins Ranged<[ImmRange<0, 2>]>:$vsrc),
    [(int_amdgcn_interp_mov timm:$vsrc, timm:$attrchan, timm:$attr, $primitive)]>;
defvar FirstStep = [(int_amdgcn_interp_p1 $vsrc, timm:$attrchan, timm:$attr, $primitive)];
let SubtargetPredicate = Has32LDSBanks in def V_INTERP_P1_F32 : Interpolation<(ins VGPR_32:$vsrc), FirstStep>;
let SubtargetPredicate = Has16LDSBanks, Constraints = "@earlyclobber $vdst" in
def V_INTERP_P1_F32_16bank : Interpolation<(ins VGPR_32:$vsrc), FirstStep>;
let Constraints = "$vdst = $src0" in
def V_INTERP_P2_F32 : Interpolation<(ins VGPR_32:$src0, VGPR_32:$vsrc),
    [(int_amdgcn_interp_p2 $src0, $vsrc, timm:$attrchan, timm:$attr, $primitive)]>;

defvar Coordinate = (ins Zero:$src0_modifiers, VGPR_32:$src0);
defvar Addend = (ins Zero:$src2_modifiers, VGPR_32:$src2);
defvar HalfFields = (ins Flag:$high, Zero:$clamp);
defvar FirstHalfStep =
    (int_amdgcn_interp_p1_f16 (VOP3Mods $src0, $src0_modifiers), timm:$attrchan, timm:$attr, timm:$high, $primitive);
let SubtargetPredicate = Has16BitInsts in {
  let OtherPredicates = [Has32LDSBanks] in
  def V_INTERP_P1LL_F16 : Interpolation<Coordinate, [FirstHalfStep], !con(HalfFields, (ins Zero:$omod))>;
  def V_INTERP_P1LV_F16 : Interpolation<Coordinate, [], !con(Addend, HalfFields, (ins Zero:$omod))>;
  def V_INTERP_P2_F16 : Interpolation<Coordinate,
      [(int_amdgcn_interp_p2_f16 (VOP3Mods $src2, $src2_modifiers), (VOP3Mods $src0, $src0_modifiers), timm:$attrchan,
                                 timm:$attr, timm:$high, $primitive)], !con(Addend, HalfFields)>;
}
// With 16 banks, an instruction can read only one of the two parameters that it needs.
defvar ParameterP0 = 2;
let SubtargetPredicate = Has16LDSBanks in
def : GCNPat<FirstHalfStep,
             (ByName V_INTERP_P1LV_F16, (f32 (V_INTERP_MOV_F32 ParameterP0, $attr, $attrchan, $primitive)):$src2)>;

//===-- Interpolation in registers, from gfx11 ----------------------------===//

def int_amdgcn_lds_param_load : InterpolationNode<f32, []>;
def int_amdgcn_lds_direct_load : Intrinsic<[any], [i32], [SDNPHasChain, SDNPDivergent]>;
// llc fills in the fields that wait for other instructions.
def NoWaitForSources : OperandWithDefaultOps<i32, (ops 1)>;
def NoWaitForExports : OperandWithDefaultOps<i32, (ops 7)>;
multiclass ParameterLoads<Predicate where, dag waits> {
  let SubtargetPredicate = where, Uses = [M0, EXEC] in {
    def _PARAM_LOAD : InstSI<(outs VGPR_32:$vdst), !con(AttributeFields, waits, (ins M0Src:$primitive))> {
      let Pattern = [(int_amdgcn_lds_param_load timm:$attrchan, timm:$attr, $primitive)];
    }
    def _DIRECT_LOAD : InstSI<(outs VGPR_32:$vdst), !con(waits, (ins M0Src:$address))> {
      let Pattern = [(Any32 (int_amdgcn_lds_direct_load $address))];
      let hasSideEffects = 1;
    }
  }
}
defm LDS : ParameterLoads<isGFX11Only, (ins Zero:$waitvdst)>;
defm DS : ParameterLoads<isGFX12Plus, (ins Zero:$waitvdst, NoWaitForSources:$waitvsrc)>;

class InRegisters<RegisterClass dst, RegisterClass parameter, RegisterClass addend, dag fields, bit readsMode = 1>
    : InstSI<(outs dst:$vdst), !con((ins Zero:$src0_modifiers, parameter:$src0, Zero:$src1_modifiers, VGPR_32:$src1,
                                         Zero:$src2_modifiers, addend:$src2, Zero:$clamp), fields,
                                    (ins NoWaitForExports:$waitexp))> {
  let SubtargetPredicate = isGFX11Plus;
  let Uses = !if(readsMode, [M0, EXEC, MODE], [M0, EXEC]);
}
defvar Negatable = (ops (VOP3BMods $src0, $src0_modifiers), (VOP3BMods $src1, $src1_modifiers),
                        (VOP3BMods $src2, $src2_modifiers));
foreach step = ["p10", "p2"] in {
  def int_amdgcn_interp_inreg_#step : Intrinsic<[f32], [f32, f32, f32], [SDNPDivergent]>;
  def V_INTERP_#!toupper(step)#_F32_inreg : InRegisters<VGPR_32, VGPR_32, VGPR_32, (ins)> {
    let Pattern = [!setdagop(Negatable, !cast<SDNode>("int_amdgcn_interp_inreg_" # step))];
  }
}
// A parameter is one half of its register. The first step adds such a half too, and the second gives one.
multiclass HalfStep<string name, bit isFirst, bit readsMode> {
  defvar op = IntrinsicName<NAME, "interp_" # name # "_f16">.Name;
  def op : Intrinsic<[!if(isFirst, f32, f16)], [f32, f32, f32, i1], [SDNPDivergent]>;
  let True16Predicate = UseFakeTrue16Insts in
  def _fake16 : InRegisters<VGPR_32, VGPR_32, VGPR_32, (ins Zero:$op_sel), readsMode>;
  let True16Predicate = UseRealTrue16Insts in
  def _t16 : InRegisters<!if(isFirst, VGPR_32, VGPR_16), VGPR_16, !if(isFirst, VGPR_16, VGPR_32), (ins Zero:$op_sel),
                         readsMode>;
  foreach high = [0, 1] in {
    defvar source = (!cast<SDNode>(op) (VOP3BMods $p, $pSign), (VOP3BMods $src1, $src1_modifiers),
                                       (VOP3BMods $q, $qSign), !sub(0, high));
    // The sign of a word is that of its high half, so it means nothing for the low one.
    defvar pSign = !if(high, (COPY $pSign), (i32 0));
    defvar qSign = !if(!or(high, !not(isFirst)), (COPY $qSign), (i32 0));
    defvar half = !mul(high, SRCMODS.OP_SEL_0);
    def : GCNPat<source, (ByName !cast<Instruction>(NAME # "_fake16"), (Union pSign, half):$src0_modifiers,
        (COPY $p):$src0, (Union qSign, !if(isFirst, half, 0)):$src2_modifiers, (COPY $q):$src2)>;
    def : GCNPat<source, (!cast<Instruction>(NAME # "_t16") pSign, (f16 (Slice $p, high)), $src1_modifiers, $src1,
        qSign, !if(isFirst, (f16 (Slice $q, high)), (COPY $q)))>;
  }
}
defm V_INTERP_P10_F16_F32_inreg : HalfStep<"inreg_p10", 1, 1>;
defm V_INTERP_P2_F16_F32_inreg : HalfStep<"inreg_p2", 0, 1>;
defm V_INTERP_P10_RTZ_F16_F32_inreg : HalfStep<"p10_rtz", 1, 0>;
defm V_INTERP_P2_RTZ_F16_F32_inreg : HalfStep<"p2_rtz", 0, 0>;
