package isa

// ModifierNamed returns the field that holds the operands of a name, if they are not stored.
func ModifierNamed(name string) (field Field, ok bool) {
	switch name {
	case "src0_modifiers":
		return Src0Modifiers, true
	case "src1_modifiers":
		return Src1Modifiers, true
	case "src2_modifiers":
		return Src2Modifiers, true
	case "clamp":
		return Clamp, true
	case "omod":
		return OMod, true
	case "op_sel":
		return OpSel, true
	case "op_sel_hi":
		return OpSelHi, true
	case "neg_lo":
		return NegLo, true
	case "neg_hi":
		return NegHi, true
	case "cpol":
		return CachePolicy, true
	case "swz":
		return Swizzle, true
	case "gds":
		return GDS, true
	}
	return Field{}, false
}

// slotNames has the names that the rules give the operand in each slot.
var slotNames = [NumSlots][4]string{
	SDst:       {"sdst"},
	Src0:       {"src0"},
	Src1:       {"src1"},
	Src2:       {"src2"},
	VAddr:      {"vaddr", "addr", "addr_in"},
	SAddr:      {"saddr"},
	SBase:      {"sbase"},
	SRsrc:      {"srsrc"},
	SOffset:    {"soffset"},
	Data:       {"vdata", "vdata_in", "data0", "sdata"},
	Data1:      {"data1"},
	Offset:     {"offset", "offset0"},
	Offset1:    {"offset1"},
	Imm:        {"simm16", "target", "imm"},
	Index:      {"index", "idx"},
	IndexKey:   {"index_key"},
	CBSZ:       {"cbsz"},
	ABID:       {"abid"},
	BLGP:       {"blgp"},
	DPPControl: {"dpp_ctrl", "dpp8"},
	RowMask:    {"row_mask"},
	BankMask:   {"bank_mask"},
	BoundCtrl:  {"bound_ctrl"},
	FetchIdle:  {"fi"},
	DataFormat: {"format"},
	PartSelect: {"src0_sel", "byte_sel"},
	TruthTable: {"bitop3"},
}

func slotNamed(name string) (Slot, bool) {
	for slot := range slotNames {
		for _, candidate := range &slotNames[slot] {
			if candidate == name {
				return Slot(slot), true
			}
		}
	}
	return 0, false
}
