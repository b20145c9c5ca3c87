package dag

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// readDirective reads a line that classify found to be a function's header, a block's or a phi.
func (p *Parser) readDirective() {
	switch first := p.peek(0); {
	case first == 'r' && p.accept("reg"):
		reg := p.virtualReg()
		p.f.Regs[reg].Class = p.name("a register class")
	case first == 'l' && p.accept("livein"):
		in := LiveIn{Physical: p.physicalReg(), Virtual: NoReg, Line: p.line}
		if !p.atEnd() {
			in.Virtual = p.virtualReg()
		}
		p.f.LiveIns = append(p.f.LiveIns, in)
	case first == '%':
		p.readPhi()
	case first == 'b':
		p.readBlockHeader()
	case p.acceptToken("function"):
		p.expect("@")
		if !isSpace(p.peek(0)) {
			p.f.Name = p.strings.get(p.field())
		}
		p.f.CallingConv = p.strings.get(p.field())
	case p.accept("mode"):
		p.readMode()
	case p.accept("frame"):
		p.readFrame()
	case p.accept("kernel"):
		p.readKernel()
	case p.acceptToken("stack"):
		p.readStackObject()
	case p.accept("portable"):
		p.readPortable()
	case p.acceptToken("global"):
		p.readGlobalLine()
	case p.accept("param"):
		p.readParam()
	default:
		p.expected("a header line, a block or a phi")
	}
	p.expectEnd()
}

func (p *Parser) name(what string) string {
	p.skipSpace()
	return recall(p, &p.names, p.window().slotOfStart(), func() string {
		word := p.span(&nameBytes)
		if len(word) == 0 {
			p.expected(what)
		}
		return p.strings.get(word)
	})
}

// modeLine is a mode line that has been read. Nearly every function of a file has the same long one.
type modeLine struct {
	text []byte
	mode Mode
}

func (p *Parser) readMode() {
	line, isFirst := p.rest(), p.f.Mode == 0
	if isFirst && bytes.Equal(line, p.lastMode.text) {
		p.f.Mode, p.pos = p.lastMode.mode, len(p.text)
		return
	}
	if p.readModeKeys(); isFirst && p.err == nil {
		p.lastMode = modeLine{append(p.lastMode.text[:0], line...), p.f.Mode}
	}
}

func (p *Parser) readModeKeys() {
	keys := p.f.Ops.Conventions.ModeKeys
	for !p.atEnd() {
		start := p.pos
		bit := indexOfWord(keys, p.span(&keywordBytes))
		if bit < 0 {
			p.pos = start
			p.expected("one of " + strings.Join(keys, ", "))
			return
		}
		departure := Mode(1) << bit
		switch p.expect("="); {
		case p.accept("true"):
			p.f.Mode &^= departure
		case p.accept("false"):
			p.f.Mode |= departure
		default:
			p.expected("true or false")
		}
	}
}

func (f *Frame) registers() [3]named[*string] {
	return [...]named[*string]{{"rsrc=", &f.Resource}, {"sp=", &f.StackPointer}, {"fp=", &f.FramePointer}}
}

// readPortable reads the rest of "portable +wavefrontsize32 -gfx12-insts".
func (p *Parser) readPortable() {
	p.f.Portable = true
	for !p.atEnd() && (p.at("+") || p.at("-")) {
		word := p.field()
		p.f.Assumptions = append(p.f.Assumptions, Assumption{Feature: p.strings.get(word[1:]), Holds: word[0] == '+'})
	}
}

func (p *Parser) readFrame() {
	for !p.atEnd() {
		start := p.pos
		for _, register := range p.f.Frame.registers() {
			if p.accept(register.name) {
				p.expect("$")
				*register.value = p.name("a register")
			}
		}
		if p.pos == start {
			p.expected("rsrc=, sp= or fp=")
		}
	}
}

func (p *Parser) readStackObject() {
	start := p.pos
	object := StackObject{Index: int32(p.signed(math.MaxInt32)), Size: defaultStackSize, Align: defaultStackAlign}
	for !p.atEnd() {
		switch {
		case p.accept("size=variable"):
			object.Size = VariableSize
		case p.accept("size="):
			object.Size = int64(p.unsigned(math.MaxInt64))
		case p.accept("align="):
			object.Align = int64(p.alignment())
		case p.accept("offset="):
			object.Offset = p.signed(math.MaxInt64)
		case p.accept("immutable"):
			object.Immutable = true
		case p.accept("name="):
			// The name is last and unquoted, so it takes the rest of the line, spaces and all.
			start, end := p.pos, p.pos
			for len(p.field()) > 0 {
				end = p.pos
			}
			object.Name = p.strings.get(p.text[start:end])
		default:
			p.expected("size=, align=, offset=, immutable or name=")
		}
	}
	if !p.addStackObject(object) {
		p.failAt(start, "stack object %d is already declared or used", object.Index)
	}
}

// A dump does not describe the frame. These are guesses that suit a small array.
const (
	defaultStackSize  = 64
	defaultStackAlign = 16
)

// addStackObject adds an object unless there is one with its index.
func (p *Parser) addStackObject(object StackObject) (added bool) {
	if !p.stack.addNumber(uint32(object.Index)) {
		return false
	}
	p.f.Stack = append(p.f.Stack, object)
	return true
}

