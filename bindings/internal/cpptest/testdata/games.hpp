// The games that the tests bind.
#include <cstring>
#include <functional>
#include <string>

#include <tandem.hpp>

// Has only what every game must.
struct Plain {
    int64_t total = 0;

    void step(const tandem_tick &tick) {
        total++;
        for (int32_t p = 0; p < tick.players; p++) {
            for (uint8_t held : tandem::Bytes(tick.inputs[p].held)) total += held;
            for (int32_t c = 0; c < tick.inputs[p].command_count; c++) {
                tandem::Bytes command = tick.inputs[p].commands[c];
                total += 1000;
                if (!tandem::emit_effect(tick, {7, p, {command.data[0], 0, 0}})) tandem::fail("no effect");
            }
        }
    }
    size_t save(uint8_t *dst, size_t capacity) const {
        if (capacity >= sizeof total) std::memcpy(dst, &total, sizeof total);
        return sizeof total;
    }
    bool load(tandem::Bytes state) noexcept {
        if (state.length == sizeof total) std::memcpy(&total, state.data, sizeof total);
        return state.length == sizeof total;
    }
};

// Has every function, in each way that one can be declared, and answers so as to show its arguments.
struct Full final : Plain {
    int64_t seen = 0;

    void start(const tandem_match &match) { seen = match.rate; }
    size_t input(int32_t player, int64_t frame, uint8_t *dst) noexcept {
        dst[0] = static_cast<uint8_t>(10 * player + frame);
        return 1;
    }
    bool over() const noexcept { return total > 0; }
    static int32_t rank(int32_t player) { return player + 1; }
    int32_t rank() const { return 0; }
    bool to_move(int32_t player) const { return player == 2; }
    int32_t turn_phase() { return TANDEM_TURN_CLEAN_UP; }
    size_t view(int32_t player, uint8_t *dst, size_t capacity) const {
        dst[0] = static_cast<uint8_t>(player);
        return capacity + 1;
    }
    bool allow_command(int32_t player, tandem::Bytes command) { return command.length == 2 && command.data[1] == player; }
    void snapshot(int64_t frames) { seen = frames; }

    void operator&() const = delete;
};

// Lets a test act inside a callback.
struct Hooked : Plain {
    std::function<void()> in_step = [] {};
    std::function<bool()> in_load = [] { return true; };

    void step(const tandem_tick &tick) {
        in_step();
        Plain::step(tick);
    }
    bool load(tandem::Bytes state) { return in_load() && Plain::load(state); }
};
