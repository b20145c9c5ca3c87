package allocate

import (
	"slices"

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

	// These follow the scan.
	block      machine.BlockID
	blockStart point
	frequency  float32
	lastWrite  [isa.NumRegisters]point // of each physical register
}

func (p *Pass) findLiveness() {
	u := p.u
	p.resetCells()
	p.describeBlocks()
	p.resetFiles(p.endOf(u.NumBlocks() - 1))
	p.values, p.visit, p.order, p.crossing, p.copies = 0, 0, p.order[:0], p.crossing[:0], p.copies[:0]
	clear(p.lastWrite[:])
	for b := range u.NumBlocks() {
		p.block, p.blockStart = b, p.startOf(b)
		p.frequency = float32(int(1) << (3 * p.blocks[b].depth))
		body := u.Body(b)
		for i := range body {
			p.scan(&body[i], p.blockStart+2*point(i+1))
		}
	}
	for _, r := range p.crossing {
		for i := range cellID(p.regs[r].cells) {
			p.followBack(r, &p.cells[p.regs[r].firstCell+i])
		}
	}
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
	p.regs, p.cells, p.segments = reuse.Cleared(p.regs, len(u.Regs)), p.cells[:0], p.segments[:0]
}

// see gives a register its cells, when it is first met. Most that selection made are never met.
func (p *Pass) see(r machine.Reg) {
	class := p.u.Class(r)
	shift := p.files[class.File].cellShift
	cells, align := int16(class.Units)>>shift, int16(class.Align)*machine.UnitsPerWord>>shift
	if cells <= 1 {
		cells, align = 1, 1
	}
	p.regs[r] = register{firstCell: cellID(len(p.cells)), cells: cells, align: align, file: class.File, row: noRow}
	p.order = append(p.order, r)
	for range cells {
		p.cells = append(p.cells, cell{first: int32(len(p.segments)), room: 1})
		p.segments = append(p.segments, segment{})
	}
}

// cellsOf returns the cells that a virtual operand lies in.
func (p *Pass) cellsOf(o machine.Operand) []cell {
	r := &p.regs[o.Reg()]
	cells := p.cells[r.firstCell:][:r.cells]
	if o.Size == 0 {
		return cells
	}
	shift := p.files[r.file].cellShift
	return cells[o.Offset>>shift : (o.Offset+o.Size-1)>>shift+1]
}

func (p *Pass) scan(in *machine.Instr, reading point) {
	info, operands := p.u.Info(in), p.u.OperandsOf(in)
	for i, o := range operands {
		switch {
		case o.Kind == machine.Virtual:
			if p.regs[o.Reg()].cells == 0 {
				p.see(o.Reg())
			}
			if p.regs[o.Reg()].file == isa.Scalars {
				p.noteVCC(info, i, o)
			}
			if o.Role&(machine.Result|machine.Undefined) == 0 {
				p.read(o, reading)
			}
		case o.IsResult():
		case o.Kind == machine.Physical:
			p.readFixed(o, reading)
		case o.Kind == machine.RegisterMask && !info.Is(isa.Terminator):
			p.noteCall(o, reading)
		}
	}
	if info.Reads&isa.UsesVCC != 0 {
		p.readFixed(p.u.Wave.VCC, reading)
	}
	if info.Writes&isa.UsesVCC != 0 {
		p.writeFixed(p.u.Wave.VCC, reading)
	}
	var sources []cell
	if in.Op == op.COPY {
		sources = p.noteCopy(operands[0], operands[1])
	} else if info.TwoAddress != 0 {
		p.noteAccumulation(operands[0], operands[info.Slot[isa.Src2]])
	}
	for _, o := range operands {
		switch {
		case !o.IsResult():
		case o.Kind == machine.Virtual:
			p.write(o, reading, sources)
		default:
			p.writeFixed(o, reading)
		}
	}
}

func (p *Pass) read(o machine.Operand, at point) {
	isReceived := p.traits[o.Reg()]&isCarrier != 0
	p.regs[o.Reg()].weight += p.frequency
	cells := p.cellsOf(o)
	for i := range cells {
		c := &cells[i]
		if last := c.first + c.count - 1; c.count > 0 && p.segments[last].start >= p.blockStart {
			p.segments[last].end = max(p.segments[last].end, at+1)
			continue
		}
		if isReceived {
			p.values++
			c.value = p.values
			p.regs[o.Reg()].crosses = true
		} else if c.value == 0 {
			continue // a write comes before every read, so this cell is undefined
		} else {
			p.noteCrossing(o.Reg())
		}
		p.add(c, segment{p.blockStart, at + 1, c.value, p.block})
	}
}

func (p *Pass) noteCrossing(r machine.Reg) {
	if !p.regs[r].crosses {
		p.regs[r].crosses = true
		p.crossing = append(p.crossing, r)
	}
}

// write starts a segment in each cell of a result. For a copy, sources are the cells that it reads.
func (p *Pass) write(o machine.Operand, reading point, sources []cell) {
	p.regs[o.Reg()].weight += p.frequency
	written := segment{start: reading + 1, end: reading + 2, block: p.block}
	if o.Role&machine.EarlyClobber != 0 {
		written.start = reading
	}
	if p.traits[o.Reg()]&isCarrier != 0 {
		written.end = p.endOf(p.block)
	}
	cells := p.cellsOf(o)
	for i := range cells {
		c := &cells[i]
		if len(sources) == len(cells) && sources[i].value != 0 {
			c.value = sources[i].value
		} else {
			p.values++
			c.value = p.values
		}
		written.value = c.value
		if c.count > 0 { // a result may be both tied and written early
			last := &p.segments[c.first+c.count-1]
			last.end = min(last.end, written.start)
		}
		p.add(c, written)
	}
}
