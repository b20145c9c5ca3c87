package kernel

import (
	"slices"
	"strconv"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/irtext"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/round"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/abi"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// This file has both sides of the C calling convention.

const wordBits = machine.WordBits

// argumentRegisters is how many words a device function takes or returns in registers. The next
// register is reserved for the work-item ids.
const argumentRegisters = 31

var argumentNames = func() (names [argumentRegisters]string) {
	for i := range names {
		names[i] = "vgpr" + strconv.Itoa(i)
	}
	return names
}()

// wordsOf returns i32, or the vector of it, that holds the bits of a t, and whether they fill it. Some
// vectors of wide elements, such as v7i64, have NoType.
func wordsOf(t dag.Type) (whole dag.Type, isFull bool) {
	if whole = dag.I32; t.Bits() > wordBits {
		whole = dag.Vector(dag.I32, round.DivideUp(t.Bits(), wordBits))
	}
	return whole, whole.Bits() == t.Bits() && t.Elem() != dag.I1
}

// withLanes returns a vector with undefined elements added, or with its last ones dropped.
func (b *Builder) withLanes(v dag.Value, lanes int) dag.Value {
	t := b.g.Type(v)
	if t.Lanes() == lanes {
		return v
	}
	elements := slices.Repeat([]dag.Value{b.leaf(dag.Undef, t.Elem(), 0)}, lanes)
	for i := range min(lanes, t.Lanes()) {
		elements[i] = b.extract(v, b.constant(dag.I32, int64(i)))
	}
	return b.buildVector(dag.Vector(t.Elem(), lanes), elements)
}

// toWords appends the words that hold the bits of a value, which is no vector of i1.
func (b *Builder) toWords(words []dag.Value, v dag.Value) []dag.Value {
	t := b.g.Type(v)
	whole, _ := wordsOf(t)
	if whole == dag.NoType {
		return b.elementsToWords(words, v)
	}
	if t.IsVector() {
		v = b.withLanes(v, whole.Bits()/t.Elem().Bits())
	}
	if !whole.IsVector() {
		return append(words, b.resize(dag.I32, b.convert(dag.Bitcast, dag.Int(b.g.Type(v).Bits()), v)))
	}
	v = b.convert(dag.Bitcast, whole, v)
	for i := range whole.Lanes() {
		words = append(words, b.extract(v, b.constant(dag.I32, int64(i))))
	}
	return words
}

// fromWords is the reverse of [Builder.toWords].
func (b *Builder) fromWords(t dag.Type, words []dag.Value) dag.Value {
	whole, _ := wordsOf(t)
	if whole == dag.NoType {
		return b.elementsFromWords(t, words)
	}
	v := words[0]
	if whole.IsVector() {
		v = b.pure(dag.BuildVector, whole, 0, words...)
	}
	if !t.IsVector() {
		if t.Bits() < wordBits {
			v = b.resize(dag.Int(t.Bits()), v)
		}
		return b.convert(dag.Bitcast, t, v)
	}
	return b.withLanes(b.convert(dag.Bitcast, dag.Vector(t.Elem(), whole.Bits()/t.Elem().Bits()), v), t.Lanes())
}

// elementsToWords is [Builder.toWords] for each element of a vector.
func (b *Builder) elementsToWords(words []dag.Value, v dag.Value) []dag.Value {
	for i := range int64(b.g.Type(v).Lanes()) {
		words = b.toWords(words, b.extract(v, b.constant(dag.I32, i)))
	}
	return words
}

func (b *Builder) elementsFromWords(t dag.Type, words []dag.Value) dag.Value {
	elements := make([]dag.Value, 0, t.Lanes())
	for own := range slices.Chunk(words, len(words)/t.Lanes()) {
		elements = append(elements, b.fromWords(t.Elem(), own))
	}
	return b.buildVector(t, elements)
}

// goesByElement reports whether the convention gives each element of a vector a register of its own.
func goesByElement(t dag.Type) bool { return t.IsVector() && t.Elem().Bits() < 16 }

func registersFor(t dag.Type) int {
	if goesByElement(t) {
		return t.Lanes()
	}
	return round.DivideUp(t.Bits(), wordBits)
}

// countRegisters returns how many a t takes after some that are used, or fails if it does not fit.
func (b *Builder) countRegisters(t dag.Type, used int, verb string) int {
	if !isData(t) {
		b.fail(nil, "no value has the type %s", t)
	} else if used+registersFor(t) > argumentRegisters {
		b.fail(nil, "a device function %s at most %d registers, which leaves no room for this %s; "+
			"put it in a PrivateArray, and pass a pointer", verb, argumentRegisters, t)
	}
	return registersFor(t)
}

func (b *Builder) toRegisters(values []Value, verb string) (words []dag.Value) {
	for _, v := range values {
		switch b.countRegisters(v.Type(), len(words), verb); {
		case b.err != nil:
			return nil
		case goesByElement(v.Type()):
			words = b.elementsToWords(words, v.v)
		default:
			words = b.toWords(words, v.v)
		}
	}
	return words
}

// fromRegisters is the reverse of [Builder.toRegisters], for one value.
func (b *Builder) fromRegisters(t dag.Type, words []dag.Value) Value {
	if goesByElement(t) {
		return b.value(b.elementsFromWords(t, words))
	}
	return b.value(b.fromWords(t, words))
}

// argument takes a device function's next parameter from vector registers.
func (b *Builder) argument(t dag.Type) Value {
	words := make([]dag.Value, b.countRegisters(t, b.argumentRegs, "takes"))
	if b.err != nil {
		return Value{}
	}
	for i := range words {
		reg := b.newReg(dag.I32)
		physical := ^dag.Reg(len(b.g.Symbols))
		b.g.Symbols = append(b.g.Symbols, dag.Symbol{Name: argumentNames[b.argumentRegs]})
		b.g.LiveIns = append(b.g.LiveIns, dag.LiveIn{Physical: physical, Virtual: reg})
		words[i] = b.add(typed(opRegister, dag.I32, 0), uint32(reg), floating|perLane)
		b.argumentRegs++
	}
	return b.fromRegisters(t, words)
}

// Call calls the device function with the given name, and returns its results, which have the given
// types. A pointer comes back as its address. The callee may be this function, one that is compiled
// with it, or one that the linker finds. It must take and return just these types.
func (b *Builder) Call(name string, results []dag.Type, args ...Value) []Value {
	return b.CallPointer(b.FunctionPointer(name), results, args...)
}

// FunctionPointer returns the address of a device function, as an i64.
func (b *Builder) FunctionPointer(name string) Value {
	if !b.isSymbol(name) {
		return Value{}
	}
	return b.value(b.symbol(irtext.Word(name), chip.Flat))
}

// CallPointer is [Builder.Call] through the result of [Builder.FunctionPointer]. Work-items may call
// different functions.
func (b *Builder) CallPointer(target Value, results []dag.Type, args ...Value) []Value {
	values := make([]Value, len(results))
	if !b.numbers(target) || !b.usable(args...) ||
		!b.require(target.Type() == dag.I64, "the target must be an i64", target) {
		return values
	}
	operands, count := append([]dag.Value{target.v}, b.toRegisters(args, "takes")...), 0
	for _, t := range results {
		count += b.countRegisters(t, count, "returns")
	}
	if b.err != nil {
		return values
	}
	call := b.add(typed(opCall, dag.Chain, 0), uint32(count), effect|clobbers|perLane, operands...)
	words := make([]dag.Value, count)
	for i := range words {
		words[i] = b.add(typed(opResult, dag.I32, 0), uint32(i), anchored, call)
	}
	for i, t := range results {
		values[i], words = b.fromRegisters(t, words[:registersFor(t)]), words[registersFor(t):]
	}
	return values
}

// glued writes the nodes of a call or a return, which must stay together.
type glued struct {
	*writer
	glue      dag.Value
	registers []dag.Value
}

// add adds a node that continues the chain, and gives a value of type t unless that is NoType.
func (g *glued) add(op dag.Op, t dag.Type, operands ...dag.Value) dag.Value {
	n, chain := dag.Node{Op: op, Types: dag.Types{dag.Chain, dag.Glue}}, 0
	if t != dag.NoType {
		n.Types, chain = dag.Types{t, dag.Chain, dag.Glue}, 1
	}
	operands = append([]dag.Value{g.out.LastEffect()}, operands...)
	if g.glue != dag.NoValue {
		operands = append(operands, g.glue)
	}
	id := g.out.Add(n, 0, operands...)
	g.out.Chain, g.glue = id.Value(chain), id.Value(chain+1)
	return id.Value(0)
}

// physical is dag.Builder.Physical, which searches all the symbols only once for each register.
func (w *writer) physical(name string) dag.Reg {
	for _, reg := range w.physicals {
		if w.out.PhysicalName(reg) == name {
			return reg
		}
	}
	w.physicals = append(w.physicals, w.out.Physical(name))
	return w.physicals[len(w.physicals)-1]
}

func (g *glued) register(name string, t dag.Type) dag.Value {
	return g.out.Leaf(dag.Register, t, int64(g.physical(name)))
}

func (g *glued) pass(name string, v dag.Value) {
	register := g.register(name, g.out.Type(v))
	g.registers = append(g.registers, register)
	g.add(dag.CopyToReg, dag.NoType, register, v)
}

func (w *writer) writeCall(target dag.Value, words []dag.Value, results int) dag.Value {
	out, none := &w.out, w.out.Leaf(dag.TargetConstant, dag.I64, 0)
	callee := none
	if def := out.Def(target); def.Op == dag.GlobalAddress {
		callee = out.Leaf(dag.TargetGlobalAddress, dag.I64, def.Bits())
	}
	w.afterReads()
	out.Effect(dag.CallSeqStart, dag.NoType, none, none)
	g := glued{writer: w, glue: dag.NoValue}
	hidden := dag.NoValue
	if !w.assume("gfx9-insts") { // the callee finds the apertures and the queue there
		hidden = out.Op(out.Ops.Lookup("llvm.amdgcn.implicitarg.ptr"), dag.I64)
	}
	if !w.assume("architected-flat-scratch") && (!w.assume("enable-flat-scratch") || !w.assume("flat-scratch-insts")) {
		descriptor := dag.Vector(dag.I32, 4)
		stack := out.Effect(dag.CopyFromReg, descriptor, g.register("private_rsrc_reg", descriptor))
		g.pass("sgpr0_sgpr1_sgpr2_sgpr3", stack)
	}
	if hidden != dag.NoValue {
		g.pass(abi.HiddenArgumentsRegister, hidden)
	}
	for i, word := range words {
		g.pass(argumentNames[i], word)
	}
	// A mask is a symbol, as a physical register is.
	preserved := out.Leaf(dag.RegisterMask, dag.Untyped, int64(^w.physical(w.preservedRegisters())))
	operands := append([]dag.Value{target, callee}, g.registers...)
	g.add(out.Ops.Lookup("AMDGPUISD::CALL"), dag.NoType, append(operands, preserved)...)
	g.add(dag.CallSeqEnd, dag.NoType, none, none)
	w.returned = w.returned[:0]
	for _, name := range argumentNames[:results] {
		w.returned = append(w.returned, g.add(dag.CopyFromReg, dag.I32, g.register(name, dag.I32)))
	}
	return out.Chain
}

// preservedRegisters returns LLVM's name for the set of registers that a callee keeps.
func (b *Builder) preservedRegisters() string {
	if b.assume("gfx90a-insts") {
		return "csr_amdgpu_gfx90ainsts"
	}
	return "csr_amdgpu"
}

// writeReturn ends the block. Without words, as where control never gets, the results are undefined.
func (w *writer) writeReturn(words []dag.Value) {
	if w.isKernel() {
		w.settle()
		w.out.Effect(w.out.Ops.Lookup("AMDGPUISD::ENDPGM"), dag.NoType)
		return
	}
	var results []dag.Value
	for _, v := range w.results {
		for range registersFor(v.Type()) {
			if len(words) == 0 {
				results = append(results, w.out.Leaf(dag.Undef, dag.I32, 0))
			} else {
				results = append(results, w.local(words[len(results)]))
			}
		}
	}
	w.settle()
	g := glued{writer: w, glue: dag.NoValue}
	for i, result := range results {
		g.pass(argumentNames[i], result)
	}
	if len(results) > 0 {
		g.registers = append(g.registers, g.glue)
	}
	w.out.Effect(w.out.Ops.Lookup("AMDGPUISD::RET_GLUE"), dag.NoType, g.registers...)
}
