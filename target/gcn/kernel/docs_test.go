package kernel_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel/internal/kerneltest"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

func readFile(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

const guide, readme = "../../../docs/go-api.md", "../../../README.md"

// codeBlocks returns a page's code blocks in a language.
func codeBlocks(t *testing.T, page, language string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(readFile(t, page),
		-1) {
		blocks = append(blocks, match[1])
	}
	if len(blocks) == 0 {
		t.Fatalf("%s has no %s block", page, language)
	}
	return blocks
}

func TestTheGuidesGoIsFromTheExamples(t *testing.T) {
	examples := strings.ReplaceAll(readFile(t, "example_test.go"), "\t", "")
	for _, block := range append(codeBlocks(t, guide, "go"), codeBlocks(t, readme, "go")...) {
		for paragraph := range strings.SplitSeq(strings.ReplaceAll(block, "\t", ""), "\n\n") {
			if !strings.Contains(examples, paragraph) {
				t.Errorf("no example has\n%s", paragraph)
			}
		}
	}
}

func TestTheGuidesKernelInTextRuns(t *testing.T) {
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		code, data := selectText(t, s, codeBlocks(t, guide, "dag")[0])[0], make([]byte, 256)
		for i := range 64 {
			data[4*i] = byte(i)
		}
		if err := verify.Launch(s, code, verify.Grid{GroupSize: [3]uint32{64}}, verify.Buffer(data)); err != nil {
			t.Fatal(err)
		}
		for i := range 64 {
			if data[4*i] != byte(63-i) {
				t.Fatalf("word %d is %d", i, data[4*i])
			}
		}
		if assembly := kerneltest.Assembly(t, s, code); !strings.Contains(assembly,
			".amdhsa_group_segment_fixed_size 256") {
			t.Errorf("the descriptor lacks the LDS:\n%s", assembly)
		}
	})
}
