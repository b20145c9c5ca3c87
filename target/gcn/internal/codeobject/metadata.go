package codeobject

import (
	"encoding/binary"
	"slices"

	"github.com/tinylib/msgp/msgp"

	"github.com/gcn-isel/gcn-isel/internal/round"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/funcinfo"
)

// entries appends a MessagePack map whose length is not known beforehand. Keys are written in sorted
// order, as an assembler writes them.
type entries struct {
	buf          []byte
	start, count int
}

// beginMap leaves room for the header of a short map.
func beginMap(buf []byte) entries { return entries{buf: append(buf, 0), start: len(buf)} }

func (e *entries) end() []byte {
	var room [5]byte
	return slices.Replace(e.buf, e.start, e.start+1, msgp.AppendMapHeader(room[:0], uint32(e.count))...)
}

// key appends a key, and returns the buffer for its value to be appended.
func (e *entries) key(key string) []byte {
	e.count++
	return msgp.AppendString(e.buf, key)
}

func (e *entries) number(key string, n uint32) { e.buf = msgp.AppendUint32(e.key(key), n) }

func (e *entries) boolean(key string, b bool) { e.buf = msgp.AppendBool(e.key(key), b) }

// The rest leave out a value that is zero or empty.

func (e *entries) optionalNumber(key string, n uint32) {
	if n != 0 {
		e.number(key, n)
	}
}

func (e *entries) flag(key string, b bool) {
	if b {
		e.boolean(key, true)
	}
}

func (e *entries) text(key, text string) {
	if text != "" {
		e.buf = msgp.AppendString(e.key(key), text)
	}
}

func (e *entries) numbers(key string, numbers ...uint32) {
	if numbers[0] == 0 {
		return
	}
	e.buf = msgp.AppendArrayHeader(e.key(key), uint32(len(numbers)))
	for _, n := range numbers {
		e.buf = msgp.AppendUint32(e.buf, n)
	}
}

func oneIf(condition bool) uint32 {
	if condition {
		return 1
	}
	return 0
}

// usualMetadataBytes is what a kernel with hidden arguments takes of the metadata.
const usualMetadataBytes = 1500

// appendMetadata appends the document from which a runtime learns how to launch the kernels.
func (o *Object) appendMetadata(buf []byte) []byte {
	root := beginMap(buf)
	root.buf = msgp.AppendArrayHeader(root.key("amdhsa.kernels"), uint32(len(o.kernels)))
	for i := range o.kernels {
		root.buf = o.kernels[i].appendMetadata(root.buf, o.symbols[o.kernels[i].symbol].name)
	}
	if o.printing != nil {
		formats := o.printing.Module.PrintfFormats
		root.buf = msgp.AppendArrayHeader(root.key("amdhsa.printf"), uint32(len(formats)))
		for _, format := range formats {
			root.buf = msgp.AppendString(root.buf, format)
		}
	}
	root.text("amdhsa.target", o.target.id)
	root.numbers("amdhsa.version", 1, 2)
	return root.end()
}

// findPrintfFormats finds the one list of formats, which code refers to by number.
func (o *Object) findPrintfFormats() error {
	o.printing = nil
	for i := range o.members {
		switch m := &o.members[i]; {
		case m.Module == nil || m.Module.PrintfFormats == nil:
		case o.printing == nil || o.printing.scope == m.scope:
			o.printing = m
		default:
			return m.errorf("two modules number their own printf formats; compile each to a file of its own")
		}
	}
	return nil
}

func (k *Kernel) appendMetadata(buf []byte, symbol string) []byte {
	t, info, e := k.Target, k.Kernel, beginMap(buf)
	if t.hasAGPRs {
		e.number(".agpr_count", uint32(k.AGPRs))
	}
	e.buf = appendArguments(e.key(".args"), info)
	e.text(".device_enqueue_symbol", info.EnqueueSymbol)
	e.number(".group_segment_fixed_size", k.LDSBytes)
	e.number(".kernarg_segment_align", info.SegmentAlign)
	e.number(".kernarg_segment_size", info.SegmentBytes)
	e.text(".kind", info.Kind)
	if k.Module != nil && k.Module.OpenCLVersion[0] != 0 {
		e.text(".language", "OpenCL C")
		e.numbers(".language_version", k.Module.OpenCLVersion[:]...)
	}
	e.number(".max_flat_workgroup_size", k.MaxGroupSize)
	e.optionalNumber(".max_num_workgroups_x", info.MaxGroups[0])
	e.optionalNumber(".max_num_workgroups_y", info.MaxGroups[1])
	e.optionalNumber(".max_num_workgroups_z", info.MaxGroups[2])
	e.text(".name", k.Name)
	e.number(".private_segment_fixed_size", uint32(k.StackBytes))
	e.numbers(".reqd_workgroup_size", info.GroupSize[:]...)
	e.number(".sgpr_count", uint32(k.TotalSGPRs))
	e.number(".sgpr_spill_count", uint32(k.Usage.SpilledSGPRs))
	e.text(".symbol", symbol)
	e.optionalNumber(".uniform_work_group_size", oneIf(info.UniformGroups))
	e.boolean(".uses_dynamic_stack", k.DynamicStack)
	e.text(".vec_type_hint", info.VectorTypeHint)
	e.number(".vgpr_count", uint32(k.TotalVGPRs))
	e.number(".vgpr_spill_count", uint32(k.Usage.SpilledVGPRs))
	e.number(".wavefront_size", uint32(t.WaveSize))
	if t.generation >= chip.GFX10 {
		e.number(".workgroup_processor_mode", oneIf(t.pairsUnits))
	}
	e.numbers(".workgroup_size_hint", info.GroupSizeHint[:]...)
	return e.end()
}

func appendArguments(buf []byte, info *funcinfo.Kernel) []byte {
	var count uint32
	for range info.Arguments() {
		count++
	}
	buf = msgp.AppendArrayHeader(buf, count)
	for a := range info.Arguments() {
		e := beginMap(buf)
		e.text(".access", a.Access)
		e.text(".actual_access", a.ActualAccess)
		e.text(".address_space", a.Space)
		e.flag(".is_const", a.Const)
		e.flag(".is_pipe", a.Pipe)
		e.flag(".is_restrict", a.Restrict)
		e.flag(".is_volatile", a.Volatile)
		e.text(".name", a.Name)
		e.number(".offset", a.Offset)
		e.optionalNumber(".pointee_align", a.PointeeAlign)
		e.number(".size", a.Size)
		e.text(".type_name", a.TypeName)
		e.text(".value_kind", a.Kind)
		buf = e.end()
	}
	return buf
}

const (
	noteOwner  = "AMDGPU\x00"
	noteType   = 32 // NT_AMDGPU_METADATA
	noteAlign  = 4
	noteHeader = 3*wordBytes + (len(noteOwner)+noteAlign-1)/noteAlign*noteAlign
)

func (o *Object) noteBytes() uint64 { return round.Up(uint64(noteHeader+len(o.metadata)), noteAlign) }

// putNote writes the ELF note that holds the metadata into room that is zero.
func (o *Object) putNote(room []byte) {
	header := binary.LittleEndian.AppendUint32(room[:0], uint32(len(noteOwner)))
	header = binary.LittleEndian.AppendUint32(header, uint32(len(o.metadata)))
	header = binary.LittleEndian.AppendUint32(header, noteType)
	copy(room[len(header):], noteOwner)
	copy(room[noteHeader:], o.metadata)
}
