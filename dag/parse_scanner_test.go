package dag

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
)

// summarize reads every function into the same memory, and describes each or gives its error.
func summarize(r io.Reader) (summaries []string) {
	scanner, parser := NewScanner("in", r, testOps()), NewParser(testOps())
	var chunk Chunk
	var f Function
	for {
		err := scanner.Next(&chunk)
		if errors.Is(err, io.EOF) {
			return summaries
		} else if err == nil {
			err = parser.Parse(&chunk, &f)
		}
		if err != nil {
			summaries = append(summaries, err.Error())
		} else {
			summary := fmt.Sprintf("%d @%s %s %q %d", f.Line, f.Name, f.Target.CPU, f.Module, f.Len())
			summaries = append(summaries, summary)
		}
	}
}

func TestScannerCuts(t *testing.T) {
	const entry = "  t0: ch = EntryToken\n"
	tests := []struct {
		name, in string
		want     []string
	}{
		{"functions",
			"module\n| a\ntarget gfx900\nfunction @a\n" + entry + "function @b\n  t0: ch =\nfunction @c\n" + entry +
				"target gfx942\nmodule\n| b\n\n|\nfunction @d\n" + entry, []string{
				`4 @a gfx900 "a\n" 1`,
				"in:7:11: error: expected an operation, but the line ends; was it wrapped or cut short?",
				`8 @c gfx900 "a\n" 1`, `15 @d gfx942 "b\n\n" 1`}},
		{"log", "Initial selection DAG: %bb.0 'a:'\n" + entry + "Initial selection DAG: %bb.0 'b:'\n" + entry,
			[]string{`1 @a  "" 1`, `3 @b  "" 1`}},
		{"two crashes", "Cannot select: t1: i32 = A\nIn function: a\nCannot select: t1: i32 = B\n",
			[]string{`1 @a  "" 1`, `3 @  "" 1`}},
	}
	for _, test := range tests {
		for _, r := range []io.Reader{strings.NewReader(test.in), iotest.OneByteReader(strings.NewReader(test.in))} {
			if diff := cmp.Diff(test.want, summarize(r)); diff != "" {
				t.Errorf("%s from a %T (-want +got):\n%s", test.name, r, diff)
			}
		}
	}
}

// Modules and functions of any size are cut alike wherever the buffer ends, and whether or not the size is known.
func TestScannerAcrossBuffers(t *testing.T) {
	var text strings.Builder
	var want []string
	for _, lines := range []int{3, 9000, 1, 20000} {
		var module strings.Builder
		text.WriteString("module\n")
		for i := range lines {
			line := strings.Repeat(" x", i%9) + "\n"
			module.WriteString(line)
			text.WriteString("| " + line)
		}
		first := strings.Count(text.String(), "\n") + 1
		text.WriteString("function @f\n" + strings.Repeat("  t0: ch = EntryToken\n", lines))
		want = append(want, fmt.Sprintf("%d @f  %q 1", first, module.String()))
	}
	for _, r := range []io.Reader{
		strings.NewReader(text.String()),
		iotest.HalfReader(strings.NewReader(text.String())),
		iotest.DataErrReader(strings.NewReader(byteOrderMark + text.String())),
	} {
		if !slices.Equal(summarize(r), want) {
			t.Errorf("a %T gives other functions", r)
		}
	}
}

// An error that the reader gives only once must not be lost by looking ahead.
func TestScannerKeepsError(t *testing.T) {
	got := summarize(iotest.TimeoutReader(strings.NewReader("function @f\n  t0: ch = EntryToken\n")))
	if diff := cmp.Diff([]string{"in:3:1: error: cannot read: timeout"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

type endlessLine struct{}

func (endlessLine) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = 'x'
	}
	return len(p), nil
}

func TestScannerStops(t *testing.T) {
	for want, r := range map[string]io.Reader{
		"in:1:1: error: cannot read: timeout":                                iotest.ErrReader(iotest.ErrTimeout),
		"in:1:1: error: the line is longer than the limit of 67108864 bytes": endlessLine{},
	} {
		if diff := cmp.Diff([]string{want}, summarize(r)); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

// chainLines returns a block in which each node uses the one before.
func chainLines(nodes int) []string {
	lines := []string{"  t0: ch,glue = EntryToken\n", "  t1: i32,ch = CopyFromReg # D:1 t0, Register:i32 %0\n"}
	for i := 2; i < nodes; i++ {
		switch i % 8 {
		case 0:
			const load = "  t%d: i32,ch = load<(load (s32) from %%ir.p, addrspace 3)> # D:1 t0, t%d, undef:i32\n"
			lines = append(lines, fmt.Sprintf(load, i, i-1))
		case 1, 4:
			lines = append(lines, fmt.Sprintf("  t%d: i32 = and # D:1 t%d, Constant:i32<%d>\n", i, i-1, i%100))
		default:
			lines = append(lines, fmt.Sprintf("  t%d: i32 = add nuw # D:1 t%d, t%d\n", i, i-1, i/2))
		}
	}
	return lines
}

func TestMillionDeepChain(t *testing.T) {
	nodes := 1_000_000
	if !llvmtest.Long() {
		nodes /= 10
	}
	lines := chainLines(nodes)
	forward := parseOne(t, strings.Join(lines, ""))
	slices.Reverse(lines)
	backward := parseOne(t, strings.Join(lines, ""))
	for _, f := range []*Function{forward, backward} {
		root, want := f.NodeName(NodeID(f.Len()-1)), fmt.Sprint("t", nodes-1)
		if root != want || f.Len() != forward.Len() {
			t.Errorf("got the root %s among %d nodes, want %s among %d", root, f.Len(), want, forward.Len())
		}
	}
}

// reparser returns a function that parses the same chunk into the same memory at each call.
func reparser(t testing.TB, text string) func() {
	var chunk Chunk
	var f Function
	if err := NewScanner("in", strings.NewReader(text), testOps()).Next(&chunk); err != nil {
		t.Fatal(err)
	}
	parser := NewParser(testOps())
	return func() {
		if err := parser.Parse(&chunk, &f); err != nil {
			t.Fatal(err)
		}
	}
}

func TestWarmParserDoesNotAllocate(t *testing.T) {
	if allocations := testing.AllocsPerRun(10, reparser(t, fullHeader+"bb.2:\n"+
		strings.ReplaceAll(strings.Join(chainLines(2000), ""), "%0", "%2"))); allocations > 0 {
		t.Errorf("got %v allocations", allocations)
	}
}

func BenchmarkParse(b *testing.B) {
	const nodes = 10_000
	lines := chainLines(nodes)
	ordered := strings.Join(lines, "")
	slices.Reverse(lines)
	for _, input := range []named[string]{
		{"ordered", ordered}, {"reversed", strings.Join(lines, "")}, {"unmarked", strings.ReplaceAll(ordered, " # D:1",
			"")},
	} {
		b.Run(input.name, func(b *testing.B) {
			parse := reparser(b, "function @f\n"+input.value)
			b.ReportAllocs()
			for b.Loop() {
				parse()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/nodes, "ns/node")
		})
	}
}

func BenchmarkScan(b *testing.B) {
	text := strings.Repeat("function @f\n"+strings.Join(chainLines(150), ""), 400)
	b.SetBytes(int64(len(text)))
	var chunk Chunk
	for ops := testOps(); b.Loop(); {
		for scanner := NewScanner("in", strings.NewReader(text), ops); scanner.Next(&chunk) == nil; {
		}
	}
}
