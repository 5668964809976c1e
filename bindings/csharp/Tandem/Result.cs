namespace Tandem
{
    /// <summary>How a call went. Errors are negative. Treat one that you do not know as <see cref="Other"/>.</summary>
    public enum Result
    {
        /// <summary>Success.</summary>
        Ok,
        /// <summary>There is no such item, or no more.</summary>
        None,
        /// <summary>Not yet.</summary>
        Pending,
        /// <summary>The match or the replay has come to an orderly end.</summary>
        Ended,
        /// <summary>An error without a code of its own.</summary>
        Other = -1,
        /// <summary>An argument or a setting is wrong.</summary>
        Argument = -2,
        /// <summary>The object is closed.</summary>
        Handle = -3,
        /// <summary>The call was made from inside one of a game's methods.</summary>
        InCallback = -4,
        /// <summary>The process is the child of a fork.</summary>
        Forked = -5,
        /// <summary>A fault in Tandem. Dispose of the object.</summary>
        Internal = -6,
        /// <summary>Not for this kind of session or transport.</summary>
        Unsupported = -7,
        /// <summary>Not in the object's present state.</summary>
        NotNow = -8,
        /// <summary>A value is out of its range.</summary>
        Limit = -9,
        /// <summary>Too much is waiting. Try again after a few frames.</summary>
        Busy = -10,
        /// <summary>The game has failed, or has refused a state.</summary>
        Game = -11,
        /// <summary>A file cannot be read or written.</summary>
        File = -12,
        /// <summary>An address or a name is malformed, or in use.</summary>
        Address = -13,
        /// <summary>The other side did not answer in time.</summary>
        Timeout = -20,
        /// <summary>The others play on without this peer.</summary>
        Dropped = -21,
        /// <summary>Another game, version, match or starting state.</summary>
        Mismatch = -22,
        /// <summary>Turned away, for a cause that has no code of its own.</summary>
        Refused = -23,
        /// <summary>The room or the server is full.</summary>
        Full = -24,
        /// <summary>The room does not exist, or no longer.</summary>
        NoRoom = -25,
        /// <summary>A wrong key, token or ticket.</summary>
        Credential = -26,
        /// <summary>Too late to join or watch.</summary>
        MatchOver = -27,
        /// <summary>The signal server is gone.</summary>
        ServerLost = -28,
        /// <summary>The search found nobody.</summary>
        NoOpponent = -29,
        /// <summary>By the match's conduct, or to anyone but an admin or owner.</summary>
        NotAllowed = -30,
        /// <summary>For the frame that a command chose.</summary>
        TooLate = -31,
        /// <summary>It is not this player's turn.</summary>
        NotToMove = -32,
        /// <summary>The replay is sound, but stops before its end.</summary>
        Incomplete = -40,
        /// <summary>The file was altered, or is no replay.</summary>
        Corrupt = -41,
        /// <summary>The replay is in a newer format.</summary>
        Newer = -42,
        /// <summary>The game does not do what the recorded one did.</summary>
        Diverged = -43,
    }
}
