// Package tablegen implements the TableGen language of LLVM 22.
//
// [Parse] turns source text into [Records]. The results, down to the numbering
// of anonymous records, are those of llvm-tblgen, which fixes the order of
// evaluation:
//
//   - There is no syntax tree. The parser builds values directly and folds an
//     operator as soon as its operands allow; what cannot be folded yet stays
//     as an expression (expr.go, fold.go).
//   - Inheriting from a class, running a foreach and instantiating a multiclass
//     all copy a prototype and substitute variables in it (resolve.go, expand.go).
//   - When a def is complete, one final pass replaces references to its own
//     fields. That is why a let affects the fields computed from it (build.go).
//
// Three things keep this fast. Values are immutable and shared. Each carries a
// summary of the variables it mentions, so substitution skips whatever it
// cannot change. And records of the same shape share their field layout and
// ancestry, which leaves a slice of values to copy.
//
// Inside the package the first error unwinds to Parse as a panic carrying an
// [*Error]. limits.go bounds what an input may cost.
package tablegen

import (
	"cmp"
	"io"
	"iter"
	"math"
	"slices"
	"sync"
)

// File is a named piece of TableGen source.
type File struct {
	Name string
	Text []byte
	// BeginsLayer lets this file and those after it define again any name of the files before it,
	// and give a class a second name with deftype.
	BeginsLayer bool
}

// Config holds the options of [Parse]. The zero value refuses includes.
type Config struct {
	// Include resolves `include "path"` written in the file named from.
	Include func(path, from string) (File, error)
	// Defines lists the preprocessor macros that are set from the start.
	Defines []string
	// Notes receives the output of `dump`, and warnings; nil discards them.
	Notes io.Writer
	// OptionalFields names a class whose fields a let may set on any record.
	OptionalFields string
	// After is a [Records.Snapshot], which stands for files that are read before the others. Those then
	// begin a layer. Of its defs, [Records.Defs] has only the listed ones.
	After string
}

// Parse reads the files in order into one set of records: later files see the
// classes, multiclasses, defs and defvars of earlier ones. It stops at the
// first error, which is always an [*Error].
func Parse(cfg Config, files ...File) (*Records, error) {
	return parseWithin(defaultBudget, cfg, files)
}

func parseWithin(allowed budget, cfg Config, files []File) (records *Records, err error) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case *Error:
			records, err = nil, failure
		default:
			panic(failure)
		}
	}()
	p := newParser(newEvaluator(allowed, cfg.Notes), cfg)
	p.optionalFields = cfg.OptionalFields
	if cfg.After != "" {
		p.restore(cfg.After)
	}
	for _, file := range files {
		if file.BeginsLayer {
			p.beginLayer()
		}
		p.parseFile(file)
	}
	if p.layer != nil {
		p.records.laterDefs = len(p.records.defs) - p.firstLayerDefs
	}
	p.records.end, p.stepsLeft = p.progress, math.MaxInt64 // restoring a record must not fail from here on
	return p.records, nil
}

// Records is the result of [Parse]. It is safe for concurrent use, and nothing
// obtained from it may be modified.
type Records struct {
	defs      []*Record
	laterDefs int // how many of defs the later layers made
	sources   sourceSet
	end       progress

	lookingUp sync.Mutex // that may restore a record
	namespaces
}

// Defs returns every def, anonymous ones included, in order of definition.
func (rs *Records) Defs() []*Record { return rs.defs }

// TakeDefs returns every def, and leaves rs with only its classes. A def's memory can then be collected
// as soon as the caller is done with it.
func (rs *Records) TakeDefs() (defs []*Record) {
	defs, rs.defs, rs.laterDefs = rs.defs, nil, 0
	rs.namespaces = namespaces{classByName: rs.classByName, hiddenClasses: rs.hiddenClasses}
	return defs
}

// Def returns the def of that name, or nil. If layers define several, it is the first.
func (rs *Records) Def(name string) *Record {
	rs.lookingUp.Lock()
	defer rs.lookingUp.Unlock()
	return cmp.Or(rs.hiddenDefs.get(name), rs.defByName.get(name))
}

// Class returns the class of that name, or nil. If layers define several, it is the first.
func (rs *Records) Class(name string) *Record {
	rs.lookingUp.Lock()
	defer rs.lookingUp.Unlock()
	return cmp.Or(rs.hiddenClasses.get(name), rs.classByName.get(name))
}

// Instances returns the defs that derive from a class, those of a snapshot included, in the order of
// their places.
func (rs *Records) Instances(class *Record) []*Record {
	rs.lookingUp.Lock()
	defer rs.lookingUp.Unlock()
	all := slices.Collect(rs.defsNamed(func(string) bool { return true }))
	all = slices.DeleteFunc(all, func(def *Record) bool { return !def.IsA(class) })
	slices.SortStableFunc(all, func(a, b *Record) int { return cmp.Compare(a.at, b.at) })
	return all
}

// defsNamed yields the defs whose names are wanted, and restores no others.
func (rs *Records) defsNamed(isWanted func(name string) bool) iter.Seq[*Record] {
	return func(yield func(*Record) bool) {
		saved := rs.defByName.saved
		for i := range saved.len() {
			if isWanted(saved.name(i)) && !yield(rs.defByName.restore(saved.meaning(i))) {
				return
			}
		}
		for _, def := range rs.defs {
			if !def.restored && isWanted(def.Name()) && !yield(def) {
				return
			}
		}
	}
}
