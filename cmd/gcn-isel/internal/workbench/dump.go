package workbench

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"slices"

	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/internal/driver"
	"github.com/gcn-isel/gcn-isel/internal/hostfile"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
)

// DumpOptions are the options of the rules dump command.
type DumpOptions struct {
	// File is read alone, as llvm-tblgen reads it; "-" is standard input. If it is empty, the
	// records are those of the built-in description and the added rule files.
	File    string
	Defines []string
	JSON    bool
	Name    string // of the defs to write as text, with the wildcards of path.Match
	Output  string
}

// Dump writes the records of a TableGen description.
func Dump(options driver.Options, dumping DumpOptions) error {
	records, err := dumping.parse(options)
	if err != nil {
		return err
	}
	return options.WriteOutput(dumping.Output, func(w io.Writer) error {
		if dumping.JSON {
			return records.WriteJSON(w)
		}
		defs := slices.DeleteFunc(slices.Clone(records.Defs()), func(def *tablegen.Record) bool {
			return dumping.Name != "" && !matches(dumping.Name, def.Name())
		})
		if len(defs) == 0 && dumping.Name != "" {
			return errors.New("no def is named " + dumping.Name)
		}
		slices.SortStableFunc(defs, func(a, b *tablegen.Record) int { return cmp.Compare(a.Name(), b.Name()) })
		out := bufio.NewWriter(w)
		for _, def := range defs {
			_, _ = out.WriteString("def " + def.Listing()) // Flush reports a failure
		}
		return out.Flush()
	})
}

func (d DumpOptions) parse(options driver.Options) (*tablegen.Records, error) {
	if d.File == "" {
		return options.RuleSource().Parse()
	}
	root, err := readSource(options, d.File)
	if err != nil {
		return nil, err
	}
	// llvm-tblgen looks in the working directory and then in each -I, but not beside the includer.
	include := func(name, _ string) (tablegen.File, error) {
		for _, dir := range append([]string{""}, options.IncludeDirs...) {
			if file, err := readSource(options, filepath.Join(dir, name)); err == nil {
				return file, nil
			}
		}
		return tablegen.File{}, errors.New("it is not in the working directory or in an include directory")
	}
	return tablegen.Parse(tablegen.Config{Include: include, Defines: d.Defines, Notes: options.Stderr}, root)
}

// readSource stops just past the size that the parser refuses, so an endless input fails at once.
func readSource(options driver.Options, path string) (tablegen.File, error) {
	file, name, err := options.OpenInput(path)
	if err != nil {
		return tablegen.File{}, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, tablegen.MaxFileSize+1))
	if err != nil {
		return tablegen.File{}, hostfile.Error(name, "", err)
	}
	return tablegen.File{Name: name, Text: text}, nil
}
