/* Secrets come on standard input, where neither `ps` nor the shell's history can see them. */
#include "cli/command.h"

#include "base/crypto.h"

#include <signal.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#define LONGEST_SECRET (16 * KIB)

static struct termios shown;

static void show_again_and_end(int number)
{
    tcsetattr(STDIN_FILENO, TCSANOW, &shown);
    signal(number, SIG_DFL);
    raise(number);
}

static size_t read_typed(const char *what, char *bytes, int size)
{
    struct termios hidden = shown;
    hidden.c_lflag = (hidden.c_lflag & ~(tcflag_t)ECHO) | ECHONL;
    void (*on_interrupt)(int) = signal(SIGINT, show_again_and_end);
    tcsetattr(STDIN_FILENO, TCSANOW, &hidden);
    fprintf(stderr, "Type the %s, which will not show: ", what);
    bool typed = fgets(bytes, size, stdin) != NULL;
    tcsetattr(STDIN_FILENO, TCSANOW, &shown);
    signal(SIGINT, on_interrupt);
    return typed ? strlen(bytes) : 0;
}

bool command_read_secret(const struct invocation *invocation, const char *what,
                         const char **text_out, struct error *err)
{
    char bytes[LONGEST_SECRET + 2] = "";
    size_t size = tcgetattr(STDIN_FILENO, &shown) == 0 ? read_typed(what, bytes, sizeof bytes)
                                                       : fread(bytes, 1, sizeof bytes - 1, stdin);
    const char *line = text_skip_mark(bytes);
    size_t length = strcspn(line, "\r\n");
    const char *fault = size > LONGEST_SECRET           ? "is longer than 16 KiB"
                        : !text_is_clean(bytes, size)   ? "is not UTF-8 text"
                        : !text_is_blank(line + length) ? "has several lines"
                        : length == 0                   ? "is empty"
                                                        : NULL;
    *text_out = crypto_keep_secret(invocation->arena, line, length);
    crypto_wipe(bytes, sizeof bytes);
    if (fault != NULL)
        return fail(err, ERROR_INVALID_REQUEST, "the %s on standard input %s", what, fault);
    return *text_out != NULL || fail_memory(err);
}
