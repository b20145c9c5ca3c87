package tablegen

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// check is an assert, or a dump if it has no condition.
type check struct {
	at        location
	condition Value
	message   Value
}

// assignment is `name{bits} = value` in a let.
type assignment struct {
	at    location
	name  *symbol
	bits  []int // least significant first; nil for the whole field
	value Value
}

func (ev *evaluator) newRecord(at location, name Value) *Record {
	ev.spend(recordCost)
	return &Record{name: name, at: at, layout: ev.noFields, ancestry: ev.noAncestry}
}

func (ev *evaluator) newAnonymousRecord(at location) *Record {
	rec := ev.newRecord(at, ev.newAnonymousName())
	rec.anonymous = true
	return rec
}

// store sets field i of rec.
func (ev *evaluator) store(at location, rec *Record, i int, v Value) {
	field := &rec.layout.fields[i]
	stored := ev.storable(at, v, field.typ)
	if stored == nil {
		ev.failf(at, "field '%s' of type '%s' cannot hold %s", field.name, field.typ, describe(v))
	}
	rec.values[i] = stored
}

// declare adds an unset field to rec. Declaring a field again unsets it and
// keeps its first type.
func (ev *evaluator) declare(at location, rec *Record, field fieldDecl) {
	unset := ev.storable(at, Unset{}, field.typ)
	if i, ok := rec.layout.find(field.name); ok {
		ev.store(at, rec, i, unset)
		return
	}
	rec.layout = ev.extend(rec.layout, field)
	rec.values = append(rec.values, unset)
}

// fieldIndex returns the position of a field that must exist.
func (ev *evaluator) fieldIndex(at location, rec *Record, name string) int {
	if i, ok := rec.layout.find(name); ok {
		return i
	}
	ev.declare(at, rec, ev.optionalField(at, rec, name))
	return len(rec.values) - 1
}

func (ev *evaluator) assign(rec *Record, a assignment) {
	ev.spend(elementCost)
	i := ev.fieldIndex(a.at, rec, a.name.name)
	if a.bits != nil {
		rec.values[i] = ev.replaceBits(rec.values[i], a)
		return
	}
	if v, ok := a.value.(*variable); ok && v.sym == a.name {
		ev.failf(a.at, "field '%s' is assigned to itself", a.name.name)
	}
	ev.store(a.at, rec, i, a.value)
}

func (ev *evaluator) replaceBits(old Value, a assignment) Value {
	name := a.name.name
	bits, ok := old.(*Bits)
	if !ok {
		ev.failf(a.at, "cannot set bits of field '%s': it is not of a bits type", name)
	}
	typ := bitsOf(len(a.bits))
	value := ev.coerce(a.at, a.value, typ)
	if value == nil {
		ev.failf(a.at, "this range of field '%s' has type '%s' and cannot hold %s", name, typ, describe(a.value))
	}
	elems := make([]Value, len(bits.Elems))
	for i, position := range a.bits {
		if position >= len(elems) {
			ev.failf(a.at, "field '%s' of type '%s' has no bit %d", name, bits.typeOf(), position)
		}
		if elems[position] != nil {
			ev.failf(a.at, "bit %d of field '%s' is set twice", position, name)
		}
		elems[position] = ev.bitOf(value, i)
	}
	for i, bit := range elems {
		if bit == nil {
			elems[i] = bits.Elems[i]
		}
	}
	return ev.newBits(elems)
}

// bind pairs the parameters of c with args or their defaults, and NAME with
// name unless that is nil.
func (c *call) bind(args []Value, name Value) []binding {
	params := c.template.params
	bindings := make([]binding, len(params), len(params)+1)
	for i, param := range params {
		bindings[i] = binding{sym: param.sym, value: param.fallback}
	}
	for i, arg := range args {
		bindings[c.slots[i]].value = arg
	}
	if name != nil {
		bindings = append(bindings, binding{sym: c.template.selfName.sym, value: name})
	}
	return bindings
}

// inherit makes the class of c a parent of rec.
func (ev *evaluator) inherit(rec *Record, c *call, args []Value) {
	class := c.template.class
	if rec == class || class.IsA(rec) {
		ev.failf(c.at, "class '%s' inherits from itself", rec.label())
	}
	if rec.IsA(class) {
		ev.failf(c.at, "'%s' already derives from '%s'", rec.label(), class.label())
	}
	name := rec.name
	if rec.isClass() {
		name = rec.template.selfName
	}
	ev.copyClass(rec, c, c.bind(args, name))
}

