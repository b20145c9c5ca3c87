package funcinfo

import (
	"fmt"
	"strconv"
	"strings"
)

// fields are the keys among a function's MIR fields. Those that matter are unique at any depth, so
// neither the nesting nor YAML's style makes a difference.
type fields []field

// field is a key, and all the text after its colon.
type field struct{ key, rest string }

func appendFields(list fields, text string) fields {
	start := 0 // of the word at hand
	for at := 0; at < len(text); at++ {
		switch text[at] {
		case ':':
			list = append(list, field{text[start:at], text[at+1:]})
		case ' ', '\t', '\n', '{', ',':
			start = at + 1
		case '#':
			comment, _, _ := strings.Cut(text[at:], "\n")
			at += len(comment) - 1
		}
	}
	return list
}

// value returns that of a key, up to the end of its line or of its entry, or "" if there is none.
func (list fields) value(key string) string {
	for _, f := range list {
		if f.key != key {
			continue
		}
		value := strings.TrimLeft(f.rest, " \t\r\n")
		if end := strings.IndexAny(value, ",}#\n"); end >= 0 {
			value = value[:end]
		}
		return strings.Trim(value, "'\" \t\r")
	}
	return ""
}

// number is 0 for a key that is absent.
func (list fields) number(key string) (uint32, error) {
	text := list.value(key)
	if text == "" {
		return 0, nil
	}
	n, err := strconv.ParseUint(text, 0, 32)
	if err != nil {
		return 0, fmt.Errorf("its %s is %q, which is not a number of 32 bits", key, text)
	}
	return uint32(n), nil
}

// register returns the name, without the $, in an entry such as { reg: '$sgpr4_sgpr5' }.
func (list fields) register(key string) string {
	_, name, _ := strings.Cut(list.value(key), "$")
	return name
}
