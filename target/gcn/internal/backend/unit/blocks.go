package unit

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/borrow"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// NumBlocks returns one more than the last block, for loops to range over.
func (u *Unit) NumBlocks() machine.BlockID { return machine.BlockID(len(u.Blocks)) }

// AnalyzeFlow makes Flow describe the blocks' successors.
func (u *Unit) AnalyzeFlow() {
	u.addEdges()
	u.Flow.Analyze()
}

// FindOrderAndLoops is a quicker [Unit.AnalyzeFlow], after which Flow may lack predecessors and dominators.
func (u *Unit) FindOrderAndLoops() {
	u.addEdges()
	if hasCycle := u.Flow.Search(); hasCycle {
		u.Flow.Analyze()
	}
}

func (u *Unit) addEdges() {
	u.Flow.Reset(len(u.Blocks))
	for b := range u.NumBlocks() {
		for _, edge := range u.Successors(b) {
			u.Flow.AddEdge(b, edge.To)
		}
	}
}

// Reorder lays the blocks out in the given order and numbers them from 0. It drops those that the
// order leaves out, to which nothing that is kept may refer. It uses the memory of [Unit.Arena].
func (u *Unit) Reorder(order []machine.BlockID) {
	old := append(borrow.Room[machine.Block](u.Arena(), len(u.Blocks)), u.Blocks...)
	u.Blocks = u.Blocks[:len(order)]
	for i, b := range order {
		old[b].Number = uint32(i)
		u.Blocks[i] = old[b]
	}
	for b := range u.NumBlocks() {
		successors, head, body := u.Successors(b), u.Head(b), u.Body(b)
		for i := range successors {
			successors[i].To = machine.BlockID(old[successors[i].To].Number)
		}
		for i := range head {
			u.renumberTargets(&head[i], old)
		}
		for i := range body { // a wait may stand between two terminators
			if u.Info(&body[i]).Is(isa.Terminator | isa.Branch) {
				u.renumberTargets(&body[i], old)
			}
		}
	}
}

// renumberTargets replaces each block that an instruction names with its number.
func (u *Unit) renumberTargets(in *machine.Instr, blocks []machine.Block) {
	operands := u.OperandsOf(in)
	for i := range operands {
		if o := &operands[i]; o.Kind == machine.BlockRef {
			o.Value = int32(blocks[o.Block()].Number)
		}
	}
}
