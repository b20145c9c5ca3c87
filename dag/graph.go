package dag

import "github.com/gcn-isel/gcn-isel/internal/reuse"

// Graph stores nodes and their operands. The zero Graph is empty and ready for use.
type Graph struct {
	// A graph made by Extend reads the nodes of its base in place and owns only those added since.
	base, own store
}

type store struct {
	nodes    []Node
	operands []Value
}

// operandNode is Def of Operand for a graph that is not an extension, at half the cost.
func (s *store) operandNode(n *Node, i uint32) *Node { return &s.nodes[s.operands[n.first+i].Node()] }

// Reset empties the graph and keeps its memory.
func (g *Graph) Reset() {
	*g = Graph{own: store{g.own.nodes[:0], g.own.operands[:0]}}
}

// Grow makes room for about n more nodes and their operands.
func (g *Graph) Grow(n int) {
	g.own = store{reuse.WithRoom(g.own.nodes, n), reuse.WithRoom(g.own.operands, n*3/2)}
}

// Extend makes g a view of base to which nodes can be added without changing base, so that
// several goroutines can extend one graph at once. Use counts of base's nodes stay as they are.
// base must not itself be an extension.
func (g *Graph) Extend(base *Graph) {
	g.Reset()
	g.base = base.own
}

// Len returns the number of nodes, leaves included.
func (g *Graph) Len() int { return len(g.base.nodes) + len(g.own.nodes) }

// Nodes returns the nodes of a graph that is not an extension, indexed by NodeID, for reading.
func (g *Graph) Nodes() []Node { return g.own.nodes }

// Node returns a node. The pointer is valid for reading even after more nodes are added.
func (g *Graph) Node(id NodeID) *Node {
	if uint(id) < uint(len(g.base.nodes)) {
		return &g.base.nodes[id]
	}
	return &g.own.nodes[int(id)-len(g.base.nodes)]
}

// Def returns the node that gives v.
func (g *Graph) Def(v Value) *Node { return g.Node(v.Node()) }

// Type returns the type of v.
func (g *Graph) Type(v Value) Type { return g.Def(v).Types[v&3] }

// Operands returns the operands of an inner node, chains and glue included.
func (g *Graph) Operands(n *Node) []Value {
	if int(n.first) < len(g.base.operands) {
		return g.base.operands[n.first:][:n.numOperands]
	}
	return g.own.operands[int(n.first)-len(g.base.operands):][:n.numOperands]
}

// Operand returns one operand of an inner node.
func (g *Graph) Operand(n *Node, i int) Value {
	at := int(n.first) + i
	if uint(at) < uint(len(g.base.operands)) {
		return g.base.operands[at]
	}
	return g.own.operands[at-len(g.base.operands)]
}

// AddLeaf adds a leaf with the detail that [Node.Bits] describes. Leaves that name something
// rather than give a value (blocks, condition codes, value types) have the type Chain.
func (g *Graph) AddLeaf(op Op, t Type, bits int64) Value {
	g.own.nodes = append(g.own.nodes, Node{Op: op, Types: Types{t}, first: uint32(bits >> 32), detail: uint32(bits)})
	return NodeID(g.Len() - 1).Value(0)
}

// AddNode adds an inner node with the Op, Flags and Types of n, the detail that [Node.Detail]
// describes, and at most MaxOperands operands, which must already be in the graph.
func (g *Graph) AddNode(n Node, detail uint32, operands ...Value) NodeID {
	n.uses = [MaxResults]uint8{}
	n.numOperands = uint16(len(operands))
	n.first = uint32(len(g.base.operands) + len(g.own.operands))
	n.detail = detail
	for _, v := range operands {
		g.use(v)
		g.own.operands = append(g.own.operands, v)
	}
	g.own.nodes = append(g.own.nodes, n)
	return NodeID(g.Len() - 1)
}

// use counts one more use of v.
func (g *Graph) use(v Value) {
	if i := int(v.Node()) - len(g.base.nodes); i >= 0 {
		g.own.nodes[i].use(v.Result())
	}
}

// Constant returns the bits of v if it is an integer or floating-point constant.
func (g *Graph) Constant(v Value) (bits int64, ok bool) {
	n := g.Def(v)
	return n.Bits(), n.Op.IsConstant()
}
