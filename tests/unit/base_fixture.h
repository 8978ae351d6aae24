/* Gives each test of the base library an arena and an empty folder. One test at a time. */
#ifndef TESTS_BASE_FIXTURE_H
#define TESTS_BASE_FIXTURE_H

#include "base/arena.h"
#include "base/error.h"

#include <setjmp.h>

#undef fail /* cmocka has its own */
#include <cmocka.h>

#define BASE_TEST(test) cmocka_unit_test_setup_teardown(test, base_start, base_end)

/* A string literal as the two arguments `bytes, size`, so that it may hold a NUL. */
#define BYTES(literal) literal, sizeof(literal) - 1

extern struct arena *test_arena;

int base_start(void **state);
int base_end(void **state);

/* The arena owns these results. */
const char *path_in_folder(const char *name);
const char *contents_of(const char *path);
const char *repeated(const char *piece, size_t times);

#endif
