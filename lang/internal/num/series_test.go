package num

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ecslisp/ecslisp/lang/internal/ir"
)

func apply(op ir.Op, x, y float64) float64 {
	word, _ := Apply(op, math.Float64bits(x), math.Float64bits(y))
	return math.Float64frombits(word)
}

var elementary = map[ir.Op]func(x, y float64) float64{
	ir.Sin: func(x, _ float64) float64 { return math.Sin(x) },
	ir.Cos: func(x, _ float64) float64 { return math.Cos(x) },
	ir.Tan: func(x, _ float64) float64 { return math.Tan(x) },
	ir.Exp: func(x, _ float64) float64 { return math.Exp(x) },
	ir.Log: func(x, _ float64) float64 { return math.Log(x) },
	ir.Pow: math.Pow, ir.Atan2: math.Atan2,
}

func TestFamiliarValuesAreCorrectlyRounded(t *testing.T) {
	for _, c := range []struct {
		op         ir.Op
		x, y, want float64
	}{
		{ir.Sin, 1, 0, 0.8414709848078965}, {ir.Sin, math.Pi, 0, 1.2246467991473532e-16}, {ir.Sin, math.Pi / 2, 0, 1},
		{ir.Sin, 1e22, 0, -0.8522008497671888}, {ir.Cos, 1, 0, 0.5403023058681398}, {ir.Cos, math.Pi, 0, -1},
		{ir.Tan, 1, 0, 1.5574077246549023}, {ir.Exp, 1, 0, math.E}, {ir.Exp, -745, 0, 5e-324},
		{ir.Log, math.E, 0, 1}, {ir.Log, 10, 0, math.Ln10}, {ir.Log, 2, 0, math.Ln2}, {ir.Log, 5e-324, 0, -744.4400719213812},
		{ir.Pow, 2, 10, 1024}, {ir.Pow, 10, 22, 1e22}, {ir.Pow, 10, -3, 0.001}, {ir.Pow, -3, 5, -243}, {ir.Pow, 16, 0.25, 2},
		{ir.Pow, 2, -1074, 5e-324}, {ir.Pow, 2, 1023, 0x1p1023}, {ir.Pow, 2, 1024, math.Inf(1)},
		{ir.Atan2, 1, 1, math.Pi / 4}, {ir.Atan2, 1, -1, 3 * math.Pi / 4}, {ir.Atan2, 3, 4, 0.6435011087932844},
	} {
		requireSame(t, c.want, apply(c.op, c.x, c.y), float64(c.op), c.x, c.y)
	}
}

func TestElementaryFunctionsStayCloseToPackageMath(t *testing.T) {
	for op, reference := range elementary {
		check := func(x, y float64) {
			want, got := reference(x, y), apply(op, x, y)
			if want == 0 || math.IsNaN(want) || math.IsInf(want, 0) {
				requireSame(t, want, got, float64(op), x, y)
			} else if math.Abs(got/want-1) > 1e-12 {
				require.Failf(t, "too far", "op %d of %v, %v gives %v, not %v", op, x, y, got, want)
			}
		}
		for _, x := range oddFloats {
			for _, y := range oddFloats {
				// On some CPUs package math is far out for the logarithm of a subnormal.
				if x != math.SmallestNonzeroFloat64 {
					check(x, y)
				}
			}
		}
		r := rand.New(rand.NewPCG(2, uint64(op)))
		for range 20000 {
			check(r.NormFloat64()*20, r.NormFloat64()*10)
		}
	}
}

// The hash was taken on amd64. Every other CPU must give the same.
func TestElementaryFunctionsHaveTheSameBitsOnEveryCPU(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	draw := func() float64 { return math.Ldexp(float64(r.Int64()-1<<62), r.IntN(60)-72) }
	var hash uint64
	for op := ir.Pow; op <= ir.Atan2; op++ {
		for range 5000 {
			if y := apply(op, draw(), math.Mod(draw(), 8)); !math.IsNaN(y) {
				hash = hash*1099511628211 + math.Float64bits(y)
			}
		}
	}
	require.Equal(t, uint64(0x799ef84a87a558b), hash)
}
