// Package gcn selects AMDGPU machine instructions.
//
// Make a [Selector] once for a processor, give it functions, and walk the result or write it as
// MIR for llc to finish:
//
//	selector, err := gcn.NewSelector(gcn.Config{CPU: "gfx1100"})
//	functions, err := dag.Parse("k.dag", text, selector.Ops())
//	code, err := selector.Select(functions[0])
//	err = selector.WriteMIR(os.Stdout, code)
//
// The sub-package kernel builds functions in Go. The rules are TableGen, in the sub-package rules.
package gcn
