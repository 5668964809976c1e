using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;
using Tandem;

namespace Tests
{
    /// <summary>Prints what the assembly takes tandem.h to say: a C expression and its value on each line, or a function's signature.</summary>
    internal static class Layout
    {
        private const BindingFlags Statics = BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic;

        public static void Print()
        {
            var prefixes = new Dictionary<string, string>
            {
                ["Library"] = "", ["Result"] = "", ["EndingKind"] = "", ["TurnPhase"] = "TURN_", ["Role"] = "ROLE_", ["Network"] = "NETWORK_",
                ["Stage"] = "STAGE_", ["LobbyPhase"] = "LOBBY_", ["Mode"] = "MODE_", ["Saving"] = "SAVE_", ["Consent"] = "BY_",
                ["Phase"] = "PHASE_", ["EventKind"] = "EVENT_", ["LeaveReason"] = "REASON_", ["EffectStatus"] = "EFFECT_",
            };
            foreach (Type type in typeof(Game).Assembly.GetTypes())
            {
                if (type.Name.StartsWith("tandem_")) PrintStruct(type);
                if (type.IsEnum || type == typeof(Library)) PrintConstants(type, prefixes[type.Name]);
                foreach (MethodInfo method in type.GetMethods(Statics))
                {
                    if (method.GetCustomAttribute<DllImportAttribute>() is { } import) PrintFunction(method.Name, method, import.CallingConvention);
                    if (method.CustomAttributes.FirstOrDefault(a => a.AttributeType.Name == "MonoPInvokeCallbackAttribute") is { } mark)
                    {
                        var signature = (Type)mark.ConstructorArguments[0].Value!;
                        PrintFunction(Snake(method.Name), method, signature.GetCustomAttribute<UnmanagedFunctionPointerAttribute>()!.CallingConvention);
                    }
                }
            }
        }

        private static void PrintStruct(Type type)
        {
            Console.WriteLine($"sizeof({type.Name}) == {Marshal.SizeOf(type)}");
            foreach (FieldInfo field in type.GetFields())
            {
                Type held = field.FieldType;
                int size = held.IsPointer ? IntPtr.Size : Marshal.SizeOf(held.IsEnum ? Enum.GetUnderlyingType(held) : held);
                Console.WriteLine($"offsetof({type.Name}, {field.Name}) == {Marshal.OffsetOf(type, field.Name)} && sizeof((({type.Name} *)0)->{field.Name}) == {size}");
            }
        }

        private static void PrintConstants(Type type, string prefix)
        {
            foreach (FieldInfo field in type.GetFields(Statics))
            {
                int value = (int)field.GetRawConstantValue()!;
                Console.WriteLine($"TANDEM_{(type == typeof(Result) && value < 0 ? "ERROR_" : prefix)}{Snake(field.Name).ToUpperInvariant()} == {value}");
            }
        }

        private static void PrintFunction(string name, MethodInfo method, CallingConvention convention)
        {
            Assert.Equal(CallingConvention.Cdecl, convention);
            Console.WriteLine($"function {InC(method.ReturnType)} {name}({string.Join(", ", method.GetParameters().Select(p => InC(p.ParameterType)))})");
        }

        private static string InC(Type type) => type.IsPointer ? "*" : type.Name switch
        {
            "IntPtr" => "*",
            "UIntPtr" => "size_t",
            "Int32" => "int32_t",
            "Int64" => "int64_t",
            "Double" => "double",
            "Void" => "void",
            "Result" => "tandem_result",
            _ => throw new Exception(type + " is not known to be blittable"),
        };

        private static string Snake(string name) => Regex.Replace(name, "(?<=.)[A-Z]", "_$0").ToLowerInvariant();
    }
}
