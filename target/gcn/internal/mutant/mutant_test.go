package mutant

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/synth"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

var (
	count = flag.Int("mutants", 0, "how many mutants to try; by default 600, or 6,000 with GCN_ISEL_LONG=1")
	seed  = flag.Uint64("seed", 1, "chooses the mutants")
)

var processors = []string{"gfx803", "gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1200"}

const (
	batchSize = 500 // functions in one run of llc
	// llc verifies every batch as it reads it. One batch in so many it also compiles to the end,
	// verifying after each pass, which takes twenty times as long.
	finishEvery = 10
	finishSize  = 50
)

func TestMutants(t *testing.T) {
	total := *count
	if total == 0 {
		if total = 600; llvmtest.Long() {
			total = 6000
		}
	}
	llvm, err := llvmtest.Find()
	if err != nil {
		t.Logf("llc does not judge the MIR: %v", err)
	}
	all := &tally{T: t, counts: map[string]int{}}
	for i, cpu := range processors {
		s, err := gcn.NewSelector(gcn.Config{CPU: cpu})
		if err != nil {
			t.Fatal(err)
		}
		trial := &trial{tally: all, selector: s, llvm: llvm, random: rand.New(rand.NewPCG(*seed, uint64(i)))}
		trial.run(storedFunctions(t, cpu), (total+i)/len(processors))
	}
	t.Log(all.counts)
	if all.counts["refused"] < total/10 || all.counts["ok"] < total/10 {
		t.Errorf("too few mutants are refused, or too few are run: %v", all.counts)
	}
}

// storedFunctions returns this package's functions, and those of the test tables that name the processor.
func storedFunctions(t *testing.T, cpu string) (stored [2][]string) {
	own, _ := filepath.Glob("testdata/*.dag")
	for _, path := range own {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		stored[0] = append(stored[0], string(text))
	}
	tables, _ := filepath.Glob("../../../../testdata/tables/*.txtar")
	for _, path := range tables {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, section := range archive.Files {
			words, text := strings.Fields(section.Name), string(section.Data)
			if words[0] != "case" || !slices.Contains(words, cpu) || strings.Contains(text, "\n|") {
				continue
			}
			if !functionLine.MatchString(text) {
				text = "function @f\n" + text
			}
			stored[1] = append(stored[1], text)
		}
	}
	return stored
}

var functionLine = regexp.MustCompile(`(?m)^function @\S*`)

// tally counts the outcomes, and reports the first few failures of each kind.
type tally struct {
	*testing.T
	counts map[string]int
}

var particulars = regexp.MustCompile(`\d+|0x\w+`)

func (t *tally) fail(m Mutant, format string, args ...any) {
	t.Helper()
	message := fmt.Sprintf(format, args...)
	headline, _, _ := strings.Cut(message, "\n")
	kind := "FAILED " + particulars.ReplaceAllString(headline, "")
	if t.counts[kind]++; t.counts[kind] <= 2 {
		t.Errorf("%s\n%s\n%s", message, m.Change, m.Text)
	}
}

// trial tries mutants on one processor.
type trial struct {
	*tally
	selector *gcn.Selector
	llvm     *llvmtest.Toolchain // may be nil
	random   *rand.Rand
	batch    []selected
	batches  int
}

type selected struct {
	Mutant
	name string
	code *isel.Function
}

func (t *trial) run(stored [2][]string, mutants int) {
	c, err := chip.New(t.selector.Target())
	if err != nil {
		t.Fatal(err)
	}
	for i := range mutants {
		var original string
		if source := i % 3; source < len(stored) {
			original = pick(t.random, stored[source])
		} else {
			original = synth.Program(c, t.random.Uint64(), t.random.IntN(3))
		}
		name := fmt.Sprint("m", i)
		original = functionLine.ReplaceAllString(original, "function @"+name)
		t.try(Of(strings.ReplaceAll(original, "iWAVE", fmt.Sprint("i", c.WaveSize)), t.random), name)
		if len(t.batch) == batchSize || i == mutants-1 {
			t.handOff()
		}
	}
}

