/* An example plug-in. It lets the model cancel an order, but only one that has not been shipped.
 *
 *     cc -shared -fPIC $(pkg-config --cflags tablechat) -o cancel.so cancel.c
 *
 * It needs a table called orders, with the columns id and status, that allows updates:
 *
 *     plugin "cancel" { path = "cancel.so" }
 *     table "orders" { chat-connector = {explore, plan}  chat-plan-operations = update }
 */
#include <tablechat/connector.h>

#include <stdio.h>
#include <string.h>

enum { MAX_DIGITS = 18 };

static const struct tablechat_host *tablechat;

static bool define(struct tablechat_offer *offer)
{
    return tablechat->add_tool(offer, "cancel_terms",
                               "Call this when the user asks whether orders can be cancelled.",
                               "{\"type\": \"object\", \"properties\": {}}");
}

static bool define_for_table(struct tablechat_offer *offer)
{
    if (strcmp(tablechat->offered_table(offer), "orders") != 0 ||
        !tablechat->allows(offer, "orders", "update", "status"))
        return true;
    return tablechat->add_tool(offer, "cancel_order",
                               "Call this when the user asks you to cancel an order.",
                               "{\"type\": \"object\", \"required\": [\"id\"],"
                               " \"properties\": {\"id\": {\"type\": \"integer\"}}}");
}

static bool cancel_order(struct tablechat_call *call)
{
    /* The model can send anything, whatever the schema says. */
    const char *id = tablechat->json_at(call, tablechat->input(call), "/id");
    if (id == NULL || strlen(id) > MAX_DIGITS || strspn(id, "0123456789") != strlen(id))
        return tablechat->reject(call, "\"id\" must be the number of an order.");

    /* No tenant is named here: the read sees only the rows of whoever is asking. */
    char json[128];
    snprintf(json, sizeof json, "{\"filters\": {\"id\": {\"_eq\": %s}}, \"columns\": [\"status\"]}",
             id);
    const char *found = tablechat->read_rows(call, "orders", json);
    if (found == NULL)
        return tablechat->fail(call, "could not read the order");
    const char *status = tablechat->json_at(call, found, "/rows/0/status");
    if (status == NULL)
        return tablechat->reject(call, "There is no such order.");
    if (strcmp(status, "\"processing\"") != 0)
        return tablechat->reject(call, "That order is no longer being processed.");

    snprintf(json, sizeof json, "{\"rows\": [{\"id\": %s, \"status\": \"cancelled\"}]}", id);
    return tablechat->propose(call, "orders", "update", json) ||
           tablechat->reject(call, tablechat->last_error(call));
}

static bool run(struct tablechat_call *call)
{
    if (strcmp(tablechat->tool(call), "cancel_order") == 0)
        return cancel_order(call);
    return tablechat->answer(call, "An order can be cancelled free of charge until it is shipped.",
                             "Terms of cancellation");
}

const struct tablechat_connector *tablechat_plugin(const struct tablechat_host *host)
{
    static const struct tablechat_connector connector = {
        .version = TABLECHAT_CONNECTOR_VERSION,
        .priority = 200,
        .define = define,
        .define_for_table = define_for_table,
        .run = run,
    };
    tablechat = host;
    return &connector;
}
