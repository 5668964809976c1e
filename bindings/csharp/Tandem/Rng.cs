using System;
using System.Buffers.Binary;

namespace Tandem
{
    /// <summary>
    /// A random number generator that lives in game state, with the same draws as the Go package rng. It is
    /// xoshiro256**, which is not cryptographic. A copy goes on with the same draws, so keep it in a field that is
    /// not readonly, and not in a property. The default draws as seed 0 does.
    /// </summary>
    public struct Rng
    {
        /// <summary>The bytes that <see cref="Save"/> writes.</summary>
        public const int Size = 32;

        private ulong s0, s1, s2, s3;

        /// <summary>The generator for a seed, usually the match's.</summary>
        public Rng(ulong seed) => (s0, s1, s2, s3) = (SplitMix(ref seed), SplitMix(ref seed), SplitMix(ref seed), SplitMix(ref seed));

        /// <summary>One of 2^64 independent generators for a seed, so that a draw for loot does not change the weather.</summary>
        public Rng(ulong seed, ulong stream)
        {
            s0 = SplitMix(ref seed);
            ulong mix = s0 + stream;
            mix = SplitMix(ref mix);
            (s1, s2, s3) = (SplitMix(ref mix), SplitMix(ref mix), SplitMix(ref mix));
        }

        /// <summary>64 random bits.</summary>
        public ulong NextUInt64()
        {
            if ((s0 | s1 | s2 | s3) == 0) this = new Rng(0); // xoshiro would never leave this state
            ulong result = RotateLeft(s1 * 5, 7) * 9, mixed2 = s2 ^ s0, mixed3 = s3 ^ s1;
            (s0, s1, s2, s3) = (s0 ^ mixed3, s1 ^ mixed2, mixed2 ^ (s1 << 17), RotateLeft(mixed3, 45));
            return result;
        }

        /// <summary>A number below the bound, without bias, or 0 if that is 0.</summary>
        public ulong NextUInt64(ulong bound)
        {
            // Lemire's method: scale a draw, and redraw the few that would favour some results.
            ulong surplus = bound == 0 ? 0 : (0 - bound) % bound, draw;
            do draw = NextUInt64(); while (draw * bound < surplus);
            return HighProduct(draw, bound);
        }

        /// <summary>A number from 0 to just under the bound, or 0 if there is none.</summary>
        public int Next(int bound) => Next(0, bound);

        /// <summary>A number from low to just under high, or low if there is none. A die is Next(1, 7).</summary>
        public int Next(int low, int high) => (int)(low + (long)NextUInt64((ulong)Math.Max(0, (long)high - low)));

        /// <summary>A number from 0 to just under 1.</summary>
        public Fixed NextFixed() => NextFixed(default, Fixed.One);

        /// <summary>A number from low to just under high, or low if there is none.</summary>
        public Fixed NextFixed(Fixed low, Fixed high) => Fixed.FromRaw(Next(low.Raw, high.Raw));

        /// <summary>True with a probability. It takes one draw whatever that is.</summary>
        public bool Chance(Fixed probability) => NextFixed() < probability;

        /// <summary>Writes the first <see cref="Size"/> bytes of the destination, as Go does.</summary>
        public readonly void Save(Span<byte> destination)
        {
            BinaryPrimitives.WriteUInt64LittleEndian(destination, s0);
            BinaryPrimitives.WriteUInt64LittleEndian(destination.Slice(8), s1);
            BinaryPrimitives.WriteUInt64LittleEndian(destination.Slice(16), s2);
            BinaryPrimitives.WriteUInt64LittleEndian(destination.Slice(24), s3);
        }

        /// <summary>The generator in the first <see cref="Size"/> bytes of the source.</summary>
        public static Rng Load(ReadOnlySpan<byte> source) => new Rng
        {
            s0 = BinaryPrimitives.ReadUInt64LittleEndian(source),
            s1 = BinaryPrimitives.ReadUInt64LittleEndian(source.Slice(8)),
            s2 = BinaryPrimitives.ReadUInt64LittleEndian(source.Slice(16)),
            s3 = BinaryPrimitives.ReadUInt64LittleEndian(source.Slice(24)),
        };

        private static ulong SplitMix(ref ulong state)
        {
            ulong z = state += 0x9e3779b97f4a7c15;
            z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
            z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
            return z ^ (z >> 31);
        }

        private static ulong RotateLeft(ulong value, int bits) => (value << bits) | (value >> (64 - bits));

        private static ulong HighProduct(ulong a, ulong b)
        {
            ulong aLow = (uint)a, aHigh = a >> 32, bLow = (uint)b, bHigh = b >> 32;
            ulong middle = aHigh * bLow + ((aLow * bLow) >> 32);
            return aHigh * bHigh + (middle >> 32) + ((aLow * bHigh + (uint)middle) >> 32);
        }
    }
}
