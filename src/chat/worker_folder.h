/* A folder that lasts as long as this process, among those of other processes. For this folder
 * alone. Safe in any thread. */
#ifndef CHAT_WORKER_FOLDER_H
#define CHAT_WORKER_FOLDER_H

#include "base/arena.h"

enum { WORKER_NAME_LENGTH = 16 };

struct worker_folder;

/* Borrows `root`. The arena owns the result, and removes the folder. NULL without memory. */
struct worker_folder *worker_folder_new(struct arena *arena, const char *root);

/* The folder's name under the root, in hexadecimal and with no NUL. If there is no folder, it makes
 * one, and sweeps away those of processes that have died. False with errno set. */
MUST_CHECK bool worker_folder_name(struct worker_folder *folder, char name_out[WORKER_NAME_LENGTH]);

#endif
