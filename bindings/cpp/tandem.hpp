// Tandem for C++17: owners, results and ranges over tandem.h, whose rules and comments hold here too.
// It needs neither exceptions nor RTTI, and never throws or allocates.
//
//     World world; // has step, save and load: see bind
//     auto room = tandem::sized<tandem_room_config>();
//     room.server = "127.0.0.1:8080", room.room = "abc", room.game = "tug", room.rate = 60, room.players = 2;
//     auto transport = tandem::Transport::join(room);
//     if (!transport) die(transport.message());
//     if (auto ready = transport->ready(); !ready) die(ready.message());
//     auto session = tandem::Session::peer(tandem::bind(world), nullptr, *transport);
//     if (!session) die(session.message());
//     while (session->update()) {
//         for (const tandem_event &event : session->events()) puts(event.text);
//         draw(world);
//     }
//
// No name here is a macro of windows.h or of Unreal, so this may be included after either.
#ifndef TANDEM_HPP
#define TANDEM_HPP

#include <array>
#include <atomic>
#include <cstddef>
#include <cstring>
#include <exception>
#include <type_traits>
#include <utility>

#include "tandem.h"

namespace tandem {

// ---- Results ----

// What a call returned. It is true for TANDEM_OK alone: TANDEM_NONE, TANDEM_PENDING and TANDEM_ENDED
// are false, but have not failed.
class [[nodiscard]] Result {
public:
    // Takes what a function of tandem.h has just returned on this thread.
    Result(tandem_result code = TANDEM_OK) noexcept : Result(code, code < 0 ? tandem_error_message() : "") {}
    Result(tandem_result code, const char *message) noexcept { set(code, message); }
    Result(const Result &other) noexcept { set(other.code_, other.message_); }
    Result &operator=(const Result &other) noexcept {
        set(other.code_, other.message_);
        return *this;
    }

    explicit operator bool() const noexcept { return code_ == TANDEM_OK; }
    bool failed() const noexcept { return code_ < 0; }
    tandem_result code() const noexcept { return code_; }
    // Why it failed, or "". It lasts as long as this result, whatever fails later.
    const char *message() const noexcept { return message_; }

private:
    void set(tandem_result code, const char *message) noexcept {
        size_t length = 0;
        for (; message[length] != 0 && length < sizeof message_ - 1; length++) message_[length] = message[length];
        message_[length] = 0;
        code_ = code;
    }

    tandem_result code_;
    char message_[1024]; // holds the library's longest; only what is used is ever written
};

// A Result and what the call gave. That is there after a failure too, as an empty owner or a zeroed
// struct. Pointers in a struct last as long as tandem.h says.
template <class T>
class [[nodiscard]] ResultOf : public Result {
public:
    ResultOf(const Result &result, T value) noexcept : Result(result), value_(std::move(value)) {}

    T &operator*() & noexcept { return value_; }
    const T &operator*() const & noexcept { return value_; }
    T operator*() && noexcept { return std::move(value_); }
    T *operator->() noexcept { return &value_; }
    const T *operator->() const noexcept { return &value_; }

private:
    T value_;
};

// ---- Arguments ----

// Returns one of tandem.h's structs, zeroed and with its size set.
template <class Struct>
[[nodiscard]] Struct sized() noexcept {
    Struct zeroed;
    std::memset(&zeroed, 0, sizeof zeroed);
    zeroed.size = sizeof zeroed;
    return zeroed;
}

// Bytes that someone else owns: a tandem_bytes, or those of a vector, array, string or string_view.
struct Bytes : tandem_bytes {
    Bytes() noexcept : tandem_bytes{nullptr, 0} {}
    Bytes(tandem_bytes bytes) noexcept : tandem_bytes(bytes) {}
    Bytes(const void *first, size_t count) noexcept : tandem_bytes{static_cast<const uint8_t *>(first), count} {}
    template <class Container, class = std::enable_if_t<sizeof *std::declval<const Container &>().data() == 1>>
    Bytes(const Container &all) noexcept : Bytes(all.data(), all.size()) {}

