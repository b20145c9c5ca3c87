package tablegen

import (
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// WriteJSON writes the records as `llvm-tblgen --dump-json` does. Bytes that
// are not UTF-8 become U+FFFD.
func (rs *Records) WriteJSON(w io.Writer) error {
	j := &jsonWriter{w: w, orders: map[*layout][]int{}}
	defs := slices.Collect(maps.Values(rs.defByName.known))
	slices.SortFunc(defs, compareNames)

	// Keys are sorted, and a def's name can sort before the two special ones.
	const firstSpecialKey = "!instanceof"
	early, _ := slices.BinarySearchFunc(defs, firstSpecialKey, func(def *Record, key string) int {
		return strings.Compare(def.Name(), key)
	})
	j.raw("{")
	for _, def := range defs[:early] {
		j.record(def)
		j.raw(",")
	}
	j.key(firstSpecialKey)
	j.instances(rs, defs)
	j.raw(`,"!tablegen_json_version":1`)
	for _, def := range defs[early:] {
		j.raw(",")
		j.record(def)
	}
	j.raw("}\n")
	j.flush()
	return j.err
}

// jsonFlushSize is how much output is gathered for one write.
const jsonFlushSize = 64 << 10

type jsonWriter struct {
	w      io.Writer
	err    error
	out    []byte
	orders map[*layout][]int // field positions sorted by name
}

func (j *jsonWriter) flush() {
	if j.err == nil {
		_, j.err = j.w.Write(j.out)
	}
	j.out = j.out[:0]
}

func (j *jsonWriter) raw(text string) { j.out = append(j.out, text...) }

func (j *jsonWriter) number(n int64) { j.out = strconv.AppendInt(j.out, n, 10) }

func (j *jsonWriter) key(name string) {
	j.text(name)
	j.raw(":")
}

func (j *jsonWriter) text(s string) {
	const hexDigits = "0123456789abcdef"
	j.raw(`"`)
	copied := 0
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c >= ' ' && c < utf8.RuneSelf && c != '"' && c != '\\' {
			continue
		}
		if _, size := utf8.DecodeRuneInString(s[i:]); size > 1 {
			i += size - 1
			continue
		}
		j.raw(s[copied:i])
		copied = i + 1
		if short := strings.IndexByte("\"\\\t\n\r", c); short >= 0 {
			j.out = append(j.out, '\\', `"\tnr`[short])
		} else if c < ' ' {
			j.out = append(j.out, '\\', 'u', '0', '0', hexDigits[c>>4], hexDigits[c&15])
		} else {
			j.out = utf8.AppendRune(j.out, utf8.RuneError)
		}
	}
	j.raw(s[copied:])
	j.raw(`"`)
}

// sequence writes n items between brackets.
func (j *jsonWriter) sequence(open string, n int, end string, item func(i int)) {
	j.raw(open)
	for i := 0; i < n && j.err == nil; i++ {
		if i > 0 {
			j.raw(",")
		}
		item(i)
		if len(j.out) >= jsonFlushSize {
			j.flush()
		}
	}
	j.raw(end)
}

func (j *jsonWriter) names(records []*Record) {
	j.sequence("[", len(records), "]", func(i int) { j.text(records[i].Name()) })
}

func (j *jsonWriter) instances(rs *Records, sortedDefs []*Record) {
	members := make(map[*Record][]*Record, len(rs.classByName.known))
	for _, def := range sortedDefs {
		for _, class := range def.Classes() {
			members[class] = append(members[class], def)
		}
	}
	classes := slices.Sorted(maps.Keys(rs.classByName.known))
	j.sequence("{", len(classes), "}", func(i int) {
		j.key(classes[i])
		j.names(members[rs.classByName.get(classes[i])])
	})
}

func (j *jsonWriter) record(def *Record) {
	fields := def.layout.fields
	j.key(def.Name())
	j.raw(`{"!anonymous":`)
	j.raw(strconv.FormatBool(def.anonymous))

	var loose []string
	for _, field := range fields {
		if field.loose {
			loose = append(loose, field.name)
		}
	}
	j.sequence(`,"!fields":[`, len(loose), "]", func(i int) { j.text(loose[i]) })

	places := append([]Pos{def.Pos()}, def.Trail()...)
	j.sequence(`,"!locs":[`, len(places), "]", func(i int) {
		j.text(filepath.Base(places[i].File) + ":" + strconv.Itoa(places[i].Line))
	})
	j.raw(`,"!name":`)
	j.text(def.Name())
	j.raw(`,"!superclasses":`)
	j.names(def.Classes())
	for _, i := range j.sortedFields(def.layout) {
		j.raw(",")
		j.key(fields[i].name)
		j.value(def.value(i))
	}
	j.raw("}")
}

func (j *jsonWriter) sortedFields(l *layout) []int {
	order, known := j.orders[l]
	if !known {
		order = make([]int, len(l.fields))
		for i := range order {
			order[i] = i
		}
		slices.SortFunc(order, func(a, b int) int { return strings.Compare(l.fields[a].name, l.fields[b].name) })
		j.orders[l] = order
	}
	return order
}

func (j *jsonWriter) values(values []Value) {
	j.sequence("[", len(values), "]", func(i int) { j.value(values[i]) })
}

func (j *jsonWriter) value(v Value) {
	switch v := v.(type) {
	case Unset:
		j.raw("null")
	case Bit:
		j.number(int64(truth(bool(v))))
	case Int:
		j.number(int64(v))
	case String:
		j.text(string(v))
	case Code:
		j.text(string(v))
	case *Bits:
		j.values(v.Elems)
	case *List:
		j.values(v.Elems)
	default:
		j.object(v)
	}
}

// object writes the values that JSON has no form for.
func (j *jsonWriter) object(v Value) {
	var named *variable
	switch v := v.(type) {
	case *Record:
		j.raw(`{"def":`)
		j.text(v.Name())
		j.raw(`,"kind":"def"`)
	case *Dag:
		j.dag(v)
	case *variable:
		named = v
		j.raw(`{"kind":"var"`)
	case *bitRef:
		if named, _ = v.of.(*variable); named == nil {
			j.raw(`{"kind":"complex"`)
			break
		}
		j.raw(`{"index":`)
		j.number(int64(v.index))
		j.raw(`,"kind":"varbit"`)
	default:
		j.raw(`{"kind":"complex"`)
	}
	j.raw(`,"printable":`)
	j.text(v.String())
	if named != nil {
		j.raw(`,"var":`)
		j.text(named.sym.name)
	}
	j.raw("}")
}

func (j *jsonWriter) dag(d *Dag) {
	j.sequence(`{"args":[`, len(d.Args), `],"kind":"dag"`, func(i int) {
		j.raw("[")
		j.value(d.Args[i])
		j.raw(",")
		j.value(dagNameValue(d.names[i]))
		j.raw("]")
	})
	if d.OpName != "" {
		j.raw(`,"name":`)
		j.text(d.OpName)
	}
	j.raw(`,"operator":`)
	j.value(d.Op)
}
