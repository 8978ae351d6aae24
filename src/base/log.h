/* The log: one line of key=value fields for each event, written whole in a single call, so that
 * threads and processes can share a file. Building a line allocates nothing and cannot fail. */
#ifndef BASE_LOG_H
#define BASE_LOG_H

#include "base/error.h"

enum log_level { LOG_LEVEL_DEBUG, LOG_LEVEL_INFO, LOG_LEVEL_WARNING, LOG_LEVEL_ERROR };

struct log_line {
    enum log_level level;
    size_t size;
    char text[3 * KIB];
};

/* Sends lines of `threshold` and above to `path`, or to standard error if it is NULL, as they go
 * before this call. A file that is renamed or removed is made anew. False with errno set. */
MUST_CHECK bool log_open(const char *path, enum log_level threshold);

/* `request_id` may be NULL. */
void log_begin(struct log_line *line, enum log_level level, const char *event,
               const char *request_id);

/* Any bytes are safe in `value`: it is quoted and escaped as needed, and cut if long.
 * A NULL value leaves the field out. */
void log_text(struct log_line *line, const char *key, const char *value);
void log_number(struct log_line *line, const char *key, int64_t value);

/* Adds the code, the message and the details. Text that can quote what someone typed or stored
 * appears only when the threshold is LOG_LEVEL_DEBUG. */
void log_error(struct log_line *line, const struct error *err);

void log_end(struct log_line *line);

#endif
