package mirrun

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/mir"
)

// maxRegisterBits is the width of the widest register class.
const maxRegisterBits = 1024

// Operand is a register, a part of one, or a constant.
type Operand struct {
	rows   wave.Bits
	lanes  int // the mask for a lane's number: 0 for a scalar, whose value is in lane 0
	offset int // 16 for a high half
	bits   int

	constant bool
	value    uint64 // of a constant
	perLane  bool   // a vreg_1: a lane mask in which a write changes only the active lanes
	isExec   bool
}

func (o *Operand) isVector() bool { return o.lanes != 0 }

// read returns the low bits of one lane's value.
func (o *Operand) read(lane, width int) uint64 { return o.field(lane, 0, width) }

func (o *Operand) field(lane, at, width int) uint64 {
	if o.constant {
		return o.value >> at & ops.Ones(width)
	}
	return o.rows.Get(lane&o.lanes, o.offset+at, width)
}

func (o *Operand) write(lane, width int, x uint64) { o.setField(lane, 0, min(width, o.bits), x) }

func (o *Operand) setField(lane, at, width int, x uint64) {
	o.rows.Set(lane&o.lanes, o.offset+at, width, x)
}

// Word returns one word of a lane's value. An i1 that is not in a vector register is the lane's
// bit of a mask.
func (o *Operand) Word(lane, word int, isBool bool) uint32 {
	if isBool && !o.isVector() {
		return uint32(o.read(0, 64) >> lane & 1)
	}
	return uint32(o.field(lane, 32*word, 32))
}

// Home returns a physical register's name that is of the same kind and width as the operand.
func (o *Operand) Home() string {
	units := make([]string, len(o.rows))
	for i := range units {
		units[i] = fmt.Sprint(map[bool]string{true: "vgpr", false: "sgpr"}[o.isVector()], i)
	}
	return strings.Join(units, "_")
}

// Load gives the operand the contents that presets has for its Home.
func (o *Operand) Load(presets wave.Presets) {
	for i, unit := range wave.Units(o.Home()) {
		if row := presets[unit]; row != nil {
			*o.rows[i] = *row
		}
	}
}

func constant(value uint64) *Operand { return &Operand{constant: true, value: value, bits: 64} }

func (m *Machine) physical(name string) *Operand {
	o := &Operand{rows: m.file.Register(name), isExec: strings.HasPrefix(name, "exec")}
	if o.bits = 32 * len(o.rows); wave.IsVector(name) {
		o.lanes = wave.MaxLanes - 1
	}
	if strings.HasSuffix(name, "16") && strings.Contains(name, "_") && len(o.rows) == 1 {
		o.bits, o.offset = 16, 16*int(ops.Bit(strings.HasSuffix(name, "_hi16")))
	}
	return o
}

// newRegister makes storage for a register class, whose name gives its bank and its width.
func (m *Machine) newRegister(class string) (*Operand, error) {
	_, size, _ := strings.Cut(class, "_")
	size = strings.TrimLeft(size, "abcdefghijklmnopqrstuvwxyz_")
	size, _, _ = strings.Cut(size, "_")
	width, err := strconv.Atoi(size)
	if err != nil || width < 1 || width > maxRegisterBits {
		return nil, fmt.Errorf("the register class %q has no model", class)
	}
	o := &Operand{bits: width}
	if width == 1 {
		o.bits, o.perLane = m.CPU.Lanes, class == "vreg_1"
	} else if class[0] == 'v' || class[0] == 'a' {
		o.lanes = wave.MaxLanes - 1
	}
	o.rows = wave.NewBits(o.bits)
	m.scratch = append(m.scratch, o)
	return o, nil
}

