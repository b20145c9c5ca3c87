package codeobject

import (
	"debug/elf"

	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// AppendRelocatable appends a linked object as a file that a linker joins with others.
func (o *Object) AppendRelocatable(buf []byte) []byte {
	t := &o.tables
	t.reset()
	for i := range o.sections {
		s := &o.sections[i]
		if t.addSection(s); len(s.relocations) > 0 { // they have the next header
			kind := sectionKind{".rela" + s.name, elf.SHT_RELA, elf.SHF_INFO_LINK}
			t.headers[t.addTable(kind, len(s.relocations), relocationBytes)].Info = uint32(s.header)
		}
	}
	note := t.addHeader(noteSection, o.noteBytes(), noteAlign, 0)
	o.listSymbols((*symbol).isLocal)
	o.listSectionSymbols()
	locals := len(t.symbols)
	o.listSymbols(func(s *symbol) bool { return !s.isLocal() })
	t.addLastSections(locals)
	for i := range t.headers {
		if t.headers[i].Type == uint32(elf.SHT_RELA) {
			t.headers[i].Link = uint32(t.symbolsAt)
		}
	}

	buf, f := o.appendFile(buf, elf.ET_REL, note, t.placeInFile(1, fileHeaderBytes))
	for i := range o.sections {
		s := &o.sections[i]
		for j, r := range s.relocations {
			putRelocation(f.room(s.header + 1)[j*relocationBytes:], o.relocationEntry(r))
		}
	}
	return buf
}

// listSymbols adds some of the symbols to the symbol table.
func (o *Object) listSymbols(wanted func(*symbol) bool) {
	t := &o.tables
	for i := range o.symbols {
		if s := &o.symbols[i]; wanted(s) {
			s.index = uint32(len(t.symbols))
			t.symbols = reuse.Append(t.symbols, o.entry(s, t.names.add(s.name)))
		}
	}
}

// viaSection reports whether a relocation names its symbol's section instead, as assemblers do for
// local symbols. A slot of the global offset table must hold the symbol's own address.
func (o *Object) viaSection(r relocation) bool {
	return o.symbols[r.symbol].isLocal() && !r.kind.IsThroughGOT()
}

// listSectionSymbols adds a symbol for each section that a relocation names.
func (o *Object) listSectionSymbols() {
	t := &o.tables
	for i := range o.sections {
		o.sections[i].symbol = 0
	}
	for i := range o.sections {
		for _, r := range o.sections[i].relocations {
			if !o.viaSection(r) {
				continue
			}
			if home := &o.sections[o.symbols[r.symbol].section]; home.symbol == 0 {
				home.symbol = uint32(len(t.symbols))
				info := elf.ST_INFO(elf.STB_LOCAL, elf.STT_SECTION)
				t.symbols = append(t.symbols, elf.Sym64{Info: info, Shndx: uint16(home.header)})
			}
		}
	}
}

func (o *Object) relocationEntry(r relocation) elf.Rela64 {
	s := &o.symbols[r.symbol]
	index, addend := s.index, r.addend
	if o.viaSection(r) {
		index, addend = o.sections[s.section].symbol, addend+int64(s.value)
	}
	return elf.Rela64{Off: r.offset, Info: elf.R_INFO(index, uint32(r.kind)), Addend: addend}
}
