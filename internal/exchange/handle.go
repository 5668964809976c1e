package exchange

// Handle lets a public type hold an Engine that another package made, and export
// nothing for that. The type embeds it under an unexported alias.
type Handle struct {
	_      [0]func() // keeps embedders from being comparable, which could never be taken back
	engine *Engine
}

// Embedder is a type that embeds a Handle.
type Embedder interface{ handle() *Handle }

func (h *Handle) handle() *Handle { return h }

// Attach puts an engine into an embedder, and returns that.
func Attach[E Embedder](embedder E, e *Engine) E {
	embedder.handle().engine = e
	return embedder
}

// Of returns an embedder's engine. That of a zero one has ended.
func Of(embedder Embedder) *Engine {
	h := embedder.handle()
	if h.engine == nil {
		h.engine = newEnded()
	}
	return h.engine
}
