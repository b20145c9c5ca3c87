package mirrun

import (
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// operandList hands out an instruction's operands in turn.
type operandList struct {
	in   *instruction
	next int
}

// take returns the next operand if the instruction has it, and otherwise zero.
func (l *operandList) take(present bool) *Operand {
	if !present {
		return constant(0)
	}
	l.next++
	return l.in.use(l.next - 1)
}

func (in *instruction) scalarLoad() func() {
	list := operandList{in: in}
	base, register := list.take(true), list.take(in.has("SGPR"))
	isBuffer, size := in.has("BUFFER"), in.shape().size
	var offset uint64
	switch generation := in.CPU.Generation; {
	case !in.has("IMM"):
	case generation <= 7:
		offset = 4 * in.offsetField(list.next, 8<<(2*ops.Bit(in.has("ci"))), false)
	case generation >= 12:
		offset = in.offsetField(list.next, 24, true)
	default:
		signed := generation > 8 && !isBuffer
		offset = in.offsetField(list.next, 20+int(ops.Bit(signed)), signed)
	}
	return in.withPolicy(list.next+int(ops.Bit(in.has("IMM"))), in.load(func(lane int) wave.Location {
		total := offset + register.read(lane, 32)
		if int64(total) < 0 {
			return nowhere
		}
		at := wave.Location{Address: base.read(lane, 64) + total}
		if isBuffer {
			at = in.BufferAt(wave.BufferAccess{Resource: base.descriptor(lane), Offset: uint32(total)})
		}
		if in.Aligned {
			at.Address &^= uint64(size - 1)
		}
		return at
	}))
}

// withPolicy adds to an access what its cache policy operand does.
func (in *instruction) withPolicy(at int, access func()) func() {
	policy, isAtomic := uint64(in.optional(at)), in.has("ATOMIC")
	returnsNothing := isAtomic && in.first != nil && policy&wave.ReturnOld == 0
	return func() {
		in.NotePolicy(policy, isAtomic, in.Exec)
		if access(); returnsNothing {
			in.spoil(in.first)
		}
	}
}

func (o *Operand) descriptor(lane int) [4]uint32 { return wave.Descriptor(o.rows, lane&o.lanes) }

func (in *instruction) buffer() func() {
	list := operandList{in: in, next: int(ops.Bit(!in.has("LOAD")))}
	address, resource, scalarOffset := list.take(!in.has("OFFSET")), list.take(true), list.take(true)
	offset := in.offsetField(list.next, 12, false)
	if in.CPU.Generation >= 12 {
		offset = in.offsetField(list.next, 23, false)
	}
	fixed := wave.BufferAccess{Indexed: in.has("IDXEN") || in.has("BOTHEN")}
	format := int64(-1)
	if strings.HasPrefix(in.name, "T") {
		list.next++
		format = in.imm(list.next)
	}
	if in.has("FORMAT") {
		fixed.Format = wave.FormatOf(format, in.has("D16"))
	}
	fixed.Swizzled = !in.has("ATOMIC") && in.imm(list.next+2) != 0
	hasOffset, is64 := in.has("OFFEN") || in.has("BOTHEN"), in.has("ADDR64")
	return in.withPolicy(list.next+1, in.vectorMemory(func(lane int) wave.Location {
		a, register := fixed, uint64(0)
		a.Resource, a.ScalarOffset = resource.descriptor(lane), uint32(scalarOffset.read(lane, 32))
		if a.Indexed {
			a.Index = uint32(address.read(lane, 32))
		}
		if hasOffset {
			register = address.field(lane, 32*int(ops.Bit(a.Indexed)), 32)
		}
		switch a.Offset = uint32(register + offset); {
		case is64:
			base := resource.read(lane, 64) + address.read(lane, 64)
			return wave.Location{Address: base + uint64(a.ScalarOffset) + offset}
		case a.Resource != wave.ScratchResource:
			return in.BufferAt(a)
		case in.CPU.Generation < 9 && int32(register) < 0:
			return nowhere // the range check sees the register alone
		}
		// Lanes' words are interleaved, and the scalar offset is added after that.
		return in.PrivateAt(lane, uint64(a.Offset)+uint64(a.ScalarOffset)/uint64(in.CPU.Lanes))
	}, 0))
}

// flatOffset returns the offset of a FLAT, GLOBAL or SCRATCH instruction.
func (in *instruction) flatOffset(i int, segment string) uint64 {
	width := map[int]int{9: 13, 10: 12, 11: 13, 12: 24}[in.CPU.Generation]
	if width == 0 {
		return 0
	}
	isScalarScratch := segment == "SCRATCH" && in.has("SADDR")
	if segment == "FLAT" && in.CPU.Generation < 12 || isScalarScratch && in.CPU.Generation == 9 {
		return in.offsetField(i, width-1, false)
	}
	return in.offsetField(i, width, true)
}

func (in *instruction) flat() func() {
	segment, _, _ := strings.Cut(in.name, "_")
	isLoad, hasScalar := in.has("LOAD"), in.has("SADDR") || in.has("SVS")
	list, dataAt := operandList{in: in}, 1
	var vector, scalar *Operand
	switch {
	case segment == "SCRATCH":
		list.next, dataAt = int(ops.Bit(!isLoad)), 0
		vector, scalar = list.take(!in.has("SADDR") && !in.has("ST")), list.take(hasScalar)
	case isLoad:
		scalar, vector = list.take(hasScalar), list.take(true)
	default:
		vector, _, scalar = list.take(true), list.take(true), list.take(hasScalar)
	}
	offset := in.flatOffset(list.next, segment)
	vectorBits := 64 >> ops.Bit(hasScalar)
	return in.withPolicy(list.next+1, in.vectorMemory(func(lane int) wave.Location {
		base := scalar.read(lane, 64) + vector.read(lane, vectorBits)
		switch segment {
		case "FLAT":
			return in.flatAt(lane, base, offset)
		case "GLOBAL":
			return wave.Location{Address: base + offset}
		}
		inLane, inWave := uint32(vector.read(lane, 32)), uint32(scalar.read(lane, 32))
		return in.scratchAt(lane, inLane, inWave, uint32(offset), hasScalar && !vector.constant)
	}, dataAt))
}

func (m *Machine) flatAt(lane int, base, offset uint64) wave.Location {
	at := m.FlatAt(lane, base, offset)
	m.reached |= 1 << wave.Aperture(base)
	// A kernel with no stack has no need of FLAT_SCRATCH, whatever pointers it is given.
	if at.Space == wave.Private && at.Offset() < m.Layout.FrameEnd {
		m.checkFlatScratch()
	}
	return at
}

// hasFlatScratch reports whether FLAT_SCRATCH holds what it must, if the model has a part for it.
func (m *Machine) hasFlatScratch() bool {
	if !m.Final || m.CPU.SetsUpScratch || m.CPU.Generation < 9 {
		return true
	}
	low, high := m.file.Lookup(isa.FlatScratch), m.file.Lookup(isa.FlatScratch+1)
	if low == nil && high == nil {
		return m.isCalled()
	}
	return low != nil && high != nil && uint64(high[0])<<32|uint64(low[0]) == wave.FlatScratchBase
}

func (m *Machine) checkFlatScratch() {
	if !m.hasFlatScratch() {
		m.Fail("it reaches the stack before FLAT_SCRATCH is set up")
	}
}

func (m *Machine) scratchAt(lane int, vector, scalar, offset uint32, hasBoth bool) wave.Location {
	m.checkFlatScratch()
	// Before gfx12 the registers are unsigned. gfx11 also swizzles wrongly when adding the vector
	// register carries out of the low two bits.
	negative := m.CPU.Generation < 12 && int32(vector|scalar) < 0
	carries := m.CPU.Generation == 11 && hasBoth && vector&3+(scalar+offset)&3 > 3
	if negative || carries {
		return nowhere
	}
	return m.PrivateAt(lane, uint64(vector+scalar+offset))
}

// localAddress returns the address of a DS instruction. Before gfx9, M0 is the size of LDS.
func (in *instruction) localAddress(offset uint64, gdsAt int) locator {
	base, gds := in.use(0), in.imm(gdsAt) != 0
	return func(lane int) wave.Location {
		at := wave.LocalAt(base.read(lane, 32)+offset, gds)
		limit := in.m0.read(0, 32)
		if in.CPU.Generation < 9 && !gds && limit != intbits.Low(32) && at.Address+4 > limit {
			return nowhere
		}
		return at
	}
}

func (in *instruction) dataShare() func() {
	name := strings.Replace(strings.TrimPrefix(in.name, "DS_"), "_RTN", "", 1)
	verb, suffix, _ := strings.Cut(name, "_")
	single := func(offsetAt int) locator { return in.localAddress(in.offsetField(offsetAt, 16, false), offsetAt+1) }
	switch verb {
	case "READ":
		return in.load(single(1))
	case "WRITE":
		return in.store(single(2), in.use(1))
	case "READ2", "READ2ST64", "WRITE2", "WRITE2ST64":
		return in.pairedAccess(strings.HasPrefix(verb, "WRITE"), strings.HasSuffix(verb, "ST64"))
	case "CMPST":
		return in.atomic(wave.AtomicOp("CMPSWAP_"+suffix, 0), single(3), in.use(2), in.use(1), 0)
	case "CMPSTORE":
		return in.atomic(wave.AtomicOp("CMPSWAP_"+suffix, 0), single(3), in.use(1), in.use(2), 0)
	case "MSKOR":
		return in.atomic(wave.AtomicOp(name, 0), single(3), in.use(1), in.use(2), 0)
	case "WRXCHG":
		name = "SWAP_" + suffix
	}
	op := wave.AtomicOp(name, 0)
	if op == nil {
		return in.unknown()
	}
	return in.atomic(op, single(2), in.use(1), in.use(1), 0)
}

// pairedAccess decodes read2 and write2, whose two offsets count elements, or 64s of them.
func (in *instruction) pairedAccess(writes, by64 bool) func() {
	s, first := in.shape(), 1+2*int(ops.Bit(writes))
	unit := uint64(s.count*s.size) << (6 * ops.Bit(by64))
	var at [2]locator
	var registers [2]*Operand
	for i := range at {
		at[i] = in.localAddress(unit*in.offsetField(first+i, 8, false), first+2)
		if writes {
			registers[i] = in.use(1 + i)
		} else {
			registers[i] = in.def(0)
		}
	}
	return in.perActiveLane(func(lane int) {
		for i, place := range [...]wave.Location{at[0](lane), at[1](lane)} {
			if writes {
				in.storePieces(lane, place, s, registers[i])
			} else {
				in.loadPieces(lane, place, s, registers[i], i*s.count*s.stride)
			}
		}
	})
}
