package dag

import (
	"bytes"
	"math"

	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// head is what a node's line says between its id and its operands.
type head struct {
	Node           // with no operands and no uses
	intrinsic bool // its first value operand may be LLVM's id for it
	marked    bool // it says whether the node is divergent
	hasDetail bool // something such as a memory operand follows its name and flags
}

// readNode reads the line "t3: i32,ch = load<...> # D:1 t0, t2, undef:i32" into the graph.
func (p *Parser) readNode() {
	p.needBlock()
	b, start, w := &p.block, p.pos, p.window()
	var id label
	if number, end := w.nodeID(0); end > 0 && w[end] == ':' && w[end+1] == ' ' {
		id.number, p.pos = number, start+int(end)+len(": ")
	} else if id = p.readOtherID(); p.err != nil {
		return
	}
	entry := b.ids.denseEntry(id)
	if entry == nil {
		entry = b.ids.entry(id)
	}
	if b.ids.holds(entry) {
		p.checkRepeat(id, entry.value, start)
		return
	}
	lineIndex, line := int32(p.lineIndex), p.line
	var head *head
	w = p.window()
	if known := p.heads.find(w, w.slotOfStart()); known != nil && !known.meaning.hasDetail {
		head = p.skipHead(known)
	} else if head = p.readHead(known); p.err != nil {
		return
	} else if head.Op.IsLeaf() {
		b.ids.fill(entry, definition{p.readLeafLine(head, start), lineIndex})
		return
	}
	firstOperand := len(p.f.own.operands)
	mayOmitOffset := head.Flags&HasMemory != 0
	if !p.readEarlierValues(firstOperand) || mayOmitOffset {
		p.readOperands(head, firstOperand)
		p.finishOperands(head, firstOperand, start)
	}
	b.lastInner = p.addNode(&head.Node, firstOperand, Origin{id.number, line, columnOf(start), id.hex})
	b.ids.fill(entry, definition{b.lastInner, lineIndex})
}

// readOtherID reads an id that is not written just as "t3: ".
func (p *Parser) readOtherID() label {
	id, ok := p.label()
	if !ok {
		p.expected("a node's id, such as t4 with a small t")
	}
	p.expect(":")
	p.skipSpace()
	return id
}

// readLeafLine reads the rest of a line such as "t7: i32 = Constant<4>".
func (p *Parser) readLeafLine(head *head, start int) NodeID {
	if head.Types[1] != NoType {
		p.failAt(p.pos, "%s has one result", p.f.OpName(head.Op))
	}
	leaf := p.addLeaf(p.readLeaf(head.Op, head.Types[0]), start).Node()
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
func (p *Parser) addNode(like *Node, firstOperand int, origin Origin) NodeID {
	f := p.f
	id, count := NodeID(len(f.own.nodes)), len(f.own.operands)-firstOperand
	f.Origins = append(f.Origins, origin)
	f.own.nodes = append(f.own.nodes, Node{}) // appending the node itself would copy it twice, and stall
	n := &f.own.nodes[len(f.own.nodes)-1]
	*n = *like
	n.first, n.numOperands = uint32(firstOperand), uint16(count)
	if like.mayBeIncomplete() {
		p.block.incomplete = append(p.block.incomplete, id)
	}
	return id
}

// skipHead reads a line's types, operation and flags, which have been seen before.
func (p *Parser) skipHead(known *phrase[head]) *head {
	p.pos += int(known.length)
	p.marked = p.marked || known.meaning.marked
	return &known.meaning
}

// readHead reads a line's types, operation and flags, which may be known, and then the details of an
// inner node. The result is valid until the next call.
func (p *Parser) readHead(known *phrase[head]) *head {
	h := &p.head
	if known != nil {
		*h = *p.skipHead(known)
	} else {
		p.readNewHead(h)
	}
	if p.err == nil && !h.Op.IsLeaf() {
		p.readDetail(h)
	}
	return h
}

func (p *Parser) readNewHead(h *head) {
	*h = head{}
	w, start := p.window(), p.pos
	name := p.readOperation(h)
	if p.err != nil || h.Op.IsLeaf() {
		return
	}
	markedBefore := p.marked
	p.marked = false
	h.Flags |= p.readAnnotations()
	h.marked, p.marked = p.marked, p.marked || markedBefore
	h.hasDetail = p.peek(0) == '<' || h.Op == VectorShuffle || h.Op == AssertAlign
	if name.op != NoOp && int(h.Op) < p.f.Ops.Len() && p.err == nil && p.isAtEndOfPhrase() {
		p.heads.remember(w, w.slotOfStart(), p.pos-start, *h)
	}
}

// isAtEndOfPhrase reports whether the one byte at the cursor shows that no flag or annotation starts there.
func (p *Parser) isAtEndOfPhrase() bool {
	next := p.peek(0)
	startsOperand := next == 't' || next >= 'A' && next <= 'Z' && next != 'D' // as DbgVal does
	return p.pos == len(p.text) || next == '<' || startsOperand && p.peek(-1) == ' '
}

// readOperation reads "i32,ch = load".
func (p *Parser) readOperation(h *head) *spelling {
	tooMany := p.readResultTypes(&h.Types)
	start := p.pos
	name := p.readOpName()
	if p.err != nil {
		return nil
	}
	h.Op, h.Flags, h.intrinsic = p.opOf(name), name.flags, name.intrinsic
	if h.Types[0] == Chain && h.Op >= FirstTargetOp {
		if effect, ok := p.f.Ops.Conventions.Homonyms[name.text]; ok {
			h.Op = p.opOf(p.spellings.lookup([]byte(effect)))
		}
	}
	if tooMany && name.op != NoOp {
		p.failAt(start, "%s has more than the limit of %d results", name.text, MaxResults)
	}
	return name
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
	start := p.pos
	name := p.span(&nameBytes)
	t := ParseType(string(name))
	switch {
	case t != NoType:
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

// readDetail reads all that stands between an inner node's flags and its operands.
func (p *Parser) readDetail(h *head) {
	switch {
	case h.Op == VectorShuffle:
		h.detail = p.readMask(h.Types[0].Lanes())
	case h.Op == AssertAlign && p.acceptByte('<'):
		h.detail = p.alignment()
		p.expect(">")
	case h.Op == AssertAlign:
		h.detail = 1 // LLVM 12 and 13 do not print it
	case p.at("<(") || p.at("<Mem:"):
		h.Flags |= HasMemory
		h.detail = uint32(len(p.f.Memory))
		p.f.Memory = reuse.Append(p.f.Memory, p.readMemoryDetail(h.Op))
	case p.at("<") && (h.Op >= FirstTargetOp || h.Op == LifetimeStart || h.Op == LifetimeEnd):
		p.bracketed('<', '>')
		p.readOffset() // of a constant pool entry or a block address
	case p.peek(0) == '[' && p.f.OpName(h.Op) == addrSpaceCastName:
		p.pos++
		from := p.addrSpace()
		p.expect("->")
		h.detail = uint32(from)<<8 | uint32(p.addrSpace())
		p.expect("]")
	default:
		return
	}
	h.Flags |= p.readAnnotations()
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
