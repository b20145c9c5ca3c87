// Package casefile reads, runs and updates files of table-driven pattern tests. The test command
// and package gcntest both use it, and docs/workbench.md describes the format. It is not part of the
// stable API.
package casefile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/hostfile"
	"github.com/gcn-isel/gcn-isel/internal/lazy"
	"github.com/gcn-isel/gcn-isel/target/gcn"
)

// maxBytes is the size of the largest test file.
const maxBytes = 16 << 20

// File is a test file.
type File struct {
	Path  string
	Cases []*Case

	ruleFiles []string // as written, so relative to the file
	targets   []Target // of the cases that name none
	archive   *txtar.Archive
	usesCRLF  bool
}

// Case is a DAG and what it should become on each of its targets.
type Case struct {
	Name string
	Line int

	input        *section
	rules        *section // nil if no rules section comes before the case
	targets      []Target
	expectations []expectation
	updated      []expectation // nil if the expectations stay as they are
}

// section is one part of the archive, and the line of its heading.
type section struct {
	txtar.File
	line int
}

// expectation is the instructions, or a part of the error message, that some targets give.
type expectation struct {
	isError bool
	targets []Target // empty for all that no other expectation names
	text    string
	line    int
}

// Target is a processor and changes to its features: "gfx1100,+wavefrontsize64".
// The empty Target stands for the one that the DAG names.
type Target string

func (t Target) split() (cpu, features string) {
	cpu, features, _ = strings.Cut(string(t), ",")
	return cpu, features
}

// Read reads a test file.
func Read(path string) (*File, error) {
	file, err := os.Open(path)
	var text []byte
	if err == nil {
		defer file.Close()
		decoded := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
		text, err = io.ReadAll(io.LimitReader(decoded, maxBytes+1))
	}
	if err != nil {
		return nil, hostfile.Error(path, "", err)
	}
	if len(text) > maxBytes {
		return nil, &dag.Error{File: path, Msg: fmt.Sprintf("a test file may have at most %d bytes", maxBytes)}
	}
	return parse(path, text)
}

// heading matches a section's heading even where an editor has left blanks around it.
var heading = lazy.Regexp(`(?m)^[ \t]*--[ \t]+(.*?)[ \t]+--[ \t]*$`)

func parse(path string, text []byte) (*File, error) {
	f := &File{Path: path, usesCRLF: bytes.Contains(text, []byte("\r\n"))}
	if bytes.Contains(text, []byte("\r")) && !bytes.Contains(text, []byte("\n")) {
		return nil, f.errorAt(1, errors.New("the lines end in CR alone; convert them to LF or CRLF"))
	}
	withPlainEnds := bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	f.archive = txtar.Parse(heading().ReplaceAll(withPlainEnds, []byte("-- $1 --")))
	line := 1
	for text := range strings.Lines(string(f.archive.Comment)) {
		if err := f.parseSetting(strings.TrimSpace(text)); err != nil {
			return nil, f.errorAt(line, err)
		}
		line++
	}
	var rules *section
	var current *Case
	names := map[string]bool{}
	for _, part := range f.archive.Files {
		s := &section{part, line}
		line += 1 + bytes.Count(part.Data, []byte("\n"))
		var err error
		switch kind, words := s.heading(); {
		case kind == "rules" && len(words) == 0:
			rules, current = s, nil
		case kind == "case" && len(words) > 0 && names[words[0]]:
			err = fmt.Errorf("an earlier case is also named %s", words[0])
		case kind == "case" && len(words) > 0:
			current = &Case{Name: words[0], Line: s.line, input: s, rules: rules}
			current.targets, err = f.targetsOf(words[1:])
			f.Cases, names[current.Name] = append(f.Cases, current), true
		case kind != "want" && kind != "error":
			err = fmt.Errorf("a section is 'case NAME', 'want', 'error' or 'rules', not '%s'", s.Name)
		case current == nil:
			err = fmt.Errorf("'%s' must follow a case", kind)
		default:
			err = current.addExpectation(s)
		}
		if err != nil {
			return nil, f.errorAt(s.line, err)
		}
	}
	if len(f.Cases) == 0 {
		return nil, f.errorAt(1, errors.New(
			"the file has no case; one starts with a line such as '-- case add gfx900 --'"))
	}
	return f, nil
}

func (s *section) heading() (kind string, words []string) {
	words = strings.Fields(s.Name)
	if len(words) == 0 {
		return "", nil
	}
	return words[0], words[1:]
}

func (f *File) errorAt(line int, err error) error {
	return &dag.Error{File: f.Path, Line: line, Column: 1, Msg: err.Error()}
}

