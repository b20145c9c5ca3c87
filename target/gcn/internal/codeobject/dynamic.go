package codeobject

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
)

// dynamicSymbol is a symbol that the loader sees.
type dynamicSymbol struct {
	id         symbolID
	name, hash uint32
	// bucket is -1 for an undefined symbol, which GNU's hash table leaves out.
	bucket int32
}

// bloomTable is the shape of GNU's hash table: a Bloom filter, buckets, and a chain word for each symbol.
type bloomTable struct{ filterWords, buckets, symbols int }

func (w *sharedWriter) bloom() bloomTable {
	const filterBitsEach, symbolsInBucket = 12, 4
	count := 0
	for _, s := range w.tables.dynamic {
		count += int(oneIf(s.bucket >= 0))
	}
	return bloomTable{1 << bits.Len(uint(count*filterBitsEach/64)), max(count/symbolsInBucket, 1), count}
}

const bloomHeaderBytes = 4 * wordBytes

func (b bloomTable) bytes() uint64 {
	return uint64(bloomHeaderBytes + b.filterWords*addressBytes + (b.buckets+b.symbols)*wordBytes)
}

// hashWords returns the size of the older hash table: two counts, and a bucket and a link for each symbol.
func (w *sharedWriter) hashWords() int { return 2 + 2*(1+len(w.tables.dynamic)) }

// listDynamicSymbols numbers the exported symbols. Those of one bucket must be neighbours.
func (w *sharedWriter) listDynamicSymbols() {
	t := &w.tables
	for i := range w.symbols {
		s := &w.symbols[i]
		if !s.isExported() {
			continue
		}
		entry := dynamicSymbol{id: symbolID(i), name: t.dynamicNames.add(s.name), hash: gnuHash(s.name)}
		if !s.isDefined {
			entry.bucket = -1
		}
		t.dynamic = append(t.dynamic, entry)
	}
	buckets := uint32(w.bloom().buckets)
	for i := range t.dynamic {
		if s := &t.dynamic[i]; s.bucket >= 0 {
			s.bucket = int32(s.hash % buckets)
		}
	}
	slices.SortFunc(t.dynamic, func(a, b dynamicSymbol) int {
		return cmp.Or(cmp.Compare(a.bucket, b.bucket), cmp.Compare(a.id, b.id))
	})
	for i, s := range t.dynamic {
		w.symbols[s.id].dynamicIndex = uint32(1 + i)
	}
}

func (w *sharedWriter) putDynamicSymbols(f file) {
	for i, s := range w.tables.dynamic {
		putSymbol(f.room(w.dynamicSymbols)[(1+i)*symbolBytes:], w.entry(&w.symbols[s.id], s.name))
	}
	copy(f.room(w.names), w.tables.dynamicNames)
	w.putGNUHash(f.room(w.gnuHash))
	w.putHash(f.room(w.hash))
}

func (w *sharedWriter) putGNUHash(room []byte) {
	const secondBitShift = 26
	shape, all := w.bloom(), w.tables.dynamic
	hashed, first := all[len(all)-shape.symbols:], uint32(1+len(all)-shape.symbols)
	at(room).u32(uint32(shape.buckets)).u32(first).u32(uint32(shape.filterWords)).u32(secondBitShift)
	filter := room[bloomHeaderBytes:]
	buckets := filter[shape.filterWords*addressBytes:]
	chains := buckets[shape.buckets*wordBytes:]
	for i, s := range hashed {
		word := filter[int(s.hash/64)%shape.filterWords*addressBytes:]
		at(word).u64(binary.LittleEndian.Uint64(word) | 1<<(s.hash%64) | 1<<(s.hash>>secondBitShift%64))
		if i == 0 || hashed[i-1].bucket != s.bucket {
			at(buckets[s.bucket*wordBytes:]).u32(first + uint32(i))
		}
		endsChain := i == len(hashed)-1 || hashed[i+1].bucket != s.bucket
		at(chains[i*wordBytes:]).u32(s.hash&^1 | oneIf(endsChain))
	}
}

func (w *sharedWriter) putHash(room []byte) {
	count := uint32(1 + len(w.tables.dynamic))
	buckets := room[len(at(room).u32(count).u32(count)):]
	links := buckets[count*wordBytes:]
	for i, s := range w.tables.dynamic {
		bucket := buckets[systemVHash(w.symbols[s.id].name)%count*wordBytes:][:wordBytes]
		copy(links[(1+i)*wordBytes:], bucket)
		at(bucket).u32(uint32(1 + i))
	}
}

func gnuHash(name string) uint32 {
	hash := uint32(5381)
	for _, c := range []byte(name) {
		hash = hash*33 + uint32(c)
	}
	return hash
}

func systemVHash(name string) (hash uint32) {
	for _, c := range []byte(name) {
		hash = hash<<4 + uint32(c)
		hash ^= hash >> 24 & 0xf0
	}
	return hash & (1<<28 - 1)
}
