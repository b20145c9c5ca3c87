package dag

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// Nearly every line of a captured file has the form
//
//	t7: f32 = fmul # D:1 t5, t6:1, ConstantFP:f32<2.000000e+00>
//
// with phrases that the parser has met before. This file reads such lines without the cursor.
// It reports no errors: at anything else it hands the line, or the rest of it, to the general reader.

// A window is the text from some place in a line on. Its fixed size spares most bounds checks, and
// lets a search load eight bytes at once without regard to where the line ends.
type window = [64]byte

const (
	ones     = 0x0101010101010101
	highBits = 0x8080808080808080
)

// zeroBytes is not 0 if word has a zero byte, and then its lowest set bit is in the first of them.
func zeroBytes(word uint64) uint64 { return (word - ones) &^ word & highBits }

// windowAt returns the window at text[at], or nil near the end of text's memory. It may reach past
// the end of text, so what is found in it must be held against len(text).
func windowAt(text []byte, at int) *window {
	if cap(text)-at < len(window{}) {
		return nil
	}
	return (*window)(text[at:cap(text)])
}

// plainNumber reads up to seven digits from w[from] on, and returns where they end.
func plainNumber(w *window, from int) (number uint, end int) {
	for end = from; end < from+7 && isDigit(w[end]); end++ {
		number = number*10 + uint(w[end]-'0')
	}
	return number, end
}

// headLength returns the length of the text before the first operand if that is a "t12" and the
// text is short enough for a phrase, and otherwise 0.
func headLength(w *window) int {
	for i := uint(0); i <= maxPhraseBytes; {
		found := zeroBytes((binary.LittleEndian.Uint64(w[i:]) ^ ' '*ones) | (binary.LittleEndian.Uint64(w[i+1:]) ^ 't'*ones))
		if found == 0 {
			i += 8
		} else if i += uint(bits.TrailingZeros64(found))/8 + 2; isDigit(w[i%uint(len(w))]) {
			return int(i) - 2
		}
	}
	return 0
}

