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

// nodeError starts the message with the node's name and operation.
func (f *Function) nodeError(id NodeID, format string, args ...any) *Error {
	return f.Errorf(id, "%s (%s): %s", f.NodeName(id), f.OpName(f.Node(id).Op), fmt.Sprintf(format, args...))
}

// checkInner checks a node against its operation. It is lenient where LLVM is: any node may have
// glue, and any may be given a chain.
func (c *checker) checkInner(id NodeID, n *Node) *Error {
	f := c.f
	info := f.info(n.Op)
	results := 0
	for results < MaxResults && n.Types[results].IsValue() {
		results++
	}
	tail := n.packedTypes() >> (8 * uint(results)) // the types after the values
	if n.Types[0] == NoType || tail > uint64(Glue) && tail != uint64(Chain)|uint64(Glue)<<8 {
		return f.nodeError(id, "the results must be values, then a chain, then glue, not %s", appendTypes(nil, n))
	}

	types := append(c.types[:0], n.Types[0], n.Types[1], n.Types[2], n.Types[3])[:results]
	operands := f.Operands(n)
	chained, labels := false, 0
	for i, v := range operands {
		def := f.Def(v)
		switch t := def.Types[v&3]; {
		case t.IsValue():
			types = append(types, t)
		case def.Op.IsLeaf():
			types = append(types, t)
			labels++
		case t == Glue && i < len(operands)-1:
			return f.nodeError(id, "the glue %s must be the last operand", f.valueName(v))
		case t == Chain && i > 0 && n.Op != TokenFactor && info != nil:
			return f.nodeError(id, "operand %d (%s) is a chain, which only the first operand may be", i, f.valueName(v))
		case t == Chain:
			chained = true
		}
	}
	if c.types = types; info == nil {
		return nil
	}

	sig, values := &info.Signature, len(types)-results
	switch {
	case info.Properties&Chained != 0 && !chained:
		return f.nodeError(id, "the first operand must be a chain, such as t0 or a load's t5:1")
	case (info.Properties&Chained != 0 || n.Op <= TokenFactor) && Type(tail) != Chain:
		return f.nodeError(id, "the results must include a chain, but are %s", appendTypes(nil, n))
	case n.Op == EntryToken && len(operands) > 0:
		return f.nodeError(id, "it takes no operands")
	case info.Properties&Memory != 0 && n.Flags&HasMemory == 0:
		return f.nodeError(id, "it needs a memory operand, such as <(load (s32), addrspace 1)>")
	case results != int(sig.Results):
		return f.nodeError(id, "it gives %s, not %d", plural(int(sig.Results), "value"), results)
	case values < int(sig.Operands) && sig.Variadic:
		return f.nodeError(id, "it takes at least %s, not %d", plural(int(sig.Operands), "value operand"), values)
	case values != int(sig.Operands) && !sig.Variadic:
		return f.nodeError(id, "it takes %s, not %d", plural(int(sig.Operands), "value operand"), values)
	}
	for _, constraint := range sig.Constraints {
		if int(max(constraint.A, constraint.B)) < len(types) && !constraint.Holds(types[constraint.A], types[constraint.B]) {
			return c.violation(id, constraint, results)
		}
	}
	if n.Op < FirstTargetOp && (labels > 0 || hasOwnRules[n.Op] || n.Flags&HasMemory != 0) {
		return c.checkGeneric(id, n, results, labels)
	}
	return nil
}

// shape is all that checkInner looks at in most nodes.
type shape struct {
	operation uint64 // the number of operands, the Op and the result types
	operands  uint64 // for each, its Op if it is a leaf, and its type
}

// checkShape is checkInner with a memory of the shapes that have passed, which most nodes share.
func (c *checker) checkShape(id NodeID, n *Node) *Error {
	const mostOperands = 4
	f := c.f
	if n.numOperands > mostOperands || n.Flags&HasMemory != 0 || f.info(n.Op) == nil {
		return c.checkInner(id, n)
	}
	key := shape{operation: uint64(n.numOperands)<<48 | uint64(n.Op)<<32 | n.packedTypes()}
	operands := f.Operands(n)
	for _, v := range operands {
		def := f.Def(v)
		key.operands = key.operands<<16 | uint64(def.Types[v&3])
		if def.Op == ValueType { // its width matters too
			return c.checkInner(id, n)
		} else if def.Op.IsLeaf() {
			key.operands |= uint64(def.Op) << 8
		}
	}
	passed := &c.passed[(key.operation*hashMultiplier+key.operands)*hashMultiplier>>55]
	if *passed == key {
		return nil
	}
	err := c.checkInner(id, n)
	if err == nil {
		*passed = key
	}
	return err
}

