//go:build !js

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/gdamore/tcell/v2"
	"github.com/spf13/cobra"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/examples/internal/terminal"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/rollback"
)

const (
	playHelp     = "Space pause  ←→ 5 s  , . frame  - + speed  Home End  1 2 take over  Esc quit"
	takeOverHelp = "WASD move  J jab  K sweep  L fireball  I throw  Space block  R back  Esc quit"
	skipFrames   = 5 * rules.Rate
	normalSpeed  = 8 // speeds are in eighths
)

func playCommand() *cobra.Command {
	var frame int64
	var headless bool
	command := &cobra.Command{
		Use:   "play FILE",
		Short: "Play a recording, also one that is still being written",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			file, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			player, err := replay.Open(file, newRecordedGame)
			if err == nil && command.Flags().Changed("frame") {
				if err = player.Seek(tandem.Frame(frame)); isDivergence(err) && !headless {
					err = nil // that is worth seeing
				}
			}
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			device, noScreen := terminal.Find(headless)
			if noScreen != nil {
				return playBlind(command.Context(), player, command.OutOrStdout())
			}
			t, err := openTheatre(device, player)
			if err != nil {
				return err
			}
			defer t.Close()
			return t.run(command.Context())
		},
	}
	command.Flags().Int64Var(&frame, "frame", 0, "start at frame `N`")
	command.Flags().BoolVar(&headless, "headless", false, "draw nothing, and play to the end at full speed")
	return command
}

func newRecordedGame(match tandem.Match) (tandem.Game, error) {
	if match.Game != rules.Name || match.Version != rules.Version {
		return nil, fmt.Errorf("the recording is of %q version %q, not %q version %q", match.Game, match.Version, rules.Name, rules.Version)
	}
	return rules.New(match)
}

func isDivergence(err error) bool { return errors.As(err, new(*replay.DivergedError)) }

func playBlind(ctx context.Context, player *replay.Playback, out io.Writer) (err error) {
	first := player.Frame()
	for err == nil && ctx.Err() == nil {
		err = player.Step()
	}
	fighters := &worldOf(player.Game()).Fighters
	fmt.Fprintf(out, "played %d frames from %d; rounds won: %s %d, %s %d\n",
		player.Frame()-first, first, playerNames[0], fighters[0].Wins, playerNames[1], fighters[1].Wins)
	if errors.Is(err, io.EOF) {
		return nil
	}
	return errors.Join(err, ctx.Err())
}

// theatre shows a recording, or an offline match that took over from it.
type theatre struct {
	*view
	player *replay.Playback
	paused bool
	speed  int
	due    int // eighths of a frame

	session *rollback.Session // after a take-over
	seat    []tandem.Player   // the viewer's in it
}

func openTheatre(device tcell.Screen, player *replay.Playback) (*theatre, error) {
	v, err := openView(device, worldOf(player.Game()), new(keyboard))
	return &theatre{view: v, player: player, speed: normalSpeed}, err
}

func (t *theatre) run(ctx context.Context) (err error) {
	// A keyframe may hold any numbers, such as a health that no bar can show.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the recording has a state that no duel reaches: %v", cause)
		}
	}()
	ticker := time.NewTicker(time.Second / rules.Rate)
	defer ticker.Stop()
	for ctx.Err() == nil && t.update(time.Now()) {
		<-ticker.C
	}
	return nil
}

// update is one turn of the main loop. It reports whether to go on.
func (t *theatre) update(now time.Time) bool {
	if t.Screen.Poll(t.press) {
		return false
	}
	if t.session != nil {
		t.tell(t.session.Update(now))
		t.trackSparks(t.session.Effects(), t.session.Frame())
		t.paint(t.session.Frame(), takeOverHelp, fmt.Sprintf("taken over at frame %d", t.player.Frame()))
		return true
	}
	if !t.paused {
		for t.due += t.speed; t.due >= normalSpeed; t.due -= normalSpeed {
			t.step()
		}
	}
	t.paint(t.player.Frame(), playHelp, t.progress())
	return true
}

