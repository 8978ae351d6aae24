#include "db/sqlite_meter.h"

#include <sqlite3.h>

static sqlite3_mem_methods native;
static bool is_installed;
static _Thread_local struct db_meter *current;

static bool has_room(int64_t size)
{
    current->ran_out |= size > current->room;
    return size <= current->room;
}

static void *metered_malloc(int size)
{
    if (current == NULL)
        return native.xMalloc(size);
    void *memory = has_room(size) ? native.xMalloc(size) : NULL;
    if (memory != NULL)
        current->room -= native.xSize(memory);
    return memory;
}

static void *metered_realloc(void *memory, int size)
{
    if (current == NULL)
        return native.xRealloc(memory, size);
    int before = native.xSize(memory);
    void *moved = has_room(size - before) ? native.xRealloc(memory, size) : NULL;
    if (moved != NULL)
        current->room -= native.xSize(moved) - before;
    return moved;
}

static void metered_free(void *memory)
{
    if (current != NULL && memory != NULL)
        current->room += native.xSize(memory);
    native.xFree(memory);
}

void db_meter_install(void)
{
    if (is_installed || sqlite3_config(SQLITE_CONFIG_GETMALLOC, &native) != SQLITE_OK)
        return;
    sqlite3_mem_methods metered = native;
    metered.xMalloc = metered_malloc;
    metered.xRealloc = metered_realloc;
    metered.xFree = metered_free;
    is_installed = sqlite3_config(SQLITE_CONFIG_MALLOC, &metered) == SQLITE_OK;
}

bool db_meter_use(struct db_meter *meter)
{
    current = is_installed ? meter : NULL;
    return is_installed;
}
