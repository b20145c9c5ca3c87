package codeobject

import (
	"debug/elf"
	"fmt"
	"slices"
	"strconv"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/descriptor"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/encode"
)

// assembly is the text of an object, as far as it has been written.
type assembly struct {
	*Object
	buf []byte
}

// AppendAssembly appends a linked object as text that assembles to its relocatable file.
func (o *Object) AppendAssembly(buf []byte) ([]byte, error) {
	if err := o.checkNamesAreUnique(); err != nil {
		return buf, err
	}
	a := assembly{o, buf}
	a.line(".amdgcn_target %q", o.target.id)
	a.line(".amdhsa_code_object_version %d", o.version)
	a.code()
	for i := range o.kernels {
		a.descriptor(&o.kernels[i])
	}
	for i, d := range o.data {
		if o.holds(d.symbol, inVariables, i) {
			a.variable(d)
		}
	}
	a.otherSymbols()
	a.buf = append(a.buf, "\n\t.amdgpu_metadata\n---\n"...)
	a.buf = append(appendYAML(a.buf, o.metadata), "...\n\t.end_amdgpu_metadata\n"...)
	return a.buf, nil
}

func (o *Object) checkNamesAreUnique() error {
	seen := make(map[string]bool, len(o.symbols))
	for i := range o.symbols {
		s := &o.symbols[i]
		if seen[s.name] {
			return s.origin.errorf("two modules have a @%s, which assembly cannot tell apart; "+
				"compile each to a file of its own", s.name)
		}
		seen[s.name] = true
	}
	return nil
}

// line appends a directive.
func (a *assembly) line(format string, args ...any) {
	a.buf = append(fmt.Appendf(append(a.buf, '\t'), format, args...), '\n')
}

func quoted(name string) []byte { return encode.AppendSymbol(nil, name) }

func (a *assembly) startSection(id sectionID) {
	s := &a.sections[id]
	flags, kind := "a", "progbits"
	if s.flags&elf.SHF_WRITE != 0 {
		flags += "w"
	}
	if s.flags&elf.SHF_EXECINSTR != 0 {
		flags += "x"
	}
	if s.kind == elf.SHT_NOBITS {
		kind = "nobits"
	}
	a.buf = append(a.buf, '\n')
	a.line(".section %s,%q,@%s", quoted(s.name), flags, kind)
}

var (
	bindingDirectives    = [...]string{elf.STB_GLOBAL: ".globl", elf.STB_WEAK: ".weak"}
	visibilityDirectives = [...]string{elf.STV_HIDDEN: ".hidden", elf.STV_PROTECTED: ".protected"}
	typeDirectives       = [...]string{elf.STT_OBJECT: "@object", elf.STT_FUNC: "@function"}
)

func (a *assembly) declare(s *symbol, visibility elf.SymVis) {
	name := quoted(s.name)
	for _, directive := range [...]string{bindingDirectives[s.binding], visibilityDirectives[visibility]} {
		if directive != "" {
			a.line("%s %s", directive, name)
		}
	}
	if s.isDefined {
		a.line(".type %s,%s", name, typeDirectives[s.kind])
	}
}

func (a *assembly) label(s *symbol, align uint64) {
	a.line(".balign %d", align)
	a.buf = append(encode.AppendSymbol(a.buf, s.name), ":\n"...)
}

func (a *assembly) code() {
	a.startSection(textSection)
	for i := range a.members {
		m := &a.members[i]
		if !a.holds(m.symbol, inFunctions, i) {
			continue
		}
		s := &a.symbols[m.symbol]
		// The assembler gives a descriptor this visibility, and then itself protects the code.
		a.declare(s, visibilities[m.Visibility])
		a.label(s, m.alignment())
		a.buf = append(a.buf, m.Text...)
		a.line(".size %s, .-%[1]s", quoted(s.name))
		a.buf = append(a.buf, '\n')
	}
	if end := a.target.ending(); end.bytes > 0 && a.sections[textSection].size > 0 {
		a.line(".balignl %d, %#x", end.align, end.word)
		a.line(".fill %d, %d, %#x", end.bytes/wordBytes, wordBytes, end.word)
	}
}

func (a *assembly) descriptor(k *Kernel) {
	t := k.Target
	set := func(name string, value uint32) { a.line("\t.amdhsa_%s %d", name, value) }
	a.startSection(readOnlySection)
	a.line(".balign %d", descriptorAlign)
	a.line(".amdhsa_kernel %s", quoted(k.Name))
	for _, row := range t.directives() {
		if row.applies {
			set(row.name, k.Descriptor.Get(row.field))
		}
	}
	// From these the assembler works out the counts of registers.
	set("next_free_vgpr", uint32(k.claimedVGPRs))
	set("next_free_sgpr", uint32(k.claimedSGPRs-k.extraSGPRs()))
	set("reserve_vcc", oneIf(k.VCC))
	if !t.setsScratch {
		set("reserve_flat_scratch", oneIf(k.FlatScratch))
	}
	if t.sharesAGPRs {
		set("accum_offset", (k.Descriptor.Get(descriptor.AccumOffset)+1)*accumOffsetBlock)
	}
	a.line(".end_amdhsa_kernel")
}