// part returns the operand that a sub-register index such as "sub2_sub3" or "sub1_hi16" names.
func (o *Operand) part(index string) (*Operand, error) {
	if index == "" {
		return o, nil
	}
	first, count, half := 0, 0, -1
	for i, piece := range strings.Split(index, "_") {
		number, err := strconv.Atoi(strings.TrimPrefix(piece, "sub"))
		switch {
		case piece == "lo16" || piece == "hi16":
			half, count = int(ops.Bit(piece == "hi16")), max(count, 1)
		case err != nil || number < 0 || number > len(o.rows) || i > 0 && number != first+count:
			return nil, fmt.Errorf("the register has no part %s", index)
		case i == 0:
			first, count = number, 1
		default:
			count++
		}
	}
	if first+count > len(o.rows) {
		return nil, fmt.Errorf("the register has no part %s", index)
	}
	p := &Operand{rows: o.rows[first : first+count], lanes: o.lanes, bits: 32 * count}
	if half >= 0 {
		p.offset, p.bits = 16*half, 16
	}
	return p, nil
}

func (m *Machine) resolve(o mir.Operand) (*Operand, error) {
	switch o.Kind {
	case mir.Immediate:
		return constant(uint64(o.Number)), nil
	case mir.Physical:
		return m.physical(o.Name), nil
	case mir.Virtual:
		number := mir.VirtualReg(o.Number)
		if m.registers[number] == nil {
			r, err := m.newRegister(m.f.Classes[number])
			if err != nil {
				return nil, err
			}
			m.registers[number] = r
		}
		return m.registers[number].part(o.Sub)
	case mir.StackRef, mir.FixedRef:
		return m.stackAddress(o), nil
	case mir.Global:
		r := wave.Relocation{High: strings.HasSuffix(o.TargetFlags, "-hi"), ThroughGOT: strings.Contains(o.TargetFlags, "gotprel")}
		return constant(m.Layout.Reference(o.Name, o.Number, r)), nil
	}
	return nil, fmt.Errorf("an operand is not a value")
}

func (m *Machine) stackAddress(o mir.Operand) *Operand {
	var object mir.StackObject
	for _, listed := range m.f.Stack {
		if listed.ID == o.Number && listed.Fixed == (o.Kind == mir.FixedRef) {
			object = listed
		}
	}
	if o.Kind == mir.FixedRef {
		return constant(m.Layout.FixedObject(object.Offset))
	}
	return constant(m.Layout.StackObject(o.Number, object.Size, object.Align))
}

// mask reads a lane mask.
func (m *Machine) mask(o *Operand) wave.Mask { return wave.Mask(o.read(0, m.CPU.Lanes)) }

// scalar reads an operand that the hardware takes from a scalar register. LLVM reads the first
// active lane where it was given a vector register.
func (m *Machine) scalar(o *Operand, width int) uint64 { return o.read(m.Exec.First(), width) }

// setScalar writes the same value to every active lane, or to a scalar register.
func (m *Machine) setScalar(o *Operand, x uint64) {
	for lane := range m.writers(o, m.Exec).Lanes() {
		o.write(lane, 64, x)
	}
	m.noteWrite(o)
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
	if o.isVector() {
		return lanes
	}
	return 1 << lanes.First()
}

// copy is COPY, for the given lanes. Bits that the source lacks keep their garbage.
func (m *Machine) copy(to, from *Operand, lanes wave.Mask) {
	switch {
	case to.perLane:
		set := m.mask(from)
		if from.isVector() {
			set = where(lanes, func(lane int) bool { return from.read(lane, 32) != 0 })
		}
		to.write(0, 64, uint64(set&lanes|m.mask(to)&^lanes))
	case from.perLane && to.isVector():
		for lane := range lanes.Lanes() {
			to.write(lane, 32, -ops.Bit(m.mask(from).Has(lane)))
		}
	default:
		width := min(to.bits, from.bits)
		for lane := range m.writers(to, lanes).Lanes() {
			for at := 0; at < width; at += 32 {
				to.setField(lane, at, min(width, 32), from.field(lane, at, min(width, 32)))
			}
		}
		m.noteWrite(to)
	}
}

// where returns those of the lanes for which test holds.
func where(lanes wave.Mask, test func(lane int) bool) (set wave.Mask) {
	for lane := range lanes.Lanes() {
		set |= wave.Mask(ops.Bit(test(lane))) << lane
	}
	return set
}
