using Tandem.Interop;

namespace Tandem
{
    /// <summary>Where a lobby stands.</summary>
    public readonly unsafe struct LobbyStatus
    {
        /// <summary>What it is doing.</summary>
        public LobbyPhase Phase { get; }
        /// <summary>Of the search.</summary>
        public Stage Stage { get; }
        /// <summary>Seats in the queue.</summary>
        public int Waiting { get; }
        /// <summary>To the signal server.</summary>
        public bool Reconnecting { get; }
        /// <summary>Why it closed, or why the match failed or cannot be played again.</summary>
        public Result Error { get; }
        /// <summary>The same in words, or empty.</summary>
        public string ErrorText { get; }
        /// <summary>Its clean code, or empty.</summary>
        public string Room { get; }
        /// <summary>Of the next match.</summary>
        public byte[] Setup { get; }

        internal LobbyStatus(in tandem_lobby_status raw, in LobbyStatus last)
        {
            Phase = (LobbyPhase)raw.phase;
            Stage = (Stage)raw.stage;
            Waiting = raw.waiting;
            Reconnecting = raw.reconnecting != 0;
            Error = raw.error;
            ErrorText = Copy.Text(raw.error_text, last.ErrorText);
            Room = Copy.Text(raw.room, last.Room);
            Setup = Copy.Bytes(raw.setup, last.Setup);
        }
    }

    /// <summary>A line that a member has said.</summary>
    public readonly unsafe struct Chat
    {
        /// <summary>The sender's id.</summary>
        public int From { get; }
        /// <summary><see cref="Library.NoPeer"/> for the whole room.</summary>
        public int To { get; }
        /// <summary>The sender's name.</summary>
        public string Name { get; }
        /// <summary>What was said.</summary>
        public string Text { get; }

        internal Chat(in tandem_chat raw)
        {
            From = raw.from;
            To = raw.to;
            Name = Copy.Text(raw.name);
            Text = Copy.Text(raw.text);
        }
    }
}
