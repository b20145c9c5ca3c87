package tablegen

import (
	"fmt"
	"iter"
	"slices"
	"strings"
)

// Record is a def or a class.
type Record struct {
	name     Value   // a String once the record is complete
	values   []Value // nil once it has pieces
	pieces   []*piece
	layout   *layout
	ancestry *ancestry
	trail    *trailStep
	checks   []check // the asserts and dumps still to run
	*classInfo
	at        location
	id        classID // 0 for a def
	mark      int32   // one more than that of a snapshot, and 0 for none
	anonymous bool
	restored  bool
}

// classID numbers the classes from 1.
type classID uint32

// classInfo is what a class has and a def has not.
type classInfo struct {
	template     template
	instanceType *valueType
	heirs        []*ancestry // that have this class as their last parent
}

// template is the signature of a class or multiclass.
type template struct {
	name     string
	class    *Record // nil for a multiclass
	params   []parameter
	selfName *variable // NAME
}

// parameter is a template argument as declared.
type parameter struct {
	*variable
	shortName string
	fallback  Value
	required  bool
}

// trailStep is a defm that a record came through, and the ones inside it.
type trailStep struct {
	at    location
	inner *trailStep
}

// Name returns the record's name, which is anonymous_N if it was given none.
func (r *Record) Name() string { return plainText(r.name) }

// Anonymous reports whether the record was defined without a name.
func (r *Record) Anonymous() bool { return r.anonymous }

// Restored reports whether the record comes from the snapshot of [Config.After].
func (r *Record) Restored() bool { return r.restored }

// Mark returns the number that [Records.Snapshot] was given for a restored record, if any.
func (r *Record) Mark() (mark int, ok bool) { return int(r.mark) - 1, r.mark != 0 }

// Pos returns where the record is written.
func (r *Record) Pos() Pos { return r.sources().pos(r.at) }

// Trail returns the defm instantiations that made the record, innermost first.
func (r *Record) Trail() []Pos {
	var trail []Pos
	for step := r.trail; step != nil; step = step.inner {
		trail = append(trail, r.sources().pos(step.at))
	}
	slices.Reverse(trail)
	return trail
}

// IsA reports whether the record derives from class, directly or not. It is
// false if either is nil.
func (r *Record) IsA(class *Record) bool {
	if r == nil || class == nil {
		return false
	}
	_, found := slices.BinarySearch(r.ancestry.ids, class.id)
	return found
}

// Classes returns all that the record derives from, each class after its own
// superclasses.
func (r *Record) Classes() []*Record { return r.ancestry.all }

// Field returns the value of a field, or nil if the record has no such field.
func (r *Record) Field(name string) Value {
	if i, ok := r.layout.find(name); ok {
		return r.value(i)
	}
	return nil
}

// Fields yields the names and values of the fields in order of declaration.
func (r *Record) Fields() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for i, field := range r.layout.fields {
			if !yield(field.name, r.value(i)) {
				return
			}
		}
	}
}

// Errorf returns an error placed at the record, with a note for each step of
// its trail.
func (r *Record) Errorf(format string, args ...any) *Error {
	err := r.sources().newError(r.at, fmt.Sprintf(format, args...))
	err.Notes = r.trailNotes()
	return err
}

func (r *Record) trailNotes() []Note {
	var notes []Note
	for _, pos := range r.Trail() {
		notes = append(notes, Note{Pos: pos, Msg: "instantiated by this defm"})
	}
	return notes
}

func (r *Record) sources() sourceSet { return r.ancestry.owner.sources }

func (r *Record) isClass() bool { return r.classInfo != nil }

func (r *Record) fieldType(name string) *valueType {
	if i, ok := r.layout.find(name); ok {
		return r.layout.fields[i].typ
	}
	return nil
}

// label returns the name for a message, where it may still be an expression.
func (r *Record) label() string {
	if name, ok := textOf(r.name); ok {
		return abbreviate(name)
	}
	return brief(r.name)
}

func compareNames(a, b *Record) int { return strings.Compare(a.Name(), b.Name()) }
