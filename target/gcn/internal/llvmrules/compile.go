// Package llvmrules makes rules for this selector of the patterns in LLVM's own AMDGPU description.
//
// Package llvmtree has read them as LLVM does. Each is written again in our dialect, with its types
// stated, and compiled on top of the built-in rules. Records are bound by name: LLVM's nodes,
// instructions and C++ fragments become ours of the same name. A node or an instruction that we lack
// is declared as LLVM has it. C++ that we lack is opaque, and its pattern is left out.
package llvmrules

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/patterns"
	"github.com/gcn-isel/gcn-isel/internal/patterns/llvmtree"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
)

// Parser returns the records of the built-in description, with some text read as a layer after it.
type Parser func(text string) (*tablegen.Records, error)

// Compile returns base with the tree's patterns ahead of its own rules, and the patterns that it leaves
// out, each with the cause. It changes base.
func Compile(tree *llvmtree.Tree, base *table.Table, parse Parser) (*patterns.RuleSet, []llvmtree.Fault, error) {
	ours, err := parse("")
	if err != nil {
		return nil, nil, err
	}
	w := newWriter(tree, ours)
	ordered := w.inOrder()
	causes := make([]string, len(ordered))
	for i, p := range ordered {
		causes[i] = w.pattern(ruleName(i), p)
	}
	records, err := parse(w.declarations.String() + w.rules.String())
	if err != nil {
		return nil, nil, fmt.Errorf("the rules cannot be bound to the built-in ones: %w", err)
	}
	set, faults, err := patterns.Override(base, records)
	if err != nil {
		return nil, nil, err
	}
	describe(set, ordered)
	leftOut := slices.Clone(tree.Faults)
	for i, p := range ordered {
		if cause := causes[i] + faults[ruleName(i)]; cause != "" {
			text := p.Source.SourceText() + " => " + p.Result.ResultText()
			leftOut = append(leftOut, llvmtree.Fault{Origin: p.Origin, Cause: cause, Text: text})
		}
	}
	return set, leftOut, nil
}

const rulePrefix = "llvm_pattern_"

func ruleName(index int) string { return rulePrefix + strconv.Itoa(index) }

// describe gives each compiled rule the name, the place, the rank and the text that it has in LLVM's tree.
func describe(set *patterns.RuleSet, ordered []*llvmtree.Pattern) {
	t, files := set.Table, map[string]uint16{}
	place := func(pos tablegen.Pos) table.Pos {
		if _, known := files[pos.File]; !known {
			files[pos.File], t.Files = uint16(len(t.Files)), append(t.Files, pos.File)
		}
		return table.Pos{File: files[pos.File], Line: uint32(pos.Line), Column: uint16(pos.Col)}
	}
	// The added rules' descriptions come last, and are replaced.
	kept := len(t.Abouts)
	if len(set.Rules) > 0 {
		kept = int(t.AboutAt[0])
	}
	abouts := []byte(t.Abouts[:kept])
	for i, compiled := range set.Rules {
		index, _ := strconv.Atoi(strings.TrimPrefix(compiled.Def.Name(), rulePrefix)) // ruleName wrote it
		p, rule, about := ordered[index], &t.Rules[i], t.About(i)
		rule.Name, rule.Pos = t.AddText(p.Name()), place(p.Pos)
		rule.Complexity, rule.Cost = int16(min(max(p.Complexity, math.MinInt16), math.MaxInt16)), uint16(p.Cost)
		about.Record, about.Alternative, about.Trail = p.Record, uint16(p.Alternative), nil
		about.Source, about.Result = p.Source.SourceText(), p.Result.ResultText()
		for _, pos := range p.Trail {
			about.Trail = append(about.Trail, place(pos))
		}
		t.AboutAt[i], abouts = uint32(len(abouts)), about.Append(abouts)
	}
	t.Abouts = string(abouts)
}
