package isel

import (
	"runtime"

	"github.com/gcn-isel/gcn-isel/dag"
)

// guarded returns a hook whose run-time panics are errors of the selection. A hook relies on the
// rules that it was written for to check the number and shape of its operands. A user's may not.
func (h boundHook) guarded(name string) boundHook {
	return boundHook{
		predicate: func(m *Match, v dag.Value) bool {
			defer m.contain(name)
			return h.predicate(m, v)
		},
		complex: func(m *Match, v dag.Value, out []Binding) bool {
			defer m.contain(name)
			return h.complex(m, v, out)
		},
		transform: func(m *Match, in []Binding) Binding {
			defer m.contain(name)
			return h.transform(m, in)
		},
	}
}

func (m *Match) contain(hook string) {
	switch failure := recover().(type) {
	case nil:
	case runtime.Error:
		(*worker)(m).fail(m.root, "a rule gives %s operands that its Go hook does not handle (%v)", hook, failure)
	default:
		panic(failure)
	}
}
