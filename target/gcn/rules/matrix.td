// Matrix multiply-add: WMMA and SWMMAC on gfx11 and gfx12, MFMA and SMFMAC on gfx908 to gfx942.

class Vector<ValueType element, int lanes> {
  ValueType VT = !if(!eq(lanes, 1), element, !cast<ValueType>("v" # lanes # element));
}
class MatrixIntrinsic<list<ValueType> operands> : Intrinsic<[any], operands, [SDNPDivergent]>;
// An accumulator whose elements are all one inline constant.
def WMMAVISrc : ComplexPattern<untyped, 1, "", [], [], 1>;

//===-- WMMA --------------------------------------------------------------===//

// The two-address form overwrites its accumulator. llc switches to the three-address one where
// the accumulator is still needed, and finds it through this mapping.
class WMMAOpcodeMapping<Instruction twoAddr, Instruction threeAddr> : InstructionPair<twoAddr, threeAddr> {
  Instruction Opcode2Addr = twoAddr;
  Instruction Opcode3Addr = threeAddr;
}

// One input matrix. modifiers says whether it has that operand; source matches it in the intrinsic.
class Matrix<ValueType vt, bit modifiers, dag source> {
  ValueType VT = vt;
  bit Modifiers = modifiers;
  dag Source = source;
}
class MatrixIns<Matrix m, int n> {
  dag Ins = !con(!if(m.Modifiers, !dag(ins, [PackedModifiers], ["src" # n # "_modifiers"]), (ins)),
                 !dag(ins, [VRegOfSize<m.VT.Size>.Class], ["src" # n]));
}
class Plain<ValueType vt, int n, bit modifiers = 1> : Matrix<vt, modifiers, !dag(ops, [vt], ["src" # n])>;
// The negation, or for an accumulator the absolute value, of every element.
def WMMAModsNeg : Modifiers;
def WMMAModsNegAbs : Modifiers;
class Signed<ValueType vt, int n, ComplexPattern mods = WMMAModsNeg>
    : Matrix<vt, 1, (ops (vt !dag(mods, [untyped, i32], ["src" # n, "src" # n # "_modifiers"])))>;
// An integer matrix follows the flag that says whether its elements are signed.
def SignednessMods : ComplexPattern<i1, 1, "", [], [], 0>;
class Integer<ValueType vt, int n>
    : Matrix<vt, 1, !con((ops !dag(SignednessMods, [i32], ["src" # n # "_modifiers"])), !dag(ops, [vt], ["src" # n]))>;
// The flag after a 16-bit accumulator says which half of each register it is in.
def HalfSelectMods : ComplexPattern<i1, 1, "", [], [], 0>;
class InHalves<ValueType vt> : Matrix<vt, 1, (ops vt:$src2, (HalfSelectMods i32:$src2_modifiers))>;

class WMMAShape<Matrix a, Matrix b, Matrix c, list<string> fields, dag trailing = (ops), dag index = (ins)> {
  ValueType VT = c.VT;
  dag Outs = (outs VRegOfSize<c.VT.Size>.Class:$vdst);
  dag Ins = !con(MatrixIns<a, 0>.Ins, MatrixIns<b, 1>.Ins, MatrixIns<c, 2>.Ins, index, Fields<fields>.Ins);
  dag Args = !con(a.Source, b.Source, c.Source, trailing);
  dag ConstantArgs = !con(a.Source, b.Source, (ops (c.VT (WMMAVISrc $src2))), trailing);
}

class WMMA_Pseudo<WMMAShape shape> : VALU<shape.Outs, shape.Ins> {
  let Suffixes = ["_twoaddr", "_threeaddr", "_w32", "_w64", "_TIED"];
}
// Suffix is _w32 or _w64 on gfx11; gfx12 has the wave size earlier in the name.
multiclass WMMAInst<string Suffix, WMMAShape shape, SDNode op, bit convertible = 1, bit inlineAccumulator = 0> {
  let Constraints = "@earlyclobber $vdst, $vdst = $src2" in
  def _twoaddr#Suffix : WMMA_Pseudo<shape> { let Pattern = [(shape.VT !setdagop(shape.Args, op))]; }
  if convertible then {
    let Constraints = "@earlyclobber $vdst" in
    def _threeaddr#Suffix : WMMA_Pseudo<shape> {
      let Pattern = !if(inlineAccumulator, [(shape.VT !setdagop(shape.ConstantArgs, op))], []<dag>);
    }
    def : WMMAOpcodeMapping<!cast<Instruction>(NAME # "_twoaddr" # Suffix),
        !cast<Instruction>(NAME # "_threeaddr" # Suffix)>;
  }
}

defvar HalfFormats = ["f16", "bf16"];
defvar Fp8Formats = ["fp8_fp8", "fp8_bf8", "bf8_fp8", "bf8_bf8"];
class HalfElement<string format> { ValueType VT = !if(!eq(format, "f16"), f16, i16); }
foreach format = HalfFormats in {
  def int_amdgcn_wmma_f32_16x16x16_#format : MatrixIntrinsic<[any, any, TypeAt<0>]>;
  foreach tied = ["", "_tied"] in
    def int_amdgcn_wmma_#format#_16x16x16_#format#tied : MatrixIntrinsic<[any, any, TypeAt<0>, i1]>;
  foreach result = ["f32", format] in
    def int_amdgcn_swmmac_#result#_16x16x32_#format : MatrixIntrinsic<[any, any, TypeAt<0>, anyint]>;
}
foreach formats = Fp8Formats in {
  def int_amdgcn_wmma_f32_16x16x16_#formats : MatrixIntrinsic<[any, any, TypeAt<0>]>;
  def int_amdgcn_swmmac_f32_16x16x32_#formats : MatrixIntrinsic<[any, any, TypeAt<0>, anyint]>;
}
foreach name = ["16_iu8", "16_iu4", "32_iu4"] in
  def int_amdgcn_wmma_i32_16x16x#name : MatrixIntrinsic<[i1, any, i1, any, TypeAt<0>, i1]>;
foreach name = ["32_iu8", "32_iu4", "64_iu4"] in
  def int_amdgcn_swmmac_i32_16x16x#name : MatrixIntrinsic<[i1, any, i1, any, TypeAt<0>, anyint, i1]>;
class Op<string name> { SDNode Def = !cast<SDNode>("int_amdgcn_" # name); }

defvar Negations = ["neg_lo", "neg_hi"];
defvar Clamped = (ops timm:$clamp);

// The sparsity index is one of several that a register holds: (register, key).
def SWMMACIndex8 : ComplexPattern<untyped, 2, "", [], [], 0>;
def SWMMACIndex16 : ComplexPattern<untyped, 2, "", [], [], 0>;
class IndexKey<int indexBits> : Ranged<[ImmRange<0, !sub(!div(32, indexBits), 1)>]> { let DefaultOps = (ops 0); }
// indexBits is 32 where the index fills its register.
class SparseShape<Matrix a, Matrix b, ValueType c, int indexBits, list<string> fields, dag trailing = (ops)>
    : WMMAShape<a, b, Plain<c, 2, 0>, fields,
                !con(!cond(!eq(indexBits, 8): (ops (SWMMACIndex8 $index, $index_key)),
                           !eq(indexBits, 16): (ops (SWMMACIndex16 $index, $index_key)),
                           true: (ops UpTo32:$index)), trailing),
                !con((ins VGPR_32:$index), !if(!eq(indexBits, 32), (ins), (ins IndexKey<indexBits>:$index_key)))>;

foreach wave = [32, 64] in
  let WaveSizePredicate = AllOf<[!cast<Predicate>("isWave" # wave)], "wave" # wave # " for operands of this shape"> in {
  defvar suffix = "_w" # wave;
  defvar lanes = !div(256, wave); // elements of a 16 x 16 matrix in each lane
  defvar singles = Vector<f32, lanes>.VT;
  defvar integers = Vector<i32, lanes>.VT;

  // gfx11 repeats A and B in each half of the wave.
  let SubtargetPredicate = isGFX11Only in {
    foreach format = HalfFormats in {
      defvar element = HalfElement<format>.VT;
      defvar a = Plain<Vector<element, 16>.VT, 0>;
      defvar b = Plain<Vector<element, 16>.VT, 1>;
      defvar upper = !toupper(format);
      defvar halves = WMMAShape<a, b, InHalves<Vector<element, !mul(lanes, 2)>.VT>,
          !listconcat(["op_sel", "op_sel_hi"], Negations)>;
      defm V_WMMA_F32_16X16X16_#upper
          : WMMAInst<suffix, WMMAShape<a, b, Plain<singles, 2>, Negations>, Op<"wmma_f32_16x16x16_" # format>.Def>;
      defm V_WMMA_#upper#_16X16X16_#upper : WMMAInst<suffix, halves, Op<"wmma_" # format # "_16x16x16_" # format>.Def>;
      // The tied form keeps the other halves of its accumulator, so it must stay two-address.
      defm V_WMMA_#upper#_16X16X16_#upper#_TIED
          : WMMAInst<suffix, halves, Op<"wmma_" # format # "_16x16x16_" # format # "_tied">.Def, 0>;
    }
    foreach width = [8, 4] in {
      defvar packed = Vector<i32, !div(width, 2)>.VT;
      defm V_WMMA_I32_16X16X16_IU#width : WMMAInst<suffix,
          WMMAShape<Integer<packed, 0>, Integer<packed, 1>, Plain<integers, 2>, !listconcat(Clamp, Negations), Clamped>,
          Op<"wmma_i32_16x16x16_iu" # width>.Def>;
    }
  }

  let SubtargetPredicate = isGFX12Plus in {
    defvar bytes = Vector<i32, !div(64, wave)>.VT;
    defvar doubleBytes = Vector<i32, !div(128, wave)>.VT;
    defvar indexBits = !div(512, wave);
    foreach format = HalfFormats in {
      defvar upper = !toupper(format);
      defvar isHalf = !eq(format, "f16");
      defvar vt = Vector<HalfElement<format>.VT, lanes>.VT;
      defvar dense = Vector<HalfElement<format>.VT, !mul(lanes, 2)>.VT;
      defvar a = !if(isHalf, Signed<vt, 0>, Plain<vt, 0>);
      defvar b = !if(isHalf, Signed<vt, 1>, Plain<vt, 1>);
      defvar wide = !if(isHalf, Signed<dense, 1>, Plain<dense, 1>);
      defm V_WMMA_F32_16X16X16_#upper#suffix
          : WMMAInst<"", WMMAShape<a, b, Signed<singles, 2, WMMAModsNegAbs>, Negations>,
          Op<"wmma_f32_16x16x16_" # format>.Def, 1, 1>;
      defm V_WMMA_#upper#_16X16X16_#upper#suffix : WMMAInst<"",
          WMMAShape<a, b, !if(isHalf, Signed<vt, 2, WMMAModsNegAbs>, Plain<vt, 2>), Negations, (ops 0)>,
          Op<"wmma_" # format # "_16x16x16_" # format>.Def, 1, 1>;
      defm V_SWMMAC_F32_16X16X32_#upper#suffix : WMMAInst<"", SparseShape<a, wide, singles, indexBits, Negations>,
          Op<"swmmac_f32_16x16x32_" # format>.Def, 0>;
      defm V_SWMMAC_#upper#_16X16X32_#upper#suffix : WMMAInst<"", SparseShape<a, wide, vt, indexBits, Negations>,
          Op<"swmmac_" # format # "_16x16x32_" # format>.Def, 0>;
    }
    foreach formats = Fp8Formats in {
      defm V_WMMA_F32_16X16X16_#!toupper(formats)#suffix : WMMAInst<"",
          WMMAShape<Plain<bytes, 0, 0>, Plain<bytes, 1, 0>, Signed<singles, 2, WMMAModsNegAbs>, Negations>,
              Op<"wmma_f32_16x16x16_" # formats>.Def, 1, 1>;
      defm V_SWMMAC_F32_16X16X32_#!toupper(formats)#suffix : WMMAInst<"",
          SparseShape<Plain<bytes, 0, 0>, Plain<doubleBytes, 1, 0>, singles, indexBits, []>,
              Op<"swmmac_f32_16x16x32_" # formats>.Def, 0>;
    }
    defvar fields = ["clamp", "neg_lo"];
    foreach name = ["16_iu8", "16_iu4", "32_iu4"] in {
      defvar packed = !if(!eq(name, "16_iu4"), i32, bytes);
      defm V_WMMA_I32_16X16X#!toupper(name)#suffix : WMMAInst<"",
          WMMAShape<Integer<packed, 0>, Integer<packed, 1>, Plain<integers, 2, 0>, fields, Clamped>,
              Op<"wmma_i32_16x16x" # name>.Def, 1, 1>;
    }
    defm V_SWMMAC_I32_16X16X32_IU8#suffix : WMMAInst<"",
        SparseShape<Integer<bytes, 0>, Integer<doubleBytes, 1>, integers, indexBits, fields, Clamped>,
            int_amdgcn_swmmac_i32_16x16x32_iu8, 0>;
    defm V_SWMMAC_I32_16X16X32_IU4#suffix : WMMAInst<"",
        SparseShape<Integer<i32, 0>, Integer<bytes, 1>, integers, 16, fields, Clamped>,
            int_amdgcn_swmmac_i32_16x16x32_iu4, 0>;
    defm V_SWMMAC_I32_16X16X64_IU4#suffix : WMMAInst<"",
        SparseShape<Integer<bytes, 0>, Integer<doubleBytes, 1>, integers, !mul(indexBits, 2), fields, Clamped>,
            int_amdgcn_swmmac_i32_16x16x64_iu4, 0>;
  }
}

//===-- MFMA --------------------------------------------------------------===//

// Holds for any value of a function that should accumulate in AGPRs. gfx908 has no other choice.
// Its successors can use ordinary vector registers too, which is legal in every function, but
// leaves the AGPRs' share of the register file unused in one that may have them.
def besideAGPRs : PatLeaf<(srcvalue), GoHook>;

class MFMA_Pseudo<ValueType ab, RegisterClass accumulator> : VALU<(outs accumulator:$vdst),
    (ins VRegOfSize<ab.Size>.Class:$src0, VRegOfSize<ab.Size>.Class:$src1, accumulator:$src2, Unsigned<3>:$cbsz,
        Unsigned<4>:$abid, Unsigned<3>:$blgp)> {
  let Suffixes = ["_e64", "_vgprcd", "_mac"];
  let Uses = [MODE, EXEC];
}
// The opcodes for one kind of accumulator register. A result of more than four registers must be
// the accumulator itself, or not overlap any source.
multiclass MFMAForms<string suffix, SDNode op, ValueType ab, ValueType c, RegisterClass accumulator, dag source0> {
  defvar large = !gt(c.Size, 128);
  defvar fields = (op timm:$cbsz, timm:$abid, timm:$blgp);
  defvar anyValue = (c !con((op source0, ab:$src1, c:$src2), fields));
  let Constraints = !if(large, "@earlyclobber $vdst", "") in
  def NAME#suffix : MFMA_Pseudo<ab, accumulator> { let Pattern = !if(large, []<dag>, [anyValue]); }
  if large then let Constraints = "$vdst = $src2" in
    def _mac#suffix : MFMA_Pseudo<ab, accumulator> { let Pattern = [anyValue]; }
  let Predicates = [isGFX90APlus] in
  def : GCNPat<(c !con((op source0, ab:$src1, (WMMAVISrc $src2)), fields)), (ByName !cast<Instruction>(NAME # suffix))>;
}
multiclass MFMA<string name, ValueType ab, ValueType c, bit onGFX908 = 0> {
  defvar op = Op<"mfma_" # name>.Def;
  let OtherPredicates = [!if(onGFX908, HasMAIInsts, isGFX90APlus)], AddedComplexity = 4 in
  defm "" : MFMAForms<"_e64", op, ab, c, !cast<RegisterClass>("AReg_" # c.Size), (ab besideAGPRs:$src0)>;
  let OtherPredicates = [isGFX90APlus] in
  defm "" : MFMAForms<"_vgprcd_e64", op, ab, c, VRegOfSize<c.Size>.Class, (ab node:$src0)>;
}
// The shapes of one input format, each with the number of registers in its result.
class Tile<string shape, int elements> { string Shape = shape; int Elements = elements; }
class MFMAFamily<ValueType result, string format, ValueType ab, list<Tile> tiles, Predicate where = HasMAIInsts,
    bit onGFX908 = 0> {
  ValueType Result = result;
  string Format = format;
  ValueType AB = ab;
  list<Tile> Tiles = tiles;
  Predicate Where = where;
  bit OnGFX908 = onGFX908;
}
// The five shapes of the first generation, for inputs that hold k elements.
class ClassicTiles<int k> {
  list<Tile> All = [Tile<"32x32x" # k, 32>, Tile<"16x16x" # k, 16>, Tile<"4x4x" # k, 4>,
      Tile<"32x32x" # !mul(k, 2), 16>, Tile<"16x16x" # !mul(k, 4), 4>];
}
defvar MiddleTiles = [Tile<"32x32x16", 16>, Tile<"16x16x32", 4>];
defvar DeepTiles = [Tile<"32x32x32", 16>, Tile<"16x16x64", 4>];
defvar DeepestTiles = [Tile<"32x32x64", 16>, Tile<"16x16x128", 4>];
defvar MFMAFamilies = !listconcat([
  MFMAFamily<f32, "f32", f32, ClassicTiles<1>.All, HasMAIInsts, 1>,
  MFMAFamily<f32, "f16", v4f16, ClassicTiles<4>.All, HasMAIInsts, 1>,
  MFMAFamily<i32, "i8", i32, ClassicTiles<4>.All[0...2], HasMAIInsts, 1>,
  MFMAFamily<i32, "i8", i32, ClassicTiles<4>.All[3...4], isNotGFX940Plus, 1>,
  MFMAFamily<f32, "bf16", v2i16, ClassicTiles<2>.All, isNotGFX940Plus, 1>,
  MFMAFamily<f32, "bf16_1k", v4i16, ClassicTiles<4>.All>,
  MFMAFamily<f64, "f64", f64, [Tile<"16x16x4", 4>, Tile<"4x4x4", 1>]>,
  MFMAFamily<i32, "_i8", i64, MiddleTiles, isGFX940Plus>,
  MFMAFamily<f32, "_f16", v8f16, MiddleTiles, HasGFX950Insts>,
  MFMAFamily<f32, "_bf16", v8bf16, MiddleTiles, HasGFX950Insts>,
  MFMAFamily<i32, "_i8", v4i32, DeepTiles, HasGFX950Insts>,
  MFMAFamily<f32, "_xf32", v2f32, [Tile<"32x32x4", 16>, Tile<"16x16x8", 4>], HasXF32Insts>],
  !foreach(formats, Fp8Formats, MFMAFamily<f32, "_" # formats, i64, MiddleTiles, HasFP8Insts>));
foreach family = MFMAFamilies in foreach tile = family.Tiles in {
  defvar name = family.Result # "_" # tile.Shape # family.Format;
  def int_amdgcn_mfma_#name : MatrixIntrinsic<[any, any, TypeAt<0>, i32, i32, i32]>;
  defvar opcode = !if(!eq(family.Where, HasGFX950Insts), name, !subst("_xf32", "xf32", !subst("_i8", "i8", name)));
  let SubtargetPredicate = family.Where in
  defm V_MFMA_#!toupper(opcode)
      : MFMA<name, family.AB, Vector<family.Result, tile.Elements>.VT, family.OnGFX908>;
}

// The sparse forms of gfx942 always overwrite their accumulator.
defvar SparseFamilies = !listconcat([
  MFMAFamily<f32, "f16", v4f16, MiddleTiles, isGFX940Plus>,
  MFMAFamily<f32, "bf16", v4i16, MiddleTiles, isGFX940Plus>,
  MFMAFamily<i32, "i8", v2i32, DeepTiles, isGFX940Plus>,
  MFMAFamily<f32, "f16", v8f16, DeepTiles, HasGFX950Insts>,
  MFMAFamily<f32, "bf16", v8bf16, DeepTiles, HasGFX950Insts>,
  MFMAFamily<i32, "i8", v4i32, DeepestTiles, HasGFX950Insts>],
  !foreach(formats, Fp8Formats, MFMAFamily<f32, formats, v2i32, DeepTiles, HasFP8Insts>),
  !foreach(formats, Fp8Formats, MFMAFamily<f32, formats, v4i32, DeepestTiles, HasGFX950Insts>));
foreach family = SparseFamilies in
  foreach tile = family.Tiles in {
    defvar name = "smfmac_" # family.Result # "_" # tile.Shape # "_" # family.Format;
    defvar c = Vector<family.Result, tile.Elements>.VT;
    defvar accumulator = VRegOfSize<c.Size>.Class;
    defvar dense = !mul(family.AB.Size, 2);
    def int_amdgcn_#name : MatrixIntrinsic<[any, any, TypeAt<0>, i32, i32, i32]>;
    def V_#!toupper(name)#_e64 : VALU<(outs accumulator:$vdst),
        (ins VRegOfSize<family.AB.Size>.Class:$src0, VRegOfSize<dense>.Class:$src1, VGPR_32:$idx, Unsigned<3>:$cbsz,
            Unsigned<4>:$abid, accumulator:$src2)> {
      let SubtargetPredicate = family.Where;
      let Uses = [MODE, EXEC];
      let Constraints = "$vdst = $src2";
      let Pattern = [(c (Op<name>.Def family.AB:$src0, !cast<TypeSet>("Any" # dense):$src1, $src2, $idx, timm:$cbsz,
          timm:$abid))];
    }
  }
