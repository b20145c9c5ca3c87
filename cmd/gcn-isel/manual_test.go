package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^```(\\w+) ?(\\S*)\n(.*?)^```$")
	// shifting matches the numbers that change whenever a built-in rule is added.
	shifting = regexp.MustCompile(`(rules/\w+\\\.td:)\d+|\d\d+( rules)`)
)

// TestWorkbenchManual runs the console blocks of the page, with the files that its other blocks
// name. In expected output, "..." stands for any text. A command must fail if it reports an error
// or a difference.
func TestWorkbenchManual(t *testing.T) {
	page, err := os.ReadFile("../../docs/workbench.md")
	if err != nil {
		t.Fatal(err)
	}
	script, files := "cp $ROOT/dag/testdata/pasted/clean.dag clean.dag\n", ""
	for _, block := range fencedBlock.FindAllStringSubmatch(string(page), -1) {
		language, name, text := block[1], block[2], block[3]
		if name != "" {
			files += fmt.Sprintf("-- %s --\n%s", name, text)
		}
		if language != "console" {
			continue
		}
		command, output, _ := strings.Cut(strings.TrimPrefix(text, "$ "), "\n")
		if strings.HasSuffix(output, " error\n") || strings.HasSuffix(output, " difference\n") {
			script += "! "
		}
		want := shifting.ReplaceAllString(regexp.QuoteMeta(output), `$1\d+$2`)
		want = strings.NewReplacer(`\.\.\.`, `(?s:.*)`, "\n", `\n`, "'", "''").Replace(want)
		script += fmt.Sprintf("exec sh -c '%s 2>&1'\nstdout '\\A%s\\n?\\z'\n", command, want)
	}
	if !strings.Contains(script, "exec") {
		t.Fatal("the page has no examples")
	}
	params := scriptParams(t)
	params.Files = []string{filepath.Join(t.TempDir(), "workbench.txtar")}
	if err := os.WriteFile(params.Files[0], []byte(script+files), 0o600); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, params)
}
