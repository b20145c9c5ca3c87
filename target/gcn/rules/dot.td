// Dot products.

def int_amdgcn_sdot4 : Intrinsic<[i32], [i32, i32, i32, i1]>;
def PackedWord : Source<i32, VSrc_b32, PackedModifiers>;
class IntegerDot<SDPatternOperator op> : VOP_Pseudo<Shape<i32, [PackedWord, PackedWord, PackedWord], ["clamp", "neg_lo", "neg_hi"]>> {
  let Pattern = [(op $src0, $src1, $src2, timm:$clamp)];
}
let SubtargetPredicate = HasDot1Insts in def V_DOT4_I32_I8 : IntegerDot<int_amdgcn_sdot4>;
// From gfx11 one instruction serves both signs, which it takes as negations.
let SubtargetPredicate = HasDot8Insts in def V_DOT4_I32_IU8 : IntegerDot<null_frag>;
defvar SignedBytes = !or(SRCMODS.OP_SEL_1, SRCMODS.NEG);
def : GCNPat<(int_amdgcn_sdot4 $src0, $src1, $src2, timm:$clamp), (ByName V_DOT4_I32_IU8, SignedBytes:$src0_modifiers, SignedBytes:$src1_modifiers)>;
