package dag

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"

	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// Compilers repeat themselves: a few hundred phrases such as "f32 = fmul # D:1 " and "Constant:i32"
// make up most of a file. The parser reads each of them once, and from then on recognizes it whole,
// eight bytes at a time. A phrase includes the byte that ended it, so that the same text always means
// the same, and only what holds in every function is remembered.

// A window is the text from the cursor on. It may reach past the line feed, as a chunk has that much room
// after its last line. An index of one byte needs no bounds check, which halves the cost of an operand.
type window [256]byte

func (p *Parser) window() *window {
	end := p.pos + len(window{})
	return (*window)(p.text[p.pos:end:end])
}

// nodeID reads an id such as "t12" of up to nine digits, and returns where it ends. That is 0 if there is none.
// The id must start the window, or else follow another.
func (w *window) nodeID(start uint8) (number uint64, end uint8) {
	const maxDigits = 9
	if w[start] != 't' {
		return 0, 0
	}
	for end = start + 1; w[end]-'0' < 10; end++ {
		number = number*10 + uint64(w[end]-'0')
	}
	if end-start-2 >= maxDigits {
		return 0, 0
	}
	return number, end
}

// hasPlainComma reports whether ", " stands at a place, and more than space after it.
func (w *window) hasPlainComma(at uint8) bool { return w[at] == ',' && w[at+1] == ' ' && w[at+2] > ' ' }

// phraseStart is the part of a phrase that is compared by words.
type phraseStart [32]byte

func (s *phraseStart) word(i int) uint64 { return binary.LittleEndian.Uint64(s[8*i:]) }

// startMasks has, from the index 32-n on, a mask for the first n bytes of a phraseStart.
var startMasks = func() (masks [2 * len(phraseStart{})]byte) {
	for i := range len(phraseStart{}) {
		masks[i] = 0xff
	}
	return masks
}()

// A phraseSlot is a hash of the text at the cursor. Any will do that is the same whenever one phrase stands there.
type phraseSlot uint64

// slotOfStart is for a phrase whose length is not known until it is found. Twelve bytes tell most
// operations apart, and seldom reach into an operand.
func (w *window) slotOfStart() phraseSlot {
	first, next := binary.LittleEndian.Uint64(w[:]), binary.LittleEndian.Uint32(w[8:])
	return phraseSlot((first + uint64(next)*intbits.Golden) * intbits.Golden)
}

// slotUpTo is for phrases that start alike, and most likely end at a byte.
func (p *Parser) slotUpTo(end byte) phraseSlot {
	text, _, _ := bytes.Cut(p.rest(), []byte{end})
	return phraseSlot(maphash.Bytes(textSeed, text))
}

const (
	phraseSlotBits = 10
	// Past these limits phrases are forgotten, which bounds the memory and the time of a search.
	maxPhrases, maxPhraseDepth = 1 << phraseSlotBits, 32
)

// phrase is a text that has been read, and what it meant.
type phrase[T any] struct {
	start   phraseStart
	rest    uint32 // where the cache has what does not fit in start
	next    uint16 // in its slot, counted from 1
	length  uint8  // without the byte that ended it
	mask    uint8  // where startMasks has the mask for start
	meaning T
}

// phraseCache finds the remembered phrase that a text starts with.
type phraseCache[T any] struct {
	first   [1 << phraseSlotBits]uint16 // by slot, counted from 1
	phrases []phrase[T]
	rests   []byte
}

// find returns nil if the window starts with no phrase.
func (c *phraseCache[T]) find(w *window, slot phraseSlot) *phrase[T] {
	const inStart = len(phraseStart{})
	text, first := (*phraseStart)(w[:]), &c.first[slot>>(64-phraseSlotBits)]
	for link := first; *link != 0; {
		known := &c.phrases[*link-1]
		start, mask := &known.start, (*phraseStart)(startMasks[int(known.mask)%inStart:])
		differences := (text.word(0)^start.word(0))&mask.word(0) | (text.word(1)^start.word(1))&mask.word(1) |
			(text.word(2)^start.word(2))&mask.word(2) | (text.word(3)^start.word(3))&mask.word(3)
		if differences == 0 && (int(known.length) < inStart || w.continuesWith(c.rests[known.rest:], known.length)) {
			if link != first { // the phrases that are in use come first
				*first, *link, known.next = *link, known.next, *first
			}
			return known
		}
		link = &known.next
	}
	return nil
}

// continuesWith compares what follows a phrase's start, up to its last byte. A loop keeps the callers free of calls.
func (w *window) continuesWith(rest []byte, last uint8) bool {
	for i, b := range w[len(phraseStart{}) : int(last)+1] {
		if rest[i] != b {
			return false
		}
	}
	return true
}

// remember gives a meaning to the first bytes of a window, when the same byte comes after them.
func (c *phraseCache[T]) remember(w *window, slot phraseSlot, length int, meaning T) {
	if length != int(uint8(length)) {
		return
	}
	if len(c.phrases) == maxPhrases {
		*c = phraseCache[T]{phrases: c.phrases[:0], rests: c.rests[:0]}
	}
	inStart := min(length+1, len(phraseStart{}))
	c.phrases = reuse.Append(c.phrases, phrase[T]{
		start: phraseStart(w[:]), rest: uint32(len(c.rests)), length: uint8(length),
		mask: uint8(len(phraseStart{}) - inStart), meaning: meaning,
	})
	c.rests = append(reuse.WithRoom(c.rests, length), w[inStart:length+1]...)
	first, depth := &c.first[slot>>(64-phraseSlotBits)], 0
	for at := *first; at != 0; at = c.phrases[at-1].next {
		if depth++; depth == maxPhraseDepth {
			c.phrases[at-1].next = 0
		}
	}
	c.phrases[len(c.phrases)-1].next, *first = *first, uint16(len(c.phrases))
}

// recall reads a phrase at the cursor, and calls read only for one that the cache lacks. What read returns,
// and where it stops, must depend on nothing but that text and the byte after it.
func recall[T any](p *Parser, cache *phraseCache[T], slot phraseSlot, read func() T) T {
	w, start := p.window(), p.pos
	if known := cache.find(w, slot); known != nil {
		p.pos += int(known.length)
		return known.meaning
	}
	meaning := read()
	if p.err == nil {
		cache.remember(w, slot, p.pos-start, meaning)
	}
	return meaning
}
