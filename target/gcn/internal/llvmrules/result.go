package llvmrules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/patterns/llvmtree"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
)

// result writes a node of a result as an operand of a dag.
func (w *writer) result(n *llvmtree.Node) string {
	switch n.Kind {
	case llvmtree.Variable:
		return "$" + word(n.Names[0])
	case llvmtree.Int:
		return fmt.Sprint(n.Value)
	case llvmtree.Transform:
		if !w.has(n.Record, "SDNodeXForm") && !w.has(n.Record, "OutPatFrag") {
			leaveOut("the C++ of the transform %s is opaque", n.Record)
		}
		return apply(n.Record, n.Children, w.result)
	case llvmtree.Instr:
		if llvmtree.IsStandard(n.Record) {
			return typed(apply(n.Record, n.Children, w.result), n.Types)
		}
		return w.instruction(n)
	}
	return w.known(n.Record)
}

// instruction gives our instruction its operands by our names. Those that it has besides LLVM's stand
// for fixed registers, and come last.
func (w *writer) instruction(n *llvmtree.Node) string {
	theirs := w.Instructions[n.Record]
	if len(n.Children) > len(theirs.Inputs) {
		leaveOut("%s is given more operands than it declares", n.Record)
	}
	names := make([]string, len(theirs.Inputs))
	for i, input := range theirs.Inputs {
		names[i] = input.Name
	}
	name := n.Record
	// LLVM 22 keeps one form of the LDS instructions that no processor before gfx9 has.
	short := strings.TrimSuffix(name, "_gfx9")
	if strings.HasPrefix(name, "DS_") && w.ours.Def(name) == nil && w.ours.Def(short) != nil {
		name = short
	}
	if ours := w.ours.Def(name); !w.isA(ours, "Instruction") {
		w.declareInstruction(name, theirs)
	} else if explicit := w.explicitInputs(ours); len(explicit) == len(names) && !sameWords(explicit, names) {
		names = explicit
	}
	text := "(ByName " + word(name)
	for i, child := range n.Children {
		text += ", (untyped " + w.result(child) + "):$" + word(names[i])
	}
	return text + ")"
}

func sameWords(a, b []string) bool {
	return !slices.ContainsFunc(a, func(word string) bool { return !slices.Contains(b, word) })
}

func (w *writer) explicitInputs(inst *tablegen.Record) (names []string) {
	inputs, _ := inst.Field("InOperandList").(*tablegen.Dag)
	for i, arg := range inputs.Args {
		if operand, _ := arg.(*tablegen.Record); inputs.Names[i] != "" && !w.isA(operand, "ImplicitOperand") {
			names = append(names, inputs.Names[i])
		}
	}
	return names
}

// declareInstruction declares an instruction that we lack. The back end does not know it, so it serves
// for text and for llc.
func (w *writer) declareInstruction(name string, inst *llvmtree.Instruction) {
	if slices.Contains(inst.Uses, "M0") && !w.namesRegister("M0") {
		leaveOut("LLVM sets M0 for %s in C++", name)
	}
	var fields strings.Builder
	for _, bit := range slices.Concat(inst.Properties, inst.Traits) {
		if slices.Contains(sharedBits, bit) {
			fmt.Fprintf(&fields, "let %s = 1; ", bit)
		}
	}
	w.declare(name,
		fmt.Sprintf("InstSI<(outs %s), (ins %s)> { let Defs = [%s]; let Uses = [%s]; let Constraints = %q; %s}",
			w.operands(inst.Results), w.operands(inst.Inputs), w.registers(inst.Defs), w.registers(inst.Uses),
			inst.Constraints, &fields))
}

// sharedBits are the bits of an instruction that our dialect has too.
var sharedBits = strings.Fields("SALU VALU mayLoad mayStore hasSideEffects mayRaiseFPException isTerminator isCall")

func (w *writer) namesRegister(name string) (found bool) {
	w.current.Source.Walk(func(n *llvmtree.Node) { found = found || n.Kind == llvmtree.Register && n.Record == name })
	return found
}

// registers lists the implicit registers of an instruction, and declares those that we lack, such as counters.
func (w *writer) registers(names []string) string {
	for _, name := range names {
		if !w.has(name, "Register") {
			w.declare(name, fmt.Sprintf("Register<%q, SReg_32> { let IsOperand = 0; }", strings.ToLower(name)))
		}
	}
	return strings.Join(names, ", ")
}

func (w *writer) operands(operands []llvmtree.Operand) string {
	texts := make([]string, len(operands))
	for i, o := range operands {
		switch {
		case o.Class == "":
			texts[i] = "unknown"
		case w.has(o.Record, "RegisterOperand"):
			texts[i] = o.Record
		default:
			texts[i] = w.known(o.Class)
		}
		texts[i] += ":$" + word(o.Name)
	}
	return strings.Join(texts, ", ")
}
