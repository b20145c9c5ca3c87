package main

import (
	"debug/elf"
	"fmt"
	"os"
)

func Example() {
	dir, err := os.MkdirTemp("", "scale")
	check(err)
	defer os.RemoveAll(dir)
	check(os.Chdir(dir))

	main()

	file, err := elf.Open("scale.hsaco")
	check(err)
	defer file.Close()
	fmt.Println(file.Type, file.Machine)
	// Output:
	// [7 0 0 0 14 0 0 0 3 0 0 0]
	// ET_DYN EM_AMDGPU
}
