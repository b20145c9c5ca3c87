package isel

import (
	"fmt"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
)

// Error reports a node that cannot be selected.
type Error struct {
	// Place has the file, line and function of the node, and the whole message.
	Place *dag.Error
	Node  dag.NodeID // negative if the fault is not in one node
	Cause string
	// Nearest lists the rules that came closest to matching, best first.
	Nearest []Rival
	// NotUniform says that a rule would match if a divergent operand were uniform.
	NotUniform bool
}

func (e *Error) Error() string {
	var text strings.Builder
	text.WriteString(e.Place.Error())
	for _, rival := range e.Nearest {
		fmt.Fprintf(&text, "\n  %s: %s", rival.Rule, rival.Reason)
	}
	return text.String()
}

// Unwrap returns the error's place.
func (e *Error) Unwrap() error { return e.Place }

// UnboundError reports a record with a code body, for which no Go hook was registered.
type UnboundError struct {
	Name string
	Kind string // "predicate", "ComplexPattern", "transform" or "subtarget predicate"
	Pos  string // file:line:col of the record; may be empty
}

func (e *UnboundError) Error() string {
	place := e.Pos
	if place != "" {
		place += ": "
	}
	return fmt.Sprintf("%serror: the %s %s is not bound: C++ in a rule file is never run, "+
		"and no Go hook is registered under this record's name", place, e.Kind, e.Name)
}
