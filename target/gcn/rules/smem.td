// Scalar loads. They go through a cache that stores do not update, so they serve only memory
// that nothing writes while the kernel runs.

def smrd_load : PatFrag<(ops node:$ptr), (ld $ptr), GoHook> { let AddressSpaces = [1, 4, 6]; }
class ScalarLoadOf<bit signed_, ValueType memory> : LoadFrag<smrd_load> {
  let IsSignExtLoad = signed_;
  let IsNonExtLoad = !not(signed_);
  let IsAnyExtLoad = !not(signed_);
  let IsZeroExtLoad = !not(signed_);
  let MemoryVT = memory;
}
let IsNonExtLoad = 1 in def smrd_load_whole : LoadFrag<smrd_load>;

// (base, offset), (base, soffset) and (base, soffset, offset). The first accepts any address.
def SMRDImm : ComplexPattern<iPTR, 2, "", [], [], 0>;
def SMRDImm32 : ComplexPattern<iPTR, 2, "", [], [], 2>; // gfx7 has a form with a 32-bit literal
def SMRDSgpr : ComplexPattern<iPTR, 2, "", [], [], 1>;
def SMRDSgprImm : ComplexPattern<iPTR, 3, "", [], [], 2>;
// The same for a buffer, where only the offset is taken apart.
def SMRDBufferImm : ComplexPattern<i32, 1, "", [], [], 3>;
def SMRDBufferImm32 : ComplexPattern<i32, 1, "", [], [], 2>;
def SMRDBufferSgprImm : ComplexPattern<i32, 2, "", [], [], 1>;

class ScalarBufferLoad<string suffix>
    : AMDGPUNode<"SBUFFER_LOAD" # suffix, Profile<[any], [v4i32, i32, i32]>, [SDNPMemOperand]>;
def SIsbuffer_load : ScalarBufferLoad<"">;
foreach kind = ["byte", "ubyte", "short", "ushort"] in
  def SIsbuffer_load_#kind : ScalarBufferLoad<"_" # !toupper(kind)>;
def extract_cpol : Transform;

class SM_Pseudo<RegisterClass dst, RegisterClass base, dag offsets>
    : SALU<(outs dst:$sdst), !con((ins base:$sbase), offsets, (ins Zero:$cpol))> {
  let mayLoad = 1;
  let Suffixes = ["_IMM", "_SGPR", "_ec"];
}
// A load that is replayed after a page fault (xnack) reads its address again. The _ec forms keep a
// result of several words, which arrives in parts, away from that.
multiclass ScalarForm<RegisterClass dst, RegisterClass base, dag offsets> {
  def "" : SM_Pseudo<dst, base, offsets>;
  if !gt(dst.Size, 32) then let Constraints = "@earlyclobber $sdst" in def _ec : SM_Pseudo<dst, base, offsets>;
}
multiclass ScalarForms<RegisterClass dst, RegisterClass base> {
  defm _IMM : ScalarForm<dst, base, (ins ScalarOffsetField:$offset)>;
  let OtherPredicates = [isGFX7Only] in def _IMM_ci : SM_Pseudo<dst, base, (ins Unsigned<32>:$offset)>;
  let OtherPredicates = [isNotGFX12Plus] in defm _SGPR : ScalarForm<dst, base, (ins SReg_32:$soffset)>;
  let OtherPredicates = [isGFX9Plus] in
  defm _SGPR_IMM : ScalarForm<dst, base, (ins SReg_32:$soffset, ScalarOffsetField:$offset)>;
}

