package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// inStrips runs body on strips of a float64 matrix's columns: of the most vectors first, and of fewer for what is left.
// body gets the strip's first column, and must name its labels by the number of vectors.
func (s isa) inStrips(width reg.Register, most int, body func(column reg.Register, vectors int)) {
	column := build.GP64()
	build.XORQ(column, column)
	for vectors := most; vectors > 0; vectors /= 2 {
		start, end, columns := fmt.Sprint("strip", vectors), fmt.Sprint("done", vectors), operand.U8(vectors*s.bytes/8)
		build.Label(start)
		build.CMPQ(width, columns)
		build.JLT(operand.LabelRef(end))
		body(column, vectors)
		build.ADDQ(columns, column)
		build.SUBQ(columns, width)
		build.JMP(operand.LabelRef(start))
		build.Label(end)
	}
}

// from points at a column of the first row of a parameter.
func from(name string, column reg.Register) operand.Mem {
	row := pointer(name)
	build.LEAQ(row.Idx(column, 8), row.Base)
	return row
}

func (s isa) loadStrip(row operand.Mem, vectors int) []reg.VecVirtual {
	strip := make([]reg.VecVirtual, vectors)
	for v := range strip {
		strip[v] = s.apply(build.VMOVUPD, row.Offset(v*s.bytes))
	}
	return strip
}

func (s isa) storeStrip(strip []reg.VecVirtual, row operand.Mem) {
	for v, x := range strip {
		build.VMOVUPD(x, row.Offset(v*s.bytes))
	}
}

func (s isa) combineRows() {
	s.begin("combineRows", "func(out, rows *float64, pitch, width, count int, weights *float64)")
	pitch := param("pitch")
	s.inStrips(param("width"), 8, func(column reg.Register, vectors int) {
		out, row, weights := from("out", column), from("rows", column), pointer("weights")
		sums := s.loadStrip(out, vectors)
		repeat(fmt.Sprint("row", vectors), param("count"), func() {
			weight := s.apply(build.VBROADCASTSD, weights)
			for v, sum := range sums {
				build.VFMADD231PD(row.Offset(v*s.bytes), weight, sum)
			}
			build.LEAQ(row.Idx(pitch, 8), row.Base)
			advance(weights, 8)
		})
		s.storeStrip(sums, out)
	})
	finish()
}

func (s isa) subtractOuter() {
	s.begin("subtractOuter", "func(rows *float64, pitch, width, count int, a, x, b, y *float64)")
	pitch := param("pitch")
	s.inStrips(param("width"), 4, func(column reg.Register, vectors int) {
		row, a, b := from("rows", column), pointer("a"), pointer("b")
		x, y := s.loadStrip(from("x", column), vectors), s.loadStrip(from("y", column), vectors)
		repeat(fmt.Sprint("row", vectors), param("count"), func() {
			ofX, ofY, values := s.apply(build.VBROADCASTSD, a), s.apply(build.VBROADCASTSD, b), s.loadStrip(row, vectors)
			for v, value := range values {
				build.VFNMADD231PD(x[v], ofX, value)
				build.VFNMADD231PD(y[v], ofY, value)
			}
			s.storeStrip(values, row)
			build.LEAQ(row.Idx(pitch, 8), row.Base)
			advance(a, 8)
			advance(b, 8)
		})
	})
	finish()
}

// rotateRows keeps the row that two rotations share in registers.
func (s isa) rotateRows() {
	s.begin("rotateRows", "func(rows *float64, pitch int, rotations *float64, count int)")
	pitch := param("pitch")
	s.inStrips(param("pitch"), 8, func(column reg.Register, vectors int) {
		row, rotation := from("rows", column), pointer("rotations")
		upper := s.loadStrip(row, vectors)
		repeat(fmt.Sprint("rotation", vectors), param("count"), func() {
			cos, sin := s.apply(build.VBROADCASTSD, rotation), s.apply(build.VBROADCASTSD, rotation.Offset(8))
			next := operand.Mem{Base: build.GP64()}
			build.LEAQ(row.Idx(pitch, 8), next.Base)
			for v, x := range upper {
				y := s.apply(build.VMOVUPD, next.Offset(v*s.bytes))
				newX, newY := s.apply(build.VMULPD, cos, x), s.apply(build.VMULPD, cos, y)
				build.VFMADD231PD(sin, y, newX)
				build.VFNMADD213PD(newY, sin, x)
				build.VMOVUPD(newX, row.Offset(v*s.bytes))
			}
			build.MOVQ(next.Base, row.Base)
			advance(rotation, 16)
		})
		s.storeStrip(upper, row)
	})
	finish()
}
