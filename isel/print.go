package isel

import (
	"encoding/binary"
	"math/bits"
	"strconv"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// Style says how [Function.AppendBody] writes a function.
type Style struct {
	Indent string
	// WithIR keeps the names of IR values in memory operands. llc rejects a name that its module lacks.
	WithIR bool
	// Origins ends each instruction with a comment that names its node and rule.
	Origins bool
}

// flagNames holds the name of each bit of dag.Flags that an instruction or a rule can have.
var flagNames = [32]string{"nuw", "nsw", "exact", "disjoint", "nneg", "samesign", "inbounds",
	"nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc", "nofpexcept"}

// AppendBody appends the function's blocks in the syntax of a MIR body, one instruction a line.
func (f *Function) AppendBody(buf []byte, style Style) []byte {
	texts := f.s.opcodeTexts()
	for i := range f.blocks {
		buf = f.appendBlockHeader(buf, i, style.Indent)
		for _, run := range f.blocks[i].runs() {
			for at := run.Start; at < run.End; at++ {
				buf = append(append(withRoom(buf), style.Indent...), "  "...)
				buf = append(f.appendInstr(buf, &f.instrs[at], texts, &style), '\n')
			}
		}
	}
	if style.Origins {
		buf = f.appendLooseResults(buf, style.Indent)
	}
	return buf
}

func (f *Function) appendBlockHeader(buf []byte, index int, indent string) []byte {
	b := &f.source.Blocks[index]
	buf = append(appendNumber(append(append(buf, indent...), "bb."...), b.Number), ":\n"...)
	for i, edge := range b.Successors {
		buf = appendListItem(buf, i, indent, "  successors: ")
		buf = f.appendOperand(buf, operand{kind: blockOperand, value: int32(edge.To)})
		if edge.Probability != dag.UnknownProbability {
			buf = append(strconv.AppendUint(append(buf, "(0x"...), uint64(edge.Probability), 16), ')')
		}
	}
	if len(b.Successors) > 0 {
		buf = append(buf, '\n')
	}
	if index == 0 && len(f.liveIns) > 0 {
		for i, in := range f.liveIns {
			buf = f.appendOperand(appendListItem(buf, i, indent, "  liveins: "), in.physical)
		}
		buf = append(buf, '\n')
	}
	return buf
}

func appendListItem(buf []byte, i int, indent, heading string) []byte {
	if i > 0 {
		return append(buf, ", "...)
	}
	return append(append(buf, indent...), heading...)
}

// withRoom triples a buffer that is nearly full. Left to itself, append grows a large one by a
// quarter at a time, which copies it five times over.
func withRoom(buf []byte) []byte {
	const usualInstruction, leastBuffer = 1 << 10, 4 << 10
	if cap(buf)-len(buf) < usualInstruction && len(buf) >= leastBuffer {
		return append(make([]byte, 0, 3*len(buf)), buf...) // slices.Grow would touch every new page
	}
	return buf
}

// shortNumbers holds the digits of each number below 1000, the first in the lowest byte, and in the
// highest byte how many they are.
var shortNumbers = func() (numbers [1000]uint32) {
	for n := range uint32(len(numbers)) {
		if numbers[n] = 1<<24 | ('0' + n%10); n >= 10 {
			numbers[n] = numbers[n/10] + 1<<24 | ('0'+n%10)<<(numbers[n/10]>>24*8)
		}
	}
	return numbers
}()

// appendShort appends a number below 1000 with no branch on its length.
func appendShort(buf []byte, n uint32) []byte {
	digits := shortNumbers[n]
	return binary.LittleEndian.AppendUint32(buf, digits)[:len(buf)+int(digits>>24)]
}

// appendNumber is strconv.AppendUint for the short numbers that make up most of the output.
func appendNumber(buf []byte, n uint32) []byte {
	if n < 1000 {
		return appendShort(buf, n)
	}
	high := n / 1000
	digits := shortNumbers[n-1000*high]
	zeros := (3 - digits>>24) * 8 & 31 // the bits that the leading zeros take
	digits = digits<<zeros | '0'*0x010101
	return append(appendNumber(buf, high), byte(digits), byte(digits>>8), byte(digits>>16))
}

func appendSigned(buf []byte, n int64) []byte {
	if n == int64(uint32(n)) {
		return appendNumber(buf, uint32(n))
	}
	return strconv.AppendInt(buf, n, 10)
}

func (f *Function) operandsOf(in *instr) []operand { return f.operands[in.first:][:in.count] }

func (f *Function) appendInstr(buf []byte, in *instr, texts []lazy[opcodeText], style *Style) []byte {
	rest := f.operandsOf(in)
	for len(rest) > 0 && rest[0].isResult() {
		if buf, rest = f.appendResult(buf, rest[0]), rest[1:]; len(rest) > 0 && rest[0].isResult() {
			buf = append(buf, ", "...)
		} else {
			buf = append(buf, " = "...)
		}
	}
	for flags := in.flags &^ flagIsRead; flags != 0; flags &= flags - 1 {
		buf = append(append(buf, flagNames[bits.TrailingZeros16(uint16(flags))]...), ' ')
	}
	buf = append(buf, f.s.table.Instructions[in.opcode].Name...)

	// Each operand is written after ", ". The first has no comma, so that one borrows the place of
	// the opcode's last letter, and gives it back.
	last := len(buf) - 1
	letter := buf[last]
	buf, rest = f.appendInputs(buf[:last], rest)
	// The implicit operands that the opcode always has go before those that this one adds.
	text := texts[in.opcode].get(func() *opcodeText { return f.newOpcodeText(in.opcode) })
	buf = append(buf, text.implicit[in.flagVariant()]...)
	for _, o := range rest {
		buf = f.appendOperand(append(buf, [...]string{implicitInput: ", implicit ", implicitResult: ", implicit-def "}[o.role]...), o)
	}
	buf = buf[:max(len(buf), last+1)]
	buf[last] = letter

	if in.memoryNode != noNode {
		m := f.source.MemOperand(f.source.Node(in.memoryNode))
		if buf = m.Append(append(buf, " :: "...), style.WithIR); m.Second != nil {
			buf = m.Second.Append(append(buf, ", "...), style.WithIR)
		}
	}
	if style.Origins && in.node != noNode {
		buf = f.source.AppendNodeName(append(buf, " ; "...), in.node)
		if in.rule != 0 {
			rule := f.s.rule(table.RuleID(in.rule - 1))
			buf = append(append(append(append(append(buf, ' '), rule.Name...), ' '), rule.File...), ':')
			buf = appendNumber(buf, uint32(rule.Line))
		}
	}
	return buf
}

// appendInputs appends the explicit inputs that operands starts with, each after ", ", and returns
// the other operands.
func (f *Function) appendInputs(buf []byte, operands []operand) ([]byte, []operand) {
	for i, o := range operands {
		switch {
		case o.role != input:
			return buf, operands[i:]
		case o.kind == immOperand && uint32(o.value) < 10:
			buf = append(buf, ',', ' ', '0'+byte(o.value))
		case o.kind == virtualOperand && o.size == 0:
			buf = appendNumber(append(buf, ", %"...), f.number(reg(o.value)))
		default:
			buf = f.appendOperand(append(buf, ", "...), o)
		}
	}
	return buf, nil
}

func (o operand) isResult() bool { return o.role == result || o.role == clobberingResult }

// isDead reports whether nothing reads what an instruction leaves in a register that it always writes.
func (f *Function) isDead(in *instr, id table.RegisterID) bool {
	return f.s.classes[f.s.table.Registers[id].Class].bank == Flag && in.flags&flagIsRead == 0
}

func (f *Function) appendResult(buf []byte, o operand) []byte {
	if o.role == clobberingResult {
		buf = append(buf, "early-clobber "...)
	}
	if buf = f.appendOperand(buf, o); o.kind == virtualOperand {
		buf = append(append(buf, ':'), f.className(reg(o.value))...)
	}
	return buf
}

func (f *Function) className(r reg) string { return f.s.table.Classes[f.regs[r].class].Name }

func (f *Function) appendOperand(buf []byte, o operand) []byte {
	switch o.kind {
	case virtualOperand:
		buf = appendNumber(append(buf, '%'), f.number(reg(o.value)))
		if o.size != 0 {
			buf = append(append(buf, '.'), f.subRegisterName(o)...)
		}
		return buf
	case immOperand:
		return appendSigned(buf, int64(o.value))
	case wideOperand:
		return strconv.AppendInt(buf, f.wide[o.value], 10)
	case subRegOperand:
		return append(append(buf, "%subreg."...), f.subRegisterName(o)...)
	case blockOperand:
		return appendNumber(append(buf, "%bb."...), f.source.Blocks[o.value].Number)
	case frameOperand:
		if o.value < 0 {
			return appendNumber(append(buf, "%fixed-stack."...), FixedStackID(f.source, o.value))
		}
		return appendNumber(append(buf, "%stack."...), uint32(o.value))
	case globalOperand, externalOperand:
		return f.appendSymbol(buf, o)
	case maskOperand:
		return append(buf, f.s.target.MaskName(f.source, f.source.Symbols[o.value].Name)...)
	}
	return append(append(buf, '$'), f.physicalName(o)...)
}

// FixedStackID returns the number by which MIR knows the fixed stack object with a negative frame
// index. As in LLVM, the lowest index is 0.
func FixedStackID(f *dag.Function, index int32) uint32 {
	lowest := index
	for i := range f.Stack {
		lowest = min(lowest, f.Stack[i].Index)
	}
	return uint32(index - lowest)
}

func (f *Function) subRegisterName(o operand) string {
	return f.s.target.SubRegisterName(int(o.offset)*unitBits, int(o.size)*unitBits)
}

func (f *Function) physicalName(o operand) string {
	switch o.kind {
	case argumentOperand:
		return f.arguments[o.value]
	case fixedOperand:
		return f.s.target.RegisterName(f.source, f.s.table.Registers[o.value].Name)
	}
	return f.s.target.RegisterName(f.source, f.source.PhysicalName(dag.Reg(o.value)))
}

func (f *Function) appendSymbol(buf []byte, o operand) []byte {
	symbol := &f.source.Symbols[o.value]
	if symbol.TargetFlags != 0 {
		buf = append(append(append(buf, "target-flags("...), f.s.target.SymbolFlagName(symbol.TargetFlags)...), ") "...)
	}
	sigil := byte('@')
	if o.kind == externalOperand {
		sigil = '&'
	}
	buf = append(append(buf, sigil), symbol.Name...)
	switch {
	case symbol.Offset > 0:
		buf = strconv.AppendInt(append(buf, " + "...), symbol.Offset, 10)
	case symbol.Offset < 0:
		buf = strconv.AppendUint(append(buf, " - "...), uint64(-symbol.Offset), 10)
	}
	return buf
}