func (t *theatre) press(key *tcell.EventKey) {
	if t.session != nil {
		if unicode.ToLower(key.Rune()) == 'r' {
			t.session, t.seat, t.world, t.sparks, t.notice = nil, nil, worldOf(t.player.Game()), nil, ""
		}
		t.keys.press(key)
		return
	}
	now := t.player.Frame()
	end, _ := t.player.End()
	switch key.Key() {
	case tcell.KeyLeft:
		t.seek(now - skipFrames)
	case tcell.KeyRight:
		t.seek(min(now+skipFrames, end))
	case tcell.KeyHome:
		t.seek(0)
	case tcell.KeyEnd:
		t.seek(end)
	}
	switch key.Rune() {
	case ' ':
		t.paused = !t.paused
	case ',':
		t.paused = true
		t.seek(now - 1)
	case '.':
		t.paused = true
		t.step()
	case '-':
		t.speed = max(t.speed/2, 1)
	case '+', '=':
		t.speed = min(t.speed*2, 16*normalSpeed)
	case '1', '2':
		t.tell(t.takeOver(tandem.Player(key.Rune() - '1')))
	}
}

func (t *theatre) seek(frame tandem.Frame) {
	t.sparks, t.notice = nil, ""
	t.tell(t.player.Seek(max(frame, t.player.Start())))
}

func (t *theatre) step() {
	err := t.player.Step()
	for _, event := range t.player.Events() {
		t.notice = printable(event.String())
	}
	tick := t.player.Tick()
	var effects []tandem.EffectEvent
	for _, effect := range tick.Emitted {
		effects = append(effects, tandem.EffectEvent{Effect: effect, Frame: tick.Frame, Status: tandem.EffectAppeared})
	}
	t.trackSparks(effects, t.player.Frame())
	t.paused = t.paused || isDivergence(err)
	t.tell(err)
}

// tell shows an error, unless it only says that there is no more to play for now.
func (t *theatre) tell(err error) {
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, replay.ErrIncomplete) && !errors.Is(err, tandem.ErrEnded) {
		t.notice = printable(err.Error())
	}
}

func printable(text string) string { return strings.Trim(strconv.QuoteToASCII(text), `"`) }

// takeOver gives the keyboard a seat and a bot the other. The session has a game
// of its own, so the recording waits where it is.
func (t *theatre) takeOver(seat tandem.Player) error {
	snapshot := t.player.Snapshot()
	game, err := rules.New(snapshot.Match)
	if err != nil {
		return err
	}
	world, bot := worldOf(game), rules.NewBot(1-seat, snapshot.Match.Seed)
	session, err := rollback.New(game, rollback.Config{
		Match:   snapshot.Match,
		Options: tandem.Options{From: &snapshot},
		Input: func(p tandem.Player, _ tandem.Frame, dst []byte) []byte {
			if p == seat {
				return t.keys.next().Append(dst)
			}
			return bot.Buttons(world).Append(dst)
		},
	})
	if err == nil {
		t.session, t.seat, t.world, t.notice, *t.keys = session, []tandem.Player{seat}, world, "", keyboard{}
	}
	return err
}

func (t *theatre) progress() string {
	const cells = 30
	start, now := t.player.Start(), t.player.Frame()
	end, err := t.player.End()
	full := int(cells * (min(now, end) - start) / max(end-start, 1))
	doing := fmt.Sprintf("×%g", float64(t.speed)/normalSpeed)
	switch {
	case t.paused:
		doing = "paused"
	case now >= end && errors.Is(err, replay.ErrIncomplete):
		doing = "waiting for more"
	case now >= end:
		doing = "the end"
	}
	return fmt.Sprintf("%s%s  frame %*d of %d  %-16s", strings.Repeat("█", full), strings.Repeat("░", cells-full), len(fmt.Sprint(end)), now, end, doing)
}

func (t *theatre) paint(frame tandem.Frame, help, status string) {
	t.Paint(func() {
		t.drawArena()
		t.drawSparks(frame)
		t.drawScore(t.seat)
		t.Center(middle, 5, yellow, t.banner(false))
		t.Center(middle, floorRow+1, dim, help)
		t.Center(middle, floorRow+2, plain, status)
		t.Center(middle, floorRow+3, dim, t.notice)
	})
}
