package isel

import (
	"cmp"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// shuffle runs an emit that moves bits between registers without changing them.
func (w *worker) shuffle(e *table.Emit, fr *frame, home machine.Reg) source {
	t := cmp.Or(e.Type, fr.node.Types[0])
	unit := cmp.Or(int(e.Unit), t.Elem().Bits())
	w.parts = w.appendSources(w.parts[:0], w.s.table.Args.At(e.Args), fr)
	parts := w.parts
	switch e.Kind {
	case table.EmitConcat:
		bank := w.s.set.Class(e.Class).Bank
		if e.Class == 0 {
			bank = w.commonBank(fr, parts)
		}
		w.classOfType(bank, t)
		return regSource(w.concat(bank, parts, t.Bits()/len(parts), home))
	case table.EmitSlice:
		whole, offset := parts[0], w.index(parts[1])*unit
		if whole.kind == inRegister && offset%w.partBits(whole.reg) != 0 {
			whole.reg = w.regInClass(whole.reg, w.s.set.ClassFor(Vector, w.bitsOf(whole.reg)))
		}
		return w.slice(whole, offset, t.Bits(), home)
	case table.EmitInsert:
		bank := w.commonBank(fr, parts[:2])
		return w.insert(w.inClass(parts[0], w.classOfType(bank, t)), parts[1], w.index(parts[2])*unit, unit, home)
	case table.EmitConvert:
		class := w.s.set.Class(e.Class).Actual
		if w.s.set.Class(class).Bank == Scalar && w.commonBank(&frame{}, parts) == Vector && w.mayDiverge(w.s.table.Args.At(e.Args)[0], fr) {
			return parts[0] // LLVM's patterns name a scalar class and count on a later repair
		}
		return regSource(w.inClass(parts[0], class))
	}
	w.setRegister(table.RegisterID(parts[0].bits), parts[1])
	return parts[0]
}

func (w *worker) bitsOf(r machine.Reg) int     { return int(w.s.set.Class(w.out.Regs[r].Class).Bits) }
func (w *worker) bankOfReg(r machine.Reg) Bank { return w.s.set.Class(w.out.Regs[r].Class).Bank }

// partBits returns the size of the smallest part of r that is a register.
func (w *worker) partBits(r machine.Reg) int {
	return int(w.s.set.Class(w.s.set.ClassFor(w.bankOfReg(r), machine.UnitBits)).Bits)
}

// index returns a constant index, limited so that arithmetic on it cannot overflow.
func (w *worker) index(s source) int {
	if s.kind != isConstant {
		w.fail(w.origin, "its rule needs a constant index")
	}
	return int(min(uint64(s.bits), machine.MaxTupleBits))
}

// commonBank returns the bank in which a tuple of the parts belongs.
func (w *worker) commonBank(fr *frame, parts []source) Bank {
	if fr.vector || slices.ContainsFunc(parts, func(s source) bool { return s.kind == inRegister && w.bankOfReg(s.reg) == Vector }) {
		return Vector
	}
	return Scalar
}

// isSubRegister reports whether every tuple that has these bits has them as one sub-register,
// which its own class can hold.
func isSubRegister(offset, bits int) bool {
	return bits <= machine.WordBits || bits&(bits-1) == 0 && offset%bits == 0
}

// slice returns the given bits of a source. Bits past its end are undefined.
func (w *worker) slice(s source, offset, bits int, home machine.Reg) source {
	switch s.kind {
	case isConstant:
		return source{kind: isConstant, bits: s.bits >> min(offset, 63)}
	case isUndefined:
		return s
	case inFixed:
		s = regSource(w.inClass(s, w.s.fixedClass(table.RegisterID(s.bits))))
	case inFlag:
		s = regSource(w.maskOf(s))
	case isLeaf:
		s = regSource(w.inClass(s, w.classOfType(Scalar, w.f.Node(dag.NodeID(s.bits)).Types[0])))
	}
	bank, have := w.bankOfReg(s.reg), w.bitsOf(s.reg)
	class := w.s.set.ClassFor(bank, bits)
	bits = int(w.s.set.Class(class).Bits)
	switch {
	case offset >= have:
		return source{kind: isUndefined}
	case offset == 0 && bits >= have:
		return s
	case offset%w.partBits(s.reg) != 0:
		w.fail(w.origin, "its rule takes a part of a register that has no name")
	case offset+bits > have || !isSubRegister(offset, bits):
		return regSource(w.concatWords(bank, bits, func(at int) source { return w.slice(s, offset+at, machine.WordBits, 0) }))
	}
	return regSource(w.copyTo(class, s.reg.Operand().Sub(partAt(offset, bits)), home))
}

// concatWords returns a tuple of the words that word gives for each offset.
func (w *worker) concatWords(bank Bank, bits int, word func(offset int) source) machine.Reg {
	var parts [machine.MaxTupleBits / machine.WordBits]source
	for i := range bits / machine.WordBits {
		parts[i] = word(i * machine.WordBits)
	}
	return w.concat(bank, parts[:bits/machine.WordBits], machine.WordBits, 0)
}

// concat returns a tuple of parts of equal size, lowest first. It overwrites parts.
func (w *worker) concat(bank Bank, parts []source, partBits int, home machine.Reg) machine.Reg {
	class, total := w.s.set.ClassFor(bank, partBits), partBits*len(parts)
	switch {
	case len(parts) == 1:
		return w.inClass(parts[0], class)
	case partBits%machine.WordBits != 0 && int(w.s.set.Class(class).Bits) != partBits:
		w.fail(w.origin, "its rule joins %d-bit parts, which no %s register has", partBits, w.className(class))
	case !isSubRegister(0, partBits):
		return w.concatWords(bank, total, func(at int) source { return w.slice(parts[at/partBits], at%partBits, machine.WordBits, 0) })
	}
	for i, part := range parts {
		parts[i] = regSource(w.inClass(part, class))
	}
	r, first := w.newReg(w.s.set.ClassFor(bank, total), home), len(w.out.Operands)
	w.out.Operands = append(w.out.Operands, r.Operand())
	for i, part := range parts {
		w.out.Operands = append(w.out.Operands, part.reg.Operand(), subRegIndex(i*partBits, partBits))
	}
	w.finishGeneric(table.RegSequence, first)
	return r
}

// widen returns r in the low bits of a larger register.
func (w *worker) widen(r machine.Reg, bits int) machine.Reg {
	have, bank := w.bitsOf(r), w.bankOfReg(r)
	if 2*have == bits || have < machine.WordBits {
		parts := [...]source{regSource(r), {kind: isUndefined}}
		return w.regInClass(w.concat(bank, parts[:], have, 0), w.s.set.ClassFor(bank, bits))
	}
	return w.concatWords(bank, bits, func(at int) source { return w.slice(regSource(r), at, machine.WordBits, 0) })
}

// insert returns whole with the given bits replaced by part.
func (w *worker) insert(whole machine.Reg, part source, offset, bits int, home machine.Reg) source {
	bank, total := w.bankOfReg(whole), w.bitsOf(whole)
	switch {
	case offset+bits > total:
		return source{kind: isUndefined}
	case bits == total:
		return part
	case bits%w.partBits(whole) != 0:
		w.fail(w.origin, "its rule replaces a part of a register that has no name")
	}
	element := w.inClass(part, w.s.set.ClassFor(bank, bits))
	r := w.newReg(w.s.set.ClassFor(bank, total), home)
	w.generic(table.InsertSubreg, r.Operand(), whole.Operand(), element.Operand(), subRegIndex(offset, bits))
	return regSource(r)
}
