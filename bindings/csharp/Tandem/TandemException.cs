using System;

namespace Tandem
{
    /// <summary>An error of the native library. Its message is one line that is safe to print.</summary>
    public sealed class TandemException : Exception
    {
        /// <summary>Makes one. <paramref name="inner"/> is what <see cref="Game.Load"/> threw, if that was the cause.</summary>
        public TandemException(Result result, string message, Exception? inner = null) : base(message, inner) => Result = result;

        /// <summary>What kind of error it is.</summary>
        public Result Result { get; }
    }
}
