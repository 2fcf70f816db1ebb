// Command lander is where docs/tutorial.md ends: a pilot written in Go flies a craft whose physics
// is a script.
package main

import (
	"context"
	_ "embed"
	"errors"
	"log"
	"os"

	"github.com/ecslisp/ecslisp/lang"
)

//go:embed lander.ecs
var rules string

// The script declares these too, and the fields must agree.
type (
	Pos      struct{ X, Y float64 }
	Craft    struct{ Speed, Fuel float64 }
	Controls struct{ Burn bool }
)

func main() {
	if err := fly(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func fly(ctx context.Context) error {
	eng := lang.New(lang.Options{Stdout: os.Stdout})
	defer eng.Close()

	positions, errPos := lang.Component[Pos](eng)
	crafts, errCraft := lang.Component[Craft](eng)
	controls, errControls := lang.Resource[Controls](eng)
	if err := errors.Join(errPos, errCraft, errControls, eng.Load(ctx, "lander.ecs", rules)); err != nil {
		return err
	}

	for !eng.Stopped() {
		for e, craft := range crafts.All() {
			p, _ := positions.Get(e)
			tooFast := craft.Speed*craft.Speed > 4*p.Y+2
			if err := controls.Set(Controls{Burn: tooFast}); err != nil {
				return err
			}
		}
		if err := eng.Tick(ctx); err != nil {
			return err
		}
	}
	return nil
}
