package dag

import (
	"bytes"
	"math"
)

// readNode reads the line "t3: i32,ch = load<...> # D:1 t0, t2, undef:i32" into the graph.
func (p *Parser) readNode() {
	p.needBlock()
	f, b, start := p.f, &p.block, p.pos
	id, ok := p.label()
	if !ok || !p.accept(": ") {
		p.expect(":")
	}
	if earlier, defined := b.ids.get(id); defined && p.err == nil {
		p.checkRepeat(id, earlier, start)
		return
	}
	var n Node
	extraResults := p.readResultTypes(&n)
	opStart := p.pos
	name := p.readOpName()
	if p.err != nil {
		return
	}
	n.Op, n.Flags = p.opOf(name), name.flags
	if extraResults && name.op != NoOp {
		p.failAt(opStart, "%s has more than the limit of %d results", name.text, MaxResults)
	}
	if n.Op.IsLeaf() {
		leaf := p.addLeaf(p.readLeaf(&n), start)
		p.readLineEnd()
		b.lastLeafLine, b.disordered = leaf.Node(), true
		b.ids.set(id, definition{leaf.Node(), int32(p.lineOffset + start)})
		return
	}
	p.readDetails(&n)
	n.first = uint32(len(f.own.operands))
	firstForward := len(b.forward)
	p.readOperands(&n, name)
	b.lastInner = p.addInner(n, id, start)
	b.ids.set(id, definition{b.lastInner, int32(p.lineOffset + start)})
	for i := firstForward; i < len(b.forward); i++ {
		b.forward[i].user = b.lastInner
	}
}

// checkRepeat accepts a node that a tree prints again under each of its users.
func (p *Parser) checkRepeat(id label, earlier definition, start int) {
	first, _ := cutLine(p.source[earlier.offset:])
	if !bytes.Equal(bytes.TrimRight(first, " \t`"), bytes.TrimRight(p.text[start:], " \t`")) {
		line := int(p.line) - bytes.Count(p.source[earlier.offset:p.lineOffset], []byte("\n"))
		p.failAt(start, "%s is defined differently on line %d", id, line)
	}
}

// noID is the Origin.ID of an inner node that has no id of its own in the text.
const noID = math.MaxUint64

func newOrigin(id label, line int32, pos int) Origin {
	return Origin{ID: id.number, Hex: id.hex, Line: line, Column: int16(min(pos+1, math.MaxInt16))}
}

// addInner adds a node that is complete, its operands included.
func (p *Parser) addInner(n Node, id label, pos int) NodeID {
	f := p.f
	if len(f.own.nodes) >= MaxNodes {
		p.failAt(pos, "the function has more than the limit of %d nodes", MaxNodes)
	}
	f.own.nodes = append(f.own.nodes, n)
	f.Origins = append(f.Origins, newOrigin(id, p.line, pos))
	return NodeID(len(f.own.nodes) - 1)
}

// readResultTypes reads "i32,ch = " and reports whether there were more types than n can hold.
func (p *Parser) readResultTypes(n *Node) (extra bool) {
	for i := 0; p.err == nil; i++ {
		if t := p.readType(); i < MaxResults {
			n.Types[i] = t
		} else {
			extra = true
		}
		if p.accept(" = ") {
			break
		}
		if !p.acceptToken(",") {
			p.expect("=")
			break
		}
	}
	p.skipSpace()
	return extra
}

// typeSpelling caches ParseType. The key is the name's bytes.
type typeSpelling struct {
	key uint64
	typ Type
}

func (p *Parser) readType() Type {
	p.skipSpace()
	text, start := p.text, p.pos
	var key uint64
	end := start
	for ; uint(end) < uint(len(text)) && nameBytes[text[end]]; end++ {
		key = key<<8 | uint64(text[end])
	}
	cached := &p.types[key*hashMultiplier>>58]
	if cached.key != key || cached.typ == NoType || end-start > 8 {
		t := ParseType(string(text[start:end]))
		switch {
		case t != NoType:
			*cached = typeSpelling{key, t}
		case end == start || !isLetter(text[start]):
			p.expected("a type")
			return NoType
		default:
			p.failAt(start, "unknown or unsupported type %.24q", text[start:end])
			return NoType
		}
	}
	p.pos = end
	return cached.typ
}

