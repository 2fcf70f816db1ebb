package core

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ecslisp/ecslisp/ecs/data"
)

// naiveWorld is the oracle: a world made of maps, changed in step with a real one.
type naiveWorld struct {
	t       *testing.T
	rng     *rand.Rand
	real    *World
	scope   *Scope
	ids     []ID
	parts   map[Entity]map[ID]uint64
	parents map[Entity]Entity
	removed map[ID][]Entity
	ever    []Entity
}

func newNaiveWorld(t *testing.T, seed uint64) *naiveWorld {
	r := NewRegistry()
	m := &naiveWorld{
		t: t, rng: rand.New(rand.NewPCG(seed, 0)), real: NewWorld(r), scope: NewScope(r), ids: intKeys(r, 4),
		parts: map[Entity]map[ID]uint64{}, parents: map[Entity]Entity{}, removed: map[ID][]Entity{}, ever: []Entity{0},
	}
	for _, id := range m.ids {
		r.TrackRemovals(id)
	}
	return m
}

func (m *naiveWorld) someEntity() Entity {
	return m.ever[len(m.ever)-1-m.rng.IntN(min(len(m.ever), 900))]
}

func (m *naiveWorld) someKeys(oneIn int) []ID {
	return slices.DeleteFunc(slices.Clone(m.ids), func(ID) bool { return m.rng.IntN(oneIn) != 0 })
}

func (m *naiveWorld) step() {
	e, id, n := m.someEntity(), m.ids[m.rng.IntN(len(m.ids))], m.rng.Uint64()
	alive := m.parts[e] != nil
	require.Equal(m.t, alive, m.real.Alive(e))
	switch op := m.rng.IntN(10); {
	case op < 4:
		m.spawn(n)
	case op < 7:
		require.Equal(m.t, alive, m.real.Despawn(e))
		m.despawn(e)
	case op == 7 && alive:
		m.real.Store(id).Put(e.Slot(), words(n))
		m.parts[e][id] = n
	case op == 8 && alive:
		_, had := m.parts[e][id]
		require.Equal(m.t, had, m.real.Store(id).Remove(e.Slot()))
		m.remove(e, id)
	case op == 9:
		m.setParent(e, m.someEntity())
	}
}

func (m *naiveWorld) spawn(n uint64) {
	ids := m.someKeys(2)
	e := spawn(m.t, m.real, words(n), ids...)
	require.False(m.t, slices.Contains(m.ever, e), "a handle was given out twice")
	m.ever, m.parts[e] = append(m.ever, e), map[ID]uint64{}
	for _, id := range ids {
		m.parts[e][id] = n
	}
}

func (m *naiveWorld) remove(e Entity, id ID) {
	if _, had := m.parts[e][id]; had {
		m.removed[id] = append(m.removed[id], e)
		delete(m.parts[e], id)
	}
}

func (m *naiveWorld) despawn(e Entity) {
	for _, id := range m.ids {
		m.remove(e, id)
	}
	delete(m.parts, e)
	delete(m.parents, e)
	for _, child := range m.children(e) {
		m.despawn(child)
	}
}

func (m *naiveWorld) children(e Entity) (children []Entity) {
	for child, parent := range m.parents {
		if parent == e {
			children = append(children, child)
		}
	}
	slices.SortFunc(children, bySlot)
	return children
}

func bySlot(a, b Entity) int { return cmp.Compare(a.Slot(), b.Slot()) }

func (m *naiveWorld) setParent(child, parent Entity) {
	var want error
	for e := parent; e != 0; e = m.parents[e] {
		if e == child {
			want = ErrCycle
		}
	}
	if m.parts[child] == nil || parent != 0 && m.parts[parent] == nil {
		want = ErrDead
	}
	require.Equal(m.t, want, m.real.SetParent(child, parent))
	if want == nil {
		if m.parents[child] = parent; parent == 0 {
			delete(m.parents, child)
		}
	}
}

func (m *naiveWorld) matches(e Entity, q *Query) bool {
	has := func(id ID) bool { _, ok := m.parts[e][id]; return ok }
	lacks := func(id ID) bool { return !has(id) }
	return m.parts[e] != nil && !slices.ContainsFunc(q.With, lacks) && !slices.ContainsFunc(q.Without, has)
}

// loop runs a random query whose body changes the world.
func (m *naiveWorld) loop() {
	q := &Query{With: m.someKeys(3), Without: m.someKeys(6)}
	began := slices.SortedFunc(maps.Keys(m.parts), bySlot)
	began = slices.DeleteFunc(began, func(e Entity) bool { return !m.matches(e, q) })
	c := m.scope.Open(m.real, q)
	defer c.Close()
	for _, e := range began {
		if m.matches(e, q) {
			require.True(m.t, c.Next())
			require.Equal(m.t, e, c.Entity())
			m.step()
		}
	}
	require.False(m.t, c.Next())
	var still []Entity
	for n := range c.Len() {
		var lanes Bits
		c.Match(n, &lanes)
		page, _ := c.At(n)
		for lane := range lanes.Lanes {
			still = append(still, m.real.EntityAt(page<<PageShift+lane))
		}
	}
	require.True(m.t, slices.Equal(slices.DeleteFunc(began, func(e Entity) bool { return !m.matches(e, q) }), still))
}

