package main

import (
	"fmt"
	"strings"

	"github.com/ecslisp/ecslisp/lang/internal/num"
)

// binary is an op on the accumulator. Its code sets {d} from {x} and {y}, and may use Y10 and up.
// Only {y} may be in memory, and only when the code names it first.
type binary struct {
	op, code string
	ordered  bool // it needs forms with the accumulator second
	hot      bool // it gets forms that load the accumulator too
}

func (a *assembler) arithmetic() {
	for _, b := range []binary{
		{op: "AddFloat", code: "VADDPD {y}, {x}, {d}", hot: true},
		{op: "SubFloat", code: "VSUBPD {y}, {x}, {d}", hot: true, ordered: true},
		{op: "MulFloat", code: "VMULPD {y}, {x}, {d}", hot: true},
		{op: "DivFloat", code: "VDIVPD {y}, {x}, {d}", hot: true, ordered: true},
		{op: "MinFloat", code: "VMINPD {x}, {y}, {d}", ordered: true},
		{op: "MaxFloat", code: "VMAXPD {x}, {y}, {d}", ordered: true},
		{op: "AddInt", code: "VPADDQ {y}, {x}, {d}", hot: true},
		{op: "SubInt", code: "VPSUBQ {y}, {x}, {d}", hot: true, ordered: true},
		{op: "MulInt", code: "VPSRLQ $32, {y}, Y11; " + multiply("{x}", "{y}", "Y11", "{d}")},
		{op: "MinInt", code: "VPCMPGTQ {x}, {y}, Y10; VBLENDVPD Y10, {x}, {y}, {d}"},
		{op: "MaxInt", code: "VPCMPGTQ {x}, {y}, Y10; VBLENDVPD Y10, {y}, {x}, {d}"},
		{op: "BitAnd", code: "VPAND {y}, {x}, {d}", hot: true},
		{op: "BitOr", code: "VPOR {y}, {x}, {d}"},
		{op: "BitXor", code: "VPXOR {y}, {x}, {d}", hot: true},
		{op: "BitShl", code: "VPSLLVQ {y}, {x}, {d}", ordered: true},
		{op: "BitShr", code: "VPSRLVQ {y}, {x}, {d}", ordered: true},
	} {
		for _, form := range []string{"Vec", "Scalar"} {
			a.binary(b, form)
		}
	}
	a.unary("MulFloat", "AccAcc", "VMULPD {x}, {x}, {x}")
	for _, form := range []string{"Vec", "Scalar"} {
		a.handler("opMulAdd", "Vec"+form)
		y := a.second(form)
		a.address("x", "AX")
		for i := range vectors {
			a.line("VMOVUPD %s, Y9; VMULPD %s, Y9, Y9; VADDPD Y9, %[3]s, %[3]s", at("AX", i), y(i), acc(i))
		}
		a.next()
	}
	a.unaries()
}

// multiply gives the low word of x*y, given the high half of y. It uses Y12 and Y13.
func multiply(x, y, yHigh, d string) string {
	return fmt.Sprintf("VPSRLQ $32, %[1]s, Y12; VPMULUDQ %[2]s, Y12, Y12; VPMULUDQ %[3]s, %[1]s, Y13; VPADDQ Y13, Y12, Y12; "+
		"VPSLLQ $32, Y12, Y12; VPMULUDQ %[2]s, %[1]s, %[4]s; VPADDQ Y12, %[4]s, %[4]s", x, y, yHigh, d)
}

// apply writes code for one vector, first loading into Y9 an operand that may not be in memory.
func (a *assembler) apply(code, x, y, d string) {
	load := ""
	if x[0] != 'Y' {
		load, x = "VMOVUPD "+x+", Y9; ", "Y9"
	} else if y[0] != 'Y' && !strings.HasPrefix(strings.Fields(code)[1], "{y}") {
		load, y = "VMOVUPD "+y+", Y9; ", "Y9"
	}
	a.line("%s%s", load, strings.NewReplacer("{x}", x, "{y}", y, "{d}", d).Replace(code))
}

func (a *assembler) binary(b binary, form string) {
	a.handler(b.op, "Acc"+form)
	y := a.second(form)
	for i := range vectors {
		a.apply(b.code, acc(i), y(i), acc(i))
	}
	a.next()
	if b.ordered {
		a.handler(b.op, form+"Acc")
		y = a.second(form)
		for i := range vectors {
			a.apply(b.code, y(i), acc(i), acc(i))
		}
		a.next()
	}
	if b.hot {
		a.handler(b.op, "Vec"+form)
		y = a.second(form)
		a.address("x", "AX")
		for i := range vectors {
			a.apply(b.code, at("AX", i), y(i), acc(i))
		}
		a.next()
	}
}

