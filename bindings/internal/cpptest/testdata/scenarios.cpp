// Runs the scenario that its first argument names, and exits with 1 at the first thing that is wrong.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <string_view>
#include <thread>
#include <vector>

#include "games.hpp"

using namespace std::literals;
using namespace tandem;

static void expect(bool holds, int line, const char *what, const char *detail = "") {
    if (holds) return;
    std::printf("line %d: %s %s\n", line, what, detail);
    std::fflush(stdout);
    std::_Exit(1);
}

static void expect_code(const Result &result, tandem_result code, const char *text, int line) {
    bool holds = result.code() == code && std::strstr(result.message(), text);
    expect(holds, line, ("got " + std::to_string(result.code())).c_str(), result.message());
}

template <class T>
static T expect_value(ResultOf<T> result, int line) {
    expect_code(result, TANDEM_OK, "", line);
    return *std::move(result);
}

#define EXPECT(condition) expect(static_cast<bool>(condition), __LINE__, #condition)
#define IS(result, code) expect_code(result, code, "", __LINE__)
#define OK(result) IS(result, TANDEM_OK)
#define SAYS(result, code, text) expect_code(result, code, text, __LINE__)
#define VALUE(result) expect_value(result, __LINE__)

static const char *argument = "";
constexpr int64_t frame_ns = 1000000000 / 60 + 1;

static std::string text_of(Bytes bytes) { return {bytes.begin(), bytes.end()}; }

static tandem_match match_of(int32_t players) {
    auto match = sized<tandem_match>();
    match.game = "test", match.version = "1", match.rate = 60, match.players = players;
    return match;
}

static tandem_link_config link_at(const char *address, const Text &key) {
    auto link = sized<tandem_link_config>();
    link.address = address, link.key = key.data();
    return link;
}

static Transport listening() { return VALUE(Transport::listen(link_at("127.0.0.1:0", VALUE(key_new())))); }

// Updates an offline session so many times, a frame apart, or until it ends.
static Result run(Session &session, int updates) {
    static int64_t now_ns = 0;
    Result result;
    while (updates-- > 0 && result) result = session.update_at(now_ns += frame_ns);
    return result;
}

// Polls, since a lobby has nothing to wait on.
template <class Done>
static void until(Done done) {
    while (!done()) std::this_thread::sleep_for(1ms);
}

static void results() {
    EXPECT(abi_version() == TANDEM_ABI_VERSION);
    Plain game;
    auto missing = Playback::open("missing.rep", bind(game));
    IS(Session().update(), TANDEM_ERROR_HANDLE);
    SAYS(missing, TANDEM_ERROR_FILE, "missing.rep");
    EXPECT(!missing && missing.failed() && !*missing);

    Result copy = missing, none = TANDEM_NONE;
    SAYS(copy, TANDEM_ERROR_FILE, "missing.rep");
    EXPECT(!none && !none.failed() && none.message() == ""sv);
    copy = none;
    EXPECT(copy.code() == TANDEM_NONE && copy.message() == ""sv);
    EXPECT(std::strlen(Result(TANDEM_ERROR_OTHER, std::string(5000, 'x').c_str()).message()) == 1023);

    auto events = Session().events();
    for ([[maybe_unused]] const tandem_event &event : events) EXPECT(false);
    IS(events.result(), TANDEM_ERROR_HANDLE);
    SAYS(Session::peer(bind(game), match_of(1), Transport()), TANDEM_ERROR_HANDLE, "empty");
    SAYS(Session::server(bind(game), match_of(1), Transport()), TANDEM_ERROR_HANDLE, "empty");
}

