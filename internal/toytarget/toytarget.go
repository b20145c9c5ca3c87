// Package toytarget is a small target for the tests of the packages that know none.
//
// It has the scalar registers $s0 to $s7, the vector registers $v0 to $v7, $flag and $lanes. A call
// preserves those from number 4 on. A vector instruction reads one scalar at most, and holds only
// the constants 0 to 9.
package toytarget

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/patterns"
	"github.com/gcn-isel/gcn-isel/internal/selection"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
	"github.com/gcn-isel/gcn-isel/isel"
)

//go:embed toy.td
var description []byte

// The physical registers.
const (
	S0    machine.PhysReg = 0
	V0    machine.PhysReg = fileSize
	Flag  machine.PhysReg = 2 * fileSize
	Lanes machine.PhysReg = Flag + 1

	fileSize = 8
)

// Rules compiles the description, followed by some more records.
func Rules(t testing.TB, more string) *patterns.RuleSet {
	t.Helper()
	files := append(patterns.Prelude(),
		tablegen.File{Name: "toy.td", Text: description},
		tablegen.File{Name: "more.td", Text: []byte(more), BeginsLayer: true})
	records, err := tablegen.Parse(tablegen.Config{}, files...)
	if err != nil {
		t.Fatal(err)
	}
	set, err := patterns.Compile(records)
	if err != nil {
		t.Fatal(err)
	}
	set.Ops.Conventions.IsScalar = func(name string) bool { return !strings.HasPrefix(name, "v") }
	return set
}

// Target describes a processor with the given features.
func Target(features ...string) selection.Target {
	return selection.Target{
		OwnClass:      func(machine.Operand) string { return "" },
		Name:          "toy",
		HasFeature:    func(name string) bool { return slices.Contains(features, name) },
		Hooks:         []isel.Hooks{{ComplexPatterns: map[string]isel.ComplexPattern{"Negated": negated}}},
		BusLimit:      1,
		Encode:        encode,
		Names:         names{},
		FrameRegister: func(_ *dag.Function, name string) string { return name },
		Argument:      argument,
		Unsupported:   func(string) string { return "" },
	}
}

func newSelector(t testing.TB) (*selection.Selector, *dag.OpSet) {
	t.Helper()
	rules := Rules(t, "")
	selector, err := selection.New(rules.Table, rules.Ops, Target())
	if err != nil {
		t.Fatal(err)
	}
	return selector, rules.Ops
}

// Set describes the instructions and registers of a processor with no features.
func Set(t testing.TB) *machine.Set {
	t.Helper()
	selector, _ := newSelector(t)
	return selector.Set()
}

func negated(m *isel.Match, v dag.Value, out []isel.Binding) bool {
	out[0], out[1] = isel.Val(v), isel.Imm(0)
	if n := m.Func().Def(v); n.Op == dag.FNeg {
		out[0], out[1] = isel.Val(m.Func().Operand(n, 0)), isel.Imm(1)
	}
	return true
}

func encode(_ table.ImmKind, n int64) (int64, selection.Encoding) {
	if n >= 0 && n <= 9 {
		return n, selection.Inline
	}
	return n, selection.Literal
}

func argument(bank isel.Bank, bits int, next *int) (machine.Operand, bool) {
	first, words := S0+machine.PhysReg(*next), bits/machine.WordBits
	if bank == isel.Vector {
		first += V0
	}
	*next += words
	return first.Words(words), *next <= fileSize
}

// names writes a tuple as its first word and its length: $v2x2.
type names struct{}

func wordName(r machine.PhysReg) string {
	switch r {
	case Flag:
		return "flag"
	case Lanes:
		return "lanes"
	}
	return fmt.Sprintf("%c%d", "sv"[r/fileSize], r%fileSize)
}

func (names) Register(name string) (machine.Operand, bool) {
	for r := range Lanes + 1 {
		switch name {
		case wordName(r):
			return r.Words(1), true
		case wordName(r) + "x2":
			return r.Words(2), true
		}
	}
	return machine.Operand{}, false
}

func (names) AppendRegister(buf []byte, o machine.Operand) []byte {
	buf = append(buf, wordName(o.PhysReg())...)
	if o.NumWords() > 1 {
		buf = fmt.Appendf(buf, "x%d", o.NumWords())
	}
	return buf
}

func (names) Bank(r machine.PhysReg) table.Bank {
	switch {
	case r == Flag:
		return table.Flag
	case r >= V0 && r < Flag:
		return table.Vector
	}
	return table.Scalar
}

func (names) ActiveLanes() machine.Operand               { return Lanes.Words(1) }
func (names) IsReserved(r machine.PhysReg) bool          { return r == Lanes }
func (names) Preserves(_ string, r machine.PhysReg) bool { return r%fileSize >= fileSize/2 }
func (names) Mask(string) string                         { return "preserved" }
func (names) MemFlagWords() []string                     { return nil }
func (names) SymbolFlag(flags uint8) string              { return fmt.Sprint("flag", flags) }

func (names) SubRegister(part machine.Part) string {
	return fmt.Sprint("word", part.Offset/machine.UnitsPerWord)
}

// Select returns the code of a function for a processor with no features.
func Select(t testing.TB, text string) *isel.Function {
	t.Helper()
	selector, ops := newSelector(t)
	functions, err := dag.Parse("test.dag", []byte(text), ops)
	if err != nil {
		t.Fatal(err)
	}
	worker, survey, code := selector.NewWorker(selection.Watch{}), new(selection.Survey), new(isel.Function)
	worker.Survey(functions[0], survey)
	if err := worker.Select(survey, code); err != nil {
		t.Fatal(err)
	}
	return code
}
