package selection

import (
	"math"
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/isel"
)

// This file prepares everything about emitting a rule that does not depend on the node. A worker does
// that when the rule first matches, as a program uses few of a processor's rules.
//
// Most nodes are plain: their shape alone shows that a rule matches, because each of its
// ComplexPatterns has declared that it passes such an operand through. A plain node runs no
// steps and saves no captures, and its instruction reads the node's own operands.

// programID is an index into programTable.programs.
type programID uint16

const noProgram programID = 0

// programTable holds the rules that a worker has met.
type programTable struct {
	programs []program
	byRule   []rulePrograms
	maker    actionMaker
}

// rulePrograms are those of one rule. The two are the same if it can have no plain nodes.
type rulePrograms struct{ general, plain programID }

// program is a rule, as the matcher and the emitter read it.
type program struct {
	single  *action   // the whole of a node's code, if that is an instruction
	actions []*action // else one for each of the rule's emits that is an instruction
	way     way
	alias   uint8 // the index of the operand that is the result, for asOperand

	rule          machine.RuleRef
	keeps         machine.Flags // the root's flags that its last instruction keeps
	inherited     nodeMarks     // the root's marks that its inputs get
	banks         banks         // of its results; 0 if they depend on the node
	isPlain       bool
	isTerminator  bool
	opensBlock    bool
	folds         bool
	hasOnlyInputs bool // none of its captures stands for a folded node or for several operands

	inputs      [table.FilteredOperands]uint8 // the operands that a plain node needs, in the order of the captures
	numInputs   uint8
	numCaptures uint16
}

// way says how a node is emitted.
type way uint8

const (
	byEmits    way = iota // by its rule's emits, or with no rule
	onOperands            // as one instruction, on the node's own operands
	onCaptures            // as one instruction, on what its rule captured
	asOperand             // as nothing: its value is an operand's
)

func (w *Worker) resetPrograms() {
	const usualPrograms = 256
	w.programs = append(make([]program, 0, usualPrograms), program{})
	w.byRule = reuse.Cleared([]rulePrograms(nil), len(w.s.table.Rules))
	w.maker.Selector = w.s
}

func (w *Worker) ruleOf(p *program) *table.Rule { return &w.s.table.Rules[p.rule-1] }

// generalProgram returns the program of a rule for any node that it matches.
func (w *Worker) generalProgram(id table.RuleID) programID {
	known := &w.byRule[id].general
	if *known != noProgram {
		return *known
	}
	p, rule := w.describeRule(id), &w.s.table.Rules[id]
	emits := w.s.table.Emits.At(rule.Emits)
	if isOneInstruction(rule, emits) {
		p.way, p.single = onCaptures, w.maker.newAction(&emits[0], nil)
	} else {
		p.actions = make([]*action, len(emits))
		for i := range emits {
			if isInstruction(emits[i]) {
				p.actions[i] = w.maker.newAction(&emits[i], nil)
			}
		}
	}
	*known = w.addProgram(p)
	return *known
}

// plainProgram returns the program of a rule for a node whose shape answers all its steps. That is the general
// one unless the rule can have plain nodes.
func (w *Worker) plainProgram(id table.RuleID) programID {
	known := &w.byRule[id].plain
	if *known != noProgram {
		return *known
	}
	hasRoom := len(w.programs)+len(w.byRule) <= math.MaxUint16 // for this and every general one
	if p := w.describeRule(id); hasRoom && w.makePlain(&p) {
		*known = w.addProgram(p)
	} else {
		*known = w.generalProgram(id)
	}
	return *known
}

func (w *Worker) addProgram(p program) programID {
	w.programs = reuse.Append(w.programs, p)
	return programID(len(w.programs) - 1)
}

// describeRule returns a program with what holds of a rule whatever its way.
func (w *Worker) describeRule(id table.RuleID) program {
	rule := &w.s.table.Rules[id]
	steps, emits := w.s.table.StepsToRun(rule), w.s.table.Emits.At(rule.Emits)
	p := program{
		rule:          machine.RuleRef(id) + 1,
		keeps:         machine.FloatFlags,
		banks:         fixedBanks(rule),
		isTerminator:  rule.Properties&table.Terminator != 0,
		opensBlock:    rule.Properties&(table.Prologue|table.Terminator) == table.Prologue,
		folds:         rule.Folds,
		hasOnlyInputs: !rule.Folds && !hasStep(steps, table.LoadRest),
		numCaptures:   uint16(rule.Captures.Len()),
	}
	// The root's promise not to wrap says nothing about an instruction that does more than the root.
	if len(emits) == 1 && len(steps) == 0 {
		p.keeps |= machine.WrapFlags
	}
	if !slices.ContainsFunc(emits, isInstruction) {
		p.inherited = leavesLoop // the result is its inputs' very bits
	}
	return p
}

