package dag

import (
	"bytes"
	"math"
)

// readOperands appends the rest of n's operands to the graph's, where they start at n.first.
func (p *Parser) readOperands(n *Node, name *spelling) {
	f := p.f
	var id heldID
	for more := !p.atEnd() && p.peek(0) != ','; more; {
		start, index := p.pos, len(f.own.operands)-int(n.first)
		v := NoValue
		if target, ok := p.label(); ok {
			v = p.readReference(reference{id: target, pos: int32(start)}, index)
		} else if leaf, inner, ok := p.readInline(); !ok {
			if index == 0 && !p.at("!dbg") {
				p.expected("an operand or a flag")
			}
			p.readLocation()
			break
		} else if inner != NoValue {
			v = inner
		} else if name.intrinsic && !id.held && p.mayBeIntrinsicID(n, leaf.op, index) {
			id = heldID{true, leaf, index, start}
		} else {
			v = p.addLeaf(leaf, start)
		}
		if f.own.operands = append(f.own.operands, v); v != NoValue {
			f.own.nodes[v.Node()].use(v.Result())
		}
		if p.pos == len(p.text) {
			break
		}
		more = p.acceptByte(',') || p.acceptToken(",")
		p.skipSpace()
	}
	if p.pos < len(p.text) {
		p.readLineEnd()
	}
	if id.held {
		p.settleIntrinsicID(n, id)
	}
	if n.Op == Load || n.Op == Store {
		p.addOmittedOffset(n)
	}
	count := len(f.own.operands) - int(n.first)
	if count > MaxOperands {
		p.failAt(0, "the node has more than the limit of %d operands", MaxOperands)
	}
	n.numOperands = uint16(count)
}

func (n *Node) use(result int) {
	if uses := &n.uses[result&3]; *uses < math.MaxUint8 {
		*uses++
	}
}

func (n *Node) hasResult(result uint8) bool { return result < MaxResults && n.Types[result] != NoType }

// readReference finishes an operand such as "t5:1". It returns NoValue if t5 is yet to come.
func (p *Parser) readReference(ref reference, index int) Value {
	b := &p.block
	if p.acceptByte(':') {
		ref.result = uint8(p.unsigned(math.MaxUint8))
	}
	def, found := b.ids.get(ref.id)
	if !found {
		b.forward = append(b.forward, forwardRef{ref, NoNode, int32(index)})
		return NoValue
	}
	n := &p.f.own.nodes[def.node]
	if !n.hasResult(ref.result) {
		p.failAt(int(ref.pos), "%s", p.noSuchResult(ref, def.node))
		return NoValue
	}
	if t := n.Types[ref.result]; !t.IsValue() {
		b.disordered = b.disordered || t == Glue && def.node != b.lastInner
		b.lateChain = b.lateChain || t == Chain && index > 0
	}
	return def.node.Value(int(ref.result))
}

func (p *Parser) noSuchResult(ref reference, node NodeID) string {
	types := string(appendTypes(nil, p.f.Node(node)))
	if ref.result >= MaxResults && p.f.Node(node).hasResult(MaxResults-1) {
		return ref.String() + " is past the last result that a node can have; the first are " + types
	}
	return ref.String() + " does not exist: the results of " + ref.id.String() + " are " + types
}

// readInline reads an operand such as "Constant:i32<4>". LLVM writes any node with no operands so:
// a leaf is returned for the caller to add, and another node is added and returned as inner.
func (p *Parser) readInline() (leaf leafKey, inner Value, ok bool) {
	start := p.pos
	text := operandText(p.rest())
	slot := p.leaves.slot(text)
	if slot.holds(text) && (p.isCaptured() || !slot.meaning.typ.IsFloat()) { // a float may need a warning
		p.pos += len(text)
		return slot.meaning, NoValue, true
	}
	word := p.opWord()
	if len(word) == 0 || !isLetter(word[0]) || !p.acceptByte(':') || !isLetter(p.peek(0)) {
		p.pos = start
		return leaf, NoValue, false
	}
	n := Node{Op: p.opOf(p.spellings.lookup(word)), Types: [MaxResults]Type{p.readType()}}
	if n.Op.IsLeaf() {
		leaf = p.readLeaf(&n)
		// A space may come before a divergence mark, which has to be seen each time.
		if n.Op.isSelfContained() && p.err == nil && p.pos == start+len(text) && bytes.IndexByte(text, ' ') < 0 {
			slot.remember(text, leaf)
		}
		return leaf, NoValue, true
	}
	for i := 1; i < MaxResults && p.peek(0) == ',' && isLetter(p.peek(1)); i++ {
		p.pos++
		n.Types[i] = p.readType()
	}
	p.readDetails(&n)
	p.block.disordered, p.block.lateChain = true, true // it may stand between glued nodes, or be a chain
	return leaf, p.addNode(&n, label{number: noID}, start).Value(0), true
}

