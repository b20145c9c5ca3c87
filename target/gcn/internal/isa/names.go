package isa

import "sync"

// slots has the slot of each name that the rules give an operand.
var slots = sync.OnceValue(func() map[string]Slot {
	return map[string]Slot{
		"sdst":  SDst,
		"src0":  Src0,
		"src1":  Src1,
		"src2":  Src2,
		"vaddr": VAddr, "addr": VAddr, "addr_in": VAddr,
		"saddr":   SAddr,
		"sbase":   SBase,
		"srsrc":   SRsrc,
		"soffset": SOffset,
		"vdata":   Data, "vdata_in": Data, "data0": Data, "sdata": Data,
		"data1":  Data1,
		"offset": Offset, "offset0": Offset,
		"offset1": Offset1,
		"simm16":  Imm, "target": Imm, "imm": Imm,
		"index": Index, "idx": Index,
		"index_key": IndexKey,
		"cbsz":      CBSZ,
		"abid":      ABID,
		"blgp":      BLGP,
		"dpp_ctrl":  DPPControl, "dpp8": DPPControl,
		"row_mask":   RowMask,
		"bank_mask":  BankMask,
		"bound_ctrl": BoundCtrl,
		"fi":         FetchIdle,
		"format":     DataFormat,
		"src0_sel":   PartSelect, "byte_sel": PartSelect,
		"src1_sel":   PartSelect1,
		"dst_sel":    DstSelect,
		"dst_unused": DstUnused,
		"bitop3":     TruthTable,
	}
})
