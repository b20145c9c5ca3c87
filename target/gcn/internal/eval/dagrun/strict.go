package dagrun

import (
	"math/bits"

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
		if v.Type.IsVector() || v.width() != a.op.In[i].Bits && (!v.isConstant || v.width() < a.op.In[i].Bits) {
			return false
		}
	}
	isPlain := len(a.breaches) == 0 && a.openZero|a.unused == 0 && a.carryIn == nil && a.carryOut == nil
	return a.op.Flow == ops.Everywhere && isPlain && !a.out.Type.IsVector() && a.out.width() == a.op.Out.Bits
}

// strictStep is a strict node. It has all that most runs need in two or three cache lines.
type strictStep struct {
	p    *Program
	op   *ops.Op
	rows ops.Rows
	// Each operand has its poisoned lanes here, or else a bit that says that it keeps no summary.
	poisons      [3]*wave.Mask
	unsummarized uint8
	// These are the result's.
	open      *openLanes
	undefined ops.Words
	openNaN   uint64

	whole *application
}

// noLanes stands for the poisoned lanes of a constant.
var noLanes wave.Mask

func (a *application) strictStep() *strictStep {
	if a.out.open == nil {
		a.out.open = a.kept.summaries.New()
	}
	s := a.kept.strictSteps.New()
	s.p, s.op, s.rows, s.whole = a.Program, a.op, a.rows(), a
	s.open, s.undefined, s.openNaN = a.out.open, a.out.Undefined.Words(), a.openNaN
	s.poisons = [...]*wave.Mask{&noLanes, &noLanes, &noLanes}
	for i, v := range a.in[:a.op.Arity] {
		switch {
		case v.isConstant:
		case v.open == nil:
			s.unsummarized |= 1 << i
		case a.op.In[i].IsFloat():
			s.poisons[i] = &v.open.poisoned
		default:
			s.poisons[i] = &v.open.some
		}
	}
	return s
}

func (s *strictStep) run() {
	p, op := s.p, s.op
	lanes := p.LaneList(p.focus)
	poisoned := *s.poisons[0] | *s.poisons[1] | *s.poisons[2]
	for rest := s.unsummarized; rest != 0; rest &= rest - 1 {
		i := bits.TrailingZeros8(rest)
		poisoned |= s.whole.in[i].findPoisoned(op.In[i], lanes)
	}
	var nans wave.Mask
	if op.HasRows() && op.CanApplyRows() {
		nans = wave.Mask(op.ApplyRows(&s.rows, lanes))
	} else {
		nans = s.whole.applyInBatch(lanes)
	}
	if s.openNaN == 0 || p.SettleNaNs {
		nans = 0
	}
	if poisoned &= p.focus; s.open.some|poisoned|nans != 0 {
		s.leaveOpen(poisoned, nans&^poisoned)
	}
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

// findPoisoned returns the lanes, among some, in which a scalar of a type has undefined bits that spread.
func (v *Value) findPoisoned(t ops.Type, lanes []uint8) (poisoned wave.Mask) {
	low, high, used := v.Undefined[0], v.Undefined[len(v.Undefined)-1], uint32(t.Mask())
	for _, lane := range lanes {
		if (low[lane%wave.MaxLanes]|high[lane%wave.MaxLanes])&used != 0 {
			poisoned |= 1 << (lane % wave.MaxLanes)
		}
	}
	if poisoned == 0 || !t.IsFloat() {
		return poisoned
	}
	// The bits that make a quiet NaN are all in the last word.
	last, nan := v.Bits[len(v.Bits)-1], uint32(t.QuietNaN()>>max(t.Bits-32, 0))
	for lane := range poisoned.Lanes() {
		poisoned &^= wave.Mask(ops.Bit(last[lane]&^high[lane]&nan == nan)) << lane
	}
	return poisoned
}

// leaveOpen sets the undefined bits of the lanes in focus: all where poisoned, some of each NaN, and else none.
func (s *strictStep) leaveOpen(poisoned, nans wave.Mask) {
	was, focus := *s.open, s.p.focus
	*s.open = openLanes{was.some&^focus | poisoned | nans, was.poisoned&^focus | poisoned}
	setLanes(s.undefined, was.some&^s.open.some, 0)
	setLanes(s.undefined, nans&^(was.some&^was.poisoned), s.openNaN)
	setLanes(s.undefined, poisoned&^was.poisoned, s.op.Out.Mask())
}

// setLanes writes a value of one or two words.
func setLanes(words ops.Words, lanes wave.Mask, x uint64) {
	for ; lanes != 0; lanes &= lanes - 1 {
		lane := lanes.First()
		words.High[lane], words.Low[lane] = uint32(x>>32), uint32(x)
	}
}

// changeSign compiles an fneg or an fabs. That of a scalar changes only its last word, and shares the rest
// with its operand.
func (n *node) changeSign() (func(), error) {
	from, to := n.in[0], n.out
	sign := uint32(1) << ((to.width() - 1) % 32)
	template, kept, flipped := "NEG_%", ^uint32(0), sign
	if n.Op == dag.FAbs {
		template, kept, flipped = "ABS_%", ^sign, 0
	}
	isPlain := n.Flags&(dag.NoNaNs|dag.NoInfs|dag.NoSignedZeros) == 0
	if !isPlain || from.Type != to.Type || to.Type != dag.F16 && to.Type != dag.F32 && to.Type != dag.F64 {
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