// directive sets one field of a descriptor. The assembler refuses one that does not apply.
type directive struct {
	name    string // after ".amdhsa_"
	field   descriptor.Field
	applies bool
}

func (t *Target) directives() []directive {
	prefetch, prefetches := t.prefetchField()
	isRDNA, hasIEEEMode := t.generation >= chip.GFX10, t.generation < chip.GFX12
	return []directive{
		{"group_segment_fixed_size", descriptor.LDSBytes, true},
		{"private_segment_fixed_size", descriptor.ScratchBytes, true},
		{"kernarg_size", descriptor.KernargBytes, true},
		{"user_sgpr_count", descriptor.UserSGPRs, true},
		{"user_sgpr_private_segment_buffer", descriptor.SegmentBuffer, !t.setsScratch},
		{"user_sgpr_dispatch_ptr", descriptor.DispatchPointer, true},
		{"user_sgpr_queue_ptr", descriptor.QueuePointer, true},
		{"user_sgpr_kernarg_segment_ptr", descriptor.KernargPointer, true},
		{"user_sgpr_dispatch_id", descriptor.DispatchID, true},
		{"user_sgpr_flat_scratch_init", descriptor.FlatScratchInit, !t.setsScratch},
		{"user_sgpr_kernarg_preload_length", descriptor.PreloadLength, t.preloadsArguments},
		{"wavefront_size32", descriptor.Wave32, isRDNA},
		{"uses_dynamic_stack", descriptor.DynamicStack, true},
		{"enable_private_segment", descriptor.Scratch, t.setsScratch},
		{"system_sgpr_private_segment_wavefront_offset", descriptor.Scratch, !t.setsScratch},
		{"system_sgpr_workgroup_id_x", descriptor.GroupX, true},
		{"system_sgpr_workgroup_id_y", descriptor.GroupY, true},
		{"system_sgpr_workgroup_id_z", descriptor.GroupZ, true},
		{"system_vgpr_workitem_id", descriptor.LastItemAxis, true},
		{"float_denorm_mode_32", descriptor.Denormals32, true},
		{"float_denorm_mode_16_64", descriptor.Denormals16And64, true},
		{"dx10_clamp", descriptor.DX10Clamp, hasIEEEMode},
		{"ieee_mode", descriptor.IEEE, hasIEEEMode},
		{"tg_split", descriptor.SplitGroups, t.sharesAGPRs},
		{"workgroup_processor_mode", descriptor.PairedUnits, isRDNA},
		{"memory_ordered", descriptor.MemoryOrdered, isRDNA},
		{"forward_progress", descriptor.ForwardProgress, isRDNA},
		{"inst_pref_size", prefetch, prefetches},
	}
}

func (a *assembly) variable(d datum) {
	s, v := &a.symbols[d.symbol], d.variable
	a.startSection(s.section)
	a.declare(s, s.visibility)
	a.label(s, v.Align)
	var done uint64
	for _, pointer := range v.Pointers {
		a.bytes(v.Bytes, done, pointer.At)
		a.line(".%dbyte %s%+d", pointer.Bytes, quoted(pointer.To.Symbol), pointer.To.Offset)
		done = pointer.At + pointer.Bytes
	}
	a.bytes(v.Bytes, done, v.Size)
	a.line(".size %s, %d", quoted(s.name), v.Size)
}

// bytes writes a part of a value, which is zero past the end of known.
func (a *assembly) bytes(known []byte, from, to uint64) {
	const bytesInLine = 16
	length := uint64(len(known))
	for line := range slices.Chunk(known[min(from, length):min(to, length)], bytesInLine) {
		a.buf = append(a.buf, "\t.byte "...)
		for _, b := range line {
			a.buf = append(strconv.AppendUint(a.buf, uint64(b), 10), ',')
		}
		a.buf[len(a.buf)-1] = '\n'
	}
	if start := max(from, length); start < to {
		a.line(".zero %d", to-start)
	}
}

// otherSymbols declares the aliases, and the symbols that other objects must define.
func (a *assembly) otherSymbols() {
	for i := range a.symbols {
		switch s := &a.symbols[i]; {
		case !s.isDefined:
			a.declare(s, s.visibility)
		case s.definition.list == inAliases:
			to := &a.symbols[s.aliasee]
			a.declare(s, s.visibility)
			a.line(".set %s, %s%+d", quoted(s.name), quoted(to.name), int64(s.value-to.value))
			a.line(".size %s, %d", quoted(s.name), s.size)
		}
	}
}
