/* Dates, times and timestamps as text. No state. */
#ifndef DB_MOMENT_H
#define DB_MOMENT_H

#include "db/value.h"

enum { DB_MOMENT_TEXT_SIZE = 64, DB_MINUTES_A_DAY = 24 * 60 };

struct db_moment {
    bool has_date, has_time, has_zone;
    int year, month, day;
    int hour, minute, second;
    char fraction[10]; /* digits, with no trailing zero */
    int offset;        /* minutes east of UTC */
};

/* Reads a real date, a time, or both with a T or a space between and perhaps a zone after. */
MUST_CHECK bool db_moment_read(const char *text, struct db_moment *moment_out);

/* Moves a timestamp by up to a few days, stopping at the ends of the years 1 to 9999. */
void db_moment_add_minutes(struct db_moment *moment, int minutes);

void db_moment_to_utc(struct db_moment *moment);

/* Moves a timestamp into the process's time zone. */
void db_moment_to_local(struct db_moment *moment);

/* Gives a timestamp the offset with which the process's time zone shows that time: the earlier of
 * two in an hour that is repeated. */
void db_moment_assume_local(struct db_moment *moment);

/* The spelling of `type` in value.h, but with `separator` between the date and the time. */
void db_moment_spell(const struct db_moment *moment, enum db_type type, char separator,
                     char text[DB_MOMENT_TEXT_SIZE]);

#endif