func (t *trial) try(m Mutant, name string) {
	defer func() {
		if failure := recover(); failure != nil {
			t.fail(m, "panic: %v\n%s", failure, debug.Stack())
		}
	}()
	functions, err := dag.Parse("mutant.dag", []byte(m.Text), t.selector.Ops())
	var code *isel.Function
	if err == nil {
		code, err = t.selector.Select(functions[0])
	}
	if err == nil {
		err = t.selector.WriteMIR(new(strings.Builder), code)
	}
	if err != nil {
		if placed, ok := errors.AsType[*dag.Error](err); !ok || placed.File != "mutant.dag" || placed.Line == 0 {
			t.fail(m, "the refusal has no place: %v", err)
		}
		t.counts["refused"]++
		return
	}
	report := verify.Function(t.selector, functions[0], code, verify.Options{Runs: 6})
	if t.counts[report.Status.String()]++; report.Status == verify.Mismatch {
		t.fail(m, "%v\non %s:\n%s", report, t.selector.Target().CPU, code)
	}
	t.batch = append(t.batch, selected{m, name, code})
	if functionEnd.MatchString(m.Text) {
		t.compile(m, functions[0])
	}
}

// functionEnd tells a function from a fragment, of which the back end may drop all.
var functionEnd = regexp.MustCompile(`RET_GLUE|ENDPGM|TC_RETURN`)

// compile takes a mutant that selects through the back end, which must refuse it or keep its meaning.
func (t *trial) compile(m Mutant, f *dag.Function) {
	program, err := verify.Compile(t.selector, f)
	if err != nil {
		t.counts["not compiled"]++
		return
	}
	report := program.Check(f, verify.Options{Runs: 4})
	if t.counts["compiled, "+report.Status.String()]++; report.Status == verify.Mismatch {
		t.fail(m, "compiled, %v\non %s", report, t.selector.Target().CPU)
	}
}

func (t *trial) handOff() {
	if t.llvm != nil {
		t.judge("llc verified", t.batch, "-run-pass=none")
		if t.batches%finishEvery == 0 {
			t.judge("llc finished", t.batch[:min(len(t.batch), finishSize, max(*count/100, 5))],
				"-start-after=amdgpu-isel", "-verify-machineinstrs")
		}
	}
	t.batch, t.batches = t.batch[:0], t.batches+1
}

// judge runs llc on a batch. If that fails, it halves the batch until it has the functions at fault.
func (t *trial) judge(outcome string, batch []selected, flags ...string) {
	if len(batch) == 0 {
		return
	}
	var codes []*isel.Function
	for _, s := range batch {
		codes = append(codes, s.code)
	}
	var mir strings.Builder
	err := t.selector.WriteMIR(&mir, codes...)
	if err == nil {
		args := append([]string{"-x", "mir", "-mcpu=" + t.selector.Target().CPU, "-o", os.DevNull}, flags...)
		_, err = t.llvm.Run(t.Context(), "llc", mir.String(), args...)
	}
	culprit := slices.IndexFunc(batch, func(s selected) bool { return s.name == functionAtFault(err) })
	switch {
	case err == nil:
		t.counts[outcome] += len(batch)
	case len(batch) == 1 || culprit >= 0:
		at := max(culprit, 0)
		t.fail(batch[at].Mutant, "%v\non %s:\n%s", err, t.selector.Target().CPU, batch[at].code)
		t.judge(outcome, batch[at+1:], flags...) // llc stops at the first
		t.counts[outcome] += at
	default:
		t.judge(outcome, batch[:len(batch)/2], flags...)
		t.judge(outcome, batch[len(batch)/2:], flags...)
	}
}

var functionInError = regexp.MustCompile(`function:? +'?@?(m\d+)`)

func functionAtFault(err error) string {
	if exit, ok := errors.AsType[*llvmtest.ExitError](err); ok {
		if match := functionInError.FindStringSubmatch(exit.Stderr); match != nil {
			return match[1]
		}
	}
	return ""
}
