package view

import (
	"bytes"
	"image/color"
	"image/gif"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnimationShowsEachDotInItsColor(t *testing.T) {
	a := NewAnimation()
	for range 3 {
		require.NoError(t, a.Tick(func() (Frame, error) { return corners(), nil }))
	}
	var file bytes.Buffer
	require.NoError(t, a.Encode(&file, 0.05))
	decoded, err := gif.DecodeAll(&file)
	require.NoError(t, err)
	assert.Equal(t, []int{5, 5, 5}, decoded.Delay)

	picture, red := decoded.Image[2], 0
	for y := range gifHeight {
		for x := range gifWidth {
			if picture.At(x, y) == (color.RGBA{R: 255, A: 255}) {
				red++
				assert.True(t, x > gifWidth*3/4 && y < gifHeight/4, "the highest x and y are at the top right")
			}
		}
	}
	assert.Equal(t, 16, red)
}

func TestLongAnimationThinsOutEvenly(t *testing.T) {
	a := NewAnimation()
	for tick := range int64(3 * maxFrames) {
		require.NoError(t, a.Tick(func() (Frame, error) { return Frame{Tick: tick}, nil }))
	}
	require.Len(t, a.images, 3*maxFrames/4)
	for i, picture := range a.images {
		require.True(t, bytes.Equal(a.draw(Frame{Tick: int64(4 * i)}).Pix, picture.Pix), "frame %d", i)
	}
}
