// Image instructions. Lowering writes these as nodes, with an opcode for each size of data and of address,
// such as IMAGE_SAMPLE_L_V4_V3_nsa_gfx11. One rule serves a family of them in one encoding, and package image
// holds the sizes in the name against the operands and the dimension. They are for llc to finish.

def HasImageInsts : HasFeature<"image-insts", "image instructions">;
def HasExtendedImageInsts : HasFeature<"extended-image-insts", "image gathers and queries of detail">;

// The address is one tuple, or with NSA several registers. gfx90a wants even a single word in an even one.
class ImageEncoding<list<Predicate> where, dag fields, RegisterClass address = VGPR_32, dag samplerFields = fields> {
  list<Predicate> Where = !listconcat([HasImageInsts], where);
  dag Address = (ins address:$vaddr);
  dag Fields = !con((ins i32imm:$dmask), fields);
  dag SamplerFields = !con((ins i32imm:$dmask), samplerFields);
}
defvar Dimension = (ins Unsigned<3>:$dim);
defvar ImagePolicy = (ins Unsigned<7>:$cpol, Flag:$r128);
defvar SinceGFX10 = !con(Dimension, (ins Flag:$unorm), ImagePolicy, (ins Flag:$a16, Flag:$tfe, Flag:$lwe));
def Image_gfx6 : ImageEncoding<[isNotGFX90APlus, isNotGFX10Plus],
    !con((ins Flag:$unorm), ImagePolicy, (ins Flag:$tfe, Flag:$lwe, Flag:$da))>;
def Image_gfx90a : ImageEncoding<[isGFX90APlus],
    !con((ins Flag:$unorm), ImagePolicy, (ins Flag:$lwe, Flag:$da)), VReg_64>;
def Image_gfx10 : ImageEncoding<[isGFX10Plus, isNotGFX12Plus], SinceGFX10>;
def Image_gfx12 : ImageEncoding<[isGFX12Plus],
    !con(Dimension, ImagePolicy, (ins Flag:$a16, Flag:$tfe)), VGPR_32, SinceGFX10>;

// The nodes whose names start with the family's. Of two families, the longer name counts.
class ImageNode<string family> : SDNode<family # "_*", SDTypeProfile<1, 0, []>, [SDNPVariadic]>;
multiclass ImageRule<SDNode family, dag inputs, list<Predicate> where> {
  def NAME : InstSI<(outs VGPR_32:$vdst), inputs> {
    let Predicates = where;
    let Uses = [EXEC];
  }
  def NAME#_rule : GCNPat<(family variable_ops:$operands), (AsWritten !cast<Instruction>(NAME), $operands)>;
}
defvar AllImageEncodings = ["gfx6", "gfx90a", "gfx10", "gfx12"];
defvar NotOnGFX90A = ["gfx6", "gfx10", "gfx12"];
multiclass ImageFamily<bit writes = 0, bit samples = 0, bit d16 = 1, list<string> encodings = AllImageEncodings,
                       list<Predicate> where = [], bit hasSamplerFields = samples> {
  def NAME#_node : ImageNode<NAME>;
  foreach name = encodings in {
    defvar encoding = !cast<ImageEncoding>("Image_" # name);
    defm _#name : ImageRule<!cast<SDNode>(NAME # "_node"),
        !con(!if(writes, (ins VGPR_32:$vdata), (ins)), encoding.Address, (ins SReg_256:$srsrc),
             !if(samples, (ins SReg_128:$ssamp), (ins)), !if(hasSamplerFields, encoding.SamplerFields, encoding.Fields),
             !if(d16, (ins Flag:$d16), (ins))),
        !listconcat(encoding.Where, where)>;
  }
}

defm IMAGE_LOAD : ImageFamily;
defm IMAGE_STORE : ImageFamily<writes = 1>;
foreach raw = ["PCK", "MIP_PCK"] in {
  defm IMAGE_LOAD_#raw : ImageFamily<d16 = 0>;
  defm IMAGE_STORE_#raw : ImageFamily<writes = 1, d16 = 0>;
}
defm IMAGE_ATOMIC : ImageFamily<writes = 1, d16 = 0>;
defm IMAGE_GET_RESINFO : ImageFamily<d16 = 0>;
defm IMAGE_MSAA_LOAD : ImageFamily<encodings = ["gfx10", "gfx12"], where = [isGFX11Plus], hasSamplerFields = 1>;
defm IMAGE_MSAA_LOAD_X : ImageFamily<encodings = ["gfx10"], where = [HasGFX10_AEncoding, isGFX10Only]>;
defm IMAGE_SAMPLE : ImageFamily<samples = 1>;
defm IMAGE_GATHER4 : ImageFamily<samples = 1, encodings = NotOnGFX90A, where = [HasExtendedImageInsts]>;
defm IMAGE_GATHER4H : ImageFamily<samples = 1, encodings = NotOnGFX90A, where = [HasExtendedImageInsts, isGFX9Plus]>;
defm IMAGE_GET_LOD : ImageFamily<samples = 1, d16 = 0, encodings = NotOnGFX90A, where = [HasExtendedImageInsts]>;

// A ray test has no dimension, and a node of its tree has an address of 32 or 64 bits.
foreach family = ["IMAGE_BVH", "IMAGE_BVH64"] in {
  def family#_node : ImageNode<family>;
  defm family#_INTERSECT_RAY : ImageRule<!cast<SDNode>(family # "_node"),
      (ins VGPR_32:$vaddr, SReg_128:$srsrc, Flag:$a16), [HasImageInsts, HasGFX10_AEncoding]>;
}
