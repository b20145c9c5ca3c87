package allocate

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// liveness finds when each cell is live. One scan finds the segments within blocks. A cell that is
// read in another block than that which wrote it is then followed back along the edges.
type liveness struct {
	cells    []cell
	segments []segment
	scratch  []segment
	values   valueID
	order    []machine.Reg // as they are first met
	crossing []machine.Reg // those that are live into a block
	blocks   []blockState
	pending  []machine.BlockID
	visit    int32
	steps    int // that are left for following cells back
	spans    flow.Ancestry[machine.BlockID]

	// These follow the scan.
	block      machine.BlockID
	blockStart point
	lastWrite  [isa.NumRegisters]point // of each physical register
}

func (p *Pass) findLiveness() {
	u := p.u
	p.resetCells()
	p.describeBlocks()
	p.resetFiles(p.endOf(u.NumBlocks() - 1))
	p.values, p.visit, p.crossing = 0, 0, p.crossing[:0]
	p.copies, p.hints = p.copies[:0], p.hints[:0]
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
	isHalf := func(r machine.RegInfo) bool { return u.ISA.Class(r.Class).Units == 1 }
	for i := range p.files {
		p.files[i].cellShift = 1
	}
	if p.usesHalves || slices.ContainsFunc(u.Regs, isHalf) {
		p.files[isa.Vectors].cellShift = 0
	}
	p.regs, p.segments = reuse.Cleared(p.regs, len(u.Regs)), p.segments[:0]
	p.cells, p.order = reuse.Resized(p.cells, len(u.Regs))[:0], reuse.Resized(p.order, len(u.Regs))[:0]
}

// see gives a register its cells, when it is first met. Most that selection made are never met.
func (p *Pass) see(id machine.Reg, r *register) {
	class := p.u.Class(id)
	r.file, r.traits, r.row = class.File, p.traits[id], noRow
	r.cellShift = p.files[r.file].cellShift
	r.firstCell, r.cells, r.align = cellID(len(p.cells)), int16(class.Units>>r.cellShift), 1
	if r.cells > 1 {
		r.align = int16(class.Align * machine.UnitsPerWord >> r.cellShift)
	}
	r.cells = max(r.cells, 1)
	p.order = append(p.order, id)
	for range r.cells {
		p.cells = append(p.cells, cell{})
	}
}

// cellsOf returns the cells that a part of a register lies in.
func (p *Pass) cellsOf(r *register, part machine.Part) []cell {
	first, end := r.firstCell, r.firstCell+cellID(r.cells)
	if part.Size != 0 {
		first, end = first+cellID(part.Offset>>r.cellShift), first+cellID((part.Offset+part.Size-1)>>r.cellShift)+1
	}
	return p.cells[first:end]
}

func (p *Pass) scan(in *machine.Instr, reading point) {
	info, operands := p.u.Info(in), p.u.OperandsOf(in)
	resultsEnd := 0
	for i := range operands {
		o := &operands[i]
		if o.IsResult() {
			resultsEnd = i + 1
		}
		if o.Kind != machine.Virtual {
			if o.Kind >= machine.Physical && !o.IsResult() {
				p.readOther(*o, info, reading)
			}
			continue
		}
		r := &p.regs[o.Reg()]
		if r.cells == 0 {
			p.see(o.Reg(), r)
		}
		if r.file == isa.Scalars && i < int(info.Stored) {
			p.noteVCC(r, info, &info.Operands[i])
		}
		if o.Role&(machine.Result|machine.Undefined) != 0 {
			continue
		}
		cells := p.cellsOf(r, o.Part)
		for j := range cells {
			if latest := &cells[j].latest[0]; latest.end > p.blockStart {
				latest.end = max(latest.end, reading+1)
			} else {
				p.readFromOutside(o.Reg(), &cells[j], reading)
			}
		}
	}
	if (info.Reads|info.Writes)&isa.UsesVCC != 0 {
		p.useVCC(info, reading)
	}
	var sources []cell
	if in.Op == op.COPY {
		sources = p.noteCopy(operands[0], operands[1])
	} else if info.TwoAddress != 0 {
		p.noteHint(&operands[0], &operands[info.Slot[isa.Src2]])
	} else if p.hasSpilled && info.Is(isa.VALU) {
		p.noteInPlace(operands)
	}
	for i := range operands[:resultsEnd] {
		switch o := &operands[i]; {
		case !o.IsResult():
		case o.Kind == machine.Virtual:
			p.write(o, reading, sources)
		default:
			p.writeFixed(*o, reading)
		}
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

// write starts a segment in each cell of a result. For a copy, sources are the cells that it reads.
func (p *Pass) write(o *machine.Operand, reading point, sources []cell) {
	r := &p.regs[o.Reg()]
	r.isLive = true
	written := segment{start: reading + 1, end: reading + 2, block: p.block}
	if o.Role&machine.EarlyClobber != 0 {
		written.start = reading
	}
	if r.traits&isCarrier != 0 {
		written.end = p.endOf(p.block)
	}
	cells := p.cellsOf(r, o.Part)
	for i := range cells {
		written.value = p.newValue()
		if len(sources) == len(cells) && sources[i].latest[0].value != 0 {
			written.value = sources[i].latest[0].value
		}
		c := &cells[i]
		c.latest[0].end = min(c.latest[0].end, written.start) // a result may be both tied and written early
		p.add(c, written)
	}
}
