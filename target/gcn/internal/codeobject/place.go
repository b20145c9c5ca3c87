package codeobject

import (
	"debug/elf"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/descriptor"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/encode"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/funcinfo"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/irmodule"
)

const (
	kernelAlign     = 256
	descriptorAlign = 64
	// maxAlign bounds an alignment, which is padding in the file too.
	maxAlign    = 1 << 20
	maxSections = 1 << 10
)

// datum is a variable or an alias.
type datum struct {
	variable *funcinfo.Variable
	alias    *funcinfo.Alias
	owner    *member
	symbol   symbolID
}

func (f *Function) alignment() uint64 {
	if f.Kernel != nil {
		return max(f.Align, kernelAlign)
	}
	return max(f.Align, wordBytes)
}

func (o *Object) placeCode() error {
	text := &o.sections[textSection]
	for i := range o.members {
		m := &o.members[i]
		if !o.holds(m.symbol, inFunctions, i) {
			continue
		}
		if m.alignment() > maxAlign {
			return m.errorf("its alignment is past the limit of %d bytes", maxAlign)
		}
		start := text.reserve(uint64(len(m.Code)), m.alignment())
		s := &o.symbols[m.symbol]
		s.section, s.value, s.size, s.function = textSection, start, uint64(len(m.Code)), memberID(i)
		for _, r := range m.Relocations {
			placed := relocation{start + uint64(r.Offset), r.Type, o.lookUp(m, r.Symbol), r.Addend}
			text.relocations = reuse.Append(text.relocations, placed)
		}
	}
	if end := o.target.ending(); text.size > 0 {
		text.reserve(end.bytes, end.align)
	}
	return nil
}

// putCode writes the section of code, whose bytes the image does not hold.
func (o *Object) putCode(room []byte) {
	var done uint64
	for i := range o.members {
		if m := &o.members[i]; o.holds(m.symbol, inFunctions, i) {
			start := o.symbols[m.symbol].value
			fill(room[done:start], noOperation)
			done = start + uint64(copy(room[start:], m.Code))
		}
	}
	fill(room[done:], o.target.ending().word)
}

// placeDescriptors makes room for each kernel's descriptor, which is what the runtime looks up.
func (o *Object) placeDescriptors() error {
	readOnly := &o.sections[readOnlySection]
	for i := range o.members {
		m := &o.members[i]
		if m.Kernel == nil || !o.holds(m.symbol, inFunctions, i) {
			continue
		}
		declared := m.Symbol
		declared.Name += ".kd"
		if s, taken := o.byName[symbolKey{everywhere, declared.Name}]; taken && o.symbols[s].isDefined {
			return m.errorf("@%s is the name of its descriptor, and cannot be defined too", declared.Name)
		}
		id, err := o.defineDescriptor(declared, m)
		if err != nil {
			return err
		}
		s := &o.symbols[id]
		s.section, s.size = readOnlySection, descriptor.Bytes
		s.value = readOnly.reserve(s.size, descriptorAlign)
		entry := relocation{s.value + descriptor.EntryOffset, encode.Rel64, m.symbol, descriptor.EntryOffset}
		readOnly.relocations = append(readOnly.relocations, entry)
		// The loader does not fill in the descriptor, so no other object may take the code's place.
		if code := &o.symbols[m.symbol]; code.visibility == elf.STV_DEFAULT {
			code.visibility = elf.STV_PROTECTED
		}
		o.kernels = append(o.kernels, Kernel{Function: m.Function, member: memberID(i), symbol: id})
	}
	return nil
}

// defineDescriptor is [Object.define] for a name that code may have referred to by now.
func (o *Object) defineDescriptor(declared irmodule.Symbol, m *member) (symbolID, error) {
	if id, isUsed := o.byName[symbolKey{everywhere, declared.Name}]; isUsed {
		o.symbols[id].binding = elf.STB_WEAK
	}
	return o.define(declared, m, elf.STT_OBJECT, definition{inKernels, int32(len(o.kernels))})
}

