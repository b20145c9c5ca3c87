package dagrun

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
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
	n := &node{Program: p, Node: p.f.Node(id), id: id, block: b}
	n.name = p.f.OpName(n.Op)
	for _, prefix := range []string{"strict_", "AMDGPUISD::", "llvm.amdgcn."} {
		n.name = strings.TrimPrefix(n.name, prefix)
	}
	if n.Op.IsLeaf() {
		return n
	}
	for _, v := range p.f.Operands(n.Node) {
		if p.f.Type(v).IsValue() || p.f.Def(v).Op.IsLeaf() {
			n.operands, n.in = append(n.operands, v), append(n.in, p.value(v))
		}
	}
	if n.Types[0].IsValue() {
		n.out = p.value(id.Value(0))
	}
	return n
}

// value returns the storage of a result. That of a leaf is filled once.
func (p *Program) value(v dag.Value) *Value {
	if p.values[v] == nil {
		p.values[v] = newValue(p.f.Type(v))
		if leaf := p.f.Def(v); leaf.Op.IsLeaf() {
			p.values[v].broadcast(p.leaf(leaf))
			if leaf.Op.IsUndef() {
				p.values[v].forget()
			} else if leaf.Types[0] == dag.I128 && leaf.Bits() < 0 {
				*p.values[v].Bits[2], *p.values[v].Bits[3] = allUndefined, allUndefined
			}
		}
	}
	return p.values[v]
}

// The target flags of a global, as in [TF=n].
var relocations = map[uint8]wave.Relocation{
	1: {ThroughGOT: true}, 2: {ThroughGOT: true}, 3: {ThroughGOT: true, High: true}, 4: {ThroughGOT: true},
	6: {High: true}, 10: {High: true},
}

func (p *Program) leaf(n *dag.Node) field {
	switch n.Op {
	case dag.Constant, dag.ConstantFP:
		p.Constants = append(p.Constants, uint32(n.Bits()))
	case dag.Register:
		return field{} // the only register that is an ordinary operand is the null one
	case dag.FrameIndex, dag.TargetFrameIndex:
		for _, object := range p.f.Stack {
			if int64(object.Index) == n.Bits() && object.Index < 0 {
				return field{bits: p.Layout.FixedObject(object.Offset)}
			}
		}
		return field{bits: p.Layout.StackObject(n.Bits(), 0, 0)}
	case dag.GlobalAddress, dag.TargetGlobalAddress, dag.ExternalSymbol, dag.TargetExternalSymbol:
		symbol := p.f.Symbols[n.Bits()]
		return field{bits: p.Layout.Reference(symbol.Name, symbol.Offset, relocations[symbol.TargetFlags])}
	}
	return field{bits: uint64(n.Bits())}
}

// operand returns the node that gives an operand.
func (n *node) operand(i int) *dag.Node { return n.f.Def(n.operands[i]) }

// result returns the storage of a result after the first.
func (n *node) result(i int) *Value { return n.value(n.id.Value(i)) }

func (n *node) compile() (func(), error) {
	if n.Op.IsLeaf() {
		return nil, nil
	}
	c, found := n.findCompiler()
	switch {
	case !found:
		return nil, errNoModel
	case len(n.in) < c.operands:
		return nil, fmt.Errorf("the node needs %d operands", c.operands)
	}
	if n.out == nil {
		n.out = newValue(dag.I32) // so that a node written without its result harms nothing
	}
	return c.compile(n)
}

func (n *node) findCompiler() (compiler, bool) {
	for _, table := range []map[string]compiler{controlNodes, structureNodes, arithmeticNodes, memoryNodes, laneNodes, systemNodes, tracedNodes} {
		if c, ok := table[n.name]; ok {
			return c, true
		}
	}
	if template, ok := elementwiseNodes[n.name]; ok {
		return compiler{1, func(n *node) (func(), error) { return n.elementwise(template) }}, true
	}
	for _, family := range []func() (compiler, bool){
		n.transferFamily, n.statusFamily, n.atomicFamily, n.bufferFamily, n.effectFamily, n.abiFamily, n.matrixFamily, n.reduceFamily,
	} {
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
