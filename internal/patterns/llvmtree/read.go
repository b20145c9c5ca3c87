package llvmtree

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/internal/patterns"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
)

// IsRoot reports whether a file's text starts a whole description: whether it includes LLVM's
// Target.td, or defines a Target.
func IsRoot(text []byte) bool {
	return bytes.Contains(text, []byte("Target")) &&
		regexp.MustCompile(`(?m)^\s*(include\s+"(.*/)?Target\.td"|def\s+\w+\s*:\s*Target\b)`).Match(text)
}

// reader holds what has been worked out of the records so far.
type reader struct {
	*Tree
	records    *tablegen.Records
	types      map[*tablegen.Record]table.TypeSet
	tests      map[*tablegen.Record]*fragmentTests
	operandOf  map[*tablegen.Record]Operand
	membersOf  map[*tablegen.Record][]string
	legal      table.TypeSet // the types that some register class holds
	work       int           // the nodes made for the current pattern
	sawPointer bool          // in the current pattern
}

// unreadable abandons one pattern.
type unreadable string

func fail(format string, args ...any) { panic(unreadable(fmt.Sprintf(format, args...))) }

// Read reads the records of a description. It takes their defs from them, most of which it does not need.
func Read(records *tablegen.Records) (*Tree, error) {
	if records.Class("Pattern") == nil || records.Class("Instruction") == nil {
		return nil, errors.New("the description has no classes Pattern and Instruction, which LLVM's Target.td defines")
	}
	r := &reader{
		Tree: &Tree{
			Operations: map[string]*Operation{}, Complex: map[string]string{}, Transforms: map[string]string{},
			Predicates: map[string]Formula{}, Instructions: map[string]*Instruction{}, FeatureOf: map[string]string{},
		},
		records: records, types: map[*tablegen.Record]table.TypeSet{}, tests: map[*tablegen.Record]*fragmentTests{},
		operandOf: map[*tablegen.Record]Operand{}, membersOf: map[*tablegen.Record][]string{},
	}
	defs := slices.DeleteFunc(records.TakeDefs(), func(def *tablegen.Record) bool {
		r.readTargetRecord(def)
		return !r.is(def, "Pattern") && (!r.is(def, "Instruction") || len(def.List("Pattern")) == 0)
	})
	for _, def := range defs {
		if r.is(def, "Pattern") {
			r.try(def, def.Field("PatternToMatch"), r.readPatternRecord)
		} else {
			r.try(def, def.Field("Pattern"), r.readInstructionPattern)
		}
	}
	slices.SortStableFunc(r.Patterns, func(a, b *Pattern) int {
		return cmp.Or(cmp.Compare(b.Complexity, a.Complexity), cmp.Compare(a.Cost, b.Cost), cmp.Compare(a.Size, b.Size))
	})
	return r.Tree, nil
}

func (r *reader) is(def *tablegen.Record, class string) bool { return def.IsA(r.records.Class(class)) }

func originOf(def *tablegen.Record) Origin {
	return Origin{def.Name(), def.Anonymous(), def.Pos(), def.Trail()}
}

func (r *reader) try(def *tablegen.Record, source tablegen.Value, read func(*tablegen.Record)) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case unreadable:
			text := fmt.Sprint(source, " => ", def.List("ResultInstrs"), " if ", def.List("Predicates"))
			r.Faults = append(r.Faults, Fault{originOf(def), string(failure), text, true})
		default:
			panic(failure)
		}
	}()
	r.work, r.sawPointer = 0, false
	read(def)
}

func (r *reader) readPatternRecord(def *tablegen.Record) {
	sources := r.expand(def.Field("PatternToMatch"), "", nil, 0)
	if len(sources) == 0 {
		return
	}
	written := def.List("ResultInstrs")
	if len(written) != 1 {
		fail("a pattern has one result, not %d", len(written))
	}
	results := r.expand(written[0], "", nil, 0)
	if len(results) > 1 {
		fail("a result cannot use a PatFrag with several alternatives")
	}
	if len(results) == 1 { // null_frag in a result leaves the pattern out too
		r.addPatterns(def, sources, func(bindings) *Node { return results[0] })
	}
}

// readInstructionPattern reads (set results..., source), whose names are those of the instruction's operands.
func (r *reader) readInstructionPattern(def *tablegen.Record) {
	source, resultTypes := def.List("Pattern")[0], table.AnyType
	if set, ok := source.(*tablegen.Dag); ok && set.Op.String() == "set" && len(set.Args) > 1 {
		source = set.Args[len(set.Args)-1]
		if annotation, ok := set.Args[0].(*tablegen.Record); ok && r.annotates(annotation) {
			resultTypes = r.typesOf(annotation)
		}
	}
	r.addPatterns(def, r.expand(source, "", nil, 0), func(bound bindings) *Node {
		result := &Node{Kind: Instr, Record: def.Name(), Types: resultTypes}
		for _, input := range r.usedInstruction(def).Inputs {
			child := &Node{Types: table.AnyType, Names: []string{input.Name}, Operand: input.Name}
			if binder := bound[input.Name]; binder != nil {
				child.transform = binder.transform
				result.Children = append(result.Children, child)
			}
		}
		return result
	})
}

// bindings maps each name to the first node that binds it.
type bindings map[string]*Node

