package codeobject

import (
	"debug/elf"
	"encoding/binary"
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/internal/round"
)

// The sizes of ELF64's records.
const (
	fileHeaderBytes    = 64
	sectionHeaderBytes = 64
	segmentHeaderBytes = 56
	symbolBytes        = 24
	relocationBytes    = 24
	dynamicEntryBytes  = 16
	addressBytes       = 8
)

// tables is the memory in which a writer plans an ELF file. A writer first gives every section its
// size and place, and then fills in a file of zeros.
type tables struct {
	headers      []elf.Section64
	segments     []elf.Prog64
	symbols      []elf.Sym64
	sectionNames stringTable
	names        stringTable // of symbols
	dynamicNames stringTable
	dynamic      []dynamicSymbol
	slots        []symbolID // of the global offset table
	loaded       []elf.Rela64

	symbolsAt, sectionNamesAt, namesAt headerID
}

// headerID is the number of a section in a file. Zero is none.
type headerID uint16

type stringTable []byte

// add appends a name, and returns its offset.
func (t *stringTable) add(name string) uint32 {
	offset := len(*t)
	*t = append(append(reuse.WithRoom(*t, len(name)+1), name...), 0)
	return uint32(offset)
}

func (t *tables) reset() {
	t.headers, t.symbols = append(t.headers[:0], elf.Section64{}), append(t.symbols[:0], elf.Sym64{})
	t.names, t.dynamicNames = append(t.names[:0], 0), append(t.dynamicNames[:0], 0)
	t.sectionNames = append(t.sectionNames[:0], 0)
	t.segments, t.dynamic, t.slots, t.loaded = t.segments[:0], t.dynamic[:0], t.slots[:0], t.loaded[:0]
}

// addHeader adds a section that has no place yet.
func (t *tables) addHeader(kind sectionKind, size, align, entryBytes uint64) headerID {
	t.headers = append(t.headers, elf.Section64{
		Name: t.sectionNames.add(kind.name), Type: uint32(kind.kind), Flags: uint64(kind.flags),
		Size: size, Addralign: align, Entsize: entryBytes,
	})
	return headerID(len(t.headers) - 1)
}

// addTable adds a section that is an array of records.
func (t *tables) addTable(kind sectionKind, count int, entryBytes uint64) headerID {
	return t.addHeader(kind, uint64(count)*entryBytes, min(entryBytes, addressBytes), entryBytes)
}

func (t *tables) addSection(s *section) {
	if s.header = 0; s.isUsed {
		s.header = t.addHeader(s.sectionKind, s.size, s.align, 0)
	}
}

var noteSection = sectionKind{".note", elf.SHT_NOTE, elf.SHF_ALLOC}

// addLastSections adds the symbols, of which so many are local, and the names.
func (t *tables) addLastSections(locals int) {
	t.symbolsAt = t.addTable(sectionKind{".symtab", elf.SHT_SYMTAB, 0}, len(t.symbols), symbolBytes)
	t.sectionNamesAt = t.addHeader(sectionKind{".shstrtab", elf.SHT_STRTAB, 0}, 0, 1, 0)
	t.namesAt = t.addHeader(sectionKind{".strtab", elf.SHT_STRTAB, 0}, uint64(len(t.names)), 1, 0)
	t.headers[t.sectionNamesAt].Size = uint64(len(t.sectionNames))
	t.headers[t.symbolsAt].Link, t.headers[t.symbolsAt].Info = uint32(t.namesAt), uint32(locals)
}

// entry returns a symbol's record. Its section must have its header and its address.
func (o *Object) entry(s *symbol, name uint32) elf.Sym64 {
	entry := elf.Sym64{Name: name, Info: elf.ST_INFO(s.binding, s.kind), Other: uint8(s.visibility), Size: s.size}
	if s.section != undefined {
		entry.Shndx, entry.Value = uint16(o.sections[s.section].header), o.addressOf(s)
	}
	return entry
}

func (o *Object) addressOf(s *symbol) uint64 {
	if s.section == undefined {
		return 0
	}
	return o.tables.headers[o.sections[s.section].header].Addr + s.value
}

// placeInFile gives the sections from first on their offsets, from one on, and returns where they end.
func (t *tables) placeInFile(first headerID, offset uint64) uint64 {
	for i := int(first); i < len(t.headers); i++ {
		h := &t.headers[i]
		h.Off = round.Up(offset, h.Addralign)
		offset = h.Off + fileBytes(h)
	}
	return offset
}

