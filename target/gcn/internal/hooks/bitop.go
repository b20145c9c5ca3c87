package hooks

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

func (h *hooks) addTruthTables() {
	h.Predicates["bitwise_tree"] = func(m *isel.Match, v dag.Value) bool {
		// One word has rules of its own for two operations.
		least := 2
		if m.Func().Type(v).Bits() == 32 {
			least = 3
		}
		return bitwiseTreeAt(m, v).saved >= least ||
			m.Reject("it does not end %d or more bitwise operations on three values", int64(least))
	}
	for i, name := range [...]string{"BitwiseSource0", "BitwiseSource1", "BitwiseSource2"} {
		h.Transforms[name] = func(m *isel.Match, in []isel.Binding) isel.Binding {
			tree := bitwiseTreeAt(m, in[0].Value())
			return isel.Val(tree.sources[min(i, tree.numSources-1)])
		}
	}
	h.Transforms["TruthTable"] = func(m *isel.Match, in []isel.Binding) isel.Binding {
		tree := bitwiseTreeAt(m, in[0].Value())
		return isel.Imm(int64(tree.truthTable(m.Func(), in[0].Value())))
	}
}

// mostBitwise bounds the operations of a bitwiseTree.
const mostBitwise = 8

// bitwiseTree is some ands, ors and xors that end in one root, and the values that they start from.
type bitwiseTree struct {
	sources    [mostBitwise + 1]dag.Value
	references [mostBitwise + 1]int // to each source, from the tree
	numSources int
	saved      int // the operations that nothing else needs
}

// bitwiseTreeAt returns the largest tree with a given root that one v_bitop3 computes with no copy.
// It takes in later nodes first, so by the turn of a shared one it has met all of its users in the tree.
func bitwiseTreeAt(m *isel.Match, root dag.Value) (best bitwiseTree) {
	f, tree := m.Func(), bitwiseTree{sources: [mostBitwise + 1]dag.Value{root}, numSources: 1}
	for next, step := 0, 0; next >= 0 && step < mostBitwise; next, step = tree.nextToExpand(f), step+1 {
		if tree.expand(f, next, step == 0); tree.fitsOneInstruction(m) {
			best = tree
		}
	}
	return best
}

func isBitwise(op dag.Op) bool { return op == dag.And || op == dag.Or || op == dag.Xor }

func (t *bitwiseTree) hasAllUsesOf(f *dag.Function, source int) bool {
	return t.references[source] >= f.Def(t.sources[source]).Uses(0)
}

// nextToExpand returns the latest source that is an operation of the tree's alone, or a not, which is free.
func (t *bitwiseTree) nextToExpand(f *dag.Function) (latest int) {
	latest = -1
	for i, v := range t.sources[:t.numSources] {
		_, mask, isXor := withConstant(f, v, dag.Xor)
		isFree := t.hasAllUsesOf(f, i) || isXor && mask == -1
		if n := f.Def(v); isBitwise(n.Op) && n.Divergent() && isFree && (latest < 0 || v > t.sources[latest]) {
			latest = i
		}
	}
	return latest
}

// expand puts a source's operands in its place.
func (t *bitwiseTree) expand(f *dag.Function, source int, isRoot bool) {
	if isRoot || t.hasAllUsesOf(f, source) {
		t.saved++
	}
	n, last := f.Def(t.sources[source]), t.numSources-1
	t.sources[source], t.references[source], t.numSources = t.sources[last], t.references[last], last
	for _, v := range f.Operands(n) {
		if bits, ok := f.Constant(v); ok && (bits == 0 || bits == -1) {
			continue
		}
		at := slices.Index(t.sources[:t.numSources], v)
		if at < 0 {
			at = t.numSources
			t.sources[at], t.references[at], t.numSources = v, 0, at+1
		}
		t.references[at]++
	}
}

func (t *bitwiseTree) fitsOneInstruction(m *isel.Match) bool {
	onBus := 0
	for _, v := range t.sources[:t.numSources] {
		if bits, isConstant := m.Func().Constant(v); isScalar(m, v) && (!isConstant || !isa.IsInlineInt(bits)) {
			onBus++
		}
	}
	return t.numSources >= 1 && t.numSources <= 3 && onBus <= 1
}

// truthTable returns a value of the tree for each of the eight settings of its sources.
func (t *bitwiseTree) truthTable(f *dag.Function, v dag.Value) uint8 {
	if at := slices.Index(t.sources[:t.numSources], v); at >= 0 {
		return [...]uint8{0xf0, 0xcc, 0xaa}[at]
	}
	n := f.Def(v)
	if n.Op.IsConstant() {
		return uint8(n.Bits())
	}
	a, b := t.truthTable(f, f.Operand(n, 0)), t.truthTable(f, f.Operand(n, 1))
	switch n.Op {
	case dag.And:
		return a & b
	case dag.Or:
		return a | b
	}
	return a ^ b
}
