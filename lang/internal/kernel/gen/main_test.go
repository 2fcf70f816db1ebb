package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheCommittedAssemblyIsUpToDate(t *testing.T) {
	committed, err := os.ReadFile("../avx2_amd64.s")
	require.NoError(t, err)
	require.True(t, strings.ReplaceAll(string(committed), "\r\n", "\n") == generate(), "run go generate in lang/internal/kernel")
}
