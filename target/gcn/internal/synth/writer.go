// Package synth makes DAG functions for tests, as text that a person can read and rerun.
//
// [FromRule] grows a function from a rule's source tree, and [Program] makes one with control flow.
// Both choose at random, and neither knows what a hook accepts: they draw operands from the shapes
// that compilers produce, and the caller tries seeds until the rule fires.
package synth

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// value is an operand as text: "t5", "t5:1" or an inline leaf.
type value struct {
	text      string
	t         dag.Type
	divergent bool
}

// writer writes one function.
type writer struct {
	*rand.Rand
	chip         *chip.Chip
	header, body []byte
	nodes, regs  int
	chain        value
	slots        int   // stack objects so far
	last         int64 // the latest constant, from which the next may be derived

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

var entry = value{text: "t0", t: dag.Chain}

func newWriter(c *chip.Chip, seed uint64) *writer {
	return &writer{Rand: rand.New(rand.NewPCG(seed, 0)), chip: c, chain: entry, reuse: 10}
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

func (w *writer) line(format string, args ...any) {
	w.body = append(fmt.Appendf(w.body, format, args...), '\n')
}

func (w *writer) declare(format string, args ...any) {
	w.header = append(fmt.Appendf(append(w.header, "  "...), format, args...), '\n')
}

func (w *writer) text() string {
	target := strings.TrimSpace(w.chip.CPU + " " + strings.ReplaceAll(w.chip.Features, ",", " "))
	return fmt.Sprintf("target %s %s\nfunction @f\n%s%s", w.chip.Triple, target, w.header, w.body)
}

func anyDivergent(operands []value) bool {
	return slices.ContainsFunc(operands, func(v value) bool { return v.divergent })
}

// emit writes a node, and returns its results. op includes any flags and detail.
func (w *writer) emit(op string, types []dag.Type, divergent bool, operands ...value) []value {
	w.nodes++
	name := fmt.Sprint("t", w.nodes)
	results := make([]value, len(types))
	w.body = append(append(w.body, "  "...), name...)
	separator := ": "
	for i, t := range types {
		w.body, separator = append(append(w.body, separator...), t.String()...), ","
		if results[i] = (value{name, t, divergent && t != dag.Chain}); i > 0 {
			results[i].text += fmt.Sprint(":", i)
		}
		if t == dag.Chain {
			w.chain = results[i]
		}
	}
	w.body = append(append(append(w.body, " = "...), op...), " # D:0"...)
	if divergent {
		w.body[len(w.body)-1] = '1'
	}
	separator = " "
	for _, v := range operands {
		w.body, separator = append(append(w.body, separator...), v.text...), ", "
	}
	w.body = append(w.body, '\n')
	return results
}

// op writes a pure node with one result.
func (w *writer) op(op string, t dag.Type, operands ...value) value {
	return w.emit(op, []dag.Type{t}, anyDivergent(operands), operands...)[0]
}

// effect writes a node that gives only a chain.
func (w *writer) effect(op string, operands ...value) {
	w.emit(op, []dag.Type{dag.Chain}, anyDivergent(operands), append([]value{w.chain}, operands...)...)
}

func leaf(t dag.Type, format string, args ...any) value {
	return value{text: fmt.Sprintf(format, args...), t: t}
}

// register is a virtual register.
type register struct {
	number    int
	t         dag.Type
	divergent bool
	writtenBy value // the chain of its CopyToReg, while the block of that is open
}

func (w *writer) newRegister(t dag.Type, divergent bool) register {
	w.regs++
	return register{number: w.regs, t: t, divergent: divergent}
}

func (r register) leaf() value { return leaf(r.t, "Register:%s %%%d", r.t, r.number) }

// copyFrom reads a register, and leaves the chain as it is.
func (w *writer) copyFrom(after, from value, divergent bool) value {
	defer func(chain value) { w.chain = chain }(w.chain)
	return w.emit("CopyFromReg", []dag.Type{from.t, dag.Chain}, divergent, after, from)[0]
}

func (w *writer) read(r register) value {
	return w.copyFrom(cmp.Or(r.writtenBy, entry), r.leaf(), r.divergent)
}

// keep writes a value to a new register.
func (w *writer) keep(v value) register {
	r := w.newRegister(v.t, v.divergent)
	w.effect("CopyToReg", r.leaf(), v)
	return r
}

// chooseMode declares a floating-point mode that has the given bits under mask.
func (w *writer) chooseMode(mask, want dag.Mode) {
	var mode dag.Mode
	for _, departure := range [...]dag.Mode{dag.NoIEEE, dag.NoDX10Clamp, dag.FlushF32Inputs | dag.FlushF32Outputs, dag.FlushF64F16Inputs | dag.FlushF64F16Outputs} {
		if w.chance(15) {
			mode |= departure
		}
	}
	if w.chip.Generation >= chip.GFX12 {
		mode &^= dag.NoIEEE | dag.NoDX10Clamp // it has no such bits
	}
	mode = mode&^mask | want
	for bit, key := range [...]string{"ieee", "dx10-clamp", "fp32-input-denormals", "fp32-output-denormals", "fp64-fp16-input-denormals", "fp64-fp16-output-denormals"} {
		if mode>>bit&1 != 0 {
			w.declare("mode %s=false", key)
		}
	}
}

// isLegal reports whether LLVM's lowering leaves values of a type for the selector.
func (w *writer) isLegal(t dag.Type) bool {
	switch element := t.Elem().Bits(); {
	case !t.IsVector() && element != 16:
		return element == 1 || element == 32 || element == 64
	case element == 16:
		return w.chip.Generation >= chip.GFX8 && t.Lanes()&(t.Lanes()-1) == 0 && t.Bits() <= 512 && t.IsVector() == (t.Lanes() > 1)
	case element == 64:
		return t.Lanes() > 1 && t.Lanes() <= 4 || t.Lanes() == 8 || t.Lanes() == 16
	default:
		return element == 32 && t.Lanes() > 1 && t.Lanes() <= 32
	}
}
