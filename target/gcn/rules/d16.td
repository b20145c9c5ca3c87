// Loads into half of a packed value, as LLVM fuses them just before it selects. A "Cannot select"
// report has these nodes. The memory families match the same loads unfused.

foreach i = !range(HalfLoads) in foreach high = [0, 1] in {
  defvar a = HalfLoads[i];
  defvar name = !if(high, "HI", "LO") # ["_U8", "_I8", ""][i];
  defvar record = "SIload_d16_" # !tolower(name);
  def record : AMDGPUNode<"LOAD_D16_" # name, SDTypeProfile<1, 2, [SDTCisSameAs<0, 2>, SDTCisInt<1>]>,
      [SDNPHasChain, SDNPMemOperand]>;
  defvar op = OfSize<!cast<SDNode>(record), [i8, i8, i16][i]>;
  defvar half = !if(high, "_HI", "");

  foreach form = FlatForms in
    def : GCNPat<(Packed16 (AtomicIn<op, form.In> form.Address, $vdst_in)),
        (ByName !cast<Instruction>(form.Prefix # "_LOAD_" # a.VMem # half # form.Suffix))>;
  def : GCNPat<(Packed16 (AtomicIn<op, local> DSAddress, $vdst_in)),
      (ByName !cast<Instruction>("DS_READ_" # a.DS # "_D16" # half))>;
  defvar buffer = "BUFFER_LOAD_" # a.VMem # half;
  let OtherPredicates = [DisableFlatScratch], SubtargetPredicate = D16PreservesUnusedBits in
  defm : MUBUFScratchLoadPat_D16<!cast<MUBUF_Pseudo>(buffer # "_OFFEN"), !cast<MUBUF_Pseudo>(buffer # "_OFFSET"),
      Packed16, AtomicIn<op, private>>;
}
