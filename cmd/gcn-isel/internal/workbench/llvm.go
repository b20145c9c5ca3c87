package workbench

import (
	"fmt"
	"slices"
	"strings"
	"unique"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/patterns/llvmtree"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/target/gcn/survey"
)

// ruleSetOfTree returns the patterns of one of LLVM's trees, with their commuted forms.
func ruleSetOfTree(tree *llvmtree.Tree) *ruleSet {
	conditions, ids := survey.TreeConditions(tree)
	set := &ruleSet{Table: conditions, tree: tree}
	for _, p := range tree.Patterns {
		seen := map[string]bool{}
		for i, source := range tree.Commuted(p.Source) {
			r := &rule{
				name: p.Name(), origin: originInTree(p.Origin), alternative: p.Alternative, commuted: i > 0,
				sourceText: source.SourceText(), resultText: p.Result.ResultText(),
				guardText: strings.Join(p.Predicates, ", "),
				rank:      rank{p.Complexity, p.Cost, p.Size}, pattern: p, index: len(set.rules),
			}
			reading := patternReading{Tree: tree, rule: r, places: map[string]string{}}
			reading.read(p, source, ids)
			if !seen[r.source()] {
				seen[r.source()], set.rules = true, append(set.rules, r)
			}
		}
	}
	return set
}

// patternReading works out the meaning of one form of a pattern. Names of records are no part of that: a
// node is known by its opcode, and C++ by its text.
type patternReading struct {
	*llvmtree.Tree
	rule   *rule
	places map[string]string // of each name
	// effects has what the source says of the emitted code: its nodes' properties, and values in fixed registers.
	effects []string
}

func (r *patternReading) read(p *llvmtree.Pattern, source *llvmtree.Node, ids map[string]table.ConditionID) {
	r.rule.root = r.operator(source)
	r.rule.isCommutative = source.Kind == llvmtree.Op && r.Operations[source.Record].Commutative
	r.require(test{kind: table.CheckOp}, "root", r.rule.root)
	r.source(source, "root")
	for _, name := range p.Predicates {
		if id, known := ids[name]; known {
			r.rule.conditions = append(r.rule.conditions, id)
			r.noteCode(name, r.Predicates[name].String())
		} else {
			r.requireCode("function", name, r.Predicates[name].String())
		}
	}
	r.rule.result = r.result(p.Result, true)
	r.rule.effects = strings.Join(r.effects, " ")
}

func (r *patternReading) require(t test, place, want string) {
	t.place, t.want = unique.Make(place), unique.Make(want)
	r.rule.tests = append(r.rule.tests, t)
}

func (r *patternReading) requireCode(place, name, code string) {
	r.require(test{kind: table.CallPredicate}, place, code)
	r.noteCode(name, code)
}

func (r *patternReading) noteCode(name, code string) {
	if named := name + ": " + code; !slices.Contains(r.rule.code, named) {
		r.rule.code = append(r.rule.code, named)
	}
}

// operator returns what a node must be. The names of constants and numbers are those of our own rules.
func (r *patternReading) operator(n *llvmtree.Node) string {
	switch n.Kind {
	case llvmtree.Op:
		if opcode := r.Operations[n.Record].Opcode; opcode != "ISD::Constant" {
			return opcode
		}
		return constant
	case llvmtree.Int:
		return constant
	case llvmtree.Complex:
		return r.Complex[n.Record]
	}
	return n.Record
}

func (r *patternReading) source(n *llvmtree.Node, place string) {
	switch n.Kind {
	case llvmtree.Int: // it may be a TargetConstant too
		r.require(test{kind: table.CheckInt, number: n.Value}, place, fmt.Sprint(n.Value))
	case llvmtree.Op:
		r.require(test{kind: table.CheckOp}, place, r.operator(n))
		o := r.Operations[n.Record]
		if o.Operands < 0 {
			r.require(test{kind: table.CheckCount}, place, fmt.Sprint(len(n.Children)))
		}
		r.effects = append(r.effects, o.Properties...)
		r.noteCode(n.Record, fmt.Sprint(o.Opcode, " ", o.Properties))
	case llvmtree.Symbol:
		r.require(test{kind: table.CheckOp}, place, n.Record)
	case llvmtree.Register:
		r.effects = append(r.effects, place+" in "+n.Record)
	case llvmtree.Complex:
		r.require(test{kind: table.CallComplex}, place, r.operator(n))
		r.noteCode(n.Record, r.operator(n))
	}
	if n.Types != table.AnyType && n.Types.Only() != dag.Chain {
		r.require(test{kind: table.CheckType, types: n.Types}, place, "")
	}
	r.tests(n.Tests, place)
	if n.Kind == llvmtree.Complex {
		r.outputs(n, place)
		return
	}
	r.bind(n, place)
	for i, child := range n.Children {
		r.source(child, fmt.Sprint(place, ".", i))
	}
}

