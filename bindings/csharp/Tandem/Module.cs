using System;
using System.Runtime.InteropServices;
using Tandem.Interop;

namespace Tandem
{
    /// <summary>
    /// One instance of a game that the Go package wasmgame has exported. It runs in this process with no limit on
    /// its time, so open only modules that you trust. Its effects and its turn order do not come through. It may be
    /// used inside a game's methods, so that a <see cref="Game"/> can pass its calls on.
    /// </summary>
    public sealed unsafe class Module : NativeObject
    {
        private Module(IntPtr handle) : base(nameof(Module), handle, allowedInCallback: true) { }

        /// <summary>Opens a WebAssembly file.</summary>
        public static Module Open(string path)
        {
            using var scratch = new Scratch();
            IntPtr handle;
            Native.tandem_module_open(scratch.Text(path), &handle).Check();
            return new Module(handle);
        }

        /// <summary>Makes the game anew, for a match that has its name and version. All that follows needs this.</summary>
        public void Start(Match match)
        {
            using Call call = Begin();
            using var scratch = new Scratch();
            tandem_match raw = (match ?? throw new ArgumentNullException(nameof(match))).ToNative(scratch);
            call.Check(Native.tandem_module_start(call.Handle, &raw));
        }

        /// <summary>Advances one frame, by the tick that a <see cref="Game"/> was given.</summary>
        public void Step(Tick tick)
        {
            using Call call = Begin();
            call.Check(Native.tandem_module_step(call.Handle, tick.Raw));
        }

        /// <summary>Advances one frame without a session. There is one input for each seat.</summary>
        public void Step(long frame, params ModuleInput[] inputs)
        {
            using Call call = Begin();
            using var scratch = new Scratch();
            if (inputs == null) throw new ArgumentNullException(nameof(inputs));
            var list = (tandem_input*)scratch.Allocate(inputs.Length, sizeof(tandem_input));
            for (int p = 0; p < inputs.Length; p++) list[p] = inputs[p].ToNative(scratch);
            var raw = new tandem_tick { size = (uint)sizeof(tandem_tick), frame = frame, players = inputs.Length, inputs = list };
            call.Check(Native.tandem_module_step(call.Handle, &raw));
        }

        /// <summary>Returns the state's length, and writes the state if it fits.</summary>
        public int Save(Span<byte> destination)
        {
            using Call call = Begin();
            tandem_bytes state;
            call.Check(Native.tandem_module_save(call.Handle, &state));
            Copy.Borrow(state).TryCopyTo(destination);
            return (int)state.length;
        }

        /// <summary>Restores what <see cref="Save"/> wrote.</summary>
        public void Load(ReadOnlySpan<byte> state)
        {
            using Call call = Begin();
            fixed (byte* data = &MemoryMarshal.GetReference(state))
                call.Check(Native.tandem_module_load(call.Handle, data, (nuint)state.Length));
        }

        /// <summary>Whether the match is over.</summary>
        public bool IsOver
        {
            get
            {
                using Call call = Begin();
                int over;
                call.Check(Native.tandem_module_over(call.Handle, &over));
                return over != 0;
            }
        }

        /// <summary>A player's place, 0 being first, or null if the game does not rank its players.</summary>
        public int? Rank(int player)
        {
            using Call call = Begin();
            int place;
            return call.Check(Native.tandem_module_rank(call.Handle, player, &place)) ? place : null;
        }

        private protected override Result Close(IntPtr handle) => Native.tandem_module_close(handle);
    }
}
