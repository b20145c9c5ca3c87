package encode

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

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
	all := []string{
		"gfx1030 +wavefrontsize64", "gfx1100 +wavefrontsize64,-real-true16", "gfx1200 +wavefrontsize64,+real-true16",
	}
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
	rounds := 1
	if llvmtest.Long() {
		rounds = 6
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
	for _, r := range e.relocations {
		p.Symbols[p.Operands[r.Operand].Value].Offset = r.Addend // as final MIR has it
	}
	JoinPairs(p.Unit)
	c := p.ISA.Chip
	for tool, source := range map[string]string{"llc": p.mir(), "llvm-mc": text} {
		object, err := run(t, llvm, tool, source, "-mcpu="+c.Name, "-mattr="+c.Features, "-filetype=obj")
		if err != nil {
			t.Errorf("%s: %s", tool, complaints(err))
			continue
		}
		compareObject(t, &e, tool, object)
	}
}

func (p program) mir() string {
	return "--- |\n  @g = external addrspace(1) global i8\n  define void @f() { ret void }\n...\n" +
		"---\nname: f\nbody: |\n" + string(p.AppendBody(nil, machine.Style{Indent: "  "})) + "...\n"
}

// run has llc finish final MIR, or llvm-mc assemble text.
func run(t *testing.T, llvm *llvmtest.Toolchain, tool, source string, args ...string) (string, error) {
	if tool == "llc" {
		args = append(args, "-mtriple=amdgcn-amd-amdhsa", "-x=mir", "-start-after=branch-relaxation")
	} else {
		args = append(args, "-triple=amdgcn-amd-amdhsa")
	}
	return llvm.Run(t.Context(), tool, source, append(args, "-o", "-")...)
}

// complaints returns the lines of a tool's error that say what is wrong, and with which instruction.
func complaints(err error) string {
	exit, ok := errors.AsType[*llvmtest.ExitError](err)
	if !ok {
		return err.Error()
	}
	return strings.Join(complaint.FindAllString(exit.Stderr, maxReports), "\n")
}

const maxReports = 100

var complaint = regexp.MustCompile(`(?m)^(\*\*\* Bad.*|- instruction.*|.*error:.*\n.*)`)

func compareObject(t *testing.T, e *Encoder, tool, object string) {
	t.Helper()
	file, err := elf.NewFile(strings.NewReader(object))
	if err != nil {
		t.Fatal(err)
	}
	code, err := file.Section(".text").Data()
	if err != nil || len(code) < len(e.code) {
		t.Fatalf("%s makes %d bytes, and we make %d (%v)", tool, len(code), len(e.code), err)
	}
	ends, reports := slices.Concat(e.blockStarts[1:], []uint32{uint32(len(e.code))}), 0
	for b, end := range ends {
		start := e.blockStarts[b]
		if ours, theirs := e.code[start:end], code[start:end]; !bytes.Equal(ours, theirs) && reports < maxReports {
			first := &e.u.Body(machine.BlockID(b))[0]
			t.Errorf("%s makes %.24x, and we make %.24x, of %s", tool, theirs, ours, e.u.AppendInstr(nil, first))
			reports++
		}
	}
	ours := slices.Clone(e.relocations)
	for i := range ours {
		ours[i].Operand = 0
	}
	if diff := cmp.Diff(relocationsOf(t, file), ours, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("the relocations differ (-%s +ours):\n%s", tool, diff)
	}
}

func relocationsOf(t *testing.T, file *elf.File) (all []Relocation) {
	t.Helper()
	section := file.Section(".rela.text")
	if section == nil {
		return nil
	}
	entries := make([]elf.Rela64, section.Size/section.Entsize)
	if err := binary.Read(section.Open(), binary.LittleEndian, entries); err != nil {
		t.Fatal(err)
	}
	for _, r := range entries {
		all = append(all, Relocation{Offset: uint32(r.Off), Type: RelocationType(r.Info), Addend: r.Addend})
	}
	return all
}
