package legalize

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/rewrite"
)

// splitter rewrites each node that the rules refuse into nodes on the types that they know.
type splitter struct {
	*Pass
	// values has, by value of In, those that were expanded or that an expansion has asked for. For any
	// other, what stands for it has its own type.
	values []*value
	// asWritten has, by node of In, those that are copied with their own types, whatever those are.
	asWritten []bool
	flags     dag.Flags // the current node's licences for floats, which its parts inherit
}

const floatFlags = dag.NoNaNs | dag.NoInfs | dag.NoSignedZeros | dag.AllowReciprocal | dag.AllowContract |
	dag.ApproxFunc | dag.AllowReassoc

// LegalizeTypes makes out from f.
func (p *Pass) LegalizeTypes(f, out *dag.Function) *rewrite.Refusal {
	p.Begin(f, out)
	p.splitter.run()
	return p.Done()
}

func (p *splitter) run() {
	p.values = reuse.Cleared(p.values, p.In.Len()*dag.MaxResults)
	p.asWritten = reuse.Cleared(p.asWritten, p.In.Len())
	for i := range p.Regs {
		if reg := &p.Regs[i]; !isCarrier[reg.Type] && carrier(reg.Type) != dag.NoType {
			reg.Type, reg.Class = carrier(reg.Type), ""
		}
	}
	for _, b := range p.In.Blocks {
		p.OpenBlock(b)
		for id := b.First; id < b.End && !p.Refused(); id++ {
			p.rewrite(id)
		}
	}
}

func (p *splitter) rewrite(id dag.NodeID) {
	n := p.In.Node(id)
	class := p.classOf(p.In, n.Op)
	p.At(id)
	switch {
	case rewrite.IsImplied(n):
	case n.Op == dag.CopyFromReg || n.Op == dag.CopyToReg:
		p.copyCarried(id)
	case p.isCovered(id) || p.isLegal(p.In, n, class):
		p.asWritten[id] = true
		p.CopyNode(id, p.inOwnType)
	case isTied(p.In, n):
		p.Refuse("a node with glue or a chain cannot have the type %s", n.Types[0])
	default:
		p.expandNode(id, n)
	}
}

// inOwnType returns a value of In in the type that it has there.
func (p *splitter) inOwnType(v dag.Value) dag.Value {
	if p.asWritten[v.Node()] || rewrite.IsImplied(p.In.Def(v)) {
		return p.Value(v)
	}
	t := p.In.Type(v)
	if !isCastable(t) {
		p.Refuse("it takes no operand of type %s", t)
		return p.Leaf(dag.Undef, t, 0)
	}
	expanded := p.valueOf(v)
	if !expanded.hasOwn {
		expanded.own, expanded.hasOwn = p.Cast(p.whole(expanded), t), true
	}
	return expanded.own
}

// valueOf returns a value of In in the form that expansions work on.
func (p *splitter) valueOf(v dag.Value) *value {
	if p.values[v] != nil {
		return p.values[v]
	}
	n, t := p.In.Def(v), p.In.Type(v)
	result := &value{t: t}
	switch {
	case isCarrier[t]:
		result.whole = p.Value(v)
	case n.Op.IsUndef():
		result = p.undefined(t)
	case n.Op.IsConstant():
		result = p.constant(t, n.Bits())
	case n.Op == dag.Register && carrier(t) != dag.NoType:
		result.whole = p.Leaf(n.Op, carrier(t), n.Bits())
	case !n.Op.IsLeaf() && isCastable(t):
		result.whole = p.Cast(p.Value(v), carrier(t))
	default:
		p.Refuse("no register holds a value of type %s", t)
		result = p.undefined(t)
	}
	p.values[v] = result
	return result
}

