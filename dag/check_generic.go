package dag

// This file checks what a signature cannot say about a target-independent node.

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
		CopyFromReg:      registerRule,
		CopyToReg:        registerRule,
		AssertZext:       valueTypeRule,
		AssertSext:       valueTypeRule,
		SignExtendInReg:  valueTypeRule,
		Br:               {0, BasicBlock, BasicBlock, "a BasicBlock"},
		BrCond:           {1, BasicBlock, BasicBlock, "a BasicBlock"},
		SetCC:            {2, SetFalse, SetTrue2, "a condition code"},
		ExtractSubvector: {1, Constant, TargetConstant, "a constant"},
		InsertSubvector:  {2, Constant, TargetConstant, "a constant"},
		Load:             {1, Undef, Poison, "undef, as there are no indexed loads"},
		Store:            {2, Undef, Poison, "undef, as there are no indexed stores"},
	}
	detailedOps = [FirstTargetOp]bool{
		AssertZext: true, AssertSext: true, SignExtendInReg: true, ExtractSubvector: true, InsertSubvector: true,
		AtomicFence: true, InlineAsm: true,
	}
)

// looksAtDetails reports whether the check of an operation depends on the details of its leaves.
func looksAtDetails(op Op) bool { return op < FirstTargetOp && detailedOps[op] }

func (c *nodeCheck) checkGeneric() *Error {
	if c.n.Op == InlineAsm {
		return c.checkAssembly()
	}
	if err := c.checkLeafOperands(); err != nil {
		return err
	}
	types := c.types
	if last := len(types) - 1; endsInCount(c.n.Op) && types[last].Elem() == I1 && types[1].Elem() != I1 {
		return c.mismatch(last, "be a wider integer, as it is a count or an index")
	}
	switch c.n.Op {
	case AssertZext, AssertSext, SignExtendInReg:
		if width := c.nodeAt(2).Width(); width == 0 || width > types[0].Bits() {
			return c.errorf("the ValueType has %d bits, but the result is %s", width, types[0])
		}
	case SetCC:
		return c.checkCondition()
	case BuildPair:
		if 2*types[1].Bits() != types[0].Bits() {
			return c.mismatch(1, "be half as wide as the result, which is "+types[0].String())
		}
	case BuildVector, ConcatVectors:
		return c.checkParts()
	case ScalarToVector:
		return c.checkElement(1, 0)
	case InsertElement:
		return c.checkElement(2, 0)
	case ExtractElement:
		return c.checkElement(0, 1)
	case ExtractSubvector:
		return c.checkSubvector(0, 1, 2)
	case InsertSubvector:
		return c.checkSubvector(2, 0, 3)
	case AtomicFence:
		return c.checkFence()
	}
	if m := c.f.MemOperand(c.n); m != nil {
		return c.checkMemory(m)
	}
	return nil
}

func endsInCount(op Op) bool {
	return op >= Shl && op <= FShr || op == FLdexp || op == ExtractElement || op == InsertElement
}

func (c *nodeCheck) checkLeafOperands() *Error {
	ruled := -1
	if rule := leafRules[c.n.Op]; rule != nil {
		ruled = c.results + rule.operand
		if op := c.nodeAt(ruled).Op; op < rule.first || op > rule.last {
			return c.errorf("%s must be %s", c.describe(ruled), rule.what)
		}
	}
	for position := c.results; position < len(c.types); position++ {
		switch {
		case position == ruled:
		case !c.types[position].IsValue():
			return c.errorf("a block, a type or a condition code stands where a value is needed")
		case c.nodeAt(position).Op == Register:
			return c.errorf("%s is a register, not its value; read it with CopyFromReg", c.describe(position))
		}
	}
	return nil
}

func (c *nodeCheck) checkCondition() *Error {
	if c.types[0].Elem() != I1 {
		return c.mismatch(0, "be i1; extend that for a wider value")
	}
	code := c.nodeAt(3).Op
	if isOrdered := code > SetFalse && code < SetUGT || code == SetUNE; isOrdered && !c.types[1].IsFloat() {
		return c.errorf("%s compares floats, but the operands are %s", c.f.OpName(code), c.types[1])
	}
	return nil
}

