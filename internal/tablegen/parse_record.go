package tablegen

import "slices"

// implicitName is the template argument that holds the name of the def or defm.
const implicitName = "NAME"

func (p *parser) parseClass() {
	p.inTemplate = true
	defer func() { p.inTemplate = false }()
	p.refuseInMulticlass()
	p.refuseInLoop()
	p.advance()
	name, at := p.parseIdentifier("a class name")
	class := p.records.classByName.get(name.name)
	if p.claim(classNames, name.name) {
		p.records.aliases.set(name.name, nil)
		if class != nil {
			hide(&p.records.hiddenClasses, class)
			class = nil
		}
	}
	switch {
	case p.records.aliases.get(name.name) != nil:
		p.failf(at, "a type named '%s' already exists", name.name)
	case class == nil:
		class = p.newRecord(at, String(name.name))
		p.classCount++
		class.id = p.classCount
		class.classInfo = &classInfo{template: template{name: name.name, class: class}}
		class.instanceType = recordOf(class)
		p.records.classByName.set(name.name, class)
	case len(class.values) > 0 || len(class.ancestry.all) > 0 || len(class.template.params) > 0:
		p.failf(at, "class '%s' is already defined at %s", name.name, class.Pos())
	}
	class.at = at
	p.record = class
	p.openScope()
	p.parseParameters(&class.template, name.name+":")
	p.parseRecordBody(class)
	if a := class.ancestry; len(a.parents) > 0 {
		a.classes = append(a.classes, class)
		p.updateHeirs(class)
	}
	p.closeScope()
}

// parseParameters reads the template arguments, if any, into the current scope.
func (p *parser) parseParameters(t *template, qualifier string) {
	t.selfName = &variable{sym: p.intern(qualifier + implicitName), typ: stringType}
	p.scope.bind(p.intern(implicitName), t.selfName)
	if !p.accept('<') {
		return
	}
	for more := true; more; more = p.accept(',') {
		field, name, at := p.parseDeclaration()
		if p.scope.names[name] != nil {
			p.failf(at, "template argument '%s' is declared twice", name.name)
		}
		param := parameter{variable: &variable{sym: p.intern(qualifier + name.name), typ: field.typ},
			shortName: name.name}
		p.scope.bind(name, param.variable)
		var written Value = Unset{}
		if p.accept('=') {
			written = p.parseValueOf(target{"template argument", name.name}, field.typ)
		}
		if param.fallback = p.storable(at, written, field.typ); param.fallback == nil {
			p.failArgumentType(at, t, param, written)
		}
		p.spend(int(param.fallback.summarize().size))
		param.required = !isComplete(param.fallback)
		t.params = append(t.params, param)
	}
	p.expect('>', "after the template arguments")
}

func (p *parser) failArgumentType(at location, t *template, param parameter, v Value) {
	p.failf(at, "template argument '%s' of '%s' has type '%s' and cannot take %s",
		param.shortName, t.name, param.typ, describe(v))
}

// parseDeclaration reads the type and name of a field or template argument.
func (p *parser) parseDeclaration() (fieldDecl, *symbol, location) {
	loose := p.accept(tokField)
	typ := p.parseType()
	name, at := p.parseIdentifier("a name after the type")
	if name.name == implicitName {
		p.failf(at, "'%s' is reserved", implicitName)
	}
	return fieldDecl{name: name.name, typ: typ, loose: loose}, name, at
}

func (p *parser) parseDef() {
	at := p.tok.at
	p.advance()
	nameAt := p.tok.at
	var def *Record
	if name := p.parseRecordName(); name != nil {
		def = p.newRecord(nameAt, name)
	} else {
		def = p.newAnonymousRecord(at)
	}
	p.parseRecordBody(def)
	p.submit(entry{def: def})
}

// atRecordBody reports whether the name of a def or defm ends here.
func (p *parser) atRecordBody() bool {
	return p.tok.kind == ':' || p.tok.kind == ';' || p.tok.kind == '{'
}

