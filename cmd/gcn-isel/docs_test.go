package main

import (
	"path/filepath"
	"testing"

	"github.com/gcn-isel/gcn-isel/internal/doctest"
	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
)

// TestDocs holds the README and the manual against the code. TestMain has put gcn-isel on PATH.
func TestDocs(t *testing.T) {
	root, err := llvmtest.ModuleRoot()
	if err != nil {
		t.Fatal(err)
	}
	source := doctest.ReadSource(t, root)
	t.Run("links", source.CheckLinks)
	t.Run("excerpts", source.CheckExcerpts)
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		pages, err := filepath.Glob(filepath.Join(root, pattern))
		if err != nil {
			t.Fatal(err)
		}
		for _, page := range pages {
			t.Run(filepath.Base(page), func(t *testing.T) { doctest.Run(t, root, page) })
		}
	}
}
