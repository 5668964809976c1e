using System;
using System.IO;
using Tandem;
using static Tests.Assert;
using static Tests.Runner;

namespace Tests
{
    /// <summary>Offline matches and their replays.</summary>
    internal static class PlayTests
    {
        public static void Run()
        {
            Test("the library is of this header", () => Equal(Library.AbiVersion, Library.LoadedAbiVersion));

            Test("a match reaches the game whole, in UTF-8", () =>
            {
                var game = new Tally();
                var match = new Match { Game = "zähl 🎲", Version = "二", Rate = 30, Seed = ulong.MaxValue, Players = 2, Seats = new ushort[] { 0, 0 }, Setup = new byte[] { 4, 0 } };
                Session.StartPeer(game, match, config: new SessionConfig { RecordPath = "ü.rep" }).Dispose();
                Match got = game.Match!;
                Equal("zähl 🎲 二 30 18446744073709551615 2 0 04-00", $"{got.Game} {got.Version} {got.Rate} {got.Seed} {got.Players} {got.Seats![1]} {BitConverter.ToString(got.Setup)}");
                True(File.Exists("ü.rep"), "the path is kept");
            });

            Test("inputs and commands reach Step, and effects come back", () =>
            {
                var game = new Tally();
                using Session session = game.Offline(new SessionConfig { MaxDelay = 0 });
                session.Submit(0, new byte[] { 1, 2 });
                session.SubmitAt(1, 5, new byte[] { 4 });
                game.AdvanceTo(10);
                Equal(7000 + 3 * game.Frames, game.Sum);
                True(session.TryNextEffect(out EffectEvent next), "there is an effect");
                Equal($"9 {next.Frame} 1 2 3", $"{next.Effect.Kind} {next.Effect.Id} {next.Effect.Arg0} {next.Effect.Arg1} {next.Effect.Arg2}");
                True(session.Status is { Phase: Phase.Playing, LocalPlayers: 3, TimeLeft: null }, "the status is of play");
                Equal(game.Frames, (int)session.Status.Frame);
                session.SetDelay(3, 3);
                while (session.Stats.Delay != 3) game.Advance();
            });

            Test("a match pauses, resumes and finishes", () =>
            {
                var game = new Tally();
                using Session session = game.Offline();
                game.AdvanceTo(1);
                session.Pause();
                while (session.Status.Phase != Phase.Paused) game.Advance();
                session.Resume();
                game.AdvanceTo(game.Frames + 2);
                session.Finish();
                while (game.Advance()) { }
                Equal(Phase.Over, session.Status.Phase);
            });

            Test("turns take orders from whoever is to move", () =>
            {
                var game = new Tally();
                using Session session = game.Offline(new SessionConfig { Mode = Mode.Turns, TurnLimit = TimeSpan.FromMinutes(1) });
                while (session.Status is not { ToMove: 1, TimeLeft: not null }) game.Advance();
                True(session.Status.TimeLeft?.TotalSeconds > 50, "the limit is in the right unit"); // on the test's own clock
                Fails(Result.NotToMove, () => session.Play(1));
                session.Play(0, new byte[] { 1 }, new byte[] { 2 });
                game.AdvanceTo(1);
                Equal(3000, game.Sum);
            });

            Test("a large state is saved and resumed", () =>
            {
                Tally before = new Tally { StateSize = 1 << 20 }, after = new Tally { StateSize = 1 << 20 };
                using Session first = before.Offline();
                before.AdvanceTo(5);
                first.Save("saved.rep");
                using Session second = Session.StartPeer(after, config: new SessionConfig { ResumePath = "saved.rep" });
                Equal(before.Sum, after.Sum);
            });

            Test("a replay verifies, plays and seeks", () =>
            {
                Ending ending = Tally.Record("whole.rep", 50);
                True(ending is { Kind: EndingKind.Agreed, Frames: 50 } && ending.Ranks[0] == 1 && ending.Ranks[1] == 0, "it ended well");
                Equal(ending.Hash, Replay.Verify("whole.rep", new Tally()).FinalHash);

                var game = new Tally();
                using Playback playback = Playback.Open("whole.rep", game);
                Equal("tally", playback.Match.Game);
                playback.Seek(40);
                True(playback.Status is { Whole: true, Start: 0, End: 50, Frame: 40 }, "the status is of the file");
                True(playback.Step() && playback.TryNextEffect(out EffectEvent next) && next.Frame == 40, "the frame has its effect");
                while (playback.Step()) playback.TryNextEvent(out _);
                Equal(50, game.Frames);
            });

            Test("a divergence says how far the replay came", () =>
            {
                var game = new Tally();
                game.OnCall = method => game.Sum += method == "step" && game.Frames == 20 ? 1 : 0;
                Report report = default;
                Fails(Result.Diverged, () => Replay.Verify("whole.rep", game, out report));
                Equal(20, (int)report.Frames);
            });

            Test("a steady frame allocates nothing", () =>
            {
                var game = new Tally();
                using Session session = game.Offline(new SessionConfig { SyncTest = true });
                long allocated = 0, effects = 0;
                for (int frame = 0; frame < 1100; frame++)
                {
                    long before = GC.GetAllocatedBytesForCurrentThread();
                    game.Advance();
                    while (session.TryNextEvent(out _)) { }
                    while (session.TryNextEffect(out _)) effects++;
                    while (session.TryNextMessage(out _)) { }
                    session.Submit(0, default);
                    _ = session.Status.Frame + session.Stats.Stalls;
                    if (frame >= 100) allocated += GC.GetAllocatedBytesForCurrentThread() - before;
                }
                True(effects > 1000, "there were effects");
                Equal(0, allocated);
            });
        }
    }
}
