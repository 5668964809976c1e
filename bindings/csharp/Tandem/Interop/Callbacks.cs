using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;
using static System.Runtime.InteropServices.CallingConvention;

namespace Tandem.Interop
{
    /// <summary>The library's way into a game. Only static methods can be compiled ahead of time for that, and none may throw.</summary>
    internal static unsafe class Callbacks
    {
        [UnmanagedFunctionPointer(Cdecl)] private delegate void StepFunction(IntPtr user, tandem_tick* tick);
        [UnmanagedFunctionPointer(Cdecl)] private delegate nuint SaveFunction(IntPtr user, byte* destination, nuint capacity);
        [UnmanagedFunctionPointer(Cdecl)] private delegate void LoadFunction(IntPtr user, byte* state, nuint length);
        [UnmanagedFunctionPointer(Cdecl)] private delegate void StartFunction(IntPtr user, tandem_match* match);
        [UnmanagedFunctionPointer(Cdecl)] private delegate nuint InputFunction(IntPtr user, int player, long frame, byte* destination);
        [UnmanagedFunctionPointer(Cdecl)] private delegate int OverFunction(IntPtr user);
        [UnmanagedFunctionPointer(Cdecl)] private delegate int RankFunction(IntPtr user, int player);
        [UnmanagedFunctionPointer(Cdecl)] private delegate int ToMoveFunction(IntPtr user, int player);
        [UnmanagedFunctionPointer(Cdecl)] private delegate int TurnPhaseFunction(IntPtr user);
        [UnmanagedFunctionPointer(Cdecl)] private delegate nuint ViewFunction(IntPtr user, int player, byte* destination, nuint capacity);
        [UnmanagedFunctionPointer(Cdecl)] private delegate int AllowCommandFunction(IntPtr user, int player, byte* command, nuint length);
        [UnmanagedFunctionPointer(Cdecl)] private delegate void SnapshotFunction(IntPtr user, long frames);

        // A function pointer lasts only as long as its delegate.
        private static readonly List<Delegate> Kept = new List<Delegate>();

        private static readonly tandem_game All = new tandem_game
        {
            size = (uint)sizeof(tandem_game),
            step = Keep<StepFunction>(Step),
            save = Keep<SaveFunction>(Save),
            load = Keep<LoadFunction>(Load),
            start = Keep<StartFunction>(Start),
            input = Keep<InputFunction>(Input),
            over = Keep<OverFunction>(Over),
            rank = Keep<RankFunction>(Rank),
            to_move = Keep<ToMoveFunction>(ToMove),
            turn_phase = Keep<TurnPhaseFunction>(TurnPhase),
            view = Keep<ViewFunction>(View),
            allow_command = Keep<AllowCommandFunction>(AllowCommand),
            snapshot = Keep<SnapshotFunction>(Snapshot),
        };

        [ThreadStatic] private static bool running;

        /// <summary>Whether this thread is inside a game's method.</summary>
        public static bool Running => running;

        public static tandem_game Describe(Game game, IntPtr user)
        {
            tandem_game raw = All;
            raw.user = user;
            raw.inexact = game.IsInexact ? 1 : 0;
            // For the others, Game's defaults answer as the library would without them.
            if (game is not IRanking) raw.rank = IntPtr.Zero;
            if (game is not IViews) raw.view = IntPtr.Zero;
            return raw;
        }

        [MonoPInvokeCallback(typeof(StepFunction))]
        private static void Step(IntPtr user, tandem_tick* tick)
        {
            try { Enter(user).Step(new Tick(tick)); }
            catch (Exception thrown) { Fail(user, thrown); }
            finally { running = false; }
        }

        [MonoPInvokeCallback(typeof(SaveFunction))]
        private static nuint Save(IntPtr user, byte* destination, nuint capacity)
        {
            try { return (nuint)Enter(user).Save(Room(destination, capacity)); }
            catch (Exception thrown) { Fail(user, thrown); return 0; }
            finally { running = false; }
        }

