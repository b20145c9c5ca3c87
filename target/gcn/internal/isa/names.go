package isa

// slotNames has the names that the rules give the operand in each slot.
var slotNames = [NumSlots][4]string{
	SDst:        {"sdst"},
	Src0:        {"src0"},
	Src1:        {"src1"},
	Src2:        {"src2"},
	VAddr:       {"vaddr", "addr", "addr_in"},
	SAddr:       {"saddr"},
	SBase:       {"sbase"},
	SRsrc:       {"srsrc"},
	SOffset:     {"soffset"},
	Data:        {"vdata", "vdata_in", "data0", "sdata"},
	Data1:       {"data1"},
	Offset:      {"offset", "offset0"},
	Offset1:     {"offset1"},
	Imm:         {"simm16", "target", "imm"},
	Index:       {"index", "idx"},
	IndexKey:    {"index_key"},
	CBSZ:        {"cbsz"},
	ABID:        {"abid"},
	BLGP:        {"blgp"},
	DPPControl:  {"dpp_ctrl", "dpp8"},
	RowMask:     {"row_mask"},
	BankMask:    {"bank_mask"},
	BoundCtrl:   {"bound_ctrl"},
	FetchIdle:   {"fi"},
	DataFormat:  {"format"},
	PartSelect:  {"src0_sel", "byte_sel"},
	PartSelect1: {"src1_sel"},
	DstSelect:   {"dst_sel"},
	DstUnused:   {"dst_unused"},
	TruthTable:  {"bitop3"},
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
