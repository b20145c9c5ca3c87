package isel

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// flagState tracks the uniform booleans of a block. There is one flag register and most scalar
// instructions overwrite it, so such a boolean is kept as a way to get it back:
//
//   - A compare is emitted only when something reads it, and again whenever it has been lost.
//   - Any other instruction, such as an add with a carry out, leaves a gap after itself. If its
//     flag is needed after being lost, an instruction that saves it as a lane mask fills the gap.
type flagState struct {
	flags  []flagValue
	holder source // what the flag register holds now
	gaps   int
}

type flagValue struct {
	compare machine.Instr
	setter  int         // the index of the instruction before the gap; -1 for a compare
	mask    machine.Reg // the same boolean as a lane mask, once there is one
	emitted bool        // the compare has been emitted at least once
}

// gap is the opcode of an instruction that is not there.
const gap table.InstructionID = 1<<16 - 1

func (f *flagState) resetFlags() { *f = flagState{flags: f.flags[:0]} }

// defineFlag takes an instruction whose flag is wanted, and returns the flag's source.
func (w *worker) defineFlag(in machine.Instr, repeatable bool) source {
	s := source{kind: inFlag, bits: int64(len(w.flags))}
	if repeatable {
		in.Flags |= machine.FlagIsRead
		w.flags = append(w.flags, flagValue{compare: in, setter: -1})
		return s
	}
	w.flags = append(w.flags, flagValue{setter: len(w.out.Instrs)})
	w.out.Instrs = append(w.out.Instrs, in, machine.Instr{Op: gap})
	w.holder = s
	w.gaps++
	return s
}

// loadFlag makes the flag register hold a uniform boolean.
func (w *worker) loadFlag(s source) {
	if s.kind == inFlag {
		switch flag := &w.flags[s.bits]; {
		case flag.setter < 0:
			if w.holder != s {
				w.emitCompare(flag)
			}
			w.holder = s
		case w.holder == s:
			w.out.Instrs[flag.setter].Flags |= machine.FlagIsRead
		default:
			s = regSource(w.maskOf(s))
		}
	}
	if w.holder != s {
		w.convert(table.FromMask, s)
		w.out.Instrs[len(w.out.Instrs)-1].Flags |= machine.FlagIsRead
		w.holder = s
	}
}

// maskOf returns a lane mask for a boolean that was computed in the flag register.
func (w *worker) maskOf(s source) machine.Reg {
	flag := &w.flags[s.bits]
	if flag.mask != 0 {
		return flag.mask
	}
	if flag.setter < 0 {
		flag.mask = w.convert(table.FromFlag, s)
		return flag.mask
	}
	now := w.holder
	w.holder = s // as it does at the gap
	flag.mask = w.convert(table.FromFlag, s)
	last := len(w.out.Instrs) - 1
	w.out.Instrs[flag.setter+1], w.out.Instrs = w.out.Instrs[last], w.out.Instrs[:last]
	w.holder = now
	w.gaps--
	return flag.mask
}

// dropUnusedSaves closes the gaps that were not filled, from the instruction start on.
func (w *worker) dropUnusedSaves(start uint32) {
	if w.gaps > 0 {
		kept := slices.DeleteFunc(w.out.Instrs[start:], func(in machine.Instr) bool { return in.Op == gap })
		w.out.Instrs = w.out.Instrs[:int(start)+len(kept)]
	}
}

// emitCompare emits a compare that was set aside. Each repetition has operands of its own, since
// later passes change them in place.
func (w *worker) emitCompare(flag *flagValue) {
	in := flag.compare
	if flag.emitted {
		w.out.SetOperands(&in, w.out.OperandsOf(&in)...)
	}
	flag.emitted = true
	w.out.Instrs = append(w.out.Instrs, in)
}
