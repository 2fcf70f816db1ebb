package bench

import "slices"

// Rows returns the whole comparison.
func Rows(size Size) []Row {
	return slices.Concat[[]Row](
		// Each file of workloads lists its rows here.
		apiRows(size),
	)
}
