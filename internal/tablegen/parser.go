package tablegen

// parser reads statements and carries them out as it goes.
type parser struct {
	*evaluator
	lexer *lexer
	tok   token
	// ahead is the token after tok, if it has been looked at.
	ahead    token
	hasAhead bool
	nesting  int

	// What encloses the text being read.
	scope      *scope // nil at the top level
	record     *Record
	multiclass *multiclass
	loops      []*loop
	lets       []assignment
	target     target
	// locals lists the variables of the enclosing !foreach, !filter and !foldl.
	locals []*symbol
}

// scope holds the names that a construct introduces.
type scope struct {
	outer *scope
	names map[*symbol]Value
	// fieldsOf is the record whose fields are visible, if this is its body.
	fieldsOf *Record
}

func newParser(ev *evaluator, cfg Config) *parser {
	return &parser{evaluator: ev, lexer: newLexer(ev, cfg)}
}

func (p *parser) parseFile(file File) {
	p.lexer.open(file)
	for p.advance(); p.tok.kind != tokEOF; {
		p.parseStatement()
	}
}

func (p *parser) advance() {
	if p.hasAhead {
		p.tok, p.hasAhead = p.ahead, false
		return
	}
	p.lexer.next(&p.tok)
}

func (p *parser) peek() tokenKind {
	if !p.hasAhead {
		p.lexer.next(&p.ahead)
		p.hasAhead = true
	}
	return p.ahead.kind
}

// accept consumes the current token if it is of that kind.
func (p *parser) accept(kind tokenKind) bool {
	if p.tok.kind != kind {
		return false
	}
	p.advance()
	return true
}

// expect consumes a keyword or punctuation; where completes the message if it
// is missing.
func (p *parser) expect(kind tokenKind, where string) {
	if p.accept(kind) {
		return
	}
	wanted := string(rune(kind))
	if kind >= tokAssert {
		wanted = keywords[kind-tokAssert]
	}
	p.failExpected("'" + wanted + "' " + where)
}

func (p *parser) failExpected(what string) {
	p.failf(p.tok.at, "expected %s, found %s", what, p.tok)
}

func (p *parser) parseIdentifier(what string) (*symbol, location) {
	if p.tok.kind != tokIdent {
		p.failExpected(what)
	}
	sym, at := p.tok.sym, p.tok.at
	p.advance()
	return sym, at
}

// descend counts a level of nesting, until the matching ascend.
func (p *parser) descend() {
	if p.nesting++; p.nesting > MaxNesting {
		p.failf(p.tok.at, "nested too deeply (limit: %d)", MaxNesting)
	}
}

func (p *parser) ascend() { p.nesting-- }

func (p *parser) openScope()  { p.scope = &scope{outer: p.scope} }
func (p *parser) closeScope() { p.scope = p.scope.outer }

func (s *scope) bind(name *symbol, v Value) {
	if s.names == nil {
		s.names = map[*symbol]Value{}
	}
	s.names[name] = v
}

// lookupLocal returns what name means in the enclosing scopes, or nil.
func (p *parser) lookupLocal(name *symbol) Value {
	for s := p.scope; s != nil; s = s.outer {
		if v := s.names[name]; v != nil {
			return v
		}
		if s.fieldsOf != nil {
			if typ := s.fieldsOf.fieldType(name.name); typ != nil {
				return &variable{sym: name, typ: typ}
			}
		}
	}
	return nil
}

func (p *parser) parseType() *valueType {
	p.descend()
	defer p.ascend()
	tok := p.tok
	var typ *valueType
	switch tok.kind {
	case tokBit:
		typ = bitType
	case tokIntType:
		typ = intType
	case tokStringType, tokCodeType:
		typ = stringType
	case tokDag:
		typ = dagType
	case tokList:
		p.advance()
		return listOf(p.parseTypeArgument())
	case tokBits:
		p.advance()
		p.expect('<', "after 'bits'")
		width := p.tok
		if width.kind != tokInt || width.number < 0 {
			p.failExpected("the number of bits")
		}
		p.checkWidth(width.at, width.number)
		p.advance()
		p.expect('>', "after the number of bits")
		return bitsOf(int(width.number))
	case tokIdent:
		if typ = p.records.aliases.get(tok.sym.name); typ == nil {
			typ = p.classNamed(tok.sym, tok.at).instanceType
		}
	default:
		p.failExpected("a type")
	}
	p.advance()
	return typ
}

// parseTypeArgument reads <type>.
func (p *parser) parseTypeArgument() *valueType {
	p.expect('<', "before a type")
	typ := p.parseType()
	p.expect('>', "after the type")
	return typ
}

func (p *parser) classNamed(name *symbol, at location) *Record {
	class := p.records.classByName.get(name.name)
	if class == nil {
		if p.records.multiclasses.get(name.name) != nil {
			p.failf(at, "'%s' is a multiclass, not a class; instantiate it with defm", name.name)
		}
		p.failf(at, "there is no class named '%s'%s", name.name, nearest(name.name, p.records.classByName.all()))
	}
	return class
}
