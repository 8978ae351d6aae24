/* A plug-in for the tests. Its tool takes the steps that its input names, in the order of run(),
 * and the macros below make it faulty in one way or another. */
#include <tablechat/connector.h>

#include <poll.h>
#include <stdio.h>
#include <string.h>

#ifndef PROBE_VERSION
#define PROBE_VERSION TABLECHAT_CONNECTOR_VERSION
#endif
#ifndef PROBE_PRIORITY
#define PROBE_PRIORITY 100
#endif
#ifndef PROBE_TOOL
#define PROBE_TOOL "probe"
#endif
#ifndef PROBE_DESCRIPTION
#define PROBE_DESCRIPTION "Call this to probe."
#endif
#ifndef PROBE_SCHEMA
#define PROBE_SCHEMA "{\"type\": \"object\"}"
#endif
#ifndef PROBE_STARTS
#define PROBE_STARTS 1
#endif
#ifndef PROBE_DEFINES
#define PROBE_DEFINES 1
#endif
#ifndef PROBE_RUNS
#define PROBE_RUNS 1
#endif

enum { TEXT_SIZE = 512 };

static const struct tablechat_host *host;

static bool define(struct tablechat_offer *offer)
{
    /* The result is dropped on purpose: a bad tool must fail the load regardless. */
    host->add_tool(offer, PROBE_TOOL, PROBE_DESCRIPTION, PROBE_SCHEMA);
    return PROBE_DEFINES && host->offered_table(offer) == NULL;
}

/* The description reports what the user may do with the table, and with its column "total". */
static bool define_for_table(struct tablechat_offer *offer)
{
    const char *table = host->offered_table(offer);
    char name[TEXT_SIZE];
    char description[TEXT_SIZE];
    snprintf(name, sizeof name, "p%d_%s", PROBE_PRIORITY, table);
    snprintf(description, sizeof description, "read=%d,%d update=%d,%d other=%d",
             host->allows(offer, table, "read", NULL), host->allows(offer, table, "read", "total"),
             host->allows(offer, table, "update", NULL),
             host->allows(offer, table, "update", "total"),
             host->allows(offer, table, "drop", NULL));
    return host->add_tool(offer, name, description, "{\"type\": \"object\"}");
}

static const char *member(struct tablechat_call *call, const char *pointer)
{
    return host->json_at(call, host->input(call), pointer);
}

/* A string of the input, which needs no escapes, without its quotes. */
static const char *word(struct tablechat_call *call, const char *pointer, char *text)
{
    const char *json = member(call, pointer);
    if (json == NULL)
        return NULL;
    snprintf(text, TEXT_SIZE, "%.*s", (int)strlen(json) - 2, json + 1);
    return text;
}

static bool give_up(struct tablechat_call *call)
{
    return member(call, "/explain") != NULL ? host->reject(call, host->last_error(call))
                                            : host->fail(call, "gave up");
}

static bool introduce(struct tablechat_call *call)
{
    const char *table = host->table(call);
    char text[TEXT_SIZE];
    snprintf(text, sizeof text, "[\"%s\", \"%s\", \"%s\", \"%s\", %d, %d]", host->tool(call),
             table != NULL ? table : "", host->claim(call, "user_id"),
             host->claim(call, "tenant_id"), host->has_role(call, "finance"),
             host->claim(call, "shoe_size") != NULL);
    return host->answer(call, text, NULL);
}

static bool wait_for_cancellation(struct tablechat_call *call)
{
    while (!host->cancelled(call))
        poll(NULL, 0, 10);
    return host->fail(call, "cancelled");
}

static bool run(struct tablechat_call *call)
{
    char name[TEXT_SIZE];
    char text[TEXT_SIZE];
    const char *table = word(call, "/table", name);
    const char *result = member(call, "/answer");
    if (member(call, "/who") != NULL)
        return introduce(call);
    if (member(call, "/wait") != NULL)
        return wait_for_cancellation(call);
    if (member(call, "/garble") != NULL)
        return host->answer(call, "caf\xe9", NULL);
    if (member(call, "/read") != NULL &&
        (result = host->read_rows(call, table, member(call, "/read"))) == NULL)
        return give_up(call);
    if (member(call, "/again") != NULL &&
        (result = host->read_rows(call, table, member(call, "/again"))) == NULL)
        return give_up(call);
    if (member(call, "/propose") != NULL) {
        if (!host->propose(call, table, word(call, "/op", text), member(call, "/propose")))
            return give_up(call);
        result = member(call, "/answer");
    }
    /* From here results are dropped, as a careless plug-in would drop them. */
    if (result != NULL)
        host->answer(call, result, "Probed");
    if (word(call, "/reject", text) != NULL)
        host->reject(call, text);
    if (word(call, "/fail", text) != NULL)
        host->fail(call, text);
    return member(call, "/false") == NULL;
}

const struct tablechat_connector *tablechat_plugin(const struct tablechat_host *given)
{
    static const struct tablechat_connector connector = { PROBE_VERSION, PROBE_PRIORITY, define,
                                                          define_for_table,
                                                          PROBE_RUNS ? run : NULL };
    host = given;
    return PROBE_STARTS ? &connector : NULL;
}
