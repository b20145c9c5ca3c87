package dag

import (
	"bytes"
	"fmt"
	"math"
	"math/bits"
	"strconv"
)

// cursor reads one line. The first failure sticks and moves the cursor to the end of the line,
// so callers read on and look at err once.
type cursor struct {
	text []byte
	pos  int
	file string
	line int32
	err  *Error
}

// byteSet holds the bytes that a kind of word is made of.
type byteSet [256]bool

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

func newByteSet(members string) (set byteSet) {
	for _, b := range []byte(members) {
		set[b] = true
	}
	return set
}

var (
	nameBytes    = newByteSet(letters + digits + "_.")
	keywordBytes = newByteSet(letters + digits + "_.-")
	numberBytes  = newByteSet(letters + digits + ".+-")
	digitBytes   = newByteSet(digits)
	hexBytes     = newByteSet(digits + "abcdefABCDEF")
)

func isDigit(b byte) bool  { return b-'0' < 10 }
func isLetter(b byte) bool { return (b|0x20)-'a' < 26 }
func isSpace(b byte) bool  { return b == ' ' || b == '\t' }

func (c *cursor) failAt(pos int, format string, args ...any) {
	if c.err == nil {
		c.err = &Error{c.file, int(c.line), pos + 1, fmt.Sprintf(format, args...)}
	}
	c.pos = len(c.text)
}

// expected fails with what should be at the cursor and what is there.
func (c *cursor) expected(what string) {
	c.skipSpace()
	switch rest := c.rest(); {
	case len(rest) == 0:
		c.failAt(c.pos, "expected %s, but the line ends; was it wrapped or cut short?", what)
	case c.at("...") || c.at("…"):
		c.failAt(c.pos, "expected %s, but part of the line was left out", what)
	default:
		c.failAt(c.pos, "expected %s, found %.24q", what, rest)
	}
}

func (c *cursor) rest() []byte { return c.text[c.pos:] }

// peek returns the byte at an offset from the cursor, or 0 past the end of the line.
func (c *cursor) peek(offset int) byte { return byteAt(c.text, c.pos+offset) }

func (c *cursor) at(s string) bool {
	return len(c.text)-c.pos >= len(s) && string(c.text[c.pos:c.pos+len(s)]) == s
}

func (c *cursor) accept(s string) bool {
	if c.at(s) {
		c.pos += len(s)
		return true
	}
	return false
}

func (c *cursor) acceptByte(b byte) bool {
	if c.peek(0) == b {
		c.pos++
		return true
	}
	return false
}

// acceptToken is accept with any spaces before and after.
func (c *cursor) acceptToken(s string) bool {
	if c.skipSpace(); c.peek(0) != s[0] || len(s) > 1 && !c.at(s) {
		return false
	}
	c.pos += len(s)
	c.skipSpace()
	return true
}

func (c *cursor) expect(s string) {
	if len(s) != 1 || !c.acceptByte(s[0]) { // most are one byte, which needs no call to compare
		c.expectAfterSpace(s)
	}
}

func (c *cursor) expectAfterSpace(s string) {
	if c.skipSpace(); !c.accept(s) {
		c.expected("'" + s + "'")
	}
}

func (c *cursor) skipSpace() {
	text, i := c.text, c.pos
	for uint(i) < uint(len(text)) && isSpace(text[i]) {
		i++
	}
	c.pos = i
}

// atEnd skips spaces and reports whether only a comment, or the end of a code span, is left.
func (c *cursor) atEnd() bool {
	c.skipSpace()
	return c.pos >= len(c.text) || c.text[c.pos] == ';' || c.text[c.pos] == '`'
}

func (c *cursor) expectEnd() {
	if !c.atEnd() {
		c.expected("the end of the line")
	}
}

func (c *cursor) span(set *byteSet) []byte {
	text, start := c.text, c.pos
	i := start
	for uint(i) < uint(len(text)) && set[text[i]] {
		i++
	}
	c.pos = i
	return text[start:i]
}

// field reads up to the next space that is not between double quotes.
func (c *cursor) field() []byte {
	c.skipSpace()
	start := c.pos
	for c.pos < len(c.text) && !isSpace(c.text[c.pos]) && c.text[c.pos] != ';' {
		if c.text[c.pos] == '"' {
			c.quoted()
		} else {
			c.pos++
		}
	}
	return c.text[start:c.pos]
}