// opWord reads a name, with its "XXXISD::" prefix if it has one.
func (p *Parser) opWord() []byte {
	start := p.pos
	for p.span(&nameBytes); p.accept("::"); {
		p.span(&nameBytes)
	}
	return p.text[start:p.pos]
}

func (p *Parser) readOpName() *spelling {
	switch {
	case isLetter(p.peek(0)):
		return p.spellings.lookup(p.opWord())
	case p.at("<<"):
		name, _, _ := bytes.Cut(p.rest(), []byte(">>"))
		p.failAt(p.pos, "LLVM printed %.40s>> without its name, and the number differs between builds; write the node's name here", name)
	default:
		p.expected("an operation")
	}
	return nil
}

func (p *Parser) opOf(name *spelling) Op {
	if name.op != NoOp {
		return name.op
	}
	op, seen := p.unknownOps[name.name]
	if !seen {
		next := p.f.Ops.Len() + len(p.f.UnknownOps)
		if next >= maxOps {
			p.failAt(p.pos, "the function has too many unknown operations")
			return TokenFactor
		}
		op = Op(next)
		p.unknownOps[name.name] = op
		p.f.UnknownOps = append(p.f.UnknownOps, name.name)
	}
	return op
}

// readDetails reads all that stands between an inner node's name and its operands.
func (p *Parser) readDetails(n *Node) {
	if p.accept(" # D:1") {
		n.Flags |= Divergent
		p.marked = true
	}
	if p.peek(1) == 't' && isDigit(p.peek(2)) && p.peek(0) == ' ' && n.Op != VectorShuffle && n.Op != AssertAlign {
		return
	}
	n.Flags |= p.readAnnotations()
	switch {
	case n.Op == VectorShuffle:
		n.detail = p.readMask(n.Types[0].Lanes())
	case n.Op == AssertAlign && p.acceptByte('<'):
		n.detail = p.alignment()
		p.expect(">")
	case n.Op == AssertAlign:
		n.detail = 1 // LLVM 12 and 13 do not print it
	case p.at("<(") || p.at("<Mem:"):
		n.Flags |= HasMemory
		n.detail = uint32(len(p.f.Memory))
		p.f.Memory = append(p.f.Memory, p.readMemoryDetail(n.Op))
	case p.at("<") && (n.Op >= FirstTargetOp || n.Op == LifetimeStart || n.Op == LifetimeEnd):
		p.bracketed('<', '>')
		p.readOffset() // of a constant pool entry or a block address
	case p.peek(0) == '[' && p.f.OpName(n.Op) == addrSpaceCastName:
		p.pos++
		from := p.addrSpace()
		p.expect("->")
		n.detail = uint32(from)<<8 | uint32(p.addrSpace())
		p.expect("]")
	default:
		return
	}
	n.Flags |= p.readAnnotations()
}

func (p *Parser) readMask(lanes int) (first uint32) {
	start := p.pos
	first = uint32(len(p.f.Masks))
	p.expect("<")
	for more := true; more; more = p.acceptToken(",") {
		lane := int8(-1)
		if !p.acceptByte('u') && !p.accept("-1") {
			lane = int8(p.unsigned(uint64(2*lanes - 1)))
		}
		p.f.Masks = append(p.f.Masks, lane)
	}
	p.expect(">")
	if got := len(p.f.Masks) - int(first); got != lanes {
		p.failAt(start, "the mask has %d lanes, but the result has %d", got, lanes)
	}
	return first
}

