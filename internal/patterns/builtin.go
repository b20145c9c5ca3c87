package patterns

import (
	"cmp"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/round"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
)

// builtin lowers one of the result operators that prelude.td declares with the class Builtin.
func (l *lowering) builtin(t *Tree) (v lowered) {
	children := t.Children
	switch t.Def.Name() {
	case "Results":
		if t != l.rule.Result {
			l.fail("Results must be the root of a result")
		}
		l.pair = [2]lowered{l.value(children[0]), l.value(children[1])}
	case "SecondResult":
		v = l.secondOf(l.value(children[0]))
	case "Sequence", "COPY":
		for _, child := range children {
			v = l.value(child)
		}
	case "AsWritten":
		v = l.asWritten(t)
	case "NoInstruction":
	case "IMPLICIT_DEF":
		v.arg.Kind = table.UndefArg
	case "Concat":
		v = l.shuffle(table.Emit{Kind: table.EmitConcat, Type: l.emitType(t)}, children)
	case "Slice":
		v = l.shuffle(table.Emit{Kind: table.EmitSlice, Type: l.emitType(t)}, children)
	case "Insert":
		v = l.shuffle(table.Emit{Kind: table.EmitInsert, Type: l.emitType(t)}, children)
	case "SetRegister":
		l.named(children[0], l.class.register)
		v = l.shuffle(table.Emit{Kind: table.EmitSetRegister}, children)
	case "COPY_TO_REGCLASS":
		class := l.regClass(l.named(children[1], l.class.regClass))
		if l.table.Classes[class].Bank == table.Flag {
			l.fail("nothing can be copied to %s; an operand that needs it there has an ImplicitOperand",
				children[1].label())
		}
		v = l.shuffle(table.Emit{Kind: table.EmitConvert, Class: class}, children[:1])
	case "EXTRACT_SUBREG":
		bits, index := l.subRegisterOf(children[0], children[1])
		v = l.shuffle(table.Emit{Kind: table.EmitSlice, Type: typeOfSize(bits), Unit: machine.UnitBits},
			[]*Tree{children[0], index})
	case "INSERT_SUBREG":
		bits, index := l.subRegisterOf(children[0], children[2])
		if index.Value *= machine.UnitBits; bits > 128 || index.Value%int64(bits) != 0 {
			l.fail("INSERT_SUBREG takes a sub-register of at most 128 bits, at a multiple of its size")
		}
		index.Value /= int64(bits)
		v = l.shuffle(table.Emit{Kind: table.EmitInsert, Type: l.emitType(t), Unit: uint8(bits)},
			[]*Tree{children[0], children[1], index})
	case "REG_SEQUENCE":
		v = l.regSequence(t)
	default:
		l.fail("%s is not an operator that the emitter provides", t.label())
	}
	return v
}

// asWritten lowers (AsWritten INST, $operands).
func (l *lowering) asWritten(t *Tree) lowered {
	inst, given, source := l.instructions[l.named(t.Children[0], l.class.instruction)], t.Children[1], l.rule.Source
	takesAll := source != nil && len(source.Children) == 1 && source.Children[0].Kind == Rest
	if t != l.rule.Result || !takesAll || given.Kind != Variable ||
		!slices.Contains(source.Children[0].Names, given.Names[0]) {
		l.fail("AsWritten must be the whole result of a source (node variable_ops:$operands), and take those operands")
	}
	l.out.Properties |= inst.properties
	v := l.emit(table.Emit{Kind: table.EmitAsWritten, Instruction: inst.id}, l.arg(l.value(given)))
	v.bank = table.Vector
	return v
}

// shuffle emits an action that moves bits without changing them.
func (l *lowering) shuffle(emit table.Emit, children []*Tree) lowered {
	bank := l.table.Classes[emit.Class].Bank
	args := make([]table.Arg, len(children))
	for i, child := range children {
		v := l.value(child)
		if args[i] = l.arg(v); v.bank == table.Vector && emit.Class == 0 {
			bank = table.Vector
		}
	}
	v := l.emit(emit, args...)
	v.bank = bank
	return v
}

