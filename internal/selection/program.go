package selection

import (
	"cmp"
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/isel"
)

// This file prepares, once for a processor, everything about emitting a rule that does not depend
// on the node.
//
// Most nodes are plain: their shape alone shows that a rule matches, because each of its
// ComplexPatterns has declared that it passes such an operand through. A plain node runs no
// steps and saves no captures, and its instruction reads the node's own operands.

// programID is an index into prepared.programs.
type programID uint16

const noProgram programID = 0

// prepared holds what is worked out for the rules that the processor has.
type prepared struct {
	programs []program // by programID, which follows the operations and then the order of the rules
	actions  []action  // parallel to Table.Emits

	// These serve only while the programs are being made.
	layouts      map[layoutKey]*layout
	layoutMemory layoutMemory
}

func (s *Selector) ruleOf(id programID) *table.Rule { return &s.table.Rules[s.programs[id].rule-1] }

// program is a rule, as the matcher and the emitter read it. What most nodes need of it comes first.
type program struct {
	plain  action // the whole of a plain node's code, if that is an instruction
	single action // the whole of any other node's, likewise
	ways   [2]way // for other nodes, and for plain ones
	alias  uint8  // one more than the index of the operand that is a plain node's result; 0 if none is

	rule          machine.RuleRef
	keeps         machine.Flags // the root's flags that its last instruction keeps
	properties    table.Properties
	inherited     nodeMarks // the root's marks that its inputs get
	banks         banks     // of its results; 0 if they depend on the node
	folds         bool
	hasOnlyInputs bool // none of its captures stands for a folded node or for several operands
	needsWords    bool // it shuffles registers or adds nodes, which may fail for values narrower than a word

	gives     [table.FilteredOperands]nodeMarks // what a plain node passes on to each operand
	inputs    [table.FilteredOperands]uint8     // the operands that it needs, in the order of the captures
	numInputs uint8

	foreseeable uint8                  // how many steps come up to the last that a shape may answer
	otherSteps  outcome                // of those that no shape answers
	steps       table.Span[table.Step] // those that a node's features leave to run
	captures    table.Span[table.Slot]
}

// way says how a node is emitted.
type way uint8

const (
	byEmits    way = iota // by its rule's emits, or with no rule
	atTheEnd              // as a terminator
	onOperands            // as one instruction, on the node's own operands
	onCaptures            // as one instruction, on what its rule captured
	asOperand             // as nothing: its value is an operand's
)

func (p *program) opensBlock() bool {
	return p.properties&(table.Prologue|table.Terminator) == table.Prologue
}

func (p *program) isPlain() bool { return p.plain.exists() || p.alias != 0 }

// action is one instruction of a rule.
type action struct {
	layout     *layout
	opcode     machine.Opcode
	properties table.Properties
	keepsFlag  bool
	isUsual    bool          // its emission has only its declared operands to see to
	drops      machine.Flags // those that its opcode cannot have
	bus        int8          // how many scalars its operands that take either bank may read
}

func (a *action) exists() bool { return a.layout != nil }

func (s *Selector) preparePrograms(enabled []table.RuleID) {
	t := s.table
	s.programs = make([]program, 1+len(enabled))
	s.actions = make([]action, len(t.Emits))
	s.layouts = make(map[layoutKey]*layout, len(enabled)/3)
	for i, id := range enabled {
		s.programs[1+i].rule = machine.RuleRef(id) + 1
		s.prepareActions(&t.Rules[id])
		s.prepareProgram(&s.programs[1+i], &t.Rules[id])
	}
	for i := range t.Conversions {
		if c := &t.Conversions[i]; s.set.AllHold(c.Rule.Conditions) {
			a := s.prepareAction(&t.Emits[c.Rule.Emits.Start], layoutKey{converts: true}, nil)
			s.addConversion(c.Kind, s.set.Class(c.Class).Actual, &a)
		}
	}
	s.layouts = nil
}

func (s *Selector) prepareActions(rule *table.Rule) {
	for at := rule.Emits.Start; at < rule.Emits.End; at++ {
		if e := &s.table.Emits[at]; e.Kind == table.EmitInstruction && !s.actions[at].exists() {
			s.actions[at] = s.prepareAction(e, layoutKey{}, nil)
		}
	}
}

