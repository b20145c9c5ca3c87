package kernel

import "github.com/gcn-isel/gcn-isel/dag"

// UnsignedOverflow returns the wrapped result of dag.Add, dag.Sub or dag.Mul, and the i1 that says
// whether it differs from the exact result on unsigned numbers.
func (b *Builder) UnsignedOverflow(op dag.Op, x, y Value) (result, overflows Value) {
	if result = b.wrapped(op, x, y); b.err != nil {
		return Value{}, Value{}
	}
	switch op {
	case dag.Add:
		return result, b.Compare(dag.SetULT, result, x)
	case dag.Sub:
		return result, b.Compare(dag.SetULT, x, y)
	}
	return result, b.isNonZero(b.Op(dag.MulHU, x, y))
}

// SignedOverflow is [Builder.UnsignedOverflow] for signed numbers.
func (b *Builder) SignedOverflow(op dag.Op, x, y Value) (result, overflows Value) {
	if result = b.wrapped(op, x, y); b.err != nil {
		return Value{}, Value{}
	}
	t := x.Type()
	if op == dag.Mul { // the high half must only repeat the sign
		return result, b.Compare(dag.SetNE, b.Op(dag.MulHS, x, y),
			b.Op(dag.Sra, result, b.Int(t, int64(t.Elem().Bits()-1))))
	}
	lowers := dag.SetLT
	if op == dag.Sub {
		lowers = dag.SetGT
	}
	return result, b.Op(dag.Xor, b.Compare(dag.SetLT, result, x), b.Compare(lowers, y, b.Int(t, 0)))
}

func (b *Builder) wrapped(op dag.Op, x, y Value) Value {
	mayOverflow := op == dag.Add || op == dag.Sub || op == dag.Mul
	if !b.usable(x, y) || !b.require(mayOverflow, "the operation must be Add, Sub or Mul", x, y) {
		return Value{}
	}
	return b.Op(op, x, y)
}
