package codeobject

import (
	"debug/elf"

	"github.com/gcn-isel/gcn-isel/internal/round"
)

const pageBytes = 4096

// run is the sections from first up to but excluding end, which one segment holds.
type run struct{ first, end headerID }

// layOut adds the sections that are loaded, in segments by permission, and returns where they end in
// the file.
func (w *sharedWriter) layOut() (end uint64) {
	t := &w.tables
	readOnly := w.collect(w.addReadOnly)
	code := w.collect(func() { t.addSection(&w.sections[textSection]) })
	relocated := w.collect(w.addRelocated)
	writable := w.collect(w.addWritable)

	segments := uint64(8)
	if writable.first < writable.end {
		segments++
	}
	headersEnd := fileHeaderBytes + segments*segmentHeaderBytes
	p := placement{tables: t, address: headersEnd, offset: headersEnd}
	t.segments = append(t.segments, elf.Prog64{
		Type: uint32(elf.PT_PHDR), Flags: uint32(elf.PF_R), Off: fileHeaderBytes, Vaddr: fileHeaderBytes,
		Filesz: headersEnd - fileHeaderBytes, Memsz: headersEnd - fileHeaderBytes, Align: addressBytes,
	})
	p.loadWithHeaders(readOnly)
	p.load(code, elf.PF_R|elf.PF_X)
	p.load(relocated, elf.PF_R|elf.PF_W)
	p.padToPage(relocated)
	p.load(writable, elf.PF_R|elf.PF_W)
	t.addSegment(elf.PT_DYNAMIC, elf.PF_R|elf.PF_W, run{w.dynamic, w.dynamic + 1}, addressBytes)
	t.addSegment(elf.PT_GNU_RELRO, elf.PF_R, relocated, 1)
	t.segments = append(t.segments, elf.Prog64{Type: uint32(elf.PT_GNU_STACK), Flags: uint32(elf.PF_R | elf.PF_W)})
	t.addSegment(elf.PT_NOTE, elf.PF_R, run{w.note, w.note + 1}, noteAlign)
	return p.offset
}

// collect returns the sections that a function adds.
func (w *sharedWriter) collect(add func()) run {
	first := headerID(len(w.tables.headers))
	add()
	return run{first, headerID(len(w.tables.headers))}
}

func (w *sharedWriter) addReadOnly() {
	t := &w.tables
	readOnly := func(name string, kind elf.SectionType) sectionKind { return sectionKind{name, kind, elf.SHF_ALLOC} }
	w.note = t.addHeader(noteSection, w.noteBytes(), noteAlign, 0)
	w.dynamicSymbols = t.addTable(readOnly(".dynsym", elf.SHT_DYNSYM), 1+len(t.dynamic), symbolBytes)
	w.gnuHash = t.addHeader(readOnly(".gnu.hash", elf.SHT_GNU_HASH), w.bloom().bytes(), addressBytes, 0)
	w.hash = t.addTable(readOnly(".hash", elf.SHT_HASH), w.hashWords(), wordBytes)
	w.names = t.addHeader(readOnly(".dynstr", elf.SHT_STRTAB), uint64(len(t.dynamicNames)), 1, 0)
	t.headers[w.dynamicSymbols].Link, t.headers[w.dynamicSymbols].Info = uint32(w.names), 1
	t.headers[w.gnuHash].Link, t.headers[w.hash].Link = uint32(w.dynamicSymbols), uint32(w.dynamicSymbols)
	if w.relocations > 0 {
		w.loaded = t.addTable(readOnly(".rela.dyn", elf.SHT_RELA), w.relocations, relocationBytes)
		t.headers[w.loaded].Link = uint32(w.dynamicSymbols)
	}
	t.addSection(&w.sections[readOnlySection])
	w.addNamed(elf.SHF_ALLOC)
}

func (w *sharedWriter) addNamed(flags elf.SectionFlag) {
	for i := len(standardSections); i < len(w.sections); i++ {
		if w.sections[i].flags == flags {
			w.tables.addSection(&w.sections[i])
		}
	}
}

const writable = elf.SHF_ALLOC | elf.SHF_WRITE

// addRelocated adds what only the loader writes.
func (w *sharedWriter) addRelocated() {
	t := &w.tables
	t.addSection(&w.sections[relocatedSection])
	var room [maxDynamicEntries]elf.Dyn64
	entries := len(w.dynamicEntries(room[:0]))
	w.dynamic = t.addTable(sectionKind{".dynamic", elf.SHT_DYNAMIC, writable}, entries, dynamicEntryBytes)
	t.headers[w.dynamic].Link = uint32(w.names)
	if size := uint64(len(t.slots)) * addressBytes; size > 0 {
		w.slots = t.addHeader(sectionKind{".got", elf.SHT_PROGBITS, writable}, size, addressBytes, 0)
	}
	t.addHeader(sectionKind{".relro_padding", elf.SHT_NOBITS, writable}, 0, 1, 0)
}

func (w *sharedWriter) addWritable() {
	w.tables.addSection(&w.sections[dataSection])
	w.addNamed(writable)
	w.tables.addSection(&w.sections[zeroSection])
}

// placement gives sections their addresses and their offsets in the file.
type placement struct {
	*tables
	address, offset uint64
}

func (p *placement) alignmentOf(sections run) uint64 {
	align := uint64(pageBytes)
	for _, h := range p.headers[sections.first:sections.end] {
		align = max(align, h.Addralign)
	}
	return align
}

// place puts sections one after another, as far apart in the file as in memory.
func (p *placement) place(sections run) {
	distance := p.address - p.offset
	for id := sections.first; id < sections.end; id++ {
		h := &p.headers[id]
		h.Addr = round.Up(p.address, h.Addralign)
		if h.Off = p.offset; h.Type != uint32(elf.SHT_NOBITS) {
			h.Off = h.Addr - distance
		}
		p.address, p.offset = h.Addr+h.Size, h.Off+fileBytes(h)
	}
}

// loadWithHeaders places the first segment, which starts with the file.
func (p *placement) loadWithHeaders(sections run) {
	p.place(sections)
	p.segments = append(p.segments, elf.Prog64{
		Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_R),
		Filesz: p.offset, Memsz: p.address, Align: p.alignmentOf(sections),
	})
}

// load places a segment in pages of its own. In the file it shares a page with the last segment.
func (p *placement) load(sections run, flags elf.ProgFlag) {
	if sections.first == sections.end {
		return
	}
	align := p.alignmentOf(sections)
	p.address = round.Up(round.Up(p.address, pageBytes)+p.address%pageBytes, p.headers[sections.first].Addralign)
	p.offset += (p.address - p.offset) % align
	p.place(sections)
	p.addSegment(elf.PT_LOAD, flags, sections, align)
}

// padToPage has the last section of the last segment fill its page, so that all can be made read-only.
func (p *placement) padToPage(sections run) {
	padding := &p.headers[sections.end-1]
	padding.Size = round.Up(p.address, pageBytes) - p.address
	p.segments[len(p.segments)-1].Memsz += padding.Size
}

func (t *tables) addSegment(kind elf.ProgType, flags elf.ProgFlag, sections run, align uint64) {
	first, last := &t.headers[sections.first], &t.headers[sections.end-1]
	t.segments = append(t.segments, elf.Prog64{
		Type: uint32(kind), Flags: uint32(flags), Off: first.Off, Vaddr: first.Addr,
		Filesz: last.Off + fileBytes(last) - first.Off, Memsz: last.Addr + last.Size - first.Addr, Align: align,
	})
}
