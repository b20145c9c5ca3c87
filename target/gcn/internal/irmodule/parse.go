package irmodule

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// parser reads a module's outline.
type parser struct {
	reader
	groups    map[uint64]Attributes
	group     Attributes // the one being read
	groupUses []groupUse
	typeOrder []*namedType
	scopes    map[string]bool
	// next holds, for each of bodyMarks, the next place that has it; a search is never repeated.
	next [len(bodyMarks)]int
}

// reader is a cursor that can look up the module's types.
type reader struct {
	cursor
	m *Module
}

func (m *Module) readerAt(at position) reader { return reader{cursor{text: m.text, pos: int(at)}, m} }

type groupUse struct {
	function int
	group    uint64
}

// Parse reads the outline of a module in LLVM 22's text form. It checks only what it reads.
func Parse(text string) (*Module, error) {
	m := &Module{
		text:          text,
		symbols:       map[string]symbolIndex{},
		types:         map[string]*namedType{},
		namedMetadata: map[string]position{},
	}
	p := parser{reader: m.readerAt(0), groups: map[uint64]Attributes{}, scopes: map[string]bool{}}
	for !p.atEnd() {
		p.entity()
	}
	for _, named := range p.typeOrder {
		p.resolve(named)
	}
	if p.err != nil {
		return nil, p.err
	}
	for _, use := range p.groupUses {
		if f, group := &m.Functions[use.function], p.groups[use.group]; f.Attributes == nil {
			f.Attributes = group
		} else {
			f.Attributes = slices.Concat(f.Attributes, group)
		}
	}
	slices.SortFunc(m.nodes, func(a, b numberedNode) int { return cmp.Compare(a.number, b.number) })
	return m, nil
}

func (p *parser) entity() {
	switch p.peek() {
	case '@':
		p.globalOrAlias()
	case '%':
		p.typeDefinition()
	case '!':
		p.metadataDefinition()
	case '^': // a summary for link-time optimization
		p.skipLine()
	default:
		p.keywordEntity()
	}
}

func (p *parser) keywordEntity() {
	start := p.pos
	switch word := p.word(); word {
	case "define", "declare":
		p.function(start, word == "define")
	case "attributes":
		p.attributeGroup()
	case "module":
		p.expectWord("asm")
		p.m.HasAssembly = strings.TrimSpace(p.quoted()) != "" || p.m.HasAssembly
	case "source_filename", "target", "uselistorder", "uselistorder_bb":
		p.m.HasTriple = p.m.HasTriple || word == "target" && p.word() == "triple"
		p.skipLine()
	default:
		if !strings.HasPrefix(word, "$") { // a comdat, whose members are weak too
			p.pos = start
			p.expected("a function, a global, a type, attributes or metadata")
		}
		p.skipLine()
	}
}

func (p *parser) addSymbol(name string, kind symbolKind, index int) {
	if _, exists := p.m.symbols[name]; exists {
		p.fail("@%s is declared twice", name)
	}
	p.m.symbols[name] = symbolIndex{kind, int32(index)}
}

// qualify applies a keyword to a symbol, if it is a linkage or a visibility.
func (s *Symbol) qualify(word string) {
	switch word {
	case "private", "internal":
		s.Linkage = Internal
	case "weak", "weak_odr", "linkonce", "linkonce_odr":
		s.Linkage = Weak
	case "common":
		s.Linkage = Common
	case "appending":
		s.Linkage = Appending
	case "available_externally":
		s.Linkage = AvailableExternally
	case "extern_weak":
		s.Linkage = ExternWeak
	case "hidden":
		s.Visibility = Hidden
	case "protected":
		s.Visibility = Protected
	}
}

