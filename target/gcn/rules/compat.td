// The names of LLVM's AMDGPU description that the built-in rules do not need. These files are read
// only ahead of a user's, and are not in table.bin. They form a layer of their own, so where LLVM
// gives a name another meaning than the built-in files do, LLVM's is the one that users see.

include "compat-fragments.td"
include "compat-code.td"
include "compat-instructions.td"
include "compat-memory.td"

//===-- Fields that mean nothing to this selector -------------------------===//

class SchedWrite;
foreach name = ["Branch", "Export", "LDS", "SALU", "SMEM", "VMEM", "Barrier", "32Bit", "64Bit", "FloatCvt", "FloatFMA",
                "Trans32", "Trans64", "QuarterRate32", "Double", "DoubleAdd", "DoubleCvt", "IntMul", "SFPU"] in
  def Write#name : SchedWrite;

// A let may set these on any record. They serve LLVM's assembler, scheduler and other selector.
class OptionalFields {
  bit GISelShouldIgnore; int GIIgnoreCopies; code GISelLeafPredicateCode; bit FastIselShouldIgnore;
      bit FastISelShouldIgnore;
  bit PredicateCodeUsesOperands; bit IsUnindexed; bit IsAPInt; bit IsAPFloat; bit RecomputePerFunction;
  list<SDNodeProperty> Properties; Predicate AssemblerPredicate;

  string Namespace; string Mnemonic; string AsmOperands; string AsmMatchConverter; string DecoderNamespace;
      string DisableEncoding;
  string PrintMethod; string OperandType; string OperandNamespace; string EncoderMethod; string DecoderMethod;
  int Size; int CodeSize; list<SchedWrite> SchedRW; bit hasNoSchedulingInfo; bit UseNamedOperandTable;
  bit isPseudo; bit isCodeGenOnly; bit isMeta; bit usesCustomInserter; bit FixedSize;
  bit isCommutable; bit isReMaterializable; bit isAsCheapAsAMove; bit isMoveImm; bit isMoveReg; bit isAdd;
      bit isCompare;
  bit isConvergent; bit isNotDuplicable; bit isBranch; bit isBarrier; bit isReturn; bit isConvertibleToThreeAddress;
  bit hasExtraSrcRegAllocReq; bit hasExtraDefRegAllocReq; bit ReadsModeReg; bit FPDPRounding; bit IsNeverUniform;
      bit TRANS;
  bit SOP1; bit SOP2; bit SOPC; bit SOPK; bit SOPP; bit VOP1; bit VOP2; bit VOPC; bit VOP3; bit VOP3P; bit DS;
      bit FLAT; bit MUBUF; bit SMRD;
  bit VM_CNT; bit EXP_CNT; bit LGKM_CNT; bit maybeAtomic; bit IsAtomicRet; bit IsAtomicNoRet;
}
class GISelFlags;
class GINodeEquiv<Instruction generic, SDNode node_>;
class GIComplexPatternEquiv<ComplexPattern pattern>;
class GISDNodeXFormEquiv<SDNodeXForm transform>;
class GICustomOperandRenderer<string function>;

//===-- Predicates --------------------------------------------------------===//

