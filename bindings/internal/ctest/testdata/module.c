/* Verifies a replay of a Go game, through a tandem_game that passes its calls on: module WASM REPLAY */
#include "check.h"

static void pass_start(void *module, const tandem_match *match) { OK(tandem_module_start(module, match)); }
static void pass_step(void *module, const tandem_tick *tick) { OK(tandem_module_step(module, tick)); }
static void pass_load(void *module, const uint8_t *src, size_t length) { OK(tandem_module_load(module, src, length)); }

static size_t pass_save(void *module, uint8_t *dst, size_t capacity) {
    tandem_bytes saved;
    OK(tandem_module_save(module, &saved));
    if (saved.length <= capacity) memcpy(dst, saved.data, saved.length);
    return saved.length;
}

int main(int argc, char **argv) {
    IS(argc, 3);
    tandem_module *module;
    int32_t answer;
    FAILS(tandem_module_open(argv[2], &module), TANDEM_ERROR_FILE, "not WebAssembly");
    OK(tandem_module_open(argv[1], &module));
    IS(tandem_module_over(module, &answer), TANDEM_ERROR_NOT_NOW);
    FAILS(tandem_module_start(module, &duel), TANDEM_ERROR_MISMATCH, "duel");

    tandem_game game = {.size = sizeof game, .user = module, .start = pass_start, .step = pass_step, .save = pass_save, .load = pass_load};
    tandem_report report = {.size = sizeof report};
    OK(tandem_replay_verify(argv[2], &game, &report));
    OK(tandem_module_rank(module, 1, &answer));
    IS(tandem_module_load(module, "short", 5), TANDEM_ERROR_GAME);
    IS(tandem_module_step(module, &(tandem_tick){.size = sizeof(tandem_tick), .players = 2}), TANDEM_ERROR_ARGUMENT);
    OK(tandem_module_close(module));
    printf("%016llx\n", (unsigned long long)report.final_hash);
    return 0;
}
