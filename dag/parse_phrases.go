package dag

import "bytes"

// Compilers repeat themselves: a few hundred phrases such as "f32 = fmul # D:1" and
// "Constant:i32<0>" make up most of a file. The parser reads each the slow way once, and then
// recognizes it whole. Only phrases that mean the same in every function are remembered.

const maxPhraseBytes = 47

// phraseCache maps short texts to their meanings, and forgets one when another takes its slot.
type phraseCache[T any] [1024]phrase[T]

type phrase[T any] struct {
	length  uint8
	text    [maxPhraseBytes]byte
	meaning T
}

// slot returns where text belongs.
func (c *phraseCache[T]) slot(text []byte) *phrase[T] { return &c[hashText(text)%uint32(len(c))] }

func (p *phrase[T]) holds(text []byte) bool {
	return len(text) > 0 && string(p.text[:p.length]) == string(text)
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
