package selection

import (
	"fmt"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/isel"
)

// boundHook is the function behind one entry of Table.Hooks.
type boundHook struct {
	predicate isel.Predicate
	complex   isel.ComplexPattern
	transform isel.Transform

	// A ComplexPattern that passesOthers need not be called on a value whose operation it does not look at.
	looksAt      table.OpFilter
	passesOthers bool
	otherOutputs isel.Binding
}

// passThrough sets the outputs of a ComplexPattern for a value that it does not look at.
func (h *boundHook) passThrough(b isel.Binding, out []isel.Binding) {
	for i := range out {
		out[i] = b
		b = h.otherOutputs
	}
}

func (s *Selector) bindHooks() (unbound []error) {
	s.hooks = make([]boundHook, len(s.table.Hooks))
	for i, hook := range s.table.Hooks {
		bound, found := &s.hooks[i], false
		for _, hooks := range s.target.Hooks {
			found = lookup(hooks.Predicates, hook, table.PredicateHook, &bound.predicate) ||
				lookup(hooks.ComplexPatterns, hook, table.ComplexHook, &bound.complex) ||
				lookup(hooks.Transforms, hook, table.TransformHook, &bound.transform) || found
		}
		if s.target.GuardHooks {
			*bound = bound.guarded(hook.Name)
		}
		bound.looksAt = table.FilterOf(hook.LooksAt...)
		bound.passesOthers = hook.PassesOthers && hook.LooksAt != nil
		bound.otherOutputs = isel.Imm(int64(hook.OtherOutputs))
		if !found {
			unbound = append(unbound, s.unbound(hook.Name, hook.Kind.String(), hook.Pos))
		}
	}
	return unbound
}

func lookup[F any](functions map[string]F, hook table.Hook, kind table.HookKind, into *F) bool {
	f, ok := functions[hook.Name]
	if ok = ok && hook.Kind == kind; ok {
		*into = f
	}
	return ok
}

func (s *Selector) unbound(name, kind string, at table.Pos) error {
	pos := fmt.Sprintf("%s:%d:%d", s.table.Files[at.File], at.Line, at.Column)
	return &isel.UnboundError{Name: name, Kind: kind, Pos: pos}
}

// hookServer is a worker as hooks reach it, through an [isel.Match].
type hookServer Worker

func (h *hookServer) Root() dag.NodeID   { return h.root }
func (h *hookServer) Access() dag.NodeID { return h.access }

func (h *hookServer) BankOf(v dag.Value) table.Bank { return (*Worker)(h).bankOf(v) }

func (h *hookServer) NewLeaf(op dag.Op, t dag.Type, bits int64) dag.Value {
	h.states = append(h.states, nodeState{})
	return h.f.AddLeaf(op, t, bits)
}

func (h *hookServer) NewNode(op dag.Op, t dag.Type, operands []dag.Value) dag.Value {
	return (*Worker)(h).newNode(op, [2]dag.Type{t}, operands)
}

func (h *hookServer) Note(reason string, numbers []int64) {
	h.reasons = append(h.reasons, formatReason(reason, h.s.target.Name, numbers))
}

func (h *hookServer) Fail(cause string) { (*Worker)(h).fail(h.root, "%s", cause) }
