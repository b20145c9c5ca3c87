// Package gcn selects AMDGPU machine instructions, and compiles them to code objects.
//
// Make a [Selector] once for a processor, and give it functions. [Selector.Compile] returns what the
// HSA runtime loads:
//
//	selector, err := gcn.NewSelector(gcn.Config{CPU: "gfx1100"})
//	functions, err := dag.Parse("k.dag", text, selector.Ops())
//	hsaco, err := selector.Compile(functions...)
//
// [Selector.Select] stops at instructions, to walk or to write as MIR for llc to finish:
//
//	code, err := selector.Select(functions[0])
//	err = selector.WriteMIR(os.Stdout, code)
//
// The sub-package kernel builds functions in Go. The rules are TableGen, in the sub-package rules.
package gcn
