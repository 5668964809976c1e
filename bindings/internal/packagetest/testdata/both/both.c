/* Calls into both libraries, each with a Go runtime of its own, in one process. */
#include <ggponet.h>
#include <tandem.h>

int main(void) {
    char key[TANDEM_TEXT_SIZE];
    return tandem_key_new(key) != TANDEM_OK || ggpo_idle(NULL, 0) != GGPO_ERRORCODE_INVALID_SESSION;
}