        [MonoPInvokeCallback(typeof(LoadFunction))]
        private static void Load(IntPtr user, byte* state, nuint length)
        {
            try { Enter(user).Load(Room(state, length)); }
            catch (Exception thrown) { Fail(user, thrown, isRefusal: true); }
            finally { running = false; }
        }

        [MonoPInvokeCallback(typeof(StartFunction))]
        private static void Start(IntPtr user, tandem_match* match)
        {
            try { Enter(user).Start(Match.From(*match)); }
            catch (Exception thrown) { Fail(user, thrown); }
            finally { running = false; }
        }

        [MonoPInvokeCallback(typeof(InputFunction))]
        private static nuint Input(IntPtr user, int player, long frame, byte* destination)
        {
            try { return (nuint)Enter(user).Input(player, frame, Room(destination, Library.MaxInput)); }
            catch (Exception thrown) { Fail(user, thrown); return 0; }
            finally { running = false; }
        }

        [MonoPInvokeCallback(typeof(OverFunction))]
        private static int Over(IntPtr user)
        {
            try { return Enter(user).IsOver ? 1 : 0; }
            catch (Exception thrown) { Fail(user, thrown); return 0; }
            finally { running = false; }
        }

        [MonoPInvokeCallback(typeof(RankFunction))]
        private static int Rank(IntPtr user, int player)
        {
            try { return ((IRanking)Enter(user)).Rank(player); }
            catch (Exception thrown) { Fail(user, thrown); return 0; }
            finally { running = false; }
        }

        [MonoPInvokeCallback(typeof(ToMoveFunction))]
        private static int ToMove(IntPtr user, int player)
        {
            try { return Enter(user).IsToMove(player) ? 1 : 0; }
            catch (Exception thrown) { Fail(user, thrown); return 0; }
            finally { running = false; }
        }

        [MonoPInvokeCallback(typeof(TurnPhaseFunction))]
        private static int TurnPhase(IntPtr user)
        {
            try { return (int)Enter(user).TurnPhase; }
            catch (Exception thrown) { Fail(user, thrown); return 0; }
            finally { running = false; }
        }

        [MonoPInvokeCallback(typeof(ViewFunction))]
        private static nuint View(IntPtr user, int player, byte* destination, nuint capacity)
        {
            try { return (nuint)((IViews)Enter(user)).View(player, Room(destination, capacity)); }
            catch (Exception thrown) { Fail(user, thrown); return 0; }
            finally { running = false; }
        }

        [MonoPInvokeCallback(typeof(AllowCommandFunction))]
        private static int AllowCommand(IntPtr user, int player, byte* command, nuint length)
        {
            try { return Enter(user).AllowCommand(player, Room(command, length)) ? 1 : 0; }
            catch (Exception thrown) { Fail(user, thrown); return 0; }
            finally { running = false; }
        }

        [MonoPInvokeCallback(typeof(SnapshotFunction))]
        private static void Snapshot(IntPtr user, long frames)
        {
            try { Enter(user).OnSnapshot(frames); }
            catch (Exception thrown) { Fail(user, thrown); }
            finally { running = false; }
        }

        private static Game Enter(IntPtr user)
        {
            running = true;
            return GameHost.Of(user)?.Claim() ?? throw new InvalidOperationException("its session was never disposed of");
        }

        private static void Fail(IntPtr user, Exception thrown, bool isRefusal = false)
        {
            if (isRefusal) GameHost.Of(user)?.NoteRefusal(thrown);
            else GameHost.Of(user)?.NoteFailure(thrown);
            try
            {
                fixed (byte* message = Encoding.UTF8.GetBytes(thrown.Message + "\0")) Native.tandem_fail(message);
            }
            catch (Exception) // Message is the game's code too
            {
                Native.tandem_fail(null);
            }
        }

        private static Span<byte> Room(byte* start, nuint length) => new Span<byte>(start, (int)length);

        private static IntPtr Keep<T>(T function) where T : Delegate
        {
            Kept.Add(function);
            return Marshal.GetFunctionPointerForDelegate(function);
        }
    }
}
