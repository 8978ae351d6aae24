/* The interface of tablechat's plug-ins: shared objects that give the model more tools.
 * The manual's page is plugins.md. This header needs C99 or C++, and no library.
 *
 * A plug-in that was built for one version loads in every later release: nothing here is ever
 * changed or removed, and the two tables grow only at their ends.
 *
 * Text is UTF-8 and ends in a NUL. tablechat copies what it is given. A handle, and any text that
 * comes from it, is valid until the function that was handed it returns, and for one thread at a
 * time. Many threads call a connector at once, each with a handle of its own. */
#ifndef TABLECHAT_CONNECTOR_H
#define TABLECHAT_CONNECTOR_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TABLECHAT_CONNECTOR_VERSION 1

struct tablechat_offer; /* one chance to offer tools to one user */
struct tablechat_call;  /* one call of a tool by the model, on behalf of one user */

/* What a connector provides. Each function returns false if it fails. */
struct tablechat_connector {
    int version;  /* TABLECHAT_CONNECTOR_VERSION */
    int priority; /* tools are listed lowest first; below 100 is for the built-in connectors */

    /* These run at load and before each question, and must answer alike each time. The first runs
     * once, and the second for each table that has a chat-connector key. One may be NULL. */
    bool (*define)(struct tablechat_offer *offer);
    bool (*define_for_table)(struct tablechat_offer *offer);

    /* Ends by returning the result of the host's answer, propose, reject or fail. */
    bool (*run)(struct tablechat_call *call);
};

/* What tablechat provides. Tables and columns have the names that the built-in tools give them,
 * and only a table that has a chat-connector key can be reached. */
struct tablechat_host {
    int version; /* the newest that this release knows */

    /* The table that define_for_table was called for; NULL in define. */
    const char *(*offered_table)(const struct tablechat_offer *offer);

    /* Whether this user may "read", "insert", "update" or "delete" in a table, and name `column`
     * in doing so. The column may be NULL. */
    bool (*allows)(const struct tablechat_offer *offer, const char *table, const char *action,
                   const char *column);

    /* The name has 1 to 64 of A-Z, a-z, 0-9, _ and -. The description says when to call the tool,
     * and gains the offered table's chat-tool-description. The schema is a JSON Schema of an
     * object. A failure here fails the load. */
    bool (*add_tool)(struct tablechat_offer *offer, const char *name, const char *description,
                     const char *input_schema);

    /* The tool that was called, and the table that it was offered for, or NULL. */
    const char *(*tool)(const struct tablechat_call *call);
    const char *(*table)(const struct tablechat_call *call);

    /* A JSON object that the model wrote. Nothing has checked it against the schema. */
    const char *(*input)(const struct tablechat_call *call);

    /* The user's claim, such as "user_id" or "tenant_id", or NULL if they have none. */
    const char *(*claim)(const struct tablechat_call *call, const char *name);
    bool (*has_role)(const struct tablechat_call *call, const char *role);

    /* True once nobody waits for the result. Slow work should ask often, and then fail. */
    bool (*cancelled)(const struct tablechat_call *call);

    /* The value at a JSON Pointer, such as "/rows/0/id", in a JSON object; NULL if there is none.
     * It is JSON itself, so a string keeps its quotes. */
    const char *(*json_at)(struct tablechat_call *call, const char *json, const char *pointer);

    /* Reads as the user. Takes the input of an explore tool and gives its result, or NULL. */
    const char *(*read_rows)(struct tablechat_call *call, const char *table, const char *query);

    /* Proposes to "insert", "update" or "delete", with the input of a plan tool. It writes nothing:
     * once run has returned true the user is asked, and the model is told what came of it. */
    bool (*propose)(struct tablechat_call *call, const char *table, const char *operation,
                    const char *rows);

    /* Why the latest read_rows or propose failed, in words that may be passed to reject. */
    const char *(*last_error)(const struct tablechat_call *call);

    /* Gives the model a result, and the user a summary of a few words, which may be NULL.
     * tablechat adds a note to both if what the call read was masked, or cut short by a cap. */
    bool (*answer)(struct tablechat_call *call, const char *result, const char *summary);

    /* Both return false. The model and the user read the message of reject, which says what was
     * wrong with the input. Only the log gets the cause of fail. Both are cut at 500 bytes or so.
     */
    bool (*reject)(struct tablechat_call *call, const char *message);
    bool (*fail)(struct tablechat_call *call, const char *cause);
};

/* The one symbol that a plug-in defines. It is called whenever the configuration is loaded, before
 * any of the connector's functions. Both tables last until the plug-in is unloaded. NULL means
 * that the plug-in cannot start. */
#ifdef __GNUC__
__attribute__((visibility("default")))
#endif
const struct tablechat_connector *
tablechat_plugin(const struct tablechat_host *host);

#ifdef __cplusplus
}
#endif

#endif
