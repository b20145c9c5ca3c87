package machine

import (
	"math/big"
	"slices"
)

// liveness works out what llc's verifier must be told of allocated code: the registers that are
// live into each block, and the reads of registers that a call has left with no value. Only the
// printer uses it, so it is plain and not fast.
type liveness struct {
	f      *Function
	liveIn []big.Int // by BlockID: a bit for each PhysReg

	// These follow the block that is being printed.
	mask    string  // that of its last call; empty before the first
	written big.Int // since that call
	marked  []Operand
}

func newLiveness(f *Function) *liveness {
	l := &liveness{f: f, liveIn: make([]big.Int, len(f.Blocks))}
	reads := make([]big.Int, len(f.Blocks))
	writes := make([]big.Int, len(f.Blocks))
	for b := range BlockID(len(f.Blocks)) {
		l.scan(b, &reads[b], &writes[b])
	}
	var live big.Int
	for changed := true; changed; {
		changed = false
		for b := BlockID(len(f.Blocks)) - 1; b >= 0; b-- {
			live.SetInt64(0)
			for _, edge := range f.Successors(b) {
				live.Or(&live, &l.liveIn[edge.To])
			}
			live.AndNot(&live, &writes[b])
			live.Or(&live, &reads[b])
			if live.Cmp(&l.liveIn[b]) != 0 {
				l.liveIn[b].Set(&live)
				changed = true
			}
		}
	}
	return l
}

// scan finds the registers that a block reads before it writes them, and those that it writes.
func (l *liveness) scan(b BlockID, reads, writes *big.Int) {
	var operands []Unpacked
	body := l.f.Body(b)
	for i := range body {
		operands = l.f.Unpack(operands[:0], &body[i])
		for _, o := range operands {
			for r := range l.tracked(o.Operand) {
				if o.Role&(Result|Undefined) == 0 && writes.Bit(r) == 0 {
					reads.SetBit(reads, r, 1)
				}
			}
		}
		for _, o := range operands {
			// A write of half a word leaves the other half as live as it was.
			if o.IsResult() && o.Size >= UnitsPerWord {
				l.add(writes, o.Operand)
			}
		}
	}
}

// tracked yields the words of a physical operand, unless it is reserved.
func (l *liveness) tracked(o Operand) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		if o.Kind != Physical || l.f.Set.Names.IsReserved(o.PhysReg()) {
			return
		}
		for word := range o.NumWords() {
			if !yield(int(o.Value) + word) {
				return
			}
		}
	}
}

func (l *liveness) add(set *big.Int, o Operand) {
	for r := range l.tracked(o) {
		set.SetBit(set, r, 1)
	}
}

// enter starts to follow a block, and returns the registers that are live into it.
func (l *liveness) enter(b BlockID) (liveIns []LiveIn) {
	l.mask = ""
	for r := range l.liveIn[b].BitLen() {
		if l.liveIn[b].Bit(r) != 0 {
			liveIns = append(liveIns, LiveIn{Physical: PhysReg(r).Words(1)})
		}
	}
	return liveIns
}

// markUndefined takes the block's next instruction, and returns a copy of its operands in which
// the inputs that hold no value say so.
func (l *liveness) markUndefined(in *Instr) []Operand {
	operands := l.f.OperandsOf(in)
	l.marked = append(l.marked[:0], operands...)
	for i, o := range operands {
		if l.mask != "" && !o.IsResult() && l.wasClobbered(o) {
			l.marked[i].Role |= Undefined
		}
	}
	if at := slices.IndexFunc(operands, func(o Operand) bool { return o.Kind == RegisterMask }); at >= 0 {
		l.mask = l.f.Set.Names.Mask(l.f.Symbols[operands[at].Value].Name)
		l.written.SetInt64(0)
	}
	for _, o := range l.f.Unpack(nil, in) {
		if o.IsResult() {
			l.add(&l.written, o.Operand)
		}
	}
	return l.marked
}

// wasClobbered reports whether the last call left no word of an operand with a value.
func (l *liveness) wasClobbered(o Operand) (clobbered bool) {
	for r := range l.tracked(o) {
		if l.written.Bit(r) != 0 || l.f.Set.Names.Preserves(l.mask, PhysReg(r)) {
			return false
		}
		clobbered = true
	}
	return clobbered
}
