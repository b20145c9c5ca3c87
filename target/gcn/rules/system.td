// The state of the wave: its hardware registers, counters, messages, waits, traps and stack.

class Effect<dag outs_, dag ins_> : InstSI<outs_, ins_> { let hasSideEffects = 1; }
// An intrinsic, and the instruction that does just what it does, with the same operands in the same order.
multiclass Direct<string intrinsic, list<ValueType> operands = [], dag ins_ = (ins), list<ValueType> results = [],
    dag outs_ = (outs)> {
  defvar op = IntrinsicName<NAME, intrinsic>.Name;
  def op : Intrinsic<results, operands, [SDNPHasChain, SDNPUniform]>, BesideInstruction;
  def NAME : Effect<outs_, ins_> { let Pattern = [!setdagop(OperandsOf<ins_>.Source, !cast<SDNode>(op))]; }
}
// The same, where the intrinsic has the instruction's name.
multiclass Bare : Direct<!tolower(NAME)>;
multiclass WithImmediate<ValueType vt> : Direct<!tolower(NAME), [vt], (ins Literal16:$simm16)>;
multiclass Reading<ValueType vt, RegisterClass dst> : Direct<!tolower(NAME), [], (ins), [vt], (outs dst:$sdst)>;

//===-- Waits, priorities and scheduling ----------------------------------===//

foreach name = ["SLEEP", "SETHALT", "INCPERFLEVEL", "DECPERFLEVEL", "WAITCNT"] in defm S_#name : WithImmediate<i32>;
foreach name = ["NOP", "SETPRIO"] in defm S_#name : WithImmediate<i16>;
let SubtargetPredicate = isGFX12Plus in {
  foreach counter = ["LOAD", "STORE", "DS", "KM", "EXP", "SAMPLE", "BVH"] in
    defm S_WAIT_#counter#CNT : WithImmediate<i16>;
  defm S_SLEEP_VAR : Direct<"s_sleep_var", [i32], (ins FirstLaneSrc:$src0)>;
}
foreach name = ["SCHED_BARRIER", "IGLP_OPT"] in defm name : Direct<!tolower(name), [i32], (ins i32imm:$mask)>;
defm SCHED_GROUP_BARRIER
    : Direct<"sched_group_barrier", [i32, i32, i32], (ins i32imm:$mask, i32imm:$size, i32imm:$syncid)>;

// gfx11 reads bit 0 as "do not wait", and gfx12 reads bit 1 as "wait".
def int_amdgcn_s_wait_event_export_ready : Intrinsic<[], [], [SDNPHasChain]>;
let SubtargetPredicate = isGFX11Plus in def S_WAIT_EVENT : Effect<(outs), (ins Literal16:$simm16)>;
def : GCNPat<(int_amdgcn_s_wait_event_export_ready), (S_WAIT_EVENT 2)>;

//===-- Caches ------------------------------------------------------------===//

defm S_DCACHE_INV : Bare;
let SubtargetPredicate = isNotGFX10Plus, OtherPredicates = [isGFX7Plus] in defm S_DCACHE_INV_VOL : Bare;
let SubtargetPredicate = HasScalarStores in defm S_DCACHE_WB : Bare;
let SubtargetPredicate = isGFX8GFX9 in defm S_DCACHE_WB_VOL : Bare;
let SubtargetPredicate = isNotGFX10Plus, Predicates = [isNotGFX940Plus], Uses = [EXEC] in {
  defm BUFFER_WBINVL1 : Bare;
  let OtherPredicates = [isGFX6] in defm BUFFER_WBINVL1_SC : Bare;
  let OtherPredicates = [isGFX7Plus] in defm BUFFER_WBINVL1_VOL : Bare;
}

//===-- Messages ----------------------------------------------------------===//

foreach name = ["SENDMSG", "SENDMSGHALT"] in let Uses = [EXEC, M0] in
  defm S_#name : Direct<"s_" # !tolower(name), [i32, i32], (ins Unsigned<16>:$simm16, M0Src:$data)>;
let Uses = [M0] in defm S_TTRACEDATA : Direct<"s_ttracedata", [i32], (ins M0Src:$data)>;
let SubtargetPredicate = isGFX10Plus in defm S_TTRACEDATA_IMM : WithImmediate<i16>;

def int_amdgcn_s_sendmsg_rtn : Intrinsic<[anyint], [i32], [SDNPHasChain, SDNPUniform]>;
let SubtargetPredicate = isGFX11Plus in foreach vt = [i32, i64] in
  def S_SENDMSG_RTN_B#vt.Size : Effect<(outs !cast<RegisterClass>("SReg_" # vt.Size):$sdst), (ins Unsigned<8>:$src0)> {
    let Pattern = [(vt (int_amdgcn_s_sendmsg_rtn timm:$src0))];
  }

//===-- Hardware registers ------------------------------------------------===//

// The low bits of a hardware register, as s_getreg and s_setreg name them.
class HardwareField<int id, int width> { int Code = !or(id, !shl(!sub(width, 1), 11)); }

