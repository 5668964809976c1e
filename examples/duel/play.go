//go:build !js

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/gdamore/tcell/v2"
	"github.com/spf13/cobra"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/internal/commentary"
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
				return playHeadless(command.Context(), player, command.OutOrStdout())
			}
			r, err := openReplayViewer(device, player)
			if err != nil {
				return err
			}
			defer r.Close()
			return r.run(command.Context())
		},
	}
	command.Flags().Int64Var(&frame, "frame", 0, "start at frame `N`")
	command.Flags().BoolVar(&headless, "headless", false, "draw nothing, and play to the end at full speed")
	return command
}

func newRecordedGame(match tandem.Match) (tandem.Game, error) {
	if match.Game != rules.Name || !slices.Contains(rules.Versions(), match.Version) {
		return nil, fmt.Errorf("the recording is of %q version %q, not %q version %s",
			match.Game, match.Version, rules.Name, strings.Join(rules.Versions(), " or "))
	}
	return rules.New(match)
}

func isDivergence(err error) bool { return errors.As(err, new(*replay.DivergedError)) }

func playHeadless(ctx context.Context, player *replay.Playback, out io.Writer) (err error) {
	first := player.Frame()
	for err == nil && ctx.Err() == nil {
		err = player.Step()
	}
	fighters := &worldOf(player.Game()).Fighters
	fmt.Fprintf(out, "played %d frames from %d; rounds won: %s %d, %s %d\n",
		player.Frame()-first, first, commentary.Names[0], fighters[0].Wins, commentary.Names[1], fighters[1].Wins)
	if errors.Is(err, io.EOF) {
		return nil
	}
	return errors.Join(err, ctx.Err())
}

// replayViewer shows a recording, or an offline match that took over from it.
type replayViewer struct {
	*view
	player *replay.Playback
	paused bool
	speed  int
	due    int // eighths of a frame

	session *rollback.Session // after a take-over
	seat    []tandem.Player   // the viewer's in it
}

func openReplayViewer(device tcell.Screen, player *replay.Playback) (*replayViewer, error) {
	v, err := openView(device, worldOf(player.Game()), tandem.Options{}, new(keyboard))
	return &replayViewer{view: v, player: player, speed: normalSpeed}, err
}

func (r *replayViewer) run(ctx context.Context) (err error) {
	// A keyframe may hold any numbers, such as a health that no bar can show.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the recording has a state that no duel reaches: %v", cause)
		}
	}()
	ticker := time.NewTicker(time.Second / rules.Rate)
	defer ticker.Stop()
	for ctx.Err() == nil && r.update(time.Now()) {
		<-ticker.C
	}
	return nil
}

// update is one turn of the main loop. It reports whether to go on.
func (r *replayViewer) update(now time.Time) bool {
	if r.Screen.Poll(r.press) {
		return false
	}
	if r.session != nil {
		r.tell(r.session.Update(now))
		r.trackSparks(r.session.Effects(), r.session.Frame())
		r.paint(r.session.Frame(), takeOverHelp, fmt.Sprintf("taken over at frame %d", r.player.Frame()))
		return true
	}
	if !r.paused {
		for r.due += r.speed; r.due >= normalSpeed; r.due -= normalSpeed {
			r.step()
		}
	}
	r.paint(r.player.Frame(), playHelp, r.progress())
	return true
}

func (r *replayViewer) press(key *tcell.EventKey) {
	if r.session != nil {
		if unicode.ToLower(key.Rune()) == 'r' {
			r.session, r.seat, r.world, r.sparks, r.notice = nil, nil, worldOf(r.player.Game()), nil, ""
		}
		r.keys.press(key)
		return
	}
	now := r.player.Frame()
	end, _ := r.player.End()
	switch key.Key() {
	case tcell.KeyLeft:
		r.seek(now - skipFrames)
	case tcell.KeyRight:
		r.seek(min(now+skipFrames, end))
	case tcell.KeyHome:
		r.seek(0)
	case tcell.KeyEnd:
		r.seek(end)
	}
	switch key.Rune() {
	case ' ':
		r.paused = !r.paused
	case ',':
		r.paused = true
		r.seek(now - 1)
	case '.':
		r.paused = true
		r.step()
	case '-':
		r.speed = max(r.speed/2, 1)
	case '+', '=':
		r.speed = min(r.speed*2, 16*normalSpeed)
	case '1', '2':
		r.tell(r.takeOver(tandem.Player(key.Rune() - '1')))
	}
}

func (r *replayViewer) seek(frame tandem.Frame) {
	r.sparks, r.notice = nil, ""
	r.tell(r.player.Seek(max(frame, r.player.Start())))
}

func (r *replayViewer) step() {
	err := r.player.Step()
	for _, event := range r.player.Events() {
		r.notice = cmp.Or(printable(commentary.Notice(event)), r.notice)
	}
	tick := r.player.Tick()
	var effects []tandem.EffectEvent
	for _, effect := range tick.Emitted {
		effects = append(effects, tandem.EffectEvent{Effect: effect, Frame: tick.Frame, Status: tandem.EffectAppeared})
	}
	r.trackSparks(effects, r.player.Frame())
	r.paused = r.paused || isDivergence(err)
	r.tell(err)
}

// tell shows an error, unless it only says that there is no more to play for now.
func (r *replayViewer) tell(err error) {
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, replay.ErrIncomplete) && !errors.Is(err, tandem.ErrEnded) {
		r.notice = printable(err.Error())
	}
}

func printable(text string) string { return strings.Trim(strconv.QuoteToASCII(text), `"`) }

// takeOver gives the keyboard a seat and a bot the other. The session has a game
// of its own, so the recording waits where it is.
func (r *replayViewer) takeOver(seat tandem.Player) error {
	snapshot := r.player.Snapshot()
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
				return r.keys.next().Append(dst)
			}
			return bot.Buttons(world).Append(dst)
		},
	})
	if err == nil {
		r.session, r.seat, r.world, r.notice, *r.keys = session, []tandem.Player{seat}, world, "", keyboard{}
	}
	return err
}

func (r *replayViewer) progress() string {
	const cells = 30
	start, now := r.player.Start(), r.player.Frame()
	end, err := r.player.End()
	full := int(cells * (min(now, end) - start) / max(end-start, 1))
	doing := fmt.Sprintf("×%g", float64(r.speed)/normalSpeed)
	switch {
	case r.paused:
		doing = "paused"
	case now >= end && errors.Is(err, replay.ErrIncomplete):
		doing = "waiting for more"
	case now >= end:
		doing = "the end"
	}
	return fmt.Sprintf("%s%s  frame %*d of %d  %-16s", strings.Repeat("█", full), strings.Repeat("░", cells-full), len(fmt.Sprint(end)), now, end, doing)
}

func (r *replayViewer) paint(frame tandem.Frame, help, status string) {
	r.Paint(func() {
		r.drawArena()
		r.drawSparks(frame)
		r.drawScore(r.seat)
		r.drawBanner(commentary.OfWorld(r.world))
		r.Center(middle, floorRow+1, dim, help)
		r.Center(middle, floorRow+2, plain, status)
		r.Center(middle, floorRow+3, dim, r.notice)
	})
}
