package dag

import (
	"encoding/hex"
	"math"
)

// Global is a variable that a function declares for itself, with no module. GlobalAddress leaves
// refer to it by name, and functions that declare the same name share it.
type Global struct {
	Name        string // without the @, quoted if LLVM quotes it
	Space       AddrSpace
	Size, Align uint32 // in bytes
	Constant    bool
	Data        []byte // its first bytes; the rest are zero
}

// readGlobalLine reads "@table addrspace(4) size=64 align=4 constant data=0011aabb".
func (p *Parser) readGlobalLine() {
	start := p.pos
	p.expect("@")
	global := Global{Name: p.strings.get(p.field()), Align: 4}
	for !p.atEnd() {
		switch at := p.pos; {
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
			if global.Data, err = hex.AppendDecode(nil, p.field()); err != nil {
				p.failAt(at, "data= takes two hexadecimal digits for each byte")
			}
		default:
			p.expected("addrspace(N), size=, align=, constant or data=")
		}
	}
	if len(global.Data) > int(global.Size) {
		p.failAt(start, "@%s has %d bytes of data, but size=%d", global.Name, len(global.Data), global.Size)
	}
	p.f.Globals = append(p.f.Globals, global)
}

func (g *Global) appendLine(buf []byte) []byte {
	buf = append(appendNumber(buf, "\n  global @"+g.Name+" addrspace(", int64(g.Space)), ')')
	buf = appendNumber(buf, " size=", int64(g.Size))
	buf = appendNumber(buf, " align=", int64(max(g.Align, 1)))
	if g.Constant {
		buf = append(buf, " constant"...)
	}
	if len(g.Data) > 0 {
		buf = hex.AppendEncode(append(buf, " data="...), g.Data)
	}
	return buf
}

// Global returns the variable that the function declares with a name, or nil.
func (f *Function) Global(name string) *Global {
	for i := range f.Globals {
		if f.Globals[i].Name == name {
			return &f.Globals[i]
		}
	}
	return nil
}
