package isa

// slotNamed returns the slot of a name that the rules give an operand.
func slotNamed(name string) (slot Slot, ok bool) {
	switch name {
	case "sdst":
		return SDst, true
	case "src0":
		return Src0, true
	case "src1":
		return Src1, true
	case "src2":
		return Src2, true
	case "vaddr", "addr", "addr_in":
		return VAddr, true
	case "saddr":
		return SAddr, true
	case "sbase":
		return SBase, true
	case "srsrc":
		return SRsrc, true
	case "soffset":
		return SOffset, true
	case "vdata", "vdata_in", "data0", "sdata":
		return Data, true
	case "data1":
		return Data1, true
	case "offset", "offset0":
		return Offset, true
	case "offset1":
		return Offset1, true
	case "simm16", "target", "imm":
		return Imm, true
	case "index", "idx":
		return Index, true
	case "index_key":
		return IndexKey, true
	case "cbsz":
		return CBSZ, true
	case "abid":
		return ABID, true
	case "blgp":
		return BLGP, true
	case "scale_src0":
		return Scale0, true
	case "scale_src1":
		return Scale1, true
	case "dpp_ctrl", "dpp8":
		return DPPControl, true
	case "row_mask":
		return RowMask, true
	case "bank_mask":
		return BankMask, true
	case "bound_ctrl":
		return BoundCtrl, true
	case "fi":
		return FetchIdle, true
	case "format":
		return DataFormat, true
	case "src0_sel", "byte_sel":
		return PartSelect, true
	case "src1_sel":
		return PartSelect1, true
	case "dst_sel":
		return DstSelect, true
	case "dst_unused":
		return DstUnused, true
	case "bitop3":
		return TruthTable, true
	}
	return 0, false
}