// checkParts checks that a node's operands make up its result, a vector.
func (c *nodeCheck) checkParts() *Error {
	whole, parts := c.types[0], c.types[1:]
	if got := len(parts) * parts[0].Lanes(); got != whole.Lanes() {
		return c.errorf("the operands give %s, but %s has %d", plural(got, "element"), whole, whole.Lanes())
	}
	for i, part := range parts {
		if c.n.Op == BuildVector {
			if err := c.checkElement(1+i, 0); err != nil {
				return err
			}
		} else if part != Vector(whole.Elem(), parts[0].Lanes()) {
			return c.mismatch(1+i, "be "+Vector(whole.Elem(), parts[0].Lanes()).String())
		}
	}
	return nil
}

// checkElement lets an integer element travel in a wider type, as LLVM does.
func (c *nodeCheck) checkElement(element, vector int) *Error {
	t, wanted := c.types[element], c.types[vector].Elem()
	if t != wanted && (t.IsVector() || !t.IsInt() || !wanted.IsInt() || t.Bits() < wanted.Bits()) {
		return c.violation(Constraint{Kind: ElemOf, A: uint8(element), B: uint8(vector)})
	}
	return nil
}

func (c *nodeCheck) checkSubvector(part, whole, index int) *Error {
	partType, wholeType := c.types[part], c.types[whole]
	if partType.Elem() != wholeType.Elem() {
		return c.mismatch(part, "be a vector of "+wholeType.Elem().String())
	}
	if first := c.nodeAt(index).Bits(); first < 0 || first > int64(wholeType.Lanes()-partType.Lanes()) {
		return c.errorf("a %s at the index %d does not lie within a %s", partType, first, wholeType)
	}
	return nil
}

func (c *nodeCheck) checkFence() *Error {
	ordering, scope := c.nodeAt(0), c.nodeAt(1)
	switch {
	case !ordering.Op.IsConstant() || !scope.Op.IsConstant() || scope.Bits() < 0:
		return c.errorf("the ordering and the scope must be constants, and not negative")
	case uint64(ordering.Bits()) > uint64(SeqCst) || nameOf(orderingNames[:], Ordering(ordering.Bits())) == "":
		return c.errorf("the ordering is %d, which is none of LLVM's: "+
			"4 is acquire, 5 release, 6 acq_rel and 7 seq_cst", ordering.Bits())
	}
	return nil
}

func (c *nodeCheck) checkMemory(m *MemOperand) *Error {
	op := c.n.Op
	stores, loads := op == Store || op == AtomicStore, op == Load || op == AtomicLoad
	// The value is the result of a load and the first operand of a store; the pointer comes next.
	switch value, pointer := c.types[0], c.f.Ops.Conventions.PointerType(m.Space); {
	case stores && m.Flags&(Reads|Writes) != Writes:
		return c.errorf("the memory operand must say 'store'")
	case loads && m.Flags&(Reads|Writes) != Reads:
		return c.errorf("the memory operand must say 'load'")
	case !stores && !loads && m.Flags&(Reads|Writes) != Reads|Writes:
		return c.errorf("the memory operand must say 'load store'")
	case stores && m.Ordering == Acquire, loads && m.Ordering == Release, (stores || loads) && m.Ordering == AcqRel:
		return c.errorf("it cannot have the ordering %s", nameOf(orderingNames[:], m.Ordering))
	case m.Extension != NoExtension && stores != (m.Extension == Truncation):
		return c.errorf("only a load extends, and only a store truncates")
	case m.Extension != NoExtension && (m.Type.Bits() == 0 || m.Type.Bits() >= value.Bits()):
		return c.errorf("the type in memory, %s, must be narrower than the value's, %s", m.Type, value)
	case m.Bits != 0 && int(m.Bits) < m.Type.Bits():
		return c.errorf("the access has %d bits, too few for %s; a narrower one says so, "+
			"as in ', zext from i8' or ', trunc to i8'", m.Bits, m.Type)
	case c.types[1].IsVector() || c.types[1].Bits() < pointer.Bits():
		return c.errorf("%s is %s, but a pointer into addrspace %d is %s", c.describe(1), c.types[1], m.Space, pointer)
	}
	return nil
}