// operandLength returns the length of the text before the next comma or line feed if that is short
// enough for a phrase, and otherwise 0.
func operandLength(w *window) int {
	for i := 0; i <= maxPhraseBytes; i += 8 {
		word := binary.LittleEndian.Uint64(w[i:])
		if found := zeroBytes(word^','*ones) | zeroBytes(word^'\n'*ones); found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	return 0
}

// Every block has this node, whose head no operand follows.
const entryText = "ch,glue = EntryToken\n"

var entryHead = head{name: &spelling{op: EntryToken}, types: [MaxResults]Type{Chain, Glue}}

// readCarriedLines reads the lines from text[at] on that start with "  | ". It returns where they
// end, and how many they are.
func (p *Parser) readCarriedLines(text []byte, at int) (next, lines int) {
	const prefix = "  | "
	for ; bytes.HasPrefix(text[at:], []byte(prefix)); lines++ {
		end := at + bytes.IndexByte(text[at:], '\n')
		if end < at || text[end-1] == '\r' {
			break
		}
		p.carried, at = append(p.carried, text[at+len(prefix):end+1]...), end+1
	}
	return at, lines
}

// readPlainLine reads the line that starts at text[start], which is part of p.source, and returns
// where the next one starts. If the line does not begin with a new id and a known head, it reads
// nothing and returns start.
func (p *Parser) readPlainLine(text []byte, start int) (next int) {
	const indent, idDigits = 2, 3 // where they start
	b, f := &p.block, p.f
	w := windowAt(text, start)
	if w == nil || string(w[:idDigits]) != "  t" {
		return start
	}
	id, end := plainNumber(w, idDigits)
	if end == idDigits || w[end] != ':' || w[end+1] != ' ' || !b.ids.isFree(id) || len(f.own.nodes) >= MaxNodes {
		return start
	}
	at := start + end + len(": ")
	if w = windowAt(text, at); w == nil {
		return start
	}
	head, first := &entryHead, len(f.own.operands)
	if next = at + len(entryText); string(w[:len(entryText)]) != entryText || next > len(text) {
		length := headLength(w)
		slot := p.heads.slot(w[:length])
		if at += length + 1; !slot.holds(w[:length]) || at >= len(text) {
			return start
		}
		head = &slot.meaning
		p.marked = p.marked || head.marked
		at, next = p.readPlainOperands(text, at, head.name)
	}
	if next == 0 {
		var rest []byte
		p.text, rest = cutLine(text[start:])
		p.lineOffset, p.pos = start, at-start
		n := Node{Op: head.name.op, Flags: head.flags, Types: head.types, first: uint32(first)}
		p.finishNode(&n, head.name, label{number: uint64(id)}, indent)
		return len(text) - len(rest)
	}
	b.lastInner = NodeID(len(f.own.nodes))
	n := extend(&f.own.nodes)
	n.Op, n.numOperands, n.Flags, n.Types = head.name.op, uint16(len(f.own.operands)-first), head.flags, head.types
	n.uses, n.first, n.detail = [MaxResults]uint8{}, uint32(first), 0
	origin := extend(&f.Origins)
	origin.ID, origin.Hex, origin.Line, origin.Column = uint64(id), false, p.line, indent+1
	b.ids.dense[id] = labelEntry[definition]{b.ids.generation, definition{b.lastInner, int32(start + indent)}}
	return next
}

// readPlainOperands adds the operands from text[at] on while they are known leaves or results of
// earlier nodes that leave the block in order. It returns where the next line starts, or else 0 and
// where the operand that stopped it does.
func (p *Parser) readPlainOperands(text []byte, at int, user *spelling) (stop, next int) {
	const mostOperands = 64
	f, ids := p.f, &p.block.ids
	lineStart := p.lineOffset
	for index := range mostOperands {
		w := windowAt(text, at)
		if w == nil {
			break
		}
		var v Value
		number, end := plainNumber(w, 1)
		if w[0] == 't' && end > 1 {
			if number >= uint(len(ids.dense)) || ids.dense[number].generation != ids.generation {
				break
			}
			if v = ids.dense[number].value.node.Value(0); w[end] == ':' && w[end+1]-'0' < MaxResults {
				v, end = v+Value(w[end+1]-'0'), end+2
			}
			n := &f.own.nodes[v.Node()]
			t := n.Types[v&3]
			if !t.IsValue() && t != Chain || !endsOperand(w, end, len(text)-at) {
				break
			}
			if t == Chain && index > 0 {
				p.block.lateChain = true
			}
			n.use(v.Result())
		} else {
			var leaf leafKey
			if leaf, end = p.plainLeaf(w, at-lineStart, len(text)-at, user); end == 0 {
				break
			}
			v = p.addLeaf(leaf, at-lineStart)
			f.own.nodes[v.Node()].use(0)
		}
		f.own.operands = append(f.own.operands, v)
		if w[end] == '\n' {
			return 0, at + end + 1
		}
		at += end + len(", ")
	}
	return at, 0
}

// plainLeaf reads an operand that is a known phrase, a virtual register or a block, at pos in its line
// and length bytes from the end of the text. end is 0 for any other.
func (p *Parser) plainLeaf(w *window, pos, length int, user *spelling) (leaf leafKey, end int) {
	const register, block, longestType = "Register:", "BasicBlock:ch<%bb.", 8
	switch {
	case string(w[:len(register)]) == register:
		at, key, cached := p.typeSlot(w[:len(register)+longestType], len(register))
		number, end := plainNumber(w, at+len(" %"))
		if cached.key == key && cached.typ != NoType && w[at] == ' ' && w[at+1] == '%' && isDigit(w[at+2]) && endsOperand(w, end, length) {
			return leafKey{int64(p.usedAs(p.numberedReg(uint64(number)), cached.typ)), Register, cached.typ}, end
		}
	case string(w[:len(block)]) == block:
		if number, end := plainNumber(w, len(block)); end > len(block) && w[end] == '>' && endsOperand(w, end+1, length) {
			return leafKey{int64(p.mentionBlock(label{number: uint64(number)}, "", pos+len("BasicBlock:ch<"))), BasicBlock, Chain}, end + 1
		}
	case !user.intrinsic: // whose id is not an operand
		end := operandLength(w)
		if slot := p.leaves.slot(w[:end]); slot.holds(w[:end]) && endsOperand(w, end, length) &&
			(p.isCaptured() || !slot.meaning.typ.IsFloat()) {
			return slot.meaning, end
		}
	}
	return leaf, 0
}

// endsOperand reports whether w[at] ends the line or leads to another operand, in a text that has
// length bytes left.
func endsOperand(w *window, at, length int) bool {
	if w[at] == '\n' {
		return at < length
	}
	return w[at] == ',' && w[at+1] == ' ' && isLetter(w[at+2]) && at+2 < length
}
