package encode

import (
	"bytes"
	"debug/elf"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/isatest"
)

// targets have between them every opcode and every way to encode it.
func targets() []string {
	if !llvmtest.Long() {
		return []string{"gfx900", "gfx90a", "gfx950", "gfx1030", "gfx1100", "gfx1200"}
	}
	all := []string{"gfx1030 +wavefrontsize64", "gfx1100 +wavefrontsize64,-real-true16", "gfx1200 +wavefrontsize64,+real-true16"}
	for _, name := range chip.Names() {
		if strings.HasPrefix(name, "gfx9") || name >= "gfx103" && name < "gfx13" || name == "gfx10-3-generic" {
			all = append(all, name)
		}
	}
	return all
}

// Every opcode, with random operands, must give the bytes that llc makes of its MIR and that llvm-mc
// makes of its text. So the names, the operand orders and the numbers are all LLVM's.
func TestEveryOpcodeEncodesAsLLVMDoes(t *testing.T) {
	llvm := llvmtest.Require(t, "llvm-mc")
	rounds := 2
	if llvmtest.Long() {
		rounds = 12
	}
	for _, target := range targets() {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			cpu, features, _ := strings.Cut(target, " ")
			s := sampler{program: newProgram(isatest.Set(t, cpu, features)), Rand: rand.New(rand.NewPCG(1, 2))}
			s.sampleAll(rounds)
			compareWithLLVM(t, llvm, s.program)
		})
	}
}

func compareWithLLVM(t *testing.T, llvm *llvmtest.Toolchain, p program) {
	t.Helper()
	var e Encoder
	if _, _, err := e.Encode(p.Unit); err != nil {
		t.Fatal(err)
	}
	text := string(e.AppendText(nil, p.Unit, ".L"))
	JoinPairs(p.Unit)
	mir := "---\nname: f\nbody: |\n" + string(p.AppendBody(nil, machine.Style{Indent: "  "})) + "...\n"

	c := p.ISA.Chip
	target := []string{"-mcpu=" + c.Name, "-mattr=" + c.Features, "-filetype=obj", "-o", "-"}
	runs := map[string][]string{
		"llc":     {mir, "-mtriple=amdgcn-amd-amdhsa", "-amdhsa-code-object-version=6", "-x=mir", "-start-after=branch-relaxation"},
		"llvm-mc": {text, "-triple=amdgcn-amd-amdhsa"},
	}
	for tool, run := range runs {
		object, err := llvm.Run(t.Context(), tool, run[0], append(run[1:], target...)...)
		if err != nil {
			t.Errorf("%s: %s", tool, complaints(err))
			continue
		}
		compareBlocks(t, &e, tool, textSection(t, object))
	}
}

// complaints returns the lines of a tool's error that say what is wrong, and with which instruction.
func complaints(err error) string {
	var kept []string
	lines := strings.Split(fmt.Sprintf("%+v", stderrOf(err)), "\n")
	for i, line := range lines {
		switch {
		case strings.HasPrefix(line, "*** Bad"), strings.HasPrefix(line, "- instruction"):
			kept = append(kept, line)
		case strings.Contains(line, "error:") && i+1 < len(lines):
			kept = append(kept, line+" "+lines[i+1])
		}
	}
	return strings.Join(kept[:min(len(kept), 2000)], "\n")
}

func stderrOf(err error) string {
	if exit, ok := err.(*llvmtest.ExitError); ok {
		return exit.Stderr
	}
	return "error: \n" + err.Error()
}

func textSection(t *testing.T, object string) []byte {
	t.Helper()
	file, err := elf.NewFile(strings.NewReader(object))
	if err != nil {
		t.Fatal(err)
	}
	code, err := file.Section(".text").Data()
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func compareBlocks(t *testing.T, e *Encoder, tool string, theirs []byte) {
	t.Helper()
	if len(theirs) < len(e.code) {
		t.Errorf("%s makes %d bytes, and we make %d", tool, len(theirs), len(e.code))
		theirs = append(theirs, make([]byte, len(e.code))...)
	}
	ends, differences := append(e.blockStarts[1:], uint32(len(e.code))), 0
	for b, end := range ends {
		start := e.blockStarts[b]
		if ours, want := e.code[start:end], theirs[start:end]; !bytes.Equal(ours, want) && differences < 2000 {
			first := &e.u.Body(machine.BlockID(b))[0]
			t.Errorf("%s makes %.24x, and we make %.24x, of %s", tool, want, ours, e.u.AppendInstr(nil, first))
			differences++
		}
	}
}