func (ev *evaluator) copyClass(rec *Record, c *call, bindings []binding) {
	class := c.template.class
	if len(rec.values) == 0 {
		rec.layout, rec.values = class.layout, ev.cloneValues(class.values)
	} else {
		m := ev.mergeLayouts(rec.layout, class.layout)
		had := len(rec.values)
		rec.layout = m.layout
		rec.values = append(rec.values, make([]Value, len(m.layout.fields)-had)...)
		for i, slot := range m.slots {
			if slot < had {
				ev.store(c.at, rec, slot, class.values[i])
			} else {
				rec.values[slot] = class.values[i]
			}
		}
	}
	rec.checks = append(slices.Clip(rec.checks), class.checks...)
	r := ev.substitution(rec, bindings)
	r.resolveRecord()
	rec.ancestry = ev.derive(rec.ancestry, class)
}

// instantiate returns the anonymous def that Class<args> stands for, or an
// expression while the arguments mention variables. Equal arguments, written
// the same way, share one def.
func (ev *evaluator) instantiate(c *call, args []Value) Value {
	for _, arg := range args {
		if ev.mentions(arg, nil, nil) {
			return ev.newInstance(c, args)
		}
	}
	key := appendNumber(ev.keyBuffer[:0], 'C', int(c.template.class.id))
	key = appendNumber(key, 'P', c.positional)
	for i, arg := range args {
		key = appendKey(appendNumber(key, 'A', c.slots[i]), arg)
	}
	ev.keyBuffer = key
	ev.spend(len(key) / bytesPerStep)
	savedKey := string(key)
	if def := ev.records.instances.get(savedKey); def != nil {
		return def
	}
	ev.spend(instanceCost)

	if ev.instanceDepth++; ev.instanceDepth > MaxInstantiationDepth {
		ev.failf(c.at, "class '%s' is instantiated recursively without end (limit: %d levels)",
			c.template.name, MaxInstantiationDepth)
	}
	def := ev.newAnonymousRecord(c.at)
	ev.enter(def)
	ev.copyClass(def, c, c.bind(args, nil))
	ev.resolveFields(def, nil)
	ev.register(def)
	ev.runChecks(def)
	ev.leave()
	ev.instanceDepth--
	ev.records.instances.set(savedKey, def)
	return def
}

func appendNumber(key []byte, tag byte, n int) []byte {
	return binary.AppendUvarint(append(key, tag), uint64(n))
}

func appendText(key []byte, tag byte, text string) []byte {
	return append(appendNumber(key, tag, len(text)), text...)
}

// appendKey encodes v so that equal values, and only they, encode alike. As in
// LLVM, lists that differ only in their element type are not equal.
func appendKey(key []byte, v Value) []byte {
	var parts []Value
	switch v := v.(type) {
	case Int:
		return binary.AppendVarint(append(key, 'i'), int64(v))
	case Bit:
		return append(key, '0'+byte(truth(bool(v))))
	case String:
		return appendText(key, 's', string(v))
	case *Record:
		return appendText(appendNumber(key, 'r', int(v.at)), 'n', v.Name()) // layers may repeat a name
	case *Bits:
		key, parts = append(key, 'b'), v.Elems
	case *List:
		key, parts = appendText(key, 'l', v.typ.elem.String()), v.Elems
	case *Dag:
		key, parts = appendKey(appendText(key, 'd', v.OpName), v.Op), v.Args
		for _, name := range v.names {
			key = appendText(key, '$', name)
		}
	default:
		return appendText(key, 'x', v.String())
	}
	key = appendNumber(key, '#', len(parts))
	for _, part := range parts {
		key = appendKey(key, part)
	}
	return key
}

// resolveFields is the last pass over a def, in which its fields see each other.
// A provisional name becomes rename, unless that is nil.
func (ev *evaluator) resolveFields(def *Record, rename *anonymousName) {
	r := ev.substitution(def, nil)
	r.affects = anyVariable
	r.ownFields, r.keepRefs = true, true
	r.makeFinal()
	if rename != nil {
		r.renamed, _ = def.name.(*anonymousName)
		r.rename = rename
	}
	r.resolveRecord()
}

