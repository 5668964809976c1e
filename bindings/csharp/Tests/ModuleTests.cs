using System;
using Tandem;
using static Tests.Assert;
using static Tests.Runner;

namespace Tests
{
    /// <summary>The example game duel, as a module.</summary>
    internal static class ModuleTests
    {
        public static void Run(string wasm)
        {
            var match = new Match { Game = "duel", Version = "2", Rate = 60, Players = 2 };
            using Module module = Module.Open(wasm);

            Test("a module steps, saves and loads", () =>
            {
                Fails(Result.NotNow, () => _ = module.IsOver);
                module.Start(match);
                string State() => BitConverter.ToString(Saved(module));
                byte[] start = Saved(module);
                module.Step(0, new ModuleInput { Held = new byte[] { 1 }, Commands = new[] { new byte[] { 1 } } }, new ModuleInput());
                True(State() != BitConverter.ToString(start) && !module.IsOver, "it has moved on");
                _ = module.Rank(0);
                module.Load(start);
                Equal(BitConverter.ToString(start), State());
            });

            Test("a game passes its calls on to a module", () =>
            {
                using (Session session = Session.StartPeer(new ModuleGame(module), match, config: new SessionConfig { RecordPath = "duel.rep", SyncTest = true }))
                {
                    for (int frame = 0; session.Status.Frame < 30; frame++) session.Update(TimeSpan.FromSeconds(frame / 60.0));
                }
                True(Replay.Verify("duel.rep", new ModuleGame(module)).Frames >= 30, "the replay verifies");
            });
        }

        private static byte[] Saved(Module module)
        {
            var state = new byte[module.Save(default)];
            module.Save(state);
            return state;
        }

        private sealed class ModuleGame : Game
        {
            private readonly Module module;

            public ModuleGame(Module module) => this.module = module;

            public override void Start(Match match) => module.Start(match);
            public override void Step(Tick tick) => module.Step(tick);
            public override int Save(Span<byte> destination) => module.Save(destination);
            public override void Load(ReadOnlySpan<byte> state) => module.Load(state);
            public override bool IsOver => module.IsOver;
        }
    }
}
