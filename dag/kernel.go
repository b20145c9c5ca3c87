package dag

import (
	"fmt"
	"math"
)

// Kernel says how a kernel may be launched. The zero Kernel has no LDS and suits any work-group.
type Kernel struct {
	// LDSBytes is how much work-group memory the kernel uses, from address 0 up.
	LDSBytes uint32
	// GroupSize is the work-group size that every launch has, or all zero if that is not fixed.
	GroupSize [3]uint32
	// MaxGroupSize bounds the work-items of a group whose size is not fixed; 0 is the target's limit.
	MaxGroupSize uint32
	// Inputs is 0 until a target has replaced the parameters and ids with the registers and loads
	// that give them, and then is the target's record of those registers. It has no text form.
	Inputs uint32
}

func (p *Parser) readKernel() {
	k := &p.f.Kernel
	for !p.atEnd() {
		switch {
		case p.accept("lds="):
			k.LDSBytes = uint32(p.unsigned(math.MaxUint32))
		case p.accept("max-group-size="):
			k.MaxGroupSize = uint32(p.unsigned(math.MaxUint32))
		case p.accept("group-size="):
			k.GroupSize = [3]uint32{1, 1, 1}
			for axis := 0; axis == 0 || axis < len(k.GroupSize) && p.accept(","); axis++ {
				start := p.pos
				if k.GroupSize[axis] = uint32(p.unsigned(math.MaxUint32)); k.GroupSize[axis] == 0 {
					p.failAt(start, "a work-group's size cannot be 0")
				}
			}
		default:
			p.expected("lds=, group-size= or max-group-size=")
		}
	}
}

func (k Kernel) appendLine(buf []byte) []byte {
	if k.Inputs = 0; k == (Kernel{}) {
		return buf
	}
	buf = appendNumber(buf, "\n  kernel lds=", int64(k.LDSBytes))
	if size := k.GroupSize; size[0] != 0 {
		buf = fmt.Appendf(buf, " group-size=%d,%d,%d", size[0], size[1], size[2])
	}
	if k.MaxGroupSize != 0 {
		buf = appendNumber(buf, " max-group-size=", int64(k.MaxGroupSize))
	}
	return buf
}
