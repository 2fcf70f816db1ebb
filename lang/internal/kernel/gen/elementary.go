package main

import (
	"math"
	"slices"

	"github.com/ecslisp/ecslisp/lang/internal/num"
)

// elementary writes the handlers that repeat package num's functions, operation for operation.
func (a *assembler) elementary() {
	a.inRange("Sin", func() {
		a.line("VANDPD %s, Y0, Y14", a.bits(signBit))
		a.turned(0)
		a.line("VXORPD Y14, Y0, Y0")
	})
	a.inRange("Cos", func() { a.turned(1) })
	a.inRange("Exp", a.exp)
	a.inRange("Log", a.log)
}

func (a *assembler) polynomial(x, sum string, coefficients []float64) {
	last := len(coefficients) - 1
	a.line("VMOVUPD %s, %s", a.float(coefficients[last]), sum)
	for _, c := range slices.Backward(coefficients[:last]) {
		a.line("VFMADD213PD %s, %s, %s", a.float(c), x, sum)
	}
}

// exactSum leaves the rounded sum of x and y in high, and what was lost in low, which may be x.
func (a *assembler) exactSum(x, y, high, low string) {
	a.line("VADDPD %[2]s, %[1]s, %[3]s; VSUBPD %[3]s, %[1]s, %[4]s; VADDPD %[2]s, %[4]s, %[4]s", x, y, high, low)
}

// turned gives the sine of the size of Y0, plus some quarter turns.
func (a *assembler) turned(quarters float64) {
	a.unlessBelow("Y0", num.QuickAngle)
	a.line("VANDPD %s, Y0, Y0; VMULPD %s, Y0, Y1; VROUNDPD %s, Y1, Y1", a.bits(absBits), a.float(2/math.Pi), toNearest)
	a.line("VMULPD %[1]s, Y1, Y2; VMOVAPD Y2, Y3; VFMSUB231PD %[1]s, Y1, Y3", a.float(-num.HalfPi2))
	a.line("VFMADD231PD %s, Y1, Y0; VFMADD231PD %s, Y1, Y3", a.float(-num.HalfPi1), a.float(-num.HalfPi3))
	a.exactSum("Y0", "Y2", "Y4", "Y5")
	a.line("VADDPD Y3, Y5, Y5; VMULPD Y4, Y4, Y6; VMOVUPD %s, Y13", a.float(1))

	// The rest is in Y4 and Y5, and its square in Y6. The sine goes to Y7 and the cosine to Y9.
	a.line("VMOVAPD Y13, Y7; VFMADD231PD %s, Y6, Y7; VMULPD Y5, Y7, Y7", a.float(-0.5))
	a.polynomial("Y6", "Y8", num.SinSeries[:])
	a.line("VMULPD Y4, Y6, Y2; VFMADD231PD Y2, Y8, Y7; VADDPD Y4, Y7, Y7")
	a.line("VMULPD %s, Y4, Y2; VMOVAPD Y13, Y10; VFMADD231PD Y2, Y4, Y10", a.float(-0.5))
	a.line("VSUBPD Y10, Y13, Y9; VFMADD231PD Y2, Y4, Y9; VFNMADD231PD Y4, Y5, Y9")
	a.polynomial("Y6", "Y8", num.CosSeries[:])
	a.line("VMULPD Y6, Y6, Y2; VFMADD231PD Y2, Y8, Y9; VADDPD Y10, Y9, Y9")

	a.line("VADDPD %s, Y1, Y1; VPSLLQ $63, Y1, Y2; VBLENDVPD Y2, Y9, Y7, Y0", a.float(shifter+quarters))
	a.line("VPSRLQ $1, Y1, Y1; VPSLLQ $63, Y1, Y1; VXORPD Y1, Y0, Y0")
}

func (a *assembler) exp() {
	a.unlessBelow("Y0", num.QuickExp)
	a.line("VMULPD %s, Y0, Y1; VROUNDPD %s, Y1, Y1", a.float(1/math.Ln2), toNearest)
	a.line("VFMADD231PD %s, Y1, Y0; VMULPD %s, Y1, Y2; VMOVUPD %s, Y13", a.float(-num.Ln2High), a.float(-num.Ln2Low), a.float(1))
	a.exactSum("Y0", "Y2", "Y4", "Y5")
	a.exactSum("Y13", "Y4", "Y6", "Y7")
	a.polynomial("Y4", "Y8", num.ExpSeries[:])
	a.line("VFMADD231PD Y5, Y6, Y7; VMULPD Y4, Y4, Y2; VFMADD231PD Y2, Y8, Y7; VADDPD Y6, Y7, Y0")
	a.line("VADDPD %s, Y1, Y1; VPSLLQ $52, Y1, Y1; VPADDQ Y1, Y0, Y0", a.float(shifter))
}

func (a *assembler) log() {
	const bias = 1 << 10 // keeps the exponent from being negative, since AVX2 cannot shift that
	a.line("VCMPPD $0x19, %s, Y0, Y15; VCMPPD $0, %s, Y0, Y2; VORPD Y2, Y15, Y15", a.float(num.MinNormal), a.float(math.Inf(1)))
	a.line("VPADDQ %s, Y0, Y1; VPSRLQ $52, Y1, Y1; VPSUBQ %s, Y1, Y1", a.bits(bias<<52-num.HalfSqrt2Bits), a.bits(bias))
	a.line("VPSLLQ $52, Y1, Y2; VPSUBQ Y2, Y0, Y0")
	a.toFloat("Y1")

	// The exponent is in Y1 and the mantissa in Y0. s goes to Y5 and Y2.
	a.line("VMOVUPD %s, Y13; VSUBPD Y13, Y0, Y2", a.float(1))
	a.exactSum("Y13", "Y0", "Y3", "Y4")
	a.line("VDIVPD Y3, Y2, Y5; VFNMADD231PD Y5, Y3, Y2; VFNMADD231PD Y5, Y4, Y2")
	a.line("VMOVUPD %s, Y3; VFMADD231PD %s, Y5, Y3; VMULPD Y3, Y2, Y2", a.float(0.5), a.float(-0.5))

	a.line("VMULPD Y5, Y5, Y6; VMULPD %s, Y1, Y3; VADDPD Y5, Y5, Y4", a.float(num.Ln2High))
	a.exactSum("Y3", "Y4", "Y7", "Y9")
	a.line("VFMADD231PD %s, Y1, Y9; VFMADD231PD %s, Y2, Y9", a.float(num.Ln2Low), a.float(2))
	a.polynomial("Y6", "Y8", num.LogSeries[:])
	a.line("VMULPD Y5, Y6, Y2; VFMADD231PD Y2, Y8, Y9; VADDPD Y7, Y9, Y0")
}
