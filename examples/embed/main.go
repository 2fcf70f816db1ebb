// Command embed is the smallest useful host: a Go struct as a component, a Go function that the
// script calls, and a loop of ticks.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/ecslisp/ecslisp/lang"
)

// Health is known to the script as (Health [hp : int max-hp : int]).
type Health struct{ HP, MaxHP int }

const rules = `
(defsystem heal [] [Health]
  (each w [^mut h : Health]
    (when (< h.hp h.max-hp)
      (set! h.hp (min h.max-hp (+ h.hp 4)))
      (when (= h.hp h.max-hp)
        (play-sound "ding")))))

(defstage update [heal])`

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	eng := lang.New(lang.Options{Stdout: os.Stdout})
	defer eng.Close()

	health, err := lang.Component[Health](eng)
	if err != nil {
		return err
	}
	if err := eng.Func("play-sound", func(name string) { fmt.Println("sound:", name) }); err != nil {
		return err
	}
	if err := eng.Load(ctx, "rules.ecs", rules); err != nil {
		return err
	}

	hero, err := eng.World().Spawn(Health{HP: 1, MaxHP: 10})
	if err != nil {
		return err
	}
	for range 3 {
		if err := eng.Tick(ctx); err != nil {
			return err
		}
		h, _ := health.Get(hero)
		fmt.Println("hp:", h.HP)
	}
	return nil
}
