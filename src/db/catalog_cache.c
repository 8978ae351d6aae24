/* The file is a line that names the format, the SHA-256 of the rest in hexadecimal, and the catalog
 * as numbers and texts. A number takes seven bits a byte, lowest first. A text ends with a NUL, so
 * that a loaded catalog can point into the file's bytes. */
#include "db/catalog_cache.h"

#include "base/crypto.h"
#include "base/file.h"
#include "db/dialect.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#define LARGEST_FILE (64 * MIB)

static const char FORMAT[] = "tablechat catalog 2\n";

enum {
    DIGEST_START = sizeof FORMAT - 1,
    BODY_START = DIGEST_START + CRYPTO_DIGEST_TEXT_SIZE,
};

enum column_flag { NULLABLE = 1, HAS_DEFAULT = 2, IDENTITY = 4, GENERATED = 8 };

static void put_number(struct buf *out, size_t number)
{
    for (; number >= 0x80; number >>= 7)
        buf_add_char(out, (char)(number | 0x80));
    buf_add_char(out, (char)number);
}

static void put_text(struct buf *out, const char *text)
{
    buf_add_bytes(out, text, strlen(text) + 1);
}

static void put_optional_text(struct buf *out, const char *text)
{
    put_number(out, text != NULL);
    if (text != NULL)
        put_text(out, text);
}

static void put_key(struct buf *out, struct db_key key)
{
    put_number(out, key.count);
    for (size_t i = 0; i < key.count; i++)
        put_number(out, key.columns[i]);
}

static void put_column(struct buf *out, const struct db_column *column)
{
    put_text(out, column->name);
    put_text(out, column->type_name);
    put_optional_text(out, column->collation);
    put_number(out, column->type);
    put_number(out, column->max_chars);
    put_number(out, column->max_bytes);
    put_number(out, (column->nullable ? NULLABLE : 0) | (column->has_default ? HAS_DEFAULT : 0) |
                        (column->identity ? IDENTITY : 0) | (column->generated ? GENERATED : 0));
    put_number(out, column->traits);
    put_number(out, column->bits);
    put_number(out, column->precision);
    put_number(out, column->scale);
}

static void put_table(struct buf *out, const struct db_table *table)
{
    put_text(out, table->schema);
    put_text(out, table->name);
    put_number(out, table->is_view);
    put_number(out, table->can_roll_back);
    put_number(out, table->replaces_on_conflict);
    put_number(out, table->column_count);
    for (size_t i = 0; i < table->column_count; i++)
        put_column(out, &table->columns[i]);
    put_key(out, table->primary_key);
    put_number(out, table->unique_key_count);
    for (size_t i = 0; i < table->unique_key_count; i++)
        put_key(out, table->unique_keys[i]);
}

static void put_foreign_keys(struct buf *out, const struct db_catalog *catalog,
                             const struct db_table *table)
{
    put_number(out, table->foreign_key_count);
    for (size_t i = 0; i < table->foreign_key_count; i++) {
        const struct db_foreign_key *key = &table->foreign_keys[i];
        put_optional_text(out, key->name);
        put_key(out, key->key);
        put_number(out, (size_t)(key->parent - catalog->tables));
        put_key(out, key->parent_key);
        put_number(out, key->cascades);
    }
}

static bool encode(struct buf *out, const struct db_catalog *catalog, const char *stamp)
{
    static const char no_digest[CRYPTO_DIGEST_TEXT_SIZE];
    buf_add(out, FORMAT);
    buf_add_bytes(out, no_digest, sizeof no_digest);
    put_text(out, stamp);
    put_text(out, db_dialect_name(catalog->dialect));
    put_text(out, catalog->default_schema);
    put_number(out, catalog->table_count);
    for (size_t i = 0; i < catalog->table_count; i++)
        put_table(out, &catalog->tables[i]);
    for (size_t i = 0; i < catalog->table_count; i++)
        put_foreign_keys(out, catalog, &catalog->tables[i]);
    return !out->failed && crypto_digest(out->bytes + BODY_START, out->size - BODY_START,
                                         out->bytes + DIGEST_START);
}

bool db_catalog_save(const struct db_catalog *catalog, const char *path, const char *stamp)
{
    struct buf out = { .arena = arena_new(2 * LARGEST_FILE) };
    bool encoded = out.arena != NULL && encode(&out, catalog, stamp);
    bool saved = encoded && file_replace(path, out.bytes, out.size);
    int cause = encoded ? errno : ENOMEM;
    arena_free(out.arena);
    errno = cause;
    return saved;
}

/* Once it has failed it gives only zeros and empty texts, so it is checked at the end. */
struct reader {
    struct arena *arena;
    const char *at, *end;
    bool failed;
};

static size_t get_number(struct reader *in, size_t most)
{
    uint64_t number = 0;
    for (unsigned shift = 0; !in->failed && in->at < in->end && shift < 64; shift += 7) {
        unsigned char byte = (unsigned char)*in->at++;
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (number > most)
            break;
        if (byte < 0x80)
            return (size_t)number;
    }
    in->failed = true;
    return 0;
}

static size_t get_index(struct reader *in, size_t count)
{
    in->failed |= count == 0;
    return get_number(in, count - 1);
}

