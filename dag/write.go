package dag

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Write writes functions in the text form, with their modules and targets. Reading the text gives
// the same functions, except that nodes are numbered afresh in each block. The functions must
// pass [Function.Check].
func Write(w io.Writer, functions ...*Function) error {
	var buf []byte
	var module string
	var target Target
	for i, f := range functions {
		if buf = buf[:0]; i > 0 {
			buf = append(buf, '\n')
		}
		if f.Module != module {
			buf = append(appendCarried(append(buf, "module\n"...), "", f.Module), '\n')
		}
		if f.Target != target {
			buf = appendTarget(buf, f.Target)
		}
		module, target = f.Module, f.Target
		buf = f.appendBlocks(f.appendHeader(buf))
		if _, err := w.Write(buf); err != nil {
			return err
		}
	}
	return nil
}

func appendCarried(buf []byte, indent, text string) []byte {
	for line := range strings.Lines(text) {
		if buf = append(append(buf, indent...), '|'); line != "\n" {
			buf = append(append(buf, ' '), strings.TrimSuffix(line, "\n")...)
		}
		buf = append(buf, '\n')
	}
	return buf
}

func appendTarget(buf []byte, t Target) []byte {
	buf = append(buf, "target"...)
	for _, word := range []string{t.Triple, t.CPU, t.Features} {
		buf = appendWord(buf, word)
	}
	return append(buf, "\n\n"...)
}

// appendWord appends a space and a word, unless the word is empty.
func appendWord(buf []byte, word string) []byte {
	if word == "" {
		return buf
	}
	return append(append(buf, ' '), word...)
}

func (f *Function) appendHeader(buf []byte) []byte {
	buf = appendWord(append(buf, "function @"+f.Name...), f.CallingConv)
	if f.Mode != 0 {
		buf = append(buf, "\n  mode"...)
		for bit, key := range f.Ops.Conventions.ModeKeys {
			if f.Mode&(1<<bit) != 0 {
				buf = appendWord(buf, key+"=false")
			}
		}
	}
	if f.Frame != (Frame{}) {
		buf = append(buf, "\n  frame"...)
		for _, register := range f.Frame.registers() {
			if *register.value != "" {
				buf = appendWord(buf, register.name+"$"+*register.value)
			}
		}
	}
	buf = f.Kernel.appendLine(buf)
	if f.Portable {
		buf = append(buf, "\n  portable"...)
		for _, assumption := range f.Assumptions {
			buf = appendWord(buf, assumption.String())
		}
	}
	for i := range f.Globals {
		buf = f.Globals[i].appendLine(buf)
	}
	for _, object := range f.Stack {
		buf = appendStackObject(buf, object)
	}
	for _, param := range f.Params {
		if buf = append(f.appendReg(append(buf, "\n  param "...), param.Reg), ' '); param.Pointer {
			buf = appendPointerType(buf, param.Space)
		} else if param.Size > 0 {
			buf = appendNumber(appendNumber(buf, "struct size=", int64(param.Size)), " align=", int64(param.Align))
		} else {
			buf = append(buf, param.Type.String()...)
		}
		buf = appendWord(buf, param.Name)
	}
	for _, reg := range f.regsByNumber() {
		if reg.Class != "" {
			buf = appendWord(appendNumber(buf, "\n  reg %", int64(reg.Number)), reg.Class)
		}
	}
	for _, in := range f.LiveIns {
		if buf = f.appendReg(append(buf, "\n  livein "...), in.Physical); in.Virtual != NoReg {
			buf = f.appendReg(append(buf, ' '), in.Virtual)
		}
	}
	return appendCarried(append(buf, '\n'), "  ", f.Carried)
}

// regsByNumber makes the text independent of the order in which registers were first named.
func (f *Function) regsByNumber() []VirtualReg {
	byNumber := func(a, b VirtualReg) int { return cmp.Compare(a.Number, b.Number) }
	return slices.SortedFunc(slices.Values(f.Regs), byNumber)
}

