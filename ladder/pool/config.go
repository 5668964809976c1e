// Package pool makes a game server or a relay work for a ladder: it registers, sends heartbeats, plays
// the matches that it is given, reports them, and drains. A game's whole pooled server is
//
//	func main() {
//		pool.Main(host.Config{
//			New: rules.New, // a tandem.Finisher and a tandem.Ranker
//			Server: authority.ServerConfig{Match: tandem.Match{Game: "arena", Version: "1", Rate: 60}},
//		})
//	}
//
// A relay needs no program of its own: the relay command takes --ladder. See [the guide].
//
// [the guide]: https://github.com/tandem/tandem/blob/main/docs/ladder-pool.md
package pool

import (
	"cmp"
	"crypto/ed25519"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/authority/ticket"
	"github.com/tandem/tandem/internal/flagenv"
	"github.com/tandem/tandem/internal/textfile"
	"github.com/tandem/tandem/ladder"
)

// Config needs Ladder and Key.
type Config struct {
	// Ladder is its URL. Instances may be listed with commas.
	Ladder string
	// Key is the ladder's server key.
	Key string
	// PublicKeys verify rosters and seat tickets. Nil takes the ladder's word, from its /keys.pem.
	PublicKeys []ed25519.PublicKey
	// Region is one of the ladder's. Empty serves any.
	Region string
	// Address is where players reach a server, as HOST:PORT, or a relay's signal server. Empty means the
	// address that Agones gives, or else the one that is listened at or dialled.
	Address string
	// WebAddress is the URL at which browsers reach a server's /rtc. Empty means that of WebListen, if that names one host.
	WebAddress string
	// Prepare, if set, may change a server's settings for a match, as to put the players' names into its Setup.
	// No match is running meanwhile.
	Prepare func(Roster, *authority.ServerConfig)
	// Logger is told of matches and of the ladder's absence. Nil means that of a server's host.Config, or else silence.
	Logger *slog.Logger

	arrival time.Duration // a test's
}

// Roster is who is to play a match at its start.
type Roster struct {
	Match, Mode string
	Ranked      bool
	Teams       int // 0 means none
	Players     []ladder.Entrant
}

// DefaultDrain is how long a command waits for its matches after SIGTERM, since one that is cut short is void.
const DefaultDrain = 10 * time.Minute

// Flags adds --ladder and the flags that go with it to a command's. Call settle after parsing. It takes
// each that was not given from its variable, such as TANDEM_POOL_LADDER_KEY, and reads the files.
// Ladder then stays empty if the command is not to join a pool.
func (c *Config) Flags(flags *pflag.FlagSet) (settle func() error) {
	var key, keyFile, publicFile string
	f := pflag.NewFlagSet("", pflag.ContinueOnError)
	f.SortFlags = false
	f.StringVar(&c.Ladder, "ladder", c.Ladder, "take matches from the ladder at `URL`")
	f.StringVar(&key, "ladder-key", "", "the ladder's server `KEY`; a variable or --ladder-key-file keeps it out of the process list")
	f.StringVar(&keyFile, "ladder-key-file", "", "read the ladder's server key from `FILE`")
	f.StringVar(&publicFile, "ladder-public-key", "", "believe only rosters that a PEM public key in `FILE` verifies (default: ask the ladder)")
	f.StringVar(&c.Region, "ladder-region", c.Region, "serve the ladder's region with this `NAME` (default: any)")
	f.StringVar(&c.Address, "public-address", c.Address, "have the ladder send players to `ADDR`: a server's HOST:PORT, or a relay's signal server")
	f.StringVar(&c.WebAddress, "public-web-address", c.WebAddress, "have the ladder send browsers to a server's /rtc at `URL`")
	flags.AddFlagSet(f)

	return func() (err error) {
		f.VisitAll(func(flag *pflag.Flag) {
			if flag.Changed && strings.TrimSpace(flag.Value.String()) == "" { // as from a shell's unset variable
				err = fmt.Errorf("--%s is empty", flag.Name)
			}
		})
		var overridden []string
		if f.Changed("ladder-key") || f.Changed("ladder-key-file") {
			overridden = []string{"ladder-key", "ladder-key-file"}
		}
		if err = cmp.Or(err, flagenv.Fill(f, "TANDEM_POOL_", overridden...)); err != nil {
			return err
		}
		if c.Ladder == "" && cmp.Or(c.Region, c.Address, c.WebAddress, keyFile, publicFile) != "" {
			return errors.New("the settings for a ladder's pool need its address (--ladder)")
		}
		return c.readKeys(key, keyFile, publicFile)
	}
}

func (c *Config) readKeys(key, keyFile, publicFile string) error {
	if keyFile != "" && key != "" {
		return errors.New("give --ladder-key or --ladder-key-file, or the variable of one of them, but not both")
	}
	if c.Key = cmp.Or(key, c.Key); keyFile != "" {
		text, err := textfile.Read(keyFile)
		if err != nil {
			return fmt.Errorf("--ladder-key-file: %w", err)
		}
		if c.Key = strings.TrimSpace(string(text)); c.Key == "" {
			return fmt.Errorf("--ladder-key-file: %s is empty", keyFile)
		}
	}
	if publicFile == "" {
		return nil
	}
	text, err := textfile.Read(publicFile)
	if err == nil {
		c.PublicKeys, err = ticket.ParsePublicKeys(text)
	}
	if err != nil {
		return fmt.Errorf("--ladder-public-key: %w", err)
	}
	return nil
}
