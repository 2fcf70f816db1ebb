package rt

// stackSegment is how many nested closures one goroutine takes. Here they also nest on the
// JavaScript engine's stack of about a megabyte, which only a change of goroutine unwinds.
const stackSegment = 1 << 11