// define completes a def and adds it to the records.
func (ev *evaluator) define(def *Record) {
	ev.enter(def)
	defer ev.leave()
	provisional := !isConcrete(def.name)
	var rename *anonymousName
	if def.anonymous && ev.records.defByName.get(def.Name()) != nil {
		rename = ev.newAnonymousName()
	}
	ev.resolveFields(def, rename)
	if _, ok := textOf(def.name); !ok {
		ev.failf(def.at, "the name of this def cannot be resolved to a string: %s", brief(def.name))
	}
	for i, v := range def.values {
		s := v.summarize()
		if s.deps != 0 {
			ev.checkSettled(def, i)
		}
		// Sharing a huge value costs nothing here, but whoever reads the def pays.
		ev.spend(int(s.size / nodeCost))
	}
	ev.runChecks(def)
	if provisional && ev.records.defByName.get(def.Name()) != nil &&
		(ev.layer == nil || ev.layer[layerName{defNames, def.Name()}]) {
		// A loop repeats an anonymous defm under one name. LLVM keeps the first
		// of the named defs that collide, and says nothing.
		ev.report(def.at, "warning", "def '"+def.label()+"' is dropped: its anonymous defm has made it before")
		return
	}
	ev.register(def)
	for _, set := range ev.defsets {
		if !def.typeOf().isA(set.elemType) {
			ev.failf(def.at, "defset '%s' holds '%s' and cannot take %s", set.name, set.elemType, describe(def))
		}
		ev.spend(elementCost)
		set.defs = append(set.defs, def)
	}
}

// checkSettled refuses an unresolved field, unless it is loose or all that is
// open in it are bits that refer to other fields.
func (ev *evaluator) checkSettled(def *Record, i int) {
	field, v := def.layout.fields[i], def.values[i]
	if field.loose {
		return
	}
	if bits, ok := v.(*Bits); ok {
		open := slices.IndexFunc(bits.Elems, func(bit Value) bool { return !isConcrete(bit) && !def.isFieldBit(bit) })
		if open < 0 {
			return
		}
		v = bits.Elems[open]
		if ref, ok := v.(*bitRef); ok {
			v = ref.of
		}
	}
	ev.failf(def.at, "field '%s' of '%s' %s", field.name, def.label(), whyUnresolved(v))
}

// whyUnresolved names the cause if it is an operator that is stuck on known operands.
func whyUnresolved(v Value) string {
	if o, ok := v.(*operation); ok && isConcrete(o.x) {
		list, isList := o.x.(*List)
		switch {
		case o.code == opCast:
			return fmt.Sprintf("needs type '%s' and cannot hold %s", o.typ, describe(o.x))
		case isList && (o.code == opHead || o.code == opTail):
			return fmt.Sprintf("takes the %s of an empty list", o.code)
		case isList && (o.code == opElement || o.code == opSlice) && isConcrete(o.y):
			return fmt.Sprintf("uses index %s, outside a list of %d elements", brief(o.y), len(list.Elems))
		}
	}
	return "cannot be fully resolved: " + brief(v)
}

func (r *Record) isFieldBit(bit Value) bool {
	if ref, ok := bit.(*bitRef); ok {
		v, ok := ref.of.(*variable)
		return ok && r.Field(v.sym.name) != nil
	}
	_, ok := bit.(*variable)
	return ok
}

func (ev *evaluator) register(def *Record) {
	records, name := ev.records, def.Name()
	if earlier, mayHide := records.defByName.get(name), ev.claim(defNames, name); earlier != nil && mayHide {
		ev.hideDef(earlier, def)
	} else if earlier != nil {
		ev.failf(def.at, "def '%s' is already defined at %s", def.label(), earlier.Pos())
	}
	if len(records.defs) == MaxRecords {
		ev.failf(def.at, "too many records (limit: %d)", MaxRecords)
	}
	records.defByName.set(name, def)
	records.defs = append(records.defs, def)
	ev.share(def)
}

func (ev *evaluator) runChecks(def *Record) {
	for _, c := range def.checks {
		ev.runCheck(c)
	}
	def.checks = nil
}

func (ev *evaluator) runCheck(c check) {
	if c.condition == nil {
		message, ok := textOf(c.message)
		if !ok {
			ev.failf(c.at, "dump needs a known string, not %s", describe(c.message))
		}
		ev.report(c.at, "note", message)
		return
	}
	holds, known := AsInt(c.condition)
	if !known {
		ev.failf(c.at, "assert needs a known bit, bits or int, not %s", describe(c.condition))
	}
	if holds == 0 {
		ev.failf(c.at, "assertion failed: %s", plainText(c.message))
	}
}
