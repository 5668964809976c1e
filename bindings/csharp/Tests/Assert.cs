using System;
using Tandem;

namespace Tests
{
    internal static class Assert
    {
        public static void True(bool claim, string what)
        {
            if (!claim) throw new Exception("not so: " + what);
        }

        public static void Equal<T>(T want, T got) => True(Equals(want, got), $"{got} is {want}");

        public static T Throws<T>(Action action) where T : Exception
        {
            try
            {
                action();
            }
            catch (T error)
            {
                return error;
            }
            throw new Exception("there was no " + typeof(T));
        }

        public static TandemException Fails(Result want, Action action)
        {
            var error = Throws<TandemException>(action);
            True(error.Result == want, $"{error.Result} ({error.Message}) is {want}");
            return error;
        }
    }
}
