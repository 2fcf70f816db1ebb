package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheCommittedFilesAreUpToDate(t *testing.T) {
	for name, text := range files() {
		committed, err := os.ReadFile(filepath.Join("..", name))
		require.NoError(t, err)
		require.True(t, strings.ReplaceAll(string(committed), "\r\n", "\n") == text, "%s is stale: run go generate", name)
	}
}
