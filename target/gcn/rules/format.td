// Buffer accesses that convert between a format in memory and values in registers, and loads that
// also return a status word (TFE). The format is the descriptor's, or in a typed access an operand.

class FormatNode<string name, list<ValueType> results, list<ValueType> data, bit typed>
    : AMDGPUNode<!if(typed, "T", "") # "BUFFER_" # name,
                 Profile<results, !listconcat(data, [v4i32, i32, i32, i32, i32], !if(typed, [i32], []<ValueType>),
                     [i32, i1])>, [SDNPHasChain, SDNPMemOperand]>;
foreach prefix = ["", "t"] in foreach suffix = ["", "_d16"] in {
  def SI#prefix#buffer_load_format#suffix : FormatNode<"LOAD_FORMAT" # !toupper(suffix), [any], [], !ne(prefix, "")>;
  def SI#prefix#buffer_store_format#suffix : FormatNode<"STORE_FORMAT" # !toupper(suffix), [], [any], !ne(prefix, "")>;
}

// A node whose memory operand has the given size.
class OfSize<SDNode op, ValueType memory, dag operands = !dag(ops, !listsplat(node, op.TypeProfile.NumOperands),
                                                              !foreach(i, !range(op.TypeProfile.NumOperands), "a" # i))>
    : PatFrag<operands, !setdagop(operands, op)> { let MemoryVT = memory; }

multiclass FormatLoad<SDPatternOperator op, TypeSet types, int size, bit typed = 0,
    list<BufferForm> forms = IntrinsicForms> {
  foreach form = forms in {
    defvar operands = BufferOperands<form, !if(typed, (ops timm:$format), (ops))>;
    let mayLoad = 1 in
    def NAME#form.Suffix : MUBUF_Pseudo<form, (outs VRegOfSize<size>.Class:$vdata), (ins),
        !con(!if(typed, (ins Unsigned<7>:$format), (ins)), CachePolicy)>;
    def : GCNPat<(types !setdagop(operands.Source, op)),
        !con((ByName !cast<MUBUF_Pseudo>(NAME # form.Suffix)), operands.Wiring, AccessPolicy)>;
  }
}
// The _exact opcodes keep a pixel shader's helper lanes from storing.
multiclass FormatStore<SDPatternOperator op, TypeSet types, int size, bit typed, list<BufferForm> forms> {
  foreach form = forms in {
    defvar operands = BufferOperands<form, !if(typed, (ops timm:$format), (ops))>;
    let mayStore = 1 in
    def NAME#form.Suffix#_exact : MUBUF_Pseudo<form, (outs), (ins VRegOfSize<size>.Class:$vdata),
        !con(!if(typed, (ins Unsigned<7>:$format), (ins)), CachePolicy)>;
    def : GCNPat<!setdagop(!con((ops types:$vdata), operands.Source), op),
                 !con((ByName !cast<MUBUF_Pseudo>(NAME # form.Suffix # "_exact")), operands.Wiring, AccessPolicy)>;
  }
}

// A load and a store, typed and not. memory tells apart accesses whose values have one type.
multiclass Formatted<string suffix, TypeSet types, int size, ValueType memory = untyped,
    list<BufferForm> forms = IntrinsicForms> {
  foreach prefix = ["", "T"] in foreach verb = ["LOAD", "STORE"] in {
    defvar node_ = !cast<SDNode>("SI" # !tolower(prefix # "buffer_" # verb) # "_format" # suffix);
    defvar op = !if(!eq(memory, untyped), !cast<SDPatternOperator>(node_), OfSize<node_, memory>);
    if !eq(verb, "LOAD") then
      defm prefix#BUFFER_LOAD_FORMAT_#NAME : FormatLoad<op, types, size, !ne(prefix, ""), forms>;
    else defm prefix#BUFFER_STORE_FORMAT_#NAME : FormatStore<op, types, size, !ne(prefix, ""), forms>;
  }
}
defvar Channels = ["X", "XY", "XYZ", "XYZW"];
foreach i = !range(Channels) in {
  defvar channels = Channels[i];
  defvar size = !mul(!add(i, 1), 32);
  defm channels : Formatted<"", !cast<TypeSet>("Any" # size), size>;
  // Most of gfx8 gives each 16-bit channel a register.
  let SubtargetPredicate = HasUnpackedD16VMem in
  defm D16_#channels#_gfx80 : Formatted<"_d16", TypeSet<AnyOfSize<size>.Types>, size, untyped, IntrinsicForms[0...3]>;
}
// Later chips pack them, and three travel as four.
let SubtargetPredicate = HasPackedD16VMem in {
  defm D16_X : Formatted<"_d16", Narrow, 32, i16>;
  defm D16_XY : Formatted<"_d16", Packed16, 32>;
  defm D16_XYZ : Formatted<"_d16", Any64, 64, v3i16>;
  defm D16_XYZW : Formatted<"_d16", Any64, 64, v4i16>;
}

//===-- With a status word ------------------------------------------------===//

// llc clears the result first, since a failed fetch writes only the status.
foreach kind = ["", "_format", "_ubyte", "_byte", "_ushort", "_short"] in
  def SIbuffer_load#kind#_tfe : BufferNode<"LOAD" # !toupper(kind) # "_TFE", [any], []>;
let SubtargetPredicate = isNotGFX90APlus in {
  foreach i = !range(Channels) in {
    defvar channels = Channels[i];
    defvar words_ = WholeAccesses<load_whole>.All[i].VMem;
    defvar size = !mul(!add(i, 2), 32);
    defvar types = !cast<TypeSet>("Any" # size);
    defm BUFFER_LOAD_FORMAT_#channels#_TFE : FormatLoad<SIbuffer_load_format_tfe, types, size>;
    defm BUFFER_LOAD_#words_#_TFE : FormatLoad<SIbuffer_load_tfe, types, size>;
  }
  defm BUFFER_LOAD_UBYTE_TFE : FormatLoad<SIbuffer_load_ubyte_tfe, Any64, 64>;
  defm BUFFER_LOAD_SBYTE_TFE : FormatLoad<SIbuffer_load_byte_tfe, Any64, 64>;
  defm BUFFER_LOAD_USHORT_TFE : FormatLoad<SIbuffer_load_ushort_tfe, Any64, 64>;
  defm BUFFER_LOAD_SSHORT_TFE : FormatLoad<SIbuffer_load_short_tfe, Any64, 64>;
}

//===-- Scalar buffer loads that diverge ----------------------------------===//

// A vector load takes each lane's own offset. One of over four words is in parts.
class DivergentLoad<BufferForm form, string size, int offset = 0> {
  dag Result = !con((ByName !cast<Instruction>("BUFFER_LOAD_" # size # form.Suffix), offset:$offset,
                            (extract_cpol $aux):$cpol),
                    !if(!eq(form.Suffix, "_OFFEN"), (ByName 0:$soffset), (ByName SGPR_NULL:$soffset)));
}
class DivergentLoadPat<PatternType types, SDNode op, dag result>
    : VectorPat<(types (op $srsrc, $vaddr, timm:$aux)), result>;
foreach form = [BufferForm<MUBUF, OFFEN>, BufferForm<VBUFFER, OFFEN>] in {
  foreach a = WholeAccesses<load_whole>.All in
    def : DivergentLoadPat<a.Types, SIsbuffer_load, DivergentLoad<form, a.VMem>.Result>;
  foreach size = [256, 512] in
    def : DivergentLoadPat<!cast<TypeSet>("Any" # size), SIsbuffer_load,
        !dag(Concat, !foreach(at, !range(0, !div(size, 8), 16), (v4i32 DivergentLoad<form, "DWORDX4", at>.Result)), ?)>;
}
foreach kind = [["ubyte", "UBYTE"], ["byte", "SBYTE"], ["ushort", "USHORT"], ["short", "SSHORT"]] in
  def : DivergentLoadPat<i32, !cast<SDNode>("SIsbuffer_load_" # kind[0]),
      DivergentLoad<BufferForm<VBUFFER, OFFEN>, kind[1]>.Result>;
