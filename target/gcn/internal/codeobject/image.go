package codeobject

import (
	"debug/elf"
	"encoding/binary"

	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/internal/round"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/encode"
)

// image is the contents of an object, before a writer has given its sections a place.
type image struct {
	sections []section
	symbols  []symbol
	byName   map[symbolKey]symbolID
	data     []datum
}

// sectionID is an index into image.sections.
type sectionID int32

// The sections that every image has, though they may be empty. Those that variables name follow.
const (
	textSection sectionID = iota
	readOnlySection
	relocatedSection // read-only once the loader has filled it in
	dataSection
	zeroSection

	undefined sectionID = -1
)

var standardSections = [...]sectionKind{
	textSection:      {".text", elf.SHT_PROGBITS, elf.SHF_ALLOC | elf.SHF_EXECINSTR},
	readOnlySection:  {".rodata", elf.SHT_PROGBITS, elf.SHF_ALLOC},
	relocatedSection: {".data.rel.ro", elf.SHT_PROGBITS, elf.SHF_ALLOC | elf.SHF_WRITE},
	dataSection:      {".data", elf.SHT_PROGBITS, elf.SHF_ALLOC | elf.SHF_WRITE},
	zeroSection:      {".bss", elf.SHT_NOBITS, elf.SHF_ALLOC | elf.SHF_WRITE},
}

type sectionKind struct {
	name  string
	kind  elf.SectionType
	flags elf.SectionFlag
}

type section struct {
	sectionKind
	align, size uint64
	bytes       []byte // size of them, unless the section is all zeros or has the code
	relocations []relocation
	isUsed      bool

	// The rest is for the writer that is running.
	header headerID
	symbol uint32 // the index of its own symbol
}

type relocation struct {
	offset uint64
	kind   encode.RelocationType
	symbol symbolID
	addend int64
}

// clearImage empties the image, and makes room for about so many symbols.
func (im *image) clearImage(symbols int) {
	if im.byName == nil {
		im.byName, im.sections = make(map[symbolKey]symbolID, symbols), make([]section, len(standardSections))
	}
	clear(im.byName)
	clear(im.symbols)
	clear(im.data)
	im.sections, im.data = im.sections[:len(standardSections)], im.data[:0]
	im.symbols = reuse.Resized(im.symbols, symbols)[:0]
	for i := range im.sections {
		s := &im.sections[i]
		*s = section{sectionKind: standardSections[i], align: 1, bytes: s.bytes[:0], relocations: s.relocations[:0]}
	}
}

// appendZerosTo makes buf so long.
func appendZerosTo(buf []byte, length uint64) []byte {
	return append(buf, make([]byte, length-uint64(len(buf)))...)
}

// reserve adds zeros at the end of a section, and returns their offset.
func (s *section) reserve(size, align uint64) (offset uint64) {
	offset = round.Up(s.size, align)
	s.size, s.align, s.isUsed = offset+size, max(s.align, align), true
	if s.kind != elf.SHT_NOBITS && s.flags&elf.SHF_EXECINSTR == 0 {
		s.bytes = appendZerosTo(s.bytes, s.size)
	}
	return offset
}

// fill repeats an instruction in code, which is a whole number of words.
func fill(code []byte, word uint32) {
	for ; len(code) > 0; code = code[wordBytes:] {
		binary.LittleEndian.PutUint32(code, word)
	}
}

const wordBytes = 4
