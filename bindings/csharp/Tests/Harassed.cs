using System;
using System.Threading;
using Tandem;

namespace Tests
{
    /// <summary>The example's game, with compacting collections in its callbacks and on another thread.</summary>
    internal sealed class Harassed : Tug
    {
        private static readonly AutoResetEvent Stepped = new AutoResetEvent(false);

        public static void PlayTug(string server, string room, string replay)
        {
            new Thread(CollectMeanwhile) { IsBackground = true }.Start();
            Program.Play(new Harassed(), server, room, replay);
        }

        public static void Collect()
        {
            GC.KeepAlive(new byte[4096]); // a gap to close
            GC.Collect(GC.MaxGeneration, GCCollectionMode.Forced, blocking: true, compacting: true);
        }

        public override void Step(Tick tick)
        {
            Collect();
            Stepped.Set();
            base.Step(tick);
        }

        public override int Save(Span<byte> destination)
        {
            Collect();
            return base.Save(destination);
        }

        public override void Load(ReadOnlySpan<byte> state)
        {
            Collect();
            base.Load(state);
        }

        private static void CollectMeanwhile()
        {
            while (true)
            {
                Stepped.WaitOne(5);
                Collect();
            }
        }
    }
}