func fileBytes(h *elf.Section64) uint64 {
	if h.Type == uint32(elf.SHT_NOBITS) {
		return 0
	}
	return h.Size
}

// file is an ELF file whose sections have their places.
type file struct {
	bytes   []byte
	headers []elf.Section64
}

func (f file) room(id headerID) []byte {
	h := &f.headers[id]
	return f.bytes[h.Off:][:fileBytes(h)]
}

// appendFile appends a file whose sections end at an offset. It writes all that both kinds of file have.
func (o *Object) appendFile(buf []byte, kind elf.Type, note headerID, end uint64) ([]byte, file) {
	t := &o.tables
	headersAt := round.Up(end, addressBytes)
	start := len(buf)
	buf = appendZerosTo(buf, uint64(start)+headersAt+uint64(len(t.headers))*sectionHeaderBytes)
	f := file{slices.Clip(buf[start:]), t.headers}
	o.putFileHeader(f.bytes, kind, headersAt)
	for i := range t.segments {
		putSegment(f.bytes[fileHeaderBytes+i*segmentHeaderBytes:], &t.segments[i])
	}
	for i := range t.headers {
		putSectionHeader(f.bytes[int(headersAt)+i*sectionHeaderBytes:], &t.headers[i])
	}
	for i := range o.sections {
		copy(f.room(o.sections[i].header), o.sections[i].bytes)
	}
	o.putCode(f.room(o.sections[textSection].header))
	o.putNote(f.room(note))
	for i := range t.symbols {
		putSymbol(f.room(t.symbolsAt)[i*symbolBytes:], t.symbols[i])
	}
	copy(f.room(t.sectionNamesAt), t.sectionNames)
	copy(f.room(t.namesAt), t.names)
	return buf, f
}

// record writes little-endian fields one after another. Package binary could write debug/elf's
// records whole, but by reflection, which takes longer than all the rest of a small file.
type record []byte

func (r record) u8(n uint8) record   { return append(r, n) }
func (r record) u16(n uint16) record { return binary.LittleEndian.AppendUint16(r, n) }
func (r record) u32(n uint32) record { return binary.LittleEndian.AppendUint32(r, n) }
func (r record) u64(n uint64) record { return binary.LittleEndian.AppendUint64(r, n) }

func at(room []byte) record { return room[:0] }

func (o *Object) putFileHeader(room []byte, kind elf.Type, headersAt uint64) {
	const (
		hsaABI            = 64
		firstABIOfVersion = 2 // code object version 2 has the ABI version 0
	)
	t := &o.tables
	copy(room, elf.ELFMAG)
	at(room[elf.EI_CLASS:]).u8(byte(elf.ELFCLASS64)).u8(byte(elf.ELFDATA2LSB)).u8(byte(elf.EV_CURRENT)).
		u8(hsaABI).u8(uint8(o.version - firstABIOfVersion))
	var segmentsAt uint64
	var segmentBytes uint16
	if len(t.segments) > 0 {
		segmentsAt, segmentBytes = fileHeaderBytes, segmentHeaderBytes
	}
	const noEntryPoint = 0
	at(room[elf.EI_NIDENT:]).u16(uint16(kind)).u16(uint16(elf.EM_AMDGPU)).u32(uint32(elf.EV_CURRENT)).
		u64(noEntryPoint).u64(segmentsAt).u64(headersAt).u32(o.target.flags).u16(fileHeaderBytes).
		u16(segmentBytes).u16(uint16(len(t.segments))).
		u16(sectionHeaderBytes).u16(uint16(len(t.headers))).u16(uint16(t.sectionNamesAt))
}

func putSegment(room []byte, p *elf.Prog64) {
	at(room).u32(p.Type).u32(p.Flags).u64(p.Off).u64(p.Vaddr).u64(p.Vaddr).u64(p.Filesz).u64(p.Memsz).u64(p.Align)
}

func putSectionHeader(room []byte, h *elf.Section64) {
	at(room).u32(h.Name).u32(h.Type).u64(h.Flags).u64(h.Addr).u64(h.Off).u64(h.Size).
		u32(h.Link).u32(h.Info).u64(h.Addralign).u64(h.Entsize)
}

func putSymbol(room []byte, s elf.Sym64) {
	at(room).u32(s.Name).u8(s.Info).u8(s.Other).u16(s.Shndx).u64(s.Value).u64(s.Size)
}

func putRelocation(room []byte, r elf.Rela64) { at(room).u64(r.Off).u64(r.Info).u64(uint64(r.Addend)) }
