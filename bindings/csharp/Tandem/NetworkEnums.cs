namespace Tandem
{
    /// <summary>What a machine does in a match.</summary>
    public enum Role
    {
        /// <summary>It has seats from the start.</summary>
        Playing,
        /// <summary>It is a spectator.</summary>
        Watching,
        /// <summary>It takes seats in a running match. A room works that out by itself.</summary>
        Joining,
        /// <summary>It is a relay. Only in a <see cref="Member"/>.</summary>
        Relaying,
    }

    /// <summary>What carries a link.</summary>
    public enum Network
    {
        /// <summary>UDP with DTLS.</summary>
        Udp,
        /// <summary>TCP with TLS.</summary>
        Tcp,
        /// <summary>UDP, and TCP where that is blocked. Not for a mesh.</summary>
        Multi,
        /// <summary>A socket between one user's processes.</summary>
        Ipc,
        /// <summary>Shared memory between them.</summary>
        Shm,
    }

    /// <summary>How far connecting has come.</summary>
    public enum Stage
    {
        /// <summary>Reaching the server.</summary>
        Dial,
        /// <summary>Asking for seats.</summary>
        Enter,
        /// <summary>In a queue, or waiting for the room to fill.</summary>
        Wait,
        /// <summary>Opening links to the peers.</summary>
        Connect,
        /// <summary>Done.</summary>
        Ready,
    }

    /// <summary>What a lobby is doing.</summary>
    public enum LobbyPhase
    {
        /// <summary>Reaching the room, or in a queue.</summary>
        Search,
        /// <summary>In the room, before a first match.</summary>
        Waiting,
        /// <summary>A match begins: call <see cref="Lobby.Enter"/> now.</summary>
        Start,
        /// <summary>Until that match's session has ended.</summary>
        Playing,
        /// <summary>In the same room, after a match.</summary>
        Results,
        /// <summary>For good.</summary>
        Closed,
    }
}