func (p *parser) globalOrAlias() {
	g := Global{Symbol: Symbol{Name: p.name(), Defined: true}}
	p.expect('=')
	for p.err == nil {
		word := p.word()
		g.qualify(word)
		switch word {
		case "external", "extern_weak":
			g.Defined = false
		case "addrspace":
			g.Space = p.addressSpace()
		case "externally_initialized":
			g.ExternallyInitialized = true
		case "thread_local":
			if g.ThreadLocal = true; p.peek() == '(' {
				p.skipToken()
			}
		case "global", "constant":
			g.Constant, g.rest = word == "constant", p.here()
			p.addSymbol(g.Name, isGlobal, len(p.m.Globals))
			p.m.Globals = append(p.m.Globals, g)
			p.skipDefinition()
			return
		case "alias":
			g.Defined = true
			p.addSymbol(g.Name, isAlias, len(p.m.Aliases))
			p.m.Aliases = append(p.m.Aliases, Alias{g.Symbol, p.here()})
			p.skipDefinition()
			return
		case "ifunc":
			p.fail("@%s is an ifunc, which no AMDGPU loader resolves", g.Name)
		case "":
			p.expected("global, constant or alias")
		}
	}
}

// skipDefinition skips the rest of an entity, which a person may have spread over several lines.
func (p *parser) skipDefinition() {
	for p.skipLine(); !p.atEnd() && !p.startsEntity(); {
		p.skipLine()
	}
}

func (p *parser) startsEntity() bool {
	ahead := p.cursor
	switch b := ahead.peek(); b {
	case '@', '%', '!', '$', '^':
		ahead.pos++
		ahead.skipToken()
		return ahead.peek() == '='
	}
	switch ahead.word() {
	case "define", "declare", "attributes", "module", "source_filename", "uselistorder", "uselistorder_bb":
		return true
	case "target":
		return ahead.peek() != '('
	}
	return false
}

func (p *parser) typeDefinition() {
	name := p.name()
	p.expect('=')
	p.expectWord("type")
	named := &namedType{name: name, at: p.here()}
	p.m.types[name], p.typeOrder = named, append(p.typeOrder, named)
	p.skipLine()
}

func (p *parser) metadataDefinition() {
	if p.pos++; isDigit(p.peek()) {
		number := p.unsigned(64)
		p.expect('=')
		p.acceptWord("distinct")
		p.m.nodes = reuse.Append(p.m.nodes, numberedNode{number, p.here()})
	} else {
		start := p.pos
		for p.peekInLine() != '=' && p.peekInLine() != '\n' {
			p.pos++
		}
		name := strings.TrimSpace(p.text[start:p.pos])
		p.expect('=')
		p.m.namedMetadata[name] = p.here()
	}
	p.skipLine()
}

func (p *parser) attributeGroup() {
	p.expect('#')
	number := p.unsigned(64)
	p.expect('=')
	p.expect('{')
	p.group = p.group[:0]
	for p.err == nil && !p.accept('}') {
		p.group = append(p.group, p.attribute())
	}
	p.groups[number] = slices.Clone(p.group)
}

func (c *cursor) attribute() (a Attribute) {
	if c.peek() == '"' {
		if a.Key = c.quoted(); c.peekInLine() == '=' {
			c.pos++
			a.Value = c.quoted()
		}
		return a
	}
	if a.Key = c.word(); a.Key == "" {
		c.expected("an attribute")
	}
	switch c.peekInLine() {
	case '(':
		c.skipToken()
	case '=':
		c.pos++
		a.Value = c.word()
	}
	return a
}

func isConvention(word string) bool {
	return strings.HasPrefix(word, "amdgpu_") || word == "spir_kernel" || strings.HasSuffix(word, "cc") && word != "ccc"
}

func (p *parser) function(start int, defined bool) {
	f := Function{Symbol: Symbol{Defined: defined}, Start: start}
	for p.peek() != '@' && p.err == nil {
		switch word := p.word(); {
		case p.atEnd():
			p.expected("a function's name")
		case word == "" && p.peek() == '%':
			p.name()
		case word == "":
			p.skipToken()
		case isConvention(word):
			f.Convention = word
		default:
			f.qualify(word)
		}
	}
	f.Name = p.name()
	if f.params = p.here(); p.peek() != '(' {
		p.expected("(")
	}
	p.skipToken()
	f.AttributesAt = p.pos
	p.functionSuffix(&f)
	if defined {
		f.Body = p.body(&f)
	}
	f.End = max(f.AttributesAt, len(strings.TrimRight(p.text[:p.pos], " \t\r\n")))
	p.addSymbol(f.Name, isFunction, len(p.m.Functions))
	p.m.Functions = reuse.Append(p.m.Functions, f)
}