static void binding() {
    Plain plain;
    tandem_game few = bind(plain);
    EXPECT(few.size == sizeof few && few.user == &plain && few.step && few.save && few.load && !few.inexact);
    EXPECT(!few.start && !few.input && !few.over && !few.rank && !few.to_move && !few.turn_phase && !few.view && !few.allow_command && !few.snapshot);

    Full full;
    tandem_game all = bind<has::start, has::rank>(full);
    tandem_match match = match_of(1);
    uint8_t bytes[2] = {0, 3};
    all.start(all.user, &match);
    EXPECT(full.seen == 60);
    all.snapshot(all.user, int64_t{1} << 40);
    EXPECT(full.seen == int64_t{1} << 40);
    EXPECT(all.input(all.user, 2, 5, bytes) == 1 && bytes[0] == 25);
    EXPECT(all.view(all.user, 4, bytes, 2) == 3 && bytes[0] == 4);
    EXPECT(!all.over(all.user) && (full.total = 1, all.over(all.user)));
    EXPECT(all.rank(all.user, 4) == 5 && all.turn_phase(all.user) == TANDEM_TURN_CLEAN_UP);
    EXPECT(all.to_move(all.user, 2) && !all.to_move(all.user, 1));
    EXPECT(all.allow_command(all.user, 3, bytes, 2) && !all.allow_command(all.user, 2, bytes, 2));
}

template <class... Owners>
constexpr bool move_only = ((std::is_nothrow_move_constructible_v<Owners> && std::is_nothrow_move_assignable_v<Owners> &&
                             !std::is_copy_constructible_v<Owners> && !std::is_copy_assignable_v<Owners>) && ...);
static_assert(move_only<Transport, Lobby, Session, Playback, Module>);

static bool is_open(tandem_transport *handle) { return tandem_transport_ready(handle, 0) == TANDEM_OK; }

static void ownership() {
    Transport first = listening();
    tandem_transport *one = first.handle(), *two = nullptr;
    {
        Transport second = listening(), &same = second;
        two = second.handle();
        second = std::move(same);
        EXPECT(second.handle() == two && is_open(two));
        second = std::move(first);
        EXPECT(!first && second.handle() == one && is_open(one) && !is_open(two));
        Transport third(std::move(second));
        EXPECT(!second && is_open(one));
    }
    EXPECT(!is_open(one));

    one = listening().release();
    EXPECT(is_open(one));
    Transport adopted(one);
    std::thread waiter([&] { IS(adopted.wait(TANDEM_FOREVER), TANDEM_ERROR_HANDLE); });
    OK(adopted.close());
    waiter.join();
    EXPECT(!adopted && !is_open(one));
    OK(adopted.close());
}

static void callbacks() {
    Hooked game;
    Transport transport = listening();
    tandem_transport *handle = transport.handle();
    Session session = VALUE(Session::peer(bind(game), match_of(1), nullptr));
    game.in_step = [&] { IS(transport.close(), TANDEM_ERROR_IN_CALLBACK); };
    OK(run(session, 5));
    EXPECT(game.total > 0 && transport.handle() == handle);

    game.in_step = [&] { transport = Transport(); };
    SAYS(run(session, 5), TANDEM_ERROR_GAME, "inside a callback");
    OK(Transport(handle).close());

    auto *doomed = new Session(VALUE(Session::peer(bind(game), match_of(1), nullptr)));
    tandem_session *left_open = doomed->handle();
    game.in_step = [&] { delete doomed; };
    SAYS(run(*doomed, 5), TANDEM_ERROR_GAME, "inside a callback");
    OK(Session(left_open).close());
}

// Makes a session load a state, and returns what comes of that.
static Result resume(Hooked &game) {
    OK(VALUE(Session::peer(bind(game), match_of(1), nullptr)).save("match.save"));
    auto config = sized<tandem_session_config>();
    config.resume_path = "match.save";
    return Session::peer(bind(game), nullptr, nullptr, config);
}

static void failures() {
    Hooked game;
    OK(resume(game));
    game.in_load = [] { return false; };
    SAYS(resume(game), TANDEM_ERROR_GAME, "refused the state");
    game.in_load = [] { return fail("my own reason"), false; };
    SAYS(resume(game), TANDEM_ERROR_GAME, "my own reason");
#ifdef __cpp_exceptions
    game.in_load = []() -> bool { throw 7; };
    SAYS(resume(game), TANDEM_ERROR_GAME, "no std::exception");
    game.in_step = [] { throw std::runtime_error("out of mana"); };
    Session session = VALUE(Session::peer(bind(game), match_of(1), nullptr));
    SAYS(run(session, 5), TANDEM_ERROR_GAME, "step failed: out of mana");
#endif
}

