package isel

import (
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
	for i := range f.blocks {
		buf = f.appendBlockHeader(buf, i, style.Indent)
		for _, run := range f.blocks[i].runs() {
			for at := run.Start; at < run.End; at++ {
				buf = append(append(buf, style.Indent...), "  "...)
				buf = append(f.appendInstr(buf, &f.instrs[at], style), '\n')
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

// appendNumber is strconv.AppendUint for the short numbers that make up most of the output.
func appendNumber(buf []byte, n uint32) []byte {
	switch {
	case n < 10:
		return append(buf, '0'+byte(n))
	case n < 100:
		return append(buf, '0'+byte(n/10), '0'+byte(n%10))
	case n < 1000:
		return append(buf, '0'+byte(n/100), '0'+byte(n/10%10), '0'+byte(n%10))
	}
	return append(appendNumber(buf, n/100), '0'+byte(n/10%10), '0'+byte(n%10))
}

func (f *Function) operandsOf(in *instr) []operand { return f.operands[in.first:][:in.count] }

func (f *Function) appendInstr(buf []byte, in *instr, style Style) []byte {
	t, operands := f.s.table, f.operandsOf(in)
	inst := &t.Instructions[in.opcode]
	results := 0
	for ; results < len(operands) && operands[results].isResult(); results++ {
		buf = f.appendResult(appendListItem(buf, results, "", ""), operands[results])
	}
	if results > 0 {
		buf = append(buf, " = "...)
	}
	for flags := in.flags &^ flagIsRead; flags != 0; flags &= flags - 1 {
		buf = append(append(buf, flagNames[bits.TrailingZeros16(uint16(flags))]...), ' ')
	}
	buf = append(buf, inst.Name...)

	// The implicit operands that the opcode always has go before those that this one adds.
	separator, rest := " ", operands[results:]
	for ; len(rest) > 0 && rest[0].role == input; rest = rest[1:] {
		buf, separator = f.appendOperand(append(buf, separator...), rest[0]), ", "
	}
	for _, id := range t.RegisterLists.At(inst.Defs) {
		buf, separator = append(append(buf, separator...), "implicit-def "...), ", "
		if f.isDead(in, id) {
			buf = append(buf, "dead "...)
		}
		buf = append(append(buf, '$'), t.Registers[id].Name...)
	}
	for _, id := range t.RegisterLists.At(inst.Uses) {
		buf, separator = append(append(append(buf, separator...), "implicit $"...), t.Registers[id].Name...), ", "
	}
	for _, o := range rest {
		buf = append(append(buf, separator...), [...]string{implicitInput: "implicit ", implicitResult: "implicit-def "}[o.role]...)
		buf, separator = f.appendOperand(buf, o), ", "
	}
	if in.memoryNode != noNode {
		m := f.source.MemOperand(f.source.Node(in.memoryNode))
		if buf = m.Append(append(buf, " :: "...), style.WithIR); m.Second != nil {
			buf = m.Second.Append(append(buf, ", "...), style.WithIR)
		}
	}
	if style.Origins && in.node != noNode {
		buf = append(append(buf, " ; "...), f.source.NodeName(in.node)...)
		if in.rule != 0 {
			rule := f.s.rule(table.RuleID(in.rule - 1))
			buf = append(append(append(append(append(buf, ' '), rule.Name...), ' '), rule.File...), ':')
			buf = appendNumber(buf, uint32(rule.Line))
		}
	}
	return buf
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
	buf = f.appendOperand(buf, o)
	if o.kind == virtualOperand {
		buf = append(append(buf, ':'), f.s.table.Classes[f.regs[o.value].class].Name...)
	}
	return buf
}

func (f *Function) appendOperand(buf []byte, o operand) []byte {
	switch o.kind {
	case virtualOperand:
		buf = appendNumber(append(buf, '%'), f.number(reg(o.value)))
		if o.size != 0 {
			buf = append(append(buf, '.'), f.subRegisterName(o)...)
		}
		return buf
	case immOperand:
		if o.value >= 0 {
			return appendNumber(buf, uint32(o.value))
		}
		return strconv.AppendInt(buf, int64(o.value), 10)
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
