package dag

import (
	"bytes"
	"fmt"
	"math"
	"slices"
)

// A pasted tree leaves out its chains and everything below depth 10. What the text uses but does
// not define comes from outside: a chain is the entry token, and a value is a copy from a
// virtual register that nothing writes.

// outsideKey names an undefined result.
type outsideKey struct {
	id     label
	result uint8
}

// resolveForward fills in the operands that were not known when their users were read.
func (p *Parser) resolveForward() {
	b := &p.block
	undefined := b.forward[:0]
	for _, ref := range b.forward {
		def, found := b.ids.get(ref.id)
		if !found {
			undefined = append(undefined, ref)
			continue
		}
		if !p.f.Node(def.node).hasResult(ref.result) {
			p.failAtUse(ref, "%s", p.noSuchResult(ref.reference, def.node))
			return
		}
		p.setOperand(ref, def.node.Value(int(ref.result)))
	}
	if len(undefined) > 0 {
		p.bringFromOutside(undefined)
	}
}

func (p *Parser) setOperand(ref forwardRef, v Value) {
	p.f.Operands(p.f.Node(ref.user))[ref.operand] = v
	p.f.use(v)
}

func (p *Parser) failAtUse(ref forwardRef, format string, args ...any) {
	p.err = p.errorAtUse(ref, format, args...)
}

func (p *Parser) errorAtUse(ref forwardRef, format string, args ...any) *Error {
	e := p.f.Errorf(ref.user, format, args...)
	e.Column = int(ref.pos) + 1
	return e
}

func (p *Parser) noSuchResult(ref reference, node NodeID) string {
	types := appendTypes(nil, p.f.Node(node))
	if ref.result >= MaxResults && p.f.Node(node).hasResult(MaxResults-1) {
		return fmt.Sprintf("%s is past the last result that a node can have; the first are %s", ref, types)
	}
	return fmt.Sprintf("%s does not exist: the results of %s are %s", ref, ref.id, types)
}

func (r reference) String() string {
	if r.result > 0 {
		return fmt.Sprintf("%s:%d", r.id, r.result)
	}
	return r.id.String()
}

func (p *Parser) bringFromOutside(refs []forwardRef) {
	// One operand's type may give away another's. The bound keeps the work linear.
	const maxRounds = 8
	outside := outsideValues{Parser: p, values: map[outsideKey]Value{}, entry: NoValue}
	if p.isCaptured() || p.f.Ops.Conventions.IsKernel(p.f.CallingConv) {
		// Such a function is whole, so a missing node is a lost line. Only the entry token goes without saying.
		isLost := func(ref forwardRef) bool { return ref.id != label{} }
		if at := slices.IndexFunc(refs, isLost); at >= 0 {
			p.failAtUse(refs[at], "%s is not defined in this block; is a line missing?", refs[at].id)
			return
		}
	}
	refs = slices.DeleteFunc(refs, outside.resolveOrdering)
	for round := 0; round < maxRounds && len(refs) > 0; round++ {
		refs = slices.DeleteFunc(refs, outside.resolveValue)
	}
	if outside.guessing = p.isCrash; outside.guessing {
		refs = slices.DeleteFunc(refs, outside.resolveValue)
	}
	if len(refs) > 0 {
		p.failAtUse(refs[0], "%s is not defined, and its type cannot be inferred from this %s; "+
			"add a line that defines it", refs[0].reference, p.f.OpName(p.f.Node(refs[0].user).Op))
	}
}

// outsideValues makes the nodes that stand for one block's undefined operands.
type outsideValues struct {
	*Parser
	values   map[outsideKey]Value
	entry    Value
	guessing bool // an operand of a target's node gets the likeliest type
}

// resolveOrdering deals with ref if it is a chain or glue.
func (o *outsideValues) resolveOrdering(ref forwardRef) (done bool) {
	f := o.f
	user := f.Node(ref.user)
	operands, at := f.Operands(user), int(ref.operand)
	info := f.info(user.Op)
	hasChain := func() bool {
		return slices.ContainsFunc(operands, func(v Value) bool { return v != NoValue && f.isChain(v) })
	}
	last := at == len(operands)-1
	switch {
	case user.Op == TokenFactor,
		at == 0 && (user.HasChain() || info != nil && info.Properties&Chained != 0) && !hasChain(),
		last && user.Op >= FirstTargetOp && user.HasChain() && !hasChain():
		o.setOperand(ref, o.entryToken(ref))
		return true
	case last && ref.result > 0 && info != nil && !info.Signature.Variadic &&
		at-o.firstValue(user) == int(info.Signature.Operands):
		user.numOperands-- // glue to a node that is not here binds nothing
		return true
	}
	return false
}

