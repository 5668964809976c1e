using Tandem.Interop;

namespace Tandem
{
    /// <summary>What one player does on a frame that you give to a <see cref="Module"/> yourself.</summary>
    public struct ModuleInput
    {
        /// <summary>The held controls.</summary>
        public byte[]? Held { get; set; }
        /// <summary>The one-shot orders.</summary>
        public byte[][]? Commands { get; set; }
        /// <summary>Whether the seat is empty.</summary>
        public bool Absent { get; set; }

        internal unsafe tandem_input ToNative(Scratch scratch) => new tandem_input
        {
            held = scratch.Bytes(Held),
            commands = Commands == null ? null : scratch.List(Commands),
            command_count = Commands?.Length ?? 0,
            present = Absent ? 0 : 1,
        };
    }
}
