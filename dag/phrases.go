package dag

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// Compilers repeat themselves: a few hundred phrases such as "f32 = fmul # D:1" and
// "Constant:i32<0>" make up most of a file. The parser reads each the slow way once, and then
// recognizes it whole. Only phrases that mean the same in every function are remembered.

const maxPhraseBytes = 47

// phraseCache maps short texts to their meanings, and forgets one when another takes its slot.
type phraseCache[T any] [512]phrase[T]

type phrase[T any] struct {
	length  uint8
	text    [maxPhraseBytes]byte
	meaning T
}

// slot returns where text belongs, and whether it is there.
func (c *phraseCache[T]) slot(text []byte) (slot *phrase[T], found bool) {
	slot = &c[hashText(text)%uint32(len(c))]
	return slot, len(text) > 0 && string(slot.text[:slot.length]) == string(text)
}

func (p *phrase[T]) remember(text []byte, meaning T) {
	if len(text) <= maxPhraseBytes {
		p.length, p.meaning = uint8(copy(p.text[:], text)), meaning
	}
}

// head is what a node's line says between its id and its operands.
type head struct {
	name   *spelling
	flags  Flags
	types  [MaxResults]Type
	marked bool
}

// headText returns the text before the first operand, if that is a "t12" not far into the text.
// It looks at eight places at once for a space that is followed by a t.
func headText(text []byte) []byte {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	padded := text[:cap(text)] // the lines that follow make it safe to load past the end
	for i := 0; i < min(len(text), maxPhraseBytes) && i+9 <= len(padded); i += 8 {
		differ := (binary.LittleEndian.Uint64(padded[i:]) ^ ' '*ones) | (binary.LittleEndian.Uint64(padded[i+1:]) ^ 't'*ones)
		for equal := ^(differ&^highBits + ^uint64(highBits) | differ) & highBits; equal != 0; equal &= equal - 1 {
			if at := i + bits.TrailingZeros64(equal)/8; at+2 < len(text) && isDigit(text[at+2]) {
				return text[:at]
			}
		}
	}
	return nil
}

// operandText returns the text up to the next comma.
func operandText(text []byte) []byte {
	if end := bytes.IndexByte(text, ','); end >= 0 {
		return text[:end]
	}
	return text
}

// isSelfContained reports whether a leaf's detail is its meaning, not an index into its function.
func (op Op) isSelfContained() bool {
	return op > NoOp && op <= Poison || op >= ValueType && op.IsLeaf()
}
