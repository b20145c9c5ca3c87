package wave

import (
	"encoding/binary"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/irmodule"
)

// Where things lie in a lane's scratch until a back end has laid out the frame. LLVM knows the high bits
// of a stack address to be zero.
const (
	incomingArguments = 0x100
	firstStackObject  = 0x1000
	stackTop          = 0x1c300
)

// Layout gives stack objects and globals their addresses. Both sides of a comparison share one.
type Layout struct {
	// Arguments is the address of the incoming stack arguments, and StackTop that of the outgoing ones.
	Arguments, StackTop uint64
	// FrameEnd is the address after the frame of final code.
	FrameEnd uint64
	// LDSBytes is the size of the LDS that is not sized at launch, or negative if that is not settled.
	LDSBytes int64
	// Spacious keeps LDS globals of any size apart. Otherwise they lie in the first 64 KiB, as
	// LLVM knows them to, and may overlap, which both sides see alike.
	Spacious bool

	objects  map[int32]uint64
	used     uint64
	globals  map[string]uint64
	contents []content
}

// content is bytes that memory holds in every run.
type content struct {
	address uint64
	data    []byte
}

// NewLayout returns a layout with nothing in it.
func NewLayout() *Layout {
	return &Layout{
		Arguments: incomingArguments,
		StackTop:  stackTop,
		LDSBytes:  -1,
		objects:   map[int32]uint64{},
		globals:   map[string]uint64{},
	}
}

// PlaceObject gives the stack object with a frame index its address.
func (l *Layout) PlaceObject(index int32, address uint64) { l.objects[index] = address }

// StackObject returns the address of the object with a frame index, which it places on first sight.
func (l *Layout) StackObject(stack []dag.StackObject, index int32) uint64 {
	if address, isPlaced := l.objects[index]; isPlaced {
		return address
	}
	var object dag.StackObject
	for _, listed := range stack {
		if listed.Index == index {
			object = listed
		}
	}
	if index < 0 {
		return l.Arguments + uint64(object.Offset)
	}
	// An odd multiple of the alignment, so that no more alignment can be relied on.
	step := uint64(max(object.Align, 4))
	address := ((firstStackObject+l.used)/step + 1 | 1) * step
	l.objects[index], l.used = address, address+uint64(max(object.Size, 4))-firstStackObject
	return address
}

// PlaceGlobal gives a global its address.
func (l *Layout) PlaceGlobal(name string, address uint64) {
	l.globals[irmodule.PlainName(name)] = address
}

// GlobalSpacing is the distance between the globals of a spacious layout.
const GlobalSpacing = 1 << 24

// Global returns the address of a global. Its low word serves as the address of one in LDS.
func (l *Layout) Global(name string) uint64 {
	name = irmodule.PlainName(name)
	if _, isPlaced := l.globals[name]; !isPlaced {
		h := ops.Hash(name)
		l.globals[name] = (h>>52|0x7000)<<32 | h&0x7f00
		if l.Spacious {
			l.globals[name] = 0x7000<<32 + uint64(len(l.globals))*GlobalSpacing
		}
	}
	return l.globals[name]
}

// Globals returns the address of each global that has one, by name.
func (l *Layout) Globals() map[string]uint64 { return l.globals }

// Reference returns the value of a reference to a symbol: its address or that of its entry in the global
// offset table, or the high word of either. flags is the name of its target flags.
func (l *Layout) Reference(symbol dag.Symbol, flags string) uint64 {
	address := l.Global(symbol.Name)
	if strings.Contains(flags, "gotprel") {
		entry := irmodule.PlainName(symbol.Name) + "@got"
		if _, isPlaced := l.globals[entry]; !isPlaced {
			l.Hold(l.Global(entry), binary.LittleEndian.AppendUint64(nil, address))
		}
		address = l.Global(entry)
	}
	if address += uint64(symbol.Offset); strings.HasSuffix(flags, "-hi") {
		return address >> 32
	}
	return address
}

// Hold says that global memory starts every run with the given bytes at an address.
func (l *Layout) Hold(address uint64, data []byte) {
	l.contents = append(l.contents, content{address, data})
}

// Fill puts into memory what [Layout.Hold] was given.
func (l *Layout) Fill(m *Memory) {
	for _, c := range l.contents {
		m.Put(Location{Address: c.address}, c.data)
	}
}
