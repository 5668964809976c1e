// tandem.hpp after the macros that an engine defines. The standard headers come first, as they do there.
#include <array>
#include <atomic>
#include <cstring>
#include <exception>
#include <functional>
#include <string>
#include <utility>

#ifdef _WIN32
#include <windows.h>
#endif

#undef min
#undef max
#undef TEXT
#define min(a, b) @
#define max(a, b) @
#define check(expression) @
#define verify(expression) @
#define ensure(expression) @
#define TEXT(text) @
#define PI @

#include "games.hpp"

tandem_game bind_everything(Full &game) { return tandem::bind(game); }

int count_events(tandem::Session &session) {
    int count = 0;
    for (const tandem_event &event : session.events()) count += event.kind != 0;
    return count;
}
