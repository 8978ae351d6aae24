/* The process's time zone, which is also that of its database sessions. Safe in any thread, apart
 * from zone_adopt(). */
#ifndef BASE_ZONE_H
#define BASE_ZONE_H

#include "base/first.h"

#include <time.h>

enum { ZONE_NAME_SIZE = 64 };

/* Whether the system's zone database has the name. Such a name holds only letters, digits and the
 * characters / _ + -. */
bool zone_exists(const char *name);

/* Makes a zone that exists the process's own, or with NULL the system's. No other thread may be
 * using the zone or the environment, unless this changes nothing. False without memory. */
MUST_CHECK bool zone_adopt(const char *name);

/* The zone's name in that database. False if it has none, as when TZ spells out its rules. */
MUST_CHECK bool zone_name(char name[ZONE_NAME_SIZE]);

/* Minutes east of UTC at a moment. */
int zone_offset(time_t when);

/* Whether the offset was different at some time in the last year. */
bool zone_has_seasons(void);

#endif
