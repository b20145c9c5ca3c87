// gfx950's small floats with a scale: conversions of 8, 6 and 4 bits, stochastic rounding, and MFMA.

def int_amdgcn_prng_b32 : Intrinsic<[i32], [i32]>;
let SubtargetPredicate = HasGFX950Insts in defm V_PRNG_B32 : VOP<I32_1, int_amdgcn_prng_b32>;

//===-- Conversions -------------------------------------------------------===//

// The instruction V_X_e64 serves the intrinsic of the same name. Its sources are $src0 and so on. If it
// fills only a part of its result, the intrinsic starts with the rest, and if it has a choice of parts,
// the intrinsic ends with those. parts puts them in the op_sel bits of the sources' modifiers.
// One that takes several passes writes before it has read all its sources, so its result overlaps none.
multiclass Convert<ValueType result, list<ValueType> sources, dag choices = (ops), dag parts = (ByName),
                   bit merges = 0, bit overlaps = 1, string intrinsic = !tolower(!substr(NAME, 2))> {
  defvar op = IntrinsicName<NAME, intrinsic>.Name;
  defvar names = !foreach(i, !range(sources), "src" # i);
  defvar hasParts = !not(!empty(choices));
  defvar inputs = !foldl((ins), !range(sources), all, i, !con(all,
      !if(hasParts, !dag(ins, [Zero], [names[i] # "_modifiers"]), (ins)),
      !dag(ins, [!if(!eq(sources[i], f32), !cast<DAGOperand>(VSrc_f32), VRegOfSize<sources[i].Size>.Class)],
           [names[i]])));
  def op : Intrinsic<[result], !listconcat(!if(merges, [result], []<ValueType>), sources,
                                           !listsplat(anyint, !size(choices)))>;
  def _e64 : VALU<(outs VRegOfSize<result.Size>.Class:$vdst), !con(inputs,
      !if(!and(merges, !eq(!size(sources), 2), !eq(result, i32)), (ins Zero:$src2_modifiers), (ins)),
      !if(merges, (ins VGPR_32:$vdst_in), (ins)), !if(hasParts, (ins Zero:$op_sel), (ins)))> {
    let SubtargetPredicate = HasGFX950Insts;
    let Uses = [MODE, EXEC];
    let Constraints = !interleave(!listconcat(!if(merges, ["$vdst = $vdst_in"], []<string>),
                                              !if(overlaps, []<string>, ["@earlyclobber $vdst"])), ", ");
  }
  def : GCNPat<!setdagop(!con(!if(merges, (ops $vdst_in), (ops)), !dag(ops, sources, names), choices),
                         !cast<SDNode>(op)),
               !con((ByName !cast<Instruction>(NAME # "_e64")), parts)>;
}
defvar OnePart = (ops timm:$part);
defvar FromHalf = (ByName (BitsIf $part, SRCMODS.OP_SEL_0):$src0_modifiers);
defvar FromByte = !con(FromHalf, (ByName (BitsIfSecond $part, SRCMODS.OP_SEL_0):$src1_modifiers));
defvar IntoHalf = (ByName (BitsIf $part, SRCMODS.DST_OP_SEL):$src0_modifiers);
defvar IntoByte = (ByName (BitsIfSecond $part, SRCMODS.DST_OP_SEL):$src0_modifiers,
                          (BitsIf $part, SRCMODS.OP_SEL_0):$src2_modifiers);
defvar FromByteIntoHalf = (ByName
    (Union (BitsIf $part, SRCMODS.OP_SEL_0), (BitsIf $high, SRCMODS.DST_OP_SEL)):$src0_modifiers,
    (BitsIfSecond $part, SRCMODS.OP_SEL_0):$src1_modifiers);

// The last source is the scale. One that rounds stochastically (SR) has its random bits before that.
foreach vt = [f32, f16, bf16] in {
  defvar wide = !toupper(vt.Spelling);
  defvar pair = Vector<vt, 2>.VT;
  defvar two = !if(!eq(vt, f32), [f32, f32], [pair]);
  defvar block = Vector<vt, 32>.VT;
  foreach small = ["FP8", "BF8"] in {
    defm V_CVT_SCALEF32_PK_#wide#_#small : Convert<pair, [i32, f32], OnePart, FromHalf>;
    defm V_CVT_SCALEF32_PK_#small#_#wide : Convert<v2i16, !listconcat(two, [f32]), OnePart, IntoHalf, 1>;
    defm V_CVT_SCALEF32_SR_#small#_#wide : Convert<i32, [vt, i32, f32], OnePart, IntoByte, 1>;
  }
  defm V_CVT_SCALEF32_PK_#wide#_FP4 : Convert<pair, [i32, f32], OnePart, FromByte>;
  defm V_CVT_SCALEF32_PK_FP4_#wide : Convert<i32, !listconcat(two, [f32]), OnePart, IntoByte, 1>;
  defm V_CVT_SCALEF32_SR_PK_FP4_#wide : Convert<i32, [pair, i32, f32], OnePart, IntoByte, 1, 0>;
  foreach small = ["FP6", "BF6"] in {
    defm V_CVT_SCALEF32_PK32_#wide#_#small : Convert<block, [v6i32, f32], overlaps = 0>;
    defm V_CVT_SCALEF32_SR_PK32_#small#_#wide : Convert<v6i32, [block, i32, f32], overlaps = 0>;
    if !eq(vt, f32) then
      defm V_CVT_SCALEF32_2XPK16_#small#_F32 : Convert<v6i32, [v16f32, v16f32, f32], overlaps = 0>;
    else defm V_CVT_SCALEF32_PK32_#small#_#wide : Convert<v6i32, [block, f32], overlaps = 0>;
  }
  if !ne(vt, f32) then defm V_CVT_SR_#wide#_F32 : Convert<pair, [f32, i32], OnePart, IntoHalf, 1>;
}
foreach small = ["FP8", "BF8"] in {
  defm V_CVT_SCALEF32_F32_#small : Convert<f32, [i32, f32], OnePart, FromByte>;
  defm V_CVT_SCALEF32_F16_#small : Convert<v2f16, [i32, f32], (ops timm:$part, timm:$high), FromByteIntoHalf, 1>;
}

//===-- MFMA --------------------------------------------------------------===//

// Each factor has elements of 8, 6 or 4 bits, and needs as many registers. cbsz and blgp say which format:
// 0 and 1 have 8 bits, 2 and 3 have 6, and 4 has 4.
class FormatThatFits<ValueType factor> : Ranged<[ImmRange<!sub(8, !div(factor.Size, 32)), 4>]>;
// A byte of a register scales each. Two scales that are the constant 0 stand for none, as in LLVM.
multiclass ScaledMFMA<string shape, ValueType a, ValueType b, ValueType c, RegisterClass accumulator, dag source0> {
  defvar op = Op<"mfma_scale_f32_" # shape>.Def;
  defvar plain = !subst("_SCALE", "", NAME);
  defvar inputs = (ins VRegOfSize<a.Size>.Class:$src0, VRegOfSize<b.Size>.Class:$src1, accumulator:$src2,
                       FormatThatFits<a>:$cbsz, FormatThatFits<b>:$blgp);
  defvar factors = (op source0, b:$src1, c:$src2, timm:$cbsz, timm:$blgp);
  let Uses = [MODE, EXEC], Constraints = !if(!gt(c.Size, 128), "$vdst = $src2", ""),
      Operation = "V_MFMA_F32_" # !toupper(shape) in {
    def plain : VALU<(outs accumulator:$vdst), inputs>;
    def NAME : VALU<(outs accumulator:$vdst),
        !con(inputs, (ins VGPR_32:$scale_src0, VGPR_32:$scale_src1, Zero:$src0_modifiers, Zero:$src1_modifiers))>;
  }
  def : GCNPat<(c !con(factors, (op timm, 0, timm, 0))), (ByName !cast<Instruction>(plain))>;
  def : GCNPat<(c !con(factors, (op timm:$byte0, $scale_src0, timm:$byte1, $scale_src1))),
               (ByName !cast<Instruction>(NAME),
                   (Union (BitsIf $byte0, SRCMODS.OP_SEL_0), (BitsIfSecond $byte0, SRCMODS.OP_SEL_1)):$src0_modifiers,
                   (Union (BitsIf $byte1, SRCMODS.OP_SEL_0), (BitsIfSecond $byte1, SRCMODS.OP_SEL_1)):$src1_modifiers)>;
}
foreach tile = DeepestTiles in {
  defvar shape = tile.Shape # "_f8f6f4";
  defvar name = "mfma_scale_f32_" # shape;
  defvar c = Vector<f32, tile.Elements>.VT;
  def int_amdgcn_#name : MatrixIntrinsic<[any, any, TypeAt<0>, i32, i32, i32, i32, i32, i32]>;
  foreach aBits = [8, 6, 4] in foreach bBits = [8, 6, 4] in
  let SubtargetPredicate = HasGFX950Insts in {
    defvar a = Vector<i32, aBits>.VT;
    defvar b = Vector<i32, bBits>.VT;
    defvar stem = !toupper(name) # "_f" # aBits # "_f" # bBits # !if(!gt(c.Size, 128), "_mac", "");
    let AddedComplexity = 4 in defm V_#stem#_e64
        : ScaledMFMA<shape, a, b, c, !cast<RegisterClass>("AReg_" # c.Size), (a besideAGPRs:$src0)>;
    defm V_#stem#_vgprcd_e64 : ScaledMFMA<shape, a, b, c, VRegOfSize<c.Size>.Class, (a node:$src0)>;
  }
}
