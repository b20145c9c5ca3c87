package driver

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
)

// function returns a function with a chain of the given operation.
func function(name int, op string, length int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "function @f%d\nbb.0:\n  t0: ch,glue = EntryToken\n  t1: i32,ch = CopyFromReg # D:1 t0, "+
		"Register:i32 %%0\n", name)
	for i := range length {
		fmt.Fprintf(&text, "  t%d: i32 = %s # D:1 t%d, Constant:i32<%d>\n", i+2, op, i+1, i%97+1)
	}
	return text.String()
}

// functions returns functions of uneven sizes, so that parallel batches finish out of order.
func functions(count int) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(function(i, "xor", 1+i%7+i%101/100*3000))
	}
	return text.String()
}

func selectText(input string, format Format, jobs int, paths ...string) (stdout, stderr string, err error) {
	var out, diagnostics bytes.Buffer
	options := Options{CPU: "gfx900", Jobs: jobs, Stdin: strings.NewReader(input), Stdout: &out, Stderr: &diagnostics}
	err = Select(options, SelectOptions{Format: format}, paths)
	return out.String(), diagnostics.String(), err
}

var (
	formats      = []Format{Text, MIR, JSON}
	functionName = regexp.MustCompile(`(?:; @|name: "|\n?\{"name":")f(\d+)`)
)

func TestJobsKeepTheOrder(t *testing.T) {
	const count = 600
	input := functions(count)
	for _, format := range formats {
		want, _, err := selectText(input, format, 1)
		names := functionName.FindAllStringSubmatch(want, -1)
		if err != nil || len(names) != count {
			t.Fatalf("%s: got %d functions and the error %v", format, len(names), err)
		}
		for i, name := range names {
			if name[1] != strconv.Itoa(i) {
				t.Fatalf("%s: function %d is f%s", format, i, name[1])
			}
		}
		if got, _, err := selectText(input, format, 5); got != want || err != nil {
			t.Errorf("%s: five jobs change the output; the error is %v", format, err)
		}
	}
}

func TestOneFailureHidesNoOther(t *testing.T) {
	input := function(0, "no_such_op", 1) + function(1, "xor", 3000) + function(2, "xor ?", 1) + function(3, "xor", 1)
	want := regexp.MustCompile(`(?s)^missing.dag: error: .*<stdin>:5:\d+: error: ` +
		`[^\n]*no_such_op.*<stdin>:3014:\d+: error: `)
	for _, jobs := range []int{1, 3} {
		stdout, stderr, err := selectText(input, JSON, jobs, "missing.dag", "-")
		var selected []struct{ Name string }
		if err := json.Unmarshal([]byte(stdout), &selected); err != nil || fmt.Sprint(selected) != "[{f1} {f3}]" {
			t.Errorf("%d jobs: selected %v; reading the JSON gave %v", jobs, selected, err)
		}
		if !errors.Is(err, ErrReported) || !want.MatchString(stderr) {
			t.Errorf("%d jobs: got the error %v after:\n%s", jobs, err, stderr)
		}
	}
}

func TestJSONKeepsNamesAsText(t *testing.T) {
	const name = `"a\22 é"`
	stdout, _, err := selectText(strings.Replace(function(0, "xor", 1), "f0", name, 1), JSON, 1)
	var selected []struct{ Name string }
	if err := errors.Join(err, json.Unmarshal([]byte(stdout), &selected)); err != nil || selected[0].Name != name {
		t.Errorf("got the error %v and %s", err, stdout)
	}
}

func TestMIRRefusesARepeatedName(t *testing.T) {
	if _, _, err := selectText(functions(100)+function(42, "xor", 1), MIR, 1); err == nil ||
		!strings.Contains(err.Error(), "two functions named @f42") {
		t.Errorf("got the error %v", err)
	}
}

// generator makes up functions as they are read, and notes the live heap before it ends.
type generator struct {
	pending  bytes.Buffer
	body     string
	left     int
	liveHeap uint64
}

func liveHeap() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func (g *generator) Read(p []byte) (int, error) {
	for ; g.left > 0 && g.pending.Len() < len(p); g.left-- {
		fmt.Fprintf(&g.pending, "function @f%d\n%s", g.left, g.body)
	}
	if g.pending.Len() == 0 {
		g.liveHeap = liveHeap()
	}
	return g.pending.Read(p)
}

func TestMemoryDoesNotGrowWithInput(t *testing.T) {
	const inputBytes, workingBytes = 40 << 20, 20 << 20
	_, body, _ := strings.Cut(function(0, "xor", 20), "\n")
	const moduleBytes = spoolMemory + 12<<20 // functions wait for a module, which has a stub for each
	limits := map[Format]uint64{Text: workingBytes}
	if llvmtest.Long() {
		limits[JSON], limits[MIR] = workingBytes, workingBytes+moduleBytes
	}
	for format, most := range limits {
		before, input := liveHeap(), &generator{body: body, left: inputBytes / len(body)}
		options := Options{CPU: "gfx900", Jobs: 2, Stdin: input, Stdout: io.Discard, Stderr: t.Output()}
		if err := Select(options, SelectOptions{Format: format}, nil); err != nil {
			t.Fatal(err)
		}
		if input.liveHeap > before+most {
			t.Errorf("%s: %d bytes are live at the end of the input", format, input.liveHeap-before)
		}
	}
}

func TestProgressNeedsATerminal(t *testing.T) {
	var stderr bytes.Buffer
	p := newProgress(&stderr)
	p.add(7)
	if p.clear(); stderr.Len() > 0 {
		t.Errorf("got %q", &stderr)
	}
	p.terminal = &stderr
	p.add(1)
	if p.clear(); stderr.String() != eraseLine+"8 functions\r"+eraseLine {
		t.Errorf("on a terminal, got %q", &stderr)
	}
}

// BenchmarkStream reports the time to parse and to print a node, for small and large inputs of two shapes.
func BenchmarkStream(b *testing.B) {
	for _, input := range []struct{ name, text string }{
		{"block-1x", function(0, "xor", 10_000)}, {"block-10x", function(0, "xor", 100_000)},
		{"functions-1x", functions(1000)}, {"functions-10x", functions(10_000)},
	} {
		for _, format := range formats {
			b.Run(input.name+"/"+string(format), func(b *testing.B) {
				var stderr bytes.Buffer
				for b.Loop() {
					options := Options{CPU: "gfx900", Jobs: 1, Stdin: strings.NewReader(input.text),
						Stdout: io.Discard, Stderr: &stderr}
					if err := Select(options, SelectOptions{Format: format, Stats: true}, nil); err != nil {
						b.Fatal(err)
					}
				}
				var total, run Stats
				for lines := json.NewDecoder(&stderr); lines.Decode(&run) == nil; {
					total.Nodes, total.Parse, total.Print = total.Nodes+run.Nodes, total.Parse+run.Parse,
						total.Print+run.Print
				}
				b.ReportMetric(float64(total.Parse)/float64(total.Nodes), "parse-ns/node")
				b.ReportMetric(float64(total.Print)/float64(total.Nodes), "print-ns/node")
			})
		}
	}
}
