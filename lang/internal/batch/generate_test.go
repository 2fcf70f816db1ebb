package batch_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// prelude is what generated bodies work on. One entity in rare has odd numbers in it.
const prelude = `
(defenum Mood [:calm :angry :sad])
(defcomponent A [x : float y : float n : int flag : bool])
(defcomponent B [u : float k : int mood : Mood other : Entity])
(defcomponent Some [z : float j : int tag : keyword items : (Vec int)])
(defcomponent Fixed [v : float])
(defcomponent Chosen [])
(defresource R [f : float = 1.5, i : int = 3, table : (Vec float)])
(defevent Ping [n : int])
(def ^mut gf 0.25)
(def ^mut gi 7)
(def ^mut gb true)
(def ^mut log [0])
(def prices {1 2.5 2 -1.0 5 0.125})
(def floats [0.0 -0.0 inf (- inf) (- inf inf) 1e308 5e-324 9.3e18 -4.5e15 0.5])
(def ints [0 -1 9223372036854775807 (- -9223372036854775807 1) 4503599627370497 64 4294967296])
(defn some-float [rare : int] : float (if (zero? (rand-int rare)) (rand-nth floats) (rand-range -9 9)))
(defn some-int [rare : int] : int (if (zero? (rand-int rare)) (rand-nth ints) (- (* 2 (rand-int 20)) 19)))
(defn populate [count : int chosen : float rare : int] : nil
  (set! (.table (resource world R)) [1.0 -2.5 3.25 0.0])
  (let [^mut last ENTITY_NIL]
    (dotimes [i count]
      (set! last (spawn! world (A (some-float rare) (some-float rare) (some-int rare) (< (rand) 0.5))
                               (B (some-float rare) (some-int rare) (rand-nth [(:: :calm Mood) :angry :sad]) last)))
      (when (< (rand) 0.9) (put! world last (Fixed (some-float rare))))
      (when (and (< i 400) (< (rand) 0.7))
        (put! world last (Some (some-float rare) (some-int rare) (rand-nth [:red :blue]) (range (rand-int 4)))))
      (when (< (rand) chosen) (put! world last (Chosen))))))
(defn pick [a b c] (when (< a b) (return c)) (if (> a c) a b))
(defn swap! [^inout a ^inout b] (let [t a] (set! a b) (set! b t)))
(defn bump! [^inout a by] (when (> by 5) (return)) (inc! a by))
(defn root [x : float] : float
  (loop [guess 1.0 turns 0] (if (or (> turns 5) (< (abs (- x (* guess guess))) 0.1)) guess (recur (/ (+ guess (/ x guess)) 2) (inc turns)))))
(defn bits [n : int] : int (dotimes [i 20] (when (< (abs n) (bit-shl 1 i)) (return i))) -1)
(defn fact [n : int] : int (if (or (< n 1) (> n 5)) 1 (* n (fact (dec n)))))
(defn state [] : str (str (world-hash world) " " gf " " gi " " gb " " (len log) " " (sum log)))
`

type kind int

const (
	float kind = iota
	integer
	boolean
	mood
)

