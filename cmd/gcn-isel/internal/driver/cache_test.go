package driver

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

func TestCacheIsKeyedByContent(t *testing.T) {
	cache := t.TempDir()
	for _, variable := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(variable, cache)
	}
	builds := 0
	text := product[string]{
		kind: "text",
		build: func(source rules.Source) (string, error) {
			builds++
			content, err := fs.ReadFile(source.FS, source.Files[0])
			return string(content), err
		},
		encode: func(out *bytes.Buffer, text string) error { _, err := out.WriteString(text); return err },
		decode: func(body string) (string, error) { return body, nil },
	}
	expect := func(content string, wantBuilds int) {
		t.Helper()
		source := rules.Source{FS: fstest.MapFS{"a.td": {Data: []byte(content)}}, Files: []string{"a.td"}}
		if got, err := text.cached(source); got != content || err != nil || builds != wantBuilds {
			t.Fatalf("got %q and %v after %d builds, want %q after %d", got, err, builds, content, wantBuilds)
		}
	}
	expect("old", 1)
	expect("old", 1)
	expect("new", 2)
	expect("old", 2)

	entries, _ := filepath.Glob(cacheStem("text", rules.Source{Files: []string{"a.td"}}) + "*")
	for _, entry := range entries {
		content, err := os.ReadFile(entry)
		if err == nil {
			err = os.WriteFile(entry, content[:len(content)-1], 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	expect("old", 3)
}
