package bench

import "slices"

// Rows returns the whole comparison.
func Rows(size Size) []Row {
	return slices.Concat[[]Row](
		// Each file of workloads lists its rows here.
		scalarRows(size),
		boidsRows(size),
		apiRows(size),
	)
}
