/* Loads configurations from a temporary folder. One test at a time. */
#ifndef TESTS_CONFIG_FIXTURE_H
#define TESTS_CONFIG_FIXTURE_H

#include "config/config.h"

#include <setjmp.h>
#include <stdarg.h>

#undef fail /* cmocka has its own */
#include <cmocka.h>

/* The least that loads, on one line each. */
#define AUTH "auth { mode = none }\n"
#define SHOP "connection shop { odbc = 'DSN=shop' }\n"
#define IN_SHOP(text) AUTH "connection shop { odbc = 'DSN=shop'\n" text "\n}\n"

#define CONFIG_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_start, fixture_end)

struct fixture {
    struct arena *arena;
    const char *folder;
    struct problems problems;
    const char *messages; /* of the last load, one on each line */
};
extern struct fixture fixture;

int fixture_start(void **state);
int fixture_end(void **state);

/* These take names within the folder. */
const char *fixture_path(const char *name);
void write_bytes(const char *name, const char *bytes, size_t size);
void write_text(const char *name, const char *text);

const struct config *load_path(const char *path);

/* Writes main.conf and loads it; load_clean() also requires that there is no problem. */
const struct config *load_text(const char *text);
const struct config *load_clean(const char *text);

void assert_said(const char *words);

/* A file with exactly one problem, and words from its message. */
struct refusal {
    const char *text, *words;
};
void assert_refusals(const struct refusal *cases, size_t count);

#endif
