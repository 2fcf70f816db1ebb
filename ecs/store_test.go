package ecs_test

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"runtime"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ecslisp/ecslisp/ecs"
	"github.com/ecslisp/ecslisp/ecs/core"
	"github.com/ecslisp/ecslisp/ecs/data"
)

type (
	Label struct {
		Text string
		Size float32
	}
	Bag struct {
		Items []string
		Coins map[string]int
	}
	sprite struct{ pixels *[1024]byte }
)

// mirror checks that random changes to a store leave it like a map.
func mirror[T any](t *testing.T, draw func(*rand.Rand) T) {
	rng, w := rand.New(rand.NewPCG(1, 1)), ecs.NewWorld()
	store := must(ecs.StoreOf[T](w))
	model, alive, ever := map[ecs.Entity]T{}, map[ecs.Entity]bool{}, []ecs.Entity{0}
	for range 8000 {
		e, value := ever[rng.IntN(len(ever))], draw(rng)
		want, has := model[e]
		got, ok := store.Get(e)
		require.Equal(t, []any{want, has, has, alive[e]}, []any{got, ok, store.Has(e), w.Alive(e)})
		switch rng.IntN(6) {
		case 0:
			e = must(w.Spawn(value))
			ever, alive[e], model[e] = append(ever, e), true, value
		case 1:
			e = must(w.SpawnWith(store))
			ever, alive[e], model[e] = append(ever, e), true, *new(T)
		case 2:
			require.Equal(t, alive[e], w.Despawn(e))
			delete(alive, e)
			delete(model, e)
		case 3:
			require.Equal(t, has, store.Remove(e))
			delete(model, e)
		default:
			if err := store.Set(e, value); alive[e] {
				require.NoError(t, err)
				model[e] = value
			} else {
				require.ErrorIs(t, err, ecs.ErrDead)
			}
		}
	}
	assert.Equal(t, model, maps.Collect(store.All()))
	assert.Equal(t, []int{len(model), len(alive)}, []int{store.Len(), w.Len()})
	assert.NoError(t, w.Err())
}

func TestStoresAgreeWithMaps(t *testing.T) {
	word := func(r *rand.Rand) string { return "abcdef"[r.IntN(7):] }
	mirror(t, func(r *rand.Rand) Pos { return Pos{r.Float64(), r.Float64()} })
	mirror(t, func(*rand.Rand) Frozen { return Frozen{} })
	mirror(t, func(r *rand.Rand) Label { return Label{word(r), r.Float32()} })
	mirror(t, func(r *rand.Rand) Bag { return Bag{[]string{word(r)}, map[string]int{word(r): r.Int()}} })
}

func TestValuesAreCopiedInAndOut(t *testing.T) {
	w := ecs.NewWorld()
	bags, bag := must(ecs.StoreOf[Bag](w)), Bag{Items: []string{"rope"}}
	e := must(w.Spawn(bag))
	bag.Items[0] = "changed before"
	bag, _ = bags.Get(e)
	bag.Items[0] = "changed after"
	bag, _ = bags.Get(e)
	assert.Equal(t, []string{"rope"}, bag.Items)
}

func TestPointersAreKeptAndReleased(t *testing.T) {
	w := ecs.NewWorld()
	sprites := must(ecs.StoreOf[sprite](w))
	pixels := new([1024]byte)
	watch := weak.Make(pixels)
	e := must(w.Spawn(sprite{pixels}))
	runtime.GC()
	got, _ := sprites.Get(e)
	require.NotNil(t, got.pixels)
	require.True(t, got.pixels == watch.Value())
	sprites.Remove(e)
	runtime.GC()
	assert.Nil(t, watch.Value())
	runtime.KeepAlive(w)
}

func TestFlatComponentsDoNotAllocate(t *testing.T) {
	w := ecs.NewWorld()
	pos, labels := must(ecs.StoreOf[Pos](w)), must(ecs.StoreOf[Label](w))
	q, x := ecs.With(pos, labels), must(ecs.ColumnOf[float64](pos, "X"))
	assert.Zero(t, testing.AllocsPerRun(500, func() {
		e := must(w.SpawnWith(pos, labels))
		check(labels.Set(e, Label{Size: 1}))
		for e := range w.Entities(q) {
			label, _ := labels.Get(e)
			check(pos.In(w).Set(e, Pos{X: float64(label.Size)}))
		}
		for chunk := range w.Chunks(q) {
			x.Write(chunk)[0]++
		}
		for e := range pos.All() {
			w.Despawn(e)
		}
	}))
}

