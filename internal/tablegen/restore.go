package tablegen

import (
	"encoding/binary"
	"sort"
)

// restorer decodes the objects of a snapshot as they are asked for. snapshot.go has the format.
type restorer struct {
	*evaluator
	data   string
	places string // of each record's object, by its number

	values   map[ref]Value
	layouts  map[ref]*layout
	byNumber map[ref]*Record
	// unfinished holds the records whose bodies are still to be read. Putting those off cuts every cycle.
	unfinished []unfinishedRecord
}

type unfinishedRecord struct {
	*Record
	body reading
}

// reading is a place inside an object.
type reading struct {
	*restorer
	at ref
}

// restore puts ev in the state that a snapshot holds.
func (ev *evaluator) restore(snapshot string) {
	r := &restorer{evaluator: ev, data: snapshot, values: map[ref]Value{}, layouts: map[ref]*layout{},
		byNumber: map[ref]*Record{}}
	directory, rs := r.open(refAt(snapshot[len(snapshot)-refSize:], 0)), ev.records
	ev.progress = progress{directory.number(), classID(directory.number()), int(directory.number())}
	rs.sources = takeList(&directory, r.source)
	attach(&directory, &rs.classByName, r.record)
	attach(&directory, &rs.hiddenDefs, r.record)
	attach(&directory, &rs.hiddenClasses, r.record)
	attach(&directory, &rs.globals, r.value)
	attach(&directory, &rs.multiclasses, r.multiclass)
	attach(&directory, &rs.aliases, r.typ)
	attach(&directory, &rs.instances, r.record)
	listed := takeList(&directory, func(number ref) ref { return number })
	r.places = r.text(directory.ref())
	attach(&directory, &rs.defByName, r.record)
	for _, number := range listed {
		rs.defs = append(rs.defs, rs.defByName.restore(number))
	}
	ev.beginLayer()
}

// attach makes a namespace fall back on the index that comes next.
func attach[T comparable](from *reading, n *names[T], decode func(ref) T) {
	r := from.restorer
	n.saved = savedIndex{r, r.text(from.ref())}
	n.restore = func(at ref) T {
		defer r.finishRecords()
		return decode(at)
	}
}

// savedIndex has pairs of refs, to a name and to its meaning, sorted by name.
type savedIndex struct {
	from    *restorer
	entries string
}

func refAt(refs string, i int) ref {
	return ref(binary.LittleEndian.Uint32([]byte(refs[i*refSize:][:refSize])))
}

func (x savedIndex) len() int          { return len(x.entries) / (2 * refSize) }
func (x savedIndex) name(i int) string { return x.from.text(refAt(x.entries, 2*i)) }
func (x savedIndex) meaning(i int) ref { return refAt(x.entries, 2*i+1) }

func (x savedIndex) find(name string) ref {
	if i := sort.Search(x.len(), func(i int) bool { return x.name(i) >= name }); i < x.len() && x.name(i) == name {
		return x.meaning(i)
	}
	return noRef
}

func (r *restorer) open(at ref) reading { return reading{r, at} }

func (o *reading) number() int64 {
	rest := o.data[o.at:]
	n, size := binary.Uvarint([]byte(rest[:min(len(rest), binary.MaxVarintLen64)]))
	o.at += ref(size)
	return int64(n)
}

func (o *reading) ref() ref           { return ref(o.number()) }
func (o *reading) flag() bool         { return o.number() != 0 }
func (o *reading) location() location { return location(o.number()) }
func (o *reading) nextText() string   { return o.text(o.ref()) }
func (o *reading) nextValue() Value   { return o.value(o.ref()) }

func takeList[T any](o *reading, each func(ref) T) (list []T) {
	for range o.number() {
		list = append(list, each(o.ref()))
	}
	return list[:len(list):len(list)]
}

func (o *reading) takeValues() []Value {
	values := make([]Value, o.number())
	var piece reading
	for i := range values {
		if i%pieceLength == 0 {
			piece = o.open(o.ref())
		}
		values[i] = piece.nextValue()
	}
	return values
}

func (r *restorer) text(at ref) string {
	o := r.open(at)
	size := o.number()
	return r.data[o.at:][:size]
}

func (r *restorer) symbol(at ref) *symbol {
	if at == noRef {
		return nil
	}
	return r.intern(r.text(at))
}

func (r *restorer) source(at ref) *source {
	o := r.open(at)
	return &source{name: o.nextText(), text: o.nextText(), start: o.location()}
}

// record returns a record, whose body finishRecords reads.
func (r *restorer) record(number ref) *Record {
	if known := r.byNumber[number]; known != nil || number == noRef {
		return known
	}
	o := r.open(refAt(r.places, int(number)-1))
	rec := &Record{at: o.location(), id: classID(o.number()), anonymous: o.flag(), mark: int32(o.number()),
		restored: true, ancestry: r.noAncestry}
	r.byNumber[number] = rec
	rec.name, rec.trail = o.nextValue(), r.trail(o.ref())
	if rec.id != 0 {
		rec.classInfo = &classInfo{template: template{class: rec}, instanceType: recordOf(rec)}
	}
	for _, parent := range takeList(&o, r.record) {
		rec.ancestry = r.derive(rec.ancestry, parent)
	}
	r.unfinished = append(r.unfinished, unfinishedRecord{rec, o})
	return rec
}

