package synth

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/patterns"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/spelling"
)

// This file has what LLVM's lowering guarantees of a few nodes, and their signatures do not say.

// takesMask reports whether a node's integers are lanes of the wave, saved by control flow.
func takesMask(name string) bool {
	switch strings.TrimPrefix(name, "AMDGPUISD::") {
	case "IF", "ELSE", "LOOP", "SI_IF_BREAK", "SI_END_CF":
		return true
	}
	return false
}

// takesCondition reports whether the first operand of such a node is a boolean instead.
func takesCondition(name string) bool {
	return strings.HasSuffix(name, "::IF") || strings.HasSuffix(name, "IF_BREAK")
}

func (w *writer) maskType() dag.Type { return dag.Int(w.chip.WaveSize) }

// declareMask says that a register is scalar, although what gives a mask is marked divergent.
func (w *writer) declareMask(r register) { w.setClass(r, fmt.Sprint("sreg_", w.chip.WaveSize)) }

func (w *writer) keepMask(v value) register {
	r := w.keep(v)
	w.declareMask(r)
	r.divergent = false
	return r
}

// conventional returns the next operand if convention fixes its form.
func (n *growing) conventional(earlier []value, child *patterns.Tree) (v value, ok bool) {
	index := len(earlier)
	switch name := n.info.Name; {
	case name == "AMDGPUISD::PC_ADD_REL_OFFSET":
		flags := [...]uint8{spelling.RelativeLow, spelling.RelativeHigh}[index%2]
		global := dag.Symbol{Name: "g", Space: chip.Global, TargetFlags: flags}
		return n.symbol(dag.TargetGlobalAddress, dag.I32, global), true
	case name == "AMDGPUISD::DIV_SCALE" && (index == 1 && n.chance(50) || index == 2 && earlier[0] != earlier[1]):
		return earlier[0], true // it scales one of the other two
	case name == "llvm.amdgcn.s.prefetch.data" && index == 0:
		v = n.address(dag.I64, chip.Constant)
		n.bind(child, v)
		return v, true
	case child.Kind != patterns.Variable:
	case name == "S_GETREG_B32" && index == 0:
		// It takes a chain, and gives none.
		return n.emit("TokenFactor", []dag.Type{dag.Chain}, false, n.chain)[0], true
	case strings.HasSuffix(name, "_REGISTER") && index == 0 && len(child.Tests.Hooks) > 0:
		register := strings.TrimPrefix(child.Tests.Hooks[0].Name(), "names_")
		return n.symbol(dag.Metadata, dag.Chain, dag.Symbol{Name: register}), true
	case strings.Contains(name, "swmmac") && slices.Contains(child.Names, "index"):
		return n.input(dag.I32), true // an index that no hook takes apart fills its register
	case takesMask(name) && (index > 0 || !takesCondition(name)):
		return n.fresh(n.maskType(), false), true
	case (name == "AMDGPUISD::SETCC" || n.tree.Op == dag.SetCC) && index == 2:
		codes := []string{"eq", "ne", "lt", "ge", "ugt", "ule"}
		if n.types[1].IsFloat() {
			codes = []string{"oeq", "une", "olt", "uge", "o"}
		}
		return n.conditionCode("set" + pick(n.writer, codes...)), true
	case index == 1 && (name == "AMDGPUISD::CALL" || strings.HasPrefix(name, "AMDGPUISD::TC_RETURN")):
		return immediate(dag.I64, 0), true // the callee has no name
	}
	return v, false
}
