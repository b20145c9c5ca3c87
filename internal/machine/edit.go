package machine

// Rewriter writes a function's instructions anew, block by block, while the old ones stay readable.
// That is how a pass inserts, removes and moves instructions in linear time:
//
//	w := f.Rewrite()
//	for b := range BlockID(len(f.Blocks)) {
//		head, body := w.Begin(b)
//		w.Keep(head...)
//		w.EndHead()
//		// Keep or Emit for each of body
//		w.End()
//	}
//	w.Finish()
//
// Every block must be written exactly once, in any order.
type Rewriter struct {
	f     *Function
	old   []Instr
	block BlockID
}

// Rewrite starts to write the function anew. Until Finish, only the blocks that have been written
// can be read through the function, and the others through the Rewriter.
func (f *Function) Rewrite() Rewriter {
	w := Rewriter{f: f, old: f.Instrs}
	f.Instrs = f.spare[:0]
	if cap(f.Instrs) < len(w.old) {
		f.Instrs = make([]Instr, 0, 2*len(w.old))
	}
	return w
}

// Old returns the instructions of a block that has not been begun.
func (w *Rewriter) Old(b BlockID) (head, body []Instr) {
	block := &w.f.Blocks[b]
	return w.old[block.Head.Start:block.Head.End], w.old[block.Body.Start:block.Body.End]
}

// Begin starts a block, and returns its old instructions.
func (w *Rewriter) Begin(b BlockID) (head, body []Instr) {
	head, body = w.Old(b)
	at := uint32(len(w.f.Instrs))
	w.block = b
	w.f.Blocks[b].Head = Span[Instr]{Start: at, End: at}
	return head, body
}

// EndHead makes the instructions written so far the block's head. Without it the head is empty.
func (w *Rewriter) EndHead() { w.f.Blocks[w.block].Head.End = uint32(len(w.f.Instrs)) }

// End ends the block that was begun last.
func (w *Rewriter) End() {
	block := &w.f.Blocks[w.block]
	block.Body = Span[Instr]{Start: block.Head.End, End: uint32(len(w.f.Instrs))}
}

// Written returns what has been written of the current block's body.
func (w *Rewriter) Written() []Instr { return w.f.Instrs[w.f.Blocks[w.block].Head.End:] }

// Keep appends instructions that exist already.
func (w *Rewriter) Keep(instrs ...Instr) { w.f.Instrs = append(w.f.Instrs, instrs...) }

// Emit appends a new instruction. The pointer is valid until the next one is appended.
func (w *Rewriter) Emit(op Opcode, operands ...Operand) *Instr {
	f := w.f
	f.Instrs = append(f.Instrs, Instr{Op: op, Node: NoNode})
	in := &f.Instrs[len(f.Instrs)-1]
	f.SetOperands(in, operands...)
	return in
}

// Finish ends the rewrite, and keeps the memory of the old instructions for the next.
func (w *Rewriter) Finish() { w.f.spare = w.old }

// SetOperands gives an instruction a new list of operands.
func (f *Function) SetOperands(in *Instr, operands ...Operand) {
	in.First, in.Count = uint32(len(f.Operands)), uint16(len(operands))
	f.Operands = append(f.Operands, operands...)
}

// NewBlock adds an empty block with no successors at the end of the layout. Its number is the
// caller's to give.
func (f *Function) NewBlock() BlockID {
	f.Blocks = append(f.Blocks, Block{})
	return BlockID(len(f.Blocks) - 1)
}

// SetSuccessors replaces the edges that leave a block.
func (f *Function) SetSuccessors(b BlockID, edges ...Edge) {
	start := uint32(len(f.Edges))
	f.Edges = append(f.Edges, edges...)
	f.Blocks[b].Successors = Span[Edge]{Start: start, End: uint32(len(f.Edges))}
}
