package funcinfo

import (
	"fmt"
	"strconv"
	"strings"
)

// Field returns the value of a key among a function's MIR fields, up to the end of its line or of its
// entry, or "" if there is none. The keys that matter are unique at any depth, so neither the nesting
// nor YAML's style makes a difference.
func Field(fields, key string) string {
	for from := 0; ; {
		at := strings.Index(fields[from:], key)
		if at < 0 {
			return ""
		}
		at += from
		from = at + len(key)
		startsKey := at == 0 || strings.IndexByte(" \t\n{,", fields[at-1]) >= 0
		isComment := strings.Contains(fields[strings.LastIndexByte(fields[:at], '\n')+1:at], "#")
		if rest, isKey := strings.CutPrefix(fields[from:], ":"); isKey && startsKey && !isComment {
			rest = strings.TrimLeft(rest, " \t\r\n")
			if end := strings.IndexAny(rest, ",}#\n"); end >= 0 {
				rest = rest[:end]
			}
			return strings.Trim(rest, "'\" \t\r")
		}
	}
}

// numberField is 0 for a key that is absent.
func numberField(fields, key string) (uint32, error) {
	text := Field(fields, key)
	if text == "" {
		return 0, nil
	}
	n, err := strconv.ParseUint(text, 0, 32)
	if err != nil {
		return 0, fmt.Errorf("its %s is %q, which is not a number of 32 bits", key, text)
	}
	return uint32(n), nil
}

// registerField returns the name, without the $, in an entry such as { reg: '$sgpr4_sgpr5' }.
func registerField(fields, key string) string {
	_, name, _ := strings.Cut(Field(fields, key), "$")
	return name
}
