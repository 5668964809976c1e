using System;
using System.Collections.Generic;
using System.Threading;
using Tandem;
using static Tests.Assert;
using static Tests.Runner;

namespace Tests
{
    /// <summary>Links, servers and lobbies, on loopback.</summary>
    internal static class NetworkTests
    {
        public static void Run(string signal)
        {
            Test("a client and a server exchange packets, and then play", ServerAndClient);
            Test("a mesh carries packets", Mesh);
            Test("a lobby talks and plays", () => Lobbies(signal));
            Test("a room that does not exist says so", () =>
            {
                using Transport transport = Transport.Join(new RoomConfig { Server = signal, Room = Transport.NewRoomCode(), Existing = true, Game = "tally", Rate = 60, Players = 2 });
                Fails(Result.NoRoom, transport.WaitUntilReady);
            });
        }

        /// <summary>A game's loop: sessions and lobbies have no event to wait for.</summary>
        private static void Until(Func<bool> done)
        {
            while (!done()) Thread.Sleep(2);
        }

        private static void Exchange(Transport sender, Transport receiver)
        {
            do
            {
                try
                {
                    sender.Send(receiver.Info.Local, new byte[] { 5, 6 });
                }
                catch (TandemException) { } // a mesh is ready before its links are
            }
            while (!receiver.WaitForPacket(TimeSpan.FromMilliseconds(50)));
            True(receiver.TryReceive(out int from, out byte[] packet) && from == sender.Info.Local, "the packet names its sender");
            Equal("05-06", BitConverter.ToString(packet));
        }

        private static void Mesh()
        {
            string name = "csharp-" + new Random().Next();
            var peers = new Dictionary<int, string> { [0] = name + "-a", [3] = name + "-b" };
            using Transport a = Transport.Mesh(new LinkConfig { Network = Network.Ipc, Peers = peers, Local = 0 });
            using Transport b = Transport.Mesh(new LinkConfig { Network = Network.Ipc, Peers = peers, Local = 3 });
            Until(() => a.IsReady && b.IsReady);
            Exchange(b, a);
        }

        private static void ServerAndClient()
        {
            string key = Transport.NewKey();
            using Transport listener = Transport.Listen(new LinkConfig { Address = "127.0.0.1:0", Key = key });
            using Transport dialled = Transport.Dial(new LinkConfig { Address = listener.Info.Address, Key = Transport.KeyForClients(key) });
            dialled.WaitUntilReady();
            Exchange(dialled, listener);
            dialled.Impair(TimeSpan.FromMilliseconds(5), TimeSpan.Zero, 0);

            Secretive truth = new Secretive(), seen = new Secretive();
            using Session server = Session.StartServer(truth, Tally.NewMatch(), listener);
            using Session client = Session.StartClient(seen, dialled, new ClientConfig { Game = "tally", Version = "1" });
            void PlayUntil(Func<bool> done) => Until(() => server.Update() && client.Update() && done());
            PlayUntil(() => seen.Snapshots > 0 && client.Status.LocalPlayers == 1 && server.PeerOf(0) == dialled.Info.Local);
            True(seen.Match!.Seed == 0 && truth.Views > 0, "the client gets views, and no seed");
            True(client.TryGetPeerStats(0, out PeerStats link) && link.Peer == 0 && !client.TryGetPeerStats(1, out _), "there is one link");

            client.Submit(0, new byte[] { 200 });
            client.Submit(0, new byte[] { 100 });
            PlayUntil(() => truth.Sum >= 100_000);
            True(truth.Sum < 200_000, "the first command was refused");

            server.Send(0, new byte[] { 8 });
            PlayUntil(() => client.TryNextMessage(out byte[] message) && message[0] == 8);
            server.Kick(0);
            Until(() => server.Update() && server.TryNextEvent(out SessionEvent next) && next is { Kind: EventKind.Left, Reason: LeaveReason.Kicked });
            client.Dispose();
            server.Leave();
            Until(() => !server.Update());
        }

        private static void Lobbies(string signal)
        {
            RoomConfig Config(string name) => new RoomConfig { Server = signal, Room = "talk", Game = "tally", Rate = 60, Players = 2, Name = name };
            using Lobby owner = Lobby.Open(Config("Åsa"));
            Until(() => owner.Update().Phase == LobbyPhase.Waiting);
            using Lobby guest = Lobby.Open(Config("Bo"));
            void TalkUntil(Func<LobbyStatus, LobbyStatus, bool> done) => Until(() => done(owner.Update(), guest.Update()));
            TalkUntil((_, theirs) => theirs.Phase == LobbyPhase.Waiting && owner.Members.Count == 2);

            owner.Say("hej då");
            Chat chat = default;
            TalkUntil((_, _) => guest.TryNextChat(out chat));
            Equal($"Åsa hej då {Library.NoPeer}", $"{chat.Name} {chat.Text} {chat.To}");
            Fails(Result.NotAllowed, () => guest.SetSetup(new byte[] { 1 }));
            owner.SetSetup(new byte[] { 2 });
            guest.SetPayload(new byte[] { 3 });
            TalkUntil((ours, theirs) => ours.Setup.Length == 1 && theirs.Setup.Length == 1 && owner.Members[1].Payload.Length == 1);

            long before = GC.GetAllocatedBytesForCurrentThread();
            owner.Update();
            Equal(before, GC.GetAllocatedBytesForCurrentThread());

            owner.SetReady(true);
            guest.SetReady(true);
            TalkUntil((ours, theirs) => ours.Phase == LobbyPhase.Start && theirs.Phase == LobbyPhase.Start);
            using (Transport near = owner.Enter(), far = guest.Enter())
            {
                True(far.Match.Setup[0] == 2 && far.Members[0].Name == "Åsa", "the room's match has its setup and members");
                using Session a = Session.StartPeer(new Tally { LastFrame = 20 }, transport: near), b = Session.StartPeer(new Tally { LastFrame = 20 }, transport: far);
                TalkUntil((_, _) => !a.Update() & !b.Update());
                True(a.GetEnding().Kind == EndingKind.Agreed && a.GetEnding().Hash == b.GetEnding().Hash, "they agree");
            }
            TalkUntil((ours, theirs) => ours.Phase == LobbyPhase.Results && theirs.Phase == LobbyPhase.Results);
            TalkUntil((_, _) => !guest.Members[0].InMatch && !guest.Members[1].InMatch); // the server knows that it is over
            Throws<TandemException>(guest.Rejoin);
            guest.Decline();
            TalkUntil((_, _) => owner.Members[1].Declined);
            owner.Remove(owner.Members[1].Peer);
            TalkUntil((_, theirs) => theirs.Phase == LobbyPhase.Closed && theirs.Error < 0 && theirs.ErrorText != "");
        }

        private sealed class Secretive : Tally, IViews
        {
            public int Views, Snapshots;

            public int View(int player, Span<byte> destination)
            {
                Views++;
                return Save(destination);
            }

            public override bool AllowCommand(int player, ReadOnlySpan<byte> command) => Total(command) != 200;

            public override void OnSnapshot(long frames) => Snapshots++;
        }
    }
}
