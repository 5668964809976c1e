using System;

namespace Tests
{
    /// <summary>The Go package bindings/internal/csharptest runs this, in an empty folder.</summary>
    public static class Runner
    {
        private static int failures;

        public static int Main(string[] args)
        {
            switch (args[0])
            {
#if NET
                case "layout": Layout.Print(); break;
#endif
                case "tug": Harassed.PlayTug(args[1], args[2], args[3]); break;
                case "play": PlayTests.Run(); break;
                case "failures": FailureTests.Run(); break;
                case "lifetimes": LifetimeTests.Run(); break;
                case "network": NetworkTests.Run(signal: args[1]); break;
                case "module": ModuleTests.Run(wasm: args[1]); break;
                case "vectors": VectorTests.Run(folder: args[1]); break;
                default: throw new ArgumentException(args[0]);
            }
            return failures;
        }

        public static void Test(string name, Action test)
        {
            try
            {
                test();
                Console.WriteLine("ok   " + name);
            }
            catch (Exception error)
            {
                failures++;
                Console.WriteLine($"FAIL {name}: {error}");
            }
        }
    }
}
