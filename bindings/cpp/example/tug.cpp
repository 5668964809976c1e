// Tug, the smallest whole game: two machines pull on a rope. It plays against examples/tug, which has
// the same rules in Go, or against another copy of itself. It needs neither exceptions nor RTTI.
//
//     tug SERVER ROOM REPLAY
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <tandem.hpp>
#include <tandem_fixed.h>
#include <tandem_rng.h>

#ifdef _WIN32
#include <windows.h>
static void wait_for_display() { Sleep(16); }
#else
#include <thread>
static void wait_for_display() { std::this_thread::sleep_for(std::chrono::milliseconds(16)); }
#endif

class Tug {
public:
    void start(const tandem_match &match) {
        state = {0, 0, tandem_rng_new(match.seed)};
        if (std::strcmp(match.game, "tug") != 0) tandem::fail("the match is not of tug");
    }

    // step may use nothing but the state and the tick.
    void step(const tandem_tick &tick) {
        for (int32_t p = 0; p < tick.players; p++) {
            tandem_bytes held = tick.inputs[p].held;
            if (held.length > 0 && held.data[0] == 1) {
                tandem_num pull = tandem_num_mul(tandem_rng_fixed(&state.luck), tandem_num_from_int(2 * p - 1));
                state.rope = tandem_num_add(state.rope, pull);
            }
        }
        state.frames++;
    }

    size_t save(uint8_t *dst, size_t capacity) const {
        if (capacity >= sizeof state) std::memcpy(dst, &state, sizeof state);
        return sizeof state;
    }

    bool load(tandem::Bytes saved) {
        if (saved.length != sizeof state) return false;
        std::memcpy(&state, saved.data, sizeof state);
        return true;
    }

    bool over() const { return state.frames == 120; }

    // This stands in for a controller. Unlike step, it may do anything.
    size_t input(int32_t /*player*/, int64_t /*frame*/, uint8_t *dst) {
        dst[0] = static_cast<uint8_t>(std::rand() % 2);
        return 1;
    }

private:
    // It has no pointers and no padding, so on little-endian machines its bytes can be saved as they are.
    struct {
        tandem_num rope;
        int32_t frames;
        tandem_rng luck;
    } state{};
};

static tandem::Result play(const tandem_game &game, const char *server, const char *code, const char *replay) {
    auto room = tandem::sized<tandem_room_config>();
    room.server = server;
    room.room = code;
    room.game = "tug";
    room.version = "1";
    room.rate = 60;
    room.players = 2;
    auto transport = tandem::Transport::join(room);
    if (!transport) return transport;
    if (auto ready = transport->ready(); !ready) return ready;

    auto config = tandem::sized<tandem_session_config>();
    config.record_path = replay;
    config.kick = config.pause = config.finish = TANDEM_BY_NOBODY; // the other may be a stranger
    auto session = tandem::Session::peer(game, nullptr, *transport, config);
    if (!session) return session;

    tandem::Result result;
    while (result) {
        result = session->update();
        for (const tandem_event &event : session->events()) std::puts(event.text);
        wait_for_display(); // draw the world here
    }
    return result.failed() ? result : session->close();
}

static int complain(const tandem::Result &result) {
    std::fprintf(stderr, "tug: %s\n", result.message());
    return 1;
}

int main(int argc, char **argv) {
    if (argc != 4) {
        std::fprintf(stderr, "usage: tug SERVER ROOM REPLAY\n");
        return 2;
    }
    Tug tug;
    tandem_game game = tandem::bind<tandem::has::start, tandem::has::input, tandem::has::over>(tug);
    if (auto played = play(game, argv[1], argv[2], argv[3]); !played) return complain(played);

    auto report = tandem::verify_replay(argv[3], game);
    if (!report) return complain(report);
    std::printf("verified %" PRId64 " frames, hash %016" PRIx64 "\n", report->frames, report->final_hash);
    return 0;
}
