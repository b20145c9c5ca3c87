// What lowering adds to the rules.

// No rule selects these, because a pass replaces them first.
def addrspacecast : SDNode<"addrspacecast", Profile<[anyint], [anyint]>>;
foreach space = ["shared", "private"] in def int_amdgcn_is_#space : Intrinsic<[i1], [i64]>;

// A uniform word that the vector unit computed, such as a converted float, is read back before it is
// widened. It is then almost always part of an address, whose arithmetic and load become scalar.
def uniformInVGPR : PatLeaf<(srcvalue), GoHook>;
let Untestable = "it needs a uniform operand that only the vector unit can compute" in foreach extend = [zext, sext] in
def : GCNPat<(i64 (extend (i32 uniformInVGPR:$a))), (extend (i32 (int_amdgcn_readfirstlane $a)))>;

// So is the estimate of a reciprocal with which a uniform division starts, where the scalar unit has the
// multiplications to go on. Its factors of about 2^32 tell it from other conversions.
def wordOfReciprocal : PatFrags<(ops), [(fmul uniformInVGPR, 0x4f7ffffe), (ftrunc (fmul uniformInVGPR, 0x2f800000)),
    (fma uniformInVGPR, 0xcf800000, uniformInVGPR), (fmad_like uniformInVGPR, 0xcf800000, uniformInVGPR)]>;
let SubtargetPredicate = isGFX9Plus, Untestable = "it needs a uniform operand that only the vector unit can compute" in
def : VectorPat<(i32 (fp_to_uint (f32 (wordOfReciprocal)):$word)),
                (V_READFIRSTLANE_B32 (V_CVT_U32_F32_e64 0, $word, 0, 0))>;
