package dag

import (
	"bytes"
	"fmt"
	"math"
	"strconv"

	"github.com/x448/float16"

	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/internal/lazy"
)

// addLeaf returns the block's leaf with this key, adding it if it is new.
func (p *Parser) addLeaf(key leafKey, pos int) Value {
	v := p.block.leaves.find(key)
	if *v == NoValue {
		f := p.f
		*v = NodeID(len(f.own.nodes)).Value(0)
		f.Origins = append(f.Origins, Origin{Line: p.line, Column: columnOf(pos)})
		f.own.nodes = append(f.own.nodes, Node{})
		leaf := &f.own.nodes[len(f.own.nodes)-1]
		leaf.Op, leaf.Types[0], leaf.first, leaf.detail = key.op, key.typ, uint32(key.bits>>32), uint32(key.bits)
	}
	return *v
}

// readLeaf reads what follows the name and type of a leaf.
func (p *Parser) readLeaf(op Op, t Type) leafKey {
	key := leafKey{op: op, typ: t}
	if p.peek(0) == ' ' && isLetter(p.peek(1)) {
		p.readAnnotations()
	}
	switch op {
	case Constant, TargetConstant:
		key.bits = p.readInteger(key.typ)
	case ConstantFP, TargetConstantFP:
		key.bits = int64(p.readFloat(key.typ))
	case Register:
		key.bits = int64(p.readRegister(key.typ))
	case FrameIndex, TargetFrameIndex:
		p.expect("<")
		key.bits = p.signed(math.MaxInt32)
		p.expect(">")
		p.useStackObject(int32(key.bits))
	case GlobalAddress, TargetGlobalAddress:
		key.bits = int64(p.symbol(p.readGlobal()))
	case ExternalSymbol, TargetExternalSymbol:
		key.bits = int64(p.symbol(p.readExternalSymbol()))
	case RegisterMask, Metadata:
		key.bits = int64(p.symbol(Symbol{Name: p.readOptionalName(op)}))
	case BasicBlock:
		key.bits = int64(p.blockLeaf())
	case ValueType:
		key.bits = p.readValueType()
	}
	if p.peek(0) == ' ' {
		p.readAnnotations()
	}
	return key
}

// readInteger reads "<-5>".
func (p *Parser) readInteger(t Type) int64 {
	if !t.isScalarInt() {
		p.failAt(p.pos, "an integer constant cannot have the type %s", t)
		return 0
	}
	p.expect("<")
	value := p.integer(t)
	p.expect(">")
	return value
}

// integer reads a number of a type, which may be written signed or unsigned.
func (c *cursor) integer(t Type) int64 {
	width := min(t.Bits(), 64)
	if c.peek(0) == '-' || t == I128 {
		return c.signed(intbits.Low(width - 1))
	}
	return intbits.SignExtend(c.unsigned(intbits.Low(width)), width)
}

// readFloat reads "<APFloat(1065353216)>" or "<1.000000e+00>" and returns the bits.
func (p *Parser) readFloat(t Type) uint64 {
	if !t.isScalarFloat() {
		p.failAt(p.pos, "a floating-point constant cannot have the type %s", t)
		return 0
	}
	if p.accept("<APFloat(") {
		bits := p.unsigned(intbits.Low(t.Bits()))
		if !p.accept(")>") {
			p.expected("')>'")
		}
		return bits
	}
	start := p.pos + 1
	value := p.readDecimal(t)
	bits, _ := floatBits(value, t)
	if p.isCaptured() || p.err != nil {
		return bits
	}
	if decimal := p.text[start : p.pos-len(">")]; mayBeRounded(decimal, value, t) {
		p.warn(&Error{p.file, int(p.line), start + 1, fmt.Sprintf(
			"LLVM prints several %s values as %s; it is read as ConstantFP:%[1]s<APFloat(%[3]d)>: "+
				"write the exact bits in that form",
			t, decimal, bits)})
	}
	return bits
}

// readDecimal reads "<1.000000e+00>" as a value that fits in a type.
func (p *Parser) readDecimal(t Type) float64 {
	read := func() float64 {
		start := p.pos + len("<")
		_, value := p.floatNamed(p.bracketed('<', '>'), t, start)
		return value
	}
	switch t {
	case F32:
		return recall(p, &p.singles, p.window().slotOfStart(), read)
	case F64:
		return recall(p, &p.doubles, p.window().slotOfStart(), read)
	}
	return read() // LLVM writes the narrower types as bits
}

// floatNamed returns the nearest value of a type to a decimal, which stands at pos in the line.
func (c *cursor) floatNamed(decimal []byte, t Type, pos int) (bits uint64, value float64) {
	value, err := strconv.ParseFloat(string(decimal), max(t.Bits(), 32))
	bits, fits := floatBits(value, t)
	if err != nil || !fits {
		c.failAt(pos, "%.32q is not a number that fits in %s", decimal, t)
	}
	return bits, value
}

// floatBits rounds a value to t, and reports whether a finite value stayed finite.
func floatBits(value float64, t Type) (bits uint64, fits bool) {
	single := math.Float32bits(float32(value))
	if math.IsNaN(value) {
		value, single = math.Float64frombits(0x7ff8<<48), 0x7fc0<<16
	}
	infinite := math.IsInf(value, 0)
	switch t {
	case F16:
		half := float16.Fromfloat32(math.Float32frombits(single))
		return uint64(half.Bits()), half.IsInf(0) == infinite
	case BF16:
		rounded := (single + 0x7fff + single>>16&1) >> 16
		return uint64(rounded), (rounded&0x7fff == 0x7f80) == infinite
	case F32:
		return uint64(single), true
	}
	return math.Float64bits(value), true
}

