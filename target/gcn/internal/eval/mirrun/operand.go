package mirrun

import (
	"errors"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// Operand is a register, a part of one, or a constant.
type Operand struct {
	rows   wave.Bits
	lanes  int // the mask for a lane's number: 0 for a scalar, whose value is in lane 0
	offset int // 16 for a high half
	bits   int

	value    uint64 // of a constant
	constant bool
	perLane  bool // a vreg_1: a lane mask in which a write changes only the active lanes
	isExec   bool
}

// IsVector reports whether the operand has a value for each lane.
func (o *Operand) IsVector() bool { return o.lanes != 0 }

// Rows returns the storage of a register.
func (o *Operand) Rows() wave.Bits { return o.rows }

// read returns the low bits of one lane's value.
func (o *Operand) read(lane, width int) uint64 { return o.field(lane, 0, width) }

func (o *Operand) field(lane, at, width int) uint64 {
	if o.constant {
		return o.value >> at & intbits.Low(width)
	}
	return o.rows.Get(lane&o.lanes, o.offset+at, width)
}

// gather is field for a list of lanes.
func (o *Operand) gather(to *[ops.BatchSize]uint64, lanes []uint8, at, width int) {
	if o.IsVector() {
		o.rows.Gather(to, lanes, o.offset+at, width)
		return
	}
	x := o.field(0, at, width)
	for i := range to[:len(lanes)] {
		to[i] = x
	}
}

func (o *Operand) write(lane, width int, x uint64) { o.setField(lane, 0, min(width, o.bits), x) }

func (o *Operand) setField(lane, at, width int, x uint64) {
	o.rows.Set(lane&o.lanes, o.offset+at, width, x)
}

// scatter is setField for a list of lanes, which for a scalar has one.
func (o *Operand) scatter(from *[ops.BatchSize]uint64, lanes []uint8, at, width int) {
	if o.IsVector() {
		o.rows.Scatter(from, lanes, o.offset+at, width)
	} else {
		o.setField(0, at, width, from[0])
	}
}

// Word returns one word of a lane's value. An i1 that is not in a vector register is the lane's
// bit of a mask.
func (o *Operand) Word(lane, word int, isBool bool) uint32 {
	if isBool && !o.IsVector() {
		return uint32(o.read(0, 64) >> lane & 1)
	}
	return uint32(o.field(lane, 32*word, 32))
}

func constant(value uint64) *Operand { return &Operand{constant: true, value: value, bits: 64} }

var zero = constant(0)

func (m *Machine) physical(r machine.Operand) *Operand {
	o := m.newOperand(Operand{offset: int(r.Offset) * machine.UnitBits, bits: int(r.Size) * machine.UnitBits})
	switch first := r.PhysReg(); {
	case first == isa.Null && r.IsResult():
		o.rows = m.arena.NewBits(&m.kept.rowLists, o.bits)
		return o
	case first == isa.Null:
		return constant(0)
	case first == isa.SCC:
		o.bits = machine.WordBits
	case !isa.IsScalar(first):
		o.lanes = wave.MaxLanes - 1
	}
	o.rows, o.isExec = m.file.Register(r), r.PhysReg() == isa.Exec || r.PhysReg() == isa.Exec+1
	return o
}

// newRegister makes storage of the class that a virtual register has.
func (in *instruction) newRegister(r machine.Reg) *Operand {
	class := in.routine.ClassOf(r)
	o := in.newOperand(Operand{bits: int(class.Bits)})
	switch {
	case class.Bits == 0:
		in.refuse(errors.New("a register has no class, or one that has no model"))
		o.bits = machine.WordBits
	case class.Bits == 1:
		o.bits, o.perLane = in.CPU.Lanes, class.Actual == in.routine.Set.Merged
	case class.Bank == table.Vector:
		o.lanes = wave.MaxLanes - 1
	}
	o.rows = in.virtuals.NewBits(&in.kept.rowLists, o.bits)
	return o
}

// part returns a part of a register, or the whole if that has no size.
func (in *instruction) part(o *Operand, part machine.Part) *Operand {
	if part.Size == 0 {
		return o
	}
	first := int(part.Offset) / machine.UnitsPerWord
	if first+part.NumWords() > len(o.rows) {
		in.refuse(errors.New("the register has no part " + in.CPU.Names.SubRegister(part)))
		return o
	}
	return in.newOperand(Operand{
		rows:   o.rows[first : first+part.NumWords()],
		lanes:  o.lanes,
		offset: int(part.Offset) % machine.UnitsPerWord * machine.UnitBits,
		bits:   int(part.Size) * machine.UnitBits,
	})
}

// computedSources are the registers that stand for a fact about the wave.
var computedSources = []string{"$src_scc", "$src_vccz", "$src_execz", "$lds_direct"}

func (in *instruction) resolve(o machine.Operand) *Operand {
	r := in.routine
	switch o.Kind {
	case machine.Immediate, machine.WideImmediate:
		n, _ := r.Int(o)
		return in.newConstant(uint64(n))
	case machine.Physical:
		isSpecial := o.PhysReg() > isa.PrivateLimit && o.PhysReg() < isa.SCC
		if isSpecial && slices.Contains(computedSources, in.CPU.RegisterName(o.PhysReg())) {
			in.refuse(errNoModel)
		}
		return in.physical(o)
	case machine.Virtual:
		if r.registers[o.Reg()] == nil {
			r.registers[o.Reg()] = in.newRegister(o.Reg())
		}
		return in.part(r.registers[o.Reg()], o.Part)
	case machine.FrameIndex:
		return constant(in.Layout.StackObject(r.Stack, o.Value))
	case machine.Global, machine.External:
		return constant(in.reference(o))
	}
	in.refuse(errors.New("an operand is not a value"))
	return constant(0)
}

// programCounter is what S_GETPC gives in final code. Adding a distance to it carries.
const programCounter = 0x7c0d_ffff_f000

// reference returns the value of a symbol. In final code a relative one is its distance.
func (in *instruction) reference(o machine.Operand) uint64 {
	symbol := in.routine.Symbols[o.Value]
	flags := in.CPU.Names.SymbolFlag(symbol.TargetFlags)
	if !in.Final || !strings.Contains(flags, "rel") {
		return in.Layout.Reference(symbol, flags)
	}
	whole, isHigh := strings.CutSuffix(flags, "-hi")
	return (in.Layout.Reference(symbol, whole) - programCounter) >> (32 * ops.Bit(isHigh))
}

// mask reads a lane mask.
func (m *Machine) mask(o *Operand) wave.Mask { return wave.Mask(o.read(0, m.CPU.Lanes)) }

// scalar reads an operand that the hardware takes from a scalar register. LLVM reads the first
// active lane where it was given a vector register.
func (m *Machine) scalar(o *Operand, width int) uint64 { return o.read(m.Exec.First(), width) }

// setScalar writes the same value to every active lane, or to a scalar register.
func (m *Machine) setScalar(o *Operand, x uint64) {
	if !o.IsVector() {
		o.write(0, 64, x)
		m.noteWrite(o)
		return
	}
	for lane := range m.Exec.Lanes() {
		o.write(lane, 64, x)
	}
}

func (m *Machine) setMask(o *Operand, lanes wave.Mask) {
	if o.perLane {
		lanes = lanes&m.Exec | m.mask(o)&^m.Exec
	}
	m.setScalar(o, uint64(lanes))
}

func (m *Machine) noteWrite(o *Operand) {
	if o.isExec {
		m.Exec = m.mask(m.exec)
	}
}

// writers returns the lanes that write an operand: the given ones, or the first of them for a
// scalar register, which is written even if there are none.
func (m *Machine) writers(o *Operand, lanes wave.Mask) wave.Mask {
	if o.IsVector() {
		return lanes
	}
	return 1 << lanes.First()
}

// copy is COPY, for the given lanes. Bits that the source lacks keep their garbage.
func (m *Machine) copy(to, from *Operand, lanes wave.Mask) {
	switch width := min(to.bits, from.bits); {
	case to.perLane:
		set := m.mask(from)
		if from.IsVector() {
			set = where(lanes, func(lane int) bool { return from.read(lane, 32) != 0 })
		}
		to.write(0, 64, uint64(set&lanes|m.mask(to)&^lanes))
	case from.perLane && to.IsVector():
		for lane := range lanes.Lanes() {
			to.write(lane, 32, -ops.Bit(m.mask(from).Has(lane)))
		}
	case !to.IsVector():
		for at := 0; at < width; at += 32 {
			to.setField(0, at, min(width, 32), from.field(lanes.First(), at, min(width, 32)))
		}
		m.noteWrite(to)
	case from.IsVector() && width >= 32:
		for word := range width / 32 {
			to.rows[word].CopyLanes(from.rows[word], m.LaneList(lanes))
		}
	case width%32 == 0 && to.offset == 0:
		for word := range width / 32 {
			to.rows[word].FillLanes(uint32(from.field(0, 32*word, 32)), m.LaneList(lanes))
		}
	default:
		for at := 0; at < width; at += 32 {
			from.gather(&m.Batch.Out, m.LaneList(lanes), at, min(width, 32))
			to.scatter(&m.Batch.Out, m.LaneList(lanes), at, min(width, 32))
		}
	}
}

func (m *Machine) copyAll(edges []edge) {
	for _, e := range edges {
		m.copy(e.to, e.from, m.Exec)
	}
}

// where returns those of the lanes for which test holds.
func where(lanes wave.Mask, test func(lane int) bool) (set wave.Mask) {
	for lane := range lanes.Lanes() {
		set |= wave.Mask(ops.Bit(test(lane))) << lane
	}
	return set
}
