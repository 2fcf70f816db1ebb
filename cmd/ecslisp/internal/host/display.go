package host

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ecslisp/ecslisp/cmd/ecslisp/internal/console"
	"github.com/ecslisp/ecslisp/cmd/ecslisp/internal/view"
	"github.com/ecslisp/ecslisp/lang"
)

const keyHelp = "space pauses  . steps  q quits"

// display is a player's live view: the screen, and the keys pressed on it.
type display struct {
	scene    *Scene
	screen   *console.Screen
	terminal view.Terminal
	speed    meter
	keys     chan byte
	// close gives the terminal back.
	close func()
}

// openDisplay takes the terminal. The keys that end the play call cancel at once, so that they work
// during a tick that never ends.
func (p *player) openDisplay(ctx context.Context, cancel context.CancelCauseFunc) (*display, error) {
	d := &display{scene: p.Scene(p.View), keys: make(chan byte, 256)}
	if _, err := d.scene.Frame(); err != nil && p.Broken == nil {
		return nil, err
	}
	screen, err := p.Console.OpenScreen()
	if err != nil {
		return nil, err
	}
	d.screen, d.terminal.Colors = screen, screen.Colors()

	ctx, stopReading := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		d.readKeys(ctx, cancel)
	}()
	d.close = func() {
		stopReading()
		<-stopped
		screen.Close()
	}
	return d, nil
}

func (d *display) readKeys(ctx context.Context, cancel context.CancelCauseFunc) {
	for d.screen.Keyboard != nil && ctx.Err() == nil {
		keys, err := d.screen.Keyboard.Read(ctx)
		if err != nil {
			return
		}
		for _, key := range keys {
			switch key {
			case 'q', 'Q':
				cancel(errQuit)
			case console.CtrlC:
				cancel(console.Interrupt)
			default:
				select {
				case d.keys <- key:
				default: // keys pile up only while a tick is stuck
				}
			}
		}
	}
}

// refresh obeys the keys pressed since the last frame, and draws the next.
func (p *player) refresh() error {
	d := p.display
	for len(d.keys) > 0 {
		switch <-d.keys {
		case ' ':
			p.paused, p.steps = !p.paused, 0
		case '.':
			p.paused, p.steps = true, p.steps+1
		case console.CtrlZ:
			if err := d.screen.Suspend(); err != nil {
				return err
			}
			d.terminal.Forget()
		}
	}
	frame, err := d.scene.Frame()
	if err != nil && p.Watcher == nil {
		return err
	}
	if p.trouble != nil {
		err = p.trouble
	}
	columns, rows := d.screen.Size()
	footer := append(d.notes(err, rows/2), d.withHelp(p.statusLine(frame.Tick, frame.Entities), columns))
	if text := d.terminal.Render(frame, footer, columns, rows); len(text) > 0 {
		d.screen.Draw(text)
	}
	return nil
}

// notes is what stands above the status line: an error, or else the last line that was printed.
// There is always a row for that, so that the picture stays in place when something is printed.
func (d *display) notes(trouble error, most int) []string {
	if trouble == nil {
		return []string{d.screen.LastLine()}
	}
	text := trouble.Error()
	if failure, ok := errors.AsType[*lang.Error](trouble); ok {
		text = failure.Render(false)
	}
	lines := strings.Split(console.Printable(strings.TrimSpace(text)), "\n")
	return lines[:min(len(lines), most)]
}

func (d *display) withHelp(status string, columns int) string {
	if d.screen.Keyboard == nil || len(status)+len(keyHelp)+3 > columns {
		return status
	}
	return fmt.Sprintf("%-*s%s", columns-1-len(keyHelp), status, keyHelp)
}
