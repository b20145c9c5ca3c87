package isel

import (
	"encoding/json"

	"github.com/gcn-isel/gcn-isel/internal/backstage"
	"github.com/gcn-isel/gcn-isel/internal/machine"
)

// MarshalJSON implements [json.Marshaler].
func (f *Function) MarshalJSON() ([]byte, error) { return f.AppendJSON(nil), nil }

// AppendJSON appends the function as one JSON object on one line. docs/command-line.md has its fields.
//
// It writes as it goes; building values for encoding/json to walk would take many times as long as
// everything else that the command does.
func (f *Function) AppendJSON(buf []byte) []byte {
	var operands []machine.Unpacked
	buf = appendJSONString(append(buf, `{"name":`...), f.code().Name)
	buf = append(buf, `,"blocks":[`...)
	for b := range f.Blocks() {
		buf = machine.AppendNumber(append(buf, `{"number":`...), b.Source().Number)
		buf = append(buf, `,"successors":[`...)
		for _, edge := range b.Source().Successors {
			buf = append(machine.AppendNumber(buf, f.Source().Blocks[edge.To].Number), ',')
		}
		buf = append(endJSONArray(buf), `,"instructions":[`...)
		for in := range b.Instructions() {
			operands = f.code().Unpack(operands[:0], in.in)
			buf = append(in.appendJSON(machine.WithRoom(buf), operands), ',')
		}
		buf = append(endJSONArray(buf), "},"...)
	}
	return append(endJSONArray(buf), '}')
}

func (i Instruction) appendJSON(buf []byte, operands []machine.Unpacked) []byte {
	buf = appendJSONString(append(buf, `{"opcode":`...), i.Opcode().Name())
	buf = append(buf, `,"operands":[`...)
	for _, o := range operands {
		buf = append(i.f.appendOperandJSON(buf, o), ',')
	}
	buf = endJSONArray(buf)
	if flags := i.Flags(); flags != 0 {
		for buf = append(buf, `,"flags":[`...); flags != 0; flags &= flags - 1 {
			buf = append(appendJSONString(buf, machine.FlagName(flags)), ',')
		}
		buf = endJSONArray(buf)
	}
	if m := i.Memory(); m != nil {
		buf = append(buf, `,"memory":"`...)
		buf = endJSONString(m.Append(buf, backstage.MachineOf(i.f).Set.Names.MemFlagWords(), true), len(buf))
	}
	if id, ok := i.Node(); ok {
		buf = append(buf, `,"node":"`...)
		buf = endJSONString(i.f.Source().AppendNodeName(buf, id), len(buf))
	}
	if rule, ok := i.Rule(); ok {
		buf = appendJSONString(append(buf, `,"rule":{"name":`...), rule.Name)
		buf = appendJSONString(append(buf, `,"file":`...), rule.File)
		buf = machine.AppendNumber(append(buf, `,"line":`...), uint32(rule.Line))
		buf = append(buf, '}')
	}
	return append(buf, '}')
}

// appendOperandJSON appends the fields of an [Operand], less those that are empty.
func (f *Function) appendOperandJSON(buf []byte, o machine.Unpacked) []byte {
	buf = append(append(buf, `{"kind":"`...), operandKinds[o.Kind]...)
	buf = append(buf, `","text":"`...)
	buf = endJSONString(f.code().AppendOperand(buf, o.Operand), len(buf))
	if o.Declared != nil {
		buf = appendJSONString(append(buf, `,"name":`...), o.Declared.Name)
	}
	if class := f.className(o.Operand); class != "" {
		buf = appendJSONString(append(buf, `,"class":`...), class)
	}
	if part := f.subRegisterName(o.Operand); part != "" {
		buf = appendJSONString(append(buf, `,"subregister":`...), part)
	}
	if value, ok := f.valueOf(o.Operand); ok {
		buf = machine.AppendSigned(append(buf, `,"value":`...), value)
	}
	if o.Declared != nil && o.Declared.TiedTo != 0 {
		buf = machine.AppendNumber(append(buf, `,"tied_to":`...), uint32(o.Declared.TiedTo-1))
	}
	buf = appendIf(buf, o.IsResult(), `,"result":true`)
	buf = appendIf(buf, o.Role&machine.EarlyClobber != 0, `,"early_clobber":true`)
	buf = appendIf(buf, o.Role&machine.Implicit != 0, `,"implicit":true`)
	buf = appendIf(buf, o.Dead, `,"dead":true`)
	return append(buf, '}')
}

func appendIf(buf []byte, condition bool, text string) []byte {
	if condition {
		return append(buf, text...)
	}
	return buf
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
	for _, c := range buf[start:] {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted, _ := json.Marshal(string(buf[start:])) // a string cannot fail
			return append(buf[:start-1], quoted...)
		}
	}
	return append(buf, '"')
}
