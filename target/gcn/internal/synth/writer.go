// Package synth makes DAG functions for tests, and gives them as text that a person can read and rerun.
//
// [FromRule] grows a function from a rule's source tree, and [Program] makes one with control flow.
// Both choose at random, and neither knows what a hook accepts: they draw operands from the shapes
// that compilers produce, and the caller tries seeds until the rule fires.
package synth

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// value is an operand: the result of a node, or a leaf, which joins the block that first uses it.
type value struct {
	result    dag.Value
	leaf      dag.Op // EntryToken for the block's entry, and 0 for a result
	bits      int64  // of a leaf
	t         dag.Type
	divergent bool
}

// writer makes one function.
type writer struct {
	*rand.Rand
	chip  *chip.Chip
	b     dag.Builder
	chain value
	last  int64 // the latest constant, from which the next may be derived

	// divergence is the chance, in percent, that an input differs between lanes.
	divergence int
	// lowered rules out the forms that select only when a user folds them.
	lowered bool
	// known and live hold the values that operands may reuse.
	known []value
	live  []register // those that earlier blocks have written
	reuse int        // the chance that they do
}

// deadEnd abandons a function whose earlier choices leave no way on.
type deadEnd struct{}

var entry = value{leaf: dag.EntryToken, t: dag.Chain}

func newWriter(c *chip.Chip, ops *dag.OpSet, seed uint64) *writer {
	w := &writer{Rand: rand.New(rand.NewPCG(seed, 0)), chip: c, chain: entry, reuse: 10}
	w.b.Start(&dag.Function{Ops: ops, Name: "f", Target: c.Target})
	return w
}

func (w *writer) chance(percent int) bool { return w.IntN(100) < percent }

func pick[T any](w *writer, from ...T) T {
	if len(from) == 0 {
		panic(deadEnd{})
	}
	return from[w.IntN(len(from))]
}

// oneOf runs one of several ways to make a value.
func (w *writer) oneOf(ways ...func() value) value { return pick(w, ways...)() }

// text ends the function. Whoever reads it back has it checked.
func (w *writer) text() string {
	w.b.End()
	var text strings.Builder
	_ = dag.Write(&text, w.b.Function) // a strings.Builder does not fail
	return text.String()
}

func anyDivergent(operands []value) bool {
	return slices.ContainsFunc(operands, func(v value) bool { return v.divergent })
}

// spec is a node without its types and operands.
type spec struct {
	op     dag.Op
	flags  dag.Flags
	detail uint32
}

// named returns the node of a name, which flags may follow as they do in text: "add nuw".
func (w *writer) named(text string) spec {
	name, flags, _ := strings.Cut(text, " ")
	s := spec{op: w.b.Ops.Lookup(name)}
	if name == "ptradd" {
		s = spec{op: dag.Add, flags: dag.PointerAdd}
	}
	for flag := dag.Flags(1); flags != "" && flag <= dag.NoFPExcept; flag <<= 1 {
		if slices.Contains(strings.Fields(flags), machine.FlagName(flag)) {
			s.flags |= flag
		}
	}
	return s
}

func (w *writer) operandOf(v value) dag.Value {
	switch v.leaf {
	case 0:
		return v.result
	case dag.EntryToken:
		return w.b.Entry()
	}
	return w.b.Leaf(v.leaf, v.t, v.bits)
}

// add adds a node, and returns its results.
func (w *writer) add(s spec, types []dag.Type, divergent bool, operands ...value) []value {
	n := dag.Node{Op: s.op, Flags: s.flags}
	if copy(n.Types[:], types); divergent {
		n.Flags |= dag.Divergent
	}
	inputs := make([]dag.Value, len(operands))
	for i, v := range operands {
		inputs[i] = w.operandOf(v)
	}
	id := w.b.Add(n, s.detail, inputs...)
	results := make([]value, len(types))
	for i, t := range types {
		results[i] = value{result: id.Value(i), t: t, divergent: w.b.Node(id).Divergent() && t != dag.Chain}
		if t == dag.Chain {
			w.chain = results[i]
		}
	}
	return results
}

// emit is add for a node with no detail.
func (w *writer) emit(op string, types []dag.Type, divergent bool, operands ...value) []value {
	return w.add(w.named(op), types, divergent, operands...)
}

