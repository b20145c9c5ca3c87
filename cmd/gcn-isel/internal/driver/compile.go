package driver

import (
	"errors"
	"io"
	"time"

	"github.com/gcn-isel/gcn-isel/target/gcn"
)

// CompileOptions are the options of the compile command.
type CompileOptions struct {
	Format     gcn.Format
	PrintAfter string
	Output     string
	Stats      bool
}

// Compile compiles the functions of the files into one code object.
func Compile(options Options, compiling CompileOptions, paths []string) error {
	if isStdout(compiling.Output) && !compiling.Format.IsText() && isTerminal(options.Stdout) {
		return errors.New("a code object is not written to a terminal; give -o FILE, or --emit asm")
	}
	return options.produce(compiling.Output, compiling.Stats, func(s *Session, out io.Writer) (Stats, error) {
		var object gcn.Object
		functions := 0
		stats, err := s.Stream(paths, compiling.task, func(result *Result) error {
			for _, compiled := range result.Compiled {
				if err := object.Add(compiled); err != nil {
					return err
				}
			}
			functions += len(result.Compiled)
			return nil
		})
		if err != nil {
			return stats, err
		}
		if functions == 0 {
			return stats, errors.New("the input has no function")
		}
		start := time.Now()
		file, err := object.Append(nil, compiling.Format)
		if stats.Compile += time.Since(start); err == nil {
			_, err = out.Write(file)
		}
		return stats, err
	})
}

func (o CompileOptions) task(w *Worker, result *Result) error {
	options := gcn.CompileOptions{Format: o.Format, PrintAfter: o.PrintAfter, Log: &result.diagnostics}
	compiled, err := w.Selector.CompileFunction(&w.Func, options)
	w.clock.charge(compiling)
	if err != nil {
		return err
	}
	w.clock.spent[compiling] -= compiled.SelectTime
	w.clock.spent[selecting] += compiled.SelectTime
	result.Compiled = append(result.Compiled, compiled)
	return nil
}