static void recording() {
    Plain game;
    auto config = sized<tandem_session_config>();
    config.record_path = "match.rep";
    Session session = VALUE(Session::peer(bind(game), match_of(2), nullptr, config));
    OK(session.set_delay(0, TANDEM_NO_DELAY));
    OK(session.submit(0, "a"sv));
    OK(session.submit_at(1, 20, std::vector<uint8_t>{'b'}));
    std::vector<int32_t> kinds;
    std::string effects;
    for (Result result; result;) {
        result = run(session, 1);
        EXPECT(!result.failed());
        for (const tandem_event &event : session.events()) {
            kinds.push_back(event.kind);
            if (event.kind == TANDEM_EVENT_PAUSED) OK(session.resume());
            if (event.kind == TANDEM_EVENT_RESUMED) OK(session.finish());
        }
        for (const tandem_effect_event &e : session.effects()) {
            if (e.status != TANDEM_EFFECT_APPEARED) continue;
            effects += static_cast<char>(e.effect.args[0]);
            if (e.effect.id == 1) EXPECT(e.frame == 20 && session.pause());
        }
    }
    EXPECT(effects == "ab");
    EXPECT((kinds == std::vector<int32_t>{TANDEM_EVENT_STARTED, TANDEM_EVENT_PAUSED, TANDEM_EVENT_RESUMED, TANDEM_EVENT_FINISHED}));
    EXPECT(VALUE(session.status()).phase == TANDEM_PHASE_OVER && VALUE(session.stats()).rollbacks == 0);
    tandem_ending ending = VALUE(session.ending());
    OK(session.close());

    Plain other;
    EXPECT(VALUE(verify_replay("match.rep", bind(other))).final_hash == ending.hash && other.total == game.total);
    other = {};
    Playback playback = VALUE(Playback::open("match.rep", bind(other)));
    EXPECT(VALUE(playback.match()).game == "test"sv && VALUE(playback.status()).end == ending.frames);
    OK(playback.seek(20));
    int events = 0;
    for (effects.clear(); playback.step();) {
        for (const tandem_effect_event &e : playback.effects()) effects += static_cast<char>(e.effect.args[0]);
        for (const tandem_event &event : playback.events()) events += event.kind == TANDEM_EVENT_PAUSED;
    }
    EXPECT(effects == "b" && events == 1 && other.total == game.total);
}

static void turns() {
    Plain game;
    auto config = sized<tandem_session_config>();
    config.mode = TANDEM_MODE_TURNS;
    Session session = VALUE(Session::peer(bind(game), match_of(1), nullptr, config));
    const tandem_bytes orders[] = {Bytes("a"sv), Bytes("b"sv)};
    OK(run(session, 2));
    OK(session.play(0, orders, 2));
    OK(run(session, 5));
    EXPECT(game.total == 2001);
    OK(session.leave());
    IS(run(session, 100), TANDEM_ENDED);
}

static void server() {
    Text key = VALUE(key_new()), client_key = VALUE(key_for_clients(key.data()));
    EXPECT(key != client_key);
    Transport ours = VALUE(Transport::listen(link_at("127.0.0.1:0", key)));
    Transport theirs = VALUE(Transport::dial(link_at(VALUE(ours.info()).address, client_key)));
    OK(theirs.ready());
    IS(ours.receive(), TANDEM_NONE);
    do OK(theirs.send(0, "hello"s));
    while (!ours.wait(100));
    tandem_packet packet = VALUE(ours.receive());
    int32_t id = VALUE(theirs.info()).local;
    EXPECT(packet.from == id && text_of(packet.data) == "hello");
    OK(theirs.impair(1, 1, 0));

    Plain world, picture;
    auto config = sized<tandem_client_config>();
    config.game = "test", config.version = "1";
    Session host = VALUE(Session::server(bind(world), match_of(1), ours));
    Session guest = VALUE(Session::client(bind(picture), theirs, config));
    std::string heard;
    until([&] {
        OK(host.update());
        OK(guest.update());
        for (const tandem_event &event : host.events())
            if (event.kind == TANDEM_EVENT_JOINED) OK(host.send(event.player, "welcome"sv));
        for (Bytes message : guest.messages()) heard += text_of(message);
        return !heard.empty();
    });
    EXPECT(heard == "welcome" && VALUE(host.peer_of(0)) == id);
    std::vector<int32_t> peers;
    for (const tandem_peer_stats &link : host.peer_stats()) peers.push_back(link.peer);
    EXPECT(peers == std::vector<int32_t>{id});

    OK(host.kick(0));
    Result ending;
    until([&] { return host.update() && !(ending = guest.update()); });
    IS(ending, TANDEM_ERROR_DROPPED);
}

