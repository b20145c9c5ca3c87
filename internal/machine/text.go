package machine

import (
	"encoding/binary"
	"strconv"
)

// This file has the short cuts that make printing fast. Each writes a fixed number of bytes, which
// takes a move or two and no branch, and then takes back those that it did not mean.

// text is a string that is printed often.
type text struct {
	whole  string
	padded [textBytes]byte
}

const textBytes = 32

func newText(s string) text {
	t := text{whole: s}
	copy(t.padded[:], s)
	return t
}

func (t *text) appendTo(buf []byte) []byte {
	n := len(buf)
	if len(t.whole) > textBytes || cap(buf)-n < textBytes {
		return append(buf, t.whole...)
	}
	*(*[textBytes]byte)(buf[n : n+textBytes]) = t.padded
	return buf[:n+len(t.whole)]
}

// shortNumbers holds the digits of each number below 1000, the first in the lowest byte, and in the
// highest byte how many they are.
var shortNumbers = func() (numbers [1000]uint32) {
	const oneDigit = 1 << 24
	for n := range uint32(len(numbers)) {
		var before uint32
		if n >= 10 {
			before = numbers[n/10]
		}
		numbers[n] = before + oneDigit | ('0'+n%10)<<(before/oneDigit*8)
	}
	return numbers
}()

// appendShort appends a number below 1000.
func appendShort(buf []byte, n uint32) []byte {
	digits := shortNumbers[n]
	return binary.LittleEndian.AppendUint32(buf, digits)[:len(buf)+int(digits>>24)]
}

// AppendNumber is strconv.AppendUint for the short numbers that make up most of the output, at a
// quarter of its cost.
func AppendNumber(buf []byte, n uint32) []byte {
	if n < 1000 {
		return appendShort(buf, n)
	}
	high, low := n/1000, n%1000
	if high < 1000 {
		buf = appendShort(buf, high)
	} else {
		buf = AppendNumber(buf, high)
	}
	return append(buf, '0'+byte(low/100), '0'+byte(low/10%10), '0'+byte(low%10))
}

// AppendSigned is strconv.AppendInt in base 10.
func AppendSigned(buf []byte, n int64) []byte {
	switch {
	case n == int64(uint32(n)):
		return AppendNumber(buf, uint32(n))
	case -n == int64(uint32(-n)):
		return AppendNumber(append(buf, '-'), uint32(-n))
	}
	return strconv.AppendInt(buf, n, 10)
}

// WithRoom triples a buffer that is nearly full. Left to itself, append grows a large one by a
// quarter at a time, which copies it five times over.
func WithRoom(buf []byte) []byte {
	const usualInstruction, leastBuffer = 1 << 10, 4 << 10
	if cap(buf)-len(buf) < usualInstruction && len(buf) >= leastBuffer {
		return append(make([]byte, 0, 3*len(buf)), buf...) // slices.Grow would touch every new page
	}
	return buf
}
