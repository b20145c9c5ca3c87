package isel

import (
	"math/bits"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// memos remembers what the shapes of nodes say about their rules. The memos are the states of a
// bottom-up automaton, built as they are met.
type memos struct {
	hashed     []memo // with open addressing, and at most half full
	hashShift  uint8  // takes a hash to an index
	numUsed    int
	shortlists table.Pool[ruleRef]
}

// The memos start with room for a small function's shapes, since fresh memory is dear. Past the
// most, they start afresh.
const (
	firstMemoBits = 8
	mostMemoBits  = 16
)

// memo is what one shape says.
type memo struct {
	features table.Features
	subject  subject
	// The rules of the shortlist are tried in order. If none matches, the node is plain, unless
	// there is no plain rule.
	shortlist table.Span[ruleRef]
	plain     ruleRef
	// gives has the marks that each operand gets from a plain node.
	gives [table.FilteredOperands + 1]nodeMarks
	// isEnough says that the node is plain, and that cover has nothing to do but give those marks.
	isEnough bool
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
	return op
}

// hashMultiplier is 2^64 over the golden ratio. It mixes every bit of a key into the top ones.
const hashMultiplier = 0x9e3779b97f4a7c15

// memoOf returns the memo of a node with the given value operands. features has those of its
// bank and its memory operand.
func (w *worker) memoOf(n *dag.Node, operands []dag.Value, features table.Features) *memo {
	if n.Uses(0) > 0 {
		features |= table.ResultUsed
	}
	key := n.Types[0]
	if len(operands) > 0 && int(n.Op) < len(w.byOp) {
		asked, first := w.byOp[n.Op].asksAbout, w.f.Def(operands[0])
		firstType := first.Types[operands[0].Result()]
		if table.KeyIsOperand(n.Op, key) {
			key = firstType
		}
		features |= table.TypeFeatures(firstType) | table.OperandFeatures(0, asked.shown(first.Op))
		if len(operands) > 1 {
			features |= table.OperandFeatures(1, asked.shown(w.f.Def(operands[1]).Op))
		}
		if len(operands) > 2 {
			features |= table.OperandFeatures(2, asked.shown(w.f.Def(operands[2]).Op))
		}
	}
	subject := subjectOf(n.Op, key, w.f.Mode)
	if m := &w.hashed[w.placeOfMemo(subject, features)]; m.features == features && m.subject == subject {
		return m
	}
	return w.findMemo(subject, features)
}

func (ms *memos) placeOfMemo(subject subject, features table.Features) int {
	return int((uint64(features) + uint64(subject)*hashMultiplier) * hashMultiplier >> (ms.hashShift % 64))
}

// probe returns the memo of a shape, or the empty one that is to become it.
func (ms *memos) probe(subject subject, features table.Features) *memo {
	for at := ms.placeOfMemo(subject, features); ; at = (at + 1) & (len(ms.hashed) - 1) {
		if m := &ms.hashed[at]; m.subject == 0 || m.features == features && m.subject == subject {
			return m
		}
	}
}

// growMemos makes room for four times as many memos.
func (ms *memos) growMemos() {
	old, size := ms.hashed, max(bits.Len(uint(len(ms.hashed)))+1, firstMemoBits)
	if size > mostMemoBits {
		old, size, *ms = nil, firstMemoBits, memos{}
	}
	ms.hashed, ms.hashShift = reuse.ClearedWithRoom([]memo(nil), 1<<size, 0), uint8(64-size)
	for _, m := range old {
		if m.subject != 0 {
			*ms.probe(m.subject, m.features) = m
		}
	}
}

// findMemo returns the memo of a shape, which it adds if the shape is new.
func (w *worker) findMemo(subject subject, features table.Features) *memo {
	m := w.probe(subject, features)
	if m.subject != 0 {
		return m
	}
	if w.numUsed++; 2*w.numUsed > len(w.hashed) {
		w.growMemos()
		m = w.probe(subject, features)
	}
	m.features, m.subject = features, subject
	w.fillMemo(m)
	return m
}

// fillMemo lists the rules that a node of the memo's shape may match, up to the first that it must.
func (w *worker) fillMemo(m *memo) {
	s, features := w.s, m.features.Canonical()
	m.shortlist.Start = uint32(len(w.shortlists))
	candidates := s.candidatesFor(m.subject)
	for i := range candidates {
		c := &candidates[i]
		if !s.admits(c, m.subject, features) {
			continue
		}
		rule, foreseen := refOf(c.rule), c.outcome
		if foreseen == depends {
			foreseen = s.foresee(rule, m.subject, features)
		}
		// A trace shows every rule's captures, so it takes no short cut.
		if foreseen == passes && s.programs[rule].isPlain() && w.tracer == nil {
			m.plain = rule
		} else if foreseen != fails {
			w.shortlists = append(w.shortlists, rule)
		}
		if foreseen == passes {
			break
		}
	}
	m.shortlist.End = uint32(len(w.shortlists))
	p := &s.programs[m.plain]
	m.isEnough = m.plain != 0 && m.shortlist.Len() == 0 && p.properties&table.Prologue == 0
	for _, i := range p.inputs[:p.numInputs] {
		m.gives[i] = needed
	}
}
