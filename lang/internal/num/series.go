package num

import "math"

// The elementary functions are our own, because those of package math differ between CPUs. Each
// reduces its argument and sums a Taylor series, to within one unit in the last place. They use
// only operations that IEEE 754 defines exactly, math.FMA among them, and the vector kernels
// repeat the same operations in the same order.

// HalfPi1 + HalfPi2 + HalfPi3 is pi/2, and Ln2High + Ln2Low is ln 2. Ln2High has 40 bits, so that
// its product with an exponent is exact.
const (
	HalfPi1 = 0x1.921fb54442d18p+0
	HalfPi2 = 0x1.1a62633145c07p-54
	HalfPi3 = -0x1.f1976b7ed8fbcp-110
	Ln2High = 0x1.62e42fefa2000p-1
	Ln2Low  = 0x1.9ef35793c7673p-41
)

// The coefficients that follow each function's leading terms, lowest first. They never change.
var (
	SinSeries = [...]float64{
		-1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880,
		-1.0 / 39916800, 1.0 / 6227020800, -1.0 / 1307674368000, 1.0 / 355687428096000,
	}
	CosSeries = [...]float64{
		1.0 / 24, -1.0 / 720, 1.0 / 40320, -1.0 / 3628800,
		1.0 / 479001600, -1.0 / 87178291200, 1.0 / 20922789888000,
	}
	ExpSeries = [...]float64{
		1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120,
		1.0 / 720, 1.0 / 5040, 1.0 / 40320, 1.0 / 362880,
		1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800,
	}
	LogSeries = [...]float64{
		2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9,
		2.0 / 11, 2.0 / 13, 2.0 / 15, 2.0 / 17,
		2.0 / 19, 2.0 / 21, 2.0 / 23, 2.0 / 25,
	}
	AtanSeries = [...]float64{
		-1.0 / 3, 1.0 / 5, -1.0 / 7, 1.0 / 9,
		-1.0 / 11, 1.0 / 13, -1.0 / 15, 1.0 / 17,
		-1.0 / 19,
	}
)

// AtanOfQuarters holds atan(i/4), as the sum of two floats. It never changes.
var AtanOfQuarters = [...][2]float64{
	{0, 0},
	{0x1.f5b75f92c80ddp-3, 0x1.8ab6e3cf7afbdp-57},
	{0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56},
	{0x1.4978fa3269ee1p-1, 0x1.2419a87f2a458p-56},
	{0x1.921fb54442d18p-1, 0x1.1a62633145c07p-55},
}

func polynomial(x float64, coefficients []float64) float64 {
	sum := coefficients[len(coefficients)-1]
	for i := len(coefficients) - 2; i >= 0; i-- {
		sum = math.FMA(sum, x, coefficients[i])
	}
	return sum
}

// wide is a number of more than one float's precision: the sum of its parts.
type wide struct{ high, low float64 }

// exactSum needs a to be zero, or a multiple of b's last place.
func exactSum(a, b float64) wide {
	sum := a + b
	return wide{sum, (a - sum) + b}
}

func exactProduct(a, b float64) wide {
	product := MulFloat(a, b)
	return wide{product, math.FMA(a, b, -product)}
}

func (w wide) rounded() float64 { return w.high + w.low }

func (w wide) negated() wide { return wide{-w.high, -w.low} }

// plus needs w to be zero, or no smaller than v.
func (w wide) plus(v wide) wide {
	sum := exactSum(w.high, v.high)
	return wide{sum.high, sum.low + (w.low + v.low)}
}

func (w wide) times(v wide) wide {
	product := exactProduct(w.high, v.high)
	return wide{product.high, math.FMA(w.high, v.low, math.FMA(w.low, v.high, product.low))}
}

func (w wide) over(v wide) wide {
	q := w.high / v.high
	return wide{q, math.FMA(-q, v.low, math.FMA(-q, v.high, w.high)+w.low) / v.high}
}

func (w wide) normal() wide { return exactSum(w.high, w.low) }
