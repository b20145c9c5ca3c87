// The scalar unit: SOP1, SOP2 and SOPK. Its compares are in compare.td.

class SALU<dag outs_, dag ins_> : InstSI<outs_, ins_> {
  let isScalarUnit = 1;
  let Suffixes = ["_mode", "_return"];
}
class SOP1<RegisterClass dst, DAGOperand src> : SALU<(outs dst:$sdst), (ins src:$src0)>;
class SOP2<RegisterClass dst, DAGOperand src0, DAGOperand src1 = src0>
    : SALU<(outs dst:$sdst), (ins src0:$src0, src1:$src1)>;
class SOP1_32 : SOP1<SReg_32, SSrc_b32>;
class SOP1_64 : SOP1<SReg_64, SSrc_b64>;
class SOP2_32 : SOP2<SReg_32, SSrc_b32>;
class SOP2_64 : SOP2<SReg_64, SSrc_b64>;

class UnaryPat<SDPatternOperator op, Instruction inst, ValueType vt, ValueType source = vt>
    : GCNPat<(vt (op source:$a)), (inst $a)>;
class BinaryPat<SDPatternOperator op, Instruction inst, ValueType vt> : GCNPat<(vt (op vt:$a, vt:$b)), (inst $a, $b)>;

//===-- Moves, and how values change banks --------------------------------===//

def S_MOV_B32 : SOP1_32;
def S_MOV_B64 : SOP1_64;
def S_MOV_B64_IMM_PSEUDO : SOP1<SReg_64, i64imm>;
let Uses = [SCC] in {
  def S_CSELECT_B32 : SALU<(outs SReg_32:$sdst), (ins SSrc_b32:$src0, SSrc_b32:$src1, SCCValue:$cond)>;
  def S_CSELECT_B64 : SALU<(outs SReg_64:$sdst), (ins SSrc_b64:$src0, SSrc_b64:$src1, SCCValue:$cond)>;
}
def : FromLiteral<SReg_32, (S_MOV_B32 $src)>;
def : FromInline<SReg_64, (S_MOV_B64 $src)>;
def : FromLiteral<SReg_64, (S_MOV_B64_IMM_PSEUDO $src)>;

def : GCNPat<(UpTo32 (select i1:$cond, $a, $b)), (S_CSELECT_B32 $a, $b, $cond)>;
def : GCNPat<(Any64 (select i1:$cond, $a, $b)), (S_CSELECT_B64 $a, $b, $cond)>;

//===-- Arithmetic --------------------------------------------------------===//

// The operations whose low 16 bits depend only on their operands' low 16 bits serve i16 too.
def Int16Or32 : TypeSet<[i16, i32]>;
class Wrapping<SDPatternOperator op, Instruction inst> : GCNPat<(Int16Or32 (op $a, $b)), (inst $a, $b)>;

