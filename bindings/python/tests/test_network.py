"""Transports, servers and lobbies, all on loopback."""

import os
from concurrent.futures import ThreadPoolExecutor

import tandem
from support import MATCH, PATIENCE, Case, Tally, pad, until
from tandem import LobbyPhase, Result


class Network(Case):
    def link(self):
        key = tandem.new_key()
        server = self.keep(tandem.listen("127.0.0.1:0", key=key))
        self.assertTrue(server.ready())
        client = self.keep(tandem.dial(server.info().address, key=tandem.key_for_clients(key), timeout=PATIENCE))
        self.assertTrue(client.ready())
        return server, client

    def finish(self, sessions, each=lambda: None):
        until(lambda: not any([session.update() for session in sessions] + [each()]))

    def test_packets(self):
        server, client = self.link()
        self.assertEqual((server.receive(), server.wait(0)), (None, False))
        until(lambda: client.send(0, b"a\0b") or server.wait(0.1))
        self.assertEqual(server.receive(), tandem.Packet(client.info().local, b"a\0b"))

    def test_closing_ends_another_threads_wait(self):
        with ThreadPoolExecutor() as pool, tandem.listen("127.0.0.1:0", key=tandem.new_key()) as transport:
            waiting = pool.submit(transport.wait)
        with self.fails(Result.HANDLE):
            waiting.result()

    def test_a_server_and_its_client(self):
        commands, snapshots, messages = [], [], []

        class Served(Tally):
            def over(self):
                return False

            def view(self, player):
                return self.save() + b"view"

            def allow_command(self, player, command):
                commands.append((player, command))
                return True

            def load(self, state):
                super().load(state)
                self.loaded = state

            def snapshot(self, frames):
                snapshots.append(self.loaded)

        listening, dialled = self.link()
        match = tandem.Match(game="tally", players=1)
        server = self.keep(tandem.Server(Served(), match, transport=listening, config=tandem.ServerConfig(wait_for_players=1)))
        client = self.keep(tandem.Client(Served(), transport=dialled, config=tandem.ClientConfig(game="tally"), input=pad))
        until(lambda: server.update() and client.update() and client.status().phase == tandem.Phase.PLAYING)
        client.submit(0, b"order")
        server.send(0, b"hello")
        until(lambda: server.update() and client.update() and (messages.extend(client.messages()) or messages and commands and snapshots))
        self.assertEqual((messages, commands, snapshots[-1][-4:]), ([b"hello"], [(0, b"order")], b"view"))
        server.finish()
        self.finish([server, client])

    def test_a_mesh_agrees_over_a_bad_link(self):
        names = {peer: f"pytest-{os.getpid()}-{peer}" for peer in range(2)}
        transports = [self.keep(tandem.mesh(peer, names, network=tandem.Network.IPC)) for peer in names]
        for transport in transports:
            transport.ready()
            transport.impair(delay=0.03, loss=0.05)
        config = tandem.SessionConfig(max_delay=0, drop_after=60, connect_timeout=60)
        sessions = [self.keep(tandem.Session(Tally(), MATCH, transport=each, config=config, input=pad)) for each in transports]
        links = []
        self.finish(sessions, lambda: links.extend(sessions[0].peer_stats()))
        self.assertEqual(sessions[0].ending(), sessions[1].ending())
        self.assertEqual(sessions[0].ending().kind, tandem.EndingKind.AGREED)
        self.assertGreater(sessions[0].stats().packets_received, 0)
        self.assertEqual({link.peer for link in links}, {1})

    def test_a_lobby_talks_and_plays(self):
        room = {"server": self.given("TANDEM_TEST_SIGNAL"), "room": tandem.room_code(), "game": "tally", "rate": 60, "players": 2}
        lobbies = [self.keep(tandem.Lobby(tandem.RoomConfig(name=name, **room))) for name in ["Ann", "Zoë"]]

        def all_are(phase):
            return all([lobby.update().phase == phase and len(lobby.members()) == 2 for lobby in lobbies])

        until(lambda: all_are(LobbyPhase.WAITING))
        lobbies[1].say("hej då")
        (line,) = until(lambda: all_are(LobbyPhase.WAITING) and lobbies[0].chat())
        self.assertEqual((line.name, line.text, line.to), ("Zoë", "hej då", None))
        owner = next(lobby for lobby in lobbies if any(member.local and member.owner for member in lobby.members()))
        owner.set_setup(b"map")
        owner.set_payload(b"\0red")
        until(lambda: all([lobby.update().setup == b"map" and b"\0red" in [each.payload for each in lobby.members()] for lobby in lobbies]))
        for lobby in lobbies:
            lobby.set_ready()
        until(lambda: all_are(LobbyPhase.START))

        transports = [self.keep(lobby.enter()) for lobby in lobbies]
        self.assertEqual(transports[0].match().setup, b"map")
        self.assertEqual({member.name for member in transports[0].members()}, {"Ann", "Zoë"})
        sessions = [self.keep(tandem.Session(Tally(), transport=transport, input=pad)) for transport in transports]
        self.finish(sessions, lambda: not all_are(LobbyPhase.RESULTS))
        self.assertEqual(sessions[0].ending().hash, sessions[1].ending().hash)

    def test_a_lobbys_owner_removes_a_member(self):
        room = tandem.RoomConfig(server=self.given("TANDEM_TEST_SIGNAL"), room=tandem.room_code(), game="tally", rate=60, players=2)
        owner = self.keep(tandem.Lobby(room))
        until(lambda: owner.update().phase == LobbyPhase.WAITING)
        guest = self.keep(tandem.Lobby(room))
        until(lambda: guest.update().phase == owner.update().phase and len(owner.members()) == 2)
        guest.decline()
        until(lambda: guest.update() and owner.update() and owner.members()[1].declined)
        owner.remove(owner.members()[1].peer)
        until(lambda: owner.update() and guest.update().phase == LobbyPhase.CLOSED)
        self.assertLess(guest.update().error, 0)

    def test_a_room_that_does_not_exist(self):
        room = tandem.RoomConfig(server=self.given("TANDEM_TEST_SIGNAL"), room="nowhere", game="tally", rate=60, players=2, existing=True)
        with tandem.join_room(room) as transport, self.fails(Result.NO_ROOM):
            transport.ready()
