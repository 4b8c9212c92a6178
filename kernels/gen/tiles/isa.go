package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/biogauge/biogauge/kernels/gen/internal/exp2"
)

// isa is a vector instruction set, and the width of its tile.
type isa struct {
	name    string
	lanes   int // float32 values in a register
	vectors int // registers across a tile
}

var (
	avx512 = isa{"AVX512", 16, 4}
	avx2   = isa{"AVX2", 8, 2}
)

func (s isa) masked() bool { return s == avx512 }
func (s isa) bytes() int   { return 4 * s.lanes }
func (s isa) width() int   { return s.lanes * s.vectors }

func (s isa) vector() reg.VecVirtual {
	if s == avx512 {
		return build.ZMM()
	}
	return build.YMM()
}

func (s isa) load(from operand.Mem) reg.VecVirtual {
	v := s.vector()
	build.VMOVUPS(from, v)
	return v
}

func (s isa) broadcast(from operand.Mem) reg.VecVirtual {
	v := s.vector()
	build.VBROADCASTSS(from, v)
	return v
}

func (s isa) zero() reg.VecVirtual {
	v := s.vector()
	build.VXORPS(v, v, v)
	return v
}

func param(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

func paramAddress(name string) operand.Mem {
	address, err := build.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return address.Addr
}

// floatParam broadcasts a float32 parameter in 256 bits.
func floatParam(name string) reg.VecVirtual { return avx2.broadcast(paramAddress(name)) }

func pointer(name string) operand.Mem { return operand.Mem{Base: param(name)} }

func advance(p operand.Mem, bytes int) { build.ADDQ(operand.U32(bytes), p.Base) }

// repeat runs body count times, counting the register down; count must be positive.
func repeat(label string, count reg.Register, body func()) {
	build.Label(label)
	body()
	build.DECQ(count)
	build.JNZ(operand.LabelRef(label))
}

func copyOf(r reg.Register) reg.Register {
	c := build.GP64()
	build.MOVQ(r, c)
	return c
}

func finish() {
	build.VZEROUPPER()
	build.RET()
}

// constants holds the vectors declared so far. Declaring one ends the current
// function in avo, so all are declared before any kernel.
var constants = declare(append(exp2.Series(), 0.5, 1, 3, exp2.Lowest, exp2.RoundingBias, twoOnes, math.MaxFloat32))

// unpackedOrder undoes the interleaving of four vectors that packing leaves, since it works within 128 bits.
var unpackedOrder = func() operand.Mem {
	order := build.GLOBL("unpackedOrder", build.RODATA|build.NOPTR)
	for i := range 16 {
		build.DATA(4*i, operand.U32(i%4*4+i/4))
	}
	return order
}()

// quartersInOrder does the same for two vectors, eight bytes at a time.
var quartersInOrder = quadwords("quartersInOrder", func(i int) int { return i%4*2 + i/4 })

// twoOnes has the bits of two 16-bit ones.
var twoOnes = math.Float32frombits(1<<16 | 1)

func declare(values []float32) map[float32]operand.Mem {
	table := map[float32]operand.Mem{}
	for i, value := range values {
		table[value] = build.GLOBL(fmt.Sprintf("constant%d", i), build.RODATA|build.NOPTR)
		bits := uint64(math.Float32bits(value))
		for offset := 0; offset < 64; offset += 8 {
			build.DATA(offset, operand.U64(bits<<32|bits))
		}
	}
	return table
}
