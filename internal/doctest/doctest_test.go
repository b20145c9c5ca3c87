package doctest

import "testing"

func TestMatches(t *testing.T) {
	for _, c := range []struct {
		want, got string
		matches   bool
	}{
		{"a\n\n", "a \n", true},
		{"", "", true},
		{"", "a\n", false},
		{"a\n", "a\nb\n", false},
		{"a.c\n", "abc\n", false},
		{"a...c\n", "a, b, c\n", true},
		{"a...c\n", "a\nc\n", false},
		{"a\n  ...\nd\n", "a\nb\nc\nd\n", true},
		{"a\n...\nd\n", "a\nd\n", true},
	} {
		if matches(c.want, c.got) != c.matches {
			t.Errorf("matches(%q, %q) is not %v", c.want, c.got, c.matches)
		}
	}
}
