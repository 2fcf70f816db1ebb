package ecs

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/ecslisp/ecslisp/ecs/core"
)

var (
	errNoStage   = errors.New("the stage is nil")
	errStageBusy = errors.New("the stage is running")
)

// Stage runs a list of systems, with the result of running them one by one in order.
//
// It sorts them into waves: a system goes one wave after the last earlier system that it conflicts
// with. The systems of a wave run at once if that saves time. The zero Stage is ready and empty.
type Stage struct {
	// Workers is the most goroutines to use, the caller's included. Zero means one for each CPU.
	Workers int

	systems []System
	busy    atomic.Bool
	plan    *plan
	pool    *core.Pool
	workers int // that the pool was made for
}

// plan is a stage's schedule for the keys that one registry has. It runs the systems.
type plan struct {
	registry *core.Registry
	keys     int
	schedule *core.Schedule
	systems  []System
	views    []core.View
	state    *core.World
}

// Add appends systems, each of which needs a Name and a Run. After an error, it has added none.
func (s *Stage) Add(systems ...System) error {
	if err := s.enter(); err != nil {
		return err
	}
	defer s.busy.Store(false)
	for i, system := range systems {
		if system.Name == "" {
			return fmt.Errorf("system %d of the stage has no Name", len(s.systems)+i)
		}
		if system.Run == nil {
			return fmt.Errorf("system %s has no Run", system.Name)
		}
	}
	s.systems, s.plan = append(s.systems, systems...), nil
	return nil
}

func (s *Stage) enter() error {
	if s == nil {
		return errNoStage
	}
	if !s.busy.CompareAndSwap(false, true) {
		return errStageBusy
	}
	return nil
}

// Waves returns the names of the systems in each wave.
func (s *Stage) Waves() [][]string {
	if s == nil {
		return nil
	}
	var waves [][]string
	for _, wave := range newPlan(s.systems, core.NewRegistry()).schedule.Waves {
		var names []string
		for _, i := range wave {
			names = append(names, s.systems[i].Name)
		}
		waves = append(waves, names)
	}
	return waves
}

// Run runs the systems on w, and in a steady state does not allocate. A system fails by returning an
// error, by panicking or by misusing its view. Then its wave finishes, no later one starts, and the
// error of the first listed system that failed is returned. What was done stays done.
func (s *Stage) Run(w *World) error {
	if err := w.outsideSystems("run", "a stage"); err != nil {
		return err
	}
	if err := s.enter(); err != nil {
		return err
	}
	defer s.busy.Store(false)
	registry := w.state().Registry
	if s.plan == nil || s.plan.registry != registry || s.plan.keys != len(registry.Keys()) {
		s.plan = newPlan(s.systems, registry)
	}
	if s.pool == nil || s.workers != s.Workers {
		s.pool.Close()
		s.pool, s.workers = core.NewPool(s.Workers), s.Workers
	}
	s.plan.state = w.state()
	return s.plan.schedule.Run(s.pool, w.state(), s.plan)
}

// Tick is Run followed, unless that fails, by [World.EndTick].
func (s *Stage) Tick(w *World) error {
	if err := s.Run(w); err != nil {
		return err
	}
	return w.EndTick()
}

// Close ends the stage's goroutines now. They also end by themselves after two seconds without work.
// The stage can still be run.
func (s *Stage) Close() error {
	if err := s.enter(); err != nil {
		return err
	}
	defer s.busy.Store(false)
	s.pool.Close()
	s.pool = nil
	return nil
}

func newPlan(systems []System, registry *core.Registry) *plan {
	accesses := make([]*core.Access, len(systems))
	for i, system := range systems {
		accesses[i] = system.access(registry)
	}
	return &plan{
		registry: registry, keys: len(registry.Keys()), schedule: core.NewSchedule(accesses),
		systems: systems, views: make([]core.View, len(systems)),
	}
}

func (p *plan) Run(system int, sc *core.Scope) error {
	view := &p.views[system]
	view.Set(p.state, sc)
	err := p.systems[system].call((*World)(view))
	// A misuse comes first, since it is the likely cause of whatever followed it.
	if fault := view.TakeFault(); fault != nil {
		if errors.Is(fault, ErrAccess) {
			return fault
		}
		err = fault
	}
	if err != nil {
		return fmt.Errorf("system %s: %w", p.systems[system].Name, err)
	}
	return nil
}

func (*plan) Share(p *core.Pool, job core.Job, items int) { p.Run(job, items) }

func (*plan) Done(int) {}

func (s *System) call(w *World) (err error) {
	defer rescue(&err)
	return s.Run(w)
}
