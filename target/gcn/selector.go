package gcn

import (
	"cmp"
	"errors"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/backstage"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/selection"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/abi"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/dialect"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/hooks"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/irmodule"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/lower"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

// Processors returns the names of the supported processors, oldest first, and then those of the
// generic targets.
func Processors() []string { return chip.Names() }

// CheckFeatures reports a name in a list such as "+wavefrontsize64,-sramecc" that is no feature
// of LLVM 12 to 22.
func CheckFeatures(features string) error { return chip.CheckFeatures(features) }

// CheckProcessor reports why a name cannot be the CPU of a [Config].
func CheckProcessor(cpu string) error {
	_, err := chip.New(dag.Target{CPU: cpu})
	return err
}

// Config says what a [Selector] selects for.
type Config struct {
	CPU      string // one of [Processors], an old name such as fiji, or a target id such as gfx90a:xnack-
	Features string // changes to the processor's own, as for llc: "+wavefrontsize64,-sramecc"
	Triple   string // empty for amdgcn-amd-amdhsa

	// Rules is nil for the built-in rules. Add to them with [rules.Compile].
	Rules *rules.Set
	// Hooks are the Go functions that added rules name. One may also replace a built-in hook.
	Hooks isel.Hooks
}

// Selector selects instructions for one processor. It is safe for concurrent use, and gives the
// same code for the same function every time.
type Selector struct {
	chip   *chip.Chip
	rules  *rules.Set
	engine *selection.Selector
	abi    *abi.Lowering
	// plainSignature is the IR signature of a function that has no ABI.
	plainSignature string

	lowerer *lower.Lowerer
	modules irmodule.Cache
	backEnd backEnd
}

// NewSelector resolves the rules for a processor. A rule that names a hook which is not
// registered gives an [*isel.UnboundError], and a hook that no rule names is an error too.
func NewSelector(config Config) (*Selector, error) {
	c, err := chip.New(dag.Target{Triple: config.Triple, CPU: config.CPU, Features: config.Features})
	if err != nil {
		return nil, err
	}
	set := config.Rules
	if set == nil {
		set = rules.Builtin()
	}
	if err := c.CheckFeaturesFor(set.Compiled.Table); err != nil {
		return nil, err
	}
	target := hooks.Target(c, set.Ops())
	if err := checkHookNames(config.Hooks, target.Hooks, set.Compiled.Table); err != nil {
		return nil, err
	}
	hasAddedRules := config.Rules != nil && set != rules.Builtin()
	target.Hooks, target.GuardHooks = append(target.Hooks, config.Hooks), hasAddedRules
	engine, err := selection.New(set.Compiled.Table, set.Ops(), target)
	if err != nil {
		return nil, err
	}
	s := &Selector{chip: c, rules: set, engine: engine, abi: abi.New(c, set.Ops())}
	s.plainSignature = "() " + attributes(c)
	s.lowerer = lower.New(c, engine, set.Ops(), s.abi, hasAddedRules)
	return s, nil
}

// Ops returns the vocabulary with which this selector's functions must be read or built.
func (s *Selector) Ops() *dag.OpSet { return s.rules.Ops() }

// Target returns the selector's processor.
func (s *Selector) Target() dag.Target { return s.chip.Target }

// WaveSize returns the number of lanes in a wave: 32 or 64.
func (s *Selector) WaveSize() int { return s.chip.WaveSize }

// HasFeature reports whether the processor has a feature, named as for llc but without the +.
func (s *Selector) HasFeature(name string) bool { return s.chip.Has(name) }

// MaxLDSBytes returns how much LDS a work-group can have.
func (s *Selector) MaxLDSBytes() int { return s.chip.LDSBytes }

// Select returns the machine code for a function. It does not change f. The target that f names counts
// only if f was lowered or built to rely on it. What the rules lack is lowered in a copy, which is then the
// code's Source. A node that cannot be selected gives an [*isel.Error].
func (s *Selector) Select(f *dag.Function) (*isel.Function, error) {
	code := new(isel.Function)
	if err := s.SelectInto(f, code); err != nil {
		return nil, err
	}
	return code, nil
}

// SelectInto is [Selector.Select], but reuses the memory of code. Once that is large enough,
// selecting a function that is legal as it stands allocates nothing.
func (s *Selector) SelectInto(f *dag.Function, code *isel.Function) error {
	err := s.admit(f)
	if err == nil {
		err = s.lowerer.Select(f, code)
	}
	if err != nil {
		backstage.MachineOf(code).Reset(s.engine.Set()) // what it held, old or new, must not pass for f's code
	}
	return err
}

// Lower returns the function that rules are matched against when f is selected: one whose divergent
// branches work on the EXEC mask, whose parameters and ids have become registers and loads, and whose
// other nodes are those that the rules know. It may be f itself. The node ids in a selection's
// instructions, traces and errors are those of this function. Lowering stops at a node that it refuses.
func (s *Selector) Lower(f *dag.Function) (*dag.Function, error) {
	lowered, err := s.lower(f)
	if isAtNode(err) {
		return lowered, nil
	}
	return lowered, err
}

func isAtNode(err error) bool { return errors.As(err, new(*isel.Error)) }

// lower returns the function that lowering has reached, even with an error at a node.
func (s *Selector) lower(f *dag.Function) (*dag.Function, error) {
	if err := s.admit(f); err != nil {
		return nil, err
	}
	return s.lowerer.Lower(f, new(isel.Function))
}

// admit reports why a function cannot go to lowering.
func (s *Selector) admit(f *dag.Function) error {
	switch {
	case f == nil:
		return &dag.Error{Msg: "the function is nil"}
	case f.Ops != s.Ops():
		name := cmp.Or(f.Name, "function")
		return &dag.Error{File: f.File, Line: f.Line, Msg: "@" + name + " was not made with this selector's Ops"}
	case !f.IsChecked():
		return f.ErrorAt(0, "the function is unchecked; make it with dag.Parse, a dag.Builder or package kernel")
	}
	if err := dialect.CheckRegisters(f, s.chip); err != nil {
		return err
	}
	return cmp.Or(s.checkAssumptions(f), s.checkCapture(f))
}

// Opcode describes the instruction with the given name, if the rules define it.
func (s *Selector) Opcode(name string) (isel.Opcode, bool) {
	id, ok := s.engine.Set().Opcode(name)
	if !ok {
		return isel.Opcode{}, false
	}
	return opcodeOf(s.engine.Set(), id), true
}

func opcodeOf(set *machine.Set, id machine.Opcode) (op isel.Opcode) {
	*backstage.Open(&op) = backstage.Opcode{Set: set, ID: id}
	return op
}

// WMMAOpcodeMapping returns the two- and three-address forms of a WMMA opcode, given either.
// ok is false for an opcode that has only one form.
func WMMAOpcodeMapping(op isel.Opcode) (twoAddress, threeAddress isel.Opcode, ok bool) {
	given := backstage.Open(&op)
	for _, m := range given.Set.Table.Mappings {
		if given.Foreign == "" && m.Kind == "WMMAOpcodeMapping" && (m.From == given.ID || m.To == given.ID) {
			return opcodeOf(given.Set, m.From), opcodeOf(given.Set, m.To), true
		}
	}
	return twoAddress, threeAddress, false
}
