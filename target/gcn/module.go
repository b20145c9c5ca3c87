package gcn

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/backstage"
	"github.com/gcn-isel/gcn-isel/internal/irtext"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/irmodule"
)

// Module is the LLVM IR that opens a MIR file. If the functions came with a module, it is that.
// If not, it is made from their declarations. The zero Module is empty.
type Module struct {
	first   Declaration
	defined map[string]int // the place of each function among those that were added
	made    madeModule
}

// Declaration is what a [Module] needs to know of a function. It stays valid after the function's
// memory is reused.
type Declaration struct {
	name string // plain
	chip *chip.Chip
	file string
	line int
	err  error // why the function cannot be written as MIR

	carried carriedModule // if it came with one
	stub    stub          // if not
}

// Declare returns the declaration of a function that this selector selected. If the function cannot
// be written as MIR, [Module.Add] says why.
func (s *Selector) Declare(code *isel.Function) Declaration {
	if err := s.checkSelected(code); err != nil {
		return Declaration{err: err}
	}
	f := code.Source()
	d := Declaration{name: strings.Clone(plainName(f)), chip: s.chip, file: f.File, line: f.Line}
	var err error
	if f.Module != "" {
		d.carried, err = s.declareCarried(f, d.name)
	} else {
		d.stub, err = s.declareStub(f)
	}
	d.err = f.CheckExact()
	if err = cmp.Or(checkName(d.name), err); err != nil {
		d.err = d.errorf("%v", err)
	}
	return d
}

// checkSelected reports code that is not the whole work of a selector for this processor.
func (s *Selector) checkSelected(code *isel.Function) error {
	if code == nil || len(backstage.MachineOf(code).Blocks) == 0 {
		return errors.New("a function has no code: it was never selected, or its selection failed")
	}
	if target := backstage.MachineOf(code).Set.Processor; target != s.chip.Target {
		return fmt.Errorf("@%s was selected for %s, and this selector is for %s",
			plainName(code.Source()), describeTarget(target), describeTarget(s.chip.Target))
	}
	return nil
}

func describeTarget(target dag.Target) string {
	text := strings.TrimSpace(target.CPU + " " + target.Features)
	if target.Triple != "" && target.Triple != chip.DefaultTriple {
		text = target.Triple + " " + text
	}
	return text
}

// plainName returns a function's name without LLVM's quoting.
func plainName(f *dag.Function) string { return cmp.Or(irmodule.PlainName(f.Name), "f") }

func checkName(name string) error {
	switch {
	case !utf8.ValidString(name) || strings.ContainsRune(name, 0):
		return fmt.Errorf("the name %q cannot be written in MIR, which takes UTF-8 with no zero byte", name)
	case strings.HasPrefix(name, "llvm."):
		return fmt.Errorf("the name %s is kept for LLVM's intrinsics", name)
	}
	return nil
}

func (d *Declaration) errorf(format string, args ...any) error {
	return &dag.Error{File: d.file, Line: d.line, Msg: fmt.Sprintf(format, args...)}
}

// Add adds a function. One MIR file has one module, so all must have come with the same one, or
// all with none.
func (m *Module) Add(d Declaration) error {
	if d.err != nil {
		return d.err
	}
	if m.defined == nil {
		m.first, m.defined = d, map[string]int{}
	}
	_, repeated := m.defined[d.name]
	switch first := &m.first; {
	case d.carried.text != first.carried.text || d.chip.Triple != first.chip.Triple:
		return d.errorf("a MIR file holds one module for one target triple, and this function belongs to another; " +
			"select it separately")
	case repeated:
		return d.errorf("a MIR file cannot have two functions named @%s", d.name)
	case !first.carried.serves(d.carried, first.chip.Target == d.chip.Target):
		return d.errorf("the module is being written for %s, and this function is for %s; select it separately",
			describeTarget(first.chip.Target), describeTarget(d.chip.Target))
	}
	m.defined[d.name] = len(m.defined)
	if m.IsFinal() {
		m.first.carried.text = d.carried.text // if it is another file's copy, that is compared only once
	} else if err := m.made.add(d.name, d.stub); err != nil {
		return d.errorf("%v", err)
	}
	return nil
}

// IsFinal reports whether adding more functions cannot change the module's text, so that it can
// be written before they are selected.
func (m *Module) IsFinal() bool { return m.first.carried.text != "" }

// WriteMIR writes the module's YAML document.
func (m *Module) WriteMIR(w io.Writer) error {
	if len(m.defined) == 0 {
		return nil
	}
	out := &irWriter{out: w, text: append(make([]byte, 0, 2*flushBytes), "--- |\n"...)}
	if m.IsFinal() {
		m.first.carried.write(out, m.first.chip)
	} else {
		m.made.write(out, m.first.chip, m.defined)
	}
	if out.midLine {
		out.write("\n")
	}
	out.text = append(out.text, "...\n"...)
	out.flush()
	return out.err
}

// irWriter indents IR to make it a YAML block. A module has many short lines, for which a bufio.Writer
// would double the cost.
type irWriter struct {
	out     io.Writer
	err     error  // the first of any write
	text    []byte // what is yet to be written
	midLine bool
}

const flushBytes = 16 << 10

func (w *irWriter) write(text string) {
	buf, midLine := w.text, w.midLine
	for text != "" {
		if !midLine {
			buf = append(buf, ' ', ' ')
		}
		end := strings.IndexByte(text, '\n') + 1
		if midLine = end == 0; midLine {
			end = len(text)
		}
		if buf, text = append(buf, text[:end]...), text[end:]; len(buf) >= flushBytes {
			w.text = buf
			w.flush()
			buf = w.text
		}
	}
	w.text, w.midLine = buf, midLine
}

func (w *irWriter) flush() {
	if w.err == nil {
		_, w.err = w.out.Write(w.text)
	}
	w.text = w.text[:0]
}

func (w *irWriter) printf(format string, args ...any) { w.write(fmt.Sprintf(format, args...)) }

// writeScopes writes a function, for which llc makes no code, that names scopes in order. A fence
// instruction has its scope as a number, and llc gives the numbers out as it meets the names.
func (w *irWriter) writeScopes(names []string) {
	w.write("define available_externally void @gcn-isel.scopes() {\n")
	for _, name := range names {
		w.printf("  fence syncscope(\"%s\") acquire\n", irtext.Escape(name))
	}
	w.write("  unreachable\n}\n")
}

// attributes returns the function attributes that tell llc the processor.
func attributes(c *chip.Chip) string {
	return fmt.Sprintf(`"target-cpu"="%s" "target-features"="%s"`, c.CPU, irtext.Escape(c.LLVMFeatures()))
}

// checkFences reports a fence whose scope has no name among those that the function's module numbers.
func checkFences(f *dag.Function, scopes []string) (hasFence bool, err error) {
	const scopeOperand = 2
	nodes := f.Nodes()
	for i := range nodes {
		n := &nodes[i]
		if n.Op != dag.AtomicFence {
			continue
		}
		scope := f.Node(f.Operands(n)[scopeOperand].Node()).Bits()
		switch hasFence = true; {
		case scope >= 0 && scope < int64(len(scopes)):
		case f.Module != "":
			return true, fmt.Errorf("a fence has the scope %d, which the module does not name: "+
				"after 0 and 1, scopes are numbered as a syncscope in the module first names them", scope)
		default:
			return true, fmt.Errorf("a fence has the scope %d; with no module, the scopes are 0 to %d: %s",
				scope, len(scopes)-1, "singlethread, system, "+strings.Join(scopes[firstNamedScope:], ", "))
		}
	}
	return hasFence, nil
}
