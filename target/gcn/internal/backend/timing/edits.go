package timing

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/borrow"
)

// Edits collects instructions to insert into and remove from the bodies of blocks, and leaves the
// function as it is until [Edits.Apply]. A pass that visits a block again starts its edits afresh.
type Edits struct {
	f       *machine.Function
	list    []edit
	ofBlock []machine.Span[edit]
	current *machine.Span[edit]
}

type edit struct {
	at      int32
	removes bool
	instr   machine.Instr
}

// Reset drops all edits, and makes the next ones those of f.
func (e *Edits) Reset(f *machine.Function, arena *borrow.Arena) {
	const manyPerInstr = 2
	e.f, e.ofBlock = f, borrow.Zeros[machine.Span[edit]](arena, len(f.Blocks))
	e.list = borrow.Room[edit](arena, manyPerInstr*(len(f.Instrs)+len(f.Blocks)))
}

// Begin starts the edits of a block, which must then come in the order of their places.
func (e *Edits) Begin(b machine.BlockID) {
	e.current = &e.ofBlock[b]
	e.current.Start, e.current.End = uint32(len(e.list)), uint32(len(e.list))
}

// Insert adds an instruction before the one with an index in the block's body. The pointer is valid
// until the next edit.
func (e *Edits) Insert(at int, op machine.Opcode, operands ...machine.Operand) *machine.Instr {
	in := &e.add(edit{at: int32(at), instr: machine.Instr{Op: op, Node: machine.NoNode}}).instr
	e.f.SetOperands(in, operands...)
	return in
}

// Remove drops the instruction with an index in the block's body.
func (e *Edits) Remove(at int) { e.add(edit{at: int32(at), removes: true}) }

func (e *Edits) add(next edit) *edit {
	e.list = append(e.list, next)
	e.current.End++
	return &e.list[len(e.list)-1]
}

// Apply makes the edits.
func (e *Edits) Apply() {
	if len(e.list) == 0 {
		return
	}
	w := e.f.Rewrite()
	for b, span := range e.ofBlock {
		head, body := w.Begin(machine.BlockID(b))
		w.Keep(head...)
		w.EndHead()
		next := int32(0)
		for i := span.Start; i < span.End; i++ {
			edit := &e.list[i]
			w.Keep(body[next:edit.at]...)
			if next = edit.at; edit.removes {
				next++
			} else {
				w.Keep(edit.instr)
			}
		}
		w.Keep(body[next:]...)
		w.End()
	}
	w.Finish()
}
