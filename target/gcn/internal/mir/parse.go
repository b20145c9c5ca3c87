package mir

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
)

// Parse reads the functions of a MIR file. Text with no YAML around it is read as the body of one
// function. name is for messages; an error is a [*dag.Error].
func Parse(name string, text []byte) ([]*Function, error) {
	p := &parser{file: name}
	if len(text) > MaxFileSize {
		return nil, p.errorf("the file is larger than %d bytes", MaxFileSize)
	}
	source := strings.TrimPrefix(string(text), "\ufeff")
	p.lines = strings.Split(source, "\n")
	if !strings.HasPrefix(source, "name:") && !strings.Contains(source, "\nname:") && !strings.HasPrefix(source, "---") {
		p.startFunction("")
		p.section, p.bare = "body", true
	}
	for ; p.at < len(p.lines); p.at++ {
		if err := p.line(strings.TrimRight(p.lines[p.at], " \t\r")); err != nil {
			return nil, err
		}
	}
	if len(p.functions) == 0 || p.bare && len(p.function.Blocks) == 0 {
		p.at = 0
		return nil, p.errorf("no machine function")
	}
	return p.functions, nil
}

type parser struct {
	file      string
	lines     []string
	at        int // the index of the current line
	functions []*Function
	function  *Function // nil between documents and in the IR module
	section   string    // the top-level key whose value is being read
	bare      bool      // the text is a body alone
}

// errorf reports a fault at the first word of the current line.
func (p *parser) errorf(format string, args ...any) error {
	column := 1
	if p.at < len(p.lines) {
		line := p.lines[p.at]
		column += len(line) - len(strings.TrimLeft(line, " \t"))
	}
	return &dag.Error{File: p.file, Line: p.at + 1, Column: column, Msg: fmt.Sprintf(format, args...)}
}

func (p *parser) startFunction(name string) {
	p.function = &Function{
		Name: name, File: p.file, Line: p.at + 1,
		Classes: map[VirtualReg]string{}, Info: map[string]string{}, Arguments: map[string]Argument{},
		Results: map[Result]VirtualReg{},
	}
	p.functions = append(p.functions, p.function)
}

func (p *parser) line(line string) error {
	content := strings.TrimLeft(line, " \t")
	switch {
	case p.function != nil && strings.HasPrefix(content, "; result "):
		var result Result
		var register VirtualReg
		if _, err := fmt.Sscanf(content, "; result %s of bb.%d is %%%d", &result.Value, &result.Block, &register); err == nil {
			p.function.Results[result] = register
		}
		return nil
	case content == "" || content[0] == '#' || content[0] == ';':
		return nil
	case p.bare:
	case line == "..." || strings.HasPrefix(line, "---"):
		p.function, p.section = nil, ""
		return nil
	case len(content) == len(line) && content[0] != '-':
		return p.topLevelKey(line)
	case p.function == nil:
		return nil
	}
	if p.section == "body" {
		return p.bodyLine(content)
	}
	return p.field(content)
}

func (p *parser) topLevelKey(line string) error {
	key, value, found := strings.Cut(line, ":")
	switch {
	case !found:
		return p.errorf("expected a YAML key")
	case key == "name":
		p.startFunction(unquote(value))
	case p.function == nil:
		return p.errorf("%q comes before the function's name", key)
	}
	p.section = key
	return nil
}

// field reads one line of a YAML section, and the lines onto which its braces run.
func (p *parser) field(content string) error {
	before, inside, isMap := strings.Cut(content, "{")
	key, value, _ := strings.Cut(before, ":")
	if !isMap {
		if p.section == "machineFunctionInfo" {
			p.function.Info[key] = unquote(value)
		}
		return nil
	}
	parts := []string{inside}
	for start := p.at; !strings.Contains(parts[len(parts)-1], "}"); {
		if p.at++; p.at == len(p.lines) {
			p.at = start
			return p.errorf("this { is never closed")
		}
		parts = append(parts, p.lines[p.at])
	}
	inside = strings.Join(parts, " ")
	entry := flowMap{}
	for _, pair := range splitList(inside[:strings.LastIndexByte(inside, '}')]) {
		k, v, _ := strings.Cut(pair, ":")
		entry[k] = unquote(v)
	}
	if err := p.function.addEntry(p.section, key, entry); err != nil {
		return p.errorf("%v", err)
	}
	return nil
}

// flowMap is a YAML map written in braces.
type flowMap map[string]string

// numbers stores the named fields that are present.
func (m flowMap) numbers(into map[string]*int64) error {
	for key, to := range into {
		if m[key] == "" {
			continue
		}
		n, err := strconv.ParseInt(strings.TrimPrefix(m[key], "%"), 0, 64)
		if err != nil {
			return fmt.Errorf("%s is %q, which is not a number", key, m[key])
		}
		*to = n
	}
	return nil
}

func (f *Function) addEntry(section, key string, entry flowMap) error {
	var object StackObject
	var mask int64
	virtual := int64(NoVirtualReg)
	err := entry.numbers(map[string]*int64{
		"id": &object.ID, "size": &object.Size, "alignment": &object.Align, "offset": &object.Offset,
		"mask": &mask, "virtual-reg": &virtual,
	})
	register := strings.TrimPrefix(entry["reg"], "$")
	switch section {
	case "registers":
		f.Classes[VirtualReg(object.ID)] = entry["class"]
	case "liveins":
		f.LiveIns = append(f.LiveIns, LiveIn{register, VirtualReg(virtual)})
	case "stack", "fixedStack":
		object.Fixed = section == "fixedStack"
		f.Stack = append(f.Stack, object)
	case "machineFunctionInfo":
		if register != "" {
			f.Arguments[key] = Argument{register, uint32(mask)}
		}
	default:
		return nil
	}
	return err
}

func unquote(s string) string { return strings.Trim(s, " \t\r'\"") }

// indexOutside returns the first place where s has a byte of chars outside quotes and
// parentheses, or len(s).
func indexOutside(s, chars string) int {
	depth, quote := 0, byte(0)
	for i := range len(s) {
		switch c := s[i]; {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'' || c == '`':
			quote = c
		case c == '(':
			depth++
		case c == ')':
			depth--
		case depth == 0 && strings.IndexByte(chars, c) >= 0:
			return i
		}
	}
	return len(s)
}

// splitList cuts s at its commas and trims the items.
func splitList(s string) []string {
	var items []string
	for s = strings.TrimSpace(s); s != ""; {
		end := indexOutside(s, ",")
		items = append(items, strings.TrimSpace(s[:end]))
		s = s[min(end+1, len(s)):]
	}
	return items
}
