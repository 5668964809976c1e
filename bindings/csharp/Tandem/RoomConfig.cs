using System;
using Tandem.Interop;

namespace Tandem
{
    /// <summary>
    /// A room at a signal server, through which players get WebRTC links. Its first player sets the game, version,
    /// rate, players, StartWith, Relayed, Roster and setup, and the others must give the same. A spectator gives
    /// only the first two. What is not set has its default.
    /// </summary>
    public sealed class RoomConfig
    {
        /// <summary>A URL, or HOST:PORT.</summary>
        public string? Server { get; set; }
        /// <summary>A code, in which case, spaces and dashes do not count.</summary>
        public string? Room { get; set; }
        /// <summary>Playing or watching.</summary>
        public Role Role { get; set; }
        /// <summary>The game's name.</summary>
        public string? Game { get; set; }
        /// <summary>The version of its rules.</summary>
        public string? Version { get; set; }
        /// <summary>Frames a second, 1 to 240.</summary>
        public int Rate { get; set; }
        /// <summary>The number of seats.</summary>
        public int Players { get; set; }
        /// <summary>The seats that this machine takes. 0 means 1.</summary>
        public int LocalPlayers { get; set; }
        /// <summary>The seats that must be taken. 0 means all.</summary>
        public int StartWith { get; set; }
        /// <summary>Do not create the room.</summary>
        public bool Existing { get; set; }
        /// <summary>Wait for a relay, and send through that alone.</summary>
        public bool Relayed { get; set; }
        /// <summary>Send through TURN alone.</summary>
        public bool HideAddress { get; set; }
        /// <summary>Put each seat's name and payload into the match's setup, as JSON.</summary>
        public bool Roster { get; set; }
        /// <summary>The game's own, such as a map.</summary>
        public byte[]? Setup { get; set; }
        /// <summary>Shown to the room.</summary>
        public string? Name { get; set; }
        /// <summary>Shown to the room: up to 256 bytes, such as a character.</summary>
        public byte[]? Payload { get; set; }
        /// <summary>For a server that asks for one.</summary>
        public string? Token { get; set; }
        /// <summary>16 or more random bytes, by which a restarted game gets its seats back.</summary>
        public byte[]? Secret { get; set; }
        /// <summary>For each stage but the wait for players. Zero means 15 s.</summary>
        public TimeSpan Timeout { get; set; }
        /// <summary>In place of a room, queue with whoever has the same mode and settings.</summary>
        public bool Quick { get; set; }
        /// <summary>Quick match: the queue's name.</summary>
        public string? QuickMode { get; set; }
        /// <summary>Quick match: with commas between, the best first.</summary>
        public string? Regions { get; set; }
        /// <summary>Quick match: a code that friends share.</summary>
        public string? Party { get; set; }
        /// <summary>Quick match: the seats of the whole party.</summary>
        public int PartySeats { get; set; }
        /// <summary>Quick match: the number of teams.</summary>
        public int Teams { get; set; }
        /// <summary>Quick match: this player's skill.</summary>
        public int Rating { get; set; }
        /// <summary>Quick match: the longest round trip to accept.</summary>
        public TimeSpan MaxPing { get; set; }

        internal unsafe tandem_room_config ToNative(Scratch scratch) => new tandem_room_config
        {
            size = (uint)sizeof(tandem_room_config),
            server = scratch.Text(Server),
            room = scratch.Text(Room),
            role = (int)Role,
            game = scratch.Text(Game),
            version = scratch.Text(Version),
            rate = Rate,
            players = Players,
            local_players = LocalPlayers,
            start_with = StartWith,
            existing = Existing ? 1 : 0,
            relayed = Relayed ? 1 : 0,
            hide_address = HideAddress ? 1 : 0,
            roster = Roster ? 1 : 0,
            setup = scratch.Bytes(Setup),
            name = scratch.Text(Name),
            payload = scratch.Bytes(Payload),
            token = scratch.Text(Token),
            secret = scratch.Bytes(Secret),
            timeout_ms = Time.Milliseconds(Timeout),
            quick = Quick ? 1 : 0,
            quick_mode = scratch.Text(QuickMode),
            regions = scratch.Text(Regions),
            party = scratch.Text(Party),
            party_seats = PartySeats,
            teams = Teams,
            rating = Rating,
            max_ping_ms = Time.Milliseconds(MaxPing),
        };
    }
}
