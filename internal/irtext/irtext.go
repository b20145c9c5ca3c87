// Package irtext writes names and strings as LLVM's IR and MIR quote them.
package irtext

import (
	"fmt"
	"strings"
)

const bare = "-$._abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

func isBare(c byte) bool { return strings.IndexByte(bare, c) >= 0 }

func isPrintable(c byte) bool { return c >= ' ' && c <= '~' && c != '"' && c != '\\' }

// Escape returns bytes as they are written between quotes.
func Escape[T string | []byte](data T) string { return escape(data, isPrintable) }

// Name returns a name as it is written after its sigil: as it is if it can be, and else in quotes.
func Name(name string) string { return quote(name, isPrintable) }

// Word is [Name] with blanks and punctuation escaped too, so that any reader takes it for one word.
func Word(name string) string { return quote(name, isBare) }

func quote(name string, keeps func(byte) bool) string {
	if name != "" && strings.Trim(name, bare) == "" && (name[0] < '0' || name[0] > '9') {
		return name
	}
	return `"` + escape(name, keeps) + `"`
}

func escape[T string | []byte](data T, keeps func(byte) bool) string {
	text := make([]byte, 0, len(data))
	for _, c := range []byte(data) {
		if keeps(c) {
			text = append(text, c)
		} else {
			text = fmt.Appendf(text, `\%02X`, c)
		}
	}
	return string(text)
}
