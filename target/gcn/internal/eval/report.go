package eval

import (
	"fmt"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/dagrun"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/mirrun"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/mir"
)

// Status is the verdict of a comparison. The zero Status is not a pass.
type Status uint8

// The verdicts.
const (
	Unchecked Status = iota // something has no model, or no run had a defined result
	OK
	Mismatch
)

func (s Status) String() string { return [...]string{"unchecked", "ok", "mismatch"}[s] }

// Report is the result of a comparison.
type Report struct {
	Status     Status
	Reason     string      // empty for OK
	Runs       int         // how many sets of inputs were compared
	Difference *Difference // nil unless the Status is Mismatch
}

// Difference describes a mismatch.
type Difference struct {
	What      string // what was compared
	Lane      int
	Want, Got string // by the DAG, and by the machine function
	Exec      uint64
	Inputs    []string // each as "$vgpr0 = 0x3f800000", in that lane

	// Node is the first node whose value differs, and Rule the rule that selected it with its
	// place. Both come from the instructions' comments, and are empty without them.
	Node, Rule string

	unsure bool // the model cannot tell whether this is a fault
}

// String describes the report for people.
func (r Report) String() string {
	d := r.Difference
	switch {
	case r.Status == OK:
		return fmt.Sprintf("ok in %d runs", r.Runs)
	case d == nil:
		return fmt.Sprintf("%s: %s", r.Status, r.Reason)
	}
	lines := []string{
		fmt.Sprintf("mismatch: %s in lane %d, with EXEC %#x", r.Reason, d.Lane, d.Exec),
		"DAG:     " + d.Want,
		"machine: " + d.Got,
	}
	if len(d.Inputs) > 0 {
		lines = append(lines, "inputs:  "+strings.Join(d.Inputs, ", "))
	}
	if d.Node != "" {
		lines = append(lines, "node:    "+d.Node, "rule:    "+d.Rule)
	}
	return strings.Join(lines, "\n  ")
}

// explain adds the inputs to a difference, and the first node whose value differs. It runs both
// sides again, and so cannot change the verdict.
func (c *comparison) explain(d *Difference, t trial, start dagrun.Start) {
	type sample struct {
		value *dagrun.Value
		lanes wave.Mask
	}
	firstValues := map[dag.NodeID]sample{}
	c.program.Observe = func(id dag.NodeID, v *dagrun.Value) {
		if _, seen := firstValues[id]; !seen {
			firstValues[id] = sample{v.Snapshot(), c.program.Exec}
		}
	}
	if c.program.Run(start) != nil {
		return
	}
	nodes := c.commentedNodes()
	c.machine.Observe = func(instr *mir.Instr, result *mirrun.Operand) {
		id, named := nodes[instr]
		want, ran := firstValues[id]
		delete(nodes, instr)
		if named && ran && d.Node == "" && (&outcome{comparison: c}).compareValue("", want.value, result, want.lanes) != nil {
			_, rule, _ := strings.Cut(instr.Comment, " ")
			d.Node, d.Rule = c.f.NodeString(id), rule
		}
	}
	c.runMachine(t, start)
	d.Exec = uint64(t.exec)
	for _, in := range c.program.Inputs {
		text := in.Name + " ="
		for word, row := range in.Bits {
			text += fmt.Sprintf(" %#x", row[d.Lane]&uint32(ops.Ones(min(in.Type.Bits()-32*word, 32))))
		}
		d.Inputs = append(d.Inputs, text)
	}
}

// commentedNodes finds, for each node that comments name, the last instruction that names it.
func (c *comparison) commentedNodes() map[*mir.Instr]dag.NodeID {
	type place struct {
		block int64
		name  string
	}
	last := map[place]*mir.Instr{}
	for _, block := range c.m.Blocks {
		for i := range block.Instrs {
			name, _, _ := strings.Cut(block.Instrs[i].Comment, " ")
			last[place{block.Number, name}] = &block.Instrs[i]
		}
	}
	nodes := map[*mir.Instr]dag.NodeID{}
	for _, block := range c.f.Blocks {
		for id := block.First; id < block.End; id++ {
			if instr := last[place{int64(block.Number), c.f.NodeName(id)}]; instr != nil && !c.f.Node(id).Op.IsLeaf() {
				nodes[instr] = id
			}
		}
	}
	return nodes
}
