package repl

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHistoryKeepsWholeEntriesAndStaysShort(t *testing.T) {
	h := history(filepath.Join(t.TempDir(), "new", "history"))
	assert.Empty(t, h.load())
	var entries []string
	for i := range 2*historyLimit + 1 {
		entries = append(entries, fmt.Sprintf("(a ; %d\n\t\"b\\n\")", i))
		require.NoError(t, h.add(entries[i]))
	}
	assert.Equal(t, entries[historyLimit+1:], h.load())
	text, err := os.ReadFile(string(h))
	require.NoError(t, err)
	assert.Equal(t, historyLimit, strings.Count(string(text), "\n"))
}
