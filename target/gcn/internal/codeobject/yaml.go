package codeobject

import (
	"strconv"
	"strings"

	"github.com/tinylib/msgp/msgp"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/yamltext"
)

// appendYAML appends the metadata as the YAML that an assembler reads. The document is our own, so
// reading it cannot fail.
func appendYAML(buf, document []byte) []byte {
	w := yamlWriter{buf, document}
	w.entries("", "")
	return w.buf
}

type yamlWriter struct{ buf, unread []byte }

// entries writes a map. Its first line starts with first, and the others with indent.
func (w *yamlWriter) entries(first, indent string) {
	var count uint32
	count, w.unread, _ = msgp.ReadMapHeaderBytes(w.unread)
	for range count {
		var key []byte
		key, w.unread, _ = msgp.ReadStringZC(w.unread)
		w.buf, first = append(append(append(w.buf, first...), key...), ':'), indent
		if msgp.NextType(w.unread) == msgp.ArrayType {
			w.elements(indent)
		} else {
			w.scalar()
		}
	}
}

func (w *yamlWriter) elements(indent string) {
	var count uint32
	if count, w.unread, _ = msgp.ReadArrayHeaderBytes(w.unread); count == 0 {
		w.buf = append(w.buf, " []"...)
	}
	w.buf = append(w.buf, '\n')
	for range count {
		if msgp.NextType(w.unread) == msgp.MapType {
			w.entries(indent+"  - ", indent+"    ")
			continue
		}
		w.buf = append(append(w.buf, indent...), "  -"...)
		w.scalar()
	}
}

func (w *yamlWriter) scalar() {
	w.buf = append(w.buf, ' ')
	switch msgp.NextType(w.unread) {
	case msgp.StrType:
		var text string
		text, w.unread, _ = msgp.ReadStringBytes(w.unread)
		w.buf = appendYAMLText(w.buf, text)
	case msgp.BoolType:
		var b bool
		b, w.unread, _ = msgp.ReadBoolBytes(w.unread)
		w.buf = strconv.AppendBool(w.buf, b)
	default:
		var n uint64
		n, w.unread, _ = msgp.ReadUint64Bytes(w.unread)
		w.buf = strconv.AppendUint(w.buf, n, 10)
	}
	w.buf = append(w.buf, '\n')
}

// appendYAMLText tags any text that is not plainly a word. Untagged, the assembler would take a name such
// as "n" or "inf" for a truth value or a number, even in quotes.
func appendYAMLText(buf []byte, text string) []byte {
	isWord := strings.Trim(text, "abcdefghijklmnopqrstuvwxyz_") == "" && len(text) > len("false")
	if isWord && text != "infinity" {
		return append(buf, text...)
	}
	return yamltext.AppendQuoted(append(buf, "!str "...), text)
}
