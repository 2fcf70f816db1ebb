package num

import "math"

// Sin is the sine.
func Sin(x float64) float64 { return math.Sin(x) }

// Cos is the cosine.
func Cos(x float64) float64 { return math.Cos(x) }

// Tan is the tangent.
func Tan(x float64) float64 { return math.Tan(x) }

// Exp is e to the power x.
func Exp(x float64) float64 { return math.Exp(x) }

// Log is the natural logarithm.
func Log(x float64) float64 { return math.Log(x) }

// Pow is x to the power y.
func Pow(x, y float64) float64 { return math.Pow(x, y) }

// Atan2 is the angle of the point (x, y).
func Atan2(y, x float64) float64 { return math.Atan2(y, x) }
