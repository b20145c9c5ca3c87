package dagrun

import (
	"fmt"
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
)

// arithmeticNodes are the pure nodes that need more than a name to find their operation.
var arithmeticNodes = sync.OnceValue(func() map[string]compiler {
	return withWholeNodes(map[string]compiler{
		"setcc": {3, (*node).compare}, "fsetcc": {3, (*node).compare}, "fsetccs": {3, (*node).compare},
		"fadd": {2, contractible("ADD_%")}, "fsub": {2, contractible("SUB_%")},
		"and": bitwise("AND"), "or": bitwise("OR"), "xor": bitwise("XOR"),
		"fneg": {1, (*node).changeSign}, "fabs": {1, (*node).changeSign},
		"umul_lohi": {2, wideMultiply("U#")}, "smul_lohi": {2, wideMultiply("I#")},
		"sign_extend_inreg": {2, func(n *node) (func(), error) {
			return n.elementwise(fmt.Sprint("SEXT_I#_I", n.operand(1).Width()/n.valueTypeLanes()))
		}},
		"s.wqm": scalarOnly("WQM_B#"), "s.quadmask": scalarOnly("QUADMASK_B#"),
		"s.bitreplicate": scalarOnly("BITREPLICATE_B64_B32"),
		"bitop3":         {4, (*node).truthTable},
		"sudot4":         {6, mixedSignDot("DOT4", 8)}, "sudot8": {6, mixedSignDot("DOT8", 4)},

		"cvt.f32.fp8": fromSmallFloat("CVT_F32_FP8"), "cvt.pk.f32.fp8": fromSmallFloat("CVT_PK_F32_FP8"),
		"cvt.f32.bf8": fromSmallFloat("CVT_F32_BF8"), "cvt.pk.f32.bf8": fromSmallFloat("CVT_PK_F32_BF8"),
		"cvt.pk.fp8.f32": toSmallFloat("CVT_PK_FP8_F32"), "cvt.sr.fp8.f32": toSmallFloat("CVT_SR_FP8_F32"),
		"cvt.pk.bf8.f32": toSmallFloat("CVT_PK_BF8_F32"), "cvt.sr.bf8.f32": toSmallFloat("CVT_SR_BF8_F32"),
	})
})

func withWholeNodes(table map[string]compiler) map[string]compiler {
	for name, operation := range wholeNodes() {
		table[name] = compiler{1, func(n *node) (func(), error) { return n.whole(operation) }}
	}
	return table
}

func (n *node) whole(name string) (func(), error) {
	op, err := n.lookup(name)
	if err != nil {
		return nil, err
	}
	clamps := len(n.in) > op.Arity && n.in[op.Arity].constant() != 0
	return n.apply(op.ClampedIf(clamps), true), nil
}

// bitwise compiles an operation on bits. A narrow scalar is taken as its whole word, which is quicker.
func bitwise(stem string) compiler {
	onElements, onWords := stem+"_B#", stem+"_B32"
	return compiler{2, func(n *node) (func(), error) {
		t := n.out.Type
		if t.IsVector() || t.Bits() >= 32 || n.in[0].Type != t || n.in[1].Type != t || n.Flags&dag.Disjoint != 0 {
			return n.elementwise(onElements)
		}
		n.in[0], n.in[1], n.out = n.in[0].words(0, 1), n.in[1].words(0, 1), n.out.words(0, 1)
		return n.elementwise(onWords)
	}}
}

func (n *node) truthTable() (func(), error) {
	return n.apply(ops.TruthTable(n.out.elemWidth(), uint8(n.in[3].constant()), &n.Env), false), nil
}

// valueTypeLanes returns the lane count of the type that the second operand names.
func (n *node) valueTypeLanes() int { return dag.Type(n.operand(1).Bits()).Lanes() }

// comparison returns the operation for a condition code, and whether a NaN leaves its result open.
func (n *node) comparison() (op *ops.Op, ignoresNaN bool, err error) {
	code := n.conditionCode()
	if !code.IsCondCode() {
		return nil, false, errNoModel
	}
	number, ignoresNaN := int(code-dag.SetFalse)&15, code >= dag.SetFalse2
	template := "CMP_" + ops.FloatConditions[number] + "_@"
	if !n.in[0].Type.IsFloat() {
		// The codes that ignore a NaN are the signed ones.
		template = "CMP_" + ops.IntegerConditions[number&7] + [...]string{"_U&", "_I&"}[ops.Bit(ignoresNaN)]
	}
	op, err = n.lookup(template)
	return op, ignoresNaN, err
}

