package console

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOutputKeepsItsOrderWithErrors(t *testing.T) {
	both, err := os.Create(filepath.Join(t.TempDir(), "both"))
	require.NoError(t, err)
	c := New(os.Stdin, both, both, func(err error) { t.Error(err) })
	large := strings.Repeat("x", bufferSize+1)
	fmt.Fprint(c.Out, "1")
	fmt.Fprint(c.Err, "2")
	fmt.Fprint(c.Out, "3")
	fmt.Fprint(c.Out, large)
	c.SetStatus("only for terminals")
	fmt.Fprint(c.Out, "4")
	require.NoError(t, c.Flush())
	require.NoError(t, both.Close())
	text, err := os.ReadFile(both.Name())
	require.NoError(t, err)
	assert.Equal(t, "123"+large+"4", string(text))
}

func TestOutputArrivesWithoutAFlushAndAClosedPipeIsToldOnce(t *testing.T) {
	r, w, err := os.Pipe()
	require.NoError(t, err)
	var causes []error
	c := New(os.Stdin, w, os.Stderr, func(err error) { causes = append(causes, err) })
	fmt.Fprint(c.Out, "soon")
	got := make([]byte, 4)
	_, err = io.ReadFull(r, got)
	require.NoError(t, err)
	assert.Equal(t, "soon", string(got))

	require.NoError(t, r.Close())
	for range 2 {
		fmt.Fprint(c.Out, "lost")
		assert.Equal(t, ErrClosedPipe, c.Flush())
	}
	assert.Equal(t, []error{ErrClosedPipe}, causes)
}

func TestBacklogKeepsTheNewestAndCountsTheRest(t *testing.T) {
	var b backlog
	chunk := make([]byte, backlogSize)
	for range 3 {
		b.add(chunk)
	}
	b.add([]byte("end"))
	assert.LessOrEqual(t, len(b.text), 2*backlogSize)
	assert.Equal(t, 3*backlogSize+3, b.dropped+len(b.text))
	assert.Equal(t, "end", string(b.text[len(b.text)-3:]))
}
