/* The checks of the second pass that need no database. doc/warnings.md says what each looks for.
 * No I/O and no state. */
#ifndef SQL_CHECK_H
#define SQL_CHECK_H

#include "base/buf.h"
#include "base/phrase.h"
#include "db/pool.h"
#include "sql/gate.h"

/* Everything is borrowed. */
struct sql_check {
    const struct sql_statement *statement;
    const struct sql_view *view;
    const struct semantics *semantics;
    const struct db_rows *rows;
    const char *question_text; /* "" if there is none */
    struct phrase question;
    struct arena *arena; /* for working memory */
};

/* Each writes its warning to an empty `message`, or nothing if it has none. One that runs out of
 * memory sets `message->failed`. */
void sql_check_zero_rows(const struct sql_check *check, struct buf *message);
void sql_check_many_rows(const struct sql_check *check, struct buf *message);
void sql_check_limit(const struct sql_check *check, struct buf *message);
void sql_check_finite(const struct sql_check *check, struct buf *message);
void sql_check_window_order(const struct sql_check *check, struct buf *message);
void sql_check_partition(const struct sql_check *check, struct buf *message);
void sql_check_metrics(const struct sql_check *check, struct buf *message);
void sql_check_joins(const struct sql_check *check, struct buf *message);
void sql_check_fan_out(const struct sql_check *check, struct buf *message);

/* Whether the statement is a golden query. Fails only for lack of memory. */
MUST_CHECK bool sql_check_golden(const struct sql_check *check, bool *golden_out,
                                 struct error *err);

#endif
