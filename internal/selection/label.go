package selection

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// This file finds the bank of every uniform value, which means matching its node. A divergent
// value is in vector registers whatever rule computes it, so its node can wait for cover.

// banks holds the banks of a node's two results, four bits each. No bank stands for Scalar.
type banks uint8

func (b banks) of(result int) table.Bank { return max(table.Bank(b>>(4*(result&1))&15), table.Scalar) }

func banksOf(first, second table.Bank) banks { return banks(first | second<<4) }

// bankOf returns where v lives. It guides the choice of rules; the emitter goes by where the
// value really is.
func (w *Worker) bankOf(v dag.Value) table.Bank {
	switch n := w.f.Def(v); {
	case !n.Divergent():
		return w.states[v.Node()].banks.of(v.Result())
	case n.Types[v.Result()] <= dag.I1: // a lane mask, or no value at all
		return table.Scalar
	}
	return table.Vector
}

// readsVector reports whether any of the values is in vector registers.
func (w *Worker) readsVector(values []dag.Value) bool {
	for _, v := range values {
		if w.bankOf(v) == table.Vector {
			return true
		}
	}
	return false
}

// maxFollows bounds how often phis follow their loops' values to vector registers. One that has not
// done so by then reads its input back into a scalar register.
const maxFollows = 2

// label finds the banks of the uniform values and registers, operands first. It takes the values
// that a loop carries to be scalar until it has seen otherwise. No analysis can tell that sooner, as
// a value's bank is that of its rule, which may rest with a hook.
func (w *Worker) label() {
	for _, id := range w.order {
		w.labelBlock(id)
	}
	for range maxFollows {
		if !w.hasLoops || !w.forceVectorPhis() {
			break
		}
		w.moved = reuse.Cleared(w.moved, len(w.nodes))
		for _, id := range w.order {
			w.followPhis(id)
		}
	}
}

func (w *Worker) labelBlock(b dag.BlockID) {
	w.labelPhis(b)
	for _, id := range w.survey.labelledIn(b) {
		w.labelNode(id)
	}
}

// followPhis takes the new banks of phis through a block. It matches only the nodes that depend on them.
func (w *Worker) followPhis(b dag.BlockID) {
	w.labelPhis(b)
	hasMoved := func(v dag.Value) bool { return w.moved[v.Node()] }
	for _, id := range w.survey.labelledIn(b) {
		if n, before := &w.nodes[id], w.states[id].banks; hasNoRules(n.Op) {
			w.labelNode(id)
			w.moved[id] = w.states[id].banks != before
		} else if slices.ContainsFunc(w.valueOperands(n), hasMoved) {
			w.moved[id], w.states[id].choice = true, w.memos[w.states[id].memo].choice
			w.labelNode(id)
		}
	}
}

func (w *Worker) labelNode(id dag.NodeID) {
	switch n, state := &w.nodes[id], &w.states[id]; n.Op {
	case dag.CopyFromReg:
		w.labelRead(id, state)
	case dag.CopyToReg:
		w.labelWrite(w.registerIn(state), state.operands[1])
	case dag.InlineAsm:
		w.labelAssembly(id, n)
	default:
		if w.chooseUnit(state, n); n.Types[0].IsValue() {
			w.match(id, n)
		}
	}
}

// chooseUnit moves a uniform node to the vector unit if it reads a vector register.
func (w *Worker) chooseUnit(state *nodeState, n *dag.Node) {
	if w.readsVector(w.valueOperands(n)) != (state.marks&inVector != 0) {
		w.changeUnit(state)
	}
}

func (w *Worker) labelRead(id dag.NodeID, state *nodeState) {
	r := w.registerIn(state)
	w.origin = id
	if !r.IsVirtual() {
		state.banks = banks(w.bankOfPhysical(w.physical(r)))
		return
	}
	info := &w.regs[r]
	if info.bank == table.NoBank {
		info.bank = w.bankOfInput(r)
		info.marks |= regReadFirst
	}
	info.marks |= regRead
	state.places[0], state.marks, state.banks = place(regOf(r)), emitted, banks(info.bank)
}

func (w *Worker) labelWrite(r dag.Reg, v dag.Value) {
	if !r.IsVirtual() || w.regs[r].marks&regReadFirst != 0 {
		return
	}
	w.regs[r].bank = w.wantedBank(r, w.bankOf(v))
	if w.hasLoops && w.isUndefined(v) {
		w.regs[r].marks |= regUndefined
	}
}

// isUndefined reports whether v is undef, under any number of casts.
func (w *Worker) isUndefined(v dag.Value) bool {
	n := w.f.Def(v)
	for n.Op == dag.Bitcast {
		n = w.f.Def(w.f.Operand(n, 0))
	}
	return table.Canonical(n.Op) == dag.Undef
}

func (w *Worker) labelPhis(b dag.BlockID) {
	phis := w.f.Blocks[b].Phis
	for i := range phis {
		if r := phis[i].Result; w.regs[r].marks&regReadFirst == 0 {
			w.regs[r].bank = w.wantedBank(r, w.inputBank(&phis[i]))
		}
	}
}

// inputBank returns the bank that a uniform phi should follow, given the inputs labelled so far.
func (w *Worker) inputBank(phi *dag.Phi) table.Bank {
	bank := table.Scalar
	for _, in := range phi.Inputs {
		info := &w.regs[in.Reg]
		if info.marks&regUndefined != 0 {
			return table.Scalar // see inputClass
		}
		if info.bank == table.Vector {
			bank = table.Vector
		}
	}
	return bank
}

// forceVectorPhis finds the scalar phis whose loops compute their next value in vector registers,
// and reports whether there are any.
func (w *Worker) forceVectorPhis() (found bool) {
	for i := range w.f.Blocks {
		for _, phi := range w.f.Blocks[i].Phis {
			info := &w.regs[phi.Result]
			if info.bank == table.Scalar && info.marks&regForced == 0 && w.inputBank(&phi) == table.Vector {
				info.marks |= regForced
				found = true
			}
		}
	}
	return found
}

// settleBanks records where the results of a matched, uniform node will live.
func (w *Worker) settleBanks(id dag.NodeID) {
	state := &w.states[id]
	switch p := &w.programs[state.rule]; {
	case p.banks != 0:
		state.banks = p.banks
	case p.way == asOperand:
		state.banks = banks(w.bankOf(state.operands[p.alias]))
	default:
		rule := w.ruleOf(p)
		state.banks = banksOf(w.resultBank(id, rule, 0), w.resultBank(id, rule, 1))
	}
}

// fixedBanks returns the banks of a rule's results, or 0 if they depend on the node.
func fixedBanks(rule *table.Rule) banks {
	hasSecond := rule.Results[1].Kind != table.NoArg
	if rule.Banks[0] == table.NoBank || hasSecond && rule.Banks[1] == table.NoBank {
		return 0
	}
	return banksOf(rule.Banks[0], rule.Banks[1])
}

func (w *Worker) resultBank(id dag.NodeID, rule *table.Rule, i int) table.Bank {
	switch result := rule.Results[i]; {
	case rule.Banks[i] != table.NoBank:
		return rule.Banks[i]
	case result.Kind == table.TempArg && w.states[id].marks&inVector != 0:
		return table.Vector
	case result.Kind == table.CaptureArg:
		if v := w.capturesOf(id)[result.Value].Value(); v != dag.NoValue {
			return w.bankOf(v)
		}
	}
	return table.Scalar
}
