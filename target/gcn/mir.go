package gcn

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/abi"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/hooks"
)

// WriteMIR writes functions that this selector selected as one MIR file, which
//
//	llc -x mir -start-after=amdgpu-isel
//
// compiles the rest of the way.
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
	f := code.Source()
	withIR := f.Module != ""
	buf = append(appendYAMLString(append(buf, "---\nname: "...), plainName(functionName(f))), "\ntracksRegLiveness: true\n"...)
	// If llc infers these from the body, it fails once it expands a wave reduction or a trap into a loop.
	buf = append(buf, "noPhis: false\nnoVRegs: false\n"...)
	heading := "liveins:\n"
	for in := range code.LiveIns() {
		buf, heading = append(append(append(append(buf, heading...), "  - { reg: '$"...), in.Physical...), '\''), ""
		if in.Virtual >= 0 {
			buf = append(strconv.AppendInt(append(buf, ", virtual-reg: '%"...), int64(in.Virtual), 10), '\'')
		}
		buf = append(buf, " }\n"...)
	}
	buf = appendStack(buf, f, withIR)
	if f.Carried != "" {
		buf = append(buf, f.Carried...)
	} else {
		buf = s.appendFunctionInfo(buf, code)
	}
	buf = code.AppendBody(append(buf, "body: |\n"...), isel.Style{Indent: "  ", WithIR: withIR, Origins: style.Origins})
	return append(buf, "...\n"...)
}

func functionName(f *dag.Function) string { return cmp.Or(f.Name, "f") }

// plainName undoes LLVM's quoting of a name, in which \XX is a byte.
func plainName(name string) string {
	quoted, ok := strings.CutPrefix(name, `"`)
	if !ok {
		return name
	}
	var plain []byte
	for rest := strings.TrimSuffix(quoted, `"`); rest != ""; rest = rest[1:] {
		c := rest[0]
		if code, err := strconv.ParseUint(rest[1:min(3, len(rest))], 16, 8); c == '\\' && err == nil {
			c, rest = byte(code), rest[2:]
		} else if strings.HasPrefix(rest, `\\`) {
			rest = rest[1:]
		}
		plain = append(plain, c)
	}
	return string(plain)
}

// appendYAMLString quotes any text. Go's escapes are a subset of YAML's.
func appendYAMLString(buf []byte, text string) []byte { return strconv.AppendQuote(buf, text) }

func appendStack(buf []byte, f *dag.Function, withIR bool) []byte {
	heading := "fixedStack:\n"
	for _, object := range f.Stack {
		if object.Index < 0 {
			buf = fmt.Appendf(buf, "%s  - { id: %d, offset: %d, size: %d, alignment: %d, isImmutable: %t }\n",
				heading, isel.FixedStackID(f, object.Index), object.Offset, object.Size, object.Align, object.Immutable)
			heading = ""
		}
	}
	heading = "stack:\n"
	for _, object := range f.Stack {
		if object.Index < 0 {
			continue
		}
		buf, heading = fmt.Appendf(buf, "%s  - { id: %d, alignment: %d", heading, object.Index, object.Align), ""
		if object.Size == dag.VariableSize {
			buf = append(buf, ", type: variable-sized"...)
		} else {
			buf = fmt.Appendf(buf, ", size: %d", object.Size)
		}
		if withIR && object.Name != "" { // llc looks the name up among the function's allocas
			buf = appendYAMLString(append(buf, ", name: "...), object.Name)
		}
		buf = append(buf, " }\n"...)
	}
	return buf
}

var modeFields = [...]string{"ieee", "dx10-clamp", "fp32-input-denormals", "fp32-output-denormals",
	"fp64-fp16-input-denormals", "fp64-fp16-output-denormals"}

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
	buf = append(strconv.AppendBool(append(buf, "machineFunctionInfo:\n  isEntryFunction: "...), hooks.IsEntryPoint(f.CallingConv)), '\n')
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
	for bit, field := range modeFields {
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
		buf = fmt.Appendf(buf, "    privateSegmentBuffer: { reg: '$%s' }\n", hooks.ScratchResource(s.chip, code.Source()))
	}
	return buf
}
