package dagrun

import (
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// storage is what a [Program] keeps from one function to the next.
type storage struct {
	nodes        wave.Slab[node]
	applications wave.Slab[application]
	strictSteps  wave.Slab[strictStep]
	values       wave.Slab[Value]
	registers    wave.Slab[Register]
	summaries    wave.Slab[openLanes]
	steps        wave.Slab[step]
	operandLists wave.Slab[dag.Value]
	valueLists   wave.Slab[*Value]
	rowLists     wave.Slab[*wave.Row]

	// operations holds those that have been looked up. They are bound to the program's Env.
	operations map[operationKey]*ops.Op
	inputs     wave.Recall
}

var sparePrograms = sync.Pool{New: func() any {
	return &Program{kept: &storage{operations: map[operationKey]*ops.Op{}}}
}}

// newProgram returns an empty program that lasts until the arena is released.
func newProgram(arena *wave.Arena) *Program {
	p := sparePrograms.Get().(*Program)
	p.arena = arena
	arena.OnRelease(p.release)
	return p
}

func (p *Program) release() {
	s := p.kept
	s.nodes.Reset()
	s.applications.Reset()
	s.strictSteps.Reset()
	s.values.Reset()
	s.registers.Reset()
	s.summaries.Reset()
	s.steps.Reset()
	s.operandLists.Reset()
	s.valueLists.Reset()
	s.rowLists.Reset()
	*p = Program{kept: s, values: p.values}
	sparePrograms.Put(p)
}
