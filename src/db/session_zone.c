/* Gives a session the process's time zone: by name if the server knows it, or else by its offset.
 */
#include "db/connection.h"

#include "base/zone.h"

#include <stdio.h>
#include <stdlib.h>

/* The generic dialect cannot learn the offset of a value, so its own statements stay in UTC. */
bool db_session_set_zone(struct db_connection *connection, struct error *err)
{
    bool (*set_zone)(struct db_connection *, const char *, struct error *) =
        connection->engine->set_zone;
    if (set_zone == NULL || (connection->dialect == &db_generic && connection->use != DB_FENCED))
        return true;
    char zone[ZONE_NAME_SIZE];
    int offset = zone_offset(time(NULL));
    bool may_name = connection->use == DB_FENCED || connection->engine->binds_offsets;
    if (may_name && zone_name(zone) && set_zone(connection, zone, err)) {
        connection->zone = DB_ZONE_NAMED;
        return true;
    }
    snprintf(zone, sizeof zone, "%c%02d:%02d", offset < 0 ? '-' : '+', abs(offset) / 60,
             abs(offset) % 60);
    if (!connection->broken && (offset == 0 || set_zone(connection, zone, err))) {
        connection->zone = DB_ZONE_OFFSET;
        connection->offset = offset;
    }
    return !connection->broken;
}

bool db_session_is_stale(const struct db_connection *connection)
{
    return connection->zone == DB_ZONE_OFFSET && connection->offset != zone_offset(time(NULL));
}

bool db_session_knows_zone(const struct db_connection *connection)
{
    return connection->engine->set_zone == NULL || connection->zone == DB_ZONE_NAMED ||
           (connection->zone == DB_ZONE_OFFSET && !zone_has_seasons());
}
