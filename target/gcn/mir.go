package gcn

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/backstage"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/abi"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/hooks"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/spelling"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/yamltext"
)

// WriteMIR writes functions that this selector selected as one MIR file, which
//
//	llc -x mir -start-after=amdgpu-isel
//
// compiles the rest of the way. It writes nothing if one cannot be written.
func (s *Selector) WriteMIR(w io.Writer, functions ...*isel.Function) error {
	var module Module
	var documents []byte
	for _, code := range functions {
		if err := module.Add(s.Declare(code)); err != nil {
			return err
		}
		documents = s.AppendMIR(documents, code, MIRStyle{})
	}
	if err := module.WriteMIR(w); err != nil {
		return err
	}
	_, err := w.Write(documents)
	return err
}

// MIRStyle holds the options of [Selector.AppendMIR].
type MIRStyle struct {
	Origins bool // end each instruction with a comment that names its node and rule
}

// AppendMIR appends one function's YAML document. In a file, a [Module] goes before the functions.
func (s *Selector) AppendMIR(buf []byte, code *isel.Function, style MIRStyle) []byte {
	buf = s.appendHeader(buf, code)
	buf = code.AppendBody(buf, isel.Style{Indent: "  ", WithIR: code.Source().Module != "", Origins: style.Origins})
	return append(buf, "...\n"...)
}

// appendHeader appends a function's document up to its first block.
func (s *Selector) appendHeader(buf []byte, code *isel.Function) []byte {
	f := code.Source()
	buf = yamltext.AppendQuoted(append(buf, "---\nname: "...), plainName(f))
	// If llc infers the last two from the body, it fails once it expands a wave reduction or a trap into a loop.
	buf = append(buf, "\ntracksRegLiveness: true\nnoPhis: false\nnoVRegs: false\n"...)
	buf = appendLiveIns(buf, backstage.MachineOf(code))
	buf = appendStack(buf, backstage.MachineOf(code).Stack, s.stackNames(f))
	if f.Carried != "" {
		buf = append(buf, f.Carried...)
	} else {
		buf = s.appendFunctionInfo(buf, code)
	}
	return append(buf, "body: |\n"...)
}

func appendLiveIns(buf []byte, code *machine.Function) []byte {
	if len(code.LiveIns) > 0 {
		buf = append(buf, "liveins:\n"...)
	}
	for _, in := range code.LiveIns {
		buf = code.AppendOperand(append(buf, "  - { reg: '"...), in.Physical)
		if in.Virtual != machine.NoReg {
			buf = machine.AppendNumber(append(buf, "', virtual-reg: '%"...), code.Number(in.Virtual))
		}
		buf = append(buf, "' }\n"...)
	}
	return buf
}

// stackNames returns the names of the allocas that the file's module has for stack objects, by frame index.
func (s *Selector) stackNames(f *dag.Function) map[int32]string {
	if len(f.Stack) == 0 {
		return nil
	}
	names := map[int32]string{}
	if f.Module == "" {
		for _, index := range markedObjects(f) {
			names[index] = madeAllocaName(index)
		}
	} else if module, err := s.modules.Parse(f.Module); err == nil && module.Function(plainName(f)) != nil {
		names = allocaNames(f, module.Function(plainName(f))) // Declare reports what is wrong otherwise
	}
	return names
}

func appendStack(buf []byte, stack []dag.StackObject, names map[int32]string) []byte {
	heading := "fixedStack:\n"
	for _, object := range stack {
		if object.Index < 0 {
			buf = fmt.Appendf(buf, "%s  - { id: %d, offset: %d, size: %d, alignment: %d, isImmutable: %t }\n", heading,
				machine.FixedStackID(stack, object.Index), object.Offset, object.Size, object.Align, object.Immutable)
			heading = ""
		}
	}
	heading = "stack:\n"
	for _, object := range stack {
		if object.Index < 0 {
			continue
		}
		buf, heading = fmt.Appendf(buf, "%s  - { id: %d, alignment: %d", heading, object.Index, object.Align), ""
		if object.Size == dag.VariableSize {
			buf = append(buf, ", type: variable-sized"...)
		} else {
			buf = fmt.Appendf(buf, ", size: %d", object.Size)
		}
		if object.Offset != 0 { // the back end has placed it
			buf = fmt.Appendf(buf, ", offset: %d", object.Offset)
		}
		if name := names[object.Index]; name != "" {
			buf = yamltext.AppendQuoted(append(buf, ", name: "...), name)
		}
		buf = append(buf, " }\n"...)
	}
	return buf
}

// appendFunctionInfo writes what llc must know of a function that carries no YAML fields.
func (s *Selector) appendFunctionInfo(buf []byte, code *isel.Function) []byte {
	f := code.Source()
	for in := range code.Instructions() {
		if op := in.Opcode(); op.IsCall() && !op.IsTerminator() {
			buf = append(buf, "frameInfo: { adjustsStack: true, hasCalls: true }\n"...)
			break
		}
	}
	frame := hooks.DefaultFrame
	buf = fmt.Appendf(buf, "machineFunctionInfo:\n  isEntryFunction: %t\n", hooks.IsEntryPoint(f.CallingConv))
	if !s.chip.FlatScratch() {
		buf = appendRegisterField(buf, "scratchRSrcReg", hooks.ScratchResource(s.chip, f))
	}
	buf = appendRegisterField(buf, "stackPtrOffsetReg", cmp.Or(f.Frame.StackPointer, frame.StackPointer))
	if !hooks.IsEntryPoint(f.CallingConv) {
		buf = appendRegisterField(buf, "frameOffsetReg", cmp.Or(f.Frame.FramePointer, frame.FramePointer))
	}
	if abi.IsLowered(f) {
		buf = s.abi.AppendFunctionInfo(buf, f)
	} else if hooks.IsEntryPoint(f.CallingConv) && !s.chip.Has("architected-flat-scratch") {
		buf = s.appendScratchInputs(buf, code)
	}
	heading := "  mode:\n"
	for bit, field := range spelling.ModeKeys {
		if f.Mode&(1<<bit) != 0 {
			buf, heading = fmt.Appendf(buf, "%s    %s: false\n", heading, field), ""
		}
	}
	return buf
}

func appendRegisterField(buf []byte, field, register string) []byte {
	return append(append(append(append(append(buf, "  "...), field...), ": '$"...), register...), "'\n"...)
}

// appendScratchInputs names the registers from which llc sets up the stack of an entry point that
// has no ABI of its own. They follow those that the function reads.
func (s *Selector) appendScratchInputs(buf []byte, code *isel.Function) []byte {
	free := 4 // past the usual descriptor
	for in := range code.LiveIns() {
		_, last, _ := strings.Cut(in.Physical[strings.LastIndexByte(in.Physical, '_')+1:], "sgpr")
		if number, err := strconv.Atoi(last); err == nil {
			free = max(free, number+1)
		}
	}
	free += free % 2
	buf = fmt.Appendf(buf, "  argumentInfo:\n    privateSegmentWaveByteOffset: { reg: '$sgpr%d' }\n", free+2)
	buf = fmt.Appendf(buf, "    flatScratchInit: { reg: '$sgpr%d_sgpr%d' }\n", free, free+1)
	if s.chip.IsHSA() && !s.chip.FlatScratch() {
		resource := hooks.ScratchResource(s.chip, code.Source())
		buf = fmt.Appendf(buf, "    privateSegmentBuffer: { reg: '$%s' }\n", resource)
	}
	return buf
}
