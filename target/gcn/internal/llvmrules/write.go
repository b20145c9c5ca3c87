package llvmrules

import (
	"cmp"
	"fmt"
	"go/token"
	"maps"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/patterns"
	"github.com/gcn-isel/gcn-isel/internal/patterns/llvmtree"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// writer writes LLVM's patterns in our dialect.
type writer struct {
	*llvmtree.Tree
	ours                *tablegen.Records
	declarations, rules strings.Builder

	declared map[string]string // the name of each record that has been written, by its definition
	nodes    map[string]string // our record for each of LLVM's opcodes that we know

	// These are of the current pattern.
	current *llvmtree.Pattern
	fields  string
}

// leftOut abandons one pattern.
type leftOut string

func leaveOut(format string, args ...any) { panic(leftOut(fmt.Sprintf(format, args...))) }

func newWriter(tree *llvmtree.Tree, ours *tablegen.Records) *writer {
	w := &writer{Tree: tree, ours: ours, declared: map[string]string{}, nodes: map[string]string{}}
	for _, def := range ours.Instances(ours.Class("SDNode")) {
		if !def.Anonymous() && w.nodes[def.Text("Opcode")] == "" {
			w.nodes[def.Text("Opcode")] = def.Name()
		}
	}
	for _, record := range slices.Sorted(maps.Keys(tree.Operations)) {
		if opcode := tree.Operations[record].Opcode; w.has(record, "SDPatternOperator") && w.nodes[opcode] == "" {
			w.nodes[opcode] = record
		}
	}
	return w
}

func (w *writer) isA(def *tablegen.Record, class string) bool { return def.IsA(w.ours.Class(class)) }

// has reports whether we have a record of a name and a class.
func (w *writer) has(name, class string) bool { return w.isA(w.ours.Def(name), class) }

// inOrder returns the patterns as they are to be tried. LLVM makes some nodes just before it selects, so
// the patterns that stand in for those come first.
func (w *writer) inOrder() []*llvmtree.Pattern {
	var early, rest []*llvmtree.Pattern
	for _, p := range w.Patterns {
		if w.standIn(p.Source) != "" {
			early = append(early, p)
		} else {
			rest = append(rest, p)
		}
	}
	return append(early, rest...)
}

// standIn returns our fragment for a node that LLVM makes just before it selects, or "". Such a fragment
// matches what LLVM makes the node of, and has the name of one of LLVM's for the node.
func (w *writer) standIn(n *llvmtree.Node) string {
	for _, name := range slices.Backward(n.Fragments) {
		if w.has(name, "StandIn") {
			return name
		}
	}
	return ""
}

// pattern writes one pattern, or returns why it cannot.
func (w *writer) pattern(name string, p *llvmtree.Pattern) (cause string) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case leftOut:
			cause = string(failure)
		default:
			panic(failure)
		}
	}()
	w.current, w.fields = p, ""
	if p.Source.Kind != llvmtree.Op || len(p.Source.Children) == 0 && w.isLeaf(p.Source) {
		leaveOut("its root is no operation: this selector loads a constant where an operand needs it")
	}
	var predicates []string
	for _, predicate := range p.Predicates {
		predicates = append(predicates, w.predicate(predicate))
	}
	addCondition := func(n *llvmtree.Node) {
		if (n.Kind == llvmtree.Complex || n.Kind == llvmtree.Instr) && w.has(n.Record+"_when", "Predicate") {
			predicates = append(predicates, n.Record+"_when")
		}
	}
	p.Source.Walk(addCondition)
	p.Result.Walk(addCondition)
	source, result := w.source(p.Source), w.result(p.Result)
	if test := p.Source.Record + "_test"; w.has(test, "PatFrags") {
		source = "(" + test + " " + source + ")"
	}
	if p.Result.Kind != llvmtree.Instr {
		result = "(COPY " + result + ")"
	}
	fmt.Fprintf(&w.rules, "def %s : GCNPat<(untyped %s), %s> { let Predicates = [%s]; %s}\n",
		name, source, result, strings.Join(predicates, ", "), w.fields)
	return ""
}

func (w *writer) isLeaf(n *llvmtree.Node) bool {
	opcode := w.Operations[n.Record].Opcode
	return strings.Contains(opcode, "Constant") || strings.Contains(opcode, "FrameIndex")
}

