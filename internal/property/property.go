// Package property runs property tests from a fixed seed, so that every run gives the same result.
// The test flag -rapid.seed=0 draws a new seed, and -rapid.checks=N tries more cases.
package property

import (
	"flag"

	"pgregory.net/rapid"
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}

// Check fails the test if it finds a case for which holds does.
func Check(t rapid.TB, holds func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, holds)
}
