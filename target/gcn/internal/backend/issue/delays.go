package issue

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// Delays inserts s_delay_alu. From gfx11 an instruction whose input is not ready stalls the whole
// ALU, unless it is told to wait before it issues, which lets other waves run. The hints only affect
// speed, so they follow the layout and ignore branches into a block. The zero Delays is ready for use.
type Delays struct {
	u     *unit.Unit
	edits *timing.Edits

	// The clock and the counts only grow, so what an earlier function left here is long past.
	clock  int64
	issued [numPipes]uint32 // how many instructions each pipe has taken
	writes [isa.AGPR0]write

	// The next instruction can start at start. back has how far back its nearest unfinished writer
	// in each pipe is, or 0.
	start int64
	back  [numPipes]uint32

	// open is the place of the operand of the last hint, if it has room for a second delay, and
	// sinceOpen counts the instructions after that hint.
	open, sinceOpen int
}

// pipe is a unit whose instructions finish in order.
type pipe uint8

const (
	vectorPipe pipe = iota
	transPipe
	scalarPipe
	numPipes
)

// write is the last write of a register by an ALU.
type write struct {
	arrival int64
	number  uint32 // in its pipe
	pipe    pipe
}

// A delay is a field of the hint. It names an instruction of a vector pipe by how far back it is,
// or gives the scalar pipe a number of cycles.
var (
	firstDelay   = [numPipes]int32{vectorPipe: 1, transPipe: 5, scalarPipe: 9}
	furthestBack = [numPipes]uint32{vectorPipe: 4, transPipe: 3, scalarPipe: 3}
)

const (
	skipShift, secondShift = 4, 7
	mostSkipped            = 5
	closed                 = -1
	// idle is a time in which every ALU finishes.
	idle = 64
)

// Run inserts the hints.
func (d *Delays) Run(u *unit.Unit) {
	if u.Generation < chip.GFX11 {
		return
	}
	d.u = u
	d.clock += idle
	d.edits = u.Edit()
	for b := range u.NumBlocks() {
		d.edits.Begin(b)
		d.visit(u.Body(b))
	}
	d.edits.Apply()
}

func (d *Delays) visit(body []machine.Instr) {
	model := d.u.Timing()
	d.open = closed
	for i := 0; i < len(body); i++ {
		in := &body[i]
		o := model.Of(in)
		switch {
		case o.In(timing.Meta):
			continue
		case o.In(timing.VMEM|timing.DS|timing.Jump) || d.drainsVALU(in):
			d.clock += idle
		case timing.IsPaired(in):
			first, second := d.u.OperandsOf(in), d.u.OperandsOf(&body[i+1])
			d.await(first, o)
			d.await(second, o)
			result := d.issue(i, o)
			d.writes[first[0].Value], d.writes[second[0].Value] = result, result
			i++
		case o.In(timing.VALU | timing.SALU):
			operands := d.u.OperandsOf(in)
			d.await(operands, o)
			d.write(operands[:o.Results], d.issue(i, o))
		default:
			d.clock++
		}
		d.sinceOpen++
	}
}

func (d *Delays) drainsVALU(in *machine.Instr) bool {
	const vectorResultsField = 0xf000
	return in.Op == op.S_WAITCNT_DEPCTR && d.u.OperandsOf(in)[0].Value&vectorResultsField == 0
}

// await notes the unfinished writers of an instruction's sources. Of a tuple it takes the two ends.
func (d *Delays) await(operands []machine.Operand, reader *timing.Op) {
	for i := int(reader.Results); i < len(operands); i++ {
		source := &operands[i]
		if source.Kind != machine.Physical {
			continue
		}
		if w := &d.writes[source.Value]; w.arrival > d.clock {
			d.noteWriter(w, reader)
		}
		if source.Size > machine.UnitsPerWord {
			if w := &d.writes[int(source.Value)+source.NumWords()-1]; w.arrival > d.clock {
				d.noteWriter(w, reader)
			}
		}
	}
}

func (d *Delays) noteWriter(w *write, reader *timing.Op) {
	d.start = max(d.start, w.arrival)
	back, distance := &d.back[w.pipe], d.issued[w.pipe]-w.number+1
	switch {
	case w.pipe == scalarPipe:
		*back = max(*back, min(uint32(w.arrival-d.clock), furthestBack[scalarPipe]))
	case reader.In(timing.SALU): // it waits for the vector unit's scalar results before it issues
	case distance <= furthestBack[w.pipe] && (*back == 0 || distance < *back):
		*back = distance
	}
}

// issue delays an instruction until what it awaits has arrived.
func (d *Delays) issue(at int, o *timing.Op) write {
	if d.start > d.clock {
		d.hint(at)
		d.clock, d.back = d.start, [numPipes]uint32{}
	}
	own := pipeOf(o)
	d.issued[own]++
	d.clock++
	return write{d.clock - 1 + int64(o.Latency), d.issued[own], own}
}

func (d *Delays) write(results []machine.Operand, w write) {
	for i := range results {
		regs := timing.RegistersOf(results[i])
		for reg := regs.First; reg < regs.End; reg++ {
			d.writes[reg] = w
		}
	}
}

func pipeOf(o *timing.Op) pipe {
	switch {
	case o.In(timing.SALU):
		return scalarPipe
	case o.In(timing.Trans):
		return transPipe
	}
	return vectorPipe
}

// hint puts up to two delays before an instruction, in the last hint if that has room.
func (d *Delays) hint(at int) {
	var delays [numPipes]int32
	n := 0
	for p, distance := range &d.back {
		if distance != 0 {
			delays[n] = firstDelay[p] + int32(distance) - 1
			n++
		}
	}
	if n == 0 {
		return
	}
	if n == 1 && d.open != closed && d.sinceOpen <= mostSkipped {
		d.u.Operands[d.open].Value |= int32(d.sinceOpen)<<skipShift | delays[0]<<secondShift
		d.open = closed
		return
	}
	in := d.edits.Insert(at, op.S_DELAY_ALU, machine.Imm(delays[0]|delays[1]<<secondShift))
	d.open, d.sinceOpen = int(in.First), 0
	if n > 1 {
		d.open = closed
	}
}
