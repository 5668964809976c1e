package exchange

// Handle lets a public type hold an Engine that another package made, and export
// nothing for that. The type embeds it under an unexported alias.
type Handle struct {
	_      [0]func() // keeps holders from being comparable, which could never be taken back
	engine *Engine
}

// Holder is a type that embeds a Handle.
type Holder interface{ handle() *Handle }

func (h *Handle) handle() *Handle { return h }

// Attach puts an engine into a holder, and returns that.
func Attach[H Holder](holder H, e *Engine) H {
	holder.handle().engine = e
	return holder
}

// Of returns a holder's engine.
func Of(holder Holder) *Engine { return holder.handle().engine }