func (r *patternReading) outputs(n *llvmtree.Node, place string) {
	output := func(i int) string { return fmt.Sprintf("%s(%s)#%d", r.operator(n), place, i) }
	if len(n.Children) == 0 {
		r.bind(n, output(0))
		return
	}
	r.bind(n, place)
	for i, child := range n.Children {
		r.bind(child, output(i))
	}
}

func (r *patternReading) bind(n *llvmtree.Node, place string) {
	for _, name := range n.Names {
		if earlier, repeated := r.places[name]; repeated {
			r.require(test{kind: table.CheckSame}, place, earlier)
		} else {
			r.places[name] = place
		}
	}
}

func (r *patternReading) tests(t llvmtree.Tests, place string) {
	for kind, holds := range [...]bool{
		table.CheckOneUse: t.OneUse, table.CheckUnused: t.NoUse, table.CheckScalar: t.Uniform,
		table.CheckVector: t.Divergent,
	} {
		if holds {
			r.require(test{kind: table.StepKind(kind)}, place, "")
		}
	}
	if t.Memory != nil {
		r.require(test{kind: table.CheckMemory, memory: *t.Memory}, place, "")
	}
	if t.MemoryType != dag.NoType {
		r.require(test{kind: checkMemoryType}, place, t.MemoryType.String())
	}
	for _, code := range t.Code {
		r.requireCode(place, code.Names[0], code.Text)
	}
}

func (r *patternReading) result(n *llvmtree.Node, isRoot bool) string {
	text := n.Record
	switch n.Kind {
	case llvmtree.Variable:
		return r.places[n.Names[0]]
	case llvmtree.Int:
		return fmt.Sprint(n.Value)
	case llvmtree.Transform:
		text = r.Transforms[n.Record]
		r.noteCode(n.Record, text)
	case llvmtree.Instr:
		if llvmtree.IsStandard(n.Record) && !isRoot { // its type chooses its register class
			text += ":" + n.Types.Only().String()
		}
	}
	operands := make([]string, len(n.Children))
	for i, child := range n.Children {
		operands[i] = r.result(child, false)
	}
	return text + "(" + strings.Join(operands, ", ") + ")"
}

// treeDefinitions returns all of a tree that bears on selection, but its rules.
func treeDefinitions(tree *llvmtree.Tree) definitions {
	d := definitions{}
	words := func(label string, list []string) fact { return plain(label, strings.Join(list, ", ")) }
	for name, inst := range tree.Instructions {
		d["instruction "+name] = definition{place: originInTree(inst.Origin).place(), facts: []fact{
			treeOperands("outs", inst.Results), treeOperands("ins", inst.Inputs), plain("variable_ops", inst.Variadic),
			words("Constraints", constraints(inst.Constraints)), words("Defs", inst.Defs), words("Uses", inst.Uses),
			words("properties", inst.Properties), plain("TSFlags", inst.TargetFlags),
		}}
	}
	for _, p := range tree.Processors {
		d["processor "+p.Name] = definition{facts: []fact{words("features", p.Features)}, hasLongLists: true}
	}
	for _, declared := range tree.Declarations {
		def := definition{place: originInTree(declared.Origin).place(), onlyIfUsed: true, hasLongLists: true}
		for _, field := range declared.Fields {
			def.facts = append(def.facts, plain(field.Name, field.Text))
		}
		d[declared.Kind+" "+declared.Record] = def
	}
	for _, fault := range tree.Faults {
		title := fmt.Sprintf("pattern that cannot be read, as %s: %s", fault.Cause, fault.Text)
		d[title] = definition{place: originInTree(fault.Origin).place()}
	}
	return d
}

// constraints returns those of a Constraints string, without their spacing or order.
func constraints(text string) (list []string) {
	for constraint := range strings.SplitSeq(text, ",") {
		sides := strings.Split(strings.Join(strings.Fields(constraint), ""), "=")
		if slices.Sort(sides); sides[0] != "" {
			list = append(list, strings.Join(sides, " = "))
		}
	}
	slices.Sort(list)
	return list
}

func treeOperands(label string, operands []llvmtree.Operand) fact {
	var texts, meanings []string
	for _, o := range operands {
		name := o.Record
		if strings.HasPrefix(name, "anonymous_") {
			name = o.Accepts
		}
		texts, meanings = append(texts, name+":$"+o.Name), append(meanings, o.Accepts+":$"+o.Name)
	}
	return fact{label, strings.Join(texts, ", "), strings.Join(meanings, ", ")}
}
