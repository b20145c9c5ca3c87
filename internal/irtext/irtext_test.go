package irtext

import "testing"

func TestQuoting(t *testing.T) {
	for _, c := range []struct{ plain, name, word string }{
		{"a.b$c-d_1", "a.b$c-d_1", "a.b$c-d_1"},
		{"", `""`, `""`},
		{"1st", `"1st"`, `"1st"`},
		{"a b;", `"a b;"`, `"a\20b\3B"`},
		{"\"\\\n\xff", `"\22\5C\0A\FF"`, `"\22\5C\0A\FF"`},
	} {
		if name, word := Name(c.plain), Word(c.plain); name != c.name || word != c.word {
			t.Errorf("%q is %s and %s, want %s and %s", c.plain, name, word, c.name, c.word)
		}
	}
}
