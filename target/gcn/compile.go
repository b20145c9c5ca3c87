package gcn

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/backstage"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/abi"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/codeobject"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/encode"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/funcinfo"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/image"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// Compile returns the code object that the HSA runtime loads, with the functions and the variables that
// they declare. It does not change the functions. For another format, or to learn about the kernels,
// use [Selector.CompileFunction] and an [Object].
func (s *Selector) Compile(functions ...*dag.Function) ([]byte, error) {
	c := compilers.Get().(*compiler)
	defer compilers.Put(c)
	defer c.object.Reset()
	c.results = reuse.Resized(c.results, len(functions))
	for i, f := range functions {
		if err := c.compile(s, f, CompileOptions{}, &c.results[i]); err != nil {
			return nil, err
		}
		if err := c.object.Add(&c.results[i]); err != nil {
			return nil, err
		}
	}
	return c.object.Append(nil, HSACO)
}

// CompileOptions are the options of [Selector.CompileFunction].
type CompileOptions struct {
	// Format is the text, if any, that the function will be written as. Any function can go into the
	// two binary formats.
	Format Format
	// PrintAfter is one of [Passes], or "all". After such a pass the function goes to Log as MIR.
	PrintAfter string
	Log        io.Writer
}

// selectPass stands for selection among the passes.
const selectPass = "select"

// Passes returns the names of the steps that a function goes through, in order.
func Passes() []string { return append([]string{selectPass}, backend.Passes()...) }

func (options *CompileOptions) check() error {
	switch pass := options.PrintAfter; {
	case pass == "":
	case pass != "all" && !slices.Contains(Passes(), pass):
		return fmt.Errorf("no pass is named %q; the passes are %s", pass, strings.Join(Passes(), ", "))
	case options.Log == nil:
		return errors.New("CompileOptions has PrintAfter, but no Log to print to")
	}
	return nil
}

func (options *CompileOptions) print(pass string, code *machine.Function) error {
	if options.PrintAfter != pass && options.PrintAfter != "all" {
		return nil
	}
	heading := fmt.Appendf(nil, "; @%s after %s\n", cmp.Or(code.Name, "f"), pass)
	_, err := options.Log.Write(code.AppendBody(heading, machine.Style{WithIR: true}))
	return err
}

// Compiled is a function's final code, ready for an [Object]. It stays valid after the memory of the
// function that it came from is reused.
type Compiled struct {
	// SelectTime is how long selection took, and CompileTime all that follows it.
	SelectTime, CompileTime time.Duration

	function codeobject.Function
	format   Format
	// unfinished says why it is a fragment that can be shown but not run.
	unfinished error
	// The rest is for [FinalMIR].
	declaration *Declaration
	document    []byte
	finalDoor   // its final instructions
}

type finalDoor = backstage.Door[*unit.Unit]

// CompileFunction takes one function from the DAG to machine code. Several goroutines can each do that
// for a part of one [Object].
func (s *Selector) CompileFunction(f *dag.Function, options CompileOptions) (*Compiled, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	c := compilers.Get().(*compiler)
	defer compilers.Put(c)
	result := new(Compiled)
	if err := c.compile(s, f, options, result); err != nil {
		return nil, err
	}
	return result, nil
}

// backEnd is what a [Selector] needs only to compile, and so sets up on first use.
type backEnd struct {
	once    sync.Once
	isa     *isa.Set // nil if the processor has no back end
	reader  *funcinfo.Reader
	targets *codeobject.Targets
}

func (s *Selector) startBackEnd(f *dag.Function) error {
	b, c := &s.backEnd, s.chip
	b.once.Do(func() {
		if c.IsHSA() && hasBackEnd(c) {
			b.isa, b.targets = isa.NewSet(s.engine.Set(), c), codeobject.NewTargets(c)
			b.reader = funcinfo.NewReader(c, s.abi, &s.modules)
		}
	})
	switch {
	case b.isa != nil:
		return nil
	case c.IsHSA():
		return refusal(f, machine.NoNode, funcinfo.Unsupported(c.Name+", only gfx9, gfx103x, gfx11 and gfx120x"))
	}
	return refusal(f, machine.NoNode, funcinfo.Unsupported("the triple "+c.Triple+", only "+chip.DefaultTriple))
}

