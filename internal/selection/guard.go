package selection

import (
	"fmt"
	"runtime"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/backstage"
	"github.com/gcn-isel/gcn-isel/isel"
)

// guarded returns a hook whose run-time panics are errors of the selection. A hook relies on the
// rules that it was written for to check the number and shape of its operands. A user's may not.
func (h boundHook) guarded(name string) boundHook {
	return boundHook{
		predicate: func(m *isel.Match, v dag.Value) bool {
			defer contain(m, name)
			return h.predicate(m, v)
		},
		complex: func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
			defer contain(m, name)
			return h.complex(m, v, out)
		},
		transform: func(m *isel.Match, in []isel.Binding) isel.Binding {
			defer contain(m, name)
			return h.transform(m, in)
		},
	}
}

func contain(m *isel.Match, hook string) {
	switch failure := recover().(type) {
	case nil:
	case runtime.Error:
		cause := fmt.Sprintf("a rule gives %s operands that its Go hook does not handle (%v)", hook, failure)
		backstage.Open(m).Matcher.Fail(cause)
	default:
		panic(failure)
	}
}
