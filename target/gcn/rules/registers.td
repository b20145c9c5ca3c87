// Register classes, physical registers and operand types.

defvar DataTypes = !filter(vt, !instances<ValueType>("^(v[0-9]+)?(i8|i16|i32|i64|i128|f16|bf16|f32|f64)$"),
    !ge(vt.Size, 16));
class TypesOfSize<int size> : TypeSet<!filter(vt, DataTypes, !eq(vt.Size, size))>;
def Any16 : TypeSet<[i16, f16, bf16]>;
defvar TupleSizes = [64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 512, 1024];
foreach size = !listconcat([32], TupleSizes) in def Any#size : TypesOfSize<size>;
def Packed16 : TypeSet<[v2i16, v2f16, v2bf16]>;
def UpTo32 : TypeSet<!listconcat(Any16.RegTypes, Any32.RegTypes)>;
class AnyOfSize<int size> { list<ValueType> Types = !if(!eq(size, 32), UpTo32, !cast<TypeSet>("Any" # size)).RegTypes; }

// The kinds of register. The general scalar ones are split in three, because a tail call's
// target must be in one that the epilogue does not restore.
defvar TailCallSGPR = 1;
defvar GfxTailCallSGPR = 2;
defvar SGPR = 7;
defvar VCCKind = 8;
defvar M0Kind = 16;
defvar ExecLoKind = 32;
defvar ExecHiKind = 64;
defvar NullKind = 128;
defvar VGPR = 256;
defvar AGPR = 512;
defvar MergedMask = 1024;
defvar SCCKind = 2048;

class ScalarClass<int size, int members>
    : RegisterClass<ScalarBank, size, members,
        !listconcat(AnyOfSize<size>.Types, !if(!le(size, 64), [i1], []<ValueType>))>;
class VectorClass<int size, int members> : RegisterClass<VectorBank, size, members, AnyOfSize<size>.Types>;
// Another name for a class, or for one of two.
class Alias<RegisterClass then_, Predicate when = TruePredicate, RegisterClass else_ = then_>
    : RegisterClass<then_.Bank, then_.Size, then_.Members, then_.RegTypes> {
  let If = when; let Then = then_; let Else = else_;
}

def SGPR_32 : ScalarClass<32, SGPR>;
def SReg_32_XM0_XEXEC : ScalarClass<32, !or(SGPR, VCCKind, NullKind)>;
def SReg_32_XEXEC : ScalarClass<32, !or(SGPR, VCCKind, NullKind, M0Kind)>;
def SReg_32_XEXEC_HI : ScalarClass<32, !or(SGPR, VCCKind, NullKind, M0Kind, ExecLoKind)>;
def SReg_32_XM0 : ScalarClass<32, !or(SGPR, VCCKind, NullKind, ExecLoKind, ExecHiKind)>;
def CCR_SGPR_64 : ScalarClass<64, TailCallSGPR>;
def Gfx_CCR_SGPR_64 : ScalarClass<64, GfxTailCallSGPR>;
def SGPR_64 : ScalarClass<64, SGPR>;
def SReg_64_XEXEC_XNULL : ScalarClass<64, !or(SGPR, VCCKind)>;
def SReg_64_XEXEC : ScalarClass<64, !or(SGPR, VCCKind, NullKind)>;
let IsDefault = TruePredicate in {
  def SReg_32 : ScalarClass<32, !or(SGPR, VCCKind, NullKind, M0Kind, ExecLoKind, ExecHiKind)>;
  def SReg_64 : ScalarClass<64, !or(SGPR, VCCKind, NullKind, ExecLoKind, ExecHiKind)>;
  foreach size = !tail(TupleSizes) in def SGPR_#size : ScalarClass<size, SGPR>;
  def VGPR_32 : VectorClass<32, VGPR>;
}
foreach size = [96, 128, 256, 512] in def SReg_#size : Alias<!cast<RegisterClass>("SGPR_" # size)>;
def SReg_128_XNULL : Alias<SGPR_128>;
let IsDefault = UseRealTrue16Insts in def VGPR_16 : RegisterClass<VectorBank, 16, VGPR, Any16.RegTypes>;
def AGPR_32 : VectorClass<32, AGPR>;
def AV_32 : Alias<VGPR_32>;
def VGPR_32_Lo256 : Alias<VGPR_32>; // what inline assembly asks for to hold a narrow value

// On gfx90a and gfx942 every tuple starts at an even register, and its class says so.
multiclass Tuple<int size, int members> {
  def _Align2 : VectorClass<size, members>;
  def "" : VectorClass<size, members> {
    let If = NeedsAlignedVGPRs;
    let Then = !cast<RegisterClass>(NAME # "_Align2");
    let IsDefault = !if(!eq(members, VGPR), TruePredicate, FalsePredicate);
  }
}
foreach size = TupleSizes in {
  defm VReg_#size : Tuple<size, VGPR>;
  // LLVM's hint for a value that either kind of vector register could hold.
  def AV_#size#_Align2 : Alias<!cast<RegisterClass>("VReg_" # size)>;
}
foreach size = [64, 128, 256, 512, 1024] in defm AReg_#size : Tuple<size, AGPR>;
class VRegOfSize<int size> {
  RegisterClass Class = !cast<RegisterClass>(!if(!le(size, 32), "VGPR_32", "VReg_" # size));
}

// A lane mask has one bit for each lane. One that crosses blocks under divergent control is a
// VReg_1 until llc merges its values from the different paths.
let Role = 1, RegTypes = [i1, i32, i64] in {
  let IsDefault = TruePredicate in def SReg_1 : Alias<SReg_32, isWave32, SReg_64>;
  def SReg_1_XEXEC : Alias<SReg_32_XM0_XEXEC, isWave32, SReg_64_XEXEC>;
}
let Role = 2, IsDefault = TruePredicate in def VReg_1 : RegisterClass<ScalarBank, 1, MergedMask, [i1]>;
def SCC_CLASS : RegisterClass<FlagBank, 1, SCCKind, [i1]>;

def EXEC : Register<"exec", SReg_64>;
def EXEC_LO : Register<"exec_lo", SReg_32>;
def EXEC_HI : Register<"exec_hi", SReg_32>;
def VCC : Register<"vcc", SReg_64>;
def VCC_LO : Register<"vcc_lo", SReg_32>;
def SCC : Register<"scc", SCC_CLASS> { let IsOperand = 0; }
def M0 : Register<"m0", SReg_32>;
def MODE : Register<"mode", SReg_32> { let IsOperand = 0; }
def FLAT_SCR : Register<"flat_scr", SReg_64>;
def FLAT_SCR_LO : Register<"flat_scr_lo", SReg_32>;
def FLAT_SCR_HI : Register<"flat_scr_hi", SReg_32>;
def SRC_POPS_EXITING_WAVE_ID : Register<"src_pops_exiting_wave_id", SReg_32>;
def SGPR_NULL : Register<"sgpr_null", SReg_32>;
// These stand for registers that depend on the wave size or the function; see names.go.
def WaveExec : Register<"wave_exec", SReg_1>;
def WaveVCC : Register<"wave_vcc", SReg_1>;
def SP_REG : Register<"sp_reg", SReg_32>;
def PRIVATE_RSRC_REG : Register<"private_rsrc_reg", SGPR_128>;

def lo16 : SubRegIndex<16, 0>;
def hi16 : SubRegIndex<16, 16>;
foreach first = !range(32) in {
  def sub#first : SubRegIndex<32, !mul(first, 32)>;
  foreach words = [2, 4, 8] in
    if !eq(!and(first, !sub(words, 1)), 0) then
      def !interleave(!foreach(i, !range(words), "sub" # !add(first, i)), "_")
          : SubRegIndex<!mul(words, 32), !mul(first, 32)>;
}

// How operands read constants. The numbers are those of constants.go.
def ImmB32 : ImmKind<1>;
def ImmI16 : ImmKind<2>;
def ImmF16 : ImmKind<3>;
def ImmB64 : ImmKind<4>;
def ImmF64 : ImmKind<5>;
def ImmZero : ImmKind<6>; // zero only; other constants are a hook's business

// SSrc takes a scalar register or any constant, and SCSrc one that is inline.
class SCSrc<RegisterClass regClass, ImmKind kind> : RegisterOperand<regClass, kind>;
class SSrc<RegisterClass regClass, ImmKind kind> : SCSrc<regClass, kind> { let AllowsLiteral = TruePredicate; }
// VSrc takes a register of either bank. VOP3 has room for a literal only from gfx10.
class VSrc<RegisterClass scalar, RegisterClass vector, ImmKind kind> : RegisterOperand<scalar, kind> {
  let VectorClass = vector;
  let AllowsLiteral = HasVOP3Literal;
}
def VSrc_b32 : VSrc<SReg_32, VGPR_32, ImmB32>;
def VSrc_f32 : VSrc<SReg_32, VGPR_32, ImmB32>;
def VSrc_b16 : VSrc<SReg_32, VGPR_32, ImmI16>;
def VSrc_f16 : VSrc<SReg_32, VGPR_32, ImmF16>;
def VSrcT_b16 : VSrc<SReg_32, VGPR_16, ImmI16>;
def VSrcT_f16 : VSrc<SReg_32, VGPR_16, ImmF16>;
def VSrc_b64 : VSrc<SReg_64, VReg_64, ImmB64>;
def VSrc_f64 : VSrc<SReg_64, VReg_64, ImmF64>;
def VSrc_v2b16 : VSrc<SReg_32, VGPR_32, ImmZero>;
def VSrc_v2b32 : VSrc<SReg_64, VReg_64, ImmZero>;
// The same without a literal.
class VCSrc<RegisterOperand base> : VSrc<base.RegClass, base.VectorClass, base.Imm> {
  let AllowsLiteral = FalsePredicate;
}
def SSrc_b32 : SSrc<SReg_32, ImmB32>;
def SSrc_b16 : SSrc<SReg_32, ImmI16>;
def SSrc_f16 : SSrc<SReg_32, ImmF16>;
def SSrc_b64 : SSrc<SReg_64, ImmB64>;
def SCSrc_b32 : SCSrc<SReg_32, ImmB32>;
// An operand that the operation is defined to take from the first active lane.
let AnyLane = 1 in {
  def FirstLaneSrc : SCSrc<SReg_32, ImmB32>;
  def FirstLaneSrc64 : SCSrc<SReg_64, ImmB64>;
  def FirstLaneReg : RegisterOperand<SReg_32>;
  def FirstLaneReg64 : RegisterOperand<SReg_64>;
  def M0Src : ImplicitOperand<M0>;
}
def SCCValue : ImplicitOperand<SCC>;
def VCCSrc : ImplicitOperand<WaveVCC>;

// An immediate field that is zero unless a rule says otherwise.
def Zero : OperandWithDefaultOps<i32, (ops 0)>;
