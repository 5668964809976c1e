using System;
using System.IO;
using Tandem;
using static Tests.Assert;
using static Tests.Runner;

namespace Tests
{
    /// <summary>Holds Fixed and Rng to conformance/vectors.</summary>
    internal static class VectorTests
    {
        public static void Run(string folder)
        {
            Test("fixed.txt", () => Check(Path.Combine(folder, "fixed.txt"), (call, _) => Compute(call)?.Raw.ToString()));
            Test("rng.txt", () => Check(Path.Combine(folder, "rng.txt"), Draws));
            Test("the default generator is that of seed 0", () => Equal(new Rng(0).NextUInt64(), default(Rng).NextUInt64()));
        }

        // answer returns null for a function that C# does not have.
        private static void Check(string path, Func<string[], int, string?> answer)
        {
            int count = 0;
            foreach (string line in File.ReadAllLines(path))
            {
                string[] sides = line.Split(new[] { " -> " }, StringSplitOptions.None);
                if (sides.Length != 2 || answer(sides[0].Split(' '), sides[1].Split(' ').Length) is not string got) continue;
                Equal(line, $"{sides[0]} -> {got}");
                count++;
            }
            True(count > 0, "some lines were checked");
            Console.WriteLine(count + " lines");
        }

        private static Fixed Number(string raw) => Fixed.FromRaw(int.Parse(raw));

        private static Fixed? Compute(string[] call) => call[0] switch
        {
            "neg" => -Number(call[1]),
            "add" => Number(call[1]) + Number(call[2]),
            "sub" => Number(call[1]) - Number(call[2]),
            "mul" => Number(call[1]) * Number(call[2]),
            "div" => Number(call[1]) / Number(call[2]),
            "mod" => Number(call[1]) % Number(call[2]),
            _ => null,
        };

        private static string? Draws(string[] call, int count)
        {
            ulong seed = ulong.Parse(call[1]);
            Rng rng = call[2] == "-1" ? new Rng(seed) : new Rng(seed, ulong.Parse(call[2]));
            string?[] draws = new string[count];
            var saved = new byte[Rng.Size];
            for (int i = 0; i < count; i++)
            {
                draws[i] = call[0] switch
                {
                    "uint64" => rng.NextUInt64().ToString(),
                    "uint64n" => rng.NextUInt64(ulong.Parse(call[3])).ToString(),
                    "intn" => rng.Next(int.Parse(call[3])).ToString(),
                    "range" => rng.Next(int.Parse(call[3]), int.Parse(call[4])).ToString(),
                    "fixed" => rng.NextFixed().Raw.ToString(),
                    "fixedrange" => rng.NextFixed(Number(call[3]), Number(call[4])).Raw.ToString(),
                    "chance" => rng.Chance(Number(call[3])) ? "true" : "false",
                    _ => null,
                };
                rng.Save(saved);
                rng = Rng.Load(saved);
            }
            return draws[0] == null ? null : string.Join(" ", draws);
        }
    }
}
