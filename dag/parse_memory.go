package dag

import (
	"bytes"
	"cmp"
	"math"
)

// readMemoryDetail reads "<(load (s8) from %ir.p), zext from i8>" or a machine node's "<Mem:(...) (...)>".
func (p *Parser) readMemoryDetail(op Op) MemOperand {
	p.expect("<")
	p.accept("Mem:")
	m := p.readMemOperand()
	for p.skipSpace(); p.at("("); p.skipSpace() {
		if next := p.readMemOperand(); m.Second == nil {
			m.Second = &next
		}
	}
	for p.acceptToken(",") {
		start := p.pos
		for _, extension := range extensionNames {
			if p.accept(extension.name) {
				m.Extension, m.Type = extension.value, p.readType()
			}
		}
		if p.pos == start && op < FirstTargetOp {
			p.expected("'sext from', 'zext from', 'anyext from' or 'trunc to'")
		}
		for len(p.span(&keywordBytes)) > 0 { // a masked access says more
			p.skipSpace()
		}
	}
	p.expect(">")
	return m
}

func (p *Parser) readMemOperand() MemOperand {
	m := recall(p, &p.accesses, p.window().slotOfStart(), func() (m MemOperand) {
		p.expect("(")
		p.readAccess(&m)
		p.readAccessSize(&m)
		return m
	})
	if p.skipSpace(); p.accept("from ") || p.accept("into ") || p.accept("on ") {
		m.Pointer = p.readPointer()
	}
	end, size := recall(p, &p.accessEnds, p.slotUpTo(')'), p.readAccessEnd), max((m.Bits+7)/8, 1)
	m.Space, m.Align, m.Metadata = end.space, cmp.Or(end.align, size&-size), end.metadata
	return m
}

// accessEnd is what follows the pointer of a memory operand.
type accessEnd struct {
	space    AddrSpace
	align    uint32 // 0 if not given
	metadata string
}

// readAccessEnd reads ", align 16, !tbaa !5, addrspace 4)".
func (p *Parser) readAccessEnd() (end accessEnd) {
	var metadataStart, metadataEnd int
	for p.acceptToken(",") {
		switch start := p.pos; {
		case p.accept("addrspace"):
			end.space = p.addrSpace()
		case p.accept("align"):
			end.align = p.alignment()
		case p.accept("basealign"):
			p.alignment()
		case p.at("!"):
			// Metadata that has no number in the module is printed as an address, which nothing can read.
			item := p.memoryItem()
			if metadataEnd == 0 {
				metadataStart = start
			}
			if metadataEnd = start + len(item); metadataStart < 0 || bytes.IndexByte(item, '<') >= 0 {
				metadataStart = -1
			}
		default:
			p.expected("align, addrspace or metadata")
		}
	}
	if metadataStart > 0 {
		end.metadata = p.strings.get(p.text[metadataStart:metadataEnd])
	}
	p.expect(")")
	return end
}

// readAccess reads the words before the size.
func (p *Parser) readAccess(m *MemOperand) {
	for p.skipSpace(); p.err == nil; p.skipSpace() {
		start := p.pos
		if p.at(`"`) {
			// A flag that the target does not name is a hint, and can be dropped.
			if bit := indexOfWord(p.f.Ops.Conventions.MemFlagWords, p.quoted()); bit >= 0 {
				m.Flags |= FirstTargetMemFlag << bit
			}
			continue
		}
		word := p.span(&keywordBytes)
		if flag, ok := valueNamed(directionNames[:], word); ok {
			m.Flags |= flag
		} else if flag, ok := valueNamed(qualifierNames[:], word); ok {
			m.Flags |= flag
		} else if ordering, ok := valueNamed(orderingNames[:], word); ok && m.Ordering == NotAtomic {
			m.Ordering = ordering
		} else if ok {
			m.Failure = ordering
		} else if string(word) == "syncscope" {
			p.expect("(")
			m.Scope = p.strings.get(p.quoted())
			p.expect(")")
		} else {
			p.pos = start
			break
		}
	}
	if m.Flags&(Reads|Writes) == 0 {
		p.expected("'load' or 'store'")
	}
}

