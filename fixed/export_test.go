package fixed

// The plain loops, as the baselines of benchmarks.
var (
	MulAddLoop       = mulAddLoop
	SquaredDistsLoop = squaredDistsLoop
	AppendWithinLoop = appendWithinLoop
)

// VectorUnit says whether anything but those loops runs.
var VectorUnit = vectorUnit
