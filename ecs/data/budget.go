package data

// paceEvery is how many elements an operation handles between two calls of Budget.Work.
const paceEvery = 1 << 12

// Pacer tells a Budget of an operation's work in large steps.
type Pacer struct {
	Budget Budget
	spent  int
	told   int
}

// Spend counts elements as handled.
func (p *Pacer) Spend(elements int) {
	p.spent += elements
	if p.spent-p.told >= paceEvery {
		p.tell()
	}
}

func (p *Pacer) tell() {
	work(p.Budget, p.spent-p.told)
	p.told = p.spent
}

func charge(b Budget, bytes int64) {
	if b != nil {
		b.Charge(bytes)
	}
}

func work(b Budget, elements int) {
	if b != nil {
		b.Work(elements)
	}
}

func copyPaced[T any](to, from []T, b Budget) {
	const step = 16 * paceEvery
	for len(from) > step {
		copy(to, from[:step])
		to, from = to[step:], from[step:]
		work(b, step)
	}
	copy(to, from)
	if len(from) >= paceEvery {
		work(b, len(from))
	}
}

func copyShared(to, from []Ref, b Budget) {
	pace := Pacer{Budget: b}
	for i, r := range from {
		Share(r)
		to[i] = r
		pace.Spend(1)
	}
}

// walk is the state that every recursion over a value shares.
type walk struct {
	Pacer
	depth   int // collections entered
	structs int // structs entered
}

// enter goes into a collection. Structs count towards the depth only when there are so many
// between collections that they would endanger the stack.
func (w *walk) enter() {
	const structsPerLevel = 32
	w.depth++
	if w.Budget != nil {
		w.Budget.Nest(max(w.depth, w.structs/structsPerLevel))
	}
}

func (w *walk) leave() { w.depth-- }

// worthRemembering reports whether the result for a shared collection, whose walk began when
// start elements had been spent, should be kept. That makes a value that holds the same part
// many times cost only its real size, while small walks allocate nothing.
func (w *walk) worthRemembering(start int) bool {
	const cheapPart, cheapWalk = 64, 4096
	return w.spent-start > cheapPart && w.spent > cheapWalk
}

// Tally is the Budget of a result that is built from many allocations, which no measure of live
// memory can see until it is finished. Whenever their total has grown, it charges for all of them.
type Tally struct {
	Budget         Budget
	total, charged int64
	pending        int
}

// Charge counts an allocation.
func (t *Tally) Charge(bytes int64) {
	if t.total += bytes; t.total > t.charged {
		charge(t.Budget, t.total)
		t.charged = t.total + t.total/4 + 256
	}
}

// Work passes work on, in large steps.
func (t *Tally) Work(elements int) {
	if t.pending += elements; t.pending >= paceEvery {
		work(t.Budget, t.pending)
		t.pending = 0
	}
}

// Nest passes the depth on.
func (t *Tally) Nest(depth int) {
	if t.Budget != nil {
		t.Budget.Nest(depth)
	}
}
