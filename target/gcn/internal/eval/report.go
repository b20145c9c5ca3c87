package eval

import (
	"fmt"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/dagrun"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/mirrun"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// Status is the verdict of a comparison. The zero Status is not a pass.
type Status uint8

// The verdicts.
const (
	Unchecked Status = iota // something has no model, or no run had a defined result
	OK
	Mismatch
)

// Report is the result of a comparison.
type Report struct {
	Status Status
	Reason string // empty for OK
	Runs   int    // how many sets of inputs were compared
	// Details goes on from the Reason of a mismatch, with the lane, both values and the inputs.
	Details string
}

// difference describes a mismatch: a fault of the machine's, or what it did otherwise than the DAG.
type difference struct {
	fault           error
	what, want, got string
	lane            int
	exec            wave.Mask
	inputs          []string // each as "$vgpr0 = 0x3f800000", in that lane

	// node is the first node whose value differs, and rule the rule that selected it with its
	// place. Both come from the instructions' comments, and are empty without them.
	node, rule string
	// doubt says why the model cannot tell whether this is a fault. It is mostly empty.
	doubt string
}

func (d *difference) summary() string {
	if d.fault != nil {
		return d.fault.Error()
	}
	return d.what + " differs"
}

func (d *difference) details() string {
	if d.fault != nil {
		return ""
	}
	lines := []string{
		fmt.Sprintf(" in lane %d, with EXEC %#x", d.lane, d.exec),
		"DAG:     " + d.want,
		"machine: " + d.got,
	}
	if len(d.inputs) > 0 {
		lines = append(lines, "inputs:  "+strings.Join(d.inputs, ", "))
	}
	if d.node != "" {
		lines = append(lines, "node:    "+d.node, "rule:    "+d.rule)
	}
	return strings.Join(lines, "\n  ")
}

// explain adds the inputs to a difference, and the first node whose value differs. It runs both
// sides again, and so cannot change the verdict.
func (c *comparison) explain(d *difference, start wave.Start) {
	type sample struct {
		value *dagrun.Value
		lanes wave.Mask
	}
	firstValues := map[dag.NodeID]sample{}
	c.program.OnResult = func(id dag.NodeID, v *dagrun.Value) {
		if _, seen := firstValues[id]; !seen {
			firstValues[id] = sample{c.program.Snapshot(v), c.program.Exec}
		}
	}
	defer func() { c.program.OnResult, c.machine.OnResult = nil, nil }()
	if c.runProgram(start) != nil {
		return
	}
	nodes := c.commentedNodes()
	c.machine.OnResult = func(index uint32, result *mirrun.Operand) {
		id, isNamed := nodes[index]
		want, hasRun := firstValues[id]
		delete(nodes, index)
		if !isNamed || !hasRun || d.node != "" {
			return
		}
		if (&outcome{comparison: c}).compareValue("", want.value, result, want.lanes&c.machine.Exec) != nil {
			_, rule, _ := strings.Cut(c.code.Comments[index], " ")
			d.node, d.rule = c.f.NodeString(id), rule
		}
	}
	c.runMachine(start)
	d.exec = start.Exec
	for _, in := range c.program.Inputs {
		text := in.Name + " ="
		for word, row := range in.Bits {
			text += fmt.Sprintf(" %#x", row[d.lane]&uint32(intbits.Low(min(in.Type.Bits()-32*word, 32))))
		}
		d.inputs = append(d.inputs, text)
	}
}

// commentedNodes finds, for each node that comments name, the index of the last instruction that names it.
func (c *comparison) commentedNodes() map[uint32]dag.NodeID {
	type place struct {
		block uint32
		name  string
	}
	last := map[place]uint32{}
	for _, block := range c.code.Blocks {
		for index := block.Body.Start; index < block.Body.End && int(index) < len(c.code.Comments); index++ {
			name, _, _ := strings.Cut(c.code.Comments[index], " ")
			last[place{block.Number, name}] = index
		}
	}
	nodes := map[uint32]dag.NodeID{}
	for _, block := range c.f.Blocks {
		for id := block.First; id < block.End; id++ {
			if index, ok := last[place{block.Number, c.f.NodeName(id)}]; ok && !c.f.Node(id).Op.IsLeaf() {
				nodes[index] = id
			}
		}
	}
	return nodes
}
