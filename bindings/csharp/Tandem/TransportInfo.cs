using System;
using Tandem.Interop;

namespace Tandem
{
    /// <summary>Where a transport stands.</summary>
    public readonly unsafe struct TransportInfo
    {
        /// <summary>How far connecting has come.</summary>
        public Stage Stage { get; }
        /// <summary>This machine's id once ready, else <see cref="Library.NoPeer"/>.</summary>
        public int Local { get; }
        /// <summary>Seats in the room.</summary>
        public int Taken { get; }
        /// <summary>Seats in the queue.</summary>
        public int Waiting { get; }
        /// <summary>Its clean code once ready, or empty.</summary>
        public string Room { get; }
        /// <summary>At which it listens, or empty.</summary>
        public string Address { get; }

        internal TransportInfo(in tandem_transport_info raw)
        {
            Stage = (Stage)raw.stage;
            Local = raw.local;
            Taken = raw.taken;
            Waiting = raw.waiting;
            Room = Copy.Text(raw.room);
            Address = Copy.Text(raw.address);
        }
    }

    /// <summary>A machine in a room.</summary>
    public readonly unsafe struct Member
    {
        /// <summary>As events name it, or <see cref="Library.NoPeer"/>.</summary>
        public int Peer { get; }
        /// <summary>As it gave it.</summary>
        public string Name { get; }
        /// <summary>As it gave it.</summary>
        public byte[] Payload { get; }
        /// <summary>The subject of its token, or empty.</summary>
        public string Id { get; }
        /// <summary>What it does.</summary>
        public Role Role { get; }
        /// <summary>Its first, or -1.</summary>
        public int Seat { get; }
        /// <summary>How many it has.</summary>
        public int Seats { get; }
        /// <summary>It is this machine.</summary>
        public bool Local { get; }
        /// <summary>It may change the setup, and remove members.</summary>
        public bool Owner { get; }
        /// <summary>For the next match.</summary>
        public bool Ready { get; }
        /// <summary>It has said no to that.</summary>
        public bool Declined { get; }
        /// <summary>It has lost the signal server.</summary>
        public bool Away { get; }
        /// <summary>It is in the running match.</summary>
        public bool InMatch { get; }
        /// <summary>Its packets go through a relay.</summary>
        public bool Relayed { get; }
        /// <summary>In a lobby. Zero until it is known.</summary>
        public TimeSpan RoundTrip { get; }

        internal Member(in tandem_member raw)
        {
            Peer = raw.peer;
            Name = Copy.Text(raw.name);
            Payload = Copy.Bytes(raw.payload);
            Id = Copy.Text(raw.id);
            Role = (Role)raw.role;
            Seat = raw.seat;
            Seats = raw.seats;
            Local = raw.local != 0;
            Owner = raw.owner != 0;
            Ready = raw.ready != 0;
            Declined = raw.declined != 0;
            Away = raw.away != 0;
            InMatch = raw.in_match != 0;
            Relayed = raw.relayed != 0;
            RoundTrip = Time.FromNanoseconds(raw.round_trip_ns);
        }
    }
}
