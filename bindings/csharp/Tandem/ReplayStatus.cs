using Tandem.Interop;

namespace Tandem
{
    /// <summary>What checking a replay found.</summary>
    public readonly struct Report
    {
        /// <summary>A state was taken from the file, on trust.</summary>
        public bool StoredStart { get; }
        /// <summary>The game is inexact, so nothing was checked but the file.</summary>
        public bool OnTrust { get; }
        /// <summary>A relay recorded it, and not from the match's start to its end.</summary>
        public bool Unfinished { get; }
        /// <summary>The first frame.</summary>
        public long Start { get; }
        /// <summary>From there, that matched.</summary>
        public long Frames { get; }
        /// <summary>Only if the whole replay matched.</summary>
        public ulong FinalHash { get; }

        internal Report(in tandem_report raw)
        {
            StoredStart = raw.stored_start != 0;
            OnTrust = raw.on_trust != 0;
            Unfinished = raw.unfinished != 0;
            Start = raw.start;
            Frames = raw.frames;
            FinalHash = raw.final_hash;
        }
    }

    /// <summary>Where a playback stands.</summary>
    public readonly struct PlaybackStatus
    {
        /// <summary>The file has its end. If not, it is cut, damaged or still growing.</summary>
        public bool Whole { get; }
        /// <summary>The first frame.</summary>
        public long Start { get; }
        /// <summary>The one after the last.</summary>
        public long End { get; }
        /// <summary>The next to run.</summary>
        public long Frame { get; }

        internal PlaybackStatus(in tandem_playback_status raw)
        {
            Whole = raw.whole != 0;
            Start = raw.start;
            End = raw.end;
            Frame = raw.frame;
        }
    }
}
