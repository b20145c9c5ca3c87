package llvmtool

import (
	"errors"
	"os"
	"testing"
)

func TestFindWithoutLLVM(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := find(); !errors.Is(err, ErrMissing) {
		t.Errorf("error %v, want ErrMissing", err)
	}
}

func TestCachedKeepsOnlyWhatSucceeds(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	interrupted := errors.New("interrupted")
	creations := 0
	get := func(outcome error, inputs ...string) error {
		_, err := Cached("test", inputs, func(path string) error {
			creations++
			return errors.Join(os.WriteFile(path, nil, 0o644), outcome)
		})
		return err
	}
	if err := get(interrupted, "a", "b"); !errors.Is(err, interrupted) {
		t.Fatalf("error %v, want %v", err, interrupted)
	}
	if err := errors.Join(get(nil, "a", "b"), get(nil, "a", "b"), get(nil, "ab")); err != nil || creations != 3 {
		t.Errorf("%d creations and error %v, want 3 and none", creations, err)
	}
}
