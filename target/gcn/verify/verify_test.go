package verify

import (
	"encoding/binary"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/descriptor"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// read returns the functions of a section of testdata/functions.txtar.
func read(t *testing.T, s *gcn.Selector, section string) []*dag.Function {
	t.Helper()
	for _, file := range txtar.Parse(must(os.ReadFile("testdata/functions.txtar"))).Files {
		if file.Name == section {
			return must(dag.Parse(section, file.Data, s.Ops()))
		}
	}
	t.Fatalf("there is no section %s", section)
	return nil
}

func selectorFor(cpu string) *gcn.Selector { return must(gcn.NewSelector(gcn.Config{CPU: cpu})) }

// Lowering makes loops and branches of these, and the code is still compared with what was written.
func TestRightCodeIsOK(t *testing.T) {
	for _, cpu := range []string{"gfx900", "gfx1100"} {
		s := selectorFor(cpu)
		for _, f := range read(t, s, "lowered") {
			selected := Function(s, f, must(s.Select(f)), Options{})
			compiled := must(Compile(s, f)).Check(f, Options{})
			if selected.Status != OK || compiled.Status != OK {
				t.Errorf("@%s on %s: selected: %v\ncompiled: %v", f.Name, cpu, selected, compiled)
			}
		}
	}
}

// An unused freeze takes no instruction, so its register is the phi's, which the loop writes once more.
func TestAnUnusedCopyOfAPhiIsNoMismatch(t *testing.T) {
	s := selectorFor("gfx900")
	f := read(t, s, "copy of a phi")[0]
	if report := Function(s, f, must(s.Select(f)), Options{}); report.Status != OK {
		t.Error(report)
	}
}

func TestLaunchChecksWhatItIsGiven(t *testing.T) {
	s := selectorFor("gfx1100")
	functions := read(t, s, "put")
	code, other := must(s.Select(functions[0])), must(selectorFor("gfx900").Select(functions[0]))
	out, index, value := Buffer(make([]byte, 16)), Scalar[int32](3), Scalar[float32](1)
	if err := Launch(s, code, Grid{}, out, index, value); err != nil {
		t.Fatal(err)
	}
	huge := Grid{GroupSize: [3]uint32{1 << 16, 1 << 16}}
	for want, err := range map[string]error{
		"3 parameters, but is given 2":   Launch(s, code, Grid{}, out, index),
		"3 parameters, but is given 4":   Launch(s, code, Grid{}, out, index, value, value),
		"2 is an integer of 8 bytes":     Launch(s, code, Grid{}, out, Scalar[int64](3), value),
		"2 is a buffer":                  Launch(s, code, Grid{}, out, out, value),
		"value takes a float of 4 bytes": Launch(s, code, Grid{}, out, index, index),
		"out takes a buffer":             Launch(s, code, Grid{}, Scalar[float64](0), index, value),
		"outside every buffer":           Launch(s, code, Grid{}, out, Scalar[int32](4), value),
		"writes global address":          Launch(s, code, Grid{}, out, Scalar[int32](1<<20), value),
		"at most 1024 work-items":        Launch(s, code, huge, out, index, value),
		"no code":                        Launch(s, nil, Grid{}, out, index, value),
		"selector is nil":                Launch(nil, code, Grid{}, out, index, value),
		"another processor":              Launch(s, other, Grid{}, out, index, value),
		"not a kernel":                   Launch(s, must(s.Select(functions[1])), Grid{}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestCompiledKernelCallsAndReadsVariables(t *testing.T) {
	for _, cpu := range []string{"gfx900", "gfx1200"} {
		s := selectorFor(cpu)
		out := make([]byte, 4*4)
		p := must(Compile(s, read(t, s, "calls")...))
		if err := p.Launch("squares", Grid{GroupSize: [3]uint32{4}}, Buffer(out)); err != nil {
			t.Fatalf("%s: %v", cpu, err)
		}
		for i, want := range []uint32{4, 9, 25, 49} {
			if got := binary.LittleEndian.Uint32(out[4*i:]); got != want {
				t.Errorf("%s: out[%d] = %d, want %d", cpu, i, got, want)
			}
		}
	}
}

func TestKernelStartsFromItsDescriptor(t *testing.T) {
	s := selectorFor("gfx900")
	f := read(t, s, "resources")[0]
	if report := must(Compile(s, f)).Check(f, Options{}); report.Status != OK {
		t.Fatalf("as compiled: %v", report)
	}
	for lost, field := range map[string]descriptor.Field{
		"bytes of scratch":       descriptor.ScratchBytes,
		"bytes of LDS":           descriptor.LDSBytes,
		"the arguments' address": descriptor.KernargPointer,
		"the group's id":         descriptor.GroupX,
		"denormals":              descriptor.Denormals32,
	} {
		p := must(Compile(s, f))
		var mask descriptor.Descriptor
		mask.Set(field, field.Max())
		for i, bits := range mask {
			p.codes[0].Descriptor[i] &^= bits
		}
		if report := p.Check(f, Options{}); report.Status != Mismatch {
			t.Errorf("got %v, want a mismatch without %s", report, lost)
		}
	}
}
