package isel

import (
	"encoding/json"
	"math/bits"
	"slices"
	"strconv"

	"github.com/gcn-isel/gcn-isel/internal/table"
)

// MarshalJSON implements [json.Marshaler].
func (f *Function) MarshalJSON() ([]byte, error) { return f.AppendJSON(nil), nil }

// AppendJSON appends the function as one JSON object on one line. docs/command-line.md has its fields.
//
// It writes as it goes; building values for encoding/json to walk would take many times as long as
// everything else that the command does.
func (f *Function) AppendJSON(buf []byte) []byte {
	buf = append(appendJSONString(append(buf, `{"name":`...), f.source.Name), `,"blocks":[`...)
	for b := range f.Blocks() {
		buf = append(appendNumber(append(buf, `{"number":`...), b.Source().Number), `,"successors":[`...)
		for _, edge := range b.Source().Successors {
			buf = append(appendNumber(buf, f.source.Blocks[edge.To].Number), ',')
		}
		buf = append(endJSONArray(buf), `,"instructions":[`...)
		for in := range b.Instructions() {
			buf = append(in.appendJSON(withRoom(buf)), ',')
		}
		buf = append(endJSONArray(buf), "},"...)
	}
	return append(endJSONArray(buf), '}')
}

// opcodeJSON is the JSON that all instructions with one opcode share.
type opcodeJSON struct {
	opening  string // up to the first operand
	declared []declaredJSON
}

// declaredJSON holds the members that an operand has by its position, each after a comma.
type declaredJSON struct{ name, tiedTo string }

func newOpcodeJSON(op Opcode) *opcodeJSON {
	shared := &opcodeJSON{opening: string(appendJSONString([]byte(`{"opcode":`), op.Name())) + `,"operands":[`}
	for declared := range op.explicitOperands() {
		var members declaredJSON
		if declared.Name != "" {
			members.name = string(appendJSONString([]byte(`,"name":`), declared.Name))
		}
		if declared.TiedTo != 0 {
			members.tiedTo = `,"tied_to":` + strconv.Itoa(int(declared.TiedTo)-1)
		}
		shared.declared = append(shared.declared, members)
	}
	return shared
}

func (i Instruction) appendJSON(buf []byte) []byte {
	f, in := i.f, i.in
	text := f.s.opcodeTexts()[in.opcode].get(func() *opcodeText { return f.newOpcodeText(in.opcode) })
	shared := text.json.get(func() *opcodeJSON { return newOpcodeJSON(i.Opcode()) })
	buf = append(buf, shared.opening...)
	position := 0
	for o, dead := range i.allOperands {
		var declared declaredJSON
		if position < len(shared.declared) {
			declared = shared.declared[position]
		}
		buf = f.appendOperandJSON(buf, o, declared)
		if position++; dead {
			buf = append(buf, `,"dead":true`...)
		}
		buf = append(buf, "},"...)
	}
	buf = endJSONArray(buf)
	if flags := uint32(i.Flags()); flags != 0 {
		for buf = append(buf, `,"flags":[`...); flags != 0; flags &= flags - 1 {
			buf = append(append(append(buf, '"'), flagNames[bits.TrailingZeros32(flags)]...), `",`...)
		}
		buf = endJSONArray(buf)
	}
	if m := i.Memory(); m != nil {
		buf = append(buf, `,"memory":"`...)
		buf = endJSONString(m.Append(buf, true), len(buf))
	}
	if id, ok := i.Node(); ok {
		buf = append(buf, `,"node":"`...)
		buf = endJSONString(f.source.AppendNodeName(buf, id), len(buf))
	}
	if in.rule != 0 {
		id := table.RuleID(in.rule - 1)
		buf = append(buf, *f.s.printed.rules.all(len(f.s.table.Rules))[id].get(func() *string { return ruleJSON(f.s.rule(id)) })...)
	}
	return append(buf, '}')
}

func ruleJSON(rule Rule) *string {
	buf := appendJSONString([]byte(`,"rule":{"name":`), rule.Name)
	buf = appendJSONString(append(buf, `,"file":`...), rule.File)
	return new(string(buf) + `,"line":` + strconv.Itoa(rule.Line) + "}")
}

// operandOpenings holds, for each operandKind, an operand's JSON up to its text.
var operandOpenings = func() (openings [len(operandKinds)]string) {
	for i, kind := range operandKinds {
		openings[i] = `{"kind":"` + string(kind) + `","text":"`
	}
	return openings
}()

// appendOperandJSON appends the fields of an [Operand] but Dead, and leaves the object open.
func (f *Function) appendOperandJSON(buf []byte, o operand, declared declaredJSON) []byte {
	buf = append(buf, operandOpenings[o.kind]...)
	start := len(buf)
	buf = f.appendOperand(buf, o)
	value, hasValue := f.valueOf(o)
	if hasValue {
		buf = append(buf, '"') // the text has no name from the input
	} else {
		buf = endJSONString(buf, start)
	}
	buf = append(buf, declared.name...)
	if o.kind == virtualOperand {
		buf = appendJSONString(append(buf, `,"class":`...), f.className(reg(o.value)))
	}
	if o.size != 0 {
		buf = appendJSONString(append(buf, `,"subregister":`...), f.subRegisterName(o))
	}
	if hasValue {
		buf = appendSigned(append(buf, `,"value":`...), value)
	}
	if declared.tiedTo != "" {
		buf = append(buf, declared.tiedTo...)
	}
	if o.role != input {
		buf = append(buf, roleJSON[o.role]...)
	}
	return buf
}

var roleJSON = [...]string{
	result: `,"result":true`, clobberingResult: `,"result":true,"early_clobber":true`,
	implicitInput: `,"implicit":true`, implicitResult: `,"result":true,"implicit":true`,
}

// endJSONArray closes an array whose every element is followed by a comma.
func endJSONArray(buf []byte) []byte {
	if buf[len(buf)-1] == ',' {
		buf = buf[:len(buf)-1]
	}
	return append(buf, ']')
}

func appendJSONString(buf []byte, text string) []byte {
	return endJSONString(append(append(buf, '"'), text...), len(buf)+1)
}

// endJSONString escapes and closes the string whose raw text is buf[start:].
func endJSONString(buf []byte, start int) []byte {
	if slices.ContainsFunc(buf[start:], func(c byte) bool { return c < ' ' || c > '~' || c == '"' || c == '\\' }) {
		quoted, _ := json.Marshal(string(buf[start:])) // a string cannot fail
		return append(buf[:start-1], quoted...)
	}
	return append(buf, '"')
}
