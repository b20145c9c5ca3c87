package funcinfo

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/abi"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/irmodule"
)

// The code object versions whose kernels have the hidden arguments that this package describes.
const (
	OldestVersion = 5
	LatestVersion = 6
)

// Module is what the functions that came with one IR module share. It never changes.
type Module struct {
	Version       int       // of the code object
	OpenCLVersion [2]uint32 // zero for another language
	PrintfFormats []string  // nil unless its kernels have a printf buffer
	// Modes is the features of its functions that are part of a target id, each followed by a comma.
	Modes string

	text      string
	outline   *irmodule.Module
	scopes    []string
	positions []int // of each function in the order of their code
	lds       map[string]uint32

	readData  sync.Once
	variables []Variable
	aliases   []Alias
	dataErr   error
}

// Variable is a variable that takes room in a code object.
type Variable struct {
	irmodule.Symbol
	Size, Align uint64
	Constant    bool
	Section     string // empty to leave the choice to the code object
	Bytes       []byte // the first of its initial value; the rest are zero
	Pointers    []irmodule.PointerField
}

// Equal reports whether two variables that have no module are declared alike.
func (v *Variable) Equal(other *Variable) bool {
	return v.Symbol == other.Symbol && v.Size == other.Size && v.Align == other.Align &&
		v.Constant == other.Constant && bytes.Equal(v.Bytes, other.Bytes)
}

// Alias is another name for an address.
type Alias struct {
	irmodule.Symbol
	To irmodule.Address
}

func ownVariables(globals []dag.Global) (variables []Variable) {
	for _, g := range globals {
		if !isPerGroup(uint32(g.Space)) {
			variables = append(variables, Variable{
				Symbol: ownSymbol(irmodule.PlainName(g.Name)), Size: uint64(g.Size), Align: uint64(max(g.Align, 1)),
				Constant: g.Constant, Bytes: bytes.Clone(trimZeros(g.Data)),
			})
		}
	}
	return variables
}

func trimZeros(data []byte) []byte { return bytes.TrimRight(data, "\x00") }

// isPerGroup reports whether variables of an address space are on the chip, and not in the code object.
func isPerGroup(space uint32) bool {
	return space == uint32(chip.Local) || space == uint32(chip.Region)
}

func newModule(outline *irmodule.Module, text string) (*Module, error) {
	if outline.HasAssembly {
		return nil, Unsupported("a module with inline assembly")
	}
	m := &Module{Version: LatestVersion, text: text, outline: outline, scopes: Scopes(outline)}
	m.positions = make([]int, len(outline.Functions))
	for position, function := range outline.Calls().Order() {
		m.positions[function] = position
	}
	m.readModes()
	if err := cmp.Or(m.readVersion(), m.readLanguage(), m.readPrintfFormats(), m.readLDS()); err != nil {
		return nil, err
	}
	return m, nil
}

// Scopes lists the synchronization scopes by the number that a fence has for each, in a function that
// came with the module, or with none if that is nil.
func Scopes(module *irmodule.Module) []string {
	if module == nil {
		return abi.NumberedScopes[:]
	}
	fixed := abi.NumberedScopes[:abi.FirstTargetScope]
	scopes := slices.Clone(fixed)
	for _, name := range module.SyncScopes {
		if !slices.Contains(fixed, name) {
			scopes = append(scopes, name)
		}
	}
	return scopes
}

// Equal reports whether two modules have the same text. Either may be nil.
func (m *Module) Equal(other *Module) bool {
	return m == other || m != nil && other != nil && m.text == other.text
}

// Declaration returns how a module, which may be nil, refers to a symbol that it does not define.
func (m *Module) Declaration(name string) irmodule.Symbol {
	declared := irmodule.Symbol{Name: name, Visibility: irmodule.Hidden}
	if m == nil {
		return declared
	}
	switch known := m.outline.Symbol(name); {
	case known == nil: // a library function, which LLVM has called in place of an operation
		declared.Visibility = irmodule.Default
	case known.Linkage == irmodule.ExternWeak:
		return *known
	case known.Linkage != irmodule.Internal:
		declared.Visibility = known.Visibility
	}
	return declared
}

func (m *Module) readVersion() error {
	const hundredths = 100
	flags, err := m.outline.Named("llvm.module.flags")
	for _, flag := range flags {
		if len(flag) == 3 && flag[1].Text == "amdhsa_code_object_version" {
			m.Version = int(flag[2].Value.Offset / hundredths)
		}
	}
	if m.Version < OldestVersion || m.Version > LatestVersion {
		return Unsupported(fmt.Sprintf("a module for code object version %d", m.Version))
	}
	return err
}