func (m *naiveWorld) compare() {
	require.Equal(m.t, len(m.parts), m.real.Count)
	for _, id := range m.ids {
		s, count := m.real.Store(id), 0
		for e, parts := range m.parts {
			want, has := parts[id]
			got := words(0)
			if s.Get(e.Slot(), got) != has || got.Words[0] != want {
				require.Failf(m.t, "a component differs", "%v of %v", id, e)
			}
			if has {
				count++
			}
		}
		require.Equal(m.t, count, m.real.CountWith(id))
		require.Equal(m.t, count, s.Count)
		var lost []Entity
		for i, to := m.scope.Read(m.real, s); i < to; i++ {
			lost = append(lost, Entity(s.Log.At(i).Words[0]))
		}
		require.Equal(m.t, slices.Sorted(slices.Values(m.removed[id])), slices.Sorted(slices.Values(lost)))
		m.removed[id] = nil
	}
	for e := range m.parts {
		if m.parents[e] != m.real.Parent(e) || !slices.Equal(m.children(e), m.real.Children(e)) {
			require.Failf(m.t, "the family differs", "of %v", e)
		}
	}
}

func TestWorldAgreesWithNaiveModel(t *testing.T) {
	for seed := range uint64(6) {
		m := newNaiveWorld(t, seed)
		for range 12 {
			for range 250 {
				m.step()
			}
			m.loop()
			m.compare()
			m.real.EndTick()
		}
	}
}

func TestReferencesSurviveCollectionAndAreReleased(t *testing.T) {
	r := NewRegistry()
	w := NewWorld(r)
	name := r.Define("Name", Component, structOf(data.StrType, "first", "last")).ID
	said := r.Define("Said", Event, structOf(data.StrType, "text")).ID
	text := strings.Repeat("long enough to be an object of its own ", 3)
	var pointers []weak.Pointer[data.Object]
	fresh := func() data.Ref {
		ref := data.NewStr(text, nil)
		pointers = append(pointers, weak.Make(ref))
		return ref
	}
	removed := spawn(t, w, data.Value{Refs: []data.Ref{fresh(), fresh()}}, name)
	despawned := spawn(t, w, data.Value{Refs: []data.Ref{fresh(), fresh()}}, name)
	w.Store(said).Send(data.Value{Refs: []data.Ref{fresh()}})

	runtime.GC()
	count := 0
	w.EachRef(func(ref data.Ref) {
		assert.Equal(t, text, data.Text(ref))
		count++
	})
	assert.Equal(t, 5, count)

	w.Store(name).Remove(removed.Slot())
	w.Despawn(despawned)
	w.EndTick()
	w.EndTick()
	runtime.GC()
	for _, p := range pointers {
		assert.Nil(t, p.Value())
	}
	runtime.KeepAlive(w)
}

func TestBudgetRefusesPagesAndWorldStaysWhole(t *testing.T) {
	r := NewRegistry()
	budget := &capBudget{left: 100_000}
	r.Budget = budget
	w, ids := NewWorld(r), intKeys(r, 2)
	assert.PanicsWithValue(t, "out of memory", func() {
		for {
			spawn(t, w, words(1), ids...)
		}
	})
	assert.InDelta(t, 100_000, w.Bytes(), 10_000)
	budget.left = 1 << 20
	before := w.CountWith(ids...)
	spawn(t, w, words(1), ids...)
	assert.Equal(t, before+1, w.CountWith(ids...))
}

func TestResourceStartsAsItsDefault(t *testing.T) {
	r := NewRegistry()
	score := structOf(data.IntType, "n")
	score.Default = words(7)
	id := r.Define("Score", Resource, score).ID
	first, second := NewWorld(r), NewWorld(r)
	first.Store(id).Value.Words[0]++
	assert.Equal(t, []uint64{7}, second.Store(id).Value.Words)
}

func TestRegistryKeepsIDsAndForgetsWorlds(t *testing.T) {
	r := NewRegistry()
	id := intKeys(r, 1)[0]
	assert.Equal(t, id, r.Define("C0", Resource, data.FloatType).ID)
	assert.NotEqual(t, ParentID, r.Define("Parent", Component, data.IntType).ID)
	kept := NewWorld(r)
	NewWorld(r)
	runtime.GC()
	require.Len(t, r.Worlds(), 1)
	assert.Same(t, kept, r.Worlds()[0])
}
