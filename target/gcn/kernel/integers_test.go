package kernel_test

import (
	"cmp"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel/internal/kerneltest"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

// This file tests random expressions on integers of every width, and on vectors of them, against math/big.

// number is an integer of some width, as an unsigned one.
type number struct {
	*big.Int
	bits int
}

func wrap(n *big.Int, bits int) number {
	return number{new(big.Int).Mod(n, new(big.Int).Lsh(big.NewInt(1), uint(bits))), bits}
}

func truth(holds bool) number { return number{big.NewInt(int64(bit(holds))), 1} }

func (n number) as(isSigned bool) *big.Int {
	if isSigned && n.Bit(n.bits-1) == 1 {
		return new(big.Int).Sub(n.Int, new(big.Int).Lsh(big.NewInt(1), uint(n.bits)))
	}
	return n.Int
}

func lesser(_, x, y *big.Int) *big.Int  { return slices.MinFunc([]*big.Int{x, y}, (*big.Int).Cmp) }
func greater(_, x, y *big.Int) *big.Int { return slices.MaxFunc([]*big.Int{x, y}, (*big.Int).Cmp) }
func left(z, x, y *big.Int) *big.Int    { return z.Lsh(x, uint(y.Uint64())) }
func right(z, x, y *big.Int) *big.Int   { return z.Rsh(x, uint(y.Uint64())) }

type integerOperation struct {
	op       dag.Op
	isSigned bool
	exact    func(z, x, y *big.Int) *big.Int
}

var integerOperations = []integerOperation{
	{dag.Add, false, (*big.Int).Add}, {dag.Add, true, (*big.Int).Add}, // the first six may be asked for their overflow
	{dag.Sub, false, (*big.Int).Sub}, {dag.Sub, true, (*big.Int).Sub},
	{dag.Mul, false, (*big.Int).Mul}, {dag.Mul, true, (*big.Int).Mul},
	{dag.And, false, (*big.Int).And}, {dag.Or, false, (*big.Int).Or}, {dag.Xor, false, (*big.Int).Xor},
	{dag.UMin, false, lesser}, {dag.SMin, true, lesser}, {dag.UMax, false, greater}, {dag.SMax, true, greater},
	{dag.Shl, false, left}, {dag.Srl, false, right}, {dag.Sra, true, right},
	{dag.UDiv, false, (*big.Int).Quo}, {dag.SDiv, true, (*big.Int).Quo},
	{dag.URem, false, (*big.Int).Rem}, {dag.SRem, true, (*big.Int).Rem},
}

var orders = []struct {
	op       dag.Op
	isSigned bool
	outcomes []int
}{
	{dag.SetEQ, false, []int{0}}, {dag.SetNE, false, []int{-1, 1}},
	{dag.SetULT, false, []int{-1}}, {dag.SetULE, false, []int{-1, 0}},
	{dag.SetUGT, false, []int{1}}, {dag.SetUGE, false, []int{0, 1}},
	{dag.SetLT, true, []int{-1}}, {dag.SetLE, true, []int{-1, 0}},
	{dag.SetGT, true, []int{1}}, {dag.SetGE, true, []int{0, 1}},
}

var integerTypes = []dag.Type{dag.I1, dag.I8, dag.I16, dag.I32, dag.I32, dag.I64, dag.I64, dag.I128}

const (
	tableEntries = 64
	widestBytes  = 64
)

var entryType = dag.Vector(dag.I8, widestBytes)

// expression is a value that is being built, and the way to work out one of its lanes in a work-item.
type expression struct {
	kernel.Value
	lane func(item, lane int) number
}

// expressions builds random ones, from a table of random bytes.
type expressions struct {
	perItem
	generator
	table kernel.Value
	data  []byte
	made  []expression // those that the current block can use again
}

func shaped(elem dag.Type, lanes int) dag.Type {
	if lanes == 1 {
		return elem
	}
	return dag.Vector(elem, lanes)
}

func numberAt(data []byte, bits int) number {
	bytes := slices.Clone(data[:bits/8])
	slices.Reverse(bytes)
	return number{new(big.Int).SetBytes(bytes), bits}
}

func (e *expressions) constant(t dag.Type, n int64) expression {
	bits := t.Elem().Bits()
	spare := max(64-bits, 0)
	return expression{e.Builder.Int(t, n<<spare>>spare), func(int, int) number { return wrap(big.NewInt(n), bits) }}
}

func (e *expressions) anyConstant(t dag.Type) expression {
	return e.constant(t, pick(e.generator, constants)<<pick(e.generator, []int{0, 0, 0, 5, 32}))
}

// someType returns an integer type with the lanes of t, of which there is such a vector.
func (e *expressions) someType(t dag.Type) dag.Type {
	return cmp.Or(shaped(pick(e.generator, integerTypes), t.Lanes()), t)
}

func (e *expressions) of(t dag.Type, depth int) expression {
	if again := e.IntN(len(e.made)); e.made[again].Type() == t {
		return e.made[again]
	}
	makers := []func(dag.Type, int) expression{
		e.arithmetic, e.arithmetic, e.arithmetic, e.converted, e.converted, e.chosen, e.reshaped, e.loaded,
	}
	switch {
	case depth <= 0 && e.IntN(3) == 0:
		return e.anyConstant(t)
	case t.Elem() == dag.I1 && depth <= 0:
		makers = append(makers[:0], e.compared)
	case t.Elem() == dag.I1:
		makers = append(makers[:len(makers)-1], e.compared, e.compared, e.overflow, e.overflow)
	case depth <= 0:
		makers = append(makers[:0], e.loaded)
	}
	made := pick(e.generator, makers)(t, depth-1)
	e.made = append(e.made, made.remembered())
	return e.made[len(e.made)-1]
}

func (x expression) remembered() expression {
	known := map[[2]int]number{}
	return expression{x.Value, func(item, lane int) number {
		if _, ok := known[[2]int{item, lane}]; !ok {
			known[[2]int{item, lane}] = x.lane(item, lane)
		}
		return known[[2]int{item, lane}]
	}}
}

func (e *expressions) apply(op dag.Op, x, y expression) expression {
	which := slices.IndexFunc(integerOperations, func(o integerOperation) bool { return o.op == op })
	o := integerOperations[which]
	return expression{e.Op(op, x.Value, y.Value), func(item, lane int) number {
		x, y := x.lane(item, lane), y.lane(item, lane)
		return wrap(o.exact(new(big.Int), x.as(o.isSigned), y.as(o.isSigned)), x.bits)
	}}
}

func (e *expressions) arithmetic(t dag.Type, depth int) expression {
	op, bits := pick(e.generator, integerOperations).op, int64(t.Elem().Bits())
	x, y := e.of(t, depth), e.of(t, depth)
	if e.IntN(3) == 0 {
		y = e.anyConstant(t)
	}
	switch {
	case bits == 1 && op >= dag.SDiv:
		op = dag.Xor
	case op >= dag.Shl:
		y = e.apply(dag.And, y, e.constant(t, bits-1))
	case op >= dag.SDiv: // neither 0 nor -1
		y = e.apply(dag.UMax, e.apply(dag.And, y, e.constant(t, -3)), e.constant(t, 1))
	}
	return e.apply(op, x, y)
}

func (e *expressions) compared(t dag.Type, depth int) expression {
	order, operands := pick(e.generator, orders), e.someType(t)
	if operands.Elem() == dag.I1 && depth < 0 {
		operands = shaped(dag.I8, t.Lanes())
	}
	x, y := e.of(operands, depth), e.of(operands, depth)
	return expression{e.Compare(order.op, x.Value, y.Value), func(item, lane int) number {
		outcome := x.lane(item, lane).as(order.isSigned).Cmp(y.lane(item, lane).as(order.isSigned))
		return truth(slices.Contains(order.outcomes, outcome))
	}}
}

func (e *expressions) overflow(t dag.Type, depth int) expression {
	o, operands, build := pick(e.generator, integerOperations[:6]), e.someType(t), e.UnsignedOverflow
	if o.isSigned {
		build = e.SignedOverflow
	}
	x, y := e.of(operands, depth), e.of(operands, depth)
	_, overflows := build(o.op, x.Value, y.Value)
	return expression{overflows, func(item, lane int) number {
		x, y := x.lane(item, lane), y.lane(item, lane)
		exact := o.exact(new(big.Int), x.as(o.isSigned), y.as(o.isSigned))
		return truth(wrap(exact, x.bits).as(o.isSigned).Cmp(exact) != 0)
	}}
}

func (e *expressions) resized(x expression, t dag.Type, isSigned bool) expression {
	op := map[bool]dag.Op{false: dag.ZeroExtend, true: dag.SignExtend}[isSigned]
	if t.Bits() < x.Type().Bits() {
		op = dag.Truncate
	}
	return expression{e.Convert(op, t, x.Value), func(item, lane int) number {
		return wrap(x.lane(item, lane).as(isSigned), t.Elem().Bits())
	}}
}

func (e *expressions) converted(t dag.Type, depth int) expression {
	return e.resized(e.of(e.someType(t), depth), t, e.IntN(2) == 0)
}

// chosen is a select, an if that gives a value, or one that sets a variable.
func (e *expressions) chosen(t dag.Type, depth int) expression {
	var chosen kernel.Value
	var x, y expression
	arm := func(into *expression) func() values {
		return func() values {
			outside := len(e.made)
			*into, e.made = e.of(t, depth), e.made[:outside]
			return values{into.Value}
		}
	}
	condition := e.of(shaped(dag.I1, pick(e.generator, []int{1, 1, t.Lanes()})), depth)
	switch way := e.IntN(3); {
	case way == 0 || condition.Type().IsVector():
		x, y = e.of(t, depth), e.of(t, depth)
		chosen = e.Select(condition.Value, x.Value, y.Value)
	case way == 1:
		chosen = e.IfElse(condition.Value, arm(&x), arm(&y))[0]
	default:
		v := e.Var(t)
		y = e.of(t, depth)
		e.Set(v, y.Value)
		e.If(condition.Value, func() { e.Set(v, arm(&x)()[0]) })
		chosen = e.Get(v)
	}
	return expression{chosen, func(item, lane int) number {
		if condition.lane(item, lane%condition.Type().Lanes()).Sign() != 0 {
			return x.lane(item, lane)
		}
		return y.lane(item, lane)
	}}
}

// index returns an integer of any width that is below a power of two.
func (e *expressions) index(below int64, depth int) expression {
	t := pick(e.generator, []dag.Type{dag.I8, dag.I16, dag.I32, dag.I64})
	i := e.resized(e.made[0], t, false)
	if depth >= 0 {
		i = e.of(t, depth)
	} else if e.IntN(2) == 0 {
		i = e.anyConstant(t)
	}
	return e.apply(dag.And, i, e.constant(t, below-1))
}

// reshaped takes an element out of a vector, or puts one in.
func (e *expressions) reshaped(t dag.Type, depth int) expression {
	if t == dag.I128 {
		return e.converted(t, depth)
	}
	at := e.index(2, depth)
	if !t.IsVector() {
		vector := e.of(dag.Vector(t, 2+e.IntN(3)), depth)
		return expression{e.Extract(vector.Value, at.Value), func(item, _ int) number {
			return vector.lane(item, int(at.lane(item, 0).Int64()))
		}}
	}
	vector, element := e.of(t, depth), e.of(t.Elem(), depth)
	return expression{e.Insert(vector.Value, at.Value, element.Value), func(item, lane int) number {
		if lane == int(at.lane(item, 0).Int64()) {
			return element.lane(item, 0)
		}
		return vector.lane(item, lane)
	}}
}

// loaded reads the table at an index with a constant part, which the builder may move into the address.
func (e *expressions) loaded(t dag.Type, depth int) expression {
	i := e.index(tableEntries/4, depth)
	i = e.apply(dag.Add, i, e.constant(i.Type(), e.Int64N(tableEntries/4)))
	i = e.apply(dag.Mul, i, e.constant(i.Type(), 1+e.Int64N(2)))
	bits := t.Elem().Bits()
	return expression{e.Load(t, e.Index(e.table, entryType, i.Value)), func(item, lane int) number {
		return numberAt(e.data[int(i.lane(item, 0).Int64())*widestBytes+lane*bits/8:], bits)
	}}
}

// randomTable has many runs of the bytes that make the least and the greatest numbers.
func (g generator) randomTable() (data []byte) {
	for len(data) < tableEntries*widestBytes {
		next := pick(g, []byte{0, 0, 0xff, 0x80, 0x7f, 1, byte(g.Uint32()), byte(g.Uint32()), byte(g.Uint32())})
		data = append(data, slices.Repeat([]byte{next}, pick(g, []int{1, 1, 1, 3, 8}))...)
	}
	return data
}

func checkExpression(t *testing.T, s *gcn.Selector, seed uint64) {
	g := generator{rand.New(rand.NewPCG(seed, 3))}
	e := expressions{perItem: newPerItem(s), generator: g, data: g.randomTable()}
	e.table = e.Pointer("table", pick(g, []kernel.Space{kernel.Global, kernel.ReadOnly}))
	e.made = []expression{{e.item, func(item, _ int) number { return wrap(big.NewInt(int64(item)), 32) }}}
	result := cmp.Or(shaped(pick(g, integerTypes[1:]), pick(g, []int{1, 1, 1, 2, 3, 4})), dag.I128)
	root := e.of(result, 4)
	e.Store(e.Index(e.out, entryType, e.item), root.Value)
	f := kerneltest.Finish(t, e.Builder)
	got := kerneltest.Run[byte](t, s, f, kerneltest.Items(wave), wave*widestBytes, verify.Buffer(e.data))
	for at := range wave * result.Lanes() {
		item, lane, bits := at/result.Lanes(), at%result.Lanes(), result.Elem().Bits()
		got, want := numberAt(got[item*widestBytes+lane*bits/8:], bits).Int, root.lane(item, lane).Int
		if got.Cmp(want) != 0 {
			t.Fatalf("lane %d of work-item %d has %#x, want %#x, in\n%s", lane, item, got, want, kerneltest.Text(f))
		}
	}
}

func TestIntegerExpressionsAgreeWithBigIntegers(t *testing.T) { checkEachSeed(t, checkExpression) }

// checkEachSeed runs a check on every target, with seeds that no two targets share.
func checkEachSeed(t *testing.T, check func(t *testing.T, s *gcn.Selector, seed uint64)) {
	seed := *firstSeed
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		for range cmp.Or(*programs, kerneltest.Count(10, 50)) {
			seed++
			t.Run(fmt.Sprint(seed), func(t *testing.T) { check(t, s, seed) })
		}
	})
}
