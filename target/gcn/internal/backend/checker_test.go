package backend_test

import (
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// This file checks an allocation without running it. It follows, along every path, which places hold
// each value of the SSA form, and sees that each instruction reads its operands from one of them.
// It shares nothing with the allocator's own liveness.

// symbol is 16 bits of a value: of a register that an instruction or a phi defines, of a constant, or
// of a physical register on entry. A copy has the symbols of its source.
type symbol struct {
	kind  machine.Kind
	value int64
	unit  int
}

var anything = symbol{kind: machine.SubRegIndex}

// A place is 16 bits of a register, of a lane that holds an SGPR, or of the frame.
const (
	firstLanePlace  = isa.NumRegisters * machine.UnitsPerWord
	firstFramePlace = firstLanePlace + isa.MaxVGPRs*64*machine.UnitsPerWord
)

// holdings has the places of each symbol, as bits. A negative number means every place, as for a phi
// with an undefined input.
type holdings map[symbol]*big.Int

func (h holdings) has(s symbol, place int) bool {
	return s == anything || h[s] != nil && h[s].Bit(place) != 0
}

func (h holdings) symbolsAt(place int) (held []symbol) {
	for s, places := range h {
		if places.Sign() > 0 && places.Bit(place) != 0 {
			held = append(held, s)
		}
	}
	return held
}

func (h holdings) put(place int, symbols ...symbol) {
	for _, s := range h.symbolsAt(place) {
		h[s] = new(big.Int).SetBit(h[s], place, 0)
	}
	for _, s := range symbols {
		if h[s] == nil {
			h[s] = new(big.Int)
		}
		h[s] = new(big.Int).SetBit(h[s], place, 1)
	}
}

// meet keeps what another path holds too, and reports whether that changed anything.
func (h holdings) meet(other holdings) (changed bool) {
	for s, places := range h {
		both := new(big.Int)
		if other[s] != nil {
			both.And(places, other[s])
		}
		if both.Cmp(places) != 0 {
			h[s], changed = both, true
		}
	}
	return changed
}

type allocationChecker struct {
	before   unit.Unit // the SSA form
	after    *unit.Unit
	original map[dag.NodeID]*machine.Instr
	sources  map[symbol]symbol // of copies
	fault    error
}

// newAllocationChecker remembers a function that is about to be allocated, and tags its instructions.
func newAllocationChecker(u *unit.Unit) *allocationChecker {
	c := &allocationChecker{after: u, original: map[dag.NodeID]*machine.Instr{}, sources: map[symbol]symbol{}}
	for i := range u.Instrs {
		u.Instrs[i].Node = dag.NodeID(i)
	}
	kept := new(machine.Function)
	kept.CopyFrom(u.Function)
	c.before.Reset(kept, u.ISA, u.Facts)
	for b := range u.NumBlocks() {
		for _, in := range slices.Concat(kept.Head(b), kept.Body(b)) {
			c.original[in.Node] = &in
			c.noteCopies(&in)
		}
	}
	return c
}

func (c *allocationChecker) noteCopies(in *machine.Instr) {
	operands := c.before.OperandsOf(in)
	note := func(to, from machine.Operand) {
		// What a call leaves in a physical register is a new value.
		if to.Kind == machine.Virtual && from.Kind != machine.Physical {
			for unit := range c.before.UnitsOf(to) {
				c.sources[symbol{to.Kind, int64(to.Value), int(to.Offset) + unit}] = c.symbolOf(from, unit)
			}
		}
	}
	switch in.Op {
	case op.COPY:
		note(operands[0], operands[1])
	case op.IMPLICIT_DEF:
		note(operands[0], machine.Imm(0).As(machine.Undefined))
	case op.INSERT_SUBREG:
		note(operands[0], operands[1])
		note(operands[0].Sub(operands[3].Part), operands[2])
	case op.REG_SEQUENCE:
		for input := range slices.Chunk(operands[1:], 2) {
			note(operands[0].Sub(input[1].Part), input[0])
		}
	}
}

func (c *allocationChecker) symbolOf(o machine.Operand, unit int) symbol {
	if o.Role&machine.Undefined != 0 {
		return anything
	}
	if n, ok := c.before.Int(o); ok {
		return constantSymbol(n, unit)
	}
	s := symbol{o.Kind, int64(o.Value), int(o.Offset) + unit}
	if source, ok := c.sources[s]; ok {
		return source
	}
	return s
}

func constantSymbol(n int64, unit int) symbol {
	return symbol{kind: machine.Immediate, value: int64(uint16(n >> (unit * machine.UnitBits)))}
}

func placeOf(o machine.Operand, unit int) int {
	return int(o.Value)*machine.UnitsPerWord + int(o.Offset) + unit
}

// check returns the first fault of the allocation.
func (c *allocationChecker) check() error {
	u := c.after
	entry := holdings{}
	c.defineFixedCopies(entry, c.before.Head(0))
	atStart := map[machine.BlockID]holdings{0: entry}
	for changed := true; changed; {
		changed, c.fault = false, nil
		atEnd := map[machine.BlockID]holdings{}
		for b := range u.NumBlocks() {
			atEnd[b] = c.run(b, atStart[b])
			for _, next := range u.Flow.Successors(b) {
				leaving := atEnd[b]
				if ifBlock, elseBlock, ok := u.ElseAt(b); ok && next == elseBlock {
					leaving = c.withVectorsOf(leaving, c.run(b, c.crossEdge(atEnd[ifBlock], ifBlock, b)))
				}
				if arriving := c.crossEdge(leaving, b, next); atStart[next] == nil {
					atStart[next], changed = arriving, true
				} else if atStart[next].meet(arriving) {
					changed = true
				}
			}
		}
	}
	return c.fault
}

// defineFixedCopies makes each copy from a physical register name what is in that register now.
func (c *allocationChecker) defineFixedCopies(h holdings, instrs []machine.Instr) {
	for i := range instrs {
		operands := c.before.OperandsOf(&instrs[i])
		if instrs[i].Op != op.COPY || operands[1].Kind != machine.Physical {
			return
		}
		for unit := range int(operands[1].Size) {
			s := c.symbolOf(operands[0], unit)
			h[s] = new(big.Int).SetBit(new(big.Int), placeOf(operands[1], unit), 1)
		}
	}
}

// withVectorsOf takes the scalar places from the wave's path, and the others from a lane's.
func (c *allocationChecker) withVectorsOf(wave, lane holdings) holdings {
	ones := func(from, to int) *big.Int {
		one := big.NewInt(1)
		return new(big.Int).Sub(new(big.Int).Lsh(one, uint(to)), new(big.Int).Lsh(one, uint(from)))
	}
	scalars := new(big.Int).Or(ones(0, int(isa.VGPR0)*machine.UnitsPerWord), ones(firstLanePlace, firstFramePlace))
	both := holdings{}
	for s, places := range lane {
		both[s] = new(big.Int).AndNot(places, scalars)
		if wave[s] != nil {
			both[s].Or(both[s], new(big.Int).And(wave[s], scalars))
		}
	}
	return both
}

// crossEdge gives each phi the places of its input.
func (c *allocationChecker) crossEdge(h holdings, from, to machine.BlockID) holdings {
	next := maps.Clone(h)
	for _, phi := range c.before.Head(to) {
		operands := c.before.OperandsOf(&phi)
		input := operands[slices.Index(operands, from.Operand())-1]
		for unit := range c.before.UnitsOf(operands[0]) {
			result, source := c.symbolOf(operands[0], unit), c.symbolOf(input, unit)
			if delete(next, result); source == anything {
				next[result] = big.NewInt(-1)
			} else if h[source] != nil {
				next[result] = h[source]
			}
		}
	}
	return next
}

func (c *allocationChecker) fail(in *machine.Instr, format string, args ...any) {
	if c.fault == nil {
		c.fault = fmt.Errorf("%s: %s", c.after.AppendInstr(nil, in), fmt.Sprintf(format, args...))
	}
}

func (c *allocationChecker) run(b machine.BlockID, start holdings) holdings {
	u, h := c.after, maps.Clone(start)
	body := u.Body(b)
	opens := func(in machine.Instr) bool { return in.Flags&machine.OpensBlock != 0 }
	closes := func(in machine.Instr) bool { return in.Flags&machine.ClosesBlock != 0 }
	for i := range body {
		in := &body[i]
		operands := u.OperandsOf(in)
		isAdded := in.Op == op.COPY || in.Flags&machine.Spill != 0
		movesLane := in.Op == op.V_READLANE_B32 || in.Op == op.V_WRITELANE_B32
		if isAdded && !movesLane && u.NeedsLanes(in, u.Info(in)) && !unit.IsExec(operands[1]) &&
			(slices.ContainsFunc(body[i:], opens) || slices.ContainsFunc(body[:i], closes)) {
			c.fail(in, "it runs while other lanes are active than its block's")
		}
		switch {
		case in.Op == op.IMPLICIT_DEF:
		case in.Op == op.COPY:
			c.copy(h, in)
		case isAdded:
			c.spill(h, in)
		default:
			c.execute(h, in)
		}
	}
	return h
}

func (c *allocationChecker) copy(h holdings, in *machine.Instr) {
	to, from := c.after.OperandsOf(in)[0], c.after.OperandsOf(in)[1]
	n, isNumber := c.after.Int(from)
	moved := make([][]symbol, to.Size)
	for unit := range moved {
		if moved[unit] = []symbol{constantSymbol(n, unit)}; !isNumber {
			moved[unit] = h.symbolsAt(placeOf(from, unit))
		}
	}
	for unit, symbols := range moved {
		h.put(placeOf(to, unit), symbols...)
	}
}

func (c *allocationChecker) spill(h holdings, in *machine.Instr) {
	info, operands := c.after.Info(in), c.after.OperandsOf(in)
	lanePlace := func(holder, lane machine.Operand) int {
		return firstLanePlace + int((holder.Value-int32(isa.VGPR0))*64+lane.Value)*machine.UnitsPerWord
	}
	var to, from, units int
	switch {
	case in.Op == op.V_WRITELANE_B32:
		to, from, units = lanePlace(operands[0], operands[2]), placeOf(operands[1], 0), machine.UnitsPerWord
	case in.Op == op.V_READLANE_B32:
		to, from, units = placeOf(operands[0], 0), lanePlace(operands[1], operands[2]), machine.UnitsPerWord
	case info.Is(isa.MayStore):
		data := operands[info.Slot[isa.Data]]
		to, from, units = c.framePlace(h, in), placeOf(data, 0), int(data.Size)
	default:
		to, from, units = placeOf(operands[0], 0), c.framePlace(h, in), int(operands[0].Size)
	}
	for unit := range units {
		h.put(to+unit, h.symbolsAt(from+unit)...)
	}
}

func (c *allocationChecker) framePlace(h holdings, in *machine.Instr) int {
	info, operands := c.after.Info(in), c.after.OperandsOf(in)
	offset := int(operands[info.Slot[isa.Offset]].Value)
	if info.Has(isa.VAddr) {
		for _, s := range h.symbolsAt(placeOf(operands[info.Slot[isa.VAddr]], 0)) {
			offset += int(s.value)
		}
	}
	return firstFramePlace + offset/2
}

// execute checks an instruction of the program against its SSA form, and gives its results their places.
func (c *allocationChecker) execute(h holdings, in *machine.Instr) {
	u := c.after
	operands, virtual := u.OperandsOf(in), c.before.OperandsOf(c.original[in.Node])
	for i, o := range operands {
		if o.Kind != machine.Physical || o.IsResult() {
			continue
		}
		wanted := virtual[i]
		if wanted.Kind == machine.Physical {
			wanted = c.copiedTo(in, wanted)
		}
		for unit := 0; unit < int(o.Size) && wanted.Kind != machine.Physical; unit++ {
			if !h.has(c.symbolOf(wanted, unit), placeOf(o, unit)) {
				c.fail(in, "operand %d is not that of %s", i, c.before.AppendInstr(nil, c.original[in.Node]))
			}
		}
	}
	c.checkConstraints(in, virtual)
	c.clobber(h, in)
	for i, o := range operands {
		for unit := 0; unit < int(o.Size) && o.IsResult(); unit++ {
			s := c.symbolOf(virtual[i], unit)
			delete(h, s)
			h.put(placeOf(o, unit), s)
		}
	}
	if u.Info(in).Is(isa.Call) {
		c.defineFixedCopies(h, c.before.Instrs[in.Node+1:])
	}
}

// copiedTo returns what the SSA form copies to a physical register just before an instruction reads
// it, or the register if nothing.
func (c *allocationChecker) copiedTo(in *machine.Instr, r machine.Operand) machine.Operand {
	for at := in.Node - 1; c.original[at] != nil && c.original[at].Op == op.COPY; at-- {
		if operands := c.before.OperandsOf(c.original[at]); operands[0].As(r.Role) == r {
			return operands[1]
		}
	}
	return r
}

func (c *allocationChecker) checkConstraints(in *machine.Instr, virtual []machine.Operand) {
	u := c.after
	operands := u.OperandsOf(in)
	for i, o := range operands {
		if virtual[i].Kind != machine.Virtual || o.PhysReg()&^1 == isa.VCC {
			continue
		}
		file := u.FileOf(o)
		n, limit := int(o.PhysReg()-unit.FirstOf[file]), u.Limits.VGPRs
		if file == isa.Scalars {
			limit = u.Limits.SGPRs
		}
		if n%u.AlignOf(o) != 0 || n+o.NumWords() > limit {
			c.fail(in, "operand %d is not aligned, or is past the limit", i)
		}
		for j, input := range operands {
			overlaps := placeOf(input, 0) < placeOf(o, int(o.Size)) && placeOf(o, 0) < placeOf(input, int(input.Size))
			isRead := input.Kind == machine.Physical && !input.IsResult() && c.symbolOf(virtual[j], 0) != anything &&
				c.symbolOf(virtual[j], int(input.Size)-1) != anything
			if o.Role&machine.EarlyClobber != 0 && isRead && overlaps {
				c.fail(in, "a result that is written early overlaps an input")
			}
		}
	}
}

func (c *allocationChecker) clobber(h holdings, in *machine.Instr) {
	u := c.after
	var lost isa.RegisterSet
	if u.Info(in).Writes&isa.UsesVCC != 0 {
		lost.AddWords(u.Wave.VCC)
	}
	preserved := u.Preserved("")
	for r := range machine.PhysReg(isa.NumRegisters) {
		if u.Info(in).Is(isa.Call) && !preserved.Has(r) {
			lost.Add(r)
		}
	}
	mask := new(big.Int)
	for r := range lost.All() {
		mask.SetBit(mask, placeOf(r.Words(1), 0), 1).SetBit(mask, placeOf(r.Words(1), 1), 1)
		if lanes := int(r-isa.VGPR0) * 64 * machine.UnitsPerWord; slices.Contains(u.Frame.Lanes, r) {
			c.fail(in, "it overwrites the lanes from %d, which hold SGPRs", lanes)
		}
	}
	for s, places := range h {
		if places.Sign() > 0 && mask.Sign() != 0 {
			h[s] = new(big.Int).AndNot(places, mask)
		}
	}
}