func (o *Object) placeVariables() error {
	var total uint64
	for i, d := range o.data {
		if !o.holds(d.symbol, inVariables, i) {
			continue
		}
		v := d.variable
		id := o.sectionFor(v)
		home := &o.sections[id]
		if home.kind != elf.SHT_NOBITS {
			total += v.Size + v.Align
		}
		switch {
		case id == textSection:
			return d.owner.errorf("the variable @%s cannot be in the section of code", v.Name)
		case v.Align > maxAlign:
			return d.owner.errorf("the alignment of @%s is past the limit of %d bytes", v.Name, maxAlign)
		case total > irmodule.MaxDataBytes:
			return d.owner.errorf("with @%s, the initial values pass the limit of %d bytes",
				v.Name, irmodule.MaxDataBytes)
		case len(o.sections) > maxSections:
			return d.owner.errorf("with @%s, the sections pass the limit of %d", v.Name, maxSections)
		case strings.ContainsRune(v.Section, 0):
			return d.owner.errorf("the name of the section of @%s cannot hold a zero byte", v.Name)
		}
		s := &o.symbols[d.symbol]
		s.section, s.value, s.size = id, home.reserve(v.Size, v.Align), v.Size
		if home.kind != elf.SHT_NOBITS {
			o.initialize(home, s.value, d)
		}
	}
	return nil
}

func (o *Object) initialize(home *section, start uint64, d datum) {
	copy(home.bytes[start:], d.variable.Bytes)
	for _, pointer := range d.variable.Pointers {
		r := relocation{start + pointer.At, encode.Abs64, o.lookUp(d.owner, pointer.To.Symbol), pointer.To.Offset}
		if pointer.Bytes == wordBytes {
			r.kind = encode.Abs32
		}
		home.relocations = append(home.relocations, r)
	}
}

func (o *Object) sectionFor(v *funcinfo.Variable) sectionID {
	hasPointers := len(v.Pointers) > 0
	isWritten := hasPointers || !v.Constant
	named := slices.IndexFunc(o.sections, func(s section) bool { return s.name == v.Section })
	switch {
	case v.Section != "" && named < 0:
		kind := sectionKind{v.Section, elf.SHT_PROGBITS, elf.SHF_ALLOC}
		o.sections, named = append(o.sections, section{sectionKind: kind, align: 1}), len(o.sections)
		fallthrough
	case named >= len(standardSections):
		if isWritten {
			o.sections[named].flags |= elf.SHF_WRITE
		}
		return sectionID(named)
	case named == int(textSection):
		return textSection
	case !isWritten:
		return readOnlySection
	case v.Constant:
		return relocatedSection
	case hasPointers || len(v.Bytes) > 0:
		return dataSection
	}
	return zeroSection
}

func (o *Object) resolveAliases() error {
	for i, d := range o.data {
		if o.holds(d.symbol, inAliases, i) {
			if err := o.resolveAlias(d, 0); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o *Object) resolveAlias(d datum, depth int) error {
	const maxDepth = 64
	if depth > maxDepth {
		return d.owner.errorf("the alias @%s leads through more than %d others, or to itself", d.alias.Name, maxDepth)
	}
	id := o.lookUp(d.owner, d.alias.To.Symbol)
	if s := &o.symbols[id]; s.definition.list == inAliases && s.section == undefined {
		if err := o.resolveAlias(o.data[s.definition.index], depth+1); err != nil {
			return err
		}
	}
	s, to := &o.symbols[d.symbol], &o.symbols[id]
	if !to.isDefined {
		return d.owner.errorf("the alias @%s is for @%s, which is not compiled with it", s.name, to.name)
	}
	s.aliasee, s.kind, s.function = id, to.kind, to.function
	s.section, s.value, s.size = to.section, to.value+uint64(d.alias.To.Offset), to.size
	return nil
}
