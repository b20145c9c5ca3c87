package doctest

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	link      = regexp.MustCompile(`\]\(([^):]+)\)`) // a colon would make it a URL
	heading   = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInSlug = regexp.MustCompile(`[^\w -]`)
	pageName  = regexp.MustCompile(`docs/[\w-]+\.md`)
)

// Source is the text of a repository's code and pages, by path.
type Source struct {
	files fs.FS
	texts map[string]string
}

// ReadSource reads the Go, TableGen and Markdown files under root.
func ReadSource(t *testing.T, root string) Source {
	s := Source{os.DirFS(root), map[string]string{}}
	err := fs.WalkDir(s.files, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !slices.Contains([]string{".go", ".td", ".md"}, path.Ext(name)) {
			return err
		}
		text, err := fs.ReadFile(s.files, name)
		s.texts[name] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// CheckLinks fails for each link of a page, and each page that the code names, that leads nowhere.
func (s Source) CheckLinks(t *testing.T) {
	for name, text := range s.texts {
		for _, page := range pageName.FindAllString(text, -1) {
			if s.texts[page] == "" {
				t.Errorf("%s names %s, which does not exist", name, page)
			}
		}
		if path.Ext(name) != ".md" {
			continue
		}
		for _, match := range link.FindAllStringSubmatch(fence.ReplaceAllString(text, ""), -1) {
			if !s.hasTarget(name, match[1]) {
				t.Errorf("%s: the link to %s leads nowhere", name, match[1])
			}
		}
	}
}

func (s Source) hasTarget(page, target string) bool {
	file, anchor, hasAnchor := strings.Cut(target, "#")
	if file != "" {
		page = path.Join(path.Dir(page), file)
	}
	if !hasAnchor {
		_, err := fs.Stat(s.files, page)
		return err == nil
	}
	headings := heading.FindAllStringSubmatch(fence.ReplaceAllString(s.texts[page], ""), -1)
	return slices.ContainsFunc(headings, func(match []string) bool { return slug(match[1]) == anchor })
}

// slug returns the anchor that GitHub gives a heading.
func slug(title string) string {
	return strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(title), ""), " ", "-")
}

// CheckExcerpts fails for each go or tablegen block of a page whose lines are not all in one file of code.
func (s Source) CheckExcerpts(t *testing.T) {
	extensions := map[string]string{"go": ".go", "tablegen": ".td"}
	for page, text := range s.texts {
		if path.Ext(page) != ".md" {
			continue
		}
		for _, block := range fence.FindAllStringSubmatch(text, -1) {
			if extension, ok := extensions[block[1]]; ok && !s.hasExcerpt(extension, block[2]) {
				t.Errorf("%s: no %s file has\n%s", page, extension, block[2])
			}
		}
	}
}

func (s Source) hasExcerpt(extension, excerpt string) bool {
	lines := strings.Split(excerpt, "\n")
	for name, text := range s.texts {
		isMissing := func(line string) bool { return !strings.Contains(text, strings.TrimSpace(line)) }
		if path.Ext(name) == extension && !slices.ContainsFunc(lines, isMissing) {
			return true
		}
	}
	return false
}
