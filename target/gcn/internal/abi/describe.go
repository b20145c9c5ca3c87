package abi

import (
	"fmt"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
)

// This file tells llc about a lowered kernel. llc takes the registers from the function info, but
// the descriptor's enable bits and the metadata from the IR, so the two must agree.

// NumberedScopes lists the synchronization scopes by the number that a fence has for each.
// Those from FirstTargetScope on have these numbers only if the module names them in this order.
var NumberedScopes = [...]string{"singlethread", "", "agent", "workgroup", "wavefront"}

// FirstTargetScope is the first scope that LLVM does not number by itself.
const FirstTargetScope = 2

// IsLowered reports whether f is a kernel that [Lowering.Lower] gave.
func IsLowered(f *dag.Function) bool { return f.Kernel.Inputs != 0 }

// AppendFunctionInfo appends a lowered kernel's fields of machineFunctionInfo.
func (l *Lowering) AppendFunctionInfo(buf []byte, f *dag.Function) []byte {
	at := l.layOut(inputSet(f.Kernel.Inputs))
	size, align := explicitArguments(f.Params)
	buf = fmt.Appendf(buf, "  explicitKernArgSize: %d\n  maxKernArgAlign: %d\n  ldsSize: %d\n", size, align, f.Kernel.LDSBytes)
	if at.padding > 0 {
		// MIR has no field for the padding, but preloaded arguments count as user registers too.
		buf = fmt.Appendf(buf, "  numKernargPreloadSGPRs: %d\n", at.padding)
	}
	buf = append(buf, "  argumentInfo:\n"...)
	if at.padding > 0 {
		buf = fmt.Appendf(buf, "    firstKernArgPreloadReg: { reg: '$sgpr%d' }\n", at.firstPadding)
	}
	for in, register := range at.registers {
		if register == "" || strings.HasPrefix(register, "ttmp") {
			continue
		}
		buf = fmt.Appendf(buf, "    %s: { reg: '$%s'", inputs[in].field, register)
		if in := input(in); at.packedItems && in >= itemX {
			buf = fmt.Appendf(buf, ", mask: %d", itemIDMask<<(itemIDBits*(in-itemX)))
		}
		buf = append(buf, " }\n"...)
	}
	return buf
}

// neverUsed are the inputs and hidden arguments that no lowered kernel asks for.
var neverUsed = [...]string{"cluster-id-x", "cluster-id-y", "cluster-id-z", "completion-action", "default-queue", "heap-ptr",
	"hostcall-ptr", "lds-kernel-id", "multigrid-sync-arg"}

// Signature returns the IR of a lowered kernel from its parameter list up to its body.
// attributes are the caller's own, to go with the ABI's.
func Signature(f *dag.Function, attributes string) string {
	text := []byte{'('}
	named := map[string]bool{"": true}
	for i, param := range f.Params {
		if i > 0 {
			text = append(text, ", "...)
		}
		if text = appendType(text, param); !named[param.Name] {
			text, named[param.Name] = append(append(text, " %"...), Quote(param.Name)...), true
		}
	}
	text = append(append(text, ") "...), attributes...)
	for in, info := range inputs {
		if info.attribute != "" && !inputSet(f.Kernel.Inputs).has(input(in)) {
			text = fmt.Appendf(text, ` "amdgpu-no-%s"`, info.attribute)
		}
	}
	for _, name := range neverUsed {
		text = fmt.Appendf(text, ` "amdgpu-no-%s"`, name)
	}
	least, size := uint32(1), f.Kernel.GroupSize
	if size[0] != 0 {
		least = GroupLimit(f.Kernel)
	}
	text = fmt.Appendf(text, ` "uniform-work-group-size"="true" "amdgpu-flat-work-group-size"="%d,%d"`, least, GroupLimit(f.Kernel))
	if size[0] != 0 {
		text = fmt.Appendf(text, " !reqd_work_group_size !{i32 %d, i32 %d, i32 %d}", size[0], size[1], size[2])
	}
	return string(text)
}

var floatNames = map[dag.Type]string{dag.F16: "half", dag.BF16: "bfloat", dag.F32: "float", dag.F64: "double"}

func appendType(text []byte, param dag.Param) []byte {
	name := param.Type.Elem().String()
	if param.Type.IsFloat() {
		name = floatNames[param.Type.Elem()]
	}
	switch {
	case param.Pointer:
		return fmt.Appendf(text, "ptr addrspace(%d)", param.Space)
	case param.Type.IsVector():
		return fmt.Appendf(text, "<%d x %s>", param.Type.Lanes(), name)
	}
	return append(text, name...)
}

// Quote returns a name as IR writes it after a % or an @: as it is if it can be, and else in quotes.
func Quote(name string) string {
	const bare = "-$._abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	if name != "" && strings.Trim(name, bare) == "" && (name[0] < '0' || name[0] > '9') {
		return name
	}
	text := []byte{'"'}
	for _, c := range []byte(name) {
		if strings.IndexByte(bare, c) >= 0 {
			text = append(text, c)
		} else {
			text = fmt.Appendf(text, `\%02X`, c)
		}
	}
	return string(append(text, '"'))
}