// unary writes a handler that changes {x} in place. The constants are loaded into Y8 and up.
func (a *assembler) unary(op, form, code string, constants ...string) {
	a.handler(op, form)
	for i, c := range constants {
		a.line("VMOVUPD %s, Y%d", c, 8+i)
	}
	for i := range vectors {
		a.line("%s", strings.ReplaceAll(code, "{x}", acc(i)))
	}
	a.next()
}

// The modes of VROUNDPD, with the inexact exception suppressed.
const (
	toNearest = "$8"
	toFloor   = "$9"
	toCeil    = "$10"
	toZero    = "$11"
)

func (a *assembler) unaries() {
	a.unary("Sqrt", "Acc", "VSQRTPD {x}, {x}")
	a.unary("Floor", "Acc", "VROUNDPD "+toFloor+", {x}, {x}")
	a.unary("Ceil", "Acc", "VROUNDPD "+toCeil+", {x}, {x}")
	a.unary("Round", "Acc", "VANDPD Y8, {x}, Y12; VORPD Y9, Y12, Y12; VADDPD Y12, {x}, {x}; VROUNDPD "+toZero+", {x}, {x}",
		a.bits(signBit), a.float(num.BelowHalf))

	// Each half goes into the mantissa of a power of two. Taking the powers away is exact, so
	// only the last sum rounds.
	a.unary("IntToFloat", "Acc",
		"VPSRLQ $32, {x}, Y12; VPXOR Y9, Y12, Y12; VPBLENDD $0xaa, Y8, {x}, {x}; VSUBPD Y10, Y12, Y12; VADDPD Y12, {x}, {x}",
		a.float(0x1p52), a.float(0x1p84+0x1p63), a.float(0x1p84+0x1p63+0x1p52))

	const first, second = 0xbf58476d1ce4e5b9, 0x94d049bb133111eb
	fold := func(shift int) string { return fmt.Sprintf("VPSRLQ $%d, {x}, Y12; VPXOR Y12, {x}, {x}", shift) }
	a.unary("Mix", "Acc",
		strings.Join([]string{fold(30), multiply("{x}", "Y8", "Y9", "{x}"), fold(27), multiply("{x}", "Y10", "Y11", "{x}"), fold(31)}, "; "),
		a.bits(first), a.bits(first>>32), a.bits(second), a.bits(second>>32))
}

// comparison sets {d} to all ones where it holds, or where it does not if it is inverted.
type comparison struct {
	op, code string
	inverted bool
}

func (a *assembler) comparisons() {
	const equal, greater, less = "VPCMPEQQ {y}, {x}, {d}", "VPCMPGTQ {y}, {x}, {d}", "VPCMPGTQ {x}, {y}, {d}"
	float := func(predicate int) string { return fmt.Sprintf("VCMPPD $%d, {y}, {x}, {d}", predicate) }
	for _, c := range []comparison{
		{"EqWord", equal, false}, {"NeWord", equal, true},
		{"LtInt", less, false}, {"GeInt", less, true}, {"GtInt", greater, false}, {"LeInt", greater, true},
		{"EqFloat", float(0x00), false}, {"NeFloat", float(0x04), false},
		{"LtFloat", float(0x11), false}, {"LeFloat", float(0x12), false},
		{"GtFloat", float(0x1e), false}, {"GeFloat", float(0x1d), false},
	} {
		for _, form := range []string{"Vec", "Scalar"} {
			a.handler(c.op, "Acc"+form)
			a.compare(c, a.second(form))
		}
		a.handler(c.op, "VecScalar")
		a.loadAcc()
		a.compare(c, a.second("Scalar"))
	}
}

// compare packs the 32 results into bytes, puts those in order, and takes their signs.
func (a *assembler) compare(c comparison, y func(int) string) {
	for i := 0; i < vectors; i += 2 {
		a.apply(c.code, acc(i), y(i), "Y14")
		a.apply(c.code, acc(i+1), y(i+1), "Y15")
		a.line("VSHUFPS $0x88, Y15, Y14, Y%d", 10+i/2)
	}
	const low, high = 0x0b0a030209080100, 0x0f0e07060d0c0504
	a.line("VPACKSSDW Y11, Y10, Y10; VPACKSSDW Y13, Y12, Y12; VPACKSSWB Y12, Y10, Y10")
	a.line("VPERMQ $0xd8, Y10, Y10; VPSHUFB %s, Y10, Y10; VPMOVMSKB Y10, CX", a.lanes([4]uint64{low, high, low, high}))
	a.word("mask", "AX")
	if c.inverted {
		a.line("ANDNL AX, CX, AX")
	} else {
		a.line("ANDL CX, AX")
	}
	a.setWord("AX")
	a.next()
}
