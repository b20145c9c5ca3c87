package dag

import "slices"

// Check reports the first way in which f breaks the package's invariants or its operations'
// signatures, as an [*Error]. A function that was read from text has passed already.
func (f *Function) Check() error {
	err := f.checkStructure()
	if err == nil {
		err = new(checker).checkMeaning(f)
	}
	if err != nil {
		return err
	}
	return nil
}

// checkStructure checks what the reader gets right by construction: that every index is in range,
// and that nodes are in order. Until it passes, a node cannot even be printed.
func (f *Function) checkStructure() *Error {
	if f.Ops == nil {
		return f.errorAtLine(0, "the function has no OpSet")
	}
	if len(f.Blocks) == 0 {
		return f.errorAtLine(0, "the function has no blocks")
	}
	if err := f.checkHeaderStructure(); err != nil {
		return err
	}
	stack := make(map[int64]bool, len(f.Stack))
	for _, object := range f.Stack {
		if stack[int64(object.Index)] {
			return f.errorAtLine(0, "stack object %d is declared twice", object.Index)
		}
		stack[int64(object.Index)] = true
	}
	var next NodeID
	numbers := make(map[uint32]bool, len(f.Blocks))
	for i := range f.Blocks {
		b := &f.Blocks[i]
		switch {
		case numbers[b.Number]:
			return f.errorAtLine(b.Line, "bb.%d is defined twice", b.Number)
		case b.First != next || b.End < b.First || int(b.End) > f.Len():
			return f.errorAtLine(b.Line, "bb.%d has the nodes from %d to %d, but must start at %d and end by %d", b.Number, b.First, b.End, next, f.Len())
		}
		numbers[b.Number], next = true, b.End
		if err := f.checkBlockStructure(b, stack); err != nil {
			return err
		}
	}
	if int(next) != f.Len() {
		return f.Errorf(next, "node %d is in no block", next)
	}
	return nil
}

func inRange[I ~int32 | ~uint32 | ~int64, T any](i I, s []T) bool {
	return i >= 0 && int64(i) < int64(len(s))
}

func (f *Function) checkHeaderStructure() *Error {
	numbers := make(map[uint32]bool, len(f.Regs))
	for _, reg := range f.Regs {
		if numbers[reg.Number] {
			return f.errorAtLine(0, "two registers have the number %d", reg.Number)
		}
		numbers[reg.Number] = true
	}
	for i, param := range f.Params {
		if !inRange(param.Reg, f.Regs) {
			return f.errorAtLine(0, "parameter %d has no register in Regs", i)
		}
	}
	for i, in := range f.LiveIns {
		if !inRange(^in.Physical, f.Symbols) || in.Virtual != NoReg && !inRange(in.Virtual, f.Regs) {
			return f.errorAtLine(0, "live-in %d names a register that does not exist", i)
		}
	}
	return nil
}

func (f *Function) checkBlockStructure(b *Block, stack map[int64]bool) *Error {
	if slices.ContainsFunc(b.Successors, func(e Edge) bool { return !inRange(e.To, f.Blocks) }) {
		return f.errorAtLine(b.Line, "a successor of bb.%d does not exist", b.Number)
	}
	badInput := func(in PhiInput) bool { return !inRange(in.Reg, f.Regs) || !inRange(in.From, f.Blocks) }
	for _, phi := range b.Phis {
		if !inRange(phi.Result, f.Regs) || slices.ContainsFunc(phi.Inputs, badInput) {
			return f.errorAtLine(phi.Line, "a phi of bb.%d names a register or a block that does not exist", b.Number)
		}
	}
	lastInner := NoNode
	for id := b.First; id < b.End; id++ {
		n := f.Node(id)
		if n.Op == NoOp || int(n.Op) >= f.Ops.Len()+len(f.UnknownOps) {
			return f.Errorf(id, "node %d has the undefined operation %d", id, n.Op)
		}
		if missing := f.missingDetail(n, stack); missing != "" {
			return f.Errorf(id, "node %d (%s) refers to a %s that does not exist", id, f.OpName(n.Op), missing)
		}
		if n.Op.IsLeaf() {
			continue
		}
		for i, v := range f.Operands(n) {
			if v.Node() < b.First || v.Node() >= id || f.Type(v) == NoType {
				return f.Errorf(id, "operand %d of %s is not a result of an earlier node in its block", i, f.NodeName(id))
			}
		}
		if source := f.gluedTo(n); source != NoNode && source != lastInner {
			return f.Errorf(id, "%s is glued to %s, but %s stands between them", f.NodeName(id), f.NodeName(source), f.NodeName(lastInner))
		}
		lastInner = id
	}
	return nil
}

// missingDetail names the kind of thing that n's detail should index but does not.
func (f *Function) missingDetail(n *Node, stack map[int64]bool) string {
	exists, what := true, ""
	switch bits := n.Bits(); {
	case n.Flags&HasMemory != 0 && n.Op != VectorShuffle:
		exists, what = !n.Op.IsLeaf() && inRange(n.detail, f.Memory), "memory operand"
	case n.Op == Register:
		exists, what = inRange(bits, f.Regs) || inRange(^bits, f.Symbols), "register"
	case n.Op == FrameIndex || n.Op == TargetFrameIndex:
		exists, what = stack[bits], "stack object"
	case n.Op == BasicBlock:
		exists, what = inRange(bits, f.Blocks), "block"
	case n.Op >= GlobalAddress && n.Op <= Metadata:
		exists, what = inRange(bits, f.Symbols), "symbol"
	case n.Op == VectorShuffle:
		lanes := n.Types[0].Lanes()
		exists, what = n.Flags&HasMemory == 0 && int(n.detail)+lanes <= len(f.Masks) &&
			!slices.ContainsFunc(f.mask(n), func(lane int8) bool { return lane < -1 || int(lane) >= 2*lanes }), "mask lane"
	}
	if exists {
		return ""
	}
	return what
}

