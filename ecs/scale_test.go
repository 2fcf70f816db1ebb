package ecs_test

import (
	"fmt"
	"reflect"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ecslisp/ecslisp/ecs"
)

// liveHeap returns the bytes that are in use after a collection.
func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func movers(n int) (*ecs.World, []ecs.Component) {
	w := ecs.NewWorld()
	stores := []ecs.Component{must(ecs.StoreOf[Pos](w)), must(ecs.StoreOf[Vel](w))}
	for range n {
		must(w.SpawnWith(stores...))
	}
	return w, stores
}

// worldBytes returns the heap that each of some worlds of n entities takes.
func worldBytes(worlds, n int) float64 {
	before, kept := liveHeap(), make([]*ecs.World, worlds)
	for i := range kept {
		kept[i], _ = movers(n)
	}
	defer runtime.KeepAlive(kept)
	return (liveHeap() - before) / float64(worlds)
}

func TestWorldSizes(t *testing.T) {
	assert.Less(t, worldBytes(100, 10), 100.0*1024)
	assert.Less(t, worldBytes(1, 1_000_000), 48e6)
}

func churn(w *ecs.World, stores []ecs.Component, live []ecs.Entity, turns int) {
	for i := range turns {
		at := i * 7919 % len(live)
		w.Despawn(live[at])
		live[at] = must(w.SpawnWith(stores[:1+i%2]...))
	}
}

func TestChurnKeepsMemoryFlat(t *testing.T) {
	w, stores := movers(0)
	live := make([]ecs.Entity, 5000)
	churn(w, stores, live, 50_000)
	before := liveHeap()
	churn(w, stores, live, 500_000)
	assert.Less(t, liveHeap()-before, 100e3)
	assert.Equal(t, len(live), w.Len())
}

// manyTypes gives a world n more component types, with one entity of each.
func manyTypes(w *ecs.World, n int) (entities []ecs.Entity) {
	for i := range n {
		t := reflect.StructOf([]reflect.StructField{{Name: fmt.Sprint("F", i), Type: reflect.TypeFor[int]()}})
		entities = append(entities, must(w.Spawn(reflect.Zero(t).Interface(), Pos{})))
	}
	return entities
}

func TestThousandComponentTypes(t *testing.T) {
	w := ecs.NewWorld()
	entities := manyTypes(w, 1000)
	pos := must(ecs.StoreOf[Pos](w))
	require.Equal(t, 1000, pos.Len())
	for _, e := range entities {
		require.True(t, w.Despawn(e))
	}
	assert.Zero(t, pos.Len())
}

func BenchmarkWorldSize(b *testing.B) {
	for _, n := range []int{10, 1_000_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			var bytes float64
			for b.Loop() {
				bytes = worldBytes(max(1, 1000/n), n)
			}
			b.ReportMetric(bytes, "B/world")
		})
	}
}

func BenchmarkChurn(b *testing.B) {
	for _, types := range []int{0, 1000} {
		b.Run(fmt.Sprint(types, "-more-types"), func(b *testing.B) {
			w, stores := movers(0)
			manyTypes(w, types)
			live := make([]ecs.Entity, 10_000)
			churn(w, stores, live, 10*len(live))
			before := liveHeap()
			b.ResetTimer()
			churn(w, stores, live, b.N)
			b.StopTimer()
			b.ReportMetric(liveHeap()-before, "B-grown")
			runtime.KeepAlive(w)
			runtime.KeepAlive(live)
		})
	}
}

func BenchmarkTickOfHundredTinySystems(b *testing.B) {
	for _, workers := range []int{1, 0} {
		b.Run(fmt.Sprint("workers=", workers), func(b *testing.B) {
			w, stage := ecs.NewWorld(), ecs.Stage{Workers: workers}
			pos, e := must(ecs.StoreOf[Pos](w)), must(w.Spawn(Pos{}))
			for i := range 100 {
				check(stage.Add(ecs.System{Name: fmt.Sprint(i), Reads: pos.Mask(), Run: func(w *ecs.World) error {
					pos.In(w).Get(e)
					return nil
				}}))
			}
			b.ReportAllocs()
			for b.Loop() {
				check(stage.Tick(w))
			}
			check(stage.Close())
		})
	}
}
