#include "base/log.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_VALUE = 700 };

static struct {
    pthread_mutex_t mutex; /* guards the rest */
    int fd;
    char path[FILE_LONGEST_PATH]; /* empty for standard error */
    enum log_level threshold;
} sink = { PTHREAD_MUTEX_INITIALIZER, STDERR_FILENO, "", LOG_LEVEL_INFO };

/* Call with the mutex held. */
static bool open_sink(const char *path)
{
    int fd =
        path != NULL ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600) : STDERR_FILENO;
    if (fd < 0)
        return false;
    if (sink.fd != STDERR_FILENO)
        close(sink.fd);
    sink.fd = fd;
    return true;
}

bool log_open(const char *path, enum log_level threshold)
{
    pthread_mutex_lock(&sink.mutex);
    bool opened = open_sink(path);
    int cause = errno;
    if (opened) {
        snprintf(sink.path, sizeof sink.path, "%s", path != NULL ? path : "");
        sink.threshold = threshold;
    }
    pthread_mutex_unlock(&sink.mutex);
    errno = cause;
    return opened;
}

/* Call with the mutex held. Until the new file can be opened, lines go on to the old one. */
static void follow_rotation(void)
{
    struct stat named, held;
    if (sink.path[0] != '\0' && (stat(sink.path, &named) != 0 || fstat(sink.fd, &held) != 0 ||
                                 named.st_dev != held.st_dev || named.st_ino != held.st_ino))
        open_sink(sink.path);
}

static enum log_level current_threshold(void)
{
    pthread_mutex_lock(&sink.mutex);
    enum log_level threshold = sink.threshold;
    pthread_mutex_unlock(&sink.mutex);
    return threshold;
}

/* A field that does not fit is left out whole, and a byte stays free for the newline. */
static void add_field(struct log_line *line, const char *key, const char *escaped)
{
    size_t room = sizeof line->text - line->size;
    int size = snprintf(line->text + line->size, room, " %s=%s", key, escaped);
    if (size > 0 && (size_t)size < room)
        line->size += (size_t)size;
}

static bool needs_quotes(const char *value)
{
    for (const char *c = value; *c != '\0'; c++)
        if (*c <= ' ' || *c > '~' || strchr("\"\\=", *c) != NULL)
            return true;
    return value[0] == '\0' || strlen(value) > LONGEST_VALUE;
}

/* The size of the character at `text` if a terminal shows it harmlessly, else 0. */
static size_t printable_size(const char *text)
{
    uint32_t c;
    size_t size = text_decode(text, &c);
    return text_is_control(c) ? 0 : size;
}

void log_text(struct log_line *line, const char *key, const char *value)
{
    if (value == NULL)
        return;
    if (!needs_quotes(value)) {
        add_field(line, key, value);
        return;
    }
    char quoted[LONGEST_VALUE + 16] = "\"";
    size_t size = 1;
    while (*value != '\0' && size < LONGEST_VALUE) {
        size_t step = printable_size(value);
        if (step == 0) {
            size += (size_t)snprintf(quoted + size, 5, "\\x%02x", (unsigned char)*value++);
            continue;
        }
        if (*value == '"' || *value == '\\')
            quoted[size++] = '\\';
        memcpy(quoted + size, value, step);
        size += step;
        value += step;
    }
    snprintf(quoted + size, sizeof quoted - size, "%s\"", *value != '\0' ? "..." : "");
    add_field(line, key, quoted);
}

void log_number(struct log_line *line, const char *key, int64_t value)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, value);
    add_field(line, key, digits);
}

void log_begin(struct log_line *line, enum log_level level, const char *event,
               const char *request_id)
{
    static const char *const level_names[] = { "debug", "info", "warning", "error" };
    char now[CLOCK_TEXT_SIZE];
    clock_utc_text(now);
    line->level = level;
    line->size = (size_t)snprintf(line->text, sizeof line->text, "time=%.23sZ", now);
    log_text(line, "level", level_names[level]);
    log_text(line, "event", event);
    log_text(line, "request", request_id);
    log_number(line, "pid", getpid());
}

void log_error(struct log_line *line, const struct error *err)
{
    bool debugging = current_threshold() == LOG_LEVEL_DEBUG;
    log_text(line, "code", error_name(err->code));
    /* A complaint about input may quote that input. */
    if (debugging || err->code != ERROR_INVALID_REQUEST)
        log_text(line, "error", err->message);
    if (err->detail[0] != '\0')
        log_text(line, "detail", err->detail);
    if (debugging && err->data_detail[0] != '\0')
        log_text(line, "data-detail", err->data_detail);
}

void log_end(struct log_line *line)
{
    if (line->level < current_threshold())
        return;
    line->text[line->size] = '\n';
    pthread_mutex_lock(&sink.mutex);
    follow_rotation();
    bool written = file_write_fd(sink.fd, line->text, line->size + 1);
    (void)written; /* There is nowhere left to report it. */
    pthread_mutex_unlock(&sink.mutex);
}