func (p *Parser) useStackObject(index int32) {
	p.addStackObject(StackObject{Index: index, Size: defaultStackSize, Align: defaultStackAlign})
}

func (p *Parser) readParam() {
	param := Param{Reg: p.virtualReg()}
	if param.Pointer = p.acceptToken("ptr"); param.Pointer {
		if p.accept("addrspace(") {
			param.Space = p.addrSpace()
			p.expect(")")
		}
		param.Type = p.f.Ops.Conventions.PointerType(param.Space)
	} else if start := p.pos; p.acceptToken("struct") {
		p.expect("size=")
		param.Type, param.Size = I64, uint32(p.unsigned(math.MaxUint32))
		p.expect("align=")
		if param.Align = p.alignment(); param.Size == 0 {
			p.failAt(start, "a structure's size cannot be 0")
		}
	} else {
		if param.Type = p.readType(); param.Type.Bits() == 0 {
			p.failAt(start, "a parameter cannot have the type %s", param.Type)
		}
	}
	param.Name = p.strings.get(p.field())
	p.f.Params = append(p.f.Params, param)
	if reg := &p.f.Regs[param.Reg]; reg.Type == NoType {
		reg.Type = param.Type
	}
}

// virtualReg reads "%5". It returns a valid register even after a failure.
func (p *Parser) virtualReg() Reg {
	p.skipSpace()
	if !p.acceptByte('%') {
		p.expected("a virtual register such as %0")
	}
	return p.numberedReg(p.unsigned(math.MaxInt32))
}

// numberedReg returns the virtual register with a number, adding it if it is new.
func (p *Parser) numberedReg(number uint64) Reg {
	if p.regs.holdsDense(number) {
		return p.regs.dense[number].value
	}
	entry := p.regs.entry(label{number: number})
	if !p.regs.holds(entry) {
		p.regs.fill(entry, Reg(len(p.f.Regs)))
		p.f.Regs = reuse.Append(p.f.Regs, VirtualReg{Number: uint32(number)})
	}
	return entry.value
}

func (p *Parser) physicalReg() Reg {
	p.expect("$")
	return ^Reg(p.symbol(Symbol{Name: p.name("a register")}))
}

// symbol returns the index of s in Function.Symbols.
func (p *Parser) symbol(s Symbol) int32 {
	index, known := p.symbols[s]
	if !known {
		index = int32(len(p.f.Symbols))
		p.symbols[s] = index
		p.f.Symbols = reuse.Append(p.f.Symbols, s)
	}
	return index
}

func (p *Parser) readKernel() {
	k := &p.f.Kernel
	for !p.atEnd() {
		switch {
		case p.accept("lds="):
			k.LDSBytes = uint32(p.unsigned(math.MaxUint32))
		case p.accept("max-group-size="):
			k.MaxGroupSize = uint32(p.unsigned(math.MaxUint32))
		case p.accept("group-size="):
			k.GroupSize = [3]uint32{1, 1, 1}
			for axis := 0; axis == 0 || axis < len(k.GroupSize) && p.accept(","); axis++ {
				start := p.pos
				if k.GroupSize[axis] = uint32(p.unsigned(math.MaxUint32)); k.GroupSize[axis] == 0 {
					p.failAt(start, "a work-group's size cannot be 0")
				}
			}
		default:
			p.expected("lds=, group-size= or max-group-size=")
		}
	}
}

// readGlobalLine reads "@table addrspace(4) size=64 align=4 constant data=0011aabb i32=1,2".
func (p *Parser) readGlobalLine() {
	p.expect("@")
	global := Global{Name: p.strings.get(p.field()), Align: 4, Line: p.line}
	for !p.atEnd() {
		switch start := p.pos; {
		case p.accept("addrspace("):
			global.Space = p.addrSpace()
			p.expect(")")
		case p.accept("size="):
			global.Size = uint32(p.unsigned(math.MaxUint32))
		case p.accept("align="):
			global.Align = p.alignment()
		case p.accept("constant"):
			global.Constant = true
		case p.accept("data="):
			var err error
			if global.Data, err = hex.AppendDecode(global.Data, p.field()); err != nil {
				p.failAt(start, "data= takes two hexadecimal digits for each byte")
			}
		default:
			global.Data = p.appendElements(global.Data)
		}
	}
	p.f.Globals = append(p.f.Globals, global)
}

// appendElements reads "i16=1,-2" or "f32=0.5,1e3", and appends the numbers, each with its lowest byte first.
func (p *Parser) appendElements(data []byte) []byte {
	start := p.pos
	t := ParseType(string(p.span(&nameBytes)))
	if t.IsVector() || t.Bits() < 8 || t.Bits() > 64 || !p.acceptByte('=') {
		p.pos = start
		p.expected("addrspace(N), size=, align=, constant, data=, or numbers such as i32=1,2")
		return nil
	}
	for more := true; more; more = p.acceptToken(",") {
		var bits uint64
		if at := p.pos; t.IsFloat() {
			bits, _ = p.floatNamed(p.span(&numberBytes), t, at)
		} else {
			bits = uint64(p.integer(t))
		}
		data = binary.LittleEndian.AppendUint64(data, bits)[:len(data)+t.Bits()/8]
	}
	return data
}