// heldID is a constant that may be an intrinsic's id. It joins the graph only if it is not.
type heldID struct {
	held       bool
	leaf       leafKey
	index, pos int
}

func (p *Parser) mayBeIntrinsicID(n *Node, operand Op, index int) bool {
	if operand != TargetConstant && operand != Constant || index > 1 {
		return false
	}
	if index == 0 {
		return true
	}
	first := p.f.own.operands[n.first]
	return first == NoValue || p.f.isChain(first)
}

// settleIntrinsicID drops the id, unless the count of operands shows that the text left it out.
func (p *Parser) settleIntrinsicID(n *Node, id heldID) {
	f := p.f
	operands := f.own.operands[n.first:]
	values := len(operands) - id.index
	if last := operands[len(operands)-1]; last != NoValue && f.Type(last) == Glue {
		values--
	}
	afterValue := id.index == 1 && operands[0] == NoValue && !n.HasChain()
	if info := f.info(n.Op); afterValue || info != nil && values <= int(info.Signature.Operands) {
		operands[id.index] = p.addLeaf(id.leaf, id.pos)
		f.Use(operands[id.index])
		p.block.disordered = true
		return
	}
	copy(operands[id.index:], operands[id.index+1:])
	f.own.operands = f.own.operands[:len(f.own.operands)-1]
	// This node's forward references are the last, and have no user yet.
	for i := len(p.block.forward) - 1; i >= 0 && p.block.forward[i].user == NoNode; i-- {
		if ref := &p.block.forward[i]; int(ref.operand) > id.index {
			ref.operand--
		}
	}
}

// addOmittedOffset supplies the undef that ends the operands of a load or a store.
func (p *Parser) addOmittedOffset(n *Node) {
	f := p.f
	operands := f.own.operands[n.first:]
	if len(operands) != int(genericOps[n.Op].Signature.Operands) || n.Flags&HasMemory == 0 {
		return
	}
	t := f.Ops.Conventions.PointerType(f.MemOperand(n).Space)
	if pointer := operands[len(operands)-1]; pointer != NoValue {
		if f.Def(pointer).Op.IsUndef() && operands[0] != NoValue && !f.isChain(operands[0]) {
			return // it is the chain that is missing
		}
		t = f.Type(pointer)
	}
	offset := p.addLeaf(leafKey{op: Undef, typ: t}, len(p.text))
	f.own.operands = append(f.own.operands, offset)
	f.Use(offset)
}

// readLineEnd reads what may follow the last operand.
func (p *Parser) readLineEnd() {
	switch {
	case p.atEnd():
	case p.acceptToken(",") || p.at("!dbg") || p.at("dbg:"):
		p.readLocation()
	default:
		p.expected("',' or the end of the line")
	}
}

// readLocation skips a debug location: "a b.hip:3:7", "a.jl:1 @[ b.jl:4 ]" or "!dbg !12".
func (p *Parser) readLocation() {
	place, _, _ := bytes.Cut(p.rest(), []byte(" @["))
	place, _, _ = bytes.Cut(place, []byte(" ;"))
	place = bytes.TrimRight(place, " \t`")
	file := bytes.TrimRight(place, "0123456789")
	isPlace := len(file) < len(place) && bytes.HasSuffix(file, []byte(":")) && !bytes.Contains(file, []byte(", "))
	if !isPlace && !p.at("!dbg") {
		p.expected("an operand")
	}
	p.pos = len(p.text)
}
