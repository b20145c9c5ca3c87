package dag

import (
	"bytes"
	"math"
)

// readEarlierValues reads operands for as long as they are ids of earlier nodes, written as tools write
// them, and reports whether it has finished the line. Most lines need no more, and a loop that calls
// nothing stays in registers. The node's operands start at the index first.
func (p *Parser) readEarlierValues(first int) (isFinished bool) {
	const longestOperand = uint8(len("t123456789, t"))
	own, b, w := &p.f.own, &p.block, p.window()
	at, ids := uint8(0), b.ids.dense
	for at < math.MaxUint8-longestOperand {
		number, end := w.nodeID(at)
		count := len(own.operands)
		if end == 0 || number >= uint64(len(ids)) || !b.ids.holds(&ids[number]) || count == cap(own.operands) {
			break
		}
		isFinished = w[end] == '\n'
		if !isFinished && !w.hasPlainComma(end) {
			break
		}
		id := ids[number].value.node
		own.operands = own.operands[:count+1]
		own.operands[count] = id.Value(0)
		b.noteUse(&own.nodes[id], 0, id, count-first)
		if isFinished {
			p.pos += int(end)
			return true
		}
		at = end + uint8(len(", "))
	}
	p.pos += int(at)
	return false
}

// readOperands appends the rest of a node's operands to the graph's, where they start at the index first.
func (p *Parser) readOperands(user *head, first int) {
	own := &p.f.own
	for isFinished := p.pos == len(p.text); !isFinished; {
		index := len(own.operands) - first
		var v Value
		w := p.window()
		if known := p.leaves.find(w, w.slotOfStart()); known != nil {
			v = p.readLeafOperand(known.meaning, int(known.length), user, index)
		} else if v = p.readOperand(user, index); v == noOperand {
			break
		}
		if own.operands = append(own.operands, v); v != NoValue {
			p.block.noteUse(&own.nodes[v.Node()], v.Result(), v.Node(), index)
		}
		if p.pos == len(p.text) || !p.readComma() {
			break
		}
		isFinished = p.peek(0) == 't' && p.readEarlierValues(first)
	}
}

// finishOperands completes the operands of the node that is to be added next, and whose line starts at pos.
func (p *Parser) finishOperands(user *head, first, pos int) {
	if p.heldID.held {
		p.settleIntrinsicID(user, first)
	}
	if user.Op == Load || user.Op == Store {
		p.addOmittedOffset(user, first)
	}
	own, forward := &p.f.own, p.block.forward
	if len(own.operands)-first > MaxOperands {
		p.failAt(pos, "the node has more than the limit of %d operands", MaxOperands)
	}
	for i := len(forward) - 1; i >= 0 && forward[i].user == NoNode; i-- {
		forward[i].user = NodeID(len(own.nodes))
	}
}

// noteUse counts a use of a node's result as the operand with an index, and notes what it means for
// the order of the block.
func (b *blockReader) noteUse(n *Node, result int, id NodeID, index int) {
	n.use(result)
	switch t := n.Types[result]; {
	case t.IsValue():
	case t == Glue && id != b.lastInner:
		b.disordered = true
	case t == Chain && index > 0:
		b.lateChain = true
	}
}

// readComma reads the comma after an operand, or else the rest of the line.
func (p *Parser) readComma() (found bool) {
	if p.window().hasPlainComma(0) {
		p.pos += len(", ")
		return true
	}
	if found = p.acceptToken(","); !found {
		p.readLineEnd()
	}
	return found
}

// noOperand says that the line has no more operands, and has been read to its end.
const noOperand = NoValue - 1

// readOperand reads what stands in an operand's place: an id, or a node such as "Constant:i32<4>".
// LLVM writes any node with no operands so.
func (p *Parser) readOperand(user *head, index int) Value {
	w, start := p.window(), p.pos
	if id, ok := p.label(); ok {
		return p.readReference(id, start, index)
	}
	switch op, t := p.readInlineName(); {
	case p.err != nil:
		return noOperand
	case !op.IsLeaf():
		return p.readInlineNode(op, t, start)
	case op != NoOp:
		length := p.pos - start
		p.leaves.remember(w, w.slotOfStart(), length, leafName{op, t})
		p.pos = start
		return p.readLeafOperand(leafName{op, t}, length, user, index)
	}
	if index == 0 && (p.atEnd() || p.at(",")) {
		p.readLineEnd()
	} else {
		p.readNonOperand(index)
	}
	return noOperand
}

// readNonOperand reads what stands where an operand was expected, which must be a debug location.
func (p *Parser) readNonOperand(index int) {
	if index == 0 && !p.at("!dbg") {
		p.expected("an operand or a flag")
	}
	p.readLocation()
}

