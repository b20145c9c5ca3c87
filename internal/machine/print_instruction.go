package machine

import "github.com/gcn-isel/gcn-isel/internal/table"

// An instruction's line is its form's spelling, with its operands written in by a pen. For a piece that
// a pen cannot write, the printer closes it, appends the piece, and opens another.

func (p *printer) open(buf []byte) pen {
	p.buf = WithRoom(buf)
	return newPen(p.buf)
}

func (p *printer) close(w pen) []byte { return p.buf[:uint(len(p.buf))+w.at] }

func (p *printer) appendLines(buf []byte, instrs []Instr) []byte {
	if len(instrs) == 0 {
		return buf
	}
	w := p.open(buf)
	for i := range instrs {
		if w = p.writeInstr(w, &instrs[i]); p.Comment != nil {
			w = p.open(p.Comment(p.close(w), &instrs[i]))
		}
		w = w.byte('\n')
	}
	return p.close(w)
}

func (p *printer) writeInstr(w pen, in *Instr) pen {
	operands := p.OperandsOf(in)
	if p.live != nil {
		operands = p.live.markUndefined(in)
	}
	form := formOf(in, operands)
	spelt := p.spellings.find(form)
	if spelt == nil {
		if in.Op == table.InlineAsm {
			return p.open(p.appendMemory(p.appendStatement(p.close(w), in, operands), in))
		}
		spelt = p.spell(form)
	}
	w, written := p.writeUsual(w, spelt.leads, operands, 0)
	if written < len(operands) || in.Memory != 0 || !spelt.end.isShort() || w.isFull() {
		return p.open(p.appendMemory(p.appendRest(w, spelt, operands, written), in))
	}
	return w.text(&spelt.end)
}

func (p *printer) spell(f form) *spelling {
	spelt := p.newSpelling(f, p.spellings.lineStart)
	if int(f.op()) < len(p.Set.Table.Instructions) { // the number of a foreign one is the function's own
		p.spellings.add(spelt)
	}
	return spelt
}

// writeUsual writes explicit operands from an index on, each after its lead, for as long as they are whole
// virtual registers, numbers or blocks. It returns the index at which it stopped. It calls nothing, and so
// stays in registers.
func (p *printer) writeUsual(w pen, leads []text, operands []Operand, at int) (pen, int) {
	operands = operands[:len(leads)]
	for ; uint(at) < uint(len(leads)) && leads[at].isShort() && !w.isFull(); at++ {
		o := &operands[at]
		n, led := uint32(o.Value), w.text(&leads[at])
		switch {
		case o.Kind == Virtual && o.Role <= Result && o.Size == 0:
			n, led = p.Number(o.Reg()), led.byte('%')
		case o.Kind == Immediate && o.Role == Input && o.Value < 0:
			n, led = -n, led.byte('-')
		case o.Kind == Immediate && o.Role == Input:
		case o.Kind == BlockRef && o.Role == Input:
			n, led = p.Blocks[o.Value].Number, led.byte('%').byte('b').byte('b').byte('.')
		default:
			return w, at
		}
		switch {
		case n < thousand:
			led = led.word(smallNumber(n))
		case n < million:
			led = led.word(digitsOf(n).trimmed())
		default:
			led = led.word(digitsOf(n / million).trimmed()).word(digitsOf(n % million).padded())
		}
		if o.Role == Result {
			class := &p.spellings.classes[p.Regs[o.Value].Class%table.MaxClasses]
			if !class.isShort() {
				return w, at
			}
			led = led.text(class)
		}
		w = led
	}
	return w, at
}

// appendRest appends a line's operands from the one that writeUsual stopped at, and closes the pen.
func (p *printer) appendRest(w pen, spelt *spelling, operands []Operand, at int) []byte {
	buf := p.close(w)
	for at < len(spelt.leads) {
		buf = p.appendInRole(append(buf, spelt.leads[at].whole...), operands[at])
		if at++; at < len(spelt.leads) {
			w, at = p.writeUsual(p.open(buf), spelt.leads, operands, at)
			buf = p.close(w)
		}
	}
	buf = append(buf, spelt.end.whole...)
	for i, implicit := range operands[at:] {
		buf = p.appendInRole(appendSeparator(buf, spelt.isBare && i == 0), implicit)
	}
	return buf
}

// appendStatement appends the line of an InlineAsm instruction, whose results stand among its inputs.
func (p *printer) appendStatement(buf []byte, in *Instr, operands []Operand) []byte {
	buf = appendFlags(append(buf, p.spellings.lineStart...), in.Flags)
	return p.appendAssembly(append(buf, p.NameOf(in.Op)...), operands)
}

func (p *printer) appendMemory(buf []byte, in *Instr) []byte {
	m := p.MemoryOf(in)
	if m == nil {
		return buf
	}
	words := p.Set.Names.MemFlagWords()
	buf = m.Append(append(buf, " :: "...), words, p.WithIR)
	if m.Second != nil {
		buf = m.Second.Append(append(buf, ", "...), words, p.WithIR)
	}
	return buf
}
