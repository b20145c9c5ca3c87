package gcn

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/irtext"
	"github.com/gcn-isel/gcn-isel/internal/lazy"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/abi"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/funcinfo"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/irmodule"
)

// carriedModule is the IR that a function came with. It is written as it came, but for what llc
// needs in order to finish the file rightly with no flags.
type carriedModule struct {
	text    string
	outline *irmodule.Module
	// retargeted says that the function was selected for another processor than the module names, and
	// untargeted that the module names none.
	retargeted, untargeted bool
}

// firstNamedScope is the number of the first synchronization scope that LLVM does not number by itself.
const firstNamedScope = abi.FirstTargetScope

func (s *Selector) declareCarried(f *dag.Function, name string) (carriedModule, error) {
	outline, err := s.modules.Parse(f.Module)
	if err != nil {
		return carriedModule{}, err
	}
	definition := outline.Function(name)
	if definition == nil || !definition.Defined {
		return carriedModule{}, fmt.Errorf("the module does not define @%s", name)
	}
	if _, err := checkFences(f, funcinfo.Scopes(outline)); err != nil {
		return carriedModule{}, err
	}
	cpu, named := definition.Attributes.Get("target-cpu")
	retargeted := named && cpu != s.chip.CPU || f.Target.Features != s.chip.Features
	return carriedModule{f.Module, outline, retargeted, !named}, checkLifetimes(f, allocaNames(f, definition))
}

// serves reports whether the module, as it is written for one function, is right for a later one.
func (c carriedModule) serves(later carriedModule, sameTarget bool) bool {
	if c.retargeted {
		return sameTarget
	}
	return !later.retargeted && (sameTarget || !later.untargeted)
}

var targetAttribute = lazy.Regexp(`"target-(cpu|features)"="[^"]*"`)

func (c carriedModule) write(out *irWriter, processor *chip.Chip) {
	write := out.write
	if c.retargeted {
		// A group of attributes must not become empty, so the old ones are renamed.
		write = func(text string) { out.write(targetAttribute().ReplaceAllString(text, `"old-target-$1"`)) }
	}
	if !c.outline.HasTriple {
		out.printf("target triple = \"%s\"\n", irtext.Escape(processor.Triple))
	}
	functions := c.outline.Functions
	order, scopes := c.outline.Calls().Order(), funcinfo.Scopes(c.outline)[firstNamedScope:]
	written := 0
	for place, index := range order {
		write(c.text[written:functions[place].Start])
		written = functions[place].End
		if place == 0 && !slices.IsSorted(order) {
			out.writeScopes(scopes) // the bodies may now name them in another order
		}
		f := &functions[index]
		write(c.text[f.Start:f.AttributesAt])
		if f.Defined && (c.retargeted || !f.Attributes.Has("target-cpu")) {
			out.write(" " + attributes(processor))
		}
		if rest := c.text[f.AttributesAt:f.End]; f.MarksLifetimes {
			writeWithNamedAllocas(write, rest)
		} else {
			write(rest)
		}
	}
	write(c.text[written:])
}

// llc lets stack objects share a slot if their lives do not overlap. It then merges their allocas, so
// that its alias analysis stays true, and MIR can tie an object to an alloca only by name. So in a
// function that marks lifetimes, an alloca that has only a number is given a name.

func madeAllocaName(index int32) string { return fmt.Sprintf("gcn-isel.stack.%d", index) }

func isNumber(name string) bool { return strings.Trim(name, "0123456789") == "" }

// writeWithNamedAllocas rewrites a function's text. A pointer to the alloca keeps its number, by which
// memory operands know it. The marks go, since they must name an alloca, and MIR has its own.
func writeWithNamedAllocas(write func(string), text string) {
	var index int32
	for line := range strings.Lines(text) {
		result, alloca, isAlloca := strings.Cut(strings.TrimSpace(line), " = alloca ")
		isAlloca = isAlloca && strings.HasPrefix(result, "%")
		switch {
		case isAlloca && isNumber(result[1:]):
			write(fmt.Sprintf("  %%%s = alloca %s\n  %s = getelementptr i8, ptr addrspace(%d) %%%[1]s, i32 0\n",
				madeAllocaName(index), alloca, result, chip.Private))
		case !strings.HasPrefix(strings.TrimPrefix(result, "tail "), "call void "+irmodule.LifetimeMark):
			write(line)
		}
		if isAlloca {
			index++
		}
	}
}

// allocaNames returns the name of the alloca of each stack object that has one, by frame index.
// LLVM numbers the objects in the order of their allocas.
func allocaNames(f *dag.Function, definition *irmodule.Function) map[int32]string {
	if len(f.Stack) == 0 {
		return nil
	}
	allocas := definition.Allocas()
	declared, names := map[string]bool{}, map[int32]string{}
	for _, name := range allocas {
		declared[name] = !isNumber(name)
	}
	for _, object := range f.Stack {
		switch index := object.Index; {
		case index < 0:
		case declared[object.Name]:
			names[index] = object.Name
		case definition.MarksLifetimes && int(index) < len(allocas) && isNumber(allocas[index]):
			names[index] = madeAllocaName(index)
		}
	}
	return names
}

// markedObjects returns the frame indices of the stack objects whose lives a function marks.
func markedObjects(f *dag.Function) (indices []int32) {
	for id := 0; len(f.Stack) > 1 && id < f.Len(); id++ {
		if n := f.Node(dag.NodeID(id)); n.Op == dag.LifetimeStart || n.Op == dag.LifetimeEnd {
			indices = append(indices, int32(f.Node(f.Operands(n)[1].Node()).Bits()))
		}
	}
	slices.Sort(indices)
	return slices.DeleteFunc(slices.Compact(indices), func(index int32) bool { return index < 0 })
}

func checkLifetimes(f *dag.Function, allocas map[int32]string) error {
	marked := markedObjects(f)
	for _, index := range marked {
		if len(marked) > 1 && allocas[index] == "" {
			return fmt.Errorf("stack object %d has lifetime marks, but the module has no alloca for it; "+
				"give it the name= of one, or take the marks out", index)
		}
	}
	return nil
}