// readReference finishes an operand such as "t5:1". It returns NoValue if t5 is yet to come.
func (p *Parser) readReference(id label, start, index int) Value {
	b := &p.block
	var result uint8
	if p.acceptByte(':') {
		result = uint8(p.unsigned(math.MaxUint8))
	}
	def, found := b.ids.get(id)
	if !found || !p.f.own.nodes[def.node].hasResult(result) {
		b.forward = append(b.forward, forwardRef{reference{id, result, int32(start)}, NoNode, int32(index)})
		return NoValue
	}
	return def.node.Value(int(result))
}

// leafName is what "Constant:i32" means.
type leafName struct {
	op  Op
	typ Type
}

// readLeafOperand reads a leaf whose name, of some length, is at the cursor. It returns NoValue for a
// constant that may be the id of the user, an intrinsic.
func (p *Parser) readLeafOperand(name leafName, length int, user *head, index int) Value {
	start := p.pos
	p.pos += length
	if name.op == TargetExternalSymbol && user.Op == InlineAsm && index == 1 {
		return p.addLeaf(leafKey{int64(p.symbol(p.readAssemblyText())), name.op, name.typ}, start)
	}
	leaf := p.readLeaf(name.op, name.typ)
	if user.intrinsic && !p.heldID.held && p.mayBeIntrinsicID(leaf.op, index) {
		p.heldID = heldID{true, leaf, index, start}
		return NoValue
	}
	return p.addLeaf(leaf, start)
}

// readInlineName reads "Constant:i32". It reads nothing, and returns NoOp, at anything else.
func (p *Parser) readInlineName() (Op, Type) {
	start := p.pos
	word := p.opWord()
	if len(word) == 0 || !isLetter(word[0]) || !p.acceptByte(':') || !isLetter(p.peek(0)) {
		p.pos = start
		return NoOp, NoType
	}
	return p.opOf(p.spellings.lookup(word)), p.readType()
}

// readInlineNode reads the rest of an operand such as "llvm.amdgcn.ps.live:i1,ch # D:1".
func (p *Parser) readInlineNode(op Op, t Type, start int) Value {
	h := head{Node: Node{Op: op, Types: Types{t}}}
	for i := 1; i < MaxResults && p.peek(0) == ',' && isLetter(p.peek(1)); i++ {
		p.pos++
		h.Types[i] = p.readType()
	}
	h.Flags = p.readAnnotations()
	p.readDetail(&h)
	p.block.disordered, p.block.lateChain = true, true // it may stand between glued nodes, or be a chain
	return p.addNode(&h.Node, len(p.f.own.operands), newOrigin(label{number: noID}, p.line, start)).Value(0)
}

// heldID is a constant that may be an intrinsic's id. It joins the graph only if it is not.
type heldID struct {
	held       bool
	leaf       leafKey
	index, pos int
}

func (p *Parser) mayBeIntrinsicID(operand Op, index int) bool {
	if operand != TargetConstant && operand != Constant || index > 1 {
		return false
	}
	if index == 0 {
		return true
	}
	first := p.f.own.operands[len(p.f.own.operands)-1]
	return first == NoValue || p.f.isChain(first)
}

// settleIntrinsicID drops the id, unless the count of operands shows that the text left it out.
func (p *Parser) settleIntrinsicID(user *head, first int) {
	f, id := p.f, p.heldID
	p.heldID.held = false
	operands := f.own.operands[first:]
	values := len(operands) - id.index
	if last := operands[len(operands)-1]; last != NoValue && f.Type(last) == Glue {
		values--
	}
	afterValue := id.index == 1 && operands[0] == NoValue && !user.HasChain()
	if info := f.info(user.Op); afterValue || info != nil && values <= int(info.Signature.Operands) {
		operands[id.index] = p.addLeaf(id.leaf, id.pos)
		f.use(operands[id.index])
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
func (p *Parser) addOmittedOffset(user *head, first int) {
	f := p.f
	operands := f.own.operands[first:]
	if len(operands) != int(genericOps[user.Op].Signature.Operands) || user.Flags&HasMemory == 0 {
		return
	}
	t := f.Ops.Conventions.PointerType(f.Memory[user.detail].Space)
	if pointer := operands[len(operands)-1]; pointer != NoValue {
		if f.Def(pointer).Op.IsUndef() && operands[0] != NoValue && !f.isChain(operands[0]) {
			return // it is the chain that is missing
		}
		t = f.Type(pointer)
	}
	offset := p.addLeaf(leafKey{op: Undef, typ: t}, len(p.text))
	f.own.operands = append(f.own.operands, offset)
	f.use(offset)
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
