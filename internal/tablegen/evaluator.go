package tablegen

import (
	"fmt"
	"io"
	"slices"
	"strconv"
)

// evaluator holds the state of one Parse that does not concern syntax.
type evaluator struct {
	records *Records
	notes   io.Writer

	symbols    map[string]*symbol
	defsets    []*defset // the ones still open
	bitsCache  map[bitsKey]*Bits
	patterns   map[string]*pattern
	noFields   *layout
	noAncestry *ancestry

	layer          map[layerName]bool // what this layer has defined; nil in the first
	firstLayerDefs int
	optionalFields string
	// castEarly holds the defs of earlier layers that a !cast in a template of this one has bound, and where.
	castEarly  map[*Record]location
	inTemplate bool

	progress
	lastResolver resolverID
	spare        [][]Value // the values of finished defs, for cloneValues to reuse
	keyBuffer    []byte

	budget        budget
	resolveDepth  int
	instanceDepth int

	// statement places the errors that have no better location.
	statement location
	// building lists the records being worked on, outermost first, for the
	// notes of an error.
	building []*Record
}

// progress is the part of an evaluator that later files go on from, besides its records.
type progress struct {
	stepsLeft      int64
	classCount     classID
	anonymousCount int
}

// defset collects the defs made while it is open.
type defset struct {
	name     string
	elemType *valueType
	defs     []Value
}

func newEvaluator(allowed budget, notes io.Writer) *evaluator {
	records := new(Records)
	return &evaluator{
		records:    records,
		notes:      notes,
		symbols:    map[string]*symbol{},
		bitsCache:  map[bitsKey]*Bits{},
		patterns:   map[string]*pattern{},
		noFields:   &layout{},
		noAncestry: &ancestry{owner: records, typ: anyRecordType},
		budget:     allowed,
		progress:   progress{stepsLeft: allowed.base},
	}
}

func (ev *evaluator) intern(name string) *symbol {
	sym := ev.symbols[name]
	if sym == nil {
		sym = &symbol{name: name, filter: 1 << (len(ev.symbols) % variableBits), keyword: tokIdent}
		ev.symbols[name] = sym
	}
	return sym
}

// global returns the def, top-level defvar or defset of that name, or nil.
func (ev *evaluator) global(name string) Value {
	if def := ev.records.defByName.get(name); def != nil && !ev.layer[layerName{variableNames, name}] {
		return def
	}
	return ev.records.globals.get(name)
}

func (ev *evaluator) newAnonymousName() *anonymousName {
	ev.anonymousCount++
	return &anonymousName{text: "anonymous_" + strconv.Itoa(ev.anonymousCount-1)}
}

// enter notes that work on rec begins, until the matching leave.
func (ev *evaluator) enter(rec *Record) { ev.building = append(ev.building, rec) }
func (ev *evaluator) leave()            { ev.building = ev.building[:len(ev.building)-1] }

// report writes a diagnostic that does not stop the parse.
func (ev *evaluator) report(at location, severity, message string) {
	ev.spend(len(message) + recordCost)
	if ev.notes == nil {
		return
	}
	if _, err := fmt.Fprintf(ev.notes, "%s: %s: %s\n", ev.records.sources.pos(at), severity, message); err != nil {
		ev.failf(at, "cannot write a %s: %v", severity, err)
	}
}

// maxNotes is how many steps of an instantiation chain an error shows.
const maxNotes = 32

// failf abandons the parse with an error.
func (ev *evaluator) failf(at location, format string, args ...any) {
	err := ev.records.sources.newError(at, fmt.Sprintf(format, args...))
	for _, rec := range slices.Backward(ev.building) {
		if rec.at != at {
			err.Notes = append(err.Notes, Note{Pos: rec.Pos(), Msg: "while building '" + rec.label() + "'"})
		}
		err.Notes = append(err.Notes, rec.trailNotes()...)
	}
	// A recursion passes the same place over and over.
	err.Notes = slices.CompactFunc(err.Notes, func(a, b Note) bool { return a.Pos == b.Pos })
	if len(err.Notes) > maxNotes {
		err.Notes = slices.Delete(err.Notes, maxNotes/2, len(err.Notes)-maxNotes/2)
	}
	panic(err)
}