// firstValue is Function.firstValue for a node whose operands may be missing.
func (o *outsideValues) firstValue(n *Node) int {
	if o.f.Operand(n, 0) == NoValue {
		return 0
	}
	return o.f.firstValue(n)
}

func (o *outsideValues) entryToken(ref forwardRef) Value {
	if o.entry != NoValue {
		return o.entry
	}
	first := o.block.first
	isEntry := func(n Node) bool { return n.Op == EntryToken && n.Types[0] == Chain }
	index := slices.IndexFunc(o.f.own.nodes[first:], isEntry)
	if o.entry = (first + NodeID(index)).Value(0); index < 0 {
		o.entry = o.add(ref, Node{Op: EntryToken, Types: [MaxResults]Type{Chain, Glue}})
		if ref.result > 0 || ref.operand > 0 || !o.f.Node(ref.user).HasChain() {
			o.f.Origins[o.entry.Node()].ID = noID // the id is that of some other node
		}
	}
	return o.entry
}

func (o *outsideValues) add(ref forwardRef, n Node, operands ...Value) Value {
	o.f.Origins = append(o.f.Origins, newOrigin(ref.id, o.f.Origins[ref.user].Line, int(ref.pos)))
	return o.f.AddNode(n, 0, operands...).Value(0)
}

// resolveValue deals with ref if its type is known by now.
func (o *outsideValues) resolveValue(ref forwardRef) (done bool) {
	f, key := o.f, outsideKey{ref.id, ref.result}
	v, known := o.values[key]
	if !known {
		t := o.inferType(f.Node(ref.user), int(ref.operand))
		if user := f.Node(ref.user); t.Bits() == 0 && o.guessing && user.Op >= FirstTargetOp {
			t = likeliestType(user)
			o.warn(o.errorAtUse(ref, "%s is not defined, and nothing gives its type; it is taken as %s",
				ref.reference, t))
		}
		if t.Bits() == 0 {
			return false
		}
		// The register gets its number when all the others are known.
		f.Regs = append(f.Regs, VirtualReg{Number: unnumbered, Type: t})
		f.Origins = append(f.Origins, newOrigin(label{}, f.Origins[ref.user].Line, int(ref.pos)))
		reg := f.AddLeaf(Register, t, int64(len(f.Regs)-1))
		v = o.add(ref, Node{Op: CopyFromReg, Flags: Divergent, Types: Types{t, Chain}}, o.entryToken(ref), reg)
		o.values[key] = v
		if o.chunk.headed {
			o.warn(o.errorAtUse(ref, "%s is not defined in this block; it is taken as an %s from outside",
				ref.reference, t))
		}
	}
	// Where the text marks divergence, a uniform user shows that its operand is uniform.
	user := f.Node(ref.user)
	if info := f.info(user.Op); !user.Divergent() && info != nil && info.Properties&AlwaysUniform == 0 {
		f.Def(v).Flags &^= Divergent
	}
	o.setOperand(ref, v)
	return true
}

func likeliestType(user *Node) Type {
	if user.Types[0].Bits() > 0 {
		return user.Types[0]
	}
	return I32
}

const unnumbered = math.MaxUint32

// numberOutsideRegisters gives the registers made for outside values the lowest free numbers.
func (p *Parser) numberOutsideRegisters() {
	var next uint64
	for i := range p.f.Regs {
		for reg := &p.f.Regs[i]; reg.Number == unnumbered; next++ {
			if _, taken := p.regs.get(label{number: next}); !taken {
				reg.Number = uint32(next)
			}
		}
	}
}

