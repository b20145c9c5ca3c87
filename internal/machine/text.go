package machine

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// This file has the short cuts that make printing fast. Each writes a fixed number of bytes, which
// takes a move or two and no branch, and then counts only those that it meant.

// text is a string that is printed often.
type text struct {
	whole  string
	padded [textBytes]byte
}

const textBytes = 48

func newText(s string) text {
	t := text{whole: s}
	copy(t.padded[:], s)
	return t
}

func (t *text) isShort() bool { return len(t.whole) <= textBytes }

// A pen writes into the spare room of a buffer, with neither growth nor bounds checks. Its user starts
// a new one when it is full, which leaves enough for the pieces of a line between two such tests.
type pen struct {
	room *[penRoom]byte
	at   uint
}

const (
	penReach = 1 << 11 // a power of two, so that taking a place modulo this costs one instruction
	penRoom  = penReach + textBytes
	// penSpare is enough for an operand with its lead and its class, and for the end of its line.
	penSpare = 4 * textBytes
)

// newPen takes a buffer from [WithRoom].
func newPen(buf []byte) pen { return pen{room: (*[penRoom]byte)(buf[len(buf) : len(buf)+penRoom])} }

func (w pen) isFull() bool { return w.at > penReach-penSpare }

// text writes a short text.
func (w pen) text(t *text) pen {
	*(*[textBytes]byte)(w.room[w.at%penReach:]) = t.padded
	return pen{w.room, w.at + uint(len(t.whole))}
}

func (w pen) byte(b byte) pen {
	w.room[w.at%penReach] = b
	return pen{w.room, w.at + 1}
}

// word writes the first bytes of a word.
func (w pen) word(word uint64, length uint) pen {
	binary.LittleEndian.PutUint64(w.room[w.at%penReach:], word)
	return pen{w.room, w.at + length}
}

// digits holds six decimal digits, one to a byte, the first in the lowest.
type digits uint64

const (
	thousand   = 1000
	million    = 1_000_000
	asciiZeros = 0x3030303030303030
)

// threeDigits has the digits of each number below a thousand. smallNumbers has it as text, and in the fourth
// byte its length.
var threeDigits, smallNumbers = func() (padded, trimmed [1 << 10]uint32) {
	for n := range uint32(thousand) {
		padded[n] = n/100 | n/10%10<<8 | n%10<<16
		word, length := (digits(padded[n]) << 24).trimmed()
		trimmed[n] = uint32(word)&(1<<24-1) | uint32(length)<<24
	}
	return padded, trimmed
}()

// smallNumber returns a number below a thousand as text, and its length.
func smallNumber(n uint32) (word uint64, length uint) {
	entry := smallNumbers[n%(1<<10)]
	return uint64(entry), uint(entry >> 24)
}

// digitsOf takes a number below a million.
func digitsOf(n uint32) digits {
	high, low := threeDigits[n/thousand%(1<<10)], threeDigits[n%thousand]
	return digits(high) | digits(low)<<24
}

// trimmed returns the digits as text with no leading zeros, and its length.
func (d digits) trimmed() (word uint64, length uint) {
	const lastDigit = 1 << 40
	zeros := uint(bits.TrailingZeros64(uint64(d|lastDigit))) / 8
	return uint64(d|asciiZeros) >> (8 * zeros % 64), 6 - zeros
}

// padded returns all six digits as text.
func (d digits) padded() (word uint64, length uint) { return uint64(d | asciiZeros), 6 }

func appendWord(buf []byte, word uint64, length uint) []byte {
	return binary.LittleEndian.AppendUint64(buf, word)[:uint(len(buf))+length]
}

// AppendNumber is strconv.AppendUint at a quarter of its cost.
func AppendNumber(buf []byte, n uint32) []byte {
	if n >= million {
		word, length := digitsOf(n % million).padded()
		return appendWord(AppendNumber(buf, n/million), word, length)
	}
	word, length := digitsOf(n).trimmed()
	return appendWord(buf, word, length)
}

// AppendSigned is strconv.AppendInt in base 10.
func AppendSigned(buf []byte, n int64) []byte {
	switch {
	case n == int64(uint32(n)):
		return AppendNumber(buf, uint32(n))
	case n < 0 && n != math.MinInt64:
		return AppendSigned(append(buf, '-'), -n)
	case n > 0:
		word, length := digitsOf(uint32(n % million)).padded()
		return appendWord(AppendSigned(buf, n/million), word, length)
	}
	return strconv.AppendInt(buf, n, 10)
}

// WithRoom triples a buffer that lacks room for a long line. Left to itself, append grows a large one
// by a quarter at a time, which copies it five times over.
func WithRoom(buf []byte) []byte {
	if cap(buf)-len(buf) < penRoom {
		return append(make([]byte, 0, 3*len(buf)+2*penRoom), buf...) // slices.Grow would touch every new page
	}
	return buf
}
