// Command profile prints the hot spots of CPU profiles, and merges them for profile-guided optimisation.
//
//	profile -output default.pgo PROFILE...
package main

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/pprof/profile"
)

func main() {
	output := flag.String("output", "default.pgo", "the merged profile")
	top := flag.Int("top", 12, "the number of functions to print for each profile")
	flag.Parse()
	if err := run(os.Stdout, flag.Args(), *output, *top); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer, files []string, output string, top int) error {
	profiles := make([]*profile.Profile, len(files))
	for i, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		if profiles[i], err = profile.ParseData(data); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		printHotSpots(out, filepath.Base(file), profiles[i], top)
	}
	merged, err := profile.Merge(profiles)
	if err != nil {
		return err
	}
	printHotSpots(out, output, merged, top)
	for _, mapping := range merged.Mapping {
		mapping.File = filepath.Base(mapping.File) // the file is committed, so it names no local folder
	}
	var data bytes.Buffer
	if err := merged.Write(&data); err != nil {
		return err
	}
	return os.WriteFile(output, data.Bytes(), 0o644)
}

// printHotSpots lists the functions that took the most time themselves, without their callees.
func printHotSpots(out io.Writer, title string, p *profile.Profile, top int) {
	var total time.Duration
	own := map[string]time.Duration{}
	for _, sample := range p.Sample {
		spent := time.Duration(sample.Value[len(sample.Value)-1])
		total += spent
		if len(sample.Location) > 0 && len(sample.Location[0].Line) > 0 {
			own[sample.Location[0].Line[0].Function.Name] += spent
		}
	}
	names := slices.SortedFunc(maps.Keys(own), func(a, b string) int {
		return cmp.Or(cmp.Compare(own[b], own[a]), cmp.Compare(a, b))
	})
	fmt.Fprintf(out, "%s: %.2f s of CPU\n", title, total.Seconds())
	for _, name := range names[:min(top, len(names))] {
		fmt.Fprintf(out, "%6.1f%% %8.2f s  %s\n", 100*own[name].Seconds()/total.Seconds(), own[name].Seconds(), path.Base(name))
	}
	fmt.Fprintln(out)
}
