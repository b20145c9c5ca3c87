package dagrun

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// fields are the operands of one application.
type fields [3]field

// application is a node that applies one operation to each element of its operands, or to each whole.
type application struct {
	*node
	op                *ops.Op
	elements, width   int
	widths, strides   [3]int
	carryIn, carryOut *Value
	freedom
}

func (n *node) apply(op *ops.Op, whole bool) func() {
	widthOf, elements := (*Value).elemWidth, n.out.Type.Lanes()
	if whole {
		widthOf, elements = (*Value).width, 1
	}
	a := n.kept.applications.New()
	a.node, a.op, a.elements, a.width, a.freedom = n, op, elements, widthOf(n.out), n.freedomOf(op)
	for i, v := range n.in[:op.Arity] {
		a.widths[i] = widthOf(v)
		a.strides[i] = a.widths[i] * int(ops.Bit(v.Type.IsVector()))
	}
	a.carryIn, a.carryOut = n.carries(op)
	switch {
	case a.isStrict():
		return a.strictStep().run
	case a.isOnWords():
		rows := a.rows()
		return func() { a.runOnWords(&rows) }
	}
	return a.run
}

// rows returns where the operands and the result lie.
func (a *application) rows() (rows ops.Rows) {
	for i, v := range a.in[:a.op.Arity] {
		rows.In[i] = v.Bits.Words()
	}
	rows.Out = a.out.Bits.Words()
	return rows
}

// isOnWords reports whether the node's operands and its one result are 32-bit integers.
func (a *application) isOnWords() bool {
	isOther := func(v *Value) bool { return v.Type != dag.I32 }
	return a.op.HasRows() && a.op.Out == ops.U32 && a.carryIn == nil && a.carryOut == nil &&
		!isOther(a.out) && !slices.ContainsFunc(a.in[:a.op.Arity], isOther)
}

// runOnWords does what run does, on the words where they lie.
func (a *application) runOnWords(rows *ops.Rows) {
	in, lanes := a.in[:a.op.Arity], a.LaneList(a.focus)
	a.op.ApplyRows(rows, lanes)
	first, second, last := in[0].Undefined[0], in[len(in)/2].Undefined[0], in[len(in)-1].Undefined[0]
	open, mayBreach := a.out.Undefined[0], len(a.breaches) > 0
	for _, lane := range lanes {
		lane %= wave.MaxLanes
		if open[lane] = first[lane] | second[lane] | last[lane]; open[lane] != 0 || mayBreach {
			open[lane] = a.undefinedWord(lane)
		}
	}
}

func (a *application) undefinedWord(lane uint8) uint32 {
	var in fields
	for i, v := range a.in[:a.op.Arity] {
		in[i] = field{uint64(v.Bits[0][lane]), uint64(v.Undefined[0][lane])}
	}
	for _, broken := range a.breaches {
		if broken(uint64(a.out.Bits[0][lane]), in) {
			return 1<<32 - 1
		}
	}
	if in[0].undefined|in[1].undefined|in[2].undefined == 0 {
		return 0
	}
	return uint32(undefinedAfter(a.op, in))
}

// carries returns where a node's carry comes from and goes to: an i1, or its glue.
func (n *node) carries(op *ops.Op) (in, out *Value) {
	glued := n.Op == dag.AddC || n.Op == dag.AddE || n.Op == dag.SubC || n.Op == dag.SubE
	if all := n.f.Operands(n.Node); op.CarryIn {
		in = n.value(all[len(all)-1])
	}
	if glued || n.Types[1].Elem() == dag.I1 {
		out = n.result(1)
	}
	return in, out
}

func (a *application) run() {
	p := a.Program
	b, lanes, open := &p.Batch, p.LaneList(p.focus), &p.open[len(fields{})]
	b.Len = len(lanes)
	for element := range a.elements {
		clear(open[:b.Len])
		isOpen := a.gather(element, lanes)
		if a.carryIn != nil {
			for i, lane := range lanes {
				carry := a.carryIn.get(int(lane), element, 1)
				b.Carry[i], open[i] = carry.bits != 0, -carry.undefined
			}
		}
		if isOpen != [3]bool{} {
			a.spread(isOpen, open[:b.Len])
		}
		a.op.ApplyAll(b)
		if a.carryOut != nil {
			for i, lane := range lanes {
				carry := field{bits: ops.Bit(b.Carry[i])}.poisonedIf(open[i] != 0 || a.op.Stem == "MAD")
				a.carryOut.set(int(lane), element, 1, carry)
			}
		}
		a.allow(p, open[:b.Len])
		a.out.Bits.Scatter(&b.Out, lanes, element*a.width, a.width)
		a.out.Undefined.Scatter(open, lanes, element*a.width, a.width)
	}
}

