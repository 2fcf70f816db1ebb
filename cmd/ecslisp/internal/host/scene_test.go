package host

import (
	"image/color"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ecslisp/ecslisp/lang"
)

func TestColorsRunToOneOrTo255(t *testing.T) {
	for fields, want := range map[string]color.RGBA{
		"1 0.5 0":            {R: 255, G: 128, A: 255},
		"200 1 0":            {R: 200, G: 1, A: 255},
		"1.2 -1 (/ 0.0 0.0)": {R: 255, A: 255},
	} {
		h := &Host{Engine: lang.New(lang.Options{})}
		require.NoError(t, h.Engine.Load(t.Context(), "scene.ecs", `
			(defcomponent Pos [x : int y : int])
			(defcomponent Color [r : float g : float b : float])
			(spawn! world (Pos 1 2) (Color `+fields+`))
			(spawn! world (Pos 3 4))`))
		frame, err := h.Scene("Pos").Frame()
		require.NoError(t, err)
		require.Len(t, frame.Dots, 2)
		assert.Equal(t, want, frame.Dots[0].Color, fields)
		assert.Zero(t, frame.Dots[1].Color)
		assert.Equal(t, 4.0, frame.Dots[1].Y)
		h.Close()
	}
}
