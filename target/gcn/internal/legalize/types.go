package legalize

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
)

// splitter rewrites each node that the rules refuse into nodes on the types that they know.
type splitter struct {
	*rewriter
	values []*value  // by value of in
	flags  dag.Flags // the current node's licences for floats, which its parts inherit
}

const floatFlags = dag.NoNaNs | dag.NoInfs | dag.NoSignedZeros | dag.AllowReciprocal | dag.AllowContract | dag.ApproxFunc | dag.AllowReassoc

func legalizeTypes(r *rewriter) bool {
	p := &splitter{rewriter: r, values: make([]*value, r.in.Len()*dag.MaxResults)}
	p.start()
	p.sources = make([]dag.NodeID, 0, 4*p.in.Len())
	for _, b := range p.in.Blocks {
		first := dag.NodeID(p.out.Len())
		for p.at = b.First; p.at < b.End && p.refusal == ""; p.at++ {
			p.rewrite(p.in.Node(p.at))
		}
		b.First, b.End = first, dag.NodeID(p.out.Len())
		p.out.Blocks = append(p.out.Blocks, b)
	}
	return true
}

func (p *splitter) rewrite(n *dag.Node) {
	if n.Op.IsLeaf() {
		p.values[p.at.Value(0)] = p.rewriteLeaf(n)
		return
	}
	var args []*value
	for _, v := range p.in.Operands(n) {
		args = append(args, p.values[v])
	}
	p.flags = n.Flags & floatFlags
	results := p.expand(n, args)
	if results == nil {
		p.copyNode(n, args)
		return
	}
	for i, result := range results {
		p.values[p.at.Value(i)] = result
	}
	if n.Flags&dag.Escapes != 0 && n.Types[0].IsValue() {
		p.keep(results)
	}
}

// keep makes the results of a node leave the graph, as the node's own did.
func (p *splitter) keep(results []*value) {
	n := dag.Node{Op: dag.Freeze, Flags: dag.Escapes}
	operands := []dag.Value{p.whole(results[0])}
	if len(results) > 1 && results[1].t.IsValue() {
		n.Op, operands = p.ops.Lookup("both"), append(operands, p.whole(results[1]))
	}
	for i, v := range operands {
		n.Types[i] = p.out.Type(v)
	}
	p.derive(n, 0, operands...)
}

func (p *splitter) rewriteLeaf(n *dag.Node) *value {
	t := n.Types[0]
	if n.Op == dag.Register && dag.Reg(n.Bits()).IsVirtual() && carrier(t) != t && carrier(t) != dag.NoType {
		reg := &p.out.Regs[n.Bits()]
		reg.Type, reg.Class = carrier(t), ""
	}
	switch {
	case n.Op.IsUndef() && carrier(t) != t:
		return p.undefined(t)
	case n.Op == dag.Constant || n.Op == dag.Register && carrier(t) != dag.NoType:
		return &value{t: t, whole: p.leaf(n.Op, carrier(t), n.Bits())}
	}
	return p.wrap(p.leaf(n.Op, t, n.Bits()))
}

// copyNode copies a node, with its values in the types that carry them.
func (p *splitter) copyNode(n *dag.Node, args []*value) {
	copied := *n
	for i, t := range n.Types {
		if copied.Types[i] = carrier(t); t != dag.NoType && copied.Types[i] == dag.NoType {
			p.refuse("no register holds a value of type %s", t)
		} else if n.Op >= dag.FirstTargetOp {
			copied.Types[i] = t // only its rules know what a target's node means on the type
		}
	}
	operands := make([]dag.Value, len(args))
	for i, arg := range args {
		if operands[i] = p.whole(arg); n.Op >= dag.FirstTargetOp && arg.t.Bits() == p.out.Type(operands[i]).Bits() {
			operands[i] = p.cast(operands[i], arg.t)
		} else if n.Op >= dag.FirstTargetOp && p.out.Type(operands[i]) != arg.t {
			p.refuse("it takes no operand of type %s", arg.t)
		}
	}
	id := p.add(copied, n.Detail(), operands...)
	for i, t := range n.Types {
		result := &value{t: t, whole: id.Value(i)}
		if c := carrier(t); c != copied.Types[i] && c.Bits() == t.Bits() {
			result.whole = p.cast(result.whole, c)
		} else if c != copied.Types[i] {
			p.refuse("it gives no result of type %s", t)
		}
		p.values[p.at.Value(i)] = result
	}
}

// expand returns the results of a node, or nil if the node is to stay as it is.
func (p *splitter) expand(n *dag.Node, args []*value) []*value {
	t := n.Types[0]
	switch {
	case n.Op < dag.Freeze || n.Op >= dag.AtomicFence:
		return nil
	case t.Elem() == dag.I128 || slices.ContainsFunc(args, func(v *value) bool { return v.t.Elem() == dag.I128 }):
		if n.Op != dag.Bitcast && n.Op != dag.Load && n.Op != dag.Store {
			p.refuse("i128 has no arithmetic; use two i64 values")
			return nil
		}
	}
	switch {
	case n.Op >= dag.Load:
		return p.expandAccess(n, args)
	case slices.ContainsFunc(args, func(v *value) bool { return v.t == dag.Glue }) || slices.Contains(n.Types[:], dag.Glue) || slices.Contains(n.Types[:], dag.Chain):
		if carrier(t) != t {
			p.refuse("a node with glue or a chain cannot have the type %s", t)
		}
		return nil
	case p.isLegal(n.Op, n.Types, args):
		return nil
	case n.Types[1] != dag.NoType:
		return p.expandPair(n.Op, t, args)
	case n.Op >= dag.AssertZext && n.Op <= dag.AssertNoFPClass:
		return args[:1]
	case n.Op >= dag.Bitcast:
		return []*value{p.rearrange(n, args)}
	}
	return []*value{p.compute(n.Op, t, args...)}
}

// isLegal reports whether the rules select a node with no side effect.
func (p *splitter) isLegal(op dag.Op, results types, args []*value) bool {
	s := shape{op: op, results: results, count: len(args), flags: p.flags & (dag.ApproxFunc | dag.AllowReciprocal)}
	if carrier(results[0]) != results[0] {
		return false
	}
	for i, arg := range args {
		o := operandShape{t: arg.t}
		if arg.whole != dag.NoValue {
			isIndex := i == len(args)-1 && (op == dag.ExtractElement || op == dag.InsertElement || op == dag.ExtractSubvector || op == dag.InsertSubvector)
			if leaf := p.out.Def(arg.whole); arg.t == dag.Chain {
				o.leaf, o.bits = leaf.Op, leaf.Bits()
			} else if isIndex && leaf.Op.IsConstant() {
				o.leaf = dag.Constant
			}
		}
		at := min(i, len(s.operands)-1)
		if carrier(arg.t) != arg.t || i > at && o != s.operands[at] {
			return false
		}
		s.operands[at] = o
	}
	return p.selects(s)
}

// compute returns the result of an operation that works element by element.
func (p *splitter) compute(op dag.Op, t dag.Type, args ...*value) *value {
	switch {
	case p.isLegal(op, types{t}, args):
		return p.emit(op, t, args...)
	case t.IsVector():
		return p.split(op, t, args)
	}
	return p.promote(op, t, args)
}

func (p *splitter) emit(op dag.Op, t dag.Type, args ...*value) *value {
	operands := make([]dag.Value, len(args))
	for i, arg := range args {
		operands[i] = p.whole(arg)
	}
	return p.wrap(p.derive(dag.Node{Op: op, Types: types{t}, Flags: p.flags}, 0, operands...).Value(0))
}
