package tablegen

import (
	"fmt"
	"slices"
	"strconv"
)

func (Unset) String() string            { return "?" }
func (b Bit) String() string            { return truth(bool(b)).String() }
func (n Int) String() string            { return strconv.FormatInt(int64(n), 10) }
func (s String) String() string         { return `"` + string(s) + `"` }
func (c Code) String() string           { return "[{" + string(c) + "}]" }
func (r *Record) String() string        { return r.Name() }
func (v *variable) String() string      { return v.sym.name }
func (n *anonymousName) String() string { return n.text }
func (b *Bits) String() string          { return printed(b) }
func (l *List) String() string          { return printed(l) }
func (d *Dag) String() string           { return printed(d) }
func (b *bitRef) String() string        { return printed(b) }
func (o *operation) String() string     { return printed(o) }
func (c *choice) String() string        { return printed(c) }
func (i *instance) String() string      { return printed(i) }

func printed(v Value) string {
	p := printer{limit: MaxValueSize}
	p.value(v)
	return string(p.out)
}

// brief returns v as a message shows it.
func brief(v Value) string {
	p := printer{limit: quotedWidth}
	p.value(v)
	return abbreviate(string(p.out))
}

// describe returns v and its type as a message shows them.
func describe(v Value) string {
	if isUnset(v) {
		return "'?'"
	}
	return fmt.Sprintf("'%s' of type '%s'", brief(v), v.typeOf())
}

// printer spells values as llvm-tblgen does. It leaves out the values that
// would start past its limit.
type printer struct {
	out   []byte
	limit int
}

func (p *printer) text(pieces ...string) {
	for _, piece := range pieces {
		p.out = append(p.out, piece...)
	}
}

// separate writes the comma that goes before item i.
func (p *printer) separate(i int) {
	if i > 0 {
		p.text(", ")
	}
}

func (p *printer) sequence(open string, values []Value, end string) {
	p.text(open)
	for i, v := range values {
		p.separate(i)
		p.value(v)
	}
	p.text(end)
}

func (p *printer) value(v Value) {
	if len(p.out) > p.limit {
		return
	}
	switch v := v.(type) {
	case *Bits:
		highFirst := slices.Clone(v.Elems)
		slices.Reverse(highFirst)
		p.sequence("{ ", highFirst, " }")
	case *List:
		p.sequence("[", v.Elems, "]")
	case *Dag:
		p.dag(v)
	case *bitRef:
		p.value(v.of)
		p.text("{", strconv.Itoa(v.index), "}")
	case *operation:
		p.operation(v)
	case *choice:
		p.text("!cond(")
		for i := 0; i < len(v.arms); i += 2 {
			p.separate(i)
			p.infix(v.arms[i], ": ", v.arms[i+1])
		}
		p.text(")")
	case *instance:
		p.instance(v)
	default:
		p.text(v.String())
	}
}

func (p *printer) infix(x Value, between string, y Value) {
	p.value(x)
	p.text(between)
	p.value(y)
}

func (p *printer) dag(d *Dag) {
	named := func(v Value, name string) {
		p.value(v)
		if name != "" {
			p.text(":$", spelledName(name))
		}
	}
	p.text("(")
	named(d.Op, d.OpName)
	for i, arg := range d.Args {
		if i > 0 {
			p.text(",")
		}
		p.text(" ")
		if d.names == nil { // built outside this package
			named(arg, d.Names[i])
		} else {
			named(arg, d.names[i])
		}
	}
	p.text(")")
}

func (p *printer) instance(inst *instance) {
	p.text(inst.template.name, "<")
	for i, arg := range inst.args {
		p.separate(i)
		if i < inst.positional {
			p.text(strconv.Itoa(i), ": ")
		} else {
			p.text(`"`, inst.template.params[inst.slots[i]].sym.name, `": `)
		}
		p.value(arg)
	}
	p.text(">")
}

func (p *printer) operation(o *operation) {
	switch o.code {
	case opField:
		p.value(o.x)
		p.text(".", o.field)
		return
	case opElement, opSlice:
		p.infix(o.x, "[", o.y)
		p.text("]")
		return
	case opSpan:
		p.infix(o.x, "...", o.y)
		return
	}
	p.text(o.code.String())
	if o.subject != nil {
		p.text("<", o.subject.String(), ">")
	} else if o.code == opCast || o.code == opGetDagArg {
		p.text("<", o.typ.String(), ">")
	}
	operands := []Value{o.x, o.y, o.z}
	switch o.code {
	case opForeach, opFilter:
		operands = []Value{&variable{sym: o.locals[0]}, o.x, o.z}
	case opFoldl:
		operands = []Value{o.x, o.y, &variable{sym: o.locals[0]}, &variable{sym: o.locals[1]}, o.z}
	}
	p.sequence("(", slices.DeleteFunc(operands, func(v Value) bool { return v == nil }), ")")
}

// Listing returns a def with its classes and fields, which is its !repr.
func (r *Record) Listing() string {
	p := printer{limit: MaxStringLength}
	p.text(r.Name(), " {")
	if len(r.ancestry.all) > 0 {
		p.text("\t//")
		for _, class := range r.ancestry.all {
			p.text(" ", class.Name())
		}
	}
	p.text("\n")
	for _, loose := range []bool{true, false} {
		for i, field := range r.layout.fields {
			if field.loose != loose {
				continue
			}
			typeName := field.typ.String()
			if isCode(r.value(i)) {
				typeName = "code"
			}
			if loose {
				typeName = "field " + typeName
			}
			p.text("  ", typeName, " ", field.name, " = ")
			p.value(r.value(i))
			p.text(";\n")
		}
	}
	p.text("}\n")
	return string(p.out)
}

// plainText returns a string's contents, or any other value in TableGen syntax.
func plainText(v Value) string {
	if text, ok := textOf(v); ok {
		return text
	}
	return v.String()
}
