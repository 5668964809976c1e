using Tandem.Interop;

namespace Tandem
{
    /// <summary>Checks recordings. To watch one, see <see cref="Playback"/>.</summary>
    public static unsafe class Replay
    {
        /// <summary>
        /// Plays a recording into a game, compares every hash, and throws unless all match.
        /// <see cref="Game.Start"/> is the place to refuse another game's replay.
        /// </summary>
        public static Report Verify(string path, Game game)
        {
            Verify(path, game, out Report report);
            return report;
        }

        /// <summary>The same, but <paramref name="report"/> is set before any exception too, and says how far the check came.</summary>
        public static void Verify(string path, Game game, out Report report)
        {
            report = default;
            using var scratch = new Scratch();
            using var host = new GameHost(game);
            tandem_game rawGame = host.Attach();
            var raw = new tandem_report { size = (uint)sizeof(tandem_report) };
            Result result = Native.tandem_replay_verify(scratch.Text(path), &rawGame, &raw);
            report = new Report(raw);
            host.Check(result);
        }
    }
}
