package legalize

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// An added rule may select a node whose shape does not show it: one on a type of the rule's own, with a
// constant operand, or inside a larger pattern. This file finds those, so that lowering leaves them.

// deepestTree is how many levels of operands a tree takes in, at most.
const deepestTree = 4

func (p *Pass) isCovered(id dag.NodeID) bool { return p.hasAddedRules && p.covered[id] }

func (p *Pass) findCovered(f *dag.Function) {
	p.covered = reuse.Cleared(p.covered, f.Len())
	isMember := func(v dag.Value) bool { return p.canJoinTree(f, f.Def(v)) }
	for id := dag.NodeID(f.Len() - 1); id >= 0; id-- {
		n := f.Node(id)
		if p.covered[id] || n.Op < dag.Freeze || n.NumOperands() == 0 || isTied(f, n) || !isCastable(n.Types[0]) {
			continue
		}
		if m := f.MemOperand(n); m != nil && f.Portable && !p.reachesAllMemory(f, m) {
			continue
		}
		if p.lacksRule(f, n) || slices.ContainsFunc(f.Operands(n), isMember) {
			p.coverTree(f, id)
		}
	}
}

// coverTree marks the largest tree at a node that the rules select.
func (p *Pass) coverTree(f *dag.Function, root dag.NodeID) {
	for depth := deepestTree; depth >= 0; depth-- {
		p.treeProber.begin(p.ops, f.Mode)
		p.treeProber.Masks = append(p.treeProber.Masks, f.Masks...)
		t := tree{Pass: p, f: f, inputs: map[dag.Value]dag.Value{}}
		if _, ok := t.add(root, depth, dag.Escapes); ok && p.treeProber.isSelectedBy(p.engine) {
			for _, member := range t.members {
				p.covered[member] = true
			}
			return
		}
		if len(t.members) == 1 {
			return
		}
	}
}

// tree copies some nodes of f to the prober.
type tree struct {
	*Pass
	f       *dag.Function
	members []dag.NodeID
	inputs  map[dag.Value]dag.Value
}

func (t *tree) add(id dag.NodeID, depth int, flags dag.Flags) (v dag.Value, ok bool) {
	b, n := &t.treeProber, *t.f.Node(id)
	t.members = append(t.members, id)
	operands := slices.Clone(t.f.Operands(&n))
	for i, v := range operands {
		switch def, typ := t.f.Def(v), t.f.Type(v); {
		case def.Op.IsConstant() || def.Op.IsUndef() || def.Op.IsLeaf() && typ == dag.Chain:
			operands[i] = b.Leaf(def.Op, typ, def.Bits())
		case typ == dag.Chain:
			operands[i] = b.Entry()
		case depth > 0 && t.canJoinTree(t.f, def):
			if operands[i], ok = t.add(v.Node(), depth-1, 0); !ok {
				return dag.NoValue, false
			}
		case isCastable(typ):
			if _, isKnown := t.inputs[v]; !isKnown {
				t.inputs[v] = b.unknown(typ, def.Flags)
			}
			operands[i] = t.inputs[v]
		default:
			return dag.NoValue, false
		}
	}
	n.Flags |= flags
	if m := t.f.MemOperand(&n); m != nil {
		return b.Access(n, *m, operands...).Value(0), true
	}
	return b.Add(n, n.Detail(), operands...).Value(0), true
}

// canJoinTree reports whether a node of f has no rule of its own, one result and one user.
func (p *Pass) canJoinTree(f *dag.Function, n *dag.Node) bool {
	return n.Uses(0) == 1 && n.Types[1] == dag.NoType && n.Types[0].IsValue() && p.lacksRule(f, n)
}

// lacksRule reports whether a node of f is a generic operation that the rules do not select on its own.
func (p *Pass) lacksRule(f *dag.Function, n *dag.Node) bool {
	class := p.classOf(f, n.Op)
	return class >= byResult && class <= byMemory && !p.isLegal(f, n, class) && !isTied(f, n) && !p.selectsNode(f, n)
}
