// Nodes that no rule selects, because lowering replaces them first.

def addrspacecast : SDNode<"addrspacecast", Profile<[anyint], [anyint]>>;
foreach space = ["shared", "private"] in def int_amdgcn_is_#space : Intrinsic<[i1], [i64]>;
