package kernel_test

import (
	"encoding/binary"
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

// This file tests i128 arithmetic on operands in which some words are known, against math/big.

const (
	wideBits, wideBytes = 128, 16
	wideEntries         = 4 * wave
)

// carryingTable has mostly words that make a carry or pass it on.
func (g generator) carryingTable() (data []byte) {
	for len(data) < wideEntries*wideBytes {
		word := pick(g, []uint32{0, 0, 1, 1<<31 - 1, 1 << 31, 1<<32 - 1, 1<<32 - 1, 1<<32 - 1, g.Uint32(), g.Uint32()})
		for range pick(g, []int{1, 1, 1, 4}) {
			data = binary.LittleEndian.AppendUint32(data, word)
		}
	}
	return data
}

// entry reads the table, and now and then at a uniform place.
func (e *expressions) entry(t dag.Type) expression {
	first, stride := e.IntN(wideEntries-wave), min(e.IntN(3), 1)
	index := e.Add(e.Mul(e.item, e.I32(int64(stride))), e.I32(int64(first)))
	return expression{e.Load(t, e.Index(e.table, dag.I128, index)), func(item, _ int) number {
		return numberAt(e.data[(first+item*stride)*wideBytes:], t.Bits())
	}}
}

func (e *expressions) wideAmount() expression {
	return e.constant(dag.I128, pick(e.generator, []int64{0, 1, 31, 32, 64, 64, 96, 127, e.Int64N(wideBits)}))
}

func (e *expressions) wideOperand() expression {
	switch e.IntN(6) {
	case 0:
		return e.anyConstant(dag.I128)
	case 1:
		return e.entry(dag.I128)
	case 2:
		return e.apply(pick(e.generator, []dag.Op{dag.Shl, dag.Srl, dag.Sra}), e.wideOperand(), e.wideAmount())
	}
	narrow := e.entry(pick(e.generator, []dag.Type{dag.I8, dag.I32, dag.I64, dag.I64}))
	return e.resized(narrow, dag.I128, e.IntN(2) == 0)
}

// wideOf builds a value, and works it out from exact ones.
func wideOf(v kernel.Value, isSigned bool, x, y expression, exact func(x, y *big.Int) *big.Int) expression {
	return expression{v, func(item, _ int) number {
		return wrap(exact(x.lane(item, 0).as(isSigned), y.lane(item, 0).as(isSigned)), wideBits)
	}}
}

func (e *expressions) wide(depth int) expression {
	if depth == 0 {
		return e.wideOperand()
	}
	x, y := e.wide(e.IntN(depth)), e.wide(e.IntN(depth))
	switch e.IntN(8) {
	case 0, 1:
		sum := e.apply(dag.Mul, x, y)
		for range e.IntN(4) {
			terms := []expression{sum, e.wideOperand()}
			first := e.IntN(2)
			sum = e.apply(dag.Add, terms[first], terms[1-first])
		}
		return sum
	case 2:
		op := pick(e.generator, []dag.Op{dag.MulHU, dag.MulHS})
		return wideOf(e.Op(op, x.Value, y.Value), op == dag.MulHS, x, y, func(x, y *big.Int) *big.Int {
			return new(big.Int).Rsh(new(big.Int).Mul(x, y), wideBits)
		})
	case 3:
		op, amount := pick(e.generator, []dag.Op{dag.FShl, dag.FShr}), e.wideAmount()
		dropped := uint(amount.lane(0, 0).Uint64())
		if op == dag.FShl {
			dropped = wideBits - dropped
		}
		return wideOf(e.Op(op, x.Value, y.Value, amount.Value), false, x, y, func(x, y *big.Int) *big.Int {
			both := new(big.Int).Lsh(x, wideBits)
			return both.Rsh(both.Or(both, y), dropped)
		})
	case 4, 5:
		order := pick(e.generator, orders)
		holds := e.Convert(dag.ZeroExtend, dag.I128, e.Compare(order.op, x.Value, y.Value))
		return wideOf(holds, order.isSigned, x, y, func(x, y *big.Int) *big.Int {
			return truth(slices.Contains(order.outcomes, x.Cmp(y))).Int
		})
	}
	ops := []dag.Op{dag.Add, dag.Add, dag.Sub, dag.Sub, dag.And, dag.Or, dag.Xor, dag.UMin, dag.SMax}
	return e.apply(pick(e.generator, ops), x, y)
}

func checkWideExpressions(t *testing.T, s *gcn.Selector, seed uint64) {
	const count = 8
	g := generator{rand.New(rand.NewPCG(seed, 4))}
	e := expressions{perItem: newPerItem(s), generator: g, data: g.carryingTable()}
	e.table = e.Pointer("table", kernel.ReadOnly)
	var roots []expression
	for i := range int64(count) {
		roots = append(roots, e.wide(1+e.IntN(3)))
		e.Store(e.Index(e.out, dag.I128, e.Add(e.item, e.I32(i*wave))), roots[i].Value)
	}
	f := kerneltest.Finish(t, e.Builder)
	results := kerneltest.Run[byte](t, s, f, kerneltest.Items(wave), count*wave*wideBytes, verify.Buffer(e.data))
	for at := range count * wave {
		got, want := numberAt(results[at*wideBytes:], wideBits).Int, roots[at/wave].lane(at%wave, 0).Int
		if got.Cmp(want) != 0 {
			t.Fatalf("result %d is %#x, want %#x, in\n%s", at, got, want, kerneltest.Text(f))
		}
	}
}

func TestWideExpressionsAgreeWithBigIntegers(t *testing.T) { checkEachSeed(t, checkWideExpressions) }
