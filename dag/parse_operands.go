package dag

import (
	"bytes"
	"math"
)

// readOperands appends a node's operands to the graph's. Most are ids of earlier nodes, so the loop
// keeps its place in a local variable, and calls nothing for those.
func (p *Parser) readOperands(user *head) {
	own, b := &p.f.own, &p.block
	text, pos, first := p.text, p.pos, len(own.operands)
	for index := 0; pos < len(text) || index > 0; index++ {
		var v Value
		if number, end := decimalAt(text, pos+1); !isNodeID(text, pos, end) {
			p.pos = pos
			if v = p.readOtherOperand(user, index); v == noOperand {
				break
			}
			text, pos = p.text, p.pos
		} else if def := b.ids.dense.at(number); def != nil && byteAt(text, end) != ':' {
			v, pos = def.node.Value(0), end
		} else {
			p.pos = end
			v = p.readReference(label{number: number}, pos, index)
			pos = p.pos
		}
		if own.operands = append(own.operands, v); v != NoValue {
			b.noteUse(&own.nodes[v.Node()], v, index)
		}
		if pos == len(text) {
			break
		} else if byteAt(text, pos+2) > ' ' && string(text[pos:pos+2]) == ", " {
			pos += len(", ")
		} else if p.pos = pos; p.readComma() {
			pos = p.pos
		} else {
			break
		}
	}
	if p.heldID.held {
		p.settleIntrinsicID(user, first)
	}
	if user.op == Load || user.op == Store {
		p.addOmittedOffset(user, first)
	}
}

// noteUse counts a use of v, a result of n, and notes what it means for the order of the block.
func (b *blockReader) noteUse(n *Node, v Value, index int) {
	n.use(int(v))
	if t := n.Types[v&3]; t == Glue && v.Node() != b.lastInner {
		b.disordered = true
	} else if t == Chain && index > 0 {
		b.lateChain = true
	}
}

// readComma reads the comma after an operand, or else the rest of the line.
func (p *Parser) readComma() (found bool) {
	if found = p.acceptToken(","); !found {
		p.readLineEnd()
	}
	return found
}

// noOperand says that the line has no more operands, and has been read to its end.
const noOperand = NoValue - 1

// readOtherOperand reads what stands in an operand's place, if that is no id such as "t12".
func (p *Parser) readOtherOperand(user *head, index int) Value {
	if start := p.pos; p.atHex() {
		if id, ok := p.address(); ok {
			return p.readReference(id, start, index)
		}
	}
	if v, ok := p.readInline(user, index); ok {
		return v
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

// leafPhrase is a leaf, or if its detail depends on the function, its operation and type.
type leafPhrase struct {
	key     leafKey
	isWhole bool
}

// readInline reads an operand such as "Constant:i32<4>". LLVM writes any node with no operands so.
// It returns NoValue for a constant that may be the id of the user, an intrinsic.
func (p *Parser) readInline(user *head, index int) (v Value, ok bool) {
	w, start := p.window(), p.pos
	length := min(w.leafLength(), len(p.text)-start)
	slot, known := p.leaves.find(w, length)
	var leaf leafKey
	if known && !p.mayNeedWarning(slot.meaning.key) {
		p.pos += length
		if leaf = slot.meaning.key; !slot.meaning.isWhole || p.peek(0) == ' ' {
			leaf = p.finishLeaf(slot.meaning)
		}
	} else {
		op, t := p.readInlineName()
		if op == NoOp {
			return NoValue, false
		}
		if !op.IsLeaf() {
			return p.readInlineNode(op, t, start), true
		}
		if user.op == InlineAsm && op == TargetExternalSymbol && index == 1 {
			return p.addLeaf(leafKey{int64(p.symbol(p.readAssemblyText())), op, t}, start), true
		}
		nameEnd := p.pos
		leaf = p.readLeaf(op, t)
		isWhole := op.isSelfContained() && p.pos == start+length
		if slot != nil && p.err == nil && (isWhole || op == Register && nameEnd == start+length) {
			slot.remember(w, length, leafPhrase{leaf, isWhole})
		}
	}
	if user.intrinsic && !p.heldID.held && p.mayBeIntrinsicID(leaf.op, index) {
		p.heldID = heldID{true, leaf, index, start}
		return NoValue, true
	}
	return p.addLeaf(leaf, start), true
}

func (p *Parser) finishLeaf(known leafPhrase) leafKey {
	if known.isWhole {
		p.readAnnotations()
		return known.key
	}
	return p.readLeaf(known.key.op, known.key.typ)
}

// isSelfContained reports whether a leaf's detail is its meaning, not an index into its function.
func (op Op) isSelfContained() bool {
	return op > NoOp && op <= Poison || op >= ValueType && op.IsLeaf()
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
	h := head{op: op, types: Types{t}}
	for i := 1; i < MaxResults && p.peek(0) == ',' && isLetter(p.peek(1)); i++ {
		p.pos++
		h.types[i] = p.readType()
	}
	p.readDetails(&h)
	p.block.disordered, p.block.lateChain = true, true // it may stand between glued nodes, or be a chain
	return p.addNode(&h, len(p.f.own.operands), label{number: noID}, start).Value(0)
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
	hasChain := (&Node{Types: user.types}).HasChain()
	afterValue := id.index == 1 && operands[0] == NoValue && !hasChain
	if info := f.info(user.op); afterValue || info != nil && values <= int(info.Signature.Operands) {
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
	if len(operands) != int(genericOps[user.op].Signature.Operands) || user.flags&HasMemory == 0 {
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
