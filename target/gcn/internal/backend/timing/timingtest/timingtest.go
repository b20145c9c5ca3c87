// Package timingtest runs back-end passes on functions that tests write as MIR bodies.
package timingtest

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/isatest"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/mir"
)

// Case is code before and after some passes.
type Case struct {
	Name string
	// Targets lists processors, each with any features after a colon, as in "gfx90a gfx1100:+cumode".
	Targets    string
	IsCallable bool // else it is a kernel
	// Diff is a MIR body in which a line that starts with + is one that the passes add, and a line
	// that starts with - is one that they remove.
	Diff string
}

// Check runs each case on each of its targets.
func Check(t *testing.T, run func(*unit.Unit), cases []Case) {
	t.Helper()
	for _, c := range cases {
		for target := range strings.FieldsSeq(c.Targets) {
			t.Run(c.Name+"/"+target, func(t *testing.T) {
				set := Set(t, target)
				got, want := Unit(t, set, side(c.Diff, "-", "+")), Unit(t, set, side(c.Diff, "+", "-"))
				if c.IsCallable {
					got.Convention = unit.Callable
				}
				if run(got); got.Failed() {
					t.Fatal(got.Err())
				}
				if diff := cmp.Diff(Lines(want), Lines(got)); diff != "" {
					t.Errorf("(-want +got):\n%s", diff)
				}
			})
		}
	}
}

func side(diff, kept, dropped string) string {
	var text strings.Builder
	for line := range strings.Lines(diff) {
		if line = strings.TrimLeft(line, "\t "); !strings.HasPrefix(line, dropped) {
			text.WriteString(strings.TrimPrefix(line, kept))
		}
	}
	return text.String()
}

// Set returns the instructions of a target such as "gfx1100:+cumode".
func Set(t testing.TB, target string) *isa.Set {
	t.Helper()
	cpu, features, _ := strings.Cut(target, ":")
	return isatest.Set(t, cpu, features)
}

// Lines returns a function's instructions, without their implicit and memory operands, with
// "paired" after the first of each pair, and with a label between blocks.
func Lines(u *unit.Unit) (lines []string) {
	for b := range u.NumBlocks() {
		if b > 0 {
			lines = append(lines, string(u.AppendOperand(nil, b.Operand()))+":")
		}
		for _, in := range u.Body(b) {
			isPaired := in.Modifiers&isa.Paired.Mask() != 0
			in.Memory, in.Modifiers = 0, in.Modifiers&^isa.Paired.Mask()
			line, _, _ := strings.Cut(string(u.AppendInstr(nil, &in)), " implicit")
			if line = strings.TrimSuffix(line, ","); isPaired {
				line += " paired"
			}
			lines = append(lines, line)
		}
	}
	return lines
}

// Unit reads a MIR body, whose first label may be left out, as a kernel. The comment of an
// instruction describes its memory operand in words such as "global volatile" or "lds acquire
// scope=agent", or is "paired".
func Unit(t testing.TB, set *isa.Set, body string) *unit.Unit {
	t.Helper()
	if !strings.HasPrefix(strings.TrimSpace(body), "bb.") {
		body = "bb.0:\n" + body
	}
	functions, err := mir.ReaderFor(set.Machine).Parse("test", []byte(body))
	if err != nil {
		t.Fatalf("%v in\n%s", err, body)
	}
	f := functions[0]
	for i := range f.Instrs {
		if int(f.Instrs[i].Op) >= set.Len() {
			t.Fatalf("%s: no such instruction", f.Locate(uint32(i)))
		}
		info := set.Describe(f.Instrs[i].Op)
		annotate(&f.Function, &f.Instrs[i], &info, f.Comments[i])
	}
	u := new(unit.Unit)
	u.Reset(&f.Function, set, unit.Facts{
		Convention: unit.Kernel,
		Limits:     unit.Limits{SGPRs: isa.MaxSGPRs, VGPRs: isa.MaxVGPRs, Waves: 8},
		Scopes:     []string{"singlethread", "", "agent", "workgroup", "wavefront", "agent-one-as", "galaxy"},
	})
	u.AnalyzeFlow()
	return u
}

var (
	spaces = map[string]dag.AddrSpace{
		"flat": chip.Flat, "global": chip.Global, "lds": chip.Local,
		"constant": chip.Constant, "private": chip.Private,
	}
	flags = map[string]dag.MemFlags{
		"volatile": dag.Volatile, "nontemporal": dag.NonTemporal,
		"invariant": dag.Invariant, "noclobber": chip.NoClobber,
	}
	orderings = map[string]dag.Ordering{
		"monotonic": dag.Monotonic, "acquire": dag.Acquire, "release": dag.Release, "acq_rel": dag.AcqRel,
		"seq_cst": dag.SeqCst,
	}
)

func annotate(f *machine.Function, in *machine.Instr, info *isa.Info, comment string) {
	words := strings.Fields(comment)
	if len(words) == 0 {
		return
	}
	if words[0] == "paired" {
		in.Modifiers |= isa.Paired.Mask()
	}
	space, isAccess := spaces[words[0]]
	if !isAccess {
		return
	}
	memory := dag.MemOperand{Space: space, Bits: machine.WordBits, Align: 4}
	if info.Is(isa.MayLoad) {
		memory.Flags |= dag.Reads
	}
	if info.Is(isa.MayStore) {
		memory.Flags |= dag.Writes
	}
	for _, word := range words[1:] {
		memory.Flags |= flags[word]
		memory.Ordering = max(memory.Ordering, orderings[word])
		if scope, ok := strings.CutPrefix(word, "scope="); ok {
			memory.Scope = scope
		}
	}
	in.Memory = f.AddMemory(memory)
}
