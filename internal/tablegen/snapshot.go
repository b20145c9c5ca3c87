package tablegen

import (
	"encoding/binary"
	"maps"
	"slices"
)

// A snapshot is the state of a parse after some files, from which [Config.After] goes on. It is made of
// objects that refer to each other by offset, so that only what later files use is ever decoded.
//
// An object is a run of varints, and is stored once however often it occurs. Only records can be part of
// a cycle, so they are referred to by number. The last four bytes lead to the directory.

// ref is the offset of an object.
type ref uint32

const noRef ref = 0

const refSize = 4 // in an index

// valueTag starts the object of a value.
type valueTag uint8

const (
	tagUnset valueTag = iota
	tagBit
	tagInt
	tagString
	tagCode
	tagBits
	tagList
	tagDag
	tagRecord
	tagVariable
	tagBitRef
	tagAnonymousName
	tagOperation
	tagChoice
	tagInstance
)

// object is one object while it is written.
type object []byte

func put[T ~uint8 | ~uint32 | ~int | ~int64](o *object, numbers ...T) {
	for _, n := range numbers {
		*o = binary.AppendUvarint(*o, uint64(n))
	}
}

func putList[T any](o *object, list []T, each func(T) ref) {
	put(o, len(list))
	for _, element := range list {
		put(o, each(element))
	}
}

type snapshotWriter struct {
	*Records
	data    []byte
	stored  map[string]ref // by the object's bytes
	values  map[Value]ref
	layouts map[*layout]ref
	numbers map[*Record]ref
	order   []*Record // by number, less one
}

// Snapshot returns the state after the files that were read, in a form that only this build reads. The
// anonymous defs that nothing refers to are left out. When it is restored, a def that has a mark gives that
// as [Record.Mark], and the listed defs are the first of [Records.Layers].
func (rs *Records) Snapshot(marks map[*Record]int, listed []*Record) []byte {
	w := &snapshotWriter{Records: rs, data: []byte{0}, stored: map[string]ref{}, values: map[Value]ref{},
		layouts: map[*layout]ref{}, numbers: map[*Record]ref{}}
	for _, def := range rs.defs {
		if !def.anonymous {
			w.number(def)
		}
	}
	var directory object
	put(&directory, rs.end.stepsLeft, int64(rs.end.classCount), int64(rs.end.anonymousCount))
	putList(&directory, rs.sources, w.source)
	put(&directory, index(w, rs.classByName.known, w.number), index(w, rs.hiddenDefs.known, w.number),
		index(w, rs.hiddenClasses.known, w.number), index(w, rs.globals.known, w.value),
		index(w, rs.multiclasses.known, w.multiclass), index(w, rs.aliases.known, w.typ),
		index(w, rs.instances.known, w.number))
	putList(&directory, listed, w.number)
	var places []byte
	for i := 0; i < len(w.order); i++ { // writing a record may give numbers to more
		mark, isMarked := marks[w.order[i]]
		places = binary.LittleEndian.AppendUint32(places, uint32(w.record(w.order[i], mark+int(truth(isMarked)))))
	}
	kept := maps.Clone(rs.defByName.known)
	maps.DeleteFunc(kept, func(_ string, def *Record) bool { return w.numbers[def] == noRef })
	put(&directory, w.text(string(places)), index(w, kept, w.number))
	at := w.store(directory)
	return binary.LittleEndian.AppendUint32(w.data, uint32(at))
}

// index writes pairs of a name and its meaning, of a fixed size and sorted by name.
func index[T comparable](w *snapshotWriter, meanings map[string]T, write func(T) ref) ref {
	var entries []byte
	for _, name := range slices.Sorted(maps.Keys(meanings)) {
		entries = binary.LittleEndian.AppendUint32(entries, uint32(w.text(name)))
		entries = binary.LittleEndian.AppendUint32(entries, uint32(write(meanings[name])))
	}
	return w.text(string(entries))
}

func (w *snapshotWriter) store(o object) ref {
	at, known := w.stored[string(o)]
	if !known {
		at = ref(len(w.data))
		w.stored[string(o)], w.data = at, append(w.data, o...)
	}
	return at
}

func (w *snapshotWriter) text(s string) ref {
	var o object
	put(&o, len(s))
	return w.store(append(o, s...))
}

func (w *snapshotWriter) symbol(sym *symbol) ref {
	if sym == nil {
		return noRef
	}
	return w.text(sym.name)
}

func (w *snapshotWriter) source(src *source) ref {
	var o object
	put(&o, w.text(src.name), w.text(src.text), ref(src.start))
	return w.store(o)
}

// number returns the number of a record, which is written later.
func (w *snapshotWriter) number(r *Record) ref {
	if r != nil && w.numbers[r] == noRef {
		w.order = append(w.order, r)
		w.numbers[r] = ref(len(w.order))
	}
	return w.numbers[r]
}

