package selection

import (
	"cmp"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/isel"
)

// nameCache holds what the names met lately stand for. The few that functions use over and over
// are found with one comparison, where a map would hash each.
type nameCache[T any] [64]namedValue[T]

type namedValue[T any] struct {
	name  string
	value T
}

// entry returns the place for a name, which may hold another. The name must not be empty.
func (c *nameCache[T]) entry(name string) *namedValue[T] {
	hash := uint(len(name))*7 + uint(name[0])*5 + uint(name[len(name)-1])
	return &c[hash%uint(len(c))]
}

// physical returns a physical register of the source.
func (w *Worker) physical(r dag.Reg) machine.Operand { return w.registerNamed(w.f.PhysicalName(r)) }

// fixed returns a physical register that the rules name.
func (w *Worker) fixed(id table.RegisterID) machine.Operand {
	if o := w.set.Fixed(id); o.Kind == machine.Physical {
		return o
	}
	return w.registerNamed(w.s.table.Registers[id].Name)
}

func (w *Worker) registerNamed(name string) machine.Operand {
	name = w.s.target.FrameRegister(&w.f, name)
	if name == "" {
		w.fail(w.origin, "a physical register has no name")
	}
	known := w.registerNames.entry(name)
	if known.name != name {
		o, ok := w.set.Names.Register(name)
		if !ok {
			w.fail(w.origin, "$%s is not the name of a register", name)
		}
		known.name, known.value = name, o
	}
	return known.value
}

// bankOfPhysical returns the bank of a copy of a physical register. The flag's is a lane mask.
func (w *Worker) bankOfPhysical(o machine.Operand) table.Bank {
	if w.set.Names.Bank(o.PhysReg()) == table.Vector {
		return table.Vector
	}
	return table.Scalar
}

// physicalClass returns the class of a copy of a physical register that holds a value of type t.
func (w *Worker) physicalClass(o machine.Operand, t dag.Type) table.ClassID {
	bank, bits := w.set.Names.Bank(o.PhysReg()), int(o.Size)*machine.UnitBits
	if bank == table.Vector {
		return cmp.Or(w.set.ClassNamed(w.s.target.OwnClass(o)), w.set.ClassFor(table.Vector, bits))
	}
	isMask := t == dag.I1 && bits == int(w.set.Class(w.set.Mask).Bits)
	if isMask || bank == table.Flag || w.set.Names.IsReserved(o.PhysReg()) {
		return w.classOfType(table.Scalar, t)
	}
	return w.set.ClassFor(table.Scalar, bits)
}

// emitPhysicalRead emits a CopyFromReg of a physical register.
func (w *Worker) emitPhysicalRead(n *dag.Node, state *nodeState) {
	from, home := w.physical(w.registerIn(state)), machine.Reg(state.places[0])
	state.places[0] = place(w.copyTo(w.physicalClass(from, n.Types[0]), from, home))
}

// emitEntry starts the entry block with a copy for each register that is read and comes from outside.
func (w *Worker) emitEntry() {
	out := &w.out
	if len(out.Blocks) == 0 {
		return
	}
	for _, in := range w.f.LiveIns {
		virtual := machine.NoReg
		if in.Virtual != dag.NoReg {
			if virtual = regOf(in.Virtual); w.regs[in.Virtual].marks&regRead == 0 {
				continue
			}
		}
		out.LiveIns = append(out.LiveIns, machine.LiveIn{Physical: w.physical(in.Physical), Virtual: virtual})
	}
	w.addArguments()
	start := w.beginRun()
	for _, in := range out.LiveIns {
		if in.Virtual != machine.NoReg {
			w.emitCopy(in.Virtual.Operand(), in.Physical)
		}
	}
	if entry := &out.Blocks[0]; entry.Head.Len() == 0 {
		entry.Head = w.since(start)
	} else if len(out.LiveIns) > 0 {
		w.fail(dag.NoNode, "the entry block has phis, so nothing can arrive in registers")
	}
}

// addArguments makes a live-in of each register that is read and never written. They take the
// argument registers in the order of their numbers.
func (w *Worker) addArguments() {
	out, first := &w.out, len(w.out.LiveIns)
	for r := range dag.Reg(len(w.regs)) {
		if w.regs[r].marks&(regRead|regWritten) == regRead {
			out.LiveIns = append(out.LiveIns, machine.LiveIn{Virtual: regOf(r)})
		}
	}
	arguments := out.LiveIns[first:]
	slices.SortFunc(arguments, func(a, b machine.LiveIn) int {
		return cmp.Compare(out.Number(a.Virtual), out.Number(b.Virtual))
	})
	w.nextArgument = [table.Vector + 1]int{}
	for i := range arguments {
		arguments[i].Physical = w.freeArgument(arguments[i].Virtual)
	}
}

// freeArgument returns the next argument register for r that overlaps no live-in of the source.
func (w *Worker) freeArgument(r machine.Reg) machine.Operand {
	bank := w.bankOfReg(r)
	for {
		o, ok := w.s.target.Argument(isel.Bank(bank), w.bitsOf(r), &w.nextArgument[bank])
		if !ok {
			w.fail(dag.NoNode, "too many registers are read but never written: no argument register is left for %%%d",
				w.out.Number(r))
		}
		if !slices.ContainsFunc(w.f.LiveIns, func(in dag.LiveIn) bool { return w.physical(in.Physical).Overlaps(o) }) {
			return o
		}
	}
}
