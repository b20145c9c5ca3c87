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
	if !ok {
		p.expected("a node's id, such as t4 with a small t")
	} else if !p.acceptByte(':') {
		p.expect(":")
	}
	p.skipSpace()
	if earlier, defined := b.ids.get(id); defined && p.err == nil {
		p.checkRepeat(id, earlier, start)
		return
	}
	var n Node
	name := p.readHead(&n)
	if p.err != nil {
		return
	}
	if n.Op.IsLeaf() {
		leaf := p.addLeaf(p.readLeaf(&n), start)
		p.readLineEnd()
		b.lastLeafLine, b.disordered = leaf.Node(), true
		b.ids.set(id, definition{leaf.Node(), int32(p.lineOffset + start)})
		return
	}
	// LLVM prints the line breaks of inline assembly as they are, so the rest of such a node is lost.
	if name.isAssembly() && !bytes.Contains(p.rest(), []byte("MDNode")) {
		p.failAt(start, "inline assembly is not supported")
		return
	}
	n.first = uint32(len(f.own.operands))
	p.finishNode(&n, name, id, start)
}

// finishNode reads the operands at the cursor, and adds the inner node whose text begins at start.
func (p *Parser) finishNode(n *Node, name *spelling, id label, start int) {
	b := &p.block
	firstForward := len(b.forward)
	p.readOperands(n, name)
	b.lastInner = p.addNode(n, id, start)
	b.ids.set(id, definition{b.lastInner, int32(p.lineOffset + start)})
	for i := firstForward; i < len(b.forward); i++ {
		b.forward[i].user = b.lastInner
	}
}

// readHead reads a line's types and operation, and the details of an inner node.
func (p *Parser) readHead(n *Node) *spelling {
	start := p.pos
	extraResults := p.readResultTypes(n)
	opStart := p.pos
	name := p.readOpName()
	if p.err != nil {
		return nil
	}
	n.Op, n.Flags = p.opOf(name), name.flags
	if extraResults && name.op != NoOp {
		p.failAt(opStart, "%s has more than the limit of %d results", name.text, MaxResults)
	}
	if !n.Op.IsLeaf() {
		markedBefore := p.marked
		p.marked = false
		if hasDetail := p.readDetails(n); !hasDetail && p.err == nil && name.op != NoOp && !name.isAssembly() &&
			p.text[p.pos-1] == ' ' && p.peek(0) == 't' && isDigit(p.peek(1)) {
			text := p.text[start : p.pos-1]
			p.heads.slot(text).remember(text, head{name, n.Flags, n.Types, p.marked})
		}
		p.marked = p.marked || markedBefore
	}
	return name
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
	return Origin{ID: id.number, Hex: id.hex, Line: line, Column: columnOf(pos)}
}

func columnOf(pos int) int16 { return int16(min(pos+1, math.MaxInt16)) }

// addNode adds a node that is complete, its operands included.
func (p *Parser) addNode(n *Node, id label, pos int) NodeID {
	f := p.f
	if len(f.own.nodes) >= MaxNodes {
		p.failAt(pos, "the function has more than the limit of %d nodes", MaxNodes)
	}
	f.own.nodes = append(f.own.nodes, Node{})
	// Setting fields in place avoids the stall of copying a value that was just assembled.
	added := &f.own.nodes[len(f.own.nodes)-1]
	added.Op, added.numOperands, added.Flags, added.Types = n.Op, n.numOperands, n.Flags, n.Types
	added.first, added.detail = n.first, n.detail
	origin := extend(&f.Origins)
	origin.ID, origin.Hex, origin.Line, origin.Column = id.number, id.hex, p.line, columnOf(pos)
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

// typeSlot returns where the name at text[start] ends, its key, and its place in the cache.
func (p *Parser) typeSlot(text []byte, start int) (end int, key uint64, cached *typeSpelling) {
	for end = start; uint(end) < uint(len(text)) && nameBytes[text[end]]; end++ {
		key = key<<8 | uint64(text[end])
	}
	return end, key, &p.types[key*hashMultiplier>>58]
}

func (p *Parser) readType() Type {
	p.skipSpace()
	text, start := p.text, p.pos
	end, key, cached := p.typeSlot(text, start)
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
func (p *Parser) readDetails(n *Node) (hasDetail bool) {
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
		return false
	}
	n.Flags |= p.readAnnotations()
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
