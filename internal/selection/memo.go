package selection

import (
	"math/bits"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// memoTable remembers what the shapes of nodes say about their rules. The memos are the states of
// a bottom-up automaton, built as they are met.
type memoTable struct {
	memos      []memo   // by memoID
	byHash     []memoID // an index, with open addressing; noMemo marks a free place
	hashShift  uint8    // takes a hash to a place in the index
	shortlists table.Pool[attempt]
}

type memoID uint32

// noMemo is the memo of a node that has no rules, and so no shape.
const noMemo memoID = 0

const (
	// The index starts with room for a small function's shapes, since fresh memory is dear.
	firstIndexBits = 10
	// placesPerMemo keeps the index so empty that a memo is nearly always at its home.
	placesPerMemo = 4
	// mostMemos is how many a worker keeps from one function to the next.
	mostMemos = 1 << 15
)

// memo is what one shape says.
type memo struct {
	shape
	// choice has a rule if the shape alone decides it, and then the node is plain.
	choice
	// The rules of the shortlist are tried in order. If none matches, the node is plain, unless
	// there is no plain rule.
	shortlist table.Span[attempt]
	plain     programID

	isSure     bool // some rule must match
	isDoubtful bool // see Survey.Doubtful
}

// attempt is a rule that a shape leaves open, and the steps that will tell.
type attempt struct {
	steps    []table.Step
	captures []table.Slot
	rule     table.RuleID
	program  programID // noProgram until it has matched
}

func (t *memoTable) resetMemos() {
	const usualMemos = 1 << firstIndexBits / placesPerMemo
	t.memos = append(make([]memo, 0, usualMemos), memo{})
	t.shortlists = make([]attempt, 0, usualMemos)
	t.resizeIndex(firstIndexBits)
}

func (t *memoTable) resizeIndex(sizeBits uint8) {
	t.byHash, t.hashShift = reuse.Cleared([]memoID(nil), 1<<sizeBits), 64-sizeBits
	for id := noMemo + 1; int(id) < len(t.memos); id++ {
		*t.placeOfMemo(t.memos[id].shape) = id
	}
}

// homeOf returns the place in the index at which the search for a shape starts.
func (t *memoTable) homeOf(s shape) int {
	mixed := bits.RotateLeft64(uint64(s.outline)*intbits.Golden, 32) + uint64(s.features)
	return int(mixed * intbits.Golden >> (t.hashShift % 64))
}

// placeOfMemo returns the place in the index that has the memo of a shape, or is to have it.
func (t *memoTable) placeOfMemo(s shape) *memoID {
	for at := t.homeOf(s); ; at = (at + 1) & (len(t.byHash) - 1) {
		if id := t.byHash[at]; id == noMemo || t.memos[id].shape == s {
			return &t.byHash[at]
		}
	}
}

// findMemo returns the memo of a shape, which it adds if the shape is new.
func (w *Worker) findMemo(s shape) *memo {
	place := w.placeOfMemo(s)
	id := *place
	if id == noMemo {
		id = memoID(len(w.memos))
		w.memos, *place = reuse.Append(w.memos, memo{shape: s, choice: choice{memo: id}}), id
		if placesPerMemo*len(w.memos) > len(w.byHash) {
			w.resizeIndex(64 - w.hashShift + 2)
		}
		w.fillMemo(id)
	}
	return &w.memos[id]
}

// adopt makes a node's choice that of a memo, less what its users have asked of it.
func (c *choice) adopt(m *memo) {
	asked := c.marks & (needed | leavesLoop)
	*c = m.choice
	c.marks |= asked
}

// changeUnit moves a uniform node into the vector unit, or out of it.
func (w *Worker) changeUnit(state *nodeState) {
	s := w.memos[state.memo].shape
	s.features ^= table.InVector
	state.adopt(w.findMemo(s))
}

// fillMemo works out what a new memo's shape says.
func (w *Worker) fillMemo(id memoID) {
	m := &w.memos[id]
	w.listRules(m)
	m.marks = waiting | keepIf(m.features&table.InVector != 0, inVector) | keepIf(m.outline.isRoot(), needed) |
		keepIf(m.outline&hasChainTrait != 0, chained) | keepIf(m.outline&escapesTrait != 0, inFull)
	if m.plain != noProgram && m.shortlist.Len() == 0 {
		m.rule = m.plain
		m.marks |= plain
	}
	// The rules that serve any operands are taken to serve these too, though their hooks look into them.
	if opaque := m.opaque(); !m.isSure && opaque != m.shape && w.watch.cares(m.outline) {
		isSure := w.findMemo(opaque).isSure
		m = &w.memos[id]
		m.isSure = isSure
	}
	m.isDoubtful = w.watch.lists(m.outline, m.isSure)
}

// listRules lists the rules that a node of the memo's shape may match, up to the first that it must.
func (w *Worker) listRules(m *memo) {
	s, key, seen := w.s, m.outline.key(), shape{m.asRulesSee(), m.outline}
	m.shortlist.Start = uint32(len(w.shortlists))
	candidates := s.table.CandidatesFor(m.outline.op())
	for i := range candidates {
		c := &candidates[i]
		if seen.features&c.Mask != c.Want || !s.table.TypeSets[c.Types].Has(key) || !s.set.AllHold(c.Conditions) {
			continue
		}
		rule := &s.table.Rules[c.Rule]
		foreseen, left := s.foresee(rule, seen)
		// A trace shows every rule's captures, so it takes no short cut.
		if foreseen == passes && w.tracer == nil {
			m.plain = w.plainProgram(c.Rule)
			m.plain = keepIf(w.programs[m.plain].isPlainFor(seen), m.plain)
		}
		if foreseen != fails && m.plain == noProgram {
			w.shortlists = reuse.Append(w.shortlists, attempt{left, s.table.Slots.At(rule.Captures), c.Rule, noProgram})
		}
		if foreseen >= passesOnceRun {
			m.isSure = hasWholeWords(m.outline) || !s.needsWords(rule)
			break
		}
	}
	m.shortlist.End = uint32(len(w.shortlists))
}

// hasWholeWords reports whether each element of a node's result and first operand has registers of its own.
func hasWholeWords(o outline) bool {
	return o.typeAt(0).Elem().Bits()%machine.WordBits == 0 && o.typeAt(1).Elem().Bits()%machine.WordBits == 0
}

// isPlainFor reports whether a program is plain, and needs each of a shape's first operands that is no leaf.
func (p *program) isPlainFor(s shape) bool {
	for i := range min(s.outline.count(), table.FilteredOperands) {
		op := s.features.Operand(i)
		if (op == dag.NoOp || !op.IsLeaf()) && !slices.Contains(p.inputs[:p.numInputs], uint8(i)) {
			return false
		}
	}
	return p.isPlain
}
