package casefile

import (
	"strings"
	"testing"
)

const sameTarget = "t:3:1: error: the section at line 2 is for the same target"

func TestMalformedFiles(t *testing.T) {
	for text, want := range map[string]string{
		"":                          "t:1:1: error: the file has no case",
		"# note\r-- case a --\r":    "t:1:1: error: the lines end in CR alone",
		"# note\ntarget: gfx900\n":  "t:2:1: error: a line before the first section",
		"targets: gfx9000\n":        `t:1:1: error: unsupported processor "gfx9000": it must be one of`,
		"targets: all gfx900\n":     "t:1:1: error: gfx900 is listed twice",
		"-- case a gfx900,+fast --": "t:1:1: error: ",
		"-- case --":                "t:1:1: error: a section is 'case NAME'",
		"-- want --":                "t:1:1: error: 'want' must follow a case",

		"-- case a --\nx\n\n-- case a --":                        "t:4:1: error: an earlier case is also named a",
		"-- case a gfx900 --\n-- want gfx803 --":                 "t:2:1: error: gfx803 is not a target of the case a",
		"-- case a --\n-- want --\n-- error --":                  sameTarget,
		"-- case a all --\n-- want gfx900 --\n-- want gfx900 --": sameTarget,
	} {
		if _, err := parse("t", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestNamedExpectationBeatsTheGeneralOne(t *testing.T) {
	for _, sections := range []string{
		"-- want --\nrest\n-- want gfx900 --\nown\n",
		"-- want gfx900 --\nown\n -- want -- \nrest\n",
	} {
		f, err := parse("t", []byte("-- case a all --\n"+sections))
		if err != nil {
			t.Fatal(err)
		}
		own, rest := f.Cases[0].expectationFor("gfx900").text, f.Cases[0].expectationFor("gfx803").text
		if own != "own\n" || rest != "rest\n" {
			t.Errorf("%q: gfx900 expects %q and gfx803 %q", sections, own, rest)
		}
	}
}
