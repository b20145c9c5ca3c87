package dagrun

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
)

// node is a node being compiled.
type node struct {
	*Program
	*dag.Node
	id       dag.NodeID
	block    *block
	name     string      // without "strict_", "AMDGPUISD::" or "llvm.amdgcn."
	operands []dag.Value // without chains and glue
	in       []*Value    // their values
	out      *Value      // the first result
}

// compiler turns one kind of node into the work that it does in each run, which may be nil.
type compiler struct {
	operands int // the least that the node must have
	compile  func(n *node) (func(), error)
}

// always adapts a compiler that cannot fail.
func always(operands int, compile func(n *node) func()) compiler {
	return compiler{operands, func(n *node) (func(), error) { return compile(n), nil }}
}

var errNoModel = errors.New("the node has no model")

func (p *Program) node(id dag.NodeID, b *block) *node {
	n := p.kept.nodes.New()
	n.Program, n.Node, n.id, n.block = p, p.f.Node(id), id, b
	n.name = p.f.OpName(n.Op)
	for _, prefix := range [...]string{"strict_", "AMDGPUISD::", "llvm.amdgcn."} {
		n.name = strings.TrimPrefix(n.name, prefix)
	}
	n.operands, n.in = p.kept.operandLists.Take(n.NumOperands())[:0], p.kept.valueLists.Take(n.NumOperands())[:0]
	for _, v := range p.f.Operands(n.Node) {
		if p.f.Type(v).IsValue() || p.f.Def(v).Op.IsLeaf() {
			n.operands, n.in = append(n.operands, v), append(n.in, p.value(v))
		}
	}
	return n
}

// value returns the storage of a result.
func (p *Program) value(v dag.Value) *Value {
	switch def := p.f.Def(v); {
	case p.values[v] != nil:
	case def.Op.IsLeaf():
		p.values[v] = p.leafValue(def)
	default:
		p.values[v] = p.newValue(p.f.Type(v))
	}
	return p.values[v]
}

// leafKey is what a leaf holds. Leaves that hold the same share their storage, which is filled once.
type leafKey struct {
	t dag.Type
	x field
}

func (p *Program) leafValue(leaf *dag.Node) *Value {
	key := leafKey{leaf.Types[0], p.leaf(leaf)}
	if v := p.leaves[key]; v != nil {
		return v
	}
	v := p.newValue(key.t)
	switch v.broadcast(key.x); {
	case key.x == poison:
		v.forget()
	case key.t == dag.I128 && leaf.Bits() < 0:
		v.words(2, 2).broadcast(field{bits: allBits})
	}
	p.leaves[key], v.isConstant = v, key.x != poison
	return v
}

func (p *Program) leaf(n *dag.Node) field {
	switch n.Op {
	case dag.Constant, dag.ConstantFP:
		p.Constants = append(p.Constants, uint32(n.Bits()))
	case dag.Register:
		return field{} // the only register that is an ordinary operand is the null one
	case dag.FrameIndex, dag.TargetFrameIndex:
		return field{bits: p.Layout.StackObject(p.f.Stack, int32(n.Bits()))}
	case dag.GlobalAddress, dag.TargetGlobalAddress, dag.ExternalSymbol, dag.TargetExternalSymbol:
		symbol := p.f.Symbols[n.Bits()]
		return field{bits: p.Layout.Reference(symbol, p.CPU.Names.SymbolFlag(symbol.TargetFlags))}
	}
	if n.Op.IsUndef() {
		return poison
	}
	return field{bits: uint64(n.Bits())}
}

// operand returns the node that gives an operand.
func (n *node) operand(i int) *dag.Node { return n.f.Def(n.operands[i]) }

// result returns the storage of a result after the first.
func (n *node) result(i int) *Value { return n.value(n.id.Value(i)) }

func (n *node) compile() (func(), error) {
	if shared := n.sharedResult(); shared != nil {
		n.values[n.id.Value(0)] = shared
		return nil, nil
	}
	if n.Types[0].IsValue() {
		n.out = n.result(0)
	}
	c, found := n.findCompiler()
	switch {
	case !found:
		return nil, errNoModel
	case len(n.in) < c.operands:
		return nil, fmt.Errorf("the node needs %d operands", c.operands)
	}
	if n.out == nil {
		n.out = n.discarded // so that a node written without its result harms nothing
	}
	return c.compile(n)
}

// namedNodes has the nodes that go by their whole names and do not cross lanes.
var namedNodes = sync.OnceValue(func() map[string]compiler {
	all := map[string]compiler{}
	for name, template := range elementwiseNodes() {
		all[name] = compiler{1, func(n *node) (func(), error) { return n.elementwise(template) }}
	}
	for _, table := range []func() map[string]compiler{
		pointerNodes, systemNodes, memoryNodes, arithmeticNodes, structureNodes, controlNodes,
	} {
		maps.Copy(all, table())
	}
	return all
})

func (n *node) findCompiler() (compiler, bool) {
	if c, ok := n.wideFamily(); ok {
		return c, true
	}
	if c, ok := namedNodes()[n.name]; ok {
		return c, true
	}
	if c, ok := firstFamily(n.transferFamily, n.statusFamily, n.atomicFamily, n.bufferFamily, n.abiFamily); ok {
		return c, true
	}
	n.crossesLanes = true
	for _, table := range []func() map[string]compiler{laneNodes, tracedNodes, graphicsNodes} {
		if c, ok := table()[n.name]; ok {
			return c, true
		}
	}
	return firstFamily(n.effectFamily, n.scaledFamily, n.matrixFamily, n.reduceFamily, n.imageFamily)
}

func firstFamily(families ...func() (compiler, bool)) (compiler, bool) {
	for _, family := range families {
		if c, ok := family(); ok {
			return c, true
		}
	}
	return compiler{}, false
}

// perLane runs body for each lane whose value may be wanted.
func (n *node) perLane(body func(lane int)) func() {
	p := n.Program
	return func() {
		for lane := range p.focus.Lanes() {
			body(lane)
		}
	}
}

// scalarResult computes the node's result, of up to 64 bits, lane by lane.
func (n *node) scalarResult(compute func(lane int) field) func() {
	return n.perLane(func(lane int) { n.out.setScalar(lane, compute(lane)) })
}
