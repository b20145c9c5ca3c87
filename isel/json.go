package isel

import (
	"encoding/json"
	"strconv"

	"github.com/gcn-isel/gcn-isel/dag"
)

// MarshalJSON implements [json.Marshaler].
func (f *Function) MarshalJSON() ([]byte, error) { return f.AppendJSON(nil), nil }

// AppendJSON appends the function as one JSON object on one line. docs/command-line.md has its fields.
func (f *Function) AppendJSON(buf []byte) []byte {
	j := jsonWriter{buf: append(buf, '{')}
	j.string("name", f.source.Name)
	j.open("blocks", '[')
	var operands []Operand
	for b := range f.Blocks() {
		j.open("", '{')
		j.int("number", int64(b.Source().Number))
		j.open("successors", '[')
		for _, edge := range b.Source().Successors {
			j.int("", int64(f.source.Blocks[edge.To].Number))
		}
		j.close(']')
		j.open("instructions", '[')
		for in := range b.Instructions() {
			operands = in.appendOperands(operands[:0])
			j.instruction(in, operands)
		}
		j.close(']')
		j.close('}')
	}
	j.close(']')
	return append(j.buf, '}')
}

// jsonWriter writes JSON as it goes; building values for encoding/json to walk would take
// several times as long as everything else that the command does.
type jsonWriter struct{ buf []byte }

func (j *jsonWriter) instruction(in Instruction, operands []Operand) {
	j.open("", '{')
	j.string("opcode", in.Opcode().Name())
	j.open("operands", '[')
	for i := range operands {
		j.operand(&operands[i])
	}
	j.close(']')
	if flags := in.Flags(); flags != 0 {
		j.open("flags", '[')
		for bit, name := range flagNames {
			if flags&(dag.Flags(1)<<bit) != 0 {
				j.string("", name)
			}
		}
		j.close(']')
	}
	if m := in.Memory(); m != nil {
		j.string("memory", string(m.Append(nil, true)))
	}
	if id, ok := in.Node(); ok {
		j.string("node", in.f.source.NodeName(id))
	}
	if rule, ok := in.Rule(); ok {
		j.open("rule", '{')
		j.string("name", rule.Name)
		j.string("file", rule.File)
		j.int("line", int64(rule.Line))
		j.close('}')
	}
	j.close('}')
}

func (j *jsonWriter) operand(o *Operand) {
	j.open("", '{')
	j.string("kind", string(o.Kind))
	j.string("text", o.Text)
	for _, field := range [...][2]string{{"name", o.Name}, {"class", o.Class}, {"subregister", o.SubRegister}} {
		if field[1] != "" {
			j.string(field[0], field[1])
		}
	}
	switch o.Kind {
	case VirtualRegister, Immediate, BlockLabel, StackObject:
		j.int("value", o.Value)
	}
	if o.TiedTo >= 0 {
		j.int("tied_to", int64(o.TiedTo))
	}
	j.flag("result", o.IsResult)
	j.flag("implicit", o.Implicit)
	j.flag("early_clobber", o.EarlyClobber)
	j.flag("dead", o.Dead)
	j.close('}')
}

// key starts a member of an object, or with no name an element of an array.
func (j *jsonWriter) key(name string) {
	if last := j.buf[len(j.buf)-1]; last != '{' && last != '[' {
		j.buf = append(j.buf, ',')
	}
	if name != "" {
		j.buf = append(append(append(j.buf, '"'), name...), `":`...)
	}
}

func (j *jsonWriter) open(name string, bracket byte) {
	j.key(name)
	j.buf = append(j.buf, bracket)
}

func (j *jsonWriter) close(bracket byte) { j.buf = append(j.buf, bracket) }

func (j *jsonWriter) int(name string, n int64) {
	j.key(name)
	j.buf = strconv.AppendInt(j.buf, n, 10)
}

func (j *jsonWriter) flag(name string, set bool) {
	if set {
		j.key(name)
		j.buf = append(j.buf, "true"...)
	}
}

func (j *jsonWriter) string(name, text string) {
	j.key(name)
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted, _ := json.Marshal(text) // a string cannot fail
			j.buf = append(j.buf, quoted...)
			return
		}
	}
	j.buf = append(append(append(j.buf, '"'), text...), '"')
}
