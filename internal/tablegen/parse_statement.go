package tablegen

func (p *parser) parseStatement() {
	p.descend()
	outer := p.statement
	p.statement = p.tok.at
	switch p.tok.kind {
	case tokDef:
		p.parseDef()
	case tokDefm:
		p.parseDefm()
	case tokClass:
		p.parseClass()
	case tokMulticlass:
		p.parseMulticlass()
	case tokLet:
		p.parseLet()
	case tokForeach:
		p.parseForeach()
	case tokIf:
		p.parseIf()
	case tokDefvar:
		p.parseDefvar()
	case tokDefset:
		p.parseDefset()
	case tokDeftype:
		p.parseDeftype()
	case tokAssert, tokDump:
		c := p.parseCheck()
		p.submit(entry{check: &c})
	default:
		p.failExpected("a statement (assert, class, def, defm, defset, deftype, defvar, dump, foreach, if, let or " +
			"multiclass)")
	}
	p.statement = outer
	p.ascend()
}

// parseBraced reads { statements }.
func (p *parser) parseBraced() {
	open := p.tok.at
	p.expect('{', "before the statements")
	for !p.accept('}') {
		if p.tok.kind == tokEOF {
			p.failf(open, "this '{' is not closed")
		}
		p.parseStatement()
	}
}

// parseBlock reads one statement, or several in braces, in a scope of their own.
func (p *parser) parseBlock() {
	p.openScope()
	if p.tok.kind == '{' {
		p.parseBraced()
	} else {
		p.parseStatement()
	}
	p.closeScope()
}

// submit hands a finished entry to the enclosing loop or multiclass, or carries
// it out if there is none.
func (p *parser) submit(e entry) {
	x := expansion{evaluator: p.evaluator, final: true}
	if n := len(p.loops); n > 0 {
		p.loops[n-1].body = append(p.loops[n-1].body, e)
		return
	}
	if p.multiclass != nil {
		x.final, x.out = false, &p.multiclass.body
	}
	if e.loop != nil {
		x.expandLoop(e.loop)
	} else {
		x.emit(e)
	}
}

// refuseInMulticlass and refuseInLoop refuse the statement that begins here.
func (p *parser) refuseInMulticlass() {
	if p.multiclass != nil {
		p.failf(p.tok.at, "%s is not allowed inside a multiclass", p.tok)
	}
}

func (p *parser) refuseInLoop() {
	if len(p.loops) > 0 {
		p.failf(p.tok.at, "%s is not allowed inside foreach or if", p.tok)
	}
}

func (p *parser) parseLet() {
	p.advance()
	outer := len(p.lets)
	for more := true; more; more = p.accept(',') {
		a := p.parseLetTarget('<', '>')
		a.value = p.parseValue(nil)
		p.lets = append(p.lets, a)
	}
	p.expect(tokIn, "after the assignments of a let")
	if p.tok.kind == '{' {
		p.parseBlock()
	} else {
		p.parseStatement()
	}
	p.lets = p.lets[:outer]
}

// parseLetTarget reads `name =`, with an optional bit range between open and end.
func (p *parser) parseLetTarget(open, end tokenKind) assignment {
	var a assignment
	a.name, a.at = p.parseIdentifier("a field name")
	if p.accept(open) {
		a.bits = p.parseBitPositions(end)
	}
	p.expect('=', "after the field name")
	return a
}

func (p *parser) applyLets(rec *Record) {
	for _, a := range p.lets {
		p.assign(rec, a)
	}
}

func (p *parser) parseForeach() {
	l := &loop{at: p.tok.at}
	p.advance()
	l.counter, _ = p.parseIdentifier("the name of the loop variable")
	p.expect('=', "after the loop variable")
	if p.accept('{') {
		l.list = p.newList(intListType, p.parseRanges('}'))
	} else {
		at := p.tok.at
		if l.list = p.parseValue(nil); l.list.typeOf().kind != kindList {
			l.list = p.newList(intListType, p.parseRangeFrom(at, l.list))
		}
	}
	p.expect(tokIn, "after the values of a foreach")
	p.openScope()
	p.scope.bind(l.counter, &variable{sym: l.counter, typ: l.list.typeOf().elem})
	p.parseLoopBody(l)
	p.closeScope()
}

