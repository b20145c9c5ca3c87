// Instructions that no built-in rule selects, and that the back end writes.

//===-- Scalar, with a short constant -------------------------------------===//

def S_MOVK_I32 : SALU<(outs SReg_32:$sdst), (ins Literal16:$simm16)>;
let Constraints = "$sdst = $sdst_in" in {
  def S_MULK_I32 : SALU<(outs SReg_32:$sdst), (ins SReg_32:$sdst_in, Literal16:$simm16)>;
  let Defs = [SCC] in def S_ADDK_I32 : SALU<(outs SReg_32:$sdst), (ins SReg_32:$sdst_in, Literal16:$simm16)>;
  foreach value = [0, 1] in {
    def S_BITSET#value#_B32 : SALU<(outs SReg_32:$sdst), (ins SSrc_b32:$src0, SReg_32:$sdst_in)>;
    def S_BITSET#value#_B64 : SALU<(outs SReg_64:$sdst), (ins SSrc_b32:$src0, SReg_64:$sdst_in)>;
  }
}
let SubtargetPredicate = isNotGFX12Plus, Defs = [SCC] in
foreach name = ["EQ", "LG", "GT", "GE", "LT", "LE"] in foreach type = ["I32", "U32"] in
  def S_CMPK_#name#_#type : SALU<(outs SCCValue:$scc), (ins SReg_32:$sdst, Literal16:$simm16)>;
foreach name = ["EQ", "LG"] in def S_CMP_#name#_I32 : SOPC<SSrc_b32>;
def S_FMAAK_F32 : ScalarFloat<(ins SCSrc_b32:$src0, SCSrc_b32:$src1, Literal32:$imm)>;
def S_FMAMK_F32 : ScalarFloat<(ins SCSrc_b32:$src0, Literal32:$imm, SCSrc_b32:$src1)>;

let Defs = [MODE], Uses = [MODE] in {
  def S_SETREG_B32_mode : SALU<(outs), (ins SReg_32:$sdst, Literal16:$simm16)>;
  def S_SETREG_IMM32_B32 : Effect<(outs), (ins Literal32:$src0, Literal16:$simm16)>;
  def S_SETREG_IMM32_B32_mode : SALU<(outs), (ins Literal32:$src0, Literal16:$simm16)>;
  let SubtargetPredicate = isGFX10Plus in def S_ROUND_MODE : SOPP<(ins Unsigned<4>:$simm16)>;
}

//===-- Control flow ------------------------------------------------------===//

let Defs = [EXEC, SCC], Uses = [EXEC], hasSideEffects = 1 in foreach name = ["OR", "XOR", "ANDN2", "ANDN1"] in {
  let SubtargetPredicate = isGFX10Plus in def S_#name#_SAVEEXEC_B32 : SOP1_32;
  let SubtargetPredicate = !if(!eq(name, "ANDN1"), isGFX9Plus, TruePredicate) in def S_#name#_SAVEEXEC_B64 : SOP1_64;
}
let isTerminator = 1, Traits = BranchTrait in {
  let Uses = [VCC] in def S_CBRANCH_VCCZ : SOPP<(ins unknown:$target, VCCSrc:$cond)>;
  let Uses = [EXEC] in foreach name = ["Z", "NZ"] in def S_CBRANCH_EXEC#name : SOPP<(ins unknown:$target)>;
  def S_SETPC_B64 : SALU<(outs), (ins SReg_64:$src0)>;
  let Traits = ReturnTrait in def S_SETPC_B64_return : SALU<(outs), (ins SReg_64:$src0, variable_ops)>;
}
def S_GETPC_B64 : SALU<(outs SReg_64:$sdst), (ins)>;
let isCall = 1 in {
  def S_SWAPPC_B64 : SOP1_64;
  let Operation = "S_SWAPPC_B64" in
  def SI_CALL : SALU<(outs SReg_64:$sdst), (ins SReg_64:$src0, unknown:$callee, variable_ops)>;
}
// Ends the lives of its operands, and defines the first anew if that is a result.
let hasExplicitExtraOperands = 1 in def KILL : InstSI<(outs), (ins variable_ops)>;

//===-- Waits and hints ---------------------------------------------------===//

class Hint<Predicate where, dag ins_ = (ins Literal16:$simm16)> : Effect<(outs), ins_> {
  let SubtargetPredicate = where;
}
def isGFX10GFX11Only : AllOf<[isGFX10Plus, isNotGFX12Plus], "an instruction of gfx10 or gfx11">;
foreach counter = ["VS", "VM", "EXP", "LGKM"] in
  def S_WAITCNT_#counter#CNT : Hint<isGFX10GFX11Only, (ins SReg_32:$sdst, Literal16:$simm16)>;
foreach counter = ["LOAD", "STORE"] in def S_WAIT_#counter#CNT_DSCNT : Hint<isGFX12Plus>;
foreach name = ["WAITCNT_DEPCTR", "CLAUSE"] in def S_#name : Hint<isGFX10Plus>;
def S_INST_PREFETCH : Hint<isGFX10GFX11Only>;
def S_DELAY_ALU : Hint<isGFX11Plus>;
foreach name = ["CODE_END", "WAIT_IDLE"] in def S_#name : Hint<isGFX10Plus, (ins)>;
def V_NOP_e32 : VALU<(outs), (ins)> { let hasSideEffects = 1; }
// The memory model asks for a wait with this, and the pass that counts accesses replaces it.
def WAIT_IF_PENDING : Effect<(outs), (ins i32imm:$simm16)>;

