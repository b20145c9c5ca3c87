package isel

import (
	"cmp"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// shuffle runs an emit that moves bits between registers without changing them.
func (w *worker) shuffle(e *table.Emit, fr *frame, home reg) source {
	t := cmp.Or(e.Type, fr.node.Types[0])
	unit := cmp.Or(int(e.Unit), t.Elem().Bits())
	w.parts = w.appendSources(w.parts[:0], w.s.table.Args.At(e.Args), fr)
	parts := w.parts
	switch e.Kind {
	case table.EmitConcat:
		bank := w.s.classes[e.Class].bank
		if e.Class == 0 {
			bank = w.commonBank(fr, parts)
		}
		w.classOfType(bank, t)
		return regSource(w.concat(bank, parts, t.Bits()/len(parts), home))
	case table.EmitSlice:
		whole, offset := parts[0], w.index(parts[1])*unit
		if whole.kind == inRegister && offset%w.partBits(whole.reg) != 0 {
			whole.reg = w.regInClass(whole.reg, w.s.classFor(Vector, w.bitsOf(whole.reg)))
		}
		return w.slice(whole, offset, t.Bits(), home)
	case table.EmitInsert:
		bank := w.commonBank(fr, parts[:2])
		return w.insert(w.inClass(parts[0], w.classOfType(bank, t)), parts[1], w.index(parts[2])*unit, unit, home)
	case table.EmitConvert:
		class := w.s.classes[e.Class].actual
		if w.s.classes[class].bank == Scalar && w.commonBank(&frame{}, parts) == Vector && w.mayDiverge(w.s.table.Args.At(e.Args)[0], fr) {
			return parts[0] // LLVM's patterns name a scalar class and count on a later repair
		}
		return regSource(w.inClass(parts[0], class))
	}
	w.setRegister(table.RegisterID(parts[0].bits), parts[1])
	return parts[0]
}

func (w *worker) bitsOf(r reg) int     { return int(w.s.classes[w.out.regs[r].class].bits) }
func (w *worker) bankOfReg(r reg) Bank { return w.s.classes[w.out.regs[r].class].bank }

// partBits returns the size of the smallest part of r that is a register.
func (w *worker) partBits(r reg) int {
	return int(w.s.classes[w.s.classFor(w.bankOfReg(r), unitBits)].bits)
}

// index returns a constant index, limited so that arithmetic on it cannot overflow.
func (w *worker) index(s source) int {
	if s.kind != isConstant {
		w.fail(w.origin, "its rule needs a constant index")
	}
	return int(min(uint64(s.bits), maxTupleBits))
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
	return bits <= wordBits || bits&(bits-1) == 0 && offset%bits == 0
}

// slice returns the given bits of a source. Bits past its end are undefined.
func (w *worker) slice(s source, offset, bits int, home reg) source {
	switch s.kind {
	case isConstant:
		return source{kind: isConstant, bits: s.bits >> min(offset, 63)}
	case isUndefined:
		return s
	case inFixed:
		s = regSource(w.inClass(s, w.s.classes[w.s.table.Registers[s.bits].Class].actual))
	case inFlag:
		s = regSource(w.maskOf(s))
	case isLeaf:
		s = regSource(w.inClass(s, w.classOfType(Scalar, w.f.Node(dag.NodeID(s.bits)).Types[0])))
	}
	bank, have := w.bankOfReg(s.reg), w.bitsOf(s.reg)
	class := w.s.classFor(bank, bits)
	bits = int(w.s.classes[class].bits)
	switch {
	case offset >= have:
		return source{kind: isUndefined}
	case offset == 0 && bits >= have:
		return s
	case offset%w.partBits(s.reg) != 0:
		w.fail(w.origin, "its rule takes a part of a register that has no name")
	case offset+bits > have || !isSubRegister(offset, bits):
		return regSource(w.concatWords(bank, bits, func(at int) source { return w.slice(s, offset+at, wordBits, 0) }))
	}
	return regSource(w.copyTo(class, virtual(s.reg).part(offset, bits), home))
}

// concatWords returns a tuple of the words that word gives for each offset.
func (w *worker) concatWords(bank Bank, bits int, word func(offset int) source) reg {
	var parts [maxTupleBits / wordBits]source
	for i := range bits / wordBits {
		parts[i] = word(i * wordBits)
	}
	return w.concat(bank, parts[:bits/wordBits], wordBits, 0)
}

// concat returns a tuple of parts of equal size, lowest first. It overwrites parts.
func (w *worker) concat(bank Bank, parts []source, partBits int, home reg) reg {
	class, total := w.s.classFor(bank, partBits), partBits*len(parts)
	switch {
	case len(parts) == 1:
		return w.inClass(parts[0], class)
	case partBits%wordBits != 0 && int(w.s.classes[class].bits) != partBits:
		w.fail(w.origin, "its rule joins %d-bit parts, which no %s register has", partBits, w.className(class))
	case !isSubRegister(0, partBits):
		return w.concatWords(bank, total, func(at int) source { return w.slice(parts[at/partBits], at%partBits, wordBits, 0) })
	}
	for i, part := range parts {
		parts[i] = regSource(w.inClass(part, class))
	}
	r, first := w.newReg(w.s.classFor(bank, total), home), len(w.out.operands)
	w.out.operands = append(w.out.operands, virtual(r))
	for i, part := range parts {
		w.out.operands = append(w.out.operands, virtual(part.reg), operand{kind: subRegOperand}.part(i*partBits, partBits))
	}
	w.finishGeneric(table.RegSequence, first)
	return r
}

// widen returns r in the low bits of a larger register.
func (w *worker) widen(r reg, bits int) reg {
	have, bank := w.bitsOf(r), w.bankOfReg(r)
	if 2*have == bits || have < wordBits {
		parts := [...]source{regSource(r), {kind: isUndefined}}
		return w.regInClass(w.concat(bank, parts[:], have, 0), w.s.classFor(bank, bits))
	}
	return w.concatWords(bank, bits, func(at int) source { return w.slice(regSource(r), at, wordBits, 0) })
}

// insert returns whole with the given bits replaced by part.
func (w *worker) insert(whole reg, part source, offset, bits int, home reg) source {
	bank, total := w.bankOfReg(whole), w.bitsOf(whole)
	switch {
	case offset+bits > total:
		return source{kind: isUndefined}
	case bits == total:
		return part
	case bits%w.partBits(whole) != 0:
		w.fail(w.origin, "its rule replaces a part of a register that has no name")
	}
	element := w.inClass(part, w.s.classFor(bank, bits))
	r := w.newReg(w.s.classFor(bank, total), home)
	w.generic(table.InsertSubreg, virtual(r), virtual(whole), virtual(element), operand{kind: subRegOperand}.part(offset, bits))
	return regSource(r)
}