// functionSuffix reads what stands between a function's parameters and its body.
func (p *parser) functionSuffix(f *Function) {
	const maxGroups = 16 // LLVM writes one
	f.attachments = span{uint32(len(p.m.attachments)), uint32(len(p.m.attachments))}
	for groups := 0; p.err == nil; {
		if !f.Defined && p.peekInLine() == '\n' && (p.atEnd() || p.startsEntity()) {
			return
		}
		switch p.peek() {
		case '{':
			return
		case '#':
			if groups++; groups > maxGroups {
				p.fail("@%s has more than the limit of %d attribute groups", f.Name, maxGroups)
				return
			}
			p.pos++
			p.groupUses = reuse.Append(p.groupUses, groupUse{len(p.m.Functions), p.unsigned(64)})
		case '!':
			p.m.attachments = append(p.m.attachments, p.attachment())
			f.attachments.end++
		default:
			p.functionProperty(f)
		}
	}
}

func (p *parser) functionProperty(f *Function) {
	switch a := p.attribute(); a.Key {
	case "unnamed_addr", "local_unnamed_addr", "addrspace":
		f.AttributesAt = len(strings.TrimRight(p.text[:p.pos], " \t"))
	case "comdat":
	case "section":
		f.Section = p.quoted()
	case "partition", "gc":
		p.rawString()
	case "align":
		f.Align = p.alignment()
	case "personality":
		p.expectWord("ptr")
		p.peek()
		p.name()
	case "prefix", "prologue":
		p.fail("@%s has %s data, which is not supported", f.Name, a.Key)
	default:
		f.Attributes = append(f.Attributes, a)
	}
}

// bodyMarks are the only bytes that matter in finding a body's end.
const bodyMarks = `{}";`

// body skips a function's body, and notes the synchronization scopes and the functions that it names.
func (p *parser) body(f *Function) string {
	p.expect('{')
	f.callees = span{uint32(len(p.m.callees)), uint32(len(p.m.callees))}
	start := p.pos
	for open := 1; ; {
		if p.skipCode(f, p.nextMark()); p.pos == len(p.text) {
			p.pos = start
			p.fail("a function's body does not end")
			return ""
		}
		switch p.text[p.pos] {
		case '{':
			open++
			p.pos++
		case '}':
			p.pos++
			if open--; open == 0 {
				return p.text[start : p.pos-1]
			}
		case ';':
			p.skipComment()
		default:
			p.bodyString()
		}
	}
}

func (p *parser) nextMark() int {
	for i := range p.next {
		if p.next[i] >= p.pos {
			continue
		}
		p.next[i] = len(p.text)
		if n := strings.IndexByte(p.text[p.pos:], bodyMarks[i]); n >= 0 {
			p.next[i] = p.pos + n
		}
	}
	return slices.Min(p.next[:])
}

// skipCode skips a part of a body that has no string and no comment, and notes the functions that it names.
func (p *parser) skipCode(f *Function, end int) {
	for {
		skipped := strings.IndexByte(p.text[p.pos:end], '@')
		if skipped < 0 {
			p.pos = end
			return
		}
		// A body is not checked, so a bad name must not fail the parser's own cursor.
		symbol := cursor{text: p.text[p.pos+skipped:]}
		if strings.HasPrefix(symbol.text, "@llvm.") {
			f.MarksLifetimes = f.MarksLifetimes || strings.HasPrefix(symbol.text, LifetimeMark)
		} else if name := symbol.name(); symbol.peekInLine() == '(' {
			p.m.callees = reuse.Append(p.m.callees, name)
			f.callees.end++
		}
		p.pos += skipped + len("@")
	}
}

func (p *parser) bodyString() {
	isScope := strings.HasSuffix(p.text[:p.pos], "syncscope(")
	if text := p.rawString(); isScope && !p.scopes[text] {
		p.scopes[text] = true
		p.m.SyncScopes = append(p.m.SyncScopes, unescape(text))
	}
}
