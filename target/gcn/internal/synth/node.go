package synth

import (
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/patterns"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// growing is one node of a source tree while its operands are written.
type growing struct {
	*grower
	tree  *patterns.Tree
	info  *dag.OpInfo
	types []dag.Type // by position: the results, then the operands so far
	space dag.AddrSpace
}

// fits reports whether the next position may have type t, given those before it.
func (n *growing) fits(t dag.Type) bool {
	next := uint8(len(n.types))
	types := append(n.types, t) //nolint:gocritic // the spare room is scratch
	for _, k := range n.info.Signature.Constraints {
		if max(k.A, k.B) == next && !k.Holds(types[k.A], types[k.B]) {
			return false
		}
	}
	switch op := n.tree.Op; {
	case t == dag.I1 && op >= dag.FirstTargetOp && next >= n.info.Signature.Results && n.isOpen(next):
		return false
	case op == dag.BuildVector || op == dag.ScalarToVector || op == dag.InsertElement && next == 2:
		return t == types[0].Elem()
	case op == dag.ExtractElement && next == 1:
		return t.Elem() == types[0]
	case op == dag.BuildPair:
		return 2*t.Bits() == types[0].Bits()
	case op == dag.ConcatVectors:
		return t.Elem() == types[0].Elem() && 2*t.Bits() == types[0].Bits()
	case op == dag.ExtractSubvector && next == 1:
		return t.Elem() == types[0].Elem() && t.Lanes() > types[0].Lanes()
	case op == dag.InsertSubvector && next == 2:
		return t.Elem() == types[0].Elem() && t.Lanes() < types[0].Lanes()
	case op == dag.ExtractElement || op == dag.ExtractSubvector ||
		(op == dag.InsertElement || op == dag.InsertSubvector) && next == 3:
		return t == dag.I32
	case op == dag.FShl || op == dag.FShr:
		return t == types[0] || t == dag.I32 && next == 3
	case op >= dag.Shl && op <= dag.RotR && next == 2:
		return t.Elem().Bits() == min(types[0].Elem().Bits(), 32) || t == dag.I32
	}
	return true
}

func (n *growing) fitsConstant(t dag.Type) bool {
	return !t.IsVector() && n.fits(t) &&
		(t != dag.I1 || !n.isOpen(uint8(len(n.types))) || slices.Contains(n.types, t))
}

// isOpen reports whether the rule leaves the type of the operand at a position nearly free. Such
// an operand is a number or an index, and never a boolean.
func (n *growing) isOpen(position uint8) bool {
	const few = 8
	at := int(position - n.info.Signature.Results)
	return at < len(n.tree.Children) && n.tree.Children[at].Types.Len() > few
}

// pointerAt returns the index of the operand that is an address, or -1.
func (n *growing) pointerAt() int {
	switch test := n.tree.Tests.Memory; {
	case n.tree.Op == dag.Store || n.tree.Op == dag.AtomicStore:
		return 1
	case n.info.Properties&dag.Memory != 0 &&
		(n.tree.Op < dag.FirstTargetOp || test != nil && test.Spaces != table.AnyMemory.Spaces):
		return 0
	}
	return -1
}

func (n *growing) memoryTest() table.MemoryTest {
	if n.tree.Tests.Memory == nil {
		return table.AnyMemory
	}
	return *n.tree.Tests.Memory
}

func (n *growing) operands() (operands []value) {
	for i, child := range n.tree.Children {
		v, fixed := n.conventional(operands, child)
		switch {
		case fixed:
		case child.Kind == patterns.Rest && len(child.Names) == 0:
			return operands
		case child.Kind == patterns.Rest:
			return append(operands, n.rest(len(operands))...)
		case i == len(n.tree.Children)-1 && n.tree.Def.Bool("TakesCarryGlue"):
			a, b := n.input(dag.I32), n.input(dag.I32)
			op := pick(n.writer, "addc", "subc")
			v = n.emit(op, []dag.Type{dag.I32, dag.Glue}, a.divergent || b.divergent, a, b)[1]
		case i == n.pointerAt():
			v = n.pointer(child)
		case child.Op > dag.Poison && child.Op.IsLeaf() &&
			child.Op != dag.GlobalAddress && child.Op != dag.TargetGlobalAddress:
			v = n.grow(child, dag.Chain)
		case child.Kind == patterns.Int || child.Op.IsConstant():
			v = n.grow(child, n.chooseType(child.Types, n.fitsConstant))
		default:
			v = n.grow(child, n.chooseType(child.Types, n.fits))
		}
		operands, n.types = append(operands, v), append(n.types, v.t)
	}
	switch hides := n.tree.Def.Int("HiddenOperands") > 0; {
	case n.tree.Op == dag.AssertZext || n.tree.Op == dag.AssertSext:
		operands = append(operands, valueType(dag.I8))
	case hides && n.pointerAt() < 0:
		operands = append(operands, immediate(dag.I32, 0))
	}
	return operands
}

func (n *growing) pointer(child *patterns.Tree) value {
	spaces := []dag.AddrSpace{
		chip.Flat, chip.Global, chip.Local, chip.Constant, chip.Private, chip.Constant32, chip.Region,
	}
	n.space = pick(n.writer, slices.DeleteFunc(spaces, func(space dag.AddrSpace) bool {
		isConstant := space == chip.Constant || space == chip.Constant32
		return n.memoryTest().Spaces&table.SpaceBit(space) == 0 || isConstant && n.verb() != loads ||
			space == chip.Region && n.memoryTest().Spaces == table.AnyMemory.Spaces
	})...)
	t := n.ops.Conventions.PointerType(n.space)
	if child.Kind == patterns.Operation || child.Kind == patterns.Int {
		return n.grow(child, t)
	}
	v := n.address(t, n.space)
	n.bind(child, v)
	return v
}

// rest returns the operands that variable_ops stands for.
func (n *growing) rest(given int) (operands []value) {
	switch n.tree.Op {
	case dag.BuildVector:
		for range n.types[0].Lanes() - given {
			operands = append(operands, n.simple(n.types[0].Elem()))
		}
	case dag.ConcatVectors:
		for range 2 - given {
			operands = append(operands, n.simple(n.chooseType(table.AnyType, n.fits)))
		}
	default: // a call or a return
		if n.info.Properties&dag.Chained != 0 && n.chance(70) {
			operands = append(operands, n.physical("vgpr40"))
			n.copyTo(operands[0], n.simple(dag.I32))
		}
	}
	return operands
}

func (n *growing) verb() dag.MemFlags {
	switch name := strings.ToLower(n.info.Name); {
	case n.tree.Op == dag.AtomicLoad:
		return loads
	case strings.Contains(name, "store"), strings.Contains(name, "gws") && !strings.Contains(name, "barrier"):
		return stores
	case strings.Contains(name, "atomic"):
		return updates
	}
	return loads
}

// access chooses a memory operand that passes the node's test.
func (n *growing) access() access {
	test, op := n.memoryTest(), n.tree.Op
	width := n.types[0].Bits() // of the result, or of a store's first operand
	a := access{verb: n.verb(), space: n.space, bits: width, atomic: op >= dag.AtomicLoad && op < dag.FirstTargetOp}
	if a.atomic = a.atomic || a.verb == updates; n.pointerAt() < 0 {
		a.space = bufferSpace
	}
	if test.Bits != 0 {
		a.bits = int(test.Bits)
	} else if n.types[0] == dag.I32 && strings.HasSuffix(n.info.Name, "FORMAT_D16") {
		a.bits = 16 // it is one channel
	} else if test.Extensions>>dag.NoExtension&1 == 0 {
		a.bits = pick(n.writer, 8, 16)
	}
	if a.bits < width && op >= dag.FirstTargetOp {
		a.align = naturalAlignment(a.bits)
		return a // the node says how it widens
	}
	if a.bits < width {
		extensions := []dag.Extension{dag.AnyExtension, dag.SignExtension, dag.ZeroExtension, dag.Truncation}
		a.extension = pick(n.writer, slices.DeleteFunc(extensions, func(e dag.Extension) bool {
			return test.Extensions>>e&1 == 0 || (e == dag.Truncation) != (a.verb == stores)
		})...)
	}
	if a.bits > width || a.bits < width && !n.types[0].IsInt() {
		panic(deadEnd{})
	}
	if a.align = naturalAlignment(a.bits); !a.atomic && n.chance(35) {
		a.align = pick(n.writer, 1, 2, 4, 4, 8)
	}
	if a.align = max(a.align, int(test.MinAlign)); a.verb == loads {
		a.qualifier = pick(n.writer, 0, 0, 0, dag.Invariant, dag.Volatile, chip.NoClobber)
	}
	return a
}