// conditionCode returns how a node compares. An intrinsic says so with the number of LLVM's IR.
func (n *node) conditionCode() dag.Op {
	const firstOfIntegers = 32
	integers := [...]dag.Op{
		dag.SetEQ, dag.SetNE, dag.SetUGT, dag.SetUGE, dag.SetULT, dag.SetULE,
		dag.SetGT, dag.SetGE, dag.SetLT, dag.SetLE,
	}
	code := n.operand(2)
	switch number := uint64(code.Bits()); {
	case n.name == "fcmp" && number <= uint64(dag.SetTrue-dag.SetFalse):
		return dag.SetFalse + dag.Op(number)
	case n.name == "icmp" && number-firstOfIntegers < uint64(len(integers)):
		return integers[number-firstOfIntegers]
	}
	return code.Op
}

func (n *node) compare() (func(), error) {
	op, ignoresNaN, err := n.comparison()
	if err != nil {
		return nil, err
	}
	if ignoresNaN && n.in[0].Type.IsFloat() {
		relaxed := *n.Node
		relaxed.Flags |= dag.NoNaNs
		n.Node = &relaxed
	}
	return n.apply(op, false), nil
}

// contractible compiles an add or a subtract, which Fuse joins to a multiply if both allow it.
func contractible(template string) func(n *node) (func(), error) {
	return func(n *node) (func(), error) {
		separate, err := n.elementwise(template)
		for i := 0; i < 2 && err == nil; i++ {
			if product := n.operand(i); product.Op == dag.FMul && product.Flags&n.Flags&dag.AllowContract != 0 {
				fused, err := n.fusedWith(i)
				return func() {
					if separate(); n.Fuse {
						fused()
					}
				}, err
			}
		}
		return separate, err
	}
}

func (n *node) fusedWith(product int) (func(), error) {
	fused, factors := *n, n.f.Operands(n.operand(product))
	fused.in = []*Value{n.value(factors[0]), n.value(factors[1]), n.in[1-product]}
	if n.name == "fadd" {
		return fused.elementwise("FMA_%")
	}
	negated := 2 - 2*product // the addend of a*b-c, or a factor of c-a*b
	negation := *n
	negation.in, negation.out = []*Value{fused.in[negated]}, n.newValue(n.out.Type)
	fused.in[negated] = negation.out
	return sequence(
		func() (func(), error) { return negation.elementwise("NEG_%") },
		func() (func(), error) { return fused.elementwise("FMA_%") })
}

// sequence compiles two steps into one.
func sequence(first, second func() (func(), error)) (func(), error) {
	a, err := first()
	if err != nil {
		return nil, err
	}
	b, err := second()
	return func() {
		a()
		b()
	}, err
}

func wideMultiply(suffix string) func(n *node) (func(), error) {
	return func(n *node) (func(), error) {
		high := *n
		high.out = n.result(1)
		return sequence(
			func() (func(), error) { return n.elementwise("MUL_" + suffix) },
			func() (func(), error) { return high.elementwise("MUL_HI_" + suffix) })
	}
}

// mixedSignDot compiles a dot product in which a flag before each operand says that it is signed.
func mixedSignDot(stem string, width int) func(n *node) (func(), error) {
	return func(n *node) (func(), error) {
		left, right := "UI"[n.in[0].constant()&1], "UI"[n.in[2].constant()&1]
		name := fmt.Sprintf("%s_I32_%c%d_%c%d", stem, left, width, right, width)
		n.in = []*Value{n.in[1], n.in[3], n.in[4], n.in[5]}
		return n.whole(name)
	}
}

// fromSmallFloat compiles a conversion of the byte or half that the second operand picks.
func fromSmallFloat(name string) compiler {
	return always(2, func(n *node) func() {
		op := ops.Lookup(name, &n.Env)
		width := op.In[0].Bits
		at := int(n.in[1].constant()) * width & 31
		return n.scalarResult(func(lane int) field { return evaluate(op, fields{n.in[0].get(lane, at, width)}) })
	})
}

// toSmallFloat compiles a conversion into the byte or half of the third operand that the fourth picks.
func toSmallFloat(name string) compiler {
	return always(4, func(n *node) func() {
		op := ops.Lookup(name, &n.Env)
		at := int(n.in[3].constant()) * op.Out.Bits & 31
		return n.perLane(func(lane int) {
			n.out.setScalar(lane, n.in[2].scalar(lane))
			n.out.set(lane, at, op.Out.Bits, evaluate(op, fields{n.in[0].scalar(lane), n.in[1].scalar(lane)}))
		})
	})
}

// scalarOnly compiles an intrinsic whose operand must be the same in every lane.
func scalarOnly(template string) compiler {
	return compiler{1, func(n *node) (func(), error) {
		op, err := n.lookup(template)
		return func() { n.out.broadcast(evaluate(op, fields{n.in[0].uniform(n.focus)})) }, err
	}}
}
