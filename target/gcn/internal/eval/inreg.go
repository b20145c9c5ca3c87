package eval

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/irmodule"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

var modules irmodule.Cache

// shareArguments gives every lane the same value for each inreg argument. When the scalar registers run out,
// such an argument arrives as any other does, and only the function's module says that it is uniform.
func (c *comparison) shareArguments() {
	const lastVGPR = isa.VGPR0 + 31 // it is for the work-item ids, if the function is given those
	if c.code.IsEntry {
		return
	}
	words, inSGPRs, inVGPRs := c.argumentWords(), 0, 0
	if words == nil {
		return
	}
	for _, in := range c.f.LiveIns {
		register, _ := c.cpu.Names.Register(c.f.PhysicalName(in.Physical))
		switch r := register.PhysReg(); {
		case c.entry.isSlot(register):
		case isa.IsScalar(r):
			inSGPRs += register.NumWords()
		case r <= lastVGPR:
			inVGPRs++
		}
	}
	next, isShared := 0, map[machine.PhysReg]bool{}
	for _, isInReg := range words {
		if isInReg && inSGPRs > 0 {
			inSGPRs--
			continue
		}
		if next < inVGPRs {
			isShared[isa.VGPR0+machine.PhysReg(next)] = isInReg
		} else if address := c.layout.Arguments + 4*uint64(next-inVGPRs); isInReg {
			c.program.Memory.Share(address)
			c.machine.Memory.Share(address)
		}
		next++
	}
	for _, in := range c.program.Inputs {
		in.Divergent = in.Divergent && (!in.Physical.IsRegister() || !isShared[in.Physical.PhysReg()])
	}
}

// argumentWords says of each word of the arguments whether it is inreg. It is nil if none is.
func (c *comparison) argumentWords() (words []bool) {
	const mostWords = 1 << 12
	if c.f.Module == "" {
		return nil
	}
	module, err := modules.Parse(c.f.Module)
	if err != nil || module.Function(irmodule.PlainName(c.f.Name)) == nil {
		return nil
	}
	params, _ := module.AppendParams(nil, module.Function(irmodule.PlainName(c.f.Name)))
	for _, param := range params {
		if param.ByValue {
			break // the places of the rest depend on its size
		}
		for range min(c.wordsOf(param.Type), mostWords) {
			words = append(words, param.InRegisters)
		}
	}
	if !slices.Contains(words, true) {
		return nil
	}
	return words
}

// wordsOf returns how many registers the calling convention gives a value.
func (c *comparison) wordsOf(t *irmodule.Type) (words uint64) {
	switch {
	case t.Kind == irmodule.Vector && t.Elem.Bits == 16 && c.cpu.Generation >= 8:
		return (t.Len + 1) / 2
	case t.Elem != nil:
		return t.Len * c.wordsOf(t.Elem)
	case t.Kind != irmodule.Struct:
		return (t.Size + 3) / 4
	}
	for _, field := range t.Fields {
		words += c.wordsOf(field.Type)
	}
	return words
}
