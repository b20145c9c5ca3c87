package legalize_test

import (
	"flag"
	"fmt"
	"hash/fnv"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

var (
	every = flag.Int("every", 10, "run one in this many cases on each processor; all are selected")
	toLLC = flag.Int("llc", 400, "give one in this many cases to llc")
)

// program is the lines of a function. Its inputs are the registers that it reads and never writes.
type program struct {
	name, body string
	uncheck    bool // the evaluator has no exact answer for it
}

// apply returns a program of one node. An operand is a type, which makes it an input, or a leaf.
// A ~ stands for the divergence mark.
func apply(result, op string, operands ...string) program {
	var body strings.Builder
	names := make([]string, len(operands))
	for i, operand := range operands {
		if names[i] = operand; dag.ParseType(operand).IsValue() {
			names[i] = fmt.Sprint("t", i+1)
			fmt.Fprintf(&body, "t%d: %s,ch = CopyFromReg ~ t0, Register:%[2]s %%%[1]d\n", i+1, operand)
		} else if operand == "ch" {
			names[i] = "t0"
		}
	}
	fmt.Fprintf(&body, "t100: %s = %s ~ %s\n", result, op, strings.Join(names, ", "))
	for i, t := range strings.Split(result, ",") {
		if t != "ch" {
			fmt.Fprintf(&body, "t%d: ch = CopyToReg ~ t0, Register:%s %%%[1]d, t100:%[3]d\n", 101+i, t, i)
		}
	}
	return program{name: fmt.Sprintf("%s = %s %s", result, op, strings.Join(operands, ", ")), body: body.String()}
}

func (p program) inMode(mode string) program {
	p.name, p.body = p.name+" "+mode, "mode "+mode+"\n"+p.body
	return p
}

func newSelector(t testing.TB, cpu, features string) *gcn.Selector {
	t.Helper()
	s, err := gcn.NewSelector(gcn.Config{CPU: cpu, Features: features})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func parse(t testing.TB, s *gcn.Selector, body, mark string) *dag.Function {
	t.Helper()
	return parseAs(t, s, "function @f\n"+strings.ReplaceAll(body, "~", mark))
}

func parseAs(t testing.TB, s *gcn.Selector, text string) *dag.Function {
	t.Helper()
	functions, err := dag.Parse("f.dag", []byte(text), s.Ops())
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return functions[0]
}

func sampled(name string, oneIn int) bool {
	h := fnv.New32a()
	h.Write([]byte(name))
	return int(h.Sum32()>>8)%oneIn == 0
}

// A short run takes one in shortShare of a long list of programs.
const fewPrograms, shortShare = 50, 8

// processors returns one of each generation, or in a short run three of them.
func processors() []string {
	if llvmtest.Long() {
		return chip.Samples()
	}
	return []string{"gfx700", "gfx942", "gfx1100"}
}

// checkAll selects each program on every processor, uniform and divergent. It runs a sample of the
// results against the DAG's meaning, and gives a smaller one to llc.
func checkAll(t *testing.T, features string, programs []program) {
	t.Helper()
	for _, cpu := range processors() {
		t.Run(cpu, func(t *testing.T) {
			t.Parallel()
			s, code := newSelector(t, cpu, features), new(isel.Function)
			for _, p := range programs {
				if !llvmtest.Long() && len(programs) > fewPrograms && !sampled(p.name+cpu, shortShare) {
					continue
				}
				for _, mark := range []string{"# D:0", "# D:1"} {
					f, name := parse(t, s, p.body, mark), p.name+" "+mark
					if err := s.SelectInto(f, code); err != nil {
						t.Errorf("%s: %v", name, err)
						continue
					}
					if !p.uncheck && sampled(cpu+name, *every) {
						if report := verify.Function(s, f, code, verify.Options{Runs: 18}); report.Status != verify.OK {
							t.Errorf("%s: %v", name, report)
						}
					}
					if sampled(name+cpu, *toLLC) {
						finish(t, name, s, code)
					}
				}
			}
		})
	}
}

// finish has llc, if it is installed, verify and compile the code.
func finish(t *testing.T, name string, s *gcn.Selector, code *isel.Function) {
	t.Helper()
	llvm, err := llvmtest.Find()
	if err != nil {
		return
	}
	var mir strings.Builder
	if err := s.WriteMIR(&mir, code); err != nil {
		t.Fatal(err)
	}
	if _, err := llvm.FinishMIR(t.Context(), mir.String()); err != nil {
		t.Errorf("%s: llc: %v", name, err)
	}
}
