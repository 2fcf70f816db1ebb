package ecs_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/ecslisp/ecslisp/ecs"
)

type (
	Pos     struct{ X, Y float64 }
	Vel     struct{ X, Y float64 }
	Frozen  struct{}
	Gravity struct{ Pull float64 }
	Landed  struct{ Who ecs.Entity }
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func Example() {
	w := ecs.NewWorld()
	pos := must(ecs.StoreOf[Pos](w))
	vel := must(ecs.StoreOf[Vel](w))

	ship := must(w.Spawn(Pos{0, 0}, Vel{3, 4}))
	must(w.Spawn(Pos{9, 9}))

	for e, v := range vel.All() {
		if p, ok := pos.Get(e); ok {
			check(pos.Set(e, Pos{p.X + v.X, p.Y + v.Y}))
		}
	}
	fmt.Println(pos.Get(ship))
	// Output: {3 4} true
}

func ExampleWorld_SpawnWith() {
	w := ecs.NewWorld()
	pos := must(ecs.StoreOf[Pos](w))
	vel := must(ecs.StoreOf[Vel](w))

	e := must(w.SpawnWith(pos, vel))
	check(pos.Set(e, Pos{1, 2}))
	fmt.Println(vel.Get(e))

	w.Despawn(e)
	fmt.Println(pos.Has(e), errors.Is(pos.Set(e, Pos{}), ecs.ErrDead))
	// Output:
	// {0 0} true
	// false true
}

func ExampleWorld_Entities() {
	w := ecs.NewWorld()
	pos := must(ecs.StoreOf[Pos](w))
	frozen := must(ecs.StoreOf[Frozen](w))
	must(w.Spawn(Pos{1, 1}))
	must(w.Spawn(Pos{2, 2}, Frozen{}))

	thawed := ecs.With(pos).Without(frozen)
	for e := range w.Entities(thawed) {
		fmt.Println(pos.Get(e))
		w.Despawn(e)
	}
	fmt.Println(w.Count(thawed), w.Len())
	// Output:
	// {1 1} true
	// 0 1
}

func ExampleWorld_Chunks() {
	w := ecs.NewWorld()
	pos := must(ecs.StoreOf[Pos](w))
	vel := must(ecs.StoreOf[Vel](w))
	ship := must(w.Spawn(Pos{}, Vel{X: 60}))

	posX := must(ecs.ColumnOf[float64](pos, "X"))
	velX := must(ecs.ColumnOf[float64](vel, "X"))
	moving := ecs.With(pos, vel)

	dt := w.DT()
	for chunk := range w.Chunks(moving) {
		x, vx := posX.Write(chunk), velX.Read(chunk)
		for i := range x {
			x[i] += vx[i] * dt
		}
	}
	fmt.Println(pos.Get(ship))
	// Output: {1 0} true
}

func ExampleWorld_SetParent() {
	w := ecs.NewWorld()
	ship, turret := must(w.Spawn()), must(w.Spawn())
	check(w.SetParent(turret, ship))
	fmt.Println(w.Children(ship), w.SetParent(ship, turret))

	w.Despawn(ship)
	fmt.Println(w.Alive(turret))
	// Output:
	// [#1:0] an entity cannot be its own ancestor
	// false
}

func ExampleStage() {
	w := ecs.NewWorld()
	pos := must(ecs.StoreOf[Pos](w))
	gravity := must(ecs.ResourceOf[Gravity](w))
	landed := must(ecs.EventsOf[Landed](w))
	check(gravity.Set(Gravity{Pull: 4}))
	must(w.Spawn(Pos{0, 10}))

	fall := ecs.System{
		Name: "fall", Reads: gravity.Mask(), Writes: pos.Mask() | landed.Mask(),
		Run: func(w *ecs.World) error {
			pos, landed := pos.In(w), landed.In(w)
			g := gravity.In(w).Get()
			for e, p := range pos.All() {
				if p.Y -= g.Pull; p.Y <= 0 {
					check(landed.Send(Landed{e}))
				}
				check(pos.Set(e, p))
			}
			return nil
		},
	}
	var cursor ecs.EventCursor
	bury := ecs.System{
		Name: "bury", Reads: landed.Mask(), Alone: true,
		Run: func(w *ecs.World) error {
			for event := range landed.In(w).Unread(&cursor) {
				fmt.Println(event.Who, "landed on tick", w.Ticks())
				w.Despawn(event.Who)
			}
			return nil
		},
	}

	var update ecs.Stage
	check(update.Add(fall, bury))
	for range 5 {
		check(update.Tick(w))
	}
	fmt.Println(update.Waves())
	// Output:
	// #0:0 landed on tick 2
	// [[fall] [bury]]
}

func ExampleStore_In() {
	w := ecs.NewWorld()
	pos := must(ecs.StoreOf[Pos](w))
	e := must(w.Spawn(Pos{}))

	var stage ecs.Stage
	check(stage.Add(ecs.System{Name: "cheat", Reads: pos.Mask(), Run: func(w *ecs.World) error {
		return pos.In(w).Set(e, Pos{1, 1})
	}}))
	fmt.Println(stage.Run(w))
	// Output: access not declared: system cheat may not write ecs_test.Pos; add it to Writes
}

func ExampleQuery_Changed() {
	w := ecs.NewWorld()
	pos := must(ecs.StoreOf[Pos](w))
	a, b := must(w.Spawn(Pos{})), must(w.Spawn(Pos{}))

	moved := ecs.With().Changed(pos)
	var stage ecs.Stage
	check(stage.Add(ecs.System{Name: "redraw", Reads: pos.Mask(), Run: func(w *ecs.World) error {
		fmt.Println(w.Count(moved), "to redraw")
		return nil
	}}))
	check(stage.Tick(w))
	check(pos.Set(a, Pos{}))
	check(pos.Set(b, Pos{1, 0}))
	check(stage.Tick(w))
	// Output:
	// 2 to redraw
	// 1 to redraw
}

func ExampleEvents() {
	var news ecs.Events[string]
	var quick, slow ecs.EventCursor
	for _, story := range []string{"a", "b", "c"} {
		news.Send(story)
		fmt.Println(news.Read(&quick))
		news.Advance()
	}
	missed := news.Missed(slow)
	fmt.Println(news.Read(&slow), "missed", missed)
	// Output:
	// [a]
	// [b]
	// [c]
	// [c] missed 2
}

func ExampleSystem_Conflicts() {
	bit := must(ecs.CIDBit(3))
	reader, writer := ecs.System{Reads: bit}, ecs.System{Writes: bit}
	fmt.Println(reader.Conflicts(reader), reader.Conflicts(writer))
	// Output: false true
}
