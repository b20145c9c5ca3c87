package mir

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/spelling"
)

// Reader reads MIR for one processor. It keeps its memory for the next text, so it is not safe for
// concurrent use, and its functions last until then.
type Reader struct {
	set   *machine.Set
	names *spelling.Names
	// These hold the valid names that have been met.
	physicals map[string]machine.Operand
	parts     map[string]machine.Part

	lines     []string
	functions []*Function
	spare     *Function // the first of the text before
	registers registerIndex
	operands  []machine.Unpacked
}

// NewReader returns a reader whose functions have the instructions and classes of a table.
func NewReader(t *table.Table, c *chip.Chip) *Reader {
	holds := t.Resolve(func(condition *table.Condition) bool { return c.Has(condition.Feature) })
	return ReaderFor(machine.NewSet(t, c.Target, holds, spelling.For(c)))
}

// ReaderFor returns a reader whose functions have the given set, which must be AMDGPU's.
func ReaderFor(set *machine.Set) *Reader {
	r := new(Reader)
	r.Use(set)
	return r
}

// Use gives the functions of later texts another set. It makes the zero Reader ready.
func (r *Reader) Use(set *machine.Set) {
	if r.set != set {
		r.set, r.names = set, set.Names.(*spelling.Names)
		r.physicals, r.parts = map[string]machine.Operand{}, map[string]machine.Part{}
	}
}

// Parse reads the functions of a MIR file. Text with no YAML around it is read as the body of one
// function. name is for messages; an error is a [*dag.Error].
func (r *Reader) Parse(name string, text []byte) ([]*Function, error) {
	p := &parser{Reader: r, file: name}
	if len(r.functions) > 0 {
		r.spare = r.functions[0]
	}
	r.lines, r.functions = r.lines[:0], nil
	if len(text) > MaxFileSize {
		return nil, p.errorAt(0, "the file is larger than %d bytes", MaxFileSize)
	}
	source := strings.ReplaceAll(strings.TrimPrefix(string(text), "\ufeff"), "\u00a0", " ") // as a web page gives it
	if !strings.Contains(source, "\n") && strings.Contains(source, "\r") {
		return nil, p.errorAt(0, "the lines end in CR alone; convert them to LF or CRLF")
	}
	p.lines = slices.AppendSeq(p.lines, strings.SplitSeq(source, "\n"))
	read := p.readBareBody
	if strings.HasPrefix(source, "---") || strings.HasPrefix(source, "name:") || strings.Contains(source, "\nname:") {
		read = p.readDocuments
	}
	if err := read(); err != nil {
		return nil, err
	}
	if len(p.functions) == 0 {
		return nil, p.errorAt(0, "no machine function")
	}
	return p.functions, nil
}

type parser struct {
	*Reader
	file string
}

// lineRange is the lines with the indices from first up to end.
type lineRange struct{ first, end int }

// errorAt reports a fault at the first word of the line with an index.
func (p *parser) errorAt(index int, format string, args ...any) error {
	column := 1
	if index < len(p.lines) {
		column += len(p.lines[index]) - len(strings.TrimLeft(p.lines[index], " \t"))
	}
	return &dag.Error{File: p.file, Line: index + 1, Column: column, Msg: fmt.Sprintf(format, args...)}
}

func (p *parser) newFunction() *bodyReader {
	f := cmp.Or(p.spare, new(Function))
	p.spare = nil
	*f = Function{Function: f.Function, File: p.file, Lines: f.Lines[:0], Comments: f.Comments[:0]}
	f.Reset(p.set)
	p.registers.reset()
	return &bodyReader{parser: p, f: f, foreign: map[string]machine.Opcode{}}
}

func (p *parser) readBareBody() error {
	b := p.newFunction()
	err := b.readBody(lineRange{0, len(p.lines)})
	if len(b.f.Blocks) > 0 {
		p.functions = append(p.functions, b.f)
	}
	return err
}

func (p *parser) readDocuments() error {
	first := 0
	for at := 0; at <= len(p.lines); at++ {
		if at < len(p.lines) && !isSeparator(p.lines[at]) {
			continue
		}
		isModule := first > 0 && strings.HasPrefix(p.lines[first-1], "--- |")
		hasText := func(line string) bool { return line != "" }
		if !isModule && slices.ContainsFunc(p.lines[first:at], hasText) {
			if err := p.readDocument(lineRange{first, at}); err != nil {
				return err
			}
		}
		first = at + 1
	}
	return nil
}

func isSeparator(line string) bool {
	return strings.HasPrefix(line, "---") || strings.TrimRight(line, " \t\r") == "..."
}

// startsField reports whether a line begins a top-level entry of a document.
func startsField(line string) bool {
	return line != "" && !strings.ContainsRune(" \t\r#;-", rune(line[0]))
}

// findField returns the lines of one of a document's fields, the first of which has the key.
func (p *parser) findField(document lineRange, key string) lineRange {
	field := document
	for field.first < document.end && !strings.HasPrefix(p.lines[field.first], key) {
		field.first++
	}
	for at := field.first + 1; at < document.end; at++ {
		if startsField(p.lines[at]) {
			field.end = at
			break
		}
	}
	return field
}

func (p *parser) readDocument(document lineRange) error {
	body := p.findField(document, "body:")
	h, err := p.readHeader(document, body)
	switch {
	case err != nil:
		return err
	case h.Name == nil && body.first == body.end:
		return nil // it has only comments
	case h.Name == nil:
		return p.errorAt(document.first, "the function has no name")
	}
	b := p.newFunction()
	if err := b.applyHeader(h); err != nil {
		return p.errorAt(document.first, "%v", err)
	}
	if err := b.readBody(lineRange{body.first + 1, body.end}); err != nil {
		return err
	}
	if len(b.f.Regs) == 1 && (h.NoVRegs == nil || *h.NoVRegs) {
		b.f.finishAllocated()
	}
	p.functions = append(p.functions, b.f)
	return nil
}
