package bench

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkGoAPI runs each side of the Go API rows by itself, for profiling.
func BenchmarkGoAPI(b *testing.B) {
	for _, row := range apiRows(Full) {
		for _, side := range []Side{row.Ours, row.Peers[0]} {
			b.Run(row.Name+"/"+side.Name, func(b *testing.B) {
				trial, err := side.Start()
				require.NoError(b, err)
				for b.Loop() {
					require.NoError(b, trial.Run())
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*row.Units), "ns/entity")
			})
		}
	}
}