//===-- Caches ------------------------------------------------------------===//

def S_ICACHE_INV : Hint<TruePredicate, (ins)>;
def S_GL1_INV : Hint<isGFX10GFX11Only, (ins)>;
let Uses = [EXEC] in {
  foreach level = [0, 1] in def BUFFER_GL#level#_INV : Hint<isGFX10GFX11Only, (ins)>;
  def BUFFER_INVL2 : Hint<isGFX90APlus, (ins)> { let OtherPredicates = [isNotGFX940Plus]; }
  def BUFFER_WBL2 : Hint<isGFX90APlus, (ins CPolField:$cpol)>;
  def BUFFER_INV : Hint<isGFX940Plus, (ins CPolField:$cpol)>;
  foreach name = ["INV", "WB", "WBINV"] in def GLOBAL_#name : Hint<isGFX12Plus, (ins CPolField:$cpol)>;
}

//===-- Vector moves ------------------------------------------------------===//

defm V_MOV_B32 : VOP<I32_1>;
let SubtargetPredicate = isGFX940Plus in defm V_MOV_B64 : VOP<Shape<i64, [I64]>>;
let SubtargetPredicate = isGFX90APlus in {
  def V_PK_MOV_B32 : VOPInst<Shape<v2i32, [V2F32, V2F32], PackedFields>>;
  def V_ACCVGPR_MOV_B32 : VALU<(outs AGPR_32:$vdst), (ins AGPR_32:$src0)>;
}
let SubtargetPredicate = HasMAIInsts in {
  def V_ACCVGPR_READ_B32_e64 : VALU<(outs VGPR_32:$vdst), (ins AGPR_32:$src0)>;
  def V_ACCVGPR_WRITE_B32_e64 : VALU<(outs AGPR_32:$vdst), (ins RegisterOperand<VGPR_32, ImmB32>:$src0)>;
}
let SubtargetPredicate = isGFX9Plus, Constraints = "$vdst = $src1, $vdst1 = $src0" in
def V_SWAP_B32 : VALU<(outs VGPR_32:$vdst, VGPR_32:$vdst1), (ins VGPR_32:$src0, VGPR_32:$src1)>;

//===-- Operands the other way round --------------------------------------===//

defm V_SUBREV_F32 : VOP<F32_2>;
let SubtargetPredicate = Has16BitInsts in defm V_SUBREV_F16 : VOP16<F16_2>;
let SubtargetPredicate = HasAddNoCarryInsts in defm V_SUBREV_U32 : VOP<I32_2Clamp>;
let SubtargetPredicate = isGFX8GFX9 in defm V_SUBREV_U16 : VOP<Shape<i16, [I16, I16], Clamp>>;
def V_SUBREV_CO_U32_e64 : CarryOut;
def V_SUBBREV_U32_e64 : CarryOut<(ins SReg_1_XEXEC:$src2)>;

//===-- Indexed registers -------------------------------------------------===//

// M0 is added to a register's number. Where that is the destination's, the destination is an
// input, and the tuple that it lies in is an implicit operand.
let Uses = [M0] in foreach size = [32, 64] in {
  defvar register = !cast<RegisterClass>("SReg_" # size);
  def S_MOVRELS_B#size : SOP1<register, register>;
  def S_MOVRELD_B#size : SALU<(outs), (ins register:$sdst, !cast<DAGOperand>("SSrc_b" # size):$src0)>;
}
let Uses = [M0, EXEC] in {
  let SubtargetPredicate = AnyOf<[isNotGFX9Plus, isGFX10Plus], "relative moves, which gfx9 lacks"> in {
    def V_MOVRELS_B32_e32 : VALU<(outs VGPR_32:$vdst), (ins VGPR_32:$src0)>;
    def V_MOVRELD_B32_e32 : VALU<(outs), (ins VGPR_32:$vdst, AnyLiteral:$src0)>;
  }
}
// gfx9 has a mode instead, in which M0 applies to any vector instruction.
let SubtargetPredicate = isGFX8GFX9 in {
  let Uses = [EXEC, M0], Operation = "V_MOV_B32" in {
    def V_MOV_B32_indirect_read : VALU<(outs VGPR_32:$vdst), (ins AnyLiteral:$src0)>;
    def V_MOV_B32_indirect_write : VALU<(outs), (ins VGPR_32:$vdst, AnyLiteral:$src0)>;
  }
  let hasSideEffects = 1 in {
    let Defs = [M0, MODE], Uses = [M0, MODE] in {
      def S_SET_GPR_IDX_ON : SALU<(outs), (ins SSrc_b32:$src0, Unsigned<4>:$src1)>;
      def S_SET_GPR_IDX_IDX : SALU<(outs), (ins SSrc_b32:$src0)>;
    }
    let Defs = [MODE], Uses = [MODE] in def S_SET_GPR_IDX_OFF : SOPP;
  }
}
