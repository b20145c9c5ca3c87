package selection

import (
	"math/bits"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// memoTable remembers what the shapes of nodes say about their rules. The memos are the states of
// a bottom-up automaton, built as they are met.
type memoTable struct {
	memos      []memo   // by memoID
	byHash     []memoID // an index, with open addressing; rootMemo marks a free place
	hashShift  uint8    // takes a hash to a place in the index
	shortlists table.Pool[attempt]
}

type memoID uint32

// The first memos are those of the nodes that have no rules, and so no shape.
const (
	rootMemo memoID = iota // the node is emitted whether or not another needs it
	idleMemo               // the node takes no instruction
)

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
	// The rules of the shortlist are tried in order. If none matches, the node is plain, unless
	// there is no plain rule.
	shortlist table.Span[attempt]
	plain     programID
	marks     nodeMarks // what the shape tells of the node
	// gives has the marks that a plain node passes on to each operand.
	gives [table.FilteredOperands]nodeMarks

	isDecided  bool // the node is plain, and cover has nothing to do but pass on its marks
	isSure     bool // some rule must match
	isDoubtful bool // see Survey.Doubtful
}

// attempt is a rule that a shape leaves open, and the steps that will tell.
type attempt struct {
	steps    []table.Step
	captures []table.Slot
	program  programID
}

func (t *memoTable) resetMemos() {
	const usualMemos = 1 << firstIndexBits / placesPerMemo
	t.memos = append(make([]memo, 0, usualMemos), memo{marks: needed}, memo{isDecided: true})
	t.shortlists = make([]attempt, 0, usualMemos)
	t.resizeIndex(firstIndexBits)
}

func (t *memoTable) resizeIndex(sizeBits uint8) {
	t.byHash, t.hashShift = reuse.Cleared([]memoID(nil), 1<<sizeBits), 64-sizeBits
	for id := idleMemo + 1; int(id) < len(t.memos); id++ {
		*t.placeOfMemo(t.memos[id].shape) = id
	}
}

// hashMultiplier is 2^64 over the golden ratio. It mixes every bit of a key into the top ones.
const hashMultiplier = 0x9e3779b97f4a7c15

// homeOf returns the place in the index at which the search for a shape starts.
func (t *memoTable) homeOf(s shape) int {
	mixed := bits.RotateLeft64(uint64(s.outline)*hashMultiplier, 32) + uint64(s.features)
	return int(mixed * hashMultiplier >> (t.hashShift % 64))
}

// placeOfMemo returns the place in the index that has the memo of a shape, or is to have it.
func (t *memoTable) placeOfMemo(s shape) *memoID {
	for at := t.homeOf(s); ; at = (at + 1) & (len(t.byHash) - 1) {
		if id := t.byHash[at]; id == rootMemo || t.memos[id].shape == s {
			return &t.byHash[at]
		}
	}
}

// findMemo returns the memo of a shape, which it adds if the shape is new.
func (w *Worker) findMemo(s shape) memoID {
	place := w.placeOfMemo(s)
	if *place != rootMemo {
		return *place
	}
	id := memoID(len(w.memos))
	w.memos, *place = append(w.memos, memo{shape: s}), id
	if placesPerMemo*len(w.memos) > len(w.byHash) {
		w.resizeIndex(64 - w.hashShift + 2)
	}
	w.fillMemo(id)
	return id
}

// inOtherUnit returns the memo of a shape that differs from the given one's only in being in the
// vector unit or not.
func (w *Worker) inOtherUnit(id memoID) memoID {
	s := w.memos[id].shape
	s.features ^= table.InVector
	return w.findMemo(s)
}

// fillMemo works out what a new memo's shape says.
func (w *Worker) fillMemo(id memoID) {
	m := &w.memos[id]
	w.listRules(m)
	m.marks = keepIf(m.features&table.InVector != 0, inVector) | keepIf(m.outline.isRoot(), needed) |
		keepIf(m.outline&hasChainTrait != 0, chained) | keepIf(m.outline&escapesTrait != 0, inFull)
	if m.plain != noProgram {
		m.planPlain(&w.programs[m.plain])
	}
	// The rules that serve any operands are taken to serve these too, though their hooks look into them.
	if opaque := m.opaque(); !m.isSure && opaque != m.shape && w.watch.cares(m.outline) {
		isSure := w.memos[w.findMemo(opaque)].isSure
		m = &w.memos[id]
		m.isSure = isSure
	}
	m.isDoubtful = w.watch.lists(m.outline, m.isSure)
}

// listRules lists the rules that a node of the memo's shape may match, up to the first that it must.
func (w *Worker) listRules(m *memo) {
	s, key, seen := w.s, m.outline.key(), shape{m.asRulesSee(), m.outline}
	m.shortlist.Start = uint32(len(w.shortlists))
	candidates := s.candidatesFor(m.outline.op(), key)
	for i := range candidates {
		c := &candidates[i]
		if seen.features&c.Mask != c.Want || !s.table.TypeSets[c.types].Has(key) {
			continue
		}
		p := &s.programs[c.program]
		foreseen, left := s.foresee(p, seen)
		// A trace shows every rule's captures, so it takes no short cut.
		if foreseen == passes && p.isPlain() && w.tracer == nil {
			m.plain = c.program
		} else if foreseen != fails {
			w.shortlists = append(w.shortlists, attempt{left, s.table.Slots.At(p.captures), c.program})
		}
		if foreseen >= passesOnceRun {
			m.isSure = !p.needsWords || hasWholeWords(m.outline)
			break
		}
	}
	m.shortlist.End = uint32(len(w.shortlists))
}

// hasWholeWords reports whether each element of a node's result and first operand has registers of its own.
func hasWholeWords(o outline) bool {
	return o.typeAt(0).Elem().Bits()%machine.WordBits == 0 && o.typeAt(1).Elem().Bits()%machine.WordBits == 0
}

// planPlain copies to a memo what cover needs of its plain rule, so that it reads nothing else.
func (m *memo) planPlain(p *program) {
	m.isDecided = m.shortlist.Len() == 0 && p.properties&table.Prologue == 0
	m.marks |= keepIf(m.isDecided, plain)
	m.gives = p.gives
}
