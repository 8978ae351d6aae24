/* Included first by every header: feature macros, attributes and the types that all code uses. */
#ifndef BASE_FIRST_H
#define BASE_FIRST_H

#include <config.h>

#ifndef _XOPEN_SOURCE
#define _XOPEN_SOURCE 700 /* POSIX.1-2008 */
#endif

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __GNUC__
#define MUST_CHECK __attribute__((warn_unused_result))
#define NULL_ENDED __attribute__((sentinel))
#define PRINTF_LIKE(format_index, first_argument)                                                  \
    __attribute__((format(printf, format_index, first_argument)))
#else
#define MUST_CHECK
#define NULL_ENDED
#define PRINTF_LIKE(format_index, first_argument)
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)

#endif
