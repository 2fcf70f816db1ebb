// Command arena is a terminal game whose rules are a script. Go owns the screen and the keys, and
// reloads the rules whenever their file is saved.
//
//	go run . [rules.ecs]
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/gdamore/tcell/v2"
)

const frameTime = time.Second / 30

func main() {
	path := "rules.ecs"
	if len(os.Args) > 1 {
		path = os.Args[1]
	}
	if err := run(path); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(path string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	screen, err := tcell.NewScreen()
	if err != nil {
		return err
	}
	if err := screen.Init(); err != nil {
		return err
	}
	defer screen.Fini()

	g, err := newGame(ctx, screen, path)
	if err != nil {
		return err
	}
	return errors.Join(g.play(ctx), g.engine.Close())
}

// play runs frames until the player quits.
func (g *game) play(ctx context.Context) error {
	events := make(chan tcell.Event)
	go g.screen.ChannelEvents(events, ctx.Done())
	frames := time.NewTicker(frameTime)
	defer frames.Stop()
	for last := time.Now(); ; {
		select {
		case event, open := <-events:
			if key, isKey := event.(*tcell.EventKey); isKey {
				open = g.press(key)
			}
			if !open {
				return nil
			}
		case now := <-frames.C:
			if err := g.frame(ctx, now.Sub(last)); err != nil {
				return err
			}
			last = now
		}
	}
}
