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