def S_MUL_I32 : SOP2_32;
let SubtargetPredicate = isGFX9Plus in {
  def S_MUL_HI_U32 : SOP2_32;
  def S_MUL_HI_I32 : SOP2_32;
}
let Defs = [SCC] in {
  def S_ADD_I32 : SOP2_32;
  def S_SUB_I32 : SOP2_32;
  def S_ABS_I32 : SOP1_32;
  def S_ABSDIFF_I32 : SOP2_32;
  foreach name = ["MIN_I32", "MIN_U32", "MAX_I32", "MAX_U32"] in def S_#name : SOP2_32;
  let SubtargetPredicate = isGFX9Plus in foreach shift = [1, 2, 3, 4] in def S_LSHL#shift#_ADD_U32 : SOP2_32;

  foreach name = ["ADD", "SUB"] in
    def S_#name#_U32 : SALU<(outs SReg_32:$sdst, SCCValue:$carry), (ins SSrc_b32:$src0, SSrc_b32:$src1)>;
  let Uses = [SCC] in foreach name = ["ADDC", "SUBB"] in
    def S_#name#_U32 : SALU<(outs SReg_32:$sdst, SCCValue:$carry),
        (ins SSrc_b32:$src0, SSrc_b32:$src1, SCCValue:$carry_in)>;
}
def : Wrapping<add, S_ADD_I32>;
def : Wrapping<sub, S_SUB_I32>;
def : Wrapping<mul, S_MUL_I32>;
def : BinaryPat<mulhu, S_MUL_HI_U32, i32>;
def : BinaryPat<mulhs, S_MUL_HI_I32, i32>;
def : BinaryPat<smin, S_MIN_I32, i32>;
def : BinaryPat<umin, S_MIN_U32, i32>;
def : BinaryPat<smax, S_MAX_I32, i32>;
def : BinaryPat<umax, S_MAX_U32, i32>;
def : UnaryPat<abs, S_ABS_I32, i32>;
def : GCNPat<(i32 (smax $a, (ineg $a))), (S_ABS_I32 $a)>;
def : GCNPat<(i32 (abs (sub_oneuse $a, $b))), (S_ABSDIFF_I32 $a, $b)>;
// An address that starts from a stack slot stays a plain add, which llc can fold the slot into.
def notFrameIndex : PatLeaf<(srcvalue), GoHook>;
foreach shift = [1, 2, 3, 4] in
  def : GCNPat<(i32 (add (shl_oneuse $a, (i32 shift)), notFrameIndex:$b)),
      (!cast<Instruction>("S_LSHL" # shift # "_ADD_U32") $a, $b)>;
def : BinaryPat<uaddo, S_ADD_U32, i32>;
def : BinaryPat<usubo, S_SUB_U32, i32>;
def : GCNPat<(i32 (uaddo_carry $a, $b, $carry)), (S_ADDC_U32 $a, $b, $carry)>;
def : GCNPat<(i32 (usubo_carry $a, $b, $carry)), (S_SUBB_U32 $a, $b, $carry)>;
def : ScalarPat<(i32 (uaddsat $a, $b)), (select (SecondResult (uaddo $a, $b):$sum), -1, $sum)>;
def : ScalarPat<(i32 (usubsat $a, $b)), (select (SecondResult (usubo $a, $b):$difference), 0, $difference)>;

//===-- Bits --------------------------------------------------------------===//

defvar BitwiseOps = ["AND", "OR", "XOR", "ANDN2", "ORN2", "NAND", "NOR", "XNOR"];
let Defs = [SCC] in {
  foreach name = BitwiseOps in {
    def S_#name#_B32 : SOP2_32;
    def S_#name#_B64 : SOP2_64;
  }
  def S_NOT_B32 : SOP1_32;
  def S_NOT_B64 : SOP1_64;
  foreach name = ["LSHL_B", "LSHR_B", "ASHR_I", "BFE_U", "BFE_I"] in {
    def S_#name#"32" : SOP2_32;
    def S_#name#"64" : SOP2<SReg_64, SSrc_b64, SSrc_b32>;
  }
  def S_BCNT1_I32_B32 : SOP1_32;
  def S_BCNT1_I32_B64 : SOP1<SReg_32, SSrc_b64>;
}
def S_BFM_B32 : SOP2_32;
foreach name = ["BREV_B32", "FF1_I32_B32", "FLBIT_I32_B32", "FLBIT_I32", "SEXT_I32_I8", "SEXT_I32_I16"] in
  def S_#name : SOP1_32;
def S_BREV_B64 : SOP1_64;
foreach name = ["FF1_I32_B64", "FLBIT_I32_B64", "FLBIT_I32_I64"] in def S_#name : SOP1<SReg_32, SSrc_b64>;

// The same eight operations serve words, double words and lane masks.
multiclass Bitwise<TypeSet types, string suffix> {
  defvar Inst = !foreach(name, BitwiseOps, !cast<Instruction>("S_" # name # suffix));
  def : GCNPat<(types (and $a, $b)), !setdagop((ops $a, $b), Inst[0])>;
  def : GCNPat<(types (or $a, $b)), !setdagop((ops $a, $b), Inst[1])>;
  def : GCNPat<(types (xor $a, $b)), !setdagop((ops $a, $b), Inst[2])>;
  def : GCNPat<(types (and $a, (not $b))), !setdagop((ops $a, $b), Inst[3])>;
  def : GCNPat<(types (or $a, (not $b))), !setdagop((ops $a, $b), Inst[4])>;
  def : GCNPat<(types (not (and_oneuse $a, $b))), !setdagop((ops $a, $b), Inst[5])>;
  def : GCNPat<(types (not (or_oneuse $a, $b))), !setdagop((ops $a, $b), Inst[6])>;
  def : GCNPat<(types (either_xnor $a, $b)), !setdagop((ops $a, $b), Inst[7])>;
}
defm : Bitwise<TypeSet<[i16, i32, v2i16]>, "_B32">;
defm : Bitwise<TypeSet<[i64, v2i32, v4i16]>, "_B64">;
def : GCNPat<(Int16Or32 (not $a)), (S_NOT_B32 $a)>;
def : UnaryPat<not, S_NOT_B64, i64>;

multiclass ScalarShift<SDNode op, string name> {
  def : GCNPat<(i32 (op $a, (ShiftAmount32 i32:$amount))), (!cast<Instruction>(name # "32") $a, $amount)>;
  def : GCNPat<(i64 (op $a, (ShiftAmount64 i32:$amount))), (!cast<Instruction>(name # "64") $a, $amount)>;
}
defm : ScalarShift<shl, "S_LSHL_B">;
defm : ScalarShift<srl, "S_LSHR_B">;
defm : ScalarShift<sra, "S_ASHR_I">;
def : GCNPat<(i16 (shl $a, (i16 imm:$amount))), (S_LSHL_B32 $a, $amount)>;

// The scalar field extract takes its offset and width in one word.
def PackField : Transform;
def : GCNPat<(i32 (AMDGPUbfe_u32 $a, imm:$offset, imm:$width)), (S_BFE_U32 $a, (PackField $offset, $width))>;
def : GCNPat<(i32 (AMDGPUbfe_i32 $a, imm:$offset, imm:$width)), (S_BFE_I32 $a, (PackField $offset, $width))>;
def : BinaryPat<AMDGPUbfm, S_BFM_B32, i32>;
def : GCNPat<(Int16Or32 (sext_inreg $a, i1)), (S_BFE_I32 $a, 0x10000)>;
def : GCNPat<(Int16Or32 (sext_inreg $a, i8)), (S_SEXT_I32_I8 $a)>;
def : GCNPat<(i32 (sext_inreg $a, i16)), (S_SEXT_I32_I16 $a)>;
foreach vt = [i1, i8, i16] in def : GCNPat<(i64 (sext_inreg $a, vt)), (S_BFE_I64 $a, !shl(vt.Size, 16))>;
def : UnaryPat<sext, S_SEXT_I32_I16, i32, i16>;
def : GCNPat<(i32 (zext i16:$a)), (S_AND_B32 $a, 0xffff)>;

def : UnaryPat<ctpop, S_BCNT1_I32_B32, i32>;
def : ScalarPat<(i64 (ctpop $a)), (Concat (S_BCNT1_I32_B64 $a), 0)>;
def : UnaryPat<bitreverse, S_BREV_B32, i32>;
def : UnaryPat<bitreverse, S_BREV_B64, i64>;
def : UnaryPat<AMDGPUffbl_b32, S_FF1_I32_B32, i32>;
def : UnaryPat<AMDGPUffbl_b32, S_FF1_I32_B64, i32, i64>;
def : UnaryPat<AMDGPUffbh_u32, S_FLBIT_I32_B32, i32>;
def : UnaryPat<AMDGPUffbh_u32, S_FLBIT_I32_B64, i32, i64>;
def : UnaryPat<AMDGPUffbh_i32, S_FLBIT_I32, i32>;
def : UnaryPat<AMDGPUffbh_i32, S_FLBIT_I32_I64, i32, i64>;

//===-- Float, from gfx1150 -----------------------------------------------===//

class ScalarFloat<dag ins_> : SALU<(outs SReg_32:$sdst), ins_> {
  let SubtargetPredicate = HasSALUFloatInsts;
  let Uses = [MODE];
  let mayRaiseFPException = 1;
}
multiclass ScalarFloatBinary<SDPatternOperator op, list<Register> uses = [MODE]> {
  def _F32 : ScalarFloat<(ins SSrc_b32:$src0, SSrc_b32:$src1)> { let Uses = uses; }
  def _F16 : ScalarFloat<(ins SSrc_f16:$src0, SSrc_f16:$src1)> { let Uses = uses; }
  def : BinaryPat<op, !cast<Instruction>(NAME # "_F32"), f32>;
  def : BinaryPat<op, !cast<Instruction>(NAME # "_F16"), f16>;
}
// The 16-bit sources of these read a constant as a word, so an f16 one goes through a register.
multiclass ScalarFloatUnary<SDPatternOperator op, ValueType vt, ValueType source = vt> {
  def "" : ScalarFloat<(ins !if(!eq(source.Size, 16), SReg_32, SSrc_b32):$src0)>;
  def : UnaryPat<op, !cast<Instruction>(NAME), vt, source>;
}
def fminnum_like : PatFrags<Two, [(fminnum_ieee $a, $b), (fminnum $a, $b)]>;
def fmaxnum_like : PatFrags<Two, [(fmaxnum_ieee $a, $b), (fmaxnum $a, $b)]>;
def any_round_even : PatFrags<One, [(froundeven $a), (frint $a), (fnearbyint $a)]>;

defm S_ADD : ScalarFloatBinary<any_fadd>;
defm S_SUB : ScalarFloatBinary<any_fsub>;
defm S_MUL : ScalarFloatBinary<any_fmul>;
defm S_MIN : ScalarFloatBinary<fminnum_like>;
defm S_MAX : ScalarFloatBinary<fmaxnum_like>;
let OtherPredicates = [HasIEEEMinimumMaximumInsts] in {
  defm S_MINIMUM : ScalarFloatBinary<fminimum, []>;
  defm S_MAXIMUM : ScalarFloatBinary<fmaximum, []>;
}
foreach vt = [f16, f32] in {
  defvar suffix = !toupper(vt.Spelling);
  defvar src = !if(!eq(vt, f16), SSrc_f16, SSrc_b32);
  defm S_CEIL_#suffix : ScalarFloatUnary<fceil, vt>;
  defm S_FLOOR_#suffix : ScalarFloatUnary<ffloor, vt>;
  defm S_TRUNC_#suffix : ScalarFloatUnary<ftrunc, vt>;
  defm S_RNDNE_#suffix : ScalarFloatUnary<any_round_even, vt>;
  let Constraints = "$sdst = $src2" in def S_FMAC_#suffix : ScalarFloat<(ins src:$src0, src:$src1, SReg_32:$src2)>;
  def : GCNPat<(vt (any_fma $a, $b, $c)), (!cast<Instruction>("S_FMAC_" # suffix) $a, $b, $c)>;
  def : GCNPat<(vt (fcanonicalize $a)), (!cast<Instruction>("S_MAX_" # suffix) $a, $a)>;
}
defm S_CVT_F32_I32 : ScalarFloatUnary<sint_to_fp, f32, i32>;
defm S_CVT_F32_U32 : ScalarFloatUnary<uint_to_fp, f32, i32>;
defm S_CVT_I32_F32 : ScalarFloatUnary<fp_to_sint, i32, f32>;
defm S_CVT_U32_F32 : ScalarFloatUnary<fp_to_uint, i32, f32>;
defm S_CVT_F16_F32 : ScalarFloatUnary<any_fpround, f16, f32>;
defm S_CVT_F32_F16 : ScalarFloatUnary<any_fpextend, f32, f16>;
def S_CVT_HI_F32_F16 : ScalarFloat<(ins SSrc_b32:$src0)>;
def : GCNPat<(f32 (fpextend (f16 (HalfOf i32:$a, 1)))), (S_CVT_HI_F32_F16 $a)> { let AddedComplexity = 1; }
def S_CVT_PK_RTZ_F16_F32 : ScalarFloat<(ins SSrc_b32:$src0, SSrc_b32:$src1)>;
def : GCNPat<(Any32 (AMDGPUpkrtz_f16_f32 $a, $b)), (S_CVT_PK_RTZ_F16_F32 $a, $b)>;
