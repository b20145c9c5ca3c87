package dag

import "fmt"

// info describes an operation, and is nil for one that the function's OpSet lacks.
func (f *Function) info(op Op) *OpInfo {
	if int(op) < len(f.Ops.infos) {
		return &f.Ops.infos[op]
	}
	return nil
}

// firstValue returns the index of an inner node's first operand that is not a chain.
func (f *Function) firstValue(n *Node) int {
	if n.numOperands > 0 && f.isChain(f.Operand(n, 0)) {
		return 1
	}
	return 0
}

// isChain tells a chain from the leaves that LLVM also types as one, such as condition codes.
func (g *Graph) isChain(v Value) bool {
	n := g.Def(v)
	return n.Types[v&3] == Chain && !n.Op.IsLeaf()
}

// nodeError starts the message with the node's name and operation.
func (f *Function) nodeError(id NodeID, format string, args ...any) *Error {
	return f.Errorf(id, "%s (%s): %s", f.NodeName(id), f.OpName(f.Node(id).Op), fmt.Sprintf(format, args...))
}

// nodeCheck is the check of one inner node against its operation. Positions count the value results
// and then the value operands, as in a [Constraint].
type nodeCheck struct {
	f  *Function
	id NodeID
	n  *Node

	types      []Type // by position
	results    int
	labels     int // the operands that name something, such as a block, rather than give a value
	takesChain bool
}

func (c *nodeCheck) errorf(format string, args ...any) *Error {
	return c.f.nodeError(c.id, format, args...)
}

// checkInner is lenient where LLVM is: any node may have glue, and a target's may be given a chain.
func (c *checker) checkInner(id NodeID, n *Node) *Error {
	check := &c.node
	*check = nodeCheck{f: c.f, id: id, n: n, types: check.types[:0]}
	if err := check.gatherResults(); err != nil {
		return err
	}
	info := c.f.info(n.Op)
	if err := check.gatherOperands(info != nil); err != nil || info == nil {
		return err
	}
	if err := check.checkProperties(info.Properties); err != nil {
		return err
	}
	if err := check.checkSignature(&info.Signature); err != nil || n.Op >= FirstTargetOp {
		return err
	}
	return check.checkGeneric()
}

func (c *nodeCheck) gatherResults() *Error {
	rest := c.n.Types[:]
	for ; len(rest) > 0 && rest[0].IsValue(); rest = rest[1:] {
		c.types = append(c.types, rest[0])
	}
	c.results = len(c.types)
	for _, t := range [...]Type{Chain, Glue, NoType, NoType, NoType} {
		if len(rest) > 0 && rest[0] == t {
			rest = rest[1:]
		}
	}
	if len(rest) > 0 || c.n.Types[0] == NoType {
		return c.errorf("the results must be values, then a chain, then glue, not %s", appendTypes(nil, c.n))
	}
	return nil
}

func (c *nodeCheck) gatherOperands(isKnown bool) *Error {
	f := c.f
	operands := f.Operands(c.n)
	for i, v := range operands {
		switch t := f.Type(v); {
		case t.IsValue():
			c.types = append(c.types, t)
		case f.Def(v).Op.IsLeaf():
			c.types = append(c.types, t)
			c.labels++
		case t == Glue && i < len(operands)-1:
			return c.errorf("the glue %s must be the last operand", f.valueName(v))
		case t == Chain && i > 0 && c.n.Op != TokenFactor && isKnown:
			return c.errorf("operand %d (%s) is a chain, which only the first operand may be", i, f.valueName(v))
		case t == Chain:
			c.takesChain = true
		}
	}
	return nil
}

func (c *nodeCheck) checkProperties(properties Properties) *Error {
	n := c.n
	isChained, isToken := properties&Chained != 0, n.Op == EntryToken || n.Op == TokenFactor
	switch {
	case isChained && !c.takesChain:
		return c.errorf("the first operand must be a chain, such as t0 or a load's t5:1")
	case (isChained || isToken) && !n.HasChain():
		return c.errorf("the results must include a chain, but are %s", appendTypes(nil, n))
	case !isChained && !isToken && n.Op < FirstTargetOp && (c.takesChain || n.HasChain()):
		return c.errorf("it neither takes nor gives a chain")
	case n.Op == EntryToken && n.numOperands > 0:
		return c.errorf("it takes no operands")
	case properties&Memory != 0 && n.Flags&HasMemory == 0:
		return c.errorf("it needs a memory operand, such as <(load (s32), addrspace 1)>")
	case properties&Memory == 0 && n.Flags&HasMemory != 0 && n.Op < FirstTargetOp:
		return c.errorf("it takes no memory operand")
	}
	return nil
}

func (c *nodeCheck) checkSignature(signature *Signature) *Error {
	switch values, wanted := len(c.types)-c.results, int(signature.Operands); {
	case c.results != int(signature.Results):
		return c.errorf("it gives %s, not %d", plural(int(signature.Results), "value"), c.results)
	case values < wanted && signature.Variadic:
		return c.errorf("it takes at least %s, not %d", plural(wanted, "value operand"), values)
	case values != wanted && !signature.Variadic:
		return c.errorf("it takes %s, not %d", plural(wanted, "value operand"), values)
	}
	for _, k := range signature.Constraints {
		if inRange(max(k.A, k.B), c.types) && !k.Holds(c.types[k.A], c.types[k.B]) {
			return c.violation(k)
		}
	}
	return nil
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// operandAt returns the index of the operand at a position. Operands are numbered from 0 with the
// chain, as LLVM does.
func (c *nodeCheck) operandAt(position int) int { return c.f.firstValue(c.n) + position - c.results }

func (c *nodeCheck) nodeAt(position int) *Node {
	return c.f.Def(c.f.Operand(c.n, c.operandAt(position)))
}

// describe names a position: "the result" or "operand 2 (t5)".
func (c *nodeCheck) describe(position int) string {
	switch {
	case position >= c.results:
		i := c.operandAt(position)
		return fmt.Sprintf("operand %d (%s)", i, c.f.valueName(c.f.Operand(c.n, i)))
	case c.results == 1:
		return "the result"
	}
	return fmt.Sprintf("result %d", position)
}

func (c *nodeCheck) violation(constraint Constraint) *Error {
	at, need := constraint.Requirement(func(other uint8) string {
		return fmt.Sprintf("%s, which is %s", c.describe(int(other)), c.types[other])
	})
	return c.mismatch(int(at), need)
}

func (c *nodeCheck) mismatch(position int, need string) *Error {
	return c.errorf("%s is %s, but must %s", c.describe(position), c.types[position], need)
}
