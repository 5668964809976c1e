using Tandem.Interop;

namespace Tandem
{
    /// <summary>The native library's version and limits.</summary>
    public static class Library
    {
        /// <summary>The version of tandem.h that this assembly was written for. Later libraries serve too.</summary>
        public const int AbiVersion = 1;
        /// <summary>The most seats in a match.</summary>
        public const int MaxPlayers = 64;
        /// <summary>Bytes of held input, for one player and frame.</summary>
        public const int MaxInput = 256;
        /// <summary>Bytes in a packet.</summary>
        public const int MaxPacket = 1100;
        /// <summary>Bytes in a command.</summary>
        public const int MaxCommand = 65536;
        /// <summary>In place of a machine's id.</summary>
        public const int NoPeer = 0xFFFF;

        internal const int TextSize = 160, Forever = -1, NoDelay = -1;

        /// <summary>The version of the library that is loaded. Reading it loads the library.</summary>
        public static int LoadedAbiVersion => Native.tandem_abi_version();
    }
}
