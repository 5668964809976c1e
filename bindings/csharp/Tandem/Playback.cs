using System;
using Tandem.Interop;

namespace Tandem
{
    /// <summary>Plays a recording into a game, by the frame. It has no clock.</summary>
    public sealed unsafe class Playback : NativeObject
    {
        private Playback(IntPtr handle, GameHost host) : base(nameof(Playback), handle, host) { }

        /// <summary>Opens a replay. <see cref="Game.Start"/> is the place to refuse that of another game.</summary>
        public static Playback Open(string path, Game game)
        {
            using var scratch = new Scratch();
            using var opening = new Opening(game, null);
            tandem_game rawGame = opening.Host.Attach();
            IntPtr handle;
            Result result = Native.tandem_playback_open(scratch.Text(path), &rawGame, &handle);
            return new Playback(handle, opening.Finish(result));
        }

        /// <summary>
        /// Runs the next frame; one that was paused does not reach the game. After the last it is false. Play can go on
        /// after <see cref="Result.Diverged"/> and, if the file grows, <see cref="Result.Incomplete"/>.
        /// </summary>
        public bool Step()
        {
            using Call call = Begin();
            return call.Check(Native.tandem_playback_step(call.Handle));
        }

        /// <summary>Makes a frame the next to run, which takes at most 30 seconds' worth of steps.</summary>
        public void Seek(long frame)
        {
            using Call call = Begin();
            call.Check(Native.tandem_playback_seek(call.Handle, frame));
        }

        /// <summary>Where the playback stands.</summary>
        public PlaybackStatus Status
        {
            get
            {
                using Call call = Begin();
                var raw = new tandem_playback_status { size = (uint)sizeof(tandem_playback_status) };
                call.Check(Native.tandem_playback_get_status(call.Handle, &raw));
                return new PlaybackStatus(raw);
            }
        }

        /// <summary>The match that was recorded.</summary>
        public Match Match
        {
            get
            {
                using Call call = Begin();
                var raw = new tandem_match { size = (uint)sizeof(tandem_match) };
                call.Check(Native.tandem_playback_get_match(call.Handle, &raw));
                return Match.From(raw);
            }
        }

        /// <summary>Takes the next of the last step's events.</summary>
        public bool TryNextEvent(out SessionEvent next)
        {
            using Call call = Begin();
            var raw = new tandem_event { size = (uint)sizeof(tandem_event) };
            bool found = call.Check(Native.tandem_playback_next_event(call.Handle, &raw));
            next = found ? new SessionEvent(raw) : default;
            return found;
        }

        /// <summary>Takes the next of the last step's effects. They only appear.</summary>
        public bool TryNextEffect(out EffectEvent next)
        {
            using Call call = Begin();
            var raw = new tandem_effect_event { size = (uint)sizeof(tandem_effect_event) };
            bool found = call.Check(Native.tandem_playback_next_effect(call.Handle, &raw));
            next = found ? new EffectEvent(raw) : default;
            return found;
        }

        private protected override Result Close(IntPtr handle) => Native.tandem_playback_close(handle);
    }
}
