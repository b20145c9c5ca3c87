package gcn

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/irtext"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/abi"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/callgraph"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/funcinfo"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/hooks"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/irmodule"
)

// madeModule is the IR of functions that came with none: a stub for each, and the globals that they name.
type madeModule struct {
	names    []string
	stubs    []stub
	globals  []global
	globalAt map[string]int
	hasFence bool
}

// stub is all of a function's IR but its name.
type stub struct {
	convention string
	signature  string  // from its parameters to its body
	allocas    []int32 // the frame indices of the objects that need one
	globals    []global
	hasFence   bool
}

// global is a variable or a function that code names. Its Name is plain.
type global struct {
	dag.Global
	defined bool // a function declared it with its size; if not, only its Name and Space are known
}

func (s *Selector) declareStub(f *dag.Function) (st stub, err error) {
	st.convention, st.signature = strings.Clone(cmp.Or(f.CallingConv, "ccc")), s.plainSignature
	if abi.IsLowered(f) {
		st.convention, st.signature = "protected "+st.convention, abi.Signature(f, attributes(s.chip))
	}
	for _, declared := range f.Globals {
		declared.Name, declared.Data = strings.Clone(irmodule.PlainName(declared.Name)), bytes.Clone(declared.Data)
		st.globals = append(st.globals, global{declared, true})
	}
	for id := range dag.NodeID(f.Len()) {
		if n := f.Node(id); n.Op == dag.GlobalAddress || n.Op == dag.TargetGlobalAddress {
			symbol := f.Symbols[n.Bits()]
			name := strings.Clone(irmodule.PlainName(symbol.Name))
			st.globals = append(st.globals, global{Global: dag.Global{Name: name, Space: symbol.Space}})
		}
	}
	st.allocas = markedObjects(f)
	st.hasFence, err = checkFences(f, funcinfo.Scopes(nil))
	return st, err
}

func (m *madeModule) add(name string, st stub) error {
	if m.globalAt == nil {
		m.globalAt = map[string]int{}
	}
	for _, g := range st.globals {
		if err := m.addGlobal(g); err != nil {
			return err
		}
	}
	m.names, m.stubs = append(m.names, name), append(m.stubs, st)
	m.hasFence = m.hasFence || st.hasFence
	if at, named := m.globalAt[name]; named && m.globals[at].defined {
		return fmt.Errorf("@%s is both a function and a variable", name)
	}
	return nil
}

func (m *madeModule) addGlobal(g global) error {
	at, known := m.globalAt[g.Name]
	if !known {
		m.globalAt[g.Name], m.globals = len(m.globals), append(m.globals, g)
		return nil
	}
	switch old := &m.globals[at]; {
	case !g.defined:
	case !old.defined:
		*old = g
	case old.Space != g.Space || old.Size != g.Size || old.Constant != g.Constant || !bytes.Equal(old.Data, g.Data):
		return fmt.Errorf("another function declares @%s differently", g.Name)
	default:
		old.Align = max(old.Align, g.Align)
	}
	return nil
}

// write writes the module. functions has the place of each function by its name.
func (m *madeModule) write(out *irWriter, processor *chip.Chip, functions map[string]int) {
	out.printf("target triple = \"%s\"\n", irtext.Escape(processor.Triple))
	for _, g := range m.globals {
		if _, isFunction := functions[g.Name]; !isFunction {
			g.write(out)
		}
	}
	if m.hasFence {
		out.writeScopes(funcinfo.Scopes(nil)[firstNamedScope:])
	}
	callees := make(callgraph.Graph, len(m.stubs))
	for i, st := range m.stubs {
		for _, g := range st.globals {
			if callee, isFunction := functions[g.Name]; isFunction {
				callees[i] = append(callees[i], callee)
			}
		}
	}
	recurs := make([]bool, len(m.stubs))
	callees.EachGroup(func(group []int) {
		for _, i := range group {
			recurs[i] = callees.IsCycle(group)
		}
	})
	for _, i := range callees.Order() {
		_, isCalled := m.globalAt[m.names[i]]
		st := m.stubs[i]
		if isCalled && !recurs[i] && !hooks.IsEntryPoint(strings.TrimPrefix(st.convention, "protected ")) {
			st.signature += " norecurse" // or llc gives its callers a dynamic stack
		}
		st.write(out, m.names[i], isCalled)
	}
}

func (st stub) write(out *irWriter, name string, isCalled bool) {
	out.write("define ")
	if isCalled && !strings.HasPrefix(st.convention, "protected") {
		out.write("protected ") // code reaches it by its distance, so no other object may replace it
	}
	out.printf("%s void @%s%s {\n", st.convention, irtext.Word(name), st.signature)
	for _, index := range st.allocas {
		out.printf("  %%%s = alloca i8, addrspace(%d)\n", madeAllocaName(index), chip.Private)
	}
	out.write("  unreachable\n}\n")
}

func (g global) write(out *irWriter) {
	name := irtext.Word(g.Name)
	switch {
	case !g.defined && g.Space == chip.Flat:
		out.printf("declare hidden void @%s()\n", name)
	case !g.defined:
		out.printf("@%s = external hidden addrspace(%d) global i8\n", name, g.Space)
	default:
		kind := "global"
		if g.Constant {
			kind = "constant"
		}
		out.printf("@%s = protected addrspace(%d) %s %s, align %d\n", name, g.Space, kind, g.value(), max(g.Align, 1))
	}
}

// value returns a variable's type and initial value.
func (g global) value() string {
	switch {
	case g.Space == chip.Local:
		return fmt.Sprintf("[%d x i8] poison", g.Size)
	case len(g.Data) == 0:
		return fmt.Sprintf("[%d x i8] zeroinitializer", g.Size)
	}
	return fmt.Sprintf(`<{ [%d x i8], [%d x i8] }> <{ [%[1]d x i8] c"%[3]s", [%[2]d x i8] zeroinitializer }>`,
		len(g.Data), int(g.Size)-len(g.Data), irtext.Escape(g.Data))
}
