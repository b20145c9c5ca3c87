package isel

import (
	"slices"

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
	compare instr
	setter  int // the index of the instruction before the gap; -1 for a compare
	mask    reg // the same boolean as a lane mask, once there is one
}

// gap is the opcode of an instruction that is not there.
const gap table.InstructionID = 1<<16 - 1

func (f *flagState) resetFlags() { *f = flagState{flags: f.flags[:0]} }

// defineFlag takes an instruction whose flag is wanted, and returns the flag's source.
func (w *worker) defineFlag(in instr, repeatable bool) source {
	s := source{kind: inFlag, bits: int64(len(w.flags))}
	if repeatable {
		in.flags |= flagIsRead
		w.flags = append(w.flags, flagValue{compare: in, setter: -1})
		return s
	}
	w.flags = append(w.flags, flagValue{setter: len(w.out.instrs)})
	w.out.instrs = append(w.out.instrs, in, instr{opcode: gap})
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
				w.out.instrs = append(w.out.instrs, flag.compare)
			}
			w.holder = s
		case w.holder == s:
			w.out.instrs[flag.setter].flags |= flagIsRead
		default:
			s = regSource(w.maskOf(s))
		}
	}
	if w.holder != s {
		w.convert(table.FromMask, s)
		w.out.instrs[len(w.out.instrs)-1].flags |= flagIsRead
		w.holder = s
	}
}

// maskOf returns a lane mask for a boolean that was computed in the flag register.
func (w *worker) maskOf(s source) reg {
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
	last := len(w.out.instrs) - 1
	w.out.instrs[flag.setter+1], w.out.instrs = w.out.instrs[last], w.out.instrs[:last]
	w.holder = now
	w.gaps--
	return flag.mask
}

// dropUnusedSaves closes the gaps that were not filled, and returns the new end of the run.
func (w *worker) dropUnusedSaves(start, end uint32) uint32 {
	if w.gaps == 0 {
		return end
	}
	return start + uint32(len(slices.DeleteFunc(w.out.instrs[start:end], func(in instr) bool { return in.opcode == gap })))
}
