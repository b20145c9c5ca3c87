// Tiny compiles a small language with goto into an AMDGPU code object, and checks it on the host.
//
//	go run ./target/gcn/kernel/examples/tiny [FILE.hsaco]
//
// Each line is a label or a statement. Variables are unsigned, have 32 bits and start at 0, but for id,
// which is the work-item's index. Each work-item returns one number.
//
//	name:
//	x = a          x = a OP b     where OP is one of + - * / %
//	goto name      if a CMP b goto name     where CMP is one of == != <
//	return a
package main

import (
	"encoding/binary"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

// source counts the steps that take id + 1 to 1 in Collatz's sequence. Its loop has two entries.
const source = `
	n = id + 1
	odd = n % 2
	if odd == 0 goto halve
test:
	if n == 1 goto done
	odd = n % 2
	if odd == 0 goto halve
	n = n * 3
	n = n + 1
	steps = steps + 1
halve:
	n = n / 2
	steps = steps + 1
	goto test
done:
	return steps
`

func collatz(n uint32) (steps uint32) {
	for ; n != 1; steps++ {
		if n%2 == 0 {
			n /= 2
		} else {
			n = 3*n + 1
		}
	}
	return steps
}

var (
	operations = map[string]dag.Op{"+": dag.Add, "-": dag.Sub, "*": dag.Mul, "/": dag.UDiv, "%": dag.URem}
	conditions = map[string]dag.Op{"==": dag.SetEQ, "!=": dag.SetNE, "<": dag.SetULT}
)

// translator hands each statement to the builder as it reads it. It needs no analysis of its own.
type translator struct {
	*kernel.Builder
	result    kernel.Value // where the work-item's number goes
	variables map[string]kernel.Variable
	labels    map[string]kernel.Block
}

func (t *translator) variable(name string) kernel.Variable {
	if _, ok := t.variables[name]; !ok {
		t.variables[name] = t.Var(dag.I32)
	}
	return t.variables[name]
}

func (t *translator) label(name string) kernel.Block {
	if _, ok := t.labels[name]; !ok {
		t.labels[name] = t.NewBlock()
	}
	return t.labels[name]
}

func (t *translator) operand(word string) kernel.Value {
	if n, err := strconv.ParseUint(word, 10, 32); err == nil {
		return t.I32(int64(n))
	}
	return t.Get(t.variable(word))
}

// statement translates the words of a line, and reports whether they make one.
func (t *translator) statement(w []string) bool {
	switch {
	case len(w) == 0:
	case len(w) == 1 && strings.HasSuffix(w[0], ":"):
		block := t.label(strings.TrimSuffix(w[0], ":"))
		t.Jump(block)
		t.Enter(block)
	case len(w) == 2 && w[0] == "goto":
		t.Jump(t.label(w[1]))
	case len(w) == 2 && w[0] == "return":
		t.Store(t.result, t.operand(w[1]))
		t.Return()
	case len(w) == 3 && w[1] == "=":
		t.Set(t.variable(w[0]), t.operand(w[2]))
	case len(w) == 5 && w[1] == "=" && operations[w[3]] != dag.NoOp:
		t.Set(t.variable(w[0]), t.Op(operations[w[3]], t.operand(w[2]), t.operand(w[4])))
	case len(w) == 6 && w[0] == "if" && w[4] == "goto" && conditions[w[2]] != dag.NoOp:
		next := t.NewBlock()
		t.Branch(t.Compare(conditions[w[2]], t.operand(w[1]), t.operand(w[3])), t.label(w[5]), next)
		t.Enter(next)
	default:
		return false
	}
	return true
}

func translate(selector *gcn.Selector, source string) (*dag.Function, error) {
	t := translator{
		Builder:   kernel.New(selector, "main", kernel.Options{}),
		variables: map[string]kernel.Variable{},
		labels:    map[string]kernel.Block{},
	}
	id := t.GlobalID(kernel.X)
	t.result = t.Index(t.Pointer("results", kernel.Global), dag.I32, id)
	t.Set(t.variable("id"), id)
	for number, line := range strings.Split(source, "\n") {
		if !t.statement(strings.Fields(line)) {
			return nil, fmt.Errorf("line %d: %q is no statement", number+1, strings.TrimSpace(line))
		}
	}
	return t.Finish()
}

// check runs the compiled kernel on a model of the GPU, and compares its results with Go's.
func check(selector *gcn.Selector, f *dag.Function) error {
	const items = 100
	program, err := verify.Compile(selector, f)
	if err != nil {
		return err
	}
	results := make([]byte, 4*items)
	if err := program.Launch("main", verify.Grid{GroupSize: [3]uint32{items}}, verify.Buffer(results)); err != nil {
		return err
	}
	for id := range uint32(items) {
		if got, want := binary.LittleEndian.Uint32(results[4*id:]), collatz(id+1); got != want {
			return fmt.Errorf("work-item %d returned %d, not %d", id, got, want)
		}
	}
	fmt.Println(items, "work-items agree with Go")
	return nil
}

func run(files []string) error {
	selector, err := gcn.NewSelector(gcn.Config{CPU: "gfx1100"})
	if err != nil {
		return err
	}
	f, err := translate(selector, source)
	if err != nil {
		return err
	}
	object, err := selector.Compile(f)
	if err != nil {
		return err
	}
	if len(files) > 0 {
		if err := os.WriteFile(files[0], object, 0o666); err != nil {
			return err
		}
	}
	return check(selector, f)
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}