static const char *get_text(struct reader *in)
{
    const char *text = in->at;
    const char *nul = in->failed ? NULL : memchr(text, '\0', (size_t)(in->end - text));
    if (nul == NULL) {
        in->failed = true;
        return "";
    }
    in->at = nul + 1;
    return text;
}

static const char *get_optional_text(struct reader *in)
{
    return get_number(in, 1) == 1 ? get_text(in) : NULL;
}

/* Every item takes a byte at least, which bounds what a count can ask for. */
static void *get_array(struct reader *in, size_t item_size, size_t *count_out)
{
    size_t count = get_number(in, (size_t)(in->end - in->at));
    void *items = count > 0 ? arena_array(in->arena, count, item_size) : NULL;
    in->failed |= count > 0 && items == NULL;
    *count_out = items != NULL ? count : 0;
    return items;
}

static struct db_key get_key(struct reader *in, const struct db_table *table)
{
    size_t count;
    size_t *columns = get_array(in, sizeof *columns, &count);
    for (size_t i = 0; i < count; i++)
        columns[i] = get_index(in, table->column_count);
    return (struct db_key){ columns, count };
}

static void get_column(struct reader *in, struct db_column *column)
{
    column->name = get_text(in);
    column->type_name = get_text(in);
    column->collation = get_optional_text(in);
    column->type = (enum db_type)get_number(in, DB_OTHER);
    column->max_chars = get_number(in, SIZE_MAX);
    column->max_bytes = get_number(in, SIZE_MAX);
    size_t flags = get_number(in, UINT8_MAX);
    column->nullable = (flags & NULLABLE) != 0;
    column->has_default = (flags & HAS_DEFAULT) != 0;
    column->identity = (flags & IDENTITY) != 0;
    column->generated = (flags & GENERATED) != 0;
    column->traits = (unsigned)get_number(in, UINT16_MAX);
    column->bits = (unsigned)get_number(in, 64);
    column->precision = (unsigned)get_number(in, DB_LARGEST_PRECISION);
    column->scale = (unsigned)get_number(in, column->precision);
}

static void get_table(struct reader *in, struct db_table *table)
{
    table->schema = get_text(in);
    table->name = get_text(in);
    table->is_view = get_number(in, 1);
    table->can_roll_back = get_number(in, 1);
    table->replaces_on_conflict = get_number(in, 1);
    struct db_column *columns = get_array(in, sizeof *columns, &table->column_count);
    for (size_t i = 0; i < table->column_count; i++)
        get_column(in, &columns[i]);
    table->columns = columns;
    table->primary_key = get_key(in, table);
    struct db_key *keys = get_array(in, sizeof *keys, &table->unique_key_count);
    for (size_t i = 0; i < table->unique_key_count; i++)
        keys[i] = get_key(in, table);
    table->unique_keys = keys;
}

static void get_foreign_keys(struct reader *in, const struct db_catalog *catalog,
                             struct db_table *table)
{
    struct db_foreign_key *keys = get_array(in, sizeof *keys, &table->foreign_key_count);
    for (size_t i = 0; i < table->foreign_key_count; i++) {
        keys[i].name = get_optional_text(in);
        keys[i].key = get_key(in, table);
        keys[i].parent = &catalog->tables[get_index(in, catalog->table_count)];
        keys[i].parent_key = get_key(in, keys[i].parent);
        keys[i].cascades = get_number(in, 1);
        in->failed |= keys[i].key.count != keys[i].parent_key.count;
    }
    table->foreign_keys = keys;
}

static const struct db_catalog *decode(struct reader *in, const char *stamp)
{
    struct db_catalog *catalog = arena_alloc(in->arena, sizeof *catalog);
    if (catalog == NULL || strcmp(get_text(in), stamp) != 0)
        return NULL;
    catalog->dialect = db_dialect_named(get_text(in));
    catalog->default_schema = get_text(in);
    struct db_table *tables = get_array(in, sizeof *tables, &catalog->table_count);
    catalog->tables = tables;
    for (size_t i = 0; i < catalog->table_count; i++)
        get_table(in, &tables[i]);
    for (size_t i = 0; i < catalog->table_count; i++)
        get_foreign_keys(in, catalog, &tables[i]);
    return !in->failed && in->at == in->end && catalog->dialect != NULL ? catalog : NULL;
}

/* A file from the future is stale too, or a clock that was set back would keep it for long. */
static bool is_fresh(const char *path, int max_age)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    double age = difftime(time(NULL), status.st_mtime);
    return age >= -1 && age <= max_age;
}

const struct db_catalog *db_catalog_load(struct arena *arena, const char *path, const char *stamp,
                                         int max_age)
{
    struct buf file = { .arena = arena };
    char digest[CRYPTO_DIGEST_TEXT_SIZE];
    if (!is_fresh(path, max_age) || !file_read(path, LARGEST_FILE, &file) ||
        file.size < BODY_START || memcmp(file.bytes, FORMAT, DIGEST_START) != 0 ||
        !crypto_digest(file.bytes + BODY_START, file.size - BODY_START, digest) ||
        memcmp(file.bytes + DIGEST_START, digest, sizeof digest) != 0)
        return NULL;
    struct reader in = { arena, file.bytes + BODY_START, file.bytes + file.size, false };
    return decode(&in, stamp);
}
