package gcn

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/backstage"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/encode"
)

// finalDocument returns the YAML document of code that has been encoded, and edits the code for that.
func (s *Selector) finalDocument(code *isel.Function, u *unit.Unit, relocations []encode.Relocation) []byte {
	final := backstage.MachineOf(code)
	for i := range final.LiveIns {
		final.LiveIns[i].Virtual = machine.NoReg
	}
	document := s.appendHeader(nil, code)
	document = setEntry(document, "noPhis", "true")
	document = setEntry(document, "noVRegs", "true")
	frame := fmt.Sprintf("{ stackSize: %d, adjustsStack: %t, hasCalls: %[2]t, hasTailCall: %t }",
		u.Usage.FrameBytes, u.Usage.Calls, u.Usage.TailCalls)
	document = setEntry(document, "frameInfo", frame)

	addDistances(final, relocations)
	encode.JoinPairs(u)
	style := machine.Style{Indent: "  ", WithIR: code.Source().Module != ""}
	style.Comment = func(buf []byte, in *machine.Instr) []byte { return appendTie(buf, final, in) }
	return append(final.AppendBody(document, style), "...\n"...)
}

// appendTie ends the line of an instruction that writes one word of a tuple, chosen by an index. Its last
// two operands are the tuple as a result and as an input, and llc must be told that they are one.
func appendTie(buf []byte, code *machine.Function, in *machine.Instr) []byte {
	operands := code.OperandsOf(in)
	if len(operands) < 2 || in.Memory != 0 || code.Describe(in.Op).Properties&table.Call != 0 {
		return buf
	}
	result, input := operands[len(operands)-2], operands[len(operands)-1]
	if result != input.As(machine.Implicit|machine.Result) || input.IsResult() {
		return buf
	}
	line := buf[bytes.LastIndexByte(buf, '\n'):]
	last := bytes.Count(line, []byte(", ")) + bytes.Count(line, []byte(" = "))
	return fmt.Appendf(buf, "(tied-def %d)", last-1)
}

// addDistances gives each symbol in an address the addend of its relocation. llc expects that once an
// address has been taken apart into instructions.
func addDistances(code *machine.Function, relocations []encode.Relocation) {
	for _, r := range relocations {
		symbol := code.Symbols[code.Operands[r.Operand].Value]
		symbol.Offset = r.Addend
		code.Operands[r.Operand].Value, code.Symbols = int32(len(code.Symbols)), append(code.Symbols, symbol)
	}
}

// setEntry replaces a document's entry, with the indented lines that follow it, or adds one before the body.
func setEntry(document []byte, key, value string) []byte {
	start := bytes.Index(document, []byte("\n"+key+":"))
	end := start
	if start < 0 {
		start = bytes.Index(document, []byte("\nbody:"))
		end = start
	} else {
		for ok := true; ok; ok = document[end+1] == ' ' {
			end += 1 + bytes.IndexByte(document[end+1:], '\n')
		}
	}
	return slices.Replace(document, start, end, []byte("\n"+key+": "+value)...)
}

// keptCopy returns a unit that shares no memory with the compiler's.
func keptCopy(u *unit.Unit) *unit.Unit {
	code, kept := new(machine.Function), new(unit.Unit)
	code.CopyFrom(u.Function)
	code.Symbols, code.Memory, code.Stack = slices.Clone(u.Symbols), slices.Clone(u.Memory), slices.Clone(u.Stack)
	kept.Reset(code, u.ISA, u.Facts)
	kept.Usage, kept.Usage.Callees = u.Usage, slices.Clone(u.Usage.Callees)
	return kept
}