// mayBeRounded reports whether a constant in LLVM's seven-digit form could stand for another value.
// One that ends in two zeros is far more likely a short decimal from the source than a coincidence.
func mayBeRounded(decimal []byte, value float64, t Type) bool {
	if t.Bits() < 32 {
		return false
	}
	if math.IsNaN(value) {
		return true // the sign and the payload are not printed
	}
	digits, _, _ := bytes.Cut(bytes.TrimPrefix(decimal, []byte("-")), []byte("e"))
	printsSame := func(v float64) bool { return strconv.FormatFloat(v, 'e', 6, 64) == string(decimal) }
	if bytes.HasSuffix(digits, []byte("00")) || math.IsInf(value, 0) || !printsSame(value) {
		return false
	}
	neighbour := func(toward float32) float64 { return float64(math.Nextafter32(float32(value), toward)) }
	return t == F64 || printsSame(neighbour(math.MaxFloat32)) || printsSame(neighbour(-math.MaxFloat32))
}

func (p *Parser) readRegister(t Type) Reg {
	if p.skipSpace(); p.peek(0) == '$' {
		return p.physicalReg()
	}
	return p.usedAs(p.virtualReg(), t)
}

// usedAs gives a virtual register the type of its first use.
func (p *Parser) usedAs(reg Reg, t Type) Reg {
	if known := &p.f.Regs[reg].Type; *known == NoType {
		*known = t
	}
	return reg
}

// readGlobal reads "<ptr addrspace(3) @lds> + 4 [TF=3]".
// Before LLVM 15 the type is "[4 x i32] addrspace(3)*".
func (p *Parser) readGlobal() (s Symbol) {
	start := p.pos
	inside := cursor{text: p.bracketed('<', '>')}
	for inside.pos < len(inside.text) && !inside.at("@") {
		if inside.at(`"`) {
			inside.quoted()
		} else {
			inside.pos++
		}
	}
	pointerType := bytes.TrimRight(inside.text[:inside.pos], "* ")
	if !inside.accept("@") {
		p.failAt(start, "expected a global such as <ptr @name>")
	}
	s.Name = p.strings.get(inside.rest())
	const keyword = "addrspace("
	if i := bytes.LastIndex(pointerType, []byte(keyword)); i >= 0 {
		space := cursor{text: pointerType, pos: i + len(keyword)}
		if number := space.addrSpace(); string(space.rest()) == ")" {
			s.Space = number
		}
	}
	s.Offset = p.readOffset()
	s.TargetFlags = p.readTargetFlags()
	return s
}

// readOffset reads " + 4", " - 4", " -4", " 0" or nothing.
func (p *Parser) readOffset() int64 {
	switch {
	case p.acceptToken("-"):
		return -int64(p.unsigned(1 << 63))
	case p.acceptToken("+") || isDigit(p.peek(0)) && !p.atHex():
		return p.signed(math.MaxInt64)
	}
	return 0
}

func (p *Parser) readTargetFlags() (flags uint8) {
	if p.acceptToken("[TF=") {
		flags = uint8(p.unsigned(math.MaxUint8))
		p.expect("]")
	}
	p.readAnnotations()
	return flags
}

// readExternalSymbol reads "'memcpy' [TF=3]".
func (p *Parser) readExternalSymbol() Symbol {
	p.expect("'")
	start := p.pos
	for p.pos < len(p.text) {
		end := p.pos
		if !p.acceptByte('\'') {
			p.pos++
		} else if p.at(",") || p.at(" [") || p.at(" #") || p.atEnd() {
			return Symbol{Name: p.strings.get(p.text[start:end]), TargetFlags: p.readTargetFlags()}
		}
	}
	p.expected("a closing '")
	return Symbol{}
}

var assemblyEnd = lazy.Regexp(`'(?: \[\w+=-?\d+\]| # D:\d)*, MDNode`)

// readAssemblyText reads the text of inline assembly. LLVM does not escape it, so it may have quotes
// and line breaks, and ends only before the next operand. The line of that becomes the current one.
func (p *Parser) readAssemblyText() Symbol {
	p.expect("'")
	c := p.chunk
	start := int(c.lines[p.lineIndex].start) + p.pos
	end := assemblyEnd().FindIndex(c.text[start:])
	if end == nil {
		p.failAt(p.pos, "the text of the inline assembly must end in \"', MDNode\"; was it cut short?")
		return Symbol{}
	}
	text := c.text[start:][:end[0]]
	p.openLine(p.lineIndex + bytes.Count(text, []byte("\n")))
	p.pos = start + len(text) + len("'") - int(c.lines[p.lineIndex].start)
	return Symbol{Name: p.strings.get(text)}
}

// readOptionalName reads the <name> of a register mask or the <"string"> of metadata.
// LLVM itself prints nothing for the first and an address for the second.
func (p *Parser) readOptionalName(op Op) string {
	if !p.at("<") {
		return ""
	}
	name := p.bracketed('<', '>')
	if op == Metadata {
		if len(name) < 2 || name[0] != '"' || name[len(name)-1] != '"' {
			return ""
		}
		name = name[1 : len(name)-1]
	}
	return p.strings.get(name)
}

// readValueType reads ":i24" or ":v2i8".
func (p *Parser) readValueType() int64 {
	const maxIntegerWidth = 1 << 23
	p.expect(":")
	if p.peek(0) == 'i' && isDigit(p.peek(1)) {
		p.pos++
		width := int(p.unsigned(maxIntegerWidth))
		return ValueTypeBits(Int(width), width)
	}
	t := p.readType()
	return ValueTypeBits(t, t.Bits())
}
