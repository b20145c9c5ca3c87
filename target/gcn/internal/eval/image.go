package eval

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/descriptor"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// imageBase is the address at which a launch loads a code object.
const imageBase = 0x7100_0000_0000

// Image is a code object, read as the runtime's loader reads it.
type Image struct {
	file    *elf.File
	symbols map[string]elf.Symbol
	sizes   map[string]uint64 // of each symbol
	data    map[*elf.Prog][]byte
}

// ReadImage reads a relocatable or a shared object. Only a shared one can be launched.
func ReadImage(object []byte) (*Image, error) {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return nil, err
	}
	symbols, err := file.Symbols()
	image := &Image{file, map[string]elf.Symbol{}, map[string]uint64{}, map[*elf.Prog][]byte{}}
	for _, s := range symbols {
		if s.Section != elf.SHN_UNDEF && s.Section < elf.SHN_LORESERVE {
			image.symbols[s.Name], image.sizes[s.Name] = s, s.Size
		}
	}
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_LOAD && err == nil {
			image.data[segment], err = io.ReadAll(segment.Open())
		}
	}
	return image, errors.Join(err, image.relocate())
}

// Descriptor returns that of the named kernel.
func (i *Image) Descriptor(kernel string) (*descriptor.Descriptor, error) {
	symbol, ok := i.symbols[kernel+".kd"]
	if !ok {
		return nil, fmt.Errorf("the code object has no descriptor for @%s", kernel)
	}
	section, d := i.file.Sections[symbol.Section], new(descriptor.Descriptor)
	_, err := section.ReadAt(d[:], int64(symbol.Value-section.Addr))
	return d, err
}

// relocate applies the dynamic relocations, each of which writes an address.
func (i *Image) relocate() error {
	section := i.file.Section(".rela.dyn")
	if section == nil {
		return nil
	}
	relocations := make([]elf.Rela64, section.Size/uint64(binary.Size(elf.Rela64{})))
	symbols, err := i.file.DynamicSymbols()
	if err := errors.Join(err, binary.Read(section.Open(), binary.LittleEndian, relocations)); err != nil {
		return err
	}
	for _, r := range relocations {
		address := imageBase + uint64(r.Addend)
		if symbol := elf.R_SYM64(r.Info); symbol != 0 {
			address += symbols[symbol-1].Value
		}
		for segment, data := range i.data {
			if at := r.Off - segment.Vaddr; at < segment.Filesz {
				binary.LittleEndian.PutUint64(data[at:], address)
			}
		}
	}
	return nil
}

// load gives the symbols their addresses and memory its contents, and returns the regions that it takes.
func (i *Image) load(layout *wave.Layout) (regions []region) {
	for name, s := range i.symbols {
		layout.PlaceGlobal(name, imageBase+s.Value)
	}
	for segment, data := range i.data {
		if start := imageBase + segment.Vaddr; segment.Flags&elf.PF_X == 0 {
			layout.Hold(start, data)
			regions = append(regions, region{start: start, size: segment.Memsz, readOnly: segment.Flags&elf.PF_W == 0})
		}
	}
	return regions
}