// emitType returns the type of a part of a result: NoType where that is the root's.
func (l *lowering) emitType(t *Tree) dag.Type {
	if t == l.rule.Result {
		return dag.NoType
	}
	return l.concreteType(t)
}

func (l *lowering) named(t *Tree, class *tablegen.Record) *tablegen.Record {
	if t.Kind != Named || !t.Def.IsA(class) {
		l.fail("expected a %s, not %s", class.Name(), t.label())
	}
	return t.Def
}

// subRegister returns the size of a sub-register index, and its offset in units.
func (l *lowering) subRegister(t *Tree) (bits int, index *Tree) {
	r := l.named(t, l.class.subReg)
	size, offset := r.Int("Size"), r.Int("Offset")
	if size <= 0 || offset < 0 || max(size, offset) > machine.MaxTupleBits || (size|offset)%machine.UnitBits != 0 {
		l.fail("the size and offset of %s must be multiples of %d, up to %d", r.Name(), machine.UnitBits,
			machine.MaxTupleBits)
	}
	return int(size), &Tree{Kind: Int, Value: offset / machine.UnitBits}
}

// subRegisterOf is subRegister for a part of a value, which in some of its types must have those bits.
func (l *lowering) subRegisterOf(whole, t *Tree) (bits int, index *Tree) {
	const maskBits = 64
	bits, index = l.subRegister(t)
	words := round.DivideUp(int(index.Value)*machine.UnitBits+bits, machine.WordBits)
	for vt := range whole.Types.All() {
		if vt.Bits() > (words-1)*machine.WordBits || vt == dag.I1 && words*machine.WordBits <= maskBits {
			return bits, index
		}
	}
	if whole.Types.Len() > 0 {
		l.fail("the sub-register %s lies outside a value of type %s", t.label(), whole.Types)
	}
	return bits, index
}

func typeOfSize(bits int) dag.Type { return cmp.Or(dag.Int(bits), dag.Vector(dag.I32, bits/32)) }

// regSequence lowers (REG_SEQUENCE Class, value, index, ...). The parts may come in any order and
// differ in size. Bits that none covers are undefined.
func (l *lowering) regSequence(t *Tree) lowered {
	class := l.regClass(l.named(t.Children[0], l.class.regClass))
	total, pairs := int(l.table.Classes[class].Bits), t.Children[1:]
	if len(pairs) == 0 || len(pairs)%2 != 0 || total < 2*machine.UnitBits {
		l.fail("REG_SEQUENCE takes a class of 32 bits or more, and then pairs of a value and a sub-register")
	}
	unit := total // the size of the equal pieces that the emitter joins
	for pair := range slices.Chunk(pairs, 2) {
		bits, index := l.subRegister(pair[1])
		unit = gcd(gcd(unit, bits), int(index.Value)*machine.UnitBits)
	}
	// LLVM's patterns often name a scalar class for vector parts, so the parts choose the bank.
	emit := table.Emit{Kind: table.EmitConcat, Type: typeOfSize(total)}
	bank := l.table.Classes[class].Bank
	if bank == table.Vector {
		emit.Class = class
	} else {
		bank = table.NoBank
	}
	pieces := slices.Repeat([]table.Arg{{Kind: table.UndefArg}}, total/unit)
	covered := make([]bool, len(pieces))
	for pair := range slices.Chunk(pairs, 2) {
		bits, index := l.subRegister(pair[1])
		at, count := int(index.Value)*machine.UnitBits/unit, bits/unit
		if at+count > len(pieces) || slices.Contains(covered[at:at+count], true) {
			l.fail("the sub-register %s of a REG_SEQUENCE overlaps another, or lies outside %s", pair[1].label(),
				t.Children[0].label())
		}
		part := l.value(pair[0])
		if part.bank == table.Vector {
			bank = table.Vector
		}
		for i := range count {
			if pieces[at+i], covered[at+i] = l.arg(part), true; count > 1 {
				slice := table.Emit{Kind: table.EmitSlice, Type: typeOfSize(unit), Unit: machine.UnitBits}
				pieces[at+i] = l.emit(slice, l.arg(part), l.intArg(int64(i*unit/machine.UnitBits))).arg
			}
		}
	}
	v := l.emit(emit, pieces...)
	v.bank = bank
	return v
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
