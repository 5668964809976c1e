using Tandem.Interop;

namespace Tandem
{
    /// <summary>
    /// Something for the front end to show or play. When a frame runs again, an effect with the same kind and id
    /// is the same effect.
    /// </summary>
    public readonly unsafe struct Effect
    {
        /// <summary>Makes one. The game gives all five numbers their meaning.</summary>
        public Effect(int kind, int id = 0, int arg0 = 0, int arg1 = 0, int arg2 = 0) =>
            (Kind, Id, Arg0, Arg1, Arg2) = (kind, id, arg0, arg1, arg2);

        internal Effect(tandem_effect raw) : this(raw.kind, raw.id, raw.args[0], raw.args[1], raw.args[2]) { }

        /// <summary>What it is, such as a hit.</summary>
        public int Kind { get; }
        /// <summary>Which of its kind, such as whose.</summary>
        public int Id { get; }
        /// <summary>The first detail.</summary>
        public int Arg0 { get; }
        /// <summary>The second.</summary>
        public int Arg1 { get; }
        /// <summary>The third.</summary>
        public int Arg2 { get; }

        internal tandem_effect ToNative()
        {
            var raw = new tandem_effect { kind = Kind, id = Id };
            raw.args[0] = Arg0;
            raw.args[1] = Arg1;
            raw.args[2] = Arg2;
            return raw;
        }
    }
}