func (f *Function) mask(shuffle *Node) []int8 {
	return f.Masks[shuffle.detail:][:shuffle.Types[0].Lanes()]
}

// checker checks what text can get wrong too: types, registers and control flow.
type checker struct {
	f            *Function
	written      []bool // by register
	predecessors adjacency
	// By block, the latest block that it follows and precedes, and the latest phi that names it.
	follows, precedes []BlockID
	named             []*Phi
	types             []Type     // of one node's value results and operands
	passed            [512]shape // valid while the OpSet is the same, as it is for one Parser
}

func (c *checker) checkMeaning(f *Function) *Error {
	c.f, c.written = f, filled(c.written, len(f.Regs), false)
	c.follows, c.precedes = filled(c.follows, len(f.Blocks), noBlock), filled(c.precedes, len(f.Blocks), noBlock)
	c.named = filled(c.named, len(f.Blocks), nil)
	c.predecessors.reset(len(f.Blocks))
	for i := range f.Blocks {
		for _, edge := range f.Blocks[i].Successors {
			c.predecessors.add(int32(edge.To), int32(i))
		}
	}
	if err := c.checkEntryValues(); err != nil {
		return err
	}
	for i := range f.Blocks {
		b := &f.Blocks[i]
		for _, edge := range b.Successors {
			c.follows[edge.To] = BlockID(i)
		}
		if err := c.checkPhis(BlockID(i)); err != nil {
			return err
		}
		for id := b.First; id < b.End; id++ {
			var err *Error
			if n := f.Node(id); n.Op.IsLeaf() {
				err = c.checkLeaf(id, n, BlockID(i))
			} else {
				err = c.checkShape(id, n)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

const writtenTwice = "%%%d is written twice; a virtual register has one definition"

// write records a definition of r and reports whether it is the first.
func (c *checker) write(r Reg) bool {
	first := !c.written[r]
	c.written[r] = true
	return first
}

func (c *checker) checkEntryValues() *Error {
	f := c.f
	for _, param := range f.Params {
		reg := f.Regs[param.Reg]
		if !c.write(param.Reg) {
			return f.errorAtLine(0, writtenTwice, reg.Number)
		}
		if sizesDiffer(reg.Type, param.Type) {
			return f.errorAtLine(0, "%%%d is a parameter of type %s, but is used as %s", reg.Number, param.Type, reg.Type)
		}
	}
	for _, in := range f.LiveIns {
		if in.Virtual != NoReg && !c.write(in.Virtual) {
			return f.errorAtLine(0, writtenTwice, f.Regs[in.Virtual].Number)
		}
	}
	return nil
}

func sizesDiffer(a, b Type) bool {
	return a != b && a.Bits() != b.Bits() && a.Bits() != 0 && b.Bits() != 0
}

func (c *checker) checkPhis(id BlockID) *Error {
	f := c.f
	b := &f.Blocks[id]
	if len(b.Phis) == 0 {
		return nil
	}
	c.predecessors.each(int32(id), func(from int32) { c.precedes[from] = id })
	for i := range b.Phis {
		phi := &b.Phis[i]
		result := f.Regs[phi.Result]
		if !c.write(phi.Result) {
			return f.errorAtLine(phi.Line, writtenTwice, result.Number)
		}
		for _, in := range phi.Inputs {
			if c.precedes[in.From] != id {
				return f.errorAtLine(phi.Line, "the phi of %%%d names %%bb.%d, which is not a predecessor of bb.%d", result.Number, f.Blocks[in.From].Number, b.Number)
			}
			if input := f.Regs[in.Reg]; sizesDiffer(input.Type, result.Type) {
				return f.errorAtLine(phi.Line, "the phi of %%%d, of type %s, reads %%%d, of type %s", result.Number, result.Type, input.Number, input.Type)
			}
			c.named[in.From] = phi
		}
		missing := noBlock
		c.predecessors.each(int32(id), func(from int32) {
			if c.named[from] != phi {
				missing = BlockID(from)
			}
		})
		if missing != noBlock {
			return f.errorAtLine(phi.Line, "the phi of %%%d has no value for the predecessor %%bb.%d", result.Number, f.Blocks[missing].Number)
		}
		if len(phi.Inputs) == 0 {
			return f.errorAtLine(phi.Line, "the phi of %%%d has no inputs", result.Number)
		}
	}
	return nil
}

func (c *checker) checkLeaf(id NodeID, n *Node, block BlockID) *Error {
	f, t := c.f, n.Types[0]
	fits := t.IsValue()
	switch {
	case n.Op == Constant || n.Op == TargetConstant:
		fits = t.IsInt() && !t.IsVector()
	case n.Op.IsConstant():
		fits = t.IsFloat() && !t.IsVector()
	case n.Op == BasicBlock || n.Op >= Metadata:
		fits = t == Chain
	}
	if !fits {
		return f.Errorf(id, "%s cannot have the type %s", f.OpName(n.Op), t)
	}
	switch bits := n.Bits(); {
	case n.Op == Register && bits >= 0 && sizesDiffer(t, f.Regs[bits].Type):
		return f.Errorf(id, "%%%d is used as %s here, but as %s elsewhere", f.Regs[bits].Number, t, f.Regs[bits].Type)
	case n.Op == BasicBlock && c.follows[bits] != block:
		return f.Errorf(id, "%%bb.%d is a branch target, but not a successor of bb.%d", f.Blocks[bits].Number, f.Blocks[block].Number)
	}
	return nil
}
