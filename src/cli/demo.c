#include "cli/demo.h"

#include "cli/picture.h"
#include "cli/setup.h"

#include <sqlite3.h>

#define PICTURE_MEMORY_LIMIT (16 * MIB)

static const uint64_t seed = 20240229;

/* One step of the SplitMix64 generator: every bit of the result depends on every bit of `x`. */
static uint64_t scramble(uint64_t x)
{
    x += 0x9e3779b97f4a7c15U;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

/* The SQL function draw(N, KEY...), which shop-rows.sql describes. */
static void draw(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    sqlite3_int64 bound = count > 0 ? sqlite3_value_int64(arguments[0]) : 0;
    if (bound <= 0) {
        sqlite3_result_error(context, "draw() needs a positive bound", -1);
        return;
    }
    uint64_t state = seed;
    for (int i = 1; i < count; i++) {
        const unsigned char *key = sqlite3_value_text(arguments[i]);
        while (key != NULL && *key != '\0')
            state = scramble(state ^ *key++);
        state = scramble(state);
    }
    sqlite3_result_int64(context, (sqlite3_int64)(state % (uint64_t)bound));
}

/* The SQL function picture(DRAWING), which shop-pictures.sql describes. */
static void picture(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    const char *drawing = count == 1 ? (const char *)sqlite3_value_text(arguments[0]) : NULL;
    struct buf png = { .arena = arena_new(PICTURE_MEMORY_LIMIT) };
    if (png.arena != NULL && (drawing == NULL || !picture_paint(drawing, &png)))
        sqlite3_result_error(context, "picture() needs a well-formed drawing", -1);
    else if (png.arena == NULL || png.failed)
        sqlite3_result_error_nomem(context);
    else
        sqlite3_result_blob64(context, png.bytes, png.size, SQLITE_TRANSIENT);
    arena_free(png.arena);
}

static bool run_scripts(const char *path, const char *const *scripts, size_t count,
                        struct error *err)
{
    sqlite3 *db = NULL;
    int status = sqlite3_open_v2(path, &db, SQLITE_OPEN_READWRITE, NULL);
    if (status == SQLITE_OK)
        status = sqlite3_create_function(db, "draw", -1, SQLITE_UTF8, NULL, draw, NULL, NULL);
    if (status == SQLITE_OK)
        status = sqlite3_create_function(db, "picture", 1, SQLITE_UTF8, NULL, picture, NULL, NULL);
    for (size_t i = 0; i < count && status == SQLITE_OK; i++)
        status = sqlite3_exec(db, scripts[i], NULL, NULL, NULL);
    if (status != SQLITE_OK)
        error_set(err, ERROR_INTERNAL, "could not write %s: %s", path, sqlite3_errmsg(db));
    sqlite3_close(db);
    return status == SQLITE_OK;
}

bool demo_write_shop(const char *path, struct error *err)
{
    const char *const scripts[] = {
        "PRAGMA foreign_keys = ON; BEGIN",
        setup_text("shop-tables.sql"),
        setup_text("trail-sqlite.sql"),
        setup_text("shop-recipe.sql"),
        setup_text("shop-rows.sql"),
        setup_text("shop-pictures.sql"),
        "COMMIT",
    };
    return run_scripts(path, scripts, COUNT_OF(scripts), err);
}

bool demo_write_chat_store(const char *path, struct error *err)
{
    const char *script = setup_text("chat-sqlite.sql");
    return run_scripts(path, &script, 1, err);
}

bool demo_write_crm(const char *path, struct error *err)
{
    const char *const scripts[] = { "BEGIN", setup_text("crm.sql"), "COMMIT" };
    return run_scripts(path, scripts, COUNT_OF(scripts), err);
}