// parseSetting reads one line before the first section.
func (f *File) parseSetting(line string) (err error) {
	switch key, value, _ := strings.Cut(line, ":"); {
	case line == "" || line[0] == '#':
	case key == "targets":
		f.targets, err = parseTargets(f.targets, strings.Fields(value))
	case key == "rules":
		f.ruleFiles = append(f.ruleFiles, strings.TrimSpace(value))
	default:
		err = errors.New(
			"a line before the first section is 'targets: ...', 'rules: FILE' or a comment that starts with #")
	}
	return err
}

func (f *File) targetsOf(words []string) ([]Target, error) {
	switch {
	case len(words) > 0:
		return parseTargets(nil, words)
	case len(f.targets) > 0:
		return f.targets, nil
	}
	return []Target{""}, nil
}

// maxTargets bounds the targets of a case, far above the number of distinct useful ones.
const maxTargets = 256

// allProcessors is what "all" stands for. Stored files depend on it, so it does not grow with the
// processors that are supported.
var allProcessors = strings.Fields("gfx700 gfx803 gfx900 gfx908 gfx90a gfx942 gfx1030 gfx1100 gfx1200")

func parseTargets(targets []Target, words []string) ([]Target, error) {
	for _, word := range words {
		cpu, features := Target(word).split()
		if err := gcn.CheckFeatures(features); err != nil {
			return nil, err
		}
		cpus := []string{cpu}
		if cpu == "all" {
			cpus = allProcessors
		} else if err := gcn.CheckProcessor(cpu); err != nil {
			return nil, err
		}
		for _, name := range cpus {
			target := Target(name + strings.TrimPrefix(word, cpu))
			if slices.Contains(targets, target) {
				return nil, fmt.Errorf("%s is listed twice", target)
			}
			if targets = append(targets, target); len(targets) > maxTargets {
				return nil, fmt.Errorf("more than %d targets", maxTargets)
			}
		}
	}
	return targets, nil
}

func (c *Case) addExpectation(s *section) error {
	kind, words := s.heading()
	targets, err := parseTargets(nil, words)
	if err != nil {
		return err
	}
	for _, target := range targets {
		if !slices.Contains(c.targets, target) {
			return fmt.Errorf("%s is not a target of the case %s", target, c.Name)
		}
	}
	for _, e := range c.expectations {
		isTaken := func(t Target) bool { return slices.Contains(e.targets, t) }
		if len(e.targets)+len(targets) == 0 || slices.ContainsFunc(targets, isTaken) {
			return fmt.Errorf("the section at line %d is for the same target", e.line)
		}
	}
	c.expectations = append(c.expectations, expectation{kind == "error", targets, tidy(string(s.Data)), s.line})
	return nil
}

// tidy drops blank lines, and makes each run of blanks within a line one space.
func tidy(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 {
			out.WriteString(strings.Join(words, " ") + "\n")
		}
	}
	return out.String()
}

func (c *Case) expectationFor(target Target) (found *expectation) {
	for i, e := range c.expectations {
		if slices.Contains(e.targets, target) || len(e.targets) == 0 && found == nil {
			found = &c.expectations[i]
		}
	}
	return found
}

// Updated returns the file's text with the expectations that a run with Options.Update found.
// ok is false if the run changed none.
func (f *File) Updated() (text []byte, ok bool) {
	archive := &txtar.Archive{Comment: f.archive.Comment}
	cases, replacing := f.Cases, false
	for _, part := range f.archive.Files {
		kind, _ := (&section{File: part}).heading()
		if replacing = replacing && (kind == "want" || kind == "error"); !replacing {
			archive.Files = append(archive.Files, part)
		}
		if kind == "case" {
			if replacing = cases[0].updated != nil; replacing {
				archive.Files, ok = append(archive.Files, cases[0].updatedSections(len(cases) == 1)...), true
			}
			cases = cases[1:]
		}
	}
	if text = txtar.Format(archive); f.usesCRLF {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	return text, ok
}

func (c *Case) updatedSections(isLast bool) (sections []txtar.File) {
	for i, e := range c.updated {
		name := "want"
		if e.isError {
			name = "error"
		}
		if len(c.updated) > 1 {
			name += " " + joinTargets(e.targets)
		}
		if i == len(c.updated)-1 && !isLast {
			e.text += "\n"
		}
		sections = append(sections, txtar.File{Name: name, Data: []byte(e.text)})
	}
	return sections
}

func joinTargets(targets []Target) string { return strings.Trim(fmt.Sprint(targets), "[]") }
