using System;
using System.Globalization;

namespace Tandem
{
    /// <summary>
    /// A number from -32768 to just under 32768, in steps of 1/65536, with the same results as the Go package fixed
    /// on every machine. Results are rounded to the nearest, halves away from zero, and saturate. Nothing throws.
    /// </summary>
    public readonly struct Fixed : IEquatable<Fixed>, IComparable<Fixed>
    {
        private const int FractionBits = 16, Scale = 1 << FractionBits;

        private Fixed(long raw) => Raw = (int)Math.Max(int.MinValue, Math.Min(int.MaxValue, raw));

        /// <summary>The number 1.</summary>
        public static Fixed One => new Fixed(Scale);

        /// <summary>The number times 65536, which is what a state holds.</summary>
        public int Raw { get; }

        /// <summary>The number whose <see cref="Raw"/> this is.</summary>
        public static Fixed FromRaw(int raw) => new Fixed(raw);
        /// <summary>A whole number.</summary>
        public static Fixed FromInt(int whole) => new Fixed((long)whole * Scale);
        /// <summary>The number without its fraction, rounded toward zero.</summary>
        public int ToInt() => Raw / Scale;
        /// <summary>The number exactly, for drawing.</summary>
        public double ToDouble() => (double)Raw / Scale;

        /// <summary>The sum.</summary>
        public static Fixed operator +(Fixed a, Fixed b) => new Fixed((long)a.Raw + b.Raw);
        /// <summary>The difference.</summary>
        public static Fixed operator -(Fixed a, Fixed b) => new Fixed((long)a.Raw - b.Raw);
        /// <summary>The negative.</summary>
        public static Fixed operator -(Fixed a) => new Fixed(-(long)a.Raw);
        /// <summary>The product.</summary>
        public static Fixed operator *(Fixed a, Fixed b) => Rounded((long)a.Raw * b.Raw, FractionBits);
        /// <summary>The quotient. Dividing by zero saturates by the sign of a, and 0/0 is 0.</summary>
        public static Fixed operator /(Fixed a, Fixed b) =>
            b.Raw == 0 ? new Fixed(Math.Sign(a.Raw) * long.MaxValue) : Rounded(2L * Scale * a.Raw / b.Raw, 1);
        /// <summary>The remainder, with the sign of a. A zero b gives 0.</summary>
        public static Fixed operator %(Fixed a, Fixed b) => new Fixed(b.Raw == 0 ? 0 : (long)a.Raw % b.Raw);

        /// <summary>Whether they are equal.</summary>
        public static bool operator ==(Fixed a, Fixed b) => a.Raw == b.Raw;
        /// <summary>Whether they differ.</summary>
        public static bool operator !=(Fixed a, Fixed b) => a.Raw != b.Raw;
        /// <summary>Whether a is less.</summary>
        public static bool operator <(Fixed a, Fixed b) => a.Raw < b.Raw;
        /// <summary>Whether a is greater.</summary>
        public static bool operator >(Fixed a, Fixed b) => a.Raw > b.Raw;
        /// <summary>Whether a is not greater.</summary>
        public static bool operator <=(Fixed a, Fixed b) => a.Raw <= b.Raw;
        /// <summary>Whether a is not less.</summary>
        public static bool operator >=(Fixed a, Fixed b) => a.Raw >= b.Raw;

        /// <inheritdoc/>
        public bool Equals(Fixed other) => this == other;
        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Fixed other && this == other;
        /// <inheritdoc/>
        public override int GetHashCode() => Raw;
        /// <inheritdoc/>
        public int CompareTo(Fixed other) => Raw.CompareTo(other.Raw);
        /// <summary>The number to five places, for people.</summary>
        public override string ToString() => ToDouble().ToString("0.#####", CultureInfo.InvariantCulture);

        private static Fixed Rounded(long value, int bits) => new Fixed((value - (value < 0 ? 1 : 0) + (1L << (bits - 1))) >> bits);
    }
}