// declare writes a record once, and returns its name. If it is given none, it makes one up.
func (w *writer) declare(name, definition string) string {
	key := name + ":" + definition
	if w.declared[key] == "" {
		w.declared[key] = word(cmp.Or(name, fmt.Sprint("llvm_record_", len(w.declared))))
		fmt.Fprintf(&w.declarations, "def %s : %s\n", w.declared[key], definition)
	}
	return w.declared[key]
}

// word returns a name, unless it cannot be written as it is.
func word(name string) string {
	if !token.IsIdentifier(name) && !token.IsKeyword(name) {
		leaveOut("the name %q is not a word", name)
	}
	return name
}

func (w *writer) predicate(name string) string {
	if w.has(name, "ModePredicate") {
		return name
	}
	formula, ok := InFeatures(w.Tree, w.Predicates[name])
	if !ok {
		leaveOut("the C++ of the predicate %s is opaque", name)
	}
	needs := name
	if w.has(name, "Predicate") {
		needs = cmp.Or(w.ours.Def(name).Text("Needs"), name)
	}
	definition := fmt.Sprintf("AllOf<[%s], %q>;", condition(formula), needs)
	if strings.HasPrefix(name, "anonymous_") {
		name = ""
	}
	return w.declare(name, definition)
}

func condition(f llvmtree.Formula) string {
	terms := make([]string, len(f.Terms))
	for i, term := range f.Terms {
		terms[i] = condition(term)
	}
	switch list := strings.Join(terms, ", "); f.Kind {
	case llvmtree.AllOf:
		return `AllOf<[` + list + `], "">`
	case llvmtree.AnyOf:
		return `AnyOf<[` + list + `], "">`
	case llvmtree.Not:
		return `Not<` + list + `, "">`
	}
	return fmt.Sprintf("HasFeature<%q, %[1]q>", f.Atom)
}

// source writes a node of a source as an operand of a dag.
func (w *writer) source(n *llvmtree.Node) string {
	text, tests := "srcvalue", n.Tests
	switch n.Kind {
	case llvmtree.Int:
		text = fmt.Sprint(n.Value)
	case llvmtree.Register:
		return typed(w.known(strings.TrimSuffix(n.Record, "_LO")), n.Types) // instructions name all of VCC
	case llvmtree.Symbol:
		if text = w.known(n.Record); !tests.Counted {
			return text
		}
	case llvmtree.Complex:
		if text = w.complex(n); w.has(n.Record+"_test", "PatFrags") && len(n.Children) > 0 {
			text = "(" + n.Record + "_test " + text + ")"
		}
	case llvmtree.Op:
		operator := w.standIn(n)
		if operator != "" {
			tests = llvmtree.Tests{}
		} else {
			operator = w.operation(n.Record)
		}
		if text = apply(operator, w.operandsOf(n), w.source); len(n.Children) > 1 && !w.Commutes(n) {
			text = "(" + w.declare("", "Testing<[]> { let InOrder = 1; }") + " " + text + ")"
		}
	}
	text = typed(text, n.Types)
	for _, test := range w.tests(tests) {
		text = "(" + test + " " + text + ")"
	}
	for i, name := range n.Names {
		if i > 0 {
			text = "(untyped " + text + ")"
		}
		text += ":$" + word(name)
	}
	return text
}

// operandsOf returns the operands of an operation. LLVM's patterns for an indexed buffer access accept any
// last operand, idxen, because its lowering gives an index only with that set. A DAG of ours need not.
func (w *writer) operandsOf(n *llvmtree.Node) []*llvmtree.Node {
	last := len(n.Children) - 1
	if last < 0 || !strings.Contains(w.Operations[n.Record].Opcode, "BUFFER_") {
		return n.Children
	}
	if idxen := n.Children[last]; idxen.Record != "timm" || len(idxen.Names) > 0 || idxen.Types.Only() != dag.I1 {
		return n.Children
	}
	set := &llvmtree.Node{Kind: llvmtree.Int, Value: -1, Types: table.TypesOf(dag.I1)}
	return append(slices.Clone(n.Children[:last]), set)
}

func apply(operator string, children []*llvmtree.Node, write func(*llvmtree.Node) string) string {
	operands := make([]string, len(children))
	for i, child := range children {
		operands[i] = write(child)
	}
	return "(" + operator + " " + strings.Join(operands, ", ") + ")"
}

func typed(text string, types table.TypeSet) string {
	if only := types.Only(); only.IsValue() {
		return "(" + only.String() + " " + text + ")"
	}
	return text
}

