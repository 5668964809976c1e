namespace Tandem
{
    /// <summary>What a <see cref="SessionEvent"/> tells of. Later releases may add kinds.</summary>
    public enum EventKind
    {
        /// <summary>The match has begun on this machine.</summary>
        Started = 1,
        /// <summary>The player is absent from the frame on, for the reason.</summary>
        Left,
        /// <summary>The player is present from the frame on.</summary>
        Joined,
        /// <summary>The match is paused.</summary>
        Paused,
        /// <summary>The pause is over.</summary>
        Resumed,
        /// <summary>The frame was the last.</summary>
        Finished,
        /// <summary>The peer has gone silent.</summary>
        Interrupted,
        /// <summary>The peer is heard again.</summary>
        Restored,
        /// <summary>The peer cannot keep up.</summary>
        Slowed,
        /// <summary>The peer keeps up again.</summary>
        Recovered,
        /// <summary>Those who are left are no majority.</summary>
        Minority,
        /// <summary>The frame is the first whose result differs from the peer's.</summary>
        Desync,
        /// <summary>The text says which bytes differ.</summary>
        Evidence,
        /// <summary>A desync was mended with the majority's state.</summary>
        Repaired,
        /// <summary>The peer has begun to watch.</summary>
        SpectatorJoined,
        /// <summary>The peer no longer watches.</summary>
        SpectatorLeft,
        /// <summary>The replay cannot be written.</summary>
        RecordingFailed,
        /// <summary>A turn waits for orders.</summary>
        TurnBegan,
        /// <summary>A turn's orders are in.</summary>
        TurnEnded,
        /// <summary>The player gave no orders in time.</summary>
        TurnMissed,
        /// <summary>A command will not reach the game.</summary>
        CommandRefused,
        /// <summary>The player who joined proved to be the seat's owner.</summary>
        Reclaimed,
        /// <summary>A client found no seat.</summary>
        ServerFull,
        /// <summary>The peer has another game, version or match.</summary>
        Mismatched,
        /// <summary>The server stops before the frame, with the match unfinished.</summary>
        ShutDown,
        /// <summary>The peer wants the player out.</summary>
        VotedToKick,
        /// <summary>The peer wants a pause.</summary>
        VotedToPause,
        /// <summary>The peer wants the match to end.</summary>
        VotedToFinish,
        /// <summary>The local player's seat was someone else's in the saved match.</summary>
        Substituted,
        /// <summary>In a replay of training: the state was replaced before the frame.</summary>
        Loaded,
        /// <summary>The server waits for its players' levels.</summary>
        LoadingBegan,
        /// <summary>The server's wait is over.</summary>
        PlayBegan,
        /// <summary>A server did not do as the peer asked.</summary>
        RequestRefused,
    }

    /// <summary>Why a player left.</summary>
    public enum LeaveReason
    {
        /// <summary>In good order.</summary>
        Departed = 1,
        /// <summary>By closing the session, or by restarting.</summary>
        Quit,
        /// <summary>By staying silent.</summary>
        TimedOut,
        /// <summary>By the will of others.</summary>
        Kicked,
    }

    /// <summary>Each effect appears once, and is later either confirmed or cancelled.</summary>
    public enum EffectStatus
    {
        /// <summary>Show it.</summary>
        Appeared = 1,
        /// <summary>Its frame is final.</summary>
        Confirmed,
        /// <summary>It came of a wrong guess.</summary>
        Cancelled,
    }
}