    const uint8_t *begin() const noexcept { return data; }
    const uint8_t *end() const noexcept { return data + length; }
};

// An argument that is a T or nullptr.
template <class T>
struct Nullable {
    Nullable(const T &given) noexcept : pointer(&given) {}
    Nullable(std::nullptr_t) noexcept : pointer(nullptr) {}
    const T *pointer;
};

namespace detail {

template <class T, class = void>
inline constexpr bool has_size = false;
template <class T>
inline constexpr bool has_size<T, std::enable_if_t<std::is_member_object_pointer_v<decltype(&T::size)>>> = true;

template <class T>
T blank() noexcept {
    if constexpr (has_size<T>) return sized<T>();
    else return T{};
}

// Calls a function whose last argument is a T for it to fill.
template <class T, class Function, class... Arguments>
ResultOf<T> fill(Function function, Arguments... arguments) noexcept {
    T value = blank<T>();
    Result result = function(arguments..., &value);
    return {result, value};
}

// Calls a function whose last argument is for a new handle.
template <class Owner, class Function, class... Arguments>
ResultOf<Owner> make(Function function, Arguments... arguments) noexcept {
    typename Owner::Handle *handle = nullptr;
    Result result = function(arguments..., &handle);
    return {result, Owner(handle)};
}

} // namespace detail

// ---- The game ----

// The TANDEM_ABI_VERSION of the library that is loaded.
inline int32_t abi_version() noexcept { return tandem_abi_version(); }

// Inside step: reports an effect of the frame.
inline Result emit_effect(const tandem_tick &tick, const tandem_effect &effect) noexcept { return tandem_emit(&tick, &effect); }

// Inside any of a game's functions: says that it has failed, and why. Elsewhere it does nothing.
inline void fail(const char *message) noexcept { tandem_fail(message); }

namespace detail {

// Accepts a pointer to a function of just this signature, be it const, noexcept, static or inherited.
template <class Signature>
struct Exactly;
template <class Returned, class... Arguments>
struct Exactly<Returned(Arguments...)> {
    template <class Class>
    static void accept(Returned (Class::*)(Arguments...));
    template <class Class>
    static void accept(Returned (Class::*)(Arguments...) const);
    static void accept(Returned (*)(Arguments...));
};

// A name that both bases have is ambiguous, which gives away even a private or overloaded member.
struct Nothing {};
template <class Game, class Decoy>
struct Beside : std::conditional_t<std::is_final_v<Game> || std::is_union_v<Game>, Nothing, Game>, Decoy {
    ~Beside() = delete;
};

// Runs one of a game's functions, so that no exception unwinds through the library.
template <class Call>
auto guarded(Call call) noexcept -> decltype(call()) {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    try {
        return call();
    } catch (const std::exception &thrown) {
        fail(thrown.what());
    } catch (...) {
        fail("it threw something that is no std::exception");
    }
    return decltype(call())();
#else
    return call();
#endif
}

} // namespace detail

// The functions that a game may have. tandem_game says what each must do.
namespace has {

#define TANDEM_DETAIL_FUNCTION(Returned, name, parameters)                                                             \
    class name##_function {                                                                                            \
        struct Decoy { int name; };                                                                                    \
        template <class Game, class = decltype(&Game::name)>                                                           \
        static constexpr bool visible(int) { return true; }                                                            \
        template <class Game>                                                                                          \
        static constexpr bool visible(...) { return false; }                                                           \
        template <class Game, class = decltype(detail::Exactly<Returned parameters>::accept(&Game::name))>             \
        static constexpr bool fits(int) { return true; }                                                               \
        template <class Game>                                                                                          \
        static constexpr bool fits(...) { return false; }                                                              \
                                                                                                                       \
    public:                                                                                                            \
        template <class Game, bool required = false>                                                                   \
        static constexpr bool found() {                                                                                \
            constexpr bool named = visible<Game>(0) || !visible<detail::Beside<Game, Decoy>>(0);                       \
            static_assert(fits<Game>(0) || !(named || required), "the game needs a public " #Returned " " #name #parameters); \
            return fits<Game>(0);                                                                                      \
        }                                                                                                              \
    };                                                                                                                 \
    using name = name##_function

TANDEM_DETAIL_FUNCTION(void, step, (const tandem_tick &tick));
TANDEM_DETAIL_FUNCTION(size_t, save, (uint8_t *dst, size_t capacity));
TANDEM_DETAIL_FUNCTION(bool, load, (tandem::Bytes state)); // false refuses the state
// The rest are optional.
TANDEM_DETAIL_FUNCTION(void, start, (const tandem_match &match));
TANDEM_DETAIL_FUNCTION(size_t, input, (int32_t player, int64_t frame, uint8_t *dst));
TANDEM_DETAIL_FUNCTION(bool, over, ());
TANDEM_DETAIL_FUNCTION(int32_t, rank, (int32_t player));
TANDEM_DETAIL_FUNCTION(bool, to_move, (int32_t player));
TANDEM_DETAIL_FUNCTION(int32_t, turn_phase, ());
TANDEM_DETAIL_FUNCTION(size_t, view, (int32_t player, uint8_t *dst, size_t capacity));
TANDEM_DETAIL_FUNCTION(bool, allow_command, (int32_t player, tandem::Bytes command));
TANDEM_DETAIL_FUNCTION(void, snapshot, (int64_t frames));

#undef TANDEM_DETAIL_FUNCTION

} // namespace has

// Returns a tandem_game that calls those functions of namespace has that the object has. The object
// must stay where it is until the session or playback is closed, so declare it before that.
//
// A member with one of their names but another type does not compile. Nor does a misspelt one, if
// you list those that you mean to have: bind<has::start, has::over>(world).
//
// An exception that leaves one of them counts as a call of fail.
template <class... Required, class Game>
[[nodiscard]] tandem_game bind(Game &object) noexcept {
    static_assert(!std::is_const_v<Game>, "the game must not be const");
    (static_cast<void>(Required::template found<Game, true>()), ...);
    auto game = sized<tandem_game>();
    game.user = &reinterpret_cast<char &>(object); // whatever its operator& does

#define TANDEM_DETAIL_CALL(call) return detail::guarded([&] { return static_cast<Game *>(user)->call; })
    if constexpr (has::step::found<Game, true>())
        game.step = [](void *user, const tandem_tick *tick) { TANDEM_DETAIL_CALL(step(*tick)); };
    if constexpr (has::save::found<Game, true>())
        game.save = [](void *user, uint8_t *dst, size_t capacity) { TANDEM_DETAIL_CALL(save(dst, capacity)); };
    if constexpr (has::load::found<Game, true>())
        game.load = [](void *user, const uint8_t *src, size_t length) {
            bool loaded = [&] { TANDEM_DETAIL_CALL(load(Bytes(src, length))); }();
            if (!loaded) fail("it refused the state"); // an earlier reason is kept
        };
    if constexpr (has::start::found<Game>())
        game.start = [](void *user, const tandem_match *match) { TANDEM_DETAIL_CALL(start(*match)); };
    if constexpr (has::input::found<Game>())
        game.input = [](void *user, int32_t player, int64_t frame, uint8_t *dst) { TANDEM_DETAIL_CALL(input(player, frame, dst)); };
    if constexpr (has::over::found<Game>())
        game.over = [](void *user) -> int32_t { TANDEM_DETAIL_CALL(over()); };
    if constexpr (has::rank::found<Game>())
        game.rank = [](void *user, int32_t player) { TANDEM_DETAIL_CALL(rank(player)); };
    if constexpr (has::to_move::found<Game>())
        game.to_move = [](void *user, int32_t player) -> int32_t { TANDEM_DETAIL_CALL(to_move(player)); };
    if constexpr (has::turn_phase::found<Game>())
        game.turn_phase = [](void *user) { TANDEM_DETAIL_CALL(turn_phase()); };
    if constexpr (has::view::found<Game>())
        game.view = [](void *user, int32_t player, uint8_t *dst, size_t capacity) { TANDEM_DETAIL_CALL(view(player, dst, capacity)); };
    if constexpr (has::allow_command::found<Game>())
        game.allow_command = [](void *user, int32_t player, const uint8_t *command, size_t length) -> int32_t {
            TANDEM_DETAIL_CALL(allow_command(player, Bytes(command, length)));
        };
    if constexpr (has::snapshot::found<Game>())
        game.snapshot = [](void *user, int64_t frames) { TANDEM_DETAIL_CALL(snapshot(frames)); };
#undef TANDEM_DETAIL_CALL
    return game;
}

// A temporary would be gone before its first call.
template <class... Required, class Game>
void bind(const Game &&) = delete;

// ---- Owners and ranges ----

// Has a handle or is empty, and closes the handle when it is destroyed or assigned to. A call on an
// empty one is TANDEM_ERROR_HANDLE.
//
// Inside a callback only a Module can be closed. To destroy or assign to another there leaves its
// handle open, and fails that callback with a message that says so. Closing it later instead could
// call a game that was destroyed along with it.
template <class Opaque, tandem_result (*close_handle)(Opaque *)>
class Owner {
public:
    using Handle = Opaque;

