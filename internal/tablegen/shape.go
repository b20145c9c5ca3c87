package tablegen

import (
	"maps"
	"slices"
)

// fieldDecl is a field without its value.
type fieldDecl struct {
	name string
	typ  *valueType
	// loose is set by the `field` keyword: the value may stay unresolved.
	loose bool
}

// layout is the list of fields that records of the same shape share.
type layout struct {
	fields []fieldDecl
	// index is shared along a chain of layouts that extend one another, so it
	// may hold positions past the end of fields.
	index  map[string]int
	merges map[*layout]*merge
	// lastPieces are those of the latest def that has this layout.
	lastPieces []*piece
}

// merge is the result of inheriting one layout's fields into another.
type merge struct {
	layout *layout
	slots  []int // where each inherited field goes
}

func (l *layout) find(name string) (int, bool) {
	i, ok := l.index[name]
	return i, ok && i < len(l.fields)
}

// extend returns l with one more field. The first extension of a layout takes
// over its storage, which keeps declaring n fields linear.
func (ev *evaluator) extend(l *layout, field fieldDecl) *layout {
	n := len(l.fields)
	next := &layout{fields: l.fields, index: l.index}
	if n == 0 || len(l.index) > n {
		ev.spend(n * nodeCost)
		next.fields = slices.Clip(l.fields)
		next.index = make(map[string]int, n+1)
		for i, existing := range l.fields {
			next.index[existing.name] = i
		}
	}
	next.fields = append(next.fields, field)
	next.index[field.name] = n
	return next
}

// mergeLayouts adds to l those of the inherited fields that it lacks.
func (ev *evaluator) mergeLayouts(l, inherited *layout) *merge {
	if known := l.merges[inherited]; known != nil {
		return known
	}
	ev.spend(len(inherited.fields) * nodeCost)
	m := &merge{layout: l, slots: make([]int, len(inherited.fields))}
	for i, field := range inherited.fields {
		slot, ok := l.find(field.name)
		if !ok {
			slot = len(m.layout.fields)
			m.layout = ev.extend(m.layout, field)
		}
		m.slots[i] = slot
	}
	if l.merges == nil {
		l.merges = map[*layout]*merge{}
	}
	l.merges[inherited] = m
	return m
}

// ancestry is the list of superclasses that records with the same parents share.
type ancestry struct {
	owner    *Records
	parents  []*Record
	all      []*Record
	ids      []classID // of all, sorted
	typ      *valueType
	classes  []*Record             // that have this ancestry
	children map[*Record]*ancestry // by the parent added
}

// derive returns a with one more parent.
func (ev *evaluator) derive(a *ancestry, parent *Record) *ancestry {
	if known := a.children[parent]; known != nil {
		return known
	}
	next := &ancestry{owner: a.owner, parents: append(slices.Clip(a.parents), parent)}
	next.typ = recordOf(next.parents...)
	ev.listAncestors(next)
	if a.children == nil {
		a.children = map[*Record]*ancestry{}
	}
	a.children[parent] = next
	parent.heirs = append(parent.heirs, next)
	return next
}

func (ev *evaluator) listAncestors(a *ancestry) {
	a.all = nil
	for _, parent := range a.parents {
		ev.spend((len(parent.ancestry.all) + 1) * nodeCost)
		a.all = append(append(a.all, parent.ancestry.all...), parent)
	}
	a.ids = make([]classID, len(a.all))
	for i, class := range a.all {
		a.ids[i] = class.id
	}
	slices.Sort(a.ids)
}

// updateHeirs passes the ancestors of a class on to what derived from it while
// it was only declared.
func (ev *evaluator) updateHeirs(class *Record) {
	for pending := slices.Clone(class.heirs); len(pending) > 0; pending = pending[1:] {
		a := pending[0]
		ev.listAncestors(a)
		pending = slices.AppendSeq(pending, maps.Values(a.children))
		for _, heir := range a.classes {
			ev.spend(len(heir.heirs) + 1)
			pending = append(pending, heir.heirs...)
		}
	}
}