// readAnnotations reads flags and the divergence mark, and skips what -dag-dump-verbose adds.
func (p *Parser) readAnnotations() (flags Flags) {
	for {
		p.skipSpace()
		switch start, next := p.pos, p.peek(0); {
		case next == '#':
			p.pos++
			p.expect("D:")
			if p.marked = true; p.unsigned(1) == 1 {
				flags |= Divergent
			}
		case next == '[' && isLetter(p.peek(1)):
			p.bracketed('[', ']')
		case next == 'D' && p.accept("DbgVal"):
			for p.at("(") {
				p.bracketed('(', ')')
			}
			if p.acceptByte(':') {
				p.quoted()
			}
		case next == '!' && p.accept("!DIExpression"):
			p.bracketed('(', ')')
		case next >= 'a' && next <= 'z':
			flag, ok := valueNamed(flagNames[:], p.span(&nameBytes))
			if !ok || p.at(":") {
				p.pos = start
				return flags
			}
			flags |= flag
		default:
			return flags
		}
	}
}

// readOperands appends n's operands to the graph's, from n.first on.
func (p *Parser) readOperands(n *Node, name *spelling) {
	f := p.f
	var id heldID
	for more := !p.atEnd() && p.peek(0) != ','; more; {
		start, index := p.pos, len(f.own.operands)-int(n.first)
		v := NoValue
		if target, ok := p.label(); ok {
			v = p.readReference(reference{id: target, pos: int32(start)}, index)
		} else if inline := p.readInlineName(); inline == nil {
			if index == 0 && !p.at("!dbg") {
				p.expected("an operand or a flag")
			}
			p.readLocation()
			break
		} else if name.intrinsic && !id.held && p.mayBeIntrinsicID(n, inline, index) {
			leaf := Node{Op: inline.op, Types: [MaxResults]Type{p.readType()}}
			id = heldID{true, p.readLeaf(&leaf), index, start}
		} else {
			v = p.readInline(inline, start)
		}
		if f.own.operands = append(f.own.operands, v); v != NoValue {
			f.own.nodes[v.Node()].use(v.Result())
		}
		if more = p.accept(", ") || p.acceptToken(","); more {
			p.skipSpace()
		}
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
		b.forward = append(b.forward, forwardRef{ref, noNode, int32(index)})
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

// readInlineName reads the "Constant:" of an inline operand, or returns nil and reads nothing.
func (p *Parser) readInlineName() *spelling {
	start := p.pos
	if isLetter(p.peek(0)) {
		if word := p.opWord(); p.acceptByte(':') && isLetter(p.peek(0)) {
			return p.spellings.lookup(word)
		}
	}
	p.pos = start
	return nil
}

// readInline reads an inline operand from its type on. LLVM writes any node with no operands so.
func (p *Parser) readInline(name *spelling, start int) Value {
	n := Node{Op: p.opOf(name), Types: [MaxResults]Type{p.readType()}}
	if n.Op.IsLeaf() {
		return p.addLeaf(p.readLeaf(&n), start)
	}
	for i := 1; i < MaxResults && p.peek(0) == ',' && isLetter(p.peek(1)); i++ {
		p.pos++
		n.Types[i] = p.readType()
	}
	p.readDetails(&n)
	p.block.disordered, p.block.lateChain = true, true // it may have come between glued nodes
	return p.addInner(n, label{number: noID}, start).Value(0)
}

// heldID is a constant that may be an intrinsic's id. It joins the graph only if it is not.
type heldID struct {
	held       bool
	leaf       leafKey
	index, pos int
}

func (p *Parser) mayBeIntrinsicID(n *Node, operand *spelling, index int) bool {
	if operand.op != TargetConstant && operand.op != Constant || index > 1 {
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
	afterValue := id.index == 1 && operands[0] == NoValue && !n.givesChain()
	if info := f.info(n.Op); afterValue || info != nil && values <= int(info.Signature.Operands) {
		operands[id.index] = p.addLeaf(id.leaf, id.pos)
		f.Use(operands[id.index])
		p.block.disordered = true
		return
	}
	copy(operands[id.index:], operands[id.index+1:])
	f.own.operands = f.own.operands[:len(f.own.operands)-1]
	// This node's forward references are the last, and have no user yet.
	for i := len(p.block.forward) - 1; i >= 0 && p.block.forward[i].user == noNode; i-- {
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
