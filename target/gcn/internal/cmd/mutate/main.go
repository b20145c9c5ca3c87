// Command mutate measures the generated tests. It breaks the rules and the hooks in small
// mechanical ways, one at a time, and reports which of those the tests catch.
//
//	go run ./target/gcn/internal/cmd/mutate -rules 200 -hooks 100
//
// For each mutation it runs only the part of package suite that the mutation can affect, so the
// whole suite catches at least as many. A mutation that survives is listed for a person to judge,
// since many change the code without making it wrong.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
)

var (
	ruleCount    = flag.Int("rules", 200, "how many mutations of the rule files to try")
	hookCount    = flag.Int("hooks", 100, "how many mutations of the hooks to try")
	seed         = flag.Uint64("seed", 0, "chooses other mutations")
	instrumented = flag.Bool("instrumented", false,
		"the hooks of this build have the mutations in them; the command sets this itself")
)

// mutation is one change to one file.
type mutation struct {
	file       string
	line       int
	start, end int // the bytes that it replaces
	kind       string
	old, new   string
}

func (m mutation) String() string {
	return fmt.Sprintf("%s:%d: %s: %s -> %s", m.file, m.line, m.kind, m.old, m.new)
}

// verdict is what became of a mutation.
type verdict string

const (
	caught    verdict = "caught"
	pinned    verdict = "caught by a table alone" // which also catches other code that is right
	changed   verdict = "survived with other code"
	unchanged verdict = "survived with the same code"
	unreached verdict = "never ran"
)

// tally counts verdicts, and prints each as it comes.
type tally map[verdict]int

func (t tally) add(m mutation, v verdict, failure error) {
	t[v]++
	fmt.Printf("%s: %v\n", v, m)
	if failure != nil {
		first, _, _ := strings.Cut(failure.Error(), "\n")
		fmt.Printf("  %s\n", first)
	}
}

func (t tally) print(what string) {
	for _, v := range []verdict{caught, pinned, changed, unchanged, unreached} {
		fmt.Printf("%s: %d %s\n", what, t[v], v)
	}
}

// order returns the order in which to try n mutations.
func order(n int) []int { return rand.New(rand.NewPCG(*seed, 0)).Perm(n) }

func main() {
	log.SetFlags(0)
	log.SetPrefix("mutate: error: ")
	flag.Parse()
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	root, err := llvmtest.ModuleRoot()
	if err != nil {
		return err
	}
	llvm, err := llvmtest.Find()
	if err != nil {
		return err
	}
	if *instrumented {
		return mutateHooks(ctx, root, llvm)
	}
	if *ruleCount > 0 {
		err = mutateRules(ctx, root, llvm)
	}
	if err != nil || *hookCount == 0 {
		return err
	}
	return runInstrumented(ctx, root)
}
