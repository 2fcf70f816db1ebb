package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/gdamore/tcell/v2"
)

// stretch is how many columns are about as long as one row is high.
const stretch = 2

func (g *game) draw() {
	g.screen.Clear()
	plain, dim := tcell.StyleDefault, tcell.StyleDefault.Foreground(tcell.ColorGray)
	columns, rows := g.screen.Size()
	field, hud := g.field.Get(), g.hud.Get()

	// The field starts at 1, 1, inside its walls.
	right := min(cell((field.Width-1)*stretch)+1, columns)
	bottom := min(cell(field.Height-1)+1, rows)
	for y := 1; y < bottom; y++ {
		g.screen.PutStrStyled(0, y, "│", dim)
		g.screen.PutStrStyled(right, y, "│", dim)
	}
	wall := strings.Repeat("─", max(0, right-1))
	g.screen.PutStrStyled(0, 0, "┌"+wall+"┐", dim)
	g.screen.PutStrStyled(0, bottom, "└"+wall+"┘", dim)
	g.screen.PutStrStyled(2, 0, fmt.Sprintf(" score %d  lives %d  wave %d ", hud.Score, hud.Lives, hud.Wave), plain)
	g.screen.PutStrStyled(2, bottom, " arrows walk  space stands  wasd fire  r restarts  q quits ", dim)

	for e, look := range g.looks.All() {
		if p, ok := g.positions.Get(e); ok {
			g.screen.PutStrStyled(cell(p.X*stretch), cell(p.Y), look.Glyph, plain.Foreground(tcell.GetColor(look.Color)))
		}
	}
	g.screen.PutStrStyled(max(1, (right-len(hud.Message))/2), bottom/3, hud.Message, plain.Bold(true))

	if g.trouble != nil {
		for y, line := range strings.Split(g.trouble.Error(), "\n") {
			g.screen.PutStrStyled(1, 1+y, line, plain.Foreground(tcell.ColorRed))
		}
	}
	g.screen.Show()
}

func cell(distance float64) int { return 1 + int(math.Round(distance)) }
