/* What the fuzz targets share. A property that does not hold aborts the program, and libFuzzer then
 * keeps the input. One thread. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include "base/js.h"

/* Each target defines this. The arena is freed after the call. `bytes` has no NUL after it. */
void fuzz_one(struct arena *arena, const char *bytes, size_t size);

#define require(condition) ((condition) ? (void)0 : fuzz_abort(__FILE__, __LINE__, #condition))

_Noreturn void fuzz_abort(const char *file, int line, const char *why);

/* Requires that two texts, either of which may be NULL, are the same. */
#define require_same(a, b) fuzz_compare(__FILE__, __LINE__, a, b)

void fuzz_compare(const char *file, int line, const char *a, const char *b);

/* For what a target sets up once. It lasts as long as the program. */
struct arena *fuzz_lasting_arena(void);

/* The path of a file in a temporary folder, which is removed at exit. Unless `text` is NULL, the
 * file is written. The arena owns the path. */
const char *fuzz_file(struct arena *arena, const char *name, const char *text);

/* Not NULL, and valid UTF-8. */
bool is_clean(const char *text);

/* Whether the error has this code, and a message that a client can be sent. */
bool is_error(const struct error *err, enum error_code code);

/* Whether the text is JSON as RFC 8259 has it. json-c is no judge of that, as it reads more. */
bool is_json(const char *text);

#endif
