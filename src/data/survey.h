/* The probe behind `init`: what a database holds, before any configuration names it. It reads no
 * row and writes nothing. For the admin command alone; one thread. */
#ifndef DATA_SURVEY_H
#define DATA_SURVEY_H

#include "base/job.h"
#include "db/catalog.h"

struct survey_table {
    const struct db_table *db;
    bool is_readable;             /* by this account; false too for a broken view */
    const char *comment;          /* or NULL */
    const char **column_comments; /* one for each column, or NULL in its place */
};

struct survey {
    const char *odbc;    /* a secret; it means the same from any folder */
    const char *dialect; /* its name */
    const struct db_catalog *catalog;
    struct survey_table *tables; /* in the catalog's order */
};

/* A relative SQLite path in `odbc` starts at `folder`. The arena owns the result. */
MUST_CHECK bool survey_take(struct arena *arena, struct job *job, const char *odbc,
                            const char *folder, struct survey *survey_out, struct error *err);

#endif
