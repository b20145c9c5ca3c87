package gcn_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tinylib/msgp/msgp"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel/examples"
)

// objectTargets differ in their descriptors, their padding or their ELF flags.
func objectTargets() []string {
	if llvmtest.Long() {
		return []string{"gfx900", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx9-generic", "gfx1030", "gfx1030-w64",
			"gfx1100", "gfx1100-w64", "gfx1151", "gfx11-generic", "gfx1200", "gfx1201-w64"}
	}
	return []string{"gfx90a", "gfx1100"}
}

func TestCapturedObjectsAreWhatLLVMMakes(t *testing.T) {
	llvm := llvmtest.RequireDagcap(t)
	paths, _ := filepath.Glob("testdata/objects/*.ll")
	for _, path := range paths {
		for _, name := range objectTargets() {
			t.Run(filepath.Base(path)+"/"+name, func(t *testing.T) {
				t.Parallel()
				tools := newObjectTools(t, name)
				capture, err := llvm.Capture(t.Context(), string(must(os.ReadFile(path))), tools.target)
				if err != nil {
					t.Fatal(err)
				}
				tools.compare(parseFunctions(t, tools.selector, capture.DAG))
			})
		}
	}
}

func TestBuiltObjectsAreWhatLLVMMakes(t *testing.T) {
	for _, name := range objectTargets() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tools := newObjectTools(t, name)
			s := tools.selector
			tools.compare(append(callers(s), must(examples.Saxpy(s)), must(examples.Reduce(s)), must(examples.Sort(s))))
		})
	}
}

// The limits show in the registers that a descriptor claims, and in the occupancy.
func TestLimitsAreLLVMs(t *testing.T) {
	llvm, random := llvmtest.RequireDagcap(t), rand.New(rand.NewPCG(1, 2))
	ir := "target triple = \"amdgcn-amd-amdhsa\"\n"
	for i := range 60 {
		largest := 1 + random.IntN(1<<(5+random.IntN(6)))
		smallest := []int{1, largest, 1 + random.IntN(largest)}[random.IntN(3)]
		ir += fmt.Sprintf("define amdgpu_kernel void @k%d()", i)
		ir += fmt.Sprintf(` "amdgpu-flat-work-group-size"="%d,%d"`, smallest, largest)
		ir += fmt.Sprintf(` "amdgpu-lds-size"="%d"`, random.IntN(2)*random.IntN(1<<(10+random.IntN(7))))
		if least := 1 + random.IntN(4); i%3 == 0 {
			ir += fmt.Sprintf(` "amdgpu-waves-per-eu"="%d,%d"`, least, least+random.IntN(10))
		}
		ir += " { ret void }\n"
	}
	occupancy := regexp.MustCompile(`; Occupancy: (\d+)`)
	for _, name := range objectTargets() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tools := newObjectTools(t, name)
			functions := parseFunctions(t, tools.selector, must(llvm.Capture(t.Context(), ir, tools.target)).DAG)
			tools.compare(functions)
			want := occupancy.FindAllStringSubmatch(must(llvm.CompileIR(t.Context(), ir, tools.target)), -1)
			for i, k := range must(must(compileObject(tools.selector, gcn.HSACO, functions...)).Kernels()) {
				if line := strings.Split(ir, "\n")[i+1]; strconv.Itoa(k.Occupancy) != want[i][1] {
					t.Errorf("the occupancy is %d, and llc's %s, of %s", k.Occupancy, want[i][1], line)
				}
			}
		})
	}
}

// objectTools has LLVM's tools make files of ours again.
type objectTools struct {
	*testing.T
	llvm     *llvmtest.Toolchain
	target   llvmtest.Target
	selector *gcn.Selector
}

func newObjectTools(t *testing.T, name string) objectTools {
	target := must(llvmtest.ParseTarget(name))
	config := gcn.Config{CPU: target.CPU}
	if strings.HasSuffix(name, "-w64") {
		config.Features = "+wavefrontsize64"
	}
	llvm := llvmtest.Require(t, "llvm-mc", "ld.lld", "llvm-readelf")
	return objectTools{t, llvm, target, must(gcn.NewSelector(config))}
}

