// Package descriptor has the layout of a kernel descriptor: the 64 bytes from which the hardware
// learns what a kernel needs and in which state to start it.
package descriptor

import "encoding/binary"

// Bytes is the size of a descriptor.
const Bytes = 64

// EntryOffset is the place of the 64-bit distance from the descriptor to the kernel's code.
const EntryOffset = 16

// Descriptor is a kernel descriptor.
type Descriptor [Bytes]byte

// Field is some bits of one of a descriptor's 32-bit words.
type Field struct{ word, shift, width uint8 }

// The offsets of the words that have several fields.
const (
	resources3 = 44
	resources1 = 48
	resources2 = 52
	properties = 56
)

// The sizes of memory.
var (
	LDSBytes     = Field{0, 0, 32}
	ScratchBytes = Field{4, 0, 32} // for each lane
	KernargBytes = Field{8, 0, 32}
	Scratch      = Field{resources2, 0, 1} // the wave has scratch memory
	DynamicStack = Field{properties, 11, 1}
)

// The counts of registers, each in blocks and less one.
var (
	VGPRBlocks  = Field{resources1, 0, 6} // of the processor's VGPREncodingGranule
	SGPRBlocks  = Field{resources1, 6, 4} // of 8; zero from gfx10 on
	AccumOffset = Field{resources3, 0, 6} // of 4: where the AGPRs start in a file that they share
)

// The inputs, in the order of their registers.
var (
	SegmentBuffer   = Field{properties, 0, 1}
	DispatchPointer = Field{properties, 1, 1}
	QueuePointer    = Field{properties, 2, 1}
	KernargPointer  = Field{properties, 3, 1}
	DispatchID      = Field{properties, 4, 1}
	FlatScratchInit = Field{properties, 5, 1}
	PreloadLength   = Field{properties, 16, 7} // how many words of the arguments follow in SGPRs
	UserSGPRs       = Field{resources2, 1, 5}  // how many SGPRs come before the work-group ids
	GroupX          = Field{resources2, 7, 1}
	GroupY          = Field{resources2, 8, 1}
	GroupZ          = Field{resources2, 9, 1}
	LastItemAxis    = Field{resources2, 11, 2} // the work-item ids up to this axis are given
)

// The modes.
var (
	Denormals32      = Field{resources1, 16, 2}
	Denormals16And64 = Field{resources1, 18, 2}
	DX10Clamp        = Field{resources1, 21, 1} // before gfx12
	IEEE             = Field{resources1, 23, 1} // before gfx12
	PairedUnits      = Field{resources1, 29, 1} // a work-group may span two compute units
	MemoryOrdered    = Field{resources1, 30, 1}
	ForwardProgress  = Field{resources1, 31, 1}
	Wave32           = Field{properties, 10, 1}
	SplitGroups      = Field{resources3, 16, 1} // a work-group may span any compute units
	// How many lines of 128 bytes of code are fetched before the start, on gfx11 and on gfx12.
	PrefetchLines11 = Field{resources3, 4, 6}
	PrefetchLines12 = Field{resources3, 4, 8}
)

// Max returns the greatest value that the field holds.
func (f Field) Max() uint32 { return uint32(1)<<f.width - 1 }

// Get returns a field's value.
func (d *Descriptor) Get(f Field) uint32 {
	return binary.LittleEndian.Uint32(d[f.word:]) >> f.shift & f.Max()
}

// Has reports whether a field is not zero.
func (d *Descriptor) Has(f Field) bool { return d.Get(f) != 0 }

// Set gives a value, which must fit, to a field that is zero.
func (d *Descriptor) Set(f Field, value uint32) {
	word := d[f.word:]
	binary.LittleEndian.PutUint32(word, binary.LittleEndian.Uint32(word)|value<<f.shift)
}

// SetFlag sets a field of one bit if a condition holds.
func (d *Descriptor) SetFlag(f Field, condition bool) {
	if condition {
		d.Set(f, 1)
	}
}
