package dag

import "encoding/binary"

// Compilers repeat themselves: a few hundred phrases such as "f32 = fmul # D:1 " and "Constant:i32"
// make up most of a file. The parser reads each of them once, and from then on recognizes it whole,
// eight bytes at a time. A phrase includes the byte that ended it, so that the same text always means
// the same, and only what holds in every function is remembered.

// A window is the text from the cursor on. It may reach past the line feed, as a chunk has that much room
// after its last line. An index of one byte needs no bounds check, which halves the cost of an operand.
type window [256]byte

func (p *Parser) window() *window { return (*window)(p.text[p.pos : p.pos+len(window{})]) }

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

// slot hashes the first twelve bytes, as a phrase's length is not known until it is found. They tell most
// operations apart, and seldom reach into an operand.
func (s *phraseStart) slot() uint64 {
	return (s.word(0) + uint64(uint32(s.word(1)))*hashMultiplier) * hashMultiplier >> (64 - phraseSlotBits)
}

const (
	phraseSlotBits = 10
	// Past these limits phrases are forgotten, which bounds the memory and the time of a search.
	maxPhrases, maxPhraseDepth = 1 << phraseSlotBits, 32
)

// phrase is a text that has been read, and what it meant.
type phrase[T any] struct {
	start, mask phraseStart // the mask has the bits of start that the text takes
	rest        string      // what does not fit in start
	length      int32       // without the byte that ended it
	next        uint16      // in its slot, counted from 1
	meaning     T
}

// phraseCache finds the remembered phrase that a text starts with.
type phraseCache[T any] struct {
	first   [1 << phraseSlotBits]uint16 // by slot, counted from 1
	phrases []phrase[T]
}

// find returns nil if the window starts with no phrase.
func (c *phraseCache[T]) find(w *window) *phrase[T] {
	text := (*phraseStart)(w[:])
	for at := c.first[text.slot()]; at != 0; {
		known := &c.phrases[at-1]
		start, mask := &known.start, &known.mask
		differences := (text.word(0)^start.word(0))&mask.word(0) | (text.word(1)^start.word(1))&mask.word(1) |
			(text.word(2)^start.word(2))&mask.word(2) | (text.word(3)^start.word(3))&mask.word(3)
		if differences == 0 && (known.rest == "" || w.continuesWith(known.rest)) {
			return known
		}
		at = known.next
	}
	return nil
}

// continuesWith compares what follows a phrase's start. A loop keeps the callers free of calls.
func (w *window) continuesWith(rest string) bool {
	for i := range len(rest) {
		if w[uint8(len(phraseStart{})+i)] != rest[i] {
			return false
		}
	}
	return true
}

// remember gives a meaning to the first bytes of a window, when the same byte comes after them.
func (c *phraseCache[T]) remember(w *window, length int, meaning T) {
	if length >= len(w) {
		return
	}
	if len(c.phrases) == maxPhrases {
		*c = phraseCache[T]{phrases: c.phrases[:0]}
	}
	added := phrase[T]{start: phraseStart(w[:]), length: int32(length), meaning: meaning}
	inStart := min(length+1, len(added.start))
	for i := range inStart {
		added.mask[i] = 0xff
	}
	added.rest = string(w[inStart : length+1])
	c.phrases = append(c.phrases, added)
	// The common phrases tend to be met first, so a new one goes last.
	link := &c.first[added.start.slot()]
	for depth := 1; *link != 0 && depth < maxPhraseDepth; depth++ {
		link = &c.phrases[*link-1].next
	}
	*link = uint16(len(c.phrases))
}

// recall reads a phrase at the cursor, and calls read only for one that the cache lacks. What read returns,
// and where it stops, must depend on nothing but that text and the byte after it.
func recall[T any](p *Parser, cache *phraseCache[T], read func() T) T {
	w, start := p.window(), p.pos
	if known := cache.find(w); known != nil {
		p.pos += int(known.length)
		return known.meaning
	}
	meaning := read()
	if p.err == nil {
		cache.remember(w, p.pos-start, meaning)
	}
	return meaning
}
