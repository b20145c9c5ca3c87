package machine

import (
	"math/bits"

	"github.com/gcn-isel/gcn-isel/internal/table"
)

// An instruction's line is written with a pen. For a piece that a pen cannot write, the printer closes it,
// appends the piece, and opens another.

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
		in := &instrs[i]
		operands := p.OperandsOf(in)
		if p.live != nil {
			operands = p.live.markUndefined(in)
		}
		if w.isFull() || !p.lineStart.isShort() {
			w = p.open(append(p.close(w), p.lineStart.whole...))
		} else {
			w = w.text(&p.lineStart)
		}
		if w = p.writeInstr(w, in, operands); p.Comment != nil {
			w = p.open(p.Comment(p.close(w), in))
		}
		w = w.byte('\n')
	}
	return p.close(w)
}

func (p *printer) spellingOf(op Opcode) *spelling {
	if int(op) < len(p.spellings.opcodes) {
		return p.spellings.opcodes[op].Load()
	}
	return nil
}

func (p *printer) spell(op Opcode) *spelling {
	spelt := p.Set.newSpelling(p.Describe(op))
	if int(op) < len(p.spellings.opcodes) {
		p.spellings.opcodes[op].Store(spelt)
	}
	return spelt
}

func (p *printer) writeInstr(w pen, in *Instr, operands []Operand) pen {
	w, operands = p.writeResults(w, operands)
	for flags := uint16(in.Flags & ArithmeticFlags); flags != 0; flags &= flags - 1 {
		w = w.text(&p.spellings.flags[bits.TrailingZeros16(flags)%16])
	}
	spelt := p.spellingOf(in.Op)
	if spelt == nil {
		spelt = p.spell(in.Op)
	}
	w, operands = p.writeDeclared(w, &spelt.first, in.Modifiers, operands)
	implicit := &spelt.implicit
	if in.Flags&FlagIsRead != 0 {
		implicit = &spelt.implicitIfFlagIsRead
	}
	switch {
	case len(operands) == 0 && !spelt.isBare && implicit.isShort():
		w = w.text(implicit)
	case in.Op == table.InlineAsm:
		w = p.open(p.appendAssembly(p.close(w), operands))
	default:
		w = p.open(p.appendUndeclared(p.close(w), operands, implicit.whole, spelt.isBare))
	}
	if in.Memory != 0 {
		w = p.open(p.appendMemory(p.close(w), in))
	}
	return w
}

func isExplicitResult(o *Operand) bool { return o.Role&(Result|Implicit) == Result }

// isWhole reports whether an operand is a whole virtual register in a role.
func isWhole(o *Operand, role Role) bool { return o.Kind == Virtual && o.Role == role && o.Size == 0 }

// writeResults writes the explicit results that operands starts with, and returns the others.
func (p *printer) writeResults(w pen, operands []Operand) (pen, []Operand) {
	if len(operands) > 1 && isWhole(&operands[0], Result) && !isExplicitResult(&operands[1]) {
		r := operands[0].Reg()
		n, class := p.Number(r), &p.spellings.classes[p.Regs[r].Class%table.MaxClasses]
		if n < million && class.isShort() {
			return w.byte('%').digits(digitsOf(n)).text(class), operands[1:]
		}
	}
	buf, count := p.close(w), 0
	for ; count < len(operands) && isExplicitResult(&operands[count]); count++ {
		if count > 0 {
			buf = append(buf, ", "...)
		}
		buf = p.appendInRole(buf, operands[count])
	}
	if count > 0 {
		buf = append(buf, " = "...)
	}
	return p.open(buf), operands[count:]
}

// writeDeclared writes an opcode and the inputs that it declares, and returns the other inputs.
func (p *printer) writeDeclared(w pen, next *lead, modifiers Modifiers, inputs []Operand) (pen, []Operand) {
	for {
		var written int
		w, next, written = p.writeUsual(w, next, modifiers, inputs)
		if inputs = inputs[written:]; next == nil {
			return w, inputs
		}
		buf := next.appendModified(p.close(w), modifiers)
		if next = next.next; next == nil || len(inputs) == 0 {
			return p.open(buf), inputs
		}
		w, inputs = p.open(p.appendInRole(buf, inputs[0])), inputs[1:]
	}
}

// writeUsual writes leads, each with its input, for as long as a pen can. It calls nothing, and so stays in
// registers. It returns the lead at which it stopped, or nil, and the number of inputs that it wrote.
func (p *printer) writeUsual(w pen, next *lead, modifiers Modifiers, inputs []Operand) (_ pen, _ *lead, written int) {
	for ; modifiers&next.mask == 0 && next.zeros.isShort() && !w.isFull(); next, written = next.next, written+1 {
		if next.next == nil || uint(written) >= uint(len(inputs)) {
			return w.text(&next.zeros), nil, written
		}
		o := &inputs[written]
		n := uint32(o.Value)
		if isWhole(o, Input) {
			n = p.Number(o.Reg())
		} else if o.Kind != Immediate || o.Role != Input {
			break
		}
		if n >= million {
			break
		}
		if w = w.text(&next.zeros); o.Kind == Virtual {
			w = w.byte('%')
		}
		w = w.digits(digitsOf(n))
	}
	return w, next, written
}

func (p *printer) appendMemory(buf []byte, in *Instr) []byte {
	m, words := p.MemoryOf(in), p.Set.Names.MemFlagWords()
	buf = m.Append(append(buf, " :: "...), words, p.WithIR)
	if m.Second != nil {
		buf = m.Second.Append(append(buf, ", "...), words, p.WithIR)
	}
	return buf
}
