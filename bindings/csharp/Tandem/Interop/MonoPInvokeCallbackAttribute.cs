using System;

namespace Tandem.Interop
{
    /// <summary>Tells IL2CPP and Mono's ahead-of-time compiler that native code calls a method. Both go by the name alone.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type signature) { }
    }
}
