// Casts, and vectors whose elements are whole registers.

//===-- Nodes that change no bits -----------------------------------------===//

// The fence keeps arithmetic from being fused or reassociated across it, and no rule looks through it.
def arith_fence : SDNode<"arith_fence", SDTFPUnaryOp>;
foreach op = [arith_fence, bitconvert, freeze, assertzext, assertsext, assertalign, assertnofpclass] in
  def : GCNPat<(op $a), (COPY $a)>;
// Every user of a frozen value must see the same one.
let Untestable = "any value is right, so there is none to compare" in
def : GCNPat<(TypeSet<!listconcat([i1], UpTo32.RegTypes, Any64.RegTypes)> (freeze undef)), (COPY 0)>;

//===-- Building and taking apart -----------------------------------------===//

defvar WordElements = !filter(vt, !instances<VectorType>(), !and(!ge(vt.ElementType.Size, 32), !le(vt.Size, 1024)));
def WordVector : TypeSet<WordElements>;
def WordElement : TypeSet<[i32, f32, i64, f64]>;
def WholeWords : TypeSet<!filter(vt, DataTypes, !and(!eq(!and(vt.Size, 31), 0), !le(vt.Size, 1024)))>;

def : GCNPat<(WordVector (build_vector variable_ops:$parts)), (Concat $parts)>;
def : GCNPat<(Any64 (build_vector (Any32 imm:$a), (Any32 imm:$b))), (PackConstants $a, $b)>;
def : GCNPat<(WordVector (scalar_to_vector $a)), (Insert (IMPLICIT_DEF), $a, 0)>;
def : GCNPat<(WholeWords (concat_vectors WholeWords:$first, variable_ops:$rest)), (Concat $first, $rest)>;

def : GCNPat<(Any32 (extractelt WordVector:$vector, imm:$index)), (Slice $vector, $index)>;
def : GCNPat<(Any64 (extractelt TypeSet<!filter(vt, WordElements, !eq(vt.ElementType.Size, 64))>:$vector, imm:$index)),
    (Slice $vector, $index)>;
def : GCNPat<(WordVector (extract_subvector WordVector:$vector, imm:$index)), (Slice $vector, $index)>;
def : GCNPat<(WordVector (insertelt $vector, WordElement:$element, imm:$index)), (Insert $vector, $element, $index)>;

def ShuffledWord0 : Transform;
def ShuffledWord1 : Transform;
def : GCNPat<(TypeSet<[v2i32, v2f32]> (vector_shuffle srcvalue, srcvalue):$shuffle),
    (Concat (ShuffledWord0 $shuffle), (ShuffledWord1 $shuffle))>;

//===-- Dynamic indices ---------------------------------------------------===//

// An index as a register and a constant. llc expands the pseudo-instructions into relative
// moves, inside a loop if the index is divergent.
def MOVRELOffset : ComplexPattern<i32, 2, "", [], [], 0>;
def IndexSrc : VSrc<SReg_32, VGPR_32, NoImm>;
foreach lanes = [2, 4, 8, 9, 10, 11, 12, 16, 32] in {
  defvar vector = VRegOfSize<!mul(lanes, 32)>.Class;
  defvar types = TypeSet<[!cast<ValueType>("v" # lanes # "i32"), !cast<ValueType>("v" # lanes # "f32")]>;
  let Defs = [M0, EXEC, SCC] in {
    def SI_INDIRECT_SRC_V#lanes : VALU<(outs VGPR_32:$vdst), (ins vector:$src, IndexSrc:$idx, i32imm:$offset)> {
      let Pattern = [(Any32 (extractelt types:$src, (MOVRELOffset $idx, $offset)))];
    }
    def SI_INDIRECT_DST_V#lanes
        : VALU<(outs vector:$vdst), (ins vector:$src, IndexSrc:$idx, i32imm:$offset, VGPR_32:$val)> {
      let Constraints = "$src = $vdst";
      let Pattern = [(types (insertelt $src, Any32:$val, (MOVRELOffset $idx, $offset)))];
    }
  }
}
