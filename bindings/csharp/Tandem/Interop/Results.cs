using System;

namespace Tandem.Interop
{
    /// <summary>Turns errors into exceptions.</summary>
    internal static class Results
    {
        /// <summary>Throws for an error, and else says whether it is plain success rather than None, Pending or Ended.</summary>
        public static bool Check(this Result result) => result >= 0 ? result == Result.Ok : throw Error(result);

        /// <summary>The message is the thread's, so this must come before its next call.</summary>
        public static unsafe TandemException Error(Result result, Exception? inner = null) =>
            new TandemException(result, Copy.Text(Native.tandem_error_message()), inner);
    }
}