func (t objectTools) run(tool string, input []byte, args ...string) []byte {
	t.Helper()
	in, out := filepath.Join(t.TempDir(), "in"), filepath.Join(t.TempDir(), "out")
	if err := os.WriteFile(in, input, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := t.llvm.Run(t.Context(), tool, "", append(args, in, "-o", out)...); err != nil {
		t.Fatal(err)
	}
	return must(os.ReadFile(out))
}

// read fails if llvm-readelf finds anything to warn of.
func (t objectTools) read(file []byte) {
	t.Helper()
	output, err := llvmtest.Exec(t.Context(), must(t.llvm.Path("llvm-readelf")), string(file), "--all", "-")
	if err != nil || output.Stderr != "" || !strings.Contains(output.Stdout, "amdhsa.kernels") {
		t.Errorf("llvm-readelf does not read the hsaco: %v %s", err, output.Stderr)
	}
}

func (t objectTools) compare(functions []*dag.Function) {
	write := func(format gcn.Format) []byte { return writeObject(t.T, t.selector, format, functions...) }
	ours, flags := write(gcn.Relocatable), append(t.target.Flags(), "-filetype=obj")

	linked := t.run("ld.lld", ours, "-shared", "--no-undefined")
	if diff := cmp.Diff(loadedView(linked), loadedView(write(gcn.HSACO))); diff != "" {
		t.Errorf("the hsaco is not what ld.lld makes of the obj (-ld.lld +ours):\n%s", diff)
	}
	t.read(write(gcn.HSACO))
	assembled := t.run("llvm-mc", write(gcn.Assembly), slices.Concat(flags, []string{"-triple=amdgcn-amd-amdhsa"})...)
	if diff := cmp.Diff(linkerView(assembled), linkerView(ours)); diff != "" {
		t.Errorf("the asm does not assemble to the obj (-llvm-mc +ours):\n%s", diff)
	}
	finished := t.run("llc", write(gcn.FinalMIR),
		slices.Concat(flags, []string{"-x=mir", "-start-after=branch-relaxation", "-verify-machineinstrs"})...)
	if diff := cmp.Diff(symbolView(finished), symbolView(ours)); diff != "" {
		t.Errorf("llc makes another object of the final MIR (-llc +ours):\n%s", diff)
	}
}

func openELF(file []byte) *elf.File { return must(elf.NewFile(bytes.NewReader(file))) }

func contents(s *elf.Section) []byte {
	if s.Type == elf.SHT_NOBITS {
		return make([]byte, s.Size)
	}
	return must(s.Data())
}

func headerView(file []byte) string {
	var h elf.Header64
	must(binary.Decode(file, binary.LittleEndian, &h))
	return fmt.Sprintf("%x type %d machine %d flags %#x", h.Ident, h.Type, h.Machine, h.Flags)
}

// loadedView describes all that a loader sees of a shared object.
func loadedView(file []byte) map[string]string {
	f, view := openELF(file), map[string]string{"header": headerView(file)}
	for i, p := range f.Progs {
		view[fmt.Sprint("segment ", i)] = fmt.Sprintf("%+v", p.ProgHeader)
	}
	for _, s := range f.Sections {
		if s.Flags&elf.SHF_ALLOC != 0 {
			view[s.Name+" header"], view[s.Name] = fmt.Sprintf("%+v", s.SectionHeader), string(contents(s))
		}
	}
	return view
}

// linkerView describes a relocatable file, but for the order of its sections and symbols.
func linkerView(file []byte) map[string]string {
	f, view := openELF(file), symbolView(file)
	for _, s := range f.Sections {
		if s.Flags&elf.SHF_ALLOC != 0 {
			view[s.Name+" header"], view[s.Name] = fmt.Sprint(s.Type, s.Flags, s.Addralign), string(contents(s))
		}
	}
	return view
}

// symbolView describes a relocatable file's metadata and its functions and variables, wherever they lie.
func symbolView(file []byte) map[string]string {
	f, view := openELF(file), map[string]string{"header": headerView(file)}
	const noteHeaderBytes = 20
	var metadata strings.Builder
	must(msgp.UnmarshalAsJSON(&metadata, contents(f.Section(".note"))[noteHeaderBytes:][:metadataBytes(f)]))
	view["metadata"] = strings.ReplaceAll(metadata.String(), ",", ",\n")
	for _, s := range must(f.Symbols()) {
		switch kind := elf.ST_TYPE(s.Info); {
		case s.Section == elf.SHN_UNDEF:
			view["@"+s.Name] = fmt.Sprint("undefined ", s.Info, s.Other)
		case kind == elf.STT_FUNC || kind == elf.STT_OBJECT:
			home := f.Sections[s.Section]
			view["@"+s.Name] = fmt.Sprintf("%v %d %d\n%x\n%s", home.Flags, s.Info, s.Other,
				contents(home)[s.Value:][:s.Size], relocationsIn(f, s))
		}
	}
	return view
}

func metadataBytes(f *elf.File) uint32 {
	return binary.LittleEndian.Uint32(contents(f.Section(".note"))[4:])
}

// relocationsIn lists those within a symbol. It leaves out where in its section a local target lies.
func relocationsIn(f *elf.File, within elf.Symbol) (text string) {
	table := f.Section(".rela" + f.Sections[within.Section].Name)
	if table == nil {
		return ""
	}
	relocations := make([]elf.Rela64, table.Size/table.Entsize)
	must(binary.Decode(contents(table), binary.LittleEndian, relocations))
	for _, r := range relocations {
		if r.Off-within.Value >= within.Size {
			continue
		}
		target := must(f.Symbols())[elf.R_SYM64(r.Info)-1]
		if elf.ST_TYPE(target.Info) == elf.STT_SECTION {
			target.Name, r.Addend = localAt(f, target.Section, uint64(r.Addend))
		}
		text += fmt.Sprintf("%d: type %d to %s%+d\n", r.Off-within.Value, elf.R_TYPE64(r.Info), target.Name, r.Addend)
	}
	return text
}

// localAt returns the last local symbol at or before an offset, and the distance from it.
func localAt(f *elf.File, section elf.SectionIndex, offset uint64) (name string, distance int64) {
	distance = int64(offset)
	for _, s := range must(f.Symbols()) {
		isLocal := elf.ST_BIND(s.Info) == elf.STB_LOCAL && elf.ST_TYPE(s.Info) != elf.STT_SECTION
		if isLocal && s.Section == section && s.Value <= offset && int64(offset-s.Value) <= distance {
			name, distance = s.Name, int64(offset-s.Value)
		}
	}
	return name, distance
}