// record writes first what other objects need to know of a record, and then its body.
func (w *snapshotWriter) record(r *Record, mark int) ref {
	var o object
	put(&o, int(r.at), int(r.id), int(truth(r.anonymous)), mark)
	put(&o, w.value(r.name), w.trail(r.trail))
	putList(&o, r.ancestry.parents, w.number)

	put(&o, w.layout(r.layout))
	var values []Value
	for _, v := range r.Fields() {
		values = append(values, v)
	}
	w.putValues(&o, values)
	putList(&o, r.checks, w.check)
	if r.isClass() {
		w.putTemplate(&o, &r.template)
	}
	return w.store(o)
}

func (w *snapshotWriter) trail(step *trailStep) ref {
	if step == nil {
		return noRef
	}
	var o object
	put(&o, ref(step.at), w.trail(step.inner))
	return w.store(o)
}

func (w *snapshotWriter) layout(l *layout) ref {
	if w.layouts[l] == noRef {
		var o object
		put(&o, len(l.fields))
		for _, field := range l.fields {
			put(&o, w.text(field.name), w.typ(field.typ), ref(truth(field.loose)))
		}
		w.layouts[l] = w.store(o)
	}
	return w.layouts[l]
}

func (w *snapshotWriter) typ(t *valueType) ref {
	if t == nil {
		return noRef
	}
	var o object
	put(&o, ref(t.kind), ref(t.width), w.typ(t.elem))
	putList(&o, t.classes, w.number)
	return w.store(o)
}

func (w *snapshotWriter) check(c check) ref {
	var o object
	put(&o, ref(c.at), w.value(c.condition), w.value(c.message))
	return w.store(o)
}

func (w *snapshotWriter) putTemplate(o *object, t *template) {
	put(o, w.text(t.name), w.value(t.selfName), ref(len(t.params)))
	for _, param := range t.params {
		put(o, w.value(param.variable), w.text(param.shortName), w.value(param.fallback), ref(truth(param.required)))
	}
}

func (w *snapshotWriter) multiclass(mc *multiclass) ref {
	var o object
	w.putTemplate(&o, &mc.template)
	putList(&o, mc.body, w.entry)
	return w.store(o)
}

func (w *snapshotWriter) entry(e entry) ref {
	var check, loop ref
	if e.check != nil {
		check = w.check(*e.check)
	}
	if e.loop != nil {
		var o object
		put(&o, ref(e.loop.at), w.symbol(e.loop.counter), w.value(e.loop.list))
		putList(&o, e.loop.body, w.entry)
		loop = w.store(o)
	}
	var o object
	put(&o, w.number(e.def), check, loop)
	return w.store(o)
}

// putValues writes values in pieces, most of which other lists have too.
func (w *snapshotWriter) putValues(o *object, values []Value) {
	put(o, len(values))
	for piece := range slices.Chunk(values, pieceLength) {
		var refs object
		for _, v := range piece {
			put(&refs, w.value(v))
		}
		put(o, w.store(refs))
	}
}

func (w *snapshotWriter) value(v Value) ref {
	at, known := w.values[v]
	if !known && v != nil {
		var o object
		w.putValue(&o, v)
		at = w.store(o)
		w.values[v] = at
	}
	return at
}

func (w *snapshotWriter) putValue(o *object, v Value) {
	start := func(tag valueTag, parts ...ref) { put(o, tag); put(o, parts...) }
	switch v := v.(type) {
	case Unset:
		start(tagUnset)
	case Bit:
		start(tagBit, ref(truth(bool(v))))
	case Int:
		start(tagInt)
		put(o, v)
	case String:
		start(tagString, w.text(string(v)))
	case Code:
		start(tagCode, w.text(string(v)))
	case *Bits:
		start(tagBits)
		w.putValues(o, v.Elems)
	case *List:
		start(tagList, w.typ(v.typ))
		w.putValues(o, v.Elems)
	case *Dag:
		start(tagDag, w.value(v.Op), w.text(v.OpName))
		w.putValues(o, v.Args)
		putList(o, v.names, w.text)
	case *Record:
		start(tagRecord, w.number(v))
	case *variable:
		start(tagVariable, w.symbol(v.sym), w.typ(v.typ))
	case *bitRef:
		start(tagBitRef, w.value(v.of), ref(v.index))
	case *anonymousName:
		w.number(w.defByName.get(v.text)) // it keeps the name from being given twice
		start(tagAnonymousName, w.text(v.text))
	case *operation:
		start(tagOperation, w.operator(v.operator), w.value(v.x), w.value(v.y), w.value(v.z))
	case *choice:
		start(tagChoice, w.operator(v.operator))
		w.putValues(o, v.arms)
	case *instance:
		start(tagInstance, w.number(v.template.class), ref(v.at), ref(v.positional))
		putList(o, v.slots, func(slot int) ref { return ref(slot) })
		w.putValues(o, v.args)
	}
}

func (w *snapshotWriter) operator(op *operator) ref {
	var o object
	put(&o, ref(op.code), ref(op.at), w.typ(op.typ), w.typ(op.subject), w.text(op.field))
	putList(&o, op.locals, w.symbol)
	return w.store(o)
}
