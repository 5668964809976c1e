using System;
using System.Collections.Generic;
using Tandem.Interop;

namespace Tandem
{
    /// <summary>
    /// A link without a signal server. An address is HOST:PORT, or a port on loopback. For Ipc and Shm it is a name
    /// of up to 32 letters, digits, dashes and underscores, and there is no key.
    /// </summary>
    public sealed class LinkConfig
    {
        /// <summary>What carries the link.</summary>
        public Network Network { get; set; }
        /// <summary>From <see cref="Transport.NewKey"/>. For a client, better <see cref="Transport.KeyForClients"/>.</summary>
        public string? Key { get; set; }
        /// <summary>At which to listen, or which to dial.</summary>
        public string? Address { get; set; }
        /// <summary>Listening: 0 means 128.</summary>
        public int MaxClients { get; set; }
        /// <summary>Dialling: zero means 10 s.</summary>
        public TimeSpan Timeout { get; set; }
        /// <summary>Dialling: 16 or more random bytes, by which a client keeps its id.</summary>
        public byte[]? Secret { get; set; }
        /// <summary>Mesh: every peer's address by its id, this one's included.</summary>
        public IReadOnlyDictionary<int, string>? Peers { get; set; }
        /// <summary>Mesh: this peer's id.</summary>
        public int Local { get; set; }

        internal unsafe tandem_link_config ToNative(Scratch scratch) => new tandem_link_config
        {
            size = (uint)sizeof(tandem_link_config),
            network = (int)Network,
            key = scratch.Text(Key),
            address = scratch.Text(Address),
            max_clients = MaxClients,
            timeout_ms = Time.Milliseconds(Timeout),
            secret = scratch.Bytes(Secret),
            peers = scratch.Addresses(Peers),
            peer_count = Peers?.Count ?? 0,
            local = Local,
        };
    }
}
