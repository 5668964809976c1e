using System;

namespace Tandem.Interop
{
    /// <summary>Converts between <see cref="TimeSpan"/> and the library's units.</summary>
    internal static class Time
    {
        private const long NanosecondsPerTick = 100;

        public static TimeSpan FromNanoseconds(long nanoseconds) => new TimeSpan(nanoseconds / NanosecondsPerTick);

        public static long Nanoseconds(TimeSpan time) => unchecked(time.Ticks * NanosecondsPerTick); // only differences count

        /// <summary>Rounds up, since 0 would mean the default.</summary>
        public static int Milliseconds(TimeSpan time)
        {
            if (time.Ticks < 0 || time.Ticks > int.MaxValue * TimeSpan.TicksPerMillisecond)
                throw new ArgumentOutOfRangeException(nameof(time), "A duration must be from zero to 24 days.");
            return (int)((time.Ticks + TimeSpan.TicksPerMillisecond - 1) / TimeSpan.TicksPerMillisecond);
        }

        public static int Timeout(TimeSpan time) => time == System.Threading.Timeout.InfiniteTimeSpan ? Library.Forever : Milliseconds(time);
    }
}
