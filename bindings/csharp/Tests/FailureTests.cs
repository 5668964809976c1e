using System;
using System.Runtime.CompilerServices;
using System.Threading;
using Tandem;
using static Tests.Assert;
using static Tests.Runner;

namespace Tests
{
    /// <summary>Games that throw, and arguments that are wrong.</summary>
    internal static class FailureTests
    {
        public static void Run()
        {
            Test("a division by zero is still an exception", () =>
            {
                var game = new Tally();
                using Session session = game.Offline();
                int zero = Environment.TickCount == int.MinValue ? 1 : 0; // so that the processor has to find it
                game.OnCall = method => _ = (method.Length / zero).ToString();
                Throws<DivideByZeroException>(() => game.AdvanceTo(5));
            });

            foreach (string method in new[] { "start", "step", "save", "input", "over", "rank", "to move", "turn phase" })
                Test($"an exception in {method} comes out of the call", () => ComesOut(method));

            Test("a fault of the processor in Step is an exception like any other", () =>
            {
                var game = new Tally();
                using Session session = game.Offline();
                string? nothing = null;
                game.OnCall = method => game.Sum += nothing!.Length;
                Throws<NullReferenceException>(() => game.AdvanceTo(1));
                Fails(Result.Game, () => game.Advance());
            });

            Test("an exception whose message throws stays on this side", () =>
                Throws<Speechless>(() => new Tally { OnCall = _ => throw new Speechless() }.Offline()));

            Test("an exception in the last save comes out of Dispose, which closes all the same", () =>
            {
                var game = new Tally();
                Session session = game.Offline(new SessionConfig { RecordPath = "last.rep", Mode = Mode.Lockstep, HashEvery = 50 });
                game.AdvanceTo(5);
                game.OnCall = _ => throw new FormatException();
                Throws<FormatException>(session.Dispose);
                Throws<ObjectDisposedException>(() => session.Update());
            });

            Test("an exception in Load refuses the state", () =>
            {
                var game = new Tally();
                using Session session = game.Offline();
                game.AdvanceTo(5);
                session.Save("saved.rep");
                var refusal = new FormatException("not this one");
                var picky = new Tally { OnCall = method => { if (method == "load") throw refusal; } };
                var error = Throws<TandemException>(() => picky.Offline(new SessionConfig { ResumePath = "saved.rep" }));
                True(error.InnerException == refusal && error.Message.Contains("not this one"), error.Message + " names the cause");
            });

            Test("an exception comes out of a replay", () =>
            {
                Tally.Record("whole.rep", 5);
                var game = new Tally { OnCall = method => { if (method == "step") throw new FormatException(); } };
                Throws<FormatException>(() => Replay.Verify("whole.rep", game));
                using Playback playback = Playback.Open("whole.rep", game);
                Throws<FormatException>(() => playback.Step());
            });

            Test("wrong arguments are exceptions", () =>
            {
                Throws<ArgumentException>(() => Replay.Verify("whole.rep\0more", new Tally()));
                Throws<ArgumentException>(() => Transport.Join(new RoomConfig { Name = "half \ud83c" }));
                Throws<ArgumentException>(() => Session.StartPeer(new Tally(), new Match { Players = 3, Seats = new ushort[1] }));
                Throws<ArgumentNullException>(() => Session.StartPeer(null!));
                Throws<ArgumentOutOfRangeException>(() => new Tally().Offline(new SessionConfig { DropAfter = TimeSpan.MaxValue }));
                Throws<ArgumentOutOfRangeException>(() => new Tally().Offline(new SessionConfig { DropAfter = Timeout.InfiniteTimeSpan }));
                Fails(Result.Argument, () => Session.StartPeer(new Tally()));
                True(Fails(Result.File, () => Playback.Open("nö.rep", new Tally())).Message.Contains("nö.rep"), "the message names the file");
                Throws<ArgumentOutOfRangeException>(() => Replay.Verify("whole.rep", new Nosy()));
            });
        }

        private static void ComesOut(string method)
        {
            var thrown = new FormatException("on purpose");
            var game = new Tally { LastFrame = 5, OnCall = called => { if (called == method) ThrowFromHere(thrown); } };
            var caught = Throws<FormatException>(() =>
            {
                using Session session = game.Offline(new SessionConfig { RecordPath = "failed.rep", Mode = method.Contains(" ") ? Mode.Turns : Mode.Rollback });
                while (game.Advance()) _ = session.Status;
                session.GetEnding();
            });
            True(caught == thrown && caught.StackTrace!.Contains(nameof(ThrowFromHere)), "it is the original, with its stack");
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        private static void ThrowFromHere(Exception thrown) => throw thrown;

        private sealed class Speechless : Exception
        {
            public override string Message => throw new NotSupportedException();
        }

        private sealed class Nosy : Tally
        {
            public override void Step(Tick tick) => _ = tick[tick.Players];
        }
    }
}
