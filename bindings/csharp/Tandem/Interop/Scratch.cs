using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Tandem.Interop
{
    /// <summary>Holds what one call's arguments point to, where the collector cannot move it.</summary>
    internal sealed unsafe class Scratch : IDisposable
    {
        private static readonly Encoding StrictUtf8 = new UTF8Encoding(false, throwOnInvalidBytes: true);

        private readonly List<IntPtr> pins = new List<IntPtr>(), blocks = new List<IntPtr>();

        /// <summary>Pins an array of numbers. Null stays null.</summary>
        public void* Pin(Array? numbers)
        {
            if (numbers == null) return null;
            GCHandle pin = GCHandle.Alloc(numbers, GCHandleType.Pinned);
            pins.Add(GCHandle.ToIntPtr(pin));
            return (void*)pin.AddrOfPinnedObject();
        }

        public void* Allocate(int count, int size)
        {
            IntPtr block = Marshal.AllocHGlobal(checked(count * size + 1));
            blocks.Add(block);
            return (void*)block;
        }

        public byte* Text(string? text)
        {
            if (text == null) return null;
            if (text.IndexOf('\0') >= 0) throw new ArgumentException("Text for Tandem may not contain a NUL character.");
            return (byte*)Pin(StrictUtf8.GetBytes(text + "\0"));
        }

        public tandem_bytes Bytes(byte[]? bytes) => new tandem_bytes { data = (byte*)Pin(bytes), length = (nuint)(bytes?.Length ?? 0) };

        public tandem_bytes* List(byte[][] items)
        {
            var list = (tandem_bytes*)Allocate(items.Length, sizeof(tandem_bytes));
            for (int i = 0; i < items.Length; i++) list[i] = Bytes(items[i]);
            return list;
        }

        public tandem_address* Addresses(IReadOnlyDictionary<int, string>? peers)
        {
            if (peers == null) return null;
            var ids = new List<int>(peers.Keys);
            var list = (tandem_address*)Allocate(ids.Count, sizeof(tandem_address));
            for (int i = 0; i < ids.Count; i++)
            {
                if ((uint)ids[i] > Library.NoPeer) throw new ArgumentOutOfRangeException(nameof(peers), $"{ids[i]} is no peer's id.");
                list[i] = new tandem_address { peer = (ushort)ids[i], address = Text(peers[ids[i]]) };
            }
            return list;
        }

        public void Dispose()
        {
            foreach (IntPtr pin in pins) GCHandle.FromIntPtr(pin).Free();
            foreach (IntPtr block in blocks) Marshal.FreeHGlobal(block);
        }
    }
}
