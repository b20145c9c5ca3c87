package isel

import (
	"math"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// memos remembers what the shapes of nodes say about their rules. The memos are the states of a
// bottom-up automaton, built as they are met.
type memos struct {
	hashed  [1 << memoBits]memo // with open addressing
	numUsed int
	// shortlists holds, for each memo, a count and then that many rules.
	shortlists []table.RuleID
}

const (
	memoBits = 10
	// The memos start afresh when they near either limit.
	mostMemos       = 3 << memoBits / 4
	mostShortlisted = math.MaxUint16
)

// memo is what one shape says.
type memo struct {
	features  table.Features
	subject   subject
	plain     ruleRef // the rule that wins if it is the only one to try, and its program is plain
	shortlist uint16  // where the rules that may match are listed
}

// subject holds an operation, the type that its rules are indexed by, and the function's mode. It
// is one word so that a memo is found with two comparisons, and is never zero.
type subject uint32

func subjectOf(op dag.Op, key dag.Type, mode dag.Mode) subject {
	return subject(op)<<16 | subject(key)<<8 | subject(mode)
}

func (s subject) op() dag.Op     { return dag.Op(s >> 16) }
func (s subject) key() dag.Type  { return dag.Type(s >> 8) }
func (s subject) mode() dag.Mode { return dag.Mode(s) }

// opFilter is a set of operations that may hold others too: it has one bit for every 64th.
type opFilter uint64

func (f opFilter) mayHave(op dag.Op) bool { return f&(1<<(op%64)) != 0 }

// filterOf returns a filter that has the operations which are the given ones to a rule.
func filterOf(canonical ...dag.Op) (f opFilter) {
	for _, op := range canonical {
		f |= 1 << (op % 64)
		for alike := op + 1; alike <= dag.Poison && table.Canonical(alike) == op; alike++ {
			f |= 1 << alike
		}
	}
	return f
}

// shown returns an operand's operation as a memo's features have it. To keep the memos few, one
// that no rule for the user asks about is left out.
func (f opFilter) shown(op dag.Op) dag.Op {
	if !f.mayHave(op) {
		op = dag.NoOp
	}
	return min(op, table.MaxOps)
}

// hashMultiplier is 2^64 over the golden ratio. It mixes every bit of a key into the top ones.
const hashMultiplier = 0x9e3779b97f4a7c15

// memoFor returns the memo of a shape.
func (w *worker) memoFor(subject subject, features table.Features) *memo {
	hash := (uint64(features) ^ uint64(subject)<<32 ^ uint64(subject)) * hashMultiplier >> (64 - memoBits)
	for ; ; hash++ {
		m := &w.hashed[hash%uint64(len(w.hashed))]
		if m.features == features && m.subject == subject {
			return m
		}
		if m.subject == 0 {
			return w.addMemo(m, subject, features)
		}
	}
}

func (w *worker) addMemo(m *memo, subject subject, features table.Features) *memo {
	if w.numUsed == mostMemos || len(w.shortlists) > mostShortlisted {
		w.memos = memos{shortlists: w.shortlists[:0]}
		return w.memoFor(subject, features)
	}
	w.numUsed++
	start := len(w.shortlists)
	*m = memo{features: features, subject: subject, shortlist: uint16(start)}
	var isCertain bool
	w.shortlists, isCertain = w.s.appendShortlist(append(w.shortlists, 0), subject, features.Canonical())
	rules := w.shortlists[start+1:]
	w.shortlists[start] = table.RuleID(len(rules))
	// A trace shows every rule's captures, so it takes no short cut.
	if isCertain && w.tracer == nil {
		if last := refOf(rules[len(rules)-1]); w.s.programs[last].isPlain() {
			m.plain = last
			w.shortlists[start]--
		}
	}
	return m
}

// rulesOf returns the rules to try, in order, before the memo's plain one.
func (w *worker) rulesOf(m *memo) []table.RuleID {
	list := w.shortlists[m.shortlist:]
	return list[1:][:list[0]]
}

// appendShortlist appends the rules that a node of the given shape may match, up to the first that
// it must, and reports whether there is such a one.
func (s *Selector) appendShortlist(rules []table.RuleID, subject subject, features table.Features) (
	_ []table.RuleID, isCertain bool,
) {
	for _, c := range s.candidatesFor(subject) {
		if features&c.Mask != c.Want || !s.table.TypeSets[c.types].Has(subject.key()) {
			continue
		}
		switch s.foresee(c.rule, subject, features) {
		case passes:
			return append(rules, c.rule), true
		case unknown:
			rules = append(rules, c.rule)
		}
	}
	return rules, false
}

// outcome is what a shape alone says of a step, or of all of a rule's.
type outcome uint8

const (
	fails outcome = iota
	unknown
	passes
)

func outcomeOf(holds bool) outcome {
	if holds {
		return passes
	}
	return fails
}

func (s *Selector) foresee(id table.RuleID, subject subject, features table.Features) outcome {
	worst := passes
	for _, step := range s.table.Steps.At(s.programs[refOf(id)].steps) {
		worst = min(worst, s.foreseeStep(step, subject, features))
	}
	return worst
}

func (s *Selector) foreseeStep(step table.Step, subject subject, features table.Features) outcome {
	switch {
	case !isForeseeable(step):
		return unknown
	case step.Kind == table.CheckMode:
		return outcomeOf(subject.mode()&dag.Mode(step.N) == dag.Mode(step.Arg))
	case step.Kind == table.CheckType:
		return outcomeOf(s.table.TypeSets[step.Arg].Has(features.Type()))
	}
	hook := &s.table.Hooks[step.Arg]
	if hook.LooksAt == nil || slices.Contains(hook.LooksAt, features.Operand(int(step.Slot)-1)) {
		return unknown
	}
	return outcomeOf(hook.PassesOthers)
}

// isForeseeable reports whether a step asks only what the shape of a node may answer.
func isForeseeable(step table.Step) bool {
	return step.Kind == table.CheckMode || step.Kind == table.CheckType && step.Slot == 1 || isOperandHook(step)
}

// isOperandHook reports whether a step calls a ComplexPattern on an operand whose operation is
// among the node's features.
func isOperandHook(step table.Step) bool {
	return step.Kind == table.CallComplex && step.Slot >= 1 && step.Slot <= table.FilteredOperands
}
