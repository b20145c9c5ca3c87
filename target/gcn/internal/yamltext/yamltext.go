// Package yamltext puts users' text into the YAML that is otherwise written from fixed words and numbers.
package yamltext

import (
	"bytes"
	"strings"

	"go.yaml.in/yaml/v3"
)

// AppendQuoted appends text in double quotes, on one line. YAML has no way to write a byte that is not
// UTF-8, so those become U+FFFD.
func AppendQuoted(buf []byte, text string) []byte {
	if !strings.ContainsFunc(text, mayNeedEscape) { // an encoder costs as much as printing fifty instructions
		return append(append(append(buf, '"'), text...), '"')
	}
	scalar := yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: string([]rune(text))}
	quoted, _ := yaml.Marshal(&scalar) // UTF-8 cannot fail
	return append(buf, bytes.TrimSuffix(quoted, []byte("\n"))...)
}

func mayNeedEscape(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }
