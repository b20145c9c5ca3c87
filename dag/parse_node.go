package dag

import (
	"bytes"
	"math"
)

// head is what a node's line says between its id and its operands.
type head struct {
	op        Op
	intrinsic bool // its first value operand may be LLVM's id for it
	marked    bool // it says whether the node is divergent
	flags     Flags
	types     Types
	detail    uint32
}

// readNode reads the line "t3: i32,ch = load<...> # D:1 t0, t2, undef:i32" into the graph.
func (p *Parser) readNode() {
	p.needBlock()
	f, b, start := p.f, &p.block, p.pos
	id := p.readID()
	if earlier, defined := b.ids.get(id); defined && p.err == nil {
		p.checkRepeat(id, earlier, start)
		return
	}
	lineIndex, line := int32(p.lineIndex), p.line
	head := p.readHead()
	if p.err != nil {
		return
	}
	if head.op.IsLeaf() {
		b.ids.set(id, definition{p.readLeafLine(head, start), lineIndex})
		return
	}
	firstOperand, firstForward := len(f.own.operands), len(b.forward)
	p.readOperands(head)
	b.lastInner = p.addNode(head, firstOperand, id, start)
	if p.line != line { // inline assembly takes several
		f.Origins[b.lastInner].Line = line
	}
	b.ids.set(id, definition{b.lastInner, lineIndex})
	for i := firstForward; i < len(b.forward); i++ {
		b.forward[i].user = b.lastInner
	}
}

// readID reads "t3: ".
func (p *Parser) readID() label {
	id, ok := p.label()
	if !ok {
		p.expected("a node's id, such as t4 with a small t")
	} else if p.peek(0) == ':' && p.peek(1) == ' ' {
		p.pos += len(": ")
	} else {
		p.expect(":")
	}
	return id
}

// readLeafLine reads the rest of a line such as "t7: i32 = Constant<4>".
func (p *Parser) readLeafLine(head *head, start int) NodeID {
	if head.types[1] != NoType {
		p.failAt(p.pos, "%s has one result", p.f.OpName(head.op))
	}
	leaf := p.addLeaf(p.readLeaf(head.op, head.types[0]), start).Node()
	p.readLineEnd()
	p.block.lastLeafLine, p.block.disordered = leaf, true
	return leaf
}

// checkRepeat accepts a node that a tree prints again under each of its users.
func (p *Parser) checkRepeat(id label, earlier definition, start int) {
	c := p.chunk
	first := c.lineText(int(earlier.line))[c.lines[earlier.line].content:]
	if !bytes.Equal(bytes.TrimRight(first, " \t`"), bytes.TrimRight(p.text[start:], " \t`")) {
		p.failAt(start, "%s is defined differently on line %d", id, c.firstLine+int(earlier.line))
	}
}

// noID is the Origin.ID of an inner node that has no id of its own in the text.
const noID = math.MaxUint64

func newOrigin(id label, line int32, pos int) Origin {
	return Origin{ID: id.number, Hex: id.hex, Line: line, Column: columnOf(pos)}
}

func columnOf(pos int) int16 { return int16(min(pos+1, math.MaxInt16)) }

// addNode adds an inner node whose operands are the last of the graph's, from firstOperand on.
func (p *Parser) addNode(head *head, firstOperand int, id label, pos int) NodeID {
	f := p.f
	count := len(f.own.operands) - firstOperand
	if count > MaxOperands || len(f.own.nodes) >= MaxNodes {
		p.failTooLarge(count, pos)
	}
	// Setting fields in place avoids the stall of copying a value that was just assembled.
	n := extend(&f.own.nodes)
	n.Op, n.Flags, n.Types, n.detail = head.op, head.flags, head.types, head.detail
	n.first, n.numOperands, n.uses = uint32(firstOperand), uint16(count), [MaxResults]uint8{}
	origin := extend(&f.Origins)
	origin.ID, origin.Hex, origin.Line, origin.Column = id.number, id.hex, p.line, columnOf(pos)
	return NodeID(len(f.own.nodes) - 1)
}

func (p *Parser) failTooLarge(operands, pos int) {
	if operands > MaxOperands {
		p.failAt(pos, "the node has more than the limit of %d operands", MaxOperands)
	}
	p.failAt(pos, "the function has more than the limit of %d nodes", MaxNodes)
}