func hasStep(steps []table.Step, kind table.StepKind) bool {
	return slices.ContainsFunc(steps, func(step table.Step) bool { return step.Kind == kind })
}

func isInstruction(e table.Emit) bool { return e.Kind == table.EmitInstruction }

func isShuffle(e table.Emit) bool {
	return e.Kind == table.EmitConcat || e.Kind == table.EmitSlice || e.Kind == table.EmitInsert
}

// needsWords reports whether a rule shuffles registers or adds nodes, which may fail for values narrower than a word.
func (s *Selector) needsWords(rule *table.Rule) bool {
	return slices.ContainsFunc(s.table.Emits.At(rule.Emits), isShuffle) || hasStep(s.table.StepsToRun(rule), table.MakeNode)
}

// isOneInstruction reports whether a rule gives one instruction, and at most that one's first result.
func isOneInstruction(rule *table.Rule, emits []table.Emit) bool {
	first, second := rule.Results[0], rule.Results[1]
	return len(emits) == 1 && isInstruction(emits[0]) && second.Kind == table.NoArg &&
		(first.Kind == table.NoArg || first == table.Arg{Kind: table.TempArg})
}

func (s *Selector) hasExtraOperands(e *table.Emit) bool {
	return e.Args.Len() > s.table.Instructions[e.Instruction].Inputs.Len()
}

// makePlain prepares a program for plain nodes, and reports whether its rule can have them.
func (w *Worker) makePlain(p *program) bool {
	rule := w.ruleOf(p)
	var room [plainSlots]isel.Binding
	captures, ok := w.s.plainCapturesOf(rule, room[:0])
	if !ok || p.opensBlock || rule.Results[1].Kind != table.NoArg {
		return false
	}
	for _, b := range captures {
		if kindOf(b) == valueBinding && !slices.Contains(p.inputs[:p.numInputs], uint8(valueOf(b))) {
			p.inputs[p.numInputs] = uint8(valueOf(b))
			p.numInputs++
		}
	}
	switch emits, result := w.s.table.Emits.At(rule.Emits), rule.Results[0]; {
	case len(emits) == 0 && result.Kind == table.CaptureArg && kindOf(captures[result.Value]) == valueBinding:
		p.way, p.alias = asOperand, uint8(valueOf(captures[result.Value]))
	case isOneInstruction(rule, emits) && !w.s.hasExtraOperands(&emits[0]):
		p.way, p.single = onOperands, w.maker.newAction(&emits[0], func(arg table.Arg) table.Arg {
			b := captures[arg.Value]
			if kindOf(b) == valueBinding { // the node's operands stand in for its captures
				return table.Arg{Kind: table.CaptureArg, Value: int32(valueOf(b))}
			}
			return table.Arg{Kind: immediateArg, Value: int32(payloadOf(b))}
		})
	default:
		return false
	}
	p.isPlain = true
	return true
}

// plainSlots is the most slots that a rule with plain nodes uses.
const plainSlots = 2 * table.RootSlots

// plainCapturesOf appends a rule's captures for the case that its hooks pass their operands
// through. Each is an immediate or, as a value, the index of one of the node's operands.
// The shape of a node must answer all the rule's steps. ok is false if a hook passes nothing through.
func (s *Selector) plainCapturesOf(rule *table.Rule, captures []isel.Binding) (_ []isel.Binding, ok bool) {
	slots := [plainSlots]isel.Binding{1: isel.Val(0), isel.Val(1), isel.Val(2)}
	known := [plainSlots]bool{1: true, true, true}
	for _, step := range s.table.StepsToRun(rule) {
		if step.Kind != table.CallComplex {
			continue
		}
		hook := &s.hooks[step.Arg]
		if int(step.To)+int(step.N) > plainSlots || !s.table.Hooks[step.Arg].PassesOthers {
			return nil, false
		}
		hook.passThrough(slots[step.Slot], slots[step.To:][:step.N])
		for i := range table.Slot(step.N) {
			known[step.To+i] = true
		}
	}
	for _, slot := range s.table.Slots.At(rule.Captures) {
		if slot >= plainSlots || !known[slot] {
			return nil, false
		}
		captures = append(captures, slots[slot])
	}
	return captures, true
}
