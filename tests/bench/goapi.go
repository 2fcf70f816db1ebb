package bench

import (
	"errors"
	"math/rand/v2"

	ark "github.com/mlange-42/ark/ecs"

	"github.com/ecslisp/ecslisp/ecs"
)

type (
	apiPos    struct{ X, Y float64 }
	apiVel    struct{ X, Y float64 }
	apiShield struct{ Left, Full float64 }
)

// apiWork is one pass over a world's entities. It returns its part of the checksum.
type apiWork struct {
	name   string
	target float64
	ours   func(*apiOurs) (float64, error)
	ark    func(*apiArk) float64
}

// apiRows compares package ecs with Ark, one entity at a time but for the column loop.
func apiRows(size Size) []Row {
	entities, passes := size.Pick(16384, 700), size.Pick(20, 2)
	var rows []Row
	for _, work := range []apiWork{
		{"add and remove a component", 0.3, (*apiOurs).addAndRemove, (*apiArk).addAndRemove},
		{"random Get", 1.5, (*apiOurs).randomGet, (*apiArk).randomGet},
		{"spawn and despawn", 2, (*apiOurs).spawnAndDespawn, (*apiArk).spawnAndDespawn},
		{"column loop", 1.3, (*apiOurs).columnLoop, (*apiArk).columnLoop},
	} {
		ours := func() (Trial, error) {
			w, err := newAPIOurs(entities)
			return apiTrial(passes, func() (float64, error) { return work.ours(w) }, func() float64 { return w.sum() }), err
		}
		peer := func() (Trial, error) {
			w := newAPIArk(entities)
			return apiTrial(passes, func() (float64, error) { return work.ark(w), nil }, w.sum), nil
		}
		rows = append(rows, Row{
			Group: "Go API", Name: work.name, Units: entities * passes, Target: work.target,
			Ours: Side{Name: "ecs", Start: ours}, Peers: []Side{{Name: "Ark", Start: peer}},
		})
	}
	return rows
}

func apiTrial(passes int, pass func() (float64, error), state func() float64) Trial {
	total := 0.0
	return Trial{
		Run: func() error {
			for range passes {
				part, err := pass()
				if err != nil {
					return err
				}
				total += part
			}
			return nil
		},
		Checksum: func() (float64, error) { return total + state(), nil },
	}
}

func apiStart(i int) (apiPos, apiVel) {
	return apiPos{float64(i % 1000), float64(i % 997)}, apiVel{float64(i%101 - 50), float64(i%103 - 51)}
}

// apiShuffled returns entities in an order that is random, and the same for both sides.
func apiShuffled[E any](entities []E) []E {
	shuffled := make([]E, len(entities))
	for i, from := range rand.New(rand.NewPCG(1, 2)).Perm(len(entities)) {
		shuffled[i] = entities[from]
	}
	return shuffled
}

type apiOurs struct {
	world                   *ecs.World
	pos                     *ecs.Store[apiPos]
	vel                     *ecs.Store[apiVel]
	shield                  *ecs.Store[apiShield]
	x, y, vx, vy            *ecs.Column[float64]
	moving                  ecs.Query
	entities, shuffled, tmp []ecs.Entity
}

func newAPIOurs(n int) (*apiOurs, error) {
	w := &apiOurs{world: ecs.NewWorld(), entities: make([]ecs.Entity, n), tmp: make([]ecs.Entity, n)}
	var errs [8]error
	w.pos, errs[0] = ecs.StoreOf[apiPos](w.world)
	w.vel, errs[1] = ecs.StoreOf[apiVel](w.world)
	w.shield, errs[2] = ecs.StoreOf[apiShield](w.world)
	w.x, errs[3] = ecs.ColumnOf[float64](w.pos, "X")
	w.y, errs[4] = ecs.ColumnOf[float64](w.pos, "Y")
	w.vx, errs[5] = ecs.ColumnOf[float64](w.vel, "X")
	w.vy, errs[6] = ecs.ColumnOf[float64](w.vel, "Y")
	errs[7] = w.spawn(w.entities)
	w.moving, w.shuffled = ecs.With(w.pos, w.vel), apiShuffled(w.entities)
	return w, errors.Join(errs[:]...)
}

func (w *apiOurs) spawn(entities []ecs.Entity) error {
	for i := range entities {
		pos, vel := apiStart(i)
		e, err := w.world.SpawnWith(w.pos, w.vel)
		if err == nil {
			err = w.pos.Set(e, pos)
		}
		if err == nil {
			err = w.vel.Set(e, vel)
		}
		if err != nil {
			return err
		}
		entities[i] = e
	}
	return nil
}

