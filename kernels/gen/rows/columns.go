package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The shape of a block's tile. The contracts are in internal/kernels/columns.go.
const tileRows, blockRowBytes = 6, 4 * 64

func (s isa) broadcastBits(bits uint32) reg.VecVirtual {
	word, low := build.GP32(), build.XMM()
	build.MOVL(operand.U32(bits), word)
	build.VMOVD(word, low)
	return s.apply(build.VPBROADCASTD, low)
}

func (s isa) leastInColumns() {
	vectors := s.bytes / 16 // as many as the registers hold
	s.begin("leastInColumns", "func(values *float32, rows int, least *float32)")
	least, greatest, one := pointer("least"), s.broadcastBits(math.Float32bits(math.MaxFloat32)), s.broadcastBits(1)
	for strip := 0; strip < blockRowBytes; strip += vectors * s.bytes {
		var first, second, best []reg.VecVirtual
		for range vectors {
			first, second, best = append(first, s.apply(build.VMOVUPS, greatest)), append(second, s.apply(build.VMOVUPS, greatest)), append(best, s.broadcastBits(0))
		}
		values, row := pointer("values"), s.broadcastBits(0)
		repeat(fmt.Sprint("strip", strip), param("rows"), func() {
			for v, value := range s.loadStrip(values.Offset(strip), vectors) {
				const under = operand.U8(1)
				if lower := build.K(); s.name == avx512.name {
					build.VCMPPS(under, first[v], value, lower)
					build.VPBLENDMD(row, best[v], lower, best[v])
				} else { // Rows only rise, so the greatest row that was ever the least is the best.
					build.VPMAXSD(apply(build.VANDPS, row, apply(build.VCMPPS, under, first[v], value)), best[v], best[v])
				}
				build.VMINPS(second[v], s.apply(build.VMAXPS, first[v], value), second[v])
				build.VMINPS(first[v], value, first[v])
			}
			build.VPADDD(one, row, row)
			build.ADDQ(operand.U32(blockRowBytes), values.Base)
		})
		for field, results := range [][]reg.VecVirtual{first, second, best} {
			s.storeStrip(results, least.Offset(field*blockRowBytes+strip))
		}
	}
	finish()
}

func leastExcess() {
	begin("leastExcess", "func(tile, reaches *float32) (excess float32)")
	tile, reaches, floor := pointer("tile"), pointer("reaches"), zero()
	excess := avx2.broadcastBits(math.Float32bits(math.MaxFloat32))
	for at := 0; at < blockRowBytes; at += vectorBytes {
		least := apply(build.VMOVUPS, tile.Offset(at))
		for row := 1; row < tileRows; row++ {
			build.VMINPS(tile.Offset(row*blockRowBytes+at), least, least)
		}
		root := apply(build.VSQRTPS, apply(build.VMAXPS, floor, least))
		build.VMINPS(apply(build.VSUBPS, reaches.Offset(at), root), excess, excess)
	}
	build.VMINPS(apply(build.VPERMPD, operand.U8(0x4e), excess), excess, excess)
	for _, order := range []operand.U8{0x4e, 0xb1} {
		build.VMINPS(apply(build.VPSHUFD, order, excess), excess, excess)
	}
	build.Store(excess.AsX(), build.Return("excess"))
	finish()
}
