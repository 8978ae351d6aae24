/* Starts threads, the same way everywhere. */
#ifndef BASE_THREAD_H
#define BASE_THREAD_H

#include "base/first.h"

#include <pthread.h>

/* A joinable thread with a stack of a known size and every signal blocked, so that signals reach
 * the main thread and interrupt no library call here. */
MUST_CHECK bool thread_start(pthread_t *thread_out, void *(*run)(void *), void *argument);

#endif
