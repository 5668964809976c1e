using System;
using Tandem.Interop;

namespace Tandem
{
    /// <summary>A session's figures. Counts are totals.</summary>
    public readonly struct Stats
    {
        /// <summary>Of input, in frames.</summary>
        public int Delay { get; }
        /// <summary>As a share of the rate.</summary>
        public double Speed { get; }
        /// <summary>Waits for missing input.</summary>
        public long Stalls { get; }
        /// <summary>Wrong guesses that were undone.</summary>
        public long Rollbacks { get; }
        /// <summary>Frames that ran again.</summary>
        public long RolledBackFrames { get; }
        /// <summary>In the last update.</summary>
        public int RollbackDepth { get; }
        /// <summary>In any update.</summary>
        public int MaxRollbackDepth { get; }
        /// <summary>Local commands that are yet to run.</summary>
        public int WaitingCommands { get; }
        /// <summary>Their length.</summary>
        public int WaitingBytes { get; }
        /// <summary>To all peers.</summary>
        public long PacketsSent { get; }
        /// <summary>To all peers.</summary>
        public long BytesSent { get; }
        /// <summary>From all peers.</summary>
        public long PacketsReceived { get; }
        /// <summary>From all peers.</summary>
        public long BytesReceived { get; }
        /// <summary>As damaged or foreign.</summary>
        public long PacketsRejected { get; }
        /// <summary>On a server or a client.</summary>
        public long Snapshots { get; }
        /// <summary>Their length.</summary>
        public long SnapshotBytes { get; }

        internal Stats(in tandem_stats raw)
        {
            Delay = raw.delay;
            Speed = raw.speed;
            Stalls = raw.stalls;
            Rollbacks = raw.rollbacks;
            RolledBackFrames = raw.rolled_back_frames;
            RollbackDepth = raw.rollback_depth;
            MaxRollbackDepth = raw.max_rollback_depth;
            WaitingCommands = raw.waiting_commands;
            WaitingBytes = raw.waiting_bytes;
            PacketsSent = raw.packets_sent;
            BytesSent = raw.bytes_sent;
            PacketsReceived = raw.packets_received;
            BytesReceived = raw.bytes_received;
            PacketsRejected = raw.packets_rejected;
            Snapshots = raw.snapshots;
            SnapshotBytes = raw.snapshot_bytes;
        }
    }

    /// <summary>The figures of one link.</summary>
    public readonly struct PeerStats
    {
        /// <summary>The machine at its other end.</summary>
        public int Peer { get; }
        /// <summary>There and back.</summary>
        public TimeSpan RoundTrip { get; }
        /// <summary>How much that varies.</summary>
        public TimeSpan Jitter { get; }
        /// <summary>From 0 to 1.</summary>
        public double Loss { get; }
        /// <summary>By which this machine runs ahead.</summary>
        public double FrameAdvantage { get; }
        /// <summary>The peer's, in frames.</summary>
        public int Delay { get; }
        /// <summary>Sent, and not yet acknowledged.</summary>
        public int UnackedFrames { get; }
        /// <summary>Waiting to be sent.</summary>
        public int QueuedBytes { get; }
        /// <summary>Packets also go through a third player.</summary>
        public bool Detoured { get; }

        internal PeerStats(in tandem_peer_stats raw)
        {
            Peer = raw.peer;
            RoundTrip = Time.FromNanoseconds(raw.round_trip_ns);
            Jitter = Time.FromNanoseconds(raw.jitter_ns);
            Loss = raw.loss;
            FrameAdvantage = raw.frame_advantage;
            Delay = raw.delay;
            UnackedFrames = raw.unacked_frames;
            QueuedBytes = raw.queued_bytes;
            Detoured = raw.detoured != 0;
        }
    }
}
