package gcn

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/codeobject"
)

// Format is a way to write an [Object].
type Format uint8

// The formats.
const (
	HSACO       Format = iota // the shared object that the HSA runtime loads
	Relocatable               // an object file, which ld.lld links with LLVM's
	Assembly                  // text that llvm-mc assembles to that object file
	FinalMIR                  // the final instructions, for llc -start-after=branch-relaxation
)

var formatNames = [...]string{"hsaco", "obj", "asm", "mir"}

// String returns the format's name on the command line.
func (f Format) String() string {
	if int(f) >= len(formatNames) {
		return fmt.Sprintf("Format(%d)", uint8(f))
	}
	return formatNames[f]
}

// IsText reports whether a format is text, for which functions must have been compiled.
func (f Format) IsText() bool { return f == Assembly || f == FinalMIR }

// Object is compiled functions for one processor, with their variables. The zero Object is empty.
// It serves one goroutine.
type Object struct {
	functions []*Compiled
	linked    codeobject.Object
}

// Reset empties the object and keeps its memory.
func (o *Object) Reset() {
	clear(o.functions)
	o.functions = o.functions[:0]
	o.linked.Reset()
}

// Add adds a function. Those of several modules can share an object, as a linker would join them.
func (o *Object) Add(c *Compiled) error {
	if c == nil {
		return errors.New("a function to add is nil, as it is when compiling it has failed")
	}
	if err := o.linked.Add(&c.function); err != nil {
		return err
	}
	o.functions = append(o.functions, c)
	return nil
}

// Append appends the object in a format. In an [HSACO], every symbol must be defined.
func (o *Object) Append(buf []byte, format Format) ([]byte, error) {
	if err := o.linked.Link(); err != nil {
		return buf, err
	}
	for _, c := range o.functions {
		switch {
		case !format.IsText() && c.unfinished != nil:
			return buf, c.unfinished
		case format.IsText() && c.format != format:
			return buf, fmt.Errorf("@%s was not compiled with the format %v in its options", c.function.Name, format)
		}
	}
	switch format {
	case HSACO:
		return o.linked.AppendShared(buf)
	case Relocatable:
		return o.linked.AppendRelocatable(buf), nil
	case Assembly:
		return o.linked.AppendAssembly(buf)
	case FinalMIR:
		return o.appendMIR(buf)
	}
	return buf, fmt.Errorf("%v is not a format", format)
}

func (o *Object) appendMIR(buf []byte) ([]byte, error) {
	var module Module
	for _, c := range o.functions {
		if err := module.Add(*c.declaration); err != nil {
			return buf, err
		}
	}
	out := bytes.NewBuffer(buf)
	err := module.WriteMIR(out)
	for _, c := range o.functions {
		out.Write(c.document)
	}
	return out.Bytes(), err
}

// KernelInfo is what a host program needs to launch a kernel, and what the kernel costs. The counts
// include all that it may call.
type KernelInfo struct {
	Name string // the symbol of its descriptor is Name + ".kd"
	// Arguments are its parameters, and then the hidden arguments that it expects.
	Arguments     []KernelArgument
	ArgumentBytes int // of the whole segment
	ArgumentAlign int
	MaxGroupSize  int
	WaveSize      int

	// SGPRs includes VCC and the like. VGPRs includes the AGPRs where both come out of one file.
	SGPRs, VGPRs, AGPRs        int
	SpilledSGPRs, SpilledVGPRs int // by the kernel's own code
	LDSBytes                   int // for each work-group, without what a launch adds
	ScratchBytes               int // for each work-item
	// DynamicStack says that ScratchBytes is only the least that is needed.
	DynamicStack bool
	// Occupancy is how many of its waves can share a SIMD.
	Occupancy int
}

// KernelArgument is a part of a kernel's argument segment.
type KernelArgument struct {
	Name         string // may be empty
	Offset, Size int
	// Kind is as in the metadata: "by_value", "global_buffer", "hidden_block_count_x" and so on.
	Kind string
}

// IsHidden reports whether the runtime, and not the caller, gives the argument in HIP and OpenCL.
func (a KernelArgument) IsHidden() bool { return strings.HasPrefix(a.Kind, "hidden_") }

// Kernels describes the object's kernels.
func (o *Object) Kernels() ([]KernelInfo, error) {
	if err := o.linked.Link(); err != nil {
		return nil, err
	}
	var kernels []KernelInfo
	for _, k := range o.linked.Kernels() {
		kernels = append(kernels, describeKernel(&k))
	}
	return kernels, nil
}

func describeKernel(k *codeobject.Kernel) KernelInfo {
	info := KernelInfo{
		Name: k.Name, ArgumentBytes: int(k.Kernel.SegmentBytes), ArgumentAlign: int(k.Kernel.SegmentAlign),
		MaxGroupSize: int(k.MaxGroupSize), WaveSize: k.Target.WaveSize,
		SGPRs: k.TotalSGPRs, VGPRs: k.TotalVGPRs, AGPRs: k.AGPRs,
		SpilledSGPRs: k.Usage.SpilledSGPRs, SpilledVGPRs: k.Usage.SpilledVGPRs,
		LDSBytes: int(k.LDSBytes), ScratchBytes: int(k.StackBytes), DynamicStack: k.DynamicStack, Occupancy: k.Waves,
	}
	for a := range k.Kernel.Arguments() {
		info.Arguments = append(info.Arguments, KernelArgument{a.Name, int(a.Offset), int(a.Size), a.Kind})
	}
	return info
}