func (r *restorer) finishRecords() {
	for len(r.unfinished) > 0 {
		last := len(r.unfinished) - 1
		rec, o := r.unfinished[last].Record, r.unfinished[last].body
		r.unfinished = r.unfinished[:last]
		rec.layout, rec.values, rec.checks = r.layout(o.ref()), o.takeValues(), takeList(&o, r.check)
		if rec.isClass() {
			o.takeTemplate(&rec.template)
		}
	}
}

func (r *restorer) trail(at ref) *trailStep {
	if at == noRef {
		return nil
	}
	o := r.open(at)
	return &trailStep{at: o.location(), inner: r.trail(o.ref())}
}

func (r *restorer) layout(at ref) *layout {
	if known := r.layouts[at]; known != nil {
		return known
	}
	o := r.open(at)
	count := o.number()
	l := &layout{fields: make([]fieldDecl, count), index: make(map[string]int, count)}
	for i := range l.fields {
		l.fields[i] = fieldDecl{name: o.nextText(), typ: r.typ(o.ref()), loose: o.flag()}
		l.index[l.fields[i].name] = i
	}
	r.layouts[at] = l
	return l
}

var simpleTypes = [...]*valueType{
	kindUnset: unsetType, kindBit: bitType, kindInt: intType, kindString: stringType, kindDag: dagType, kindRecord: nil,
}

func (r *restorer) typ(at ref) *valueType {
	if at == noRef {
		return nil
	}
	o := r.open(at)
	kind := typeKind(o.number())
	if simple := simpleTypes[kind]; simple != nil {
		return simple
	}
	return &valueType{kind: kind, width: int(o.number()), elem: r.typ(o.ref()), classes: takeList(&o, r.record)}
}

func (r *restorer) check(at ref) check {
	o := r.open(at)
	return check{at: o.location(), condition: o.nextValue(), message: o.nextValue()}
}

func (o *reading) takeTemplate(t *template) {
	t.name, t.selfName = o.nextText(), o.nextValue().(*variable)
	t.params = make([]parameter, o.number())
	for i := range t.params {
		t.params[i] = parameter{o.nextValue().(*variable), o.nextText(), o.nextValue(), o.flag()}
	}
}

func (r *restorer) multiclass(at ref) *multiclass {
	o, mc := r.open(at), new(multiclass)
	o.takeTemplate(&mc.template)
	mc.body = takeList(&o, r.entry)
	return mc
}

func (r *restorer) entry(at ref) entry {
	o := r.open(at)
	e := entry{def: r.record(o.ref())}
	if at := o.ref(); at != noRef {
		e.check = new(r.check(at))
	}
	if at := o.ref(); at != noRef {
		l := r.open(at)
		e.loop = &loop{at: l.location(), counter: r.symbol(l.ref()), list: l.nextValue(), body: takeList(&l, r.entry)}
	}
	return e
}

func (r *restorer) value(at ref) Value {
	v := r.values[at]
	if v == nil && at != noRef {
		o := r.open(at)
		v = o.takeValue()
		r.values[at] = v
	}
	return v
}

func (o *reading) takeValue() Value {
	switch valueTag(o.number()) {
	case tagBit:
		return Bit(o.flag())
	case tagInt:
		return Int(o.number())
	case tagString:
		return String(o.nextText())
	case tagCode:
		return Code(o.nextText())
	case tagBits:
		return o.newBits(o.takeValues())
	case tagList:
		return o.newList(o.typ(o.ref()), o.takeValues())
	case tagDag:
		return o.newDag(o.nextValue(), o.nextText(), o.takeValues(), takeList(o, o.text))
	case tagRecord:
		return o.record(o.ref())
	case tagVariable:
		return &variable{sym: o.symbol(o.ref()), typ: o.typ(o.ref())}
	case tagBitRef:
		return o.bitOf(o.nextValue(), int(o.number()))
	case tagAnonymousName:
		return &anonymousName{text: o.nextText()}
	case tagOperation:
		return o.newOperation(o.operator(o.ref()), o.nextValue(), o.nextValue(), o.nextValue())
	case tagChoice:
		return o.newChoice(o.operator(o.ref()), o.takeValues())
	case tagInstance:
		c := &call{template: &o.record(o.ref()).template, at: o.location(), positional: int(o.number())}
		c.slots = takeList(o, func(slot ref) int { return int(slot) })
		return o.newInstance(c, o.takeValues())
	default:
		return Unset{}
	}
}

func (r *restorer) operator(at ref) *operator {
	o := r.open(at)
	return &operator{code: opcode(o.number()), at: o.location(), typ: r.typ(o.ref()), subject: r.typ(o.ref()),
		field: o.nextText(), locals: takeList(&o, r.symbol)}
}
