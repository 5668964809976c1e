//go:build !js

package host

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/tandem/tandem/internal/flagenv"
	"github.com/tandem/tandem/internal/httpserve"
	"github.com/tandem/tandem/internal/textfile"
	"github.com/tandem/tandem/transport"
)

const (
	variablePrefix = "TANDEM_HOST_"
	defaultDrain   = 25 * time.Second // within the 30 that Kubernetes allows by default
)

// Main is a dedicated server's main function. It reads the flags and the environment, for which cfg
// has the defaults, and calls [Host.RunUntilSignal]. A Drain of 0 means 25 s here.
// On an error it exits with its [ExitCode].
func Main(cfg Config) {
	if err := serve(cfg, os.Args, os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(ExitCode(err))
	}
}

// ExitCode is 0 for nil, 3 if too few players came, which another start would not mend, and otherwise 1.
func ExitCode(err error) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errUnattended):
		return 3
	}
	return 1
}

func serve(cfg Config, args []string, out, log io.Writer) error {
	name := filepath.Base(args[0])
	flags := pflag.NewFlagSet(name, pflag.ContinueOnError)
	flags.SortFlags = false
	flags.Usage = func() {
		fmt.Fprintf(out, "Usage: %s [flags]\n\nA flag can also come from the environment: --key-file is %sKEY_FILE.\n\n%s", name, variablePrefix, flags.FlagUsages())
	}
	cfg.Drain = cmp.Or(cfg.Drain, defaultDrain)
	settle := cfg.Flags(flags)
	printKey := flags.Bool("print-client-key", false, "print the key to give to clients, and exit")
	switch err := flags.Parse(args[1:]); {
	case errors.Is(err, pflag.ErrHelp):
		return nil
	case err != nil:
		return err
	case flags.NArg() > 0: // not repeated, as it may be part of a key
		return errors.New("only flags are taken, and a value with spaces needs quotes; see --help")
	}
	if err := settle(log); err != nil {
		return err
	}
	if *printKey {
		return printClientKey(out, cfg.Key)
	}
	h, err := Listen(cfg)
	if err != nil {
		return err
	}
	return h.RunUntilSignal()
}

func printClientKey(out io.Writer, key transport.Key) error {
	if key == "" {
		return errNoKey
	}
	key, err := key.ForClients()
	if err == nil {
		_, err = fmt.Fprintln(out, key)
	}
	return err
}

// Flags adds the operator's settings to a command's flags, with c's values as their defaults. Call
// settle after parsing. It takes each that was not given from its TANDEM_HOST_ variable, and reads the
// key. Unless c has a Logger, it makes one that writes to log.
func (c *Config) Flags(flags *pflag.FlagSet) (settle func(log io.Writer) error) {
	var (
		key, keyFile string
		level        slog.Level
		logJSON      bool
	)
	f := pflag.NewFlagSet("", pflag.ContinueOnError)
	f.SortFlags = false
	f.StringVar(&c.Listen, "listen", cmp.Or(c.Listen, defaultListen), "take UDP and TCP at `ADDR`; the host 0.0.0.0 lets other machines in, and port 0 picks a free one")
	f.StringVar(&key, "key", "", "use this transport `KEY`; --key-file keeps it out of the process list")
	f.StringVar(&keyFile, "key-file", "", "read the transport key from `FILE`")
	f.StringVar(&c.TicketKeys, "ticket-keys", c.TicketKeys, "require tickets that a PEM public key in `FILE` verifies")
	f.StringVar(&c.MatchID, "match", c.MatchID, "the match's `ID`, which tickets and the save must have")
	f.StringVar(&c.Record, "record", c.Record, "write each match's replay to `FILE`, with a number if that exists")
	f.StringVar(&c.Save, "save", c.Save, "keep the unfinished match in `FILE`, and resume from it")
	f.StringVar(&c.WebListen, "web-listen", c.WebListen, "let browsers in: serve their WebRTC offers and the game's page at `ADDR`")
	f.IntVar(&c.WebRTC.Port, "webrtc-port", c.WebRTC.Port, "take WebRTC at this UDP `PORT` (default: a free one)")
	f.StringVar(&c.WebRTC.PublicIP, "public-ip", c.WebRTC.PublicIP, "the `IP` at which browsers reach --webrtc-port")
	f.StringSliceVar(&c.WebRTC.Origins, "origin", c.WebRTC.Origins, "let web pages at `PATTERN` connect, such as *.example.com (default: own host)")
	f.StringVar(&c.MetricsListen, "metrics-listen", c.MetricsListen, "serve /healthz, /readyz and /metrics at `ADDR`")
	f.DurationVar(&c.Drain, "drain", c.Drain, "longest wait, after SIGTERM, for the match to end")
	f.BoolVar(&c.Agones, "agones", c.Agones, "speak to the Agones sidecar, and begin once allocated")
	if c.Logger == nil {
		f.TextVar(&level, "log-level", slog.LevelInfo, "log at `LEVEL` debug, info, warn or error")
		f.BoolVar(&logJSON, "log-json", false, "log JSON lines")
	}
	flags.AddFlagSet(f)

	return func(log io.Writer) error {
		var overridden []string
		if f.Changed("key") || f.Changed("key-file") {
			overridden = []string{"key", "key-file"}
		}
		if err := flagenv.Fill(f, variablePrefix, overridden...); err != nil {
			return err
		}
		if f.Changed("ticket-keys") && c.TicketKeys == "" { // as from a shell's unset variable
			return errors.New("--ticket-keys needs a file's name")
		}
		c.WebRTC.Origins = strings.Fields(strings.Join(c.WebRTC.Origins, " "))
		c.Logger = cmp.Or(c.Logger, httpserve.Logger(log, level, logJSON))
		given, err := readKey(key, keyFile)
		c.Key = cmp.Or(given, c.Key)
		return err
	}
}

// readKey returns no key if it is given none. Its errors never repeat one.
func readKey(text, file string) (transport.Key, error) {
	source := "--key"
	switch {
	case text == "" && file == "":
		return "", nil
	case text != "" && file != "":
		return "", errors.New("give --key or --key-file, or the variable of one of them, but not both")
	case file != "":
		data, err := textfile.Read(file)
		if _, notAKey := transport.ParseKey(file); err != nil && notAKey == nil {
			return "", errors.New("--key-file needs a file's name, and was given a key")
		}
		if err != nil {
			return "", fmt.Errorf("--key-file: %w", err)
		}
		text, source = string(data), "--key-file "+file
	}
	key, err := transport.ParseKey(text)
	if err != nil {
		return "", fmt.Errorf("%s: %w", source, err)
	}
	return key, nil
}
