package ecs_test

import (
	"iter"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ecslisp/ecslisp/ecs"
)

type Order struct {
	Target ecs.Entity
	Rank   int16
	Goal   Pos
}

func TestChunksCoverWhatEntitiesVisits(t *testing.T) {
	for _, oneIn := range []int{2, 50, 5000} {
		rng, w := rand.New(rand.NewPCG(2, 2)), ecs.NewWorld()
		orders, frozen := must(ecs.StoreOf[Order](w)), must(ecs.StoreOf[Frozen](w))
		targets, ranks := must(ecs.ColumnOf[ecs.Entity](orders, "Target")), must(ecs.ColumnOf[int64](orders, "Rank"))
		goals := must(ecs.ColumnOf[float64](orders, "Goal.Y"))
		for i := range 3000 {
			e := must(w.SpawnWith(orders))
			check(orders.Set(e, Order{Target: e, Rank: int16(-i)}))
			if rng.IntN(oneIn) == 0 {
				check(frozen.Set(e, Frozen{}))
			}
		}
		q := ecs.With(orders).Without(frozen)
		var visited []ecs.Entity
		for chunk := range w.Chunks(q) {
			require.Equal(t, targets.Read(chunk)[chunk.Len()-1], chunk.Entity(chunk.Len()-1))
			visited = append(visited, targets.Read(chunk)...)
			for i, rank := range ranks.Read(chunk) {
				goals.Write(chunk)[i] = float64(rank)
			}
		}
		require.Equal(t, slices.Collect(w.Entities(q)), visited)
		for e, order := range orders.All() {
			require.Equal(t, !frozen.Has(e) || order.Rank == 0, order.Goal.Y == float64(order.Rank))
		}
	}
}

func TestChunksSkipWhatAnEarlierTurnTookAway(t *testing.T) {
	w := ecs.NewWorld()
	pos := must(ecs.StoreOf[Pos](w))
	var all, visited []ecs.Entity
	for range 6 {
		all = append(all, must(w.SpawnWith(pos)))
	}
	pos.Remove(all[1])
	for chunk := range w.Chunks(ecs.With(pos)) {
		for i := range chunk.Len() {
			visited = append(visited, chunk.Entity(i))
		}
		if w.Despawn(all[3]) {
			must(w.SpawnWith(pos))
		}
	}
	assert.Equal(t, []ecs.Entity{all[0], all[2], all[4], all[5]}, visited)
}

func TestLoopsMayEndInAnyOrder(t *testing.T) {
	w := ecs.NewWorld()
	must(w.Spawn())
	second := must(w.Spawn())
	nextA, stopA := iter.Pull(w.Entities(ecs.Query{}))
	nextB, stopB := iter.Pull(w.Entities(ecs.Query{}))
	defer stopB()
	nextA()
	nextB()
	stopA()
	e, _ := nextB()
	assert.Equal(t, second, e)
}

func TestColumnMisuse(t *testing.T) {
	w := ecs.NewWorld()
	pos, vel := must(ecs.StoreOf[Pos](w)), must(ecs.StoreOf[Vel](w))
	_, err := ecs.ColumnOf[float64](pos, "Z")
	require.ErrorContains(t, err, "no stored field Z")
	_, err = ecs.ColumnOf[int64](pos, "X")
	require.ErrorContains(t, err, "not kept as int64")

	must(w.SpawnWith(pos))
	x := must(ecs.ColumnOf[float64](vel, "X"))
	assert.Nil(t, x.Read(ecs.Chunk{}))
	for chunk := range w.Chunks(ecs.With(pos)) {
		assert.Nil(t, x.Read(chunk))
		assert.Nil(t, new(ecs.Column[float64]).Write(chunk))
		assert.Zero(t, chunk.Entity(1))
	}
	assert.ErrorContains(t, w.Err(), "does not require")
}
