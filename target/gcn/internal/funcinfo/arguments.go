package funcinfo

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/round"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/abi"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/irmodule"
)

// Argument is a part of a kernel's argument segment. The strings are spelt as in the metadata, and all
// but Kind may be empty.
type Argument struct {
	Name, TypeName string
	Offset, Size   uint32
	Kind           string // "by_value", "global_buffer", "hidden_block_count_x"...
	Space          string // of a pointer
	PointeeAlign   uint32 // of a pointer to LDS

	Access, ActualAccess            string
	Const, Restrict, Volatile, Pipe bool
}

const dynamicLDSKind = "dynamic_shared_pointer"

var spaceNames = [...]string{
	chip.Flat: "generic", chip.Global: "global", chip.Region: "region", chip.Local: "local",
	chip.Constant: "constant", chip.Private: "private",
}

// pointTo describes an argument that is a pointer. The runtime itself makes one to LDS.
func (a *Argument) pointTo(space, pointeeAlign uint32) {
	if a.Kind = "global_buffer"; space == uint32(chip.Local) {
		a.Kind, a.PointeeAlign = dynamicLDSKind, pointeeAlign
	}
	if space < uint32(len(spaceNames)) {
		a.Space = spaceNames[space]
	}
}

// annotations are what an OpenCL compiler says of each parameter.
type annotations struct{ names, types, baseTypes, accesses, qualifiers []irmodule.Operand }

// annotationsOf reads the annotations into room, as far as that lasts.
func (m *Module) annotationsOf(f *irmodule.Function, room []irmodule.Operand) (annotations, error) {
	var tuples [len(annotationNames)][]irmodule.Operand
	for i, name := range &annotationNames {
		tuple, err := m.outline.AppendAttached(room, f, name)
		if err != nil {
			return annotations{}, err
		}
		tuples[i], room = tuple, tuple[len(tuple):]
	}
	return annotations{tuples[0], tuples[1], tuples[2], tuples[3], tuples[4]}, nil
}

var annotationNames = [...]string{
	"kernel_arg_name", "kernel_arg_type", "kernel_arg_base_type", "kernel_arg_access_qual", "kernel_arg_type_qual",
}

func textAt(tuple []irmodule.Operand, i int) string {
	if i < len(tuple) {
		return tuple[i].Text
	}
	return ""
}

// readArguments lays out a captured kernel's parameters.
func (m *Module) readArguments(f *irmodule.Function, k *Kernel) error {
	const usualParams = 12 // for so many, nothing is allocated to read them
	params, err := m.outline.AppendParams(make([]irmodule.Param, 0, usualParams), f)
	notes, notesErr := m.annotationsOf(f, make([]irmodule.Operand, 0, usualParams*len(annotationNames)))
	if err = cmp.Or(err, notesErr); err != nil {
		return err
	}
	k.params = make([]Argument, 0, len(params))
	var end uint64
	for i, param := range params {
		if param.IsHidden {
			continue
		}
		t, align := param.Type, param.Type.Align
		if param.ByRef != nil {
			t, align = param.ByRef, cmp.Or(param.Align, param.ByRef.Align)
		}
		if t.Kind == irmodule.Opaque {
			return fmt.Errorf("the type of parameter %d has no layout in memory", i)
		}
		offset := round.Up(end, align)
		if end = offset + t.Size; end > math.MaxInt32 {
			return fmt.Errorf("its arguments take more than the limit of %d bytes", math.MaxInt32)
		}
		a := Argument{Name: param.Name, Offset: uint32(offset), Size: uint32(t.Size), Kind: "by_value"}
		if t.Kind == irmodule.Pointer {
			a.pointTo(t.Space, uint32(max(param.Align, 1)))
		}
		a.ActualAccess = actualAccess(param)
		a.annotate(&notes, i)
		k.params, k.SegmentAlign = append(k.params, a), max(k.SegmentAlign, uint32(align))
	}
	k.SegmentBytes = uint32(end)
	return nil
}

// actualAccess says what a kernel does with a buffer that it reaches by no other pointer.
func actualAccess(param irmodule.Param) string {
	switch {
	case param.Type.Kind != irmodule.Pointer || !param.NoAlias:
	case param.ReadsOnly:
		return "read_only"
	case param.WritesOnly:
		return "write_only"
	}
	return ""
}

func (a *Argument) annotate(notes *annotations, i int) {
	a.Name, a.TypeName = cmp.Or(textAt(notes.names, i), a.Name), textAt(notes.types, i)
	if access := textAt(notes.accesses, i); slices.Contains([]string{"read_only", "write_only", "read_write"}, access) {
		a.Access = access
	}
	qualifiers := strings.Fields(textAt(notes.qualifiers, i))
	has := func(qualifier string) bool { return slices.Contains(qualifiers, qualifier) }
	a.Const, a.Restrict, a.Volatile, a.Pipe = has("const"), has("restrict"), has("volatile"), has("pipe")
	if kind := handleKind(textAt(notes.baseTypes, i), a.Pipe); kind != "" {
		a.Kind, a.Space = kind, ""
	}
}