// packedTypes returns the result types, the first in the lowest byte.
func (n *Node) packedTypes() uint64 {
	return uint64(n.Types[0]) | uint64(n.Types[1])<<8 | uint64(n.Types[2])<<16 | uint64(n.Types[3])<<24
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// describe names a position of a signature: "the result" or "operand 2 (t5)". Operands are
// numbered from 0 with the chain, as LLVM does.
func (c *checker) describe(id NodeID, position, results int) string {
	switch n := c.f.Node(id); {
	case position >= results:
		i := c.f.firstValue(n) + position - results
		return fmt.Sprintf("operand %d (%s)", i, c.f.valueName(c.f.Operand(n, i)))
	case results == 1:
		return "the result"
	}
	return fmt.Sprintf("result %d", position)
}

func (c *checker) violation(id NodeID, constraint Constraint, results int) *Error {
	at, need := constraint.Requirement(func(other uint8) string {
		return fmt.Sprintf("%s, which is %s", c.describe(id, int(other), results), c.types[other])
	})
	return c.mismatch(id, int(at), results, need)
}

func (c *checker) mismatch(id NodeID, position, results int, need string) *Error {
	return c.f.nodeError(id, "%s is %s, but must %s", c.describe(id, position, results), c.types[position], need)
}

// leafRule says that one value operand of an operation must be a kind of leaf.
type leafRule struct {
	operand     int
	first, last Op
	what        string
}

var (
	registerRule  = &leafRule{0, Register, Register, "a Register"}
	valueTypeRule = &leafRule{1, ValueType, ValueType, "a ValueType"}
	leafRules     = [FirstTargetOp]*leafRule{
		CopyFromReg:     registerRule,
		CopyToReg:       registerRule,
		AssertZext:      valueTypeRule,
		AssertSext:      valueTypeRule,
		SignExtendInReg: valueTypeRule,
		Br:              {0, BasicBlock, BasicBlock, "a BasicBlock"},
		BrCond:          {1, BasicBlock, BasicBlock, "a BasicBlock"},
		SetCC:           {2, SetFalse, SetTrue2, "a condition code"},
	}
	// hasOwnRules holds the operations that checkGeneric must see whatever their operands.
	hasOwnRules = [FirstTargetOp]bool{
		CopyFromReg: true, CopyToReg: true, AssertZext: true, AssertSext: true, SignExtendInReg: true, Br: true, BrCond: true,
		BuildPair: true, BuildVector: true, ScalarToVector: true, ExtractElement: true, InsertElement: true, ConcatVectors: true,
	}
)

// checkGeneric checks what a signature cannot say about a target-independent node.
// labels counts its operands that name something rather than give a value.
func (c *checker) checkGeneric(id NodeID, n *Node, results, labels int) *Error {
	f, types := c.f, c.types
	if rule := leafRules[n.Op]; rule != nil {
		leaf := f.Def(f.Operand(n, f.firstValue(n)+rule.operand))
		if leaf.Op < rule.first || leaf.Op > rule.last {
			return f.nodeError(id, "%s must be %s", c.describe(id, results+rule.operand, results), rule.what)
		}
		if leaf.Op == ValueType && (leaf.Width() == 0 || leaf.Width() > types[0].Bits()) {
			return f.nodeError(id, "the ValueType has %d bits, but the result is %s", leaf.Width(), types[0])
		}
		if leaf.Op != Register {
			labels--
		}
	}
	if labels > 0 {
		return f.nodeError(id, "a block, a type or a condition code stands where a value is needed")
	}
	switch n.Op {
	case BuildPair:
		if 2*types[1].Bits() != types[0].Bits() {
			return c.mismatch(id, 1, results, "be half as wide as the result, which is "+types[0].String())
		}
	case BuildVector, ConcatVectors:
		if got := (len(types) - 1) * types[1].Lanes(); got != types[0].Lanes() {
			return f.nodeError(id, "the operands give %s, but %s has %d", plural(got, "element"), types[0], types[0].Lanes())
		}
		if n.Op == BuildVector {
			return c.checkElements(id, 0, 1, len(types))
		}
	case ScalarToVector:
		return c.checkElements(id, 0, 1, 2)
	case InsertElement:
		return c.checkElements(id, 0, 2, 3)
	case ExtractElement:
		return c.checkElements(id, 1, 0, 1)
	}
	if m := f.MemOperand(n); m != nil {
		return c.checkMemory(id, n, m)
	}
	return nil
}

// checkElements checks that the positions from first up to end hold elements of the one at vector.
// LLVM lets an integer element travel in a wider type.
func (c *checker) checkElements(id NodeID, vector, first, end int) *Error {
	elem := c.types[vector].Elem()
	for i := first; i < end; i++ {
		if t := c.types[i]; t != elem && (t.IsVector() || !t.IsInt() || !elem.IsInt() || t.Bits() < elem.Bits()) {
			return c.violation(id, Constraint{Kind: ElemOf, A: uint8(i), B: uint8(vector)}, 1)
		}
	}
	return nil
}

func (c *checker) checkMemory(id NodeID, n *Node, m *MemOperand) *Error {
	f := c.f
	if genericOps[n.Op].Properties&Memory == 0 {
		return f.nodeError(id, "it takes no memory operand")
	}
	stores := n.Op == Store || n.Op == AtomicStore
	// The value is the result of a load, and the first operand of a store.
	switch value := c.types[0]; {
	case stores && m.Flags&Writes == 0:
		return f.nodeError(id, "the memory operand must say 'store'")
	case !stores && m.Flags&Reads == 0:
		return f.nodeError(id, "the memory operand must say 'load'")
	case m.Extension != NoExtension && stores != (m.Extension == Truncation):
		return f.nodeError(id, "only a load extends, and only a store truncates")
	case m.Extension != NoExtension && (m.Type.Bits() == 0 || m.Type.Bits() >= value.Bits()):
		return f.nodeError(id, "the type in memory, %s, must be narrower than the value's, %s", m.Type, value)
	case m.Bits != 0 && int(m.Bits) < m.Type.Bits():
		return f.nodeError(id, "the access has %d bits, too few for %s; a narrower one says so, as in ', zext from i8' or ', trunc to i8'", m.Bits, m.Type)
	}
	return nil
}
