package codeobject

import (
	"cmp"
	"debug/elf"
	"slices"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/encode"
)

// sharedWriter writes the shared object that the runtime loads. It has the layout that ld.lld gives
// the relocatable file, since that is the one that runtimes are tested with.
type sharedWriter struct {
	*Object
	// The sections that linking adds.
	note, dynamicSymbols, gnuHash, hash, names, loaded, dynamic, slots headerID

	relocations, relative int // how many are left to the loader, and how many of those name no symbol
}

// AppendShared appends a linked object as a shared object. It fails if a symbol is not defined.
func (o *Object) AppendShared(buf []byte) ([]byte, error) {
	t := &o.tables
	t.reset()
	w := sharedWriter{Object: o}
	if err := w.scanRelocations(); err != nil {
		return buf, err
	}
	w.listDynamicSymbols()
	end := w.layOut()

	unloaded := headerID(len(t.headers))
	o.listSymbols(func(s *symbol) bool { return !s.isExported() })
	locals := len(t.symbols)
	for i := range t.symbols {
		t.symbols[i].Info = elf.ST_INFO(elf.STB_LOCAL, elf.ST_TYPE(t.symbols[i].Info))
	}
	o.listSymbols((*symbol).isExported)
	t.addLastSections(locals)

	buf, f := o.appendFile(buf, elf.ET_DYN, w.note, t.placeInFile(unloaded, end))
	w.relocate(f)
	w.putDynamicSymbols(f)
	w.putDynamicSection(f)
	return buf, nil
}

func (s *symbol) isExported() bool { return !s.isLocal() && s.visibility != elf.STV_HIDDEN }

// isPreemptible reports whether the loader may bind a symbol to another object's definition.
func (s *symbol) isPreemptible() bool { return !s.isLocal() && s.visibility == elf.STV_DEFAULT }

// scanRelocations refuses those that a shared object cannot have, gives out the slots of the global
// offset table, and counts what is left to the loader.
func (w *sharedWriter) scanRelocations() error {
	t := &w.tables
	for i := range w.symbols {
		s := &w.symbols[i]
		if !s.isDefined && s.binding != elf.STB_WEAK {
			return s.origin.errorf("@%s is not defined; compile it too, or write an obj and link that", s.name)
		}
	}
	for i := range w.sections {
		for _, r := range w.sections[i].relocations {
			switch s := &w.symbols[r.symbol]; {
			case r.kind == encode.Abs64:
				w.countForLoader(s)
			case r.kind.IsThroughGOT():
				t.slots = append(t.slots, r.symbol)
			case r.kind == encode.Abs32 || r.kind == encode.Abs32Low || r.kind == encode.Abs32High:
				return s.origin.errorf("32 bits cannot hold the address of @%s, which the loader chooses", s.name)
			case !s.isDefined:
				return s.origin.errorf("the weak symbol @%s is not defined, so code has no distance to it", s.name)
			}
		}
	}
	slices.Sort(t.slots)
	t.slots = slices.Compact(t.slots)
	for i, id := range t.slots {
		w.symbols[id].slot = int32(i)
		w.countForLoader(&w.symbols[id])
	}
	return nil
}

func (w *sharedWriter) countForLoader(s *symbol) {
	switch {
	case s.isPreemptible():
		w.relocations++
	case s.isDefined:
		w.relocations++
		w.relative++
	}
}

// relocate fills in every address that is known, and lists the rest for the loader.
func (w *sharedWriter) relocate(f file) {
	t := &w.tables
	for i := range w.sections {
		s := &w.sections[i]
		for _, r := range s.relocations {
			w.apply(r, f.room(s.header)[r.offset:], t.headers[s.header].Addr+r.offset)
		}
	}
	for _, id := range t.slots {
		s := &w.symbols[id]
		w.leaveToLoader(w.slotOf(s), s, 0)
	}
	slices.SortFunc(t.loaded, func(a, b elf.Rela64) int {
		return cmp.Or(cmp.Compare(elf.R_SYM64(a.Info), elf.R_SYM64(b.Info)), cmp.Compare(a.Off, b.Off))
	})
	for i, r := range t.loaded {
		putRelocation(f.room(w.loaded)[i*relocationBytes:], r)
	}
}

func (w *sharedWriter) slotOf(s *symbol) uint64 {
	return w.tables.headers[w.slots].Addr + uint64(s.slot)*addressBytes
}

func (w *sharedWriter) apply(r relocation, room []byte, place uint64) {
	s := &w.symbols[r.symbol]
	target := w.addressOf(s)
	if r.kind.IsThroughGOT() {
		target = w.slotOf(s)
	}
	switch distance := target + uint64(r.addend) - place; r.kind {
	case encode.Abs64:
		w.leaveToLoader(place, s, r.addend)
	case encode.Rel64:
		at(room).u64(distance)
	case encode.Rel32High, encode.GOTPCRelHigh:
		at(room).u32(uint32(distance >> 32))
	default:
		at(room).u32(uint32(distance))
	}
}

// leaveToLoader has the loader put a symbol's address in a place. A weak one that it cannot bind stays null.
func (w *sharedWriter) leaveToLoader(place uint64, s *symbol, addend int64) {
	t := &w.tables
	switch {
	case s.isPreemptible():
		info := elf.R_INFO(s.dynamicIndex, uint32(encode.Abs64))
		t.loaded = append(t.loaded, elf.Rela64{Off: place, Info: info, Addend: addend})
	case s.isDefined:
		addend += int64(w.addressOf(s))
		info := elf.R_INFO(0, uint32(encode.Relative64))
		t.loaded = append(t.loaded, elf.Rela64{Off: place, Info: info, Addend: addend})
	}
}

const maxDynamicEntries = 11

// dynamicEntries appends what tells the loader where the tables are.
func (w *sharedWriter) dynamicEntries(entries []elf.Dyn64) []elf.Dyn64 {
	headers := w.tables.headers
	add := func(tag elf.DynTag, value uint64) { entries = append(entries, elf.Dyn64{Tag: int64(tag), Val: value}) }
	if w.relocations > 0 {
		add(elf.DT_RELA, headers[w.loaded].Addr)
		add(elf.DT_RELASZ, headers[w.loaded].Size)
		add(elf.DT_RELAENT, relocationBytes)
	}
	if w.relative > 0 {
		add(elf.DT_RELACOUNT, uint64(w.relative))
	}
	add(elf.DT_SYMTAB, headers[w.dynamicSymbols].Addr)
	add(elf.DT_SYMENT, symbolBytes)
	add(elf.DT_STRTAB, headers[w.names].Addr)
	add(elf.DT_STRSZ, headers[w.names].Size)
	add(elf.DT_GNU_HASH, headers[w.gnuHash].Addr)
	add(elf.DT_HASH, headers[w.hash].Addr)
	add(elf.DT_NULL, 0)
	return entries
}

func (w *sharedWriter) putDynamicSection(f file) {
	var room [maxDynamicEntries]elf.Dyn64
	out := at(f.room(w.dynamic))
	for _, entry := range w.dynamicEntries(room[:0]) {
		out = out.u64(uint64(entry.Tag)).u64(entry.Val)
	}
}
