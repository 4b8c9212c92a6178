//go:build !amd64 || noasm

package pairs

import "github.com/biogauge/biogauge/internal/kernels"

func kernelFor(kernels.Level) countKernel { return countPortable }
