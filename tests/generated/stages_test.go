package generated

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ecslisp/ecslisp/lang/tool"
)

const (
	stagesPrelude = `
(defcomponent A [x : float y : float n : int])
(defcomponent B [x : float y : float n : int])
(defcomponent C [x : float y : float n : int])
(defcomponent D [x : float y : float n : int])
(defcomponent Bag [items : (Vec int)])
(defresource R0 [n : int]) (defresource R1 [n : int])
(defevent E0 [n : int]) (defevent E1 [n : int])
(defworld Game [A B C D])
(defcomponent-accessors Game A) (defcomponent-accessors Game B)
(defcomponent-accessors Game C) (defcomponent-accessors Game D)
(def ^mut g0 0) (def ^mut g1 0)
(def next-id (let [^mut n 0] (fn [] (inc! n) n)))
(def hooks [(fn [] (inc! g0) g0)])
(defn handle [slot : int] : Entity (entity-new (slot-new slot) (generation-new 0)))
(defn twice [f : (Fn [] nil)] : nil (f) (f))
(defn scaled [x : float n : int] : float (clamp (* x (- (mod n 5) 1.5)) -100 100))
(def bag (Bag [1 2]))
(dotimes [i 1100]
  (let [e (spawn! world (A (mod i 37) (mod i 11) i))]
    (when (odd? i) (put! world e (B 1 (mod i 13) i)))
    (when (> i 500) (put! world e (C (mod i 29) 2 0)))
    (when (= (mod i 50) 0) (put! world e (D (mod i 7) 3 1)))
    (when (= (mod i 3) 0) (put! world e bag))))
`
	report   = ` (println (world-hash world) g0 g1 (next-id) bag))`
	asStage  = `(dotimes [_ 3] (tick! world update)` + report
	oneByOne = `(defstage nothing []) (dotimes [_ 3] (doseq [s listed] (system-run! s world)) (tick! world nothing)` + report
)

func TestAStageGivesTheOneByOneResult(t *testing.T) {
	forSeeds(t, 40, func(t *testing.T, d dice) {
		program := stagesPrelude + stageWriter{d}.program()
		want := output(t, program+oneByOne, 1, tool.Settings{Scalar: true})
		for _, workers := range []int{1, 2, 8} {
			for _, scalar := range []bool{false, true} {
				got := output(t, program+asStage, workers, tool.Settings{ForceParallel: true, Scalar: scalar})
				require.Equal(t, want, got, "%d workers, scalar %t:\n%s", workers, scalar, program+asStage)
			}
		}
	})
}

type stageWriter struct{ dice }

func (w stageWriter) program() string {
	var forms, listed []string
	for i := range 3 + w.IntN(6) {
		name, body := fmt.Sprint("s", i), w.several(2, "\n  ", w.statement)
		if w.oneIn(4) {
			// Its masks lie.
			forms = append(forms, fmt.Sprintf("(def %s (make-system 0 0 (fn [w : int] : nil\n  %s)))", name, body))
		} else {
			forms = append(forms, fmt.Sprintf("(defsystem %s\n  %s)", name, body))
		}
		listed = append(listed, name)
		if w.oneIn(10) {
			listed = append(listed, pick(w.dice, listed...))
		}
	}
	return fmt.Sprintf("%s\n(defstage update [%s])\n(def listed [%[2]s])\n", strings.Join(forms, "\n"), strings.Join(listed, " "))
}

// fill gives a template random components for $P and $Q, a resource, an event, a global and two slots.
func (w stageWriter) fill(template string) string {
	components := w.Perm(4)
	return strings.NewReplacer(
		"$P", string(rune('A'+components[0])), "$Q", string(rune('A'+components[1])),
		"$R", pick(w.dice, "R0", "R1"), "$E", pick(w.dice, "E0", "E1"), "$g", pick(w.dice, "g0", "g1"),
		"$old", fmt.Sprint(w.IntN(1100)), "$new", fmt.Sprint(1100+w.IntN(2)),
	).Replace(template)
}

