// Package misspelthook is the program of the script api-misspelt-hook.
package misspelthook

import (
	"fmt"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
)

// Main runs the program.
func Main() {
	never := func(*isel.Match, dag.Value, []isel.Binding) bool { return false }
	try := func(name string) error {
		hooks := isel.Hooks{ComplexPatterns: map[string]isel.ComplexPattern{name: never}}
		_, err := gcn.NewSelector(gcn.Config{CPU: "gfx900", Hooks: hooks})
		return err
	}
	fmt.Println("right:", try("MUBUFScratchOffen"))
	fmt.Println("misspelt:", try("MUBUFScrachOffen"))
}