// parseRecordName reads the name of a def or defm, and returns nil for none.
func (p *parser) parseRecordName() Value {
	if p.atRecordBody() {
		return nil
	}
	at := p.tok.at
	name := p.parseSuffixed(stringType, asName)
	if isUnset(name) {
		return nil
	}
	if name.typeOf().kind != kindString {
		p.failf(at, "a record name must have type 'string', found %s", describe(name))
	}
	return p.prefixName(at, name)
}

// prefixName puts NAME before a name in a multiclass that does not use it.
func (p *parser) prefixName(at location, name Value) Value {
	if p.multiclass == nil || p.mentions(name, p.multiclass.template.selfName.sym, nil) {
		return name
	}
	return p.concatenate(at, p.multiclass.template.selfName, name)
}

// parseRecordBody reads the parents and the body of a class or def.
func (p *parser) parseRecordBody(rec *Record) {
	p.record = rec
	p.scope = &scope{outer: p.scope, fieldsOf: rec}
	for more := p.accept(':'); more; more = p.accept(',') {
		c, args := p.parseClassCall()
		p.enter(rec)
		p.inherit(rec, c, args)
		p.leave()
	}
	p.enter(rec)
	p.applyLets(rec)
	p.leave()
	if !p.accept(';') {
		p.expect('{', "or ';' after the head of a record")
		for !p.accept('}') {
			p.parseBodyItem(rec)
		}
		p.refuseSemicolon()
	}
	p.closeScope()
	p.record = nil
}

func (p *parser) refuseSemicolon() {
	if p.tok.kind == ';' {
		p.failf(p.tok.at, "a body in braces takes no ';' after it")
	}
}

func (p *parser) parseBodyItem(rec *Record) {
	switch p.tok.kind {
	case tokAssert, tokDump:
		c := p.parseCheck()
		rec.checks = append(rec.checks, c)
		return
	case tokDefvar:
		p.parseDefvar()
		return
	case tokLet:
		p.advance()
		a := p.parseLetTarget('{', '}')
		i := p.fieldIndex(a.at, rec, a.name.name) // may change the layout
		typ := rec.layout.fields[i].typ
		if a.bits != nil && typ.kind == kindBits {
			typ = bitsOf(len(a.bits))
		}
		a.value = p.parseValueOf(target{"field", a.name.name}, typ)
		p.assign(rec, a)
	case tokEOF:
		p.failExpected("'}' after the body of '" + rec.label() + "'")
	default:
		field, name, at := p.parseDeclaration()
		if p.scope.names[name] != nil {
			p.failf(at, "variable '%s' is already defined in this scope", name.name)
		}
		p.declare(at, rec, field)
		if p.accept('=') {
			p.assign(rec, assignment{at: at, name: name, value: p.parseValueOf(target{"field", name.name}, field.typ)})
		}
	}
	p.expect(';', "after the field")
}

func (p *parser) parseClassCall() (*call, []Value) {
	name, at := p.parseIdentifier("a class name")
	return p.parseArguments(&p.classNamed(name, at).template, at)
}

// parseArguments reads the <arguments>, if any, of a reference to t.
func (p *parser) parseArguments(t *template, at location) (*call, []Value) {
	p.spend(len(t.params))
	c := &call{template: t, at: at}
	var args []Value
	if p.accept('<') && !p.accept('>') {
		c.slots, args = make([]int, 0, len(t.params)), make([]Value, 0, len(t.params))
		for more := true; more; more = p.accept(',') {
			args = append(args, p.parseArgument(c))
		}
		p.expect('>', "or ',' after a template argument")
	}
	for i := c.positional; i < len(t.params); i++ {
		if param := t.params[i]; param.required && !slices.Contains(c.slots[c.positional:], i) {
			p.failf(at, "'%s' needs a value for its template argument '%s'", t.name, param.shortName)
		}
	}
	return c, args
}

// parseArgument reads one argument and adds its slot to c.
func (p *parser) parseArgument(c *call) Value {
	t, at, slot := c.template, p.tok.at, len(c.slots)
	named := p.tok.kind == tokIdent && p.peek() == '='
	switch {
	case named:
		name := p.tok.sym.name
		p.spend(len(t.params))
		slot = slices.IndexFunc(t.params, func(param parameter) bool { return param.shortName == name })
		if slot < 0 {
			p.failf(at, "'%s' has no template argument '%s'", t.name, name)
		}
		if slices.Contains(c.slots, slot) {
			p.failf(at, "template argument '%s' is given twice", name)
		}
		p.advance()
		p.advance()
	case slot >= len(t.params):
		p.failf(at, "too many template arguments: '%s' takes %d", t.name, len(t.params))
	case slot > c.positional:
		p.failf(at, "a positional argument cannot follow a named one")
	default:
		c.positional++
	}
	c.slots = append(c.slots, slot)
	param := t.params[slot]
	written := p.parseValueOf(target{"template argument", param.shortName}, param.typ)
	if named && isUnset(written) {
		p.failf(at, "named argument '%s' cannot be '?'", param.shortName)
	}
	v := p.coerce(at, written, param.typ)
	if v == nil {
		p.failArgumentType(at, t, param, written)
	}
	return v
}

func (p *parser) parseMulticlass() {
	p.inTemplate = true
	defer func() { p.inTemplate = false }()
	p.refuseInMulticlass()
	p.refuseInLoop()
	p.advance()
	name, at := p.parseIdentifier("a multiclass name")
	if mayHide := p.claim(multiclassNames, name.name); p.records.multiclasses.get(name.name) != nil && !mayHide {
		p.failf(at, "multiclass '%s' is already defined", name.name)
	}
	mc := &multiclass{template: template{name: name.name}}
	p.multiclass = mc
	p.records.multiclasses.set(name.name, mc)
	p.openScope()
	p.parseParameters(&mc.template, name.name+"::")
	inherits := p.tok.kind == ':'
	for more := p.accept(':'); more; more = p.accept(',') {
		p.expandMulticlass(expansion{out: &mc.body}, mc.template.selfName)
	}
	if !inherits || !p.accept(';') {
		if p.tok.kind == '{' && p.peek() == '}' {
			p.failf(p.tok.at, "the body of multiclass '%s' is empty", name.name)
		}
		p.openScope()
		p.parseBraced()
		p.closeScope()
		p.refuseSemicolon()
	}
	p.closeScope()
	p.multiclass = nil
}

// expandMulticlass reads a reference to a multiclass and runs x on its body.
func (p *parser) expandMulticlass(x expansion, name Value) {
	sym, at := p.parseIdentifier("a multiclass name")
	mc := p.records.multiclasses.get(sym.name)
	if mc == nil {
		p.failf(at, "there is no multiclass named '%s'%s", sym.name, nearest(sym.name, p.records.multiclasses.all()))
	}
	c, args := p.parseArguments(&mc.template, at)
	x.evaluator, x.bindings = p.evaluator, c.bind(args, name)
	x.expand(mc.body)
}

func (p *parser) parseDefm() {
	at := p.tok.at
	p.advance()
	name := p.parseRecordName()
	if name == nil {
		name = p.prefixName(at, p.newAnonymousName())
	}
	p.expect(':', "after the name of a defm")

	var entries []entry
	more := true
	// Multiclasses come first; the classes after them apply to every def made.
	for first := true; more && (first || !p.atClassName()); more, first = p.accept(','), false {
		final := p.multiclass == nil && len(p.loops) == 0
		p.expandMulticlass(expansion{final: final, out: &entries, defm: &trailStep{at: p.tok.at}}, name)
	}
	for ; more; more = p.accept(',') {
		c, args := p.parseClassCall()
		p.eachDef(entries, func(def *Record) { p.inherit(def, c, args) })
	}
	for i, e := range entries {
		p.eachDef(entries[i:i+1], p.applyLets)
		p.submit(e)
	}
	p.expect(';', "after a defm")
}

func (p *parser) atClassName() bool {
	if p.tok.kind != tokIdent {
		return false
	}
	name := p.tok.sym.name
	return p.records.classByName.get(name) != nil &&
		(p.layer[layerName{classNames, name}] || !p.layer[layerName{multiclassNames, name}])
}
