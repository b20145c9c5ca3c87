package abi

import (
	"cmp"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/internal/round"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/rewrite"
)

const widestLoad = 16 // in words

// word is a word of the kernarg segment.
type word struct {
	needed bool // and not yet loaded
	value  dag.Value
}

// loadParams loads the parameters that are read, in few wide scalar loads, and copies to their
// registers those that other blocks need.
func (k *Kernels) loadParams() {
	k.markNeededWords()
	for first := range k.words {
		if k.words[first].needed {
			k.loadWords(first)
		}
	}
	for i, param := range k.In.Params {
		p := &k.params[i]
		switch {
		case !p.read:
		case param.Size > 0:
			p.value = k.kernargAt(p.offset)
		default:
			p.value = k.assemble(param.Type, p.offset)
		}
		if p.exported {
			t := cmp.Or(k.Regs[param.Reg].Type, param.Type)
			k.Chain = k.Write(k.LastEffect(), param.Reg, k.Cast(p.value, t))
		}
	}
}

func wordRange(t dag.Type, offset int) (first, end int) {
	return offset / machine.WordBytes, round.Up(offset+(t.Bits()+7)/8, machine.WordBytes) / machine.WordBytes
}

// markNeededWords gives k.words an entry for each word of the segment that a load may touch.
func (k *Kernels) markNeededWords() {
	size := k.explicitBytes
	if k.layout.Has(HiddenArguments) {
		size += min(HiddenBytes, widestLoad*machine.WordBytes)
	}
	k.words = reuse.Cleared(k.words, round.Up(size, machine.WordBytes)/machine.WordBytes)
	for i, param := range k.In.Params {
		if !k.params[i].read || param.Size > 0 {
			continue
		}
		for at, end := wordRange(param.Type, k.params[i].offset); at < end; at++ {
			k.words[at].needed = true
		}
	}
}

// loadWidth returns the words of the widest load from first on that is more than half needed.
func (k *Kernels) loadWidth(first int) int {
	for width := widestLoad; width > 1; width /= 2 {
		if first+width > len(k.words) {
			continue
		}
		needed := 0
		for _, w := range k.words[first : first+width] {
			if w.needed {
				needed++
			}
		}
		if 2*needed > width {
			return width
		}
	}
	return 1
}

// loadWords loads a needed word with as many neighbours as pay their way. It starts at an even word
// where it can, so that pairs stay aligned.
func (k *Kernels) loadWords(needed int) {
	first := needed &^ 1
	width := k.loadWidth(first)
	if width == 1 {
		k.words[needed] = word{value: k.loadKernarg(dag.I32, needed*machine.WordBytes)}
		return
	}
	loaded := k.loadKernarg(dag.Vector(dag.I32, width), first*machine.WordBytes)
	for i := range width {
		if w := &k.words[first+i]; w.needed {
			*w = word{value: k.Op(dag.ExtractElement, dag.I32, loaded, k.Int(dag.I32, int64(i)))}
		}
	}
}

func (k *Kernels) loadKernarg(t dag.Type, offset int) dag.Value {
	multiple := offset | kernargAlign
	return loadConstant(&k.Rewriter, t, k.kernargAt(offset), multiple&-multiple)
}

// loadConstant loads a value that the runtime wrote before the launch.
func loadConstant(r *rewrite.Rewriter, t dag.Type, address dag.Value, align int) dag.Value {
	m := dag.MemOperand{
		Flags: dag.Reads | dag.Dereferenceable | dag.Invariant,
		Space: chip.Constant, Type: t, Bits: uint32(t.Bits()), Align: uint32(align),
	}
	load := dag.Node{Op: dag.Load, Types: dag.Types{t, dag.Chain}}
	return r.Access(load, m, r.Entry(), address, r.Leaf(dag.Undef, dag.I64, 0)).Value(0)
}

func (k *Kernels) kernargAt(offset int) dag.Value {
	if offset == 0 {
		return k.input(KernargPointer)
	}
	return k.With(dag.Add, k.input(KernargPointer), int64(offset))
}

// assemble makes the value at an offset of the segment from the loaded words.
func (k *Kernels) assemble(t dag.Type, offset int) dag.Value {
	first, end := wordRange(t, offset)
	whole := dag.Vector(dag.I32, end-first)
	var room [widestLoad]dag.Value
	parts := room[:0]
	switch {
	case t.IsVector() && (t.Bits()%32 != 0 || whole == dag.NoType):
		for i := range t.Lanes() {
			parts = append(parts, k.assemble(t.Elem(), offset+i*t.Elem().Bits()/8))
		}
		return k.Op(dag.BuildVector, t, parts...)
	case end-first > 1:
		for _, w := range k.words[first:end] {
			parts = append(parts, w.value)
		}
		return k.Cast(k.Op(dag.BuildVector, whole, parts...), t)
	}
	v := k.words[first].value
	if shift := offset % machine.WordBytes * 8; shift != 0 {
		v = k.With(dag.Srl, v, int64(shift))
	}
	if t.Bits() < 32 {
		v = k.Op(dag.Truncate, dag.Int(t.Bits()), v)
	}
	return k.Cast(v, t)
}
