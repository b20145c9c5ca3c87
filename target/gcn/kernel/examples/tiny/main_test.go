package main

import (
	"debug/elf"
	"path/filepath"
	"testing"
)

func TestTheProgramRunsAndIsACodeObject(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tiny.hsaco")
	if err := run([]string{path}); err != nil {
		t.Fatal(err)
	}
	object, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer object.Close()
	if object.Machine != elf.EM_AMDGPU || object.Type != elf.ET_DYN {
		t.Errorf("it is a %v for %v", object.Type, object.Machine)
	}
}
