package allocate

import (
	"cmp"

	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/borrow"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// liveness finds when each cell is live. One scan finds the segments within blocks. A cell that is
// read in another block than that which wrote it is then followed back along the edges.
type liveness struct {
	arena         *borrow.Arena
	cells         []cell
	segments      []segment
	draft, joined []segment // of one cell
	hasRuns       bool      // some cell has more than one
	values        valueID
	order         []machine.Reg // as they are first met
	crossing      []machine.Reg // those that are live into a block
	blocks        []blockState
	pending       []machine.BlockID
	reached       blockSet // those to which the cell at hand has been followed back
	visit         int32
	steps         int // that are left for following cells back
	spans         flow.Ancestry[machine.BlockID]

	// These follow the scan.
	block      machine.BlockID
	blockStart point
	lastWrite  [isa.NumRegisters]point // of each physical register
}

func (p *Pass) findLiveness() {
	u := p.u
	p.arena = u.Arena()
	p.resetCells()
	p.describeBlocks()
	p.resetFiles(p.endOf(u.NumBlocks() - 1))
	p.values, p.visit, p.crossing, p.hasRuns = 0, 0, p.crossing[:0], false
	p.copies, p.hints = borrow.Room[copyOf](p.arena, len(u.Instrs)), p.hints[:0]
	clear(p.lastWrite[:])
	for b := range u.NumBlocks() {
		p.block, p.blockStart = b, p.startOf(b)
		body := u.Body(b)
		for i := range body {
			p.scan(&body[i], p.blockStart+2*point(i+1))
		}
	}
	p.storeLatest()
	p.followCrossings()
}

func (p *Pass) resetCells() {
	u := p.u
	cells, usesHalves := 0, p.usesHalves
	for _, r := range u.Regs {
		size := u.ISA.Class(r.Class).Units
		cells, usesHalves = cells+max(int(size+1)/machine.UnitsPerWord, 1), usesHalves || size == 1
	}
	for i := range p.files {
		p.files[i].cellShift = 1
	}
	if usesHalves {
		p.files[isa.Vectors].cellShift, cells = 0, cells*machine.UnitsPerWord
	}
	p.regs, p.order = borrow.Zeros[register](p.arena, len(u.Regs)), borrow.Room[machine.Reg](p.arena, len(u.Regs))
	p.cells = borrow.Zeros[cell](p.arena, 1+cells)[:noCell+1]
	p.segments = borrow.Room[segment](p.arena, len(u.Instrs))
}

// see gives a register its cells, when it is first met. Most that selection made are never met.
func (p *Pass) see(id machine.Reg, r *register) {
	class, first := p.u.Class(id), len(p.cells)
	shift := p.files[class.File].cellShift
	cells, align := max(class.Units>>shift, 1), class.Align*machine.UnitsPerWord>>shift
	if cells == 1 {
		align = 1
	}
	r.file, r.traits, r.row, r.cellShift = class.File, p.traits[id], noRow, shift
	r.firstCell, r.cells, r.align = cellID(first), int16(cells), int16(align)
	p.order, p.cells = append(p.order, id), p.cells[:first+int(cells)]
}

// cellsOf returns the cells that a part of a register lies in.
func (r *register) cellsOf(part machine.Part) (first, end cellID) {
	if part.Size == 0 {
		return r.firstCell, r.firstCell + cellID(r.cells)
	}
	last := part.Offset + part.Size - 1
	return r.firstCell + cellID(part.Offset>>r.cellShift), r.firstCell + cellID(last>>r.cellShift) + 1
}

func (l *liveness) allCells(r *register) []cell {
	return l.cells[r.firstCell : r.firstCell+cellID(r.cells)]
}

func (p *Pass) scan(in *machine.Instr, reading point) {
	info, operands := p.u.Info(in), p.u.OperandsOf(in)
	regs, blockStart, resultsEnd := p.regs, p.blockStart, 0
	for i := range operands {
		o := &operands[i]
		if o.IsResult() {
			resultsEnd = i + 1
			continue
		}
		if o.Kind != machine.Virtual {
			if o.Kind >= machine.Physical {
				p.readOther(*o, info, reading)
			}
			continue
		}
		r := &regs[o.Reg()]
		if r.cells == 0 {
			p.see(o.Reg(), r)
		}
		if r.file == isa.Scalars {
			p.noteVCC(r, info, i)
		}
		if o.Role&machine.Undefined != 0 {
			continue
		}
		for at, end := r.cellsOf(o.Part); at < end; at++ {
			if c := &p.cells[at]; c.latest[0].end > blockStart {
				c.latest[0].end = max(c.latest[0].end, reading+1)
			} else {
				p.readFromOutside(o.Reg(), c, reading)
			}
		}
	}
	if (info.Reads|info.Writes)&isa.UsesVCC != 0 {
		p.useVCC(info, reading)
	}
	source := noCell
	if in.Op == op.COPY {
		source = p.noteCopy(&operands[0], &operands[1])
	}
	for i := range resultsEnd {
		switch o := &operands[i]; {
		case !o.IsResult():
		case o.Kind != machine.Virtual:
			p.writeFixed(*o, reading)
		default:
			r := &regs[o.Reg()]
			if p.write(o, r, reading, source); r.file == isa.Scalars {
				p.noteVCC(r, info, i)
			}
		}
	}
	if info.TwoAddress != 0 {
		p.noteHint(&operands[0], &operands[info.Slot[isa.Src2]])
	} else if p.hasSpilled && info.Is(isa.VALU) {
		p.noteInPlace(operands)
	}
}

func (p *Pass) readOther(o machine.Operand, info *isa.Info, reading point) {
	if o.Kind == machine.Physical {
		p.readFixed(o, reading)
	} else if o.Kind == machine.RegisterMask && !info.Is(isa.Terminator) {
		p.noteCall(o, reading)
	}
}

func (p *Pass) useVCC(info *isa.Info, reading point) {
	if info.Reads&isa.UsesVCC != 0 {
		p.readFixed(p.u.Wave.VCC, reading)
	}
	if info.Writes&isa.UsesVCC != 0 {
		p.writeFixed(p.u.Wave.VCC, reading)
	}
}

// readFromOutside starts the segment of a cell that the block reads before it writes it.
func (p *Pass) readFromOutside(id machine.Reg, c *cell, at point) {
	r, value := &p.regs[id], c.latest[0].value
	switch {
	case r.traits&isCarrier != 0:
		value = p.newValue()
	case value == 0:
		return // a write comes before every read, so this cell is undefined
	case !r.crosses:
		p.crossing = append(p.crossing, id)
	}
	r.crosses, r.isLive = true, true
	p.add(c, segment{p.blockStart, at + 1, value, p.block})
}

func (l *liveness) newValue() valueID {
	l.values++
	return l.values
}

// write starts a segment in each cell of a result. For a copy, source is the first cell that it reads.
func (p *Pass) write(o *machine.Operand, r *register, reading point, source cellID) {
	if r.cells == 0 {
		p.see(o.Reg(), r)
	}
	r.isLive = true
	written := segment{start: reading + 1, end: reading + 2, block: p.block}
	if o.Role&machine.EarlyClobber != 0 {
		written.start = reading
	}
	if r.traits&isCarrier != 0 {
		written.end = p.endOf(p.block)
	}
	for at, end := r.cellsOf(o.Part); at < end; at++ {
		written.value = p.newValue()
		if source != noCell {
			written.value = cmp.Or(p.cells[source].latest[0].value, written.value)
			source++
		}
		c := &p.cells[at]
		if c.count > 0 { // a result may be both tied and written early
			c.latest[0].end = min(c.latest[0].end, written.start)
		}
		p.add(c, written)
	}
}