// inferType returns the type that n requires of an operand, or NoType.
func (o *outsideValues) inferType(n *Node, operand int) Type {
	info := o.f.info(n.Op)
	if info == nil {
		return NoType
	}
	first, results := o.firstValue(n), int(info.Signature.Results)
	typeAt := func(position int) Type {
		if position < results {
			return n.Types[position%MaxResults]
		}
		if i := first + position - results; i < n.NumOperands() && o.f.Operand(n, i) != NoValue {
			return o.f.Type(o.f.Operand(n, i))
		}
		return NoType
	}
	position := results + operand - first
	for _, c := range info.Signature.Constraints {
		a, b := int(c.A), int(c.B)
		switch {
		case c.Kind == IsType && a == position:
			return c.Type
		case c.Kind == SameType && a == position && typeAt(b) != NoType:
			return typeAt(b)
		case c.Kind == SameType && b == position && typeAt(a) != NoType:
			return typeAt(a)
		case c.Kind == ElemOf && a == position && typeAt(b) != NoType:
			return typeAt(b).Elem()
		}
	}
	return o.customaryType(n, operand-first, typeAt(results))
}

// customaryType covers what signatures cannot say. index counts value operands, and firstType is
// the type of the first of them.
func (o *outsideValues) customaryType(n *Node, index int, firstType Type) Type {
	result := n.Types[0]
	if memory := o.f.MemOperand(n); memory != nil && n.Op < FirstTargetOp {
		switch stores := n.Op == Store || n.Op == AtomicStore; {
		case stores && index == 1, !stores && index == 0:
			return o.f.Ops.Conventions.PointerType(memory.Space)
		case stores && index == 0 && memory.Extension == Truncation:
			return I32
		case stores && index == 0 && memory.Bits > 64 && memory.Bits%32 == 0:
			return Vector(I32, int(memory.Bits/32))
		case stores && index == 0:
			return Int(int(memory.Bits))
		}
	}
	switch n.Op {
	case CopyToReg:
		return firstType
	case BuildPair:
		return Int(result.Bits() / 2)
	case BuildVector, ScalarToVector:
		return result.Elem()
	case Shl, Srl, Sra, RotL, RotR, FShl, FShr:
		if result.Elem() == I16 {
			return result
		}
		return I32
	case InsertElement:
		if index == 1 {
			return result.Elem()
		}
		return I32
	case ExtractElement, FLdexp:
		if index == 1 {
			return I32
		}
	}
	return NoType
}

// readCrash reads the first line of a "Cannot select" message.
func (p *Parser) readCrash() {
	if p.isCrash = true; p.at(intrinsicLeadIn) {
		p.readLoneIntrinsic()
	} else {
		p.readNode()
	}
}

// readLoneIntrinsic reads "intrinsic %llvm.amdgcn.x", which is all that LLVM says when it cannot
// select one. It makes up a call, so that selection can say what the intrinsic needs.
func (p *Parser) readLoneIntrinsic() {
	p.needBlock()
	p.expect("intrinsic %")
	f, start := p.f, p.pos
	name := p.spellings.lookup(bytes.TrimRight(p.opWord(), "."))
	p.warn(&Error{p.file, int(p.line), start + 1, "the message names only " + name.text +
		", so its types and operands are made up; gcn-isel capture gives the real ones"})
	call, first := Node{Op: p.opOf(name)}, len(f.own.operands)
	var info OpInfo
	if name.op != NoOp {
		info = *f.info(name.op)
	}
	types := info.Signature.plainestTypes()
	results := copy(call.Types[:MaxResults-1], types[:info.Signature.Results])
	if info.Properties&Chained != 0 || results == 0 {
		call.Types[results] = Chain
		token := Node{Op: EntryToken, Types: Types{Chain, Glue}}
		entry := p.addNode(&token, first, newOrigin(label{}, p.line, start))
		f.own.operands = append(f.own.operands, entry.Value(0))
	}
	if info.Properties&Memory != 0 {
		call.Flags, call.detail = HasMemory, uint32(len(f.Memory))
		f.Memory = append(f.Memory, MemOperand{Flags: Reads | Writes, Space: 1, Bits: 32, Align: 4})
	}
	for _, t := range types[info.Signature.Results:] {
		operand := leafKey{op: Undef, typ: t}
		if t.IsInt() && !t.IsVector() {
			operand.op = TargetConstant // which also serves where an immediate is required
		}
		f.own.operands = append(f.own.operands, p.addLeaf(operand, start))
	}
	for _, v := range f.own.operands[first:] {
		f.use(v)
	}
	p.block.lastInner = p.addNode(&call, first, newOrigin(label{number: 1}, p.line, start))
}
