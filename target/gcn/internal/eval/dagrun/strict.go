package dagrun

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// This file runs the strict nodes, which most are. Any undefined bit of an operand makes all of such a
// node's result undefined, unless the operand is a quiet NaN whatever that bit is. So a mask of lanes says
// all that one of them needs to know of another's undefined bits.

// openLanes is such a summary of a value's undefined bits.
type openLanes struct {
	some     wave.Mask // the lanes that have any
	poisoned wave.Mask // those in which they spread to a result
}

// isStrict reports whether the node applies its operation to scalars, and nothing but a NaN leaves bits open.
func (a *application) isStrict() bool {
	for i, v := range a.in[:a.op.Arity] {
		if v.Type.IsVector() || v.width() != a.op.In[i].Bits {
			return false
		}
	}
	isPlain := len(a.breaches) == 0 && a.openZero|a.unused == 0 && a.carryIn == nil && a.carryOut == nil
	return a.op.Flow == ops.Everywhere && isPlain && !a.out.Type.IsVector() && a.out.width() == a.op.Out.Bits
}

func (a *application) prepareStrict() {
	for i, v := range a.in[:a.op.Arity] {
		a.rows.In[i] = v.Bits.Words()
	}
	if a.rows.Out = a.out.Bits.Words(); a.out.open == nil {
		a.out.open = a.kept.summaries.New()
	}
}

func (a *application) runStrict() {
	p := a.Program
	lanes := p.LaneList(p.focus)
	var poisoned, nans wave.Mask
	for i, v := range a.in[:a.op.Arity] {
		switch t := a.op.In[i]; {
		case v.isConstant:
		case v.open == nil:
			poisoned |= v.findOpenLanes(t, lanes).poisoned
		case t.IsFloat():
			poisoned |= v.open.poisoned
		default:
			poisoned |= v.open.some
		}
	}
	if a.op.HasRows() && a.op.CanApplyRows() {
		nans = wave.Mask(a.op.ApplyRows(&a.rows, lanes))
	} else {
		nans = a.applyInBatch(lanes)
	}
	if a.openNaN == 0 || p.SettleNaNs {
		nans = 0
	}
	a.out.leaveOpen(p.focus, poisoned&p.focus, nans&^poisoned, a.openNaN)
}

// applyInBatch computes the bits of the result, and returns the lanes in which it is a NaN.
func (a *application) applyInBatch(lanes []uint8) (nans wave.Mask) {
	b := &a.Batch
	b.Len = len(lanes)
	for i, v := range a.in[:a.op.Arity] {
		v.Bits.Gather(&b.In[i], lanes, 0, a.widths[i])
	}
	a.op.ApplyAll(b)
	if a.out.Bits.Scatter(&b.Out, lanes, 0, a.width); a.openNaN == 0 {
		return 0
	}
	magnitude, infinity := a.limits()
	for i, x := range b.Out[:len(lanes)] {
		nans |= wave.Mask(ops.Bit(x&magnitude > infinity)) << (lanes[i] % wave.MaxLanes)
	}
	return nans
}

// findOpenLanes summarizes some lanes of a scalar that has a type.
func (v *Value) findOpenLanes(t ops.Type, lanes []uint8) (open openLanes) {
	low, high, used := v.Undefined[0], v.Undefined[len(v.Undefined)-1], uint32(t.Mask())
	for _, lane := range lanes {
		isOpen := (low[lane%wave.MaxLanes]|high[lane%wave.MaxLanes])&used != 0
		open.some |= wave.Mask(ops.Bit(isOpen)) << (lane % wave.MaxLanes)
	}
	if open.poisoned = open.some; open.some == 0 || !t.IsFloat() {
		return open
	}
	// The bits that make a quiet NaN are all in the last word.
	last, nan := v.Bits[len(v.Bits)-1], uint32(t.QuietNaN()>>max(t.Bits-32, 0))
	for lane := range open.some.Lanes() {
		open.poisoned &^= wave.Mask(ops.Bit(last[lane]&^high[lane]&nan == nan)) << lane
	}
	return open
}

// leaveOpen sets the undefined bits of the lanes in focus: all where poisoned, some of each NaN, and else none.
func (v *Value) leaveOpen(focus, poisoned, nans wave.Mask, ofNaN uint64) {
	was := *v.open
	if was.some|poisoned|nans == 0 {
		return
	}
	*v.open = openLanes{was.some&^focus | poisoned | nans, was.poisoned&^focus | poisoned}
	v.setUndefined(was.some&^v.open.some, 0)
	v.setUndefined(nans, ofNaN)
	v.setUndefined(poisoned, ops.Ones(v.width()))
}

func (v *Value) setUndefined(lanes wave.Mask, undefined uint64) {
	low, high := v.Undefined[0], v.Undefined[len(v.Undefined)-1]
	for lane := range lanes.Lanes() {
		high[lane%wave.MaxLanes], low[lane%wave.MaxLanes] = uint32(undefined>>32), uint32(undefined)
	}
}

// changeSign compiles an fneg or an fabs. That of a scalar changes only its last word, and shares the rest
// with its operand.
func (n *node) changeSign() (func(), error) {
	const sign = 1 << 31
	template, kept, flipped := "NEG_%", ^uint32(0), uint32(sign)
	if n.Op == dag.FAbs {
		template, kept, flipped = "ABS_%", ^uint32(sign), 0
	}
	from, to := n.in[0], n.out
	isPlain := n.Flags&(dag.NoNaNs|dag.NoInfs|dag.NoSignedZeros) == 0
	if !isPlain || from.Type != to.Type || to.Type != dag.F32 && to.Type != dag.F64 {
		return n.elementwise(template)
	}
	last := len(to.Bits) - 1
	copy(to.Bits[:last], from.Bits)
	copy(to.Undefined[:last], from.Undefined)
	if n.Op == dag.FNeg {
		to.Undefined, to.open = from.Undefined, from.open
	}
	p := n.Program
	return func() {
		lanes := p.LaneList(p.focus)
		if to.Bits[last].MaskLanes(from.Bits[last], kept, flipped, lanes); flipped == 0 {
			to.Undefined[last].MaskLanes(from.Undefined[last], kept, 0, lanes)
		}
	}, nil
}
