package abi

import (
	"cmp"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

const (
	wordBytes      = 4
	widestLoad     = 16 // in words
	neededButUnset = dag.NoValue - 1
)

// loadParams loads the parameters that are read, in few wide scalar loads, and copies to their
// registers those that other blocks need. It returns the chain that follows the copies.
func (r *rewrite) loadParams() (chain dag.Value) {
	r.markNeededWords()
	for first := 0; first < len(r.words); first++ {
		if r.words[first] == neededButUnset {
			r.loadWords(first)
		}
	}
	chain = r.entry
	for i, param := range r.f.Params {
		p := &r.params[i]
		if p.read {
			p.value = r.assemble(param.Type, p.offset)
		}
		if p.exported {
			copyToReg := dag.Node{Op: dag.CopyToReg, Types: [dag.MaxResults]dag.Type{dag.Chain}}
			value := r.cast(cmp.Or(r.f.Regs[param.Reg].Type, param.Type), p.value)
			chain = r.add(copyToReg, 0, chain, r.leaf(dag.Register, r.out.Type(value), int64(param.Reg)), value)
		}
	}
	return chain
}

func wordRange(t dag.Type, offset int) (first, end int) {
	return offset / wordBytes, alignUp(offset+(t.Bits()+7)/8, wordBytes) / wordBytes
}

// markNeededWords gives r.words an entry for each word of the segment that a load may touch.
func (r *rewrite) markNeededWords() {
	size, _ := explicitArguments(r.f.Params)
	if inputSet(r.out.Kernel.Inputs).has(hiddenArguments) {
		size += min(hiddenBytes, widestLoad*wordBytes)
	}
	r.words = r.words[:0]
	for range alignUp(size, wordBytes) / wordBytes {
		r.words = append(r.words, dag.NoValue)
	}
	for i, param := range r.f.Params {
		for word, end := wordRange(param.Type, r.params[i].offset); r.params[i].read && word < end; word++ {
			r.words[word] = neededButUnset
		}
	}
}

// loadWords loads a needed word with as many neighbours as pay their way: the widest load that is
// more than half needed. It starts at an even word where it can, so that pairs stay aligned.
func (r *rewrite) loadWords(needed int) {
	first, width := needed&^1, widestLoad
	for ; width > 1; width /= 2 {
		count := 0
		for _, word := range r.words[first:min(first+width, len(r.words))] {
			if word == neededButUnset {
				count++
			}
		}
		if first+width <= len(r.words) && 2*count > width {
			break
		}
	}
	t := dag.Vector(dag.I32, width)
	if width == 1 {
		first, t = needed, dag.I32
	}
	offset := first * wordBytes
	r.out.Memory = append(r.out.Memory, dag.MemOperand{
		Flags: dag.Reads | dag.Dereferenceable | dag.Invariant, Space: chip.Constant, Type: t, Bits: uint32(t.Bits()),
		Align: uint32((offset | kernargAlign) & -(offset | kernargAlign)),
	})
	load := dag.Node{Op: dag.Load, Flags: dag.HasMemory, Types: [dag.MaxResults]dag.Type{t, dag.Chain}}
	loaded := r.add(load, uint32(len(r.out.Memory)-1), r.entry, r.kernargAt(offset), r.leaf(dag.Undef, dag.I64, 0))
	for i := range width {
		switch word := &r.words[first+i]; {
		case width == 1:
			*word = loaded
		case *word == neededButUnset:
			*word = r.node(dag.ExtractElement, dag.I32, loaded, r.leaf(dag.Constant, dag.I32, int64(i)))
		}
	}
}

func (r *rewrite) kernargAt(offset int) dag.Value {
	if offset == 0 {
		return r.input(kernargPointer)
	}
	return r.withConstant(dag.Add, r.input(kernargPointer), int64(offset))
}

// assemble makes the value at an offset of the segment from the loaded words.
func (r *rewrite) assemble(t dag.Type, offset int) dag.Value {
	first, end := wordRange(t, offset)
	whole := dag.Vector(dag.I32, end-first)
	switch {
	case t.IsVector() && (t.Bits()%32 != 0 || whole == dag.NoType):
		elements := make([]dag.Value, t.Lanes())
		for i := range elements {
			elements[i] = r.assemble(t.Elem(), offset+i*t.Elem().Bits()/8)
		}
		return r.node(dag.BuildVector, t, elements...)
	case end-first > 1:
		return r.cast(t, r.node(dag.BuildVector, whole, r.words[first:end]...))
	}
	v := r.words[first]
	if shift := offset % wordBytes * 8; shift != 0 {
		v = r.withConstant(dag.Srl, v, int64(shift))
	}
	if t.Bits() < 32 {
		v = r.node(dag.Truncate, dag.Int(t.Bits()), v)
	}
	return r.cast(t, v)
}
