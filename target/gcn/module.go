package gcn

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/abi"
)

// Module is the LLVM IR that opens a MIR file. If the functions came with a module, it is that.
// If not, it is made from their declarations. The zero Module is empty.
type Module struct {
	first Declaration
	count int

	// A file may have millions of functions, so each has only its name and the index of its form.
	functions   nameSet
	formIndices []uint32
	forms       []functionForm
	formIndex   map[functionForm]uint32
	globals     nameSet
	spaces      []dag.AddrSpace // of the globals
}

// functionForm is all of a function's IR but its name.
type functionForm struct {
	convention string
	signature  string // from its parameters to its body
	hasFence   bool
}

// Declaration is what a [Module] needs to know of a function. It stays valid after the function's
// memory is reused.
type Declaration struct {
	functionForm
	name       string
	target     dag.Target
	retargeted bool // it was selected for another processor than its module names
	carried    string
	globals    []dag.Symbol
	file       string
	line       int
}

// Declare returns the declaration of a function that this selector selected.
func (s *Selector) Declare(code *isel.Function) Declaration {
	f := code.Source()
	d := Declaration{target: s.chip.Target, carried: f.Module, file: f.File, line: f.Line}
	if d.carried != "" {
		d.retargeted = f.Target.CPU != d.target.CPU || f.Target.Features != d.target.Features
		return d
	}
	d.name, d.convention = strings.Clone(functionName(f)), strings.Clone(f.CallingConv)
	if d.signature = s.plainSignature; abi.IsLowered(f) {
		d.convention, d.signature = "protected "+d.convention, abi.Signature(f, attributes(d.target))
	}
	for id := range dag.NodeID(f.Len()) {
		n := f.Node(id)
		if d.hasFence = d.hasFence || n.Op == dag.AtomicFence; n.Op == dag.GlobalAddress || n.Op == dag.TargetGlobalAddress {
			symbol := f.Symbols[n.Bits()]
			d.globals = append(d.globals, dag.Symbol{Name: strings.Clone(symbol.Name), Space: symbol.Space})
		}
	}
	return d
}

// Add adds a function. One MIR file has one module, so all must have come with the same one, or
// all with none.
func (m *Module) Add(d Declaration) error {
	if m.count++; m.count == 1 {
		m.first, m.formIndex = d, map[functionForm]uint32{}
	}
	switch {
	case d.carried != m.first.carried || d.target.Triple != m.first.target.Triple:
		return &dag.Error{File: d.file, Line: d.line, Msg: "a MIR file holds one module for one target triple, and this function belongs to another; select it separately"}
	case d.carried != "":
		m.first.carried = d.carried // if it is another file's copy, that is compared only once
		return nil
	case len(m.functions.text)+len(m.globals.text) > maxNameBytes:
		return &dag.Error{File: d.file, Line: d.line, Msg: fmt.Sprintf("the names in one MIR file take more than the limit of %d bytes", maxNameBytes)}
	case !m.functions.add(d.name):
		return &dag.Error{File: d.file, Line: d.line, Msg: "a MIR file cannot have two functions named @" + d.name}
	}
	for _, global := range d.globals {
		if m.globals.add(global.Name) {
			m.spaces = append(m.spaces, global.Space)
		}
	}
	index, known := m.formIndex[d.functionForm]
	if !known {
		index = uint32(len(m.forms))
		m.formIndex[d.functionForm], m.forms = index, append(m.forms, d.functionForm)
	}
	m.formIndices = append(m.formIndices, index)
	return nil
}

// IsFinal reports whether adding more functions cannot change the module's text, so that it can
// be written before they are selected.
func (m *Module) IsFinal() bool { return m.first.carried != "" }

func attributes(target dag.Target) string {
	return fmt.Sprintf(`"target-cpu"=%q "target-features"=%q`, target.CPU, target.Features)
}

// WriteMIR writes the module's YAML document.
func (m *Module) WriteMIR(w io.Writer) error {
	if m.count == 0 {
		return nil
	}
	out := bufio.NewWriterSize(w, min(4<<10+len(m.first.carried)+m.count<<7, 64<<10)) // its Flush reports the first error of any write
	_, _ = out.WriteString("--- |\n")
	if m.first.carried != "" {
		m.writeCarried(out)
	} else {
		m.writeDeclarations(out)
	}
	_, _ = out.WriteString("...\n")
	return out.Flush()
}

func (m *Module) writeCarried(out *bufio.Writer) {
	var features, cpu *regexp.Regexp
	if m.first.retargeted {
		features, cpu = regexp.MustCompile(` "target-features"="[^"]*"`), regexp.MustCompile(`"target-cpu"="[^"]*"`)
	}
	buf := out.AvailableBuffer()
	for line := range strings.Lines(m.first.carried) {
		if cpu != nil && strings.Contains(line, `"target-`) {
			line = cpu.ReplaceAllLiteralString(features.ReplaceAllLiteralString(line, ""), attributes(m.first.target))
		}
		if len(buf)+len("  ")+len(line) > cap(buf) {
			_, _ = out.Write(buf)
			_ = out.Flush()
			buf = out.AvailableBuffer()
		}
		buf = append(append(buf, "  "...), line...)
	}
	_, _ = out.Write(buf)
}

func (m *Module) writeDeclarations(out *bufio.Writer) {
	_, _ = fmt.Fprintf(out, "  target triple = %q\n", m.first.target.Triple)
	for i, space := range m.spaces {
		switch name := m.globals.at(i); {
		case m.functions.has(string(name)):
		case space == 0:
			_, _ = fmt.Fprintf(out, "  declare hidden void @%s()\n", name)
		default:
			_, _ = fmt.Fprintf(out, "  @%s = external hidden addrspace(%d) global i8\n", name, space)
		}
	}
	for i, index := range m.formIndices {
		form := &m.forms[index]
		_, _ = fmt.Fprintf(out, "  define %s void @%s%s {\n", cmp.Or(form.convention, "ccc"), m.functions.at(i), form.signature)
		if form.hasFence {
			// A fence instruction has its scope as a number, which llc gives out as it meets the names.
			for _, scope := range abi.NumberedScopes[abi.FirstTargetScope:] {
				_, _ = fmt.Fprintf(out, "    fence syncscope(%q) acquire\n", scope)
			}
		}
		_, _ = out.WriteString("    unreachable\n  }\n")
	}
}
