package encode

import (
	"slices"
	"strings"
)

// Relocation is a literal that the linker fills in. Its bytes are zero until then.
type Relocation struct {
	Offset  uint32 // in bytes from the function's start
	Type    RelocationType
	Operand uint32 // the index of the symbol's operand in the function's Operands
	// Addend is the symbol's offset and, for a relative address, the literal's distance from the
	// address that S_GETPC_B64 read.
	Addend int64
}

// RelocationType says how a symbol's address is put in a place.
type RelocationType uint8

// The relocation types, with ELF's R_AMDGPU numbers.
const (
	Abs32Low     RelocationType = 1
	Abs32High    RelocationType = 2
	Abs64        RelocationType = 3
	Rel64        RelocationType = 5
	Abs32        RelocationType = 6
	GOTPCRelLow  RelocationType = 8
	GOTPCRelHigh RelocationType = 9
	Rel32Low     RelocationType = 10
	Rel32High    RelocationType = 11
	Relative64   RelocationType = 13 // the loader adds the object's base address
)

// IsThroughGOT reports whether the place refers to a slot that holds the address.
func (t RelocationType) IsThroughGOT() bool { return t == GOTPCRelLow || t == GOTPCRelHigh }

// A reference is one way for a literal to hold a word of a symbol's address.
type reference struct {
	flag       string // in MIR
	suffix     string // in assembly
	number     RelocationType
	isRelative bool
}

var references = [...]reference{
	{"amdgpu-rel32-lo", "@rel32@lo", Rel32Low, true},
	{"amdgpu-rel32-hi", "@rel32@hi", Rel32High, true},
	{"amdgpu-gotprel32-lo", "@gotpcrel32@lo", GOTPCRelLow, true},
	{"amdgpu-gotprel32-hi", "@gotpcrel32@hi", GOTPCRelHigh, true},
	{"amdgpu-abs32-lo", "@abs32@lo", Abs32Low, false},
	{"amdgpu-abs32-hi", "@abs32@hi", Abs32High, false},
}

// referenceOf returns the reference that a symbol's flags ask for, or nil.
func (e *Encoder) referenceOf(flags uint8) *reference {
	flag := e.set.Machine.Names.SymbolFlag(flags)
	for i := range references {
		if references[i].flag == flag {
			return &references[i]
		}
	}
	return nil
}

// relocate notes that the next word stands for the instruction's symbol.
func (e *Encoder) relocate() {
	symbol := &e.u.Symbols[e.symbol.Value]
	how := e.referenceOf(symbol.TargetFlags)
	if how == nil || how.isRelative && e.afterGetPC == 0 {
		e.fail("@%s must be a word of an absolute address, or of one relative to S_GETPC_B64", symbol.Name)
		return
	}
	r := Relocation{Offset: uint32(len(e.code)), Type: how.number, Addend: symbol.Offset}
	r.Operand = e.in.First + uint32(slices.Index(e.operands, *e.symbol))
	if how.isRelative {
		r.Addend += int64(r.Offset - e.afterGetPC)
	}
	e.relocations = append(e.relocations, r)
}

// AppendSymbol appends a name as assembly text has it, in quotes unless it can stand without.
func AppendSymbol(buf []byte, name string) []byte {
	if !needsQuotes(name) {
		return append(buf, name...)
	}
	return append(append(append(buf, '"'), escapes.Replace(name)...), '"')
}

var escapes = strings.NewReplacer(`"`, `\"`, `\`, `\\`, "\n", `\n`)

func needsQuotes(name string) bool {
	isLetter := func(r rune) bool { return r == '_' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' }
	isOdd := func(r rune) bool { return !isLetter(r) && (r < '0' || r > '9') && r != '.' && r != '$' }
	return name == "" || !isLetter(rune(name[0])) && !strings.HasPrefix(name, ".L") || strings.ContainsFunc(name, isOdd)
}
