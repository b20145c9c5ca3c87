// Package isatest describes processors for tests that work on machine code and select nothing.
package isatest

import (
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/spelling"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

// Set returns the built-in instructions of a processor.
func Set(t testing.TB, cpu, features string) *isa.Set {
	t.Helper()
	return SetOf(t, rules.Builtin(), cpu, features)
}

// SetOf returns the instructions that some rules give a processor.
func SetOf(t testing.TB, set *rules.Set, cpu, features string) *isa.Set {
	t.Helper()
	c, err := chip.New(dag.Target{CPU: cpu, Features: features})
	if err != nil {
		t.Fatal(err)
	}
	holds := set.Compiled.Table.Resolve(func(condition *table.Condition) bool { return c.Has(condition.Feature) })
	return isa.NewSet(machine.NewSet(set.Compiled.Table, c.Target, holds, spelling.For(c)), c)
}
