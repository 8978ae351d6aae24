#include "data/value.h"

#include "base/clock.h"

#include <stdio.h>
#include <string.h>

struct db_value value_of_text(const char *text)
{
    return text != NULL ? (struct db_value){ DB_TEXT, text, strlen(text) } : (struct db_value){ 0 };
}

bool value_of_now(struct arena *arena, const struct db_column *column, struct db_value *value_out,
                  struct error *err)
{
    char now[CLOCK_TEXT_SIZE];
    clock_utc_text(now);
    if (column->type == DB_DATE)
        now[strcspn(now, "T")] = '\0';
    if (column->type == DB_TIMESTAMP_TZ)
        snprintf(now + strlen(now), sizeof now - strlen(now), "+00:00");
    return db_value_parse(arena, column, now, value_out, err);
}
