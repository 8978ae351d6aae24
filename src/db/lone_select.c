/* Some ways out of a read-only transaction are closed by no engine: a second statement, a first one
 * that lifts the mode, and INTO OUTFILE. The gate prints none of them, nor anything that would make
 * it hard to say where quotes end, so all of that is refused here on sight. */
#include "base/text.h"
#include "db/fence.h"

#include <string.h>
#include <strings.h>

#define WORD_CHARACTERS TEXT_ALPHANUMERIC "_"

/* Where no mode forbids them. SQL Server starts a new statement at any of these. */
static const char *const statement_words[] = {
    "ALTER",    "BACKUP",         "BEGIN",     "CALL",       "COMMIT",      "CREATE",
    "DBCC",     "DECLARE",        "DELETE",    "DENY",       "DISABLE",     "DROP",
    "ENABLE",   "EXEC",           "EXECUTE",   "GRANT",      "INSERT",      "KILL",
    "MERGE",    "OPENDATASOURCE", "OPENQUERY", "OPENROWSET", "RECONFIGURE", "RESTORE",
    "REVOKE",   "ROLLBACK",       "SET",       "SETUSER",    "SHUTDOWN",    "UPDATE",
    "TRUNCATE", "UPDATETEXT",     "USE",       "WAITFOR",    "WRITETEXT",
};

/* A number needs no space after it, so 1e0INTO ends in a word. */
static bool is_word(const char *at, size_t size, const char *word)
{
    size_t word_size = strlen(word);
    return (size == word_size || (size > word_size && strspn(at, TEXT_DIGITS) > 0)) &&
           strncasecmp(at + size - word_size, word, word_size) == 0;
}

static bool is_harmless_word(const struct db_connection *connection, const char *at, size_t size)
{
    if (is_word(at, size, "INTO"))
        return false;
    if (connection->engine->fence->has_read_only_mode)
        return true;
    for (size_t i = 0; i < COUNT_OF(statement_words); i++)
        if (is_word(at, size, statement_words[i]))
            return false;
    return true;
}

/* The character that ends what `opener` starts, or NUL if it quotes nothing. */
static char closer_of(const struct db_dialect *engine, char opener)
{
    if (opener == '[' && (engine == &db_sqlite || engine == &db_sqlserver))
        return ']';
    bool quotes = opener == '\'' || opener == '"' ||
                  (opener == '`' && (engine == &db_sqlite || db_is_mysql_family(engine)));
    return (char)(quotes ? opener : '\0');
}

/* Whether some mode or prefix lets a backslash escape the closer. */
static bool may_escape(const struct db_dialect *engine, char closer)
{
    if (engine == &db_sqlite || engine == &db_sqlserver)
        return false;
    return closer == '\'' || (closer == '"' && engine != &db_postgresql);
}

/* Returns what follows the quoted text at `at`, or NULL if its end is in doubt. */
static const char *skip_quoted(const struct db_dialect *engine, const char *at, char closer)
{
    bool doubles = closer != ']' || engine == &db_sqlserver;
    for (at++; *at != '\0'; at++) {
        if (*at == '\\' && at[1] == closer && may_escape(engine, closer))
            return NULL;
        if (at[1] == *at && (*at == '\\' || (*at == closer && doubles)))
            at++;
        else if (*at == closer)
            return at + 1;
    }
    return NULL;
}

/* Returns what follows the token at `at`, or NULL if it is refused. */
static const char *skip_token(const struct db_connection *connection, const char *at)
{
    size_t size = strspn(at, WORD_CHARACTERS);
    if (size > 0)
        return is_harmless_word(connection, at, size) ? at + size : NULL;
    char closer = closer_of(connection->engine, *at);
    if (closer != '\0')
        return skip_quoted(connection->engine, at, closer);
    bool is_comment = text_starts_with(at, "--") || text_starts_with(at, "/*") ||
                      (*at == '#' && connection->engine != &db_postgresql);
    return is_comment || strchr(";${`\\", *at) != NULL ? NULL : at + 1;
}

bool db_is_lone_select(const struct db_connection *connection, const char *text, struct error *err)
{
    const char *at = text + strspn(text, "( \n");
    size_t size = strspn(at, WORD_CHARACTERS);
    if (!is_word(at, size, "SELECT") && !is_word(at, size, "WITH") && !is_word(at, size, "VALUES"))
        at = NULL;
    while (at != NULL && *at != '\0')
        at = skip_token(connection, at);
    return at != NULL ||
           fail(err, ERROR_INVALID_REQUEST, "Only a single SELECT statement can be run.");
}
