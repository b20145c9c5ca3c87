package dagrun

import (
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// structureNodes move bits without computing on them.
var structureNodes = sync.OnceValue(func() map[string]compiler {
	return map[string]compiler{
		// A frozen undef is some value, which the two sides need not agree on.
		"bitcast": concatenation, "freeze": concatenation, "arith_fence": concatenation, "LDS": concatenation,
		"build_pair": concatenation, "words": concatenation, "concat_vectors": concatenation,
		"wqm": pseudo(firstOperand), "softwqm": firstOperand, "wwm": firstOperand,
		"strict.wwm": firstOperand, "strict.wqm": pseudo(firstOperand),
		"set.inactive": firstOperand,

		"S_MOV_B32": concatenation, "V_MOV_B32_e32": concatenation,

		"PC_ADD_REL_OFFSET": concatenation,
		"WAVE_ADDRESS": always(1, func(n *node) func() {
			return n.scalarResult(func(lane int) field {
				x := n.in[0].scalar(lane)
				return field{bits: x.bits / uint64(n.CPU.Lanes)}.poisonedIf(x.undefined != 0)
			})
		}),

		"AssertZext": assertion, "AssertSext": assertion, "AssertAlign": assertion, "AssertNoFPClass": assertion,

		"truncate":    resize(func(field) field { return poison }),
		"any_extend":  resize(func(field) field { return poison }),
		"zero_extend": resize(func(field) field { return field{} }),
		"sign_extend": resize(func(sign field) field { return field{-sign.bits, -sign.undefined} }),

		"word":               always(2, (*node).word),
		"BUILD_VECTOR":       always(1, (*node).buildVector),
		"scalar_to_vector":   always(1, (*node).buildVector),
		"extract_vector_elt": always(2, (*node).extract),
		"extract_subvector":  always(2, (*node).extract),
		"insert_vector_elt":  always(3, (*node).insert),
		"insert_subvector":   always(3, (*node).insert),
		"vector_shuffle":     always(2, (*node).shuffle),
		"select":             always(3, (*node).choose),
		"vselect":            always(3, (*node).choose),
	}
})

var firstOperand = always(1, func(n *node) func() { return func() { n.assign(n.out, n.in[0], n.focus) } })

var concatenation = always(1, func(n *node) func() {
	n.out.forget() // where the operands do not reach
	return func() {
		at := 0
		for _, part := range n.in {
			n.moveAll(n.out, at, part, 0, part.width())
			at += part.width()
		}
	}
})

// sharedResult returns the node's result if that is only whole words of its operands, and else nil.
// Nothing changes those while the result is wanted, so it can share their storage and needs no work.
func (n *node) sharedResult() *Value {
	t := n.Types[0]
	if r, isVirtual := n.copiedRegister(n.Node); isVirtual && n.Op == dag.CopyFromReg && n.registers[r].Type == t {
		return n.registers[r].Value
	}
	first := 0
	parts := n.in[:min(len(n.in), 1)]
	switch n.Op {
	case dag.Bitcast:
	case dag.Truncate:
		if t.IsVector() || n.Flags&(dag.NoSignedWrap|dag.NoUnsignedWrap) != 0 {
			return nil
		}
	case dag.BuildVector:
		if parts = n.in; t.Elem().Bits()%32 != 0 || n.in[0].Type != t.Elem() {
			return nil
		}
	case dag.ExtractElement:
		index, vector := n.operand(1), n.in[0].Type
		if index.Op != dag.Constant || uint64(index.Bits()) >= uint64(vector.Lanes()) || vector.Elem() != t {
			return nil
		}
		if first = int(index.Bits()) * t.Bits(); first%32 != 0 {
			return nil
		}
	default:
		return nil
	}
	return n.wordsOf(parts, first/32, t)
}

// wordsOf returns a value of a type that starts at a word of some others, which lie end to end, and shares
// their storage. It is nil if they are too short.
func (p *Program) wordsOf(parts []*Value, first int, t dag.Type) *Value {
	words, end := 0, first+wordsIn(t)
	for _, part := range parts {
		words += len(part.Bits)
	}
	if end > words {
		return nil
	}
	bits, undefined := p.kept.rowLists.Take(words)[:0], p.kept.rowLists.Take(words)[:0]
	for _, part := range parts {
		bits, undefined = append(bits, part.Bits...), append(undefined, part.Undefined...)
	}
	v := p.kept.values.New()
	v.Type, v.Bits, v.Undefined = t, bits[first:end], undefined[first:end]
	return v
}

// perElement runs body for each element of the result, in each lane.
func (n *node) perElement(body func(lane, element int)) func() {
	elements := n.out.Type.Lanes()
	return n.perLane(func(lane int) {
		for element := range elements {
			body(lane, element)
		}
	})
}

var assertion = always(1, func(n *node) func() {
	shape, width := n.shape(n.Node), n.out.elemWidth()
	return n.perElement(func(lane, i int) {
		x := n.in[0].get(lane, i*width, width)
		n.out.set(lane, i*width, width, x.poisonedIf(shape(x.bits) != x.bits))
	})
})

// resize changes each element's width. padding gives the new bits from the old top bit.
func resize(padding func(sign field) field) compiler {
	return always(1, func(n *node) func() {
		from, to := n.in[0].elemWidth(), n.out.elemWidth()
		return n.perElement(func(lane, i int) {
			sign := n.in[0].get(lane, i*from+from-1, 1)
			if to > from {
				n.out.fill(lane, i*to, to, padding(sign))
			}
			n.out.move(lane, i*to, n.in[0], lane, i*from, min(from, to))
			hasFlags := n.Flags&(dag.NonNeg|dag.NoUnsignedWrap|dag.NoSignedWrap) != 0
			if hasFlags && n.breaksResizeFlags(n.in[0].get(lane, i*from, from), from, to) {
				n.out.fill(lane, i*to, to, poison)
			}
		})
	})
}

func (n *node) breaksResizeFlags(x field, from, to int) bool {
	signed := intbits.SignExtend(x.bits, min(from, 64))
	return n.Flags&dag.NonNeg != 0 && signed < 0 ||
		n.Flags&dag.NoUnsignedWrap != 0 && x.bits>>to != 0 ||
		n.Flags&dag.NoSignedWrap != 0 && intbits.SignExtend(x.bits, min(to, 64)) != signed
}

func (n *node) buildVector() func() {
	width := n.out.elemWidth()
	n.out.forget() // where the operands do not reach
	return func() {
		for i, element := range n.in[:min(len(n.in), n.out.Type.Lanes())] {
			n.moveAll(n.out, i*width, element, 0, width)
		}
	}
}

// position returns where in the vector operand a part of the given type lies, and its width.
func (n *node) position(lane int, index *Value, part dag.Type) (at, width int, valid bool) {
	x, vector := index.scalar(lane), n.in[0]
	valid = x.undefined == 0 && x.bits < 64 && int(x.bits)+part.Lanes() <= vector.Type.Lanes()
	return int(x.bits) * vector.elemWidth(), part.Lanes() * vector.elemWidth(), valid
}

func (n *node) extract() func() {
	return n.perLane(func(lane int) {
		n.out.fill(lane, 0, n.out.width(), poison)
		if at, width, valid := n.position(lane, n.in[1], n.out.Type); valid {
			n.out.move(lane, 0, n.in[0], lane, at, width)
		}
	})
}

func (n *node) word() func() {
	return n.scalarResult(func(lane int) field {
		index := n.in[1].scalar(lane).bits
		return n.in[0].get(lane, 32*int(index&63), 32).poisonedIf(index >= uint64(n.in[0].width()/32))
	})
}

func (n *node) insert() func() {
	return n.perLane(func(lane int) {
		if at, width, valid := n.position(lane, n.in[2], n.in[1].Type); valid {
			n.out.move(lane, 0, n.in[0], lane, 0, n.out.width())
			n.out.move(lane, at, n.in[1], lane, 0, width)
		} else {
			n.out.fill(lane, 0, n.out.width(), poison)
		}
	})
}

func (n *node) shuffle() func() {
	width, count := n.out.elemWidth(), n.out.Type.Lanes()
	mask := n.f.Masks[n.Detail():][:count]
	return n.perElement(func(lane, i int) {
		if from := int(mask[i]); from < 0 || from >= 2*count {
			n.out.fill(lane, i*width, width, poison)
		} else {
			n.out.move(lane, i*width, n.in[from/count], lane, from%count*width, width)
		}
	})
}

func (n *node) chooseWhole() {
	lanes, condition, isOpen := n.LaneList(n.focus), n.in[0].Bits[0], n.in[0].Undefined[0]
	for word := range min(len(n.out.Bits), len(n.in[1].Bits), len(n.in[2].Bits)) {
		bits := [2]*wave.Row{n.in[2].Bits[word], n.in[1].Bits[word]}
		undefined := [2]*wave.Row{n.in[2].Undefined[word], n.in[1].Undefined[word]}
		toBits, toUndefined := n.out.Bits[word], n.out.Undefined[word]
		for _, lane := range lanes {
			lane %= wave.MaxLanes
			which := condition[lane] & 1
			toBits[lane], toUndefined[lane] = bits[which][lane], undefined[which][lane]|-(isOpen[lane]&1)
		}
	}
}

func (n *node) choose() func() {
	width, conditions := n.out.elemWidth(), n.in[0]
	if !conditions.Type.IsVector() {
		return n.chooseWhole
	}
	stride := conditions.elemWidth()
	return n.perElement(func(lane, i int) {
		condition := conditions.get(lane, i*stride, 1)
		if n.out.move(lane, i*width, n.in[2-condition.bits], lane, i*width, width); condition.undefined != 0 {
			n.out.fill(lane, i*width, width, poison)
		}
	})
}