// forms are expressions of each kind. F, I, B and M stand for smaller ones, after a dollar sign.
var forms = [...][]string{
	float: {
		"(+ $F $F)", "(+ $F (* $F $F))", "(- $F $F)", "(* $F $F)", "(/ $F $F)", "(/ $F 4)", "(- $F)", "(abs $F)", "(min $F $F)", "(max $F $F)",
		"(mod $F $F)", "(rem $F $F)", "(floor $F)", "(ceil $F)", "(round $F)", "(sqrt $F)", "(sin $F)", "(cos $F)", "(tan $F)", "(exp $F)",
		"(pow $F $F)", "(atan2 $F $F)", "(float $I)", "(if $B $F $F)", "(cond $B $F $B $F :else $F)", "(clamp $F -3 $F)", "(pick $F $F $F)",
		"(length (Vec2 $F $F))", "(.x (normalize (Vec2 $F $F)))", "(case $M :calm $F :angry $F :sad $F)", "(root $F)", "(rand)", "(rand-range $F $F)",
		"(rand-normal)", "(get (.table (resource w R)) (mod $I 4))", "(get (.table (resource w R)) $I $F)", "(get prices $I $F)",
		"(.z (get w e Some (Some)))", "(.v (get w b.other Fixed (Fixed $F)))", "(scale $F)", "(.x (get w b.other A (A)))",
	},
	integer: {
		"(+ $I $I)", "(- $I $I)", "(* $I $I)", "(- $I)", "(abs $I)", "(min $I $I)", "(max $I $I)", "(/ $I 3)", "(mod $I 8)", "(mod $I -7)", "(rem $I 5)",
		"(/ $I (bit-or $I 1))", "(mod $I (bit-or $I 1))", "(/ 100 a.n)", "(int (clamp b.u -1e17 1e17))", "(bit-and $I $I)", "(bit-xor $I $I)", "(bit-not $I)",
		"(bit-shl $I $I)", "(bit-shr $I $I)", "(if $B $I $I)", "(case $I 1 $I 3 $I $I)", "(pick $I $I $I)", "(bits $I)", "(rand-int 6)",
		"(rand-int (max 1 $I))", "(slot->int (entity-index e))", "(len (.items (get w e Some (Some))))", "(if (has? w e Some) (get (.items (get w e Some)) $I 9) 0)",
		"(if (> $F 8.5) (fact $I) 2)", "(tick-count w)", "(index-of floats $F)", "(index-of ints $I)", "(sum log)", "(len (range gi))",
		"(if (and (has? w e Some) (> $F 8)) (last (.items (get w e Some))) 1)",
	},
	boolean: {
		"(< $F $F)", "(<= $F $F)", "(> $F $F)", "(>= $F $F)", "(= $F $F)", "(not= $F $F)", "(< $I $I)", "(>= $I $I)", "(= $I $I)", "(even? $I)",
		"(and $B $B)", "(or $B $B)", "(not $B)", "(= $B $B)", "(if $B $B $B)", "(= $M $M)", "(has? w e Some)", "(alive? w b.other)",
		"(has? w b.other Chosen)", "(> $F 8.5)", "(= (Vec2 $F 1) (Vec2 $F 1))", "(and (has? w e Some) (= (.tag (get w e Some)) :red))",
		"(contains? prices $I)", "(contains? [true] $B)", "(contains? log $I)", "(contains? [(Vec2 0 1)] (Vec2 $F 1))", "(= (parent w b.other) e)",
	},
	mood: {"(if $B $M $M)"},
}

var constants = [...][]string{
	float:   {"0.0", "-0.0", "1.0", "-2.5", "0.1", "inf", "(dt w)", "(.f (resource w R))", "gf", "of", "(.v (get w lead Fixed (Fixed 2)))"},
	integer: {"0", "1", "-3", "7", "(.i (resource w R))", "gi", "oi", "(len log)"},
	boolean: {"true", "false", "gb"},
	mood:    {"(:: :calm Mood)", "(:: :sad Mood)"},
}

var outerPlaces = [...][]string{
	float:   {"of", "gf", "(.f (resource w R))", "sum-f", "sum-f", "alias"},
	integer: {"oi", "gi", "sum-i", "sum-i", "sum-i"},
	boolean: {"gb"},
}

// rareActions have no column form.
var rareActions = []string{
	"(despawn! w e)", "(despawn! w b.other)", "(spawn! w (A $F 1 2 true) (B) (Chosen))", "(send! w (Ping $I))", "(println $F $I)", "(remove! w e Some)",
	"(put! w e (Some))", "(remove! w b.other Chosen)", "(when (alive? w b.other) (inc! (.n (get w b.other A))))", "(push! (.table (resource w R)) $F)",
	"(when (> $I 17) (break))", "(assert (not= $I 3))", "(set! gf $F)", "(inc! (.z (get w e Some)))", "(dotimes [_ 40] (inc! oi))",
	"(remove! w e Chosen)",
}

// generator writes the body of a loop.
type generator struct {
	*rand.Rand
	names, places [4][]string
	count         int
}

func choose(g *generator, from []string) string { return from[g.IntN(len(from))] }

func (g *generator) expr(k kind, depth int) string {
	switch {
	case depth > 0 && g.IntN(5) > 0:
		return g.fill(choose(g, forms[k]), depth-1)
	case g.IntN(3) == 0:
		return choose(g, constants[k])
	default:
		return choose(g, g.names[k])
	}
}

func (g *generator) fill(form string, depth int) string {
	parts := strings.Split(form, "$")
	for i, part := range parts[1:] {
		if part[0] == 'S' {
			parts[i+1] = g.block(depth) + part[1:]
		} else {
			parts[i+1] = g.expr(kind(strings.IndexByte("FIBM", part[0])), min(depth, g.IntN(3))) + part[1:]
		}
	}
	return strings.Join(parts, "")
}

func (g *generator) block(depth int) string {
	statements := make([]string, 1+g.IntN(3))
	for i := range statements {
		statements[i] = g.statement(depth - 1)
	}
	return "(do " + strings.Join(statements, "\n") + ")"
}

