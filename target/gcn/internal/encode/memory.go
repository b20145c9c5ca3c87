package encode

import (
	"strings"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// cachePolicy is an instruction's cpol operand.
type cachePolicy uint32

// Before gfx12 it is single bits. gfx942 calls glc sc0, slc nt, and scc sc1.
func (p cachePolicy) glc() uint32 { return uint32(p) & 1 }
func (p cachePolicy) slc() uint32 { return uint32(p) >> 1 & 1 }
func (p cachePolicy) dlc() uint32 { return uint32(p) >> 2 & 1 }
func (p cachePolicy) scc() uint32 { return uint32(p) >> 4 & 1 }

// From gfx12 it is a temporal hint and a scope.
func (p cachePolicy) hint() uint32  { return uint32(p) & 7 }
func (p cachePolicy) scope() uint32 { return uint32(p) >> 3 & 3 }

// policy returns the cache policy. In an atomic the lowest bit asks for the old value, so it is
// set if and only if there is a register to take that.
func (e *Encoder) policy() cachePolicy {
	p := cachePolicy(e.modifier(isa.CachePolicy))
	switch {
	case e.info.Is(isa.Atomic):
		if p.scc() != 0 && e.generation == chip.GFX9 && !e.isCDNA3 && strings.Contains(e.info.Name, "_F") {
			p &^= 1 << 4 // the float atomics of gfx90a have no such bit
		}
		return p&^1 | cachePolicy(bit(e.info.Results > 0))
	case e.info.Format == isa.SMEM && e.generation >= chip.GFX12:
		return p &^ 4 // its hint has two bits
	}
	return p
}

// movesAccumulators reports whether the data of a memory instruction is in AGPRs.
func (c *cursor) movesAccumulators() bool {
	return c.isAccumulator(isa.Dst) || c.isAccumulator(isa.Data)
}

// usesGDS reports whether a DS instruction works on the global data share.
func (c *cursor) usesGDS() bool { return c.modifier(isa.GDS) != 0 || c.info.Is(isa.OnGDS) }

func (e *Encoder) ds() {
	var offsets uint32
	switch {
	case e.info.Has(isa.Offset1):
		offsets = e.unsigned(isa.Offset1, 8)<<8 | e.unsigned(isa.Offset, 8)
	case e.info.Is(isa.OnGDS): // the field holds controls
		offsets = e.either(isa.Offset, 16)
	default:
		offsets = e.unsigned(isa.Offset, 16)
	}
	operation := e.opcode()<<17 | bit(e.usesGDS())<<16
	if e.generation == chip.GFX9 {
		operation |= bit(e.movesAccumulators()) << 25
	} else {
		operation <<= 1
	}
	address, data := e.vector(isa.VAddr), e.vector(isa.Data)
	if e.info.Results == 0 && !e.info.Has(isa.VAddr) {
		address, data = data, 0 // global wave sync has its value where others have an address
	}
	e.emit2(0x36<<26|operation|offsets, e.vector(isa.Dst)<<24|e.vector(isa.Data1)<<16|data<<8|address)
}

func (e *Encoder) flat() {
	segment := [...]uint32{0, 2, 1}[e.info.Format-isa.FLAT]
	policy, isScratch := e.policy(), e.info.Format == isa.Scratch
	hasLaneOffset := bit(isScratch && e.info.Has(isa.VAddr))
	if e.generation >= chip.GFX12 {
		e.emit2(0x3b<<26|segment<<24|e.opcode()<<14|e.scalar(isa.SAddr, e.null),
			e.vector(isa.Data)<<23|policy.hint()<<20|policy.scope()<<18|hasLaneOffset<<17|e.vector(isa.Dst))
		e.emit(e.signed(isa.Offset, 24)<<8 | e.vector(isa.VAddr))
		return
	}
	first := 0x37<<26 | e.opcode()<<18 | e.flatOffset()
	base := e.scalar(isa.SAddr, e.noScalarBase())
	second := e.vector(isa.Dst)<<24 | base<<16 | e.vector(isa.Data)<<8 | e.vector(isa.VAddr)
	toLDS := bit(e.info.Is(isa.ToLDS))
	switch e.generation {
	case chip.GFX9:
		if e.isCDNA3 {
			toLDS = hasLaneOffset // the bit has this meaning instead
		}
		first |= policy.scc()<<25 | policy.slc()<<17 | policy.glc()<<16 | segment<<14 | toLDS<<13
		second |= bit(e.movesAccumulators()) << 23
	case chip.GFX10:
		first |= policy.slc()<<17 | policy.glc()<<16 | segment<<14 | toLDS<<13 | policy.dlc()<<12
	default:
		first |= segment<<16 | policy.slc()<<15 | policy.glc()<<14 | policy.dlc()<<13
		second |= hasLaneOffset << 23
	}
	e.emit2(first, second)
}

// flatOffset returns the offset field before gfx12. In the flat segment it has no sign.
func (e *Encoder) flatOffset() uint32 {
	width := uint(13)
	if e.generation == chip.GFX10 {
		width = 12
	}
	if e.info.Format == isa.FLAT {
		return e.unsigned(isa.Offset, width-1)
	}
	return e.signed(isa.Offset, width)
}

// noScalarBase returns what the saddr field holds, before gfx12, if there is no such operand.
func (e *Encoder) noScalarBase() uint32 {
	const off = 0x7f
	switch {
	case e.generation == chip.GFX9 && e.info.Format == isa.FLAT:
		return 0
	case e.generation == chip.GFX9, e.generation == chip.GFX10 && !e.info.Has(isa.VAddr):
		return off
	}
	return e.null
}

// bufferData returns the slot of the registers that a buffer instruction loads or stores.
func (c *cursor) bufferData() isa.Slot {
	if c.info.Results > 0 {
		return isa.Dst
	}
	return isa.Data
}

// buffer encodes MUBUF and MTBUF.
func (e *Encoder) buffer() {
	if e.in.Op == op.BUFFER_WBL2 && !e.isCDNA3 {
		e.in.Modifiers = 0 // on gfx90a it has no scope, and no text can set those bits
	}
	policy, data := e.policy(), e.vector(e.bufferData())
	addressing := bit(e.info.Is(isa.IndexInVGPR))<<1 | bit(e.info.Is(isa.OffsetInVGPR))
	tfe, toLDS := bit(e.info.Is(isa.StatusWord)), bit(e.info.Is(isa.ToLDS))
	if e.generation >= chip.GFX12 {
		format := e.unsigned(isa.DataFormat, 7) | bit(e.info.Format == isa.MUBUF)
		e.emit2(0x31<<26|tfe<<22|e.opcode()<<14|e.scalar(isa.SOffset, 0),
			addressing<<30|format<<23|policy.hint()<<20|policy.scope()<<18|e.scalar(isa.SRsrc, 0)<<9|data)
		e.emit(e.unsigned(isa.Offset, 23)<<8 | e.vector(isa.VAddr))
		return
	}
	first, second := e.bufferOperation()
	first |= policy.glc()<<14 | e.unsigned(isa.Offset, 12)
	second |= e.scalarSource(isa.SOffset)<<24 | e.scalar(isa.SRsrc, 0)>>2<<16 | data<<8 | e.vector(isa.VAddr)
	switch {
	case e.generation == chip.GFX11:
		first |= policy.dlc()<<13 | policy.slc()<<12
		second |= addressing<<22 | tfe<<21
	case e.generation == chip.GFX10:
		first |= toLDS<<16 | policy.dlc()<<15 | addressing<<12
		second |= tfe<<23 | policy.slc()<<22
	case e.info.Format == isa.MUBUF:
		first |= policy.slc()<<17 | toLDS<<16 | policy.scc()<<15 | addressing<<12
		second |= (tfe | bit(e.movesAccumulators())) << 23
	default:
		first |= addressing << 12
		second |= bit(e.movesAccumulators())<<23 | policy.slc()<<22 | policy.scc()<<21
	}
	e.emit2(first, second)
}

// bufferOperation returns the bits, before gfx12, that say which instruction it is, and its data format.
func (e *Encoder) bufferOperation() (first, second uint32) {
	if e.info.Format == isa.MUBUF {
		return 0x38<<26 | e.opcode()<<18, 0
	}
	first = 0x3a<<26 | e.unsigned(isa.DataFormat, 7)<<19
	if e.generation == chip.GFX10 {
		return first | e.opcode()&7<<16, e.opcode() >> 3 << 21
	}
	return first | e.opcode()<<15, 0
}
