package ir

// Needs is everything that running a piece of code may touch, through every function it names.
// Each slice is sorted by ID, and may be shared. What is written is not also listed as read.
// Effects other than OutsideOnly come only from the functions that it may call.
type Needs struct {
	Reads, Writes               []*Key
	ReadsGlobals, WritesGlobals []*Global
	// Watches are the keys under :added or :changed, and Near those that each-near searches.
	Watches, Near []*Key
	// Unfollowed are the keys that it may reach through a call or a storage that cannot be followed: none, or all.
	Unfollowed []*Key
	Effects    Effect
}

// Effect is a set of things that code does, beyond touching keys and globals.
type Effect uint32

// The effects.
const (
	Spawns         Effect = 1 << iota // spawns or despawns
	CallsHost                         // calls a host function that is not pure
	CallsUnknown                      // makes a call that cannot be followed
	UsesCaptured                      // uses a ^mut binding captured from outside itself
	UsesOtherWorld                    // uses a world that is not plainly its w
	Exits                             // calls exit
	OutsideOnly                       // does what no running system may
	Prints                            // writes to standard output or error
	Draws                             // takes from the random stream
	Stops                             // calls stop!
	AsksStopped                       // calls stopped?
	SetsBySlot                        // sets a component by Slot
	AsksEntities                      // asks which entities exist
	Removes                           // takes a component from an entity
	MovesCursor                       // reads events or removals
	ReadsWorld                        // depends on a world's state
	ChangesWorld                      // changes a world's state
	UsesStorage                       // reaches a raw storage as a value
	Faults                            // may fail or exit, other than by passing a limit

	// RunsAlone are the effects that keep a system from sharing a wave.
	RunsAlone = Spawns | CallsHost | CallsUnknown | UsesCaptured | UsesOtherWorld | Exits
)
