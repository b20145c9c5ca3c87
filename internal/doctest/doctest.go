// Package doctest runs the examples of a Markdown page as a test, and checks its excerpts and links.
//
// A fenced block whose info string has file=NAME is written to that file. A console block is a
// transcript: each line that starts with "$ " is a bash command, continued after a backslash, and
// the lines up to the next are its standard output and error together. In those, "..." stands
// for any text within a line or, alone on a line, for any number of lines. A command may fail
// only if its expected output has "error", "FAIL", "mismatch" or a count of differences. Other
// blocks are not run, but a go or tablegen one must be an excerpt of the repository's code.
//
// The blocks of a page run in order, in one temporary directory that links to each top-level
// file and folder of the repository. A command that names an LLVM tool needs LLVM, as other tests do.
// A go command runs in the repository itself, where the build cache has its packages already.
package doctest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
)

var (
	fence      = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```$")
	fileName   = regexp.MustCompile(`\bfile=(\S+)`)
	command    = regexp.MustCompile(`(?m)^\$ ((?:.*\\\n)*.*)\n`)
	failure    = regexp.MustCompile(`error|FAIL|mismatch\b|\d difference`)
	llvmTool   = regexp.MustCompile(`[a-z]-22\b`)
	lineEnding = regexp.MustCompile(`(?m)[ \t]+$`)
)

// Run runs the examples of the page at path. root is the root of the repository.
func Run(t *testing.T, root, path string) {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	page, dir := string(data), linkedDirectory(t, root)
	for _, at := range fence.FindAllStringSubmatchIndex(page, -1) {
		info, body := page[at[2]:at[3]], page[at[4]:at[5]]
		if name := fileName.FindStringSubmatch(info); name != nil {
			writeFile(t, dir, name[1], body)
		}
		if info != "console" {
			continue
		}
		commands, outputs := command.FindAllStringSubmatchIndex(body, -1), command.Split(body, -1)
		if len(commands) == 0 || outputs[0] != "" {
			t.Errorf("%s:%d: a console block must start with '$ '", path, 1+strings.Count(page[:at[0]], "\n"))
		}
		for i, c := range commands {
			line := 1 + strings.Count(page[:at[4]+c[0]], "\n")
			text, where := body[c[2]:c[3]], dir
			if strings.HasPrefix(text, "go ") {
				where = root
			}
			t.Run(fmt.Sprint("line-", line), func(t *testing.T) { runCommand(t, where, text, outputs[i+1]) })
		}
	}
}

func linkedDirectory(t *testing.T, root string) string {
	dir := t.TempDir()
	entries, err := os.ReadDir(root)
	for _, entry := range entries {
		err = errors.Join(err, os.Symlink(filepath.Join(root, entry.Name()), filepath.Join(dir, entry.Name())))
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// writeFile cannot write through a link into the repository, since an os.Root follows none outward.
func writeFile(t *testing.T, dir, name, text string) {
	root, err := os.OpenRoot(dir)
	if err == nil {
		err = errors.Join(root.MkdirAll(filepath.Dir(name), 0o777), root.WriteFile(name, []byte(text), 0o666),
			root.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
}

func runCommand(t *testing.T, dir, text, want string) {
	if llvmTool.MatchString(text) {
		llvmtest.Require(t)
	}
	shell := exec.CommandContext(t.Context(), "bash", "-o", "pipefail", "-c", text)
	shell.Dir = dir
	got, err := shell.CombinedOutput()
	if err != nil && !failure.MatchString(want) {
		t.Errorf("$ %s\n%s%v", text, got, err)
	} else if !matches(want, string(got)) {
		t.Errorf("$ %s\n%s-- but the page has --\n%s", text, got, want)
	}
}

func matches(want, got string) bool {
	tidy := func(text string) string { return strings.TrimRight(lineEnding.ReplaceAllString(text, ""), "\n") + "\n" }
	var pattern strings.Builder
	for line := range strings.Lines(tidy(want)) {
		if strings.TrimSpace(line) == "..." {
			pattern.WriteString(`(?:.*\n)*`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, `.*`))
		}
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\z`).MatchString(tidy(got))
}
