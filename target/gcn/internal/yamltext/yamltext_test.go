package yamltext

import (
	"bytes"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"
)

func TestTextStaysText(t *testing.T) {
	pieces := []string{"a", "true", "1", " ", ": ", " #", "'", `"`, `\`, "\n", "\t", "\x00", "\x7f", "é", "\u0085",
		"\u2028", "\ufeff", "😀", "}", "---", strings.Repeat("word ", 40)}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		line := append(AppendQuoted([]byte("{ name: "), text), " }"...)
		var read map[string]any
		if err := yaml.Unmarshal(line, &read); err != nil || read["name"] != text || bytes.ContainsAny(line, "\r\n") {
			t.Fatalf("%s is read as %q, with the error %v", line, read, err)
		}
	})
}

func TestBytesThatAreNotUTF8(t *testing.T) {
	var read string
	if err := yaml.Unmarshal(AppendQuoted(nil, "a\xffb"), &read); err != nil || read != "a\ufffdb" {
		t.Errorf("got %q and the error %v", read, err)
	}
}