func (p *parser) parseLoopBody(l *loop) {
	p.loops = append(p.loops, l)
	p.parseBlock()
	p.loops = p.loops[:len(p.loops)-1]
	p.submit(entry{loop: l})
}

func (p *parser) parseIf() {
	at := p.tok.at
	p.advance()
	condition := p.parseValue(nil)
	p.expect(tokThen, "after the condition")
	once, never := p.newList(intListType, []Value{Int(1)}), p.newList(intListType, nil)
	branch := &operator{code: opIf, at: at, typ: intListType}
	p.parseLoopBody(&loop{at: at, list: p.apply(site{}, branch, condition, once, never)})
	if p.accept(tokElse) {
		p.parseLoopBody(&loop{at: at, list: p.apply(site{}, branch, condition, never, once)})
	}
}

func (p *parser) parseDefvar() {
	p.advance()
	name, at := p.parseIdentifier("a variable name")
	switch s := p.scope; {
	case s == nil:
		p.checkNewGlobal(name, at)
	case s.names[name] != nil:
		p.failf(at, "variable '%s' is already defined in this scope", name.name)
	case s.fieldsOf != nil && s.fieldsOf.Field(name.name) != nil:
		p.failf(at, "'%s' is already a field of this record", name.name)
	}
	p.expect('=', "after the variable name")
	v := p.parseValue(nil)
	p.expect(';', "after the value")
	if p.scope == nil {
		p.setGlobal(name, v)
	} else {
		p.scope.bind(name, v)
	}
}

func (p *parser) checkNewGlobal(name *symbol, at location) {
	inLayer := p.layer == nil || p.layer[layerName{defNames, name.name}] || p.layer[layerName{variableNames, name.name}]
	if inLayer && p.global(name.name) != nil {
		p.failf(at, "a def or global variable named '%s' already exists", name.name)
	}
}

func (p *parser) setGlobal(name *symbol, v Value) {
	p.claim(variableNames, name.name)
	p.records.globals.set(name.name, v)
}

func (p *parser) parseDefset() {
	p.refuseInMulticlass()
	p.advance()
	typeAt := p.tok.at
	typ := p.parseType()
	if typ.kind != kindList {
		p.failf(typeAt, "a defset needs a list type, not '%s'", typ)
	}
	name, at := p.parseIdentifier("the name of the defset")
	p.checkNewGlobal(name, at)
	p.expect('=', "after the name of the defset")
	set := &defset{name: name.name, elemType: typ.elem}
	p.defsets = append(p.defsets, set)
	p.parseBraced()
	p.defsets = p.defsets[:len(p.defsets)-1]
	p.checkNewGlobal(name, at)
	p.setGlobal(name, p.newList(typ, set.defs))
}

func (p *parser) parseDeftype() {
	p.refuseInMulticlass()
	p.advance()
	name, at := p.parseIdentifier("a type name")
	if mayHide := p.claim(typeNames, name.name); !mayHide &&
		(p.records.aliases.get(name.name) != nil || p.records.classByName.get(name.name) != nil) {
		p.failf(at, "a type named '%s' already exists", name.name)
	}
	p.expect('=', "after the type name")
	at = p.tok.at
	typ := p.parseType()
	if typ.kind == kindRecord && p.layer == nil {
		p.failf(at, "deftype cannot name the class '%s'", typ)
	}
	for depth, inner := 0, typ; inner != nil; depth, inner = depth+1, inner.elem {
		if depth > MaxNesting {
			p.failf(at, "type is nested too deeply (limit: %d)", MaxNesting)
		}
	}
	p.expect(';', "after the type")
	p.records.aliases.set(name.name, typ)
}

// parseCheck reads an assert or a dump.
func (p *parser) parseCheck() check {
	isAssert := p.tok.kind == tokAssert
	c := check{at: p.tok.at}
	p.advance()
	if isAssert {
		c.at = p.tok.at
		c.condition = p.parseValue(nil)
		p.expect(',', "between the condition and the message")
	}
	c.message = p.parseValue(nil)
	if _, isDef := c.message.(*Record); isDef && !isAssert {
		c.message = p.build(&operator{code: opRepr, at: c.at, typ: stringType}, c.message, nil, nil)
	}
	p.expect(';', "after the message")
	return c
}