    Owner() noexcept = default;
    // Takes over a handle from the C functions.
    explicit Owner(Handle *owned) noexcept : handle_(owned) {}
    Owner(Owner &&other) noexcept : handle_(other.release()) {}
    Owner &operator=(Owner &&other) noexcept {
        drop(handle_.exchange(other.release()));
        return *this;
    }
    ~Owner() { drop(release()); }

    explicit operator bool() const noexcept { return handle() != nullptr; }
    // For the C functions. It stays this owner's.
    Handle *handle() const noexcept { return handle_; }
    // Gives the handle up, for you to close.
    [[nodiscard]] Handle *release() noexcept { return handle_.exchange(nullptr); }

    // Closes now and tells the result, which a destructor cannot. The owner is then empty, unless
    // that is TANDEM_ERROR_IN_CALLBACK. Closing an empty one is TANDEM_OK.
    Result close() noexcept {
        Handle *closing = release();
        Result result = closing ? close_handle(closing) : TANDEM_OK;
        if (result.code() == TANDEM_ERROR_IN_CALLBACK) handle_ = closing;
        return result;
    }

private:
    static void drop(Handle *dropped) noexcept {
        if (dropped && close_handle(dropped) == TANDEM_ERROR_IN_CALLBACK)
            fail("a tandem::Owner was destroyed or assigned to inside a callback, and its handle stays open: do that once the call has returned");
    }

