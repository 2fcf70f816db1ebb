package view

import (
	"image"
	"strings"
)

// The font has just the characters that a GIF's labels need, drawn side by side in this order.
const (
	glyphs                    = "0123456789-+.ceiknst"
	glyphHeight, glyphAdvance = 7, 6

	glyphSheet = "" +
		".###. ..#.. .###. ####. ...#. ##### .###. ##### .###. .###. ..... ..... ..... ..... ..... ..#.. #.... ..... ..... .#... " +
		"#...# .##.. #...# ....# ..##. #.... #.... ....# #...# #...# ..... ..#.. ..... ..... ..... ..... #.... ..... ..... .#... " +
		"#..## ..#.. ....# ....# .#.#. ####. #.... ...#. #...# #...# ..... ..#.. ..... .#### .###. .##.. #..#. ####. .#### ####. " +
		"#.#.# ..#.. ...#. .###. #..#. ....# ####. ..#.. .###. .#### .###. ##### ..... #.... #...# ..#.. #.#.. #...# #.... .#... " +
		"##..# ..#.. ..#.. ....# ##### ....# #...# ..#.. #...# ....# ..... ..#.. ..... #.... ##### ..#.. ##... #...# .###. .#... " +
		"#...# ..#.. .#... ....# ...#. #...# #...# .#... #...# ....# ..... ..#.. .##.. #.... #.... ..#.. #.#.. #...# ....# .#... " +
		".###. .###. ##### ####. ...#. .###. .###. .#... .###. .###. ..... ..... .##.. .#### .#### .###. #..#. #...# ####. ..### "
)

// drawText writes text with its top left corner at x, y. A character that the font lacks is a space.
func drawText(picture *image.Paletted, x, y int, text string) {
	for i, r := range text {
		glyph := strings.IndexRune(glyphs, r)
		if glyph < 0 {
			continue
		}
		for row := range glyphHeight {
			for column, pixel := range glyphSheet[(row*len(glyphs)+glyph)*glyphAdvance:][:glyphAdvance] {
				if pixel == '#' {
					picture.SetColorIndex(x+i*glyphAdvance+column, y+row, textIndex)
				}
			}
		}
	}
}