def isGFX12Only : AllOf<[isGFX12Plus], "gfx12">;
def isGFX6Only : AllOf<[isGFX6], "gfx6">;
// The name lists the generations.
foreach generations = [[6, 7, 10], [7, 10], [7, 10, 11], [6, 7, 8], [6, 7, 8, 9], [7, 8, 9], [6, 7, 8, 9, 10],
    [7, 8, 9, 10],
                       [8, 9, 10], [9, 10], [10, 11], [8, 9, 10, 11], [9, 10, 11], [7, 8, 9, 10, 11]] in
  def isGFX#!interleave(generations, "GFX")
      : AnyOf<!foreach(n, generations, !cast<Predicate>("isGFX" # n # "Only")),
              "gfx" # !interleave(generations, " or gfx")>;
def isGFX6GFX7GFX10Plus : AnyOf<[isGFX6GFX7, isGFX10Plus], "gfx7, or gfx10 or later">;
def isGFX90AOnly : AllOf<[isGFX90APlus, isNotGFX940Plus], "gfx90a">;
def isGFX908orGFX90A : AllOf<[HasMAIInsts, isNotGFX940Plus], "gfx908 or gfx90a">;
def isGFX8GFX9NotGFX90A : AllOf<[isGFX8GFX9, isNotGFX90APlus], "gfx8, or a gfx9 before gfx90a">;
def isGFX8GFX9NotGFX940 : AllOf<[isGFX8GFX9, isNotGFX940Plus], "gfx8, or a gfx9 before gfx942">;
def isGFX6GFX7GFX8GFX9NotGFX90A : AllOf<[isNotGFX10Plus, isNotGFX90APlus], "a processor before gfx90a">;

class SameAs<Predicate other> : AllOf<[other], other.Needs>;
def HasSDWA : SameAs<isGFX8GFX9GFX10>;
foreach name = ["HasDPP", "HasInv2PiInlineImm", "HasScalarCompareEq64"] in def name : SameAs<isGFX8Plus>;
foreach name = ["HasSMulHi", "HasMed3_16", "HasMin3Max3_16", "HasMinMaxDenormModes", "HasFlatInstOffsets"] in
    def name : SameAs<isGFX9Plus>;
foreach name = ["FMA", "NoTrue16Predicate"] in def name : SameAs<TruePredicate>;
foreach name = ["isGFX1250Plus", "isGFX125xOnly"] in
  def name : HasFeature<"gfx1250-insts", "the instructions of gfx1250">;
def isNotGFX1250Plus : Not<isGFX1250Plus, "an instruction that gfx1250 dropped">;
def NotHasMinMaxDenormModes : SameAs<isNotGFX9Plus>;
def HasTrue16BitInsts : SameAs<isGFX11Plus>;
def NotHas16BitInsts : SameAs<isGFX6GFX7>;
def HasRestrictedSOffset : SameAs<isGFX12Plus>;
def HasUnrestrictedSOffset : SameAs<isNotGFX12Plus>;
def HasXNACKEnabled : SameAs<HasXNACK>;
foreach name = ["HasFormattedMUBUFInsts", "HasMTBUFInsts"] in def name : SameAs<isNotGFX1250Plus>;
foreach name = ["HasTransposeLoadF4F6Insts", "HasLdsBarrierArriveAtomic"] in def name : SameAs<isGFX1250Plus>;
def HasLDSFPAtomicAddF32 : SameAs<isGFX8Plus>;
def HasLdsAtomicAddF64 : SameAs<isGFX90APlus>;
def HasFmaLegacy32 : SameAs<HasGFX10_3Insts>;
foreach pair = [["SMemTimeInst", "s-memtime-inst"], ["SMemRealTime", "s-memrealtime"], ["Dot13Insts", "dot13-insts"],
    ["ShaderCyclesRegister", "shader-cycles-register"], ["AtomicCSubNoRtnInsts", "atomic-csub-no-rtn-insts"],
    ["CvtFP8VOP1Bug", "cvt-fp8-vop1-bug"], ["F32ToF16BF16ConversionSRInsts", "f32-to-f16bf16-cvt-sr-insts"],
    ["AshrPkInsts", "ashr-pk-insts"]] in
  def Has#pair[0] : HasFeature<pair[1], pair[1]>;
def HasNoCvtFP8VOP1Bug : Not<HasCvtFP8VOP1Bug, "a processor without cvt-fp8-vop1-bug">;
def NotHasSALUFloatInsts : Not<HasSALUFloatInsts, "a processor without scalar float instructions">;
def HasPkMovB32 : SameAs<isGFX90APlus>;
def HasMovB64 : SameAs<isGFX940Plus>;
def isGFX12PlusNot12_50 : AllOf<[isGFX12Plus, isNotGFX1250Plus], isGFX12Plus.Needs>;
defvar True16Predicates = [NotHasTrue16BitInsts, UseRealTrue16Insts, UseFakeTrue16Insts];
deftype True16PredicateClass = Predicate;

//===-- Constants ---------------------------------------------------------===//

def CONST {
  int PI = 0x40490fdb; int TWO_PI = 0x40c90fdb; int TWO_PI_INV = 0x3e22f983; int FP_4294966784 = 0x4f7ffffe;
  int FP16_ONE = 0x3c00; int FP16_NEG_ONE = 0xbc00; int BF16_ONE = 0x3f80; int BF16_NEG_ONE = 0xbf80;
  int FP32_ONE = 0x3f800000; int FP32_NEG_ONE = 0xbf800000;
  int FP64_ONE = 0x3ff0000000000000; int FP64_NEG_ONE = 0xbff0000000000000;
}
def AddrSpaces { int Flat = 0; int Global = 1; int Region = 2; int Local = 3; int Constant = 4; int Private = 5;
    int Constant32Bit = 6; }
def HWREG { int MODE = 1; int STATUS = 2; int TRAPSTS = 3; int HW_ID = 4; int MEM_BASES = 15; int SHADER_CYCLES = 29; }
def DPP8Mode { int FI_0 = 0xe9; int FI_1 = 0xea; }
// The bits of the MODE register that are about floats.
defvar fpmode_mask_gfx6plus = 0x7f3ff;
defvar fpmode_mask_gfx9plus = 0x87f3ff;
def CPolBit { int GLC = 0; int SLC = 1; int DLC = 2; int SCC = 4; }

//===-- Classes of patterns -----------------------------------------------===//

class Requires<list<Predicate> predicates> { list<Predicate> Predicates = predicates; }
class AMDGPUPat<dag source, dag result> : Pat<source, result>;
class AMDGPUPatIgnoreCopies<dag source, dag result> : AMDGPUPat<source, result>; // it differs only in GlobalISel
class GCNPatIgnoreCopies<dag source, dag result> : GCNPat<source, result>;

class BitConvert<ValueType to, ValueType from, RegisterClass regClass> : GCNPat<(to (bitconvert from:$a)), (COPY $a)>;
class Extract_Element<ValueType element, ValueType vector, int index, SubRegIndex part>
    : GCNPat<(element (extractelt vector:$a, index)), (EXTRACT_SUBREG $a, part)>;
class Insert_Element<ValueType element, ValueType vector, int index, SubRegIndex part>
    : GCNPat<(insertelt vector:$a, element:$b, index), (INSERT_SUBREG $a, $b, part)>;
class RcpPat<Instruction inst, ValueType vt> : GCNPat<(vt (fdiv FP_ONE, $a)), (inst $a)>;
class ThreeOp_i32_Pats<SDPatternOperator inner, SDPatternOperator outer, Instruction inst>
    : GCNPat<(i32 (ThreeOpFrag<inner, outer> i32:$a, i32:$b, i32:$c)), (inst $a, $b, $c)> { let FitsConstantBus = 1; }

// A load or a store through one addressing mode, whose outputs are named as the instruction's operands.
class LoadThrough<dag address, Instruction inst, SDPatternOperator op, ValueType vt>
    : GCNPat<(vt (op address)), (ByName inst)>;
class StoreThrough<dag address, Instruction inst, SDPatternOperator op, ValueType vt>
    : GCNPat<(op vt:$vdata, address), (ByName inst)>;
defvar ByFlat = (FlatOffset $vaddr, $offset);
defvar ByGlobal = (GlobalOffset $vaddr, $offset);
defvar ByGlobalBase = (GlobalSAddr $saddr, $vaddr, $offset);
defvar ByScratch = (ScratchOffset $vaddr, $offset);
defvar ByScratchBase = (ScratchSAddr $saddr, $offset);
defvar ByScratchBoth = (ScratchSVAddr $vaddr, $saddr, $offset);
class FlatLoadPat<Instruction inst, SDPatternOperator op, ValueType vt> : LoadThrough<ByFlat, inst, op, vt>;
class FlatLoadSignedPat<Instruction inst, SDPatternOperator op, ValueType vt> : LoadThrough<ByGlobal, inst, op, vt>;
class GlobalLoadSaddrPat<Instruction inst, SDPatternOperator op, ValueType vt>
    : LoadThrough<ByGlobalBase, inst, op, vt>;
class ScratchLoadSignedPat<Instruction inst, SDPatternOperator op, ValueType vt> : LoadThrough<ByScratch, inst, op, vt>;
class ScratchLoadSaddrPat<Instruction inst, SDPatternOperator op, ValueType vt>
    : LoadThrough<ByScratchBase, inst, op, vt>;
class ScratchLoadSVaddrPat<Instruction inst, SDPatternOperator op, ValueType vt>
    : LoadThrough<ByScratchBoth, inst, op, vt>;
class FlatStorePat<Instruction inst, SDPatternOperator op, ValueType vt> : StoreThrough<ByFlat, inst, op, vt>;
class FlatStoreSignedPat<Instruction inst, SDPatternOperator op, ValueType vt> : StoreThrough<ByGlobal, inst, op, vt>;
class GlobalStoreSaddrPat<Instruction inst, SDPatternOperator op, ValueType vt>
    : StoreThrough<ByGlobalBase, inst, op, vt>;
class ScratchStoreSignedPat<Instruction inst, SDPatternOperator op, ValueType vt>
    : StoreThrough<ByScratch, inst, op, vt>;
class ScratchStoreSaddrPat<Instruction inst, SDPatternOperator op, ValueType vt>
    : StoreThrough<ByScratchBase, inst, op, vt>;
class ScratchStoreSVaddrPat<Instruction inst, SDPatternOperator op, ValueType vt>
    : StoreThrough<ByScratchBoth, inst, op, vt>;
class Sibling<Instruction inst, string suffix> { Instruction Def = !cast<Instruction>(!cast<string>(inst) # suffix); }

multiclass GlobalFLATLoadPats<Instruction inst, SDPatternOperator op, ValueType vt> {
  def : FlatLoadSignedPat<inst, op, vt>;
  def : GlobalLoadSaddrPat<Sibling<inst, "_SADDR">.Def, op, vt>;
}
multiclass GlobalFLATStorePats<Instruction inst, SDPatternOperator op, ValueType vt> {
  def : FlatStoreSignedPat<inst, op, vt>;
  def : GlobalStoreSaddrPat<Sibling<inst, "_SADDR">.Def, op, vt>;
}
multiclass ScratchFLATLoadPats<Instruction inst, SDPatternOperator op, ValueType vt> {
  def : ScratchLoadSignedPat<inst, op, vt>;
  def : ScratchLoadSaddrPat<Sibling<inst, "_SADDR">.Def, op, vt>;
  def : ScratchLoadSVaddrPat<Sibling<inst, "_SVS">.Def, op, vt>;
}
multiclass ScratchFLATStorePats<Instruction inst, SDPatternOperator op, ValueType vt> {
  def : ScratchStoreSignedPat<inst, op, vt>;
  def : ScratchStoreSaddrPat<Sibling<inst, "_SADDR">.Def, op, vt>;
  def : ScratchStoreSVaddrPat<Sibling<inst, "_SVS">.Def, op, vt>;
}

class DSReadPat<Instruction inst, ValueType vt, SDPatternOperator op> : LoadThrough<DSAddress, inst, op, vt>;
class DSWritePat<Instruction inst, ValueType vt, SDPatternOperator op>
    : GCNPat<(op vt:$data0, DSAddress), (ByName inst)>;
class DSAtomicRetPat<Instruction inst, ValueType vt, SDPatternOperator op>
    : GCNPat<(vt (op DSAddress, vt:$data0)), (ByName inst)>;
multiclass DSReadPat_mc<Instruction inst, ValueType vt, string op> {
  foreach suffix = ["", "_gfx9"] in def : DSReadPat<Sibling<inst, suffix>.Def, vt, !cast<SDPatternOperator>(op)>;
}
multiclass DSWritePat_mc<Instruction inst, ValueType vt, string op> {
  foreach suffix = ["", "_gfx9"] in def : DSWritePat<Sibling<inst, suffix>.Def, vt, !cast<SDPatternOperator>(op)>;
}
