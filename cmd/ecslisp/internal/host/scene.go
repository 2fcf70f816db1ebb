package host

import (
	"image/color"

	"github.com/ecslisp/ecslisp/cmd/ecslisp/internal/view"
	"github.com/ecslisp/ecslisp/lang/tool"
)

// Scene reads frames of the entities that have one component.
type Scene struct {
	host      *Host
	component string
	points    []tool.Point
	dots      []view.Dot
	// wide says that colours run to 255 and not to 1: one was seen well above 1. It stays set, so
	// that they can fade.
	wide bool
}

// Scene returns a Scene of the named component, which need not exist yet.
func (h *Host) Scene(component string) *Scene {
	return &Scene{host: h, component: component}
}

// Frame is the world now. Its dots are valid until the next call.
func (s *Scene) Frame() (view.Frame, error) {
	status := tool.StatusOf(s.host.Engine)
	frame := view.Frame{Tick: status.Tick, Entities: status.Entities}
	points, err := tool.Points(s.host.Engine, s.component, s.points[:0])
	if err != nil {
		return frame, err
	}
	s.points, s.dots = points, s.dots[:0]
	for i := 0; i < len(points) && !s.wide; i++ {
		p := &points[i]
		s.wide = p.Colored && (p.R > 2 || p.G > 2 || p.B > 2)
	}
	for i := range points {
		s.dots = append(s.dots, view.Dot{X: points[i].X, Y: points[i].Y, Color: s.colorOf(&points[i])})
	}
	frame.Dots = s.dots
	return frame, nil
}

func (s *Scene) colorOf(p *tool.Point) color.RGBA {
	if !p.Colored {
		return color.RGBA{}
	}
	scale := 255.0
	if s.wide {
		scale = 1
	}
	return color.RGBA{R: channel(p.R * scale), G: channel(p.G * scale), B: channel(p.B * scale), A: 255}
}

// channel clamps v to a byte. NaN is 0.
func channel(v float64) uint8 {
	if v > 0 {
		return uint8(min(v+0.5, 255))
	}
	return 0
}
