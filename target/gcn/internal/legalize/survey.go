package legalize

import (
	"math/bits"
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/internal/selection"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// Needs says which passes have work in a function.
type Needs struct {
	Loops bool
	// Types says that some node has no rule of its own. One may still cover it with its user.
	Types bool
}

// Watch says which nodes of a function [Pass.Survey] must be shown.
func (l *Legalizer) Watch() selection.Watch {
	isWatched := func(op dag.Op, isSure bool) bool {
		if int(op) >= len(l.classes) || l.classes[op] >= byMemory || op == dag.FPow {
			return true // more than its shape decides what it needs
		}
		// An added rule may match a node only to rewrite it into one that has no rule.
		return l.classes[op] != always && (!isSure || l.hasAddedRules)
	}
	return selection.Watch{Op: isWatched, Types: nonCarriers()}
}

var nonCarriers = sync.OnceValue(func() (set table.TypeSet) {
	for t, is := range isCarrier {
		if !is {
			set = set.Or(table.TypesOf(dag.Type(t)))
		}
	}
	return set
})

// Survey finds what a function needs, given its doubtful nodes, and must come before each pass on it.
func (p *Pass) Survey(f *dag.Function, doubtful []dag.NodeID) (needs Needs) {
	if p.hasAddedRules {
		p.findCovered(f)
	}
	for _, id := range doubtful {
		n := f.Node(id)
		class := p.classOf(f, n.Op)
		isLegal := p.isLegal(f, n, class) || p.isCovered(id)
		needs.Types = needs.Types || !isLegal
		if !isLegal || class >= call || f.Portable && isUpdate(n.Op) {
			needs.Loops = needs.Loops || p.cutFor(f, id).kind != noCut
		}
	}
	return needs
}

// isLegal reports whether a node of f can stay as it is.
func (p *Pass) isLegal(f *dag.Function, n *dag.Node, class opClass) bool {
	key := fingerprint(n.Op) | fingerprint(n.Types[0])<<8 | fingerprint(f.Mode)<<16
	switch t := n.Types[0]; class {
	case byResult:
		if n.Op == dag.FPow && needsExactPower(f, n.Flags) {
			return false
		}
		key |= fingerprint(n.Flags&shapingFlags) << 24
	case byOperands:
		key |= operandsFingerprint(f, n) << 24
	case byMemory:
		if f.Portable && !isUpdate(n.Op) && !p.reachesAllMemory(f, f.MemOperand(n)) {
			return false
		}
		key |= accessFingerprint(f, n) << 22
	case byRegister:
		return isCarrier[t]
	case byWidth:
		return isCarrier[t] && t != dag.I1 && t.Bits() <= 2*wordBits
	default:
		return true
	}
	slot := p.recent.slot(key)
	if *slot == key {
		return true
	}
	legal := p.selectsNode(f, n)
	if legal {
		*slot = key
	}
	return legal
}

// fingerprint is the [shape] of a generic node, packed in one word so that looking it up takes one
// multiplication and one comparison. From the lowest bit it has the operation, the first result's
// type, the mode, and what the operation's class adds.
type fingerprint uint64

var _ = uint8(dag.FirstTargetOp) // a generic operation fits its byte

// recentShapes holds legal shapes, each in the slot of its hash.
type recentShapes [1 << recentBits]fingerprint

const recentBits = 10

func (r *recentShapes) slot(key fingerprint) *fingerprint {
	return &r[key*intbits.Golden>>(64-recentBits)]
}

// operandsFingerprint has a byte for the type of the first and of the second operand, and three for the last.
func operandsFingerprint(f *dag.Function, n *dag.Node) fingerprint {
	operands := f.Operands(n)
	key := fingerprint(f.Type(operands[0]))
	if len(operands) == 1 {
		return key
	}
	last := operandShapeOf(f, n.Op, operands[len(operands)-1], true)
	key |= fingerprint(f.Type(operands[1]))<<8 | fingerprint(last.leaf)<<16
	if last.leaf == dag.ValueType {
		return key | fingerprint(uint16(last.bits))<<24
	}
	return key | fingerprint(last.t)<<24
}

// accessFingerprint has 42 bits.
func accessFingerprint(f *dag.Function, n *dag.Node) fingerprint {
	m, operands := f.MemOperand(n), f.Operands(n)
	var key fingerprint
	add := func(field uint32, width int) { key = key<<width | fingerprint(field&(1<<width-1)) }
	add(uint32(f.Type(operands[1])), 8)                       // the stored value, or the pointer
	add(uint32(f.Type(operands[min(2, len(operands)-1)])), 4) // a store's pointer
	add(uint32(m.Type), 8)
	add(uint32(min(m.Space, 15)), 4)
	add(uint32(min(bits.TrailingZeros32(m.Align), 7)), 3)
	add(uint32(m.Extension), 3)
	add(uint32(m.Ordering), 3)
	add(uint32(m.Flags/dag.Volatile), 5) // up to NoClobber
	add(uint32(n.Flags/dag.Divergent), 1)
	add(uint32(min(n.Uses(0), 1)), 1)
	return key
}