func (s *Selector) prepareProgram(p *program, rule *table.Rule) {
	emits := s.table.Emits.At(rule.Emits)
	p.steps = table.Span[table.Step]{Start: rule.Steps.Start + uint32(rule.Filtered), End: rule.Steps.End}
	p.captures, p.folds, p.properties = rule.Captures, rule.Folds, rule.Properties
	kinds := s.prepareSteps(p)
	p.hasOnlyInputs = !rule.Folds && !kinds.has(table.LoadRest)
	p.banks = fixedBanks(rule)
	p.keeps = machine.FloatFlags
	// The root's promise not to wrap says nothing about an instruction that does more than the root.
	if len(emits) == 1 && p.steps.Len() == 0 {
		p.keeps |= machine.WrapFlags
	}
	if !slices.ContainsFunc(emits, isInstruction) {
		p.inherited = leavesLoop // the result is its inputs' very bits
	}
	p.needsWords = slices.ContainsFunc(emits, isShuffle) || kinds.has(table.MakeNode)
	if len(emits) <= 1 && rule.Results[1].Kind == table.NoArg {
		result := rule.Results[0]
		if len(emits) == 1 && (result.Kind == table.NoArg || result == table.Arg{Kind: table.TempArg}) {
			p.single = s.actions[rule.Emits.Start]
		}
		if p.otherSteps == passes {
			s.preparePlain(p, rule, emits)
		}
	}
	if p.properties&table.Terminator != 0 {
		p.ways = [2]way{atTheEnd, atTheEnd}
	} else {
		p.ways[0] = keepIf(p.single.exists(), onCaptures)
		p.ways[1] = keepIf(p.plain.exists(), onOperands) | keepIf(p.alias != 0, asOperand)
	}
}

func isInstruction(e table.Emit) bool { return e.Kind == table.EmitInstruction }

func isShuffle(e table.Emit) bool {
	return e.Kind == table.EmitConcat || e.Kind == table.EmitSlice || e.Kind == table.EmitInsert
}

// preparePlain prepares a rule with one result for plain nodes, if it can have them.
func (s *Selector) preparePlain(p *program, rule *table.Rule, emits []table.Emit) {
	var room [plainSlots]isel.Binding
	captures, ok := s.plainCapturesOf(p, room[:0])
	if !ok {
		return
	}
	for _, b := range captures {
		if kindOf(b) == valueBinding && !slices.Contains(p.inputs[:p.numInputs], uint8(valueOf(b))) {
			p.inputs[p.numInputs] = uint8(valueOf(b))
			p.numInputs++
			p.gives[valueOf(b)] = needed | p.inherited
		}
	}
	switch result := rule.Results[0]; {
	case len(emits) == 0:
		if result.Kind == table.CaptureArg && kindOf(captures[result.Value]) == valueBinding {
			p.alias = uint8(valueOf(captures[result.Value])) + 1
		}
	case p.single.exists() && len(p.single.layout.extra) == 0:
		p.plain = s.prepareAction(&emits[0], layoutKey{steps: p.steps, captures: p.captures}, captures)
	}
}

// plainSlots is the most slots that a rule with plain nodes uses.
const plainSlots = 2 * table.RootSlots

// plainCapturesOf appends a rule's captures for the case that its hooks pass their operands
// through. Each is an immediate or, as a value, the index of one of the node's operands.
// The shape of a node must answer all the rule's steps. ok is false if a hook passes nothing through.
func (s *Selector) plainCapturesOf(p *program, captures []isel.Binding) (_ []isel.Binding, ok bool) {
	slots := [plainSlots]isel.Binding{1: isel.Val(0), isel.Val(1), isel.Val(2)}
	known := [plainSlots]bool{1: true, true, true}
	for _, step := range s.table.Steps.At(p.steps) {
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
	for _, slot := range s.table.Slots.At(p.captures) {
		if slot >= plainSlots || !known[slot] {
			return nil, false
		}
		captures = append(captures, slots[slot])
	}
	return captures, true
}

// prepareAction prepares an instruction, for a plain node if there are plainCaptures.
func (s *Selector) prepareAction(e *table.Emit, key layoutKey, plainCaptures []isel.Binding) action {
	inst := &s.table.Instructions[e.Instruction]
	key.results, key.inputs, key.args = inst.Results, inst.Inputs, e.Args
	a := action{layout: s.layouts[key], opcode: e.Instruction, properties: inst.Properties, keepsFlag: e.KeepsFlag}
	if !a.exists() {
		a.layout = s.newLayout(key, plainCaptures)
		s.layouts[key] = a.layout
	}
	const unusual = table.MayLoad | table.MayStore | table.Terminator | table.Call | table.WritesFlag
	l := a.layout
	a.isUsual = inst.Properties&unusual == 0 && len(l.extra) == 0 && l.results <= 1
	if inst.Properties&table.MayRaiseFPException == 0 {
		a.drops = machine.NoFPExcept
	}
	a.bus = unlimited
	if inst.Properties&table.UsesBus != 0 {
		limit := min(s.target.BusLimit, int(cmp.Or(inst.Bus, unlimited)))
		a.bus = int8(limit - int(inst.BusTaken))
	}
	return a
}
