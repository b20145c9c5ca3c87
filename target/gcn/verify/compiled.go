package verify

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/backstage"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/irmodule"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/mir"
)

// Program is functions that were compiled together, ready to be checked or launched. It refers to the
// functions, which must not change, and is safe for concurrent use.
type Program struct {
	chip    *chip.Chip
	sources []*dag.Function
	codes   []eval.Code
	// unlinked says why there is no object, and so no descriptor.
	unlinked error
	shared   func() (*eval.Image, error)
}

// Compile compiles functions as [gcn.Selector.Compile] does, and keeps their final instructions.
func Compile(s *gcn.Selector, functions ...*dag.Function) (*Program, error) {
	c, err := chipOf(s)
	if err != nil {
		return nil, err
	}
	p, object := &Program{chip: c, sources: slices.Clone(functions)}, new(gcn.Object)
	for _, f := range functions {
		compiled, err := s.CompileFunction(f, gcn.CompileOptions{Format: gcn.FinalMIR})
		if err != nil {
			return nil, err
		}
		code, err := finalCode(f, compiled)
		if err = cmp.Or(err, object.Add(compiled)); err != nil {
			return nil, err
		}
		p.codes = append(p.codes, code)
	}
	// A function can be checked without those that it calls, so only a launch needs every symbol defined.
	p.shared = sync.OnceValues(func() (*eval.Image, error) { return readImage(object, gcn.HSACO) })
	if slices.ContainsFunc(p.codes, func(code eval.Code) bool { return code.IsEntry }) {
		p.unlinked = p.readDescriptors(object)
	}
	return p, nil
}

func finalCode(f *dag.Function, compiled *gcn.Compiled) (eval.Code, error) {
	u := *backstage.Open(compiled)
	info, err := mir.ParseInfo(f.Carried)
	info.IsEntry, info.Mode, info.FrameBytes, info.LDSBytes = u.IsKernel(), f.Mode, u.Usage.FrameBytes, u.LDSBytes
	code := &mir.Function{Function: *u.Function, Info: info}
	code.Name = symbolOf(f)
	return eval.Code{Function: code, LDS: u.LDS}, err
}

func symbolOf(f *dag.Function) string { return irmodule.PlainName(cmp.Or(f.Name, "f")) }

func readImage(object *gcn.Object, format gcn.Format) (*eval.Image, error) {
	bytes, err := object.Append(nil, format)
	if err != nil {
		return nil, err
	}
	return eval.ReadImage(bytes)
}

func (p *Program) readDescriptors(object *gcn.Object) error {
	image, err := readImage(object, gcn.Relocatable)
	for i := range p.codes {
		if code := &p.codes[i]; code.IsEntry && err == nil {
			code.Descriptor, err = image.Descriptor(code.Name)
		}
	}
	return err
}

// Check reports whether the final code of f, which is one of the program's functions, does what f means.
// A kernel starts from its descriptor. What f calls is opaque, and is checked by itself.
func (p *Program) Check(f *dag.Function, options Options) Report {
	at := slices.Index(p.sources, f)
	switch {
	case at < 0:
		return unchecked(errors.New("the function is not one of the program's"))
	case p.codes[at].IsEntry && p.unlinked != nil:
		return unchecked(p.unlinked)
	}
	return reportOf(eval.Compare(f, p.codes[at], options.on(p.chip)))
}

// Launch is the package's [Launch] for the compiled kernel of a name. The kernel may call the program's
// other functions, and finds its variables as the code object has them. The launch also fails where
// [Program.Check] would for a rule of the hardware, and if the kernel goes beyond its LDS or scratch.
func (p *Program) Launch(kernel string, grid Grid, args ...Arg) error {
	at := slices.IndexFunc(p.codes, func(code eval.Code) bool { return code.Name == kernel })
	if at < 0 {
		return fmt.Errorf("the program has no kernel named %q", kernel)
	}
	image, err := p.shared()
	if err = cmp.Or(p.unlinked, err); err != nil {
		return err
	}
	k := eval.Kernel{Chip: p.chip, Source: p.sources[at], Code: p.codes[at], Image: image}
	for _, code := range p.codes {
		k.Others = append(k.Others, code.Function)
	}
	return launch(k, grid, args)
}