// quoted reads from the quote at the cursor to its partner, and returns what is between.
// LLVM escapes a quote inside a name as \22, so the next one is the partner.
func (c *cursor) quoted() []byte {
	quote := c.peek(0)
	if quote != '"' && quote != '`' {
		c.expected("a quoted name")
		return nil
	}
	inside, _, closed := bytes.Cut(c.text[c.pos+1:], []byte{quote})
	if !closed {
		c.failAt(c.pos, "this %c is not closed; was the line wrapped or cut short?", quote)
		return nil
	}
	c.pos += len(inside) + 2
	return inside
}

// bracketed reads from the bracket at the cursor to its partner, and returns what is between.
func (c *cursor) bracketed(open, shut byte) []byte {
	start := c.pos
	if c.peek(0) != open {
		c.expect(string(rune(open)))
		c.pos = start
	}
	for depth := 0; c.pos < len(c.text) && c.err == nil; {
		switch c.text[c.pos] {
		case '"', '`':
			c.quoted()
			continue
		case open:
			depth++
		case shut:
			if depth--; depth == 0 {
				c.pos++
				return c.text[start+1 : c.pos-1]
			}
		}
		c.pos++
	}
	c.failAt(start, "this %c is not closed; was the line wrapped or cut short?", open)
	return nil
}

func (c *cursor) atHex() bool { return c.peek(0) == '0' && c.peek(1)|0x20 == 'x' }

// unsigned reads a decimal or 0x number that is at most limit.
func (c *cursor) unsigned(limit uint64) uint64 {
	const safeDigits = 19 // so many cannot overflow
	start := c.pos
	value, end := decimalAt(c.text, start)
	if end == start || end > start+safeDigits || value > limit || byteAt(c.text, end)|0x20 == 'x' {
		return c.anyUnsigned(limit)
	}
	c.pos = end
	return value
}

func (c *cursor) anyUnsigned(limit uint64) uint64 {
	start, base, set := c.pos, 10, &digitBytes
	if c.atHex() {
		c.pos, base, set = c.pos+len("0x"), 16, &hexBytes
	}
	digits := c.span(set)
	if len(digits) == 0 {
		c.expected("a number")
		return 0
	}
	value, err := strconv.ParseUint(string(digits), base, 64)
	if err != nil || value > limit {
		c.failAt(start, "%.40s is out of range: the most is %d", c.text[start:c.pos], limit)
		return 0
	}
	return value
}

// signed reads a number from -limit-1 to limit.
func (c *cursor) signed(limit uint64) int64 {
	if c.acceptByte('-') {
		return -int64(c.unsigned(limit + 1))
	}
	return int64(c.unsigned(limit))
}

func (c *cursor) addrSpace() AddrSpace {
	c.skipSpace()
	return AddrSpace(c.unsigned(math.MaxUint8))
}

func (c *cursor) alignment() uint32 {
	c.skipSpace()
	start := c.pos
	align := c.unsigned(1 << 32)
	if bits.OnesCount64(align) != 1 {
		c.failAt(start, "the alignment %d is not a power of two", align)
	}
	// A null pointer is aligned to 2^32, and any lesser alignment is also true of it.
	return uint32(min(align, 1<<31))
}

// decimalAt returns the number whose digits start at text[start], and where they end. It may overflow.
func decimalAt(text []byte, start int) (number uint64, end int) {
	for end = start; uint(end) < uint(len(text)); end++ {
		digit := uint64(text[end]) - '0'
		if digit > 9 {
			break
		}
		number = number*10 + digit
	}
	return number, end
}

// byteAt returns 0 past the end of text.
func byteAt(text []byte, at int) byte {
	if uint(at) < uint(len(text)) {
		return text[at]
	}
	return 0
}

// label reads "t12" or "0x55e1c2a407e0" if one is at the cursor as a whole word.
func (c *cursor) label() (found label, ok bool) {
	const maxDigits = 18 // so that the number cannot overflow
	number, end := decimalAt(c.text, c.pos+1)
	digits := end - c.pos - len("t")
	if c.peek(0) == 't' && digits > 0 && digits <= maxDigits && !nameBytes[byteAt(c.text, end)] {
		c.pos = end
		return label{number: number}, true
	}
	return c.address()
}

func (c *cursor) address() (found label, ok bool) {
	if !c.atHex() {
		return label{}, false
	}
	digits := cursor{text: c.text, pos: c.pos}
	number := digits.anyUnsigned(math.MaxUint64)
	if digits.err != nil || nameBytes[digits.peek(0)] {
		return label{}, false
	}
	c.pos = digits.pos
	return label{number, true}, true
}

func (l label) String() string {
	if l.hex {
		return fmt.Sprintf("%#x", l.number)
	}
	return fmt.Sprintf("t%d", l.number)
}
