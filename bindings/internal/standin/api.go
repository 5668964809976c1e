// Package standin is GGPO's sessions, on Tandem's engine. It has no cgo: bindings/ggpo gives it the
// game, and its names and numbers are those of ggponet.h.
//
// In GGPO the game says when a frame runs, and steps itself. So the engine never calls this game. It
// is given a [mode] that reads each frame's inputs from the logs, and confirms a frame once the game
// has run it on the true ones. The state that it hashes is the game's checksum.
package standin

import "time"

// Code is a GGPOErrorCode.
type Code int

// The codes.
const (
	GeneralFailure Code = iota - 1
	OK
	InvalidSession
	InvalidPlayerHandle
	PlayerOutOfRange
	PredictionThreshold
	Unsupported
	NotSynchronized
	InRollback
	_ // INPUT_DROPPED, which GGPO never returns either
	PlayerDisconnected
	TooManySpectators
	InvalidRequest
)

// Handle is a GGPOPlayerHandle.
type Handle int

// PlayerType is a GGPOPlayerType.
type PlayerType int

// The types.
const (
	Local PlayerType = iota
	Remote
	Spectator
)

// Player is a GGPOPlayer.
type Player struct {
	Type   PlayerType
	Number int // from 1
	Host   string
	Port   uint16
}

// EventCode is a GGPOEventCode.
type EventCode int

// The events.
const (
	Connected EventCode = iota + 1000
	Synchronizing
	Synchronized
	Running
	Disconnected
	TimeSync
	Interrupted
	Resumed
)

// Event is a GGPOEvent. Values are the ints of its union, in order.
type Event struct {
	Code   EventCode
	Values [3]int
}

// Stats are GGPONetworkStats.
type Stats struct {
	SendQueue, ReceiveQueue, Ping, KilobitsSent, LocalFramesBehind, RemoteFramesBehind int
}

// State is what save_game_state gave. Only the game knows what Buffer means.
type State struct {
	Buffer   uintptr
	Length   int
	Checksum int32
}

// Game is the GGPOSessionCallbacks. Any of them may call the session.
type Game interface {
	Save(frame int) State
	Load(State)
	Free(State)
	// Advance synchronizes, steps and advances, once.
	Advance()
	Log(file string, state State)
	Notify(Event)

	// Bytes returns a state's buffer, until that is freed.
	Bytes(State) []byte
	// Closed reports whether the game has closed its session from a callback, and is called no more.
	Closed() bool
	// Warn tells the developer what GGPO's API has no way to say.
	Warn(text string)
	// Abort stops the program.
	Abort()
}

// Session is a GGPOSession. It is not safe for concurrent use.
type Session interface {
	AddPlayer(Player) (Handle, Code)
	SetFrameDelay(player Handle, frames int) Code
	SetDisconnectTimeout(time.Duration) Code
	SetDisconnectNotifyStart(time.Duration) Code
	Idle() Code
	AddLocalInput(player Handle, input []byte) Code
	Synchronize(inputs []byte) (disconnected int, code Code)
	Advance() Code
	Disconnect(player Handle) Code
	Stats(player Handle) (Stats, Code)
	// Desync returns the first frame whose result is known to differ, or -1.
	Desync() int
	// Close frees all saved states, and calls nothing else of the game. No callback may be running.
	Close()
}

// Config is what every session is started with.
type Config struct {
	Game      Game
	Name      string
	Players   int
	InputSize int
	// Stateless is a spectator without save_game_state, which so has nothing to compare.
	Stateless bool
	Settings
	// Clock is nil, but in tests.
	Clock Clock
}

// Clock is time.
type Clock interface {
	Now() time.Time
	Sleep(time.Duration)
}

type realClock struct{}

func (realClock) Now() time.Time        { return time.Now() }
func (realClock) Sleep(d time.Duration) { time.Sleep(d) }