let Uses = [MODE] in
defm S_GETREG_B32 : Direct<"s_getreg", [i32], (ins Unsigned<16>:$simm16), [i32], (outs SReg_32:$sdst)>;
// llc picks the cheaper forms for a constant, and for a write to MODE alone.
let Defs = [MODE], Uses = [MODE] in def S_SETREG_B32 : Effect<(outs), (ins FirstLaneReg:$sdst, Literal16:$simm16)>;
def Signed16 : Transform; // llc wants this field sign-extended
def int_amdgcn_s_setreg : Intrinsic<[], [i32, i32], [SDNPHasChain]>;
def : GCNPat<(int_amdgcn_s_setreg timm:$field, $value), (S_SETREG_B32 $value, (Signed16 $field))>;

// A division switches denormals on and back. The read takes a chain, and gives none.
def S_SETREG_B32_node : MachineNode<Profile<[], [i32, i32]>, [SDNPHasChain]>;
def S_GETREG_B32_node : MachineNode<Profile<[i32], [any]>, [SDNPVariadic, SDNPUniform]>;
def : GCNPat<(S_SETREG_B32_node $value, timm:$field), (S_SETREG_B32 $value, (Signed16 $field))>;
def : GCNPat<(S_GETREG_B32_node srcvalue, timm:$field), (S_GETREG_B32 $field)>;

// MODE's rounding, denormal, clamp, IEEE and exception bits, and from gfx9 its f16 overflow bit.
def get_fpmode : SDNode<"get_fpmode", Profile<[i32], []>, [SDNPHasChain, SDNPUniform]>;
let SubtargetPredicate = isNotGFX9Plus in
def : GCNPat<(get_fpmode), (S_AND_B32 (S_GETREG_B32 HardwareField<1, 19>.Code), 0x7f3ff)>;
let SubtargetPredicate = isGFX9Plus in
def : GCNPat<(get_fpmode), (S_AND_B32 (S_GETREG_B32 HardwareField<1, 24>.Code), 0x87f3ff)>;

