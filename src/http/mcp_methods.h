/* The methods of MCP, for a message whose envelope mcp.c has checked. */
#ifndef HTTP_MCP_METHODS_H
#define HTTP_MCP_METHODS_H

#include "http/request.h"

/* The current era has one version so far, in which each request stands alone. In the previous one
 * a client opens with `initialize`. */
#define MCP_CURRENT_VERSION "2026-07-28"
#define MCP_BATCH_VERSION "2025-03-26"
#define MCP_META(name) "io.modelcontextprotocol/" name

extern const struct strings mcp_previous_versions; /* newest first */

enum mcp_code {
    MCP_PARSE_ERROR = -32700,
    MCP_INVALID_REQUEST = -32600,
    MCP_UNKNOWN_METHOD = -32601,
    MCP_INVALID_PARAMS = -32602,
    MCP_HEADER_MISMATCH = -32020,
    MCP_UNSUPPORTED_VERSION = -32022,
};

/* One JSON-RPC message. It borrows from the request. */
struct mcp_message {
    struct request *request;
    struct json_object *id; /* NULL if it is absent or unusable */
    const char *method;
    struct json_object *params; /* an object, or NULL */
    bool is_current;

    int code; /* once refused by mcp_refuse() */
    struct error *err;
};

/* Fails with an error of JSON-RPC. Any other failure is answered as on every route. */
#define mcp_refuse(message, rpc_code, ...)                                                         \
    ((message)->code = (rpc_code), fail((message)->err, ERROR_INVALID_REQUEST, __VA_ARGS__))

/* A new array of every version, but for `left_out`, which may be NULL. */
struct json_object *mcp_versions(const char *left_out);

/* The caller takes the result, which is NULL without memory. */
MUST_CHECK bool mcp_run_method(struct mcp_message *message, struct json_object **result_out);

#endif
