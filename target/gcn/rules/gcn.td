// The AMDGPU description. Among rules of equal complexity and cost the earlier wins, so the order
// of these files matters: scalar forms come before the vector forms of the same operation.

include "features.td"
include "registers.td"
include "nodes.td"
include "base.td"

include "salu.td"
include "valu.td"
include "compare.td"
include "boolean.td"
include "integer.td"
include "integer64.td"
include "float.td"
include "convert.td"
include "packed.td"
include "vector.td"
include "control.td"
include "kernel.td"

include "memory.td"
include "smem.td"
include "mubuf.td"
include "flat.td"
include "ds.td"

include "format.td"
include "d16.td"
include "transfer.td"

include "wave.td"
include "gds.td"
include "exec.td"
include "system.td"
include "barrier.td"
include "matrix.td"
include "dot.td"
include "bytes.td"

include "expand.td"
include "expandfloat.td"
include "waterfall.td"
