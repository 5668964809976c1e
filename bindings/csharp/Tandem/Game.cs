using System;

namespace Tandem
{
    /// <summary>
    /// A game is <see cref="Step"/>, <see cref="Save"/> and <see cref="Load"/>. Its methods run only inside a call
    /// of yours, on that thread, and may use nothing of a session, playback, lobby or transport.
    /// An exception in one ends the session or playback, and comes out of your call.
    /// </summary>
    public abstract class Game
    {
        /// <summary>Stands for the last session or replay that has called the game.</summary>
        internal object? User;

        /// <summary>
        /// Advances one frame, by nothing but the state and the tick. It may run several times for one frame,
        /// and cannot tell a guessed input from a real one.
        /// </summary>
        public abstract void Step(Tick tick);

        /// <summary>
        /// Returns the state's length, up to 64 MiB, and writes the state if it fits. If not, it is called again
        /// with room. The bytes are compared between machines.
        /// </summary>
        public abstract int Save(Span<byte> destination);

        /// <summary>
        /// Restores what <see cref="Save"/> wrote. It may come from a peer or a file, so check it, and throw to
        /// refuse it. If your call fails for that, its <see cref="TandemException"/> has yours inside.
        /// </summary>
        public abstract void Load(ReadOnlySpan<byte> state);

        /// <summary>Puts the game into its starting state, before any other method is called for a match.</summary>
        public virtual void Start(Match match) { }

        /// <summary>
        /// Writes a local player's held controls, and returns their length. It is called once for each frame,
        /// in order: in one update twice, or never.
        /// </summary>
        public virtual int Input(int player, long frame, Span<byte> destination) => 0;

        /// <summary>Whether the match is over, by the state alone.</summary>
        public virtual bool IsOver => false;

        /// <summary>In turns: whether a player is to give orders, by the state alone.</summary>
        public virtual bool IsToMove(int player) => true;

        /// <summary>In turns: where the turn stands, by the state alone. By default a turn is one step.</summary>
        public virtual TurnPhase TurnPhase => TurnPhase.Planning;

        /// <summary>Whether a step may give other bits on another machine. Only a server runs such a game.</summary>
        public virtual bool IsInexact => false;

        /// <summary>On a server: whether a client's command may reach <see cref="Step"/>.</summary>
        public virtual bool AllowCommand(int player, ReadOnlySpan<byte> command) => true;

        /// <summary>
        /// On a client: the game now holds the server's state after so many frames. Copy out what is drawn
        /// between snapshots.
        /// </summary>
        public virtual void OnSnapshot(long frames) { }
    }

    /// <summary>A <see cref="Game"/> that has winners.</summary>
    public interface IRanking
    {
        /// <summary>A player's place, 0 being first, by the state alone.</summary>
        int Rank(int player);
    }

    /// <summary>A <see cref="Game"/> whose server keeps secrets. Its clients do not get the seed.</summary>
    public interface IViews
    {
        /// <summary>
        /// Like <see cref="Game.Save"/>, but only what a player may know, in a form that <see cref="Game.Load"/>
        /// takes. Player -1 stands for the spectators.
        /// </summary>
        int View(int player, Span<byte> destination);
    }
}
