package selection

import (
	"cmp"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// shuffle runs an emit that has no layout: most move bits between registers without changing them.
func (w *Worker) shuffle(e *table.Emit, captures *bindings, home machine.Reg) source {
	t, args := cmp.Or(e.Type, w.f.Node(w.current).Types[0]), w.s.table.Args.At(e.Args)
	if e.Kind == table.EmitAsWritten {
		return w.emitAsWritten(&w.s.table.Instructions[e.Instruction], w.rest(captures[args[0].Value]), home)
	}
	w.parts = w.appendSources(w.parts[:0], args, captures)
	parts := w.parts
	switch e.Kind {
	case table.EmitConcat:
		bank := w.tupleBank(e.Class, parts)
		w.classOfType(bank, t) // which fails if there is none
		return regSource(w.concat(bank, parts, t.Bits()/len(parts), home))
	case table.EmitSlice:
		whole, offset := parts[0], w.index(parts[1])*unitOf(e, t)
		if args[1].Kind != table.CaptureArg {
			w.checkPart(args[0], captures, whole, offset, t.Bits())
		}
		if whole.kind == inRegister && offset%machine.WordBits != 0 && offset%w.partBits(whole.reg) != 0 {
			whole.reg = w.regInClass(whole.reg, w.set.ClassFor(table.Vector, w.bitsOf(whole.reg)))
		}
		return w.slice(whole, offset, t.Bits(), home)
	case table.EmitInsert:
		bank := w.tupleBank(0, parts[:2])
		whole, bits := w.inClass(parts[0], w.classOfType(bank, t)), unitOf(e, t)
		offset := w.index(parts[2]) * bits
		if args[2].Kind != table.CaptureArg {
			w.checkPart(table.Arg{}, captures, regSource(whole), offset, bits)
		}
		return w.insert(whole, parts[1], offset, bits, home)
	case table.EmitConvert:
		class := w.set.Class(e.Class)
		if class.Bank == table.Scalar && w.isInVector(parts[0]) && w.mayDiverge(args[0], captures) {
			return parts[0] // LLVM's patterns name a scalar class and count on a later repair
		}
		if class.Bank == table.Vector && w.states[w.current].marks&leavesLoop != 0 {
			parts[0] = w.heldPerLane(parts[0], machine.NoReg)
		}
		return regSource(w.inClass(parts[0], class.Actual))
	}
	w.setRegister(table.RegisterID(parts[0].bits), parts[1])
	return parts[0]
}

// unitOf returns the bits in one step of an emit's index.
func unitOf(e *table.Emit, t dag.Type) int {
	if e.Unit != 0 {
		return int(e.Unit)
	}
	return t.Elem().Bits()
}

// checkPart refuses a rule that itself names bits which the value of an argument lacks. Only an
// index from the graph may lie past the end, which makes the result undefined.
func (w *Worker) checkPart(arg table.Arg, captures *bindings, whole source, offset, bits int) {
	have := machine.MaxTupleBits
	if v := argValue(arg, captures); v != dag.NoValue && w.f.Type(v).Bits() > 1 {
		have = (w.f.Type(v).Bits() + machine.WordBits - 1) / machine.WordBits * machine.WordBits
	} else if whole.kind == inRegister {
		have = w.bitsOf(whole.reg)
	}
	if offset+bits > have {
		rule := w.s.identify(table.RuleID(w.rule - 1))
		w.fail(w.origin, "the rule %s names bits %d to %d of a register that has %d", rule, offset, offset+bits-1, have)
	}
}

func (w *Worker) bitsOf(r machine.Reg) int           { return int(w.set.Class(w.out.Regs[r].Class).Bits) }
func (w *Worker) bankOfReg(r machine.Reg) table.Bank { return w.set.Class(w.out.Regs[r].Class).Bank }

// partBits returns the size of the smallest part of r that is a register.
func (w *Worker) partBits(r machine.Reg) int {
	return int(w.set.Class(w.set.ClassFor(w.bankOfReg(r), machine.UnitBits)).Bits)
}

// index returns a constant index, limited so that arithmetic on it cannot overflow.
func (w *Worker) index(s source) int {
	if s.kind != isConstant {
		w.fail(w.origin, "its rule needs a constant index")
	}
	return int(min(uint64(s.bits), machine.MaxTupleBits))
}

func (w *Worker) isInVector(s source) bool {
	return s.kind == inRegister && w.bankOfReg(s.reg) == table.Vector
}

// tupleBank returns the bank in which a tuple of the parts belongs: that of the class, if there is
// one. It replaces the parts that must be copied for each lane.
func (w *Worker) tupleBank(class table.ClassID, parts []source) table.Bank {
	bank := max(w.set.Class(class).Bank, table.Scalar)
	if class == 0 && (w.states[w.current].marks&inVector != 0 || slices.ContainsFunc(parts, w.isInVector)) {
		bank = table.Vector
	}
	if bank == table.Vector && w.states[w.current].marks&leavesLoop != 0 {
		for i, part := range parts {
			parts[i] = w.heldPerLane(part, machine.NoReg)
		}
	}
	return bank
}

// isSubRegister reports whether every tuple that has these bits has them as one sub-register,
// which its own class can hold.
func isSubRegister(offset, bits int) bool {
	return bits <= machine.WordBits || bits&(bits-1) == 0 && offset%bits == 0
}

// slice returns the given bits of a source. Bits past its end are undefined.
func (w *Worker) slice(s source, offset, bits int, home machine.Reg) source {
	switch s.kind {
	case isConstant:
		return constantSource(s.bits >> min(offset, 63))
	case isUndefined:
		return s
	case inFixed:
		s = regSource(w.inClass(s, w.s.fixedClass(table.RegisterID(s.bits))))
	case inFlag:
		s = regSource(w.maskOf(s))
	case isLeaf:
		s = regSource(w.inClass(s, w.classOfType(table.Scalar, w.f.Node(dag.NodeID(s.bits)).Types[0])))
	}
	bank, have := w.bankOfReg(s.reg), w.bitsOf(s.reg)
	class := w.set.ClassFor(bank, bits)
	bits = int(w.set.Class(class).Bits)
	switch {
	case offset >= have:
		return source{kind: isUndefined}
	case offset == 0 && bits >= have:
		return s
	case offset%machine.WordBits != 0 && offset%w.partBits(s.reg) != 0:
		w.fail(w.origin, "its rule takes a part of a register that has no name")
	case offset+bits > have || !isSubRegister(offset, bits):
		return regSource(w.concatWords(bank, bits, func(at int) source { return w.word(s, offset+at) }))
	}
	return regSource(w.copyTo(class, s.reg.Operand().Sub(partAt(offset, bits)), home))
}

// word returns the word of a source that starts at the given bit.
func (w *Worker) word(s source, offset int) source {
	return w.slice(s, offset, machine.WordBits, machine.NoReg)
}

// concatWords returns a tuple of the words that word gives for each offset.
func (w *Worker) concatWords(bank table.Bank, bits int, word func(offset int) source) machine.Reg {
	var parts [machine.MaxTupleBits / machine.WordBits]source
	for i := range bits / machine.WordBits {
		parts[i] = word(i * machine.WordBits)
	}
	return w.concat(bank, parts[:bits/machine.WordBits], machine.WordBits, 0)
}

// concat returns a tuple of parts of equal size, lowest first. It overwrites parts.
func (w *Worker) concat(bank table.Bank, parts []source, partBits int, home machine.Reg) machine.Reg {
	class, total := w.set.ClassFor(bank, partBits), partBits*len(parts)
	switch {
	case len(parts) == 1:
		return w.inClass(parts[0], class)
	case partBits%machine.WordBits != 0 && int(w.set.Class(class).Bits) != partBits:
		w.fail(w.origin, "its rule joins %d-bit parts, which no %s register has", partBits, w.className(class))
	case !isSubRegister(0, partBits):
		return w.concatWords(bank, total, func(at int) source { return w.word(parts[at/partBits], at%partBits) })
	}
	for i, part := range parts {
		parts[i] = regSource(w.inClass(part, class))
	}
	r, first := w.newReg(w.set.ClassFor(bank, total), home), len(w.out.Operands)
	w.out.Operands = append(w.out.Operands, r.Operand().As(machine.Result))
	for i, part := range parts {
		w.out.Operands = append(w.out.Operands, part.reg.Operand(), subRegIndex(i*partBits, partBits))
	}
	w.addInstr(table.RegSequence, first, len(w.out.Operands)-first)
	return r
}

// widen returns r in the low bits of a larger register.
func (w *Worker) widen(r machine.Reg, bits int) machine.Reg {
	have, bank := w.bitsOf(r), w.bankOfReg(r)
	if 2*have == bits || have < machine.WordBits {
		parts := [...]source{regSource(r), {kind: isUndefined}}
		return w.regInClass(w.concat(bank, parts[:], have, 0), w.set.ClassFor(bank, bits))
	}
	return w.concatWords(bank, bits, func(at int) source { return w.word(regSource(r), at) })
}

// insert returns whole with the given bits replaced by part.
func (w *Worker) insert(whole machine.Reg, part source, offset, bits int, home machine.Reg) source {
	bank, total := w.bankOfReg(whole), w.bitsOf(whole)
	switch {
	case offset+bits > total:
		return source{kind: isUndefined}
	case bits == total:
		return part
	case bits%w.partBits(whole) != 0:
		w.fail(w.origin, "its rule replaces a part of a register that has no name")
	}
	element := w.inClass(part, w.set.ClassFor(bank, bits))
	r := w.newReg(w.set.ClassFor(bank, total), home)
	w.generic(table.InsertSubreg, r.Operand(), whole.Operand(), element.Operand(), subRegIndex(offset, bits))
	return regSource(r)
}

// partAt returns the given bits of a register.
func partAt(offset, bits int) machine.Part {
	return machine.Part{Offset: uint8(offset / machine.UnitBits), Size: uint8(bits / machine.UnitBits)}
}

// subRegIndex returns the operand by which a tuple instruction names the given bits.
func subRegIndex(offset, bits int) machine.Operand {
	return machine.Operand{Kind: machine.SubRegIndex, Part: partAt(offset, bits)}
}