// readHead reads a line's types and operation, and the details of an inner node.
// The result is valid until the next call.
func (p *Parser) readHead() *head {
	w, start := p.window(), p.pos
	length := min(w.headLength(), len(p.text)-start)
	slot, known := p.heads.find(w, length)
	if known {
		p.pos += length
		p.marked = p.marked || slot.meaning.marked
		return &slot.meaning
	}
	markedBefore := p.marked
	p.marked = false
	isReusable := p.readNewHead(&p.head)
	p.head.marked, p.marked = p.marked, p.marked || markedBefore
	if isReusable && slot != nil && p.err == nil && p.pos == start+length {
		slot.remember(w, length, p.head)
	}
	return &p.head
}

// readNewHead reports whether the head would mean the same in any function.
func (p *Parser) readNewHead(h *head) (isReusable bool) {
	*h = head{}
	tooMany := p.readResultTypes(&h.types)
	start := p.pos
	name := p.readOpName()
	if p.err != nil {
		return false
	}
	h.op, h.flags, h.intrinsic = p.opOf(name), name.flags, name.intrinsic
	if h.types[0] == Chain && h.op >= FirstTargetOp {
		if effect, ok := p.f.Ops.Conventions.Homonyms[name.text]; ok {
			h.op = p.opOf(p.spellings.lookup([]byte(effect)))
		}
	}
	if tooMany && name.op != NoOp {
		p.failAt(start, "%s has more than the limit of %d results", name.text, MaxResults)
	}
	if h.op.IsLeaf() {
		return false
	}
	hasDetail := p.readDetails(h)
	return !hasDetail && name.op != NoOp
}

// readResultTypes reads "i32,ch = " and reports whether there were more types than a node can have.
func (p *Parser) readResultTypes(types *Types) (tooMany bool) {
	for i, more := 0, true; more && p.err == nil; i, more = i+1, p.acceptToken(",") {
		if t := p.readType(); i < MaxResults {
			types[i] = t
		} else {
			tooMany = true
		}
	}
	p.expect("=")
	p.skipSpace()
	return tooMany
}

func (p *Parser) readType() Type {
	p.skipSpace()
	w, start := p.window(), p.pos
	name := p.span(&nameBytes)
	slot, known := p.types.find(w, len(name))
	if known {
		return slot.meaning
	}
	t := ParseType(string(name))
	switch {
	case t != NoType && slot != nil:
		slot.remember(w, len(name), t)
	case len(name) == 0 || !isLetter(name[0]):
		p.pos = start
		p.expected("a type")
	default:
		p.failAt(start, "unknown or unsupported type %.24q", name)
	}
	return t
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
	case p.accept("<<Unknown DAG Node>>"): // the one target-independent node that LLVM has no name for
		return p.spellings.lookup([]byte("arith_fence"))
	case p.at("<<"):
		name, _, _ := bytes.Cut(p.rest(), []byte(">>"))
		p.failAt(p.pos, "LLVM printed %.40s>> without its name, and the number differs between builds; "+
			"write the node's name here", name)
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
func (p *Parser) readDetails(h *head) (hasDetail bool) {
	h.flags |= p.readAnnotations()
	switch {
	case h.op == VectorShuffle:
		h.detail = p.readMask(h.types[0].Lanes())
	case h.op == AssertAlign && p.acceptByte('<'):
		h.detail = p.alignment()
		p.expect(">")
	case h.op == AssertAlign:
		h.detail = 1 // LLVM 12 and 13 do not print it
	case p.at("<(") || p.at("<Mem:"):
		h.flags |= HasMemory
		h.detail = uint32(len(p.f.Memory))
		p.f.Memory = append(p.f.Memory, p.readMemoryDetail(h.op))
	case p.at("<") && (h.op >= FirstTargetOp || h.op == LifetimeStart || h.op == LifetimeEnd):
		p.bracketed('<', '>')
		p.readOffset() // of a constant pool entry or a block address
	case p.peek(0) == '[' && p.f.OpName(h.op) == addrSpaceCastName:
		p.pos++
		from := p.addrSpace()
		p.expect("->")
		h.detail = uint32(from)<<8 | uint32(p.addrSpace())
		p.expect("]")
	default:
		return false
	}
	h.flags |= p.readAnnotations()
	return true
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
