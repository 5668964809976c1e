using System;
using System.Text;

namespace Tandem.Interop
{
    /// <summary>
    /// Takes text and bytes out of the library's memory. Given the last copy, it returns that again if nothing has
    /// changed, so that polling allocates nothing.
    /// </summary>
    internal static unsafe class Copy
    {
        public static ReadOnlySpan<byte> Borrow(tandem_bytes bytes) => new ReadOnlySpan<byte>(bytes.data, (int)bytes.length);

        public static byte[] Bytes(tandem_bytes bytes, byte[]? last = null) =>
            last != null && Borrow(bytes).SequenceEqual(last) ? last : Borrow(bytes).ToArray();

        public static string Text(byte* text, string? last = null)
        {
            if (text == null) return "";
            int length = 0;
            while (text[length] != 0) length++;
            return last != null && IsSameAscii(text, length, last) ? last : Encoding.UTF8.GetString(text, length);
        }

        private static bool IsSameAscii(byte* text, int length, string other)
        {
            if (other.Length != length) return false;
            for (int i = 0; i < length; i++)
            {
                if (text[i] > 127 || text[i] != other[i]) return false;
            }
            return true;
        }
    }
}
