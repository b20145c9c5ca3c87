package dag

// The limits on text input. Each is far above what a compiler writes, and is reported as an error.
const (
	MaxLineBytes  = 1 << 26 // in one line; a module's constant tables make the longest
	MaxChunkBytes = 1 << 30 // in the text of one function, or of one module
	MaxNodes      = 1 << 26 // in one function, leaves included
	MaxBlocks     = 1 << 22 // in one function
)

const (
	maxOps      = 1 << 16 // known and unknown together, as an Op has 16 bits
	maxWarnings = 100     // for one function; the rest are dropped
)
