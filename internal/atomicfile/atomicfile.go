// Package atomicfile writes a file beside its target and then renames it, so that a run
// that fails or is interrupted leaves the old file whole.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

const bufferSize = 1 << 18

// File is a buffered output that replaces its target on Commit.
type File struct {
	*bufio.Writer
	path   string // as the caller gave it
	target string // with links followed; empty for a device or pipe, which is written in place
	file   *os.File
}

// unfinished holds the Files that DiscardAll must remove.
var unfinished = struct {
	sync.Mutex
	files map[*File]bool
}{files: map[*File]bool{}}

// Write replaces path with what write produces, unless write fails.
func Write(path string, write func(io.Writer) error) error {
	file, err := Create(path)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := write(file); err != nil {
		return cannotWrite(path, err)
	}
	return file.Commit()
}

// Check reports whether path could be written, and leaves it as it is.
func Check(path string) error {
	if info, err := os.Stat(path); err == nil && isStream(info) {
		return nil // opening a pipe would wait for its reader, and closing it would end that reader
	}
	file, err := Create(path)
	if err != nil {
		return err
	}
	file.Discard()
	return nil
}

// Create starts a new version of path. Defer Discard, and call Commit once all is written.
func Create(path string) (*File, error) {
	f := &File{path: path}
	if err := f.open(); err != nil {
		return nil, cannotWrite(path, err)
	}
	f.Writer = bufio.NewWriterSize(f.file, bufferSize)
	return f, nil
}

func (f *File) open() error {
	old, err := os.Stat(f.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return f.openBeside(f.path, 0o666)
	case err != nil:
		return err
	case old.IsDir():
		return errors.New("it is a folder; name a file")
	case isStream(old):
		f.file, err = os.OpenFile(f.path, os.O_WRONLY, 0)
		return err
	case old.Mode().Perm()&0o222 == 0:
		return errors.New("it is read-only")
	}
	target, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return err
	}
	return f.openBeside(target, old.Mode().Perm())
}

func (f *File) openBeside(target string, mode fs.FileMode) (err error) {
	unfinished.Lock()
	defer unfinished.Unlock()
	temporary := filepath.Join(filepath.Dir(target), ".biogauge-"+rand.Text()+".tmp")
	if f.file, err = os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err != nil {
		return err
	}
	f.target, unfinished.files[f] = target, true
	return nil
}

// Commit puts the new version in place.
func (f *File) Commit() error {
	defer f.Discard()
	err := errors.Join(f.Flush(), f.file.Close())
	if err == nil && f.target != "" {
		err = os.Rename(f.file.Name(), f.target)
	}
	if err != nil {
		return cannotWrite(f.path, err)
	}
	return nil
}

// Discard drops what was written. After Commit it does nothing.
func (f *File) Discard() {
	unfinished.Lock()
	defer unfinished.Unlock()
	f.remove()
}

func (f *File) remove() {
	_ = f.file.Close()
	if unfinished.files[f] {
		_ = os.Remove(f.file.Name())
		delete(unfinished.files, f)
	}
}

// DiscardAll is for a process about to exit: it drops every unfinished File, and blocks any new one.
func DiscardAll() {
	unfinished.Lock()
	for f := range unfinished.files {
		f.remove()
	}
}

func isStream(info fs.FileInfo) bool { return !info.Mode().IsRegular() && !info.IsDir() }

// cannotWrite names the target in place of the temporary file.
func cannotWrite(path string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot write %s: its folder is missing: %w", path, err)
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
