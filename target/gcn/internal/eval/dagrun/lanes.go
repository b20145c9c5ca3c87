package dagrun

import (
	"strings"
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// laneNodes are the nodes whose result in one lane depends on other lanes.
var laneNodes = sync.OnceValue(func() map[string]compiler {
	return map[string]compiler{
		"readfirstlane": routed(1, 0, func(n *node) wave.Route { return fromLane(n.focus.First()) }),
		"readlane":      routed(2, 0, func(n *node) wave.Route { return fromLane(n.laneNumber(1)) }),
		"writelane":     always(3, (*node).writeLane),
		"ds.bpermute":   routed(2, 1, func(n *node) wave.Route { return n.Pull(n.steering(0)) }),
		"ds.permute":    routed(2, 1, func(n *node) wave.Route { return n.Push(n.steering(0)) }),
		"ds.swizzle":    routed(2, 0, func(n *node) wave.Route { return n.Swizzle(int(n.in[1].constant() & 0xffff)) }),
		"mov.dpp":       routed(5, 0, func(n *node) wave.Route { return n.Move(n.dpp(1)) }),
		"update.dpp":    routed(6, 1, func(n *node) wave.Route { return n.Move(n.dpp(2)) }),
		"mov.dpp8":      routed(2, 0, func(n *node) wave.Route { return n.Move8(int(n.in[1].constant())) }),
		"permlane64":    routed(1, 0, func(n *node) wave.Route { return n.SwapHalves() }),

		"permlane16": routed(6, 1, (*node).permlane), "permlane16.var": routed(5, 1, (*node).permlane),
		"permlanex16": routed(6, 1, (*node).permlane), "permlanex16.var": routed(5, 1, (*node).permlane),

		"permlane16.swap": swapLanes(16), "permlane32.swap": swapLanes(32),

		"mbcnt.lo": always(2, (*node).countBelow), "mbcnt.hi": always(2, (*node).countBelow),
		"ballot": always(1, func(n *node) func() { return n.ballot(n.in[0]) }),
		"SETCC":  {3, (*node).compareAll}, "icmp": {3, (*node).compareAll}, "fcmp": {3, (*node).compareAll},
		"inverse.ballot": always(1, func(n *node) func() {
			return n.scalarResult(func(lane int) field {
				mask := n.in[0].uniform(n.focus)
				return field{mask.bits >> lane, mask.undefined >> lane}
			})
		}),
		"wavefrontsize": always(0, func(n *node) func() {
			n.out.broadcast(field{bits: uint64(n.CPU.Lanes)})
			return nil
		}),
	}
})

func fromLane(source int) wave.Route { return func(int) int { return source } }

// routed compiles a node in which each lane takes the operand source from some lane. A lane that
// keeps its old value takes the first operand, if that is not the source.
func routed(operands, source int, route func(n *node) wave.Route) compiler {
	return always(operands, func(n *node) func() {
		width := n.out.width()
		return func() {
			from := route(n)
			for lane := range n.focus.Lanes() {
				switch other := from(lane); {
				case other == wave.GiveZero:
					n.out.fill(lane, 0, width, field{})
				case other == wave.KeepOld && source > 0:
					n.out.move(lane, 0, n.in[0], lane, 0, width)
				case other >= 0 && n.focus.Has(other):
					n.out.move(lane, 0, n.in[source], other, 0, width)
				default:
					n.out.fill(lane, 0, width, poison)
				}
			}
		}
	})
}

// steering returns an operand that chooses lanes, and so must be defined.
func (n *node) steering(operand int) func(lane int) uint64 {
	return func(lane int) uint64 {
		x := n.in[operand].scalar(lane)
		n.Misbehaved |= wave.Mask(ops.Bit(x.undefined != 0)) << lane
		return x.bits
	}
}

func (n *node) laneNumber(operand int) int {
	return int(n.steering(operand)(n.focus.First()) % uint64(n.CPU.Lanes))
}

func (n *node) writeLane() func() {
	return func() {
		n.assign(n.out, n.in[2], n.focus)
		if n.Final && !n.flow.launched.Has(n.laneNumber(1)) && !n.frame.IsEntry {
			n.Misbehaved |= n.Exec // that lane of every register is the caller's
		}
		n.out.move(n.laneNumber(1), 0, n.in[0], n.focus.First(), 0, n.out.width())
	}
}

func (n *node) dpp(first int) wave.DPP {
	field := func(i int) int { return int(n.in[first+i].constant()) }
	return wave.DPP{Control: field(0), Rows: field(1), Banks: field(2), ZeroFill: field(3) != 0}
}

func (n *node) permlane() wave.Route {
	flags := n.in[len(n.in)-2:]
	p := wave.Permlane{
		Column: n.steering(2), OtherRow: strings.Contains(n.name, "x16"),
		FetchInactive: flags[0].constant() != 0, ZeroFill: flags[1].constant() != 0,
	}
	if !strings.HasSuffix(n.name, ".var") {
		selectors := n.steering(2)(n.focus.First()) | n.steering(3)(n.focus.First())<<32
		p.Column = func(lane int) uint64 { return selectors >> (lane % 16 * 4) }
	}
	return n.Permute(p)
}

// swapLanes compiles a node that exchanges groups of lanes between its first two operands.
func swapLanes(group int) compiler {
	return always(4, func(n *node) func() {
		results := [2]*Value{n.out, n.result(1)}
		swap := wave.Swap{Group: group, FetchInactive: n.isSet(2), ZeroFill: n.isSet(3)}
		return n.perLane(func(lane int) {
			for i, result := range results {
				switch from := n.Swapped(swap, i, lane); from {
				case wave.KeepOld:
					result.setScalar(lane, n.in[i].scalar(lane))
				case wave.GiveZero:
					result.setScalar(lane, field{})
				default:
					result.setScalar(lane, n.in[1-i].scalar(from).poisonedIf(!n.focus.Has(from)))
				}
			}
		})
	})
}

func (n *node) countBelow() func() {
	high := n.name == "mbcnt.hi"
	return n.scalarResult(func(lane int) field {
		mask, base := n.in[0].scalar(lane), n.in[1].scalar(lane)
		count := base.bits + wave.CountBelow(lane, mask.bits, high)
		return field{bits: count}.poisonedIf(mask.undefined|base.undefined != 0)
	})
}

func (n *node) ballot(condition *Value) func() {
	return func() {
		var mask field
		for lane := range n.Exec.Lanes() {
			x := condition.get(lane, 0, 1)
			mask = field{mask.bits | x.bits<<lane, mask.undefined | x.undefined<<lane}
		}
		n.out.broadcast(mask)
	}
}

// compareAll is the compare whose result is the whole lane mask.
func (n *node) compareAll() (func(), error) {
	each := *n
	each.out = n.newValue(dag.I1)
	return sequence(each.compare, func() (func(), error) { return n.ballot(each.out), nil })
}

var reductions = sync.OnceValue(func() map[string]string {
	return map[string]string{
		"add": "ADD_U#", "sub": "SUB_U#", "and": "AND_B#", "or": "OR_B#", "xor": "XOR_B#",
		"min": "MIN_I#", "max": "MAX_I#", "umin": "MIN_U#", "umax": "MAX_U#",
		"fadd": "ADD_%", "fsub": "SUB_%", "fmin": "MIN_%", "fmax": "MAX_%",
	}
})

func (n *node) reduceFamily() (compiler, bool) {
	kind, isReduction := strings.CutPrefix(n.name, "wave.reduce.")
	return compiler{2, func(n *node) (func(), error) {
		op, err := n.lookup(reductions()[kind])
		return func() {
			defined := true
			result := n.Reduce(op, func(lane int) uint64 {
				x := n.in[0].scalar(lane)
				defined = defined && x.undefined == 0 && !anyIs(op, fields{x}, ops.NaN)
				return x.bits
			})
			n.out.broadcast(field{bits: result}.poisonedIf(!defined))
		}, err
	}}, isReduction
}

func (n *node) matrixFamily() (compiler, bool) {
	x, ok := wave.ParseMatrix(n.asOpcode())
	return compiler{3, func(n *node) (func(), error) { return n.matrix(x) }}, ok
}

func (n *node) matrix(x *wave.Matrix) (func(), error) {
	in := n.in
	hasSigns := !x.In[0].IsFloat() && strings.Contains(x.Family, "WMMA")
	if hasSigns && len(in) >= 5 {
		x.Signed = [2]bool{in[0].constant() != 0, in[2].constant() != 0}
		in = append([]*Value{in[1]}, in[3:]...)
	}
	count := 3 + int(ops.Bit(x.IsSparse()))
	if len(in) < count {
		return nil, errNoModel
	}
	for i, flag := range in[count:min(len(in), count+len(x.Controls))] {
		switch {
		case hasSigns:
			x.Clamp = flag.constant() != 0
		case x.Family == "WMMA":
			x.HighHalf = flag.constant() != 0
		default:
			x.Controls[i] = flag.constant()
		}
	}
	index := in[count-1]
	indexAt := func(lane int) field { return index.get(lane, 0, x.IndexBits(n.CPU)) }
	operands := wave.MatrixOperands{Index: func(lane int) uint64 { return indexAt(lane).bits }}
	for i := range operands.Sources {
		operands.Sources[i] = in[i].Bits
	}
	return func() {
		n.assign(n.out, in[2], n.Exec)
		x.Digest(&n.State, n.out.Bits, operands)
		for lane := range n.Exec.Lanes() {
			if !in[0].defined(lane) || !in[1].defined(lane) || indexAt(lane).undefined != 0 || !in[2].defined(lane) {
				n.out.fill(lane, 0, n.out.width(), poison)
			}
			for word := 0; x.Spread(n.CPU) && !x.Tied && word < len(n.out.Bits); word++ {
				n.out.set(lane, 32*word+16*int(ops.Bit(!x.HighHalf)), 16, poison)
			}
		}
	}, nil
}
