package kernel

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
)

// This file has the operations across the lanes of a wave. Each concerns the lanes that are active:
// those that reach it together.

// crossLane makes a node whose result may depend on which lanes are active.
func (b *Builder) crossLane(name string, t dag.Type, operands ...dag.Value) dag.Value {
	return b.share(typed(b.g.Ops.Lookup(name), t, 0), 0, anchored|fleeting, operands...)
}

// LaneID returns the work-item's lane in its wave, as an i32.
func (b *Builder) LaneID() Value {
	if !b.usable() {
		return Value{}
	}
	count := func(name string, below dag.Value) dag.Value {
		return b.share(typed(b.g.Ops.Lookup(name), dag.I32, 0), 0, perLane, b.constant(dag.I32, -1), below)
	}
	lane := count("llvm.amdgcn.mbcnt.lo", b.constant(dag.I32, 0))
	if b.WaveSize() > wordBits {
		lane = count("llvm.amdgcn.mbcnt.hi", lane)
	}
	b.limit(lane, uint64(b.WaveSize()-1))
	return b.value(lane)
}

// Ballot returns an integer with a bit for each lane of the wave, which is set if the lane is active and
// the condition holds there.
func (b *Builder) Ballot(condition Value) Value {
	if !b.isCondition(condition) {
		return Value{}
	}
	isSet := b.leaf(dag.SetNE, dag.Chain, 0)
	return b.value(b.crossLane("AMDGPUISD::SETCC", dag.Int(b.WaveSize()), condition.v, b.constant(dag.I1, 0), isSet))
}

func (b *Builder) activeLanes() Value { return b.Ballot(b.Int(dag.I1, 1)) }

// movesWords checks a value that is to go between lanes, which is the first operand.
func (b *Builder) movesWords(operands ...Value) bool {
	t := operands[0].Type()
	return b.usable(operands...) &&
		b.require(t == dag.I1 || t.Elem() != dag.I1, "a vector of i1 must first be extended", operands...)
}

// eachWord applies an intrinsic to each word of x, which goes between the other operands.
func (b *Builder) eachWord(name string, before []dag.Value, x Value, after ...dag.Value) Value {
	words := b.toWords(nil, x.v)
	for i, word := range words {
		words[i] = b.crossLane(name, dag.I32, slices.Concat(before, []dag.Value{word}, after)...)
	}
	return b.pointer(b.fromWords(x.Type(), words), x.space)
}

// FirstLane returns the x of the first active lane. The result is uniform, so it can live in scalar registers.
func (b *Builder) FirstLane(x Value) Value {
	if !b.movesWords(x) {
		return Value{}
	}
	return b.eachWord("llvm.amdgcn.readfirstlane", nil, x)
}

func (b *Builder) readLane(x, lane Value) Value {
	return b.eachWord("llvm.amdgcn.readlane", nil, x, lane.v)
}

func (b *Builder) firstOf(lanes Value) Value {
	return b.Convert(dag.Truncate, dag.I32, b.Op(dag.CtTZZeroUndef, lanes))
}

// Shuffle returns to each lane the x of the lane that it names, modulo the wave size. That lane must be active.
func (b *Builder) Shuffle(x, lane Value) Value {
	isLane := lane.isInteger() && lane.Type() == dag.I32
	if !b.movesWords(x, lane) || !b.require(isLane, "the lane must be an i32", x, lane) {
		return Value{}
	}
	lane = b.And(lane, b.I32(int64(b.WaveSize()-1)))
	if _, isConstant := b.intOf(lane.v); isConstant {
		return b.readLane(x, lane)
	}
	// In wave64, the crossbar of gfx10 and gfx11 stays within each half of the wave.
	if b.assume("gfx8-insts") && (b.WaveSize() == wordBits || !b.assume("gfx10-insts") || b.assume("gfx12-insts")) {
		return b.eachWord("llvm.amdgcn.ds.bpermute", []dag.Value{b.Op(dag.Shl, lane, b.I32(2)).v}, x)
	}
	return b.Loop([]Value{x, b.activeLanes()}, func(carried []Value) ([]Value, Value) {
		source := b.readLane(lane, b.firstOf(carried[1]))
		isServed := b.Compare(dag.SetEQ, lane, source)
		rest := b.And(carried[1], b.Not(b.Ballot(isServed)))
		return []Value{b.Select(isServed, b.readLane(x, source), carried[0]), rest}, b.isNonZero(rest)
	})[0]
}

func (b *Builder) isNonZero(x Value) Value { return b.Compare(dag.SetNE, x, b.Int(x.Type(), 0)) }

var reductions = []dag.Op{
	dag.Add, dag.Mul, dag.And, dag.Or, dag.Xor, dag.SMin, dag.SMax, dag.UMin, dag.UMax,
	dag.FAdd, dag.FMul, dag.FMinNum, dag.FMaxNum, dag.FMinimum, dag.FMaximum, dag.FMinimumNum, dag.FMaximumNum,
}

// Reduce combines the x of all active lanes, and returns the result to each. op is a sum, a product, a
// minimum, a maximum, or and, or or xor. A full wave combines them as a tree, and any other in the
// order of its lanes, so sums of floats may round differently.
func (b *Builder) Reduce(op dag.Op, x Value) Value {
	if !b.numbers(x) || !b.movesWords(x) {
		return Value{}
	}
	if !slices.Contains(reductions, op) {
		return b.fail([]Value{x}, "%s is not an operation in which order does not matter", b.opName(op))
	}
	if !b.meets(op, x.Type(), []Value{x, x}) {
		return Value{}
	}
	if b.hasFullWave() {
		return b.reduceAsTree(op, x)
	}
	lanes := b.activeLanes()
	return b.IfElse(b.Compare(dag.SetEQ, lanes, b.Int(lanes.Type(), -1)),
		func() []Value { return []Value{b.reduceAsTree(op, x)} },
		func() []Value { return []Value{b.reduceInOrder(op, x, lanes)} })[0]
}

// hasFullWave reports whether every lane is known to be active in the current block.
func (b *Builder) hasFullWave() bool {
	size := b.g.Kernel.GroupSize
	isWholeWaves := size[0] != 0 && int(size[0]*size[1]*size[2])%b.WaveSize() == 0
	return isWholeWaves && b.control == 0 && b.labels == 0 && !b.hasReturn
}

func (b *Builder) reduceAsTree(op dag.Op, x Value) Value {
	const keepLane, xorShift = 0x1f, 10 // of a swizzle, which stays within 32 lanes
	for distance := int64(1); distance < wordBits; distance *= 2 {
		x = b.Op(op, x, b.eachWord("llvm.amdgcn.ds.swizzle", nil, x, b.immediate(dag.I32, distance<<xorShift|keepLane)))
	}
	if b.WaveSize() == wordBits {
		return b.FirstLane(x)
	}
	return b.Op(op, b.FirstLane(x), b.readLane(x, b.I32(wordBits)))
}

func (b *Builder) reduceInOrder(op dag.Op, x, lanes Value) Value {
	withoutFirst := func(lanes Value) Value { return b.And(lanes, b.Sub(lanes, b.Int(lanes.Type(), 1))) }
	return b.While([]Value{b.FirstLane(x), withoutFirst(lanes)},
		func(carried []Value) Value { return b.isNonZero(carried[1]) },
		func(carried []Value) []Value {
			return []Value{b.Op(op, carried[0], b.readLane(x, b.firstOf(carried[1]))), withoutFirst(carried[1])}
		})[0]
}
