package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"
)

func writeProfile(t *testing.T, function string, spent time.Duration) string {
	t.Helper()
	cpu := &profile.ValueType{Type: "cpu", Unit: "nanoseconds"}
	functions := []*profile.Function{{ID: 1, Name: function}}
	locations := []*profile.Location{{ID: 1, Line: []profile.Line{{Function: functions[0]}}}}
	p := profile.Profile{
		SampleType: []*profile.ValueType{cpu}, PeriodType: cpu, Function: functions, Location: locations,
		Sample: []*profile.Sample{{Location: locations, Value: []int64{int64(spent)}}},
	}
	var data bytes.Buffer
	if err := p.Write(&data); err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "cpu.pprof")
	if err := os.WriteFile(file, data.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestMergedProfileRanksFunctionsOfAllWorkloads(t *testing.T) {
	files := []string{writeProfile(t, "m/pairs.sort", time.Second), writeProfile(t, "m/knn.scan", 3*time.Second)}
	merged := filepath.Join(t.TempDir(), "default.pgo")
	var out strings.Builder
	if err := run(&out, files, merged, 5); err != nil {
		t.Fatal(err)
	}
	out.Reset()
	if err := run(&out, []string{merged}, merged, 5); err != nil {
		t.Fatal(err)
	}
	want := "default.pgo: 4.00 s of CPU\n  75.0%     3.00 s  knn.scan\n  25.0%     1.00 s  pairs.sort\n"
	if !strings.HasPrefix(out.String(), want) {
		t.Errorf("got\n%s\nwant\n%s", out.String(), want)
	}
}