static void mesh() {
    const tandem_address alone[] = {{"127.0.0.1:0", 3}};
    Text key = VALUE(key_new());
    auto link = link_at(nullptr, key);
    link.peers = alone, link.peer_count = 1, link.local = 3;
    EXPECT(VALUE(VALUE(Transport::mesh(link)).info()).local == 3);
}

template <class Room>
static std::string roster(const Room &room) {
    std::string all;
    for (const tandem_member &member : room.members()) all += member.name + text_of(member.payload) + " ";
    return all;
}

// Its argument is a signal server.
static void lobby() {
    Text code = VALUE(room_code());
    auto room = sized<tandem_room_config>();
    room.server = argument, room.room = code.data(), room.game = "test", room.version = "1", room.rate = 60, room.players = 2;
    room.name = "ada";
    Lobby ada = VALUE(Lobby::open(room));
    until([&] { return VALUE(ada.update()).phase == TANDEM_LOBBY_WAITING; });
    room.name = "bob";
    Lobby bob = VALUE(Lobby::open(room));
    tandem_lobby_status hers, his;
    auto both = [&](auto done) { until([&] { return hers = VALUE(ada.update()), his = VALUE(bob.update()), done(); }); };
    both([&] { return his.phase == TANDEM_LOBBY_WAITING; });

    OK(bob.set_payload("!"sv));
    OK(ada.set_setup("cave"sv));
    both([&] { return roster(ada) == "ada bob! " && text_of(his.setup) == "cave"; });
    OK(bob.say("hi"));
    std::string heard;
    both([&] {
        for (const tandem_chat &line : ada.chat()) heard += line.name + ": "s + line.text;
        return !heard.empty();
    });
    EXPECT(heard == "bob: hi");
    EXPECT(bob.remove(0).failed() && bob.rejoin().failed());
    IS(ada.enter(), TANDEM_ERROR_NOT_NOW);

    OK(ada.set_ready(true));
    OK(bob.set_ready(true));
    both([&] { return hers.phase == TANDEM_LOBBY_START && his.phase == TANDEM_LOBBY_START; });
    Transport transport = VALUE(ada.enter());
    EXPECT(text_of(VALUE(transport.match()).setup) == "cave" && roster(transport) == "ada bob! ");
    OK(bob.decline());
}

// Passes its calls on to a game written in Go.
struct Guest {
    Module rules;

    void start(const tandem_match &match) {
        rules = VALUE(Module::open(argument)); // a module may be closed inside a callback
        OK(rules.start(match));
    }
    void step(const tandem_tick &tick) { OK(rules.step(tick)); }
    size_t save(uint8_t *dst, size_t capacity) {
        Bytes state = VALUE(rules.save());
        if (capacity >= state.length) std::memcpy(dst, state.data, state.length);
        return state.length;
    }
    bool load(Bytes state) { return static_cast<bool>(rules.load(state)); }
    bool over() { return VALUE(rules.over()); }
};

// Its argument is duel's module.
static void hosting() {
    Guest game{VALUE(Module::open(argument))};
    tandem_match match = match_of(2);
    match.game = "duel";
    Session session = VALUE(Session::peer(bind<has::start, has::over>(game), match, nullptr));
    std::string before = text_of(VALUE(game.rules.save()));
    OK(run(session, 10));
    EXPECT(text_of(VALUE(game.rules.save())) != before && !game.rules.rank(0).failed());
    EXPECT(game.load(before) && text_of(VALUE(game.rules.save())) == before && !game.load("junk"sv));
}

int main(int argc, char **argv) {
    const std::map<std::string, void (*)()> scenarios = {
        {"results", results}, {"binding", binding}, {"ownership", ownership}, {"callbacks", callbacks},
        {"failures", failures}, {"recording", recording}, {"turns", turns}, {"server", server},
        {"mesh", mesh}, {"lobby", lobby}, {"hosting", hosting}};
    EXPECT(argc == 3 && scenarios.count(argv[1]));
    argument = argv[2];
    scenarios.at(argv[1])();
}