func (w *apiOurs) addAndRemove() (float64, error) {
	for _, e := range w.entities {
		if err := w.shield.Set(e, apiShield{1, 2}); err != nil {
			return 0, err
		}
	}
	shielded := w.shield.Len()
	for _, e := range w.entities {
		w.shield.Remove(e)
	}
	return float64(shielded - w.shield.Len()), nil
}

func (w *apiOurs) randomGet() (float64, error) {
	sum := 0.0
	for _, e := range w.shuffled {
		p, _ := w.pos.Get(e)
		sum += p.X + p.Y
	}
	return sum, nil
}

func (w *apiOurs) spawnAndDespawn() (float64, error) {
	err := w.spawn(w.tmp)
	spawned := w.pos.Len()
	for _, e := range w.tmp {
		w.world.Despawn(e)
	}
	return float64(spawned), err
}

func (w *apiOurs) columnLoop() (float64, error) {
	for chunk := range w.world.Chunks(w.moving) {
		apiIntegrateColumns(w.x.Write(chunk), w.y.Write(chunk), w.vx.Read(chunk), w.vy.Read(chunk))
	}
	return 0, w.world.Err()
}

func apiIntegrateColumns(x, y, vx, vy []float64) {
	y, vx, vy = y[:len(x)], vx[:len(x)], vy[:len(x)]
	for i := range x {
		x[i], y[i] = x[i]+vx[i]/64, y[i]+vy[i]/64
	}
}

func (w *apiOurs) sum() (sum float64) {
	for _, p := range w.pos.All() {
		sum += p.X + p.Y
	}
	return sum
}

type apiArk struct {
	world                   *ark.World
	pos                     *ark.Map[apiPos]
	shield                  *ark.Map[apiShield]
	builder                 *ark.Map2[apiPos, apiVel]
	moving                  *ark.Filter2[apiPos, apiVel]
	shielded                *ark.Filter1[apiShield]
	entities, shuffled, tmp []ark.Entity
}

func newAPIArk(n int) *apiArk {
	world := ark.NewWorld(2 * n)
	w := &apiArk{
		world: world, pos: ark.NewMap[apiPos](world), shield: ark.NewMap[apiShield](world), builder: ark.NewMap2[apiPos, apiVel](world),
		moving: ark.NewFilter2[apiPos, apiVel](world).Register(), shielded: ark.NewFilter1[apiShield](world),
		entities: make([]ark.Entity, n), tmp: make([]ark.Entity, n),
	}
	w.spawn(w.entities)
	w.shuffled = apiShuffled(w.entities)
	return w
}

func (w *apiArk) spawn(entities []ark.Entity) {
	for i := range entities {
		pos, vel := apiStart(i)
		entities[i] = w.builder.NewEntity(&pos, &vel)
	}
}

func (w *apiArk) countShielded() int {
	query := w.shielded.Query()
	defer query.Close()
	return query.Count()
}

func (w *apiArk) addAndRemove() float64 {
	for _, e := range w.entities {
		w.shield.Add(e, &apiShield{1, 2})
	}
	shielded := w.countShielded()
	for _, e := range w.entities {
		w.shield.Remove(e)
	}
	return float64(shielded - w.countShielded())
}

func (w *apiArk) randomGet() float64 {
	sum := 0.0
	for _, e := range w.shuffled {
		p := w.pos.Get(e)
		sum += p.X + p.Y
	}
	return sum
}

func (w *apiArk) spawnAndDespawn() float64 {
	w.spawn(w.tmp)
	query := w.moving.Query()
	spawned := query.Count()
	query.Close()
	for _, e := range w.tmp {
		w.world.RemoveEntity(e)
	}
	return float64(spawned)
}

func (w *apiArk) columnLoop() float64 {
	for query := w.moving.Query(); query.NextTable(); {
		apiIntegrateStructs(query.GetColumns())
	}
	return 0
}

func apiIntegrateStructs(pos []apiPos, vel []apiVel) {
	vel = vel[:len(pos)]
	for i := range pos {
		p, v := &pos[i], &vel[i]
		p.X, p.Y = p.X+v.X/64, p.Y+v.Y/64
	}
}

func (w *apiArk) sum() (sum float64) {
	for query := w.moving.Query(); query.Next(); {
		p, _ := query.Get()
		sum += p.X + p.Y
	}
	return sum
}