    std::atomic<Handle *> handle_{nullptr}; // one thread may close what another waits on
};

// For one range-for over what a function of tandem.h gives by turns or by index. An item and what it
// points to last until the next. An error ends the loop too: see result.
template <class Item, class Handle, auto read>
class [[nodiscard]] Range {
public:
    struct End {};
    struct Iterator {
        const Item &operator*() const noexcept { return range->item_; }
        void operator++() noexcept { range->advance(); }
        bool operator!=(End) const noexcept { return static_cast<bool>(range->result_); }
        Range *range;
    };

    explicit Range(Handle *handle) noexcept : handle_(handle) {}
    Iterator begin() noexcept {
        advance();
        return {this};
    }
    End end() const noexcept { return {}; }
    // After a whole loop: TANDEM_NONE, or the error that cut it short.
    const Result &result() const noexcept { return result_; }

private:
    void advance() noexcept {
        if constexpr (std::is_invocable_v<decltype(read), Handle *, Item *>) result_ = read(handle_, &item_);
        else result_ = read(handle_, index_++, &item_);
    }

    Handle *handle_;
    int32_t index_ = 0;
    Item item_ = detail::blank<Item>();
    Result result_;
};

// ---- Transports ----

// A key or a room code, which ends in a zero byte.
using Text = std::array<char, TANDEM_TEXT_SIZE>;

inline ResultOf<Text> room_code() noexcept {
    return detail::fill<Text>([](Text *code) { return tandem_room_code(code->data()); });
}
inline ResultOf<Text> key_new() noexcept {
    return detail::fill<Text>([](Text *key) { return tandem_key_new(key->data()); });
}
inline ResultOf<Text> key_for_clients(const char *key) noexcept {
    return detail::fill<Text>([key](Text *theirs) { return tandem_key_for_clients(key, theirs->data()); });
}

// Carries packets to other peers. It may be closed before the session that is on it.
class Transport : public Owner<tandem_transport, tandem_transport_close> {
public:
    using Owner::Owner;

    static ResultOf<Transport> join(const tandem_room_config &room) noexcept { return detail::make<Transport>(tandem_room_join, &room); }
    static ResultOf<Transport> listen(const tandem_link_config &link) noexcept { return detail::make<Transport>(tandem_listen, &link); }
    static ResultOf<Transport> dial(const tandem_link_config &link) noexcept { return detail::make<Transport>(tandem_dial, &link); }
    static ResultOf<Transport> mesh(const tandem_link_config &link) noexcept { return detail::make<Transport>(tandem_mesh, &link); }

    Result ready(int32_t timeout_ms = TANDEM_FOREVER) const noexcept { return tandem_transport_ready(handle(), timeout_ms); }
    Result wait(int32_t timeout_ms) const noexcept { return tandem_transport_wait(handle(), timeout_ms); }
    Result linked(int32_t peer) const noexcept { return tandem_transport_linked(handle(), peer); }
    Result impair(int32_t delay_ms, int32_t jitter_ms, double loss) noexcept { return tandem_transport_impair(handle(), delay_ms, jitter_ms, loss); }