func appendStackObject(buf []byte, object StackObject) []byte {
	if buf = appendNumber(buf, "\n  stack ", int64(object.Index)); object.Size == VariableSize {
		buf = append(buf, " size=variable"...)
	} else {
		buf = appendNumber(buf, " size=", object.Size)
	}
	buf = appendNumber(buf, " align=", max(object.Align, 1))
	if object.Index < 0 || object.Offset != 0 {
		buf = appendNumber(buf, " offset=", object.Offset)
	}
	if object.Immutable {
		buf = append(buf, " immutable"...)
	}
	if object.Name != "" {
		buf = append(buf, " name="+object.Name...)
	}
	return buf
}

func (f *Function) appendBlocks(buf []byte) []byte {
	w := formatter{f, make([]int32, f.Len())}
	// Without one mark, the reader would infer divergence.
	needsMark := true
	for id := range NodeID(f.Len()) {
		needsMark = needsMark && !f.Node(id).Divergent()
	}
	for i := range f.Blocks {
		b := &f.Blocks[i]
		buf = f.appendBlockHeader(buf, b, i == len(f.Blocks)-1)
		var number int32
		for id := b.First; id < b.End; id++ {
			if n := f.Node(id); !n.Op.IsLeaf() {
				w.numbers[id] = number
				buf = append(w.appendLine(append(buf, "  "...), id, needsMark), '\n')
				number, needsMark = number+1, false
			} else if id == b.End-1 {
				buf = fmt.Appendf(buf, "  t%d: %s = %s", number, n.Types[0], f.OpName(n.Op))
				buf = append(w.appendLeafDetail(buf, n), '\n')
			}
		}
	}
	return buf
}

func (f *Function) appendBlockHeader(buf []byte, b *Block, last bool) []byte {
	buf = appendNumber(buf, "bb.", int64(b.Number))
	separator := " -> "
	for _, edge := range b.Successors {
		buf, separator = f.appendBlock(append(buf, separator...), edge.To), ", "
		if edge.Probability != UnknownProbability {
			buf = fmt.Appendf(buf, "(0x%08x)", edge.Probability)
		}
	}
	if len(b.Successors) == 0 && !last && !f.returns(b) {
		buf = append(buf, " -> none"...)
	}
	buf = append(buf, ":\n"...)
	for _, phi := range b.Phis {
		buf, separator = f.appendReg(append(buf, "  "...), phi.Result), " = phi "
		for _, in := range phi.Inputs {
			buf = f.appendReg(append(buf, separator...), in.Reg)
			buf, separator = f.appendBlock(append(buf, ", "...), in.From), ", "
		}
		buf = append(buf, '\n')
	}
	return buf
}

func (k Kernel) appendLine(buf []byte) []byte {
	if k.Inputs = 0; k == (Kernel{}) {
		return buf
	}
	buf = appendNumber(buf, "\n  kernel lds=", int64(k.LDSBytes))
	if size := k.GroupSize; size[0] != 0 {
		buf = fmt.Appendf(buf, " group-size=%d,%d,%d", size[0], size[1], size[2])
	}
	if k.MaxGroupSize != 0 {
		buf = appendNumber(buf, " max-group-size=", int64(k.MaxGroupSize))
	}
	return buf
}

func (g *Global) appendLine(buf []byte) []byte {
	buf = append(appendNumber(buf, "\n  global @"+g.Name+" addrspace(", int64(g.Space)), ')')
	buf = appendNumber(buf, " size=", int64(g.Size))
	buf = appendNumber(buf, " align=", int64(max(g.Align, 1)))
	if g.Constant {
		buf = append(buf, " constant"...)
	}
	if len(g.Data) > 0 {
		buf = hex.AppendEncode(append(buf, " data="...), g.Data)
	}
	return buf
}
