package tablegen

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
)

const referenceTool = "llvm-tblgen-22"

func requireReference(tb testing.TB) {
	tb.Helper()
	if _, err := exec.LookPath(referenceTool); err != nil {
		tb.Skipf("%s is not installed", referenceTool)
	}
}

func llvmIncludeDir(tb testing.TB) string {
	tb.Helper()
	out, err := exec.Command("llvm-config-22", "--includedir").Output()
	if err != nil {
		tb.Skipf("llvm-config-22 is not usable: %v", err)
	}
	return strings.TrimSpace(string(out))
}

func readFile(path string) (File, error) {
	text, err := os.ReadFile(path)
	return File{Name: path, Text: text}, err
}

func parsePath(path, includeDir string) (*Records, error) {
	file, err := readFile(path)
	if err != nil {
		return nil, err
	}
	include := func(path, _ string) (File, error) { return readFile(filepath.Join(includeDir, path)) }
	return Parse(Config{Include: include}, file)
}

var locations = regexp.MustCompile(`"!locs":\[[^]]*\],`)

// compareWithReference checks that both implementations refuse the file, or
// that they dump the same JSON. It reports whether they accept it.
func compareWithReference(t *testing.T, path, includeDir string) bool {
	t.Helper()
	want, referenceErr := exec.Command(referenceTool, "--dump-json", "-I", includeDir, path).Output()
	records, err := parsePath(path, includeDir)
	var refusal *exec.ExitError
	switch {
	case errors.As(referenceErr, &refusal):
		if err == nil {
			t.Errorf("accepted, but %s says:\n%s", referenceTool, refusal.Stderr)
		}
		return false
	case referenceErr != nil:
		t.Fatal(referenceErr)
	case err != nil:
		t.Fatalf("refused, but %s accepts it:\n%v", referenceTool, err)
	}
	got := locations.ReplaceAll(dumpJSON(t, records), nil)
	want = locations.ReplaceAll(want, nil)
	if !bytes.Equal(got, want) {
		same := 0
		for same < min(len(got), len(want)) && got[same] == want[same] {
			same++
		}
		from := max(0, same-100)
		t.Errorf("JSON differs at byte %d:\n got: %.300s\nwant: %.300s", same, got[from:], want[from:])
	}
	return true
}

func TestLLVMHeadersMatchReference(t *testing.T) {
	requireReference(t)
	dir := llvmIncludeDir(t)
	accepted := 0
	// The walk starts at llvm/ because that may be a link, which it would not follow.
	err := fs.WalkDir(os.DirFS(filepath.Join(dir, "llvm")), ".", func(name string, _ fs.DirEntry, err error) error {
		// The few files that include all the intrinsics take most of the time.
		isSlow := strings.HasPrefix(name, "IR/Intrinsics") || strings.HasPrefix(name, "Target/")
		if err == nil && filepath.Ext(name) == ".td" && (!isSlow || llvmtest.Long()) {
			t.Run(name, func(t *testing.T) {
				if compareWithReference(t, filepath.Join(dir, "llvm", name), dir) {
					accepted++
				}
			})
		}
		return err
	})
	if err != nil {
		t.Skipf("LLVM's headers are not installed: %v", err)
	}
	if accepted == 0 {
		t.Errorf("no file under %s was accepted, so no JSON was compared", dir)
	}
}

// TestCasesMatchReference keeps the expectations of the other tests honest.
func TestCasesMatchReference(t *testing.T) {
	requireReference(t)
	const stride = 5 // of a short run
	dir, count := t.TempDir(), 0
	compare := func(name, source string, valid bool) {
		if count++; count%stride != 0 && !llvmtest.Long() {
			return
		}
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(dir, "case.td")
			if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
				t.Fatal(err)
			}
			if accepted := compareWithReference(t, path, dir); accepted != valid {
				t.Errorf("%s accepts it: %t, want %t", referenceTool, accepted, valid)
			}
		})
	}
	for _, c := range valueCases {
		compare(c.expr, c.source(), true)
	}
	for _, c := range programCases {
		compare(c.name, prelude+c.source, true)
	}
	for _, c := range errorCases {
		compare(c.source, prelude+c.source, false)
	}
	compare("generated description", string(generatedDescription(3)), true)
}
