// Package funcinfo finds out what the back end and a code object must know of a function besides its
// code: its symbol, its limits, and for a kernel its arguments and the state in which it starts.
//
// A captured function has these facts in the IR module and the MIR fields that it carries. One that was
// built in Go or written by hand has them in the DAG, from which package abi has laid it out.
package funcinfo

import (
	"cmp"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/abi"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/hooks"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/irmodule"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/occupancy"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/spelling"
)

// Info is the facts about one function. It shares no memory with the DAG but strings.
type Info struct {
	irmodule.Symbol
	unit.Facts
	Kernel *Kernel // nil for a function that is called

	Module   *Module // nil if it came with none
	Position int     // of its code among the module's
	// Variables are those that a function with no module declares.
	Variables []Variable

	Align      uint64 // of its code; 0 if it asks for none
	MayRecurse bool   // its module does not promise otherwise
	File       string
	Line       int
}

// Reader reads the functions for one processor. It is safe for concurrent use.
type Reader struct {
	chip      *chip.Chip
	abi       *abi.Lowering
	names     *spelling.Names
	occupancy occupancy.Model
	// usualResource is where nearly every function has the scratch buffer's descriptor.
	usualResource machine.PhysReg

	preloadsArguments, groupsInTrapRegisters bool

	outlines *irmodule.Cache
	module   atomic.Pointer[Module] // the last one
}

// NewReader returns a reader for a processor and its ABI.
func NewReader(c *chip.Chip, lowering *abi.Lowering, outlines *irmodule.Cache) *Reader {
	r := &Reader{
		chip: c, abi: lowering, outlines: outlines, names: spelling.For(c), occupancy: occupancy.For(c),
		preloadsArguments: c.Has("kernarg-preload"), groupsInTrapRegisters: c.Has("architected-sgprs"),
	}
	r.usualResource = r.firstOf(hooks.DefaultFrame.Resource)
	return r
}

// Read returns the facts about a function, which must have been lowered if it needs that.
func (r *Reader) Read(f *dag.Function) (Info, error) {
	name := cmp.Or(irmodule.PlainName(f.Name), "f")
	info := Info{Symbol: ownSymbol(name), File: f.File, Line: f.Line}
	if err := r.read(f, &info); err != nil {
		return Info{}, &dag.Error{File: f.File, Line: f.Line, Msg: fmt.Sprintf("in @%s: %v", name, err)}
	}
	return info, nil
}

// ownSymbol returns the symbol of something that has no module. A host program can look it up, and code
// reaches it by its distance.
func ownSymbol(name string) irmodule.Symbol {
	return irmodule.Symbol{Name: name, Visibility: irmodule.Protected, Defined: true}
}

func (r *Reader) read(f *dag.Function, info *Info) (err error) {
	var declared *irmodule.Function
	wishes, convention := ownWishes(f.Kernel), f.CallingConv
	if f.Module == "" {
		info.Scopes, info.Variables = Scopes(nil), ownVariables(f.Globals)
	} else {
		if declared, err = r.find(f.Module, info); err != nil {
			return err
		}
		if wishes, err = readWishes(declared.Attributes); err != nil {
			return err
		}
		convention = declared.Convention // a capture need not repeat it
	}
	if err := r.readConvention(f, convention, &info.Facts); err != nil {
		return err
	}
	if info.Convention == unit.Kernel {
		if err := r.readKernel(f, declared, info); err != nil {
			return err
		}
	}
	r.setLimits(info, wishes)
	return nil
}

func (r *Reader) readConvention(f *dag.Function, convention string, facts *unit.Facts) error {
	switch convention {
	case "", "ccc", "fastcc", "coldcc":
		facts.Convention = unit.Callable
	case "amdgpu_gfx":
		facts.Convention = unit.GfxCallable
	case "amdgpu_kernel", "spir_kernel":
		facts.Convention = unit.Kernel
	default:
		return Unsupported("the calling convention " + convention)
	}
	facts.Mode = f.Mode
	facts.ScratchResource = r.usualResource
	facts.SegmentBuffer, facts.FlatScratchInit, facts.SegmentOffsetOfWave = unit.None, unit.None, unit.None
	if name := hooks.ScratchResource(r.chip, f); name != hooks.DefaultFrame.Resource {
		facts.ScratchResource = r.firstOf(name)
	}
	return nil
}

// firstOf returns the first of the registers with a name, or unit.None.
func (r *Reader) firstOf(name string) machine.PhysReg {
	if registers, ok := r.names.Register(name); ok {
		return registers.PhysReg()
	}
	return unit.None
}

// find looks a function up in its module, and notes what that says of it.
func (r *Reader) find(text string, info *Info) (*irmodule.Function, error) {
	m, err := r.moduleOf(text)
	if err != nil {
		return nil, err
	}
	index := m.outline.FunctionIndex(info.Name)
	if index < 0 || !m.outline.Functions[index].Defined {
		return nil, errors.New("its module does not define it")
	}
	declared := &m.outline.Functions[index]
	info.Module, info.Position = m, m.positions[index]
	info.Symbol, info.Align, info.MayRecurse = declared.Symbol, declared.Align, !declared.Attributes.Has("norecurse")
	info.Scopes, info.LDS = m.scopes, m.lds
	return declared, nil
}

func (r *Reader) moduleOf(text string) (*Module, error) {
	outline, err := r.outlines.Parse(text)
	if err != nil {
		return nil, err
	}
	if last := r.module.Load(); last != nil && last.outline == outline {
		return last, nil
	}
	m, err := newModule(outline, text)
	r.module.Store(m)
	return m, err
}

// Unsupported returns the error for something that only llc can compile.
func Unsupported(what string) error {
	return fmt.Errorf("compile does not support %s; llc finishes what `gcn-isel select --emit mir` writes, "+
		"with `-x mir -start-after=amdgpu-isel -filetype=obj`", what)
}
