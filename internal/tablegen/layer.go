package tablegen

// A layer is a run of files that may define again the names of the files before it. The new
// meaning holds from there on; what was built with the old one keeps it. TableGen has no such
// thing: it lets a description keep helper names without reserving them.

// namespace is a set of names within which none may repeat.
type namespace uint8

const (
	defNames namespace = iota
	variableNames
	classNames
	multiclassNames
	typeNames
)

type layerName struct {
	space namespace
	name  string
}

func (ev *evaluator) beginLayer() {
	if ev.layer == nil {
		ev.firstLayerDefs = len(ev.records.defs)
	}
	ev.layer, ev.castEarly = map[layerName]bool{}, map[*Record]location{}
}

// Layers splits [Records.Defs] into those of the first layer and the rest.
func (rs *Records) Layers() (first, later []*Record) {
	split := len(rs.defs) - rs.laterDefs
	return rs.defs[:split], rs.defs[split:]
}

// claim notes a definition, and reports whether it may hide an earlier one of the same name.
func (ev *evaluator) claim(space namespace, name string) (mayHide bool) {
	if ev.layer == nil || ev.layer[layerName{space, name}] {
		return false
	}
	ev.layer[layerName{space, name}] = true
	return true
}

// noteCast remembers a !cast that found a def while a class or a multiclass was being read. Without
// layers it would have waited for a def that comes later, so such a one must not hide what it found.
func (ev *evaluator) noteCast(def *Record, at location) {
	if ev.inTemplate && ev.layer != nil {
		ev.castEarly[def] = at
	}
}

// hideDef lets def take the name of one from an earlier layer.
func (ev *evaluator) hideDef(earlier, def *Record) {
	if at, bound := ev.castEarly[earlier]; bound {
		ev.failf(def.at, "the !cast at %s has already taken '%s' for the def at %s; "+
			"define this one before it, or give it another name", ev.records.sources.pos(at), def.label(),
			earlier.Pos())
	}
	hide(&ev.records.hiddenDefs, earlier)
}

// hide keeps the first record of a name for [Records.Def] and [Records.Class].
func hide(hidden *names[*Record], r *Record) {
	if hidden.get(r.Name()) == nil {
		hidden.set(r.Name(), r)
	}
}

// optionalField returns a field that rec lacks, which must be one of the class that Config.OptionalFields names.
func (ev *evaluator) optionalField(at location, rec *Record, name string) fieldDecl {
	class := ev.records.Class(ev.optionalFields)
	if class == nil || class.fieldType(name) == nil {
		ev.failf(at, "'%s' has no field '%s'", rec.label(), name)
	}
	return fieldDecl{name: name, typ: class.fieldType(name)}
}