// op adds a pure node with one result.
func (w *writer) op(op string, t dag.Type, operands ...value) value {
	return w.emit(op, []dag.Type{t}, anyDivergent(operands), operands...)[0]
}

// effect adds a node that gives only a chain.
func (w *writer) effect(s spec, operands ...value) {
	w.add(s, []dag.Type{dag.Chain}, anyDivergent(operands), append([]value{w.chain}, operands...)...)
}

// shuffle returns a vector_shuffle of the given lanes, where -1 is undefined.
func (w *writer) shuffle(lanes ...int8) spec {
	s := spec{op: dag.VectorShuffle, detail: uint32(len(w.b.Masks))}
	w.b.Masks = append(w.b.Masks, lanes...)
	return s
}

func leaf(op dag.Op, t dag.Type, bits int64) value { return value{leaf: op, t: t, bits: bits} }

// conditionCode returns the condition code of a name, such as "seteq".
func (w *writer) conditionCode(name string) value { return leaf(w.b.Ops.Lookup(name), dag.Chain, 0) }

func (w *writer) symbol(op dag.Op, t dag.Type, s dag.Symbol) value {
	at := slices.Index(w.b.Symbols, s)
	if at < 0 {
		at, w.b.Symbols = len(w.b.Symbols), append(w.b.Symbols, s)
	}
	return leaf(op, t, int64(at))
}

func (w *writer) physical(name string) value {
	return leaf(dag.Register, dag.I32, int64(w.b.Physical(name)))
}

// register is a virtual register.
type register struct {
	id        dag.Reg
	t         dag.Type
	divergent bool
	writtenBy value // the chain of its CopyToReg, while the block of that is open
}

func (w *writer) newRegister(t dag.Type, divergent bool) register {
	return register{id: w.b.NewReg(t, false), t: t, divergent: divergent}
}

func (w *writer) setClass(r register, class string) { w.b.Regs[r.id].Class = class }

func (r register) leaf() value { return leaf(dag.Register, r.t, int64(r.id)) }

// copyFrom reads a register, and leaves the chain as it is.
func (w *writer) copyFrom(after, from value, divergent bool) value {
	defer func(chain value) { w.chain = chain }(w.chain)
	return w.add(spec{op: dag.CopyFromReg}, []dag.Type{from.t, dag.Chain}, divergent, after, from)[0]
}

func (w *writer) copyTo(to, v value) { w.effect(spec{op: dag.CopyToReg}, to, v) }

func (w *writer) read(r register) value {
	return w.copyFrom(cmp.Or(r.writtenBy, entry), r.leaf(), r.divergent)
}

// keep writes a value to a new register.
func (w *writer) keep(v value) register {
	r := w.newRegister(v.t, v.divergent)
	w.copyTo(r.leaf(), v)
	return r
}

// chooseMode gives the function a floating-point mode that has the given bits under mask.
func (w *writer) chooseMode(mask, want dag.Mode) {
	var mode dag.Mode
	for _, departure := range [...]dag.Mode{
		dag.NoIEEE, dag.NoDX10Clamp,
		dag.FlushF32Inputs | dag.FlushF32Outputs, dag.FlushF64F16Inputs | dag.FlushF64F16Outputs,
	} {
		if w.chance(15) {
			mode |= departure
		}
	}
	if w.chip.Generation >= chip.GFX12 {
		mode &^= dag.NoIEEE | dag.NoDX10Clamp // it has no such bits
	}
	w.b.Mode = mode&^mask | want
}

// isLegal reports whether LLVM's lowering leaves values of a type for the selector.
func (w *writer) isLegal(t dag.Type) bool {
	switch element := t.Elem().Bits(); {
	case !t.IsVector() && element != 16:
		return element == 1 || element == 32 || element == 64
	case element == 16:
		hasEvenShape := t.Lanes()&(t.Lanes()-1) == 0 && t.IsVector() == (t.Lanes() > 1)
		return w.chip.Generation >= chip.GFX8 && hasEvenShape && t.Bits() <= 512
	case element == 64:
		return t.Lanes() > 1 && t.Lanes() <= 4 || t.Lanes() == 8 || t.Lanes() == 16
	default:
		return element == 32 && t.Lanes() > 1 && t.Lanes() <= 32
	}
}
