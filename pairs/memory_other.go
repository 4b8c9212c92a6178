//go:build !linux

package pairs

func adviseHugePages([]byte) {}