// readAccessSize reads "(s32)", "(p1)", "(<2 x s16>)", "unknown-size", or LLVM 12's count of bytes.
func (p *Parser) readAccessSize(m *MemOperand) {
	const maxBits = 1 << 31
	switch {
	case p.accept("unknown-size"):
	case isDigit(p.peek(0)):
		if size := p.unsigned(math.MaxUint64); size <= maxBits/8 {
			m.Bits = uint32(size * 8)
		}
	case p.acceptByte('('):
		lanes, vector := uint64(1), p.acceptByte('<')
		if vector {
			lanes = p.unsigned(math.MaxUint16)
			p.expect("x")
			p.skipSpace()
		}
		var width uint64
		switch {
		case p.acceptByte('s') || p.acceptByte('i') || p.acceptByte('f') || p.accept("bf"):
			width = min(p.unsigned(math.MaxUint64), maxBits+1)
		case p.acceptByte('p'):
			width = uint64(p.f.Ops.Conventions.PointerType(p.addrSpace()).Bits())
		default:
			p.expected("a size such as s32")
		}
		if vector {
			p.expect(">")
		}
		if p.expect(")"); lanes*width <= maxBits {
			m.Bits = uint32(lanes * width)
		}
	default:
		p.expected("a size such as (s32)")
	}
}

// memoryItem reads up to the comma or parenthesis that ends one item of a memory operand.
func (p *Parser) memoryItem() []byte {
	start := p.pos
	for p.span(&nameBytes); p.pos < len(p.text); p.span(&nameBytes) {
		switch p.text[p.pos] {
		case ',', ')':
			return bytes.TrimRight(p.text[start:p.pos], " \t")
		case '"', '`':
			p.quoted()
		case '(':
			p.bracketed('(', ')')
		case '{':
			p.bracketed('{', '}')
		default:
			p.pos++
		}
	}
	return p.text[start:]
}

// readPointer returns the pointer as written, or "" if it is one that LLVM 22 could not read back.
func (p *Parser) readPointer() string {
	p.skipSpace()
	pointer := cursor{text: p.memoryItem()}
	switch {
	case pointer.accept(stackPointerPrefix):
		index := pointer.unsigned(math.MaxInt32)
		if pointer.err != nil {
			return ""
		}
		p.useStackObject(int32(index))
	case pointer.at("%ir.<"):
		return ""
	case pointer.accept("custom "):
		if indexOfWord(p.f.Ops.Conventions.CustomPointers, pointer.quoted()) < 0 {
			return ""
		}
	}
	return p.strings.get(pointer.text)
}

// completeMemory works out the type in memory where the text does not state it.
func (p *Parser) completeMemory(id NodeID, n *Node) {
	f := p.f
	m := f.MemOperand(n)
	if m.Extension != NoExtension {
		return
	}
	value, narrowing := n.Types[0], AnyExtension
	if (n.Op == Store || n.Op == AtomicStore) && n.numOperands > 2 {
		operands := f.Operands(n)
		if n.Op == AtomicStore {
			p.putValueFirst(id, operands, m.Space)
		}
		value, narrowing = f.Type(operands[1]), Truncation
	}
	switch narrow := Int(int(m.Bits)); {
	case !value.IsValue():
	case n.Op == Load || n.Op == Store || int(m.Bits) == value.Bits():
		m.Type = value
	case n.Op < FirstTargetOp && narrow != NoType && narrow.Bits() < value.Bits():
		if m.Type = narrow; n.Op == AtomicLoad || n.Op == AtomicStore {
			m.Extension = narrowing
		}
	}
}

// putValueFirst orders the operands of an atomic store, which until LLVM 18 had its pointer first.
// Where their types do not tell, it warns unless the text is known to be recent.
func (p *Parser) putValueFirst(id NodeID, operands []Value, space AddrSpace) {
	f := p.f
	first, second, pointer := operands[1], operands[2], f.Ops.Conventions.PointerType(space)
	if f.Type(first) != pointer || first == second {
		return
	}
	if f.Type(second) != pointer {
		operands[1], operands[2] = second, first
		p.block.disordered = true
		return
	}
	// The entry token has had glue since LLVM 16, and ptradd came after the change.
	entry := f.Node(p.block.first)
	old := entry.Op == EntryToken && entry.Types[1] != Glue
	if recent := (f.Def(first).Flags|f.Def(second).Flags)&PointerAdd != 0 || p.chunk.headed && !old; !recent {
		p.warn(f.Errorf(id, "%s is read as storing %s at the address %s; LLVM 17 and earlier print the address first, "+
			"so swap the two if the dump is that old", f.NodeName(id), f.valueName(first), f.valueName(second)))
	}
}
