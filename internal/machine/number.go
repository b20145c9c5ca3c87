package machine

import (
	"encoding/binary"
	"strconv"
)

// digitTriples holds the three digits of each number below 1000, with leading zeros.
var digitTriples = func() (triples [1000][4]byte) {
	for n := range triples {
		triples[n] = [4]byte{'0' + byte(n/100), '0' + byte(n/10%10), '0' + byte(n%10)}
	}
	return triples
}()

// AppendNumber is strconv.AppendUint for the short numbers that make up most of the output, at a
// quarter of its cost. It writes four bytes at once, and takes back those that are no digit.
func AppendNumber(buf []byte, n uint32) []byte {
	if n >= 1000 {
		buf = AppendNumber(buf, n/1000)
		return binary.LittleEndian.AppendUint32(buf, tripleOf(n%1000))[:len(buf)+3]
	}
	length := 1
	if n >= 10 {
		length = 2
	}
	if n >= 100 {
		length = 3
	}
	digits := tripleOf(n) >> (8 * (3 - length) & 31)
	return binary.LittleEndian.AppendUint32(buf, digits)[:len(buf)+length]
}

func tripleOf(n uint32) uint32 { return binary.LittleEndian.Uint32(digitTriples[n][:]) }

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
