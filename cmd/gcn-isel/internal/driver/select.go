package driver

import (
	"cmp"
	"io"

	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
)

// Format is a way to write machine code.
type Format string

// The output formats.
const (
	Text Format = "text"
	MIR  Format = "mir"
	JSON Format = "json"
)

// SelectOptions are the options of the select command.
type SelectOptions struct {
	Format  Format
	Output  string
	Origins bool
	Stats   bool
}

// Select selects the functions of the files and writes their code.
func Select(options Options, selecting SelectOptions, paths []string) error {
	return options.produce(selecting.Output, selecting.Stats, func(s *Session, out io.Writer) (Stats, error) {
		switch selecting.Format {
		case MIR:
			return s.writeMIR(out, paths, selecting.Origins)
		case JSON:
			return s.writeJSON(out, paths)
		}
		return s.writeText(out, paths, selecting.Origins)
	})
}

// WriteTo returns a consumer for [Session.Stream] that writes each result's text.
func WriteTo(out io.Writer) func(*Result) error {
	return func(result *Result) error {
		if len(result.Text) == 0 {
			return nil
		}
		_, err := out.Write(result.Text)
		return err
	}
}

func (s *Session) writeText(out io.Writer, paths []string, origins bool) (Stats, error) {
	return s.Stream(paths, func(w *Worker, result *Result) error {
		if err := w.Select(); err != nil {
			return err
		}
		if w.Func.Name != "" {
			result.Text = append(append(append(result.Text, "; @"...), w.Func.Name...), '\n')
		}
		result.Text = w.Code.AppendBody(result.Text, isel.Style{WithIR: true, Origins: origins})
		return nil
	}, WriteTo(out))
}

// writeMIR streams the functions after their module if they came with one. If not, the module
// is made from all of them, so they wait for it.
func (s *Session) writeMIR(out io.Writer, paths []string, origins bool) (Stats, error) {
	var module gcn.Module
	var waiting spool
	write, started := WriteTo(&waiting), false
	stats, err := s.Stream(paths, func(w *Worker, result *Result) error {
		if err := w.Select(); err != nil {
			return err
		}
		result.Text = w.Selector.AppendMIR(result.Text, &w.Code, gcn.MIRStyle{Origins: origins})
		result.Declarations = append(result.Declarations, w.Selector.Declare(&w.Code))
		return nil
	}, func(result *Result) error {
		for _, declaration := range result.Declarations {
			if err := module.Add(declaration); err != nil {
				return err
			}
		}
		if !started && module.IsFinal() {
			if err := module.WriteMIR(out); err != nil {
				return err
			}
			write, started = WriteTo(out), true
		}
		return write(result)
	})
	if !started {
		err = cmp.Or(err, module.WriteMIR(out), waiting.drain(out))
	}
	return stats, err
}

// writeJSON writes an array with one function on each line.
func (s *Session) writeJSON(out io.Writer, paths []string) (Stats, error) {
	opened := false
	stats, err := s.Stream(paths, func(w *Worker, result *Result) error {
		if err := w.Select(); err != nil {
			return err
		}
		result.Text = w.Code.AppendJSON(append(result.Text, ",\n"...))
		return nil
	}, func(result *Result) error {
		if !opened && len(result.Text) > 0 {
			result.Text[0], opened = '[', true
		}
		return WriteTo(out)(result)
	})
	end := "\n]\n"
	if !opened {
		end = "[]\n"
	}
	_, endErr := io.WriteString(out, end)
	return stats, cmp.Or(err, endErr)
}
