package tablegen

import (
	"iter"
	"maps"
)

// names says what each name of one namespace stands for. It falls back on a snapshot, if there is one.
type names[T comparable] struct {
	known map[string]T

	saved   savedIndex
	restore func(ref) T
}

// get returns the zero T for a name that stands for nothing.
func (n *names[T]) get(name string) T {
	meaning, known := n.known[name]
	if known || n.restore == nil {
		return meaning
	}
	if at := n.saved.find(name); at != noRef {
		meaning = n.restore(at)
		n.set(name, meaning)
	}
	return meaning
}

func (n *names[T]) set(name string, meaning T) {
	if n.known == nil {
		n.known = map[string]T{}
	}
	n.known[name] = meaning
}

// all yields the names in no order, and some of them twice.
func (n *names[T]) all() iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range n.saved.len() {
			if !yield(n.saved.name(i)) {
				return
			}
		}
		maps.Keys(n.known)(yield)
	}
}

// namespaces is all that a file can refer to of the files before it.
type namespaces struct {
	defByName, classByName names[*Record]
	// hiddenDefs and hiddenClasses have the first record of each name that a later layer took.
	hiddenDefs, hiddenClasses names[*Record]

	globals      names[Value] // top-level defvars and defsets
	multiclasses names[*multiclass]
	aliases      names[*valueType]
	instances    names[*Record] // by a key made of the class and its arguments
}
