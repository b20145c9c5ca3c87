package gcn

import (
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
	first     Declaration
	count     int
	functions []byte
	globals   []dag.Symbol
	defined   map[string]bool // by name: true for a function, false for a global that is only used
}

// Declaration is what a [Module] needs to know of a function. It stays valid after the function's
// memory is reused.
type Declaration struct {
	name, convention string
	signature        string // from its parameters to its body
	hasFence         bool
	target           dag.Target
	retargeted       bool // it was selected for another processor than its module names
	carried          string
	globals          []dag.Symbol
	file             string
	line             int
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
	if d.signature = "() " + attributes(d.target); abi.IsLowered(f) {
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
		m.first, m.defined = d, map[string]bool{}
	}
	switch {
	case d.carried != m.first.carried || d.target.Triple != m.first.target.Triple:
		return &dag.Error{File: d.file, Line: d.line, Msg: "a MIR file holds one module for one target triple, and this function belongs to another; select it separately"}
	case d.carried != "":
		return nil
	case m.defined[d.name]:
		return &dag.Error{File: d.file, Line: d.line, Msg: "a MIR file cannot have two functions named @" + d.name}
	}
	m.defined[d.name] = true
	for _, global := range d.globals {
		if _, known := m.defined[global.Name]; !known {
			m.defined[global.Name], m.globals = false, append(m.globals, global)
		}
	}
	m.functions = fmt.Appendf(m.functions, "define %s void @%s%s {\n", cmp.Or(d.convention, "ccc"), d.name, d.signature)
	if d.hasFence {
		// A fence instruction has its scope as a number, which llc gives out as it meets the names.
		for _, scope := range abi.NumberedScopes[abi.FirstTargetScope:] {
			m.functions = fmt.Appendf(m.functions, "  fence syncscope(%q) acquire\n", scope)
		}
	}
	m.functions = append(m.functions, "  unreachable\n}\n"...)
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
	text := m.first.carried
	if text == "" {
		text = m.text()
	} else if m.first.retargeted {
		text = regexp.MustCompile(` "target-features"="[^"]*"`).ReplaceAllLiteralString(text, "")
		text = regexp.MustCompile(`"target-cpu"="[^"]*"`).ReplaceAllLiteralString(text, attributes(m.first.target))
	}
	const writeBytes = 64 << 10
	buf := append(make([]byte, 0, min(2*len(text), 2*writeBytes)), "--- |\n"...)
	for line := range strings.Lines(text) {
		if buf = append(append(buf, "  "...), line...); len(buf) >= writeBytes {
			if _, err := w.Write(buf); err != nil {
				return err
			}
			buf = buf[:0]
		}
	}
	_, err := w.Write(append(buf, "...\n"...))
	return err
}

func (m *Module) text() string {
	text := fmt.Appendf(nil, "target triple = %q\n", m.first.target.Triple)
	for _, global := range m.globals {
		switch {
		case m.defined[global.Name]:
		case global.Space == 0:
			text = fmt.Appendf(text, "declare hidden void @%s()\n", global.Name)
		default:
			text = fmt.Appendf(text, "@%s = external hidden addrspace(%d) global i8\n", global.Name, global.Space)
		}
	}
	return string(append(text, m.functions...))
}
