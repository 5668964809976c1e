// Package orders dispatches its registries in many ways, or forgets to.
package orders

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/command"
)

type World struct{ Hook func(*World, *tandem.Tick) }

var (
	forgotten = command.NewRegistry[*World]() // want `^the commands registered in forgotten never run; call forgotten.Dispatch\(world, tick\) from Step$`
	stranded  = command.NewRegistry[*World]() // want `in stranded never run`
	excused   = command.NewRegistry[*World]() //tandemvet:ignore it only prints old replays
	empty     = command.NewRegistry[*World]()
	helped    = command.NewRegistry[*World]()
	passed    = command.NewRegistry[*World]()
	hooked    = command.NewRegistry[*World]()
	offered   = command.NewRegistry[*World]()
	Exported  = command.NewRegistry[*World]()
)

func init() {
	command.Register(forgotten, 1, "stop", stop)
	command.Register(stranded, 1, "stop", stop)
	command.Register(excused, 1, "stop", stop)
	command.Register(helped, 1, "stop", stop)
	command.Register(passed, 1, "stop", stop)
	command.Register(hooked, 1, "stop", stop)
	command.Register(offered, 1, "stop", stop)
	command.Register(Exported, 1, "stop", stop)
}

func stop(*World, tandem.Player, *bool) {}

func (w *World) FormatCommand(raw []byte) string { return forgotten.Format(raw) + empty.Format(raw) }

func (w *World) Step(t *tandem.Tick) {
	w.help(t)
	w.run(passed, t)
}

func (w *World) help(t *tandem.Tick)                             { helped.Dispatch(w, t) }
func (w *World) run(r *command.Registry[*World], t *tandem.Tick) { r.Dispatch(w, t) }
func (w *World) uncalled(t *tandem.Tick)                         { stranded.Dispatch(w, t) }

// An importer's Step may call Offer or Default.Hook.

func Offer(w *World, t *tandem.Tick) { offer(w, t) }
func offer(w *World, t *tandem.Tick) { offered.Dispatch(w, t) }
func hook(w *World, t *tandem.Tick)  { hooked.Dispatch(w, t) }

var Default = World{Hook: hook}
