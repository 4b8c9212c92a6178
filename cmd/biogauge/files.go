package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// namedFile is a path from the command line, with the words that introduce it in a message.
type namedFile struct{ role, path string }

func (j *job) namedFiles(flags []string) []namedFile {
	var files []namedFile
	for _, name := range flags {
		path := j.cmd.Flags().Lookup(name).Value.String()
		if path != "" && (name != "output" || path != standardStream) {
			files = append(files, namedFile{"--" + name, path})
		}
	}
	return files
}

// checkOverwrites refuses an output that is also an input or another output.
func (j *job) checkOverwrites(args []string) error {
	taken := j.namedFiles(j.inputs)
	for _, path := range args {
		taken = append(taken, namedFile{"the input", path})
	}
	for _, output := range j.namedFiles(j.outputs) {
		if output.path == standardStream {
			return fmt.Errorf("%s needs the name of a file; it cannot go to standard output", output.role)
		}
		for _, other := range taken {
			if sameFile(output.path, other.path) {
				return fmt.Errorf("%s %s would overwrite %s %s; choose another name",
					output.role, output.path, other.role, other.path)
			}
		}
		taken = append(taken, output)
	}
	return nil
}

// sameFile sees through links and other spellings of a path. Devices such as /dev/null may be shared.
func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return filepath.Base(a) == filepath.Base(b) && sameExisting(filepath.Dir(a), filepath.Dir(b))
	}
	return first.Mode().IsRegular() && sameExisting(a, b)
}

func sameExisting(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
