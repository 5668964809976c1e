using System;
using Tandem.Interop;

namespace Tandem
{
    /// <summary>One frame's inputs. It points to the library's memory, and lasts until the step returns.</summary>
    public readonly unsafe ref struct Tick
    {
        internal readonly tandem_tick* Raw;

        internal Tick(tandem_tick* raw) => Raw = raw;

        /// <summary>The frame's number, from 0.</summary>
        public long Frame => Raw->frame;
        /// <summary>The number of seats.</summary>
        public int Players => Raw->players;
        /// <summary>In the replay of a server with a variable timestep, the frame's length. Else zero.</summary>
        public long ElapsedNanoseconds => Raw->elapsed_ns;

        /// <summary>What a player does on this frame.</summary>
        public PlayerInput this[int player] =>
            (uint)player < Players ? new PlayerInput(Raw->inputs + player) : throw new ArgumentOutOfRangeException(nameof(player));

        /// <summary>Reports an effect of the frame, each time that it runs. One step may emit 65,536.</summary>
        public void Emit(Effect effect)
        {
            tandem_effect raw = effect.ToNative();
            Native.tandem_emit(Raw, &raw).Check();
        }
    }

    /// <summary>What one player does on one frame.</summary>
    public readonly unsafe ref struct PlayerInput
    {
        private readonly tandem_input* raw;

        internal PlayerInput(tandem_input* raw) => this.raw = raw;

        /// <summary>Whether the seat is occupied.</summary>
        public bool Present => raw->present != 0;
        /// <summary>The held controls. They may be empty, also at the start: check their length.</summary>
        public ReadOnlySpan<byte> Held => Copy.Borrow(raw->held);
        /// <summary>The number of one-shot orders. Those are never guessed.</summary>
        public int CommandCount => raw->command_count;

        /// <summary>One of the orders, counting from 0.</summary>
        public ReadOnlySpan<byte> Command(int index) =>
            (uint)index < CommandCount ? Copy.Borrow(raw->commands[index]) : throw new ArgumentOutOfRangeException(nameof(index));
    }
}
