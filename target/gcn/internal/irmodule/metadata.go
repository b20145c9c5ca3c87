package irmodule

import (
	"cmp"
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

type numberedNode struct {
	number uint64
	at     position
}

// attachment is "!name !12" or "!name !{...}".
type attachment struct {
	name string
	node position
}

// Operand is an element of a metadata tuple: a string, or a constant with its type. Of any other,
// it is the zero Operand.
type Operand struct {
	Text  string
	Type  *Type
	Value Address

	node position // of a tuple in the tuple
}

func (c *cursor) attachment() attachment {
	a := attachment{name: c.name(), node: c.here()}
	c.skipNode()
	return a
}

func (c *cursor) skipNode() {
	c.expect('!')
	isSpecialized := isWordByte(c.peek()) && !isDigit(c.peek())
	if c.skipToken(); isSpecialized {
		c.skipToken()
	}
}

// AppendAttached appends the elements of the tuple, if any, that is attached to a function under a name.
func (m *Module) AppendAttached(operands []Operand, f *Function, name string) ([]Operand, error) {
	for _, a := range m.attachments[f.attachments.start:f.attachments.end] {
		if a.name == name {
			return m.appendTuple(operands, a.node)
		}
	}
	return operands, nil
}

// Named reads the tuples that named metadata lists, such as those of llvm.printf.fmts.
// It is nil only if the module has no such name.
func (m *Module) Named(name string) ([][]Operand, error) {
	at, ok := m.namedMetadata[name]
	if !ok {
		return nil, nil
	}
	list, err := m.appendTuple(nil, at)
	if err != nil {
		return nil, err
	}
	tuples := make([][]Operand, 0, len(list))
	read := map[position][]Operand{} // a list may name one long tuple many times
	for _, element := range list {
		if element.node == 0 {
			continue
		}
		r := m.readerAt(element.node)
		if r.follow(); r.err != nil {
			return nil, r.err
		}
		definition := r.here()
		if _, done := read[definition]; !done {
			if read[definition], err = m.appendTuple(nil, definition); err != nil {
				return nil, err
			}
		}
		tuples = append(tuples, read[definition])
	}
	return tuples, nil
}

// follow moves from a reference such as !12 to the node's definition.
func (r *reader) follow() {
	start := int(r.here())
	if !r.accept('!') || !isDigit(r.peek()) {
		r.pos = start
		return
	}
	number := r.unsigned(64)
	byNumber := func(node numberedNode, number uint64) int { return cmp.Compare(node.number, number) }
	if i, found := slices.BinarySearchFunc(r.m.nodes, number, byNumber); !found {
		r.fail("the metadata !%d is not defined", number)
	} else if r.err == nil {
		r.pos = int(r.m.nodes[i].at)
	}
}

func (m *Module) appendTuple(operands []Operand, at position) ([]Operand, error) {
	r := m.readerAt(at)
	r.follow()
	r.expect('!')
	r.expect('{')
	for i := 0; r.more(i, '}'); i++ {
		operands = reuse.Append(operands, r.operand())
	}
	return operands, r.result()
}

func (r *reader) operand() (operand Operand) {
	start := r.here()
	switch {
	case r.acceptWord("null"):
	case !r.accept('!'):
		if operand.Type = r.readType(); operand.Type.Kind == Integer || operand.Type.Kind == Pointer {
			operand.Value = r.address(operand.Type)
		} else {
			for r.peek() != ',' && r.peek() != '}' && !r.atEnd() {
				r.skipToken()
			}
		}
	case r.peek() == '"':
		operand.Text = r.quoted()
	default:
		r.pos, operand.node = int(start), start
		r.skipNode()
	}
	return operand
}
