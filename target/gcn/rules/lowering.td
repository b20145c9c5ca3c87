// What lowering adds to the rules.

// No rule selects these, because a pass replaces them first.
def addrspacecast : SDNode<"addrspacecast", Profile<[anyint], [anyint]>>;
foreach space = ["shared", "private"] in def int_amdgcn_is_#space : Intrinsic<[i1], [i64]>;

// A uniform word that the vector unit computed, such as a converted float, is read back before it is
// widened. It is then almost always part of an address, whose arithmetic and load become scalar.
def uniformInVGPR : PatLeaf<(i32 srcvalue), GoHook>;
let Untestable = "it needs a uniform operand that only the vector unit can compute" in foreach extend = [zext, sext] in
def : GCNPat<(i64 (extend uniformInVGPR:$a)), (extend (i32 (int_amdgcn_readfirstlane $a)))>;
