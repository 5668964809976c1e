using System;
using System.Buffers.Binary;
using Tandem;

/// <summary>The smallest whole game: two machines pull on a rope. examples/tug has the same rules in Go.</summary>
public class Tug : Game
{
    private const int StateSize = 8 + Rng.Size;

    // The whole state.
    private Fixed rope;
    private int frames;
    private Rng luck;

    // This stands in for a controller.
    private readonly Random pad = new Random();

    public override bool IsOver => frames == 120;

    public override void Start(Match match)
    {
        if (match.Game != "tug") throw new FormatException("the match is not of tug");
        (rope, frames, luck) = (default, 0, new Rng(match.Seed));
    }

    // Step may use nothing but the state and the tick.
    public override void Step(Tick tick)
    {
        for (int player = 0; player < tick.Players; player++)
        {
            bool pulls = tick[player].Held.IndexOf((byte)1) == 0; // Held may be empty
            if (pulls) rope += luck.NextFixed() * Fixed.FromInt(2 * player - 1);
        }
        frames++;
    }

    public override int Save(Span<byte> destination)
    {
        if (destination.Length < StateSize) return StateSize;
        BinaryPrimitives.WriteInt32LittleEndian(destination, rope.Raw);
        BinaryPrimitives.WriteInt32LittleEndian(destination.Slice(4), frames);
        luck.Save(destination.Slice(8));
        return StateSize;
    }

    public override void Load(ReadOnlySpan<byte> state)
    {
        if (state.Length != StateSize) throw new FormatException("the state has the wrong length");
        rope = Fixed.FromRaw(BinaryPrimitives.ReadInt32LittleEndian(state));
        frames = BinaryPrimitives.ReadInt32LittleEndian(state.Slice(4));
        luck = Rng.Load(state.Slice(8));
    }

    // Unlike Step, this may do anything.
    public override int Input(int player, long frame, Span<byte> destination)
    {
        destination[0] = (byte)pad.Next(2);
        return 1;
    }
}
