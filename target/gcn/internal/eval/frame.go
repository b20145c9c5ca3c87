package eval

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/round"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/descriptor"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/mir"
)

const (
	stackAlign = 16
	// callersStackTop has no more alignment than the convention promises.
	callersStackTop = 0x1c310
)

// frame is the part of a lane's scratch that final code takes for its own.
type frame struct {
	incoming, end uint64   // from the stack pointer on entry, which for a kernel is 0
	objects       []extent // the DAG's; the rest of the frame is the back end's
	doubt         string
}

type extent struct {
	index      int32
	start, end uint64
}

// newFrame gives the DAG's stack objects the addresses that they have in the code, by frame index.
func newFrame(cpu *wave.Processor, f *dag.Function, code *mir.Function, layout *wave.Layout) (*frame, error) {
	fr := new(frame)
	if !code.IsEntry {
		fr.incoming = callersStackTop
	}
	base := round.Up(fr.incoming, frameAlignment(cpu, code))
	fr.end = base + uint64(code.FrameBytes)
	for _, object := range f.Stack {
		if err := fr.place(object, code, base, layout); err != nil {
			return nil, err
		}
	}
	layout.Arguments, layout.FrameEnd = fr.incoming, fr.end
	layout.StackTop = stackPointerAfterPrologue(code, fr.incoming*cpu.StackScale()) / cpu.StackScale()
	if makesCalls(code) && (layout.StackTop < fr.end || layout.StackTop%stackAlign != 0) {
		return nil, broken("it makes calls with the stack pointer at %#x, which must be a multiple of %d and "+
			"past the frame's end at %#x", layout.StackTop, stackAlign, fr.end)
	}
	return fr, fr.checkOverlaps()
}

func (fr *frame) place(object dag.StackObject, code *mir.Function, base uint64, layout *wave.Layout) error {
	at := slices.IndexFunc(code.Stack, func(o dag.StackObject) bool { return o.Index == object.Index })
	start := fr.incoming + uint64(object.Offset)
	switch {
	case object.Size == dag.VariableSize:
		return nil
	case object.Index < 0:
	case at < 0:
		fr.doubt = fmt.Sprintf("the code has merged or dropped stack object %d", object.Index)
		return nil
	default:
		start = base + uint64(code.Stack[at].Offset)
		if object.Align > stackAlign && !code.IsEntry {
			start = round.Up(start, uint64(object.Align)) // where the frame is not aligned, its address is rounded
		}
		if start%uint64(max(object.Align, 1)) != 0 || start < base || start+uint64(object.Size) > fr.end {
			return broken("stack object %d, of %d bytes aligned to %d, is at offset %d of a frame of %d bytes",
				object.Index, object.Size, object.Align, code.Stack[at].Offset, code.FrameBytes)
		}
	}
	layout.PlaceObject(object.Index, start)
	if object.Size > 0 {
		fr.objects = append(fr.objects, extent{object.Index, start, start + uint64(object.Size)})
	}
	return nil
}

// checkOverlaps lets only fixed objects overlap, as a tail call's arguments do the function's own.
func (fr *frame) checkOverlaps() error {
	own := slices.DeleteFunc(slices.Clone(fr.objects), func(e extent) bool { return e.index < 0 })
	slices.SortFunc(own, func(a, b extent) int { return cmp.Compare(a.start, b.start) })
	for i := 1; i < len(own); i++ {
		if own[i].start < own[i-1].end {
			return broken("stack objects %d and %d overlap", own[i-1].index, own[i].index)
		}
	}
	return nil
}

func (fr *frame) inObject(at wave.Location) bool {
	return slices.ContainsFunc(fr.objects, func(e extent) bool { return e.start <= at.Offset() && at.Offset() < e.end })
}

// holds reports whether an access lies within the frame or the stack arguments.
func (fr *frame) holds(at wave.Location, size int) bool {
	return fr.incoming <= at.Offset() && at.Offset()+uint64(size) <= fr.end || fr.inObject(at)
}

// isSpill reports whether a byte is in the frame, and in none of the DAG's objects.
func (fr *frame) isSpill(at wave.Location) bool {
	return at.Space == wave.Private && fr.incoming <= at.Offset() && at.Offset() < fr.end && !fr.inObject(at)
}

// eachInstr visits a function's instructions with their opcodes' names.
func eachInstr(code *mir.Function, visit func(name string, operands []machine.Operand)) {
	for b := range machine.BlockID(len(code.Blocks)) {
		body := code.Body(b)
		for i := range body {
			visit(code.NameOf(body[i].Op), code.OperandsOf(&body[i]))
		}
	}
}

func makesCalls(code *mir.Function) (found bool) {
	eachInstr(code, func(name string, _ []machine.Operand) { found = found || name == "SI_CALL" })
	return found
}

