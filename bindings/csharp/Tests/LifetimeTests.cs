using System;
using System.IO;
using System.Threading;
using Tandem;
using static Tests.Assert;
using static Tests.Runner;

namespace Tests
{
    /// <summary>Dispose, the collector and threads.</summary>
    internal static class LifetimeTests
    {
        public static void Run()
        {
            Test("Dispose twice is harmless, and use after it is an exception", () =>
            {
                Session session = new Tally().Offline();
                session.Dispose();
                session.Dispose();
                Throws<ObjectDisposedException>(() => _ = session.Status);
            });

            Test("Dispose inside a callback is refused, and loses nothing", () =>
            {
                var game = new Tally();
                using (Session session = game.Offline(new SessionConfig { RecordPath = "kept.rep" }))
                {
                    game.OnCall = _ =>
                    {
                        Fails(Result.InCallback, session.Dispose);
                        Fails(Result.InCallback, () => session.Update());
                    };
                    game.AdvanceTo(5);
                }
                Equal(game.Frames, (int)Replay.Verify("kept.rep", new Tally()).Frames);
            });

            Test("a game that is given to a second session spoils no replay", () =>
            {
                var game = new Tally();
                Session first = Session.StartServer(game, Tally.NewMatch(), null, new ServerConfig { RecordPath = "first.rep" });
                for (int n = 0; n < 20; n++) first.Update(TimeSpan.FromSeconds(n / 60.0));
                using Session second = game.Offline();
                Fails(Result.Game, () => first.Update(TimeSpan.FromSeconds(1)));
                first.Dispose();
                Fails(Result.Incomplete, () => Replay.Verify("first.rep", new Tally()));
            });

            Test("a thread that a callback starts can be stopped for a collection", () =>
            {
                var game = new Tally();
                string status = "";
                using Session session = game.Offline();
                game.OnCall = _ => Elsewhere(() => status = File.ReadAllText("/proc/thread-self/status"));
                game.AdvanceTo(1);
                const long sigRtMin = 1L << 33;
                Equal(0L, Convert.ToInt64(status.Substring(status.IndexOf("SigBlk:\t", StringComparison.Ordinal) + 8, 16), 16) & sigRtMin);
            });

            Test("a forgotten session that its game refers to is closed, without the game", () =>
            {
                using Transport transport = Transport.Listen(new LinkConfig { Address = "127.0.0.1:0", Key = Transport.NewKey() });
                WeakReference? forgotten = null;
                Elsewhere(() =>
                {
                    var game = new Tally();
                    game.Session = Session.StartServer(game, Tally.NewMatch(), transport, new ServerConfig { RecordPath = "forgotten.rep", HashEvery = 50 });
                    game.AdvanceTo(5);
                    game.OnCall = method => File.WriteAllText("called", method);
                    forgotten = new WeakReference(game, trackResurrection: true);
                });
                CollectAll();
                True(!forgotten!.IsAlive, "the game was collected");
                True(!File.Exists("called"), "the game was left alone");
                Session.StartServer(new Tally(), Tally.NewMatch(), transport).Dispose(); // so the transport is free again
            });

            Test("a finalizer of the user's may dispose of a session", () =>
            {
                Elsewhere(() =>
                {
                    // Either finalizer may run first.
                    for (int i = 0; i < 4; i++)
                    {
                        Finalised? early = i % 2 == 0 ? new Finalised() : null;
                        var game = new Tally();
                        game.Offline(new SessionConfig { RecordPath = i + ".rep", Mode = Mode.Lockstep, HashEvery = 50 });
                        game.AdvanceTo(5);
                        (early ?? new Finalised()).Session = game.Session;
                    }
                });
                CollectAll();
            });

            Test("a playback keeps its game, and lasts through its last call", () =>
            {
                Tally.Record("short.rep", 5);
                int steps = 0;
                Playback.Open("short.rep", new Tally { OnCall = method => { steps += method == "step" ? 1 : 0; CollectAll(); } }).Seek(4);
                Equal(4, steps);
            });

            Test("the collector can stop threads that are busy, in the library or not", () =>
            {
                bool done = false;
                var bystander = new Thread(() =>
                {
                    for (int n = 0; !Volatile.Read(ref done); n++) GC.KeepAlive(n.ToString());
                });
                var player = new Thread(() =>
                {
                    var game = new Tally();
                    using Session session = game.Offline();
                    while (!Volatile.Read(ref done)) game.Advance();
                });
                bystander.Start();
                player.Start();
                for (int round = 0; round < 200; round++)
                {
                    Harassed.Collect();
                    Thread.Yield();
                }
                Volatile.Write(ref done, true);
                bystander.Join();
                player.Join();
            });

            Test("threads take turns", () =>
            {
                var game = new Tally();
                Session session = game.Offline();
                var reader = new Thread(() => Throws<ObjectDisposedException>(() =>
                {
                    while (true) Equal(session.TryNextEvent(out SessionEvent next), next.Text != null && session.Status.Frame >= 0);
                }));
                reader.Start();
                game.AdvanceTo(200);
                session.Dispose();
                reader.Join();
            });

            Test("Dispose ends another thread's wait", () =>
            {
                Transport transport = Transport.Listen(new LinkConfig { Address = "127.0.0.1:0", Key = Transport.NewKey() });
                var waiter = new Thread(() => Throws<ObjectDisposedException>(() =>
                {
                    while (true) transport.WaitForPacket(Timeout.InfiniteTimeSpan);
                }));
                waiter.Start();
                True(!transport.WaitForPacket(TimeSpan.FromMilliseconds(20)), "nobody sends");
                transport.Dispose();
                waiter.Join();
            });
        }

        /// <summary>Runs on a stack that is gone afterwards, since Mono takes any word on one for a reference.</summary>
        private static void Elsewhere(ThreadStart action)
        {
            var thread = new Thread(action);
            thread.Start();
            thread.Join();
        }

        private static void CollectAll()
        {
            for (int round = 0; round < 3; round++)
            {
                Harassed.Collect();
                GC.WaitForPendingFinalizers();
            }
        }

        private sealed class Finalised
        {
            public Session? Session;

            ~Finalised() => Session?.Dispose();
        }
    }
}