// addPatterns adds the alternatives that have a type. As in LLVM, it is a fault only if none has.
func (r *reader) addPatterns(def *tablegen.Record, sources []*Node, resultFor func(bindings) *Node) {
	var patterns []*Pattern
	var conflict error
	for i, source := range sources {
		p := &Pattern{Origin: originOf(def), Alternative: i, Source: source.clone(), NamesPointerType: r.sawPointer}
		bound := bindings{}
		p.Source.Walk(func(n *Node) {
			for _, name := range n.Names {
				bound[name] = cmp.Or(bound[name], n)
			}
		})
		p.Result = r.resolve(resultFor(bound), bound)
		if err := r.infer(p, bound); err != nil {
			conflict = err
			continue
		}
		p.Result.Walk(r.extendNumbers)
		for _, predicate := range def.Defs("Predicates") {
			p.Predicates = append(p.Predicates, r.predicate(predicate))
		}
		r.rank(p, int(def.Int("AddedComplexity")))
		patterns = append(patterns, p)
	}
	if len(patterns) == 0 && conflict != nil {
		fail("%v", conflict)
	}
	r.Patterns = append(r.Patterns, patterns...)
}

// extendNumbers gives an instruction's numbers the values that LLVM emits, where they stand for registers:
// each is sign-extended from its type, so (i16 0xffff) is -1 in a 32-bit operand.
func (r *reader) extendNumbers(n *Node) {
	if n.Kind != Instr || IsStandard(n.Record) {
		return
	}
	for i, input := range r.Instructions[n.Record].Inputs {
		if child := n.Children[i]; child.Kind == Int && input.Class != "" && child.Types.Only().IsValue() {
			child.Value = intbits.SignExtend(uint64(child.Value), min(child.Types.Only().Bits(), 64))
		}
	}
}

// resolve returns a copy of a result in which each name is a Variable, each transform is a node, and
// each instruction has a child for every input.
func (r *reader) resolve(n *Node, bound bindings) *Node {
	resolved := n.with(nil)
	resolved.Tests, resolved.Fragments, resolved.transform = Tests{}, nil, ""
	children := n.Children
	switch {
	case len(n.Names) > 0 && len(children) == 0 && n.Kind != Instr:
		name := n.Names[len(n.Names)-1]
		if bound[name] == nil {
			fail("$%s is used in the result but not bound in the source", name)
		}
		resolved.Kind, resolved.Record, resolved.Names = Variable, "", []string{name}
	case n.Kind == Variable || n.Kind == Op || n.Kind == Complex:
		fail("%s cannot be part of a result", n.label())
	case n.Kind == Instr && !IsStandard(n.Record):
		children = r.withDefaults(n)
	}
	for _, child := range children {
		resolved.Children = append(resolved.Children, r.resolve(child, bound))
	}
	if n.transform == "" {
		return resolved
	}
	resolved.Operand = ""
	return &Node{Kind: Transform, Record: n.transform, Types: table.AnyType, Operand: n.Operand,
		Children: []*Node{resolved}}
}

// withDefaults gives each input of an instruction its operand. A pattern can override only the defaults
// that no input without one follows.
func (r *reader) withDefaults(n *Node) (children []*Node) {
	inst, given := r.Instructions[n.Record], n.Children
	overridable := len(inst.Inputs)
	for overridable > 0 && inst.Inputs[overridable-1].defaultValue != nil {
		overridable--
	}
	for i, input := range inst.Inputs {
		var child *Node
		switch named := len(given) > 0 && given[0].Operand != ""; {
		case named && given[0].Operand == input.Name,
			!named && len(given) > 0 && (input.defaultValue == nil || i >= overridable):
			child, given = given[0].with(given[0].Children), given[1:]
		case input.defaultValue == nil:
			fail("%s needs a value for its operand $%s", n.Record, input.Name)
		default:
			child = r.defaultOf(input)
		}
		child.Operand = input.Name
		children = append(children, child)
	}
	if len(given) > 0 && !inst.Variadic {
		fail("%s takes at most %d operands, not %d", n.Record, len(inst.Inputs), len(n.Children))
	}
	return append(children, given...)
}

func (r *reader) defaultOf(input Operand) *Node {
	values := r.expand(input.defaultValue, "", nil, 0)
	if len(values) != 1 {
		fail("the default of the operand $%s is not one value", input.Name)
	}
	return values[0]
}

// rank weighs a pattern as LLVM does.
func (r *reader) rank(p *Pattern, added int) {
	const customInserterCost = 10
	p.Complexity, p.Added = r.complexity(p.Source)+added, added
	if p.Source.Kind == Int {
		p.Complexity = patterns.ConstantWeight + added
	}
	p.Result.Walk(func(n *Node) {
		if n.Kind == Instr {
			inst := r.Instructions[n.Record]
			p.Cost, p.Size = p.Cost+1, p.Size+inst.codeSize
			if slices.Contains(inst.Properties, "usesCustomInserter") {
				p.Cost += customInserterCost
			}
		}
	})
}

func (r *reader) complexity(n *Node) (weight int) {
	if n.Tests.Counted {
		weight = patterns.TestWeight
	}
	switch n.Kind {
	case Int:
		return patterns.ConstantWeight
	case Complex:
		return patterns.NodeWeight + int(n.Value)
	case Op:
		if weight += patterns.NodeWeight; r.Operations[n.Record].IsIntrinsic {
			weight += patterns.ConstantWeight // its id is an operand
		}
		for _, child := range n.Children {
			if child.Kind != Op || child.Types.Only() != dag.Chain {
				weight += r.complexity(child)
			}
		}
	}
	return weight
}