// handleKind returns the kind of an argument that stands for one of OpenCL's objects, or "".
func handleKind(baseType string, isPipe bool) string {
	isImage := len(baseType) > len("image1d") && strings.HasPrefix(baseType, "image") &&
		strings.HasPrefix(baseType[len("image1"):], "d_") && strings.HasSuffix(baseType, "_t")
	switch {
	case isPipe:
		return "pipe"
	case isImage:
		return "image"
	case baseType == "sampler_t" || baseType == "queue_t":
		return strings.TrimSuffix(baseType, "_t")
	}
	return ""
}

// services is a set of the hidden arguments that the runtime fills in only on request.
type services uint8

const (
	printfBuffer services = 1 << iota
	hostCalls
	gridSync
	heap
	defaultQueue
	completionAction
	dynamicLDSSize
	queuePointer
)

// hiddenArguments is the part of the segment that follows the parameters.
var hiddenArguments = [...]struct {
	kind         string
	offset, size uint32
	service      services
	// waiver is the attribute that says that a kernel does without it.
	waiver string
}{
	{"hidden_block_count_x", abi.HiddenGroupCounts, 4, 0, ""},
	{"hidden_block_count_y", abi.HiddenGroupCounts + 4, 4, 0, ""},
	{"hidden_block_count_z", abi.HiddenGroupCounts + 8, 4, 0, ""},
	{"hidden_group_size_x", abi.HiddenGroupSizes, 2, 0, ""},
	{"hidden_group_size_y", abi.HiddenGroupSizes + 2, 2, 0, ""},
	{"hidden_group_size_z", abi.HiddenGroupSizes + 4, 2, 0, ""},
	{"hidden_remainder_x", 18, 2, 0, ""},
	{"hidden_remainder_y", 20, 2, 0, ""},
	{"hidden_remainder_z", 22, 2, 0, ""},
	{"hidden_global_offset_x", 40, 8, 0, ""},
	{"hidden_global_offset_y", 48, 8, 0, ""},
	{"hidden_global_offset_z", 56, 8, 0, ""},
	{"hidden_grid_dims", 64, 2, 0, ""},
	{"hidden_printf_buffer", 72, 8, printfBuffer, ""},
	{"hidden_hostcall_buffer", 80, 8, hostCalls, "amdgpu-no-hostcall-ptr"},
	{"hidden_multigrid_sync_arg", 88, 8, gridSync, "amdgpu-no-multigrid-sync-arg"},
	{"hidden_heap_v1", 96, 8, heap, "amdgpu-no-heap-ptr"},
	{"hidden_default_queue", 104, 8, defaultQueue, "amdgpu-no-default-queue"},
	{"hidden_completion_action", 112, 8, completionAction, "amdgpu-no-completion-action"},
	{"hidden_dynamic_lds_size", 120, 4, dynamicLDSSize, ""},
	{"hidden_queue_ptr", abi.HiddenQueue, 8, queuePointer, ""},
}

// servicesOf returns what a captured kernel has not said that it does without.
func (m *Module) servicesOf(f *irmodule.Function) (wanted services) {
	for _, hidden := range &hiddenArguments {
		if hidden.waiver != "" && !f.Attributes.Has(hidden.waiver) {
			wanted |= hidden.service
		}
	}
	if m.PrintfFormats != nil {
		wanted |= printfBuffer
	}
	if m.outline.Global("llvm.amdgcn."+f.Name+".dynlds") != nil {
		wanted |= dynamicLDSSize
	}
	return wanted
}

// endSegment adds so many bytes of hidden arguments after the parameters.
func (k *Kernel) endSegment(size uint32, wanted services) {
	if size > 0 {
		k.addHiddenArguments(size, wanted)
	}
	k.SegmentBytes = uint32(round.Up(uint64(k.SegmentBytes), machine.WordBytes))
	k.SegmentAlign = max(k.SegmentAlign, machine.WordBytes)
}

func (k *Kernel) addHiddenArguments(size uint32, wanted services) {
	if k.Inputs.Has(abi.QueuePointer) {
		wanted |= queuePointer
	}
	if slices.ContainsFunc(k.params, func(a Argument) bool { return a.Kind == dynamicLDSKind }) {
		wanted |= dynamicLDSSize
	}
	start := uint32(round.Up(uint64(k.SegmentBytes), abi.HiddenAlign))
	k.hidden = hiddenPart{isPresent: true, start: start, wanted: wanted}
	k.SegmentBytes, k.SegmentAlign = start+size, max(k.SegmentAlign, abi.HiddenAlign)
}

// hiddenPart says which of the hidden arguments a kernel has, and where.
type hiddenPart struct {
	isPresent bool
	start     uint32
	wanted    services
}

// Arguments yields the parameters, and then the hidden arguments.
func (k *Kernel) Arguments() iter.Seq[Argument] {
	return func(yield func(Argument) bool) {
		for i := range k.params {
			if !yield(k.params[i]) {
				return
			}
		}
		for i := range hiddenArguments {
			h := &hiddenArguments[i]
			isWanted := k.hidden.isPresent && h.service&^k.hidden.wanted == 0
			if isWanted && !yield(Argument{Kind: h.kind, Offset: k.hidden.start + h.offset, Size: h.size}) {
				return
			}
		}
	}
}
