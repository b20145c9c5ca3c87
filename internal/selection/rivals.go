package selection

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/isel"
)

func (s *Selector) identify(id table.RuleID) isel.Rule { return isel.Rule(s.table.Identify(id)) }

// rival is a rule that was tried on a node.
type rival struct {
	isel.Rival
	fits       bool // only the processor may be wrong
	notUniform bool
}

func publicRivals(rivals []rival) (public []isel.Rival) {
	for _, r := range rivals {
		public = append(public, r.Rival)
	}
	return public
}

// What each kind of miss adds to a rival's distance.
const (
	notUniformDistance = 1
	featureDistance    = 2
	testDistance       = 5
	shapeDistance      = 7
	typeDistance       = 8
	accessDistance     = 9
	// A rule is a near miss if one thing in the node keeps it from matching.
	nearDistance = accessDistance
)

// rivals tries every rule for a node's operation, on any processor, without the filters, and says
// why each fails. It runs the same steps as the matcher, so the two cannot disagree.
func (w *Worker) rivals(id dag.NodeID) (rivals []rival) {
	t, op := w.s.table, w.opForRules(w.f.Node(id))
	for i := range t.Rules {
		if t.Rules[i].Op != op {
			continue
		}
		rival := w.replay(id, &t.Rules[i])
		rival.Rule = w.s.identify(table.RuleID(i))
		var lacks []string
		for _, condition := range t.ConditionLists.At(t.Rules[i].Conditions) {
			if needs := t.Conditions[condition].Needs; !w.set.Holds(condition) && !slices.Contains(lacks, needs) {
				lacks = append(lacks, needs)
			}
		}
		if len(lacks) > 0 {
			if !rival.Remote {
				needs := strings.Join(lacks, " and ")
				rival.Reason = fmt.Sprintf("needs %s, which %s does not have", needs, w.s.target.Name)
			}
			if rival.Distance += featureDistance * len(lacks); !rival.fits {
				rival.Distance += nearDistance
			}
			rival.Remote, rival.notUniform = !rival.fits, false
		}
		rivals = append(rivals, rival)
	}
	return rivals
}

// replay runs a rule's steps on a node and gathers its hooks' reasons. To measure how near the
// rule came, it goes on past a failed step for as long as the later ones are safe to run.
func (w *Worker) replay(id dag.NodeID, rule *table.Rule) (r rival) {
	n := w.f.Node(id)
	w.begin(id, &w.states[id], n.Divergent() || w.readsVector(w.valueOperands(n)))
	w.bindOperands(n)
	state := w.states[id]
	if state.rule != noProgram {
		w.vector = state.marks&inVector != 0
	}
	triedAsScalar := state.rule == noProgram && w.isUniform(n)
	w.asked.Explaining, w.reasons = true, w.reasons[:0]
	defer func() { w.asked.Explaining = false }()

	steps, wrongType, hooksAreSafe := w.s.table.Steps.At(rule.Steps), false, true
	for i, step := range steps {
		if !hooksAreSafe && !isStructural(step.Kind) {
			break
		}
		earlier := len(w.reasons)
		if w.run(steps[i:i+1]) == 1 || step.Kind == table.CheckScalar && step.Slot == 0 && triedAsScalar ||
			step.Kind == table.CheckType && wrongType { // one wrong type brings others with it
			continue
		}
		w.reasons = w.reasons[earlier:]
		distance := w.distanceOf(step)
		if remote := distance >= typeDistance; r.Distance == 0 || remote && !r.Remote {
			r.Reason, r.Remote = w.describeMiss(step), remote
		}
		r.notUniform = step.Kind == table.CheckUniform && (r.Distance == 0 || r.notUniform)
		r.Distance += distance
		wrongType = wrongType || step.Kind == table.CheckType
		hooksAreSafe = hooksAreSafe && distance <= testDistance && step.Kind != table.CheckInt
		if !isPlainTest(step.Kind) || step.Kind == table.CheckType && w.typeCountsOperands(w.slots[step.Slot]) {
			break
		}
	}
	r.fits = r.Distance == 0 || r.Distance == notUniformDistance
	return r
}

// typeCountsOperands reports whether b binds a node such as BUILD_VECTOR, which with the wrong type
// may lack the operands that later steps read.
func (w *Worker) typeCountsOperands(b isel.Binding) bool {
	op := w.f.Def(valueOf(b)).Op
	return op == dag.BuildVector || op == dag.ConcatVectors
}

// isPlainTest reports whether the steps after one of this kind find their slots filled even if it fails.
func isPlainTest(kind table.StepKind) bool {
	switch kind {
	case table.CheckType, table.CheckInt, table.CheckSame, table.CheckOneUse, table.CheckUnused, table.CheckUsed,
		table.CheckFlags, table.CheckMode, table.CheckMemory, table.CheckScalar, table.CheckVector, table.CheckBank,
		table.CheckUniform, table.CheckBus:
		return true
	}
	return false
}

// isStructural reports whether a step only looks at the graph. The others call hooks or make
// nodes, and may rely on the types and constants that the pattern states.
func isStructural(kind table.StepKind) bool {
	return isPlainTest(kind) || kind == table.CheckOp || kind == table.CheckCount || kind == table.CheckFoldable ||
		kind == table.LoadOperands || kind == table.LoadRest
}

func (w *Worker) distanceOf(failed table.Step) int {
	switch failed.Kind {
	case table.CheckUniform:
		return notUniformDistance
	case table.CheckType, table.CheckCount:
		return typeDistance
	case table.CheckOp:
		if dag.Op(failed.Arg).IsCondCode() {
			return typeDistance
		}
		return shapeDistance
	case table.CheckMemory:
		access := w.f.MemOperand(w.f.Def(valueOf(w.slots[failed.Slot])))
		if memoryMiss(access, w.s.table.MemoryTests[failed.Arg]) != underaligned {
			return accessDistance
		}
	}
	return testDistance
}

// nearest returns the near misses, best first and one for each reason, or else the best rival.
// It leaves out a rule that lacks more features than another, and a remote one if the processor
// has a nearer.
func nearest(rivals []rival) (near []rival) {
	rivals = slices.Clone(rivals)
	slices.SortStableFunc(rivals, func(a, b rival) int { return cmp.Compare(a.Distance, b.Distance) })
	for _, r := range rivals {
		repeats := func(known rival) bool {
			isAlike := known.fits && r.fits || !known.fits && r.Remote
			return known.Reason == r.Reason || known.Distance < r.Distance && isAlike
		}
		if r.Reason != "" && (len(near) == 0 || r.Distance <= nearDistance && !slices.ContainsFunc(near, repeats)) {
			near = append(near, r)
		}
	}
	return near
}
