using System;
using System.Buffers.Binary;
using System.Runtime.InteropServices;
using Tandem;

namespace Tests
{
    /// <summary>A game that adds up all bytes that it is given, and lets a test into each of its methods.</summary>
    internal class Tally : Game, IRanking
    {
        public int Frames, Sum, LastFrame = int.MaxValue, StateSize = 8;
        public Match? Match;
        public Action<string>? OnCall;
        public Session? Session;
        private TimeSpan clock;

        public static Match NewMatch() => new Match { Game = "tally", Version = "1", Rate = 60, Players = 2, Seed = 7 };

        public Session Offline(SessionConfig? config = null) => Session = Session.StartPeer(this, NewMatch(), config: config);

        /// <summary>Updates the session as if a frame's time had passed.</summary>
        public bool Advance() => Session!.Update(clock += TimeSpan.FromTicks(TimeSpan.TicksPerSecond / 60));

        public void AdvanceTo(int frames)
        {
            while (Frames < frames) Assert.True(Advance(), "the match goes on");
        }

        public static Ending Record(string path, int frames)
        {
            var game = new Tally { LastFrame = frames };
            using Session session = game.Offline(new SessionConfig { RecordPath = path });
            while (game.Advance()) { }
            return session.GetEnding();
        }

        public override void Start(Match match) => (Match, Frames, Sum) = Called("start", (match, 0, 0));

        public override void Step(Tick tick)
        {
            OnCall?.Invoke("step");
            for (int p = 0; p < tick.Players; p++)
            {
                Sum += Total(tick[p].Held);
                for (int i = 0; i < tick[p].CommandCount; i++) Sum += 1000 * Total(tick[p].Command(i));
            }
            tick.Emit(new Effect(9, Frames++, 1, 2, 3));
        }

        public override int Save(Span<byte> destination)
        {
            OnCall?.Invoke("save");
            if (destination.Length < StateSize) return StateSize;
            destination.Slice(0, StateSize).Clear();
            BinaryPrimitives.WriteInt32LittleEndian(destination, Frames);
            BinaryPrimitives.WriteInt32LittleEndian(destination.Slice(4), Sum);
            return StateSize;
        }

        public override void Load(ReadOnlySpan<byte> state)
        {
            OnCall?.Invoke("load");
            Frames = BinaryPrimitives.ReadInt32LittleEndian(state);
            Sum = BinaryPrimitives.ReadInt32LittleEndian(state.Slice(4));
        }

        public override int Input(int player, long frame, Span<byte> destination)
        {
            destination[0] = (byte)(player + 1);
            return Called("input", 1);
        }

        public override bool IsOver => Called("over", Frames >= LastFrame);

        public override bool IsToMove(int player) => Called("to move", player == Frames % 2);

        public override TurnPhase TurnPhase => Called("turn phase", TurnPhase.Planning);

        public int Rank(int player) => Called("rank", 1 - player);

        // Debian's Mono cannot index a ReadOnlySpan in code that another compiler has built.
        protected static int Total(ReadOnlySpan<byte> bytes) => bytes.IsEmpty ? 0 : MemoryMarshal.Read<byte>(bytes) + Total(bytes.Slice(1));

        private T Called<T>(string method, T result)
        {
            OnCall?.Invoke(method);
            return result;
        }
    }
}