// with returns the form, in whose blocks the name % is bound to something of kind k.
func (g *generator) with(k kind, changes bool, head, body string, depth int) string {
	g.count++
	name, saved := fmt.Sprint("v", g.count), *g
	head = g.fill(strings.ReplaceAll(head, "%", name), depth)
	g.names[k] = append([]string{name, name}, g.names[k]...)
	if changes {
		g.places[k] = append([]string{name, name}, g.places[k]...)
	}
	body = g.fill(strings.ReplaceAll(body, "%", name), depth)
	g.names, g.places = saved.names, saved.places
	return head + body
}

func (g *generator) statement(depth int) string {
	k, number := kind(g.IntN(4)), kind(g.IntN(2))
	operand := func(k kind) string { return g.expr(k, 2) }
	if depth <= 0 || g.IntN(3) == 0 {
		return g.simple(k, number, operand)
	}
	switch g.IntN(12) {
	case 0, 1:
		return g.fill("(when $B $S)", depth)
	case 2:
		return g.fill("(if $B $S $S)", depth)
	case 3:
		return g.fill("(cond $B $S $B $S)", depth)
	case 4:
		return g.fill("(case $M :calm $S :angry $S nil)", depth)
	case 5:
		return g.with(k, false, "(let [% "+operand(k)+"] ", "$S)", depth)
	case 6, 7:
		return g.with(k, true, "(let [^mut % "+operand(k)+"] ", "$S (set! "+choose(g, g.places[k])+" %))", depth)
	case 8:
		return g.with(integer, false, "(dotimes [% "+choose(g, []string{"2", "3", "(mod $I 4)", "(min gi 3)"})+"] ", "$S (when $B (break)) $S)", depth)
	case 9:
		return g.with(float, false, "(doseq [% "+choose(g, []string{"[$F $F]", "(slice (.table (resource w R)) 0 3)"})+"] ", "$S)", depth)
	case 10:
		return g.with(integer, false, "(let [^mut % 0] ", "(while (and (< % 3) $B) (inc! %) $S))", depth)
	default:
		return g.fill("(when $B $S (continue))", depth)
	}
}

func (g *generator) simple(k, number kind, operand func(kind) string) string {
	place, outer := choose(g, g.places[number]), choose(g, outerPlaces[number])
	switch g.IntN(20) {
	case 0:
		return g.fill("(when (> $F 8.5) "+choose(g, rareActions)+")", 1)
	case 1:
		return fmt.Sprintf("(%s %s %s)", choose(g, []string{"inc!", "dec!", "bump!"}), outer, operand(number))
	case 2:
		return fmt.Sprintf(choose(g, []string{"(set! %s (max %[1]s %s))", "(set! %s (min %s %[1]s))", "(set! %s (+ (* %[1]s 3) %s))"}), outer, operand(number))
	case 3:
		return g.fill(choose(g, []string{"(push! log $I)", "(set! gb (or gb $B))", "(put! w e (with b [u $F]))"}), 1)
	case 4:
		return fmt.Sprintf("(swap! %s %s)", place, choose(g, g.places[number]))
	case 5:
		return g.fill("(when (has? w e Some) (inc! (.z (get w e Some)) $F))", 1)
	case 6, 7, 8, 9:
		return fmt.Sprintf("(%s %s %s)", choose(g, []string{"inc!", "dec!", "bump!"}), place, operand(number))
	default:
		return fmt.Sprintf("(set! %s %s)", choose(g, g.places[k]), operand(k))
	}
}

// ending is sometimes a statement in which lanes bail after all their other work.
func (g *generator) ending() string {
	if g.IntN(2) == 0 {
		return ""
	}
	return g.fill("(when (< 7.5 b.u 9) "+choose(g, rareActions)+")", 1)
}

// generate returns a program whose stage runs one generated loop over full, ragged or sparse pages.
func generate(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.places = [4][]string{{"a.x", "a.y", "b.u"}, {"a.n", "b.k"}, {"a.flag"}, {"b.mood"}}
	g.names = g.places
	return prelude + fmt.Sprintf(`
(populate %s %s %s)
(defsystem work
  (let [^mut of 2.0 ^mut oi 5 ^mut sum-f 0.0 ^mut sum-i 0
        ^inout alias (.f (resource w R))
        lead (entity-new (slot-new 3) (generation-new 0))
        scale (fn [x] (* x of))]
    (each w [e : Entity ^mut a : A ^mut b : B :with [Chosen]]
      %s
      %s
      %s)
    (println of oi sum-f sum-i alias)))
(defstage update [work])
`, choose(g, []string{"9", "70", "512", "700", "1100"}), choose(g, []string{"1", "1", "0.9", "0.4", "0.06"}),
		choose(g, []string{"4", "300", "100000"}), g.statement(g.IntN(4)), g.block(1+g.IntN(3)), g.ending())
}