// frameAlignment returns the multiple to which the prologue rounds the frame pointer up, as LLVM's may.
func frameAlignment(cpu *wave.Processor, code *mir.Function) uint64 {
	if len(code.Blocks) == 0 || code.IsEntry {
		return stackAlign
	}
	pointer := wave.FramePointer.Words(1)
	for _, in := range code.Body(0) {
		operands := code.OperandsOf(&in)
		if code.NameOf(in.Op) == "S_AND_B32" && len(operands) >= 3 && operands[2].Kind == machine.Immediate &&
			operands[0] == pointer.As(machine.Result) && operands[1] == pointer {
			return uint64(-operands[2].Value) / cpu.StackScale()
		}
	}
	return stackAlign
}

// stackPointerAfterPrologue returns the value that the DAG reads. The prologue sets it by constants, in the
// entry block and before any call or allocation; only a function with a frame or a kernel has need to.
func stackPointerAfterPrologue(code *mir.Function, incoming uint64) uint64 {
	if len(code.Blocks) == 0 || code.FrameBytes == 0 && !code.IsEntry {
		return incoming
	}
	pointer, value := wave.StackPointer.Words(1), uint32(incoming)
	for _, in := range code.Body(0) {
		name, operands := code.NameOf(in.Op), code.OperandsOf(&in)
		if name == "SI_CALL" {
			break
		}
		if len(operands) == 0 || operands[0] != pointer.As(machine.Result) {
			continue
		}
		switch at := slices.IndexFunc(operands, machine.Operand.IsImmediate); {
		case at >= 0 && strings.HasPrefix(name, "S_MOV"):
			value = uint32(operands[at].Value)
		case at >= 0 && strings.HasPrefix(name, "S_ADD") && slices.Contains(operands, pointer):
			value += uint32(operands[at].Value)
		default:
			return uint64(value)
		}
	}
	return uint64(value)
}

// registerUse is one more than the highest register of each file that code names.
type registerUse struct {
	sgprs, vgprs, agprs int
	// special counts the registers that the hardware takes from the top of the SGPRs before gfx10.
	special int
}

func (u *registerUse) add(code *mir.Function) {
	eachInstr(code, func(_ string, operands []machine.Operand) {
		for _, o := range operands {
			switch r, end := o.PhysReg(), o.PhysReg()+machine.PhysReg(o.NumWords()); {
			case o.Kind != machine.Physical:
			case isa.IsAGPR(r):
				u.agprs = max(u.agprs, int(end-isa.AGPR0))
			case isa.IsVGPR(r):
				u.vgprs = max(u.vgprs, int(end-isa.VGPR0))
			case r < isa.MaxSGPRs:
				u.sgprs = max(u.sgprs, int(end))
			case r == isa.VCC || r == isa.VCC+1:
				u.special = max(u.special, 2)
			case r == isa.FlatScratch || r == isa.FlatScratch+1:
				u.special = 6
			}
		}
	})
}

// checkDescriptor reports what a kernel and the given functions need beyond what its descriptor declares.
func checkDescriptor(cpu *wave.Processor, kernel Code, functions ...*mir.Function) error {
	var use registerUse
	for _, f := range functions {
		use.add(f)
	}
	d := kernel.Descriptor
	count := func(f descriptor.Field, granule int) int { return (int(d.Get(f)) + 1) * granule }
	vgprs := count(descriptor.VGPRBlocks, cpu.Chip.VGPREncodingGranule)
	agprs, sgprs := vgprs, int(isa.MaxSGPRs)+use.special
	if cpu.Chip.Has("gfx90a-insts") {
		vgprs = min(vgprs, count(descriptor.AccumOffset, 4))
		agprs -= vgprs
	}
	if cpu.Generation < 10 {
		sgprs = count(descriptor.SGPRBlocks, 8)
	}
	scratch := int(d.Get(descriptor.ScratchBytes) * d.Get(descriptor.Scratch))
	for _, resource := range []struct {
		name           string
		used, declared int
	}{
		{"VGPRs", use.vgprs, vgprs},
		{"AGPRs", use.agprs, agprs},
		{"SGPRs", use.sgprs + use.special, sgprs},
		{"bytes of scratch", int(kernel.FrameBytes), scratch},
		{"bytes of LDS", int(kernel.LDSBytes), int(d.Get(descriptor.LDSBytes))},
	} {
		if resource.used > resource.declared {
			return broken("it uses %d %s, and its descriptor declares %d",
				resource.used, resource.name, resource.declared)
		}
	}
	if d.Has(descriptor.Wave32) != (cpu.Lanes == 32) {
		return broken("its descriptor has the wrong wave size")
	}
	return nil
}
