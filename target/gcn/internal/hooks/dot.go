package hooks

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
)

func (h *hooks) addDot() {
	h.ComplexPatterns["DotAddendMods"] = func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
		v, negated := operand(m.Func(), v, dag.FNeg)
		return bindModified(out, v, selHigh|when(negated, neg))
	}
	packedSource := h.ComplexPatterns["VOP3PModsDOT"]
	h.Predicates["unmodified"] = func(m *isel.Match, v dag.Value) bool {
		var out [2]isel.Binding
		packedSource(m, v, out[:])
		return out[1] == isel.Imm(int64(selHigh)) || m.Reject("an operand has a modifier to fold")
	}
}