func (w stageWriter) statement() string {
	switch w.IntN(10) {
	case 0, 1, 2:
		filter := pick(w.dice, "", "", ":without [Bag]", ":changed [$Q]", ":added [$P]")
		body := w.several(3, " ", func() string { return pick(w.dice, turns...) })
		return w.fill("(each w [e : Entity ^mut p : $P q : $Q " + filter + "] " + body + ")")
	case 3:
		return w.fill(pick(w.dice, loneStatements...))
	case 4, 5:
		return w.fill(pick(w.dice, slotStatements...))
	default:
		return w.fill(pick(w.dice, statements...))
	}
}

var turns = []string{
	"(inc! p.x (* q.y (dt w)))",
	"(set! p.y (scaled p.y q.n))",
	"(when (> p.x q.x) (inc! p.n))",
	"(inc! p.x (rand))",
	"(set! p.n (+ (rand-int 9) (.n (resource w $R)) $g))",
	"(inc! p.y (.y (get w (handle $old) $P ($P))))",
	"(inc! (.n (resource w $R)) q.n)",
	"(when (= (mod p.n 97) 0) (send! w ($E q.n)))",
	"(when (= (mod p.n 89) 0) (remove! w e $Q))",
	"(when (= (mod p.n 401) 0) (println e p))",
	"(when (odd? p.n) (continue))",
}

var statements = []string{
	"(println (count-with w $P $Q) (rand))",
	"(println (len (query w [:changed [$P]] 0)) (removed w $P))",
	"(println (read-events w $E) (missed-events w $E))",
	"(send! w ($E (rand-int 100)))",
	"(set! $g (+ (* $g 3) 1))",
	"(println $g (resource w $R))",
	"(twice (fn [] (inc! (.n (resource w $R)) (tick-count w))))",
	"(println (sum (map (fn [i] (.n (get w (handle i) $P ($P)))) (range 20))))",
	"(let [^mut total 0.0] (each w [p : $P] (inc! total p.x)) (println total))",
	"(each w [^mut b : Bag p : $P] (push! b.items p.n))",
	"(println (sum (query w [b : Bag] (let [^mut items b.items] (push! items 1) (sum items)))))",
	"(each w [^mut d : D] (each-near w $P d 3 [:without [Bag]] (inc! d.n)))",
	"(put! w (handle $old) ($P 1 2 3))",
	"(set-parent! w (handle $new) (handle $old))",
	"(println (parent w (handle $new)))",
	"(when (odd? (tick-count w)) (stop! w))",
	"(println (stopped? w))",
}

var slotStatements = []string{
	"(let [cap (make-write-cap $P-cid)] (set-$P! cap w (slot-new $new) ($P 1 1 1)) (use-cap! cap))",
	"(let [cap (make-write-cap $P-cid)] (set-$P! cap w (slot-new $new) ($P)) (use-cap! cap) (println (count-with w $P)))",
	"(let [cap (make-write-cap $P-cid)] (set-$P! cap w (handle $new) ($P 2 2 2)) (use-cap! cap))",
	"(println (has-$P? w (slot-new $new)) (has-$P? w (handle $new)) (has? w (handle $new) $Q))",
	"(put! w (handle $new) ($P 3 3 3))",
	"(remove! w (handle $new) $P)",
	"(println (entity-count w) (alive? w (handle $new)))",
	"(println (len (query w [e : Entity :without [$P]] e)))",
}

var loneStatements = []string{
	"(spawn! w ($P (rand) 0 7) ($Q))",
	"(despawn! w (handle $old))",
	"(each w [e : Entity p : $P] (when (= (mod p.n 211) 5) (despawn! w e)))",
	"(println ((first hooks)))",
	"(println (next-id))",
	"(inc! (.n (resource world $R)))",
}