    ResultOf<tandem_transport_info> info() const noexcept { return detail::fill<tandem_transport_info>(tandem_transport_get_info, handle()); }
    ResultOf<tandem_match> match() const noexcept { return detail::fill<tandem_match>(tandem_transport_get_match, handle()); }
    auto members() const noexcept { return Range<tandem_member, Handle, tandem_transport_get_member>(handle()); }

    Result send(int32_t to, Bytes packet) noexcept { return tandem_transport_send(handle(), to, packet.data, packet.length); }
    ResultOf<tandem_packet> receive() noexcept { return detail::fill<tandem_packet>(tandem_transport_receive, handle()); }
};

// ---- Lobbies ----

// A room whose members can talk, change their minds, and play any number of matches.
class Lobby : public Owner<tandem_lobby, tandem_lobby_close> {
public:
    using Owner::Owner;

    static ResultOf<Lobby> open(const tandem_room_config &room) noexcept { return detail::make<Lobby>(tandem_lobby_open, &room); }

    ResultOf<tandem_lobby_status> update() noexcept { return detail::fill<tandem_lobby_status>(tandem_lobby_update, handle()); }
    ResultOf<Transport> enter() noexcept { return detail::make<Transport>(tandem_lobby_enter, handle()); }
    auto members() const noexcept { return Range<tandem_member, Handle, tandem_lobby_get_member>(handle()); }
    auto chat() noexcept { return Range<tandem_chat, Handle, tandem_lobby_next_chat>(handle()); }

    Result say(const char *text, int32_t to = TANDEM_NO_PEER) noexcept { return tandem_lobby_say(handle(), to, text); }
    Result set_ready(bool ready) noexcept { return tandem_lobby_set_ready(handle(), ready); }
    Result set_payload(Bytes payload) noexcept { return tandem_lobby_set_payload(handle(), payload.data, payload.length); }
    Result set_setup(Bytes setup) noexcept { return tandem_lobby_set_setup(handle(), setup.data, setup.length); }
    Result decline() noexcept { return tandem_lobby_decline(handle()); }
    Result rejoin() noexcept { return tandem_lobby_rejoin(handle()); }
    Result remove(int32_t peer) noexcept { return tandem_lobby_remove(handle(), peer); }
};

// ---- Sessions ----

// One machine's side of a match. Call close to learn whether its recording was completed.
class Session : public Owner<tandem_session, tandem_session_close> {
public:
    using Owner::Owner;

    // A transport of nullptr plays offline, but an empty Transport is TANDEM_ERROR_HANDLE.
    static ResultOf<Session> peer(const tandem_game &game, Nullable<tandem_match> match, Nullable<Transport> transport,
                                  Nullable<tandem_session_config> config = nullptr) noexcept {
        return begin_with(tandem_session_new, game, match.pointer, transport.pointer, config.pointer);
    }
    static ResultOf<Session> server(const tandem_game &game, Nullable<tandem_match> match, Nullable<Transport> transport,
                                    Nullable<tandem_server_config> config = nullptr) noexcept {
        return begin_with(tandem_server_new, game, match.pointer, transport.pointer, config.pointer);
    }
    static ResultOf<Session> client(const tandem_game &game, const Transport &transport, const tandem_client_config &config) noexcept {
        return detail::make<Session>(tandem_client_new, &game, transport.handle(), &config);
    }

    // True while the match goes on.
    Result update() noexcept { return tandem_session_update(handle()); }
    Result update_at(int64_t now_ns) noexcept { return tandem_session_update_at(handle(), now_ns); }

    // What the last update has left. Each item is given once.
    auto events() noexcept { return Range<tandem_event, Handle, tandem_session_next_event>(handle()); }
    auto effects() noexcept { return Range<tandem_effect_event, Handle, tandem_session_next_effect>(handle()); }
    auto messages() noexcept { return Range<Bytes, Handle, tandem_session_next_message>(handle()); }

