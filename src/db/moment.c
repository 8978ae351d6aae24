#include "db/moment.h"

#include "base/zone.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LAST_YEAR = 9999, LARGEST_OFFSET_HOURS = 15 };

static int days_in_month(int year, int month)
{
    if (month == 2)
        return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : 28;
    return month == 4 || month == 6 || month == 9 || month == 11 ? 30 : 31;
}

static bool take(const char **at, char wanted)
{
    if (**at != wanted)
        return false;
    (*at)++;
    return true;
}

static bool take_number(const char **at, int width, int least, int most, int *number_out)
{
    *number_out = 0;
    for (; width > 0; width--, (*at)++) {
        if (**at < '0' || **at > '9')
            return false;
        *number_out = *number_out * 10 + (**at - '0');
    }
    return *number_out >= least && *number_out <= most;
}

static bool take_date(const char **at, struct db_moment *moment)
{
    moment->has_date = true;
    return take_number(at, 4, 1, LAST_YEAR, &moment->year) && take(at, '-') &&
           take_number(at, 2, 1, 12, &moment->month) && take(at, '-') &&
           take_number(at, 2, 1, days_in_month(moment->year, moment->month), &moment->day);
}

static bool take_fraction(const char **at, struct db_moment *moment)
{
    const char *digits = *at;
    size_t size = strspn(digits, "0123456789");
    if (size == 0 || size >= sizeof moment->fraction)
        return false;
    *at += size;
    while (size > 0 && digits[size - 1] == '0')
        size--;
    memcpy(moment->fraction, digits, size);
    return true;
}

static bool take_time(const char **at, struct db_moment *moment)
{
    moment->has_time = true;
    if (!take_number(at, 2, 0, 23, &moment->hour) || !take(at, ':') ||
        !take_number(at, 2, 0, 59, &moment->minute))
        return false;
    if (!take(at, ':'))
        return true;
    return take_number(at, 2, 0, 59, &moment->second) &&
           (!take(at, '.') || take_fraction(at, moment));
}

static bool take_zone(const char **at, struct db_moment *moment)
{
    moment->has_zone = true;
    take(at, ' ');
    if (take(at, 'Z'))
        return true;
    bool west = take(at, '-');
    int hours;
    int minutes = 0;
    if ((!west && !take(at, '+')) || !take_number(at, 2, 0, LARGEST_OFFSET_HOURS, &hours))
        return false;
    if ((take(at, ':') || **at != '\0') && !take_number(at, 2, 0, 59, &minutes))
        return false;
    moment->offset = (hours * 60 + minutes) * (west ? -1 : 1);
    return true;
}

bool db_moment_read(const char *text, struct db_moment *moment_out)
{
    *moment_out = (struct db_moment){ 0 };
    if (strcspn(text, ":") == 2)
        return take_time(&text, moment_out) && *text == '\0';
    if (!take_date(&text, moment_out))
        return false;
    if (*text == '\0')
        return true;
    if (!(take(&text, 'T') || take(&text, ' ')) || !take_time(&text, moment_out))
        return false;
    return *text == '\0' || (take_zone(&text, moment_out) && *text == '\0');
}

static bool next_day(struct db_moment *moment)
{
    if (moment->day < days_in_month(moment->year, moment->month)) {
        moment->day++;
        return true;
    }
    if (moment->month == 12 && moment->year == LAST_YEAR)
        return false;
    moment->year += moment->month / 12;
    moment->month = moment->month % 12 + 1;
    moment->day = 1;
    return true;
}

static bool previous_day(struct db_moment *moment)
{
    if (moment->day > 1) {
        moment->day--;
        return true;
    }
    if (moment->month == 1 && moment->year == 1)
        return false;
    moment->year -= moment->month == 1;
    moment->month = moment->month == 1 ? 12 : moment->month - 1;
    moment->day = days_in_month(moment->year, moment->month);
    return true;
}

void db_moment_add_minutes(struct db_moment *moment, int minutes)
{
    minutes += moment->hour * 60 + moment->minute;
    while (minutes < 0)
        minutes = previous_day(moment) ? minutes + DB_MINUTES_A_DAY : 0;
    while (minutes >= DB_MINUTES_A_DAY)
        minutes = next_day(moment) ? minutes - DB_MINUTES_A_DAY : DB_MINUTES_A_DAY - 1;
    moment->hour = minutes / 60;
    moment->minute = minutes % 60;
}

void db_moment_to_utc(struct db_moment *moment)
{
    db_moment_add_minutes(moment, -moment->offset);
    moment->offset = 0;
}

/* The zone's offset at a timestamp's minute, were its own offset the one given. */
static int local_offset(const struct db_moment *moment, int offset)
{
    enum { DAYS_BEFORE_1970 = 719162 };
    int64_t years = moment->year - 1;
    int64_t days = years * 365 + years / 4 - years / 100 + years / 400 + moment->day - 1;
    for (int month = 1; month < moment->month; month++)
        days += days_in_month(moment->year, month);
    int64_t minutes = ((days - DAYS_BEFORE_1970) * 24 + moment->hour) * 60 + moment->minute;
    return zone_offset((time_t)((minutes - offset) * 60));
}

void db_moment_to_local(struct db_moment *moment)
{
    int offset = local_offset(moment, moment->offset);
    db_moment_add_minutes(moment, offset - moment->offset);
    moment->offset = offset;
}

void db_moment_assume_local(struct db_moment *moment)
{
    int before = local_offset(moment, DB_MINUTES_A_DAY);
    int after = local_offset(moment, -DB_MINUTES_A_DAY);
    bool changed = local_offset(moment, before) != before && local_offset(moment, after) == after;
    moment->offset = changed ? after : before;
}

void db_moment_spell(const struct db_moment *moment, enum db_type type, char separator,
                     char text[DB_MOMENT_TEXT_SIZE])
{
    size_t size = 0;
    if (type != DB_TIME)
        size = (size_t)snprintf(text, DB_MOMENT_TEXT_SIZE, "%04d-%02d-%02d", moment->year,
                                moment->month, moment->day);
    if (type == DB_DATE)
        return;
    if (type != DB_TIME)
        text[size++] = separator;
    size += (size_t)snprintf(text + size, DB_MOMENT_TEXT_SIZE - size, "%02d:%02d:%02d%s%s",
                             moment->hour, moment->minute, moment->second,
                             moment->fraction[0] != '\0' ? "." : "", moment->fraction);
    if (type == DB_TIMESTAMP_TZ)
        snprintf(text + size, DB_MOMENT_TEXT_SIZE - size, "%c%02d:%02d",
                 moment->offset < 0 ? '-' : '+', abs(moment->offset) / 60,
                 abs(moment->offset) % 60);
}