// A load that is aligned to its size lies in one page, and so arrives whole or not at all. A buffer's
// address is unknown.
def smrd_load_across_pages : PatFrag<(ops node:$ptr), (smrd_load_whole $ptr), GoHook>;
multiclass ScalarLoadPats<TypeSet types, SDPatternOperator op, SDNode buffer, bit beforeGFX12, string suffix> {
  defvar load_ = "S_LOAD_" # NAME;
  defvar fromBuffer = "S_BUFFER_LOAD_" # NAME;
  defvar policy = (extract_cpol $aux);
  let AddedComplexity = !if(!empty(suffix), 100, 110) in {
    def : GCNPat<(types (op (SMRDImm $sbase, $offset))), (ByName !cast<Instruction>(load_ # "_IMM" # suffix))>;
    def : GCNPat<(types (op (SMRDSgprImm $sbase, $soffset, $offset))),
        (ByName !cast<Instruction>(load_ # "_SGPR_IMM" # suffix))>;
    if beforeGFX12 then
    def : GCNPat<(types (op (SMRDSgpr $sbase, $soffset))), (ByName !cast<Instruction>(load_ # "_SGPR" # suffix))>;
  }
  let AddedComplexity = !if(!empty(suffix), 0, 10) in {
    def : GCNPat<(types (buffer $sbase, (SMRDBufferImm $offset), timm:$aux)),
                 (ByName !cast<Instruction>(fromBuffer # "_IMM" # suffix), policy:$cpol)>;
    def : GCNPat<(types (buffer $sbase, (SMRDBufferSgprImm $soffset, $offset), timm:$aux)),
                 (ByName !cast<Instruction>(fromBuffer # "_SGPR_IMM" # suffix), policy:$cpol)>;
    if beforeGFX12 then
    def : GCNPat<(types (buffer $sbase, $soffset, timm:$aux)),
                 (ByName !cast<Instruction>(fromBuffer # "_SGPR" # suffix), policy:$cpol)>;
  }
}
multiclass ScalarLoad<RegisterClass dst, TypeSet types, SDPatternOperator op, SDNode buffer, bit beforeGFX12 = 1> {
  defm S_LOAD_#NAME : ScalarForms<dst, SReg_64>;
  defm S_BUFFER_LOAD_#NAME : ScalarForms<dst, SReg_128_XNULL>;
  defm "" : ScalarLoadPats<types, op, buffer, beforeGFX12, "">;
  if !and(!gt(dst.Size, 32), beforeGFX12) then let OtherPredicates = [HasXNACK] in
  defm "" : ScalarLoadPats<types, smrd_load_across_pages, buffer, beforeGFX12, "_ec">;
  if beforeGFX12 then {
    let AddedComplexity = 100 in
    def : GCNPat<(types (op (SMRDImm32 $sbase, $offset))), (ByName !cast<Instruction>("S_LOAD_" # NAME # "_IMM_ci"))>;
    def : GCNPat<(types (buffer $sbase, (SMRDBufferImm32 $offset), timm:$aux)),
                 (ByName !cast<Instruction>("S_BUFFER_LOAD_" # NAME # "_IMM_ci"), (extract_cpol $aux):$cpol)>;
  }
}
defm DWORD : ScalarLoad<SReg_32_XM0_XEXEC, Any32, smrd_load_whole, SIsbuffer_load>;
defm DWORDX2 : ScalarLoad<SReg_64_XEXEC, Any64, smrd_load_whole, SIsbuffer_load>;
defm DWORDX4 : ScalarLoad<SReg_128, Any128, smrd_load_whole, SIsbuffer_load>;
defm DWORDX8 : ScalarLoad<SReg_256, Any256, smrd_load_whole, SIsbuffer_load>;
defm DWORDX16 : ScalarLoad<SReg_512, Any512, smrd_load_whole, SIsbuffer_load>;
let SubtargetPredicate = isGFX12Plus in {
  defm DWORDX3 : ScalarLoad<SReg_96, Any96, smrd_load_whole, SIsbuffer_load, 0>;
  defm U8 : ScalarLoad<SReg_32_XM0_XEXEC, Int16Or32, ScalarLoadOf<0, i8>, SIsbuffer_load_ubyte, 0>;
  defm I8 : ScalarLoad<SReg_32_XM0_XEXEC, Int16Or32, ScalarLoadOf<1, i8>, SIsbuffer_load_byte, 0>;
  defm U16 : ScalarLoad<SReg_32_XM0_XEXEC, Narrow, ScalarLoadOf<0, i16>, SIsbuffer_load_ushort, 0>;
  defm I16 : ScalarLoad<SReg_32_XM0_XEXEC, TypeSet<[i32]>, ScalarLoadOf<1, i16>, SIsbuffer_load_short, 0>;
}
