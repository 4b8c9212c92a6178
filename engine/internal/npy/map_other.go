//go:build !unix

package npy

import "os"

func mapFile(file *os.File) (content []byte, release func() error, err error) { return readFile(file) }
