package abi

import (
	"fmt"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/irtext"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// This file tells llc about a lowered kernel. llc takes the registers from the function info, but
// the descriptor's enable bits and the metadata from the IR, so the two must agree.

// NumberedScopes lists the synchronization scopes by the number that a fence has for each.
// Those from FirstTargetScope on have these numbers only if the module names them in this order.
var NumberedScopes = [...]string{"singlethread", "", "agent", "workgroup", "wavefront"}

// FirstTargetScope is the first scope that LLVM does not number by itself.
const FirstTargetScope = 2

// AppendFunctionInfo appends a lowered kernel's fields of machineFunctionInfo.
func (a *Lowering) AppendFunctionInfo(buf []byte, f *dag.Function) []byte {
	layout := a.Layout(f)
	size, align := ExplicitArguments(f.Params)
	buf = fmt.Appendf(buf, "  explicitKernArgSize: %d\n  maxKernArgAlign: %d\n", size, align)
	buf = fmt.Appendf(buf, "  ldsSize: %d\n", f.Kernel.LDSBytes)
	if layout.Padding > 0 {
		// MIR has no field for the padding, but preloaded arguments count as user registers too.
		buf = fmt.Appendf(buf, "  numKernargPreloadSGPRs: %d\n", layout.Padding)
	}
	buf = append(buf, "  argumentInfo:\n"...)
	if layout.Padding > 0 {
		buf = fmt.Appendf(buf, "    firstKernArgPreloadReg: { reg: '$sgpr%d' }\n", layout.UserRegisters-layout.Padding)
	}
	for in := range NumInputs {
		register := layout.Registers[in]
		if register.Words == 0 || register.isTrapRegister() {
			continue
		}
		buf = fmt.Appendf(buf, "    %s: { reg: '$%s'", in.Field(), register.name())
		if layout.PackedItems && in >= ItemX {
			buf = fmt.Appendf(buf, ", mask: %d", itemIDMask<<(itemIDBits*(in-ItemX)))
		}
		buf = append(buf, " }\n"...)
	}
	return buf
}

// neverUsed are the inputs and hidden arguments that no lowered kernel asks for.
var neverUsed = [...]string{
	"cluster-id-x", "cluster-id-y", "cluster-id-z", "completion-action", "default-queue", "heap-ptr",
	"hostcall-ptr", "lds-kernel-id", "multigrid-sync-arg",
}

// Signature returns the IR of a lowered kernel from its parameter list up to its body.
// attributes are the caller's own, to go with the ABI's.
func Signature(f *dag.Function, attributes string) string {
	text := append(appendParams(nil, f.Params), " "+attributes...)
	for in, info := range inputs {
		if info.attribute != "" && !inputSet(f.Kernel.Inputs).has(Input(in)) {
			text = fmt.Appendf(text, ` "amdgpu-no-%s"`, info.attribute)
		}
	}
	for _, name := range neverUsed {
		text = fmt.Appendf(text, ` "amdgpu-no-%s"`, name)
	}
	text = append(text, ` "uniform-work-group-size"="true"`...)
	const groupSizes = ` "amdgpu-flat-work-group-size"="%d,%d"`
	most, size := GroupLimit(f.Kernel), f.Kernel.GroupSize
	if size[0] == 0 {
		return string(fmt.Appendf(text, groupSizes, 1, most))
	}
	text = fmt.Appendf(text, groupSizes, most, most)
	return string(fmt.Appendf(text, " !reqd_work_group_size !{i32 %d, i32 %d, i32 %d}", size[0], size[1], size[2]))
}

func appendParams(text []byte, params []dag.Param) []byte {
	text = append(text, '(')
	named := map[string]bool{"": true}
	for i, param := range params {
		if i > 0 {
			text = append(text, ", "...)
		}
		text = appendType(text, param)
		if !named[param.Name] {
			named[param.Name] = true
			text = append(text, " %"+irtext.Word(param.Name)...)
		}
	}
	return append(text, ')')
}

var floatNames = map[dag.Type]string{dag.F16: "half", dag.BF16: "bfloat", dag.F32: "float", dag.F64: "double"}

// appendType appends an IR type that llc lays out as [Arguments] does.
func appendType(text []byte, param dag.Param) []byte {
	name := param.Type.Elem().String()
	if param.Type.IsFloat() {
		name = floatNames[param.Type.Elem()]
	}
	switch {
	case param.Size > 0:
		return fmt.Appendf(text, "ptr addrspace(4) byref([%d x i8]) align %d", param.Size, max(param.Align, 1))
	case param.Pointer && param.Space == chip.Local:
		return fmt.Appendf(text, "ptr addrspace(3) align %d", LocalPointerAlign)
	case param.Pointer:
		return fmt.Appendf(text, "ptr addrspace(%d)", param.Space)
	case param.Type.IsVector():
		return fmt.Appendf(text, "<%d x %s>", param.Type.Lanes(), name)
	case param.Type == dag.I128: // which llc would align to 8 bytes
		return append(text, "<4 x i32>"...)
	}
	return append(text, name...)
}
