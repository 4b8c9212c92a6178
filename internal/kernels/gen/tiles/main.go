// Command tiles generates the amd64 kernels of package kernels.
package main

import "github.com/mmcloughlin/avo/build"

func main() {
	build.ConstraintExpr("!noasm")
	build.Generate()
}
