package merge

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// sizes has an opcode for each size in words, or 0.
type sizes [17]machine.Opcode

// family is the opcodes that do one kind of access.
type family struct {
	bySize sizes
	// replayable, if not nil, has the forms whose result never overlaps the address. A scalar load of
	// several words needs that where it may be run again.
	replayable *sizes
	// An LDS access of one size pairs with another at any two offsets, in steps of the size or of 64 times that.
	pair, farPair machine.Opcode
}

var families = [...]family{
	{
		bySize: sizes{1: op.S_LOAD_DWORD_IMM, op.S_LOAD_DWORDX2_IMM, op.S_LOAD_DWORDX3_IMM,
			op.S_LOAD_DWORDX4_IMM, 8: op.S_LOAD_DWORDX8_IMM, 16: op.S_LOAD_DWORDX16_IMM},
		replayable: &sizes{2: op.S_LOAD_DWORDX2_IMM_ec, 4: op.S_LOAD_DWORDX4_IMM_ec,
			8: op.S_LOAD_DWORDX8_IMM_ec, 16: op.S_LOAD_DWORDX16_IMM_ec},
	},
	{
		bySize: sizes{1: op.S_LOAD_DWORD_SGPR_IMM, op.S_LOAD_DWORDX2_SGPR_IMM, op.S_LOAD_DWORDX3_SGPR_IMM,
			op.S_LOAD_DWORDX4_SGPR_IMM, 8: op.S_LOAD_DWORDX8_SGPR_IMM, 16: op.S_LOAD_DWORDX16_SGPR_IMM},
		replayable: &sizes{2: op.S_LOAD_DWORDX2_SGPR_IMM_ec, 4: op.S_LOAD_DWORDX4_SGPR_IMM_ec,
			8: op.S_LOAD_DWORDX8_SGPR_IMM_ec, 16: op.S_LOAD_DWORDX16_SGPR_IMM_ec},
	},
	{bySize: sizes{1: op.GLOBAL_LOAD_DWORD, op.GLOBAL_LOAD_DWORDX2, op.GLOBAL_LOAD_DWORDX3,
		op.GLOBAL_LOAD_DWORDX4}},
	{bySize: sizes{1: op.GLOBAL_LOAD_DWORD_SADDR, op.GLOBAL_LOAD_DWORDX2_SADDR,
		op.GLOBAL_LOAD_DWORDX3_SADDR, op.GLOBAL_LOAD_DWORDX4_SADDR}},
	{bySize: sizes{1: op.GLOBAL_STORE_DWORD, op.GLOBAL_STORE_DWORDX2, op.GLOBAL_STORE_DWORDX3,
		op.GLOBAL_STORE_DWORDX4}},
	{bySize: sizes{1: op.GLOBAL_STORE_DWORD_SADDR, op.GLOBAL_STORE_DWORDX2_SADDR,
		op.GLOBAL_STORE_DWORDX3_SADDR, op.GLOBAL_STORE_DWORDX4_SADDR}},
	pairs(1, op.DS_READ_B32_gfx9, op.DS_READ2_B32_gfx9, op.DS_READ2ST64_B32_gfx9),
	pairs(2, op.DS_READ_B64_gfx9, op.DS_READ2_B64_gfx9, op.DS_READ2ST64_B64_gfx9),
	pairs(1, op.DS_WRITE_B32_gfx9, op.DS_WRITE2_B32_gfx9, op.DS_WRITE2ST64_B32_gfx9),
	pairs(2, op.DS_WRITE_B64_gfx9, op.DS_WRITE2_B64_gfx9, op.DS_WRITE2ST64_B64_gfx9),
}

func pairs(words int, single, pair, farPair machine.Opcode) family {
	f := family{pair: pair, farPair: farPair}
	f.bySize[words] = single
	return f
}

// member is an opcode's place among the families.
type member struct {
	family uint8
	words  uint8 // 0 for an opcode of no family
}

var members = func() (members [op.Count]member) {
	for i := range families {
		for _, opcodes := range []*sizes{&families[i].bySize, families[i].replayable} {
			for words := 1; opcodes != nil && words < len(opcodes); words++ {
				if opcode := opcodes[words]; opcode != 0 {
					members[opcode] = member{uint8(i), uint8(words)}
				}
			}
		}
	}
	return members
}()
