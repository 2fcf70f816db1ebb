package check

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const prelude = `(defenum Mood [:calm :angry]) (defopaque Mass :int) (defstruct Cell [x : int y : int])
(defcomponent Pos [x : float y : float]) (defstruct Guard [mood : Mood hp : int = 3]) (defresource Score [n : int])
`

// Each source is paired with the type of its last form.
func TestInferredTypes(t *testing.T) {
	for _, c := range [][2]string{
		{`(+ 1 2.5)`, "float"},
		{`(if true 1 2.5)`, "float"},
		{`[[1 2] [1.5] []]`, "(Vec (Vec float))"},
		{`{:a [1] :b [2.5]}`, "(Map keyword (Vec float))"},
		{`[:calm (.mood (Guard))]`, "(Vec Mood)"},
		{`(if true 1 "a")`, "nil"},
		{`(* 2 (Cell 1 2))`, "Cell"},
		{`(+ (Pos 1 2) (Cell 1 2) (Vec2 1 1))`, "Pos"},
		{`(dot (Cell 1 2) (Cell 1 2))`, "int"},
		{`(dot (Cell 1 2) (Pos 1 2))`, "float"},
		{`(cross (Vec3 1 0 0) (Vec3 0 1 0))`, "Vec3"},
		{`(lerp (Pos 0 0) (Vec2 1 1) 1)`, "Pos"},
		{`(max "a" "b" "c")`, "str"},
		{`(:: (:: 3 Mass) float)`, "float"},
		{`(:: (repeat 3 (repeat 3 :calm)) (Vec (Vec Mood)))`, "(Vec (Vec Mood))"},
		{`(contains? [:calm :angry] (.mood (Guard)))`, "bool"},
		{`(concat [1] [2.5])`, "(Vec float)"},
		{`(:: [inc dec] (Vec (Fn [int] int)))`, "(Vec (Fn [int] int))"},
		{`(map Cell [1] [2])`, "(Vec Cell)"},
		{`(map str [1])`, "(Vec str)"},
		{`(reduce + 0 [1.5])`, "float"},
		{`(reduce (fn [all x] (concat all [x])) [] [1])`, "(Vec int)"},

		// Recursion.
		{`(defn f [n] (if (< n 2) 1 (* n (f (- n 1))))) (f 3.0)`, "float"},
		{`(defn f [n] (if (> n 0) (* 0.5 (f (- n 1))) 1)) (f 3)`, "float"},
		{`(defn e? [n] (if (= n 0) true (o? (- n 1)))) (defn o? [n] (if (= n 0) false (e? (- n 1)))) (o? 3)`, "bool"},
		{`(defn a [n] (b n)) (defn b [n] (if (> n 0) (c n) [n])) (defn c [n] (concat (a (dec n)) (b 0))) (a 1)`, "(Vec int)"},
		{`(defn f [n] (if (= n 0) [] (let [^mut r (f (- n 1))] (push! r n) r))) (f 3)`, "(Vec int)"},
		{`(defn f [n xs] (if (= n 0) (len xs) (f (- n 1) []))) (f 3 [])`, "int"},
		{`(defn f [n acc] (if (= n 0) acc (f (- n 1) (+ acc 0.5)))) (f 3 0)`, "float"},
		{`(defn f [n] (+ 1 (f n))) (f 3)`, "never"},
		{`(* (Pos (error "x") 1) 2)`, "Pos"},
		{`((error "x") [1])`, "never"},
		{`(defn f [] (while true (when (> (rand) 0.5) (return 1)))) (f)`, "int"},
		{`(def f (fn [n : int] (if (= n 0) 1 (* n (f (- n 1)))))) f`, "(Fn [int] int)"},
		{`(def fs [(fn [] (len fs))]) fs`, "(Vec (Fn [] int))"},
		{`(def ^mut fs []) (defn f [] (push! fs f)) fs`, "(Vec (Fn [] nil))"},
		{`(defstruct T [kids : (Vec T)]) (defn size [t] (+ 1 (sum (map size t.kids)))) (size (T))`, "int"},
		{`(defstruct T [kids : (Vec T)]) (defn deep [t] (reduce max 0 (map (fn [k] (inc (deep k))) t.kids))) (deep (T))`, "int"},

		// Functions as values.
		{`(defn adder [n] (fn [x] (+ x n))) ((adder 1) 2.5)`, "float"},
		{`(def id (fn [x] x)) [(id 1) (len (id "a"))]`, "(Vec int)"},
		{`(defn f [x : int] x) (defn g [x : int] 2) (defn pick [a b] (if true a b)) (pick f g)`, "(Fn [int] int)"},
		{`(defn bump [^inout n : int] (inc! n)) (defn on [f] (let [^mut n 0] (f n) n)) (on bump)`, "int"},
		{`(defn run [w : int] (spawn! w)) (make-system 0 0 run)`, "System"},
		{`(defn fail [] (error "x")) [fail]`, "(Vec (Fn [] nil))"},
		{`(defn set-mood [^inout g m] (set! g.mood m) m) (let [^mut g (Guard)] (set-mood g :angry))`, "Mood"},
		{`(defn flip [m] (case m :calm :angry :angry :calm)) (.mood (Guard (flip (.mood (Guard))) 1))`, "Mood"},
		{`(defn f [c] (if c (println) (spawn! world))) (defn g [] (f true)) (g)`, "nil"},

		// Type variables.
		{`(def ^mut xs []) (defn f [] (map (fn [p] p.x) xs)) (defn g [] (push! xs (Pos 1 2))) (f)`, "(Vec float)"},
		{`(let [^mut xs []] (when (not (empty? xs)) (println (.x (last xs)))) (push! xs (Cell 1 2)) xs)`, "(Vec Cell)"},
		{`(let [^mut m {}] (set! (get m "a") (+ (get m "a" 0) 1.5)) m)`, "(Map str float)"},
		{`(let [^mut m {}] (set! (get m 1) (concat (get m 1 []) ["a"])) m)`, "(Map int (Vec str))"},
		{`(let [^mut m {}] (set! (get m 1) []) (push! (get m 1) :a) m)`, "(Map int (Vec keyword))"},
		{`(let [^mut xs []] (contains? xs :calm) (push! xs (.mood (Guard))) xs)`, "(Vec Mood)"},
		{`(let [^mut xs []] (dotimes [_ 3] (push! xs (if (empty? xs) 1 (+ 1 (last xs))))) xs)`, "(Vec int)"},
		{`(defn add [^inout xs x] (push! xs x)) (let [^mut xs []] (add xs 1.5) xs)`, "(Vec float)"},
		{`(let [^mut es (events-new)] (events-send! es "a") es)`, "(Events str)"},
		{`(def ^mut a []) (def ^mut b []) (defn f [] (.x (first b))) (defn g [] (push! b (first (first a)))) (push! a [(Cell)]) (f)`, "int"},
		{`(println [] (len {}) (= [] [])) []`, "(Vec nil)"},
		{`(defn none [] []) (let [^mut a (none) ^mut b (none)] (push! a 1) (push! b "s") {a b})`, "(Map (Vec int) (Vec str))"},
		{`(defn deep [n : int] (if (> n 0) (deep (dec n)) [])) (defn none [] (deep 2)) {(concat (none) [1]) (concat (none) ["s"])}`, "(Map (Vec int) (Vec str))"},
		{`(def ^mut fs []) (push! fs (fn [x] x)) (push! fs (fn [x : int] 1)) fs`, "(Vec (Fn [int] int))"},
		{`(for [m : Mood [:calm]] m)`, "(Vec Mood)"},
		{`(defn idle [] :calm) [(idle) (.mood (Guard))]`, "(Vec Mood)"},
		{`(defstruct T [run : (Fn [] nil)]) (defn later [f] (T f)) (later (fn [] 1))`, "T"},
		{`(defn go [n k] (if (= n 0) (k 1) (go (dec n) (fn [v : int] (k (* n v)))))) (go 3 (fn [v : int] v))`, "int"},
		{`((if true inc dec) 1.5)`, "float"},
		{`(defn pick [k] (case k :add + :max max)) {((pick :add) 1 2) ((pick :max) 1.5 2)}`, "(Map int float)"},
		{`(let [f (if true min (fn [a b] a))] (sort-by (fn [n] (f n 0)) [1]) f)`, "(Fn [int int] int)"},
		{`(def ^mut hooks []) (doseq [f hooks] (f 1)) hooks`, "(Vec (Fn [int] nil))"},
		{`(def ^mut hooks []) (doseq [f hooks] (f 1)) (push! hooks (fn [x : float] x)) hooks`, "(Vec (Fn [float] float))"},
		{`(sum [])`, "int"},
		{`(let [c (make-read-cap 0)] ((fn [c : (ReadCap Pos)] 1) c) c)`, "(ReadCap Pos)"},
		{`(def Heat-cid 4) (make-read-cap Heat-cid)`, "(ReadCap Heat)"},
	} {
		t.Run(c[0], func(t *testing.T) { assert.Equal(t, c[1], lastForm(accepted(t, prelude+c[0])).Result.String()) })
	}
}
