package dag

import (
	"encoding/binary"
	"math/bits"
)

// Compilers repeat themselves: a few hundred phrases such as "f32 = fmul # D:1" and
// "Constant:i32<0>" make up most of a file. The parser reads each of them once, and from then on
// recognizes it whole. Only phrases that mean the same in every function are remembered.
//
// This is the reader's hottest code. It takes text eight bytes at a time, which halves the cost of a line.

const (
	wordBytes      = 8
	phraseWords    = 6
	maxPhraseBytes = phraseWords * wordBytes
	phraseSlotBits = 9
)

// A window is the text from the cursor on, and may reach past the end of the line. Its fixed size
// spares the bounds checks. A chunk has that much room after its text.
type window [maxPhraseBytes + 2*wordBytes]byte

func (c *cursor) window() *window { return (*window)(c.text[c.pos : c.pos+len(window{})]) }

func (w *window) word(at int) uint64 { return binary.LittleEndian.Uint64(w[at:]) }

const everyByte = 0x0101010101010101

// zeroBytes is not 0 if word has a zero byte, and then its lowest set bit is in the first of them.
func zeroBytes(word uint64) uint64 { return (word - everyByte) &^ word & (0x80 * everyByte) }

func firstByte(found uint64) int { return bits.TrailingZeros64(found) / 8 }

// headLength returns the length of the text before the first operand that looks like "t12".
// It is more than maxPhraseBytes if there is none so near.
func (w *window) headLength() int {
	for at := 0; uint(at) <= maxPhraseBytes; {
		found := zeroBytes((w.word(at) ^ ' '*everyByte) | (w.word(at+1) ^ 't'*everyByte))
		if found == 0 {
			at += wordBytes
			continue
		}
		at += firstByte(found) + len(" ")
		if isDigit(w[uint(at+1)%uint(len(w))]) {
			return at
		}
	}
	return len(w)
}

// leafLength is like headLength for the text before the next comma or space.
func (w *window) leafLength() int {
	for at := 0; at <= maxPhraseBytes; at += wordBytes {
		word := w.word(at)
		if found := zeroBytes(word^','*everyByte) | zeroBytes(word^' '*everyByte); found != 0 {
			return at + firstByte(found)
		}
	}
	return len(w)
}

// phraseText is a short text, padded with zeros.
type phraseText [phraseWords]uint64

// phraseMasks holds, for each length, the bits of a phraseText that a text so long takes.
var phraseMasks = func() (masks [maxPhraseBytes + 1]phraseText) {
	for length := 1; length < len(masks); length++ {
		masks[length] = masks[length-1]
		masks[length][(length-1)/wordBytes] |= 0xff << ((length - 1) % wordBytes * 8)
	}
	return masks
}()

// phraseCache maps short texts to their meanings, and forgets one when another takes its slot.
type phraseCache[T any] [1 << phraseSlotBits]phrase[T]

type phrase[T any] struct {
	text    phraseText
	length  uint8 // 0 if the slot is empty
	meaning T
}

// find returns the slot for the first bytes of a window, or nil if they are too many or none, and
// reports whether it holds them.
func (c *phraseCache[T]) find(w *window, length int) (slot *phrase[T], known bool) {
	if length <= 0 || length > maxPhraseBytes {
		return nil, false
	}
	mask := &phraseMasks[length]
	w0, w1, w2 := w.word(0)&mask[0], w.word(8)&mask[1], w.word(16)&mask[2]
	w3, w4, w5 := w.word(24)&mask[3], w.word(32)&mask[4], w.word(40)&mask[5]
	slot = &c[((w0*hashMultiplier+w1)*hashMultiplier+w2+w3<<1+w4<<2)*hashMultiplier>>(64-phraseSlotBits)]
	text := &slot.text
	differences := (w0 ^ text[0]) | (w1 ^ text[1]) | (w2 ^ text[2]) | (w3 ^ text[3]) | (w4 ^ text[4]) | (w5 ^ text[5])
	return slot, differences == 0 && int(slot.length) == length
}

func (p *phrase[T]) remember(w *window, length int, meaning T) {
	for i := range p.text {
		p.text[i] = w.word(i*wordBytes) & phraseMasks[length][i]
	}
	p.length, p.meaning = uint8(length), meaning
}