func (w *writer) known(name string) string {
	if w.ours.Def(name) == nil {
		leaveOut("the built-in rules have no %s", name)
	}
	return word(name)
}

func (w *writer) complex(n *llvmtree.Node) string {
	if !w.has(n.Record, "ComplexPattern") {
		leaveOut("the C++ of the ComplexPattern %s is opaque", n.Record)
	}
	if len(n.Children) == 0 {
		return n.Record
	}
	// LLVM checks nothing of the outputs, and lets a pattern leave out the last ones.
	outputs := make([]*llvmtree.Node, max(len(n.Children), int(w.ours.Def(n.Record).Int("NumOperands"))))
	for i := range outputs {
		if outputs[i] = new(llvmtree.Node); i < len(n.Children) {
			outputs[i].Names = n.Children[i].Names
		}
	}
	return apply(n.Record, outputs, w.source)
}

// operation returns our record for an SDNode or an intrinsic.
func (w *writer) operation(record string) string {
	o := w.Operations[record]
	if w.has(record, "SDPatternOperator") {
		return record
	}
	if ours := w.nodes[o.Opcode]; ours != "" {
		return ours
	}
	var properties []string
	has := func(property string) bool { return slices.Contains(o.Properties, property) }
	if has("SDNPHasChain") || o.IsIntrinsic && (!has("IntrNoMem") || has("IntrHasSideEffects")) {
		properties = append(properties, "SDNPHasChain")
	}
	if has("SDNPMemOperand") {
		properties = append(properties, "SDNPMemOperand")
	}
	if o.Commutative {
		properties = append(properties, "SDNPCommutative")
	}
	return w.declare("", fmt.Sprintf("SDNode<%q, SDTypeProfile<%d, %d, []>, [%s]>;",
		o.Opcode, o.Results, o.Operands, strings.Join(properties, ", ")))
}

// tests returns fragments of one operand that, between them, make the tests.
func (w *writer) tests(t llvmtree.Tests) (fragments []string) {
	var fields []string
	set := func(holds bool, field string, value any) {
		if holds {
			fields = append(fields, fmt.Sprintf("let %s = %v;", field, value))
		}
	}
	set(t.OneUse, "HasOneUse", 1)
	set(t.NoUse, "HasNoUse", 1)
	set(t.Uniform, "IsScalar", 1)
	set(t.Divergent, "IsVector", 1)
	set(t.MemoryType != dag.NoType, "MemoryVT", t.MemoryType)
	if m := t.Memory; m != nil {
		if m.Spaces == table.SpaceBit(chip.Region) {
			leaveOut("LLVM sets M0 for GDS in C++")
		}
		if m.Spaces == 0 || m.Extensions == 0 {
			leaveOut("its tests contradict each other")
		}
		spaces := patterns.BitNames(m.Spaces, "0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10")
		set(m.Spaces != table.AnyMemory.Spaces, "AddressSpaces", "["+strings.Join(spaces, ", ")+"]")
		set(m.MinAlign != 0, "MinAlignment", m.MinAlign)
		extensions := []string{"IsNonExtLoad", "IsAnyExtLoad", "IsSignExtLoad", "IsZeroExtLoad", "IsTruncStore"}
		for _, field := range patterns.BitNames(m.Extensions, extensions...) {
			set(m.Extensions != table.AnyMemory.Extensions, field, 1)
		}
	}
	if len(fields) > 0 {
		fragments = append(fragments, w.declare("", "Testing<[]> { "+strings.Join(fields, " ")+" }"))
	}
	for _, code := range t.Code {
		fragments = append(fragments, w.hook(code))
	}
	return fragments
}

// hook returns a fragment of one operand that does what some C++ does. It is our record named after
// the PatFrag or one of its classes with _test, or else it is made of ours of the PatFrag's name.
func (w *writer) hook(code llvmtree.Code) string {
	for _, name := range code.Names {
		switch def := w.ours.Def(name); {
		case w.has(name+"_test", "PatFrags"):
			if w.ours.Def(name + "_test").Bool("FitsConstantBus") {
				w.fields = "let FitsConstantBus = 1; "
			}
			return name + "_test"
		case w.isA(def, "PatFrags") && def.Text("PredicateCode")+def.Text("ImmediateCode") != "":
			return w.declare("", "Testing<["+name+"]>;")
		}
	}
	leaveOut("the C++ of the PatFrag %s is opaque", code.Names[0])
	return ""
}
