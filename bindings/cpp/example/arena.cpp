// A renderer in a process of its own, for a game whose rules run in Go. It takes a seat through shared
// memory, draws what the server shows it, and walks in squares until Ctrl-C. Linux only.
//
//     go run ./examples/arena --mode local --headless --shm NAME
//     arena NAME
#include <signal.h>
#include <unistd.h>

#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

#include <tandem.hpp>
#include <tandem_fixed.h>

// From examples/arena/rules. The walls never change, so the state does not have them.
constexpr int rate = 60, width = 39, height = 19;
constexpr uint8_t left = 1, right = 2, up = 4, down = 8;
constexpr char walls[] =
    "#######################################\n"
    "#..................#..................#\n"
    "#..................#..................#\n"
    "#...#####.....................#####...#\n"
    "#...#.............................#...#\n"
    "#...#........##.........##........#...#\n"
    "#............##.........##............#\n"
    "#.....................................#\n"
    "#.................###.................#\n"
    "#.....####........###........####.....#\n"
    "#.................###.................#\n"
    "#.....................................#\n"
    "#............##.........##............#\n"
    "#...#........##.........##........#...#\n"
    "#...#.............................#...#\n"
    "#...#####.....................#####...#\n"
    "#..................#..................#\n"
    "#..................#..................#\n"
    "#######################################\n";

struct Fighter {
    tandem_num x, y;
    bool visible; // alive, and in sight
    int32_t health, kills, deaths;
};

// Reads a little-endian integer, as docs/state.md encodes it.
template <class Integer>
static Integer integer_at(const uint8_t *first) {
    uint32_t bits = 0;
    for (size_t i = sizeof(Integer); i-- > 0;) bits = bits << 8 | first[i];
    return static_cast<Integer>(bits);
}

// A game without rules: it predicts nothing, and holds the last rules.World that it was sent.
class Arena {
public:
    void start(const tandem_match &match) {
        seats = static_cast<size_t>(match.players);
        world.assign(count_size + seats * fighter_size + rest_size, 0);
        world[0] = static_cast<uint8_t>(seats);
    }

    void step(const tandem_tick &) {}

    size_t save(uint8_t *dst, size_t capacity) const {
        if (capacity >= world.size()) std::memcpy(dst, world.data(), world.size());
        return world.size();
    }

    // A World is its slice of fighters, and then a rest whose size is fixed in a player's view.
    bool load(tandem::Bytes state) {
        bool whole = state.length == world.size() && integer_at<uint32_t>(state.data) == seats;
        if (whole) world.assign(state.begin(), state.end());
        return whole;
    }

    void snapshot(int64_t frames) {
        shown_frame = frames;
        fighters.clear();
        for (size_t seat = 0; seat < seats; seat++) {
            // A Fighter is flat, so each field is aligned to its width.
            const uint8_t *f = &world[count_size + seat * fighter_size];
            fighters.push_back({integer_at<int32_t>(f), integer_at<int32_t>(f + 4), f[8] != 0,
                                integer_at<int16_t>(f + 14), integer_at<int32_t>(f + 16), integer_at<int32_t>(f + 20)});
        }
    }

    // This stands in for a controller, and gives a rules.Controls: the buttons, then the aim and the lag of a shot.
    size_t input(int32_t player, int64_t frame, uint8_t *dst) {
        constexpr uint8_t square[] = {right, down, left, up};
        const uint8_t controls[5] = {square[frame / (rate / 2) % 4]};
        me = static_cast<size_t>(player);
        std::memcpy(dst, controls, sizeof controls);
        return sizeof controls;
    }

    // Draws each snapshot once.
    void draw() {
        if (shown_frame == drawn_frame || me >= fighters.size()) return;
        drawn_frame = shown_frame;
        std::string picture = walls;
        for (size_t seat = 0; seat < fighters.size(); seat++) place(picture, fighters[seat], static_cast<char>('0' + seat % 10));
        const Fighter &own = fighters[me];
        place(picture, own, '@');

        if (isatty(STDOUT_FILENO)) std::fputs("\033[H\033[J", stdout);
        std::printf("%sframe %" PRId64 ": ", picture.c_str(), shown_frame);
        if (own.visible) std::printf("at %.2f, %.2f, ", tandem_num_to_double(own.x), tandem_num_to_double(own.y));
        std::printf("health %d, kills %d, deaths %d\n", own.health, own.kills, own.deaths);
        std::fflush(stdout);
    }

private:
    static void place(std::string &picture, const Fighter &fighter, char mark) {
        int x = fighter.x / TANDEM_NUM_ONE, y = fighter.y / TANDEM_NUM_ONE;
        if (fighter.visible && x >= 0 && x < width && y >= 0 && y < height) picture[static_cast<size_t>(y * (width + 1) + x)] = mark;
    }

    // The rest is an empty history, the random numbers, `partial` and `viewer`.
    static constexpr size_t count_size = 4, fighter_size = 28, rest_size = 16 + 32 + 1 + 4;

    std::vector<uint8_t> world;
    std::vector<Fighter> fighters;
    size_t seats = 0, me = TANDEM_MAX_PLAYERS;
    int64_t shown_frame = -1, drawn_frame = -1;
};

static std::atomic<bool> interrupted{false};

static void catch_interrupt() {
    struct sigaction action = {};
    action.sa_handler = [](int) { interrupted = true; };
    action.sa_flags = SA_ONSTACK | SA_RESTART; // it may run on one of the library's threads, whose stacks are small
    sigaction(SIGINT, &action, nullptr);
}

static tandem::Result play(const char *name) {
    auto link = tandem::sized<tandem_link_config>();
    link.network = TANDEM_NETWORK_SHM;
    link.address = name;
    auto transport = tandem::Transport::dial(link);
    if (!transport) return transport;
    if (auto ready = transport->ready(); !ready) return ready;

    Arena arena;
    auto config = tandem::sized<tandem_client_config>();
    config.game = "arena";
    config.version = "1";
    using namespace tandem::has;
    auto session = tandem::Session::client(tandem::bind<start, input, snapshot>(arena), *transport, config);
    if (!session) return session;

    catch_interrupt();
    for (;;) {
        tandem::Result result = session->update();
        for (const tandem_event &event : session->events()) std::puts(event.text);
        if (!result) return result;
        arena.draw();
        // A snapshot ends the sleep at once. Without one, the next frame's input is due.
        result = interrupted.exchange(false) ? session->leave() : transport->wait(1000 / rate);
        if (result.failed()) return result;
    }
}

int main(int argc, char **argv) {
    if (argc != 2) {
        std::fprintf(stderr, "usage: arena NAME\n");
        return 2;
    }
    tandem::Result result = play(argv[1]);
    if (result.failed()) std::fprintf(stderr, "arena: %s\n", result.message());
    return result.failed() ? 1 : 0;
}