    ResultOf<tandem_status> status() const noexcept { return detail::fill<tandem_status>(tandem_session_get_status, handle()); }
    ResultOf<tandem_ending> ending() const noexcept { return detail::fill<tandem_ending>(tandem_session_get_ending, handle()); }
    ResultOf<int32_t> peer_of(int32_t player) const noexcept { return detail::fill<int32_t>(tandem_session_get_peer, handle(), player); }
    ResultOf<tandem_stats> stats() const noexcept { return detail::fill<tandem_stats>(tandem_session_get_stats, handle()); }
    auto peer_stats() const noexcept { return Range<tandem_peer_stats, Handle, tandem_session_get_peer_stats>(handle()); }

    Result submit(int32_t player, Bytes command) noexcept { return tandem_session_submit(handle(), player, command.data, command.length); }
    Result submit_at(int32_t player, int64_t frame, Bytes command) noexcept {
        return tandem_session_submit_at(handle(), player, frame, command.data, command.length);
    }
    Result play(int32_t player, const tandem_bytes *orders, int32_t count) noexcept { return tandem_session_play(handle(), player, orders, count); }
    Result send(int32_t player, Bytes message) noexcept { return tandem_session_send(handle(), player, message.data, message.length); }

    Result pause() noexcept { return tandem_session_pause(handle()); }
    Result resume() noexcept { return tandem_session_resume(handle()); }
    Result finish() noexcept { return tandem_session_finish(handle()); }
    Result kick(int32_t player) noexcept { return tandem_session_kick(handle(), player); }
    Result leave() noexcept { return tandem_session_leave(handle()); }
    Result set_delay(int32_t min_delay, int32_t max_delay) noexcept { return tandem_session_set_delay(handle(), min_delay, max_delay); }
    Result save(const char *path) noexcept { return tandem_session_save(handle(), path); }

private:
    template <class Function, class Config>
    static ResultOf<Session> begin_with(Function function, const tandem_game &game, const tandem_match *match,
                                        const Transport *transport, const Config *config) noexcept {
        tandem_transport *carrier = transport ? transport->handle() : nullptr;
        if (transport && !carrier) return {Result(TANDEM_ERROR_HANDLE, "the transport is empty: to play offline, give nullptr"), Session()};
        return detail::make<Session>(function, &game, match, carrier, config);
    }
};

// ---- Replays ----

// Plays a recording into a game, and compares every hash. The report is filled after a failure too.
inline ResultOf<tandem_report> verify_replay(const char *path, const tandem_game &game) noexcept {
    return detail::fill<tandem_report>(tandem_replay_verify, path, &game);
}

// Plays a recording into a game, by the frame.
class Playback : public Owner<tandem_playback, tandem_playback_close> {
public:
    using Owner::Owner;

    static ResultOf<Playback> open(const char *path, const tandem_game &game) noexcept {
        return detail::make<Playback>(tandem_playback_open, path, &game);
    }

    Result step() noexcept { return tandem_playback_step(handle()); }
    Result seek(int64_t frame) noexcept { return tandem_playback_seek(handle(), frame); }

    // What the last step has left. Each item is given once.
    auto events() noexcept { return Range<tandem_event, Handle, tandem_playback_next_event>(handle()); }
    auto effects() noexcept { return Range<tandem_effect_event, Handle, tandem_playback_next_effect>(handle()); }

    ResultOf<tandem_playback_status> status() const noexcept { return detail::fill<tandem_playback_status>(tandem_playback_get_status, handle()); }
    ResultOf<tandem_match> match() const noexcept { return detail::fill<tandem_match>(tandem_playback_get_match, handle()); }
};

// ---- Games written in Go ----

// One instance of a game that package wasmgame has exported. All of this is allowed inside a callback.
class Module : public Owner<tandem_module, tandem_module_close> {
public:
    using Owner::Owner;

    static ResultOf<Module> open(const char *path) noexcept { return detail::make<Module>(tandem_module_open, path); }

    Result start(const tandem_match &match) noexcept { return tandem_module_start(handle(), &match); }
    Result step(const tandem_tick &tick) noexcept { return tandem_module_step(handle(), &tick); }
    ResultOf<Bytes> save() noexcept { return detail::fill<Bytes>(tandem_module_save, handle()); }
    Result load(Bytes state) noexcept { return tandem_module_load(handle(), state.data, state.length); }
    ResultOf<int32_t> over() noexcept { return detail::fill<int32_t>(tandem_module_over, handle()); }
    ResultOf<int32_t> rank(int32_t player) noexcept { return detail::fill<int32_t>(tandem_module_rank, handle(), player); }
};

} // namespace tandem

#endif
