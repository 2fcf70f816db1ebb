package batch

import (
	"math/bits"

	"github.com/ecslisp/ecslisp/ecs/core"
	"github.com/ecslisp/ecslisp/ecs/data"
	"github.com/ecslisp/ecslisp/lang/internal/ir"
	"github.com/ecslisp/ecslisp/lang/internal/kernel"
	"github.com/ecslisp/ecslisp/lang/internal/num"
)

type task uint8

const (
	foldTerms task = iota
	pushItems

	// These give a word for each lane.
	ownEntity
	componentWord // of the entity X
	lengthOf
	elementWord // at the position X
	mapPosition // of the key X, or -1

	// These give a mask.
	isAlive      // the entity X
	hasComponent // the entity X
	sameText
)

// job is work that a kernel program hands back to Go, to be done a lane at a time.
// A lane may hold junk, so no job trusts an entity or a position.
type job struct {
	task       task
	key        *ir.Key
	id         core.ID
	word       int
	element    element
	total      *total
	ref, other *node
	paths      [2]path // to ref and other
}

// path leads to a reference: from one of the run's refs or of a component's, through elements.
type path struct {
	component, start int
	hops             []hop
}

type hop struct {
	element
	ref int
}

func (j *job) refs(visit func(*node)) {
	for _, ref := range [...]*node{j.ref, j.other} {
		if ref != nil {
			visit(ref)
		}
	}
}

// each calls visit with each lane of a mask.
func each(lanes uint64, visit func(lane int)) {
	for ; lanes != 0; lanes &= lanes - 1 {
		visit(bits.TrailingZeros64(lanes))
	}
}

// Call does a job for the kernel.
func (r *runner) Call(m *kernel.Machine, in *kernel.Instr, lanes uint64) {
	switch j := r.jobs[in.Target]; j.task {
	case foldTerms:
		foldInOrder(j.total, m, in, lanes)
	case pushItems:
		r.pushItems(j.total, m, in, lanes)
	case ownEntity:
		out, generations := m.Vector(in.Dst), r.run.World.Gens
		each(lanes, func(i int) {
			slot := r.page<<core.PageShift + r.laneOf(m.Lane()+i)
			out[i] = uint64(core.NewEntity(slot, generations[slot]))
		})
	case componentWord, isAlive, hasComponent:
		r.askWorld(j, m, in, lanes)
	case sameText:
		var same uint64
		each(lanes, func(i int) {
			a, b := r.follow(&j.paths[0], in.Args, i), r.follow(&j.paths[1], in.Args[len(j.paths[0].hops):], i)
			same |= num.Bool(a == b || data.Text(a) == data.Text(b)) << i
		})
		*m.Word(in.Dst) = same
	default:
		r.askCollection(j, m, in, lanes)
	}
}

// foldInOrder applies all the terms of one entity before any of the next.
func foldInOrder(sum *total, m *kernel.Machine, in *kernel.Instr, lanes uint64) {
	word := m.Word(in.Dst)
	each(lanes, func(i int) {
		for k, term := range sum.terms {
			if *m.Word(in.Args[2*k])>>i&1 != 0 {
				*word, _ = num.Apply(term.op, *word, m.Vector(in.Args[2*k+1])[i])
			}
		}
	})
}

func (r *runner) pushItems(sum *total, m *kernel.Machine, in *kernel.Instr, lanes uint64) {
	slot := sum.place(r.frame).Ref(0)
	thread := r.loop.At(r.frame)
	vec, words := data.OwnVec(slot, thread), in.Args[1:]
	each(lanes, func(i int) {
		r.item = r.item[:0]
		for _, word := range words {
			r.item = append(r.item, m.Vector(word)[i])
		}
		vec.Push(data.Value{Words: r.item}, thread)
	})
}

func (r *runner) askWorld(j *job, m *kernel.Machine, in *kernel.Instr, lanes uint64) {
	w, entities := r.run.World, m.Vector(in.X)
	store := w.Store(j.id)
	if j.task == componentWord {
		out := m.Vector(in.Dst)
		each(lanes, func(i int) {
			slot := core.Entity(entities[i]).Slot()
			if page := store.Find(slot); page != nil {
				out[i] = page.Words[j.word*core.Stride+slot%core.PageSize]
			}
		})
		return
	}
	var found uint64
	each(lanes, func(i int) {
		e := core.Entity(entities[i])
		found |= num.Bool(w.Alive(e) && (j.task == isAlive || store.Has(e.Slot()))) << i
	})
	*m.Word(in.Dst) = found
}

func (r *runner) askCollection(j *job, m *kernel.Machine, in *kernel.Instr, lanes uint64) {
	out, to := m.Vector(in.Dst), &j.paths[0]
	if j.task == lengthOf {
		each(lanes, func(i int) { out[i] = uint64(data.Len(r.follow(to, in.Args, i))) })
		return
	}
	x := m.Vector(in.X)
	switch {
	case j.task == mapPosition:
		each(lanes, func(i int) { out[i] = uint64(data.AsMap(r.follow(to, in.Args, i)).FindWord(x[i])) })
	case !j.element.inMap && to.component < 0 && len(to.hops) == 0:
		vec, stride := data.AsVec(r.refs[to.start]), uint64(j.element.layout.Words)
		each(lanes, func(i int) {
			if x[i] < uint64(vec.Len) {
				out[i] = vec.Words[x[i]*stride+uint64(j.word)]
			}
		})
	default:
		each(lanes, func(i int) {
			if v, ok := j.element.at(r.follow(to, in.Args, i), x[i]); ok {
				out[i] = v.Words[j.word]
			}
		})
	}
}

// at returns the element of a collection at a position, if there can be one.
func (e element) at(collection data.Ref, position uint64) (v data.Value, ok bool) {
	if !e.inMap {
		if vec := data.AsVec(collection); position < uint64(vec.Len) {
			return vec.At(e.layout, int(position)), true
		}
	} else if m := data.AsMap(collection); int(position) >= 0 && m.Next(int(position)-1) == int(position) {
		return m.At(int(position)), true
	}
	return v, false
}

// follow returns the reference at the end of p for one lane, or nil. positions are the operands
// that hold those of its hops, the last hop's first.
func (r *runner) follow(p *path, positions []kernel.Reg, lane int) (ref data.Ref) {
	if p.component < 0 {
		ref = r.refs[p.start]
	} else if page := r.stores[p.component].Page(r.page); page != nil {
		ref = page.Refs[p.start*core.Stride+r.laneOf(r.machine.Lane()+lane)]
	}
	for k, hop := range p.hops {
		v, ok := hop.at(ref, r.machine.Vector(positions[len(p.hops)-1-k])[lane])
		if !ok {
			return nil
		}
		ref = v.Refs[hop.ref]
	}
	return ref
}