// gather puts one element of the operands in the batch, and reports which of them have undefined bits.
func (a *application) gather(element int, lanes []uint8) (isOpen [3]bool) {
	p := a.Program
	for i, v := range a.in[:a.op.Arity] {
		at := element * a.strides[i]
		if v.isConstant {
			x := v.Bits.Get(0, at, a.widths[i])
			for lane := range lanes {
				p.Batch.In[i][lane%wave.MaxLanes], p.open[i][lane%wave.MaxLanes] = x, 0
			}
			continue
		}
		v.Bits.Gather(&p.Batch.In[i], lanes, at, a.widths[i])
		if v.open != nil && v.open.some&p.focus == 0 {
			clear(p.open[i][:len(lanes)])
		} else {
			isOpen[i] = v.Undefined.Gather(&p.open[i], lanes, at, a.widths[i]) != 0
		}
	}
	return isOpen
}

// operandsAt returns the operands of one lane of the batch.
func (p *Program) operandsAt(i, arity int) (in fields) {
	for operand := range arity {
		in[operand] = field{p.Batch.In[operand][i], p.open[operand][i]}
	}
	return in
}

// spread adds to the undefined bits of the batch's results those that its operands lead to.
func (a *application) spread(isOpen [3]bool, open []uint64) {
	p, op := a.Program, a.op
	if op.Flow != ops.Everywhere {
		for i := range open {
			if in := p.operandsAt(i, op.Arity); in[0].undefined|in[1].undefined|in[2].undefined != 0 {
				open[i] |= undefinedAfter(op, in)
			}
		}
		return
	}
	for operand, t := range op.In[:op.Arity] {
		if !isOpen[operand] {
			continue
		}
		used, nan := t.Mask(), quietNaNOf(t)
		for i := range open {
			x := field{p.Batch.In[operand][i], p.open[operand][i] & used}
			open[i] |= -(ops.Bit(x.undefined != 0) &^ ops.Bit(x.isSurely(nan)))
		}
	}
}

// quietNaNOf returns the bits that make a value a quiet NaN, or for an integer more than it can have.
func quietNaNOf(t ops.Type) uint64 {
	if t.IsFloat() {
		return t.QuietNaN()
	}
	return allBits
}

// isSurely reports whether the given bits are all defined and set. A quiet NaN is one as an operand,
// whatever its sign and payload.
func (x field) isSurely(bits uint64) bool { return x.bits&^x.undefined&bits == bits }

// evaluate applies op for one lane, and follows undefined bits through it.
func evaluate(op *ops.Op, in fields) field {
	undefined := undefinedAfter(op, in)
	return field{op.Apply(in[0].bits, in[1].bits, in[2].bits), undefined}
}

// undefinedAfter returns the bits of a result that undefined bits of the operands may change.
func undefinedAfter(op *ops.Op, in fields) uint64 {
	var data, control uint64
	for i, t := range op.In[:op.Arity] {
		in[i].undefined &= t.Mask()
		switch {
		case op.Flow == ops.Everywhere && in[i].isSurely(quietNaNOf(t)):
		case op.Flow == ops.Moved && i >= op.Data:
			control |= in[i].undefined
		default:
			data |= in[i].undefined
		}
	}
	switch {
	case data|control == 0:
		return 0
	case control != 0 || op.Flow == ops.Everywhere || op.Clamp:
		return allBits
	case op.Flow == ops.Upward:
		return data | -data
	case op.Flow == ops.InPlace:
		return data
	}
	a, b, c := in[0], in[1], in[2]
	most := op.Apply(a.bits|a.undefined, b.bits|b.undefined, c.bits)
	return most ^ op.Apply(a.bits&^a.undefined, b.bits&^b.undefined, c.bits)
}