// copyCarried copies a CopyFromReg or a CopyToReg, with its value in the type that carries it.
func (p *splitter) copyCarried(id dag.NodeID) {
	n := *p.In.Node(id)
	t := n.Types[0]
	if isCarrier[t] && isCarrier[p.In.Type(p.In.Operand(&n, 1))] {
		p.asWritten[id] = true
		p.CopyNode(id, p.inOwnType)
		return
	}
	var operands []dag.Value
	for _, v := range p.In.Operands(&n) {
		operands = append(operands, p.whole(p.valueOf(v)))
	}
	n.Types[0] = carrier(t)
	copied := p.Add(n, 0, operands...)
	for result, t := range p.In.Node(id).Types {
		p.values[id.Value(result)] = &value{t: t, whole: copied.Value(result)}
	}
}

func (p *splitter) expandNode(id dag.NodeID, n *dag.Node) {
	args := make([]*value, n.NumOperands())
	for i, v := range p.In.Operands(n) {
		args[i] = p.valueOf(v)
	}
	p.flags = n.Flags & floatFlags
	results := p.expand(n, args)
	if results == nil { // the selector says what is wrong with it
		p.asWritten[id] = true
		p.CopyNode(id, p.inOwnType)
		return
	}
	for i, result := range results {
		p.values[id.Value(i)] = result
		if n.Uses(i) > 1 {
			result.openProduct = nil
		}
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
		n.Types[i] = p.Type(v)
	}
	p.Add(n, 0, operands...)
}

// expand returns the results of a node that has no rule, or nil if it knows no other way to them.
func (p *splitter) expand(n *dag.Node, args []*value) []*value {
	switch t := n.Types[0]; {
	case n.Op >= dag.FirstTargetOp:
		return []*value{p.wordByWord(n.Op, t, args)}
	case n.Op >= dag.Load:
		return p.expandAccess(n, args)
	case n.Types[1] != dag.NoType:
		return p.expandPair(n.Op, t, args)
	case n.Op >= dag.AssertZext && n.Op <= dag.AssertNoFPClass:
		return args[:1]
	case n.Op >= dag.Bitcast:
		return []*value{p.rearrange(n, args)}
	default:
		return []*value{p.compute(n.Op, t, args...)}
	}
}

// hasRule reports whether the rules select an operation with no side effect.
func (p *splitter) hasRule(op dag.Op, t dag.Type, args []*value) bool {
	if !isCarrier[t] || op == dag.FPow && needsExactPower(p.In, p.flags) {
		return false
	}
	s := shape{op: op, results: dag.Types{t}, flags: p.flags & shapingFlags, mode: p.Mode}
	for i, arg := range args {
		o := operandShape{t: arg.t}
		if arg.whole != dag.NoValue && isCarrier[arg.t] {
			o = operandShapeOf(p.Function, op, arg.whole, i == len(args)-1)
		}
		if !s.add(o) {
			return false
		}
	}
	return p.selects(s)
}

// compute returns the result of an operation that works element by element.
func (p *splitter) compute(op dag.Op, t dag.Type, args ...*value) *value {
	switch {
	case p.hasRule(op, t, args):
		return p.emit(op, t, args...)
	case t.IsVector():
		return p.split(op, t, args)
	case t == dag.I128 || args[0].t == dag.I128:
		return p.expandWide(op, t, args)
	}
	return p.promote(op, t, args)
}

// apply is [splitter.compute] for an operation whose result has the type of its first operand.
func (p *splitter) apply(op dag.Op, args ...*value) *value { return p.compute(op, args[0].t, args...) }

func (p *splitter) choose(condition, then, otherwise *value) *value {
	return p.compute(dag.Select, then.t, condition, then, otherwise)
}

// emit adds a node without asking whether it has a rule.
func (p *splitter) emit(op dag.Op, t dag.Type, args ...*value) *value {
	operands := make([]dag.Value, len(args))
	for i, arg := range args {
		operands[i] = p.whole(arg)
	}
	return p.wrap(p.Add(dag.Node{Op: op, Types: dag.Types{t}, Flags: p.flags}, 0, operands...).Value(0))
}
