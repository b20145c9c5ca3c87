package selection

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

	// These say what the whole function does.
	loadsFlagFromMask, branchesOnRegister bool
}

type flagValue struct {
	compare machine.Instr
	setter  int         // the index of the instruction before the gap; -1 for a compare
	mask    machine.Reg // the same boolean as a lane mask, once there is one
	emitted bool        // the compare has been emitted at least once
}

// gap is the opcode of an instruction that is not there.
const gap table.InstructionID = 1<<16 - 1

func (f *flagState) resetFlags() { f.flags, f.holder, f.gaps = f.flags[:0], source{}, 0 }

// loseFlag notes that the flag register has been overwritten.
func (f *flagState) loseFlag() { f.holder = source{} }

// defineFlag returns the source of the flag that the last instruction sets. If that is repeatable,
// it takes the instruction back until something reads the flag.
func (w *Worker) defineFlag(repeatable bool) source {
	s, last := source{kind: inFlag, bits: int64(len(w.flags))}, len(w.out.Instrs)-1
	if repeatable {
		w.out.Instrs[last].Flags |= machine.FlagIsRead
		w.flags = append(w.flags, flagValue{compare: w.out.Instrs[last], setter: -1})
		w.out.Instrs = w.out.Instrs[:last]
		return s
	}
	w.flags = append(w.flags, flagValue{setter: last})
	w.out.Instrs = append(w.out.Instrs, machine.Instr{Op: gap})
	w.holder = s
	w.gaps++
	return s
}

// loadFlag makes the flag register hold a uniform boolean.
func (w *Worker) loadFlag(s source) {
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
		w.lastInstr().Flags |= machine.FlagIsRead
		w.holder, w.loadsFlagFromMask = s, true
	}
}

// maskOf returns a lane mask for a boolean that was computed in the flag register.
func (w *Worker) maskOf(s source) machine.Reg {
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
func (w *Worker) dropUnusedSaves(start uint32) {
	if w.gaps > 0 {
		kept := slices.DeleteFunc(w.out.Instrs[start:], func(in machine.Instr) bool { return in.Op == gap })
		w.out.Instrs = w.out.Instrs[:int(start)+len(kept)]
	}
}

// emitCompare emits a compare that was set aside. Each repetition has operands of its own, since
// later passes change them in place.
func (w *Worker) emitCompare(flag *flagValue) {
	in := flag.compare
	if flag.emitted {
		w.out.SetOperands(&in, w.out.OperandsOf(&in)...)
	}
	flag.emitted = true
	w.out.Instrs = append(w.out.Instrs, in)
}

// separateFlagLoads keeps llc from merging an instruction that loads the flag from a lane mask
// with the same one before a branch on that mask. It drops the latter where it can, without
// asking whether something reads its flag. An extra operand makes the two differ.
func (w *Worker) separateFlagLoads() {
	if !w.loadsFlagFromMask || !w.branchesOnRegister {
		return
	}
	opcode := w.s.conversions[table.FromMask].opcode
	for b := range machine.BlockID(len(w.out.Blocks)) {
		body := w.out.Body(b)
		for i := range body {
			if in := &body[i]; in.Op == opcode && in.Flags&machine.FlagIsRead != 0 {
				w.addImplicit(in, w.set.Names.ActiveLanes())
			}
		}
	}
}
