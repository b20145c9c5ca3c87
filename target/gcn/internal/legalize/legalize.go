// Package legalize rewrites the nodes that the rules cannot select into ones that they can.
//
// It has two passes. [Pass.AddLoops] puts in loops the nodes that need one: a call or a buffer access
// with a divergent operand that must be scalar, an atomic that the chip lacks, and a float remainder.
// [Pass.LegalizeTypes] splits vectors, memory accesses and i128, widens narrow values, and expands
// the long mathematical functions. [Pass.Survey] says which of them a function needs.
//
// There is no list of what is legal. The package asks the selector about each shape of node once, so
// it follows the processor and any added rules.
package legalize

import (
	"strings"
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/selection"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/image"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/rewrite"
)

// Legalizer holds what is known of one selector's rules. It is safe for concurrent use.
type Legalizer struct {
	chip          *chip.Chip
	ops           *dag.OpSet
	hasAddedRules bool
	classes       []opClass // by dag.Op

	mutex   sync.RWMutex
	answers map[shape]bool
}

// New returns the legalizer for rules that select for c. hasAddedRules says that the rules may
// know types which the built-in ones do not.
func New(c *chip.Chip, ops *dag.OpSet, hasAddedRules bool) *Legalizer {
	l := &Legalizer{chip: c, ops: ops, hasAddedRules: hasAddedRules, answers: map[shape]bool{}}
	l.classes = make([]opClass, ops.Len())
	for op := range l.classes {
		l.classes[op] = classify(dag.Op(op), ops.Info(dag.Op(op)))
	}
	return l
}

// Pass runs the legalizer's passes. It serves one goroutine, and reuses its memory.
type Pass struct {
	*Legalizer
	rewrite.Rewriter
	masks  rewrite.Masks
	engine *selection.Worker

	covered            []bool // by node of the function that was surveyed, if there are added rules
	recent             recentShapes
	prober, treeProber prober
	looper             looper
	splitter           splitter
}

// NewPass returns a Pass for the goroutine of a worker, which must have been given [Legalizer.Watch].
func (l *Legalizer) NewPass(engine *selection.Worker) *Pass {
	p := &Pass{Legalizer: l, engine: engine}
	p.masks = rewrite.NewMasks(&p.Rewriter, l.ops, l.chip.WaveSize)
	p.looper.Pass, p.splitter.Pass = p, p
	p.looper.writes = map[dag.Reg]dag.NodeID{}
	return p
}

// opClass says what decides whether an operation's nodes are legal.
type opClass uint8

const (
	always     opClass = iota
	byRegister         // the type of the register
	byResult           // the type of the result, which the operands share
	byOperands         // the types of the result and of the operands
	byMemory           // those, and the memory operand
	byWidth            // it moves bits between lanes, up to two words at once
	// These read an operand from scalar registers, so it must be uniform.
	call
	bufferNode
	bufferInstruction
	scalarBufferLoad
	imageInstruction
)

func classify(op dag.Op, info *dag.OpInfo) opClass {
	switch {
	case op == dag.Register:
		return byRegister
	case op < dag.Freeze || op == dag.AtomicFence:
		return always
	case op >= dag.FirstTargetOp:
		return classifyTargetOp(info.Name)
	case op >= dag.Load:
		return byMemory
	}
	same := 0
	for _, c := range info.Signature.Constraints {
		if c.Kind == dag.SameType && c.A == 0 && c.B >= info.Signature.Results {
			same++
		}
	}
	if same == int(info.Signature.Operands) {
		return byResult
	}
	return byOperands
}

func classifyTargetOp(name string) opClass {
	bare, isNode := strings.CutPrefix(name, "AMDGPUISD::")
	switch isBuffer := strings.HasPrefix(strings.TrimPrefix(bare, "T"), "BUFFER_"); {
	case name == "llvm.amdgcn.readfirstlane":
		return byWidth
	case isNode && bare == "CALL":
		return call
	case isNode && strings.HasPrefix(bare, "SBUFFER_LOAD"):
		return scalarBufferLoad
	case isNode && isBuffer:
		return bufferNode
	case isBuffer:
		return bufferInstruction
	}
	return always
}

func (l *Legalizer) classOf(f *dag.Function, op dag.Op) opClass {
	if int(op) < len(l.classes) {
		return l.classes[op]
	}
	return classOfUnknown(f, op)
}

func classOfUnknown(f *dag.Function, op dag.Op) opClass {
	if image.Is(f.OpName(op)) {
		return imageInstruction
	}
	return always
}