func TestMisuseIsAnErrorOrFalse(t *testing.T) {
	w, other := ecs.NewWorld(), ecs.NewWorld()
	pos, foreign := must(ecs.StoreOf[Pos](w)), must(ecs.StoreOf[Pos](other))
	for message, components := range map[string][]any{"nil": {nil}, "twice": {Pos{}, Pos{}}, "is a pointer": {Vel{}, &Pos{}}} {
		_, err := w.Spawn(components...)
		require.ErrorContains(t, err, message)
	}
	for _, store := range []ecs.Component{nil, foreign, (*ecs.Store[Pos])(nil), &ecs.Store[Pos]{}} {
		_, err := w.SpawnWith(pos, store)
		require.ErrorContains(t, err, "another world")
		assert.Zero(t, w.Count(ecs.With(store)))
		require.ErrorContains(t, w.Err(), "another world")
	}
	assert.Zero(t, w.Len())
	_, err := ecs.ResourceOf[Pos](w)
	require.ErrorContains(t, err, "is this world's component")
	assert.Zero(t, w.Count(ecs.With().Added(pos)))
	require.ErrorContains(t, w.Err(), "only in a system")
}

func TestZeroAndNilValuesDoNotPanic(t *testing.T) {
	for _, w := range []*ecs.World{nil, {}} {
		_, err := w.Spawn(Pos{})
		require.Error(t, err)
		_, err = ecs.StoreOf[Pos](w)
		require.Error(t, err)
		for _, err := range []error{w.Err(), w.EndTick(), w.SetDT(1), w.SetParent(1, 2), new(ecs.Stage).Run(w)} {
			require.Error(t, err)
		}
		for _, answer := range []any{w.Len(), w.Alive(1), w.Despawn(1), w.DT(), w.Ticks(), w.Parent(1), w.Children(1), w.Count(ecs.Query{})} {
			assert.Zero(t, answer)
		}
	}
	for _, s := range []*ecs.Store[Pos]{nil, {}} {
		require.Error(t, s.Set(1, Pos{}))
		_, ok := s.Get(1)
		assert.False(t, ok || s.Has(1) || s.Remove(1) || s.Len() > 0 || s.Mask() != 0)
		assert.Empty(t, maps.Collect(s.All()))
	}
	require.Error(t, new(ecs.Resource[Pos]).Set(Pos{}))
	require.Error(t, new(ecs.EventQueue[Pos]).Send(Pos{}))
}

// engineWorld stands for the world of an engine, whose script declares Label with the given fields.
func engineWorld(fields ...data.Field) (*ecs.World, *core.World, *core.Key) {
	registry := core.NewRegistry()
	state := core.NewWorld(registry)
	key := registry.Define("Label", core.Component, layout(fields...))
	registry.Bind(reflect.TypeFor[Label](), key)
	return (*ecs.World)(core.NewView(state, core.NewScope(registry))), state, key
}

func layout(fields ...data.Field) *data.Type {
	t := &data.Type{Kind: data.KindStruct, Name: "Label"}
	for _, f := range fields {
		t.AddField(f.Name, f.Type)
	}
	return t
}

func TestHandlesFollowAChangeOfLayout(t *testing.T) {
	size := data.Field{Name: "size", Type: data.FloatType}
	w, state, key := engineWorld(size, data.Field{Name: "text", Type: data.StrType})
	labels := must(ecs.StoreOf[Label](w))
	sizes := must(ecs.ColumnOf[float64](labels, "Size"))
	e := must(w.Spawn(Label{"any", 1}))
	_, err := w.Spawn(Pos{})
	require.ErrorContains(t, err, "has not been registered")

	state.Install(state.NewStore(key, layout(data.Field{Name: "text", Type: data.EnumOf("Text", []string{"on", "off"})}, size)))
	require.ErrorContains(t, labels.Set(e, Label{"any", 2}), "not a member")
	assert.False(t, labels.Has(e))
	require.NoError(t, labels.Set(e, Label{"off", 2}))
	for chunk := range w.Chunks(ecs.With(labels)) {
		sizes.Write(chunk)[0]++
	}
	assert.Equal(t, map[ecs.Entity]Label{e: {"off", 3}}, maps.Collect(labels.All()))

	for range labels.All() {
		state.Install(state.NewStore(key, layout(size)))
	}
	require.ErrorContains(t, w.Err(), "during a loop")
	assert.ErrorContains(t, labels.Set(e, Label{}), "has no field text")
}

func TestSpawnWithRefusesAComponentGivenTwice(t *testing.T) {
	w := ecs.NewWorld()
	pos := must(ecs.StoreOf[Pos](w))
	e, err := w.SpawnWith(pos, pos)
	require.ErrorContains(t, err, "given twice")
	assert.Equal(t, "ENTITY_NIL", e.String())
	assert.Zero(t, w.Len())
}
