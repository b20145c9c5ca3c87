package chip

import "github.com/gcn-isel/gcn-isel/dag"

// The target's flags of a memory operand.
const (
	NoClobber = dag.FirstTargetMemFlag << iota // nothing writes the memory before this load
	LastUse

	// Promises that let a portable function have a faster access.

	NoFineGrained
	NoRemote
	IgnoreDenormals
	NoPrivate
)
