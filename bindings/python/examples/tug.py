"""Tug, the smallest whole game: two machines pull on a rope.

It plays against examples/tug, which has the same rules in Go, or against another copy of itself:

    python3 tug.py SERVER ROOM REPLAY
"""

import random
import struct
import sys
import time

import tandem
from tandem import fixed

# The state as Go saves it: the rope, the frames and the generator.
STATE = struct.Struct("<ii32s")


class Tug(tandem.Game):
    def start(self, match: tandem.Match) -> None:
        if match.game != "tug":
            raise ValueError("the match is not of tug")
        self.rope, self.frames, self.luck = 0, 0, tandem.Rng(match.seed)

    def step(self, tick: tandem.Tick) -> None:
        """May use nothing but the state and the tick."""
        for player, pad in enumerate(tick.inputs):
            if pad.held[:1] == b"\x01":
                self.rope = fixed.add(self.rope, fixed.mul(self.luck.fixed(), fixed.from_int(2 * player - 1)))
        self.frames += 1

    def save(self) -> bytes:
        return STATE.pack(self.rope, self.frames, bytes(self.luck))

    def load(self, state: bytes) -> None:
        self.rope, self.frames, luck = STATE.unpack(state)
        self.luck = tandem.Rng.from_bytes(luck)

    def over(self) -> bool:
        return self.frames == 120

    def input(self, player: int, frame: int) -> bytes:
        """Stands in for a controller. Unlike step, it may do anything."""
        return bytes([random.randrange(2)])


def join(server: str, room: str) -> tandem.Transport:
    return tandem.join_room(tandem.RoomConfig(server=server, room=room, game="tug", version="1", rate=60, players=2))


def among_strangers(replay: str) -> tandem.SessionConfig:
    nobody = tandem.Consent.NOBODY
    return tandem.SessionConfig(record_path=replay, kick=nobody, pause=nobody, finish=nobody)


def verify(replay: str) -> None:
    report = tandem.verify(replay, Tug())
    print(f"verified {report.frames} frames, hash {report.final_hash:016x}")


def main(server: str, room: str, replay: str) -> None:
    with join(server, room) as transport:
        transport.ready()
        with tandem.Session(Tug(), transport=transport, config=among_strangers(replay)) as session:
            running = True
            while running:
                running = session.update()
                for event in session.events():
                    print(event)
                time.sleep(1 / 60)  # draw the game here
    verify(replay)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit("usage: tug.py SERVER ROOM REPLAY")
    try:
        main(*sys.argv[1:])
    except (tandem.Error, tandem.LibraryError) as error:
        sys.exit(f"tug: {error}")