func hasBackEnd(c *chip.Chip) bool { return c.Generation == chip.GFX9 || c.Has("gfx10-3-insts") }

// refusal places an error at a node, or at the function for [machine.NoNode].
func refusal(f *dag.Function, id dag.NodeID, cause error) error { return f.Errorf(id, "%v", cause) }

// compiler is the memory that one goroutine reuses from function to function.
type compiler struct {
	code    isel.Function
	unit    unit.Unit
	passes  backend.Compiler
	encoder encode.Encoder

	// These serve [Selector.Compile].
	results []Compiled
	object  Object
}

var compilers = sync.Pool{New: func() any { return new(compiler) }}

func (c *compiler) compile(s *Selector, f *dag.Function, options CompileOptions, result *Compiled) error {
	start := time.Now()
	if f == nil {
		return errors.New("a function to compile is nil")
	}
	if err := cmp.Or(s.startBackEnd(f), f.CheckExact(), checkNothingPassedOn(f)); err != nil {
		return err
	}
	if err := s.SelectInto(f, &c.code); err != nil {
		return err
	}
	result.SelectTime, result.format = time.Since(start), options.Format
	if err := c.finish(s, options, result); err != nil {
		if refused, ok := errors.AsType[*unit.Error](err); ok {
			return refusal(c.code.Source(), refused.Node, refused)
		}
		return err
	}
	result.CompileTime = time.Since(start) - result.SelectTime
	return nil
}

// checkNothingPassedOn reports a function with inline assembly or an image instruction, which only llc can encode.
func checkNothingPassedOn(f *dag.Function) error {
	const cause = "compile does not support %s; select --emit mir passes it to llc"
	if len(f.Symbols) == 0 && len(f.UnknownOps) == 0 { // the text of inline assembly is a symbol
		return nil
	}
	nodes := f.Nodes()
	for id := range nodes {
		if op := nodes[id].Op; op == dag.InlineAsm {
			return f.Errorf(dag.NodeID(id), cause, "inline assembly")
		} else if len(f.UnknownOps) > 0 && image.Is(f.OpName(op)) {
			return f.Errorf(dag.NodeID(id), cause, f.OpName(op))
		}
	}
	return nil
}

// checkEnds reports a function in which control can run past the end. LLVM has such blocks only where
// they cannot be reached.
func checkEnds(f *dag.Function) error {
	if f.IsCaptured() {
		return nil
	}
	if b := abi.OpenEnd(f); b != nil {
		return f.ErrorAt(0, "control runs off the end of bb.%d; end a kernel with AMDGPUISD::ENDPGM, "+
			"and another function with AMDGPUISD::RET_GLUE", b.Number)
	}
	return nil
}

// finish takes selected code through the back end and the encoder.
func (c *compiler) finish(s *Selector, options CompileOptions, result *Compiled) (err error) {
	out, u := &result.function, &c.unit
	if out.Info, err = s.backEnd.reader.Read(c.code.Source()); err != nil {
		return err
	}
	result.unfinished = checkEnds(c.code.Source())
	if out.Target, err = s.backEnd.targets.For(out.Module); err != nil {
		return refusal(c.code.Source(), machine.NoNode, err)
	}
	if options.Format == FinalMIR {
		result.declaration = new(s.Declare(&c.code))
	}
	u.Reset(backstage.MachineOf(&c.code), s.backEnd.isa, out.Facts)
	if source := c.code.Source(); source.IsCaptured() { // people write chains loosely, and mean the order of their lines
		u.Chains.Read(source)
	}
	if err := c.runPasses(options); err != nil {
		return err
	}
	relocations, err := out.Encode(&c.encoder, u, options.Format == Assembly)
	if err != nil {
		return err
	}
	if options.Format == FinalMIR {
		*backstage.Behind(&result.finalDoor) = keptCopy(u)
		result.document = s.finalDocument(&c.code, u, relocations)
	}
	return nil
}

func (c *compiler) runPasses(options CompileOptions) error {
	if c.passes.After = nil; options.PrintAfter != "" {
		printing := options // only this copy need outlive the call
		c.passes.After = func(pass string, u *unit.Unit) error { return printing.print(pass, u.Function) }
		if err := printing.print(selectPass, c.unit.Function); err != nil {
			return err
		}
	}
	return c.passes.Compile(&c.unit)
}
