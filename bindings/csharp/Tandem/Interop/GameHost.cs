using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Tandem.Interop
{
    /// <summary>
    /// What <c>user</c> stands for: a game, and what it has thrown during the present call. The handle is weak, since
    /// a game may refer to its session, which a strong one would then keep for ever. The session keeps the host.
    /// </summary>
    internal sealed class GameHost : IDisposable
    {
        private GCHandle user;
        private Exception? failure, refusal;
        private bool hasThrown;
        private object? claim;

        public GameHost(Game game) => Game = game ?? throw new ArgumentNullException(nameof(game));

        public Game Game { get; }

        /// <summary>Finds a callback's host. There is none once its owner was collected.</summary>
        public static GameHost? Of(IntPtr user) => (GameHost?)GCHandle.FromIntPtr(user).Target;

        /// <summary>Gives the game to the library, until <see cref="Dispose"/>.</summary>
        public tandem_game Attach()
        {
            user = GCHandle.Alloc(this, GCHandleType.Weak);
            return Callbacks.Describe(Game, GCHandle.ToIntPtr(user));
        }

        /// <summary>Makes every later callback fail without reaching the game.</summary>
        public void Abandon() => user.Target = null;

        /// <summary>Returns the game for a callback, unless its state has since become another's.</summary>
        public Game Claim()
        {
            if (claim == null) Game.User = claim = new object();
            return Game.User == claim ? Game : throw new TandemException(Result.Game, "the game was given to another session or replay, before this one was disposed of");
        }

        public void NoteFailure(Exception thrown) => failure ??= thrown;

        public void NoteRefusal(Exception thrown) => refusal = thrown;

        /// <summary>Is <see cref="Results.Check"/> for a call that may have run the game, whose own exception comes first.</summary>
        public bool Check(Result result)
        {
            Exception? failed = failure, refused = refusal;
            failure = refusal = null;
            if (failed != null)
            {
                hasThrown = true;
                ExceptionDispatchInfo.Capture(failed).Throw();
            }
            return result >= 0 ? result == Result.Ok : throw Results.Error(result, refused);
        }

        /// <summary>
        /// Lets the game go, and checks what closing gave. It does not throw where a using statement would then hide
        /// the game's exception, nor when the owner was collected and so another object's finalizer is the caller.
        /// </summary>
        public void Closed(Result result)
        {
            bool collected = user.Target == null;
            Dispose();
            if (!hasThrown && !collected) Check(result);
        }

        public void Dispose()
        {
            if (user.IsAllocated) user.Free();
        }
    }
}
