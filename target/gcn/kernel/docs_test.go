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

// documentedKernel returns the example under "Kernels" in the manual of the text format.
func documentedKernel(t *testing.T) string {
	page, err := os.ReadFile("../../../docs/dag-format.md")
	match := regexp.MustCompile("(?s)## Kernels\n.*?```dag\n(.*?)```").FindSubmatch(page)
	if match == nil {
		t.Fatalf("found no example: %v", err)
	}
	return string(match[1])
}

func TestDocumentedKernelRuns(t *testing.T) {
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		code, data := selectText(t, s, documentedKernel(t))[0], make([]byte, 256)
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