def read_register : SDNode<"READ_REGISTER", SDTUnaryOp, [SDNPHasChain, SDNPUniform]>;
def write_register : SDNode<"WRITE_REGISTER", Profile<[], [any, any]>, [SDNPHasChain]>;
foreach reg = [M0, EXEC, EXEC_LO, EXEC_HI, FLAT_SCR, FLAT_SCR_LO, FLAT_SCR_HI] in {
  defvar named = "names_" # !subst("scr", "scratch", reg.AsmName);
  defvar vt = !cast<ValueType>("i" # reg.RegClass.Size);
  def named : PatLeaf<(srcvalue), GoHook>;
  def : GCNPat<(vt (read_register !cast<PatLeaf>(named))), (COPY_TO_REGCLASS reg, reg.RegClass)>;
  def : GCNPat<(write_register !cast<PatLeaf>(named), vt:$value), (SetRegister reg, $value)> {
    let Untestable = !if(!match(reg.AsmName, "^exec"), "a graph does not say which of its nodes run under the new mask",
        "");
  }
}

def int_amdgcn_pops_exiting_wave_id : Intrinsic<[i32], [], [SDNPHasChain, SDNPUniform]>;
def S_MOV_B32_sideeffects : Effect<(outs SReg_32:$sdst), (ins SSrc_b32:$src0)> { let Operation = "S_MOV_B32"; }
let SubtargetPredicate = isGFX9Plus, OtherPredicates = [isNotGFX11Plus] in
def : GCNPat<(int_amdgcn_pops_exiting_wave_id), (S_MOV_B32_sideeffects SRC_POPS_EXITING_WAVE_ID)>;

let SubtargetPredicate = HasGetWaveIdInst in defm S_GET_WAVEID_IN_WORKGROUP : Reading<i32, SReg_32_XM0_XEXEC>;

def int_amdgcn_s_getpc : Intrinsic<[i64], [], [SDNPUniform]>;
def S_GETPC_B64_pseudo : InstSI<(outs SReg_64:$sdst), (ins)> { let Pattern = [(int_amdgcn_s_getpc)]; }

//===-- Clocks ------------------------------------------------------------===//

let SubtargetPredicate = isNotGFX11Plus in defm S_MEMTIME : Reading<i64, SReg_64_XEXEC>;
let SubtargetPredicate = isGFX8GFX9GFX10 in defm S_MEMREALTIME : Reading<i64, SReg_64_XEXEC>;
let SubtargetPredicate = isGFX12Plus, Defs = [SCC] in def GET_SHADERCYCLESHILO : Effect<(outs SReg_64:$sdst), (ins)>;
defvar ShaderCycles = HardwareField<29, 20>.Code;
defvar GetRealTime = 0x83;
def : GCNPat<(i64 (readcyclecounter)), (S_MEMTIME)>;
let SubtargetPredicate = isGFX11Only in def : GCNPat<(i64 (readcyclecounter)), (Concat (S_GETREG_B32 ShaderCycles), 0)>;
def : GCNPat<(i64 (readcyclecounter)), (GET_SHADERCYCLESHILO)>;
def : GCNPat<(i64 (readsteadycounter)), (S_MEMREALTIME)>;
def : GCNPat<(i64 (readsteadycounter)), (S_SENDMSG_RTN_B64 GetRealTime)>;

//===-- Traps and ends ----------------------------------------------------===//

def AMDGPUtrap : Transfer<"TRAP", 1>;
def S_TRAP : Effect<(outs), (ins Literal16:$simm16, variable_ops)>;
def : GCNPat<(AMDGPUtrap timm:$id, variable_ops:$queue), (S_TRAP $id, $queue)>;
// llc splits the block at these, and SCC does not survive that.
foreach name = ["ENDPGM_TRAP", "SIMULATED_TRAP"] in {
  def AMDGPU#!tolower(name) : AMDGPUNode<name, SDTNone, [SDNPHasChain]>;
  let SubtargetPredicate = !if(!eq(name, "SIMULATED_TRAP"), isGFX11Plus, TruePredicate) in
  def name : Effect<(outs), (ins)> { let Defs = [SCC]; let Pattern = [(!cast<SDNode>("AMDGPU" # !tolower(name)))]; }
}
defm SI_MASKED_UNREACHABLE : Direct<"unreachable">;
def int_amdgcn_endpgm : Intrinsic<[], [], [SDNPHasChain]>;
def : GCNPat<(int_amdgcn_endpgm), (S_ENDPGM)>;

def fake_use : SDNode<"fake_use", Profile<[], [any]>, [SDNPHasChain]>;
let hasExplicitExtraOperands = 1 in def FAKE_USE : Effect<(outs), (ins variable_ops)>;
def : GCNPat<(fake_use $a), (FAKE_USE $a)>;

// These mark a place for a profiler or a debugger. A dump does not say which, so they are dropped.
foreach name = ["pseudoprobe", "annotation_label"] in {
  def !cast<string>(name) : SDNode<name, SDTNone, [SDNPHasChain]>;
  let Untestable = "it emits nothing" in def : GCNPat<(!cast<SDNode>(name)), (NoInstruction)>;
}

//===-- The stack and LDS -------------------------------------------------===//

// A saved stack pointer counts bytes for one lane, and the register counts them for the wave.
def AMDGPUwave_address : AMDGPUNode<"WAVE_ADDRESS", Profile<[i32], [i32]>>;
def stackrestore : SDNode<"stackrestore", Profile<[], [i32]>, [SDNPHasChain]>;
def Log2WaveSize : Transform;
def : GCNPat<(AMDGPUwave_address $sp), (srl $sp, (i32 (Log2WaveSize)))>;
def : GCNPat<(stackrestore (AMDGPUwave_address $sp)), (SetRegister SP_REG, $sp)>;
def : GCNPat<(stackrestore $saved), (SetRegister SP_REG, (i32 (shl $saved, (i32 (Log2WaveSize)))))>;

def SIlds : AMDGPUNode<"LDS", Profile<[i32], [any]>>;
def : GCNPat<(SIlds tglobaladdr:$variable), (S_MOV_B32 $variable)>;
def int_amdgcn_groupstaticsize : Intrinsic<[i32], [], [SDNPUniform]>;
def GET_GROUPSTATICSIZE_node : MachineNode<Profile<[i32], []>, [SDNPUniform]>;
def GET_GROUPSTATICSIZE : InstSI<(outs SReg_32:$sdst), (ins)> {
  let Pattern = [(int_amdgcn_groupstaticsize), (GET_GROUPSTATICSIZE_node)];
}

//===-- Other instructions that lowering writes as nodes ------------------===//

def SI_INIT_M0_node : MachineNode<Profile<[], [i32]>, [SDNPHasChain]>;
def : GCNPat<(SI_INIT_M0_node $value), (SetRegister M0, $value)>;
// Their operands may be divergent, so the bank is chosen afresh.
foreach op = [and, or] in {
  defvar name = "S_" # !toupper(op.Opcode) # "_B32_node";
  def name : MachineNode<Profile<[i32], [i32, i32]>>;
  def : GCNPat<(!cast<SDNode>(name) $a, $b), (op $a, $b)>;
}
def S_MOV_B64_node : MachineNode<Profile<[any], [any]>>;
def : GCNPat<(Any64 (S_MOV_B64_node Any64:$a)), (S_MOV_B64 $a)>;
def COPY_node : MachineNode<SameTypes<1>>;
def : GCNPat<(COPY_node $a), (COPY $a)>;
def COPY_TO_REGCLASS_node : MachineNode<SDTypeProfile<1, 2, [SDTCisSameAs<0, 1>, SDTCisVT<2, i32>]>>;
def : GCNPat<(COPY_TO_REGCLASS_node $a, timm), (COPY $a)>;
def IMPLICIT_DEF_node : MachineNode<SDTValue>;
def : GCNPat<(IMPLICIT_DEF_node), (IMPLICIT_DEF)> { let Untestable = "its value is undefined"; }
