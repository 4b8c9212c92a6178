package main

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestPlainProgressAndTimings(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stderr strings.Builder
		p := newProgress(t.Context(), &stderr, false)
		p.update("reading", 1500, 0)
		time.Sleep(15 * time.Second)
		p.update("a\tb: neighbours", 0, 100)
		p.update("a\tb: neighbours", 20, 100)
		time.Sleep(6 * time.Second)
		p.update("reading", 0, 0)
		time.Sleep(time.Second)
		p.finish()
		p.writeTimings(&stderr)

		const want = "reading: 1,500 done in 10s\n" + `a\tb: neighbours: 20%, 20s left` + "\n" +
			"reading\t16.000\n" + `a\tb: neighbours` + "\t6.000\n"
		if stderr.String() != want {
			t.Errorf("got:\n%s\nwant:\n%s", &stderr, want)
		}
	})
}

func TestQuietShowsNoProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stderr strings.Builder
		p := newProgress(t.Context(), &stderr, true)
		p.update("reading", 1, 2)
		time.Sleep(time.Hour)
		if p.finish(); stderr.Len() > 0 {
			t.Errorf("printed %s", &stderr)
		}
	})
}