// readModes reads those of the first function, since the functions of a module must agree on them.
func (m *Module) readModes() {
	first := slices.IndexFunc(m.outline.Functions, func(f irmodule.Function) bool { return f.Defined })
	if first < 0 {
		return
	}
	features, _ := m.outline.Functions[first].Attributes.Get("target-features")
	for feature := range strings.SplitSeq(features, ",") {
		switch feature {
		case "+xnack", "-xnack", "+sramecc", "-sramecc":
			m.Modes += feature + ","
		}
	}
}

func (m *Module) readLanguage() error {
	versions, err := m.outline.Named("opencl.ocl.version")
	if len(versions) > 0 && len(versions[0]) > 1 {
		fillNumbers(m.OpenCLVersion[:], versions[0])
	}
	return err
}

func fillNumbers(numbers []uint32, tuple []irmodule.Operand) {
	for i := range min(len(numbers), len(tuple)) {
		numbers[i] = uint32(tuple[i].Value.Offset)
	}
}

func (m *Module) readPrintfFormats() error {
	formats, err := m.outline.Named("llvm.printf.fmts")
	if formats != nil {
		m.PrintfFormats = []string{}
	}
	for _, format := range formats {
		if len(format) > 0 {
			m.PrintfFormats = append(m.PrintfFormats, format[0].Text)
		}
	}
	return err
}

func (m *Module) readLDS() error {
	for i := range m.outline.Globals {
		g := &m.outline.Globals[i]
		if g.Space != uint32(chip.Local) {
			continue
		}
		switch v, err := m.outline.Variable(g); {
		case err != nil:
			return err
		case !v.Undefined:
			return fmt.Errorf("@%s is in LDS, which cannot have an initial value", g.Name)
		case v.IsFixed:
			if m.lds == nil {
				m.lds = map[string]uint32{}
			}
			m.lds[g.Name] = v.FixedAddress
		}
	}
	return nil
}

// Data returns the variables and the aliases that the module defines.
func (m *Module) Data() ([]Variable, []Alias, error) {
	m.readData.Do(func() { m.dataErr = cmp.Or(m.readVariables(), m.readAliases()) })
	return m.variables, m.aliases, m.dataErr
}

func (m *Module) readVariables() error {
	for i := range m.outline.Globals {
		g := &m.outline.Globals[i]
		switch {
		case !g.Defined || g.Linkage == irmodule.AvailableExternally || isPerGroup(g.Space):
			continue
		case g.Name == "llvm.used" || g.Name == "llvm.compiler.used":
			continue
		case g.ThreadLocal:
			return Unsupported("the thread-local variable @" + g.Name)
		}
		v, err := m.outline.Variable(g)
		switch {
		case err != nil:
			return err
		case v.Section == "llvm.metadata" || v.Type.Size == 0 && g.Linkage == irmodule.Appending:
			continue
		case g.Linkage == irmodule.Appending:
			return Unsupported("the list @" + g.Name)
		}
		variable := Variable{
			Symbol: g.Symbol, Size: v.Type.Size, Align: v.Align, Section: v.Section, Bytes: v.Bytes,
			Constant: g.Constant,
		}
		m.addPointers(&variable, v.Pointers)
		m.variables = append(m.variables, variable)
	}
	return nil
}

// addPointers fills in the addresses in LDS, which are plain numbers, and leaves the rest to the linker.
func (m *Module) addPointers(v *Variable, pointers []irmodule.PointerField) {
	for _, pointer := range pointers {
		address, isKnown := m.lds[pointer.To.Symbol]
		if !isKnown {
			v.Pointers = append(v.Pointers, pointer)
			continue
		}
		v.Bytes = append(v.Bytes, make([]byte, max(0, int(pointer.At+pointer.Bytes)-len(v.Bytes)))...)
		binary.LittleEndian.PutUint32(v.Bytes[pointer.At:], address+uint32(pointer.To.Offset))
	}
}

func (m *Module) readAliases() error {
	for i := range m.outline.Aliases {
		alias := &m.outline.Aliases[i]
		to, err := m.outline.Aliasee(alias)
		if err != nil {
			return err
		}
		if g := m.outline.Global(to.Symbol); g == nil || !isPerGroup(g.Space) {
			m.aliases = append(m.aliases, Alias{alias.Symbol, to})
		}
	}
	return nil
}
